"""Which of the ledger's findings a repair brought about, so that whoever took it is not asked again."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from recuse.checks import inspect
from recuse.core.decisions import Choice
from recuse.core.errors import BadInput
from recuse.core.findings import REPAIR, Finding
from recuse.git.trees import Tree
from recuse.merging.result import MergeResult
from recuse.resolve.repairs import REPAIRS
from recuse.resolve.tree_editor import Stale, TreeEditor
from recuse.runs.run import AppliedAnswer
from recuse.syntax.tokens import has_word
from recuse.workflows.merge.repair_losses import worded_lines
from recuse.workflows.merge.take_back import undone


def repair_waivers(
    merge: MergeResult, answers: Mapping[str, tuple[Choice, AppliedAnswer]], findings: Sequence[Finding]
) -> dict[str, list[str]]:
    """For each answer to a finding that has repairs, in the order given, the ids of the losses that it answers."""
    waives: dict[str, list[str]] = {}
    taken: dict[str, list[AppliedAnswer]] = defaultdict(list)
    losses = [each for each in findings if each.is_loss or each.rule == "elided"]
    for id, (choice, applied) in answers.items():
        own = [each for each in losses if each.file == applied.finding.file]
        if (
            own
            and applied.resolution
            and applied.can_waive
            and applied.finding.rule in (*REPAIRS, "convention")
        ):
            mending = [each for each in own if choice is Choice.SUGGESTION or REPAIR in each.labels]
            waives[id] = _on_changed_lines(merge.result, applied, mending)
            taken[applied.finding.file] += [applied] if choice is Choice.SUGGESTION else []
    for path, suggestions in taken.items():
        known = {id for each in suggestions for id in waives[each.finding.id]}
        if suggestions and (left := [each for each in losses if each.file == path and each.id not in known]):
            waives[suggestions[-1].finding.id] += _gone_without(merge, suggestions, left)
    return waives


def _on_changed_lines(tree: Tree, applied: AppliedAnswer, losses: list[Finding]) -> list[str]:
    """The losses that are exactly what the answer did, while that stands."""
    assert applied.resolution
    editor = TreeEditor(earlier := tree.relative(applied.tree))
    try:
        editor.apply(applied.resolution)
    except Stale:  # it built on an answer that was recorded with it
        return []
    before, after, now = (
        Counter(map(bytes.strip, (each.read(applied.finding.file) or b"").split(b"\n")))
        for each in (earlier, editor.tree, tree)
    )
    changed = (before - after) + (after - before)
    return [
        each.id
        for each in losses
        if (lines := worded_lines(each))
        and all(line in changed and now[line] == after[line] for line in lines)
        and all(now[line] >= after[line] for line in after - before if has_word(line))
    ]


def _gone_without(merge: MergeResult, suggestions: list[AppliedAnswer], losses: list[Finding]) -> list[str]:
    """The losses of which the ledger finds nothing once the suggestions are undone.

    They can reach beyond the changed lines, as to all of a call that gained an argument.
    """
    tree, path = merge.result, losses[0].file
    try:
        for applied in reversed(suggestions):
            tree = undone(tree, applied, None)
    except BadInput:  # they have been edited since
        return []
    found = inspect(replace(merge, result=tree), [path])
    others = [
        each for each in found if isinstance(each, Finding) and each.blocks and each.rule not in REPAIRS
    ]
    if tree is merge.result or any(each.rule == "unchecked" for each in others):
        return []
    ids, lines = {each.id for each in others}, {line for each in others for line in worded_lines(each)}
    return [each.id for each in losses if each.id not in ids and lines.isdisjoint(worded_lines(each))]
