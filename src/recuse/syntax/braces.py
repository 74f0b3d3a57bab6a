"""Read a text of statements that end in `;` or in a block in braces, with no grammar.

Both functions take the text with its comments and strings blanked.
"""

import re
from typing import NamedTuple

from recuse.syntax.language import ParseError, error_at

_DEPTH = 100  # blocks deeper than this are not read


class Statement(NamedTuple):
    head: bytes  # up to its `;` or block
    start: int
    end: int
    body: list["Statement"]


def statements(code: bytes) -> list[Statement]:
    """Those at the top. `a { b; c }` gives `a`, whose body has `b` and `c`. An unclosed block is left out."""
    around = [Statement(b"", 0, 0, [])]
    for it in re.finditer(rb"\s*+((?:[^;{}\[#]++|\[[^\[\]]*+\]|#\{[^{}]*+\}|[\[#])*+)([;{}]|\Z)", code):
        head, start, sign = it[1].rstrip(), it.start(1), it[2]
        if sign == b"{":
            around.append(Statement(head, start, 0, []))
        elif head:
            around[-1].body.append(
                Statement(head, start, it.end() if sign == b";" else start + len(head), [])
            )
        if sign == b"}" and len(around) > 1:
            block = around.pop()._replace(end=it.end())
            if len(around) < _DEPTH:
                around[-1].body.append(block)
    return around[0].body


def unpaired_brace(code: bytes) -> ParseError | None:
    opened = []
    for it in re.finditer(rb"[{}]", code):
        if it[0] == b"{":
            opened.append(it.start())
        elif opened:
            opened.pop()
        else:
            return error_at(code, it.start(), "a `{` is closed twice")
    return error_at(code, opened[-1], "a `{` is never closed") if opened else None
