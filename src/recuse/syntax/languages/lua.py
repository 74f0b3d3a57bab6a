"""Lua. Any name may be defined again, so a repeat is certain only where nothing can have used the first."""

import re
from itertools import pairwise

from tree_sitter import Node

from recuse.syntax.definition_forms import Definition, Form, Forms
from recuse.syntax.language import QUOTES, FreeOrder, Language, captured, child_of, named
from recuse.syntax.node_paths import follow

_QUERY = (
    named("function_declaration")
    + captured("block", "block")
    + captured("comment", "comment", "hash_bang_line")
    + captured("quoted", "string")
    + """
    (assignment_statement
      (variable_list . name: (_) @name .) (expression_list . value: (function_definition) .)) @entity
    (field name: (_) @name value: (function_definition)) @entity
    """
)


def _is_used_between(text: bytes, group: list[Definition]) -> bool:
    """Whether each definition may have served before the next one, as in `local old = M.f`.

    A function that calls `M.f` is no such use, since it looks the name up when it runs. One that calls a local is.
    """
    if group[0].noun == "key":
        return False
    name = re.escape(group[0].name)
    table = re.escape(re.split(rb"\W", group[0].key[-1])[0])
    use = rb"(?m)[^\s(,]\s*[=(,{]\s*[\w.]*\b%b\b(?!\s*[({'\"])|^(?!function\b|--)(?=\S).*\b%b\b|^(?:local +)?%b *="
    return all(
        re.search(
            rb"\b%b\b" % name if text.startswith(b"local", second.start) else use % (name, name, table),
            text[first.end : second.start],
        )
        for first, second in pairwise(group)
    )


_FORMS = Forms(
    {
        "function_declaration": Form("function", "name/field|method name", variant="name/table"),
        "assignment_statement": Form(
            "function",
            "variable_list/name/field",
            variant="variable_list/name/table",
            needs=r"expression_list/0/?function_definition",
            unless=r"variable_list/1",
        ),
        "variable_declaration": Form(
            "variable", "assignment_statement/variable_list/name", origin="assignment_statement/-1"
        ),
        "field": Form(
            "key",
            "name/?identifier|?string|?number|?dot_index_expression",
            variant="'[/>>/?identifier|?number|?dot_index_expression",
        ),
    },
    bare_keys=True,
    rebinds=True,
    sequential=(
        *("function_declaration", "function_definition", "do_statement", "for_statement", "while_statement"),
        *("repeat_statement", "if_statement", "elseif_statement", "else_statement"),
    ),
    may_coexist=_is_used_between,
)


def _is_member(node: Node) -> bool:
    """A function, or a field of a table that has a key."""
    is_assigned = node.type == "assignment_statement" and follow(node, "-1/0/?function_definition")
    is_keyed = node.type == "field" and follow(node, "name")
    return bool(is_assigned or is_keyed) or node.type == "function_declaration"


LANGUAGES = [
    Language(
        "Lua",
        ".lua",
        also="!lua !luajit",
        comments=rb"--\[(?P<sign>=*)\[(?s:.*?)(?:\](?P=sign)\]|\Z)|--.*",
        strings=QUOTES + rb"|\[(?P<level>=*)\[(?s:.*?)(?:\](?P=level)\]|\Z)",
        directives=rb"--+ ?(?:luacheck:|stylua:|selene:|@diagnostic).*",
        grammar="lua",
        query=_QUERY,
        is_statement=child_of(
            "chunk block", besides="function_declaration return_statement break_statement empty_statement"
        ),
        order=FreeOrder(
            import_text=rb"local +\w+ *= *require\b.*\Z",
            effects=rb"require\b",
            is_member=_is_member,
            top_down=True,
        ),
        forms=_FORMS,
    )
]
