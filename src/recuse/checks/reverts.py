"""A change that one side made and took back, and that the other side brings into the result.

Git compares only the tips with the base, so to it the first side did nothing. This is how upstream's revert
of a commit that the fork had picked is lost, and how a change that the fork picked and reverted returns.
"""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.sides import Side
from recuse.core.tree_entry import SUBMODULE, Entry
from recuse.git.history import FileCommit
from recuse.merging.inputs import MergeInputs
from recuse.merging.line_delta import LineDelta, inverse, line_delta, shared
from recuse.merging.result import MergedFile, MergeResult

_DEPTH = 200  # commits searched for one file
_MISSES = 20  # files in a row that clear a commit, after which its others are not read
_SAMPLE = 8  # files of a commit that are looked for on the other side


class FileHistory(NamedTuple):
    """What the commits of one side, and those of the other, did to a file. Children first."""

    side: Side
    file: MergedFile
    own: list[FileCommit]
    others: list[FileCommit]


class Revert(NamedTuple):
    change: LineDelta  # the part of it that the result has
    made: FileCommit
    undo: FileCommit
    pick: FileCommit | None  # the other side's commit with just this change to the file


def check(merge: MergeResult) -> Iterator[Finding]:
    logs = [log for side in Side for log in _histories(merge, side)]
    steps = {step for log in logs for step in (*log.own, *log.others)}
    entries = (entry for step in steps for entry in (step.old, step.new) if entry)
    sizes = merge.inputs.repo.blobs.sizes(entry.oid for entry in entries if entry.mode != SUBMODULE)

    def size(entry: Entry | None) -> int:
        return sizes.get(entry.oid, 0) if entry else 0

    growth = {step: size(step.new) - size(step.old) for step in steps}
    misses: Counter[str] = Counter()
    for log in logs:
        candidates = [index for index in _candidates(log, growth) if misses[log.own[index].commit] < _MISSES]
        if not candidates:
            continue
        misses.update(log.own[index].commit for index in candidates)
        key = "reverts", log.side, log.file, *candidates
        found = merge.inputs.memo.get(key, partial(_findings, merge.inputs, log, candidates, growth))
        for commit, finding in found:
            misses[commit] = 0
            yield finding


def _findings(
    inputs: MergeInputs, log: FileHistory, candidates: list[int], growth: dict[FileCommit, int]
) -> list[tuple[str, Finding]]:
    """Each finding, with the commit that was reverted."""
    return [
        (revert.made.commit, _finding(inputs, log.side, log.file, revert, severity))
        for revert in _reverts(inputs, log, candidates, growth)
        if (severity := _severity(inputs, log.side, revert))
    ]


def _histories(merge: MergeResult, side: Side) -> Iterator[FileHistory]:
    reverter, other = merge.inputs[side], merge.inputs[side.other]
    touched = reverter.history.paths & other.changed
    for file in merge.files:
        if file.result != file.entries[side] and file.names & touched and not merge.is_open(file):
            own, others = (each.history.touches(*file.paths)[:_DEPTH] for each in (reverter, other))
            if len(own) > 1:
                yield FileHistory(side, file, own, others)


def _candidates(log: FileHistory, growth: dict[FileCommit, int]) -> Iterator[int]:
    """The commits worth reading: they add as many bytes as one of the other side's, or as a later one removes."""
    growths = {growth[step] for step in log.others}
    for index, step in enumerate(log.own):
        if index and growth[step] in growths:
            yield index
        growths.add(-growth[step])


def _reverts(
    inputs: MergeInputs, log: FileHistory, candidates: list[int], growth: dict[FileCommit, int]
) -> Iterator[Revert]:
    documents, side, entries = inputs.documents, log.side, log.file.entries
    brought = line_delta(documents, entries.base, entries[side.other])
    arriving = shared(brought, line_delta(documents, entries[side], log.file.result))
    for index in candidates if arriving else ():
        made = log.own[index]
        change = line_delta(documents, made.old, made.new)
        alive = shared(change, arriving)
        if not alive or shared(change, line_delta(documents, entries.base, entries[side])):
            continue
        picks = (each for each in log.others if growth[each] == growth[made])
        pick = next((each for each in picks if line_delta(documents, each.old, each.new) == change), None)
        for undo in reversed(log.own[:index]) if pick or alive == change else ():
            if shared(alive, line_delta(documents, undo.new, undo.old)) == alive:
                arriving = {line: count for line, count in arriving.items() if line not in alive}
                yield Revert(alive, made, undo, pick)
                break


def _severity(inputs: MergeInputs, side: Side, revert: Revert) -> Severity | None:
    """How sure the revert is, or None. Both sides may write one line by chance, so the whole commit counts."""
    documents, history = inputs.documents, inputs[side].history
    change, made, undo, pick = revert
    subject = history.describe(made.commit).subject
    is_picked = pick and inputs[side.other].history.describe(pick.commit).subject == subject
    is_named = "revert" in history.describe(undo.commit).subject.lower()
    if not is_picked and not _is_on_other_side(inputs, side, made.commit):
        return Severity.MEDIUM if is_named else None
    if is_named:
        return Severity.HIGH
    added = [line for line, count in change.items() if count > 0]
    has_moved = 2 * sum(map(inputs.moves[side].has_written, added)) > len(added)
    is_exact = line_delta(documents, made.old, made.new) == inverse(line_delta(documents, undo.old, undo.new))
    return Severity.HIGH if (is_picked or is_exact) and not has_moved else Severity.MEDIUM


def _is_on_other_side(inputs: MergeInputs, side: Side, commit: str) -> bool:
    """Whether the other side has made most of the commit's change, in most of its files."""
    documents, other = inputs.documents, inputs[side.other]
    steps = inputs[side].history.changes(commit)
    sample = steps[:: len(steps) // _SAMPLE + 1]
    found = 0
    for step in sample:
        change = line_delta(documents, step.old, step.new)
        brought = line_delta(documents, other.base.get(step.path), other.tree.get(step.path))
        found += 2 * len(shared(change, brought)) >= len(change)
    return 2 * found > len(sample)


def _finding(
    inputs: MergeInputs, side: Side, file: MergedFile, revert: Revert, severity: Severity
) -> Finding:
    reverter, other = inputs[side], inputs[side.other]
    change, made, undo, pick = revert
    first, second = reverter.history.describe(made.commit), reverter.history.describe(undo.commit)
    source = (other.history.describe(pick.commit),) if pick else other.blame(file.paths, change)
    result = inputs.documents.document(file.path, file.result)
    before, after = map(inputs.documents.stripped_lines, (made.old, file.result))
    added = [number for number, line in enumerate(after) if change.get(line, 0) > 0]
    return Finding(
        id=fingerprint("reverted", file.path, *change),
        cause=fingerprint("reverted", second.oid),
        rule="reverted",
        title=f"{side.whose.capitalize()} side took this change back in {second}, but the result has it.",
        severity=severity,
        file=file.path,
        line=added[0] + 1 if added else 1,
        entity=result.entity_name(added[0]) if result and added else "",
        evidence=quote((line for line in before if change.get(line, 0) < 0), "- ")
        + quote((after[number] for number in added), "+ "),
        proof=f"It was made in {first}, and {side.other.whose} side has it too. Git does not see the revert.",
        commits=(second, *source),
        side=side,
    )
