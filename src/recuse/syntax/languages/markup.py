"""HTML, SVG and TeX. None is parsed, but one that was well-formed XML must stay so."""

from dataclasses import replace
from xml.parsers import expat

from recuse.syntax.language import TAGS, XML_COMMENT, Language, ParseError, strict
from recuse.syntax.scripts import of_component


def _strict_parser(text: bytes) -> ParseError | None:
    try:
        expat.ParserCreate().Parse(text, True)
    except expat.ExpatError as error:
        return ParseError(error.lineno - 1, expat.ErrorString(error.code))
    return None


_TAG_STRINGS = (
    rb"""=\s*+(?:"[^"<]*+"|'[^'<]*+')|<!\[CDATA\[(?s:.*?)(?:\]\]>|\Z)"""
    rb"|<(?P<tag>(?i:pre|textarea)\b|[\w:]++(?=[^<>]*xml:space=.preserve[^<>]*(?<!/)>))(?s:.*?)(?:</(?P=tag)>|\Z)"
)

MARKUP = Language(
    "markup",
    ".html .htm .svg",
    comments=XML_COMMENT,
    strings=_TAG_STRINGS,
    verbatim=rb"<(?P<code>script|style)\b[^<>]*+(?<!/)>(?s:.*?)(?:</(?P=code)>|\Z)",
    text=rb"(?<=>)[^<>\n]++(?=</)",
    directives=rb"<!--(?:\[if |#| /?ko\b).*",
    strict_parser=_strict_parser,
    program=False,
    spaced=True,
    bracketed=True,
)

LANGUAGES = [
    MARKUP,
    strict("TeX", ".tex .sty", comments=b"", strings=b"", program=False, bracketed=True, line_ends=False),
    replace(
        MARKUP,
        name="Vue",
        files=".vue",
        comments=TAGS,
        program=True,
        embeds="JavaScript",
        script=of_component,
        checklist="javascript",
    ),
]
