"""Java."""

import re
from functools import partial

from tree_sitter import Node

from recuse.syntax.definition_forms import TYPE, TYPE_NAMES, Form, Forms, PackageRules, each
from recuse.syntax.language import FreeOrder, Language, captured, named, usual_statement
from recuse.syntax.node_paths import NodePaths, NodeTypes, follow
from recuse.syntax.node_roles import NodeRoles
from recuse.syntax.styles import blank_lines
from recuse.syntax.styles.import_order import sorted_by
from recuse.syntax.symbols.call_rules import CallRules
from recuse.syntax.symbols.facts import FactRules, built_in_types
from recuse.syntax.symbols.imports import EVERYTHING, Binding, ImportMatches
from recuse.syntax.symbols.modules import Extent, on_search_path
from recuse.syntax.symbols.outline import Outline, Symbol
from recuse.syntax.symbols.scope_rules import (
    BLOCK,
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
    + named("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
    + named("annotation_type_declaration", "method_declaration", "constructor_declaration")
    + captured("comment", "line_comment", "block_comment")
    + captured("string", "string_literal", "character_literal")
)

_FORMS = Forms(
    {
        **each("class_declaration interface_declaration enum_declaration", TYPE),
        **each("record_declaration annotation_type_declaration", TYPE),
        **each("method_declaration constructor_declaration", Form("method", variant="parameters")),
        **each("field_declaration constant_declaration", Form("field", "declarator/name")),
        "local_variable_declaration": Form("variable", "declarator/name"),
        "enum_constant": Form("member"),
        "import_declaration": Form(
            "import", "scoped_identifier/name", "import", origin=".", unless="'static|asterisk"
        ),
        **each("switch_block_statement_group switch_rule", Form("case", "switch_label", "case")),
    }
)

_ORDER = FreeOrder(
    imports="import_declaration",
    keyed="element_value_pair",
    wrappers="expression_statement",
    members={"interface_body": "constant_declaration", "class_body": "field_declaration"},
)


def _imports(text: bytes) -> ImportMatches:
    for match in re.finditer(rb"import\s+(?:static\s+)?([\w.$*]+)\s*;", text):
        path = tuple(match[1].split(b"."))
        yield match, Binding(path[-1], "", path[:-1] if path[-1] == EVERYTHING else path)


_CLASSES = "class_declaration,interface_declaration,enum_declaration,record_declaration"


def _fields(node: Node) -> Signature | None:
    """The components of a record, or nothing for a class. An annotation may make other constructors."""
    if node.type not in ("record_declaration", "class_declaration") or follow(node, "modifiers/^.*@"):
        return None
    return made_from(_SCOPES, follow(node, "parameters/*"))


def _is_hidden(symbol: Symbol, user: Outline) -> bool:
    """Whether it is not public, and the file is in another package."""
    is_implied = symbol.scope and symbol.scope.type in (
        "interface_declaration",
        "annotation_type_declaration",
    )
    if is_implied or symbol.kind is SymbolKind.ATTRIBUTE or re.search(rb"\bpublic\b", symbol.head):
        return False
    return user.rules.namespaces(user.text) != user.rules.namespaces(symbol.outline.text)


_CONSTANTS = rb"(?:/\*(?s:.*?)\*/|//.*+|\{%b|[^};])*+" % BLOCK

_FACTS = FactRules(
    bodies=(
        rb"enum \w++[^{;]{0,500}+\{(?=(%b))(%b)" % (_CONSTANTS, _CONSTANTS),
        rb"class (\w++)(?=[^{]{0,500}+\{((?:/\*(?s:.*?)\*/|[^{}])*+))",  # its first fields
        rb"interface (\w++)(?=[^{]{0,500}+\{(%b))" % BLOCK,
        rb"record (\w++)(?:<.*?>)?(%b)" % BRACKETS,
        rb"\n[ \t]*+(?:\w++ )?([A-Z]\w*+)(%b)[\w ,]*+\{" % BRACKETS,
    ),
    enforces_access=True,
    is_hidden=_is_hidden,
    static=b"static",
    assigned=NodePaths("assignment_expression/left update_expression/0"),
    constant=rb"\bfinal\b",
    methods=NodeTypes("method_declaration"),
    sets_constants=NodePaths(r"constructor_declaration/body/^(?!.*\b(this\(|throw\s))"),
    anonymous=NodePaths("object_creation_expression/class_body"),
    fields=_fields,
    adds_constructors=rb"@\w+ArgsConstructor\b",
    constructed=NodePaths("class_declaration/superclass/0 enum_declaration/name"),
    initializers=NodePaths(
        r"""class_declaration/body/constructor_declaration/body/explicit_constructor_invocation/^super/arguments
        class_declaration/body/constructor_declaration/^(?!.*\b(super|this)\s*\()/name
        class_declaration/^[^@{]*?\bclass\s+(\w++)(?!.*\b\1\s*\()/name
        enum_declaration/body/enum_constant/arguments enum_declaration/body/enum_constant/!arguments/name"""
    ),
    variants=NodePaths("enum_declaration/body/enum_constant/name"),
    cases=NodePaths("switch_expression/body/*/switch_label/switch_label>+"),
    exhaustive=NodePaths(
        "return_statement,variable_declarator,assignment_expression,argument_list/switch_expression"
    ),
    types=built_in_types(
        string=b"String",
        character=b"char|Character|byte|short|int|long|float|double",
        integer=b"byte|short|char|int|long|Byte|Short|Character|Integer",
        fraction=b"float|double|Double",
        boolean=b"[bB]oolean",
        other=rb"void|Duration|.*\[\]|(?:List|Map|Set|Optional)<.*",
    ),
)

_CALL_RULES = CallRules(
    spreads=NodeTypes("spread_parameter"),
)

_SCOPES = ScopeRules(
    family="Java",
    imports=_imports,
    find_module=on_search_path("Java"),
    shares=Extent.NAMESPACE,
    filler=C_FILLER,
    headers=C_HEADERS,
    calls=_CALL_RULES,
    facts=_FACTS,
    prose=NodeTypes("string_fragment multiline_string_fragment"),
    declares={
        SymbolKind.CLASS: NodePaths(f"{_CLASSES},annotation_type_declaration/name"),
        SymbolKind.FUNCTION: NodePaths("method_declaration,constructor_declaration/name"),
        SymbolKind.ATTRIBUTE: NodePaths(
            "enum_constant/name record_declaration/parameters/formal_parameter/name"
        ),
        SymbolKind.VARIABLE: NodePaths("variable_declarator,resource/name"),
        SymbolKind.LOCAL: NodePaths(
            """enhanced_for_statement,catch_formal_parameter,instanceof_expression/name type_parameter/0
            type_pattern/identifier lambda_expression/parameters inferred_parameters/*"""
        ),
        SymbolKind.PARAMETER: NodePaths("formal_parameter/name"),
    },
    declarators=NodeTypes("variable_declarator"),
    classes={*_CLASSES.split(","), "annotation_type_declaration"},
    scopes={"method_declaration", "constructor_declaration", "lambda_expression", "block"}
    | {"object_creation_expression"},
    open_scopes=set(_CLASSES.split(",")),
    bases=NodePaths(f"{_CLASSES}/superclass/0 {_CLASSES}/interfaces/0/* {_CLASSES}/extends_interfaces/0/*"),
    abstract=NodePaths(r"method_declaration/!body/^(?![^(]*native\s)"),
    members=NodePaths(
        """method_invocation,scoped_identifier/name field_access/field
        scoped_type_identifier,method_reference/-1"""
    ),
    qualifiers=NodePaths(
        """method_invocation,field_access/object scoped_identifier/scope
        scoped_type_identifier,method_reference/0"""
    ),
    generics=NodePaths("generic_type/0"),
    labels=NodePaths("element_value_pair/key switch_label/*"),
    callees=NodePaths(
        "method_invocation/name object_creation_expression/type explicit_constructor_invocation/constructor"
    ),
    stands_for=NodePaths(
        "object_creation_expression,cast_expression/type generic_type,parenthesized_expression/0"
    ),
    this=b"this",
    super=b"super",
    ambient=b"clone equals finalize hashCode name ordinal toString valueOf values Object Record String",
    default_imports=b"java.lang",
    plain_bases=b"Object Serializable Cloneable Comparable Closeable AutoCloseable Runnable",
    namespace=rb"package\s+([\w.]+);",
    dynamic_class=rb"@(?:Data|Getter|Setter|Builder|Value|\w+ArgsConstructor)\b",
    peers=(".kt", ".scala"),
    contract=INTERFACES,
    overloads=True,
    methods_apart=True,
    variables_apart=True,
    typed=True,
)

_ROLES = NodeRoles(
    blocks=NodeTypes("block constructor_body"),
    decorators=NodeTypes("annotation marker_annotation"),
    sequences=NodeTypes("enum_body"),
    type_lists=NodeTypes("type_list throws catch_type"),
    declaring=NodeTypes("enum_body enum_body_declarations"),
)

_STYLES = (
    partial(sorted_by, lambda it: it.rstrip(b";"), NodePaths("program/import_declaration")),
    partial(blank_lines.at_most, 1),
)

LANGUAGES = [
    Language(
        "Java",
        ".java",
        grammar="java",
        query=_QUERY,
        forms=_FORMS,
        is_statement=usual_statement(_ROLES.blocks),
        roles=_ROLES,
        order=_ORDER,
        scopes=_SCOPES,
        package=PackageRules(TYPE_NAMES, ("type",)),
        styles=_STYLES,
        checklist="java",
    )
]
