"""Look beyond its own chunk for an edit that seems lost: in moved code, and in the other side's history."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from recuse.core.findings import Commit
from recuse.core.memo import remembered
from recuse.core.report import Outcome
from recuse.core.sides import Side, Versions
from recuse.ledger.account import Account, ChunkEdit
from recuse.ledger.chunks import Chunk
from recuse.ledger.texts import Texts
from recuse.merging.inputs import MergeInputs
from recuse.merging.moves import Move
from recuse.merging.result import MergedFile, MergeResult
from recuse.merging.rewording import reworded
from recuse.syntax.diff import Hunk, diff_stripped, follow, touching
from recuse.syntax.tokens import has_word


class Part(NamedTuple):
    """One hunk of whole lines in a side's edit, from the base to the side."""

    edit: Hunk
    is_deletion: bool  # of code that the side did not write again anywhere


@remembered
def _parts(inputs: MergeInputs, file: MergedFile, side: Side, lines: Versions[range]) -> list[Part]:
    old, new, versions = lines.base, lines[side], Texts.again(inputs, file).versions
    base, own = versions.base.lines, versions[side].lines
    parts = []
    for hunk in diff_stripped(base[old.start : old.stop], own[new.start : new.stop]):
        edit = hunk.shifted(old.start, new.start)
        removed = [] if edit.new else [base[line] for line in edit.old]
        parts.append(
            Part(edit, any(map(has_word, removed)) and not any(map(inputs.moves[side].has_written, removed)))
        )
    return parts


def _is_lost(item: ChunkEdit, edit: Hunk) -> bool:
    return not (item.missing.isdisjoint(edit.new) and item.back.isdisjoint(edit.old))


def follow_moves(
    merge: MergeResult, file: MergedFile, item: ChunkEdit, accounts: Mapping[MergedFile, Account]
) -> None:
    """Judge the edit where the other side moved its code, and amend the accounts of both files."""
    if not item.contested or not file.paths.base:
        return
    for edit, is_deletion in _parts(merge.inputs, file, item.side, item.chunk.lines):
        if not (is_lost := _is_lost(item, edit)) and not is_deletion:
            continue
        for move in _moves(merge.inputs, item.side.other, file.paths.base, edit.old):
            is_inside = set(edit.old) < set(move.source) and len(move.source) - len(edit.old) > 1
            if (is_lost or is_inside) and _judge_move(merge, file, item, edit, move, accounts):
                break


def _moves(inputs: MergeInputs, mover: Side, base_path: str, lines: range) -> Iterator[Move]:
    """The plain moves, and then one with a rewording. That is looked for only if none of those will do."""
    yield from _plain_moves(inputs, mover, base_path, lines)
    yield from _reworded_moves(inputs, mover, base_path, lines)


@remembered
def _plain_moves(inputs: MergeInputs, mover: Side, base_path: str, lines: range) -> list[Move]:
    return inputs.moves[mover].around(base_path, lines)


@remembered
def _reworded_moves(inputs: MergeInputs, mover: Side, base_path: str, lines: range) -> list[Move]:
    found = inputs.reworded_moves[mover].around(base_path, lines)
    return [found.move] if found and found.is_proved else []


