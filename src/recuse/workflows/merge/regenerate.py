"""End the conflicts in generated files by running the command that writes them.

That is a command of `recuse.toml`, or a lockfile's usual one where a person chose `regenerate`.
"""

import re
from dataclasses import replace
from posixpath import basename, dirname, join
from typing import TYPE_CHECKING, NamedTuple

from recuse.core import progress
from recuse.core.config import Generated
from recuse.core.conflicts import Conflict, Resolution
from recuse.core.decisions import Choice
from recuse.core.errors import RecuseError
from recuse.core.globs import matches
from recuse.core.tree_entry import Entry
from recuse.gates.permit import Permit
from recuse.git.trees import Tree
from recuse.merging.inputs import MergeInputs
from recuse.runs.run import MergeRun
from recuse.workflows.merge.gating import runner_for

if TYPE_CHECKING:
    from recuse.gates.runner import Runner

_SECONDS = 1800
_WRITTEN_TOO = {"go.sum": ("go.mod",)}  # by the lockfile's command


class _Job(NamedTuple):
    generated: Generated
    conflicted: set[str]  # of its files
    chosen_for: Conflict | None = None  # where a person asked for it


def regenerate(
    inputs: MergeInputs, run: MergeRun, tree: Tree, conflicts: list[Conflict], permit: Permit | None
) -> tuple[MergeRun, Tree, list[str]]:
    """The run and the tree with the generated files made again, and notes on that.

    Commands wait until their sources are merged, and start from their side's files.
    Where one fails or may not run, its conflicts stay open for a person.
    """
    paths, jobs = {conflict.path for conflict in conflicts}, _jobs(inputs, run, conflicts)
    if permit is None or paths != set().union(*(job.conflicted for job in jobs)):
        when = "in a real merge" if permit is None else "once the other conflicts are closed"
        notes = [f"`{it.run}` will make {', '.join(sorted(own))} again, {when}." for it, own, _ in jobs]
        return run, tree, notes
    notes = []
    source = tree.changed({path: inputs.theirs.tree.get(path) for path in paths})
    for job in jobs:
        try:
            made = _made(job, runner_for(inputs, permit), source)
        except RecuseError as error:
            notes.append(" ".join(str(error).split("\n")))
            continue
        changes = dict.fromkeys(job.conflicted) | made
        if job.chosen_for:
            id, resolution = job.chosen_for.id, Resolution(Choice.REGENERATE, "", entries=changes)
            applied = replace(run.state.applied[id], tree=tree.write(), resolution=resolution)
            run = run.with_state(applied=run.state.applied | {id: applied})
        else:
            closed = [each.id for each in conflicts if each.path in job.conflicted and not each.region]
            oids = {path: entry.oid for path, entry in made.items()}
            run = run.with_state(
                closed=[*run.state.closed, *closed], regenerated=run.state.regenerated | oids
            )
        tree, source = tree.changed(changes), source.changed(changes)
    return run, tree, notes


def _jobs(inputs: MergeInputs, run: MergeRun, conflicts: list[Conflict]) -> list[_Job]:
    jobs = [
        _Job(generated, own)
        for generated in inputs.config.generated
        if (own := {each.path for each in conflicts if matches(each.path, generated.paths)})
    ]
    choices = {decision.finding: decision.choice for decision in run.state.decisions}
    for conflict in conflicts:
        if choices.get(conflict.id) is Choice.REGENERATE:
            folder, name = dirname(conflict.path), basename(conflict.path)
            files = (join("/", folder, each) for each in (name, *_WRITTEN_TOO.get(name, ())))
            globs = tuple(re.sub(r"[*?\[\\{]", r"\\\g<0>", file) for file in files)
            jobs.append(_Job(Generated(globs, conflict.command), {conflict.path}, conflict))
    return jobs


def _made(job: _Job, runner: "Runner", source: Tree) -> dict[str, Entry]:
    """The conflicted files as the command leaves them, and any other of its files that it changed."""
    command, folder = job.generated.run, dirname(job.chosen_for.path) if job.chosen_for else ""
    progress.step(f"Running {command}")
    ran = runner.run(command, source, _SECONDS, collect=job.generated.paths, within=folder)
    if (end := ran.finished).crash or end.status:
        said = end.crash or f"exit status {end.status}"
        raise RecuseError(f"`{command}` failed, so its files stay in conflict: {said}{end.tail}")
    known = (path for path in ran.files if path in job.conflicted or path in source)
    made = {path: source.entry_for(path, ran.files[path]) for path in known}
    return {path: entry for path, entry in made.items() if path in job.conflicted or entry != source[path]}
