"""What an occurrence of a name can be: a declaration, an import or a use."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from recuse.syntax.lines import without_whitespace
from recuse.syntax.node_paths import field, parts
from recuse.syntax.symbols.imports import Binding
from recuse.syntax.symbols.scope_rules import Kind

if TYPE_CHECKING:
    from recuse.syntax.symbols.outline import Outline

Chain = list[Node]
"""A node, and then its ancestors up to the root."""

_NAME_TYPES = re.compile(
    r"identifier|^(name|constant|simple_symbol|implicit_parameter|this|super|self|crate)$"
)


@dataclass(frozen=True)
class Symbol:
    """One declaration of a name."""

    outline: Outline
    name: bytes
    kind: Kind
    nodes: tuple[Node, ...]  # from the name up to the whole declaration
    scope: Node | None  # None where only a qualifier reaches it

    def __str__(self) -> str:
        """For a message. A class without a name is called by its first line."""
        return (self.name or (self.node.text or b"").partition(b"{")[0].strip()).decode(errors="replace")

    @property
    def node(self) -> Node:
        return self.nodes[-1]

    def part(self, *fields: str) -> Node | None:
        return next(filter(None, (field(node, *fields) for node in self.nodes[1:])), None)

    @property
    def body(self) -> Node:
        """The node that holds the members of a class."""
        return next((node for node in self.nodes if node.type in self.outline.dialect.classes), self.node)

    @property
    def type(self) -> Node | None:
        """The declared type; of a function, that of its result."""
        return self.part("type", "return_type", "result", "returns")

    @property
    def value(self) -> Node | None:
        if self.kind in (Kind.LOCAL, Kind.PARAMETER) or self.outline.dialect.patterns.up(list(self.nodes)):
            return None
        if self.nodes[0].type == "shorthand_property_identifier":
            return self.nodes[0]
        declarator = [node for node in self.nodes if node.type == "variable_declarator"]
        unnamed = parts(declarator[0])[1:] if declarator else []  # C# has no field for it
        return self.part("value", "right") or (unnamed[-1] if unnamed else None)

    @property
    def alias_of(self) -> Node | None:
        """Its value, where that is just another name."""
        dialect = self.outline.dialect
        value = self.value if self.kind in (Kind.VARIABLE, Kind.EXPORT) and not self.type else None
        is_access = value and dialect.members.first(value) and not dialect.callees.first(value)
        return value if value and (is_name(value) or is_access) else None

    @property
    def is_abstract(self) -> bool:
        return any(map(self.outline.dialect.abstract.down, self.nodes[1:]))

    @property
    def is_private(self) -> bool:
        return self.outline.is_private(self.nodes[0].start_byte)

    @property
    def head(self) -> bytes:
        """The text before the name: decorators, modifiers and keywords."""
        return self.outline.text[self.node.start_byte : self.nodes[0].start_byte]

    @property
    def line(self) -> int:
        return self.outline.document.line_at(self.nodes[0].start_byte)

    @property
    def declaration(self) -> bytes:
        """The whole lines of its name and parameters."""
        return self.outline.lines_between(
            self.nodes[0].start_byte, (self.part("parameters") or self.nodes[0]).end_byte
        )


class Import(NamedTuple):
    outline: Outline
    binding: Binding
    start: int
    end: int
    scope: Node

    @property
    def is_private(self) -> bool:
        return self.outline.is_private(self.start)

    @property
    def declaration(self) -> bytes:
        return self.outline.lines_between(self.start, self.end)


class Use(NamedTuple):
    """One occurrence of a name that refers to something."""

    name: bytes
    chain: Chain
    qualifier: Node | None
    is_key: bool
    call: Chain  # empty where it is not called

    @property
    def spelling(self) -> bytes:
        """The same for uses that read the same."""
        return without_whitespace((self.qualifier and self.qualifier.text) or b"") + b"." + self.name


def name_of(node: Node) -> bytes:
    return (node.text or b"").strip(b":?!")


def is_name(node: Node) -> bool:
    return not node.named_child_count and bool(_NAME_TYPES.search(node.type))
