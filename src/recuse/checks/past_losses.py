"""Rank first the places where an earlier merge dropped something that the fork then had to put back."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from recuse.core.errors import BadInput
from recuse.core.findings import Finding, PastLoss
from recuse.core.memo import remembered
from recuse.core.tree_entry import REGULAR, Entry
from recuse.git.history import FileCommit, History
from recuse.git.merging import merge_bases
from recuse.merging.inputs import MergeInputs
from recuse.merging.line_delta import line_delta
from recuse.merging.moves import is_distinctive
from recuse.merging.result import MergeResult

_MERGES = 6  # the latest ones are searched
_BROAD = 50  # a commit to more files is a squashed sync or a sweep, and no repair
_SOON = 3  # commits to the file after a merge, among which a repair is looked for


class Restoration(NamedTuple):
    merge: str
    repair: FileCommit
    lines: set[bytes]


def rank_restored(merge: MergeResult, findings: list[Finding]) -> list[Finding]:
    """The findings, with `lost_before` and a longer proof for each loss or conflict in such a place."""
    found = _in_files(merge, {finding.file for finding in findings if _may_repeat(finding)})
    return [
        _marked(merge, each, found[each.file]) if _may_repeat(each) and each.file in found else each
        for each in findings
    ]


def prefetch(merge: MergeResult) -> list[Finding]:
    """Search the history of the open files beside the checks. `rank_restored` then finds it in the memo."""
    _in_files(merge, merge.open)
    return []


def _in_files(merge: MergeResult, paths: Collection[str]) -> dict[str, list[Restoration]]:
    if not paths:
        return {}
    names = {file.paths.ours or file.path: file.path for file in merge.files if file.path in paths}
    history = merge.inputs.ours.history
    edited = sorted(path for path in names if history.touches(path))
    memo = merge.inputs.memo
    merges: dict[str, list[FileCommit]] = defaultdict(list)
    fresh = [path for path in edited if memo.find(("restored", path)) is None]
    for step in history.merged(history.syncs[:_MERGES], fresh):
        merges[step.path].append(step)
    return {
        names[path]: restorations
        for path in edited
        if (restorations := memo.get(("restored", path), partial(_restorations, merge.inputs, merges[path])))
    }


def _may_repeat(finding: Finding) -> bool:
    return finding.is_loss or finding.is_conflict


def _restorations(inputs: MergeInputs, merges: list[FileCommit]) -> list[Restoration]:
    """What was put back soon after these merges. Each leads from a parent's version of a file to its own."""
    documents, history, found = inputs.documents, inputs.ours.history, []
    for merge in merges:
        for repair in _soon_after(history, merge):
            added = {
                line for line, count in line_delta(documents, repair.old, repair.new).items() if count > 0
            }
            if not any(map(is_distinctive, added)):
                continue
            dropped = documents.line_counts(merge.old).keys() - documents.line_counts(merge.new).keys()
            if any(map(is_distinctive, added & dropped)):
                dropped -= _given_up(inputs, merge)
            lines = set(filter(is_distinctive, added & dropped))
            if lines and 2 * len(added & dropped) >= min(len(added), len(dropped)):
                found.append(Restoration(merge.commit, repair, lines))
    return found


def _given_up(inputs: MergeInputs, merge: FileCommit) -> set[bytes]:
    """The lines that the fork had deleted before the merge, which therefore did not drop them."""
    oids = (inputs.repo.blobs.find(commit, merge.path) for commit in _before(inputs, merge.commit))
    base, before = (inputs.documents.line_counts(Entry(REGULAR, oid) if oid else None) for oid in oids)
    return base.keys() - before.keys()


@remembered
def _before(inputs: MergeInputs, merge: str) -> tuple[str, str]:
    """The merge's base, and its parent on our side."""
    commits = inputs.ours.history.commits
    own, other = sorted(commits[merge].parents, key=lambda parent: parent not in commits)[:2]
    try:
        return next(iter(merge_bases(inputs.repo, own, other)), own), own
    except BadInput:  # a shallow clone, which costs only precision here
        return own, own


def _soon_after(history: History, merge: FileCommit) -> Iterator[FileCommit]:
    """The first commits that built on the merge's version of the file, and could be repairs."""
    after, entry = {step.old: step for step in history.touches(merge.path)}, merge.new
    for _ in range(_SOON):
        step = after.get(entry)
        if not step or history.ages[step.commit] > history.ages[merge.commit]:
            return
        if history.breadths[step.commit] <= _BROAD:
            yield step
        entry = step.new


def _marked(merge: MergeResult, finding: Finding, restorations: list[Restoration]) -> Finding:
    here = next((each for each in restorations if _is_same_place(merge, finding, each)), None)
    dropper, repair, _ = here or restorations[0]
    history = merge.inputs.ours.history
    remark = (
        f"The merge {history.describe(dropper)} dropped code {'here' if here else 'in this file'} too, "
        f"and {history.describe(repair.commit)} put it back."
    )
    nearness = PastLoss.SAME_PLACE if here else PastLoss.SAME_FILE
    return replace(finding, lost_before=nearness, proof=f"{finding.proof} {remark}".lstrip())


def _is_same_place(merge: MergeResult, finding: Finding, restoration: Restoration) -> bool:
    if not restoration.lines.isdisjoint(map(bytes.strip, finding.lines)):
        return True
    document = merge.document(merge.inputs.ours.tree, restoration.repair.path)
    if not document or not finding.entity:
        return False
    numbers = (number for number, line in enumerate(document.lines) if line.strip() in restoration.lines)
    return any(document.entity_name(number) == finding.entity for number in numbers)
