"""How a review or a sweep is stored, and how a person dismisses one of its findings.

A finding's id is made from its code, so a dismissal holds, in any later run, until that code changes.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from recuse.core.decisions import Choice, Decision, Source, waive
from recuse.core.errors import BadInput
from recuse.core.failure import Failure
from recuse.core.findings import Finding, Status, quote
from recuse.core.questions import Answer, Question, decision_on, paired
from recuse.core.report import Kind, Report
from recuse.gates.permit import CONFIRMED, Permit
from recuse.git.repository import Repository
from recuse.runs.files import FORMAT, load, save
from recuse.runs.paths import Paths
from recuse.runs.run import Run
from recuse.runs.store import Store
from recuse.syntax.lines import without_whitespace
from recuse.workflows.common.model_results import TO_ANSWER, add_to_report

_AROUND = 40  # lines on each side of a finding


@dataclass(frozen=True, kw_only=True)
class Dismissal:
    format: int = FORMAT
    decision: Decision
    was: Status = Status.OPEN
    code: tuple[str, ...]  # the lines around the finding at the time

    def covers(self, finding: Finding) -> bool:
        """Whether the finding quotes only the dismissed code. A claim about new code can join it later."""
        standing = (claim.evidence for claim in finding.claims if claim.status is not Status.REFUTED)
        return _lines(standing).issubset(self.code)


def begin(repo: Repository, run: Run[Any]) -> None:
    """Store the run before its first call, so that `resume` finds it if it is cut off."""
    cut_off = Failure(run.kind, "It is still running, or was cut off.")
    title = run.report.title or run.kind.capitalize()
    report = Report(title=title, run=run.id, kind=run.kind, failed=[cut_off], next_steps=["recuse resume"])
    Store(repo).save(replace(run, report=report))


def conclude(repo: Repository, run: Run[Any], report: Report) -> Report:
    """Store the run with its final report, less what has been dismissed, and return that."""
    add_to_report(run.model_log, report)
    run.report = replace(report, run=run.id, kind=run.kind)
    Store(repo).save(_with_dismissals(repo, run))
    return run.report


def questions(repo: Repository, id: str) -> list[Question]:
    return [Question(finding, [Choice.ACCEPT]) for finding in Store(repo).get(id, object).report.blocking]


def decide(
    repo: Repository,
    id: str,
    answers: Sequence[Answer],
    source: Source,
    scripted: bool = False,
    permit: Permit = CONFIRMED,
) -> Report:
    run, who = Store(repo).get(id, object), repo.user()
    for question, answer in paired(answers, questions(repo, id), run.report):
        finding = question.finding
        decision = decision_on(finding, answer, source, who, scripted)
        save(
            _file(repo, finding.id),
            Dismissal(decision=decision, was=finding.status, code=_code_around(repo, run.code, finding)),
        )
    Store(repo).update(_with_dismissals(repo, run))
    return run.report


def take_back(repo: Repository, id: str, prefix: str) -> Report:
    """Undo a dismissal, so that the finding blocks again in every run that has it."""
    store = Store(repo)
    finding = store.get(id, object).report.find(prefix)
    file = _file(repo, finding.id)
    if not file.exists():
        raise BadInput(f"Finding {finding.id} has not been dismissed.")
    was = load(file, Dismissal).was
    file.unlink()
    for run in store.newest(None, Kind.REVIEW, Kind.SWEEP):
        for number, each in enumerate(run.report.findings):
            if each.id == finding.id and each.status is Status.WAIVED:
                run.report.findings[number] = replace(each, status=was)
                store.update(_with_dismissals(repo, run))
    return store.get(id, object).report


def _with_dismissals(repo: Repository, run: Run[Any]) -> Run[Any]:
    report = run.report
    files = ((finding, _file(repo, finding.id)) for finding in report.findings)
    stored = ((finding, load(file, Dismissal)) for finding, file in files if file.exists())
    report.decisions = [dismissal.decision for finding, dismissal in stored if dismissal.covers(finding)]
    report.findings = waive(report.findings, report.decisions)
    report.next_steps = list(TO_ANSWER if run.model_log.pending else _next_steps(report))
    return run


def _next_steps(report: Report) -> Iterator[str]:
    if report.blocking:
        yield "recuse decide  # to dismiss a finding, with a reason"
    if report.failed:
        yield "recuse resume  # to go on"


def _code_around(repo: Repository, commit: str, finding: Finding) -> tuple[str, ...]:
    oid = repo.blobs.find(commit, finding.file) if finding.lines else None
    lines = ((oid and repo.blobs.read(oid)) or b"").split(b"\n")
    near = (quote([line]) for line in lines[max(finding.line - _AROUND, 0) : finding.line + _AROUND])
    return tuple(sorted(_lines([*near, *(claim.evidence for claim in finding.claims)])))


def _lines(quotes: Iterable[str]) -> set[str]:
    return {without_whitespace(line) for text in quotes for line in text.split("\n")}


def _file(repo: Repository, finding: str) -> Path:
    return Paths(repo).dismissals / f"{finding}.json"
