"""Where the order of neighbours has no meaning: imports, definitions, keys, and some lists of names."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from recuse.syntax.document import Document
from recuse.syntax.tokens import words

_ASSIGNED = re.compile(rb"(?:export )?(?:const |let |var )?(\w+)(?:: [^=]+)? *=")
_HAS_EFFECT = re.compile(rb"""from \S+ import \*|import ["'](?:\.|.*polyfill)|# *(?:define \w+\s*$|undef)""")
IMPORT, MEMBER, COMMENT = "import", "member", "comment"


def freedom(document: Document, node: Node) -> str | None:
    """Whether the node is an IMPORT, a MEMBER or a COMMENT. None if its position may have a meaning."""
    order = document.language.order
    if "comment" in node.type or node.type.endswith(document.language.attached):
        return COMMENT
    if node.type in order.imports.split() or re.match(order.import_text, document.source(node)):
        return IMPORT
    if (parent := node.parent) is None:
        return None
    if is_listed_name(document, node):
        return IMPORT
    wrappers = order.wrappers.split()
    inner = [node, *(node.named_children if node.type in wrappers else ())]
    inner += [child for wrapped in inner[1:] if wrapped.type in wrappers for child in wrapped.named_children]
    is_entity = not document.entity_nodes.isdisjoint(inner) and node.type != order.array_item
    is_member = any(each.type in order.members.get(parent.type, "").split() for each in inner)
    return MEMBER if is_entity or is_member else None


def may_list_names(document: Document) -> bool:
    """Whether its language has lists of names at all."""
    return bool(document.language.order.names.text)


def is_listed_name(document: Document, node: Node) -> bool:
    """Whether it is one of the names that a statement imports or exports."""
    chain = [node, node.parent, node.parent and node.parent.parent]
    return bool(document.language.order.names.up(list(filter(None, chain))))


def free_unit(document: Document, line: int) -> range | None:
    """The lines of the innermost import, definition or key around a line. None if there is none."""
    if not document.root:
        return range(line, line + 1) if document.lines[line].startswith(b"import ") else None
    node = document.node_at(document.first_offset(line))
    while node and freedom(document, node) not in (IMPORT, MEMBER):
        node = node.next_named_sibling if node.type.endswith(document.language.attached) else node.parent
    if node is None:
        return None
    last = document.line_at(node.start_byte + len(document.source(node).rstrip()) - 1)
    while (before := node.prev_named_sibling) and before.type.endswith(document.language.attached):
        node = before
    return range(document.line_at(node.start_byte), last + 1)


def import_ranges(document: Document) -> Iterator[tuple[int, int]]:
    """The bytes of each import at the top level."""
    for node in document.root.named_children if document.root else ():
        if freedom(document, node) == IMPORT:
            yield node.byte_range


def is_import(document: Document, line: int) -> bool:
    """Whether the line is an import, or a part of one."""
    node = document.node_at(document.first_offset(line))
    while node and not (kind := freedom(document, node)):
        node = node.parent
    return node is not None and kind == IMPORT


def depend_on_order(one: bytes, other: bytes) -> bool:
    """Whether two lines must keep their order, though each is an import or a definition."""
    names = [match[1] if (match := _ASSIGNED.match(line)) else b"" for line in (one, other)]
    shares_name = names[0] in words([other]) or names[1] in words([one])
    return shares_name or any(map(_HAS_EFFECT.match, (one, other)))
