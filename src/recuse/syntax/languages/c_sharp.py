"""C#."""

import re

from tree_sitter import Node

from recuse.syntax.definition_forms import TYPE_NAMES, Form, Forms, PackageRules, each
from recuse.syntax.language import MACROS, FreeOrder, Language, captured, named
from recuse.syntax.node_paths import NodePaths, NodeTypes, follow
from recuse.syntax.node_roles import NodeRoles
from recuse.syntax.symbols.call_rules import CallRules
from recuse.syntax.symbols.facts import FactRules, built_in_types
from recuse.syntax.symbols.imports import EVERYTHING, Binding, ImportMatches
from recuse.syntax.symbols.modules import Extent, on_search_path
from recuse.syntax.symbols.scope_rules import (
    BRACKETS,
    C_FILLER,
    C_HEADERS,
    INTERFACES,
    ScopeRules,
    SymbolKind,
)
from recuse.syntax.symbols.signatures import Signature, made_from

_QUERY = (
    captured("block", "block")
    + named("class_declaration", "struct_declaration", "interface_declaration", "enum_declaration")
    + named("record_declaration", "method_declaration", "constructor_declaration", "property_declaration")
    + captured("comment", "comment")
    + captured("string", "string_literal", "verbatim_string_literal", "raw_string_literal", "string_content")
    + captured("string", "character_literal")
)

_TYPE = Form("type", space="type", variant="type_parameter_list", unless="modifier/'partial")

_FORMS = Forms(
    {
        **each("class_declaration struct_declaration interface_declaration enum_declaration", _TYPE),
        **each("record_declaration delegate_declaration", _TYPE),
        "constructor_declaration": Form("constructor", variant="parameters modifier/'static"),
        "method_declaration": Form(
            "method",
            variant="parameters type_parameters explicit_interface_specifier",
            unless="modifier/'partial",
        ),
        **each(
            "field_declaration event_field_declaration local_declaration_statement",
            Form("variable", "variable_declaration/variable_declarator/name"),
        ),
        "property_declaration": Form("property", variant="explicit_interface_specifier"),
        "enum_member_declaration": Form("member"),
    },
    dict.fromkeys(("namespace_declaration", "file_scoped_namespace_declaration"), "name"),
)

_ORDER = FreeOrder(
    imports="using_directive",
    wrappers="expression_statement",
    members={"declaration_list": "field_declaration property_declaration"},
)


def _imports(text: bytes) -> ImportMatches:
    for match in re.finditer(rb"using\s+(?:static\s+|(\w+)\s*=\s*)?([\w.]+)\s*;", text):
        yield match, Binding(match[1] or EVERYTHING, "", tuple(match[2].split(b".")))


_CLASSES = "class_declaration,interface_declaration,enum_declaration,record_declaration,struct_declaration"


def _fields(node: Node) -> Signature | None:
    """The parameters of a primary constructor. A struct can also be made with none."""
    if not re.match(rb"(?:\w+ )*?(?:class|record(?! struct)) ", (node.text or b"").replace(b"partial", b"?")):
        return None
    return (
        made_from(_SCOPES, follow(node, "parameter_list/parameter"))
        if not follow(node, "parameter_list/'params")
        else None
    )


_TYPE_WORD = rb"(?:class|record|struct)"

_FACTS = FactRules(
    bodies=(
        rb"(?:record|class) (\w++)(?:<.*?>)?(%b)" % BRACKETS,
        rb"%b (\w++)((?:.*+\n(?!.*\b%b )){1,200}.*\brequired .*)" % (_TYPE_WORD, _TYPE_WORD),
        rb"enum (\w++)([^}]*+)",
        rb" (\w++)\s*+(\{\s*+get;[^}]*+)",
        rb"\n[ \t]*+\w++ ([A-Z]\w*+)(%b)" % BRACKETS,
    ),
    enforces_access=True,
    static=b"static",
    getters=NodePaths("property_declaration/."),
    setters=NodePaths(r"property_declaration/^.*\b(set|init|ref)\b"),
    private_setter=rb"\bprivate set\b",
    assigned=NodePaths(r"assignment_expression/^(?!\w+\s*=\s*\{)/left"),  # `Items = { 1 }` only fills it
    constant=rb"\b(?:readonly|const)\b",
    methods=NodeTypes("method_declaration"),
    asynchronous=NodePaths(r"method_declaration/returns/^(Value)?Task\b"),
    awaited=NodePaths("await_expression/0"),
    tested=NodePaths(
        "if_statement,while_statement,conditional_expression/condition prefix_unary_expression/0"
    ),
    fields=_fields,
    constructed=NodePaths("class_declaration/base_list/0 variable_declaration/type"),
    initializers=NodePaths(
        r"""class_declaration/body/constructor_declaration/constructor_initializer/^:\s*base/argument_list
        class_declaration/body/constructor_declaration/^(?!.*(\bstatic\s|:\s*(base|this)\b))/name
        class_declaration/^((?!partial)[^{])*?\bclass\s+(\w++)(?!.*\b\2\s*\()[^({]*\{/name
        variable_declaration/variable_declarator/implicit_object_creation_expression/argument_list"""
    ),
    required=NodePaths(
        rf"{_CLASSES}/^(?!.*SetsRequiredMembers)/body/property_declaration/^(\[.*\]\s*)?(\w+\s+)*required\s/name"
    ),
    variants=NodePaths("enum_declaration/body/enum_member_declaration/name"),
    cases=NodePaths("switch_expression/switch_expression_arm/0/or_pattern>+"),
    exhaustive=NodePaths("switch_expression/."),
    types=built_in_types(
        string=rb"string\??",
        character=b"char|u?(?:short|int|long)|float|double|decimal",
        integer=b"s?byte|u?(?:short|int|long)",
        fraction=b"float|double|decimal",
        boolean=b"bool",
        other=rb"void|Guid|TimeSpan|.*\[\]|(?:List|Dictionary|Task)<.*",
    ),
)

