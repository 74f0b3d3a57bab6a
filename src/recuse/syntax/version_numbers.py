"""Read version numbers, years and dates in a text."""

import re
from typing import NamedTuple

_VERSION = re.compile(
    rb"(?:(?<![\w.]v)(?<![0-9a-uw-z_])|(?<=\bgo))"
    rb"(\d+(?:\.(?:\d+|x\b))+|(?<=\()\d+(?:, \d+){2,}|(?:19|20)\d\d(?:-\d+)*"  # 1.2.x, (1, 2, 3) or a date
    rb"|(?<=@v)\d+\b)"  # as in actions/checkout@v4
    rb"(?:[-.+,]? ?['\"]?(dev|alpha|beta|pre|rc|snapshot|[ab](?=\d))[-.]?(\d*))?"
    rb"(?:[-+\w.]+|, [-\w'\", ]+(?=\)))?",
    re.IGNORECASE,
)
_COMMIT_TIME = re.compile(rb"[-.](\d{14})-[0-9a-f]{12}")
_AFTER_A_TUPLE = re.compile(rb"\0['\"], \d+(?=\))")
_RANGE_SIGNS = b"^~"


class Version(NamedTuple):
    """A version, in a form that sorts: a pre-release comes before its release."""

    numbers: tuple[int, ...]
    is_release: bool
    stage: bytes  # such as `beta`
    serial: int
    commit_time: bytes  # of Go's pseudo-versions, such as v0.0.0-20190919080040-51dc0efba356


def version_in(text: bytes) -> list[Version]:
    """Each version in the text."""
    return list(map(_version, _VERSION.finditer(text)))


def _version(match: re.Match[bytes]) -> Version:
    numbers = tuple(int(n[:18]) for n in re.findall(rb"\d+", match[1]))
    stage, time = (match[2] or b"").lower(), b"".join(_COMMIT_TIME.findall(match[0]))
    return Version(numbers, not stage and not time, stage, int((match[3] or b"0")[:18]), time)


def without_versions(text: bytes) -> list[bytes]:
    """The words of the text, with one mark for each version."""
    return _AFTER_A_TUPLE.sub(b"\0", _VERSION.sub(b"\0", text)).translate(None, _RANGE_SIGNS + b",").split()


def with_versions_of(source: bytes, text: bytes) -> bytes:
    """The text, with the source's versions in the places of its own, in order."""
    versions = (match[0] for match in _VERSION.finditer(source))
    return _VERSION.sub(lambda match: next(versions, match[0]), text)
