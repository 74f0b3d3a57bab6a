"""Ways in which a text can hold every token of an edit, and still not do what it seems to."""

import re
from collections.abc import Collection, Iterator

from tree_sitter import Node

from recuse.court.answers import Objection
from recuse.syntax.document import Document

# A compiler may end a line at these, or an editor reorder it, where the tools and the judge see a comment.
_UNSEEN = re.compile("\r(?!\n)|[\0-\x08\x0b\x0c\x0e-\x1f\x85\u2028-\u202e\u2066-\u2069]")
_JUMP = re.compile(rb"\s*(return|raise|throw|break|continue)\b")
_JUMP_NODE = re.compile(r"(return|raise|throw|break|continue)(_statement|_expression)?|expression_statement")
_BLOCK = re.compile(r"(statement_)?block|(compound|body|case)_statement|statement_list|then|switch_case")
_REACHABLE = re.compile(r"comment|label|case|default|function|class|preproc|_item$|else|rescue|ensure")


def without_effect(sources: Collection[Document], result: Document, span: range) -> Iterator[Objection]:
    """What the new text at `span` does that none of the sources did."""
    known = {char for source in sources for char in _unseen(source.text)}
    if hidden := _unseen(b"".join(result.lines[span.start : span.stop])) - known:
        names = ", ".join(f"U+{ord(char):04X}" for char in sorted(hidden))
        yield Objection("invented", f"The text has control characters that neither side has: {names}.")
    if dead := set(_unreachable(result, range(max(span.start - 1, 0), span.stop))):
        dead.difference_update(*(_unreachable(source, range(len(source.lines))) for source in sources))
    for jump, line in sorted(dead):
        yield Objection("broken", f"`{line}` can never run, since it follows a `{jump}`.")


def _unseen(text: bytes) -> set[str]:
    return set(_UNSEEN.findall(text.decode(errors="replace")))


def _unreachable(document: Document, lines: range) -> Iterator[tuple[str, str]]:
    """Each jump that starts one of the lines, with the statement that follows it in its block."""
    for line in lines:
        if (jump := _JUMP.match(document.lines[line])) and document.root:
            start = document.starts[line] + jump.start(1)
            keyword = document.root.descendant_for_byte_range(start, start + len(jump[1]))
            is_keyword = keyword and keyword.type == jump[1].decode()  # no name, nor a word in a comment
            if keyword and is_keyword and (after := _statement_after(keyword)):
                yield keyword.type, document.source(after).splitlines()[0].decode(errors="replace")


def _statement_after(jump: Node) -> Node | None:
    """In the same block, unless it can be reached in another way."""
    while jump.parent and _JUMP_NODE.fullmatch(jump.parent.type):
        jump = jump.parent
    if not jump.parent or not _BLOCK.fullmatch(jump.parent.type):
        return None
    after = jump.next_named_sibling
    while after and after.type.endswith("comment"):
        after = after.next_named_sibling
    return after if after and not _REACHABLE.search(after.type) else None