@remembered
def _at_target(
    inputs: MergeInputs, file: MergedFile, side: Side, edit: Hunk, move: Move, target: MergedFile
) -> tuple[Account, range] | None:
    """The moved lines, in their new wording, make a merge of their own. Its account, and its lines in the result."""
    if (there := Texts.of(inputs, target)) is None:
        return None
    versions = Texts.again(inputs, file).versions
    base, own, mover = versions.base, versions[side], there.versions[side.other]
    own_lines = follow(
        inputs.memo.get(("edited", file, side), lambda: diff_stripped(base.lines, own.lines)), move.source
    )
    source = range(min(move.source.start, edit.old.start), max(move.source.stop, edit.old.stop))
    merged = inputs.memo.get(("merged", target, side), lambda: diff_stripped(mover.lines, there.result.lines))
    result_lines = follow(merged, move.target)
    lines = Versions.of(source, {side: own_lines, side.other: move.target})
    window = Chunk(lines, result_lines, frozenset(Side), is_plain=False)
    base, own = reworded(base, source, move.rewording), reworded(own, own_lines, move.rewording)
    texts = Texts(Versions.of(base, {side: own, side.other: mover}), there.result, [])
    account = texts.account(inputs, target.path, window)
    deleted = {base.lines[line].strip() for line in edit.old} - {
        own.lines[line].strip() for line in own_lines
    }
    for item in account.items:  # to indent a line anew as it moves is no edit that its deletion could lose
        if item.side is not side:
            item.missing -= {line for line in item.missing if mover.lines[line].strip() in deleted}
    return account, result_lines


def _judge_move(
    merge: MergeResult,
    file: MergedFile,
    item: ChunkEdit,
    edit: Hunk,
    move: Move,
    accounts: Mapping[MergedFile, Account],
) -> bool:
    """Whether the edit is at the move's target."""
    side = item.side
    target = merge.file_at(side.other, move.path)
    found = not merge.is_open(target) and _at_target(merge.inputs, file, side, edit, move, target)
    if not found:
        return False
    moved, result_lines = found
    missing = {s: {line for each in moved.items if each.side is s for line in each.missing} for s in Side}
    back = {line for each in moved.items if each.side is side for line in each.back}
    is_shuffled = any(each.misplaced for each in moved.items if each.side is side)
    if is_shuffled or missing[side].intersection(edit.new) or back.intersection(edit.old):
        item.back |= back.intersection(edit.old)
        item.remark = (
            f"The code was moved to {move.path}:{move.target.start + 1}, and this edit did not follow it."
        )
        return False
    item.missing.difference_update(edit.new)
    item.otherwise = Outcome.MOVED
    item.note = f"Now at {target.path}:{result_lines.start + 1}."
    if target == file:  # its old line seems back, because it stands edited in the place that it moved to
        item.back.difference_update(edit.old)
    account = accounts.get(target, Account())
    dropped = any(surplus.dropped for surplus in moved.surpluses)
    foreign = {line for surplus in moved.surpluses for line in surplus.foreign}
    for other in account.items:
        if other.side is not side and not dropped:
            other.missing -= set(move.target) - missing[side.other]
    if target == file:
        for other in account.items:
            if other.side is not side and touching(other.chunk.lines.base, edit.old):
                other.back.difference_update(edit.old)
    for surplus in account.surpluses:
        explained = surplus.foreign & set(result_lines) - foreign
        surplus.foreign -= explained
        surplus.repeats = [
            each for each in surplus.repeats if explained.isdisjoint(each.lines) or foreign & set(each.lines)
        ]
    return True


def look_in_history(inputs: MergeInputs, file: MergedFile, item: ChunkEdit, account: Account) -> None:
    """Clear what the other side once had too and has since changed, if the result follows that side."""
    rivals = [other for other in account.items if other.chunk == item.chunk and other.side is not item.side]
    if not rivals or rivals[0].is_lost:
        return
    for edit, _ in _parts(inputs, file, item.side, item.chunk.lines):
        if _is_lost(item, edit) and (commit := _also_made(inputs, file, item.side, edit)):
            item.missing.difference_update(edit.new)
            item.back.difference_update(edit.old)
            item.otherwise = Outcome.SUPERSEDED
            item.note = f"Also made in {commit}, and changed since."


@remembered
def _also_made(inputs: MergeInputs, file: MergedFile, side: Side, edit: Hunk) -> Commit | None:
    versions, backports = Texts.again(inputs, file).versions, inputs.backports[side.other]
    paths = file.paths[side.other], file.paths.base
    whole = backports.holding_entry(paths, file.entries[side])
    return whole or backports.holding(paths, versions.base, versions[side], edit)
