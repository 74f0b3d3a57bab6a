"""The text of the choice `both`: one side's lines of a region, and then the other's.

Lines that both sides have at the start or the end are kept once if they stand alone, and twice if they belong to
what each side wrote. So two new functions each keep their `@Test` and their `}`, and an import that both added
is there once.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side, Versions
from recuse.merging.regions import Region, line_regions
from recuse.resolve.candidate import Candidate
from recuse.resolve.carried_rewrites import FileCarrier
from recuse.resolve.carry_in_conflicts import with_sure_rewrites
from recuse.resolve.conflicted_text import ConflictedText, ConflictRegion
from recuse.resolve.formatting import choose_in_style
from recuse.resolve.line_style import LineStyle
from recuse.syntax.document import Document
from recuse.syntax.indentation import indent_of

_CONTINUES = re.compile(
    rb"\s*(?:[)\]}{]|</|#\s*(?:endif|else)|(?:end|fi|done|esac|else|elif|elsif|except|catch|finally)\b)"
)
_CLOSERS = 3  # lines after a region that its first text may need too


def both_in_merge(text: ConflictedText, carrier: FileCarrier, first: Side) -> Resolution:
    """As `both`, with the proved and the standing rewrites made, and in the parents' style."""
    reason = f"Keep both sides' lines, {first} first."

    def answers(text: ConflictedText) -> list[Resolution | None]:
        way = _sound_way(with_sure_rewrites(text, carrier), first)
        return [None if way is None else Resolution("both", reason, way)]

    sources = carrier.versions.map(lambda it: it.text if it else b"")
    return choose_in_style(text, sources, answers)[0] or Resolution("both", reason, both(text, first))


def both(text: ConflictedText, first: Side) -> bytes:
    """Both sides' lines, for a text with one region."""
    return _sound_way(text, first) or next(_ways(text.regions[0], first))


def _sound_way(text: ConflictedText, first: Side) -> bytes | None:
    """The likeliest way that adds no syntax error or duplicate. One that keeps every edit comes first."""
    ways = {way: Candidate(text, {0: way}) for way in _ways(text.regions[0], first)}
    sound = [way for way, candidate in ways.items() if not candidate.broken()]
    return min(sound, key=lambda way: any(it.is_lost for it in ways[way].account(0).items), default=None)


def _ways(region: ConflictRegion, first: Side) -> Iterator[bytes]:
    """Likeliest first. Around the lines on which the sides disagree, each side's edits are simply made."""
    style = LineStyle(region)
    lines = region.lines.map(style.level)
    parts = line_regions(lines)
    contested = [
        at
        for at, part in enumerate(parts)
        if len(part.changed_by) == 2 and _of(lines, part, Side.OURS) != _of(lines, part, Side.THEIRS)
    ]
    merged = [b"".join(_of(lines, part, (*part.changed_by, first)[0])) for part in parts]
    if not contested:
        yield style.restore(b"".join(merged))
        return
    start, stop = contested[0], contested[-1]
    spans = (range(a.start, b.stop) for a, b in zip(parts[start].spans, parts[stop].spans, strict=True))
    block = Region(Versions(*spans), tuple(Side))
    for middle in _joined(region.part(block), _of(lines, block, first), _of(lines, block, first.other)):
        yield style.restore(b"".join([*merged[:start], *middle, *merged[stop + 1 :]]))


def _of(lines: Versions[list[bytes]], part: Region, side: Side) -> list[bytes]:
    return lines[side][part.spans[side].start : part.spans[side].stop]


def _joined(block: ConflictRegion, one: list[bytes], other: list[bytes]) -> Iterator[list[bytes]]:
    """`one` and then `other`, with the lines that they share once or twice, likeliest first."""
    lead = _shared(one, other)
    trail = _shared(one[lead:][::-1], other[lead:][::-1])
    sides = [(block.documents[side], block.spans[side]) for side in Side]
    heads = [
        n
        for n in range(1, lead + 1)
        if one[n - 1].strip() and all(_is_boundary(text, span, span.start + n) for text, span in sides)
    ]
    tails = [
        n
        for n in range(1, trail + 1)
        if one[-n].strip()
        and (
            one[-1].strip() or n == len(one) or not one[-n - 1].strip()
        )  # else it ends each side's paragraph
        and all(_is_boundary(text, span, span.stop - n) for text, span in sides)
    ]
    for head, tail in ((max(heads, default=0), max(tails, default=0)), (lead, trail), (0, 0)):
        yield one[: len(one) - tail] + other[head:]
    below = block.documents.ours.lines[block.spans.ours.stop :][:_CLOSERS]
    closers = list(takewhile(_CONTINUES.match, below))
    for count in range(1, len(closers) + 1):
        yield one + closers[:count] + other


def _shared(one: list[bytes], other: list[bytes]) -> int:
    """How many lines they have in common at their start."""
    return [*map(bytes.__eq__, one, other), False].index(False)


def _is_boundary(document: Document, span: range, line: int) -> bool:
    """Whether what the span has from this line on is no part of what it has above."""
    above, below = (
        [at for at in lines if document.lines[at].strip()]
        for lines in (range(span.start, line), range(line, span.stop))
    )
    if not above or not below:
        return True
    depth = min(len(indent_of(document.lines[at])) for at in above)
    extents = map(document.lines_of, document.entities)
    return not (
        len(indent_of(document.lines[below[0]])) > depth
        or _CONTINUES.match(document.lines[below[0]])
        or (document.is_comment(above[-1]) and above[-1] + 1 == below[0])
        or any(span.start <= each.start < line <= below[0] < each.stop for each in extents)
    )
