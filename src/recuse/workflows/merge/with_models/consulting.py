"""Where a merge calls on models. With none chosen, the court is not even imported."""

from dataclasses import replace

from recuse.checks.scene import Sides
from recuse.core.docket import Ending
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.models.settings import Lineup
from recuse.runs.store import Run, Store
from recuse.workflows.common.sitting import sitting


def consult(sides: Sides, run: Run, tree: Tree, chosen: Lineup) -> Tree:
    """Let models settle, repair and read what they can. The run gets their decisions and their hearings."""
    docket = run.docket
    docket.hearings = {
        id: each for id, each in docket.hearings.items() if each.ending is not Ending.UNFINISHED
    }
    docket.unread, docket.unseen, docket.pending = {}, {}, []
    if not chosen.seats:
        return tree
    from recuse.workflows.merge.with_models import hearings, opinions, repairing

    with sitting(sides.repo, chosen, docket) as bench:
        if "executor" in chosen.seats:
            tree = hearings.settle_conflicts(bench, sides, run, tree)
            tree = repairing.repair(bench, sides, run, tree)
        if docket.options.judge:
            opinions.read_run(bench, sides, run, tree)
    return tree


def cut_off(repo: Repository) -> Run | None:
    """A merge that was stopped before anything was written, if it can still be made as it was begun."""
    run = Store(repo).begun()
    is_current = run and (repo.find("HEAD"), repo.find(run.name)) == (run.commits.ours, run.commits.theirs)
    return run if is_current else None


def with_workload(sides: Sides, run: Run, chosen: Lineup) -> Run:
    """A dry run, with what the models would be given."""
    if "executor" not in chosen.seats:
        return run
    from recuse.court.workload import estimate
    from recuse.workflows.merge.with_models.hearings import docketed

    files, _ = docketed(sides, run, sides.ours.tree.relative(run.tree))
    work = estimate([conflict for conflicts in files.values() for conflict in conflicts], chosen)
    plan = [replace(row, handler="models") if row.file in files else row for row in run.report.plan]
    return replace(run, report=replace(run.report, plan=plan, stats=run.report.stats | {"workload": work}))
