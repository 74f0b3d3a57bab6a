"""Name what some lines are: a registration, a key of configuration, an import, a comment."""

import re
from collections.abc import Collection
from posixpath import basename

from recuse.syntax.document import Document, QualifiedName
from recuse.syntax.order import is_import

_NAMED = 3
_CALL = re.compile(r"call|invocation")
_ROUTE = re.compile(
    rb"""(?i)(?:route|mapping|handle\w*|add|use|\b(?:http)?(?:get|post|put|patch|delete))\s*[( ]\s*["'`]/"""
    rb"""|\b(?:re_)?path\(\s*r?["'].*,|\bresources? +:"""
)
_REGISTERS = re.compile(rb"(?i)\b\w*(?:register|subscribe|listener)\w*\s*\(")
_KEYED_FILE = re.compile(r"(?i)\.env\b|\.(?:properties|ini|cfg|conf)$|^dockerfile")
_KEY = re.compile(rb"\s*(?:export |ENV |ARG )?([\w.-]+)\s*[=:]")
_SECTION = re.compile(rb"\s*\[(.+)\]")
_ENTRY = re.compile(rb"\s*[-*] .*|.*,\s*", re.DOTALL)


def noun_for(document: Document, lines: Collection[int]) -> str:
    """For lines that are not statements."""
    code = [line for line in lines if not document.is_comment(line)]
    if not code:
        return "comment"
    if all(is_import(document, line) for line in code):
        return "import"
    return "list entry" if _ENTRY.fullmatch(document.lines[code[-1]]) else "text"


def kind_of(path: str, document: Document, lines: Collection[int]) -> str:
    """A noun for these lines of the document."""
    if keys := _key_paths(path, document, sorted(lines)):
        named = ", ".join(".".join(key) for key in keys[:_NAMED]) + (", ..." if len(keys) > _NAMED else "")
        return f"{_kind_of_key(path, keys[0])} `{named}`"
    kinds = (_registration(document, line) for line in sorted(lines)) if document.root else ()
    return next((f"registration ({kind})" for kind in kinds if kind), "edit")


def _key_paths(path: str, document: Document, lines: list[int]) -> list[QualifiedName]:
    """Without those that lie inside another."""
    if document.language.data:
        places = [_innermost_key(document, line) for line in lines if not document.is_comment(line)]
    elif _KEYED_FILE.search(basename(path)):
        places = [_plain_key(document, line) for line in lines]
    else:
        return []
    keys = dict.fromkeys(filter(None, places))
    return [key for key in keys if not any(key[:length] in keys for length in range(1, len(key)))]


def _innermost_key(document: Document, line: int) -> QualifiedName:
    text = document.lines[line]
    if not text.strip(b" \t\r\n{}[],"):
        return ()
    return document.place_at(document.starts[line] + len(text) - len(text.lstrip(b" \t-")))


def _plain_key(document: Document, line: int) -> QualifiedName:
    if not (key := _KEY.match(document.lines[line])):
        return ()
    sections = (match[1] for above in range(line, -1, -1) if (match := _SECTION.match(document.lines[above])))
    return tuple(name.decode(errors="replace") for name in (next(sections, b""), key[1]) if name)


def _kind_of_key(path: str, key: QualifiedName) -> str:
    if (key[0] == "jobs" and len(key) == 2) or (path.endswith(".gitlab-ci.yml") and len(key) == 1):
        return "CI job"
    is_variable = {"env", "environment", "variables"}.intersection(key) or re.search(
        r"(?i)\.env\b|dockerfile", path
    )
    return "environment variable" if is_variable else "configuration key"


def _registration(document: Document, line: int) -> str:
    if document.is_comment(line) or document.root is None:
        return ""
    text, offset = document.lines[line], document.first_offset(line)
    if _ROUTE.search(text):
        return "a route"
    kinds, node = set(), document.node_at(offset)
    while node and node.parent and node.start_byte == offset:
        kinds.add(node.type)
        node = node.parent
    if kinds & document.language.roles.decorators:
        return "a decorator"
    is_top = node == document.root or document.place_at(offset) == ("init",)
    if any(map(_CALL.search, kinds)) and (is_top or _REGISTERS.search(text)):
        return "a top-level call" if is_top else "a call"
    return ""
