"""One side deleted what the other edited."""

from collections.abc import Iterator

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.syntax.lines import without_whitespace
from recuse.syntax.tokens import WORD

_LINES = 50  # that are looked for


def stays_deleted(region: ConflictRegion) -> Iterator[Resolution]:
    """The lines stay deleted, unless the other side has made much more of them."""
    for side in Side:
        edits = region.diffs[side.other] if region.lines.base and not region.texts[side].strip() else None
        if (
            edits
            and 2 * len(edits.forward) > len(edits.new.tokens)
            and not still_has_edited_lines(region, side)
        ):
            reason = f"The lines stay deleted, as {side.whose} side has it. This drops {side.other.whose} edit to them."
            yield Resolution("deleted", reason, region.texts[side])


def still_has_edited_lines(region: ConflictRegion, side: Side) -> bool:
    """Whether the side's file has all that the other edited here, in any place and layout. The edit belongs there."""
    edited = [region.documents.base.lines[line] for line in region.diffs[side.other].changed_lines[0]]
    pieces = [without_whitespace(line).rstrip(b",;)") for line in edited if len(WORD.findall(line)) > 1]
    if not pieces:
        return False
    base, own = (without_whitespace(it.text) for it in (region.sources.base, region.sources[side]))
    return all(0 < base.count(piece) <= own.count(piece) for piece in pieces[:_LINES])
