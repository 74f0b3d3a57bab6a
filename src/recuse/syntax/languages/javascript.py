"""JavaScript, TypeScript and TSX. They can import each other, and share most of their rules."""

import re
from dataclasses import replace
from functools import partial
from os import fsdecode
from posixpath import dirname, join

from tree_sitter import Node

from recuse.syntax.definition_forms import CASE, KEY, Form, Forms, each, through
from recuse.syntax.language import BARE_JUMP, FreeOrder, Language, captured, named, usual_statement
from recuse.syntax.node_paths import NodePaths, NodeTypes, field, follow, parts
from recuse.syntax.node_roles import NodeRoles
from recuse.syntax.styles import blank_lines
from recuse.syntax.symbols.call_rules import CallRules
from recuse.syntax.symbols.facts import FactRules, built_in_types
from recuse.syntax.symbols.imports import EVERYTHING, Binding, ImportMatches, listed
from recuse.syntax.symbols.load_rules import LoadRules
from recuse.syntax.symbols.modules import Module, SourceTree, enclosing, first_file
from recuse.syntax.symbols.scope_rules import (
    BLOCK,
    BRACKETS,
    C_FILLER,
    CONSTRUCTOR,
    INTERFACES,
    ScopeRules,
    SymbolKind,
)
from recuse.syntax.symbols.signatures import Parameter, Signature, text_of

_QUERY = (
    captured("block", "statement_block")
    + named(
        "function_declaration", "generator_function_declaration", "class_declaration", "method_definition"
    )
    + captured("comment", "comment")
    + captured("string", "string_fragment", "regex_pattern", "escape_sequence")
    + captured("directive", "hash_bang_line")
    + """
    (variable_declarator name: (identifier) @name
      value: [(arrow_function) (function_expression) (class)]) @entity
    (assignment_expression left: (_) @name right: [(arrow_function) (function_expression)]) @entity
    (pair key: (_) @name value: [(arrow_function) (function_expression)]) @entity
    (call_expression
      arguments: (arguments . (string) @name [(arrow_function) (function_expression)] .)) @entity
    (return_statement (parenthesized_expression ["(" ")"] @layout))
    (if_statement (empty_statement) @mark)
    (else_clause (empty_statement) @mark)
    (_ body: (empty_statement) @mark)
    """
)

_TYPESCRIPT_QUERY = _QUERY + named(
    "abstract_class_declaration",
    "interface_declaration",
    "enum_declaration",
    "type_alias_declaration",
    "internal_module",
)

_BINDING = "object_pattern>|array_pattern>|rest_pattern>|value|left+"

_FORMS = Forms(
    {
        **each("function_declaration generator_function_declaration", Form("function")),
        **each("class_declaration abstract_class_declaration", Form("class")),
        **each("public_field_definition property_signature", Form("field", variant="'static")),
        **each("shorthand_property_identifier property_identifier", Form("key", ".")),
        "lexical_declaration": Form("variable", f"variable_declarator/name/{_BINDING}"),
        "method_definition": Form("method", variant="'static 'get 'set"),
        "field_definition": Form("field", "property", variant="'static"),
        "type_alias_declaration": Form("type", space="type"),
        "enum_declaration": Form("enum", variant="body/0/name+"),
        "enum_assignment": Form("member"),
        "import_clause": Form("import", "identifier|~namespace_import|~import_specifier/-1+"),
        "export_specifier": Form("export", "alias name", "export"),
        "default": Form("export", ".", "export"),
        "jsx_attribute": Form("attribute", "property_identifier", "attribute"),
        "switch_case": CASE,
        "pair": KEY,
    },
    through("export_statement export_clause import_statement"),
    repeatable=(),
    bare_keys=True,
)

_ORDER = FreeOrder(
    effects=rb"""import ["']|export \*|\[|.*require\(.*\)[.\w]*\(""",
    imports="import_statement",
    keyed="jsx_attribute",
    wrappers="export_statement lexical_declaration expression_statement",
    members={
        "program": "export_statement lexical_declaration",
        "object": "pair shorthand_property_identifier",
        "interface_body": "property_signature method_signature",
        "object_type": "property_signature method_signature",
        "class_body": "field_definition public_field_definition",
    },
    import_text=rb"(?:const|var|let) .* = require\(",
    names=NodePaths("named_imports/import_specifier export_clause/export_specifier"),
)


