"""The workflows as functions. Each returns a `Report`, or raises `RecuseError`.

A finding or a failed step is no exception: it is in the report. Nothing is printed, and nobody is asked.
"""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from recuse.core.decisions import Choice, Source
from recuse.core.errors import BadInput, RecuseError
from recuse.core.findings import Finding, Severity, Status  # noqa: F401 - the package offers them
from recuse.core.model_log import ModelOptions
from recuse.core.report import Report
from recuse.core.review_target import Target
from recuse.core.work import Operation, Tier
from recuse.gates.added import given
from recuse.gates.permit import Permit
from recuse.git.repository import Repository
from recuse.report import FORMATS
from recuse.runs.cache_files import stored_cache

if TYPE_CHECKING:
    from recuse.models.handoff import HandoffRequest

E = TypeVar("E", bound=StrEnum)

Folder = str | os.PathLike[str] | None
"""Any folder of the repository. None is the one that git itself would use."""

Models = str | Sequence[str] | ModelOptions
"""One `[ROLE=]SPEC`, several, or those with a budget. With none, the user's configuration counts."""

Commands = str | Sequence[str]
"""One shell command, or several. They run unconfirmed, so take none from an agent or from the code under test."""


@dataclass(frozen=True)
class Request:
    """What the `handoff` model was asked. Give each role a fresh context."""

    id: str
    role: str
    system: str
    prompt: str
    schema: dict[str, Any]
    text: str  # those three as one text
    about: str = ""  # its file or files
    round: int = 1
    run: str = ""  # for `resume`


def merge(
    theirs: str,
    *,
    dry_run: bool = False,
    into: str = "HEAD",
    base: str | None = None,
    fresh: bool = False,
    commit: bool = False,
    gate: Commands = (),
    trust_commands: bool = False,
    model: Models = (),
    repo: Folder = None,
) -> Report:
    """Merge `theirs`, and account for every edit."""
    from recuse.workflows.merge import flow as workflow

    if dry_run and commit:
        raise BadInput("A dry run cannot commit.")
    added = given(_several(gate))
    with _opened(repo) as opened:
        if dry_run:
            return workflow.dry_run(opened, theirs, into, base, _options(model), added, fresh)
        permit = Permit(trusted=trust_commands)
        return workflow.merge(opened, theirs, into, commit, permit, base, _options(model), added, fresh)


def audit(
    target: str | None = None,
    *,
    staged: bool = False,
    ours: str | None = None,
    theirs: str | None = None,
    rebase: bool = False,
    base: str | None = None,
    gates: bool = False,
    gate: Commands = (),
    trust_waivers: bool = False,
    trust_commands: bool = False,
    model: Models = (),
    executor: Executor | None = None,
    repo: Folder = None,
) -> Report:
    """Check a commit, or each merge in a range. With no target, the merge in progress, and else HEAD."""
    from recuse.workflows.audit.flow import AuditOptions, audit

    added = given(_several(gate))
    permit = Permit(trusted=trust_commands) if gates or added else None
    options = AuditOptions(
        trust_waivers, permit=permit, base=base, gates=added, ours=ours, theirs=theirs, rebase=rebase
    )
    with _opened(repo) as opened:
        return audit(opened, target, options, staged, _options(model), executor)


def replay(revisions: str | None = None, *, executor: Executor | None = None, repo: Folder = None) -> Report:
    """Try Recuse on past merges. Nothing changes."""
    from recuse.workflows.replay import replay

    with _opened(repo) as opened:
        return replay(opened, revisions, executor)


def sync(
    upstream: str | None = None,
    *,
    branch: str | None = None,
    into: str = "HEAD",
    tags: bool = False,
    fetch: bool = True,
    pr: bool = False,
    remote: str = "origin",
    take_up: bool = False,
    gate: Commands = (),
    trust_commands: bool = False,
    model: Models = (),
    repo: Folder = None,
) -> Report:
    """Fetch upstream, and commit the furthest merge that needs nobody to a branch of its own."""
    from recuse.workflows.sync.flow import SyncOptions, sync

    options = SyncOptions(branch, into, tags, fetch, pr, remote, take_up, given(_several(gate)))
    with _opened(repo) as opened:
        return sync(opened, upstream, options, Permit(trusted=trust_commands), _options(model))


def patches(
    upstream: str | None = None,
    *,
    ours: str = "HEAD",
    check: bool = False,
    trust_waivers: bool = False,
    repo: Folder = None,
) -> Report:
    """List what the fork changes, in the report's `patches`. With `check`, a drop that nobody accepted blocks."""
    from recuse.workflows.patches.flow import patches

    with _opened(repo) as opened:
        return patches(opened, upstream, ours, check, trust_waivers)


def review(
    revisions: str | None = None,
    *,
    staged: bool = False,
    diff: str | bytes | None = None,
    pr: int | str | None = None,
    model: Models = (),
    repo: Folder = None,
) -> Report:
    """Review a commit, a range, the index, the text of a diff or a pull request; else the uncommitted work."""
    from recuse.workflows.review.flow import review

    target = Target(revisions, staged, _bytes(diff), None if pr is None else str(pr))
    with _opened(repo) as opened:
        return review(opened, target, _options(model))


