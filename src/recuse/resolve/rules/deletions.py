"""One side deleted what the other edited."""

from collections.abc import Iterator

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side
from recuse.resolve.conflicted_text import ConflictRegion


def stays_deleted(region: ConflictRegion) -> Iterator[Resolution]:
    """The lines stay deleted, unless the other side has made much more of them."""
    for side in Side:
        edits = region.diffs[side.other] if region.lines.base and not region.texts[side].strip() else None
        if edits and 2 * len(edits.forward) > len(edits.new.tokens):
            reason = f"The lines stay deleted, as {side.whose} side has it. This drops {side.other.whose} edit to them."
            yield Resolution("deleted", reason, region.texts[side])
