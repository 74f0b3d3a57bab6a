"""Recuse's part in a file that the user may write too.

Taking a part out undoes putting it in, byte for byte. Nothing is stored for that, so it holds in any clone.
"""

import re
from dataclasses import dataclass
from typing import Protocol

from recuse.core.findings import fingerprint

_CHECKSUM_LINE = "Written by `recuse install` ({}), which leaves it alone once it is edited."
_CHECKSUM = re.compile(re.escape(_CHECKSUM_LINE).replace(r"\{\}", r"(\w+)"))
_BEGIN, _END = "<!-- recuse:begin -->", "<!-- recuse:end -->"


class EditedByUser(Exception):
    """The user wrote or edited what stands in the part's place."""


class Uneditable(Exception):
    """The file cannot be edited safely. The message says why."""


class FilePart(Protocol):
    """What Recuse adds to one file. Each method returns the file's new text; None stands for an absent file."""

    def put_in(self, old: str | None) -> str: ...

    def take_out(self, old: str) -> str | None: ...


@dataclass(frozen=True)
class WholeFile:
    """A file of Recuse's own."""

    text: str
    comment: str = "<!-- {} -->"

    def put_in(self, old: str | None) -> str:
        if old is not None:
            _require_ours(old)
        return _with_checksum(self.text, self.comment).replace("\n", newline_of(old or ""))

    def take_out(self, old: str) -> None:
        _require_ours(old)


@dataclass(frozen=True)
class Section:
    """A marked passage in Markdown. It is added at the end, and then stays wherever the user moves it."""

    text: str

    def put_in(self, old: str | None) -> str:
        newline = newline_of(old or "")
        passage = f"{_BEGIN}\n{_with_checksum(self.text, WholeFile.comment)}{_END}".replace("\n", newline)
        if old is None:
            return passage + newline
        if found := _around_section(old):
            return passage.join(found)
        # The file goes on ending as it did, with or without a newline, which is how `take_out` can tell.
        return old + (newline + passage + newline if old.endswith("\n") else 2 * newline + passage)

    def take_out(self, old: str) -> str | None:
        if not (found := _around_section(old)):
            return old
        before, after = found
        if not after:
            return re.sub(r"(\r?\n){1,2}\Z", "", before)
        return re.sub(r"(?<=\n)\r?\n\Z", "", before) + after.partition("\n")[2] or None


@dataclass(frozen=True)
class ImportSection:
    """A section that has Claude Code read another file. It is needed only where that file would go unread."""

    file: str
    hidden_by: tuple[str, ...]  # the files that, like this one, keep Claude Code from looking for it

    def put_in(self, old: str | None) -> str:
        if old and not _around_section(old) and re.search(rf"(?m)^@(\./)?{re.escape(self.file)}\s*$", old):
            return old
        return Section(f"@{self.file}\n").put_in(old)

    def take_out(self, old: str) -> str | None:
        return Section("").take_out(old)


def newline_of(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") and "\n" in text else "\n"


def _around_section(text: str) -> tuple[str, str] | None:
    """The text before and after Recuse's section, if the file has one."""
    marks = list(re.finditer(rf"(?m)(?:^|(?<=^\ufeff))({_BEGIN}|{_END})(?=\r?$)", text))
    if not marks:
        return None
    if [mark[0] for mark in marks] != [_BEGIN, _END]:
        raise Uneditable(f"it should have one line {_BEGIN} and then one line {_END}")
    _require_ours(text[marks[0].end() : marks[1].start()])
    return text[: marks[0].start()], text[marks[1].end() :]


def _with_checksum(text: str, comment: str) -> str:
    return f"{text}\n{comment.format(_CHECKSUM_LINE.format(_digest(text)))}\n"


def _require_ours(text: str) -> None:
    body, _, last = text.rstrip().rpartition("\n")
    if not (checksum := _CHECKSUM.search(last)) or checksum[1] != _digest(body):
        raise EditedByUser


def _digest(text: str) -> str:
    """A checksum that ignores white space, which git and formatters change."""
    return fingerprint(*text.split())
