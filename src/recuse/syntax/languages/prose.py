"""Plain prose, reStructuredText and AsciiDoc. Wrapping is layout, except in the code that they show."""

from dataclasses import replace

from recuse.syntax.language import Language

FENCED = rb"(?m:^[ \t]*+(?P<fence>%b)[^`\n]*+\n(?s:.*?)(?:^[ \t]*+(?P=fence)[`~]*+(?=[ \t\r]*$)|\Z))"
INDENTED = rb"(?:(?<=\n\n)|(?<=\n\r\n))(?: {4}|\t)(?![ \t]*+(?:[-*+] |\d+\. |```|~~~)).*(?:\n(?: {4}|\t).*)*+"
_LITERAL = (
    rb"(?m:^(?P<margin>[ \t]*+)(?:\.\. (?:code|sourcecode|literal|parsed-literal|raw|math|doctest|test)[\w-]*::.*"
    rb"|(?!\.\. ).*::\r?$)(?:\n(?:[ \t\r]*+\n)*+(?P=margin)[ \t].*)++)|>>> .*(?:\n[ \t]*+\S.*)*+"
)

PROSE = Language(
    "prose",
    "README LICENSE NEWS CHANGES CHANGELOG",
    comments=b"",
    strings=rb"<pre\b(?s:.*?)(?:</pre>|\Z)",
    verbatim=b"|".join((FENCED % rb"`{3,}+", _LITERAL, INDENTED)),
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
    PROSE,
    replace(PROSE, files=".rst", verbatim=_LITERAL),
    replace(PROSE, files=".adoc", verbatim=FENCED % rb"(?:-{4}|\.{4}|\+{4})(?=\r?\n)|`{3}"),
]
