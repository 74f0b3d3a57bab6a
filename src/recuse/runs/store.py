"""The store of runs: one JSON file for each merge, review, sweep and piece of work."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from recuse.core import progress
from recuse.core.errors import BadInput
from recuse.core.findings import fingerprint
from recuse.core.model_log import ModelLog, ModelOptions
from recuse.core.report import Kind
from recuse.git.repository import Repository
from recuse.runs import activity
from recuse.runs.answer_journal import EntryStage, Journal, with_unchecked
from recuse.runs.files import load, save, timestamp, write_whole
from recuse.runs.migration import upgrade_run
from recuse.runs.paths import Paths
from recuse.runs.run import MergeRun, Run, standing

S = TypeVar("S")

KEPT = 50
"""So many of the newest runs of each kind are never pruned."""

_CURE = "Finish or abort the merge with git, and remove the folder `recuse` from the git directory."


class Locked(BadInput):
    """Another command holds the lock."""


class Store:
    """Merges are shared by all work trees of a clone. Each has its own current merge, and its own other runs."""

    def __init__(self, repo: Repository) -> None:
        self._repo, self.paths, self.journal = repo, Paths(repo), Journal(repo)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Keep other commands out of this checkout. The system releases the lock when the process ends."""
        from filelock import FileLock, Timeout  # slow to import, and `status` takes no lock

        try:
            with self.journal_lock():
                held = FileLock(self.paths.lock).acquire(blocking=False)
        except Timeout as error:
            raise Locked(
                "Another recuse command is at work in this checkout.", "Wait for it to end."
            ) from error
        with held, activity.published(self.paths.activity):
            yield

    def journal_lock(self) -> AbstractContextManager[object]:
        """Held while the browser view's answers are recorded. Nobody started that, so a command waits for it."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.paths.journal_lock, is_singleton=True)  # its holder may take it again
        try:
            return lock.acquire(timeout=1)
        except Timeout:
            progress.step("Waiting until the answers from the browser view are recorded")
            return lock.acquire()

    def doing(self) -> str:
        """The last step that the command at work reported. Empty if there is none."""
        return activity.read(self.paths.activity)

    def version(self) -> str:
        """A value that changes whenever a run is saved, or git ends the merge."""
        paths, marks = self.paths, []
        for file in [*self._files(), paths.current_merge, paths.last_job, paths.merge_head]:
            with suppress(FileNotFoundError):
                marks.append(f"{file.name} {(found := file.stat()).st_ino} {found.st_mtime_ns}")
        return fingerprint(*marks)

    def new(self, kind: Kind, state: S, models: ModelOptions) -> Run[S]:
        """A review, a sweep or work. Its id sorts after all others, even if the clock has been set back."""
        after_newest = (f"{file.name.partition('-')[0]}0" for file in self._files()[:1])
        return Run(id=max([timestamp(), *after_newest]), kind=kind, state=state, model_log=ModelLog(models))

    def save(self, run: Run[Any]) -> None:
        """Store the run, and make it the one that commands mean by default. A new one prunes the old."""
        is_new = not self._file(run).exists()
        self.update(run)
        self.make_current(run)
        if run.kind is Kind.MERGE:
            self.paths.begun_merge.unlink(missing_ok=True)
            self._clear_journal(run)
        if is_new:
            self._prune(run.kind)

    def update(self, run: Run[Any]) -> None:
        """Store a change to a run without making it current."""
        save(self._file(run), run)

    def make_current(self, run: Run[Any]) -> None:
        if run.kind is not Kind.MERGE:
            write_whole(self.paths.last_job, run.id)
            return
        self.paths.last_job.unlink(missing_ok=True)
        if run.state.abandoned:
            self.paths.current_merge.unlink(missing_ok=True)
        else:
            write_whole(self.paths.current_merge, run.id)

    def begin(self, run: MergeRun) -> None:
        """Note a merge that models are about to work on, so that `resume` finds it if it is never saved."""
        save(self.paths.begun_merge, run)
        self.paths.last_job.unlink(missing_ok=True)

    def begun(self) -> MergeRun | None:
        return self._load_merge(file) if (file := self.paths.begun_merge).exists() else None

    def current(self) -> MergeRun | None:
        """The last merge of this work tree, unless it was abandoned."""
        if not (pointer := self.paths.current_merge).exists():
            return None
        run = self._load_merge(self.paths.merges / f"{pointer.read_text()}.json", is_current=True)
        return None if run.state.abandoned else run

    def saved_at(self, run: Run[Any]) -> int:
        """The time of the record's last change, in nanoseconds."""
        return self._file(run).stat().st_mtime_ns

    def merge(self, id: str) -> MergeRun | None:
        return next((self._load_merge(file) for file in self._files(Kind.MERGE) if file.stem == id), None)

    def of_merge(self, ours: str, theirs: str) -> list[MergeRun]:
        """The merges of these two commits as they still stand, oldest first."""
        runs = map(self._load_merge, self.paths.merges.glob(f"*-{ours[:12]}-{theirs[:12]}.json"))
        return standing(run for run in runs if run.state.parents == (ours, theirs))

    def merges_of(self, theirs: Iterable[str]) -> Iterator[MergeRun]:
        """The merges of any of these commits, newest first. One that cannot be read is left out."""
        starts = {oid[:12] for oid in theirs}
        for file in self._files(Kind.MERGE):
            if file.stem.rpartition("-")[2] in starts:
                with suppress(BadInput):
                    yield self._load_merge(file)

    def get(self, id: str, state: type[S]) -> Run[S]:
        """A review, a sweep or work. With `object` for `state`, that is left as plain data."""
        if not (file := self._job_file(id)):
            raise BadInput(f"No run has the id {id!r}.")
        return load(file, Run[state], upgrade=upgrade_run)  # type: ignore[valid-type]

    def newest(self, count: int | None, *kinds: Kind) -> list[Run[Any]]:
        return list(map(self._load, self._files(*kinds)[:count]))

    def open_work(self) -> Run[Any] | None:
        """The work under way. None starts while other work is open, so only the newest can be."""
        return next((run for run in self.newest(1, Kind.WORK) if run.is_open), None)

    def last(self) -> Run[Any] | None:
        """The review, sweep or work that ran last, unless a merge has been worked on since."""
        file = self._job_file(self.paths.last_job.read_text()) if self.paths.last_job.exists() else None
        return self._load(file) if file else None

    def _clear_journal(self, run: MergeRun) -> None:
        """Remove the accepted answers that are written out, and file those of an earlier merge in its report."""
        for entry in self.journal.entries(EntryStage.ACCEPTED):
            if entry.run != run.id:
                if earlier := self.merge(entry.run):
                    self.update(earlier)
                self.journal.remove(entry.id)
            elif entry.id in run.state.applied_entries and not run.state.writing_over:
                self.journal.remove(entry.id)

    def _prune(self, kind: Kind) -> None:
        """Delete the old runs that nothing needs. It stops after `KEPT` that must stay, as those add up."""
        staying = 0
        for file in self._files(kind)[KEPT:]:
            with suppress(BadInput):  # a record that cannot be read may be a later version's
                if not self._is_needed(self._load(file)):
                    file.unlink(missing_ok=True)
                    continue
            if (staying := staying + 1) == KEPT:
                return

    def _is_needed(self, run: Run[Any]) -> bool:
        """Whether the run is open, or holds what the audit of a merge of its two commits would use."""
        if run.kind is not Kind.MERGE:
            is_cut_off = run.kind is Kind.SWEEP and run.report.failed
            return bool(run.is_open or run.model_log.pending or is_cut_off)
        if any(file.read_text() == run.id for file in self.paths.current_merges()):
            return True
        counts = not run.state.abandoned and bool(run.report.decisions or run.state.has_given_base)
        return (counts or bool(run.state.withdrawn)) and all(map(self._repo.find, run.state.parents))

    def _file(self, run: Run[Any]) -> Path:
        if run.kind is Kind.MERGE:
            return self.paths.merges / f"{run.id}.json"
        return self.paths.jobs / f"{run.id}-{run.kind}.json"

    def _job_file(self, id: str) -> Path | None:
        return next(self.paths.jobs.glob(f"{id}-*.json"), None) if id.isalnum() else None

    def _files(self, *kinds: Kind) -> list[Path]:
        """The records of these kinds, or of all, newest first."""
        files = (
            self.paths.merges.glob("*.json") if kind is Kind.MERGE else self.paths.jobs.glob(f"*-{kind}.json")
            for kind in kinds or Kind
        )
        return sorted((file for each in files for file in each), key=lambda file: file.name, reverse=True)

    def _load(self, file: Path) -> Run[Any]:
        is_merge = file.parent == self.paths.merges
        return self._load_merge(file) if is_merge else load(file, Run[Any], upgrade=upgrade_run)

    def _load_merge(self, file: Path, is_current: bool = False) -> MergeRun:
        entries = self.journal.entries(EntryStage.ACCEPTED)  # first, so that none is missed by both
        upgrade = partial(upgrade_run, paths=self.paths if is_current else None)
        return with_unchecked(load(file, MergeRun, _CURE, upgrade), entries)
