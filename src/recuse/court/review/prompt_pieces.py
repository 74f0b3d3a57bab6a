"""Code in pieces that fit a prompt. It is split, and never clipped."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from math import inf
from typing import NamedTuple

from recuse.core.lazy import lazy
from recuse.syntax.diff import Hunk, diff
from recuse.syntax.document import Document

ROOM = 24_000
"""Characters of code in one request. Models read a longer one less closely."""

_MARGIN = 3  # lines on each side of a hunk
_NEAR = 1  # and where its entity is not shown
_ENTITY = 80  # lines of an entity that is shown whole
_REACH = 20  # lines on each side of a hunk in a longer one
_WIDTH = ROOM // 4  # characters of a line, after which it goes on in another row


class Row(NamedTuple):
    sign: str  # as in a diff
    text: str
    line: int  # in the new version, from 0; for a removed line, where it was
    hunk: int | None = None  # the line at which its hunk starts
    is_near: bool = True  # to a hunk, or it opens the hunk's entity


@dataclass(frozen=True)
class Passage:
    file: str
    rows: tuple[Row, ...]  # none, where only the file's name or mode has changed
    note: str = ""  # about the file

    @property
    def span(self) -> range:
        return range(self.rows[0].line, self.rows[-1].line + 1) if self.rows else range(1)

    @property
    def hunks(self) -> list[int]:
        return sorted({row.hunk for row in self.rows if row.hunk is not None}) or [0]

    @property
    def changed(self) -> range:
        lines = [row.line for row in self.rows if row.hunk is not None] or [0]
        return range(lines[0], lines[-1] + 1)

    @lazy
    def size(self) -> int:
        return len(self.file) + sum(len(row.text) + 2 for row in self.rows)

    @property
    def content(self) -> str:
        """All that it shows but its line numbers."""
        return "\n".join([self.file, self.note, *(row.sign + row.text for row in self.rows)])

    def narrowed(self) -> "Passage":
        """The hunks, without the rest of their entities."""
        return replace(self, rows=tuple(row for row in self.rows if row.is_near))

    def __str__(self) -> str:
        """The passage as a diff. Each line of code has a first column, so none can pass for a heading."""
        name = self.file if self.file.isprintable() else json.dumps(self.file)
        text: list[str] = []
        expected = range(0)
        for row in self.rows:
            if row.line not in expected:
                text.append(f"@@ {name}:{row.line + 1} {'' if text else self.note}".rstrip())
            text.append(row.sign + row.text)
            expected = range(row.line, row.line + 2)
        return "\n".join(text or [f"@@ {name} {self.note}"]) + "\n"


def hunks_between(old: Document, new: Document) -> list[Hunk]:
    """The diff of two versions, ignoring line endings."""
    return diff(*([line.rstrip(b"\r\n") for line in each.lines] for each in (old, new)))


def of_change(
    path: str, old: Document, new: Document, note: str = "", known: Sequence[range] | None = None
) -> list[Passage]:
    """The passages that show each hunk in its entity. Of a file only partly `known`, no other line is shown."""
    groups: list[tuple[set[int], list[Hunk]]] = []
    near: set[int] = set()
    for hunk in hunks_between(old, new):
        lines, heading = _window(new, hunk.new)
        near.update(_widened(hunk.new, _NEAR), heading)
        if not groups or not (groups[-1][0] & {*lines}):
            groups.append((set(), []))
        groups[-1][0].update(lines, heading)
        groups[-1][1].append(hunk)
    passages = []
    for shown, hunks in groups:
        shown = {line for line in shown if 0 <= line < len(new.lines)}
        if known is not None:
            shown = {line for line in shown if any(line in span for span in known)}
        rows = {line: _rows(" ", new.lines[line], line, None, line in near) for line in shown}
        for hunk in hunks:
            start = hunk.new.start
            rows |= {line: _rows("+", new.lines[line], line, start) for line in hunk.new}
            removed = [row for line in hunk.old for row in _rows("-", old.lines[line], start, start)]
            rows[start] = removed + rows.get(start, [])
        passages += _split(path, (row for line in sorted(rows) for row in rows[line]), note)
    return passages or [Passage(path, (), note)]


def of_file(path: str, document: Document, lines: range | None = None) -> list[Passage]:
    numbers = range(len(document.lines)) if lines is None else lines
    return _split(path, (row for line in numbers for row in _rows(" ", document.lines[line], line)), "")


def around(path: str, document: Document, span: range) -> list[Passage]:
    lines, _ = _window(document, span)
    return of_file(path, document, range(max(lines.start, 0), min(lines.stop, len(document.lines))))


def shards(passages: Iterable[Passage], room: int = ROOM, most_files: float = inf) -> list[list[Passage]]:
    """Pack passages into requests, in order. Those of a file stay together if they fit one request."""
    packed: list[list[Passage]] = []
    left = files = 0
    for _, group in groupby(passages, lambda passage: passage.file):
        together, files = list(group), files + 1
        fits = sum(passage.size for passage in together) <= room
        for part in [together] if fits else ([passage] for passage in together):
            size = sum(passage.size for passage in part)
            if size > left or files > most_files:
                packed.append([])
                left, files = room, 1
            packed[-1] += part
            left -= size
    return packed


def _window(document: Document, span: range) -> tuple[range, list[int]]:
    """The lines to show around these, and the one that opens their entity."""
    margin, entity = _widened(span, _MARGIN), document.innermost(span)
    if entity is None:
        return margin, []
    whole = range(min(margin.start, entity.start), max(margin.stop, entity.stop))
    return whole if len(entity) <= _ENTITY else _widened(span, _REACH), [entity.start]


def _widened(span: range, by: int) -> range:
    return range(span.start - by, span.stop + by)


def _rows(sign: str, content: bytes, line: int, hunk: int | None = None, is_near: bool = True) -> list[Row]:
    text = content.rstrip(b"\r\n").decode(errors="replace")
    pieces = [text[at : at + _WIDTH] for at in range(0, len(text) or 1, _WIDTH)]
    return [Row(sign, piece, line, hunk, is_near) for piece in pieces]


def _split(path: str, rows: Iterable[Row], note: str) -> list[Passage]:
    return [Passage(path, tuple(part), note) for part in _parts(rows)]


def _parts(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Split rows to fit a request. A part ends early between top-level entities, to keep most of them whole."""
    part: list[Row] = []
    size = 0
    for row in rows:
        is_border = part and not part[-1].text.strip() and row.text[:1].strip()
        if size + len(row.text) > ROOM or (is_border and size > ROOM * 3 // 4):
            yield part
            part, size = [], 0
        part.append(row)
        size += len(row.text) + 2
    if part:
        yield part
