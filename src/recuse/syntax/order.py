"""Where the order of neighbours has no meaning: imports, definitions, keys, and some lists of names."""

import re

from tree_sitter import Node

from recuse.syntax.document import Document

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
