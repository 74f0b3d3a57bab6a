"""What earlier sweeps for one question have read and found."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from recuse.core.findings import Finding, fingerprint
from recuse.court.answers import Defect
from recuse.court.code import Code
from recuse.court.passages import Passage
from recuse.court.sightings import Sighting, locate
from recuse.git.repository import Repository
from recuse.runs.files import FORMAT, load, save


@dataclass(frozen=True)
class Bug:
    """One candidate. A refuted one is kept too, so that it is never new again."""

    finding: Finding
    defect: Defect
    found: str  # the id of the run
    fixed: str = ""  # likewise

    def sighted(self, code: Code, passages: Sequence[Passage]) -> Sighting | None:
        """Where its code is now, also in a file of another name. None if that code is gone from its entity."""
        finding = self.finding
        shown = [each for each in passages if each.file == finding.file or finding.file not in code.after]
        sighting = locate(code, replace(self.defect, file=finding.file, line=finding.line), shown)
        return sighting if sighting.span and sighting.entity == finding.entity else None


@dataclass(kw_only=True)
class Task:
    format: int = FORMAT
    question: str
    runs: list[str] = field(default_factory=list)
    method: str = ""  # a fingerprint of the models and the stopping rule under which files were read
    read: dict[str, str] = field(default_factory=dict)  # the blob of each file that a sweep ran dry on
    bugs: list[Bug] = field(default_factory=list)

    @staticmethod
    def of(repo: Repository, question: str) -> "Task":
        file = _file(repo, question)
        return load(file, Task) if file.exists() else Task(question=question)

    def store(self, repo: Repository) -> None:
        save(_file(repo, self.question), self)


def _file(repo: Repository, question: str) -> Path:
    return repo.common_dir / "recuse" / "sweeps" / f"{fingerprint(*question.split())}.json"
