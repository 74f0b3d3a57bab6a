"""Strokes that a person has made, kept on disk until `delivery` carries them out.

Checking a big merge takes seconds, and nobody should wait for that between two answers.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated

from msgspec import Meta

from recuse.core.errors import BadInput
from recuse.core.phrases import counted
from recuse.git.repository import Repository
from recuse.runs.files import FORMAT, load, save
from recuse.workflows.common.questions import Answer

When = Annotated[str, Meta(pattern=r"\A\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+00:00\Z")]


class Act(StrEnum):
    ANSWER = "answer"
    TAKE_BACK = "take back"
    RESUME = "resume"
    COMMIT = "commit"


@dataclass(frozen=True, kw_only=True)
class QueuedAction:
    """It is carried out whole or not at all."""

    format: int = FORMAT
    id: str  # sorts in the order of posting
    run: str
    act: Act
    when: When
    answers: tuple[Answer, ...] = ()
    seen: dict[str, str] = field(default_factory=dict)  # the stamp of each case that it concerns
    allow: tuple[str, ...] = ()  # the commands that the person confirms with it
    error: str = ""
    unconfirmed: tuple[str, ...] = ()  # the commands that it needed, and that nobody has confirmed


class ActionQueue:
    def __init__(self, repo: Repository) -> None:
        self._folder = repo.git_dir / "recuse" / "outbox"

    def post(self, stroke: QueuedAction) -> None:
        save(self._folder / f"{stroke.id}.json", stroke)

    def remove(self, stroke: QueuedAction) -> None:
        (self._folder / f"{stroke.id}.json").unlink(missing_ok=True)

    def strokes(self) -> list[QueuedAction]:
        found = []
        for file in sorted(self._folder.glob("*.json")):
            try:
                found.append(load(file, QueuedAction))
            except BadInput:
                if file.exists():  # else it was delivered meanwhile
                    raise
        return found

    def waiting(self) -> list[QueuedAction]:
        return [stroke for stroke in self.strokes() if not stroke.error]

    def notes(self) -> Iterator[str]:
        """On the answers that no report holds."""
        strokes = self.strokes()
        if waiting := sum(len(each.seen) for each in strokes if not each.error):
            yield f"Not yet recorded: {counted(waiting, 'answer')} from the browser view. `recuse ui` follows that."
        if refused := sum(len(each.seen) for each in strokes if each.error):
            yield f"Refused: {counted(refused, 'answer')} from the browser view. `recuse ui` says why."
