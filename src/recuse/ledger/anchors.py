"""The old lines that a side and the result share, by which the place of a new line is told."""

from bisect import bisect_left, bisect_right
from collections import Counter

from recuse.core.lazy import lazy
from recuse.core.sides import Side
from recuse.ledger.matching import Matching
from recuse.merging.align import line_key
from recuse.syntax.document import Document
from recuse.syntax.tokens import has_word

Neighbours = tuple[int | None, int | None]


class Anchors:
    """For one side. `line` is the side's, and `there` the result's."""

    def __init__(self, matching: Matching, side: Side) -> None:
        self._matching, self._side = matching, side
        self._own, self._edits = matching.versions[side], matching.edits[side]

    @lazy
    def places(self) -> dict[int, int]:
        """Where the result has the old lines in the chunks, or what replaced them, and the code around each chunk."""
        matching, side, own, edits = self._matching, self._side, self._own, self._edits
        old = (line for line in edits.lines if edits.origins(line) and line not in edits.moved)
        pairs = ((line, there[0]) for line in old if (there := matching.where(side, line)))
        places = {line: there for line, there in pairs if self.is_unique(line, there)}
        for new, old_line in matching.edits[side.other].replaced.items():
            if link := matching.found[side.other].forward.get(new):
                places.update(
                    (line, link.new[0]) for line in edits.successors(old_line) if line not in edits.written
                )
        for lines in (chunk.lines[side] for chunk in matching.index.chunks):
            for outward in (range(lines.start - 1, -1, -1), range(lines.stop, len(own.lines))):
                line = next((n for n in outward if is_code(own, n)), None)
                if line is not None and not matching.index.at(side, line) and not self._is_chance_match(line):
                    places.update((line, there) for there in matching.where(side, line))
        return dict(sorted(places.items()))

    def _is_chance_match(self, line: int) -> bool:
        """Whether the line has copies, and is all that parts two chunks. The diff may have taken the wrong copy."""
        is_alone = all(self._matching.index.at(self._side, n) for n in (line - 1, line + 1))
        return is_alone and self._matching.result.copies[self._own.lines[line].strip()] > 1

    def around(self, line: int) -> Neighbours:
        """The anchors before and after a line of the side."""
        return _around(self._in_order[0], line)

    def has_a_neighbour(self, line: int, there: int) -> bool:
        """Whether one of the line's two anchors is still beside it. The other side may have moved the other."""
        wanted = [None if each is None else self.places[each] for each in self.around(line)]
        return any(a in (b, there) for a, b in zip(wanted, _around(self._in_order[1], there), strict=True))

    def is_unique(self, line: int, there: int) -> bool:
        """Whether the line is code, and cannot have been paired with a mere copy of itself."""
        own, result = self._own, self._matching.result
        if not is_code(own, line):
            return False
        copies, copies_there = self._copies
        return copies[_identity(own, line)] <= 1 and copies_there[_identity(result, there)] <= 1

    @lazy
    def _in_order(self) -> tuple[list[int], list[int]]:
        return list(self.places), sorted(set(self.places.values()))

    @lazy
    def _copies(self) -> tuple[Counter[object], Counter[object]]:
        merged = (line for chunk in self._matching.doubtful for line in chunk.result)
        return (
            Counter(_identity(self._own, line) for line in self._edits.lines),
            Counter(_identity(self._matching.result, line) for line in merged),
        )


def is_code(document: Document, line: int) -> bool:
    """Whether the line is more than punctuation or a comment."""
    return has_word(document.lines[line]) and not document.is_comment(line)


def shown(document: Document, line: int) -> str:
    """The start of a line, quoted for a message."""
    return f"`{document.lines[line].strip()[:60].decode(errors='replace')}`"


def _around(lines: list[int], line: int) -> Neighbours:
    before, after = bisect_left(lines, line), bisect_right(lines, line)
    return lines[before - 1] if before else None, lines[after] if after < len(lines) else None


def _identity(document: Document, line: int) -> object:
    return document.place_of(line), line_key(document, line)
