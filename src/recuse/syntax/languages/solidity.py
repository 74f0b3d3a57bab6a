"""Solidity. State variables, fields and enum values keep their order, which is their place in storage."""

from recuse.syntax.definition_forms import Form, Forms, each
from recuse.syntax.language import FreeOrder, Language, captured, child_of, named
from recuse.syntax.node_paths import NodeTypes
from recuse.syntax.node_roles import NodeRoles

_TYPES = "contract_declaration interface_declaration library_declaration struct_declaration enum_declaration"

_QUERY = (
    named(*_TYPES.split(), "function_definition", "modifier_definition")
    + '(constructor_definition "constructor" @name) @entity\n'
    + '(fallback_receive_definition ["fallback" "receive"] @name) @entity\n'
    + captured("block", "function_body", "block_statement", "yul_block")
    + captured("comment", "comment")
    + captured("string", "string", "hex_string_literal", "unicode_string_literal", "yul_string_literal")
)

_FORMS = Forms(
    {
        **each(f"{_TYPES} user_defined_type_definition", Form("type")),
        **each("state_variable_declaration constant_variable_declaration", Form("variable")),
        "function_definition": Form("function", variant="'function parameter/type"),
        "event_definition": Form("event", variant="'event event_parameter/type"),
        "error_declaration": Form("error"),
        "modifier_definition": Form("modifier"),
        "constructor_definition": Form("function", "'constructor"),
        "fallback_receive_definition": Form("function", "'fallback|'receive"),
        "struct_member": Form("field"),
        "enum_value": Form("member", "."),
        "variable_declaration_statement": Form("variable", "variable_declaration/name"),
    },
    {"statement": ""},
)

_FREE = "event_definition error_declaration using_directive constant_variable_declaration"

_ROLES = NodeRoles(sequences=NodeTypes("enum_body"), declaring=NodeTypes("enum_body"))

LANGUAGES = [
    Language(
        "Solidity",
        ".sol",
        directives=rb"///? ?(?:solhint-|slither-|forge-|SPDX-|@custom:|@solidity ).*",
        grammar="solidity",
        query=_QUERY,
        is_statement=child_of("statement", besides="return_statement break_statement continue_statement"),
        roles=_ROLES,
        order=FreeOrder(imports="import_directive", members={"contract_body": _FREE, "source_file": _FREE}),
        forms=_FORMS,
    )
]
