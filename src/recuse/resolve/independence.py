"""Show that the two sides' edits in a region cannot affect each other."""

import re

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.syntax.tokens import has_word, words
from recuse.syntax.version_numbers import version_in

_VALUE = re.compile(
    rb"(?:=|#\s*define \w+)\s*\(?((?:1\w*\s*<<\s*)?(?:0x[\da-fA-F]+|\d+))\s*\)?\s*(?:[,;/#]|$)"
)


def doubt(region: ConflictRegion, answer: Resolution) -> str:
    """What is suspect about each side's new lines, once they stand together."""
    new = {side: _new_lines(region, side, answer.text) for side in Side}
    common = words(new[Side.OURS]) & words(new[Side.THEIRS])
    common = {name for name in common if len(name) > 2 and name.isascii() and not name[:1].isdigit()}
    if any(name not in region.documents.base.text and not region.is_keyword(name) for name in common):
        return "Both sides brought in the same new name, and may have done one thing twice."
    ours, theirs = ({value for line in new[side] for value in _VALUE.findall(line)} for side in Side)
    if not region.lines.base and (ours & theirs) - {b"0", b"1"}:
        return "Both sides gave the same value to something new."
    for side in Side:
        outdated = set(version_in(region.texts.base)).difference(version_in(region.texts[side.other]))
        has_grown = len(region.lines[side]) > len(region.lines.base)
        if has_grown and outdated.intersection(version_in(b"\n".join(new[side]))):
            return f"A new line has a version number that {side.other.whose} side replaced."
    return ""


def _new_lines(region: ConflictRegion, side: Side, text: bytes) -> set[bytes]:
    """The lines of the text that only this side has."""
    lines = region.lines.map(lambda lines: {line.strip().rstrip(b",") for line in lines})
    return {line for line in lines[side] - lines.base - lines[side.other] if has_word(line) and line in text}
