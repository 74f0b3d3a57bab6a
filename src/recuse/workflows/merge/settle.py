"""Apply what rules can settle, and let the checks of the whole tree take any of it back."""

from collections.abc import Collection
from dataclasses import replace

from recuse.checks import inspect
from recuse.core.conflicts import Conflict, Resolution, paths_of
from recuse.core.decisions import Choice, Decision, Source, now
from recuse.core.findings import Finding, fingerprint
from recuse.git.trees import Tree
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergeResult
from recuse.resolve.carry_in_merged_lines import sure_rewrites
from recuse.resolve.check_suggestions import with_checked_suggestions
from recuse.resolve.draft import Draft
from recuse.resolve.tree_editor import Stale, TreeEditor, lines_once_filled, with_suggestions
from recuse.workflows.merge import standing_decisions
from recuse.workflows.merge.look_ahead import checking_ahead


def settle(
    inputs: MergeInputs, draft: Draft, kept: Collection[str] = ()
) -> tuple[Tree, list[Conflict], list[Decision]]:
    """The tree, the conflicts that it still holds, and the record of the others. The `kept` files are a person's."""
    standing = standing_decisions.changes(MergeResult(inputs, draft.tree))
    changes = {path: entry for path, entry in standing.items() if path not in kept}
    start = draft.tree.changed(changes)
    conflicts = [conflict for conflict in draft.conflicts if conflict.path not in changes]
    untouched = {*changes, *kept}  # by rewrites
    while True:
        tree, settled = _apply(start, conflicts)
        remaining = [conflict for conflict in conflicts if conflict.id not in settled]
        carried = sure_rewrites(MergeResult(inputs, tree), remaining, untouched)
        tree = with_suggestions(tree, [(it, None) for it, _ in carried.values()])
        written = [(id, path) for id, (each, its) in settled.items() for path in (each.path, *its.paths)]
        paths = {*carried, *(path for _, path in written)}
        found = inspect(MergeResult(inputs, tree, paths_of(remaining)), paths) if paths else []
        faults = {item.file: item for item in found if isinstance(item, Finding) and item.blocks}
        vetoes = {id: faults[path] for id, path in written if path in faults}
        if not vetoes and faults.keys().isdisjoint(carried):
            break
        untouched |= faults.keys()
        conflicts = [_demoted(each, vetoes[each.id]) if each.id in vetoes else each for each in conflicts]
    lines = lines_once_filled(start, [(each, its.text) for each, its in settled.values()])
    decisions = [_record(id, each.path, its, lines.get(id, 0)) for id, (each, its) in settled.items()]
    decisions += (_record(fingerprint("rewrite", path), path, *pair) for path, pair in carried.items())
    with checking_ahead(inputs, lambda: MergeResult(inputs, tree, paths_of(remaining), conflicts=remaining)):
        return tree, with_checked_suggestions(inputs, tree, remaining), decisions


def _apply(tree: Tree, conflicts: list[Conflict]) -> tuple[Tree, dict[str, tuple[Conflict, Resolution]]]:
    editor, settled = TreeEditor(tree), {}
    for conflict in conflicts:
        if (resolution := conflict.suggestion) and resolution.reliable:
            try:
                editor.apply(resolution, conflict)
            except Stale:
                continue
            settled[conflict.id] = conflict, resolution
    return editor.tree, settled


def _demoted(conflict: Conflict, fault: Finding) -> Conflict:
    assert conflict.suggestion
    why = f"A check objects, at {fault.file}:{fault.line}: {fault.title}"
    return replace(conflict, suggestion=conflict.suggestion.in_doubt(why))


def _record(id: str, path: str, resolution: Resolution, line: int) -> Decision:
    return Decision(
        finding=id,
        file=path,
        choice=Choice.SUGGESTION,
        source=Source.AUTO_PLANNER,
        who=f"rule {resolution.rule}",
        when=now(),
        why=resolution.reason,
        line=line,
    )
