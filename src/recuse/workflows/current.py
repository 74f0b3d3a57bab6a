"""Status, resume and decide, for whichever run is meant: the merge, an audit, a review, a sweep or a piece of work."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, cast

from recuse.core.config import Gate
from recuse.core.decisions import Source
from recuse.core.errors import BadInput
from recuse.core.model_log import UNCHANGED, ModelOptions
from recuse.core.report import Kind, Report
from recuse.core.review_target import Target
from recuse.gates.permit import CONFIRMED, Permit
from recuse.git.repository import Repository
from recuse.runs.answer_journal import Journal
from recuse.runs.run import Run
from recuse.runs.store import Store
from recuse.workflows.merge import status as merge_status

if TYPE_CHECKING:
    from recuse.core.questions import Answer, Question

MERGE = Kind.MERGE.value
"""The id of the merge in progress."""


class Workflow(Protocol):
    """What the package of an audit, a review, a sweep or work offers."""

    def resume(self, repo: Repository, id: str, permit: Permit, models: ModelOptions) -> Report: ...

    def questions(self, repo: Repository, id: str) -> list[Question]: ...

    def decide(
        self,
        repo: Repository,
        id: str,
        answers: Sequence[Answer],
        source: Source,
        scripted: bool,
        permit: Permit,
    ) -> Report: ...


class Current:
    """The run with this id or finding. By default the last, though one that is over yields to one under way."""

    def __init__(self, repo: Repository, id: str | None = None, finding: str = "") -> None:
        self.repo, self._is_named = repo, bool(id)
        self.job: Run[Any] | None = None  # None stands for the merge
        if id != MERGE:
            self.job = Store(repo).get(id, object) if id else _meant(repo, finding)

    def status(self) -> Report:
        job = self.job if self._is_named or not (self.job and _is_past_audit(self.repo, self.job)) else None
        report = job.report if job else merge_status.status(self.repo)
        if job and report.verdict == "APPROVE" and not self._is_named and _is_outdated(self.repo, job):
            report = merge_status.outdated(report)
        if not (job or self._is_named or report.tree or merge_status.is_unfinished(self.repo)):
            report = replace(report, title="No merge, review, sweep or work by Recuse is in progress")
        return replace(report, notes=[*report.notes, *Journal(self.repo).notes()])

    def resume(
        self,
        permit: Permit = CONFIRMED,
        models: ModelOptions = UNCHANGED,
        commit: bool = False,
        pin: bool = False,
        gates: Sequence[Gate] = (),
        dropped: Sequence[str] = (),
    ) -> Report:
        if self.job is None:
            from recuse.workflows.merge.flow import resume

            return resume(self.repo, commit, pin, permit, models, gates, dropped)
        if commit or pin or gates or dropped:
            raise BadInput(
                f"--commit, --pin, --gate and --drop-gate are for a merge, and this is a {self.job.kind} run."
            )
        return _workflow(self.job).resume(self.repo, self.job.id, permit, models)

    def questions(self) -> list[Question]:
        if self.job is None:
            from recuse.workflows.merge.decide import questions

            return questions(self.repo)
        return _workflow(self.job).questions(self.repo, self.job.id)

    def without_secret_code(self, asked: list[Question]) -> list[Question]:
        """The questions, as they may be written to a file."""
        from recuse.workflows.common.secret_code import without_secret_code

        report = without_secret_code(self.repo, replace(self.status(), findings=[it.finding for it in asked]))
        return [replace(it, finding=shown) for it, shown in zip(asked, report.findings, strict=True)]

    def advice(self) -> list[Question]:
        """The findings of a merge that do not block, but have a suggestion that can be taken."""
        from recuse.workflows.merge.decide import advice_in

        return advice_in(run) if not self.job and (run := Store(self.repo).current()) else []

    def run_id(self) -> str:
        run = self.job or Store(self.repo).current()
        return run.id if run else ""

    def drop_drafts(self, answers: Sequence[Answer]) -> None:
        Journal(self.repo).drop_drafts(self.run_id(), {answer.finding for answer in answers})

    def decide(
        self, answers: Sequence[Answer], source: Source, scripted: bool = False, permit: Permit = CONFIRMED
    ) -> Report:
        if self.job is None:
            from recuse.workflows.merge.decide import decide

            return decide(self.repo, answers, source, scripted, permit)
        self.drop_drafts(answers)
        return _workflow(self.job).decide(self.repo, self.job.id, answers, source, scripted, permit)

    def take_back(self, finding: str, permit: Permit = CONFIRMED) -> Report:
        from recuse.workflows.common import dismissals
        from recuse.workflows.merge import decide

        if self.job is None:
            return decide.take_back(self.repo, finding, permit)
        if self.job.kind is Kind.WORK:
            raise BadInput(
                "Work has gone on from that decision.", "Reject it at its next gate, or run `recuse undo`."
            )
        if self.job.kind is Kind.AUDIT:
            from recuse.workflows.audit import accepting

            return accepting.take_back(self.repo, self.job.id, finding)
        return dismissals.take_back(self.repo, self.job.id, finding)


def _meant(repo: Repository, finding: str) -> Run[Any] | None:
    store = Store(repo)
    last = store.last()
    is_audit = last and last.kind is Kind.AUDIT  # which leaves the findings of the run before it within reach
    for run in [last, *store.newest(1, Kind.REVIEW, Kind.SWEEP)] if is_audit else [last]:
        if run and finding and any(each.is_named(finding) for each in run.report.findings):
            return None if is_audit and merge_status.is_unfinished(repo) and run is last else run
    if last and not finding and (last.is_open or last.model_log.pending):
        return last
    other = store.open_work() or last
    return other if other and not merge_status.is_unfinished(repo) else None


def _is_past_audit(repo: Repository, job: Run[Any]) -> bool:
    """Whether it is an audit that approved before HEAD moved, and so says nothing of what is there now."""
    return (
        job.kind is Kind.AUDIT and job.report.verdict == "APPROVE" and job.code != (repo.find("HEAD") or "")
    )


def _is_outdated(repo: Repository, job: Run[Any]) -> bool:
    """Whether it read the work tree or the index, and that has changed since."""
    from recuse.workflows.review.inputs import change_of

    target = job.state.get("target") if job.kind is Kind.REVIEW else {}
    if (
        job.kind in (Kind.WORK, Kind.AUDIT)
        or not repo.work_tree
        or target is None
        or target.get("revisions")
        or target.get("pull")
    ):
        return False
    return change_of(repo, Target(staged=target.get("staged", False))).after != job.code


def _workflow(job: Run[Any]) -> Workflow:
    module = "accepting" if job.kind is Kind.AUDIT else "flow"
    return cast(Workflow, import_module(f"recuse.workflows.{job.kind}.{module}"))
