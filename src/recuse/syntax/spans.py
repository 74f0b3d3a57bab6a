"""Find the comments, strings and directives of a text by patterns."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_SPACES, _MARKS = (sign * 10 + b"\n" + sign * 245 for sign in (b" ", b"?"))  # for all bytes but a line feed


class Span(NamedTuple):
    """Bytes that are not read as the language's own code. `language.py` lists the kinds."""

    start: int
    end: int
    kind: str


def lexed(text: bytes, /, **patterns: bytes) -> list[Span]:
    """The matches of each kind's pattern, without overlap. Of two with one start, the earlier kind has it."""
    lexer = b"|".join(b"(?P<%b>%b)" % (kind.encode(), it) for kind, it in patterns.items() if it)
    return [Span(*it.span(), it.lastgroup or "") for it in re.finditer(lexer, text)] if lexer else []


def blanked(text: bytes, /, **patterns: bytes) -> bytes:
    """The text with spaces for each `comment`, and `?` for the matches of other kinds. Offsets and lines stay."""
    code = bytearray(text)
    for start, end, kind in lexed(text, **patterns):
        code[start:end] = text[start:end].translate(_SPACES if kind == "comment" else _MARKS)
    return bytes(code)


def with_directives(spans: Iterable[Span], directives: Iterable[re.Match[bytes]]) -> Iterator[Span]:
    """The spans, with each comment cut where a directive begins or ends."""
    pending = [match.span() for match in directives][::-1]
    for start, end, kind in spans:
        while kind == "comment" and pending and pending[-1][0] < end and start < end:
            first, last = max(pending[-1][0], start), min(pending[-1][1], end)
            if first < last:
                yield from [Span(start, first, kind)] * (start < first)
                yield Span(first, last, "directive")
                start = last
            if pending[-1][1] <= end:
                pending.pop()
        if start < end:
            yield Span(start, end, kind)
