"""Go."""

import re
from functools import partial
from os import fsdecode
from posixpath import basename, dirname

from tree_sitter import Node

from recuse.syntax.definition_forms import KEY, Form, Forms, PackageRules, each, through
from recuse.syntax.language import BARE_JUMP, FreeOrder, Language, captured, named, usual_statement
from recuse.syntax.node_paths import NodePaths, NodeTypes, follow
from recuse.syntax.node_roles import NodeRoles
from recuse.syntax.styles import blank_lines, gofmt
from recuse.syntax.styles.import_order import sorted_by
from recuse.syntax.symbols.call_rules import CallRules
from recuse.syntax.symbols.facts import FactRules, built_in_types
from recuse.syntax.symbols.imports import EVERYTHING, Binding, ImportMatches
from recuse.syntax.symbols.load_rules import LoadRules
from recuse.syntax.symbols.modules import Extent, Module, SourceTree
from recuse.syntax.symbols.scope_rules import BLOCK, BRACKETS, ScopeRules, SymbolKind
from recuse.syntax.symbols.signatures import Signature, made_from

_QUERY = (
    captured("block", "block")
    + named("function_declaration", "type_spec")
    + captured("comment", "comment")
    + captured("string", "interpreted_string_literal", "raw_string_literal", "rune_literal")
    + """
    (method_declaration
      receiver: (parameter_list (parameter_declaration
        type: [(pointer_type (_) @name) (type_identifier) @name (generic_type) @name]))
      name: (_) @name) @entity
    """
)

_FORMS = Forms(
    {
        **each("type_spec type_alias", Form("type")),
        "function_declaration": Form("function"),
        "method_declaration": Form("method", variant="receiver/~type_identifier"),
        "const_spec": Form("constant", "identifier"),
        "var_spec": Form("variable"),
        "short_var_declaration": Form("variable", "left"),
        "field_declaration": Form("field", "name type"),
        "method_elem": Form("method"),
        "import_spec": Form("import", "name path", "import", part=rb'([^/"]+)(?:/v\d+)?"?$'),
        "keyed_element": KEY,
        "expression_case": Form("case", "value/expression_list>", "case"),
    },
    through(
        "const_declaration var_declaration var_spec_list type_declaration import_declaration import_spec_list"
    ),
    repeatable=(b"_", b"init", b"."),
)

_ORDER = FreeOrder(
    effects=rb"""(?:import )?\. "\w""",
    imports="import_declaration import_spec",
    grouped="var_spec const_spec",
    positional=rb"\biota\b|(?m:^\s*\w+\s*(?://.*)?$)",  # a bare name repeats the value above it
    wrappers="type_declaration expression_statement",
    members={
        "source_file": "var_declaration const_declaration",
        "interface_type": "method_elem",
        "literal_value": "keyed_element",
    },
)

_CONSTRAINT = re.compile(rb"^//(?:go:build| \+build) +(.*\S)", re.MULTILINE)

_PLATFORM = re.compile(
    r"(?:_(?:aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1"
    r"|windows|zos|386|amd64|arm|arm64|loong64|mips(?:64)?(?:le)?|ppc64(?:le)?|riscv64|s390x|wasm))+"
    r"(?=(?:_test)?\.go$)"
)


def _build_conditions(path: str, text: bytes) -> set[bytes | str] | None:
    conditions = {*_CONSTRAINT.findall(text)[:1], *_PLATFORM.findall(basename(path))}
    return None if b"ignore" in conditions or basename(path).startswith(("_", ".")) else conditions


_PACKAGE = PackageRules(
    rb"\n(?:func (?:\(.*?\) )?(\w+)|(?:type|var|const) (?:(\w+(?:, \w+)*)|\(((?:\n(?!\)).*)*)))",
    ("function", "method", "type", "constant", "variable"),
    build_conditions=_build_conditions,
)


