"""Keep a merged text in its formatter's style. No formatter is run, so the result is the same on every machine."""

from collections.abc import Sequence

from recuse.syntax.document import Document
from recuse.syntax.styles import Style


def restyled(document: Document, parents: Sequence[Document]) -> Document:
    """The document in each style of its language that all the parents follow throughout."""
    for style in document.language.styles if parents else ():
        if not document.root or document.has_errors:
            break
        lines = style(document.lines, document.root)
        if lines != document.lines and all(follows(each, style) for each in parents):
            document = Document(b"".join(lines), document.language)
    return document


def follows(document: Document, style: Style) -> bool:
    return document.root is not None and style(document.lines, document.root) == document.lines
