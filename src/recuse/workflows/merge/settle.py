"""Apply what rules can settle, and let the checks of the whole tree take any of it back."""

from dataclasses import replace

from recuse.checks import inspect
from recuse.core.conflicts import Conflict, Resolution, paths_of
from recuse.core.decisions import Choice, Decision, Source, now
from recuse.core.findings import Finding
from recuse.git.trees import Tree
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergeResult
from recuse.resolve.draft import Draft
from recuse.resolve.tree_editor import Stale, TreeEditor, lines_once_filled
from recuse.workflows.merge import standing_decisions


def settle(inputs: MergeInputs, draft: Draft) -> tuple[Tree, list[Conflict], list[Decision]]:
    """The tree, the conflicts that it still holds, and the record of the others."""
    changes = standing_decisions.changes(MergeResult(inputs, draft.tree))
    start = draft.tree.changed(changes)
    conflicts = [conflict for conflict in draft.conflicts if conflict.path not in changes]
    while True:
        tree, settled = _apply(start, conflicts)
        remaining = [conflict for conflict in conflicts if conflict.id not in settled]
        if not settled:
            return tree, remaining, []
        written = [(id, path) for id, (each, its) in settled.items() for path in (each.path, *its.paths)]
        merge = MergeResult(inputs, tree, paths_of(remaining))
        found = inspect(merge, {path for _, path in written})
        faults = {item.file: item for item in found if isinstance(item, Finding) and item.blocks}
        vetoes = {id: faults[path] for id, path in written if path in faults}
        if not vetoes:
            lines = lines_once_filled(start, [(each, its.text) for each, its in settled.values()])
            return tree, remaining, [_record(*pair, lines.get(id, 0)) for id, pair in settled.items()]
        conflicts = [_demoted(each, vetoes[each.id]) if each.id in vetoes else each for each in conflicts]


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


def _record(conflict: Conflict, resolution: Resolution, line: int) -> Decision:
    return Decision(
        finding=conflict.id,
        file=conflict.path,
        choice=Choice.SUGGESTION,
        source=Source.AUTO_PLANNER,
        who=f"rule {resolution.rule}",
        when=now(),
        why=resolution.reason,
        line=line,
    )
