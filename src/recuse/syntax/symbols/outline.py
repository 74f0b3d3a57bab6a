"""The names of one file: where they occur, and what each occurrence is."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from tree_sitter import Node

from recuse.core.lazy import lazy
from recuse.syntax.document import Document
from recuse.syntax.node_paths import field
from recuse.syntax.symbols.names import Chain, Import, Symbol, Use, is_name, name_of
from recuse.syntax.symbols.scope_rules import Kind, ScopeRules
from recuse.syntax.tokens import words

_PROSE_TYPES = re.compile(r"comment|string_(content|fragment)|literal_content|heredoc|^text$")
_ASSIGNED = re.compile(rb"\s*+(?:\w++ )*?(\w++) ?[:=]")
_WRAPPERS = ("decorated_definition", "variable_declaration")


class Outline:
    """Nothing is worked out until a name is asked for."""

    def __init__(self, path: str, document: Document, dialect: ScopeRules) -> None:
        assert document.root
        self.path = path
        self.document = document
        self.dialect = dialect
        self.text = document.text
        self.root = document.root
        self._symbols: dict[tuple[bytes, int], list[Symbol]] = {}
        self._abstract: dict[Node, list[Symbol]] = {}

    def lines_between(self, start: int, end: int) -> bytes:
        stop = self.text.find(b"\n", max(start, end - 1))
        return self.text[self.text.rfind(b"\n", 0, start) + 1 : stop if stop >= 0 else None]

    def chain(self, node: Node) -> Chain:
        chain = [self.root]
        while chain[-1].id != node.id and (child := chain[-1].child_with_descendant(node)):
            chain.append(child)
        return chain[::-1]

    def scopes(self, chain: Chain) -> Iterator[Node]:
        """From the innermost to the root. Of a class, only the body is inside."""
        for child, node in pairwise(chain):
            if node.type in self.dialect.classes:
                if child == field(node, "body") or (not field(node, "body") and child == field(node, "type")):
                    yield node
            elif node.type in self.dialect.scopes:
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
                if node and is_name(node) and name_of(node) == name:
                    yield node

    def symbols(self, name: bytes, within: Node) -> list[Symbol]:
        """The declarations of the name at any depth in the node."""
        if (name, within.id) not in self._symbols:
            chains = map(self.chain, self.occurrences(name, *within.byte_range, unless_before=b"._"))
            self._symbols[name, within.id] = list(filter(None, map(self.symbol_at, chains)))
        return self._symbols[name, within.id]

    def symbol_at(self, chain: Chain) -> Symbol | None:
        top = 0
        while True:
            for kind, routes in self.dialect.declares.items():
                if height := routes.up(chain[top:]):
                    return self._symbol(kind, chain, top + height)
            if not (height := self.dialect.patterns.up(chain[top:])):
                return None
            top += height

    def _symbol(self, kind: Kind, chain: Chain, top: int) -> Symbol | None:
        classes, start = self.dialect.classes, chain[0].start_byte
        if self.import_at(start):
            return None
        if chain[top].type.endswith("_body"):
            top -= 1
        while chain[top].type.endswith("declarator") or (
            chain[top + 1 :][:1] and chain[top + 1].type in _WRAPPERS
        ):
            top += 1
        nodes = tuple(chain[: top + 1])
        outside = kind in (Kind.CLASS, Kind.FUNCTION, Kind.MEMBER)
        scopes = [scope for scope in self.scopes(chain) if not (outside and scope in nodes)] or [self.root]
        scope: Node | None = scopes[0]
        if kind is Kind.ATTRIBUTE:
            scope = next((node for node in chain if node.type in classes), None)
        elif kind is Kind.EXPORT or any(map(self.dialect.owners.first, nodes if outside else ())):
            scope = None
        elif kind is Kind.ENUMERATOR:
            scope = scopes[1]
        elif kind is Kind.MEMBER and scopes[0].type not in classes:
            scope = None
        elif kind is Kind.PARAMETER and (scopes[0] == self.root or scopes[0].type in classes):
            scope = None  # of a prototype
        elif kind is Kind.PARAMETER and (body := field(scopes[0], "body")) and body.start_byte < start:
            scope = None
        return Symbol(self, name_of(chain[0]), kind, nodes, scope)

    def declared_around(self, lines: range) -> Iterator[tuple[bytes, int]]:
        """Name and line of the innermost entity at each line, or else of its constant. A constructor is its class."""
        starts, constructors = self.document.starts, self.dialect.constructor.decode().split()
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
        hidden = statement and re.compile(self.dialect.private).match(self.text, statement.start_byte)
        return bool(hidden) and not self.path.endswith(self.dialect.included)

    def class_at(self, node: Node) -> Symbol:
        """The class whose members the node holds."""
        name = field(node, "name")
        name = name and (field(name, "name") or name)
        found = name and self.symbol_at(self.chain(name))
        return found or Symbol(self, b"", Kind.CLASS, (node,), None)

    def abstract_members(self, body: Node) -> list[Symbol]:
        if body not in self._abstract:
            start = self.text.rfind(b"\n", 0, body.start_byte) + 1
            names = sorted(words(re.findall(self.dialect.contract, self.text[start : body.end_byte])))
            symbols = (symbol for name in names for symbol in self.symbols(name, body))
            self._abstract[body] = [it for it in symbols if it.scope == body and it.is_abstract]
        return self._abstract[body]

    def use_at(self, chain: Chain) -> Use:
        dialect, name = self.dialect, name_of(chain[0])
        top = dialect.generics.up(chain)
        key = dialect.keys.up(chain)
        access = dialect.members.up(chain[top:])
        qualifier = dialect.qualifiers.first(chain[key or top + access]) if key or access else None
        while not (call := dialect.callees.up(chain[top:])) and (
            step := dialect.members.up(chain[top:]) or dialect.generics.up(chain[top:])
        ):
            top += step
        return Use(name, chain, qualifier, bool(key), chain[top + call :] if call else [])

    def uses(self, name: bytes, start: int, end: int) -> Iterator[Use]:
        for node in self.occurrences(name, start, end):
            chain = self.chain(node)
            if self.import_at(node.start_byte) or self.symbol_at(chain) or self._is_disabled(chain):
                continue
            use = self.use_at(chain)
            if use.is_key or not self.dialect.labels.up(chain):
                yield use

    def _is_disabled(self, chain: Chain) -> bool:
        disabled = self.dialect.disabled
        return any(
            disabled.first(node) and child != field(node, "alternative") for child, node in pairwise(chain)
        )

    @lazy
    def imports(self) -> list[Import]:
        found = []
        for match, binding in self.dialect.imports(self.text):
            node = self.root.descendant_for_byte_range(match.start(), match.start() + 1)
            if node and node.start_byte == match.start() and not _PROSE_TYPES.search(node.type):
                end = match.end() if binding.name != b"default" else match.start()
                found.append(Import(self, binding, match.start(), end, next(self.scopes(self.chain(node)))))
        return found

    def imports_of(self, name: bytes, scope: Node, exported: bool) -> list[Import]:
        same = self._imports_by_name.get(name, ())
        return [item for item in same if item.scope == scope and item.binding.exported == exported]

    @lazy
    def _imports_by_name(self) -> dict[bytes, list[Import]]:
        by_name = defaultdict(list)
        for item in self.imports:
            by_name[item.binding.name].append(item)
        return by_name

    @lazy
    def is_dynamic(self) -> bool:
        """Whether the file may have names that it does not show."""
        return self.dialect.says(self.dialect.dynamic_module, self.text)

    def import_at(self, offset: int) -> bool:
        before = bisect_right(self._import_spans, (offset, len(self.text)))
        return before > 0 and offset < self._import_spans[before - 1][1]

    @lazy
    def _import_spans(self) -> list[tuple[int, int]]:
        return sorted({(item.start, item.end) for item in self.imports})
