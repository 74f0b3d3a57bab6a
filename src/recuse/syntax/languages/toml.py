"""TOML."""

import re
import tomllib

from recuse.syntax.definition_forms import Form, Forms
from recuse.syntax.language import FreeOrder, Language, ParseError, captured

_QUERY = (
    "".join(
        f"({kind} . [(bare_key) (dotted_key) (quoted_key)] @name) @entity\n"
        for kind in ("table", "table_array_element", "pair")
    )
    + captured("comment", "comment")
    + captured("string", "string")
)

_KEYS = "bare_key|dotted_key|quoted_key"

_FORMS = Forms(
    {"pair": Form("key", _KEYS), "table": Form("table", _KEYS)},
    repeatable=(),
    divider="table_array_element",
    bare_keys=True,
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
