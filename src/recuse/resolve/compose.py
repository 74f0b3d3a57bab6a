"""Gather the rules' answers for a region, as a whole and part by part."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side
from recuse.merging.regions import line_regions
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.resolve.line_style import LineStyle
from recuse.resolve.rules import RULES, Proposer, propose
from recuse.syntax.document import split_lines


def candidates(region: ConflictRegion, history: Mapping[str, Proposer]) -> Iterator[Resolution]:
    """All answers for a region: those that take one side, then one made of its parts, then the rest."""
    style, later, doubted = LineStyle(region), [], set()
    for answer in propose(region, history):
        answer = replace(answer, text=style.restore(b"".join(style.level(split_lines(answer.text)))))
        if RULES[answer.rule].is_final:
            yield answer
            return
        if RULES[answer.rule].takes_one_side:
            yield answer
            if answer.rule == "contained" and not answer.reliable:
                doubted.add(answer.text)
        else:
            later.append(answer)
    if (composed := _composed(region, style, history)) and composed.text not in doubted:
        yield composed
    yield from later


def _composed(region: ConflictRegion, style: LineStyle, history: Mapping[str, Proposer]) -> Resolution | None:
    lines = region.lines.map(style.level)
    parts = line_regions(lines)
    if len(parts) == 1 and len(parts[0].changed_by) == 2:
        return None
    texts, used = [], []
    for part in parts:
        if len(part.changed_by) < 2:
            side = (*part.changed_by, Side.OURS)[0]
            texts += lines[side][part.spans[side].start : part.spans[side].stop]
        elif answer := _best(propose(region.part(part), history)):
            texts += style.level(split_lines(answer.text))
            used.append(answer)
        else:
            return None
    used = used or [Resolution("neighbours", "The edits are on neighbouring lines.", reliable=True)]
    first = min(used, key=lambda each: (each.reliable, not RULES[each.rule].is_proved_elsewhere))
    reason = " ".join(dict.fromkeys(each.reason for each in used if each.reliable == first.reliable))
    patches = tuple(patch for each in used for patch in each.patches)
    return Resolution(
        first.rule, reason, style.restore(b"".join(texts)), patches=patches, reliable=first.reliable
    )


def _best(answers: Iterator[Resolution]) -> Resolution | None:
    """The first reliable answer, or else the first."""
    first = None
    for answer in answers:
        if answer.reliable:
            return answer
        first = first or answer
    return first
