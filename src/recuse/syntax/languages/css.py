"""CSS, SCSS and Less. A later rule wins, so no order is free, and a selector may well come twice."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from recuse.syntax.braces import Statement, statements
from recuse.syntax.definition_forms import Definition
from recuse.syntax.language import QUOTES, SLASHES, STARS, Language
from recuse.syntax.spans import blanked

_STRINGS = QUOTES + rb"""|url\([^'"()\n]*+\)"""


def _definitions(comments: bytes, text: bytes) -> Iterator[Definition]:
    return _members(text, statements(blanked(text, comment=comments, string=_STRINGS)), b"")


def _members(text: bytes, body: list[Statement], scope: bytes) -> Iterator[Definition]:
    """A second declaration may be meant, with the first as its fallback. That does not work for a `--variable`."""
    for it in body:
        if it.body:
            name = b" ".join(text[it.start : it.start + len(it.head)].split())
            key = (scope, name) if name.startswith(b"@keyframes") else ()
            yield Definition(key, name, "rule", it.start, it.end, certain=False)
            yield from _members(text, it.body, b"%d" % it.start)
        elif scope and (found := re.match(rb"([\w-]+)\s*:", it.head)):
            name, source = found[1], b"".join(text[it.start : it.end].split()).rstrip(b";")
            yield Definition((scope, name), name, "property", it.start, it.end, source, name[:2] == b"--")


_CSS = Language(
    "style sheet",
    ".css",
    comments=STARS,
    strings=_STRINGS,
    reader=partial(_definitions, STARS),
    program=False,
    spaced=True,
    bracketed=True,
)

LANGUAGES = [
    _CSS,
    replace(_CSS, files=".scss .less", comments=SLASHES, reader=partial(_definitions, SLASHES)),
]
