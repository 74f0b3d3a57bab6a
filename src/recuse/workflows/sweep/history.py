"""What earlier sweeps for one question have read and found."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from recuse.core.findings import Finding, fingerprint
from recuse.court.answers import Defect
from recuse.court.review.code import ReviewedCode
from recuse.court.review.located_claims import LocatedClaim, locate
from recuse.court.review.prompt_pieces import Passage
from recuse.court.review.verification import UNLOCATED
from recuse.git.repository import Repository
from recuse.runs.files import FORMAT, load, save
from recuse.runs.paths import Paths


@dataclass(frozen=True)
class Bug:
    """One candidate. A refuted one is kept too, so that it is never new again."""

    finding: Finding
    defect: Defect
    found: str  # the id of the run
    fixed: str = ""  # likewise
    blob: str = ""  # of its file when it was last verified

    def is_carried(self, code: ReviewedCode, due: Container[str]) -> bool:
        """Whether it is kept unchecked: nothing reads its file, or it has no code that could be looked for."""
        file = self.finding.file
        if UNLOCATED in self.finding.labels and self.blob == blob_of(code, file):
            return True
        return file in code.after and file not in due

    def located(self, code: ReviewedCode, shown: Sequence[Passage] = ()) -> LocatedClaim:
        return locate(code, replace(self.defect, file=self.finding.file, line=self.finding.line), shown)

    def relocated(self, code: ReviewedCode, passages: Sequence[Passage]) -> LocatedClaim | None:
        """Where its code is now, also under another name of its file or entity. None if that code is gone."""
        file, entity = self.finding.file, self.finding.entity
        shown = [each for each in passages if each.file == file or file not in code.after]
        claim = self.located(code, shown)
        if not claim.span or not (document := code.document(claim.file)):
            return None
        is_renamed = claim.file == file and entity not in map(".".join, document.places)
        return claim if claim.entity == entity or is_renamed else None


def blob_of(code: ReviewedCode, file: str) -> str:
    return code.after[file].oid if file in code.after else ""


@dataclass(kw_only=True)
class SweepHistory:
    format: int = FORMAT
    question: str
    runs: list[str] = field(default_factory=list)
    method: str = ""  # a fingerprint of the models and the stopping rule under which files were read
    read: dict[str, str] = field(default_factory=dict)  # the blob of each file that a converged sweep read
    bugs: list[Bug] = field(default_factory=list)

    @staticmethod
    def of(repo: Repository, question: str) -> "SweepHistory":
        file = _file(repo, question)
        return load(file, SweepHistory) if file.exists() else SweepHistory(question=question)

    def store(self, repo: Repository) -> None:
        save(_file(repo, self.question), self)


def _file(repo: Repository, question: str) -> Path:
    return Paths(repo).sweep_history / f"{fingerprint(*question.split())}.json"
