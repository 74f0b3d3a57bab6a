"""Put an item into a list, or take a node out of a text, with its comma and in the layout around it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tree_sitter import Node

from recuse.syntax.document import Document
from recuse.syntax.indentation import indent_of
from recuse.syntax.tokens import has_word


class TextEdit(NamedTuple):
    start: int  # byte offsets
    end: int
    new: bytes = b""


def edited(text: bytes, edits: Iterable[TextEdit]) -> bytes:
    """The text after edits that do not overlap."""
    for start, end, new in sorted(edits, key=lambda edit: edit[:2], reverse=True):
        text = text[:start] + new + text[end:]
    return text


def line_ending(document: Document) -> bytes:
    return b"\r\n" if document.lines and document.lines[0].endswith(b"\r\n") else b"\n"


def comma(node: Node, direction: str) -> Node | None:
    """The comma that is its `next_sibling` or its `prev_sibling`, comments aside."""
    beside: Node | None = getattr(node, direction)
    while beside and beside.is_extra:
        beside = getattr(beside, direction)
    return beside if beside and beside.type == "," else None


def comma_items(parent: Node) -> list[Node]:
    """The children that have a comma beside them."""
    children = (child for child in parent.named_children if not child.is_extra)
    return [child for child in children if comma(child, "next_sibling") or comma(child, "prev_sibling")]


def insertion(document: Document, items: list[Node], index: int, new: bytes) -> list[TextEdit]:
    """Make `new` the item at the index, in a list that has at least one."""
    model = items[min(index, len(items) - 1)]
    ending, indent = line_ending(document), indent_of(document.lines[model.start_point.row])
    has_own_line = _starts_line(document, model.start_byte)
    if index < len(items):
        return [
            TextEdit(
                model.start_byte, model.start_byte, new + (b"," + ending + indent if has_own_line else b", ")
            )
        ]
    trailing = comma(model, "next_sibling")
    if not has_own_line or not _ends_line(document, (trailing or model).end_byte):
        return [TextEdit(model.end_byte, model.end_byte, b", " + new)]
    below = document.starts[model.end_point.row + 1]
    if trailing:
        return [TextEdit(below, below, indent + new + b"," + ending)]
    return [TextEdit(model.end_byte, model.end_byte, b","), TextEdit(below, below, indent + new + ending)]


def removal(document: Document, node: Node, start: int | None = None) -> list[TextEdit]:
    """Take out the node from `start` on, with one comma, and with its lines if nothing else is on them."""
    after, before = comma(node, "next_sibling"), comma(node, "prev_sibling")
    start = node.start_byte if start is None else start
    end = after.end_byte if after else node.start_byte + len(document.source(node).rstrip())
    if _starts_line(document, start) and _ends_line(document, end):
        last_comma = [TextEdit(*before.byte_range)] if before and not after else []
        return [
            *last_comma,
            line_removal(document, range(document.line_at(start), document.line_at(end - 1) + 1)),
        ]
    if before and not (after and _starts_line(document, start)):
        return [TextEdit(before.start_byte, node.end_byte)]
    rest = document.text[end:]
    return [TextEdit(start, end + len(rest) - len(rest.lstrip(b" ")))]


def line_removal(document: Document, lines: range) -> TextEdit:
    """Take out the lines. Of the two gaps around them the wider stays, and none at either end of a block."""
    text = document.lines
    first = next((n + 1 for n in reversed(range(lines.start)) if not text[n].isspace()), 0)
    stop = next((n for n in range(lines.stop, len(text)) if not text[n].isspace()), len(text))
    above, below = lines.start - first, stop - lines.stop
    is_first = not first or text[first - 1].rstrip().endswith((b"{", b"(", b"[", b":"))
    is_last = stop == len(text) or not has_word(text[stop])
    if is_last or (below > above and not is_first):
        return TextEdit(document.starts[first], document.starts[lines.stop])
    return TextEdit(document.starts[lines.start], document.starts[stop])


def _starts_line(document: Document, offset: int) -> bool:
    return document.first_offset(document.line_at(offset)) == offset


def _ends_line(document: Document, offset: int) -> bool:
    """Whether no more than a semicolon and a comment follow on the line."""
    rest = document.text[offset : document.starts[document.line_at(offset - 1) + 1]]
    return bool(re.fullmatch(rb"\s*;?\s*(?:(?://|#).*\s*)?", rest))
