"""Kotlin."""

import re
from dataclasses import replace

from tree_sitter import Node

from recuse.syntax import gradle
from recuse.syntax.brackets import groups_in
from recuse.syntax.definition_forms import TYPE, Form, Forms, PackageRules, each
from recuse.syntax.language import (
    BARE_JUMP,
    NESTED,
    TEMPLATES,
    FreeOrder,
    Language,
    child_of,
    named,
)
from recuse.syntax.node_paths import NodePaths, NodeTypes, follow, parts
from recuse.syntax.node_roles import NodeRoles
from recuse.syntax.spans import blanked
from recuse.syntax.symbols.facts import FactRules, Literal
from recuse.syntax.symbols.imports import EVERYTHING, Binding, ImportMatches
from recuse.syntax.symbols.modules import Extent, on_search_path
from recuse.syntax.symbols.scope_rules import BLOCK, BRACKETS, ScopeRules, SymbolKind
from recuse.syntax.symbols.signatures import ANY_SIGNATURE, Arguments, Parameter, Signature, text_of

_QUERY = named("class_declaration", "object_declaration", "function_declaration")

_RECEIVER = "'./<<"
_PARAMETERS = "function_value_parameters/parameter|parameter_modifiers"

_FORMS = Forms(
    {
        **each("class_declaration object_declaration", TYPE),
        "type_alias": replace(TYPE, names="type"),
        "function_declaration": Form(
            "function",
            space="function",
            variant=f"{_RECEIVER} {_PARAMETERS} type_parameters type_constraints",
        ),
        "property_declaration": Form("property", "variable_declaration/0", variant=_RECEIVER),
        "class_parameter": Form("parameter", "':/<<"),
        "enum_entry": Form("member", "identifier"),
        "value_argument": Form("argument", "'=/<<"),
    }
)


def _imports(text: bytes) -> ImportMatches:
    for match in re.finditer(rb"(?m)^import +([\w.`]+\*?)(?: +as +(\w+))?", text):
        path = tuple(match[1].split(b"."))
        yield match, Binding(match[2] or path[-1], "", path[:-1] if path[-1] == EVERYTHING else path)


def _signatures(node: Node) -> list[Signature]:
    if node.type == "function_declaration":
        return [_signature(it) for it in follow(node, "function_value_parameters")]
    if node.type == "property_declaration":
        return []
    lists = follow(node, "primary_constructor/class_parameters")
    lists += follow(node, "class_body|enum_class_body/secondary_constructor/function_value_parameters")
    if not follow(node, "'class") or re.search(rb"fun\b.*\binvoke\(", node.text or b""):
        return [ANY_SIGNATURE]
    return list(map(_signature, lists)) or [Signature([], False, False, 0)]


def _signature(listed: Node) -> Signature:
    parameters, has_vararg = [], False
    for node in follow(listed, "parameter|class_parameter"):
        modifiers = follow(node, "modifiers") + follow(node, "<</?parameter_modifiers")
        is_vararg = any(b"vararg" in text_of(it) for it in modifiers)
        has_vararg |= is_vararg
        has_default = follow(node, "'=") or (node.next_sibling and node.next_sibling.type == "=")
        name, kind = (text_of(follow(node, path)[0]) for path in ("identifier", "':/>>"))
        parameters.append(Parameter(name, kind, is_vararg or bool(has_default), not has_vararg))
    return Signature(parameters, has_vararg, False, 0)


def _arguments(call: Node) -> Arguments:
    """Of `f(1, b = 2) { }`, which is read as a call of a call. A name before a bare argument is in its place."""
    listed = follow(call, "value_arguments/value_argument")
    bare = max((at + 1 for at, it in enumerate(listed) if not follow(it, "'=")), default=0)
    outer = call.parent if call.parent and call.parent.type == "call_expression" else call
    return Arguments(
        listed[:bare],
        [text_of(parts(it)[0]) for it in listed[bare:]],
        any(follow(it, "spread_expression") for it in listed),
        any(follow(it, "annotated_lambda") for it in (call, outer)),
        listed[bare:],
    )


_CLASSES = "class_declaration,object_declaration"
_EXTENSIONS = NodePaths(f"function_declaration,property_declaration/{_RECEIVER}")
_NAME = rb"(?:<[^\n(]*?> *)?(?:[^\n(=:]*\.)?(\w++)"  # after type parameters and a receiver

_FACTS = FactRules(
    bodies=(rb"enum class (\w++)([^;}]*+)", rb"var (\w++).*\s*(private set)"),
    private_setter=rb"\bprivate set\b",
    enforces_access=True,
    getters=NodePaths("property_declaration/getter"),
    assigned=NodePaths(r"assignment/^[^=]*[\w\s]=/left"),
    constant=rb"\bval\b",
    methods=NodeTypes("function_declaration"),
    asynchronous=NodePaths("function_declaration/modifiers/*/^suspend"),
    awaits_within=NodePaths("function_declaration/modifiers/*/^suspend lambda_literal/."),
    constructed=NodePaths("class_declaration/name"),
    initializers=NodePaths("class_declaration/enum_class_body/enum_entry"),
    variants=NodePaths("class_declaration/enum_class_body/enum_entry/identifier"),
    cases=NodePaths("when_expression/when_entry/condition when_expression/when_entry/'else"),
    repeated=rb"\b(suspend)(?: \w+)*? fun\b",
    exhaustive=NodePaths("when_expression/."),
    types={
        Literal.STRING: rb"String\??",
        Literal.CHARACTER: rb"Char\??",
        Literal.INTEGER: rb"(?:Byte|Short|Int|Long)\??",
        Literal.FRACTION: rb"(?:Double|Float)\??",
        Literal.BOOLEAN: rb"Boolean\??",
        Literal.OTHER: rb"(?:List|Map|Set|Array)<.*",
    },
)

