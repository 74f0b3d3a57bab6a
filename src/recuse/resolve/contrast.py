"""A long conflict as a person reads it best: what each side did, and not all that it left alone."""

from collections.abc import Sequence
from difflib import diff_bytes, unified_diff

from recuse.core.findings import quote
from recuse.core.sides import Side, Versions

_SHARED = 6  # lines of the base that a side must keep, for its edit to be hard to spot
_LONGEST = 2000  # lines; the diff's time grows with their square
_CONTEXT = 1


def of_region(lines: Versions[list[bytes]]) -> str:
    """Empty where the three texts are clear as they are."""
    diffs = {side: _against(side, lines.base, lines[side]) for side in Side if _is_mostly_base(lines, side)}
    if not any(diffs.values()):
        return ""
    return f"base:\n{quote(lines.base, '  ')}" + "".join(
        diffs.get(side) or (f"{side}:\n{quote(lines[side], '  ')}" if lines[side] else "") for side in Side
    )


def of_deleted_file(keeper: Side, base: Sequence[bytes], own: Sequence[bytes]) -> str:
    """The edit that goes if the file does."""
    edit = _against(keeper, base, own)
    return edit and f"{edit}{keeper.other}: no file\n"


def _is_mostly_base(lines: Versions[list[bytes]], side: Side) -> bool:
    base = set(lines.base)
    kept = sum(line in base for line in lines[side] if line.strip())
    return kept >= _SHARED and 2 * kept >= len(lines.base)


def _against(side: Side, base: Sequence[bytes], own: Sequence[bytes]) -> str:
    if max(len(base), len(own)) > _LONGEST:
        return ""
    rows = list(diff_bytes(unified_diff, base, own, n=_CONTEXT))[3:]  # less the headers
    shown = (b"  ..." if row.startswith(b"@@") else row[:1] + b" " + row[1:] for row in rows)
    return f"{side}, against base:\n{quote(shown)}" if rows else ""
