"""How a language says what may not be defined twice in one scope or one package.

A scope is any node of the syntax tree, and its members are its children. So the branches of an `if` or an
`#ifdef` are scopes of their own. `node_paths` explains the paths that lead from a member to its parts.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from recuse.syntax.node_paths import NO_TYPES, NONE, NodePaths, NodeTypes

TYPE_NAMES = rb"(?:class|interface|enum|struct|record|trait|\nfunction) (\w+)"


class Definition(NamedTuple):
    key: tuple[bytes, ...]  # two in one scope clash where this is equal, and not empty
    name: bytes
    noun: str
    start: int  # byte offsets
    end: int
    origin: bytes | None = None  # a repeat with the same one is harmless
    certain: bool = True
    decorators: tuple[bytes, ...] = ()
    is_free: bool = False  # from a `reader`: its position among its neighbours has no meaning


@dataclass(frozen=True)
class Form:
    """One kind of member. Where several paths are given, spaces part them."""

    noun: str
    names: str = "name"  # paths; the first that leads anywhere counts
    space: str = ""  # equal names clash only within one space
    variant: str = ""  # paths to what tells overloads apart
    origin: str = ""  # paths; a repeat is harmless where they lead to equal text
    needs: str = ""  # a path that must lead somewhere
    unless: str = ""  # a path that must not
    part: bytes = b""  # a pattern whose group picks the name out of a longer text
    certain: bool = True


@dataclass(frozen=True)
class Forms:
    members: dict[str, Form]  # by node type
    wrappers: dict[str, str] = field(default_factory=dict)  # types that are no scope, with a variant's paths
    shared_block: NodePaths = NONE  # any end, if the node is no scope either, as Terraform's `locals`
    parameters: NodeTypes = NO_TYPES  # their names tell no variant apart, as with any type `*parameter`
    repeatable: tuple[bytes, ...] = (b"_",)  # names
    divider: str = ""  # a type whose later siblings are in a scope of their own
    bare_keys: bool = False  # a name means the same with quotes as without
    rebinds: bool = False  # a definition is a statement, which may build on an earlier one
    sequential: tuple[str, ...] = ()  # types in whose body such a statement may well be meant again
    classes: NodeTypes = NO_TYPES  # types in whose body a variable is a definition, as at the top of a file
    aliasing: tuple[bytes, ...] = ()  # modules that offer what others define
    decorators: NodePaths = NONE  # from what is around a definition
    meant_again: bytes = b""  # begins a decorator that allows another definition
    condition: bytes = b""  # begins an attached node that compiles the next member only sometimes
    defined_in: Callable[[Node], Iterable[Definition]] = lambda scope: ()  # besides, where paths cannot tell
    may_coexist: Callable[[bytes, list[Definition]], bool] | None = None  # from the text; makes it uncertain


class PackageRules(NamedTuple):
    """How the files of one folder share their names."""

    declared: bytes  # a quick guess at the names that a file defines: the words in the pattern's groups
    nouns: tuple[str, ...]  # of the forms that are shared
    certain: bool = True
    build_conditions: Callable[[str, bytes], set[bytes | str] | None] = lambda path, text: set()
    """From a file's path and text. None if it is never built."""
    removes: Callable[[bytes, Definition], bool] | None = None
    """Whether a file's text takes a definition away again, so that another file may repeat it."""


def each(kinds: str, form: Form) -> dict[str, Form]:
    return dict.fromkeys(kinds.split(), form)


def through(kinds: str) -> dict[str, str]:
    return dict.fromkeys(kinds.split(), "")


KEY = Form("key", "key")
CASE = Form("case", "value", "case")
TYPE = Form("type", space="type")
