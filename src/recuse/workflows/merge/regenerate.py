"""End the conflicts in generated files by running the command that writes them."""

from recuse.core import progress
from recuse.core.conflicts import Conflict
from recuse.core.errors import RecuseError
from recuse.core.globs import matches
from recuse.gates.permit import Permit
from recuse.git.trees import Tree
from recuse.merging.inputs import MergeInputs
from recuse.runs.run import MergeRun
from recuse.workflows.merge.gating import runner_for

_SECONDS = 1800


def regenerate(
    inputs: MergeInputs, run: MergeRun, tree: Tree, conflicts: list[Conflict], permit: Permit | None
) -> tuple[MergeRun, Tree, list[str]]:
    """The run and the tree with the generated files made again, and notes on that.

    Commands wait until their sources are merged, and start from their side's files.
    Where one fails or may not run, its conflicts stay open for a person.
    """
    paths = {conflict.path for conflict in conflicts}
    owed = {
        each: own
        for each in inputs.config.generated
        if (own := {path for path in paths if matches(path, each.paths)})
    }
    if permit is None or paths != set().union(*owed.values()):
        when = "in a real merge" if permit is None else "once the other conflicts are closed"
        notes = [
            f"`{each.run}` will make {', '.join(sorted(own))} again, {when}." for each, own in owed.items()
        ]
        return run, tree, notes
    notes = []
    source = tree.changed({path: inputs.theirs.tree.get(path) for path in paths})
    for generated, own in owed.items():
        progress.step(f"Running {generated.run}")
        try:
            ran = runner_for(inputs, permit).run(generated.run, source, _SECONDS, collect=generated.paths)
        except RecuseError as error:
            notes.append(" ".join(str(error).split("\n")))
            continue
        if (end := ran.finished).crash or end.status:
            said = end.crash or f"exit status {end.status}"
            notes.append(f"`{generated.run}` failed, so its files stay in conflict: {said}{end.tail}")
            continue
        made = {
            path: source.entry_for(path, content)
            for path, content in ran.files.items()
            if path in own or path in source
        }
        made = {path: entry for path, entry in made.items() if path in own or entry != source[path]}
        changes = dict.fromkeys(own) | made
        tree, source = tree.changed(changes), source.changed(changes)
        closed = [conflict.id for conflict in conflicts if conflict.path in own and not conflict.region]
        oids = {path: entry.oid for path, entry in made.items()}
        run = run.with_state(closed=[*run.state.closed, *closed], regenerated=run.state.regenerated | oids)
    return run, tree, notes
