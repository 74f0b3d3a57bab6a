"""What a language shows of a declaration besides its name and parameters, and of what a use needs from it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING

from tree_sitter import Node

from recuse.syntax.node_paths import NO_TYPES, NONE, NodePaths, NodeTypes

if TYPE_CHECKING:
    from recuse.syntax.symbols.outline import Outline, Symbol
    from recuse.syntax.symbols.signatures import Signature


class Literal(Enum):
    """The kinds of literal, each with the pattern of its text."""

    STRING = rb'"(?:[^"\\]|\\.)*"'
    CHARACTER = rb"'(?:[^'\\]|\\.)*'"
    INTEGER = rb"-?\d[\d_]*"
    FRACTION = rb"-?\d+\.\d*[1-9]\d*"
    BOOLEAN = rb"[Tt]rue|[Ff]alse"
    OTHER = rb"(?!)"  # stands for the values of well-known types that take none of the above


def literal_kind(text: bytes) -> Literal | None:
    return next((kind for kind in Literal if re.fullmatch(kind.value, text)), None)


def built_in_types(
    *, string: bytes, integer: bytes, fraction: bytes, boolean: bytes, other: bytes, character: bytes = b""
) -> dict[Literal, bytes]:
    """A table for `FactRules.types`. A fraction's type takes integers, and single quotes make a string by default."""
    return {
        Literal.STRING: string,
        Literal.CHARACTER: character or string,
        Literal.INTEGER: integer + b"|" + fraction,
        Literal.FRACTION: fraction,
        Literal.BOOLEAN: boolean,
        Literal.OTHER: other,
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class FactRules:
    """Each group of fields serves one demand of `checks/interfaces/demands`. A language fills in those that apply."""

    bodies: tuple[bytes, ...] = ()
    """Patterns like `ScopeRules.headers`, for the facts that are not on a declaration's own lines."""

    enforces_access: bool = False  # `private` and `protected` mean what they usually do
    sections: bytes = b""  # finds a line whose `public` or `private` applies to the members after it
    inherits_private: bool = False  # a subclass can use what is `private`
    is_hidden: Callable[[Symbol, Outline], bool] | None = None  # from that file, though it is not `private`

    static: bytes = b""  # the modifier without which a method needs an instance

    getters: NodePaths = NONE  # any end, if it is read without brackets
    setters: NodePaths = NONE  # any end, if such a member takes values; without one it is read-only
    private_setter: bytes = rb"(?!)"  # in a member that only its own class can assign to

    assigned: NodePaths = NONE  # what gets a new value
    constant: bytes = rb"(?!)"  # in the modifiers of what cannot
    frozen: bytes = rb"(?!)"  # in a decorator that makes all the fields of a class constant
    methods: NodeTypes = NO_TYPES  # may not give a constant its first value, unless named as the constructor
    sets_constants: NodePaths = NONE  # the body of a constructor that must assign each of those

    asynchronous: NodePaths = NONE  # any end, if a call of the function must be awaited
    awaited: NodePaths = NONE  # what is awaited
    awaits_within: NodePaths = (
        NONE  # any end, if all calls in it are awaited; any other call is then an error
    )
    tested: NodePaths = NONE  # what is taken as a truth value, or is an operand
    comparisons: NodeTypes = NO_TYPES  # have such operands, which may well be tuples
    opened: NodePaths = NONE  # what is looped over, indexed or entered, as no future can be
    needs_await: bool = False  # a call that is not awaited does nothing, and only a future can be awaited

    tuples: NodePaths = NONE  # the values of a tuple, or their types
    tuple_members: bytes = rb".*"  # matches the members that a tuple may have
    unpacked: NodePaths = NONE  # the value that is taken apart
    targets: NodePaths = NONE  # the variables that take it, from the same start
    unpacks_part: bool = False  # they may be fewer than the values

    fields: Callable[[Node], Signature | None] | None = None  # what a class with no constructor is made from
    adds_constructors: bytes = rb"(?!)"  # in the head of a class that has more than those it shows
    constructed: NodePaths = NONE  # the type of a value that is made without a call
    initializers: NodePaths = (
        NONE  # the brackets that make such values, from the same start; a name gives none
    )
    keyed: NodeTypes = NO_TYPES  # such brackets whose items go by name
    optional_keys: NodeTypes = NO_TYPES  # other brackets with such items, or with none, may leave out fields
    matching: NodeTypes = NO_TYPES  # such brackets that take a value apart, and to which no default applies
    required: NodePaths = NONE  # the names of the members that each new value must be given by key
    aliases: NodeTypes = NO_TYPES  # declare a type that is no class, and whose values can be made too

    typed_by_parameter: NodePaths = (
        NONE  # an argument, or the attributes, that are a literal of a parameter's type
    )
    anonymous: NodePaths = NONE  # the body of a class that is declared where it is made

    variants: NodePaths = NONE  # the names in an enum
    cases: NodePaths = NONE  # the labels of a switch, with its default
    exhaustive: NodePaths = NONE  # any end, if a value with no case is an error

    types: Mapping[Literal, bytes] = field(default_factory=dict)  # patterns of the types that take each kind
    repeated: bytes = rb"(?!)"  # finds the words of a method's head that an override must have too
    enforces_types: bool = True
    has_shorthands: bool = False  # one type has several spellings, as `[Int]` and `Array<Int>` are
    coerces: bool = False  # an argument of another built-in type may still be taken
    converts: bool = (
        False  # a variable may be copied or converted where a constructor or a type does not take it
    )

    @property
    def refuses_types(self) -> bool:
        """Whether a value of another built-in type is sure to be an error."""
        return self.enforces_types and not self.coerces

    def kinds_of(self, type_text: bytes) -> set[Literal]:
        """The kinds of value that a type takes; none if the type is not known."""
        return {kind for kind, types in self.types.items() if re.fullmatch(types, type_text.lstrip(b":"))}
