"""Which findings a person's decisions answer."""

from collections import defaultdict
from dataclasses import replace

from recuse.core.conflicts import Conflict, Resolution
from recuse.core.decisions import Choice, Decision
from recuse.core.findings import Finding
from recuse.core.sides import Side
from recuse.git.trees import Tree
from recuse.runs.run import MergeRun
from recuse.syntax.lines import name_of
from recuse.syntax.tokens import has_word

_DISCARDS = {Choice.OURS: {Side.THEIRS}, Choice.THEIRS: {Side.OURS}, Choice.SUGGESTION: set(Side)}


def attach_waivers(run: MergeRun, tree: Tree, findings: list[Finding]) -> list[Decision]:
    """The run's decisions, each choice in a conflict naming the losses that it caused.

    A choice answers for the text that it discarded and no more, and only while the text that it took is
    still in the result. One that was made on a preview answers only for the lines that this showed, since other
    choices in the file can make it lose more.
    """
    conflicts = {conflict.id: conflict for conflict in run.state.conflicts}
    latest = {decision.finding: decision for decision in run.state.decisions}
    standing: dict[tuple[str, Side], list[Conflict]] = defaultdict(list)
    for decision in latest.values():
        conflict = conflicts.get(decision.finding)
        if (
            conflict
            and decision.by_person
            and (taken := _taken(conflict, decision.choice))
            and _stands(tree, conflict, taken)
        ):
            for path in {conflict.path, *conflict.related, *taken.entries}:
                for side in _DISCARDS[decision.choice]:
                    standing[path, side].append(conflict)
    waives: dict[str, list[str]] = defaultdict(list)
    for finding in findings:
        if finding.side and finding.is_loss:
            for conflict in _causes(run, finding, finding.side, standing[finding.file, finding.side]):
                waives[conflict.id].append(finding.id)
    return [
        replace(
            decision, waives=tuple(waives[decision.finding]) if latest[decision.finding] is decision else ()
        )
        if decision.choice in _DISCARDS
        else decision
        for decision in run.state.decisions
    ]


def _taken(conflict: Conflict, choice: Choice) -> Resolution | None:
    if choice is Choice.SUGGESTION:
        return conflict.suggestion
    return conflict.take(Side(choice)) if choice in _DISCARDS else None


def _stands(tree: Tree, conflict: Conflict, taken: Resolution) -> bool:
    if conflict.region:
        return taken.text in (tree.read(conflict.path) or b"")
    return all(tree.get(path) == entry for path, entry in taken.entries.items())


def _causes(run: MergeRun, finding: Finding, side: Side, conflicts: list[Conflict]) -> list[Conflict]:
    """The conflicts that between them hold all that the finding misses."""
    lines = set(map(bytes.strip, finding.lines))
    lines = set(filter(has_word, lines)) or lines
    causes, unexplained = [], set(lines)
    for conflict in conflicts:
        held = set(lines)
        if conflict.region:
            held &= set(map(bytes.strip, (conflict.region.base + b"\n" + conflict.region[side]).split(b"\n")))
        if (taken := run.state.applied.get(conflict.id)) and taken.shown is not None:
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
