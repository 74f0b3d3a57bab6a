"""Look beyond its own chunk for an edit that seems lost: in moved code, and in the other side's history."""

from collections.abc import Mapping

from recuse.checks.ledger.account import Account, Item
from recuse.checks.ledger.chunks import Chunk
from recuse.checks.ledger.texts import Texts
from recuse.checks.moves import Move
from recuse.checks.scene import File, Scene
from recuse.core.report import Outcome
from recuse.core.sides import Side, Versions
from recuse.syntax.diff import Hunk, diff, follow, touching
from recuse.syntax.document import Document
from recuse.syntax.tokens import is_wordy


def edits_in(texts: Texts, item: Item) -> list[Hunk]:
    """The item's edit as hunks of whole lines, from the base to the side."""
    old, new = item.chunk.lines.base, item.chunk.lines[item.side]
    base, side = texts.versions.base.lines, texts.versions[item.side].lines
    hunks = diff([base[line].strip() for line in old], [side[line].strip() for line in new])
    return [Hunk(_part(old, hunk.old), _part(new, hunk.new)) for hunk in hunks]


def follow_moves(
    scene: Scene, file: File, texts: Texts, item: Item, accounts: Mapping[File, Account]
) -> None:
    """Judge the edit where the other side moved its code, and amend the accounts of both files."""
    if not item.contested or not file.paths.base:
        return
    sides, side = scene.sides, item.side
    for edit in edits_in(texts, item):
        is_lost = not (item.missing.isdisjoint(edit.new) and item.back.isdisjoint(edit.old))
        removed = [texts.versions.base.lines[line] for line in edit.old]
        is_deletion = not edit.new and any(map(is_wordy, removed))
        if not is_lost and (not is_deletion or any(map(sides.moves[side].has_written, removed))):
            continue
        for move in sides.moves[side.other].around(file.paths.base, edit.old):
            is_inside = move.source.start < edit.old.start and edit.old.stop < move.source.stop
            if (is_lost or is_inside) and _judge_move(scene, file, texts, item, edit, move, accounts):
                break


def _judge_move(
    scene: Scene,
    file: File,
    texts: Texts,
    item: Item,
    edit: Hunk,
    move: Move,
    accounts: Mapping[File, Account],
) -> bool:
    """Whether the edit is at the move's target. The moved lines make a merge of their own."""
    side = item.side
    target = scene.file_at(side.other, move.path)
    there = Texts.of(scene.sides, target)
    if there is None or not target.names.isdisjoint(scene.open):
        return False
    base, own, mover = texts.versions.base, texts.versions[side], there.versions[side.other]
    own_lines = follow(_line_diff(base, own), move.source)
    source = range(min(move.source.start, edit.old.start), max(move.source.stop, edit.old.stop))
    result_lines = follow(_line_diff(mover, there.result), move.target)
    pair = {side: (own, own_lines), side.other: (mover, move.target)}
    window = Chunk(
        Versions(source, pair[Side.OURS][1], pair[Side.THEIRS][1]), result_lines, frozenset(Side), False
    )
    moved = Texts(Versions(base, pair[Side.OURS][0], pair[Side.THEIRS][0]), there.result, []).account(
        scene.sides, window
    )

    missing = {s: {line for each in moved.items if each.side is s for line in each.missing} for s in Side}
    back = {line for each in moved.items if each.side is side for line in each.back}
    if missing[side].intersection(edit.new) or back.intersection(edit.old):
        item.back |= back.intersection(edit.old)
        item.remark = (
            f"The code was moved to {move.path}:{move.target.start + 1}, and this edit did not follow it."
        )
        return False
    item.missing.difference_update(edit.new)
    item.otherwise = Outcome.MOVED
    item.remark = f"Now at {target.path}:{result_lines.start + 1}."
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
        surplus.foreign -= set(result_lines) - foreign
    return True


def look_in_history(scene: Scene, file: File, texts: Texts, item: Item, account: Account) -> None:
    """Clear what the other side once had too and has since changed, if the result follows that side."""
    rivals = [other for other in account.items if other.chunk == item.chunk and other.side is not item.side]
    if not rivals or rivals[0].outcome is Outcome.LOST:
        return
    own, backports = texts.versions[item.side], scene.sides.backports[item.side.other]
    paths = file.paths[item.side.other], file.paths.base
    whole = backports.holding_entry(paths, file.entries[item.side])
    for edit in edits_in(texts, item):
        is_lost = not (item.missing.isdisjoint(edit.new) and item.back.isdisjoint(edit.old))
        if is_lost and (commit := whole or backports.holding(paths, texts.versions.base, own, edit)):
            item.missing.difference_update(edit.new)
            item.back.difference_update(edit.old)
            item.otherwise = Outcome.SUPERSEDED
            item.remark = f"Also made in {commit}, and changed since."


def _line_diff(old: Document, new: Document) -> list[Hunk]:
    return diff([line.strip() for line in old.lines], [line.strip() for line in new.lines])


def _part(whole: range, part: range) -> range:
    return range(whole.start + part.start, whole.start + part.stop)
