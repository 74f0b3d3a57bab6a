"""Keep a merged text in its formatter's style. No formatter is run, so the result is the same on every machine."""

from collections.abc import Sequence
from functools import partial

from recuse.syntax.document import Document
from recuse.syntax.node_paths import NodePaths
from recuse.syntax.styles import Style, blank_lines, gofmt
from recuse.syntax.styles.import_order import sorted_by

_ONE_BLANK_LINE = partial(blank_lines.at_most, 1)

STYLES: dict[str, tuple[Style, ...]] = {
    "Go": (
        partial(
            sorted_by,
            lambda it: it.split()[-1].strip(b'"'),
            NodePaths("source_file/import_declaration/*/import_spec"),
        ),
        _ONE_BLANK_LINE,
        gofmt.aligned,
    ),
    "Python": (
        partial(
            sorted_by,
            lambda it: b"%d %b" % (it.startswith(b"from"), it.lower()),
            NodePaths("module/import_statement module/import_from_statement"),
        ),
        partial(blank_lines.at_most, 2),
        blank_lines.around_definitions,
    ),
    "Java": (
        partial(sorted_by, lambda it: it.rstrip(b";"), NodePaths("program/import_declaration")),
        _ONE_BLANK_LINE,
    ),
    **dict.fromkeys(("JavaScript", "TypeScript", "TSX", "Rust"), (_ONE_BLANK_LINE,)),
}


def restyled(document: Document, parents: Sequence[Document]) -> Document:
    """The document in each style of its language that all the parents follow throughout."""
    for style in STYLES.get(document.language.name, ()) if parents else ():
        if not document.root or document.has_errors:
            break
        lines = style(document.lines, document.root)
        if lines != document.lines and all(follows(each, style) for each in parents):
            document = Document(b"".join(lines), document.language)
    return document


def follows(document: Document, style: Style) -> bool:
    return document.root is not None and style(document.lines, document.root) == document.lines
