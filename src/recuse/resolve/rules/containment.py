"""One side's version already says all that the other's does."""

import re
from collections.abc import Iterator

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side
from recuse.resolve.conflicted import Spot
from recuse.syntax.diff import diff
from recuse.syntax.indentation import indent_of
from recuse.syntax.tokens import is_wordy

_GUARD = re.compile(
    rb"#\s*(?:if|el)|\[.*\]$|(?:return|raise|throw|break|continue|exit|goto|case|else)\b|.*\b(?:then|do)$"
)


def unchanged(spot: Spot) -> Iterator[Resolution]:
    """Both made the same edit, or one of them only changed the layout of what the other deleted."""
    base, ours, theirs = (passage.texts for passage in spot.passages)
    if ours == theirs and (ours != base or not base):
        side = Side.OURS if spot.lines.theirs == spot.lines.base else Side.THEIRS
        yield Resolution("contained", "Both sides made the same edit.", spot.region[side], reliable=True)
        return
    for side in Side:
        if spot.passages[side].texts == base and (not base or not spot.revisions[side.other].forward):
            reason = f"{side.whose.capitalize()} side changed only the layout."
            yield Resolution("layout", reason, spot.region[side.other], reliable=True)


def contained(spot: Spot) -> Iterator[Resolution]:
    """One side removed all the lines that the other removed, and added all that it added, and more."""
    keys = spot.passages.map(lambda passage: [key.removesuffix(b"\0,") for key in passage.keys.values()])
    hunks = {side: diff(keys.base, keys[side]) for side in Side}
    removed = {side: {line for hunk in hunks[side] for line in hunk.old} for side in Side}
    added = {side: [keys[side][line] for hunk in hunks[side] for line in hunk.new] for side in Side}
    for side in Side:
        if (
            not hunks[side]
            or not removed[side] <= removed[side.other]
            or any(hunk.old for hunk in diff(added[side], added[side.other]))
        ):
            continue
        if _is_guarded(spot, side):
            continue
        if any(map(is_wordy, added[side])) or not any(map(is_wordy, added[side.other])):
            reason = f"{side.other.whose.capitalize()} change contains {side.whose} change."
            yield Resolution("contained", reason, spot.region[side.other], reliable=True)


def _is_guarded(spot: Spot, side: Side) -> bool:
    """Whether the other side has the side's new lines in another block, or behind a new condition or exit."""
    base, own, other = (
        [line.rstrip(b",\r\n") for line in lines if is_wordy(line)]
        for lines in (spot.lines.base, spot.lines[side], spot.lines[side.other])
    )
    known, rival = {*base, *own}, set(other)
    new = set(own).difference(base)
    if not new <= rival:
        return True
    last = max((at for at, line in enumerate(other) if line in new), default=-1)
    above = [line for line in other[: last + 1] if line not in known]
    return any(
        _GUARD.match(line.strip()) and len(indent_of(line)) <= len(indent_of(other[last])) for line in above
    )
