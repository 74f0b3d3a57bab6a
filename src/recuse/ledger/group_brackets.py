"""Brackets that only group declarations or imports, as `const (` and `)` do. They mean nothing alone."""

import re

from recuse.syntax.document import Document
from recuse.syntax.indentation import indent_of

_OPENING = re.compile(
    rb"\s*(?:(?:const|var|type|import|from \S+ import) ?\(|(?:(?:import|export)(?: type)? ?|(?:pub )?use \S+::)\{)\s*"
)


def group_at(document: Document, line: int) -> range:
    """The lines of the group that this line opens, with both brackets. Empty if it opens none."""
    lines = document.lines
    if document.language.grammar and _OPENING.fullmatch(lines[line]):
        indent = indent_of(lines[line])
        for last in range(line + 1, len(lines)):
            if lines[last].startswith((indent + b")", indent + b"}")):
                return range(line, last + 1)
    return range(0)
