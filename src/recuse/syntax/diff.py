"""Line up two or more sequences."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import accumulate
from typing import NamedTuple

import pygit2
from pygit2.enums import DiffOption

from recuse.syntax import limits

_HEADER = re.compile(rb"\n@@[^\n]*")
_STEP = 800  # bytes that are compared at once
_DRIFT = 20_000  # how far ahead they are looked for
_CONTEXT = (
    2**16
)  # bytes around the differences of two huge texts. A diff takes 15 times the memory of its texts
_JOINED = 10_000
_OPTIONS = DiffOption.FORCE_TEXT | DiffOption.PATIENCE


class Hunk(NamedTuple):
    """The items `old` of one sequence gave way to the items `new` of the other."""

    old: range
    new: range

    def through(self, last: "Hunk") -> "Hunk":
        """One hunk from the start of this to the end of a later one."""
        return Hunk(range(self.old.start, last.old.stop), range(self.new.start, last.new.stop))

    def shifted(self, old: int, new: int) -> "Hunk":
        """For a diff of two slices that start at these positions."""
        return Hunk(
            range(old + self.old.start, old + self.old.stop), range(new + self.new.start, new + self.new.stop)
        )

    def is_blank(self, old: Sequence[bytes], new: Sequence[bytes]) -> bool:
        """Whether it takes and gives nothing but white space."""
        return not any(old[at].strip() for at in self.old) and not any(new[at].strip() for at in self.new)


def diff(old: Sequence[bytes], new: Sequence[bytes]) -> list[Hunk]:
    """The hunks, in order. No item may hold a line feed.

    `diff([b"a", b"b"], [b"a", b"x", b"y"])` is `[Hunk(range(1, 2), range(1, 3))]`.
    """
    if old == new:
        return []
    if not old or not new:
        return [Hunk(range(len(old)), range(len(new)))]
    return diff_texts(_as_lines(old), _as_lines(new))


def _as_lines(items: Sequence[bytes]) -> bytes:
    """One line for each item. A join takes 80 bytes of memory for each, so only so many are joined at once."""
    return b"".join([b"\n".join(items[at : at + _JOINED]) + b"\n" for at in range(0, len(items), _JOINED)])


def line_starts(text: bytes) -> Sequence[int]:
    """The offset of each line, and then of the end."""
    return array("q", accumulate(map(len, BytesIO(text)), initial=0))


def diff_texts(old: bytes, new: bytes) -> list[Hunk]:
    """The hunks between the lines of two texts."""
    head, tail = _shared_ends(old, new) if len(old) > limits.HUGE else (0, 0)
    above, old, new = old.count(b"\n", 0, head), old[head : len(old) - tail], new[head : len(new) - tail]
    patch = pygit2.Patch.create_from(old, new, flag=_OPTIONS, context_lines=0, interhunk_lines=0)
    return [
        Hunk(_span(above + hunk.old_start, hunk.old_lines), _span(above + hunk.new_start, hunk.new_lines))
        for hunk in patch.hunks
    ]


def _shared_ends(old: bytes, new: bytes) -> tuple[int, int]:
    """How many bytes of whole lines can be cut from the start and the end of both, well short of any difference."""
    room, head, tail = min(len(old), len(new)) - 2 * _CONTEXT, 0, 0
    while head < room and old.startswith(new[head : head + 2 * _CONTEXT], head):
        head += _CONTEXT
    while head + tail < room and old.endswith(
        new[-tail - 2 * _CONTEXT : len(new) - tail], 0, len(old) - tail
    ):
        tail += _CONTEXT
    end = old.find(b"\n", len(old) - tail) + 1 or len(old)
    return old.rfind(b"\n", 0, head) + 1, len(old) - end


def diff_by_line(old: bytes, new: bytes) -> list[Hunk]:
    """The same, with each hunk that keeps its number of lines cut into single lines."""
    hunks = []
    for hunk in diff_texts(old, new):
        pairs = zip(*hunk, strict=True) if len(hunk.old) == len(hunk.new) else ()
        hunks += [Hunk(range(a, a + 1), range(b, b + 1)) for a, b in pairs] or [hunk]
    return hunks


def diff_stripped(old: Sequence[bytes], new: Sequence[bytes]) -> list[Hunk]:
    """The hunks between two lists of lines, whatever their indentation and endings."""
    return diff([line.strip() for line in old], [line.strip() for line in new])


def changed_lines(old: bytes, new: bytes) -> bytes:
    """The lines that differ, as one text to search in."""
    if not old or not new:
        return old + new
    patches = (
        pygit2.Patch.create_from(*pair, flag=DiffOption.FORCE_TEXT, context_lines=0, interhunk_lines=0).data
        for pair in differing_parts(old, new)
    )
    return _HEADER.sub(b"", b"".join(patch[patch.find(b"\n@@") :] for patch in patches))


def differing_parts(old: bytes, new: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Pairs of whole lines, between which the texts are the same. It is far quicker than a diff, and coarser."""
    at = old_start = new_start = 0
    while stop := old.find(b"\n", at + _STEP) + 1:
        step, there = old[at:stop], new_start
        if not new.startswith(step, there):
            there = new.find(b"\n" + step, there, there + _DRIFT) + 1 or -1
        if there >= 0:
            if old_start < at or new_start < there:
                yield old[old_start:at], new[new_start:there]
            old_start, new_start = stop, there + len(step)
        at = stop
    if old[old_start:] != new[new_start:]:
        yield old[old_start:], new[new_start:]


def _span(start: int, length: int) -> range:
    first = start - 1 if length else start  # an empty span is numbered by the item before it
    return range(first, first + length)


def matches(hunks: Sequence[Hunk], old_length: int) -> Iterator[tuple[int, int]]:
    """The old and the new position of each item that no hunk covers."""
    old = new = 0
    for hunk in hunks:
        yield from zip(range(old, hunk.old.start), range(new, hunk.new.start), strict=True)
        old, new = hunk.old.stop, hunk.new.stop
    yield from zip(range(old, old_length), range(new, new + old_length - old), strict=True)


def around(hunks: Sequence[Hunk], span: range) -> tuple[int, int]:
    """The bounds of the hunks that touch an old span."""
    before = bisect_right(hunks, span.start - 1, key=lambda hunk: hunk.old.stop)
    return before, bisect_right(hunks, span.stop, key=lambda hunk: hunk.old.start)


def follow(hunks: Sequence[Hunk], span: range) -> range:
    """Where an old span is in the new sequence, with the whole of each hunk that touches it."""
    before, after = around(hunks, span)

    def shifted(position: int, passed: int) -> int:
        return position + (hunks[passed - 1].new.stop - hunks[passed - 1].old.stop if passed else 0)

    start, stop = span.start, span.stop
    if before < after:
        start, stop = min(start, hunks[before].old.start), max(stop, hunks[after - 1].old.stop)
    return range(shifted(start, before), shifted(stop, after))


def touching(a: range, b: range) -> bool:
    """Whether two spans overlap or meet. Either may be empty."""
    return a.start <= b.stop and b.start <= a.stop


def overlapping(a: range, b: range) -> bool:
    """Whether two spans share an item, or an empty one lies strictly inside the other."""
    return a.start < b.stop and b.start < a.stop
