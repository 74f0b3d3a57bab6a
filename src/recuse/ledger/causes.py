"""Split an edit's faults into findings, rank them, and say which of them one answer can close."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from functools import cache, partial
from heapq import heappop, heappush
from itertools import islice
from typing import NamedTuple

from recuse.core.findings import Commit, Finding, fingerprint
from recuse.core.report import Outcome
from recuse.ledger import wording
from recuse.ledger.account import Account, ChunkEdit
from recuse.ledger.chunks import Chunk
from recuse.ledger.texts import Texts
from recuse.merging.align import Link, Substitution
from recuse.merging.inputs import MergeInputs
from recuse.merging.moves import is_distinctive
from recuse.merging.renames import definition_line
from recuse.merging.result import MergedFile, MergeResult
from recuse.merging.rewrites import is_of_value, signature
from recuse.syntax.file_kinds import is_lock_file, is_prose
from recuse.syntax.tokens import has_word, words

_PARTLY_TAKEN = 50
_NAMES = 500  # in a few lines; more are on a minified one, and each costs a search of the file
_SMALL = 30  # lines
_FEW = 3  # lines
_FILES = 5  # of a commit that are looked at, to tell whether part of it was taken


class Odds(IntEnum):
    """How likely a fault is to be an accident. It is a finding's risk, less a little for its size."""

    COMMENT = 10
    REWORDED = 100
    NOT_CODE = 200  # in prose, or in a generated file
    TAKEN_WHOLE = 300  # the result has the other side's text, or the base's
    REWRITTEN = 400  # it has text of its own
    TERM_DROPPED = 500
    MISPLACED = 600
    UNCONTESTED = 700  # the other side changed nothing there
    LEFT_OUT = 800  # a few lines are absent with nothing in their place, and the rest of the edit is there
    HALF_TAKEN = 850  # the result has a definition that only the dropped lines used
    DEAD = 900


class RankedFinding(NamedTuple):
    """A finding, with what it may have in common with others: a rewording, a commit, a file or a function."""

    finding: Finding
    groups: tuple[str, ...] = ()
    is_untaken: bool = False  # nothing of this edit is in the result


def drops_a_term(link: Link) -> bool:
    """Whether some change takes away more words than it gives."""
    return any(sum(map(has_word, old)) > sum(map(has_word, new)) for old, new, _ in link.changes)


def _changes_logic(link: Link) -> bool:
    return drops_a_term(link) or any(map(is_of_value, link.changes))


def split(item: ChunkEdit) -> list[ChunkEdit]:
    """One item for the lines that are absent or back, and one for each way in which others are reworded.

    Ways that occur once, and change no value, operator or term, stay one item, whose finding shows them all.
    """
    groups: dict[tuple[Substitution, ...], set[int]] = defaultdict(set)
    for line in sorted(item.missing & item.rewordings.keys()):
        groups[signature(item.rewordings[line])].add(line)
    for way, lines in list(groups.items()):
        links = {item.rewordings[line] for line in lines}
        if way and len(links) == 1 and not _changes_logic(*links):
            groups[()] |= groups.pop(way)
    parts = [replace(item, missing=item.missing - item.rewordings.keys())]
    parts += [replace(item, missing=lines, back=set(), remark="") for lines in groups.values()]
    return [part for part in parts if part.is_lost] or [item]


def faults(inputs: MergeInputs, file: MergedFile, texts: Texts, account: Account) -> Iterator[RankedFinding]:
    """The findings of one file's account."""
    found = [_fault(inputs, file, texts, part, item) for item in account.items for part in split(item)]
    shown = {
        line
        for item in account.items
        for n, link in item.rewordings.items()
        if n in item.missing
        for line in link.new
    }
    for surplus in account.surpluses:
        for finding in wording.surplus_findings(
            inputs, file, texts, replace(surplus, foreign=surplus.foreign - shown)
        ):
            groups = _whole_file(file) or [_place(file, surplus.chunk)]
            found.append(RankedFinding(finding, tuple(groups if finding.blocks else ())))
    for fault in found:
        gone = replace(fault.finding, proof=f"The file is gone. {fault.finding.proof}")
        yield fault if file.result else fault._replace(finding=gone)


def _place(file: MergedFile, chunk: Chunk) -> str:
    """The group of all that is left out at one spot, where people wrote text of their own."""
    return f"{file.path} {chunk.result.start}"


def untaken(commit: Commit) -> str:
    """The group of a commit's edits that are not in the result at all."""
    return fingerprint("not taken", commit.oid)


def _whole_file(file: MergedFile) -> list[str]:
    """The group of a file that is generated, gone, or one side's version."""
    return [file.path] if is_lock_file(file.path) or not file.result or file.result in file.entries else []


