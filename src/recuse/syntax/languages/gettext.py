"""Gettext's catalogues. Their comments hold flags such as `fuzzy`, so they count as much as the rest."""

import re
from collections.abc import Iterator

from recuse.syntax.definition_forms import Definition
from recuse.syntax.language import ParseError, error_at, strict

_STRING = rb'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"'
_TEXT = rb"(?:\s*+%b)++" % _STRING
_MESSAGE = rb"(?:msgctxt(%b)\s*+)?msgid(%b)\s*+(?:msgstr%b|msgid_plural%b(?:\s*+msgstr\[\d+\]%b)++)" % (
    (_TEXT,) * 5
)


def _joined(strings: bytes) -> bytes:
    """The text, wherever it was wrapped."""
    return b"".join(line.strip()[1:-1] for line in strings.split(b"\n"))


def _definitions(text: bytes) -> Iterator[Definition]:
    for it in re.finditer(rb"(?m)^" + _MESSAGE, text):
        name, context = _joined(it[2]), () if it[1] is None else (_joined(it[1]),)
        yield Definition((name, *context), name, "message", *it.span(), is_free=bool(name))


def _strict_parser(text: bytes) -> ParseError | None:
    sound = re.match(rb"(?:\s++|#.*+|%b)*+" % _MESSAGE.replace(b"(%b)" % _TEXT, _TEXT), text)
    assert sound
    return error_at(text, sound.end(), "this is no whole message") if sound.end() < len(text) else None


LANGUAGES = [
    strict(
        "gettext",
        ".po .pot",
        comments=b"",
        strings=b"",
        program=False,
        reader=_definitions,
        strict_parser=_strict_parser,
    )
]
