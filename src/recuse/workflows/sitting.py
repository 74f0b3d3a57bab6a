"""Where the workflows call on models. With none chosen, the court is not even imported."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from recuse.checks.scene import Sides
from recuse.core.docket import TOOLS_ONLY, Docket, Ending, ModelOptions
from recuse.core.errors import BadInput
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.models import settings
from recuse.models.settings import Lineup
from recuse.runs.store import Run, Store

if TYPE_CHECKING:
    from recuse.court.bench import Bench


def lineup(options: ModelOptions) -> Lineup:
    """Refuses an option that needs a role with no model, unless the user has asked for tools only."""
    chosen = settings.lineup(options)
    needs = {
        "--judge": ["judge"] * options.judge,
        "--review-plan": ["planner", "plan_judge"] * options.review_plan,
    }
    for flag, roles in needs.items():
        for role in roles:
            if role not in chosen.seats and options.models != TOOLS_ONLY.models:
                raise BadInput(
                    f"{flag} needs a model for the {role}.", f"Choose one with --model {role}=SPEC."
                )
    return chosen


def wants_judge(options: ModelOptions) -> bool:
    """In an audit. A judge that is merely configured is not enough, since audits run in hooks."""
    return bool(options.judge or options.models) and "judge" in lineup(options).seats


@contextmanager
def sitting(repo: Repository, chosen: Lineup, docket: Docket) -> Iterator[Bench]:
    """One command's use of models, under one budget. The docket gets what they cost, and what waits."""
    from recuse.court.bench import Bench
    from recuse.models.client import Client

    store = Store(repo)
    with store.at_work(), Client(chosen, store.answers, store.handoff) as client:
        yield Bench(client, docket.options)
    docket.spent = dict(sorted((docket.spent | client.spent).items()))
    docket.pending = sorted(client.pending)


def consult(sides: Sides, run: Run, tree: Tree, chosen: Lineup) -> Tree:
    """Let models settle, repair and read what they can. The run gets their decisions and their hearings."""
    docket = run.docket
    docket.hearings = {
        id: each for id, each in docket.hearings.items() if each.ending is not Ending.UNFINISHED
    }
    docket.unread, docket.unseen, docket.pending = {}, {}, []
    if not chosen.seats:
        return tree
    from recuse.workflows import hearings, opinions, repairing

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
    from recuse.workflows.hearings import docketed

    files, _ = docketed(sides, run, sides.ours.tree.relative(run.tree))
    work = estimate([conflict for conflicts in files.values() for conflict in conflicts], chosen)
    plan = [replace(row, handler="models") if row.file in files else row for row in run.report.plan]
    return replace(run, report=replace(run.report, plan=plan, stats=run.report.stats | {"workload": work}))