def _fault(
    inputs: MergeInputs, file: MergedFile, texts: Texts, item: ChunkEdit, whole: ChunkEdit
) -> RankedFinding:
    """The finding of one part of an edit, with its rank and what it may share with others."""
    finding, is_untaken = wording.lost(inputs, file, texts, item), False
    if item.outcome is Outcome.REWORDED:
        links, finding = {item.rewordings[n] for n in item.missing}, wording.reworded(finding, texts, item)
        odds = Odds.TERM_DROPPED if any(map(drops_a_term, links)) else Odds.REWORDED
        places = sorted(link.new for link in links)  # both sides' versions of a line may have become one
        groups = [repr(sorted(set(map(signature, links)))), f"{file.path} {places}"]
    elif name := _orphan(texts, item):
        proof = (
            f"{finding.proof}\nThe result has the new name `{name}` only once, since this edit had its use."
        )
        finding, odds, groups = replace(finding, proof=proof), Odds.HALF_TAKEN, []
    else:
        odds = _odds(texts, item)
        groups = [_place(file, item.chunk)] if odds < Odds.LEFT_OUT else []
        is_partly_there = item.kept or item.rewordings or item.misplaced
        if is_untaken := odds in (Odds.TAKEN_WHOLE, Odds.UNCONTESTED) or not is_partly_there:
            groups += [untaken(commit) for commit in finding.commits]
    if not item.back and all(rewrites := [item.rewritten.get(line) or set() for line in item.missing]):
        groups.append(repr((item.side, sorted({it[:2] for each in rewrites for it in each}))))
    own, base = texts.versions[item.side], texts.versions.base
    if is_lock_file(file.path) or is_prose(file.path):
        odds = min(odds, Odds.NOT_CODE)
    elif all(map(own.is_comment, item.missing)) and all(map(base.is_comment, item.back)):
        odds = Odds.COMMENT
    risk, part_of = odds - min(len(finding.lines), 9), wording.loss_id(file, texts, whole)
    return RankedFinding(
        replace(finding, risk=risk, part_of=part_of), (*groups, *_whole_file(file)), is_untaken
    )


def _orphan(texts: Texts, item: ChunkEdit) -> str:
    """A name that the side defined for its absent lines, and that the result defines but never uses. Else empty."""
    own, result = texts.versions[item.side], texts.result
    absent = (own.lines[line] for line in item.missing - item.misplaced.keys() if not own.is_comment(line))
    others = texts.versions.base.text, texts.versions[item.side.other].text
    names = words(absent) if own.language.program and len(item.missing) <= _SMALL else set()
    for name in sorted(names) if len(names) <= _NAMES else ():
        if result.text.count(name) == 1 and not any(name in text for text in others):
            line = result.line_at(result.text.find(name))
            is_kept = result.lines[line].strip() in own.copies and line not in item.chunk.result
            if is_kept and definition_line(result, name) == line:
                return name.decode(errors="replace")
    return ""


def _odds(texts: Texts, item: ChunkEdit) -> Odds:
    """Of lines that are absent, misplaced or back."""
    if item.is_dead:
        return Odds.DEAD
    if any(wording.has_same_text(texts, item.chunk, side) for side in (None, item.side.other)):
        return Odds.TAKEN_WHOLE if item.side.other in item.chunk.changed_by else Odds.UNCONTESTED
    if item.missing and item.missing <= item.misplaced.keys():
        return Odds.MISPLACED
    is_left_out = (
        item.missing and item.missing <= item.left_out and len(item.missing) <= _FEW and not item.back
    )
    return Odds.LEFT_OUT if is_left_out else Odds.REWRITTEN


def with_extent(merge: MergeResult, faults: Sequence[RankedFinding]) -> list[RankedFinding]:
    """Say of each commit that was not taken whether the rest of it was. That makes an accident likelier."""
    is_partial = cache(partial(is_partly_taken, merge))

    def noted(finding: Finding) -> Finding:
        if not finding.commits or not is_partial(finding.commits[0]):
            return finding
        proof = f"{finding.proof}\nOther edits of that commit are in the result."
        return replace(finding, proof=proof, risk=finding.risk + _PARTLY_TAKEN)

    return [each._replace(finding=noted(each.finding)) if each.is_untaken else each for each in faults]


def is_partly_taken(merge: MergeResult, commit: Commit) -> bool:
    """Whether the result has a line that the commit wrote, and that the other side lacks."""
    inputs, side = merge.inputs, commit.side
    counts = inputs.documents.line_counts
    for step in islice(inputs[side].history.steps_of(commit.oid), _FILES):
        now, theirs = counts(merge.result.get(step.path)), counts(inputs[side.other].tree.get(step.path))
        old, new = inputs.documents.differing_lines(step.old, step.new)
        if any(is_distinctive(line) and line in now and line not in theirs for line in new - old):
            return True
    return False


def with_causes(faults: Sequence[RankedFinding]) -> Iterator[Finding]:
    """The findings, each with its cause. Where one fits several groups, the largest gets it.

    A cause's id is made from its findings. One more loss therefore makes it a new question.
    """
    members: dict[str, set[int]] = defaultdict(set)
    for number, fault in enumerate(faults):
        for group in fault.groups:
            members[group].add(number)
    causes: dict[int, str] = {}
    queue = sorted((-len(numbers), group) for group, numbers in members.items())
    while queue:
        size, group = heappop(queue)
        free = members[group] - causes.keys()
        if len(free) == -size > 1:
            causes |= dict.fromkeys(free, fingerprint(*sorted(faults[each].finding.id for each in free)))
        elif len(free) > 1:
            heappush(queue, (-len(free), group))
    return (replace(fault.finding, cause=causes.get(number, "")) for number, fault in enumerate(faults))
