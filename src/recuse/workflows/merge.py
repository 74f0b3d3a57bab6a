"""Merge their branch into ours, and account for every edit."""

from dataclasses import replace

from recuse.checks.scene import Sides
from recuse.core import progress
from recuse.core.errors import BadInput
from recuse.core.report import Report
from recuse.core.sides import Versions
from recuse.gates.permit import CONFIRMED, Permit
from recuse.git.merging import common_ancestor, merge_bases, merge_message, merge_trees
from recuse.git.repository import Repository
from recuse.git.trees import difference
from recuse.git.writer import listed
from recuse.resolve.draft import draft
from recuse.resolve.markers import Style
from recuse.runs.store import Run
from recuse.workflows.assess import assess
from recuse.workflows.session import Session, timestamp


def dry_run(repo: Repository, theirs: str, into: str = "HEAD") -> Report:
    """The plan and the result of a merge. Objects are stored, and nothing else changes."""
    run = _work_out(repo, theirs, into)
    if run is None:
        return _up_to_date(repo, theirs, into)
    steps = [f"recuse merge {theirs}  # this was a dry run, and changed nothing"]
    return replace(run.report, title=f"Plan: {run.report.title}", next_steps=steps)


def merge(
    repo: Repository, theirs: str, into: str = "HEAD", commit: bool = False, permit: Permit = CONFIRMED
) -> Report:
    """Leave what `git merge --no-ff --no-commit` would, with each blocked path unmerged."""
    with Session.locked(repo) as session:
        _require_calm(session, into)
        run = _work_out(repo, theirs, "HEAD", permit)
        if run is None:
            return _up_to_date(repo, theirs, into)
        run.snapshot = session.checkout.capture()
        run.dirty = sorted(difference(repo, run.commits.ours, run.snapshot))
        run.message = merge_message(repo, theirs, run.ref, run.commits.theirs)
        session.writer.require_room(run.commits.ours, run.tree, run.dirty)
        if run.dirty:
            session.writer.save(
                f"refs/recuse/snapshots/{run.id}", run.snapshot, "The work tree before a merge"
            )
        if (earlier := session.store.current()) and earlier.commits.ours == run.commits.ours:
            session.store.save(replace(earlier, abandoned=True))
        progress.step("Writing the merge")
        return session.publish(run, run.commits.ours, commit)


def resume(repo: Repository, commit: bool = False, pin: bool = False, permit: Permit = CONFIRMED) -> Report:
    """Take in what the user has edited, and check it like any other result."""
    with Session.locked(repo) as session:
        run = session.run(pin)
        sides = Sides(repo, run.commits)
        run, tree = session.take_in(run, sides.ours.tree)
        return session.publish(assess(sides, run, tree, permit), tree.write(), commit)


def _work_out(repo: Repository, name: str, into: str, permit: Permit | None = None) -> Run | None:
    """The merge, in the object store. None if there is nothing to merge."""
    theirs, ours = repo.resolve(name), repo.resolve(into)
    bases = merge_bases(repo, ours, theirs)
    if not bases:
        raise BadInput(
            f"{name} and {into} have unrelated histories.",
            "Check that it is the right branch.",
        )
    if bases == [theirs]:
        return None
    progress.step("Merging trees")
    merged = merge_trees(repo, ours, theirs)
    sides = Sides(repo, Versions(common_ancestor(repo, bases), ours, theirs))
    labels = Versions(sides.commits.base[:7], into, name)
    drafted = draft(sides, merged, Style(labels, repo.setting("merge.conflictStyle") or "merge"))
    run = Run(
        id=f"{timestamp()}-{ours[:12]}-{theirs[:12]}",
        commits=sides.commits,
        name=name,
        ref=repo.ref_named(name),
        branch=repo.ref_named(into),
        conflicts=drafted.conflicts,
        stages=drafted.stages,
    )
    if permit and sides.config.gate:  # a refusal must not come after minutes of gates
        session = Session(repo)
        dirty = difference(repo, ours, session.checkout.capture())
        session.writer.require_room(ours, drafted.tree.write(), dirty)
    return assess(sides, run, drafted.tree, permit)


def _require_calm(session: Session, into: str) -> None:
    repo = session.repo
    if repo.resolve(into) != repo.resolve("HEAD") or repo.ref_named(into) not in ("", repo.branch()):
        raise BadInput(f"{into} is not checked out.", f"Run `git switch {into}` first, or add --dry-run.")
    if (run := session.store.current()) and session.is_under_way(run):
        raise BadInput(
            f"The merge of {run.name} is still in progress.",
            "Go on with `recuse status`, or give it up with `recuse undo`.",
        )
    if operation := session.checkout.operation():
        raise BadInput(f"A git {operation} is under way.", f"Finish it, or run `git {operation} --abort`.")
    if staged := session.checkout.staged():
        raise BadInput(
            f"Staged changes would become part of the merge:{listed(staged)}", "Commit or stash them first."
        )


def _up_to_date(repo: Repository, theirs: str, into: str) -> Report:
    tree = repo.text("rev-parse", f"{repo.resolve(into)}^{{tree}}")
    return Report(title=f"Already up to date with {theirs}", tree=tree, suggested_tree=tree)
