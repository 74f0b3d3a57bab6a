"""What must be said of a language so that its names can be resolved."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import accumulate
from typing import TYPE_CHECKING

from tree_sitter import Node

from recuse.syntax.node_paths import NO_TYPES, NONE, NodePaths, NodeTypes
from recuse.syntax.symbols.call_rules import CallRules
from recuse.syntax.symbols.facts import FactRules
from recuse.syntax.symbols.imports import ImportMatches
from recuse.syntax.symbols.load_rules import LoadRules
from recuse.syntax.symbols.modules import Extent, Finder, nowhere

if TYPE_CHECKING:
    from recuse.syntax.symbols.signatures import Arguments, Signature

NEVER = rb"(?!)"

BRACKETS = rb"\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)"
"""A parameter list, for a pattern in `ScopeRules.headers`."""

BLOCK = rb"(?:[^{}]++|\{" * 12 + NEVER + rb")*+\}" * 12  # after its opening brace

C_FILLER = rb"//.*+|/\*(?s:.*?)\*/|(\)(?! *+\w* ?class )[^\n(){};]*+\s*+\{)%b" % BLOCK
"""Comments and the bodies of functions, where braces enclose them."""

INTERFACES = rb"abstract [^;{]*+;|interface \w(?s:.*?)(?:\n\}|\Z)"

CONSTRUCTOR = (  # by its class's name
    rb"class (?:\w++::)*+(\w++)(?:.*+\s++(?!(?:export |default |abstract |final )*+class ))*?(?:public )?%b ?(%b)"
)

# A declaration in the manner of C is some words, and then the name.
_WORDS = rb"[\n{;][ \t]*+(?!return|else|new|throw|case|await|goto)(?:[\w<>\[\],.?:*&@]++[ \t]++(?![(={]))"
C_HEADERS = (
    _WORDS + rb"++[*&]*+(?:\w++::)*+(\w++)(?:<.{1,200}?>)? ?(%b|(?=\s*+[=;,\[{]))" % BRACKETS,
    rb"\n[ \t]*+(?:\w++::)*+(?!(?:if|for|foreach|while|switch|catch|using|lock)\b)(\w++)(%b)\s*+[{:]"
    % BRACKETS,
    rb"(?:class|struct|interface|enum|record|union) (\w++)((?: ?:| extends| implements)[^{;]*+|)",
    rb"abstract [^(;{]*?(\w++)(\()",
    rb"enum\b[^{;(]*+\{([^};]*+)()",
)


class SymbolKind(Enum):
    """The ways to declare a name."""

    CLASS = auto()  # anything with members
    FUNCTION = auto()
    VARIABLE = auto()  # stands for its type, or else its value
    LOCAL = auto()  # has no value of its own, like the variable of a loop
    PARAMETER = auto()
    MEMBER = auto()  # counts only directly in a class
    ATTRIBUTE = auto()  # a member, declared inside a method
    ENUMERATOR = auto()  # a member that is also seen around its class
    EXPORT = auto()  # seen only by other files


@dataclass(frozen=True, eq=False, kw_only=True)
class ScopeRules:
    """How a language declares, imports and uses names.

    A field of type `NodePaths` leads from a construct to the part that its comment names.
    """

    family: str  # languages of one family can use each other's names
    imports: Callable[[bytes], ImportMatches]  # each import in a text, with what it binds
    find_module: Finder  # the one that an import in a file names
    implied_module: Finder = nowhere  # one that a name in a file means with no import
    folder_module: Finder = nowhere  # one that is a member of a folder
    loading: LoadRules | None = None  # where a cycle of imports can fail
    import_root: Finder = nowhere  # where the path of an import starts, if no scope has its first name
    shares: Extent = Extent.FILE  # how far a top-level name is seen with no import
    headers: tuple[bytes, ...]
    """Patterns that find declarations without parsing. Each has two groups: names, and their signature.

    They choose what is worth parsing, so they may match too much.
    """

    filler: bytes = NEVER  # what is cut out before `headers` are looked for, but for its first group
    seam: bytes = b"\n}\n"  # parts a file into pieces that can be scanned alone
    inner_headers: tuple[bytes, ...] = ()  # are looked for in the whole text

    fields: Mapping[str, NodePaths] = field(default_factory=dict)  # `body`, `type` or `value`, if it has none
    signatures: Callable[[Node], list[Signature]] | None = None  # of a function, or a class's constructors
    arguments: Callable[[Node], Arguments] | None = None  # both are for grammars without the usual fields

    calls: CallRules = field(default_factory=CallRules)
    facts: FactRules = field(default_factory=FactRules)

    names: NodeTypes = NO_TYPES  # are names, as is each identifier, `this`, `self` and `super`
    member_names: NodeTypes = NO_TYPES  # never name a variable
    dotted_names: NodeTypes = NO_TYPES  # hold all the names of a qualifier, side by side
    shorthands: NodeTypes = NO_TYPES  # such a name, or one directly in it, is a key and a value at once
    prose: NodeTypes = NO_TYPES  # text in which no import starts, besides comments and `string_content`

    declares: Mapping[SymbolKind, NodePaths]  # the declared name, or a pattern
    patterns: NodePaths = NONE  # the names and patterns inside a pattern
    own_values: NodeTypes = NO_TYPES  # a declared name that is also its value
    declarators: NodeTypes = NO_TYPES  # their last part after the name is the value, if no field has that
    imported_self: NodePaths = NONE  # what imports the module that is named before a list, as in `io::{self}`
    classes: set[str]  # node types that hold members
    scopes: set[str]  # other node types that hold names
    open_scopes: set[str] | frozenset[str] = frozenset()  # those whose members need no qualifier in methods
    inline_module: str = ""  # the type in which `super` is the file around it
    wrappers: tuple[str, ...] = ()  # types that are part of the declaration inside them
    owners: NodePaths = NONE  # the type that gets members from outside its body
    extensions: NodePaths = NONE  # any end, if what it declares may be a member of any type
    receivers: NodePaths = NONE  # any end, if the code in it may see the members of an unknown object
    bases: NodePaths = NONE  # what a class inherits from
    abstract: NodePaths = NONE  # any end, if subclasses must define the member

    members: NodePaths  # the name after a qualifier
    keys: NodePaths = NONE  # a field's name in a literal
    computed_keys: NodePaths = NONE  # such a key that is an expression after all
    qualifiers: NodePaths  # the qualifier of a member, or the type of a key
    generics: NodePaths = NONE  # the name before type arguments
    labels: NodePaths = NONE  # a name that refers to nothing in scope
    macro_tokens: NodePaths = NONE  # such a name that may be a variable after all
    macro_brackets: NodeTypes = NO_TYPES  # hold such tokens
    macro_bodies: NodeTypes = NO_TYPES  # code that is all one token
    disabled: NodePaths = NONE  # any end, if only its alternative is compiled
    callees: NodePaths  # what is called
    unpacked: NodePaths = NONE  # a call whose results are assigned one by one
    stands_for: NodePaths  # the part of an expression or type that has the same members
    expects_raise: Mapping[str, NodePaths] = field(default_factory=dict)
    """The code that a test expects to raise the error of a `missing` name, or of wrong `arguments`.

    Where the compiler refuses such code, as in Java, no test can expect that.
    """

    this: bytes = b""  # words for the enclosing class
    super: bytes = b""  # words for its bases
    constructor: bytes = b""  # its name, where that is not the name of the class
    ambient: bytes = b""  # words that the language itself declares
    default_imports: bytes = b""  # namespaces that every file imports whole
    plain_decorators: bytes = b""  # those that leave a function's parameters as they are
    plain_bases: bytes = b""  # classes from elsewhere that have no members to speak of

    namespace: bytes = NEVER  # finds the name of the file's namespace
    private: bytes = NEVER  # begins a statement that other files do not see
    included: tuple[str, ...] = ()  # suffixes of files in which nothing is private
    fragments: tuple[str, ...] = ()  # suffixes of such files that are not parsed
    peers: tuple[str, ...] = ()  # suffixes of files in other languages, which offer the class of their name
    abstract_class: bytes = rb"\b(?:abstract|interface|trait|module)\b"  # before its name
    expects_error: bytes = NEVER  # in a line that tells the compiler to expect an error in the next
    dynamic_class: bytes = NEVER  # in the text of a class that makes members at run time
    dynamic_module: bytes = NEVER  # the same for a file
    contract: bytes = NEVER  # finds the text that may declare abstract members
    method_names: bytes = NEVER  # finds those of methods that are declared outside their type
    extension: bytes = b""  # in the text of a file that may give methods to any class

    dollar_names: bool = False  # `$` is a letter in a name
    class_is_block: bool = False  # the statements directly in a class see its members
    nested_namespaces: bool = False  # code sees the namespaces around its own
    chained_namespaces: bool = False  # each that a file declares is inside the one before
    open_world: bool = False  # a name may be declared where no scope or import leads
    narrow_overrides: bool = False  # an override may take fewer parameters
    overloads: bool = False  # a method does not hide those of the bases
    methods_apart: bool = False  # a field cannot stand in for a method of its name
    variables_apart: bool = False  # nor can a local variable
    scattered: bool = False  # other files can add members to a class
    structural: bool = False  # a type implements an interface without naming it
    typed: bool = False  # an override must take exactly the same parameters
    exact_types: bool = False  # an argument is seldom converted to the type of its parameter
    imports_need_use: bool = False  # an unused one is an error
    extra_arguments: bool = False  # are ignored
    missing_arguments: bool = False  # are undefined, which is no error
    hash_arguments: bool = False  # keywords that no parameter takes become one argument

    def namespaces(self, text: bytes) -> list[str]:
        """Those that the text declares, with dots between their parts; or else the empty one."""
        names = re.findall(self.namespace, text) if self.namespace is not NEVER else []
        if self.chained_namespaces:
            names = list(accumulate(names, lambda outer, inner: outer + b"." + inner))[::-1]
        return [name.decode().replace("\\", ".") for name in names] or [""]

    def part(self, node: Node, *names: str) -> Node | None:
        """The child in the first of these fields that the node has."""
        for name in names:
            paths = self.fields.get(name)
            if child := paths.first(node) if paths else node.child_by_field_name(name):
                return child
        return None

    def is_name(self, node: Node) -> bool:
        if node.named_child_count:
            return False
        kind = node.type
        return "identifier" in kind or kind in self.names or kind in ("this", "self", "super")

    def says(self, pattern: bytes, text: bytes) -> bool:
        return pattern is not NEVER and bool(re.search(pattern, text))
