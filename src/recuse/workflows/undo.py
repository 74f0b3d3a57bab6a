"""Put the checkout back as it was before the merge, or give up a piece of work."""

from dataclasses import replace

from recuse.core.errors import BadInput
from recuse.core.report import Kind, Report
from recuse.core.words import listed
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.workflows.current import Current
from recuse.workflows.merge.session import Session


def undo(repo: Repository) -> Report:
    """Also undoes the merge commit, if nothing has been committed on top of it."""
    job = Current(repo).job
    if job and job.kind is Kind.WORK and job.is_open:
        from recuse.workflows.work import give_up

        return give_up(repo, job.id)
    with Session.locked(repo) as session:
        run = session.store.current()
        if run is None or not (session.is_under_way(run) or session.is_committed(run)):
            raise BadInput(
                "There is no merge by Recuse to undo here.",
                "A merge can be undone while it is in progress, or is the commit that is checked out.",
            )
        if not session.is_under_way(run):
            session.require_no_operation()
        session.writer.require_free_index()
        ref, saved = session.save_work(run, "recuse undo")
        notes = [f"What an undo that was cut off replaced is saved as {run.undoing}"] if run.undoing else []
        session.store.save(run := replace(run, undoing=run.undoing or ref))
        snapshot = Tree.load(repo, run.snapshot)
        current = snapshot.relative(saved)
        users_own = current.keys() - snapshot.keys() - set(run.created)  # these stay, untracked
        session.writer.restore(
            current.changed(dict.fromkeys(users_own)).write(), run.snapshot, run.commits.ours
        )
        session.store.save(replace(run, abandoned=True))
    edited = sorted(current.differing(snapshot.relative(run.tree)) & current.differing(snapshot) - users_own)
    later = f", with your later edits to:{listed(edited)}" if edited else ""
    return Report(
        title=f"Undid the merge of {run.name}",
        notes=[*notes, f"What it replaced is saved as {ref}{later}"],
        next_steps=[f"git restore --source={ref} -- FILE  # to get a file back"],
    )
