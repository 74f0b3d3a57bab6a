"""The syntax errors of one document: by its language's own parser, by its syntax tree, and by its brackets."""

import re
from collections.abc import Iterator

from recuse.syntax.document import Document
from recuse.syntax.language import ParseError

MISREAD = "the parser cannot read all of it"
_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(if|endif)", re.MULTILINE)


def strict_error(document: Document) -> ParseError | None:
    """Why the language's own parser refuses the document. None if it accepts it, or there is none."""
    parser = document.language.strict_parser
    try:
        return parser(document.text) if parser else None
    except (ValueError, LookupError, RecursionError, MemoryError) as error:  # an encoding, or nesting
        return ParseError(0, f"it cannot be read ({type(error).__name__})")


def tree_errors(document: Document) -> Iterator[ParseError]:
    """The innermost errors of the syntax tree, in order. Valid code can have some, above all with macros."""
    pending = [document.root] if document.root and document.has_errors else []
    while pending:
        node = pending.pop()
        if inner := [child for child in node.children if child.has_error]:
            pending += reversed(inner)
        else:
            message = f"`{node.type}` is missing" if node.is_missing else "the parser cannot read this"
            yield ParseError(document.line_at(node.start_byte), message)


def unclosed(document: Document) -> dict[str, int]:
    """How many more of each bracket are opened than closed, outside comments and strings."""
    spans = [span for span in document.spans if document.root or span.kind != "verbatim"]  # as in <script>
    starts = [0, *(span.end for span in spans)]
    ends = [*(span.start for span in spans), len(document.text)]
    code = b" ".join(document.text[start:end] for start, end in zip(starts, ends, strict=True))
    counts = {pair[0]: code.count(ord(pair[0])) - code.count(ord(pair[1])) for pair in ("{}", "()", "[]")}
    directives = _DIRECTIVE.findall(code)
    return counts | {"#if": directives.count(b"if") - directives.count(b"endif")}
