"""Ask the ledger which suggestions would drop an edit."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from recuse.checks import inspect
from recuse.core.conflicts import Conflict, Resolution, paths_of
from recuse.core.findings import GENERATED, Finding, fingerprint
from recuse.core.sides import Side
from recuse.git.trees import Tree
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergeResult
from recuse.resolve.tree_editor import with_suggestions
from recuse.syntax.file_kinds import is_lock_file
from recuse.workflows.merge.repair_losses import share_in, worded_lines

_LONG = 200_000  # bytes of a lockfile that take seconds to account for. Its suggestion is left in doubt


def with_drops_known(inputs: MergeInputs, tree: Tree, conflicts: Sequence[Conflict]) -> list[Conflict]:
    """The conflicts, with `drops_edit` set in their suggestions. None is left that deletes an edit to moved code."""
    suggestions = {each.id: each.suggestion for each in conflicts if each.suggestion}
    too_long = {
        it.id
        for it in conflicts
        if is_lock_file(it.path) and inputs.documents.size(tree.get(it.path)) > _LONG
    }
    judged = suggestions | judge_drops(
        inputs, tree, conflicts, {id: it for id, it in suggestions.items() if id not in too_long}
    )

    def known(conflict: Conflict) -> Conflict:
        suggestion = judged.get(conflict.id)
        is_deletion = suggestion and suggestion.drops_edit and not suggestion.patches
        return conflict.suggesting(None if is_deletion and conflict.finding.homes else suggestion)

    return list(map(known, conflicts))


def judge_drops(
    inputs: MergeInputs, tree: Tree, conflicts: Sequence[Conflict], suggestions: Mapping[str, Resolution]
) -> dict[str, Resolution]:
    """The suggestions, by their findings' ids, with `drops_edit` set. They are taken together, and checked once.

    The ledger reads no file that has markers, so any other region of these files gets our text.
    """
    if not suggestions:
        return {}
    by_id = {each.id: each for each in conflicts}
    paths = paths_of(by_id[id] for id in suggestions if id in by_id)
    paths.update(path for each in suggestions.values() for path in each.paths)
    taken = [(each, by_id.get(id)) for id, each in suggestions.items()]
    rest = [(each.take(Side.OURS), each) for each in conflicts if each.region and each.path in paths]
    result = MergeResult(inputs, with_suggestions(tree, [*taken, *rest]), paths_of(conflicts) - paths)
    findings = [item for item in inspect(result, paths) if isinstance(item, Finding)]
    losses = [each for each in findings if each.is_loss]
    unread = {each.file for each in findings if each.rule == "unchecked"}

    in_regions = defaultdict[str, set[str]](set)
    for loss in losses:
        for each in _sources(loss, conflicts):
            in_regions[each.id].add(loss.id)

    def judged(id: str, resolution: Resolution) -> Resolution:
        written = {*resolution.paths, *([by_id[id].path] if id in by_id else [])}
        own = [each for each in losses if each.id in in_regions[id] or _is_loss_by(each, resolution)]
        sides = tuple(side for side in Side if any(each.side is side for each in own))
        return replace(resolution, drops_edit=bool(own or unread & written), dropped_sides=sides)

    return {id: judged(id, each) for id, each in suggestions.items()}


def with_drops_apart(findings: list[Finding]) -> list[Finding]:
    """Part the conflicts whose suggestions drop an edit from the rest of their cause, unless it is a generated file."""
    return [
        replace(each, cause=fingerprint(each.cause, "drops"))
        if each.is_conflict and each.cause and each.suggests_a_drop and GENERATED not in each.labels
        else each
        for each in findings
    ]


def _sources(loss: Finding, conflicts: Sequence[Conflict]) -> list[Conflict]:
    """The conflicts that hold all of its lines, or else any. If some are in its own function, just those."""
    shares = [(each, share) for each in conflicts if (share := share_in(loss, each))]
    holders = [each for each, share in shares if share == 1] or [each for each, _ in shares]
    return [each for each in holders if loss.entity and each.finding.entity == loss.entity] or holders


def _is_loss_by(loss: Finding, resolution: Resolution) -> bool:
    """Whether it is in a file that the resolution replaces, or in lines that its patches change."""
    texts = ((patch.old, patch.new) for patch in resolution.patches if patch.path == loss.file)
    changed = (
        set(map(bytes.strip, old.split(b"\n"))) ^ set(map(bytes.strip, new.split(b"\n")))
        for old, new in texts
    )
    return loss.file in resolution.entries or any(worded_lines(loss) & lines for lines in changed)
