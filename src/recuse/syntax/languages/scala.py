"""Scala."""

import re
from dataclasses import replace

from tree_sitter import Node

from recuse.syntax.definition_forms import TYPE, Form, Forms, each
from recuse.syntax.language import NESTED, TEMPLATES, FreeOrder, Language, child_of, named
from recuse.syntax.node_paths import NodePaths, NodeTypes, field, follow
from recuse.syntax.node_roles import NodeRoles
from recuse.syntax.symbols.facts import FactRules, built_in_types
from recuse.syntax.symbols.imports import COMMENTS, EVERYTHING, Binding, ImportMatches
from recuse.syntax.symbols.modules import Extent, on_search_path
from recuse.syntax.symbols.scope_rules import BRACKETS, ScopeRules, SymbolKind
from recuse.syntax.symbols.signatures import ANY_SIGNATURE, Arguments, Parameter, Signature, text_of

_CLASSES = "class_definition,object_definition,trait_definition,enum_definition"
_FUNCTIONS = "function_definition,function_declaration"
_ENTITIES = f"{_CLASSES},{_FUNCTIONS}".split(",")

_FORMS = Forms(
    {
        **each("class_definition trait_definition enum_definition type_definition", TYPE),
        "object_definition": Form("object"),
        **each("function_definition function_declaration", Form("method", variant="parameters return_type")),
        **each("val_definition var_definition", Form("value", "pattern/?identifier")),
        "class_parameter": Form("parameter"),
    }
)

_PACKAGE = rb"(?m)^package +(?:object +)?([\w.]+)"


def _imports(text: bytes) -> ImportMatches:
    """An import may start from any name in scope. One that starts as the file's package does is absolute."""
    roots = {b"com", b"org", b"java", b"scala", *re.findall(rb"(?m)^package +(\w+)", text)[:1]}
    for match in re.finditer(
        rb"import +(?:_root_\.)?((?:\w+\.)+)(?:\{([^{}]*)\}|(\*|\w+(?: as \w+)?))", text
    ):
        path = tuple(match[1].split(b".")[:-1])
        module = "" if path[0] in roots or b"_root_" in match[0] else None
        for item in COMMENTS.sub(b"", match[2] or match[3] or b"").split(b","):
            names = item.replace(b"=>", b" ").split()
            if names in ([b"_"], [b"*"]):
                yield match, Binding(EVERYTHING, module, path)
            elif names and names[0] != b"given":
                yield match, Binding(names[-1], module, (*path, names[0]))


def _signatures(node: Node) -> list[Signature]:
    if node.type in _FUNCTIONS.split(","):
        return [_signature(follow(node, "parameters/?parameters"))]
    if node.type == "class_definition":
        return [_signature(follow(node, "class_parameters")), *_methods(node, b"this")]
    if node.type == "object_definition":
        return [ANY_SIGNATURE] if field(node, "extend") else _methods(node, b"apply")
    return [ANY_SIGNATURE] if node.type in _CLASSES.split(",") else []


def _methods(node: Node, name: bytes) -> list[Signature]:
    found = (it for it in follow(node, "body/function_definition") if text_of(field(it, "name")) == name)
    return [signature for it in found for signature in _signatures(it)]


def _signature(lists: list[Node]) -> Signature:
    """Of the first list. With none, the arguments go to the result."""
    if not lists or follow(lists[0], "'implicit|'using"):
        return ANY_SIGNATURE
    parameters, takes_more = [], False
    for node in (nodes := follow(lists[0], "parameter|class_parameter")):
        kind = text_of(field(node, "type"))
        may_be_tuple = len(nodes) == 1 and re.fullmatch(rb"\(.*\)|[A-Z]|Any|Unit", kind)
        takes_more |= (repeats := kind.endswith(b"*")) or bool(may_be_tuple)
        is_optional = repeats or bool(field(node, "default_value"))
        parameters.append(Parameter(text_of(field(node, "name")), kind, is_optional, not repeats))
    return Signature(parameters, takes_more, False, 0)


def _arguments(call: Node) -> Arguments:
    """A name before a bare argument is in its place."""
    if call.type == "case_class_pattern":
        patterns = follow(call, "pattern")
        return Arguments(
            patterns, [], any(text_of(it).endswith(b"*") or b"=" in text_of(it) for it in patterns)
        )
    given = field(call, "arguments")
    if given and given.type != "arguments":  # a block
        return Arguments([given], [], False)
    listed = follow(given, "*") if given else []
    names = [follow(it, "?assignment_expression/left/?identifier") for it in listed]
    bare = max((at + 1 for at, name in enumerate(names) if not name), default=0)
    is_spread = any(text_of(it).endswith(b"*") for it in listed)
    return Arguments(listed[:bare], [text_of(it[0]) for it in names[bare:]], is_spread)


_FACTS = FactRules(
    enforces_access=True,
    constructed=NodePaths("case_class_pattern/type extends_clause/0"),
    initializers=NodePaths(r"case_class_pattern/. extends_clause/^extends\s+[\w.]+\(/."),
    matching=NodeTypes("case_class_pattern"),
    types=built_in_types(
        string=b"String",
        character=b"Char|Int|Long|Float|Double",
        integer=b"Byte|Short|Char|Int|Long",
        fraction=b"Float|Double",
        boolean=b"Boolean",
        other=rb"(?:List|Map|Set|Option)\[.*",
    ),
    enforces_types=False,  # an implicit conversion may serve
)

