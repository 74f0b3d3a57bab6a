"""Swift."""

from collections.abc import Iterator

from tree_sitter import Node

from recuse.syntax.definition_forms import Definition, Form, Forms, PackageRules, each
from recuse.syntax.language import (
    BARE_JUMP,
    NESTED,
    TEMPLATES,
    FreeOrder,
    Language,
    child_of,
)
from recuse.syntax.node_paths import NodePaths, NodeTypes, field, follow
from recuse.syntax.node_roles import NodeRoles
from recuse.syntax.symbols.facts import FactRules, built_in_types
from recuse.syntax.symbols.modules import Extent, nowhere
from recuse.syntax.symbols.scope_rules import BLOCK, BRACKETS, ScopeRules, SymbolKind
from recuse.syntax.symbols.signatures import (
    ANY_ARGUMENTS,
    ANY_SIGNATURE,
    Arguments,
    Parameter,
    Signature,
    text_of,
)

# The field `name` also holds types, and an extension is a `class_declaration`.
_QUERY = """
    (class_declaration name: [(type_identifier) (user_type)] @name) @entity
    (protocol_declaration name: (type_identifier) @name) @entity
    (function_declaration name: (simple_identifier) @name) @entity
    (protocol_function_declaration name: (simple_identifier) @name) @entity
    (init_declaration "init" @name) @entity
    """

_MODIFIERS = "modifiers/property_modifier|attribute 'class"
_OVERLOAD = f"parameter '->/>> 'async type_parameters type_constraints {_MODIFIERS}"


def _raw_values(scope: Node) -> Iterator[Definition]:
    if scope.type == "enum_class_body" and not follow(scope, "directive"):
        for node in follow(scope, "enum_entry/raw_value"):
            value = node.text or b""
            yield Definition((b"raw value", value), value, "raw value", *node.byte_range)


_FORMS = Forms(
    {
        **each(
            "class_declaration protocol_declaration typealias_declaration",
            Form("type", "type_identifier", "type"),
        ),
        **each(
            "function_declaration protocol_function_declaration",
            Form("function", "name/?simple_identifier", "function", _OVERLOAD),
        ),
        "init_declaration": Form("initializer", "'init", variant=f"{_OVERLOAD} '?"),
        "property_declaration": Form("property", "name/bound_identifier", variant=_MODIFIERS),
        "enum_entry": Form("case", "name", "case", "data_contents"),
    },
    divider="directive",
    defined_in=_raw_values,
)


def _signatures(node: Node) -> list[Signature]:
    if node.type.endswith("function_declaration"):
        return [_signature(node)]
    if node.type == "property_declaration":
        return []
    if follow(node, "'protocol") or (follow(node, "'class") and follow(node, "inheritance_specifier")):
        return [ANY_SIGNATURE]
    return list(map(_signature, follow(node, "body/init_declaration"))) or [_memberwise(node)]


def _signature(function: Node) -> Signature:
    """A label counts as a keyword, and a parameter with none goes by position."""
    parameters, is_variadic = [], False
    for node in follow(function, "parameter"):
        label = text_of(field(node, "external_name", "name"))
        is_variadic |= (repeats := bool(follow(node, "'...")))
        has_default = bool(node.next_sibling and node.next_sibling.type == "=")
        kind = b"".join(map(text_of, follow(node, "':/>>")))
        parameters.append(
            Parameter(b"" if label == b"_" else label, kind, repeats or has_default, label == b"_")
        )
    return Signature(sorted(parameters, key=lambda it: not it.positional), is_variadic, False, 0)


def _memberwise(node: Node) -> Signature:
    """The initializer that a struct gets from its stored properties."""
    if not follow(node, "'struct") or follow(node, "modifiers/attribute") or follow(node, "body/directive"):
        return ANY_SIGNATURE
    parameters = []
    for member in follow(node, "body/property_declaration"):
        if follow(member, "computed_value") or follow(member, "modifiers/property_modifier/^static"):
            continue
        names = follow(member, "name/bound_identifier")
        is_given = follow(member, "value") or follow(member, "modifiers/attribute")
        is_nil = follow(member, r"type_annotation/^.*[?!]$|:\s*Optional")
        parameters += [Parameter(text_of(it), b"", bool(is_given or is_nil), False) for it in names]
    return Signature(parameters, False, False, 0)


