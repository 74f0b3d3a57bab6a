"""PHP."""

import re
from os import fsdecode

from recuse.syntax.definition_forms import TYPE, TYPE_NAMES, Form, Forms, PackageRules, each, through
from recuse.syntax.language import FreeOrder, Language, captured, named, usual_statement
from recuse.syntax.node_paths import NodePaths, NodeTypes
from recuse.syntax.node_roles import NodeRoles
from recuse.syntax.symbols.call_rules import CallRules
from recuse.syntax.symbols.facts import FactRules, built_in_types
from recuse.syntax.symbols.imports import Binding, ImportMatches, listed
from recuse.syntax.symbols.modules import Extent, on_search_path
from recuse.syntax.symbols.scope_rules import (
    BRACKETS,
    C_FILLER,
    CONSTRUCTOR,
    INTERFACES,
    ScopeRules,
    SymbolKind,
)

_QUERY = (
    captured("block", "compound_statement")
    + named("function_definition", "method_declaration", "class_declaration", "interface_declaration")
    + named("trait_declaration", "enum_declaration")
    + captured("comment", "comment")
    + captured("string", "string_content", "nowdoc_string", "escape_sequence")
    + captured("verbatim", "text")
    + "(encapsed_string (escape_sequence) @mark) (heredoc_body (escape_sequence) @mark)"
)

_FORMS = Forms(
    {
        **each("class_declaration interface_declaration trait_declaration enum_declaration", TYPE),
        "function_definition": Form("function", space="function"),
        "method_declaration": Form("method", space="function"),
        "property_declaration": Form("property", "property_element/name"),
        "const_declaration": Form("constant", "const_element/0"),
        "enum_case": Form("member"),
        "namespace_use_clause": Form(
            "import", "alias qualified_name/name name", "type", variant="'function|'const"
        ),
        "array_element_initializer": Form("key", "0", needs="'=>"),
    },
    through("namespace_use_declaration namespace_use_group"),
    divider="namespace_definition",
)

_ORDER = FreeOrder(
    imports="namespace_use_declaration use_declaration",
    wrappers="expression_statement",
    members={"declaration_list": "property_declaration const_declaration"},
    import_text=rb"require ",
)


def _imports(text: bytes) -> ImportMatches:
    for match in re.finditer(rb"use\s+(?:function\s+|const\s+)?(?:([\w\\]+)\{)?([\w\\\s,]+)\}?;", text):
        for original, name in listed(match[2]):
            path = tuple(((match[1] or b"") + original).strip(b"\\").split(b"\\"))
            yield match, Binding(name.rpartition(b"\\")[2], "", path)
    for match in re.finditer(rb"(?:require|include)(?:_once)?[ (]+__DIR__\s*\.\s*['\"]/(.+?)['\"]", text):
        yield match, Binding(b"", f"./{fsdecode(match[1])}")


_CLASSES = "class_declaration,interface_declaration,trait_declaration,enum_declaration"
_CALLS = "member_call_expression,nullsafe_member_call_expression"
_ACCESSES = f"{_CALLS},member_access_expression,nullsafe_member_access_expression"


def _throws(errors: str) -> NodePaths:
    """PHPUnit, where what is to throw ends the test; Pest; and Laravel."""
    error = rf"\s*\\?(?:{errors}|Throwable)::class"
    return NodePaths(rf"""
        method_declaration/body/^.*expectException\({error}/-1
        member_call_expression/^expect\(.*\)\s*->toThrow\({error}/object
        member_call_expression/^\$this->assertThrows\(.*,{error}/arguments/0
    """)


_FACTS = FactRules(
    bodies=(rb"enum (\w++)([^}]*+)",),
    enforces_access=True,
    variants=NodePaths("enum_declaration/body/enum_case/name"),
    cases=NodePaths("match_expression/body/*/conditional_expressions|match_condition_list>+"),
    exhaustive=NodePaths("match_expression/."),
    types=built_in_types(
        string=b"string", integer=b"int", fraction=b"float", boolean=b"bool", other=b"array"
    ),
    coerces=True,
)

_CALL_RULES = CallRules(
    spreads=NodeTypes("variadic_parameter variadic_placeholder variadic_unpacking"),
    named_parameters=NodeTypes("variable_name"),
    labelled=NodeTypes("argument"),
    wrappers=NodeTypes("argument"),
)

