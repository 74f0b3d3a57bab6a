"""How a review or a sweep is stored, and how a person dismisses one of its findings.

A finding's id is made from its code, so a dismissal holds, in any later run, until that code changes.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from recuse.core.decisions import Choice, Decision, Source, waive
from recuse.core.errors import BadInput
from recuse.core.findings import Finding, Status, quote
from recuse.core.report import Failure, Kind, Report
from recuse.gates.permit import CONFIRMED, Permit
from recuse.git.repository import Repository
from recuse.runs.files import FORMAT, load, save
from recuse.runs.jobs import Job, Jobs
from recuse.syntax.lines import without_whitespace
from recuse.workflows.common.model_results import TO_ANSWER, enter
from recuse.workflows.common.questions import Answer, Question, decision_on, paired

_AROUND = 40  # lines on each side of a finding


@dataclass(frozen=True, kw_only=True)
class Dismissal:
    format: int = FORMAT
    decision: Decision
    was: Status = Status.OPEN
    code: tuple[str, ...] | None = None  # the lines around the finding at the time

    def covers(self, finding: Finding) -> bool:
        """A claim about new code can join a dismissed finding, by quoting its lines too."""
        standing = (claim.evidence for claim in finding.claims if claim.status is not Status.REFUTED)
        return self.code is None or _lines(standing).issubset(self.code)


def begin(repo: Repository, job: Job[Any]) -> None:
    """Before the first call, so that `resume` finds a run that was cut off."""
    cut_off = Failure(job.kind, "It is still running, or was cut off.")
    title = job.report.title or job.kind.capitalize()
    report = Report(title=title, run=job.id, failed=[cut_off], next_steps=["recuse resume"])
    Jobs(repo).save(replace(job, report=report))


def conclude(repo: Repository, job: Job[Any], report: Report) -> Report:
    enter(job.docket, report)
    job.report = replace(report, run=job.id, kind=job.kind)
    Jobs(repo).save(_with_dismissals(repo, job))
    return job.report


def questions(repo: Repository, id: str) -> list[Question]:
    return [Question(finding, [Choice.ACCEPT]) for finding in Jobs(repo).get(id, object).report.blocking]


def decide(
    repo: Repository,
    id: str,
    answers: Sequence[Answer],
    source: Source,
    scripted: bool = False,
    permit: Permit = CONFIRMED,
) -> Report:
    job, who = Jobs(repo).get(id, object), repo.user()
    for question, answer in paired(answers, questions(repo, id), job.report):
        finding = question.finding
        decision = decision_on(finding, answer, source, who, scripted)
        save(
            _file(repo, finding.id),
            Dismissal(decision=decision, was=finding.status, code=_code_around(repo, job.code, finding)),
        )
    Jobs(repo).update(_with_dismissals(repo, job))
    return job.report


def take_back(repo: Repository, id: str, prefix: str) -> Report:
    """The finding blocks again in every run that has it."""
    jobs = Jobs(repo)
    finding = jobs.get(id, object).report.find(prefix)
    file = _file(repo, finding.id)
    if not file.exists():
        raise BadInput(f"Finding {finding.id} has not been dismissed.")
    was = load(file, Dismissal).was
    file.unlink()
    for job in (*jobs.newest(None, Kind.REVIEW), *jobs.newest(None, Kind.SWEEP)):
        for number, each in enumerate(job.report.findings):
            if each.id == finding.id and each.status is Status.WAIVED:
                job.report.findings[number] = replace(each, status=was)
                jobs.update(_with_dismissals(repo, job))
    return jobs.get(id, object).report


def _with_dismissals(repo: Repository, job: Job[Any]) -> Job[Any]:
    report = job.report
    files = ((finding, _file(repo, finding.id)) for finding in report.findings)
    stored = ((finding, load(file, Dismissal)) for finding, file in files if file.exists())
    report.decisions = [dismissal.decision for finding, dismissal in stored if dismissal.covers(finding)]
    report.findings = waive(report.findings, report.decisions)
    report.next_steps = list(TO_ANSWER if job.docket.pending else _next_steps(report))
    return job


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
    return repo.common_dir / "recuse" / "dismissals" / f"{finding}.json"
