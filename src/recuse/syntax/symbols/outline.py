"""The names of one file: where they occur, and what each occurrence is."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from recuse.core.lazy import lazy
from recuse.syntax.document import Document
from recuse.syntax.lines import without_whitespace
from recuse.syntax.node_paths import field, parts
from recuse.syntax.symbols.imports import Binding
from recuse.syntax.symbols.scope_rules import ScopeRules, SymbolKind
from recuse.syntax.tokens import words

Chain = list[Node]
"""A node, and then its ancestors up to the root."""

_SIGILS = b":?!"  # around a name, and no part of it
_ASSIGNED = re.compile(rb"\s*+(?:\w++ )*?(\w++) ?[:=]")


@dataclass(frozen=True)
class Symbol:
    """One declaration of a name."""

    outline: Outline
    name: bytes
    kind: SymbolKind
    nodes: tuple[Node, ...]  # from the name up to the whole declaration
    scope: Node | None  # None where only a qualifier reaches it

    def __str__(self) -> str:
        """Its name, for a message. A class without one is called by its first line."""
        return (self.name or (self.node.text or b"").partition(b"{")[0].strip()).decode(errors="replace")

    @property
    def node(self) -> Node:
        return self.nodes[-1]

    def part(self, *fields: str) -> Node | None:
        return next(filter(None, (self.outline.rules.part(node, *fields) for node in self.nodes[1:])), None)

    @property
    def body(self) -> Node:
        """The node that holds the members of a class."""
        return next((node for node in self.nodes if node.type in self.outline.rules.classes), self.node)

    @property
    def type(self) -> Node | None:
        """The declared type; of a function, that of its result."""
        return self.part("type", "return_type", "result", "returns")

    @property
    def value(self) -> Node | None:
        rules = self.outline.rules
        if self.kind in (SymbolKind.LOCAL, SymbolKind.PARAMETER) or rules.patterns.up(list(self.nodes)):
            return None
        if self.nodes[0].type in rules.own_values:
            return self.nodes[0]
        declarator = [node for node in self.nodes if node.type in rules.declarators]
        unnamed = parts(declarator[0])[1:] if declarator else []
        return self.part("value", "right") or (unnamed[-1] if unnamed else None)

    @property
    def alias_of(self) -> Node | None:
        """Its value, where that is just another name."""
        rules = self.outline.rules
        value = (
            self.value if self.kind in (SymbolKind.VARIABLE, SymbolKind.EXPORT) and not self.type else None
        )
        is_access = value and rules.members.first(value) and not rules.callees.first(value)
        return value if value and (rules.is_name(value) or is_access) else None

    def is_in_force(self, at: Node, called: bool = False) -> bool:
        """Whether it is visible at a node in its scope. With static types, a local is so only after it."""
        rules = self.outline.rules
        if not self.scope or self.kind in (SymbolKind.CLASS, SymbolKind.FUNCTION):
            return True
        if called and rules.variables_apart:
            return False
        if not rules.typed:
            return True
        if self.kind is SymbolKind.PARAMETER:
            return at.start_byte >= (self.scope.child_by_field_name("body") or self.scope).start_byte
        value = self.part("value", "right") if rules.exact_types else None  # `x := x`
        return all(node.end_byte <= at.start_byte for node in (self.nodes[0], self.type, value) if node)

    @property
    def is_abstract(self) -> bool:
        return any(map(self.outline.rules.abstract.down, self.nodes[1:]))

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


class ImportedName(NamedTuple):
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
        """Its qualifier and name, without white space."""
        return without_whitespace((self.qualifier and self.qualifier.text) or b"") + b"." + self.name


def name_of(node: Node) -> bytes:
    return (node.text or b"").strip(_SIGILS)


class Outline:
    """The declarations, imports and uses of one file. Nothing is worked out until a name is asked for."""

    def __init__(self, path: str, document: Document, rules: ScopeRules) -> None:
        assert document.root
        self.path = path
        self.document = document
        self.rules = rules
        self.text = document.text
        self.root = document.root
        self._symbols: dict[tuple[bytes, int], list[Symbol]] = {}
        self._abstract: dict[Node, list[Symbol]] = {}
        self._declared: dict[int, Symbol | None] = {}  # by the node's id, as are the uses
        self._uses: dict[int, Use | None] = {}

    def lines_between(self, start: int, end: int) -> bytes:
        stop = self.text.find(b"\n", max(start, end - 1))
        return self.text[self.text.rfind(b"\n", 0, start) + 1 : stop if stop >= 0 else None]

    def chain(self, node: Node) -> Chain:
        chain, wanted = [outer := self.root], node.id
        while outer.id != wanted and (child := outer.child_with_descendant(node)):
            chain.append(outer := child)
        return chain[::-1]

    def scopes(self, chain: Chain) -> Iterator[Node]:
        """The scopes around a node, from the innermost to the root. Of a class, only the body is inside."""
        for child, node in pairwise(chain):
            if node.type in self.rules.classes:
                if child == self.rules.part(node, "body", "type"):
                    yield node
            elif node.type in self.rules.scopes:
                yield node
        yield self.root

    def occurrences(self, name: bytes, start: int, end: int, unless_before: bytes = b"") -> Iterator[Node]:
        """The name's nodes between two offsets."""
        text = self.text
        while name and (at := text.find(name, start, end)) >= 0:
            start = at + len(name)
            after = text[start : start + 1]
            if not (text[at - 1 : at].isalnum() or after.isalnum() or (after and after in unless_before)):
                node = self.root.named_descendant_for_byte_range(at, at + 1)
                if (
                    node
                    and text[node.start_byte : node.end_byte].strip(_SIGILS) == name
                    and self.rules.is_name(node)
                ):
                    yield node

    def symbols(self, name: bytes, within: Node) -> list[Symbol]:
        """The declarations of the name at any depth in the node."""
        if (name, within.id) not in self._symbols:
            chains = map(self.chain, self.occurrences(name, *within.byte_range, unless_before=b"._"))
            self._symbols[name, within.id] = list(filter(None, map(self.symbol_at, chains)))
        return self._symbols[name, within.id]

    def symbol_at(self, chain: Chain) -> Symbol | None:
        """What the name at the start of the chain declares, if anything."""
        if (key := chain[0].id) not in self._declared:
            self._declared[key] = self._find_symbol(chain)
        return self._declared[key]

    def _find_symbol(self, chain: Chain) -> Symbol | None:
        top = 0
        while True:
            for kind, paths in self.rules.declares.items():
                if height := paths.up(chain[top:]):
                    return self._symbol(kind, chain, top + height)
            if not (height := self.rules.patterns.up(chain[top:])):
                return None
            top += height

    def _symbol(self, kind: SymbolKind, chain: Chain, top: int) -> Symbol | None:
        classes, start = self.rules.classes, chain[0].start_byte
        if self.import_at(start):
            return None
        if chain[top].type.endswith("_body"):
            top -= 1
        while chain[top].type.endswith("declarator") or (
            chain[top + 1 :][:1] and chain[top + 1].type in self.rules.wrappers
        ):
            top += 1
        nodes = tuple(chain[: top + 1])
        outside = kind in (SymbolKind.CLASS, SymbolKind.FUNCTION, SymbolKind.MEMBER)
        scopes = [scope for scope in self.scopes(chain) if not (outside and scope in nodes)] or [self.root]
        scope: Node | None = scopes[0]
        if kind is SymbolKind.ATTRIBUTE:
            scope = next((node for node in chain if node.type in classes), None)
        elif kind is SymbolKind.EXPORT or any(
            self.rules.owners.first(it) and not self.rules.extensions.first(it) for it in nodes if outside
        ):
            scope = None
        elif kind is SymbolKind.ENUMERATOR:
            scope = scopes[1]
        elif kind is SymbolKind.MEMBER and scopes[0].type not in classes:
            scope = None
        elif kind is SymbolKind.PARAMETER and (scopes[0] == self.root or scopes[0].type in classes):
            scope = None  # of a prototype
        elif kind is SymbolKind.PARAMETER and (body := field(scopes[0], "body")) and body.start_byte < start:
            scope = None
        return Symbol(self, name_of(chain[0]), kind, nodes, scope)

    def declared_around(self, lines: range) -> Iterator[tuple[bytes, int]]:
        """Name and line of the innermost entity at each line, or else of its constant. A constructor is its class."""
        starts, constructors = self.document.starts, self.rules.constructor.decode().split()
        entities = [it for it in self.document.entities if it.place[-1] not in constructors]
        entities = [it for it in entities if it.start < starts[lines.stop] and starts[lines.start] < it.end]
        places = {}
        bounds = starts[lines.start : lines.stop + 1] if lines else [starts[lines.start]] * 2
        for start, end in pairwise(bounds):
            if around := [it for it in entities if it.start < end and start < it.end]:
                places[around[-1].node.byte_range] = re.split("[.:]", around[-1].place[-1])[-1].encode()
            elif assigned := _ASSIGNED.match(self.text, start, end):
                places[start, end] = assigned[1]
        for (start, end), name in places.items():
            symbols = (self.symbol_at(self.chain(node)) for node in self.occurrences(name, start, end))
            if symbol := next(filter(None, symbols), None):
                yield name, symbol.line

    def is_private(self, offset: int) -> bool:
        """Whether other files cannot see what the top-level statement at the offset declares."""
        statement = self.root.first_child_for_byte(offset)
        hidden = statement and re.compile(self.rules.private).match(self.text, statement.start_byte)
        return bool(hidden) and not self.path.endswith(self.rules.included)

    def class_at(self, node: Node) -> Symbol:
        """The class whose members the node holds."""
        name = field(node, "name")
        name = name and (field(name, "name") or name)
        found = name and self.symbol_at(self.chain(name))
        return found or Symbol(self, b"", SymbolKind.CLASS, (node,), None)

    def abstract_members(self, body: Node) -> list[Symbol]:
        if body not in self._abstract:
            start = self.text.rfind(b"\n", 0, body.start_byte) + 1
            names = sorted(words(re.findall(self.rules.contract, self.text[start : body.end_byte])))
            symbols = (symbol for name in names for symbol in self.symbols(name, body))
            self._abstract[body] = [it for it in symbols if it.scope == body and it.is_abstract]
        return self._abstract[body]

    def use_at(self, chain: Chain) -> Use:
        rules, name = self.rules, name_of(chain[0])
        top = rules.generics.up(chain)
        key = rules.keys.up(chain)
        access = rules.members.up(chain[top:])
        qualifier = rules.qualifiers.first(chain[key or top + access]) if key or access else None
        while not (call := rules.callees.up(chain[top:])) and (
            step := rules.members.up(chain[top:]) or rules.generics.up(chain[top:])
        ):
            top += step
        return Use(name, chain, qualifier, bool(key), chain[top + call :] if call else [])

    def uses(self, name: bytes, start: int, end: int) -> Iterator[Use]:
        for node in self.occurrences(name, start, end):
            if node.id not in self._uses:
                self._uses[node.id] = self._find_use(self.chain(node))
            if use := self._uses[node.id]:
                yield use

    def _find_use(self, chain: Chain) -> Use | None:
        if self.import_at(chain[0].start_byte) or self.symbol_at(chain) or self._is_disabled(chain):
            return None
        use = self.use_at(chain)
        return use if use.is_key or not self.rules.labels.up(chain) else None

    def _is_disabled(self, chain: Chain) -> bool:
        disabled = self.rules.disabled
        return bool(disabled.text) and any(
            disabled.first(node) and child != field(node, "alternative") for child, node in pairwise(chain)
        )

    @lazy
    def imports(self) -> list[ImportedName]:
        found = []
        for match, binding in self.rules.imports(self.text):
            node = self.root.descendant_for_byte_range(match.start(), match.start() + 1)
            if node and node.start_byte == match.start() and not self._is_prose(node):
                end = match.end() if binding.name != b"default" else match.start()
                found.append(
                    ImportedName(self, binding, match.start(), end, next(self.scopes(self.chain(node))))
                )
        return found

    def _is_prose(self, node: Node) -> bool:
        return "comment" in node.type or "string_content" in node.type or node.type in self.rules.prose

    def imports_of(self, name: bytes, scope: Node, exported: bool) -> list[ImportedName]:
        same = self._imports_by_name.get(name, ())
        return [item for item in same if item.scope == scope and item.binding.exported == exported]

    @lazy
    def _imports_by_name(self) -> dict[bytes, list[ImportedName]]:
        by_name = defaultdict(list)
        for item in self.imports:
            by_name[item.binding.name].append(item)
        return by_name

    @lazy
    def is_dynamic(self) -> bool:
        """Whether the file may have names that it does not show."""
        return self.rules.says(self.rules.dynamic_module, self.text)

    def import_at(self, offset: int) -> bool:
        before = bisect_right(self._import_spans, (offset, len(self.text)))
        return before > 0 and offset < self._import_spans[before - 1][1]

    @lazy
    def _import_spans(self) -> list[tuple[int, int]]:
        return sorted({(item.start, item.end) for item in self.imports})
