"""Run a command that returns a report: show its progress, print the report, and exit as the verdict says."""

import atexit
import gc
import logging
import sys
import time
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from recuse.core import progress
from recuse.core.phrases import one_line
from recuse.core.report import Report
from recuse.git.repository import Repository
from recuse.report import FORMATS, html
from recuse.report.text import printable
from recuse.runs.cache_files import stored_cache

_ALLOCATIONS = 200_000  # between searches for cycles, which are few but hold syntax trees
_QUIET_FOR = 1.0  # seconds before any progress shows
_BETWEEN = {True: 0.1, False: 5.0}  # seconds between updates, on a terminal and off one


class _ProgressLine(logging.Handler):
    """One line that rewrites itself on a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        super().__init__()
        self.on_terminal = sys.stderr.isatty()
        self.due = time.monotonic() + _QUIET_FOR
        self.shown = False

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            self.clear()
            click.echo(printable(record.getMessage()), err=True)
            return
        is_count = record.getMessage()[-1].isdigit()
        if time.monotonic() >= self.due or (self.shown and self.on_terminal and not is_count):
            self.clear()
            click.echo(printable(one_line(record.getMessage())), err=True, nl=not self.on_terminal)
            self.due, self.shown = time.monotonic() + _BETWEEN[self.on_terminal], True

    def clear(self) -> None:
        if self.shown and self.on_terminal:
            click.echo("\r\x1b[K", err=True, nl=False)


def _rendered(repo: Repository, report: Report, form: str, everything: bool) -> str:
    if form in ("text", "json") and sys.stdout.isatty():  # anything else may reach a log, a forge or a model
        return FORMATS[form](report, everything)
    from recuse.workflows.common.secret_code import without_secret_code

    report = without_secret_code(repo, report)
    if form == "html":
        from recuse.workflows.browser.sources import sources

        return html.render(report, everything, sources(repo, report))
    return FORMATS[form](report, everything)


def reporting(command: Callable[..., Report | None]) -> Callable[..., None]:
    """Give a command the repository, print the report that it returns, and exit as the verdict says."""

    @click.option(
        "--format", "form", type=click.Choice(list(FORMATS)), default="text", help="Form of the report."
    )
    @click.option("--all", "everything", is_flag=True, help="Show every finding in full.")
    @wraps(command)
    def run(form: str, everything: bool, **options: Any) -> None:

        gc.set_threshold(_ALLOCATIONS)
        atexit.register(gc.freeze)  # the system frees memory quicker than a last search would
        handler = _ProgressLine()
        progress.LOG.setLevel(logging.INFO)
        progress.LOG.addHandler(handler)
        try:
            with Repository() as repo, stored_cache(repo):
                report = command(repo, **options)
                shown = report and _rendered(repo, report, form, everything)
        finally:
            handler.clear()
            progress.LOG.removeHandler(handler)
        if report:
            click.echo(shown, nl=False)
            raise click.exceptions.Exit(report.exit_status)

    return run
