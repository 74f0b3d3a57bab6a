"""Rank first the places where an earlier merge dropped something that the fork then had to put back."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from recuse.checks.moves import is_telling
from recuse.checks.scene import Scene, Sides
from recuse.checks.tallies import tally
from recuse.core.entries import REGULAR, Entry
from recuse.core.errors import BadInput
from recuse.core.findings import Finding
from recuse.core.memo import remembered
from recuse.git.history import History, Touch
from recuse.git.merging import merge_bases

_MERGES = 6  # the latest ones are searched
_BROAD = 50  # a commit to more files is a squashed sync or a sweep, and no repair
_SOON = 3  # commits to the file after a merge, among which a repair is looked for

RESTORED = 1_000_000
"""Added to the risk, once for the same file and twice for the same place. No other reason gives as much."""


class Restoration(NamedTuple):
    merge: str
    repair: Touch
    lines: set[bytes]


def rank_restored(scene: Scene, findings: list[Finding]) -> list[Finding]:
    """The findings, with a higher risk and a longer proof for each loss or conflict in such a place."""
    found = _in_files(scene, {finding.file for finding in findings if _is_at_stake(finding)})
    return [
        _raised(scene, each, found[each.file]) if _is_at_stake(each) and each.file in found else each
        for each in findings
    ]


def rehearse(scene: Scene) -> list[Finding]:
    """Search the history of the open files beside the checks. `rank_restored` then finds it in the memo."""
    _in_files(scene, scene.open)
    return []


def _in_files(scene: Scene, paths: Collection[str]) -> dict[str, list[Restoration]]:
    if not paths:
        return {}
    names = {file.paths.ours or file.path: file.path for file in scene.files if file.path in paths}
    history = scene.sides.ours.history
    edited = sorted(path for path in names if history.touches(path))
    memo = scene.sides.memo
    merges: dict[str, list[Touch]] = defaultdict(list)
    fresh = [path for path in edited if memo.find(("restored", path)) is None]
    for touch in history.merged(history.syncs[:_MERGES], fresh):
        merges[touch.path].append(touch)
    return {
        names[path]: restorations
        for path in edited
        if (restorations := memo.get(("restored", path), partial(_restorations, scene.sides, merges[path])))
    }


def _is_at_stake(finding: Finding) -> bool:
    return finding.is_loss or finding.rule == "conflict"


def _restorations(sides: Sides, merges: list[Touch]) -> list[Restoration]:
    """`merges` lead from a parent's version of a file to the merge's."""
    library, history, found = sides.library, sides.ours.history, []
    for merge in merges:
        for repair in _soon_after(history, merge):
            added = {line for line, count in tally(library, repair.old, repair.new).items() if count > 0}
            if not any(map(is_telling, added)):
                continue
            dropped = library.line_counts(merge.old).keys() - library.line_counts(merge.new).keys()
            if any(map(is_telling, added & dropped)):
                dropped -= _given_up(sides, merge)
            lines = set(filter(is_telling, added & dropped))
            if lines and 2 * len(added & dropped) >= min(len(added), len(dropped)):
                found.append(Restoration(merge.commit, repair, lines))
    return found


def _given_up(sides: Sides, merge: Touch) -> set[bytes]:
    """The lines that the fork had deleted before the merge, which therefore did not drop them."""
    oids = (sides.repo.blobs.find(commit, merge.path) for commit in _before(sides, merge.commit))
    base, before = (sides.library.line_counts(Entry(REGULAR, oid) if oid else None) for oid in oids)
    return base.keys() - before.keys()


@remembered
def _before(sides: Sides, merge: str) -> tuple[str, str]:
    """The merge's base, and its parent on our side."""
    commits = sides.ours.history.commits
    own, other = sorted(commits[merge].parents, key=lambda parent: parent not in commits)[:2]
    try:
        return next(iter(merge_bases(sides.repo, own, other)), own), own
    except BadInput:  # a shallow clone, which costs only precision here
        return own, own


def _soon_after(history: History, merge: Touch) -> Iterator[Touch]:
    """The first commits that built on the merge's version of the file, and could be repairs."""
    after, entry = {touch.old: touch for touch in history.touches(merge.path)}, merge.new
    for _ in range(_SOON):
        touch = after.get(entry)
        if not touch or history.ages[touch.commit] > history.ages[merge.commit]:
            return
        if history.breadths[touch.commit] <= _BROAD:
            yield touch
        entry = touch.new


def _raised(scene: Scene, finding: Finding, restorations: list[Restoration]) -> Finding:
    here = next((each for each in restorations if _is_same_place(scene, finding, each)), None)
    merge, repair, _ = here or restorations[0]
    history = scene.sides.ours.history
    remark = (
        f"The merge {history.describe(merge)} dropped code {'here' if here else 'in this file'} too, "
        f"and {history.describe(repair.commit)} put it back."
    )
    risk = finding.risk + RESTORED * (2 if here else 1)
    return replace(finding, risk=risk, proof=f"{finding.proof} {remark}".lstrip())


def _is_same_place(scene: Scene, finding: Finding, restoration: Restoration) -> bool:
    if not restoration.lines.isdisjoint(map(bytes.strip, finding.lines)):
        return True
    document = scene.document(scene.sides.ours.tree, restoration.repair.path)
    if not document or not finding.entity:
        return False
    numbers = (number for number, line in enumerate(document.lines) if line.strip() in restoration.lines)
    return any(document.entity_name(number) == finding.entity for number in numbers)
