"""What the planner and the executor answer in a piece of work."""

from dataclasses import dataclass
from enum import StrEnum
from textwrap import indent

from recuse.court.answers import Rebuttal


@dataclass(frozen=True)
class Task:
    title: str
    files: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.title} [{', '.join(self.files)}]" if self.files else self.title


class ApiChange(StrEnum):
    NONE = "none"
    EXTENDS = "extends"
    BREAKS = "breaks"


@dataclass(frozen=True)
class WorkPlan:
    summary: str
    tasks: tuple[Task, ...]
    lines: int = 0
    dependencies: tuple[str, ...] = ()
    public_api: ApiChange = ApiChange.NONE
    questions: tuple[str, ...] = ()
    reuse: tuple[str, ...] = ()
    read: tuple[str, ...] = ()
    search: tuple[str, ...] = ()
    rebuttals: tuple[Rebuttal, ...] = ()

    def __str__(self) -> str:
        return "\n".join(map(str, [self.summary, *self.tasks, *self.rebuttals]))


@dataclass(frozen=True)
class FileEdit:
    file: str
    old: str = ""  # empty to add `new` at the end, or to create the file
    new: str = ""
    delete: bool = False

    def __str__(self) -> str:
        texts = (indent(text, sign, lambda _: True) for sign, text in (("- ", self.old), ("+ ", self.new)))
        heading = f"{self.file} is deleted" if self.delete else self.file
        return "\n".join([heading, *(text.rstrip() for text in texts if text)])


@dataclass(frozen=True)
class Submission:
    summary: str
    edits: tuple[FileEdit, ...] = ()
    message: str = ""
    read: tuple[str, ...] = ()
    search: tuple[str, ...] = ()
    rebuttals: tuple[Rebuttal, ...] = ()

    def __str__(self) -> str:
        return "\n".join(map(str, [self.summary, *self.edits, *self.rebuttals]))
