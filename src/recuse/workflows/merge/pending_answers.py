"""A person's answers are stored before their checks begin, so that nothing which stops those can lose them.

The work tree changes only once the checks have ended. Until then the run's report is incomplete, and the next
command carries the answers out again, on the files as it finds them.
"""

from collections.abc import Sequence
from dataclasses import replace

from recuse.core.conflicts import Resolution
from recuse.core.decisions import Decision
from recuse.core.entries import Entry
from recuse.core.errors import BadInput
from recuse.core.report import Failure
from recuse.git.trees import Tree
from recuse.resolve.tree_editor import Stale, TreeEditor
from recuse.runs.store import Kept, Run, Taken
from recuse.workflows.merge.assess import open_conflicts
from recuse.workflows.merge.take_back import without_decision

GO_ON = "Your answers are kept. `recuse resume` applies them, and runs the checks and gates."
_UNCHECKED = Failure("checking the last answers", f"It has not ended. {GO_ON}")


def with_kept(run: Run, kept: Sequence[Kept]) -> Run:
    """The run to store meanwhile. It asks nothing twice, and does not approve."""
    made = {each.finding: each.answer[0] for each in kept if each.answer}
    report = replace(
        run.report,
        findings=[each for each in run.report.findings if each.id not in made],
        decisions=[*run.report.decisions, *made.values()],
        failed=[_UNCHECKED],
    )
    return replace(run, report=report, kept=[*run.kept, *kept])


def with_answers(run: Run, tree: Tree, answers: Sequence[tuple[Decision, Taken]]) -> tuple[Run, Tree]:
    """All or none."""
    taken = {each.finding.id: each for _, each in answers}
    conflicts = {conflict.id: conflict for conflict in run.conflicts if conflict.id in taken}
    still_open = {each.id for each in open_conflicts(replace(run, conflicts=[*conflicts.values()]), tree)}
    _require_agreement(list(taken.values()))
    reviser = TreeEditor(tree)
    for id, each in taken.items():
        if id in conflicts and id not in still_open:
            raise stale(each.finding.file)
        if each.resolution:
            reviser.apply(each.resolution, conflicts.get(id))
    closed = [*run.closed, *(id for id, conflict in conflicts.items() if not conflict.region)]
    decisions = [*run.decisions, *(decision for decision, _ in answers)]
    return replace(run, taken=run.taken | taken, closed=closed, decisions=decisions), reviser.tree


def catch_up(run: Run, found: Tree) -> tuple[Run, Tree]:
    """Carry out what was kept. An edit by hand is the later word, so an answer that meets one yields to it."""
    tree, notes = found, list(run.notes)
    for each in run.kept:
        try:
            if each.answer:
                _require_untouched(each.answer[1], found)
                run, tree = with_answers(run, tree, [each.answer])
            else:
                run, tree = without_decision(run, tree, each.finding)
        except BadInput as error:
            cause = str(error).partition("\n")[0]
            notes.append(f"Your answer on {each.finding[:8]} was left out. {cause}")
    return replace(run, kept=[], notes=notes), tree


def stale(path: str) -> Stale:
    return Stale(f"{path} has changed since it was checked.", "Run `recuse resume` first.")


def _require_agreement(answers: list[Taken]) -> None:
    """A whole file takes the place of all that earlier answers wrote in it."""
    written: dict[str, Entry | Resolution | None] = {}
    for each in answers:
        if resolution := each.resolution:
            for path, entry in resolution.entries.items():
                if written.get(path, entry) != entry:
                    raise BadInput(
                        f"One answer replaces {path}, which another changes.", "Give them one at a time."
                    )
            paths = [each.finding.file] * bool(resolution.text) + [patch.path for patch in resolution.patches]
            written |= {**dict.fromkeys(paths, resolution), **resolution.entries}


def _require_untouched(taken: Taken, found: Tree) -> None:
    for path in taken.resolution.entries if taken.resolution else ():
        if found.get(path) != found.relative(taken.tree).get(path):
            raise stale(path)
