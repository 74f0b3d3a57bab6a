"""Where the order of neighbours has no meaning: imports, definitions, keys, and some lists of names."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product, zip_longest

from tree_sitter import Node

from recuse.syntax.document import Document
from recuse.syntax.language import Language
from recuse.syntax.tokens import words

_ASSIGNED = re.compile(rb"(?:export )?(?:const |let |var |local )?(\w+)(?:: [^=]+)? *=")
_INCLUDE, _MACRO = re.compile(rb"# *include"), re.compile(rb"# *define")
_ROUTE = re.compile(
    rb"""(?mx)^\s* (?:@|\#?\[)? (?:[\w.:]*?(\w+)[( ]\s*(?:\w+\ *=\ *)?)?  # the call, if this is no key
    ["'`] ((?(1)|(?=[/*])) [^"'`\s]+) ["'`]"""
)
_VERB = re.compile(rb"(?i)get|post|put|patch|delete")
_MOUNTS = (b"use", b"mount")  # they take all that is under their path
_PARAMETER = re.compile(rb"[{<:(*]")
_ANY_DEPTH = re.compile(rb"\*|path:|:path|\.\.")
_ORDERED_TABLES = frozenset((b"exports", b"imports", b"typesVersions", b"moduleNameMapper"))
IMPORT, MEMBER, COMMENT = "import", "member", "comment"


def freedom(document: Document, node: Node) -> str | None:
    """Whether the node is an IMPORT, a MEMBER or a COMMENT. None if its position may have a meaning."""
    order = document.language.order
    is_attached = node.type.endswith(document.language.attached) or document.language.is_attached(node)
    if "comment" in node.type or is_attached:
        return COMMENT
    source = memoryview(document.text)[node.start_byte : node.end_byte]
    if node.type in order.imports.split() or re.match(order.import_text, source):
        return IMPORT
    if (parent := document.parents.of(node)) is None:
        return None
    if is_listed_name(document, node):
        return IMPORT
    if order.is_member:
        return MEMBER if order.is_member(node) else None
    wrappers = order.wrappers.split()
    inner = [node, *(node.named_children if node.type in wrappers else ())]
    inner += [child for wrapped in inner[1:] if wrapped.type in wrappers for child in wrapped.named_children]
    is_entity = not document.entity_nodes.isdisjoint(inner) and node.type != order.array_item
    is_member = any(each.type in order.members.get(parent.type, "").split() for each in inner)
    return MEMBER if is_entity or is_member else None


def is_listed_name(document: Document, node: Node) -> bool:
    """Whether it is one of the names that a statement imports or exports."""
    parent = document.parents.of(node)
    chain = [node, parent, parent and document.parents.of(parent)]
    return bool(document.language.order.names.up(list(filter(None, chain))))


def free_unit(document: Document, line: int) -> range | None:
    """The lines of the innermost import, definition or key around a line. None if there is none."""
    if not document.root:
        return range(line, line + 1) if document.lines[line].startswith(b"import ") else None
    if (node := _innermost(document, line, skips_comments=True)) is None:
        return None
    last = document.line_at(node.start_byte + len(document.source(node).rstrip()) - 1)
    while (before := node.prev_named_sibling) and before.type.endswith(document.language.attached):
        node = before
    return range(document.line_at(node.start_byte), last + 1)


def movable_unit(document: Document, line: int) -> range | None:
    """The `free_unit`, if it may also change places with older code."""
    return None if document.language.order.top_down else free_unit(document, line)


def import_ranges(document: Document) -> Iterator[tuple[int, int]]:
    """The bytes of each import at the top level."""
    for node in document.root.named_children if document.root else ():
        if freedom(document, node) == IMPORT:
            yield node.byte_range


def is_import(document: Document, line: int) -> bool:
    """Whether the line is an import, or a part of one."""
    node = _innermost(document, line, skips_comments=False)
    return node is not None and freedom(document, node) == IMPORT


def _innermost(document: Document, line: int, skips_comments: bool) -> Node | None:
    """The innermost node with a `freedom` around the line. If comments are skipped, an attached one leads to its owner.

    The answer is kept for each node on the way, which in a chain of `else if` is as long as the file.
    """
    node, known, passed = (
        document.node_at(document.first_offset(line)),
        document.known_units[skips_comments],
        [],
    )
    while node and node not in known:
        passed.append(node)
        if (kind := freedom(document, node)) and not (skips_comments and kind == COMMENT):
            known[node] = node
        elif node.type.endswith(document.language.attached):
            node = node.next_named_sibling
        else:
            node = document.parents.of(node)
    found = node and known[node]
    known.update(dict.fromkeys(passed, found))
    return found


def is_keyed(document: Document, node: Node) -> bool:
    """Whether it is an argument or an attribute that goes by its name."""
    return node.type in document.language.order.keyed.split()


def is_grouped(document: Document, node: Node) -> bool:
    """Whether it is one of several declarations in brackets at the top level, and none goes by its position."""
    order, group = document.language.order, node
    if node.type not in order.grouped.split():
        return False
    while (parent := document.parents.of(group)) and parent != document.root:
        group = parent
    return group not in document.entity_nodes and not _goes_by_position(document, group)


@lru_cache(1)  # its members ask in a row
def _goes_by_position(document: Document, group: Node) -> bool:
    return re.search(document.language.order.positional, document.source(group)) is not None


def is_set(document: Document, container: Node) -> bool:
    """Whether the items of a list have no order and no repeats: a set, or the dependencies in a manifest."""
    sets = document.language.order.sets
    return bool(
        sets and re.fullmatch(sets, f"{container.type} {'.'.join(document.place_at(container.start_byte))}")
    )


def has_effect(language: Language, text: bytes) -> bool:
    """Whether an import or a definition does more than bind the names that it shows."""
    return re.match(language.order.effects, text) is not None


def is_ordered_table(keys: list[bytes]) -> bool:
    """Whether the keys under these are conditions, of which the first that holds is taken."""
    return not _ORDERED_TABLES.isdisjoint(keys)


def depend_on_order(language: Language, one: bytes, other: bytes) -> bool:
    """Whether two imports or definitions must keep their order. Each is given by its first line or lines."""
    names = [match[1] if (match := _ASSIGNED.match(line)) else b"" for line in (one, other)]
    shares_name = names[0] in words([other]) or names[1] in words([one])
    configures = any(_MACRO.match(a) and _INCLUDE.match(b) for a, b in ((one, other), (other, one)))
    has_effects = has_effect(language, one) or has_effect(language, other)
    return shares_name or configures or has_effects or routes_overlap(one, other)


def routes_overlap(one: bytes, other: bytes) -> bool:
    """Whether one request could match a route in each text, as with `/users/me` and `/users/{id}`."""
    for (call, path), (other_call, other_path) in product(_ROUTE.findall(one), _ROUTE.findall(other)):
        verbs = {verb[0].lower() if (verb := _VERB.search(it)) else b"" for it in (call, other_call)}
        paths = (path + b"/*" * (call in _MOUNTS), other_path + b"/*" * (other_call in _MOUNTS))
        is_url = re.search(rb"/|\{\w+\}", path + other_path)
        if is_url and len(verbs - {b""}) < 2 and _paths_overlap(*paths):
            return True
    return False


def _paths_overlap(one: bytes, other: bytes) -> bool:
    for a, b in zip_longest(one.strip(b"/").split(b"/"), other.strip(b"/").split(b"/"), fillvalue=b""):
        if _ANY_DEPTH.search(a) or _ANY_DEPTH.search(b):
            return True
        if a != b and not (a and b and _PARAMETER.search(a + b)):
            return False
    return True