_SCOPES = ScopeRules(
    family="Kotlin",
    imports=_imports,
    find_module=on_search_path("Kotlin"),
    shares=Extent.NAMESPACE,
    filler=rb"//.*+|/\*(?s:.*?)\*/|(fun [^\n({]*+%b[^\n{}=]*+\{)%b" % (BRACKETS, BLOCK),
    headers=(
        rb"fun +%b(%b)" % (_NAME, BRACKETS),
        rb"va[lr] +(?:<[^\n(]*?> *)?(?:[\w<>?*, ]++\.)*+(\w++)()",
        rb"(?:class|interface|object|typealias) +(\w++)(?=([^\n({]*+(?:%b)?))" % BRACKETS,
        rb"[\n{,][ \t]*+([A-Z]\w*+)(?=[ \t]*+[,;({}\n])()",  # an entry of an enum
    ),
    fields={
        "body": NodePaths(f"{_CLASSES}/class_body|enum_class_body"),
        "type": NodePaths("function_declaration,variable_declaration,parameter,class_parameter/':/>>"),
        "value": NodePaths("property_declaration/'=/>>"),
    },
    signatures=_signatures,
    arguments=_arguments,
    facts=_FACTS,
    declares={
        SymbolKind.CLASS: NodePaths(f"{_CLASSES}/name"),
        SymbolKind.FUNCTION: NodePaths("function_declaration/name"),
        SymbolKind.ATTRIBUTE: NodePaths(
            """class_parameter/0|1 enum_entry/identifier companion_object/name
            class_declaration/type_parameters/type_parameter/identifier"""
        ),
        SymbolKind.VARIABLE: NodePaths(
            "property_declaration/variable_declaration/identifier type_alias/type"
        ),
        SymbolKind.LOCAL: NodePaths("variable_declaration,type_parameter,catch_block,setter/identifier"),
        SymbolKind.PARAMETER: NodePaths("parameter/identifier"),
    },
    classes=set(_CLASSES.split(",")),
    scopes={"function_declaration", "secondary_constructor", "anonymous_function", "lambda_literal", "block"}
    | {"object_literal", "enum_entry", "for_statement", "when_expression", "catch_block", "setter"},
    open_scopes={*_CLASSES.split(","), "function_declaration"},
    owners=_EXTENSIONS,
    extensions=_EXTENSIONS,
    receivers=NodePaths("lambda_literal,object_literal/."),
    bases=NodePaths(f"{_CLASSES}/delegation_specifiers/delegation_specifier/-1"),
    abstract=NodePaths(r"function_declaration/^(?![^(]*(external|expect)\s)[^{=]*$"),
    members=NodePaths(r"navigation_expression/1 user_type/^\w+\.\w+(?![\w.])/1"),
    qualifiers=NodePaths("navigation_expression,user_type/0"),
    generics=NodePaths(r"user_type/^\w+(?![\w.])/0"),
    labels=NodePaths(
        r"""value_argument/^\w+\s*=(?!=)/0 user_type/^\w+\.\w+\./* qualified_identifier/* infix_expression/1
        this_expression,super_expression,return_expression/label callable_reference/^(?!::)/identifier"""
    ),
    callees=NodePaths("call_expression,constructor_invocation/0"),
    stands_for=NodePaths(
        """call_expression,constructor_invocation,nullable_type,parenthesized_expression/0
        as_expression/right"""
    ),
    this=b"this",
    super=b"super",
    ambient=b"""also apply copy entries equals hashCode it let name ordinal run toString use valueOf values with
        check error require Pair Result""",
    default_imports=b"""java.lang kotlin kotlin.annotation kotlin.collections kotlin.comparisons kotlin.io
        kotlin.jvm kotlin.ranges kotlin.sequences kotlin.text""",
    plain_bases=b"Any Serializable Cloneable Comparable Closeable AutoCloseable Runnable",
    namespace=rb"(?m)^package +([\w.]+)",
    private=rb"private\s",
    peers=(".java",),
    abstract_class=rb"\b(?:abstract|interface|sealed|expect|enum)\b",
    dynamic_class=rb"companion object[ \w]*:",
    contract=rb"abstract fun .*|interface \w(?s:.*?)(?:\n\}|\Z)",
    open_world=True,
    overloads=True,
    scattered=True,
    typed=True,
)

_KOTLIN = Language(
    "Kotlin",
    ".kt",
    comments=NESTED,
    strings=TEMPLATES,
    marks=(BARE_JUMP,),
    checklist="kotlin",
    grammar="kotlin",
    query=_QUERY,
    partial_grammar=True,
    is_statement=child_of(
        "block lambda_literal",
        besides="lambda_parameters function_declaration class_declaration return_expression",
    ),
    roles=NodeRoles(decorators=NodeTypes("annotation")),
    order=FreeOrder(imports="import"),
    forms=_FORMS,
    package=PackageRules(rb"(?:class|interface|object|typealias) (\w+)", ("type",)),
    scopes=_SCOPES,
    line_statements=True,
    bracketed=True,
)

_SCRIPT = replace(
    _KOTLIN,
    files=".kts",
    package=None,
    scopes=replace(_SCOPES, private=b""),  # no other file sees its names
    reader=lambda text: gradle.declarations(text, groups_in(blanked(text, comment=NESTED, string=TEMPLATES))),
)

LANGUAGES = [_KOTLIN, _SCRIPT]
