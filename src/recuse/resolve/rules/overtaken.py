"""One side's version has overtaken the other's edit. Taking it drops that edit, so these rules only suggest."""

from collections import Counter
from collections.abc import Iterator

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side, Versions
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.resolve.rules.deletions import still_has_edited_lines
from recuse.syntax.tokens import WORD
from recuse.syntax.version_numbers import version_in, without_versions

_LARGER = 3  # a rewrite changes at least so many times the words that the edit does
_BLOCK = 3  # lines. To change fewer is no rewrite
_SHARED = 0.8  # of the words of two additions, if one is a later form of the other
_MORE = 1.1  # and it has so many times the new words, or else either may be the later


def outdated_bump(region: ConflictRegion) -> Iterator[Resolution]:
    """One side only changed versions, and the other has none of the old ones left to change."""
    texts, versions = region.texts, region.texts.map(version_in)
    for side in Side:
        replaced = set(versions.base).difference(versions[side])
        is_bump = replaced and without_versions(texts[side]) == without_versions(texts.base)
        if is_bump and replaced.isdisjoint(versions[side.other]):
            yield _taking(region, side.other, f"replaced the version that {side.whose} side changed")


def later_form(region: ConflictRegion) -> Iterator[Resolution]:
    """One side wrote and removed the words that the other did, and more. Of a new text, most words will do."""
    words = _words(region)
    for side in Side if region.whole is None else ():
        added, own = words[side.other] - words.base, words[side] - words.base
        needed = added.total() * (1 if words.base else _SHARED)
        removes_too = words.base - words[side.other] <= words.base - words[side]
        if added and (added & own).total() >= needed and own.total() > _MORE * added.total() and removes_too:
            yield _taking(region, side, f"seems to have a later form of {side.other.whose} edit")


def rewritten(region: ConflictRegion) -> Iterator[Resolution]:
    """One side replaced most of the old text, in which the other made a much smaller edit."""
    words = _words(region)
    changed = {side: (words[side] - words.base + (words.base - words[side])).total() for side in Side}
    for side in Side if region.whole is None and len(region.lines.base) >= _BLOCK else ():
        is_replaced = words[side] and 2 * (words.base & words[side]).total() < words.base.total()
        if (
            is_replaced
            and changed[side] > _LARGER * changed[side.other]
            and not still_has_edited_lines(region, side)
        ):
            yield _taking(region, side, f"rewrote the lines that {side.other.whose} side edited")


def _words(region: ConflictRegion) -> Versions[Counter[bytes]]:
    return region.texts.map(lambda text: Counter(WORD.findall(text)))


def _taking(region: ConflictRegion, side: Side, why: str) -> Resolution:
    reason = f"{side.whose.capitalize()} side {why}. This drops {side.other.whose} edit."
    return Resolution("overtaken", reason, region.texts[side])
