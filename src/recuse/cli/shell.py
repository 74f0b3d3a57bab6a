"""What every command shares: the error boundary, progress, and printing a report."""

import atexit
import gc
import io
import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial, wraps
from traceback import clear_frames
from typing import TYPE_CHECKING, Any

import click

from recuse.core import progress
from recuse.core.errors import OUT_OF_MEMORY, RecuseError, is_out_of_memory
from recuse.core.phrases import one_line
from recuse.core.report import Report
from recuse.report import FORMATS, html
from recuse.report.text import printable

if TYPE_CHECKING:
    from recuse.git.repository import Repository

INTERRUPTED = 130
_LAST_WORDS = f"error: {OUT_OF_MEMORY}\n".encode()
_ALLOCATIONS = 200_000  # between searches for cycles, which are few but hold syntax trees
_QUIET_FOR = 1.0  # seconds before any progress shows
_BETWEEN = {True: 0.1, False: 5.0}  # seconds between updates, on a terminal and off one

run_option = click.option("--run", metavar="ID", help="Another run than the current one: its id, or `merge`.")


class Boundary(click.Group):
    """Turns every failure into a message and its exit status. A crash must never read as 0 or 1."""

    is_own_process = False

    def main(self, args: Sequence[str] | None = None, *more: Any, **options: Any) -> Any:
        if args is None:  # the process is ours
            _use_utf8()
            self.is_own_process = True
            threading.excepthook = partial(_uncaught, threading.excepthook)
            sys.unraisablehook = partial(_uncaught, sys.unraisablehook)
        return super().main(args, *more, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except (KeyboardInterrupt, click.Abort) as error:
            click.echo(f"\nInterrupted.{_advice(error)}", err=True)
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            ctx.exit(RecuseError.exit_status)
        except Exception as error:
            if is_out_of_memory(error):
                clear_frames(error.__traceback__)  # frees the room to say so
                click.echo(f"error: {OUT_OF_MEMORY}{_advice(error)}", err=True)
                if self.is_own_process:  # Python would wait for ever for a pool that only half started
                    os._exit(RecuseError.exit_status)
            elif isinstance(error, RecuseError | OSError):
                click.echo(f"error: {printable(str(error))}{_advice(error)}", err=True)
            else:
                logging.getLogger("recuse").exception("Recuse crashed. This is a bug.")
            ctx.exit(getattr(error, "exit_status", RecuseError.exit_status))


def _uncaught(usual: Callable[[Any], object], failure: Any) -> None:
    """End the process when a thread dies for lack of memory, since others would wait for it for ever."""
    if is_out_of_memory(failure.exc_value):
        os.write(2, _LAST_WORDS)
        os._exit(RecuseError.exit_status)
    usual(failure)


def _advice(error: BaseException) -> str:
    return printable("".join(f"\n{note}" for note in getattr(error, "__notes__", ())))


def _use_utf8() -> None:
    """Paths, and with them the ids of findings, must not depend on the locale.

    Python fixes their encoding when it starts, so it is started again. On Windows that is always UTF-8.
    """
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


class _Progress(logging.Handler):
    """One line that rewrites itself on a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        super().__init__()
        self.on_terminal = sys.stderr.isatty()
        self.due = time.monotonic() + _QUIET_FOR
        self.shown = False

    def emit(self, record: logging.LogRecord) -> None:
        is_count = record.getMessage()[-1].isdigit()
        if time.monotonic() >= self.due or (self.shown and self.on_terminal and not is_count):
            self.clear()
            click.echo(printable(one_line(record.getMessage())), err=True, nl=not self.on_terminal)
            self.due, self.shown = time.monotonic() + _BETWEEN[self.on_terminal], True

    def clear(self) -> None:
        if self.shown and self.on_terminal:
            click.echo("\r\x1b[K", err=True, nl=False)


def _rendered(repo: "Repository", report: Report, form: str, everything: bool) -> str:
    if form in ("text", "json"):  # the others are made to be passed on
        return FORMATS[form](report, everything)
    from recuse.workflows.browser.sources import sources, without_secret_code

    report = without_secret_code(repo, report)
    if form == "html":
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
        from recuse.git.repository import Repository

        gc.set_threshold(_ALLOCATIONS)
        atexit.register(gc.freeze)  # the system frees memory quicker than a last search would
        handler = _Progress()
        progress.LOG.setLevel(logging.INFO)
        progress.LOG.addHandler(handler)
        try:
            with Repository() as repo:
                report = command(repo, **options)
                shown = report and _rendered(repo, report, form, everything)
        finally:
            handler.clear()
            progress.LOG.removeHandler(handler)
        if report:
            click.echo(shown, nl=False)
            raise click.exceptions.Exit(report.exit_status)

    return run
