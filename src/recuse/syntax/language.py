"""`Language`: all that a file in `languages/` can say about a language.

Its tree-sitter query marks nodes with these captures:

    @entity, @name   a named place that code can be in; several names are joined
    @comment         prose, whose wrapping means nothing
    @string          text in which every byte counts
    @text            words, where it counts whether a space parts them
    @block           one level of nesting
    @layout          punctuation that formatters add and remove
    @tuple           brackets in which a trailing comma has a meaning
"""

import importlib
import re
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cache
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node

from recuse.syntax.definition_forms import Forms, PackageRules
from recuse.syntax.node_paths import NONE, NodePaths
from recuse.syntax.symbols.scope_rules import NEVER, ScopeRules

# The usual patterns for `Language.comments`.
SLASHES = rb"//.*|/\*(?s:.*?)\*/"
HASH = rb"(?<!\S)#.*"
TAGS = rb"<!--(?s:.*?)-->|\{#(?s:.*?)#\}|(?<!\S)(?:%b)" % SLASHES

_STATEMENT = re.compile(r"(?!import|future|export|pass|empty|return|break|continue|nonlocal)\w+_statement")
_BLOCKS = ("block", "statement_list", "statement_block", "compound_statement", "constructor_body")
_VARIABLE = re.compile(r"(?:\w*var\w*_|lexical_|let_)?declaration")


class ParseError(NamedTuple):
    line: int  # from 0
    message: str


@dataclass(frozen=True, kw_only=True)
class FreeOrder:
    """The nodes whose order among their neighbours has no meaning, besides entities. Spaces part node types."""

    imports: str = ""
    import_text: bytes = NEVER  # begins an import that has no node type of its own
    members: Mapping[str, str] = field(default_factory=dict)  # for a node type, the types of such children
    wrappers: str = ""  # types that are as free as what they hold
    names: NodePaths = NONE  # each name in a list of imports or exports that commas part
    array_item: str = ""  # an entity whose order counts after all


def _is_usual_statement(node: Node) -> bool:
    """By the names that most grammars give their nodes."""
    is_local = node.parent and node.parent.type in _BLOCKS and _VARIABLE.fullmatch(node.type)
    return bool(is_local or _STATEMENT.fullmatch(node.type))


@dataclass(frozen=True, eq=False)
class Language:
    """Only a name and files are needed. Each other field makes more checks possible, or them more exact."""

    name: str
    files: str  # suffixes and whole names
    _: KW_ONLY
    also: str = ""  # files in the language that its grammar does not read, and interpreters after a !
    comments: bytes = SLASHES  # finds them where there is no syntax tree
    checklist: str = ""  # for a review; names a file in court/prompts/dimensions
    embeds: str = ""  # the family of the scripts in its files

    grammar: str = ""  # `module` or `module:function`, without `tree_sitter_`
    query: str = ""
    attached: tuple[str, ...] = ()  # node types that belong to the entity after them, as decorators do
    is_statement: Callable[[Node], bool] = _is_usual_statement  # whether a second copy would be run too
    order: FreeOrder = field(default_factory=FreeOrder)
    forms: Forms | None = None  # what may not be defined twice in one scope
    package: PackageRules | None = None  # nor in two files of one folder
    scopes: ScopeRules | None = None  # how names are resolved
    strict_parser: Callable[[bytes], ParseError | None] | None = None  # may refuse valid dialects too

    program: bool = True  # not data, markup or prose
    data: bool = False  # entities are keys
    prose: bool = False  # nothing in it is run
    indented: bool = False  # indentation has a meaning
    spaced: bool = False  # it counts whether a space parts two tokens
    lined: bool = False  # it counts where a line starts
    tabbed: bool = False  # it counts whether a line starts with a tab
    bracketed: bool = False  # it has no grammar, but its brackets come in pairs
    flat_sections: bool = False  # keys are not indented under their `[header]`
    either_quote: bool = False  # ' and " delimit the same string
    optional_semicolon: bool = False
    no_trailing_comma: bool = False  # none may end a list
    macros: bool = False  # they are not expanded, so the parser finds errors in valid code
    backticks: bool = False  # run a shell command

    @property
    def has_blocks(self) -> bool:
        """Whether its query marks them. If not, they are told by indentation."""
        return "@block" in self.query

    @property
    def is_plain(self) -> bool:
        """Whether nothing is known of its layout."""
        return self.indented and self.spaced and self.lined


def named(*kinds: str) -> str:
    """A query for entities of these node types, each called by its field `name`."""
    return "".join(f"({kind} name: (_) @name) @entity\n" for kind in kinds)


def captured(capture: str, *kinds: str) -> str:
    """A query that gives one capture to each node of these types."""
    return "".join(f"({kind}) @{capture}\n" for kind in kinds)


@cache
def grammar(language: Language) -> tree_sitter.Language:
    """Loaded on first use."""
    module, _, function = language.grammar.partition(":")
    return tree_sitter.Language(
        getattr(importlib.import_module(f"tree_sitter_{module}"), function or "language")()
    )


@cache
def query(language: Language, source: str) -> tree_sitter.Query:
    """The compiled query. That is done on first use, which takes a quarter of a second for the largest grammar."""
    return tree_sitter.Query(grammar(language), source)
