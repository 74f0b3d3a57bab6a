"""Both sides changed a version number, a year or a date."""

from collections.abc import Iterator

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.syntax.version_numbers import version_in, without_versions


def higher_side(region: ConflictRegion) -> Side | None:
    """The side with the higher versions, if nothing else differs."""
    ours, theirs = (region.texts[side] for side in Side)
    if without_versions(ours) != without_versions(theirs):
        return None
    pairs = [(a, b) for a, b in zip(version_in(ours), version_in(theirs), strict=True) if a != b]
    return (Side.OURS if pairs[0][0] > pairs[0][1] else Side.THEIRS) if pairs else None


def higher_version(region: ConflictRegion) -> Iterator[Resolution]:
    if side := higher_side(region):
        yield Resolution(
            "version", f"{side.whose.capitalize()} version number is the higher.", region.texts[side]
        )
