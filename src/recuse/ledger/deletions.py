"""Deleted lines that are back, where the plain pairing of lines does not show it."""

from recuse.core.sides import Side, Versions
from recuse.ledger.account import ChunkEdit
from recuse.ledger.anchors import is_code
from recuse.ledger.matching import Matching
from recuse.syntax.document import Document
from recuse.syntax.order import is_import, movable_unit

_NEAR = 40  # lines between two copies


def with_moved_back(
    items: list[ChunkEdit], versions: Versions[Document], result: Document
) -> list[ChunkEdit]:
    """Mark each line that one side removed, and that is back because the other side moved it within its block."""
    base = versions.base
    for item in (each for each in items if each.side.other in each.chunk.changed_by):
        other, stayed = versions[item.side.other], item.chunk.lines[item.side.other]
        for line in item.chunk.lines.base:
            text = base.lines[line].strip()
            counts = (each.copies[text] for each in (base, versions[item.side], other, result))
            if list(counts) != [1, 0, 1, 1] or any(other.lines[n].strip() == text for n in stayed):
                continue
            there = next(n for n, each in enumerate(result.lines) if each.strip() == text)
            is_at_home = base.indentation.heading(line) == result.indentation.heading(there)
            if (
                is_at_home
                and is_code(base, line)
                and there not in item.chunk.result
                and not is_import(base, line)
            ):
                item.back.add(line)
    return items


def is_wrong_copy_kept(matching: Matching, side: Side, line: int) -> bool:
    """Whether the side removed this copy of a line of the base, and the result lacks a nearby copy instead."""
    base, edits = matching.versions.base, matching.edits[side]
    text = base.lines[line].strip()
    if line not in edits.removed or base.copies[text] < 2 or not is_code(base, line):
        return False
    for twin in range(max(line - _NEAR, 0), min(line + _NEAR, len(base.lines))):
        if base.lines[twin].strip() != text or any(twin in it.touched for it in matching.edits.values()):
            continue
        if (there := _place(matching, side, twin)) is None or line in (movable_unit(base, line) or ())[:1]:
            continue
        between = range(min(line, twin) + 1, max(line, twin))
        unique = (n for n in between if base.copies[base.lines[n].strip()] == 1 and is_code(base, n))
        places = [place for n in unique if (place := _place(matching, side, n)) is not None]
        if places and all((place < there) == (twin < line) for place in places):
            return True
    return False


def _place(matching: Matching, side: Side, line: int) -> int | None:
    """Where the result has a line of the base that no side moved."""
    if any(line in edits.alignment.reordered for edits in matching.edits.values()):
        return None
    own = matching.edits[side].successors(line)
    return next((there for each in own for there in matching.where(side, each)), None)
