"""Align three versions by lines, into the smallest regions that nobody, one side or both changed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from recuse.core.sides import Side, Versions
from recuse.syntax.diff import Hunk, around, diff, matches, overlapping
from recuse.syntax.tokens import has_word

_KEY = re.compile(rb"""(\s*<\w+ \w+="[^",]*|\s*<\w+>|.*?(?=[=(<>~^]|:(?![:/])|[\s@]v?\d| import |$))""")


_Group = tuple[range, list[tuple[Hunk, Side]]]


class Region(NamedTuple):
    """Corresponding lines of the base and both sides."""

    spans: Versions[range]
    changed_by: tuple[Side, ...]


def line_key(line: bytes) -> bytes:
    """What names a line, whatever its value: its indentation, and the key, variable or function at its start."""
    match = _KEY.match(line.rstrip())
    return match[1].rstrip() if match else b""


def line_regions(lines: Versions[list[bytes]]) -> list[Region]:
    """The regions in order. Together they are the whole of each version.

    Unlike git, it keeps apart edits that only touch: if ours changed line 1 and theirs line 2, each has its region.
    """
    base, ours, theirs = ([line.rstrip(b"\n") for line in each] for each in lines)
    hunks = {Side.OURS: diff(base, ours), Side.THEIRS: diff(base, theirs)}
    edits = sorted(
        (
            (hunk, side)
            for side in Side
            for hunk in _fine(lines.base, lines[side], hunks[side], hunks[side.other])
        ),
        key=lambda edit: (edit[0].old.start, edit[0].old.stop),
    )
    groups: list[_Group] = []
    for hunk, side in edits:
        if groups and (_collide(groups[-1][0], hunk.old) or _repeats(lines, groups[-1], hunk, side)):
            span, group = groups.pop()
            groups.append((range(span.start, max(span.stop, hunk.old.stop)), [*group, (hunk, side)]))
        else:
            groups.append((hunk.old, [(hunk, side)]))
    found, at, shifts = [], 0, dict.fromkeys(Side, 0)
    for span, group in [*groups, (range(len(lines.base), len(lines.base)), [])]:
        if at < span.start:
            found.append(_region(range(at, span.start), shifts, shifts, ()))
        before = dict(shifts)
        for hunk, side in group:
            shifts[side] += len(hunk.new) - len(hunk.old)
        if group:
            found.append(
                _region(span, before, shifts, tuple(s for s in Side if any(s is by for _, by in group)))
            )
        at = span.stop
    return found


def merged_pieces(lines: Versions[list[bytes]]) -> Iterator[tuple[Region, bytes | None]]:
    """Each region with its merged text. None where the two sides changed it in different ways."""
    for region in line_regions(lines):
        _, ours, theirs = (
            b"".join(own[at.start : at.stop]) for own, at in zip(lines, region.spans, strict=True)
        )
        if len(region.changed_by) == 2 and ours != theirs:
            yield region, None
        else:
            yield region, ours if region.changed_by == (Side.OURS,) else theirs


def _collide(a: range, b: range) -> bool:
    return overlapping(a, b) or (not a and not b and a.start == b.start)


def _repeats(lines: Versions[list[bytes]], group: _Group, hunk: Hunk, side: Side) -> bool:
    """Whether the hunk writes a line that the other side writes right beside it."""
    span, edits = group
    if span.stop != hunk.old.start:
        return False
    written = {lines[by][n].strip() for other, by in edits if by is not side for n in other.new}
    return any(has_word(text := lines[side][n].strip()) and text in written for n in hunk.new)


def _region(span: range, before: dict[Side, int], after: dict[Side, int], by: tuple[Side, ...]) -> Region:
    return Region(Versions(span, *(range(span.start + before[s], span.stop + after[s]) for s in Side)), by)


def _fine(old: list[bytes], new: list[bytes], hunks: list[Hunk], others: list[Hunk]) -> Iterator[Hunk]:
    """The hunks. Where one touches the other side's, each line that kept its key becomes a hunk of its own."""
    for hunk in hunks:
        if not (hunk.old and hunk.new and range(*around(others, hunk.old))):
            yield hunk
            continue
        keys = [[line_key(lines[n]) for n in span] for lines, span in zip((old, new), hunk, strict=True)]
        a, b = hunk.old.start, hunk.new.start
        for i, j in matches(diff(*keys), len(hunk.old)):
            if has_word(keys[0][i]):
                i, j = hunk.old[i], hunk.new[j]
                if (a, b) != (i, j):
                    yield Hunk(range(a, i), range(b, j))
                yield Hunk(range(i, i + 1), range(j, j + 1))
                a, b = i + 1, j + 1
        if (a, b) != (hunk.old.stop, hunk.new.stop):
            yield Hunk(range(a, hunk.old.stop), range(b, hunk.new.stop))
