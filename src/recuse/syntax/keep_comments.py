"""The lines that `recuse: keep` comments protect."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator

from recuse.syntax.document import Document
from recuse.syntax.indentation import width_of
from recuse.syntax.tokens import CLOSERS, JOINED, OPENERS, tokens

# Straight after a quote it is being talked about, not used.
MARKER = re.compile(rb"(?<![\w`'\"])recuse: *keep(?:[ :-]+(begin|start|end))?\b", re.IGNORECASE)

_COMMENT_ONLY = re.compile(rb"\s*(?:#|//|/\*|\*|--|;|%|<!--|\{#|\{/\*|<%#|\.\.|REM\b)", re.IGNORECASE)
_CLOSES = re.compile(rb"\s*(?:[)\]}]|</|(?:end|fi|done|esac)\b(?!\s*[=:(]))")
_GOES_ON = re.compile(rb"\s*(?:\{|(?:else|elif|elsif|except|finally|catch|rescue|ensure|when|then|do)\b)")
_DECORATOR = re.compile(rb"\s*(?:@[\w.]+\s*(?:\(|$|#|//)|#\[)")


def kept(document: Document) -> Iterator[range]:
    """Each region, with its comments. A `begin` without an `end` reaches to the end of the file."""
    begun: list[int] = []
    for marker in MARKER.finditer(document.text):
        if document.has_parsed_spans and any(
            span.kind == "string" for span in document.spans_in(*marker.span())
        ):
            continue
        line, word = document.line_at(marker.start()), (marker[1] or b"").lower()
        if word in (b"begin", b"start"):
            begun.append(line)
        elif word and begun:
            yield range(begun.pop(), line + 1)
        elif _is_code(document, line):
            first = _opening(document, line)
            yield range(first, max(_end_of_statement(document, first), line + 1))
        else:
            below = (each for each in range(line + 1, len(document.lines)) if _is_code(document, each))
            yield range(line, _end_of_statement(document, next(below, line)))
    yield from (range(line, len(document.lines)) for line in begun)


def _is_code(document: Document, line: int) -> bool:
    text = document.lines[line]
    if text.isspace():
        return False
    if not document.language.grammar:
        return not _COMMENT_ONLY.match(text.removeprefix(BOM_UTF8))
    code = bytearray(text)
    for span in reversed(document.spans_in(document.starts[line], document.starts[line + 1])):
        if span.kind in ("comment", "directive"):
            del code[max(span.start - document.starts[line], 0) : span.end - document.starts[line]]
    rest = bytes(code).removeprefix(BOM_UTF8).strip()
    return bool(rest) and (rest != b"{}" or len(code) == len(text))  # JSX puts braces around a comment


def _opening(document: Document, line: int) -> int:
    """The line itself or, if it only closes a statement, that statement's first."""
    if not _CLOSES.match(document.lines[line]):
        return line
    above = (each for each in reversed(range(line)) if _is_code(document, each))
    return next(
        (each for each in above if width_of(document.lines[each]) <= width_of(document.lines[line])), line
    )


def _end_of_statement(document: Document, first: int) -> int:
    """The line after a statement: by brackets and indentation, and for an entity by the syntax tree."""
    last, head, depth, width = first, first, _depth(document, first), width_of(document.lines[first])
    for line in range(first + 1, len(document.lines)):
        if not _is_code(document, line):
            continue
        text, offset = document.lines[line], document.starts[line]
        in_string = any(
            s.start < offset and s.kind not in ("comment", "directive")
            for s in document.spans_in(offset - 1, offset)
        )
        if width_of(document.lines[line]) == width and not in_string:
            continues = _CLOSES.match(text) or _GOES_ON.match(text) or _DECORATOR.match(document.lines[head])
            is_next_item = text.lstrip().startswith(b"{") and document.lines[last].rstrip().endswith(b",")
            if depth <= 0 and (is_next_item or not continues):
                break
            head = head if depth > 0 else line
        elif width_of(document.lines[line]) < width and not in_string:
            break
        last, depth = line, depth + _depth(document, line)
    for entity in document.entities:
        if first <= document.line_at(entity.start) <= last:
            below = range(document.line_at(entity.end - 1), last, -1)
            last = next((line for line in below if _is_code(document, line)), last)
    return last + 1


def _depth(document: Document, line: int) -> int:
    texts = [token.text.removeprefix(JOINED) for token in tokens(document, line)]
    return sum((text in OPENERS) - (text in CLOSERS) for text in texts)
