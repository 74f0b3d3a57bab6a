"""Ruby."""

import re
from os import fsdecode

from recuse.syntax.definition_forms import KEY, Form, Forms
from recuse.syntax.language import HASH, FreeOrder, Language, captured, child_of, named
from recuse.syntax.node_paths import NodePaths, NodeTypes
from recuse.syntax.symbols.call_rules import CallRules
from recuse.syntax.symbols.facts import FactRules
from recuse.syntax.symbols.imports import Binding, ImportMatches
from recuse.syntax.symbols.modules import Extent, on_search_path
from recuse.syntax.symbols.scope_rules import BRACKETS, CONSTRUCTOR, ScopeRules, SymbolKind

_QUERY = (
    named("method", "singleton_method", "class", "module")
    + "(call arguments: (argument_list . (string) @name) block: (do_block)) @entity\n"
    + captured("comment", "comment")
    + captured("string", "string_content", "heredoc_content", "escape_sequence")
    + captured("verbatim", "uninterpreted")
    + r"""
    (escape_sequence) @mark
    ((argument_list) @mark (#has? @mark "^[^(]"))
    (if_modifier "if" @mark) (unless_modifier "unless" @mark)
    (while_modifier "while" @mark) (until_modifier "until" @mark) (rescue_modifier "rescue" @mark)
    """
)

_FORMS = Forms(
    {
        "method": Form("method"),
        "singleton_method": Form("method", variant="object"),
        "assignment": Form("constant", "left/?constant"),
        "pair": KEY,
    },
    rebinds=True,
    sequential=("method", "singleton_method", "do_block", "lambda"),
)

_ORDER = FreeOrder(
    keyed="pair",
    members={"program": "assignment", "hash": "pair"},
    import_text=rb"require(?:_relative)? |autoload |gem ",
)


def _imports(text: bytes) -> ImportMatches:
    for match in re.finditer(rb"require(_relative)?[ (]+['\"]([^#\n]+?)['\"]", text):
        yield match, Binding(b"", f"{'./' if match[1] else ''}{fsdecode(match[2]).removesuffix('.rb')}.rb")


def _raises(errors: str) -> NodePaths:
    error = rf"[(\s]\s*(?:::)?(?:{errors}|StandardError|Exception)\b"
    return NodePaths(rf"""
        call/^assert_raises?(?:{error}|\s*(?:\{{|do\b))/block
        call/^expect\b.*(?:\}}|end)\s*\.to[(\s]\s*raise_(?:error|exception)(?:{error}|\)?$)/receiver/block
    """)


_FACTS = FactRules(
    enforces_access=True, sections=rb"\n[ \t]*+(public|protected|private)[ \t]*+(?=\n)", inherits_private=True
)

_CALL_RULES = CallRules(
    not_passed=NodeTypes("block_parameter block_argument"),
    spreads=NodeTypes("""splat_parameter hash_splat_parameter hash_splat_nil forward_parameter
        splat_argument hash_splat_argument forward_argument"""),
    forwards=NodeTypes("forward_parameter"),
    keyword_parameters=NodeTypes("keyword_parameter"),
    labelled=NodeTypes("pair"),
)

_SCOPES = ScopeRules(
    family="Ruby",
    imports=_imports,
    find_module=on_search_path("Ruby"),
    shares=Extent.PROGRAM,
    headers=(
        CONSTRUCTOR % (b"def initialize", BRACKETS),
        rb"[\n;][ \t]*+(?:\w+ )?(?:def (?:self\.)?|(?:class|module) (?:\w+::)*)"
        rb"(?!initialize)(\w++)[?!=]?(%b|.*)" % BRACKETS,
        rb"\n[ \t]*+([A-Z]\w*+(?= *=)|(?:attr_|alias|delegate|def_delegator).*)()",
    ),
    calls=_CALL_RULES,
    facts=_FACTS,
    names=NodeTypes("constant simple_symbol"),
    member_names=NodeTypes("simple_symbol hash_key_symbol bare_symbol delimited_symbol symbol_array"),
    prose=NodeTypes("heredoc_beginning heredoc_body heredoc_content heredoc_end"),
    declares={
        SymbolKind.CLASS: NodePaths("class,module/name class,module/name/name"),
        SymbolKind.FUNCTION: NodePaths("method,singleton_method/name"),
        SymbolKind.ATTRIBUTE: NodePaths(
            r"""setter/name alias/name
            call/^(attr|alias|de[fl]|scope|has_|belongs|\w*_(accessor|reader|attribute))/arguments/simple_symbol"""
        ),
        SymbolKind.VARIABLE: NodePaths("assignment,operator_assignment/left"),
        SymbolKind.LOCAL: NodePaths("for/pattern exception_variable/0"),
        SymbolKind.PARAMETER: NodePaths("method_parameters,block_parameters,lambda_parameters/*"),
    },
    patterns=NodePaths(
        """left_assignment_list,rest_assignment,destructured_parameter/*
        optional_parameter,keyword_parameter,splat_parameter,hash_splat_parameter,block_parameter/name"""
    ),
    classes={"class", "module"},
    scopes={"method", "singleton_method", "block", "do_block", "lambda"},
    open_scopes={"class", "module"},
    bases=NodePaths(r"class/superclass/0 class,module/body/call/^(include|extend|prepend)\b/arguments/*"),
    abstract=NodePaths(r"method/body/^raise\sNotImplementedError"),
    members=NodePaths("call/method scope_resolution/name"),
    qualifiers=NodePaths("call/receiver scope_resolution/scope"),
    callees=NodePaths("call/method"),
    stands_for=NodePaths(r"call/^[\w:]+\.new\b(\(.*\))?$/receiver"),
    this=b"self",
    constructor=b"initialize new",
    ambient=b"""Array Data File Hash Set String Time class clone dup eql fail format freeze hash inspect load
        loop method name open p print puts raise respond_to select send system tap test to_s warn""",
    expects_raise={"arguments": _raises("ArgumentError"), "missing": _raises("NoMethodError|NameError")},
    dynamic_class=rb"method_missing|define_method|class_eval",
    contract=rb"def .*+\s++raise NotImplementedError",
    scattered=True,
    hash_arguments=True,
)

LANGUAGES = [
    Language(
        "Ruby",
        ".rb .rake .gemspec .ru Gemfile Rakefile",
        grammar="ruby",
        raise_is_call=True,
        query=_QUERY,
        forms=_FORMS,
        order=_ORDER,
        scopes=_SCOPES,
        also="!ruby",
        comments=HASH,
        is_statement=child_of(
            "program body_statement block_body then else do begin ensure",
            besides="method singleton_method class module",
        ),
        checklist="ruby",
        either_quote=True,
        line_statements=True,
        directives=rb"# ?(?:frozen_string_literal|typed|rubocop|standard|shareable_constant_value|warn_indent):.*",
        backticks=True,
    )
]
