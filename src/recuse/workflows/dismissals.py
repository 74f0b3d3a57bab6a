"""How a review or a sweep is stored, and how a person dismisses one of its findings.

A finding's id is made from its code, so a dismissal holds, in any later run, until that code changes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from recuse.core.decisions import Choice, Decision, Source
from recuse.core.errors import BadInput
from recuse.core.findings import Status
from recuse.core.report import Failure, Report
from recuse.gates.permit import CONFIRMED, Permit
from recuse.git.repository import Repository
from recuse.runs.files import FORMAT, load, save
from recuse.runs.jobs import Job, Jobs
from recuse.workflows.docket import TO_ANSWER, enter
from recuse.workflows.questions import Answer, Question, decision_on, paired
from recuse.workflows.status import find
from recuse.workflows.waivers import waive


@dataclass(frozen=True, kw_only=True)
class Dismissal:
    format: int = FORMAT
    decision: Decision
    was: Status = Status.OPEN


def begin(repo: Repository, job: Job[Any]) -> None:
    """Before the first call, so that `resume` finds a run that was cut off."""
    cut_off = Failure(job.kind, "It is still running, or was cut off.")
    title = job.report.title or job.kind.capitalize()
    report = Report(title=title, run=job.id, failed=[cut_off], next_steps=["recuse resume"])
    Jobs(repo).save(replace(job, report=report))


def conclude(repo: Repository, job: Job[Any], report: Report) -> Report:
    enter(job.docket, report)
    job.report = replace(report, run=job.id, kind=job.kind)
    return _store(repo, job)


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
        save(_file(repo, finding.id), Dismissal(decision=decision, was=finding.status))
    return _store(repo, job)


def take_back(repo: Repository, id: str, prefix: str) -> Report:
    job = Jobs(repo).get(id, object)
    finding = find(job.report, prefix)
    file = _file(repo, finding.id)
    if not file.exists():
        raise BadInput(f"Finding {finding.id} has not been dismissed.")
    restored = replace(finding, status=load(file, Dismissal).was)
    job.report.findings = [restored if each is finding else each for each in job.report.findings]
    file.unlink()
    return _store(repo, job)


def _store(repo: Repository, job: Job[Any]) -> Report:
    report = job.report
    files = (_file(repo, finding.id) for finding in report.findings)
    report.decisions = [load(file, Dismissal).decision for file in files if file.exists()]
    report.findings = waive(report.findings, report.decisions)
    report.next_steps = list(TO_ANSWER if job.docket.pending else _next_steps(report))
    Jobs(repo).save(job)
    return report


def _next_steps(report: Report) -> Iterator[str]:
    if report.blocking:
        yield "recuse decide  # to dismiss a finding, with a reason"
    if report.failed:
        yield "recuse resume  # to go on"


def _file(repo: Repository, finding: str) -> Path:
    return repo.common_dir / "recuse" / "dismissals" / f"{finding}.json"