def _imports(text: bytes) -> ImportMatches:
    pattern = (
        rb"(import|export)\s++(?!(?:im|ex)port\b)"  # a comment may end in either word
        rb"(?:type\s+(?!from))?([\w$]+)?[\s,]*(\*(?:\s+as\s+[\w$]+)?|\{[^}]*\})?"
        rb"\s*(?:from\s*['\"](.+?)['\"])?"
    )
    for match in re.finditer(pattern, text):
        module, exported = fsdecode(match[4]) if match[4] else None, match[1] == b"export"
        if match[2] == b"default":
            named = re.compile(rb"(?:(?:async|abstract|function|class)\s+)*([\w$]*)").match(text, match.end())
            yield match, Binding(b"default", None, (named[1] if named else b"",), exported)
        elif module or (exported and not match[2]):
            if match[2]:
                yield match, Binding(match[2], module, (b"default",))
            for original, name in listed(match[3] or b""):
                yield match, Binding(name, module, () if original == EVERYTHING else (original,), exported)
    if b"require(" in text or re.search(rb"import[ (]['\"]", text):
        yield from _required(text)


def _required(text: bytes) -> ImportMatches:
    """A call of `require` or `import`. It binds a variable only if that is all of the variable's value."""
    pattern = (
        rb"(?:const|let|var|import|,)\s+([\w$]+|\{[^}=]*\})\s*=\s*require\(['\"]([^'\"\n]+)['\"]\)"
        rb"(?:\.([\w$]++))?+(?=\s*+[;,]|[ \t]*+(?://.*)?\r?\n(?!\s*\.))"
        rb"|(?:require\(|import[ (])['\"]([^'\"\n]+)['\"](?!\s*\+)"
    )
    for match in re.finditer(pattern, text):
        target, module = match[1] or b"", fsdecode(match[2] or match[4])
        path = (match[3],) if match[3] else ()
        if target.startswith(b"{"):
            yield from ((match, Binding(name, module, (*path, old))) for old, name in listed(target, b":"))
        else:
            yield match, Binding(target, module, path)


