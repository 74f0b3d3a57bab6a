"""Both sides changed a version number, a year or a date."""

import re
from collections.abc import Iterator

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side
from recuse.resolve.conflicted_text import ConflictRegion

_VERSION = re.compile(
    rb"(?<![\w.]v)(?<![0-9a-uw-z_])"
    rb"(\d+(?:\.(?:\d+|x\b))+|(?<=\()\d+(?:, \d+){2,}|(?:19|20)\d\d(?:-\d+)*)"  # 1.2.x, (1, 2, 3) or a date
    rb"(?:[-.+,]? ?['\"]?(dev|alpha|beta|pre|rc|snapshot|[ab](?=\d))[-.]?(\d*))?"
    rb"(?:[-+\w.]+|, [-\w'\", ]+(?=\)))?",
    re.IGNORECASE,
)
_AFTER_A_TUPLE = re.compile(rb"\0['\"], \d+(?=\))")
_RANGE_SIGNS = b"^~"

Version = tuple[tuple[int, ...], int, bytes, int]


def version_in(text: bytes) -> list[Version]:
    """Each version in the text, in a form that sorts: a pre-release comes before its release."""
    return [
        (
            tuple(int(n[:18]) for n in re.findall(rb"\d+", match[1])),
            not match[2],
            (match[2] or b"").lower(),
            int((match[3] or b"0")[:18]),
        )
        for match in _VERSION.finditer(text)
    ]


def higher_side(region: ConflictRegion) -> Side | None:
    """The side with the higher versions, if nothing else differs."""
    ours, theirs = (region.texts[side] for side in Side)
    if _without_versions(ours) != _without_versions(theirs):
        return None
    pairs = [(a, b) for a, b in zip(version_in(ours), version_in(theirs), strict=True) if a != b]
    return (Side.OURS if pairs[0][0] > pairs[0][1] else Side.THEIRS) if pairs else None


def higher_version(region: ConflictRegion) -> Iterator[Resolution]:
    if side := higher_side(region):
        yield Resolution(
            "version", f"{side.whose.capitalize()} version number is the higher.", region.texts[side]
        )


def _without_versions(text: bytes) -> list[bytes]:
    return _AFTER_A_TUPLE.sub(b"\0", _VERSION.sub(b"\0", text)).translate(None, _RANGE_SIGNS + b",").split()
