"""What may not be said twice in one scope, for each language, as data.

A scope is any node of the syntax tree, and its members are its children. So the branches of an `if` or an
`#ifdef` are scopes of their own. `routes` explains the steps that lead from a member to its parts.
"""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Form:
    """One kind of member. Where several routes are given, spaces part them."""

    noun: str
    names: str = "name"  # routes; the first that leads anywhere counts
    space: str = ""  # equal names clash only within one space
    variant: str = ""  # routes to what tells overloads apart
    origin: str = ""  # routes; a repeat is harmless where they lead to equal text
    needs: str = ""  # a route that must lead somewhere
    unless: str = ""  # a route that must not
    part: bytes = b""  # a pattern whose group picks the name out of a longer text
    certain: bool = True


@dataclass(frozen=True)
class Forms:
    members: dict[str, Form]  # by node type
    wrappers: dict[str, str] = field(default_factory=dict)  # types that are no scope, with a variant's routes
    repeatable: tuple[bytes, ...] = (b"_",)  # names
    divider: str = ""  # a type whose later siblings are in a scope of their own
    bare_keys: bool = False  # a name means the same with quotes as without
    rebinds: bool = False  # a definition is a statement, which may build on an earlier one


def _each(kinds: str, form: Form) -> dict[str, Form]:
    return dict.fromkeys(kinds.split(), form)


def _through(kinds: str) -> dict[str, str]:
    return dict.fromkeys(kinds.split(), "")


_KEY = Form("key", "key")
_CASE = Form("case", "value", "case")

_PYTHON = Forms(
    {
        "function_definition": Form("function"),
        "class_definition": Form("class"),
        "assignment": Form("variable", "left/?identifier"),
        "import_from_statement": Form("import", "name/alias+", origin="module_name"),
        "pair": _KEY,
    },
    _through("decorated_definition expression_statement"),
    rebinds=True,
)

_BINDING = "object_pattern>|array_pattern>|rest_pattern>|value|left+"
_SCRIPT = Forms(
    {
        **_each("function_declaration generator_function_declaration", Form("function")),
        **_each("class_declaration abstract_class_declaration", Form("class")),
        **_each("public_field_definition property_signature", Form("field", variant="'static")),
        **_each("shorthand_property_identifier property_identifier", Form("key", ".")),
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
        "switch_case": _CASE,
        "pair": _KEY,
    },
    _through("export_statement export_clause import_statement"),
    repeatable=(),
    bare_keys=True,
)

_GO = Forms(
    {
        **_each("type_spec type_alias", Form("type")),
        "function_declaration": Form("function"),
        "method_declaration": Form("method", variant="receiver/~type_identifier"),
        "const_spec": Form("constant", "identifier"),
        "var_spec": Form("variable"),
        "short_var_declaration": Form("variable", "left"),
        "field_declaration": Form("field", "name type"),
        "method_elem": Form("method"),
        "import_spec": Form("import", "name path", "import", part=rb'([^/"]+)(?:/v\d+)?"?$'),
        "keyed_element": _KEY,
        "expression_case": Form("case", "value/expression_list>", "case"),
    },
    _through(
        "const_declaration var_declaration var_spec_list type_declaration import_declaration import_spec_list"
    ),
    repeatable=(b"_", b"init", b"."),
)

_TYPE = Form("type", space="type", variant="type_parameter_list", unless="modifier/'partial")
_JAVA = Forms(
    {
        **_each("class_declaration interface_declaration enum_declaration", _TYPE),
        **_each("record_declaration annotation_type_declaration", _TYPE),
        **_each("method_declaration constructor_declaration", Form("method", variant="parameters")),
        **_each("field_declaration constant_declaration", Form("field", "declarator/name")),
        "local_variable_declaration": Form("variable", "declarator/name"),
        "enum_constant": Form("member"),
        "import_declaration": Form(
            "import", "scoped_identifier/name", "import", origin=".", unless="'static|asterisk"
        ),
        **_each("switch_block_statement_group switch_rule", Form("case", "switch_label", "case")),
    }
)

