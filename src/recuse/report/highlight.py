"""Lines of code as runs of text, each with the classes that a page colours it by."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import groupby
from posixpath import basename

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment, Keyword, Name, Number, String, _TokenType, is_token_subtype

from recuse.report.text import printable

Spans = list[tuple[str, str]]
Marks = Mapping[range, str]
"""A class for each of some stretches of a line."""

_CLASSES: dict[_TokenType, str] = {
    Comment.Preproc: "keyword",
    Comment: "comment",
    Keyword.Constant: "number",
    Keyword.Type: "type",
    Keyword: "keyword",
    String: "string",
    Number: "number",
    Name.Function: "name",
    Name.Class: "name",
    Name.Decorator: "name",
    Name.Tag: "name",
    Name.Builtin: "type",
}
_LEXED = 100_000  # characters; a lexer's time can grow faster than its input


def spans(path: str, lines: Sequence[str], marks: Sequence[Marks]) -> list[Spans]:
    """Each line as pairs of text and CSS classes. They join to that line, whatever the lexer makes of it."""
    classes = _classes(path, "".join(f"{line}\n" for line in lines))
    rows, at = [], 0
    for line, marked in zip(lines, marks, strict=True):
        own = classes[at : at + len(line)]
        for stretch, mark in marked.items():
            own[stretch.start : stretch.stop] = (
                f"{name} {mark}" for name in own[stretch.start : stretch.stop]
            )
        row, start = [], 0
        for name, run in groupby(own):
            stop = start + len(list(run))
            row.append((printable(line[start:stop]), name))
            start = stop
        rows.append(row)
        at += len(line) + 1
    return rows


def _classes(path: str, text: str) -> list[str]:
    """The CSS class of each character."""
    lexer = _lexer(basename(path)) if len(text) <= _LEXED else None
    classes: list[str] = []
    for _, kind, piece in lexer.get_tokens_unprocessed(text) if lexer else ():
        classes += [_class_of(kind)] * len(piece)
    return classes if len(classes) == len(text) else [""] * len(text)


@cache
def _class_of(kind: _TokenType) -> str:
    return next((name for family, name in _CLASSES.items() if is_token_subtype(kind, family)), "")


@cache
def _lexer(name: str) -> Lexer | None:
    found = find_lexer_class_for_filename(name)
    return found() if found else None
