"""Declarations and calls in a language that has no scope rules, by the habits that most languages share."""

import re
from collections.abc import Iterator
from functools import lru_cache

from recuse.syntax.document import Document

_DECLARATION = re.compile(
    rb"(?m)^(?![ \t]*(?://|#|/?\*))(?:[^\n=(\"]*?\b(?:fun|func|fn|defp?|function|sub|member|class|struct|object|enum"
    rb"|interface|protocol|trait|type) +(?:<.*?> |\(.*?\) |\w+\.)?(\w+)|(?: {4})?let (?:rec |inline )?(\w+) [\w(]"
    rb"|[ \t]*(?!return|else|await|new)(?:[\w<>?,.]+ )+(\w+)\(.*\) *(?:async *)?(?:\{|=>))"
)
_NO_CALL = re.compile(rb"\s*(?://|#|/?\*|--|import\b|from\b|use\b|open\b)")


@lru_cache(4096)
def word(name: bytes) -> re.Pattern[bytes]:
    """A pattern for the name as a whole word. It starts with the name, which is many times quicker."""
    return re.compile(rb"%b(?!\w)(?<!\w%b)" % (re.escape(name), re.escape(name)))


def declarations(text: bytes) -> list[tuple[bytes, int]]:
    """The name and the offset of each function and type."""
    return [(match[match.lastindex or 0], match.start()) for match in _DECLARATION.finditer(text)]


def around(document: Document, lines: range) -> Iterator[tuple[bytes, int]]:
    """Name and line of the declaration that each line is indented under."""
    for line in lines or range(max(lines.start - 1, 0), lines.start):
        while line >= 0 and not (found := declarations(document.lines[line])):
            line = document.indentation.parents[line]
        if line >= 0:
            yield found[0][0], line


def calls(document: Document, name: bytes) -> Iterator[int]:
    """The offsets of the name, other than in a comment, an import or its own declaration."""
    for match in word(name).finditer(document.text):
        line = document.lines[document.line_at(match.start())]
        if not _NO_CALL.match(line) and name not in dict(declarations(line)):
            yield match.start()
