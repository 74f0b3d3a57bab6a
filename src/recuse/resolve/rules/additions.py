"""Both sides added something at one point."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side
from recuse.resolve.conflicted import Spot
from recuse.resolve.habits import Habits
from recuse.resolve.pieces import lead
from recuse.resolve.rules.versions import version_in
from recuse.syntax import order
from recuse.syntax.document import Document, indent_of
from recuse.syntax.tokens import is_wordy

_RELEASED = "release"  # a kind of addition, beside those of `order`
_SLIDE = 6  # lines by which a diff may have slipped past the start of what was added
_NEIGHBOURS = 4  # lines looked at to tell whether a list is sorted
_ELEMENT = re.compile(rb"\s*<[\w:]+ [^<>]*/>\s*|\s*<(\w+)[^<>]*>[^<>]*</\1>\s*")
_BULLET = re.compile(rb"\s{0,3}[-*+] ")
_RELEASE = re.compile(rb"(?i)[#\s\[]*(?:version |release |v)?\[?v?\d+\.\d")
_UNRELEASED = re.compile(rb"(?im)^[#\s\[]*unreleased.*")


class Addition(NamedTuple):
    """One definition, key or entry, with its comments and the blank lines above it."""

    kind: str
    lines: list[bytes]
    key: bytes  # its first line of code
    depth: int  # what continues the entity above must come before what starts another


def both_added(spot: Spot) -> Iterator[Resolution]:
    if any(map(bytes.strip, spot.lines.base)) or not all(spot.passages[side].texts for side in Side):
        return
    habits = Habits(spot.whole or spot)
    for slide in range(_SLIDE):
        spans = {side: range(spot.spans[side].start - slide, spot.spans[side].stop - slide) for side in Side}
        if slide and not all(_can_slide(spot.documents[side], spans[side]) for side in Side):
            break
        ours, theirs = (_additions(spot.text.path, spot.documents[side], spans[side]) for side in Side)
        if ours and theirs:
            merged = _interleave(ours, theirs, spot.documents.ours, spans[Side.OURS])
            lines = [line for each in merged for line in habits.level(each.lines)]
            shared = spot.documents.ours.lines[spans[Side.OURS].start :][:slide]
            if lines[:slide] == shared:
                is_free_for_sure = all(each.kind != _RELEASED for each in merged)
                reason = (
                    "Both sides added where order is free."
                    if is_free_for_sure
                    else "Both sides added releases. This keeps all, the newest first."
                )
                yield Resolution(
                    "both-added", reason, b"".join(lines[slide:] + shared), reliable=is_free_for_sure
                )
                return
    if not _are_rivals(spot):
        first = max(
            Side, key=lambda side: _depth(spot.documents[side], next(iter(spot.passages[side].spans)))
        )
        reason = (
            f"Both sides added here. This keeps {first} and then {first.other}, and the order may matter."
        )
        yield Resolution(
            "both-added", reason, b"".join(habits.level(spot.lines[first]) + spot.lines[first.other])
        )


def is_free(path: str, document: Document, span: range) -> bool:
    """Whether the lines are whole things whose order is free."""
    return _additions(path, document, span) is not None


def _can_slide(document: Document, span: range) -> bool:
    return span.start >= 0 and document.lines[span.start] == document.lines[span.stop]


def _are_rivals(spot: Spot) -> bool:
    """Whether the two additions look like two attempts at one thing."""
    ours, theirs = ({lead(line).strip() for line in spot.lines[side] if is_wordy(line)} for side in Side)
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))


def _additions(path: str, document: Document, span: range) -> list[Addition] | None:
    """None unless the lines are whole things whose order is free."""
    starts = _parsed_starts(path, document, span) if document.root else _listed_starts(path, document, span)
    if not starts:
        return None
    firsts = [span.start]
    for line, _, _ in starts[1:]:
        while line > firsts[-1] + 1 and document.lines[line - 1].isspace():
            line -= 1
        firsts.append(line)
    return [
        Addition(kind, document.lines[first:stop], document.lines[code].strip(), _depth(document, code))
        for (_, code, kind), first, stop in zip(starts, firsts, [*firsts[1:], span.stop], strict=True)
    ]


def _depth(document: Document, line: int) -> int:
    is_key = document.language.name == "TOML" and not document.lines[line].lstrip().startswith(b"[")
    return len(indent_of(document.lines[line]).expandtabs()) + is_key


def _parsed_starts(path: str, document: Document, span: range) -> list[tuple[int, int, str]] | None:
    """For each addition its first line, its first line of code, and its kind."""
    starts, line, comment = [], span.start, None
    while line < span.stop:
        if document.lines[line].isspace():
            line += 1
            continue
        node = _node_on(document, line, document.starts[span.stop])
        kind = node and (
            order.freedom(document, node)
            or (order.MEMBER if order.is_lockfile(path) and node.type == "table_array_element" else None)
        )
        if not node or not kind:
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
    node = document.root and document.root.descendant_for_byte_range(offset, offset + 1)
    found = None
    while node and node.start_byte == offset and not document.text[limit : node.end_byte].strip():
        if order.freedom(document, node) or node.type == "table_array_element":
            found = node
        node = node.parent
    return found


def _listed_starts(path: str, document: Document, span: range) -> list[tuple[int, int, str]] | None:
    lines = [line for line in span if not document.lines[line].isspace()]
    texts = [document.lines[line] for line in lines]
    if order.is_changelog(path):
        if _RELEASE.match(texts[0]):
            return [
                (line, line, _RELEASED)
                for line in lines
                if not indent_of(document.lines[line]) and _RELEASE.match(document.lines[line])
            ] or None
        above = b"".join(document.lines[: span.start])
        if (pending := _UNRELEASED.search(above)) and any(
            map(_RELEASE.match, above[pending.end() :].splitlines())
        ):
            return None  # the section has been released since one of these was written
        width = len(indent_of(texts[0]))
        bullets = [
            line
            for line in lines
            if _BULLET.match(text := document.lines[line]) and len(indent_of(text)) <= width
        ]
        is_plain = all(line in bullets or len(indent_of(document.lines[line])) > width for line in lines)
        return [(line, line, "change") for line in bullets] if is_plain else None
    is_list = order.is_list(path) and not any(
        text.lstrip().startswith((b"!", b")")) or text.rstrip().endswith((b"(", b"\\")) for text in texts
    )
    if not is_list and not (path.endswith("proj") and all(map(_ELEMENT.fullmatch, texts))):
        return None
    starts, comment = [], None
    for line in lines:
        if document.lines[line].lstrip().startswith((b"#", b"//")):
            comment = line if comment is None else comment
        else:
            starts.append((line if comment is None else comment, line, "entry"))
            comment = None
    return starts if comment is None else None


def _interleave(
    ours: list[Addition], theirs: list[Addition], document: Document, span: range
) -> list[Addition]:
    """Each side's own order is kept. Imports go first, a sorted list stays sorted, and else ours go first."""
    same = {_text(each) for each in ours} & {_text(each) for each in theirs}
    sorting = _sorting(ours, theirs, document, span)
    merged: list[Addition] = []
    ours, theirs = list(ours), list(theirs)
    while ours and theirs:
        a, b = ours[0], theirs[0]
        if _text(a) in same or _text(b) in same:
            is_theirs_first = _text(b) not in same
        elif a.depth != b.depth:
            is_theirs_first = b.depth > a.depth
        elif a.kind != b.kind:
            is_theirs_first = b.kind == order.IMPORT
        elif a.kind == _RELEASED:
            is_theirs_first = version_in(b.key) > version_in(a.key)
        else:
            is_theirs_first = a.kind in sorting and _sort_key(b.key) < _sort_key(a.key)
        merged.append((theirs if is_theirs_first else ours).pop(0))
        if _text(merged[-1]) in same:
            theirs = [each for each in theirs if _text(each) != _text(merged[-1])]
    return merged + ours + theirs


