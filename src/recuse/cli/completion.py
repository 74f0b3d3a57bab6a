"""What a shell completions for an argument. It only reads, and outside a repository it completes nothing."""

import re
from collections.abc import Callable

import click
from click.shell_completion import CompletionItem

from recuse.core.decisions import Choice
from recuse.core.errors import RecuseError
from recuse.core.findings import Finding, by_cause
from recuse.core.report import Report
from recuse.git.repository import Repository
from recuse.report.text import printable

Completions = dict[str, str]
"""Each word, with its description."""


def _completing(
    offer: Callable[[Repository, click.Context, str], Completions],
) -> Callable[[click.Context, click.Parameter, str], list[CompletionItem]]:
    def complete(ctx: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:

        try:
            with Repository() as repo:
                completions = offer(repo, ctx, typed)
        except (RecuseError, OSError):
            return []
        return [
            CompletionItem(word, help=" ".join(printable(about).split()))
            for word, about in completions.items()
            if word.startswith(typed)
        ]

    return complete


@_completing
def revisions(repo: Repository, ctx: click.Context, typed: str) -> Completions:
    """HEAD, branches and tags, also as the second end of a range."""
    start = re.match(r".*\.\.", typed)
    names = repo.lines("rev-parse", "--symbolic", "--branches", "--remotes", "--tags")
    return {f"{start[0] if start else ''}{name}": "" for name in ["HEAD", *names]}


@_completing
def findings(repo: Repository, ctx: click.Context, typed: str) -> Completions:
    report = _status(repo, ctx)
    return _described([*report.blocking, *report.advisory])


@_completing
def decisions(repo: Repository, ctx: click.Context, typed: str) -> Completions:
    """A finding that waits, and then a choice. A batch takes only the choice."""
    given = len(ctx.params.get("words") or ()) + bool(ctx.params.get("rules") or ctx.params.get("globs"))
    if given:
        return {choice.value: "" for choice in Choice if given == 1}
    return _described(_status(repo, ctx).blocking)


@_completing
def rules(repo: Repository, ctx: click.Context, typed: str) -> Completions:
    return {name: "" for each in _status(repo, ctx).blocking for name in (each.rule, *each.labels)}


def _status(repo: Repository, ctx: click.Context) -> Report:
    from recuse.workflows.current import Current

    return Current(repo, ctx.params.get("run")).status()


def _described(found: list[Finding]) -> Completions:
    causes = {
        first.cause: f"{1 + len(others)} findings, such as {first.rule} in {first.file}"
        for first, *others in by_cause(found)
        if others
    }
    return causes | {each.id: f"{each.rule} in {each.file}" for each in found}
