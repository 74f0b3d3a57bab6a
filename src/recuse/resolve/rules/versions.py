"""Both sides changed a version number, a year or a date."""

from collections.abc import Iterator

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side, Versions
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.syntax.version_numbers import version_in, without_versions


def preferred_version(texts: Versions[bytes]) -> tuple[Side, str] | None:
    """The side whose versions should stand, and why, if nothing else differs.

    It is the higher, unless the fork went below the base: it then counts its own releases, or holds one back.
    """
    base, ours, theirs = texts.map(version_in)
    if ours == theirs or without_versions(texts.ours) != without_versions(texts.theirs):
        return None
    if ours < base < theirs:
        return Side.OURS, "Our side went below the old version number, and so does not follow theirs."
    side = Side.OURS if ours > theirs else Side.THEIRS
    return side, f"{side.whose.capitalize()} version number is the higher."


def higher_version(region: ConflictRegion) -> Iterator[Resolution]:
    if preferred := preferred_version(region.texts):
        yield Resolution("version", preferred[1], region.texts[preferred[0]])