def _arguments(call: Node) -> Arguments:
    suffix = "call_suffix|constructor_suffix"
    listed = follow(call, f"{suffix}/value_arguments/value_argument")
    if follow(call, rf"{suffix}/^\[") or any(field(it, "reference_specifier") for it in listed):
        return ANY_ARGUMENTS
    outer = follow(call, ">>/?call_suffix/^[{]")  # the closure of `f(1) { }` is at times a second call
    closures = [it for node in (*follow(call, suffix), *outer) for it in follow(node, "lambda_literal")]
    labels = [text_of(field(it, "name")) for it in listed]
    bare = [it for it, label in zip(listed, labels, strict=True) if not label]
    return Arguments(
        bare, list(filter(None, labels)), False, len(closures), [it for it in listed if it not in bare]
    )


_CLASSES = "class_declaration,protocol_declaration"
_FUNCTIONS = "function_declaration,protocol_function_declaration"
_EXTENSIONS = NodePaths("class_declaration/'extension/>>")

_FACTS = FactRules(
    bodies=(rb"enum \w++[^{]{0,500}+\{(?=((?:\s*+(?:case |//).*+)++))((?:\s*+(?:case |//).*+)++)",),
    enforces_access=True,
    getters=NodePaths("property_declaration/computed_value"),
    asynchronous=NodePaths(f"{_FUNCTIONS}/'async"),
    awaits_within=NodePaths(r"await_expression/. property_declaration/^async\s"),
    private_setter=rb"\bprivate\(set\)",
    assigned=NodePaths("assignment/target/0"),
    constant=rb"\blet\b",
    methods=NodeTypes("function_declaration"),
    constructed=NodePaths("class_declaration/inheritance_specifier/inherits_from"),
    initializers=NodePaths(
        r"class_declaration/body/init_declaration/body/statements/call_expression/^super\.init\("
    ),
    variants=NodePaths("class_declaration/body/enum_entry/name"),
    cases=NodePaths("switch_statement/switch_entry/switch_pattern|default_keyword"),
    exhaustive=NodePaths("switch_statement/."),
    has_shorthands=True,
    types=built_in_types(
        string=rb"String\??",
        integer=rb"U?Int\d*\??",
        fraction=rb"(?:Double|Float)\??",
        boolean=rb"Bool\??",
        other=rb"URL|UUID|Date|\[.*\]",
    ),
)

