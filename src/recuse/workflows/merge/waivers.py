"""Which findings a person's decisions answer."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from recuse.core.conflicts import Conflict, Patch, Resolution
from recuse.core.decisions import FIRST_OF_BOTH, Choice, Decision
from recuse.core.findings import Finding
from recuse.core.sides import Side
from recuse.git.trees import Tree
from recuse.merging.result import MergeResult
from recuse.runs.run import AppliedAnswer, MergeRun
from recuse.syntax.lines import name_of
from recuse.syntax.tokens import has_word
from recuse.workflows.merge.repair_losses import cause_of_edit, is_loss_in
from recuse.workflows.merge.repair_waivers import repair_waivers

_ASSIGNED = re.compile(rb"^\s*([^=(\n]+?)\s*(?::?=(?![=>])|:\s)", re.MULTILINE)
_DISCARDS = {
    Choice.OURS: {Side.THEIRS},
    Choice.THEIRS: {Side.OURS},
    Choice.SUGGESTION: set(Side),
    Choice.EDIT: set(Side),
}


def attach_waivers(run: MergeRun, merge: MergeResult, findings: list[Finding]) -> list[Decision]:
    """The run's decisions, each choice in a conflict and each repair naming the losses that it caused.

    A choice answers for the text that it discarded and no more, and only while the text that it took is
    still in the result. One that was made on a preview answers only for the lines that this showed, since other
    choices in the file can make it lose more. A hand edit to a conflict with no preview answers for nothing.
    Nor does `port`, or a suggestion that was said to drop no edit. No other choice answers for an edit that
    is to be ported. `both` answers only for keeping two versions of one statement.
    """
    conflicts = {conflict.id: conflict for conflict in run.state.conflicts}
    latest = {decision.finding: decision for decision in run.state.decisions}
    standing: dict[tuple[str, Side], list[Conflict]] = defaultdict(list)
    waives: dict[str, list[str]] = defaultdict(list)
    tree, repairs = merge.result, {}
    for id, decision in latest.items():
        conflict, applied = conflicts.get(id), run.state.applied.get(id)
        if not decision.by_person:
            continue
        if conflict is None and applied:
            repairs[id] = decision.choice, applied
        elif conflict and applied and decision.choice is Choice.REGENERATE:
            waives[id] = _regenerated(tree, conflict.path, applied.resolution, findings)
        elif conflict and applied and decision.choice in FIRST_OF_BOTH:
            waives[id] = _kept_twice(tree, conflict.path, applied.resolution, findings)
        elif (
            conflict
            and (taken := _taken(conflict, decision.choice, applied))
            and _stands(tree, conflict, taken)
        ):
            for path in {conflict.path, *conflict.related, *taken.entries}:
                for side in _DISCARDS[decision.choice]:
                    standing[path, side].append(conflict)
    waives |= repair_waivers(merge, repairs, findings)
    to_port = ported(run)
    for finding in findings:
        own = [each for each in to_port if is_loss_in(finding, each)]
        if finding.side and finding.is_loss and not _holding(finding, own, {}):
            for conflict in _holding(finding, standing[finding.file, finding.side], run.state.applied):
                waives[conflict.id].append(finding.id)
    return [
        replace(
            decision, waives=tuple(waives[decision.finding]) if latest[decision.finding] is decision else ()
        )
        if decision.choice in (*_DISCARDS, *FIRST_OF_BOTH, Choice.REGENERATE)
        else decision
        for decision in run.state.decisions
    ]


def still_holding(
    run: MergeRun, tree: Tree, decisions: list[Decision], findings: list[Finding]
) -> list[Decision]:
    """The decisions, less those of a person that a later one replaced, or whose finding or text is gone."""
    conflicts = {conflict.id: conflict for conflict in run.state.conflicts}
    latest, ids = {decision.finding: decision for decision in decisions}, {each.id for each in findings}
    ids.update(each.part_of for each in findings)

    def holds(decision: Decision) -> bool:
        conflict, applied = conflicts.get(decision.finding), run.state.applied.get(decision.finding)
        if not ids.isdisjoint(decision.waives):
            return True
        if latest[decision.finding] is not decision or (conflict and conflict.id in ids):
            return False
        if applied and applied.resolution and decision.choice is not Choice.PORT:
            return _stands(tree, conflict, applied.resolution)
        return conflict is not None or decision.choice is not Choice.ACCEPT

    return [decision for decision in decisions if not decision.by_person or holds(decision)]


def ported(run: MergeRun) -> list[Conflict]:
    """The conflicts for which a person chose `port`."""
    choices = {decision.finding: decision.choice for decision in run.state.decisions}
    return [each for each in run.state.conflicts if choices.get(each.id) is Choice.PORT]


def join_hand_edits(findings: list[Finding], closed: Sequence[Conflict]) -> list[Finding]:
    """The findings, with one cause for all that the edit of one conflict leaves out or keeps twice.

    Those that already share a cause keep it, since it may reach to other conflicts.
    """
    by_path, edits = defaultdict(list), defaultdict(list)
    for conflict in closed:
        by_path[conflict.path].append(conflict)
    for finding in findings:
        is_about_text = finding.blocks and _is_about_text(finding)
        if is_about_text and (holding := _holding(finding, by_path[finding.file], {})):
            edits[cause_of_edit(holding[0])].append(finding)
    ported = {each.cause for each in findings}
    causes = {
        each.id: cause
        for cause, members in edits.items()
        if cause in ported or len({each.cause_id for each in members}) > 1
        for each in members
    }
    return [replace(each, cause=causes.get(each.id, each.cause)) for each in findings]


def _regenerated(tree: Tree, path: str, made: Resolution | None, findings: list[Finding]) -> list[str]:
    """The ids of the findings about a lockfile's text, while that is as its command made it."""
    stands = made and tree.get(path) == made.entries[path]
    return [each.id for each in findings if stands and each.file == path and _is_about_text(each)]


