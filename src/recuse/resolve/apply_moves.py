"""Let an edit follow the code that the other side moved."""

from collections.abc import Sequence
from functools import partial
from posixpath import dirname

from recuse.core.conflicts import Patch, Resolution
from recuse.core.sides import Side, Versions
from recuse.merging.inputs import MergeInputs
from recuse.merging.moves import Move
from recuse.resolve.choose import choose
from recuse.resolve.conflicted_text import ConflictedText
from recuse.syntax.diff import diff
from recuse.syntax.document import Document, split_lines

_STRONG = 5  # lines in common that prove a move of code that has no name
_EDITS = 30  # more than this is a rewrite, which cannot be merged anywhere

LineEdit = tuple[range, tuple[bytes, ...]]
"""Lines of the base, and what the side has in their place."""


def edits_between(old: Sequence[bytes], new: Sequence[bytes], first: int = 0) -> list[LineEdit]:
    """`first` is the line of the base at which `old` starts."""
    return [
        (hunk.shifted(first, 0).old, tuple(new[hunk.new.start : hunk.new.stop]))
        for hunk in diff([line.rstrip() for line in old], [line.rstrip() for line in new])
        if not hunk.is_blank(old, new)
    ]


def follow(
    inputs: MergeInputs, side: Side, base_path: str, base: Document, edits: list[LineEdit]
) -> Resolution | None:
    """The patches that put all of the side's edits where their code now is. None unless all can go."""
    if not 0 < len(edits) <= _EDITS:
        return None
    patches: list[Patch] = []
    is_reliable, targets = True, []
    while edits:
        moves = inputs.moves[side.other].around(base_path, edits[0][0])
        if not moves:
            return None
        move = moves[0]
        count = sum(move.source.start <= lines.start and lines.stop <= move.source.stop for lines, _ in edits)
        is_within_file = move.path == inputs[side.other].path_of(base_path)
        is_sure = _keeps_its_name(inputs, side, base, move, edits[0][0]) or (
            not is_within_file
            and move.strength >= _STRONG
            and (
                dirname(move.path) == dirname(base_path)
                or not _is_named_otherwise(inputs, side, base, move, edits[0][0])
            )
        )
        if is_within_file and not is_sure:  # more often lines that look alike than a move
            return None
        key = "edits at target", side, base_path, move, *edits[:count]  # a region and its pieces ask the same
        merged = count and inputs.memo.get(
            key, partial(_merge_at_target, inputs, side, base, move, edits[:count])
        )
        if not merged:
            return None
        patches += merged.patches
        is_only_place = len(moves) == 1 or moves[1].strength < move.strength
        is_reliable &= merged.reliable and is_only_place and is_sure
        targets.append(f"{move.path}:{move.target.start + 1}")
        edits = edits[count:]
    reason = f"{side.other.whose.capitalize()} side moved this code to {targets[0]}, and {side.whose} edit follows it."
    return Resolution("moved", reason, patches=tuple(patches), reliable=is_reliable)


def destination(
    inputs: MergeInputs, mover: Side, base_path: str, edits: list[LineEdit], left: list[bytes]
) -> str:
    """In words, the one place to which the code around the first edit went. `left` is what stayed behind."""
    moves = inputs.moves[mover].around(base_path, edits[0][0]) if 0 < len(edits) <= _EDITS else []
    if not moves or moves[0].strength < _STRONG or any(it.strength == moves[0].strength for it in moves[1:]):
        return ""
    path, lines = moves[0].path, moves[0].target
    target = inputs.documents.document(path, inputs[mover].tree[path])
    if target is None or sum(line not in left for line in target.lines[lines.start : lines.stop]) < _STRONG:
        return ""
    entity = target.entity_name(lines[len(lines) // 2])
    return f"{f'`{entity}`, at ' if entity else ''}line {lines.start + 1} of {mover.whose} {path}"


def _keeps_its_name(inputs: MergeInputs, side: Side, base: Document, move: Move, edit: range) -> bool:
    """Whether the entity around the edit was moved whole."""
    place = base.place_of(min(edit.start, len(base.lines) - 1))
    target = inputs.documents.document(move.path, inputs[side.other].tree[move.path])
    if not place or target is None:
        return False
    return any(
        each.place[-1] == place[-1] and target.line_at(each.start) in move.target for each in target.entities
    )


def _is_named_otherwise(inputs: MergeInputs, side: Side, base: Document, move: Move, edit: range) -> bool:
    """Whether the edit is in an entity, and the target in none of that name."""
    place = base.place_of(min(edit.start, len(base.lines) - 1))
    target = inputs.documents.document(move.path, inputs[side.other].tree[move.path])
    return bool(place and target and all(place[-1] not in target.place_of(line) for line in move.target))


def _merge_at_target(
    inputs: MergeInputs, side: Side, base: Document, move: Move, edits: list[LineEdit]
) -> Resolution | None:
    """Merge the moved lines as a conflict of their own, in the file that has them now."""
    target = inputs.documents.document(move.path, inputs[side.other].tree[move.path])
    if target is None or edits[0][0].start < move.source.start:
        return None
    edited, at = [], move.source.start
    for lines, new in edits:
        edited += [*base.lines[at : lines.start], *new]
        at = lines.stop
    start, stop = target.starts[move.target.start], target.starts[move.target.stop]
    texts = {
        side: b"".join([*edited, *base.lines[at : move.source.stop]]),
        side.other: target.text[start:stop],
    }
    region = Versions.of(b"".join(base.lines[move.source.start : move.source.stop]), texts)
    (merged,) = choose(ConflictedText(move.path, [target.text[:start], region, target.text[stop:]]))
    if merged is None:
        return None
    patches = patches_for(move.path, target, move.target, split_lines(merged.text))
    return Resolution(merged.rule, merged.reason, patches=patches, reliable=merged.reliable)


def patches_for(path: str, document: Document, lines: range, new: list[bytes]) -> tuple[Patch, ...]:
    """Patches, to be applied in order, that put `new` in the place of the lines."""
    current, patches = list(document.lines), []
    old = current[lines.start : lines.stop]
    for hunk in reversed(diff(*([line.rstrip(b"\n") for line in each] for each in (old, new)))):
        start, stop = lines.start + hunk.old.start, lines.start + hunk.old.stop
        whole, text, margin = b"".join(current), b"".join(current[start:stop]), 0
        while not text or whole.count(text) > 1:  # a patch must fit in one place only
            margin = 2 * margin or 1
            text = b"".join(current[max(start - margin, 0) : stop + margin])
        above, below = current[max(start - margin, 0) : start], current[stop : stop + margin]
        current[start:stop] = new[hunk.new.start : hunk.new.stop]
        patches.append(Patch(path, text, b"".join([*above, *new[hunk.new.start : hunk.new.stop], *below])))
    return tuple(patches)