_CALL_RULES = CallRules(
    spreads=NodeTypes("spread_element"),
    open_ended=NodePaths("parameter_list,bracketed_parameter_list/'params"),
    labelled=NodeTypes("argument"),
    wrappers=NodeTypes("argument"),
)

_SCOPES = ScopeRules(
    family="C#",
    imports=_imports,
    find_module=on_search_path("C#"),
    shares=Extent.NAMESPACE,
    nested_namespaces=True,
    filler=C_FILLER,
    headers=C_HEADERS,
    calls=_CALL_RULES,
    facts=_FACTS,
    names=NodeTypes("implicit_parameter"),
    shorthands=NodeTypes("anonymous_object_creation_expression"),
    prose=NodeTypes("string_literal_content character_literal_content"),
    declares={
        SymbolKind.CLASS: NodePaths(f"{_CLASSES}/name"),
        SymbolKind.FUNCTION: NodePaths(
            "method_declaration,constructor_declaration,local_function_statement/name"
        ),
        SymbolKind.ATTRIBUTE: NodePaths("record_declaration/parameter_list/parameter/name"),
        SymbolKind.MEMBER: NodePaths("property_declaration,event_declaration,enum_member_declaration/name"),
        SymbolKind.VARIABLE: NodePaths("variable_declarator/name"),
        SymbolKind.LOCAL: NodePaths(
            """foreach_statement/left lambda_expression/parameters from_clause/name
            declaration_expression,declaration_pattern,catch_declaration,type_parameter/name
            delegate_declaration,parenthesized_variable_designation/name"""
        ),
        SymbolKind.PARAMETER: NodePaths("parameter,parameter_list/name"),
    },
    declarators=NodeTypes("variable_declarator"),
    classes=set(_CLASSES.split(",")),
    scopes={"method_declaration", "constructor_declaration", "local_function_statement", "lambda_expression"}
    | {"block", "operator_declaration", "indexer_declaration"},
    open_scopes=set(_CLASSES.split(",")),
    bases=NodePaths(f"{_CLASSES}/base_list/*"),
    abstract=NodePaths(
        r"""method_declaration/!body/^(?![^(]*(extern|partial)\s)
        property_declaration/^[^{]*abstract\s|(?![^{]*(public|private|protected|internal)\s)[^{]*\{\s*get;"""
    ),
    members=NodePaths("member_access_expression,qualified_name/name"),
    keys=NodePaths("object_creation_expression/initializer/assignment_expression/left"),
    qualifiers=NodePaths(
        "member_access_expression/expression qualified_name/qualifier object_creation_expression/type"
    ),
    generics=NodePaths("generic_name/0"),
    labels=NodePaths("argument,attribute_argument,member_binding_expression,attribute/name"),
    macro_bodies=NodeTypes("preproc_arg"),
    callees=NodePaths("invocation_expression/function object_creation_expression/type"),
    stands_for=NodePaths(
        """invocation_expression/function object_creation_expression,cast_expression,nullable_type/type
        generic_name,parenthesized_expression/0"""
    ),
    wrappers=("variable_declaration",),
    this=b"this",
    super=b"base",
    ambient=b"Equals GetHashCode GetType ToString",
    plain_bases=b"IDisposable ICloneable IComparable IEquatable",
    namespace=rb"namespace\s+([\w.]+)\s*(?:[;{]|//)",
    contract=INTERFACES,
    extension=b"(this ",
    overloads=True,
    scattered=True,
    typed=True,
)

_ROLES = NodeRoles(decorators=NodeTypes("attribute_list"), type_lists=NodeTypes("base_list"))

LANGUAGES = [
    Language(
        "C#",
        ".cs",
        grammar="c_sharp",
        query=_QUERY,
        forms=_FORMS,
        roles=_ROLES,
        order=_ORDER,
        scopes=_SCOPES,
        also=".csx",
        marks=MACROS,
        package=PackageRules(TYPE_NAMES, ("type",)),
        checklist="csharp",
    )
]
