"""Let an edit follow the code that the other side moved."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from posixpath import dirname

from recuse.core.conflicts import Patch, Resolution
from recuse.core.phrases import some
from recuse.core.sides import Side, Versions
from recuse.merging.inputs import MergeInputs
from recuse.merging.moves import Move
from recuse.merging.rewording import reworded
from recuse.resolve.choose import choose
from recuse.resolve.conflicted_text import ConflictedText
from recuse.syntax.diff import diff
from recuse.syntax.document import Document, split_lines
from recuse.syntax.tokens import words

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
    steps: list[Resolution] = []
    while edits:
        if not (step := next(_steps(inputs, side, base_path, base, edits), None)):
            return None
        steps.append(step[0])
        edits = edits[step[1] :]
    patches = tuple(patch for step in steps for patch in step.patches)
    return Resolution("moved", steps[0].reason, patches=patches, reliable=all(it.reliable for it in steps))


def _steps(
    inputs: MergeInputs, side: Side, base_path: str, base: Document, edits: list[LineEdit]
) -> Iterator[tuple[Resolution, int]]:
    """Ways to carry the first edit, each with the number of edits that go with it."""
    for move, is_sure in _destinations(inputs, side, base_path, base, edits[0]):
        inside = [it for it in edits if move.source.start <= it[0].start and it[0].stop <= move.source.stop]
        key = "edits at target", side, base_path, move, *inside  # a region and its pieces ask the same
        merge = partial(_merge_at_target, inputs, side, base, move, inside)
        if edits[0] in inside and (merged := inputs.memo.get(key, merge)):
            yield (
                replace(merged, reason=_reason(side, move), reliable=merged.reliable and is_sure),
                len(inside),
            )


def _destinations(
    inputs: MergeInputs, side: Side, base_path: str, base: Document, edit: LineEdit
) -> Iterator[tuple[Move, bool]]:
    """The moves that the edit may follow, each with whether it is sure enough to settle. A reworded one never is."""
    stands_alone = _stands_alone(base, edit[0])
    if stands_alone and inputs[side.other].path_of(base_path):
        return  # others reach it by the file that its side put it in
    lines, found = edit[0], inputs.reworded_moves[side.other].around(base_path, edit[0])
    similar = [(found.move, False)] if found and found.is_proved else []
    text = words(edit[1])
    if any(words(each.old) <= text for move, _ in similar for each in move.rewording):
        yield from similar  # the edit must be reworded too
        return
    if moves := inputs.moves[side.other].around(base_path, lines):
        move = moves[0]
        is_within_file = move.path == inputs[side.other].path_of(base_path)
        is_sure = _keeps_its_name(inputs, side, base, move, lines) or (
            not is_within_file
            and move.strength >= _STRONG
            and (
                dirname(move.path) == dirname(base_path)
                or not _is_named_otherwise(inputs, side, base, move, lines)
            )
        )
        is_likely = not is_within_file or (  # within a file, lines more often look alike than have moved
            inputs.moves[side.other].is_called(base_path, base, move)
            or (move.strength >= _STRONG and not _is_named_otherwise(inputs, side, base, move, lines))
        )
        if is_sure or is_likely:
            is_best = all(other.strength < move.strength for other in moves[1:])
            yield move, is_sure and is_best and not stands_alone
    yield from similar


def _stands_alone(base: Document, lines: range) -> bool:
    """Whether an edit only adds code at the top level of a program, as a new function or import does."""
    if lines or not (base.language.program and base.root):
        return False
    is_between = 0 < lines.start < len(base.lines)
    above, below = (base.place_of(n)[:1] for n in (lines.start - 1, lines.start)) if is_between else ((), ())
    return not above or above != below


def _reason(side: Side, move: Move) -> str:
    changes = (
        f"`{b''.join(each.old).decode(errors='replace')}` to `{each.new.decode(errors='replace')}`"
        for each in move.rewording
    )
    how = f", with {some(list(changes))}" if move.rewording else ""
    place = f"{move.path}:{move.target.start + 1}"
    return f"{side.other.whose.capitalize()} side moved this code to {place}{how}, and {side.whose} edit follows it."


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
    if target is None:
        return None
    edited, at = [], move.source.start
    for lines, new in edits:
        edited += [*base.lines[at : lines.start], *new]
        at = lines.stop
    start, stop = target.starts[move.target.start], target.starts[move.target.stop]
    texts = {
        side: _as_moved(base, move, [*edited, *base.lines[at : move.source.stop]]),
        side.other: target.text[start:stop],
    }
    region = Versions.of(_as_moved(base, move, base.lines[move.source.start : move.source.stop]), texts)
    text = ConflictedText(move.path, [target.text[:start], region, target.text[stop:]])
    (best,) = choose(text)
    if best is None:
        return None
    was, ours, theirs = (Counter(it.split()) for it in region)  # at another depth, rules may miss a deletion
    merged = next(
        (it for it in (best, *best.fallbacks) if Counter(it.text.split()) + was == ours + theirs), best
    )
    patches = patches_for(move.path, target, move.target, split_lines(merged.text))
    return Resolution(merged.rule, merged.reason, patches=patches, reliable=merged.reliable)


def _as_moved(base: Document, move: Move, lines: list[bytes]) -> bytes:
    """The lines, read as if they stood at the move's source, with its rewording."""
    start = move.source.start
    text = b"".join([*base.lines[:start], *lines, *base.lines[move.source.stop :]])
    document = reworded(Document(text, base.language), range(start, start + len(lines)), move.rewording)
    return b"".join(document.lines[start : start + len(lines)])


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
