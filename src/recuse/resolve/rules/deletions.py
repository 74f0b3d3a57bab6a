"""One side deleted what the other edited."""

from collections.abc import Iterator

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side
from recuse.resolve.regions import ConflictRegion


def stays_deleted(spot: ConflictRegion) -> Iterator[Resolution]:
    """Not where the other side has made much more of the lines: then most of its work would go."""
    for side in Side:
        revision = spot.revisions[side.other] if spot.lines.base and not spot.region[side].strip() else None
        if revision and 2 * len(revision.forward) > len(revision.new.tokens):
            reason = f"The lines stay deleted, as {side.whose} side has it. This drops {side.other.whose} edit to them."
            yield Resolution("deleted", reason, spot.region[side])
