"""A text as a tree of units: imports, definitions, named values, items of lists, and statements.

In `def f():\\n    g(a=1)`, the definition `f` holds a statement, which holds the value `a`. A text with no syntax
tree has a unit for each line, nested by indentation.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from tree_sitter import Node

from recuse.core.lazy import lazy
from recuse.syntax import order
from recuse.syntax.document import Document, Token
from recuse.syntax.indentation import width_of
from recuse.syntax.node_paths import follow, parts
from recuse.syntax.tokens import COMMENT, MARKS, has_word, tokens

_NAMED = re.compile(rb"""(?:[\w<>\[\]*&.]+ +)*?["']?([\w$@./-]+)["']? *(?::[^=\n]*?=|:?=(?!=)|:(?!:))""")
_SETTING = re.compile(
    rb"(?:(?:export|const|val|var|let|static|final|private|public|local) )*([\w.-]+)[ \t]*(?:[:?]?=|:(?=.*;))(?!=)"
    rb"""|<(\w+ \w+="[^"]*)[^<>]*/>|<(\w+)>[^<>]*</\w+>"""
)
_REQUIREMENT = re.compile(rb" *[\[<>=!~;@].*")  # what follows the name of a dependency
_SEPARATORS = frozenset((b",", b";", b"{", b"}"))


class Kind(Enum):
    IMPORT = "import"
    DEFINITION = "definition"  # a function or a type
    VALUE = "value"  # a key, a constant, a field, a keyword argument
    ITEM = "item"  # of a list, and known by its position
    STATEMENT = "statement"  # also whatever is not understood


@dataclass(eq=False)
class Unit:
    document: Document
    start: int  # byte offsets, decorators included
    end: int
    kind: Kind = Kind.STATEMENT
    name: bytes = b""
    is_free: bool = False  # its position among its neighbours has no meaning
    node: Node | None = None
    path: str = ""  # of the file, for the root

    @property
    def text(self) -> bytes:
        return self.document.text[self.start : self.end]

    @property
    def head(self) -> bytes:
        """Its decorators and the line that names it."""
        name = re.escape(self.name.rpartition(b".")[2])
        named = re.search(rb"(?m)^(?![ \t]*(?:@|#?\[)).*%b.*" % name, self.text)
        return self.text[: named.end()] if named else self.text.partition(b"\n")[0]

    @property
    def shown(self) -> str:
        """For a message."""
        text = self.name or self.text.partition(b"\n")[0].strip()
        return "this code" if self.path else f"`{text[:50].decode(errors='replace')}`"

    @lazy
    def lines(self) -> range:
        last = self.start + max(len(self.text.rstrip()) - 1, 0)
        return range(self.document.line_at(self.start), self.document.line_at(last) + 1)

    @lazy
    def children(self) -> list[Unit]:
        if self.kind is Kind.IMPORT:
            return []
        return list(_inside(self, self.node) if self.node else _indented_under(self))

    @lazy
    def named(self) -> dict[bytes, list[Unit]]:
        """Its children, by their names."""
        named: dict[bytes, list[Unit]] = {}
        for child in self.children:
            named.setdefault(child.name, []).append(child)
        return named

    @lazy
    def code(self) -> list[Token]:
        """All its tokens, but for comments and separators."""
        return list(_code(self.document, self.start, self.end))

    @lazy
    def own_code(self) -> list[Token]:
        """Those of them that are in none of its children."""
        edges = [self.start, *(at for child in self.children for at in (child.start, child.end)), self.end]
        gaps = zip(edges[::2], edges[1::2], strict=True)
        return [token for start, end in gaps for token in _code(self.document, start, end)]

    def descendants(self) -> Iterator[Unit]:
        for child in self.children:
            yield child
            yield from child.descendants()


def outline(path: str, document: Document) -> Unit:
    """The unit that holds the whole text."""
    return Unit(document, 0, len(document.text), Kind.DEFINITION, node=document.root, path=path)


def _code(document: Document, start: int, end: int) -> Iterator[Token]:
    if not document.text[start:end].strip(b" \t\r\n,"):
        return
    for line in range(document.line_at(start), document.line_at(end - 1) + 1):
        found = tokens(document, line)
        first, stop = (bisect_left(found, at, key=lambda token: token.start) for at in (start, end))
        for token in found[first:stop]:
            text = token.text.lstrip(MARKS)
            if text.strip() and token.text not in _SEPARATORS and not token.text.startswith(COMMENT):
                yield Token(text, token.start, token.end)


def _inside(parent: Unit, node: Node) -> Iterator[Unit]:
    """The outermost units under a node."""
    document, start = parent.document, None
    for child in parts(node):
        if document.language.is_attached(child):
            start = child.start_byte if start is None else start
            continue
        if unit := _unit(parent, child, node):
            unit.start = unit.start if start is None else start
            yield unit
        elif child.child_count:
            yield from _inside(parent, child)
        start = None


def _unit(parent: Unit, node: Node, container: Node) -> Unit | None:
    document, language = parent.document, parent.document.language
    if container == parent.node and parent.name and container.type in language.order.wrappers.split():
        return None  # the parent is this very thing, with its decorators or `export`

    def unit(kind: Kind, name: bytes = b"", is_free: bool = False) -> Unit:
        return Unit(document, node.start_byte, node.end_byte, kind, name, is_free, node)

    if "comment" in node.type or node.type == language.order.body:
        return None
    freedom = order.freedom(document, node)
    if freedom == order.IMPORT:
        is_name = order.is_listed_name(document, node)
        return unit(Kind.VALUE, document.source(node), True) if is_name else unit(Kind.IMPORT, is_free=True)
    if language.program and (entity := _entity_in(document, node)):
        return unit(Kind.DEFINITION, entity, bool(freedom))
    is_statement = language.program and language.is_statement(node)
    is_in_class = parent.node is not None and b"class" in (
        token.text for token in _head(parent, is_statement)
    )
    is_free = bool(freedom) or order.is_keyed(document, node) or order.is_grouped(document, node)
    if (is_free or is_in_class or not is_statement) and (
        name := _name(document, node, is_free or is_in_class)
    ):
        return unit(Kind.VALUE, name, is_free)
    is_in_sequence = container.type.startswith("array") or container.type in language.roles.sequences
    if is_in_sequence and order.is_set(document, container):
        text = document.source(node).strip(b"\"'")
        return unit(Kind.VALUE, text if language.program else _REQUIREMENT.sub(b"", text), True)
    if is_in_sequence or node.type == language.order.array_item:
        return unit(Kind.ITEM)
    if container.type == language.order.body:
        return unit(Kind.STATEMENT)
    is_in_block = container == document.root or container.type in language.roles.blocks
    is_branch = parent.kind is Kind.STATEMENT and node.type in language.roles.blocks
    is_own_block = node.type in language.roles.blocks and not is_branch
    return (
        unit(Kind.STATEMENT)
        if language.program and not is_own_block and (is_statement or is_in_block or is_branch or is_free)
        else None
    )


def _head(unit: Unit, is_wanted: bool) -> list[Token]:
    """The tokens of the line that names a definition."""
    if not is_wanted or unit.kind is not Kind.DEFINITION or not unit.name:
        return []
    at = unit.document.text.find(unit.name, unit.start, unit.end)
    return tokens(unit.document, unit.document.line_at(max(at, unit.start)))


def _entity_in(document: Document, node: Node) -> bytes:
    """The name of the function or type that the node is or wraps."""
    wrappers = document.language.order.wrappers.split()
    while node not in document.entity_nodes:
        if node.type not in wrappers or len(inner := _wrapped(document, node)) != 1:
            return b""
        node = inner[0]
    return document.place_at(node.start_byte)[-1].encode() if document.place_at(node.start_byte) else b""


def _wrapped(document: Document, node: Node) -> list[Node]:
    return [child for child in parts(node) if child.type not in document.language.attached][-1:]


def _name(document: Document, node: Node, may_guess: bool) -> bytes:
    """What the node gives a value to. Empty if that is no plain name, as in `a[0] = 1`."""
    forms = document.language.forms
    form = forms.members.get(node.type) if forms else None
    if form and form.noun != "case":
        for path in form.names.split():
            if found := follow(node, path):
                return b" ".join(document.source(each).strip(b"\"'") for each in found)
    if not may_guess:
        return b""
    text = document.text[node.start_byte : min(node.end_byte, node.start_byte + 200)]
    named = _NAMED.match(text)
    if "statement" in node.type and node.type not in document.language.roles.exports:
        return named[1] if named and b"." not in named[1] else b""
    return named[1] if named else text.partition(b"\n")[0].strip()


def _indented_under(parent: Unit) -> Iterator[Unit]:
    document = parent.document
    if len(parent.lines) == 1 and not parent.path:
        return
    lines = [
        line
        for line in (range(len(document.lines)) if parent.path else parent.lines[1:])
        if not document.lines[line].isspace() and not document.is_comment(line)
    ]
    firsts: list[int] = []
    reach = 0  # the end of the last unit, if that is a free definition
    for at, line in enumerate(lines):
        text = document.lines[line]
        if document.starts[line] < reach:
            continue
        if not firsts or (has_word(text) and width_of(text) <= width_of(document.lines[lines[firsts[-1]]])):
            firsts.append(at)
            reach = free.end if (free := document.free_definitions.get(line)) else 0
    for first, stop in zip(firsts, [*firsts[1:], len(lines)], strict=False):
        start, end = document.first_offset(lines[first]), document.starts[lines[stop - 1] + 1]
        text = document.lines[lines[first]].strip()
        if free := document.free_definitions.get(lines[first]):
            kind = Kind.VALUE if stop == first + 1 else Kind.DEFINITION
            yield Unit(document, start, max(free.end, start + len(text)), kind, free.name, True)
        elif setting := _SETTING.match(text):
            is_free = stop == first + 1 and bool(parent.path) and not document.language.program
            yield Unit(document, start, end, Kind.VALUE, setting[setting.lastindex or 0], is_free)
        elif text.startswith(b"import "):
            yield Unit(document, start, end, Kind.IMPORT, is_free=True)
        else:
            yield Unit(document, start, end)
