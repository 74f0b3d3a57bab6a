"""Runs on disk: one JSON file each, in the git directory."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from recuse.core import progress
from recuse.core.conflicts import Conflict, Resolution
from recuse.core.decisions import Decision
from recuse.core.errors import BadInput
from recuse.core.findings import Finding, fingerprint
from recuse.core.model_log import ModelLog
from recuse.core.report import Report
from recuse.core.sides import Versions
from recuse.git.merging import Stages
from recuse.git.repository import Repository
from recuse.runs import activity
from recuse.runs.files import FORMAT, load, save, write_whole
from recuse.runs.jobs import Jobs


class Locked(BadInput):
    """Another command holds the lock."""


@dataclass(frozen=True)
class Taken:
    """What a decision was made on, and what it did."""

    finding: Finding
    tree: str  # the result that it was made on
    resolution: Resolution | None
    shown: tuple[str, ...] | None = None  # as in its answer


@dataclass(frozen=True)
class Kept:
    """A person's word on a finding, from when it is given until its result is checked and written."""

    finding: str
    answer: tuple[Decision, Taken] | None = None  # None takes the last decision back


@dataclass(kw_only=True)
class Run:
    """One merge, from its start until it is committed or undone."""

    format: int = FORMAT
    id: str  # TIME-OURS-THEIRS
    commits: Versions[str]
    name: str  # what the user called their side
    ref: str = ""  # the ref behind that name, while the merge follows it
    branch: str = ""  # the ref that was checked out
    message: str = ""
    snapshot: str = ""  # the tracked files before the merge, as a tree
    dirty: list[str] = field(default_factory=list)  # had uncommitted changes, which are no part of the merge
    created: list[str] = field(default_factory=list)  # the files that Recuse added to the work tree
    tree: str = ""  # the result so far
    writing_over: str | None = None  # the tree that the work tree held, until `tree` is written out whole
    undoing: str = ""  # from the start of an undo, the ref that holds what it replaces
    conflicts: list[Conflict] = field(default_factory=list)
    stages: dict[str, Stages] = field(default_factory=dict)  # git's own, for each conflicted path
    unmerged: dict[str, Stages] = field(default_factory=dict)  # what the index is to hold
    fixes: dict[str, Resolution] = field(default_factory=dict)  # suggested, for findings that are no conflict
    closed: list[str] = field(default_factory=list)  # conflicts over whole files that have been dealt with
    decisions: list[Decision] = field(default_factory=list)
    taken: dict[str, Taken] = field(default_factory=dict)  # for the latest decision on each finding
    kept: list[Kept] = field(default_factory=list)  # not yet in `tree` and `decisions`
    notes: list[str] = field(default_factory=list)
    report: Report = field(default_factory=Report)
    regenerated: dict[str, str] = field(default_factory=dict)  # the blob that a command made, by path
    hand_edits: list[str] | None = None  # the fingerprints of those in `tree`; None if not worked out
    has_given_base: bool = False
    docket: ModelLog = field(default_factory=ModelLog)
    abandoned: bool = False


class Store:
    """Runs are shared by all work trees of a clone. Each work tree has its own current run."""

    def __init__(self, repo: Repository) -> None:
        self._runs = repo.common_dir / "recuse" / "runs"
        self._own = repo.git_dir / "recuse"
        self._jobs = Jobs(repo)
        self.answers = repo.common_dir / "recuse" / "answers"  # the record of models' calls
        self.memo = self._own / "memo"  # what the checks of the current merge worked out
        self.jottings = self._own / "jottings.json"
        self.handoff = self._own / "handoff"

    @contextmanager
    def lock(self) -> Iterator[None]:
        """The system releases it when the process ends, however that happens."""
        from filelock import FileLock, Timeout  # slow to import, and `status` takes no lock

        try:
            with self.turn():
                held = FileLock(self._own / "lock").acquire(blocking=False)
        except Timeout as error:
            raise Locked(
                "Another recuse command is at work in this checkout.", "Wait for it to end."
            ) from error
        with held, self.at_work():
            yield

    def turn(self) -> AbstractContextManager[object]:
        """Held while the browser view's answers are recorded. Nobody started that, so a command waits for it."""
        from filelock import FileLock, Timeout

        turn = FileLock(self._own / "outbox.lock", is_singleton=True)  # its holder may take it again
        try:
            return turn.acquire(timeout=1)
        except Timeout:
            progress.step("Waiting until the answers from the browser view are recorded")
            return turn.acquire()

    def current(self) -> Run | None:
        pointer = self._own / "current"
        run = _load(self._runs / f"{pointer.read_text()}.json") if pointer.exists() else None
        return None if run and run.abandoned else run

    def get(self, id: str) -> Run | None:
        return next((_load(file) for file in self._runs.glob("*.json") if file.stem == id), None)

    def ids(self) -> list[str]:
        """The newest first."""
        return sorted((file.stem for file in self._runs.glob("*.json")), reverse=True)

    def version(self) -> str:
        """It changes whenever a run of any kind is saved, or git ends the merge."""
        pointers = [self._own / "current", self._own / "last-job", self._own.parent / "MERGE_HEAD"]
        marks = []
        for file in sorted([*self._runs.glob("*.json"), *self._own.glob("jobs/*.json"), *pointers]):
            with suppress(FileNotFoundError):
                marks.append(f"{file.name} {(found := file.stat()).st_ino} {found.st_mtime_ns}")
        return fingerprint(*marks)

    def at_work(self) -> AbstractContextManager[None]:
        return activity.noted(self._own)

    def doing(self) -> str:
        """The last step that the command at work reported. Empty if there is none."""
        return activity.read(self._own)

    def of_merge(self, ours: str, theirs: str) -> list[Run]:
        runs = map(_load, sorted(self._runs.glob(f"*-{ours[:12]}-{theirs[:12]}.json")))
        return [
            run
            for run in runs
            if not run.abandoned and (run.commits.ours, run.commits.theirs) == (ours, theirs)
        ]

    def begin(self, run: Run) -> None:
        """Note a merge that models are about to work on, so that `resume` finds it if it is never saved."""
        save(self._own / "begun.json", run)
        self._jobs.step_back()

    def begun(self) -> Run | None:
        return _load(file) if (file := self._own / "begun.json").exists() else None

    def save(self, run: Run) -> None:
        """Also makes it the current run, unless it is abandoned."""
        save(self._runs / f"{run.id}.json", run)
        self._jobs.step_back()
        if run.abandoned:
            (self._own / "current").unlink(missing_ok=True)
        else:
            write_whole(self._own / "current", run.id)
        (self._own / "begun.json").unlink(missing_ok=True)


def _load(file: Path) -> Run:
    cure = "Finish or abort the merge with git, and remove the folder `recuse` from the git directory."
    return load(file, Run, cure)
