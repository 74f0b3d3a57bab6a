"""Reviews, sweeps and pieces of work on disk: one JSON file each, in the work tree's git directory."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from recuse.core.errors import BadInput
from recuse.core.model_log import ModelLog, ModelOptions
from recuse.core.report import Kind, Report
from recuse.git.repository import Repository
from recuse.runs.files import FORMAT, load, save, timestamp, write_whole

S = TypeVar("S")

_KEPT = 50  # reviews, of which a hook makes one for each commit


@dataclass(kw_only=True)
class Job(Generic[S]):
    """A run that is no merge."""

    format: int = FORMAT
    id: str
    kind: Kind
    state: S  # the workflow's own dataclass: all that it needs to go on
    docket: ModelLog = field(default_factory=ModelLog)
    report: Report = field(default_factory=Report)
    code: str = ""  # the commit that its findings point into, if its report names no tree
    is_open: bool = False  # it stays the current run until it ends, whatever is run meanwhile

    def __post_init__(self) -> None:
        self.report.kind = self.kind  # version 0.1 stored it only here


class Jobs:
    def __init__(self, repo: Repository) -> None:
        self._folder = repo.git_dir / "recuse" / "jobs"
        self._last = repo.git_dir / "recuse" / "last-job"

    def new(self, kind: Kind, state: S, models: ModelOptions) -> Job[S]:
        """Its id sorts after all others, even if the clock has been set back."""
        after_newest = (f"{file.name.partition('-')[0]}0" for file in self._files()[:1])
        return Job(id=max([timestamp(), *after_newest]), kind=kind, state=state, docket=ModelLog(models))

    def save(self, job: Job[S]) -> None:
        """Also makes it the last run."""
        self.update(job)
        write_whole(self._last, job.id)
        for file in self._files(kind=Kind.REVIEW)[_KEPT:]:
            file.unlink(missing_ok=True)

    def update(self, job: Job[S]) -> None:
        """Store a change to a run that checked nothing anew, and so does not become the last."""
        save(self._folder / f"{job.id}-{job.kind}.json", job)

    def get(self, id: str, state: type[S]) -> Job[S]:
        """With `object` for `state`, that is left as plain data."""
        files = self._files(id) if id.isalnum() else []
        if not files:
            raise BadInput(f"No run has the id {id!r}.")
        return load(files[0], Job[state])  # type: ignore[valid-type]

    def newest(self, count: int | None, kind: Kind | None = None) -> list[Job[Any]]:
        return [load(file, Job[Any]) for file in self._files(kind=kind)[:count]]

    def open_work(self) -> Job[Any] | None:
        """No work starts while other work is open, so only the newest can be."""
        return next((job for job in self.newest(1, Kind.WORK) if job.is_open), None)

    def last(self) -> Job[Any] | None:
        """The one that ran last, unless a merge has been worked on since."""
        files = self._files(self._last.read_text()) if self._last.exists() else []
        return load(files[0], Job[Any]) if files else None

    def step_back(self) -> None:
        self._last.unlink(missing_ok=True)

    def _files(self, id: str = "*", kind: Kind | None = None) -> list[Path]:
        return sorted(self._folder.glob(f"{id}-{kind or '*'}.json"), reverse=True)
