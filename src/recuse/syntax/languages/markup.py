"""XML, HTML, style sheets and TeX. None is parsed, but one that was well-formed XML must stay so."""

from dataclasses import replace
from xml.parsers import expat

from recuse.syntax.language import TAGS, Language, ParseError


def _strict_parser(text: bytes) -> ParseError | None:
    try:
        expat.ParserCreate().Parse(text, True)
    except expat.ExpatError as error:
        return ParseError(error.lineno - 1, expat.ErrorString(error.code))
    return None


_MARKUP = Language(
    "markup",
    ".css .scss .less .html .htm .xml .svg .csproj .tex .sty",
    strict_parser=_strict_parser,
    program=False,
    spaced=True,
    bracketed=True,
)

LANGUAGES = [
    _MARKUP,
    replace(
        _MARKUP,
        name="Vue",
        files=".vue",
        comments=TAGS,
        program=True,
        embeds="JavaScript",
        checklist="javascript",
    ),
]
