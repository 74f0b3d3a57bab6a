"""The tokens of a line: what is left of it when layout is taken away."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator

from recuse.syntax import limits
from recuse.syntax.document import Document, Token
from recuse.syntax.indentation import indent_of
from recuse.syntax.spans import Span

# A token's text starts with one of these where it is not plain code, so that a comment never equals code.
COMMENT = b"\x01"
STRING = b"\x02"
JOINED = b"\x03"  # no space before it, where that counts
FIRST = b"\x04"  # it starts a line, where that counts

MARKS = COMMENT + STRING + JOINED + FIRST

# Tokens that have no width.
BOUNDARY = b"\x05"  # see `Document.marks`
LINE_END = b"\x06"  # see `has_odd_ending`

OPENERS = frozenset((b"(", b"[", b"{"))
CLOSERS = frozenset((b")", b"]", b"}"))

WORD = re.compile(rb"[\w\x80-\xff]+")
_ONLY_WORDS = bytes(byte if WORD.match(bytes([byte])) else ord(" ") for byte in range(256))
_CODE = re.compile(WORD.pattern + rb"|[=!]==?|[-+*/%&|^<>:]=|\+\+|--|&&|\|\||[-=]>|::|\*\*|\S")
_STRING = re.compile(WORD.pattern + rb"|\S|(?:(?!\r?\n)\s)++")
_EXACT = re.compile(_CODE.pattern + rb"|(?:(?!\r?\n)\s)++")
_COMMENT_MARKS = re.compile(rb"\s*(?:#+|//[/!]?|--(?!>)|/\*+|\*+(?!/))?")
_CLOSER_AHEAD = re.compile(rb",?(?:\s|#[^\n]*+|//[^\n]*+)*+[)\]}]")
_END_AHEAD = re.compile(rb"[ \t]*(?:\r?\n(?!\s*(?:[(\[`]|[-+](?![-+])|/(?![/*])))|\}|//|\Z)")
_CONTINUING = frozenset((b"(", b"[", b"-", b"+", b"*", b"&", b"<", b"/", b"++", b"--"))
_PLAINLY_QUOTED = re.compile(rb"""['"][^'"\\]*+['"]""")
_LONG_STRING = 1000  # bytes on one line; more is data, and is one token


def tokens(document: Document, line: int) -> list[Token]:
    """The line's tokens. In Python, `f( a, )` and `f(a)` both have `f`, `(`, `a` and `)`."""
    if line not in document.known_tokens:
        document.known_tokens[line] = _read(document, line)
    return document.known_tokens[line]


def has_odd_ending(document: Document, line: int) -> bool:
    """Where line ends count: whether the first line ends in CRLF, or a later one otherwise than the first.

    So converting a whole file is one edit, of its first line, and the other side's lines may be converted too.
    """
    text = document.lines[line]
    if not document.counts_line_ends or not text.endswith(b"\n"):
        return False
    return text.endswith(b"\r\n") != (line > 0 and document.lines[0].endswith(b"\r\n"))


def _read(document: Document, line: int) -> list[Token]:
    language, text = document.language, document.lines[line]
    begin, end = document.starts[line], document.starts[line + 1]
    if not line and text.startswith(BOM_UTF8) and not language.exact:
        begin = len(BOM_UTF8)
    code = _exact if language.exact else _words if language.spaced else _code
    found: list[Token] = []
    at, spans = begin, document.spans_in(begin, end)
    for span in spans:
        found += code(document, at, span.start)
        start, at = max(at, span.start), min(end, span.end)
        at -= start < at == end - 1 and text.endswith(b"\r\n")  # a span may end between CR and LF
        if language.spaced and span.kind == "string" and start > begin and _is_joined(document, start):
            found.append(Token(JOINED, start, start))
        found += _SPANS[span.kind](document, span, start, at)
    found += code(document, at, end)
    if spans and spans[0].kind == "comment" and _is_only_comment(found):
        found = [token for token in found if not token.text.isspace()]
    elif found and (language.lined or (spans and _keeps_its_line(spans[0], begin, found[0]))):
        found[0] = Token(FIRST + found[0].text, found[0].start, found[0].end)
    elif language.line_statements and found and _could_continue(document, found[0]):
        found.insert(0, Token(BOUNDARY, found[0].start, found[0].start))
    elif not found and not spans and _is_telling_blank(document, line):
        found.append(Token(FIRST, begin, begin))
    if line in document.marks:
        found += (Token(BOUNDARY, offset, offset) for offset in document.marks[line])
        found.sort(key=lambda token: (token.start, token.end))
    if has_odd_ending(document, line):
        last = end - 1 - text.endswith(b"\r\n")
        found.append(Token(LINE_END, last, last))
    return found