_SCOPES = ScopeRules(
    family="Scala",
    imports=_imports,
    find_module=on_search_path("Scala"),
    shares=Extent.NAMESPACE,
    filler=rb"//.*+|/\*(?s:.*?)\*/",
    headers=(
        rb"def +(\w++)(?:\[[^\n(]*\])?\s*+(%b|)" % BRACKETS,
        rb"(?:va[lr]|type|given) +(\w++)()",
        rb"(?:class|trait|object|enum) +(\w++)(?=([^\n({]*+(?:%b)?))" % BRACKETS,
        rb"case class [^\n(]*+(%b)()" % BRACKETS,
        rb"\n[ \t]*+case +([A-Z]\w*+(?:, *\w++)*+)(?!.*=>)()",
    ),
    signatures=_signatures,
    arguments=_arguments,
    facts=_FACTS,
    declares={
        SymbolKind.CLASS: NodePaths(f"{_CLASSES}/name"),
        SymbolKind.FUNCTION: NodePaths(f"{_FUNCTIONS}/name"),
        SymbolKind.ATTRIBUTE: NodePaths(
            f"class_parameter,simple_enum_case,full_enum_case/name {_CLASSES}/type_parameters/name"
        ),
        SymbolKind.VARIABLE: NodePaths(
            "val_definition,var_definition/pattern val_declaration,var_declaration,type_definition/name"
        ),
        SymbolKind.LOCAL: NodePaths(
            r"""case_clause/pattern/^[a-z] enumerator/^[^=]*(<-|=(?!=))(?<!if\s)/0 lambda_expression/parameters
            binding,type_parameters,given_definition/name self_type/identifier identifiers/*
            tuple_pattern,infix_pattern,alternative_pattern/*/^[a-z] capture_pattern/name
            case_class_pattern,typed_pattern/pattern/^[a-z]"""
        ),
        SymbolKind.PARAMETER: NodePaths("parameter/name"),
    },
    classes=set(_CLASSES.split(",")),
    scopes={*_FUNCTIONS.split(","), "block", "indented_block", "lambda_expression", "case_clause"}
    | {"for_expression", "instance_expression", "given_definition"},
    open_scopes=set(_CLASSES.split(",")),
    extensions=NodePaths(
        r"extension_definition/. class_definition,trait_definition/^[^{\n]*(implicit\s|AnyVal|Ops|Rich|Syntax)"
    ),
    receivers=NodePaths("instance_expression/template_body"),
    bases=NodePaths(f"{_CLASSES}/extend/type"),
    abstract=NodePaths("function_declaration/^(?!@native)"),
    members=NodePaths("field_expression/field stable_type_identifier,stable_identifier/1"),
    qualifiers=NodePaths("field_expression/value stable_type_identifier,stable_identifier/0"),
    generics=NodePaths("generic_type/type generic_function/function"),
    labels=NodePaths(
        """arguments/assignment_expression/left infix_expression,infix_type/operator postfix_expression/1
        package_identifier,import_declaration,access_qualifier/* projected_type/selector"""
    ),
    callees=NodePaths("call_expression/function instance_expression/0"),
    stands_for=NodePaths(r"call_expression/function/^[a-z]\w*$ instance_expression/^[^{]*$/0"),
    this=b"this",
    super=b"super",
    ambient=b"""apply assert copy equals hashCode identity ordinal print println require toString unapply values
        Either List Map Option Seq Set""",
    default_imports=b"java.lang scala scala.Predef",
    plain_bases=b"AnyRef AnyVal Product Serializable",
    namespace=_PACKAGE,
    peers=(".java",),
    dynamic_class=rb"(?m)^\s*export |\b(?:self|this) *:.*=>",
    contract=rb"(?m)def \w(?:[^\n=]|=>)*+$",
    chained_namespaces=True,
    open_world=True,
    overloads=True,
    typed=True,
)

_ROLES = NodeRoles(
    decorators=NodeTypes("annotation"), sequences=NodeTypes("enum_body"), declaring=NodeTypes("enum_body")
)

_SCALA = Language(
    "Scala",
    ".scala",
    comments=NESTED,
    strings=TEMPLATES,
    directives=rb"//> using.*",
    grammar="scala",
    query=named(*_ENTITIES),
    partial_grammar=True,
    is_statement=child_of("block indented_block", besides=" ".join((*_ENTITIES, "import_declaration"))),
    roles=_ROLES,
    order=FreeOrder(imports="import_declaration", effects=rb"import .*(?:\*|\b_\b)"),
    forms=_FORMS,
    scopes=_SCOPES,
    indented=True,
    spaced=True,
    lined=True,
)

# No other file sees the names of a script.
LANGUAGES = [_SCALA, replace(_SCALA, files=".sc .sbt", scopes=replace(_SCOPES, private=b""))]
