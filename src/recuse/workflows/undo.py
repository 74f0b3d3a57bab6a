"""Put the checkout back as it was before the merge, or give up a piece of work."""

from recuse.core.errors import BadInput
from recuse.core.phrases import listed
from recuse.core.report import Kind, Report
from recuse.git.repository import Repository
from recuse.git.trees import Tree, difference
from recuse.runs.paths import Paths
from recuse.runs.run import MergeRun
from recuse.workflows.current import Current
from recuse.workflows.merge.session import Session


def undo(repo: Repository) -> Report:
    """Undo the merge, even once committed if nothing is on top of it. If work is open, give that up."""
    job = Current(repo).job
    if job and job.kind is Kind.WORK and job.is_open:
        from recuse.workflows.work.flow import give_up

        return give_up(repo, job.id)
    with Session.locked(repo) as session:
        run = session.store.current()
        if run is None or not (session.is_under_way(run) or session.is_committed(run)):
            raise BadInput(
                "There is no merge by Recuse to undo here.",
                "Git began the one in progress. To give it up, run `git merge --abort`."
                if Paths(repo).merge_head.exists()
                else "A merge can be undone while it is in progress, or is the commit that is checked out.",
            )
        if not session.is_under_way(run) or run.state.git_continue:
            session.require_no_operation()
        session.writer.require_free_index()
        snapshot = Tree.load(repo, run.state.snapshot)
        changes = {path: snapshot.get(path) for path in _touched(session, run)}
        left = _as_left(session, run, snapshot)
        ref, current, saved = session.save_work(changes, "recuse undo")
        notes = (
            [f"What an undo that was cut off replaced is saved as {run.state.undoing}"]
            if run.state.undoing
            else []
        )
        if repo.git_path("MERGE_AUTOSTASH").exists():
            notes.append("The changes that git stashed before the merge come back with `git stash pop`.")
        session.store.save(run := run.with_state(undoing=run.state.undoing or ref))
        users_own = current.keys() - snapshot.keys() - set(run.state.created)  # these stay, untracked
        current = current.changed(dict.fromkeys(users_own))
        session.writer.restore(current.write(), current.changed(changes).write(), run.state.commits.ours)
        session.protect_from_gc(left)
        session.store.save(left.with_state(abandoned=True))
    replaced = changes.keys() - users_own | {
        path for path in users_own if not (session.checkout.root / path).exists()
    }
    edited = sorted(replaced & saved.differing(snapshot.relative(run.state.tree)) & saved.differing(snapshot))
    later = f", with your later edits to:{listed(edited)}" if edited else ""
    return Report(
        title=f"Undid the merge of {run.state.name}",
        notes=[*notes, f"What it replaced is saved as {ref}{later}"],
        next_steps=[f"git restore --source={ref} -- FILE  # to get a file back"],
    )


def _as_left(session: Session, run: MergeRun, snapshot: Tree) -> MergeRun:
    """The run with the edits made since its last check, for the next attempt."""
    if run.state.writing_over or run.state.undoing:
        return run
    if session.is_committed(run):
        return run.with_state(tree=session.repo.tree_of("HEAD"))
    run, tree = session.take_in(run, snapshot)
    return run.with_state(tree=tree.write())


def _touched(session: Session, run: MergeRun) -> set[str]:
    """The paths that are part of the merge. As after `git merge --abort`, edits to any others stay."""

    def changed(*trees: str) -> set[str]:
        return {path for tree in trees for path in difference(session.repo, run.state.commits.ours, tree)}

    written = changed(run.state.tree, run.state.writing_over or run.state.tree) - set(run.state.unstaged)
    return written.union(
        run.state.created, run.state.unmerged, changed("HEAD", session.checkout.capture_staged())
    )
