"""`Language`: all that a file in `languages/` can say about a language.

Its tree-sitter query marks nodes with these captures:

    @entity, @name   a named place that code can be in; several names are joined
    @comment         prose, whose wrapping means nothing
    @string          text in which every byte counts
    @quoted          a string with its quotes, whose kind counts only around an escape or another quote
    @verbatim        lines in which every byte counts, but for the indentation that they share
    @directive       the same, in a comment that a tool reads
    @text            words, with the spaces between them
    @mark, @mark_end a node whose start, or end, has a meaning that its tokens do not show
    @block           one level of nesting
    @layout          punctuation that formatters add and remove
    @tuple           brackets in which a trailing comma has a meaning
"""

import importlib
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cache, partial
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node

from recuse.syntax.definition_forms import Definition, Forms, PackageRules
from recuse.syntax.node_paths import NONE, NodePaths, NodeTypes
from recuse.syntax.node_roles import BLOCK, NodeRoles
from recuse.syntax.scripts import Script
from recuse.syntax.styles import Style
from recuse.syntax.symbols.scope_rules import NEVER, ScopeRules

# The usual patterns for `Language.comments`.
STARS = rb"/\*(?s:.*?)(?:\*/|\Z)"
SLASHES = rb"//.*|" + STARS
HASH = rb"(?<!\S)#.*"
XML_COMMENT = rb"<!--(?s:.*?)(?:-->|\Z)"
TAGS = rb"%b|\{#(?:[^{]|\{(?!#))*?#\}|(?<!\S)(?:%b)" % (XML_COMMENT, SLASHES)
NESTED = rb"//.*|/\*(?:%b|(?!\*/)[\s\S])*+(?:\*/|\Z)" % STARS

# For `Language.strings`.
QUOTES = rb'"""(?s:.*?)"""|(?<!\\)"(?:[^"\\\n]|\\.)*+"|(?<![\w\\])\'(?:[^\'\\\n]|\\.)*+\''
TEMPLATES = (  # they may hold `${f("a")}` or `\(f("a"))`
    rb'"""(?s:.*?)"""|' + rb"\'\'\'(?s:.*?)\'\'\'|"
    rb"""(?<!\\)(?P<quote>["'])(?:\$\{[^{}\n]*+\}|\\\((?:[^()\n]|\([^()\n]*+\))*+\)|\\.|(?!(?P=quote)).)*+(?P=quote)"""
)
HEREDOC = rb"""(?<!<)<<[-~]?[ \t]*["'\\]?(?P<word>[A-Za-z_]\w*+).*\n(?s:.*?)(?:(?m:^)[ \t]*(?P=word)\b|\Z)"""

# For `Language.marks`: a jump with no value, and a macro's parameters and the end of a preprocessor's line.
BARE_JUMP = (
    rb"(?:return|yield|throw|raise|break|continue)\b(?=[ \t]*+(?:[;}#\r\n]|//|/\*.*\*/\s*\n|/\*(?!.*\*/)|\Z))"
)
MACROS = rb"#[ \t]*define[ \t]+\w+(?=\()", rb"#[ \t]*(?:define|undef|if|elif|pragma)(?:\\\r?\n|[^\r\n])*+"

# Comments that tools read in any language. Each language adds its own.
_FOR_A_TOOL = rb"""[ \t]*+(?x:
    (?i:no(?:qa|sec|lint|sonar|inspection|semgrep)) | -\*- | vim?: | (?:en)?coding[:=] | fmt:
  | (?:eslint|tslint|jshint|biome|oxlint|deno|stylelint|prettier|markdownlint|swiftlint|ktlint|tflint)
    [-: ](?:disable|enable|ignore|env|lint|fmt)
  | (?:clang-format|istanbul|[cv]8|shellcheck|yamllint)[ ](?:on|off|ignore|disable|enable|source|shell)
  | (?:pragma|lint|renovate|checkov|tfsec|yaml-language-server|@formatter):
).*"""
# Each choice begins with a plain character, to which a search can skip. That makes it ten times as quick.
DIRECTIVES = rb"#(?<![\s\S]#)!.*|" + b"|".join(
    opener + _FOR_A_TOOL for opener in (b"#", b"//", rb"/\*+", b"<!--", b"--", b";")
)

