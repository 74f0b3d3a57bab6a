"""Read some lines as whole things whose order is free: definitions, keys, or entries of a list."""

import re
from typing import NamedTuple

from tree_sitter import Node

from recuse.syntax import order
from recuse.syntax.document import Document
from recuse.syntax.file_kinds import is_changelog, is_list, is_lock_file
from recuse.syntax.indentation import indent_of, width_of

RELEASE = "release"  # a kind of item, beside those of `order`

_ELEMENT = re.compile(rb"\s*<[\w:]+ [^<>]*/>\s*|\s*<(\w+)[^<>]*>[^<>]*</\1>\s*")
_COMMENT = re.compile(rb"(?:#.*|\s*//.*|\s*<!--[^<>]*-->)\s*")
_BULLET = re.compile(rb"\s{0,3}[-*+] ")
_RELEASE = re.compile(rb"(?i)[#\s\[]*(?:version |release |v)?\[?v?\d+\.\d")
_PENDING = re.compile(rb"(?im)^[#\s\[]*unreleased.*")


class Member(NamedTuple):
    """One definition, key or entry, with its comments and the blank lines above it."""

    kind: str
    lines: list[bytes]
    key: bytes  # its first line of code
    depth: int  # what continues the entity above must come before what starts another


Start = tuple[int, int, str]
"""An item's first line, its first line of code, and its kind."""


def is_free(path: str, document: Document, span: range) -> bool:
    """Whether the lines are whole things whose order is free."""
    return items_in(path, document, span) is not None


def items_in(path: str, document: Document, span: range) -> list[Member] | None:
    """The items in the lines, or None unless they are whole things whose order is free."""
    if document.root:
        starts = _parsed_starts(path, document, span)
    else:
        starts = _read_starts(document, span) or _listed_starts(path, document, span)
    if not starts:
        return None
    firsts = [span.start]
    for line, _, _ in starts[1:]:
        while line > firsts[-1] + 1 and document.lines[line - 1].isspace():
            line -= 1
        firsts.append(line)
    return [
        Member(kind, document.lines[first:stop], document.lines[code].strip(), depth_of(document, code))
        for (_, code, kind), first, stop in zip(starts, firsts, [*firsts[1:], span.stop], strict=True)
    ]


def depth_of(document: Document, line: int) -> int:
    is_key = document.language.flat_sections and not document.lines[line].lstrip().startswith(b"[")
    return width_of(document.lines[line]) + is_key


def _parsed_starts(path: str, document: Document, span: range) -> list[Start] | None:
    starts, line, comment = [], span.start, None
    while line < span.stop:
        if document.lines[line].isspace():
            line += 1
            continue
        node = _node_on(document, line, document.starts[span.stop])
        if node is None:
            return None
        is_package = node.type == document.language.order.array_item and is_lock_file(path)
        if not (
            kind := order.MEMBER
            if is_package or order.is_keyed(document, node)
            else order.freedom(document, node)
        ):
            return None
        if kind == order.COMMENT:
            comment = line if comment is None else comment
        else:
            starts.append((line if comment is None else comment, line, kind))
            comment = None
        line = document.line_at(node.start_byte + len(document.source(node).rstrip()) - 1) + 1
    return starts if comment is None else None  # a comment at the end belongs to what follows


def _node_on(document: Document, line: int, limit: int) -> Node | None:
    """The largest node that starts the line, ends by the limit, and is no mere run of its siblings."""
    offset = document.first_offset(line)
    node = document.node_at(offset)
    found = None
    while node and node.start_byte == offset and not document.text[limit : node.end_byte].strip():
        if (
            order.freedom(document, node)
            or order.is_keyed(document, node)
            or node.type == document.language.order.array_item
        ):
            found = node
        node = node.parent
    return found


def _read_starts(document: Document, span: range) -> list[Start] | None:
    """The same for the definitions that a language's `reader` finds."""
    starts, line, comment = [], span.start, None
    while line < span.stop and document.free_definitions:
        if found := document.free_definitions.get(line):
            starts.append((line if comment is None else comment, line, order.MEMBER))
            line, comment = document.line_at(found.end - 1), None
        elif _COMMENT.fullmatch(document.lines[line]) and not document.language.prose:
            comment = line if comment is None else comment
        elif not document.lines[line].isspace():
            return None
        line += 1
    return starts if comment is None and line == span.stop else None


def _listed_starts(path: str, document: Document, span: range) -> list[Start] | None:
    lines = {line: text for line in span if not (text := document.lines[line]).isspace()}
    if is_changelog(path):
        return _logged_starts(lines, above=b"".join(document.lines[: span.start]))
    has_entries = is_list(path) and not any(map(_depends_on_order, lines.values()))
    is_project = path.endswith("proj") and not path.endswith(".fsproj")  # F# compiles its files in order
    if not has_entries and not (is_project and all(map(_ELEMENT.fullmatch, lines.values()))):
        return None
    starts, comment = [], None
    for line, text in lines.items():
        if text.lstrip().startswith((b"#", b"//")):
            comment = line if comment is None else comment
        else:
            starts.append((line if comment is None else comment, line, "entry"))
            comment = None
    return starts if comment is None else None


def _depends_on_order(text: bytes) -> bool:
    """Whether the line is an exception to earlier ones, or only a part of an entry."""
    return text.lstrip().startswith((b"!", b")")) or text.rstrip().endswith((b"(", b"\\"))


def _logged_starts(lines: dict[int, bytes], above: bytes) -> list[Start] | None:
    """Whole releases of a changelog, or the bullets of one."""
    first = next(iter(lines.values()))
    if _RELEASE.match(first):
        return [
            (line, line, RELEASE)
            for line, text in lines.items()
            if not indent_of(text) and _RELEASE.match(text)
        ]
    pending = _PENDING.search(above)
    if pending and any(map(_RELEASE.match, above[pending.end() :].splitlines())):
        return None  # the section has been released since one of these was written
    outer = {line: text for line, text in lines.items() if len(indent_of(text)) <= len(indent_of(first))}
    return [(line, line, "change") for line in outer] if all(map(_BULLET.match, outer.values())) else None