def _kept_twice(tree: Tree, path: str, both: Resolution | None, findings: list[Finding]) -> list[str]:
    """The ids of the findings that say no more than what `both` was asked to do, while its text stands.

    Of two values for one name only the last counts, so that is still asked.
    """
    if not both or both.text not in (tree.read(path) or b""):
        return []
    held = set(map(bytes.strip, both.text.split(b"\n")))
    doubled = (each for each in findings if (each.rule, each.file) == ("doubled", path))
    return [
        each.id
        for each in doubled
        if held.issuperset(map(bytes.strip, each.lines))
        and len(names := _ASSIGNED.findall(b"".join(each.lines))) == len(set(names))
    ]


def _is_about_text(finding: Finding) -> bool:
    return finding.is_loss or finding.rule in ("elided", "doubled")


def _taken(conflict: Conflict, choice: Choice, applied: AppliedAnswer | None) -> Resolution | None:
    if choice is Choice.SUGGESTION:
        keeps_all = conflict.suggestion and conflict.suggestion.drops_edit is False
        return None if keeps_all and not (applied and applied.shown) else conflict.suggestion
    if choice is Choice.EDIT:
        return applied.resolution if applied and applied.can_waive and applied.shown is not None else None
    return conflict.take(Side(choice)) if choice in _DISCARDS else None


def _stands(tree: Tree, conflict: Conflict | None, taken: Resolution) -> bool:
    if not all(_is_patched(tree, patch, is_alone=len(taken.patches) == 1) for patch in taken.patches):
        return False
    if conflict and conflict.region:
        return taken.text in (tree.read(conflict.path) or b"")
    return all(tree.get(path) == entry for path, entry in taken.entries.items())


def _is_patched(tree: Tree, patch: Patch, is_alone: bool) -> bool:
    """Whether the file has what the patch wrote. Another patch may have changed the lines around that."""
    content = tree.read(patch.path) or b""
    written = [patch.new] if is_alone else set(patch.new.split(b"\n")).difference(patch.old.split(b"\n"))
    return all(text in content for text in written)


def _holding(
    finding: Finding, conflicts: list[Conflict], applied: Mapping[str, AppliedAnswer]
) -> list[Conflict]:
    """The conflicts that between them hold all that the finding misses."""
    lines = set(map(bytes.strip, finding.lines))
    lines = set(filter(has_word, lines)) or lines
    causes, unexplained = [], set(lines)
    for conflict in conflicts:
        held = set(lines)
        if conflict.region:
            texts = (conflict.region.base, conflict.region[finding.side]) if finding.side else conflict.region
            held &= set(map(bytes.strip, b"\n".join(texts).split(b"\n")))
        if (taken := applied.get(conflict.id)) and taken.shown is not None:
            shown = set(taken.shown)
            held = {line for line in held if name_of(line) in shown}
        if (
            not conflict.region and held == lines
        ):  # with no lines, it is the loss of a name, a mode or the file
            return [conflict]
        if not lines.isdisjoint(held):
            causes.append(conflict)
            unexplained -= held
    return [] if unexplained else causes
