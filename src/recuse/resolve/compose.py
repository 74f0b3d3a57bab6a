"""Resolve a region piece by piece."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side
from recuse.merge.regions import line_regions
from recuse.resolve.adjacent_edits import side_by_side
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.resolve.line_style import LineStyle
from recuse.resolve.rules import Rule
from recuse.syntax.document import split_lines

TAKING_ONE_SIDE = ("superseded", "moved", "contained", "memory")
"""What these rules say of a whole region goes before anything made of its pieces."""

BEYOND_THE_REGION = ("superseded", "moved")
"""The proof of these lies in history or in other code, so the ledger checks them on the whole tree."""


def candidates(region: ConflictRegion, rules: Sequence[Rule]) -> Iterator[Resolution]:
    """In order of preference."""
    style = LineStyle(region)
    later = []
    for rule in rules:
        for answer in rule(region):
            answer = replace(answer, text=style.restore(b"".join(style.level(split_lines(answer.text)))))
            if answer.rule in TAKING_ONE_SIDE:
                yield answer
            else:
                later.append(answer)
    if composed := _composed(region, style, rules):
        yield composed
    yield from later


def _composed(region: ConflictRegion, style: LineStyle, rules: Sequence[Rule]) -> Resolution | None:
    lines = region.lines.map(style.level)
    parts = line_regions(lines)
    if len(parts) == 1 and len(parts[0].changed_by) == 2:
        return None
    texts, used = [], []
    for piece in parts:
        if len(piece.changed_by) < 2:
            side = (*piece.changed_by, Side.OURS)[0]
            texts += lines[side][piece.spans[side].start : piece.spans[side].stop]
        elif answer := _best(region.part(piece.spans), rules):
            texts += style.level(split_lines(answer.text))
            used.append(answer)
        else:
            return None
    used += [
        side_by_side(region.part(one.spans), region.part(other.spans))
        for one, other in pairwise(parts)
        if one.changed_by and other.changed_by and one.changed_by != other.changed_by
    ]
    used = used or [Resolution("neighbours", "The edits are on different lines.", reliable=True)]
    first = min(used, key=lambda each: (each.reliable, each.rule not in BEYOND_THE_REGION))
    reason = " ".join(dict.fromkeys(each.reason for each in used if each.reliable == first.reliable))
    patches = tuple(patch for each in used for patch in each.patches)
    return Resolution(
        first.rule, reason, style.restore(b"".join(texts)), patches=patches, reliable=first.reliable
    )


def _best(region: ConflictRegion, rules: Sequence[Rule]) -> Resolution | None:
    first = None
    for rule in rules:
        for answer in rule(region):
            if answer.reliable:
                return answer
            first = first or answer
    return first