def _find_module(project: SourceTree, path: str, name: str) -> Module | None:
    """Find a file. A name that is not relative may be a usual alias for a folder around the importer."""
    stems = [join(dirname(path), name)]
    if not name.startswith("."):
        rest = re.sub(r"^[@~#]/|^\$(?=lib/)", "", name)
        around = enclosing(dirname(path), "/") if "/" in name else []
        stems = [join(folder, source, rest) for folder in around for source in ("", "src")]
    stems += [re.sub(r"\.[cm]?jsx?$", "", stem) for stem in stems]
    endings = ("", ".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".json", ".vue")
    files = (stem + index + ending for stem in stems for index in ("", "/index") for ending in endings)
    return first_file(project, "JavaScript", files)


_CLASSES = "class_declaration,abstract_class_declaration,interface_declaration,enum_declaration"


def _throws(error: str) -> NodePaths:
    """Jest, Vitest and Chai; then Node, AVA and Deno. `error` matches the first argument that says what is thrown."""
    matcher = r"(?:toThrow\w*|rejects\s*\.\w+|to\.throws?|to\.be\.rejected\w*)"
    function = r"(?:(?:assert|t)\.(?:throws\w*|rejects)|assert(?:Throws|Rejects)|throws)"
    argument = r"(?:[^,(){}\[\]]|" + r"[({\[](?:[^(){}\[\]]|" * 6 + "(?!)" + r")*+[)}\]]" * 6 + ")*+"
    return NodePaths(rf"""
        call_expression/^expect\(.*\)\s*\.{matcher}\(\s*(?:{error}\s*)?\)$/function
        call_expression/^{function}\(/arguments/^\({argument}(?:,\s*(?:{error}\s*(?:,.*)?)?)?\)$/0
    """)


_LOADING = LoadRules(
    eager=rb"(?:\xef\xbb\xbf)?(?:(?:import|export) (?!type\b|.*\b(?:import|require)\()"
    rb"|(?:(?:const|let|var) [^=]+= *)?require\()",
    copying=rb"const|let|var",
    hoisted=rb"\W*(?:import|export)",
    deferred=frozenset({"field_definition", "public_field_definition", "if_statement", "try_statement"}),
    erased=frozenset({"type_identifier", "nested_type_identifier", "type_query"}),
    is_member=lambda path, text: not path.endswith(".d.ts"),
)


def _fields(node: Node) -> Signature | None:
    """The members that an object literal of an interface or an object type must and may have."""
    if not (body := follow(node, "body/?interface_body") or follow(node, "value|./?object_type")):
        return None
    members = parts(body[0])
    names = {it: text_of(field(it, "name")).strip(b"'\"") for it in members}
    parameters = [
        Parameter(name, text_of(field(it, "type")), bool(follow(it, "'?")), False)
        for it, name in names.items()
        if re.fullmatch(rb"[\w$]+", name)
    ]
    return Signature(parameters, False, len(parameters) < len(members) or not members, 0)


_FUNCTIONS = "function_declaration,function_expression,arrow_function,method_definition"
_SIGNATURES = "function_signature,method_signature,abstract_method_signature"
_NESTING = (
    "statement_block>|if_statement>|else_clause>|try_statement>|switch_statement>|switch_body>|switch_case>"
)
_ANNOTATED = "variable_declarator,public_field_definition"

_FACTS = FactRules(
    bodies=(
        rb"[(,]\s*+(?=(?:public|private|protected) (?:readonly )?([\w$]++))(\w++(?: readonly)?)",
        rb"(?:exports|this)\.([\w$]++) = (async)\b",
        rb"class ([\w$]++)(?:.*+\n(?!\}|.*\bclass )){1,200}?\s*+(private|protected) constructor",
        rb"(?:interface|enum|type(?= [\w$]++(?:<.*>)? = \{)) ([\w$]++)([^{;]{0,500}+\{%b)" % BLOCK,
    ),
    enforces_access=True,
    getters=NodePaths("method_definition/'get|'set"),
    setters=NodePaths("method_definition/'set"),
    assigned=NodePaths("assignment_expression,augmented_assignment_expression/left"),
    constant=rb"\b(?:readonly|const)\b",
    methods=NodeTypes("method_definition function_declaration"),
    asynchronous=NodePaths(
        rf"{_FUNCTIONS}/'async {_FUNCTIONS},{_SIGNATURES}/return_type/^:\s*Promise<.*>$/generic_type"
    ),
    awaited=NodePaths(r"await_expression/0 for_in_statement/^for\sawait/right"),
    tested=NodePaths(
        rf"""if_statement,while_statement,do_statement,ternary_expression/condition unary_expression/^!/argument
        binary_expression/left binary_expression/^(?!.*(\|\||&&|\?\?))/right if_statement/condition/0/right
        call_expression/^.*\.(filter|find|findIndex|some|every){BRACKETS.decode()}$/arguments/0/body"""
    ),
    opened=NodePaths(
        "for_in_statement/right subscript_expression/object spread_element,template_substitution/0"
    ),
    tuples=NodePaths("type_annotation/tuple_type/*"),
    unpacked=NodePaths(r"variable_declarator/^[\[{]/value"),
    targets=NodePaths("variable_declarator/name/array_pattern>"),
    unpacks_part=True,
    typed_by_parameter=NodePaths(
        "call_expression/arguments/object jsx_opening_element,jsx_self_closing_element/."
    ),
    fields=_fields,
    constructed=NodePaths(
        f"""{_ANNOTATED}/type/0 {_ANNOTATED}/type/array_type/0 satisfies_expression/1 {_FUNCTIONS}/return_type/0
        {_FUNCTIONS}/return_type/generic_type/^Promise</type_arguments/0
        class_declaration,abstract_class_declaration/class_heritage/extends_clause/value"""
    ),
    initializers=NodePaths(
        rf"""{_ANNOTATED}/value/?object {_ANNOTATED}/^[^=]*\[\]\s*=/value/array>/?object satisfies_expression/0/?object
        {_FUNCTIONS}/body/{_NESTING}+/?return_statement/object
        arrow_function/body/parenthesized_expression>/?object
        class_declaration,abstract_class_declaration/body/method_definition/body/*/call_expression/^super\(/arguments"""
    ),
    keyed=NodeTypes("object jsx_opening_element jsx_self_closing_element"),
    aliases=NodeTypes("type_alias_declaration"),
    variants=NodePaths("enum_declaration/body/*/name+"),
    cases=NodePaths(r"switch_statement/body/*/^(?!default:.*[nN]ever\b)/value+"),
    exhaustive=NodePaths(r"switch_statement/body/switch_default"),
    types=built_in_types(
        string=b"string",
        integer=b"number",
        fraction=b"number",
        boolean=b"boolean",
        other=rb"\w+\[\]|Date|(?:Promise|Array|Map|Set)<[^|]*>",
    ),
)

_CALL_RULES = CallRules(
    spreads=NodeTypes("rest_pattern spread_element"),
    templates=NodeTypes("template_string"),
)

_SCOPES = ScopeRules(
    family="JavaScript",
    dollar_names=True,
    imports=_imports,
    find_module=_find_module,
    loading=_LOADING,
    filler=C_FILLER,
    headers=(
        rb"[\n{;][ \t]*+(?:(?:export|default|declare|abstract|async|static|public|private|protected|readonly"
        rb"|override|function\*?|const|let|var|class|interface|enum|type|namespace|get|set) ++)++([\w$]++)"
        rb"(?:<.{1,200}?>| = (?:async )?(?:function ?[\w$]*)?)?(%b| (?:extends|implements) .*|)" % BRACKETS,
        rb"[\n{;](?: {0,4}|\t)(?!constructor)([\w$]++)\??(?:<.{1,200}?>)?(%b(?=\s*[{:])|(?=:.*+(?<!,)| =))"
        % BRACKETS,
        CONSTRUCTOR % (b"constructor", BRACKETS),
        rb"export (default|(?:\w++\*? (?![=({:]|extends|implements))++[\w$]++)()",
        rb"(?:export(?: type)?|exports =|enum [\w$]++) (\{[^}]*+\}|\* as [\w$]+)()",
    ),
    inner_headers=tuple(
        rb"%b\.([\w$]++) = (?:async )?(?:function ?[\w$]*)?(%b|)" % (it, BRACKETS)
        for it in (b"exports", b"this")
    ),
    calls=_CALL_RULES,
    facts=_FACTS,
    member_names=NodeTypes("property_identifier statement_identifier"),
    shorthands=NodeTypes("shorthand_property_identifier shorthand_property_identifier_pattern"),
    prose=NodeTypes("string_fragment"),
    declares={
        SymbolKind.CLASS: NodePaths(f"{_CLASSES},internal_module,class/name"),
        SymbolKind.FUNCTION: NodePaths(
            """function_declaration,generator_function_declaration,function_signature/name
            function_expression/name"""
        ),
        SymbolKind.EXPORT: NodePaths(
            r"""assignment_expression/left/^(module\.)?exports\.[\w$]+$/property
            assignment_expression/^module\.exports\s*=/right/shorthand_property_identifier
            assignment_expression/^module\.exports\s*=/right/pair/key
            assignment_expression/^module\.exports\s*=/right/method_definition/name"""
        ),
        SymbolKind.MEMBER: NodePaths(
            """class_body,interface_body/*/name class_body/field_definition/property enum_body/name
            enum_assignment/name"""
        ),
        SymbolKind.ATTRIBUTE: NodePaths(
            r"required_parameter,optional_parameter/^(public|private|protected|readonly)\s/pattern"
        ),
        SymbolKind.VARIABLE: NodePaths("variable_declarator,type_alias_declaration/name"),
        SymbolKind.LOCAL: NodePaths("for_in_statement/left catch_clause/parameter type_parameter/name"),
        SymbolKind.PARAMETER: NodePaths(
            "formal_parameters/* required_parameter,optional_parameter/pattern arrow_function/parameter"
        ),
    },
    patterns=NodePaths(
        """object_pattern,array_pattern,rest_pattern/* pair_pattern/value
        assignment_pattern,object_assignment_pattern/left"""
    ),
    own_values=NodeTypes("shorthand_property_identifier"),
    declarators=NodeTypes("variable_declarator"),
    classes={*_CLASSES.split(","), "class", "internal_module"},
    scopes={"function_declaration", "generator_function_declaration", "function_expression", "function_type"}
    | {"arrow_function", "method_definition", "method_signature", "function_signature", "generator_function"}
    | {"abstract_method_signature"},
    open_scopes={"internal_module", "enum_declaration"},
    bases=NodePaths(
        """class,class_declaration,abstract_class_declaration/class_heritage/*/^(?!extends\\s|implements\\s)
        class,class_declaration,abstract_class_declaration/class_heritage/extends_clause/value
        class,class_declaration,abstract_class_declaration/class_heritage/implements_clause/*
        interface_declaration/extends_type_clause/*"""
    ),
    abstract=NodePaths(
        r"""abstract_method_signature method_signature,property_signature/^(readonly\s)?[\w$]+[(<:]
        public_field_definition/^(\w+\s)?abstract\s"""
    ),
    members=NodePaths("member_expression/property nested_type_identifier/name"),
    qualifiers=NodePaths("member_expression/object nested_type_identifier/module"),
    labels=NodePaths("pair,pair_pattern/key jsx_attribute/0 object,object_type/*/name"),
    callees=NodePaths("call_expression/function new_expression/constructor"),
    stands_for=NodePaths(
        r"""call_expression/function new_expression/constructor generic_type/name as_expression/1
        type_annotation,await_expression,parenthesized_expression,non_null_expression/0
        union_type/^\S+\s\|\s(undefined|null)$/0"""
    ),
    wrappers=("variable_declaration",),
    plain_decorators=b"cache final overload override",
    this=b"this",
    super=b"super",
    constructor=b"constructor",
    ambient=b"""Array Blob Buffer Date Error Event FormData Headers JSON Map Math Object Promise Record
        Request Response Set Symbol TextDecoder TextEncoder URL URLSearchParams WeakMap WebSocket
        AbortController atob btoa clearTimeout console constructor crypto document fetch global
        hasOwnProperty location module navigator performance process require setImmediate setTimeout
        structuredClone toString valueOf window
        afterAll afterEach beforeAll beforeEach describe expect it jest test""",
    private=rb"(?!export\b)",
    expects_raise={
        "arguments": _throws(".*"),
        "missing": _throws(
            r"(?:(?:Type|Reference)?Error|[^()]*not\s(?:a\sfunction|a\sconstructor|defined)[^()]*)"
        ),
    },
    expects_error=rb"^\s*\{?(?://|/\*)\s*@ts-expect-error\b",
    dynamic_class=rb"Object\.assign\(this|(?:\A[^{]*\{\s*|; |\n(?: {0,4}|\t))(?:readonly )?\[\w+: string\]",
    dynamic_module=rb"exports = (?:[^{]|\{[^}]*\.\.\.)|export = |\((?:module\.)?exports,",
    contract=INTERFACES,
    narrow_overrides=True,
)

_ASSIGNED_TO_THIS = NodePaths(
    r"assignment_expression/left/^this\.[\w$]+$/property"
)  # TypeScript wants a declaration

# A space beside a tag is shown, unless a line ends there.
_JSX = r"""
    (jsx_text) @text
    ((jsx_text) @mark (#has? @mark "^ +([^ \\r\\n]|$)"))
    ((jsx_text) @mark_end (#has? @mark_end "\\S +$"))
"""

_ROLES = NodeRoles(
    blocks=NodeTypes("statement_block"),
    exports=NodeTypes("export_statement"),
    decorators=NodeTypes("decorator"),
    sequences=NodeTypes("enum_body"),
    type_lists=NodeTypes("union_type implements_clause"),
    markup=NodeTypes("""jsx_element jsx_opening_element jsx_closing_element jsx_self_closing_element
        jsx_attribute jsx_expression jsx_namespace_name jsx_text"""),
    declaring=NodeTypes("enum_body"),
)

_TYPESCRIPT = Language(
    "TypeScript",
    ".ts .mts .cts",
    grammar="typescript:language_typescript",
    query=_TYPESCRIPT_QUERY,
    forms=_FORMS,
    is_statement=usual_statement(
        _ROLES.blocks, variables="lexical_declaration", besides="import_statement export_statement"
    ),
    roles=_ROLES,
    order=_ORDER,
    scopes=_SCOPES,
    also="!deno !bun",
    attached=("decorator",),
    styles=(partial(blank_lines.at_most, 1, text=NodeTypes("jsx_text")),),
    checklist="javascript",
    either_quote=True,
    optional_semicolon=True,
    line_statements=True,
    marks=(BARE_JUMP, rb"async(?=[ \t]*\r?\n)"),
    directives=rb"///[ \t]*<(?:reference|amd).*|//[#@] source.*"
    rb"|/(?:/|\*+)[ \t]*(?:@(?:ts-|flow|jsx|vite-|jest-|vitest-)|[@#]__[A-Z_]+__|webpack[A-Z]|globals? \w+[,: ]*\*/).*",
)

LANGUAGES = [
    replace(
        _TYPESCRIPT,
        name="JavaScript",
        files=".js .jsx .mjs .cjs",
        also="!node",
        grammar="javascript",
        query=_QUERY + _JSX,
        scopes=replace(
            _SCOPES,
            declares={**_SCOPES.declares, SymbolKind.ATTRIBUTE: _ASSIGNED_TO_THIS},
            extra_arguments=True,
            missing_arguments=True,
            facts=replace(_FACTS, enforces_access=False, enforces_types=False),
        ),
    ),
    _TYPESCRIPT,
    replace(
        _TYPESCRIPT,
        name="TSX",
        files=".tsx",
        also="",
        grammar="typescript:language_tsx",
        query=_TYPESCRIPT.query + _JSX,
    ),
]
