"""The answers of an interview that has not ended, so that a closed terminal loses none."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from recuse.git.repository import Repository
from recuse.runs.files import FORMAT, load, save
from recuse.runs.store import Store
from recuse.workflows.common.questions import Answer, Question


@dataclass(frozen=True)
class _Sheet:
    run: str
    answers: list[Answer]
    format: int = FORMAT


class DraftAnswers:
    """They decide nothing, and count only for the run that they were made for."""

    def __init__(self, repo: Repository, run: str) -> None:
        self._file, self._run = Store(repo).jottings, run

    def read(self, asked: Sequence[Question]) -> list[Answer]:
        """Those that are still asked for, and whose file or suggestion is as it was."""
        seen = {each.finding.id: set(each.seen) for each in asked}
        regions = {each.finding.id for each in asked if each.conflict and each.conflict.region}
        return [
            it
            for it in self._all()
            if it.finding in seen
            and seen[it.finding].issuperset(it.seen or ())
            and (it.text is None or it.seen or it.finding in regions)
        ]

    def _all(self) -> list[Answer]:
        sheet = load(self._file, _Sheet) if self._file.exists() else None
        return sheet.answers if sheet and sheet.run == self._run else []

    def write(self, answers: Sequence[Answer]) -> None:
        if answers:
            save(self._file, _Sheet(self._run, list(answers)))
        else:
            self._file.unlink(missing_ok=True)

    def strike(self, findings: Container[str]) -> None:
        if answers := self._all():
            self.write([answer for answer in answers if answer.finding not in findings])