def _imports(text: bytes) -> ImportMatches:
    for block in re.finditer(rb"\nimport\s*(?:\((?://.*|[^)])*+\)|.*)", text):
        for match in re.compile(rb'(?:(?!import\b)\b(\w+ +)|(\. +))?"(.+?)"').finditer(text, *block.span()):
            usual = re.sub(rb"[/.]v\d+$", b"", match[3]).rpartition(b"/")[2].removeprefix(b"go-")
            name = EVERYTHING if match[2] else (match[1] or usual).strip()
            yield match, Binding(name, fsdecode(match[3]))


def _find_module(project: SourceTree, path: str, name: str) -> Module | None:
    for manifest in project.by_name.get("go.mod", ()):
        line = re.search(r'(?m)^module\s+"?([^\s"]+)', project.text(manifest).decode(errors="replace"))
        if line and f"{name}/".startswith(f"{line[1]}/"):
            folder = (dirname(manifest) + name[len(line[1]) :]).strip("/")
            if any(file.endswith(".go") for file in project.folders.get(folder, ())):
                return Module("Go", Extent.FOLDER, folder)
    return None


_LOADING = LoadRules(
    eager=rb"(?!\s*//)",
    refuses_cycles=True,
    is_member=lambda path, text: (
        _build_conditions(path, text) is not None and not re.search(rb"(?m)^package \w+_test\b", text)
    ),
    is_imported=lambda path, text: not path.endswith("_test.go") and not _build_conditions(path, text),
)


def _fields(node: Node) -> Signature | None:
    is_struct = follow(node, "type/?struct_type")
    return made_from(_SCOPES, follow(node, "type/field_declaration_list/*")) if is_struct else None


_INTEGERS = rb"u?int\d*|byte|rune"

_FACTS = FactRules(
    bodies=(rb"\n(?:type |\t)(\w++)(?:\[.*\])? struct \{(%b)" % BLOCK,),
    assigned=NodePaths("assignment_statement/left/0"),
    fields=_fields,
    constructed=NodePaths(
        """composite_literal/type composite_literal/type/element composite_literal/type/value
        composite_literal/type/element/0 composite_literal/type/value/0"""
    ),
    initializers=NodePaths(
        r"""composite_literal/^(?!\[|map\[)/body
        composite_literal/^(\[\w*\]|map\[\w+\])\*?[\w.]+\{/body/*/-1/literal_element>+/?literal_value"""
    ),
    optional_keys=NodeTypes("keyed_element"),
    types=built_in_types(
        string=b"string",
        character=_INTEGERS + rb"|float\d+",
        integer=_INTEGERS,
        fraction=rb"float\d+",
        boolean=b"bool",
        other=rb"(?:\[|\*|map\[|func\().*|error|context\.Context",
    ),
)

_CALL_RULES = CallRules(
    spreads=NodeTypes("variadic_parameter_declaration variadic_argument"),
    result_lists=NodeTypes("parameter_list"),
    single_values=NodePaths(
        """literal_element,binary_expression,unary_expression,selector_expression,index_expression/*
        if_statement/condition range_clause/right"""
    ),
    returned=NodePaths("return_statement/expression_list/0"),
)