_SCOPES = ScopeRules(
    family="PHP",
    imports=_imports,
    find_module=on_search_path("PHP"),
    shares=Extent.NAMESPACE,
    filler=C_FILLER,
    headers=(
        CONSTRUCTOR % (b"function __construct", BRACKETS),
        rb"function &?(?!__construct)(\w++) ?(%b)" % BRACKETS,
        rb"(?:class|interface|trait|enum|const|case) (\w++)( (?:extends|implements) .*|)",
        rb"(?:public|protected|private) [^$(\n]*+\$(\w++)()",
    ),
    calls=_CALL_RULES,
    facts=_FACTS,
    names=NodeTypes("name"),
    dotted_names=NodeTypes("namespace_name"),
    prose=NodeTypes("text heredoc heredoc_start heredoc_body heredoc_end"),
    declares={
        SymbolKind.CLASS: NodePaths(f"{_CLASSES}/name"),
        SymbolKind.FUNCTION: NodePaths("function_definition,method_declaration/name"),
        SymbolKind.MEMBER: NodePaths("property_declaration/property_element/name/0 enum_case/name"),
        SymbolKind.ATTRIBUTE: NodePaths(
            r"property_promotion_parameter/name/0 assignment_expression/left/^\$this->\w+$/name"
        ),
        SymbolKind.VARIABLE: NodePaths("const_element/0 assignment_expression/left/^\\$\\w+$/0"),
        SymbolKind.LOCAL: NodePaths("foreach_statement/variable_name/0 catch_clause/name/0"),
        SymbolKind.PARAMETER: NodePaths("simple_parameter,variadic_parameter/name/0"),
    },
    classes={*_CLASSES.split(","), "anonymous_class"},
    scopes={"function_definition", "method_declaration", "anonymous_function", "arrow_function"},
    bases=NodePaths(
        f"""{_CLASSES},anonymous_class/base_clause/*
        {_CLASSES},anonymous_class/class_interface_clause/*
        {_CLASSES},anonymous_class/body/use_declaration/*"""
    ),
    abstract=NodePaths("method_declaration/!body"),
    members=NodePaths(
        f"""{_ACCESSES},scoped_call_expression/name scoped_property_access_expression/name/0
        class_constant_access_expression/1 qualified_name/-1"""
    ),
    qualifiers=NodePaths(
        f"""{_ACCESSES}/object scoped_call_expression,scoped_property_access_expression/scope
        class_constant_access_expression/0 qualified_name/namespace_name"""
    ),
    labels=NodePaths(r"argument/^\w+:[^:]/name namespace_name/*"),
    callees=NodePaths(
        f"""{_CALLS},scoped_call_expression/name function_call_expression/function
        object_creation_expression/0"""
    ),
    stands_for=NodePaths(
        """function_call_expression/function
        object_creation_expression,variable_name,named_type,optional_type,parenthesized_expression/0"""
    ),
    this=b"this self static",
    super=b"parent",
    constructor=b"__construct",
    namespace=rb"namespace\s+([\w\\]+)\s*[;{]",
    expects_raise={"arguments": _throws("(?:ArgumentCount|Type)?Error"), "missing": _throws("Error")},
    dynamic_class=rb"function __(?:call|get)",
    contract=INTERFACES,
    methods_apart=True,
    variables_apart=True,
    extra_arguments=True,
)

_ROLES = NodeRoles(
    blocks=NodeTypes("compound_statement"),
    namespaces=NodeTypes("namespace_definition"),
    decorators=NodeTypes("attribute_list"),
    type_lists=NodeTypes("type_list union_type"),
)

LANGUAGES = [
    Language(
        "PHP",
        ".php",
        grammar="php:language_php",
        query=_QUERY,
        forms=_FORMS,
        is_statement=usual_statement(_ROLES.blocks),
        roles=_ROLES,
        order=_ORDER,
        scopes=_SCOPES,
        also=".phtml !php",
        package=PackageRules(TYPE_NAMES, ("type", "function")),
        checklist="php",
        either_quote=True,
        directives=rb"/(?:/|\*+)[ \t]*(?:phpcs:|@phpstan-|@psalm-|@codeCoverageIgnore).*",
        backticks=True,
    )
]