_RUST = Forms(
    {
        **_each("function_item function_signature_item", Form("function")),
        **_each("const_item static_item", Form("constant")),
        **_each("struct_item enum_item union_item trait_item type_item associated_type", _TYPE),
        "mod_item": Form("module", space="type"),
        "enum_variant": Form("member"),
        "field_declaration": Form("field"),
        "field_initializer": Form("field", "field"),
        "shorthand_field_initializer": Form("field", "identifier"),
        "impl_item": Form("implementation", "trait", "impl", variant="type type_parameters where_clause"),
        "use_declaration": Form("import", "argument/list|alias|name|use_list>+", "import", part=rb"^(\w+)$"),
    },
    {"impl_item": "trait type type_parameters where_clause"},
    repeatable=(b"_", b"self"),
)

_DECLARED = "declarator|reference_declarator>|parenthesized_declarator>+"
_C_MEMBERS = {
    **_each("struct_specifier union_specifier enum_specifier", Form("type", space="type", needs="body")),
    "function_definition": Form("function", _DECLARED),
    "declaration": Form("variable", f"init_declarator/{_DECLARED}"),
    "field_declaration": Form("field", _DECLARED, needs="declarator"),
    "enumerator": Form("member"),
    "initializer_pair": Form("field", "0", variant="designator"),
    "case_statement": _CASE,
    **_each("preproc_def preproc_function_def", Form("macro", space="macro", origin="value", certain=False)),
}
_OVERLOAD = (
    "declarator/~function_declarator/parameters|type_qualifier|ref_qualifier|requires_clause "
    "declarator/~operator_cast"
)
_CPP = Forms(
    {
        **_C_MEMBERS,
        "class_specifier": _C_MEMBERS["struct_specifier"],
        "function_definition": Form("function", _DECLARED, variant=_OVERLOAD),
        "field_declaration": Form("member", _DECLARED, variant=_OVERLOAD, needs="declarator"),
    },
    {"template_declaration": "parameters requires_clause"},
)

_C_SHARP = Forms(
    {
        **_each("class_declaration struct_declaration interface_declaration enum_declaration", _TYPE),
        **_each("record_declaration delegate_declaration", _TYPE),
        "constructor_declaration": Form("constructor", variant="parameters modifier/'static"),
        "method_declaration": Form(
            "method",
            variant="parameters type_parameters explicit_interface_specifier",
            unless="modifier/'partial",
        ),
        **_each(
            "field_declaration event_field_declaration local_declaration_statement",
            Form("variable", "variable_declaration/variable_declarator/name"),
        ),
        "property_declaration": Form("property", variant="explicit_interface_specifier"),
        "enum_member_declaration": Form("member"),
    },
    dict.fromkeys(("namespace_declaration", "file_scoped_namespace_declaration"), "name"),
)

_RUBY = Forms(
    {
        "method": Form("method"),
        "singleton_method": Form("method", variant="object"),
        "assignment": Form("constant", "left/?constant"),
        "pair": _KEY,
    },
    rebinds=True,
)

_PHP = Forms(
    {
        **_each("class_declaration interface_declaration trait_declaration enum_declaration", _TYPE),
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
    _through("namespace_use_declaration namespace_use_group"),
    divider="namespace_definition",
)

_TOML_KEY = "bare_key|dotted_key|quoted_key"

FORMS = {
    "Python": _PYTHON,
    "JavaScript": _SCRIPT,
    "TypeScript": _SCRIPT,
    "TSX": _SCRIPT,
    "Go": _GO,
    "Java": _JAVA,
    "Rust": _RUST,
    "C": Forms(_C_MEMBERS),
    "C++": _CPP,
    "C#": _C_SHARP,
    "Ruby": _RUBY,
    "PHP": _PHP,
    "JSON": Forms({"pair": _KEY}, repeatable=(b"//", b"_comment", b"")),
    "YAML": Forms(_each("block_mapping_pair flow_pair", _KEY), repeatable=(b"<<",), bare_keys=True),
    "TOML": Forms(
        {"pair": Form("key", _TOML_KEY), "table": Form("table", _TOML_KEY)},
        repeatable=(),
        divider="table_array_element",
        bare_keys=True,
    ),
}