_SCOPES = ScopeRules(
    family="Go",
    imports=_imports,
    find_module=_find_module,
    loading=_LOADING,
    shares=Extent.FOLDER,
    filler=rb"(\nfunc (?:.*+(?<=[,(])\n)*+.*+)(?:\n\t.*+|\n(?=\n))*+|//.*+|/\*(?s:.*?)\*/|`[^`]*+`",
    headers=(
        rb"\nfunc (?=(?:\([^)]*+\) )?(\w++))((?:\([^)]*+\) )?\w++(?:\[.*?\])?%b[^{\n]*+)" % BRACKETS,
        rb"\n(?:type |var |const |\t(?!\w+:))(\w++(?:, \w++)*+)(%b[^{\n]*+|)" % BRACKETS,
    ),
    calls=_CALL_RULES,
    facts=_FACTS,
    member_names=NodeTypes("field_identifier"),
    prose=NodeTypes("interpreted_string_literal_content raw_string_literal_content"),
    declares={
        SymbolKind.CLASS: NodePaths("type_spec,type_alias/name"),
        SymbolKind.FUNCTION: NodePaths("function_declaration,method_declaration/name"),
        SymbolKind.MEMBER: NodePaths("field_declaration,method_elem/name"),
        SymbolKind.VARIABLE: NodePaths(
            "var_spec,const_spec/name short_var_declaration/left/0 range_clause/left/1"
        ),
        SymbolKind.LOCAL: NodePaths(
            """short_var_declaration,range_clause,receive_statement/left/* type_switch_statement/alias/*
            type_parameter_declaration/name"""
        ),
        SymbolKind.PARAMETER: NodePaths("parameter_declaration,variadic_parameter_declaration/name"),
    },
    classes={"type_spec", "type_alias"},
    scopes={"function_declaration", "method_declaration", "func_literal", "function_type", "method_elem"}
    | {"block", "if_statement", "for_statement", "expression_switch_statement", "type_switch_statement"}
    | {"expression_case", "type_case", "communication_case", "default_case"},
    owners=NodePaths("method_declaration/receiver"),
    bases=NodePaths(
        r"""type_spec,type_alias/type/^(?!(struct|interface|func|map|chan)\b|\[) type_spec/type/type_elem/0
        type_spec/type/field_declaration_list/field_declaration/!name/type"""
    ),
    abstract=NodePaths("method_elem"),
    members=NodePaths("selector_expression/field qualified_type/name"),
    keys=NodePaths(
        """composite_literal/body/keyed_element/key/0 composite_literal/body/*/*/keyed_element/key/0
        composite_literal/body/keyed_element/value/*/keyed_element/key/0"""
    ),
    computed_keys=NodePaths(r"composite_literal/^(map)?\[/body/keyed_element/key/0"),
    qualifiers=NodePaths("selector_expression/operand qualified_type/package composite_literal/type"),
    labels=NodePaths("keyed_element/key/0"),
    callees=NodePaths("call_expression/function"),
    unpacked=NodePaths("short_var_declaration,assignment_statement/right/0 var_spec/value/0"),
    stands_for=NodePaths(
        r"""call_expression/^(new|make)\(/arguments/0 call_expression/function map_type/value
        composite_literal,generic_type,parameter_declaration,type_assertion_expression/type
        pointer_type,parameter_list,expression_list,parenthesized_expression/0
        unary_expression,index_expression/operand slice_type,array_type/element"""
    ),
    ambient=b"_ any cap clear close comparable copy delete error len make max min new print println",
    contract=rb"interface \{(?: .*+|(?:\n\t.*+|\r?\n|\r)*+)",
    method_names=rb"func \([^)]*+\) (\w++)",
    scattered=True,
    structural=True,
    typed=True,
    exact_types=True,
    imports_need_use=True,
)

_ROLES = NodeRoles(
    blocks=NodeTypes("block statement_list"),
    sequences=NodeTypes("literal_value"),
    without_commas=NodeTypes("statement_list import_spec_list var_spec_list"),
    targets=NodeTypes("expression_list"),
)

_STYLES = (
    partial(
        sorted_by,
        lambda it: it.split()[-1].strip(b'"'),
        NodePaths("source_file/import_declaration/*/import_spec"),
    ),
    partial(blank_lines.at_most, 1),
    gofmt.aligned,
)

LANGUAGES = [
    Language(
        "Go",
        ".go",
        grammar="go",
        query=_QUERY,
        forms=_FORMS,
        is_statement=usual_statement(_ROLES.blocks),
        roles=_ROLES,
        order=_ORDER,
        scopes=_SCOPES,
        directives=rb"//(?:go:|line |export |extern |sys\b| ?\+[a-z]| (?:Unordered o|O)utput:| Code generated ).*"
        rb'|/\*(?:[^*]|\*(?!/))*+\*/(?=\s*import "C")|//(?<![^\n]//).*\n(?://.*\n){0,199}+(?=import "C")',
        marks=(BARE_JUMP,),
        line_statements=True,
        package=_PACKAGE,
        styles=_STYLES,
        checklist="go",
    )
]
