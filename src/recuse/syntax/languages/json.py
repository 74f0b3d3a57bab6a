"""JSON."""

import json
from dataclasses import replace

from recuse.syntax.definition_forms import KEY, Forms
from recuse.syntax.language import FreeOrder, Language, ParseError, captured
from recuse.syntax.scripts import of_notebook

_QUERY = "(pair key: (_) @name) @entity\n" + captured("comment", "comment") + captured("string", "string")


def _strict_parser(text: bytes) -> ParseError | None:
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        return ParseError(error.lineno - 1, error.msg)
    return None


_JSON = Language(
    "JSON",
    ".json .jsonc composer.lock Pipfile.lock flake.lock",
    grammar="json",
    query=_QUERY,
    strict_parser=_strict_parser,
    program=False,
    data=True,
    forms=Forms({"pair": KEY}, repeatable=(b"//", b"_comment", b"")),
    order=FreeOrder(members={"object": "pair"}),
    no_trailing_comma=True,
)

LANGUAGES = [_JSON, replace(_JSON, files=".ipynb", embeds="Python", script=of_notebook)]
