"""Read version numbers, years and dates in a text."""

import re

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


def without_versions(text: bytes) -> list[bytes]:
    """The words of the text, with one mark for each version."""
    return _AFTER_A_TUPLE.sub(b"\0", _VERSION.sub(b"\0", text)).translate(None, _RANGE_SIGNS + b",").split()
