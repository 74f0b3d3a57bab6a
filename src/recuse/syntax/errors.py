"""What is wrong with the syntax of one document, by three witnesses of falling authority."""

import json
import re
import tomllib
import warnings
from collections.abc import Callable, Iterator
from typing import NamedTuple
from xml.parsers import expat

from recuse.syntax.document import Document

_NAME = "<merged>"
_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(if|endif)", re.MULTILINE)

warnings.filterwarnings("ignore", module=_NAME)  # the compiler's remarks on code that is not ours


class Flaw(NamedTuple):
    line: int
    message: str


def _python(text: bytes) -> Flaw | None:
    """Compiling runs nothing, and also finds a repeated argument or a stray `return`."""
    try:
        compile(text, _NAME, "exec", dont_inherit=True)
    except SyntaxError as error:
        return Flaw((error.lineno or 1) - 1, error.msg)
    return None


def _json(text: bytes) -> Flaw | None:
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        return Flaw(error.lineno - 1, error.msg)
    return None


def _toml(text: bytes) -> Flaw | None:
    try:
        tomllib.loads(text.decode("utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        message, _, where = str(error).rpartition(" (at ")
        line = re.search(r"\d+", where)
        return Flaw(int(line[0]) - 1 if line else text.count(b"\n"), message)
    return None


def _yaml(text: bytes) -> Flaw | None:
    """Only events are read, so no tag is looked up and no alias is expanded."""
    import yaml

    anchors = set()
    try:
        for event in yaml.parse(text, yaml.CSafeLoader):
            if not isinstance(event, yaml.AliasEvent):
                anchors.add(getattr(event, "anchor", None))
            elif event.anchor not in anchors and event.start_mark:
                return Flaw(event.start_mark.line, f"the alias *{event.anchor} has no anchor")
    except yaml.MarkedYAMLError as error:
        return Flaw(error.problem_mark.line if error.problem_mark else 0, error.problem or "not YAML")
    except yaml.YAMLError:
        return Flaw(0, "a character that YAML does not allow")
    return None


def _xml(text: bytes) -> Flaw | None:
    try:
        expat.ParserCreate().Parse(text, True)
    except expat.ExpatError as error:
        return Flaw(error.lineno - 1, expat.ErrorString(error.code))
    return None


STRICT_PARSERS: dict[str, Callable[[bytes], Flaw | None]] = {
    "Python": _python,
    "JSON": _json,
    "TOML": _toml,
    "YAML": _yaml,
    "markup": _xml,
}
"""By language. Each also refuses dialects: a newer Python, JSON with comments, a template, HTML."""


def refusal(document: Document) -> Flaw | None:
    """Why the language's own parser refuses the document. None if it accepts it, or there is none."""
    parser = STRICT_PARSERS.get(document.language.name)
    try:
        return parser(document.text) if parser else None
    except (ValueError, LookupError, RecursionError, MemoryError) as error:  # an encoding, or nesting
        return Flaw(0, f"it cannot be read ({type(error).__name__})")


def stumbles(document: Document) -> Iterator[Flaw]:
    """The innermost errors of the syntax tree, in order. Valid code can have some, above all with macros."""
    pending = [document.root] if document.root and document.has_errors else []
    while pending:
        node = pending.pop()
        if inner := [child for child in node.children if child.has_error]:
            pending += reversed(inner)
        else:
            message = f"`{node.type}` is missing" if node.is_missing else "the parser cannot read this"
            yield Flaw(document.line_at(node.start_byte), message)


def unclosed(document: Document) -> dict[str, int]:
    """How many more of each bracket are opened than closed, outside comments and strings."""
    starts = [0, *(span.end for span in document.spans)]
    ends = [*(span.start for span in document.spans), len(document.text)]
    code = b" ".join(document.text[start:end] for start, end in zip(starts, ends, strict=True))
    counts = {pair[0]: code.count(ord(pair[0])) - code.count(ord(pair[1])) for pair in ("{}", "()", "[]")}
    directives = _DIRECTIVE.findall(code)
    return counts | {"#if": directives.count(b"if") - directives.count(b"endif")}