_CAPSULE_NAME = b"tree_sitter.Language"  # must outlive the capsules
_STATEMENT = re.compile(r"(?!empty|return|break|continue)\w+_statement")
_VARIABLE = re.compile(r"(?:\w*var\w*_)?declaration")


class ParseError(NamedTuple):
    line: int  # from 0
    message: str


def error_at(text: bytes, offset: int, message: str) -> ParseError:
    return ParseError(text.count(b"\n", 0, offset), message)


@dataclass(frozen=True, kw_only=True)
class FreeOrder:
    """The nodes whose order among their neighbours has no meaning, besides entities. Spaces part node types."""

    imports: str = ""
    import_text: bytes = NEVER  # begins an import that has no node type of its own
    members: Mapping[str, str] = field(default_factory=dict)  # for a node type, the types of such children
    wrappers: str = ""  # types that are as free as what they hold
    names: NodePaths = NONE  # each name in a list of imports or exports that commas part
    entry_point: bytes = b""  # in a file that runs from the top down, the line that starts the program
    effects: bytes = rb"import .*\*"  # begins a line that does more than bind the names that it shows
    implicit: bytes = NEVER  # begins an import or a definition that acts on code which does not name it
    keyed: str = ""  # arguments and attributes that go by name, and so may be in any order within their owner
    grouped: str = ""  # declarations that share a keyword, as in Go's `var (...)`. Two sides may each add one
    positional: bytes = NEVER  # in such a group, says that positions count after all
    sets: str = ""  # matches `TYPE PLACE` of a list whose items are known by their names alone
    array_item: str = ""  # an entity whose order counts after all
    body: str = ""  # a type that only lists its owner's parts. Those of them that are not free are statements
    is_member: Callable[[Node], bool] | None = (
        None  # instead of `members` and all entities, where types cannot tell
    )
    top_down: bool = (
        False  # a name is known only below its definition, so additions may mix but nothing may move
    )


def usual_statement(
    blocks: NodeTypes = BLOCK, variables: str = "", besides: str = ""
) -> Callable[[Node], bool]:
    """For `Language.is_statement`: by the names that most grammars give their nodes, besides some that run nothing.

    The declaration of a variable counts directly in a block. `variables` are those with an unusual name.
    """
    return partial(_is_usual_statement, blocks, NodeTypes(variables), NodeTypes(besides))


def _is_usual_statement(blocks: NodeTypes, variables: NodeTypes, others: NodeTypes, node: Node) -> bool:
    kind = node.type
    is_local = node.parent and node.parent.type in blocks and (kind in variables or _VARIABLE.fullmatch(kind))
    return bool(is_local or _STATEMENT.fullmatch(kind)) and kind not in others


_USUAL_STATEMENT = usual_statement()


def child_of(blocks: str, besides: str) -> Callable[[Node], bool]:
    """For `Language.is_statement`: whether a node is directly in one of these types, and is none of those."""
    return partial(_is_child, NodeTypes(blocks), NodeTypes(besides))


def _is_child(parents: NodeTypes, others: NodeTypes, node: Node) -> bool:
    return bool(node.parent and node.parent.type in parents) and node.type not in others


