"""Both sides added something at one point."""

import re
from collections.abc import Iterator
from itertools import chain

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side
from recuse.merging.regions import line_key
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.resolve.free_order import RELEASE, Member, depth_of, items_in
from recuse.resolve.line_style import LineStyle
from recuse.resolve.unit_edits import edits_in
from recuse.syntax import order
from recuse.syntax.document import Document
from recuse.syntax.indentation import indent_of
from recuse.syntax.lines import without_whitespace
from recuse.syntax.tokens import has_word
from recuse.syntax.version_numbers import version_in

_FREE = "Both sides added where order is free."
_SLIDE = 6  # lines by which a diff may have slipped past the start of what was added
_NEIGHBOURS = 4  # lines looked at to tell whether a list is sorted


def both_added(region: ConflictRegion) -> Iterator[Resolution]:
    if any(map(bytes.strip, region.lines.base)) or not all(region.runs[side].texts for side in Side):
        return
    style = LineStyle(region.whole or region)
    if answer := _in_free_order(region, style):
        yield answer
    elif not _are_alternatives(region) and (first := _first(region)):
        lines = style.level(region.lines[first]) + region.lines[first.other]
        edits = [edits_in(region, side) for side in Side]
        if all(edits) and all(not it.old and it.unit.is_free for it in chain(*edits)):
            if all(line.startswith(b"import ") for line in lines):
                lines.sort()
            yield Resolution("both-added", _FREE, b"".join(lines), reliable=True)
        else:
            reason = (
                f"Both sides added here. This keeps {first} and then {first.other}, and the order may matter."
            )
            yield Resolution("both-added", reason, b"".join(lines))


def _first(region: ConflictRegion) -> Side | None:
    """The side whose lines go first: what continues the code above leads, and what belongs to the code below ends.

    None if each has both something of its own and a decorator or comment for the code below.
    """
    depths = {
        side: next(depth_of(document, at) for at in region.spans[side] if not document.lines[at].isspace())
        for side in Side
        for document in [region.documents[side]]
    }
    attached = [side for side in Side if _ends_attached(region, side)]
    if len(attached) < 2:
        return (
            attached[0].other
            if attached and len(set(depths.values())) == 1
            else max(Side, key=depths.__getitem__)
        )
    with_units = [side for side in Side if any(not edit.old for edit in edits_in(region, side))]
    return None if len(with_units) == 2 else (*with_units, Side.OURS)[0]


def _ends_attached(region: ConflictRegion, side: Side) -> bool:
    document, span = region.documents[side], region.spans[side]
    begun = (it.new.lines for it in edits_in(region, side) if it.old and it.new)
    is_annotation = document.lines[span[-1]].lstrip().startswith(b"@")
    return (
        is_annotation
        or document.is_comment(span[-1])
        or any(it.start in span and span.stop in it for it in begun)
    )


def _in_free_order(region: ConflictRegion, style: LineStyle) -> Resolution | None:
    for slide in range(_SLIDE):
        spans = {
            side: range(region.spans[side].start - slide, region.spans[side].stop - slide) for side in Side
        }
        if slide and not all(_can_slide(region.documents[side], spans[side]) for side in Side):
            break
        ours, theirs = (items_in(region.path, region.documents[side], spans[side]) for side in Side)
        if not ours or not theirs:
            continue
        merged = _interleave(ours, theirs, region.documents.ours, spans[Side.OURS])
        lines = [line for each in merged for line in style.level(each.lines)]
        shared = region.documents.ours.lines[spans[Side.OURS].start : region.spans.ours.start]
        if lines[:slide] == shared:
            text = b"".join(lines[slide:] + shared)
            if any(each.kind == RELEASE for each in merged):
                return Resolution(
                    "both-added", "Both sides added releases. This keeps all, the newest first.", text
                )
            return Resolution("both-added", _FREE, text, reliable=True)
    return None


def _can_slide(document: Document, span: range) -> bool:
    return span.start >= 0 and document.lines[span.start] == document.lines[span.stop]


def _are_alternatives(region: ConflictRegion) -> bool:
    """Whether the two additions look like two attempts at one thing."""
    ours, theirs = (
        {line_key(line).strip() for line in region.lines[side] if has_word(line)} for side in Side
    )
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))


def _interleave(ours: list[Member], theirs: list[Member], document: Document, span: range) -> list[Member]:
    """Both sides' items, each in its own order. Imports go first, a sorted list stays so, and else ours lead."""
    same = {_text(each) for each in ours} & {_text(each) for each in theirs}
    sorting = _sorting(ours, theirs, document, span)
    merged: list[Member] = []
    ours, theirs = list(ours), list(theirs)
    while ours and theirs:
        a, b = ours[0], theirs[0]
        if _text(a) in same or _text(b) in same:
            is_theirs_first = _text(b) not in same
        elif a.depth != b.depth:
            is_theirs_first = b.depth > a.depth
        elif a.kind != b.kind:
            is_theirs_first = b.kind == order.IMPORT
        elif a.kind == RELEASE:
            is_theirs_first = version_in(b.key) > version_in(a.key)
        else:
            is_theirs_first = a.kind in sorting and _sort_key(b.key) < _sort_key(a.key)
        merged.append((theirs if is_theirs_first else ours).pop(0))
        if _text(merged[-1]) in same:
            theirs = [each for each in theirs if _text(each) != _text(merged[-1])]
    return merged + ours + theirs


def _sorting(ours: list[Member], theirs: list[Member], document: Document, span: range) -> set[str]:
    """The kinds that both sides put in order among their neighbours."""
    kinds = {order.IMPORT}
    indent = indent_of(next(line for line in ours[0].lines if not line.isspace()))

    def siblings(lines: range) -> list[bytes]:
        found: list[bytes] = []
        for line in (document.lines[number] for number in lines):
            if line.isspace() or not line.startswith(indent) or len(found) == _NEIGHBOURS:
                break
            if indent_of(line) == indent and has_word(line):
                found.append(line.strip())
        return found

    above = siblings(range(span.start - 1, -1, -1))[::-1]
    below = siblings(range(span.stop, len(document.lines)))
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


def _text(addition: Member) -> bytes:
    return without_whitespace(b"".join(addition.lines)).rstrip(b",")
