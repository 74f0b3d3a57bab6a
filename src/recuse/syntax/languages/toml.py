"""TOML."""

import re
import tomllib
from collections.abc import Iterator

from tree_sitter import Node

from recuse.syntax.definition_forms import Definition, Form, Forms
from recuse.syntax.language import FreeOrder, Language, ParseError, captured
from recuse.syntax.lines import without_whitespace

_QUERY = (
    "".join(
        f"({kind} . [(bare_key) (dotted_key) (quoted_key)] @name) @entity\n"
        for kind in ("table", "table_array_element", "pair")
    )
    + captured("comment", "comment")
    + captured("string", "string")
)

_KEYS = "bare_key|dotted_key|quoted_key"

_REQUIREMENT = re.compile(rb"""["']([\w.-]+)(\[.*?\])? *([=~<>!]=?)[^;]*(;.*)?["']""")


def _requirements(scope: Node) -> Iterator[Definition]:
    """The items of one list of Python requirements. Two ranges may well overlap, so only two pins surely clash."""
    for item in scope.named_children if scope.type == "array" else ():
        if match := _REQUIREMENT.fullmatch(item.text or b""):
            table = scope.parent and scope.parent.parent
            if table and re.search(rb"dependenc|requires", table.text or b""):
                key = match[1], without_whitespace(match[4] or b"")
                is_pinned = match[3] == b"==" and not match[2] and b"*" not in match[0]
                yield Definition(key, match[1], "requirement", *item.byte_range, match[0], is_pinned)


_FORMS = Forms(
    {"pair": Form("key", _KEYS), "table": Form("table", _KEYS)},
    repeatable=(),
    divider="table_array_element",
    bare_keys=True,
    defined_in=_requirements,
)


def _strict_parser(text: bytes) -> ParseError | None:
    try:
        tomllib.loads(text.decode("utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        message, _, where = str(error).rpartition(" (at ")
        line = re.search(r"\d+", where)
        return ParseError(int(line[0]) - 1 if line else text.count(b"\n"), message)
    return None


LANGUAGES = [
    Language(
        "TOML",
        ".toml Cargo.lock poetry.lock uv.lock pdm.lock Pipfile",
        grammar="toml",
        query=_QUERY,
        strict_parser=_strict_parser,
        program=False,
        data=True,
        forms=_FORMS,
        order=FreeOrder(
            array_item="table_array_element",
            sets=r"array (.*\.)?(dependencies|build-system\.requires|classifiers|keywords|features|members"
            r"|(optional-dependencies|dependency-groups|features)\..*)",
        ),
        flat_sections=True,
    )
]
