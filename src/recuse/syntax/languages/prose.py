"""Markdown, reStructuredText and AsciiDoc. Wrapping is layout, except in the code that they show."""

from dataclasses import replace

from recuse.syntax.language import XML_COMMENT, Language

_FENCED = rb"(?m:^[ \t]*+(?P<fence>%b)[^`\n]*+\n(?s:.*?)(?:^[ \t]*+(?P=fence)[`~]*+(?=[ \t\r]*$)|\Z))"
_FRONT_MATTER = rb"\A(?P<rule>---|\+\+\+)\r?\n(?s:.*?)\n(?P=rule)"
_INDENTED = (
    rb"(?:(?<=\n\n)|(?<=\n\r\n))(?: {4}|\t)(?![ \t]*+(?:[-*+] |\d+\. |```|~~~)).*(?:\n(?: {4}|\t).*)*+"
)
_LITERAL = (
    rb"(?m:^(?P<margin>[ \t]*+)(?:\.\. (?:code|sourcecode|literal|parsed-literal|raw|math|doctest|test)[\w-]*::.*"
    rb"|(?!\.\. ).*::\r?$)(?:\n(?:[ \t\r]*+\n)*+(?P=margin)[ \t].*)++)|>>> .*(?:\n[ \t]*+\S.*)*+"
)

_PROSE = Language(
    "prose",
    "README LICENSE NEWS CHANGES CHANGELOG",
    comments=b"",
    strings=rb"<pre\b(?s:.*?)(?:</pre>|\Z)",
    verbatim=b"|".join((_FENCED % rb"`{3,}+", _LITERAL, _INDENTED)),
    text=rb"`[^`\n]++`",
    # The start of an item, a heading, a quotation or a row; the end of a heading; a forced line break.
    marks=(
        rb"(?m)^[ \t]*+(?=[-*+] |\d+[.)] |[#>|=])",
        rb"(?m)^#+ [^\r\n]*+",
        rb"(?<=\S)  (?= *\r?\n[ \t]*\S)",
    ),
    program=False,
    prose=True,
    indented=True,
    spaced=True,
)

LANGUAGES = [
    _PROSE,
    replace(
        _PROSE,
        files=".md .mdx .markdown",
        comments=XML_COMMENT,
        verbatim=b"|".join((_FRONT_MATTER, _FENCED % rb"`{3,}+|~{3,}+", _INDENTED)),
    ),
    replace(_PROSE, files=".rst", verbatim=_LITERAL),
    replace(_PROSE, files=".adoc", verbatim=_FENCED % rb"(?:-{4}|\.{4}|\+{4})(?=\r?\n)|`{3}"),
]
