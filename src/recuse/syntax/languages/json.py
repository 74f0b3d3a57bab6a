"""JSON."""

import json

from recuse.syntax.definition_forms import KEY, Forms
from recuse.syntax.language import FreeOrder, Language, ParseError, captured

_QUERY = "(pair key: (_) @name) @entity\n" + captured("comment", "comment") + captured("string", "string")


def _strict_parser(text: bytes) -> ParseError | None:
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        return ParseError(error.lineno - 1, error.msg)
    return None


LANGUAGES = [
    Language(
        "JSON",
        ".json .jsonc .ipynb composer.lock Pipfile.lock flake.lock",
        grammar="json",
        query=_QUERY,
        strict_parser=_strict_parser,
        program=False,
        data=True,
        forms=Forms({"pair": KEY}, repeatable=(b"//", b"_comment", b"")),
        order=FreeOrder(members={"object": "pair"}),
        no_trailing_comma=True,
    )
]
