"""Markdown: its sections, and the definitions of links and footnotes, of which only the first counts."""

import re
from collections.abc import Iterator
from dataclasses import replace

from recuse.syntax.definition_forms import Definition
from recuse.syntax.language import XML_COMMENT
from recuse.syntax.languages.prose import FENCED, INDENTED, PROSE
from recuse.syntax.spans import blanked

_FRONT_MATTER = rb"\A(?P<rule>---|\+\+\+)\r?\n(?s:.*?)\n(?P=rule)"
_VERBATIM = b"|".join((_FRONT_MATTER, FENCED % rb"`{3,}+|~{3,}+", INDENTED))
_HEADING = rb"(?m)^(?:(?P<hashes>#{1,6}) +(?P<title>\S.*)|(?P<above>\w.*)\n(?P<line>={3,}|-{3,})[ \r]*$)"
_LINK = rb"""(?m)^\[(\^[^\]\s]++(?=\]:)|[^\]\n]++(?=\]:[ \t]*+\S++(?:[ \t]++["'(].*)?\s*?$))\]:(.*)"""


def _definitions(text: bytes) -> Iterator[Definition]:
    prose = blanked(text, comment=XML_COMMENT, verbatim=_VERBATIM)
    ends = [len(text)] * 7  # by level, where the next heading of that or a higher one starts
    for it in reversed(list(re.finditer(_HEADING, prose))):
        level = len(it["hashes"]) if it["hashes"] else 1 + it["line"].startswith(b"-")
        yield Definition((), (it["title"] or it["above"]).strip(b" #\r"), "section", it.start(), ends[level])
        ends[level:] = [it.start()] * (7 - level)
    for it in re.finditer(_LINK, prose):
        if it[1] not in (b"//", b"comment", b"_"):  # the usual ways to write a comment
            is_link = not it[1].startswith(b"^")
            noun = "link" if is_link else "footnote"
            yield Definition((it[1].lower(),), it[1], noun, *it.span(), it[2].strip(), is_free=is_link)


LANGUAGES = [
    replace(PROSE, files=".md .mdx .markdown", comments=XML_COMMENT, verbatim=_VERBATIM, reader=_definitions)
]
