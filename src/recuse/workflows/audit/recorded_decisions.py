"""Which decisions count for a commit: those of this clone's runs, of its message and of its note."""

from recuse.core.confirmed_adaptation import claimed_in
from recuse.core.decisions import waive
from recuse.core.findings import Status
from recuse.core.report import Report
from recuse.core.trailers import edits_in, from_trailers, unquoted
from recuse.git import notes
from recuse.git.history import LoggedCommit, signed_by_trusted_key
from recuse.merging.result import MergeResult
from recuse.runs.run import MergeRun
from recuse.workflows.audit import noted_decisions
from recuse.workflows.audit.rebase_stops import decided_at_stops
from recuse.workflows.merge.excused_losses import mark_claimed
from recuse.workflows.merge.hand_edits import hand_edits, is_result_of


class Record:
    """All that is recorded about one commit. `earlier` are this clone's merges of its two sides."""

    def __init__(
        self, merge: MergeResult, commit: LoggedCommit, earlier: list[MergeRun], trust: bool
    ) -> None:
        repo, self._merge, self._commit = merge.inputs.repo, merge, commit
        message = commit.message if len(commit.parents) > 1 else unquoted(commit.message)
        self._runs = runs = [run for run in earlier if is_result_of(run, merge)]
        self._own = [decision for run in runs for decision in run.report.decisions]
        self._unbound = [decision for run in earlier if not runs for decision in run.report.decisions]
        stated, self._adapted = list(from_trailers(message)), list(claimed_in(message))
        noted, claimed = noted_decisions.read(repo, commit.oid)
        self._own += noted
        if _lacks_edits(merge, message):
            self._unbound, stated = stated, []
        if claimed and _lacks_edits(merge, notes.notes_on(repo, {commit.oid})[commit.oid]):
            self._unbound = claimed  # the note has the trailers of a merge that was squashed
            claimed = [each for each in claimed if each.after_audit]
        # A trailer is written before `git commit`, so only the run knows of an edit by hand made in between.
        stale = {(each.who, each.when) for run in earlier if run not in runs for each in run.report.decisions}
        stated = [each for each in stated if each.is_unasked or (each.who, each.when) not in stale]
        self._is_vouched = bool(stated or self._adapted) and (
            trust or signed_by_trusted_key(repo, commit.oid)
        )
        self._claims = (stated, self._is_vouched), (claimed, trust)
        self.decisions = [*self._own, *stated, *claimed]
        self.vouched = self._adapted if self._is_vouched else []

    def apply(self, report: Report) -> None:
        """Waive the findings that trusted decisions answer, and mark those for which one is only claimed."""
        if not self._is_vouched:
            report.findings = mark_claimed(report.findings, self._merge.result, self._adapted)
        at_stops = decided_at_stops(self._merge, self._commit.oid, report.blocking)
        report.decisions = list(dict.fromkeys([*self._own, *at_stops, *report.decisions]))
        report.findings = waive(report.findings, report.decisions)
        for claimed, is_trusted in self._claims:
            report.findings = waive(report.findings, claimed, Status.WAIVED if is_trusted else Status.CLAIMED)
        (stated, _), (noted, _) = self._claims
        report.decisions += [*(each for each in stated if not self._runs and not each.is_unasked), *noted]
        if report.blocking != [each for each in waive(report.blocking, self._unbound) if each.blocks]:
            report.notes.append(
                "Some of these findings were decided for another result. Those decisions do not count here, "
                "since this commit lacks an edit by hand that went with them."
            )
        if any(finding.status is Status.CLAIMED for finding in report.findings):
            report.notes.append(
                "The commit's message or note claims decisions that anybody could have written. "
                "They count with --trust-waivers, or under a trusted signature."
            )


def _lacks_edits(merge: MergeResult, record: str) -> bool:
    return bool(edits := edits_in(record)) and not edits <= hand_edits(merge)
