"""The tokens of a line: what is left of it when layout is taken away."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator

from recuse.syntax.document import Document, Token

# A token's text starts with one of these where it is not plain code, so that a comment never equals code.
COMMENT = b"\x01"
STRING = b"\x02"
JOINED = b"\x03"  # no space before it, where that counts
FIRST = b"\x04"  # it starts a line, where that counts

MARKS = COMMENT + STRING + JOINED + FIRST
OPENERS = frozenset((b"(", b"[", b"{"))
CLOSERS = frozenset((b")", b"]", b"}"))

WORD = re.compile(rb"[\w\x80-\xff]+")
_ONLY_WORDS = bytes(byte if WORD.match(bytes([byte])) else ord(" ") for byte in range(256))
_CODE = re.compile(WORD.pattern + rb"|[=!]==?|[-+*/%&|^<>:]=|\+\+|--|&&|\|\||[-=]>|::|\*\*|\S")
_STRING = re.compile(WORD.pattern + rb"|[ \t]++(?!\r?\n)|\S")  # editors strip spaces from the ends of lines
_COMMENT_MARKS = re.compile(rb"\s*(?:#+|//[/!]?|/\*+|\*+(?!/))?")
_CLOSER_AHEAD = re.compile(rb",?(?:\s|#[^\n]*+|//[^\n]*+)*+[)\]}]")
_END_AHEAD = re.compile(rb"[ \t]*(?:\r?\n(?!\s*[(\[`])|\}|//|\Z)")
_LONG_STRING = 1000  # bytes on one line; more is data, and is one token


def tokens(document: Document, line: int) -> list[Token]:
    """The line's tokens. In Python, `f( a, )` and `f(a)` both have `f`, `(`, `a` and `)`."""
    if line not in document.known_tokens:
        document.known_tokens[line] = _read(document, line)
    return document.known_tokens[line]


def _read(document: Document, line: int) -> list[Token]:
    at, end = document.starts[line], document.starts[line + 1]
    if not line and document.text.startswith(BOM_UTF8):
        at = len(BOM_UTF8)
    code = _words if document.language.spaced else _code
    found: list[Token] = []
    spans = document.spans_in(at, end)
    for span in spans:
        found += code(document, at, span.start)
        start, at = max(at, span.start), min(end, span.end)
        found += _SPANS[span.kind](document, start, at)
    found += code(document, at, end)
    if found and (
        document.language.lined
        or (spans and spans[0].kind == "text" and spans[0].start < document.starts[line])
    ):
        is_recipe = document.language.tabbed and document.lines[line].startswith(b"\t")
        found[0] = Token(FIRST + found[0].text + b"\t" * is_recipe, found[0].start, found[0].end)
    return found


def ends_list(document: Document, offset: int) -> bool:
    """Whether the next token from this offset on is a closing bracket, a trailing comma aside."""
    return _CLOSER_AHEAD.match(document.text, offset) is not None


def words(texts: Iterable[bytes]) -> set[bytes]:
    """Each match of WORD, five times quicker than the pattern would find them."""
    return set(b" ".join(texts).translate(_ONLY_WORDS).split())


def has_word(text: bytes) -> bool:
    """Whether there is more to the text than punctuation."""
    return WORD.search(text) is not None


def _code(document: Document, start: int, end: int) -> Iterator[Token]:
    language = document.language
    for match in _CODE.finditer(document.text, start, end):
        text = match[0]
        if text == b",":
            if _is_trailing_comma(document, match.start()):
                continue
        elif text == b";":
            if language.optional_semicolon and _END_AHEAD.match(document.text, match.end()):
                continue
        elif text == b"'" and language.either_quote:
            text = b'"'
        yield Token(text, match.start(), match.end())


def _is_trailing_comma(document: Document, offset: int) -> bool:
    if not ends_list(document, offset):
        return False
    tuples = document.marked.get("tuple")
    comma = document.node_at(offset) if tuples else None
    if not (tuples and comma and comma.parent):
        return True
    return sum(child.type == "," for child in comma.parent.children) > 1 or comma.parent not in tuples


def _words(document: Document, start: int, end: int) -> Iterator[Token]:
    last = -1
    for match in _CODE.finditer(document.text, start, end):
        text = b'"' if match[0] == b"'" and document.language.either_quote else match[0]
        yield Token(JOINED + text if match.start() == last and text != b"," else text, *match.span())
        last = match.end()


def _comment(document: Document, start: int, end: int) -> Iterator[Token]:
    marks = _COMMENT_MARKS.match(document.text, start, end)
    for match in _CODE.finditer(document.text, marks.end() if marks else start, end):
        yield Token(COMMENT + match[0], match.start(), match.end())


def _string(document: Document, start: int, end: int) -> Iterator[Token]:
    if document.text[start:end].lstrip(b" \t\r") == b"\n" and document.text[start - 1 : start] == b"\n":
        yield Token(STRING, start, start)  # an empty line of a long string
    if end - start > _LONG_STRING:
        yield Token(
            STRING + document.text[start:end].rstrip(b"\r\n"),
            start,
            end - document.text.endswith(b"\n", 0, end),
        )
        return
    for match in _STRING.finditer(document.text, start, end):
        yield Token(STRING + match[0], match.start(), match.end())


def _nothing(document: Document, start: int, end: int) -> Iterator[Token]:
    return iter(())


_SPANS = {"comment": _comment, "string": _string, "text": _words, "layout": _nothing}
