"""One occurrence of a name in one tree, and what it needs of its declaration."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from recuse.checks.interfaces.calls import Call, Callee
from recuse.checks.interfaces.lookup import UNKNOWN, Found
from recuse.checks.interfaces.resolver import Resolver
from recuse.core.lazy import lazy
from recuse.syntax.symbols.outline import Chain, Outline, Symbol


class Demand(NamedTuple):
    declaration: Symbol
    unmet: str = ""  # ends the sentence "After their change, our ..."; empty if the demand is met
    sure: bool = True
    at: Node | None = None  # where it is made, if not at the name


class Site:
    """Nothing is resolved until a reader asks."""

    def __init__(self, resolver: Resolver, outline: Outline, node: Node) -> None:
        self.resolver = resolver
        self.outline = outline
        self.node = node
        self.facts = outline.rules.facts
        self.use = outline.use_at(outline.chain(node))

    @lazy
    def is_use(self) -> bool:
        """Whether the name refers to something, and is no declaration, import or label."""
        return any(self.outline.uses(self.use.name, self.node.start_byte, self.node.end_byte))

    @lazy
    def found(self) -> Found:
        found = self.resolver.meaning(self.outline, self.use) if self.is_use else None
        return self.resolver.behind(found) if found else UNKNOWN

    @lazy
    def call(self) -> Call | None:
        return Call(self.resolver, self.outline, self.use, self.found) if self.use.call else None

    @property
    def callees(self) -> list[Callee]:
        """The overloads that take the call's arguments."""
        return self.call.fitting if self.call else []

    @property
    def is_sure(self) -> bool:
        return self.call.sure if self.call else self.found.sure

    @lazy
    def whole(self) -> Chain:
        """The chain from the name with its qualifier and type arguments."""
        chain, rules = self.use.chain, self.outline.rules
        while step := rules.members.up(chain) or rules.generics.up(chain) or chain[1].type == "generic_type":
            chain = chain[step:]
        return chain


Reader = Callable[[Site], Iterator[Demand]]
"""Lists the demands of one kind. It lists none where it cannot tell whether they are met."""


def text(code: bytes | None) -> str:
    return (code or b"").decode(errors="replace")
