"""How far a sync got, and its report."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from recuse.core.findings import Commit
from recuse.core.lazy import lazy
from recuse.core.model_log import ModelLog
from recuse.core.phrases import counted, some
from recuse.core.report import Report
from recuse.core.shell import command
from recuse.core.sides import Side
from recuse.git.history import History, log
from recuse.workflows.common import model_results
from recuse.workflows.sync.branch import SyncBranch
from recuse.workflows.sync.trials import Trial
from recuse.workflows.sync.upstream import Upstream


@dataclass
class SyncOutcome:
    upstream: Upstream
    branch: SyncBranch
    fork: str  # the commit of the fork's own branch
    command: str  # for this sync, as it works in any clone that has the same remotes
    stops: list[str] = field(default_factory=list)  # those that were not merged when the command began
    stop: Trial | None = None  # the merge that needs a person
    unjoined: str = ""  # the name of the fork's own work, if that merge is of it and not of upstream's

    def take_in(self, commit: str, name: str) -> None:
        if not self.stop and (stop := self.branch.take_in(commit, name, is_fork=commit == self.fork)):
            self.stop, self.unjoined = stop, name

    def report(self, history: History, model_log: ModelLog, only_releases: bool) -> Report:
        """What the merges settled, and the questions of the one that stopped. `history` is what was to be merged."""
        branch, stop = self.branch, self.stop
        report = Report(title=f"Sync of {self.upstream.name} into {branch.trials.into}")
        for merged in (run.report for run in branch.merged):
            report.add(*merged.findings, *merged.unchecked)
            report.decisions += merged.decisions
            report.hearings += merged.hearings
            report.secret_files += merged.secret_files
            report.is_checked, report.built = True, merged.built
            report.stats |= {"gates": gates} if (gates := merged.stats.get("gates")) else {}
        if stop:
            report.add(*stop.report.blocking, *stop.report.failed)
            report.hearings += [each for each in stop.report.hearings if each not in report.hearings]
            report.secret_files += stop.report.secret_files
        report.findings = list({each.id: each for each in report.findings}.values())
        model_results.add_calls(model_log, report)
        left = log(branch.trials.repo, self.upstream.tip, f"^{branch.head}").keys() & history.commits.keys()
        reached = next((oid for oid in reversed(self.stops) if oid not in left), None)
        blocker = history.describe(stop.theirs) if stop and not self.unjoined else None
        report.stats["sync"] = {
            "branch": branch.name if branch.head != self.fork else None,
            "head": branch.head,
            "reached": reached,
            "merged": len(history.commits) - len(left),
            "behind": len(left),
            "stop": blocker and _fields(blocker),
            "meets": list(map(_fields, self._patches_met)),
        }
        report.notes = [*self._notes(history, reached, len(left), only_releases)]
        report.notes += [model_log.warning] * bool(stop and model_log.warning)
        return replace(report, next_steps=self._next_steps(report))

    @lazy
    def _patches_met(self) -> list[Commit]:
        """The fork's commits behind the questions, or else the last one to touch each file."""
        if not self.stop or self.unjoined:
            return []
        found: list[Commit] = []
        own = History(self.branch.trials.repo, Side.OURS, self.branch.head, self.upstream.tip)
        for finding in self.stop.report.blocking:
            blamed = [commit for commit in finding.commits if commit.side is Side.OURS]
            found += blamed or [own.describe(touch.commit) for touch in own.touches(finding.file)[:1]]
        return list(dict.fromkeys(found))

    def _notes(
        self, history: History, reached: str | None, behind: int, only_releases: bool
    ) -> Iterator[str]:
        name, label = self.branch.name, self.upstream.label
        if reached:
            count = counted(len(history.commits) - behind, "commit")
            yield f'Merged {count} on the branch {name}, up to {label(reached)} "{history.commits[reached].subject}".'
        elif not self.stop:
            holder = name if self.has_news else self.branch.trials.into
            yield f"{holder} already has {'every release' if only_releases else 'all'} of {self.upstream.name}."
        if self.stop and self.unjoined:
            yield f"Stopped: {self.unjoined} has moved on, and merging it with {name} needs a person."
        elif self.stop:
            subject = history.commits[self.stop.theirs].subject
            yield f'Stopped at {label(self.stop.theirs)} "{subject}". Not merged: {counted(behind, "commit")}.'
            if patches := self._patches_met:
                yield f"It affects the fork's {some(list(map(str, patches)))}."
        elif behind:
            yield f"Not in a release on that branch, and so not merged: {counted(behind, 'commit')}."

    @property
    def has_news(self) -> bool:
        """Whether the branch would change a file of the fork's."""
        return len(set(map(self.branch.trials.repo.tree_of, (self.branch.head, self.fork)))) > 1

    @property
    def take_up(self) -> str:
        return f"{self.command} --take-up"

    def _next_steps(self, report: Report) -> list[str]:
        if report.pending:
            return [f"{model_results.TO_ANSWER[0]}; then run this sync again"]
        if self.stop:
            return [f"{self.take_up}  # to answer these, and merge the rest"]
        if not (self.has_news or self.branch.merged):
            return []
        return [f"{command('git merge --ff-only', self.branch.name)}  # on {self.branch.trials.into}"]


def _fields(commit: Commit) -> dict[str, str]:
    return {"commit": commit.oid, "subject": commit.subject}