def sweep(
    question: str,
    *paths: str,
    dry_run: bool = False,
    dry_rounds: int | None = None,
    max_rounds: int | None = None,
    exclude: str | Sequence[str] = (),
    key: str = "",
    method: str = "auto",
    model: Models = (),
    repo: Folder = None,
) -> Report:
    """Find all the places that answer the question. Paths are from the repository's root."""
    from recuse.workflows.sweep import flow as workflow

    with _opened(repo) as opened:
        included, excluded = (
            tuple(Path(os.path.relpath(opened.cwd / path, opened.cwd)).as_posix() for path in each)
            for each in (paths, _several(exclude))
        )
        search = workflow.Search(
            question,
            included,
            workflow.Search.dry_rounds if dry_rounds is None else dry_rounds,
            workflow.Search.max_rounds if max_rounds is None else max_rounds,
            excluded,
            key,
            _member(workflow.Method, method),
        )
        return (workflow.dry_run if dry_run else workflow.sweep)(opened, search, _options(model))


def work(
    operation: str,
    request: str,
    *,
    size: str | None = None,
    test: str | None = None,
    model: Models = (),
    repo: Folder = None,
) -> Report:
    """Carry a request as far as Gate 1. The operation is feature, change, fix, refine or mvp."""
    from recuse.workflows.work.flow import work

    tier = None if size is None else _member(Tier, size)
    with _opened(repo) as opened:
        return work(opened, _member(Operation, operation), request, _options(model), tier, test)


def status(*, run: str | None = None, repo: Folder = None) -> Report:
    """The current run, as it was last checked."""
    from recuse.workflows.current import Current

    with _opened(repo) as opened:
        return Current(opened, run).status()


def resume(
    *,
    run: str | None = None,
    commit: bool = False,
    pin: bool = False,
    gate: Commands = (),
    drop_gate: str | Sequence[str] = (),
    trust_commands: bool = False,
    model: Models = (),
    repo: Folder = None,
) -> Report:
    """Take in hand edits and answers, and go on with the current run."""
    from recuse.workflows.current import Current

    permit, added = Permit(trusted=trust_commands), given(_several(gate))
    with _opened(repo) as opened:
        return Current(opened, run).resume(permit, _options(model), commit, pin, added, _several(drop_gate))


def undo(*, repo: Folder = None) -> Report:
    """Go back to before the merge, saving what that replaces, or give up the work that is under way."""
    from recuse.workflows.undo import undo

    with _opened(repo) as opened:
        return undo(opened)


def decide(
    finding: str,
    choice: str,
    *,
    why: str = "",
    text: str | bytes | None = None,
    run: str | None = None,
    trust_commands: bool = False,
    repo: Folder = None,
) -> Report:
    """Pass on a person's decision, which is recorded as scripted. The choice `edit` takes `text`."""
    from recuse.core.questions import Answer
    from recuse.workflows.current import Current

    answers = [Answer(finding, _member(Choice, choice), why, _bytes(text), is_typed=isinstance(text, str))]
    with _opened(repo) as opened:
        current = Current(opened, run, finding)
        return current.decide(answers, Source.HUMAN, scripted=True, permit=Permit(trusted=trust_commands))


def requests(*, repo: Folder = None) -> list[Request]:
    """The `handoff` requests that wait."""
    from recuse.workflows.handoff_answers import waiting

    with _opened(repo) as opened:
        return list(map(_request, waiting(opened)))


def request(id: str, *, repo: Folder = None) -> Request:
    """The waiting request whose id starts like this."""
    from recuse.workflows.handoff_answers import find

    with _opened(repo) as opened:
        return _request(find(opened, id))


def look(
    id: str,
    path: str = "",
    *,
    pattern: str = "",
    version: str = "",
    first_line: int = 0,
    last_line: int = 0,
    repo: Folder = None,
) -> str:
    """Show a file or a folder of the commits that a request is about, or search them for a pattern."""
    from recuse.models.lookups import Look
    from recuse.workflows import handoff_answers as workflow

    with _opened(repo) as opened:
        return workflow.look(
            opened, workflow.find(opened, id), Look(path, pattern, version, first_line, last_line)
        )


def answer(id: str, content: Mapping[str, Any] | str | bytes, *, repo: Folder = None) -> None:
    """Answer a request. An answer that does not fit its schema raises `BadInput`."""
    from recuse.workflows import handoff_answers as workflow

    text = json.dumps(dict(content)) if isinstance(content, Mapping) else content
    with _opened(repo) as opened:
        workflow.answer(workflow.find(opened, id), _bytes(text) or b"")


def render(report: Report, format: str = "text", *, repo: Folder = None) -> str:
    """The whole report, in any format of the command line. Only text and JSON quote a secret file of `repo`."""
    from recuse.workflows.common.secret_code import without_secret_code

    if format not in FORMATS:
        raise BadInput(f"{format!r} is no format.", f"Use one of: {', '.join(FORMATS)}.")
    if format not in ("text", "json"):
        try:
            with _opened(repo) as opened:
                report = without_secret_code(opened, report)
        except RecuseError:  # a report outlasts its repository
            report = without_secret_code(None, report)
    return click.unstyle(FORMATS[format](report, True))


@contextmanager
def _opened(folder: Folder) -> Iterator[Repository]:
    try:
        with Repository() if folder is None else Repository.at(Path(folder)) as repo, stored_cache(repo):
            yield repo
    except OSError as error:
        raise RecuseError(str(error)) from error


def _request(handed: "HandoffRequest") -> Request:
    from recuse.workflows.handoff_answers import label

    return Request(**handed.document | label(handed), text=handed.text)


def _options(model: Models) -> ModelOptions:
    if isinstance(model, ModelOptions):
        return model
    return ModelOptions(_several(model))


def _several(texts: str | Sequence[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)


def _member(kind: type[E], word: str) -> E:
    if word not in list(kind):
        raise BadInput(f"{word!r} is no {kind.__name__.lower()}.", f"Use one of: {', '.join(kind)}.")
    return kind(word)


def _bytes(text: str | bytes | None) -> bytes | None:
    return text.encode(errors="surrogateescape") if isinstance(text, str) else text
