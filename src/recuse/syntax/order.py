"""Where the order of neighbours has no meaning: imports, definitions, keys, and some lists of names."""

import re

from tree_sitter import Node

from recuse.syntax.document import Document
from recuse.syntax.languages import grammar

IMPORT, MEMBER, COMMENT = "import", "member", "comment"

_IMPORTS = re.compile(
    r"(?:future_)?import_(?:from_)?statement|import_(?:declaration|spec)|(?:namespace_)?use_declaration"
    r"|using_directive|preproc_include|extern_crate_declaration"
)
_REQUIRE = re.compile(rb"require(?:_relative)? |autoload |gem |(?:const|var|let) .* = require\(")
_BEFORE_THEIR_OWNER = re.compile(r"comment|decorator|attribute_item")
_WRAPPERS = (
    "decorated_definition",
    "export_statement",
    "type_declaration",
    "lexical_declaration",
    "expression_statement",
    "template_declaration",
)

_MEMBERS = {
    "module": "assignment",  # Python
    "dictionary": "pair",
    "program": "export_statement lexical_declaration assignment",  # JavaScript, Ruby
    "object": "pair shorthand_property_identifier",
    "interface_body": "property_signature method_signature constant_declaration",
    "object_type": "property_signature method_signature",
    "class_body": "field_definition public_field_definition field_declaration",
    "source_file": "var_declaration const_declaration const_item static_item type_item",  # Go, Rust
    "interface_type": "method_elem",
    "literal_value": "keyed_element",
    "field_initializer_list": "field_initializer shorthand_field_initializer",
    "declaration_list": "field_declaration property_declaration const_declaration const_item function_signature_item",
    "translation_unit": "declaration preproc_def preproc_function_def",
    "preproc_ifdef": "declaration preproc_def preproc_function_def",
    "hash": "pair",
}
"""For a kind of node, the kinds of children whose order is free. So is that of entities, in most places."""

NAME_LISTS = {
    "import_from_statement": "dotted_name aliased_import",
    "named_imports": "import_specifier",
    "export_clause": "export_specifier",
    "use_list": "identifier scoped_identifier use_as_clause self",
}
"""The same for lists of names that are parted by commas."""


def freedom(document: Document, node: Node) -> str | None:
    """Whether the node is an IMPORT, a MEMBER or a COMMENT. None if its position may have a meaning."""
    if _BEFORE_THEIR_OWNER.search(node.type):
        return COMMENT
    if _IMPORTS.fullmatch(node.type) or _REQUIRE.match(document.source(node)):
        return IMPORT
    if (parent := node.parent) is None:
        return None
    if is_listed_name(document, node):
        return IMPORT
    inner = [node, *(node.named_children if node.type in _WRAPPERS else ())]
    inner += [child for wrapped in inner[1:] if wrapped.type in _WRAPPERS for child in wrapped.named_children]
    is_entity = not document.entity_nodes.isdisjoint(inner) and node.type != "table_array_element"
    is_member = any(each.type in _MEMBERS.get(parent.type, "").split() for each in inner)
    return MEMBER if is_entity or is_member else None


def may_list_names(document: Document) -> bool:
    """Whether its grammar has lists of names at all."""
    language = document.language
    return bool(language.grammar) and any(
        grammar(language).id_for_node_kind(kind, True) for kind in NAME_LISTS
    )


def is_listed_name(document: Document, node: Node) -> bool:
    """Whether it is one of the names that a statement imports or exports."""
    parent = node.parent
    if parent is None or node == parent.child_by_field_name("module_name"):
        return False
    if parent.type in ("list", "tuple") and parent.parent:
        return node.type == "string" and document.source(parent.parent).startswith(b"__all__")
    return node.type in NAME_LISTS.get(parent.type, "").split()
