"""Find, without parsing, the bodies that a parser can skip and still read all else as it would have.

Most of a file is far from any edit, and parsing is the largest cost of a merge.
"""

import re
from functools import lru_cache
from typing import NamedTuple

_LEAST = 120  # bytes that are worth skipping
_PASSES = 12  # over a text, at most; each level of nesting can take one
_UNMARKED = bytes(set(range(256)) - set(b"{}()[]\"`'*#<"))
_DIRECTIVE = re.compile(rb"#(if|el|endif)")


class Folding(NamedTuple):
    body: re.Pattern[bytes]  # from a header's last sign. Its group `body`, if any, is what could be skipped
    header: re.Pattern[bytes]  # matches the line that ends so, or the line above a lone bracket


def _body(opener: bytes, other_lines: bytes, end: bytes) -> re.Pattern[bytes]:
    """The whole run of indented lines matches, even without a fitting end, so that its cost can be counted."""
    lines = rb"(?:\1.*+\n|\r?\n%b)" % other_lines
    return re.compile(
        rb"%b\r?\n(?=(?:\r?\n)*+([ \t]++))(?:(?P<body>%b+)(?=%b))?+%b*+" % (opener, lines, end, lines)
    )


BRACES = Folding(
    _body(rb"\{", rb"|#.*+\n|\w++:\r?\n", rb"(?!\1)[ \t]*+\}"),
    re.compile(rb"(?!.*(?:\b(?:impl|use|where)\b|//|/\*|\$\{\Z)).*[)=]"),  # its names do not count outside it
)
INDENTS = Folding(  # the last statement stays, so that the block still ends where it did
    _body(b":", rb"|(?!\1)[ \t]*+#.*+\n", rb"\1(?!el(?:se|if)\b|except\b|finally\b)\w"),
    re.compile(rb" *(?:(?:async|class|def|el(?:if|se)|for|if|try|while|with)\b|\))"),
)


@lru_cache(64)  # the versions of a file share the text between their edits
def folds(text: bytes, folding: Folding) -> list[tuple[int, int]]:
    """The outermost, as the offsets of whole lines.

    Each is in a block that ends within the text. One that goes on may hold an edit, which can repeat its names.
    """
    found, start, patience = [], 0, _PASSES * len(text)
    while patience > 0 and (match := folding.body.search(text, start)):
        start, (first, stop) = match.start() + 1, match.span("body")
        patience -= match.end() - start
        if (
            stop - first >= _LEAST
            and match.end() < len(text)
            and folding.header.match(_header(text, match.start()))
            and _is_closed(text[first:stop])
            and _is_closed(text[stop : match.end()])
        ):
            found.append((first, stop))
            start = stop
        elif match.end() - start < _LEAST:
            start = match.end()
    return found


def _header(text: bytes, last: int) -> bytes:
    first = text.rfind(b"\n", 0, last) + 1
    if first and not text[first:last].strip():
        first = text.rfind(b"\n", 0, first - 1) + 1
    return text[first : last + 1]


def _is_closed(body: bytes) -> bool:
    """Whether it ends every bracket, string and comment that it starts. Doubt only costs time."""
    marks = body.translate(None, _UNMARKED)  # short, and so quick to search
    count = marks.count
    if any(count(opener) != count(closer) for opener, closer in (b"{}", b"()", b"[]")):
        return False
    return not (
        count(b'"') % 2
        or count(b"`") % 2
        or any(quotes in marks and body.count(quotes) % 2 for quotes in (b'"""', b"'''"))
        or (b"*" in marks and body.count(b"/*") != body.count(b"*/"))
        or (b"#" in marks and not _is_unconditional(body))
        or (b"<<<" in marks and b"<<<" in body)  # a here-document
    )


def _is_unconditional(body: bytes) -> bool:
    """Whether each branch of the preprocessor that it has is of a condition inside it."""
    depth = 0
    for word in _DIRECTIVE.findall(body):
        depth += word == b"if"
        if not depth:
            return False
        depth -= word == b"endif"
    return not depth