def _sorting(ours: list[Addition], theirs: list[Addition], document: Document, span: range) -> set[str]:
    """The kinds that both sides put in order among their neighbours."""
    kinds = {order.IMPORT}
    indent = indent_of(next(line for line in ours[0].lines if not line.isspace()))

    def siblings(lines: range) -> list[bytes]:
        found: list[bytes] = []
        for line in (document.lines[number] for number in lines):
            if line.isspace() or not line.startswith(indent) or len(found) == _NEIGHBOURS:
                break
            if indent_of(line) == indent and is_wordy(line):
                found.append(line.strip())
        return found

    above, below = (
        siblings(range(span.start - 1, -1, -1))[::-1],
        siblings(range(span.stop, len(document.lines))),
    )
    runs = [
        [_sort_key(key) for key in (*above, *(each.key for each in side), *below)] for side in (ours, theirs)
    ]
    if (above or below) and all(run == sorted(run) for run in runs):
        kinds |= {order.MEMBER, "entry"}
    return kinds


def _sort_key(line: bytes) -> list[bytes]:
    """An import is sorted by its module, which is the quoted part where there is one."""
    module = re.search(rb"""^(?:import .*|[\w.]+ )?["'](.+?)["'];?$""", line)
    return re.findall(rb"\w+", (module[1] if module else line).lower())


def _text(addition: Addition) -> bytes:
    return b"".join(b"".join(addition.lines).split()).rstrip(b",")
