"""Cut the four versions of a text into the stretches in which they differ."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from recuse.core.sides import Side, Versions
from recuse.syntax.diff import Hunk, diff
from recuse.syntax.document import Document, QualifiedName
from recuse.syntax.indentation import indent_of
from recuse.syntax.tokens import LINE_END, has_odd_ending, has_word, tokens

_QUOTES = (b'"""', b"'''", b"`")  # those that can span lines
_LONG_TEXT = re.compile(
    rb"<<[-~<]?['\"]?[A-Z]|^=begin|^__END__", re.MULTILINE
)  # opens a heredoc or a comment


class Chunk(NamedTuple):
    """Lines of each version. The lines just before and after them are the same in all four."""

    lines: Versions[range]
    result: range
    changed_by: frozenset[Side]
    is_plain: bool  # the result is, line for line, what the side that changed it wrote


class ChunkIndex:
    """Finds the chunk of a line."""

    def __init__(self, chunks: Sequence[Chunk]) -> None:
        self.chunks = chunks

    def at(self, side: Side, line: int) -> Chunk | None:
        """The chunk that holds a line of the side."""
        chunk = self._before(side, line)
        return chunk if line in chunk.lines[side] else None

    def _before(self, side: Side, line: int) -> Chunk:
        """The last that starts at or before the line, and else the first."""
        return self.chunks[max(bisect_right(self.chunks, line, key=lambda it: it.lines[side].start) - 1, 0)]

    def follow(self, side: Side, own: Document, line: int, result: Document) -> tuple[int, ...]:
        """The result's copy of a line that is between chunks, or in a plain one. Empty if it has none."""
        chunk = self._before(side, line)
        lines, merged = own.filled, result.filled
        if line in chunk.lines[side] and not chunk.is_plain:
            return ()
        is_after = line >= chunk.lines[side].stop
        start, there = (span.stop if is_after else span.start for span in (chunk.lines[side], chunk.result))
        at = bisect_left(merged, there) + bisect_left(lines, line) - bisect_left(lines, start)
        is_same = 0 <= at < len(merged) and result.lines[merged[at]].strip() == own.lines[line].strip()
        return (merged[at],) if is_same else ()


def chunks(versions: Versions[Document], result: Document) -> list[Chunk]:
    """Parsing is spared where the result is plainly both sides' lines, each in the surroundings it had."""
    documents = [*versions, result]
    bare = [(range(len(each.lines)), _bare_lines(each)) for each in documents]
    found = _cut(versions, result, bare)
    above = cache(_Above)
    if all(chunk.is_plain and _is_undisturbed(chunk, versions, result, above) for chunk in found):
        return found
    shared = _steady_places(versions, result)
    return _cut(versions, result, [_keyed_lines(document, shared) for document in documents])


def _bare_lines(document: Document) -> list[bytes]:
    """The lines without their endings, except for those that count."""
    lines = document.text.replace(b"\r\n", b"\n").split(b"\n")[: len(document.lines)]
    if document.counts_line_ends and b"\r\n" in document.text:
        return [text + LINE_END * has_odd_ending(document, line) for line, text in enumerate(lines)]
    return lines


def _span_around(document: Document, line: int) -> str:
    """The kind of the span that begins above the line and goes on in it, if there is one."""
    offset = document.starts[line]
    return "".join(span.kind for span in document.spans_in(offset, offset))


def _is_undisturbed(
    chunk: Chunk, versions: Versions[Document], result: Document, above: Callable[[Document], "_Above"]
) -> bool:
    """Whether the edit stands under the headers that it had, and opens no comment or string."""
    old = versions.base.lines[chunk.lines.base.start : chunk.lines.base.stop]
    new = result.lines[chunk.result.start : chunk.result.stop]
    before, after = b"".join(old), b"".join(new)
    if any((before.count(a) + after.count(a)) % 2 for a in _QUOTES):
        return False
    if before.count(b"/*") - before.count(b"*/") != after.count(b"/*") - after.count(b"*/"):
        return False
    if _LONG_TEXT.search(before + after):
        return False
    if result.language.is_lexed:
        ends = zip((versions.base, result), (chunk.lines.base, chunk.result), strict=True)
        if len({_span_around(it, line) for it, lines in ends for line in (lines.start, lines.stop)}) > 1:
            return False
    width = next((len(indent_of(line)) for line in (*new, *old) if not line.isspace()), 0)
    if not width and result.language.flat_sections:  # a table's keys are not indented under its header
        return False
    headers = above(result).headers(chunk.result.start, width)
    return all(
        above(versions[side]).headers(chunk.lines[side].start, width) == headers for side in chunk.changed_by
    )


class _Above:
    """Looks up a document. Asked from the top down, it reads each line once for each width."""

    def __init__(self, document: Document) -> None:
        self._lines = document.lines
        self._last: dict[int, tuple[int, int]] = {}  # by width: where a search began, and what it found

    def headers(self, line: int, width: int) -> list[bytes]:
        """The lines above that are indented less and less. One that starts with a bracket only ends a header."""
        headers = []
        while width and (line := self._nearest(line, width)) >= 0:
            text = self._lines[line].lstrip()
            headers.append(text.rstrip())
            width = len(self._lines[line]) - len(text) + text.startswith((b"{", b"}", b")", b"]", b"#", b"/"))
        return headers

    def _nearest(self, line: int, width: int) -> int:
        began, found = self._last.get(width, (0, -1))
        if began > line:
            began, found = 0, -1
        filled = (above for above in range(line - 1, began - 1, -1) if self._lines[above][:width].strip())
        self._last[width] = line, next(filled, found)
        return self._last[width][1]


def _cut(
    versions: Versions[Document], result: Document, keyed: Sequence[tuple[Sequence[int], list[bytes]]]
) -> list[Chunk]:
    """`keyed` holds, for each of the four, the numbers of the lines to compare and a key for each."""
    documents = [*versions, result]
    numbers, keys = zip(*keyed, strict=True)
    diffs = [diff(keys[0], other) for other in keys[1:]]
    found = []
    for spans in _line_up(diffs, [versions.base.lines[number] for number in numbers[0]]):
        base, ours, theirs, merged = (
            key[span.start : span.stop] for key, span in zip(keys, spans, strict=True)
        )
        lines = [_lines(*args) for args in zip(documents, numbers, spans, strict=True)]
        changed_by = frozenset(side for side, text in zip(Side, (ours, theirs), strict=True) if text != base)
        is_plain = (merged == ours and theirs in (base, ours)) or (merged == theirs and ours == base)
        found.append(Chunk(Versions(*lines[:3]), lines[3], changed_by, is_plain))
    return found


def _steady_places(versions: Versions[Document], result: Document) -> set[QualifiedName]:
    """The entities that no side can have renamed: those that all versions have, and plain additions."""
    base = versions.base.places
    steady = set.intersection(*(document.places for document in (*versions, result) if document.text))
    for side in Side:
        places = versions[side].places
        bereft = {place[:-1] for place in base - places}
        steady |= {
            place
            for place in (places - base) & result.places
            if place[:-1] in steady and place[:-1] not in bereft
        }
    return steady


def _keyed_lines(document: Document, shared: set[QualifiedName]) -> tuple[list[int], list[bytes]]:
    """The lines that are not blank, or count though they are, each labelled with where it stands.

    The label keeps a line from being paired with its copy in another function, or in a comment. It names
    only steady entities, so that renaming a function does not change each of its lines.
    """
    labels = [b""] * len(document.lines)
    for entity in document.entities:
        if entity.place in shared:
            first = document.line_at(entity.start)
            first += document.first_offset(first) < entity.start
            last = document.line_at(entity.end - 1) + 1
            labels[first:last] = [b"%x" % hash(entity.place)] * (last - first)
    for span in document.spans:
        if span.kind == "directive" or document.text.find(b"\n", span.start, span.end - 1) >= 0:
            first = bisect_left(document.starts, span.start + 1) - (span.kind == "directive")
            inner = slice(first, document.line_at(span.end - 1) + 1)
            labels[inner] = [label + span.kind.encode() for label in labels[inner]]
    bare = _bare_lines(document)
    numbers = [n for n, line in enumerate(document.lines) if not line.isspace() or tokens(document, n)]
    return numbers, [labels[number] + b"\0" + bare[number] for number in numbers]


def _line_up(diffs: list[list[Hunk]], base: list[bytes]) -> Iterator[list[range]]:
    """Group the hunks that only punctuation parts, and give each group's span in the base and the others."""
    hunks = sorted(
        (hunk.old.start, hunk.old.stop, n, len(hunk.new)) for n, each in enumerate(diffs) for hunk in each
    )
    groups: list[int] = []
    reach = 0
    for index, (start, stop, _, _) in enumerate(hunks):
        if not groups or any(has_word(base[line]) for line in range(reach, start)):
            groups.append(index)
        reach = max(reach, stop)
    shifts = [0] * len(diffs)
    for first, last in pairwise([*groups, len(hunks)]):
        span = range(hunks[first][0], max(hunk[1] for hunk in hunks[first:last]))
        before = shifts.copy()
        for start, stop, n, length in hunks[first:last]:
            shifts[n] += length - (stop - start)
        yield [span, *(range(span.start + a, span.stop + b) for a, b in zip(before, shifts, strict=True))]


def _lines(document: Document, numbers: Sequence[int], span: range) -> range:
    """A span of the keyed lines as lines of the document, with the blank ones around it."""
    start = numbers[span.start - 1] + 1 if span.start else 0
    return range(start, numbers[span.stop] if span.stop < len(numbers) else len(document.lines))
