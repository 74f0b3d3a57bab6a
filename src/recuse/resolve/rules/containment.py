"""One side's version already says all that the other's does."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side
from recuse.merging.regions import line_key
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.resolve.free_order import is_free
from recuse.syntax.diff import diff
from recuse.syntax.file_kinds import is_changelog, is_list
from recuse.syntax.indentation import width_of
from recuse.syntax.token_runs import depths
from recuse.syntax.tokens import COMMENT, has_word


def unchanged(region: ConflictRegion) -> Iterator[Resolution]:
    """Both made the same edit, or one of them only changed the layout of what the other deleted."""
    base, ours, theirs = (run.texts for run in region.runs)
    nesting = region.runs.map(depths)
    if ours == theirs and (ours != base or not base) and nesting.ours == nesting.theirs:
        side = Side.OURS if region.lines.theirs == region.lines.base else Side.THEIRS
        yield Resolution("contained", "Both sides made the same edit.", region.texts[side], reliable=True)
        return
    for side in Side:
        is_same = region.runs[side].texts == base and nesting[side] == nesting.base
        if is_same and (not base or not region.diffs[side.other].forward):
            reason = f"{side.whose.capitalize()} side changed only the layout."
            yield Resolution("layout", reason, region.texts[side.other], reliable=True)


def contained(region: ConflictRegion) -> Iterator[Resolution]:
    """One side removed all the lines that the other removed, and added all that it added, and more."""
    keys = region.runs.map(lambda run: [key.removesuffix(b"\0,") for key in run.keys.values()])
    hunks = {side: diff(keys.base, keys[side]) for side in Side}
    removed = {side: {line for hunk in hunks[side] for line in hunk.old} for side in Side}
    added = {side: [keys[side][line] for hunk in hunks[side] for line in hunk.new] for side in Side}
    for side in Side:
        if (
            not hunks[side]
            or not removed[side] <= removed[side.other]
            or any(hunk.old for hunk in diff(added[side], added[side.other]))
        ):
            continue
        if _is_nested_otherwise(region, side):
            continue
        if any(map(has_word, added[side])) or not any(map(has_word, added[side.other])):
            reason = f"{side.other.whose.capitalize()} change contains {side.whose} change."
            answer = Resolution("contained", reason, region.texts[side.other], reliable=True)
            doubt = f"It has new code above {side.whose} lines, which may keep them from running."
            if _is_preceded(region, side):
                answer = answer.in_doubt(doubt)
            elif _rewords_a_removed_line(region, side):
                answer = answer.in_doubt(f"It may only have reworded a line that {side.whose} side removed.")
            elif _splits_the_block(region, side):
                answer = answer.in_doubt(f"It may have {side.whose} lines in another block or item.")
            elif _is_repeated(added[side], added[side.other]):
                answer = answer.in_doubt("Both sides added copies of one line, and each may be needed.")
            elif _only_raises_a_count(region, side):
                answer = answer.in_doubt(
                    "Both sides raised a count, and each may have added something to count."
                )
            yield answer


def _is_repeated(own: list[bytes], other: list[bytes]) -> bool:
    """Whether the other side added more copies of each of the side's new lines. A copy has no identity."""
    return bool(own) and Counter(other) - Counter(own) >= Counter(set(own))


def _only_raises_a_count(region: ConflictRegion, side: Side) -> bool:
    """Whether the side only made a whole number a little larger, while the other also added lines."""
    edit = region.diffs[side]
    changed = [(edit.old.texts[a.start : a.stop], edit.new.texts[b.start : b.stop]) for a, b in edit.hunks]
    numbers = [
        int(it[:18])
        for old, new in changed
        for it in (*old, *new)
        if it.isdigit() and len(old) == len(new) == 1
    ]
    grown = len(region.lines[side.other]) - len(region.lines[side])
    return len(changed) == 1 and len(numbers) == 2 and 0 < numbers[1] - numbers[0] == grown


def _rewords_a_removed_line(region: ConflictRegion, side: Side) -> bool:
    """Whether the other side still has a key, variable or call that the side removed, if with other values."""
    leads = region.lines.map(
        lambda lines: Counter(filter(has_word, (line_key(line).strip() for line in lines)))
    )
    return bool((leads.base - leads[side]) & (leads[side.other] - leads[side]))


def _splits_the_block(region: ConflictRegion, side: Side) -> bool:
    """Whether the other side begins a new block between the side's new lines and the rest of their block."""
    new = _lines(region.lines[side]) - _lines(region.lines.base)
    own, other = region.documents[side].lines, region.documents[side.other].lines
    last, there = (
        max((at for at in span if _lines([lines[at]]) & new), default=None)
        for lines, span in ((own, region.spans[side]), (other, region.spans[side.other]))
    )
    if last is None or there is None:
        return False

    def rest_of_block(lines: list[bytes], at: int) -> list[bytes]:
        return list(
            takewhile(lambda it: it.isspace() or width_of(it) >= width_of(lines[at]), lines[at + 1 :])
        )

    rest, kept = rest_of_block(own, last), rest_of_block(other, there)
    beyond = other[there + 1 + len(kept) : region.spans[side.other].stop]
    return bool(_lines(beyond) - _lines(region.lines[side]) and _lines(rest) - _lines(kept))


def _is_nested_otherwise(region: ConflictRegion, side: Side) -> bool:
    """Whether the other side has any of the side's new lines at another indentation."""
    return not _lines(region.lines[side]) - _lines(region.lines.base) <= _lines(region.lines[side.other])


def _is_preceded(region: ConflictRegion, side: Side) -> bool:
    """Whether the other side has statements of its own above the side's new lines. Any could be a guard."""
    document, keys = region.documents[side.other], region.runs[side.other].keys
    own, base = _lines(region.lines[side]), _lines(region.lines.base)
    texts = {line: document.lines[line].rstrip(b",\r\n") for line in keys}
    last = max((line for line, text in texts.items() if text in own - base), default=-1)
    above = [
        line
        for line, text in texts.items()
        if line < last and has_word(text) and text not in own | base and not keys[line].startswith(COMMENT)
    ]
    if not above or document.language.prose or is_changelog(region.path) or is_list(region.path):
        return False
    are_items = all(document.lines[line].rstrip().endswith(b",") for line in above)
    return not (are_items or is_free(region.path, document, region.spans[side.other]))


def _lines(lines: list[bytes]) -> set[bytes]:
    return {line.rstrip(b",\r\n") for line in lines if has_word(line)}
