"""Dockerfiles. Each instruction builds on those above it, so none is free."""

import re
from collections.abc import Iterator

from recuse.syntax.definition_forms import Definition
from recuse.syntax.language import ParseError, error_at, strict

_KEYWORDS = (
    rb"(?i)(?:FROM|RUN|CMD|LABEL|MAINTAINER|EXPOSE|ENV|ADD|COPY|ENTRYPOINT|VOLUME|USER|WORKDIR|ARG|ONBUILD"
    rb"|STOPSIGNAL|HEALTHCHECK|SHELL)\b"
)


def _instructions(text: bytes) -> Iterator[re.Match[bytes]]:
    """Each with the lines that continue it. Here-documents are skipped."""
    escape = b"`" if re.search(rb"(?im)^#\s*escape\s*=\s*`", text) else rb"\\"
    pattern = re.compile(rb"(?m)^[ \t]*+([^#\s](?:.*%b[ \t\r]*+\n(?:[ \t\r]*+(?:#.*+)?\n)*+)*+.*+)" % escape)
    at = 0
    while it := pattern.search(text, at):
        yield it
        at = it.end()
        for word in re.findall(rb"""(?<!<)<<-?["']?([A-Za-z_][\w.-]*)""", it[1]):
            end = re.compile(rb"(?m)^\t*%b\r?$" % re.escape(word)).search(text, at)
            at = end.end() if end else at


def _definitions(text: bytes) -> Iterator[Definition]:
    firsts = [it for it in _instructions(text) if it[1][:4].upper() == b"FROM"]
    for it, end in zip(firsts, [*(it.start() for it in firsts[1:]), len(text)], strict=False):
        if named := re.search(rb"(?i)\sAS\s+([\w.-]+)\s*$", it[1]):
            is_template = b"{%" in text or b"{{" in text
            yield Definition((named[1].lower(),), named[1], "stage", it.start(), end, certain=not is_template)


def _strict_parser(text: bytes) -> ParseError | None:
    stray = next((it for it in _instructions(text) if not re.match(_KEYWORDS, it[1])), None)
    return error_at(text, stray.start(), "this is no instruction, and continues none") if stray else None


LANGUAGES = [
    strict(
        "Dockerfile",
        "Dockerfile Dockerfile.* Containerfile .dockerfile",
        comments=b"",
        strings=b"",
        program=False,
        reader=_definitions,
        strict_parser=_strict_parser,
    )
]