_SCOPES = ScopeRules(
    family="Swift",
    imports=lambda text: iter(()),  # they name modules, and only the build knows which files are in one
    find_module=nowhere,
    shares=Extent.PROGRAM,
    filler=rb"//.*+|/\*(?s:.*?)\*/|((?:func |init\b)[^\n({]*+%b[^\n{}]*+\{)%b" % (BRACKETS, BLOCK),
    headers=(
        rb"func +(\w++)[^\n(]*+(%b)" % BRACKETS,
        rb"(?:var|let|protocol|typealias|associatedtype) +(\w++)()",
        rb"(?:class|struct|enum|actor) +(\w++)(?=(.*+(?:\n(?!\}).*+){0,100}+))",  # with its initializers
        rb"\n[ \t]*+(?:indirect )?case +(\w++(?:, *\w++)*+)()",
    ),
    fields={
        "type": NodePaths(f"property_declaration/type_annotation/-1 parameter/-1 {_FUNCTIONS}/'->/>>"),
    },
    signatures=_signatures,
    arguments=_arguments,
    facts=_FACTS,
    declares={
        SymbolKind.CLASS: NodePaths(f"{_CLASSES}/type_identifier"),
        SymbolKind.FUNCTION: NodePaths(f"{_FUNCTIONS}/name"),
        SymbolKind.ATTRIBUTE: NodePaths(
            """enum_entry/name associatedtype_declaration/type_identifier
            class_declaration/type_parameters/type_parameter/type_identifier"""
        ),
        SymbolKind.VARIABLE: NodePaths(
            "property_declaration,protocol_property_declaration/name/bound_identifier"
        ),
        SymbolKind.LOCAL: NodePaths(
            """pattern,lambda_parameter,computed_setter,willset_clause,didset_clause/simple_identifier
            if_statement,guard_statement,while_statement/bound_identifier
            type_parameter,typealias_declaration/type_identifier"""
        ),
        SymbolKind.PARAMETER: NodePaths("parameter/simple_identifier"),
    },
    classes=set(_CLASSES.split(",")),
    scopes={
        *_FUNCTIONS.split(","),
        "init_declaration",
        "subscript_declaration",
        "lambda_literal",
        "statements",
    }
    | {
        "computed_property",
        "for_statement",
        "if_statement",
        "while_statement",
        "switch_entry",
        "catch_block",
    },
    open_scopes=set(_CLASSES.split(",")),
    owners=_EXTENSIONS,
    extensions=_EXTENSIONS,
    bases=NodePaths(f"{_CLASSES}/inheritance_specifier/-1"),
    abstract=NodePaths(r"protocol_function_declaration/^(?!.*optional\s)"),
    members=NodePaths(r"navigation_expression/suffix/suffix user_type/^\w+\.\w+(?![\w.])/1"),
    qualifiers=NodePaths("navigation_expression/target user_type/0"),
    generics=NodePaths(r"user_type/^\w+(?![\w.])/0"),
    labels=NodePaths(
        r"""value_argument_label,call_suffix,constructor_suffix,enum_type_parameters,directive/simple_identifier
        tuple_expression,tuple_type_item/name attribute,identifier/simple_identifier user_type/^\w+\.\w+\./*
        prefix_expression/^\./target key_path_expression/simple_identifier"""
    ),
    callees=NodePaths("call_expression,constructor_expression/0"),
    stands_for=NodePaths(
        r"""call_expression/^[^\[]*$/0 constructor_expression,optional_type/0
        try_expression,await_expression/expr postfix_expression/target"""
    ),
    this=b"self Self",
    super=b"super",
    constructor=b"init",
    ambient=b"""abs allCases description error hash hashValue max min newValue oldValue print rawValue
        CodingKeys Error Never Result""",
    plain_bases=b"AnyObject Codable Decodable Encodable Equatable Hashable Identifiable Sendable CaseIterable",
    private=rb"(?:file)?private\s",
    peers=(".h",),
    abstract_class=rb"\bprotocol\b",
    dynamic_class=rb"@dynamicMemberLookup",
    contract=rb"protocol \w(?s:.*?)(?:\n\}|\Z)",
    open_world=True,
    overloads=True,
    scattered=True,
    typed=True,
)

LANGUAGES = [
    Language(
        "Swift",
        ".swift",
        comments=NESTED,
        strings=rb'#"(?s:.*?)(?:"#|\Z)|' + TEMPLATES,
        directives=rb"// ?swift-tools-version.*",
        marks=(BARE_JUMP,),
        checklist="swift",
        grammar="swift",
        query=_QUERY,
        partial_grammar=True,
        is_statement=child_of(
            "statements",
            besides="function_declaration class_declaration control_transfer_statement directive",
        ),
        roles=NodeRoles(type_lists=NodeTypes("throws throws_clause")),
        order=FreeOrder(imports="import_declaration"),
        forms=_FORMS,
        # The files of one folder may belong to different targets.
        package=PackageRules(rb"(?:class|struct|enum|actor|protocol) (\w+)", ("type",), certain=False),
        scopes=_SCOPES,
        line_statements=True,
        bracketed=True,
    )
]
