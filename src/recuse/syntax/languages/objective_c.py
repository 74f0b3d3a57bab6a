"""Objective-C, which adds classes to C. Each `@interface` and `@implementation` is a scope, also of a category."""

import re
from dataclasses import replace

from recuse.syntax.definition_forms import Form, Forms
from recuse.syntax.language import captured
from recuse.syntax.languages import c
from recuse.syntax.node_paths import NodeTypes

_C = c.LANGUAGES[0]
assert _C.forms

_QUERY = (
    _C.query
    + captured("string", "string_literal")
    + """
    (class_interface . (identifier) @name category: (_)? @name) @entity
    (class_implementation . (identifier) @name category: (_)? @name) @entity
    (protocol_declaration . (identifier) @name) @entity
    (qualified_protocol_interface_declaration ["@optional" "@required"] @name) @entity
    (method_definition (identifier) @name) @entity
    """
)

_ARGUMENTS = rb"\((?:[^()\"]++|\"[^\"\n]*+\"|\([^()]*+\))*+\)"
_ENUM = re.compile(rb"typedef +(?:NS|CF)_(?:CLOSED_|ERROR_)?(?:ENUM|OPTIONS) *\([\w ]+, *(\w+) *\)(?=\s*\{)")
_ANNOTATION = re.compile(
    rb"\b(?:NS_ASSUME_NONNULL_\w+|(?:NS|API|UI|CF)_(?:\w*(?:AVAILABLE|DEPRECATED)\w*|SWIFT_\w+|NOESCAPE|REQUIRES_\w+"
    rb"|DESIGNATED_INITIALIZER|REFINED_FOR_SWIFT|FORMAT_FUNCTION|RETURNS_\w+|\w*(?:TYPED|STRING)_\w*ENUM"
    rb"|APPEARANCE_SELECTOR|HEADER_AUDIT_\w+)|(?:FOUNDATION|UIKIT|APPKIT)_EX(?:PORT|TERN)|__(?:nullable|nonnull)"
    rb"|DEPRECATED_\w*ATTRIBUTE)\b(?:%b)?" % _ARGUMENTS
)


def _simplified(text: bytes) -> bytes:
    """Without Apple's macros, which the grammar does not know. An enum's name stays where it is."""
    text = _ENUM.sub(
        lambda it: b"enum".ljust(it.start(1) - it.start()) + it[1].ljust(it.end() - it.start(1)), text
    )
    return _ANNOTATION.sub(lambda it: re.sub(rb"\S", b" ", it[0]), text)


_FROM_C = "struct_specifier union_specifier enum_specifier enumerator case_statement preproc_def"
_DECLARED = "declarator|parenthesized_declarator>+"
_MEMBER = f"struct_declaration/struct_declarator/0/{_DECLARED}/?identifier"
_SELECTOR = "'- identifier method_parameter/':"
_METHOD = Form("method", "method_type/>>/?identifier", "method", _SELECTOR)

_FORMS = Forms(
    {
        **{kind: _C.forms.members[kind] for kind in _FROM_C.split()},
        "declaration": Form("variable", f"init_declarator/{_DECLARED}"),
        # Objective-C++ has overloads.
        "function_definition": Form(
            "function", _DECLARED, variant="declarator/~function_declarator/parameters"
        ),
        "class_interface": Form("interface", "0/?identifier", "interface", unless="'("),
        "class_implementation": Form("implementation", "0/?identifier", "implementation", "category"),
        "method_definition": _METHOD,
        "method_declaration": replace(_METHOD, origin="method_type method_parameter/method_type"),
        "property_declaration": Form(
            "property",
            _MEMBER,
            "property",
            "property_attributes_declaration/property_attribute/^class$",
        ),
        "instance_variable": Form("variable", _MEMBER),
        "dictionary_pair": Form("key", "0/?string_literal|?identifier"),
    },
    {"implementation_definition": "", "qualified_protocol_interface_declaration": ""},
    parameters=NodeTypes("parameter_declaration"),
)

_DECLARATIONS = "method_declaration property_declaration"

LANGUAGES = [
    replace(
        _C,
        name="Objective-C",
        files=".mm",
        claims={
            ".h": rb"@(?<![^\n]@)(?:interface|protocol|class)\b|#(?<![^\n]#)import .*\.h",
            ".m": rb"(?m)^(?:/[/*]|@(?:implementation|interface|import)\b|# *(?:import|include) *[<\"])",
        },
        checklist="",
        grammar="objc",
        query=_QUERY,
        partial_grammar=True,
        simplified=_simplified,
        roles=_C.roles._replace(
            pointers=NodeTypes("""pointer_declarator abstract_pointer_declarator
                block_pointer_declarator abstract_block_pointer_declarator"""),
        ),
        order=replace(
            _C.order,
            imports="preproc_include module_import",
            wrappers="implementation_definition",
            members={
                "translation_unit": _C.order.members["translation_unit"],
                "class_interface": _DECLARATIONS,
                "protocol_declaration": _DECLARATIONS,
                "qualified_protocol_interface_declaration": _DECLARATIONS,
                "dictionary_literal": "dictionary_pair",
            },
        ),
        forms=_FORMS,
        package=None,
        scopes=None,
        bracketed=True,
    )
]