def _is_only_comment(found: list[Token]) -> bool:
    return all(token.text.startswith(COMMENT) or token.text.isspace() for token in found)


def _keeps_its_line(span: Span, begin: int, first: Token) -> bool:
    """Whether a line begins with something that may not be joined to the line above."""
    if span.kind == "directive":
        return span.start <= first.start
    return span.kind == "verbatim" and span.start < begin


def _could_continue(document: Document, first: Token) -> bool:
    """Whether a statement starts here that would be part of the one above, were it on the same line."""
    if first.text not in _CONTINUING:
        return False
    node = document.node_at(first.start)
    while node and node.start_byte == first.start:
        if node.type.endswith("_statement") or document.language.is_statement(node):
            return True
        node = node.parent
    return not document.has_parsed_spans


def _is_telling_blank(document: Document, line: int) -> bool:
    """In prose, a blank line ends a paragraph, and a second one does nothing."""
    language = document.language
    return language.exact or (language.prose and line > 0 and not document.lines[line - 1].isspace())


def ends_list(document: Document, offset: int) -> bool:
    """Whether the next token from this offset on is a closing bracket, a trailing comma aside."""
    return _CLOSER_AHEAD.match(document.text, offset) is not None


def words(texts: Iterable[bytes]) -> set[bytes]:
    """Each match of WORD, five times quicker than the pattern would find them."""
    text = b" ".join(texts)
    if len(text) > limits.HUGE:
        return {match[0] for match in WORD.finditer(text)}
    return set(text.translate(_ONLY_WORDS).split())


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


def _is_joined(document: Document, offset: int) -> bool:
    before = document.text[max(offset - 1, 0) : offset]
    return bool(before.strip()) and not (offset == len(BOM_UTF8) and document.text.startswith(BOM_UTF8))


def _words(document: Document, start: int, end: int, pattern: re.Pattern[bytes] = _CODE) -> Iterator[Token]:
    """Each token says whether a space is before it. A comma usually has none, so it is bare without one."""
    last = start if document.language.spaced and _is_joined(document, start) else -1
    for match in pattern.finditer(document.text, start, end):
        text, (first, after) = match[0], match.span()
        if text.isspace():
            if text != b" " or first != last or not document.text[after : after + 1].strip():
                yield Token(text, first, after)
            continue
        if text == b",":
            text = text if first == last else b" ,"
        elif first == last:
            text = JOINED + text
        yield Token(text, first, after)
        last = after


def _exact(document: Document, start: int, end: int) -> Iterator[Token]:
    """As `_words`, and any white space is a token, except one space between two others."""
    return _words(document, start, end, _EXACT)


def _text(document: Document, span: Span, start: int, end: int) -> Iterator[Token]:
    text = document.text[start:end]
    return _exact(document, end - len(text.lstrip()), start + len(text.rstrip()))


def _verbatim(document: Document, span: Span, start: int, end: int) -> Iterator[Token]:
    if span not in document.known_margins:
        lines = document.lines[document.line_at(span.start) + 1 : document.line_at(span.end - 1) + 1]
        document.known_margins[span] = min((len(indent_of(it)) for it in lines if it.strip()), default=0)
    if start == span.start:
        return _exact(document, start, end)
    start += min(document.known_margins[span], len(indent_of(document.text[start:end])))
    return iter([*_exact(document, start, end)] or [Token(STRING, start, start)])


def _quoted(document: Document, span: Span, start: int, end: int) -> Iterator[Token]:
    is_plain = _PLAINLY_QUOTED.fullmatch(document.text, span.start, span.end)
    for token in _string(document, span, start, end):
        yield (
            Token(STRING + b'"', token.start, token.end)
            if is_plain and token.text == STRING + b"'"
            else token
        )


def _comment(document: Document, span: Span, start: int, end: int) -> Iterator[Token]:
    marks = _COMMENT_MARKS.match(document.text, start, end)
    for match in _CODE.finditer(document.text, marks.end() if marks else start, end):
        yield Token(COMMENT + match[0], match.start(), match.end())


def _string(document: Document, span: Span, start: int, end: int) -> Iterator[Token]:
    if document.text[start:end] in (b"\n", b"\r\n") and document.text[start - 1 : start] == b"\n":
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


def _nothing(document: Document, span: Span, start: int, end: int) -> Iterator[Token]:
    return iter(())


_SPANS = {
    "comment": _comment,
    "string": _string,
    "quoted": _quoted,
    "text": _text,
    "verbatim": _verbatim,
    "directive": _verbatim,
    "layout": _nothing,
}