@dataclass(frozen=True, eq=False)
class Language:
    """Only a name and files are needed. Each other field makes more checks possible, or them more exact."""

    name: str
    files: str  # suffixes, whole names, and `Name.*` for a name with any unknown suffix
    _: KW_ONLY
    also: str = ""  # files in the language that its grammar does not read, and interpreters after a !
    claims: Mapping[str, bytes] = field(
        default_factory=dict
    )  # another's suffix, and what shows a file is ours
    comments: bytes = SLASHES  # finds them where there is no syntax tree
    strings: bytes = QUOTES  # likewise
    verbatim: bytes = b""  # likewise
    text: bytes = b""  # likewise
    directives: bytes = b""  # the parts of comments that are code, besides `DIRECTIVES`
    marks: tuple[bytes, ...] = ()  # each match that starts in code ends where a `@mark` would start
    checklist: str = ""  # for a review; names a file in court/prompts/dimensions
    embeds: str = ""  # the family of the scripts in its files
    script: Callable[[bytes], Script | None] | None = None  # takes them out, so that their names are checked

    grammar: str = ""  # `module` or `module:function`, without `tree_sitter_`
    query: str = ""
    partial_grammar: bool = False  # it misreads some valid code, so the patterns above are used with it too
    attached: tuple[str, ...] = ()  # node types that belong to the entity after them, as decorators do
    attached_text: bytes = b""  # begins such a node that has no type of its own
    simplified: Callable[[bytes], bytes] | None = (
        None  # a text of the same length that the grammar reads better
    )
    is_statement: Callable[[Node], bool] = _USUAL_STATEMENT  # whether a second copy would be run too
    roles: NodeRoles = field(default_factory=NodeRoles)
    order: FreeOrder = field(default_factory=FreeOrder)
    forms: Forms | None = None  # what may not be defined twice in one scope
    reader: Callable[[bytes], Iterable[Definition]] | None = None  # finds definitions with no grammar
    package: PackageRules | None = None  # nor in two files of one folder
    scopes: ScopeRules | None = None  # how names are resolved
    strict_parser: Callable[[bytes], ParseError | None] | None = None  # may refuse valid dialects too
    styles: tuple[Style, ...] = ()  # the habits of its formatters, which a merged text keeps

    program: bool = True  # not data, markup or prose
    data: bool = False  # entities are keys
    prose: bool = False  # nothing in it is run
    indented: bool = False  # indentation has a meaning
    spaced: bool = False  # it counts whether a space parts two tokens
    lined: bool = False  # it counts where a line starts
    exact: bool = False  # every space and blank line counts; set the three above too
    line_ends: bool = False  # CRLF is not LF
    line_statements: bool = (
        False  # a line's end can end a statement that the next line could have gone on with
    )
    bracketed: bool = False  # its brackets come in pairs, which is checked where no grammar can be trusted
    flat_sections: bool = False  # keys are not indented under their `[header]`
    either_quote: bool = False  # ' and " delimit the same string
    optional_semicolon: bool = False
    no_trailing_comma: bool = False  # none may end a list
    macros: bool = False  # they are not expanded, so the parser finds errors in valid code
    backticks: bool = False  # run a shell command
    raise_is_call: bool = False  # `raise` throws, though it is no keyword of the grammar

    def is_attached(self, node: Node) -> bool:
        """Whether the node belongs to the entity after it."""
        by_text = self.attached_text and re.match(self.attached_text, node.text or b"")
        return bool(by_text) or node.type in self.attached

    @property
    def has_blocks(self) -> bool:
        """Whether its query marks them. If not, they are told by indentation."""
        return "@block" in self.query

    @property
    def is_lexed(self) -> bool:
        """Whether its comments and strings are always found by patterns."""
        return not self.grammar or self.partial_grammar

    @property
    def is_plain(self) -> bool:
        """Whether little or nothing is known of its layout."""
        return self.indented and self.spaced and self.lined


strict = partial(Language, indented=True, spaced=True, lined=True, exact=True, line_ends=True)
"""A language in which no layout is known to be ignored."""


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
    pointer = getattr(importlib.import_module(f"tree_sitter_{module}"), function or "language")()
    return tree_sitter.Language(_capsule(pointer) if isinstance(pointer, int) else pointer)


def _capsule(address: int) -> object:
    """Older wheels give a bare address, which tree-sitter deprecates."""
    import ctypes

    make = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
    return make(("PyCapsule_New", ctypes.pythonapi))(address, _CAPSULE_NAME, None)


@cache
def query(language: Language, source: str) -> tree_sitter.Query:
    """The compiled query. That is done on first use, which takes a quarter of a second for the largest grammar."""
    return tree_sitter.Query(grammar(language), source)
