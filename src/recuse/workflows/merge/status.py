"""Say where the merge stands. If Recuse has a record of it, nothing is checked again."""

from dataclasses import replace

from recuse.core.failure import Failure
from recuse.core.report import Report
from recuse.git.repository import Repository
from recuse.git.trees import difference
from recuse.runs.run import MergeRun
from recuse.workflows.merge.session import Session, with_next_steps


def status(repo: Repository) -> Report:
    session = Session(repo)
    run = session.store.current()
    if run is None or not session.is_under_way(run):
        if session.checkout.incoming():
            from recuse.workflows.merge.adopt import preview

            return preview(session)
        steps = []
        if begun := _stopped(session):
            steps = [f"recuse resume  # the merge of {begun.state.name} was stopped before it wrote anything"]
        return Report(title="No merge by Recuse is in progress", next_steps=steps)
    if run.state.undoing:
        failure = Failure("undo", "The last command was cut off while it undid the merge.")
        return Report(title=run.report.title, failed=[failure], next_steps=["recuse undo"])
    if run.state.writing_over:
        failure = Failure("writing", "The last command was cut off while it wrote the merge.")
        return replace(run.report, failed=[failure], next_steps=["recuse resume", "recuse undo"])
    if run.report.verdict == "APPROVE" and _is_edited(session, run):
        return outdated(run.report)
    report = with_next_steps(run)
    return replace(
        report, notes=[*report.notes, "This is as last checked; `recuse resume` takes in later edits."]
    )


def outdated(report: Report) -> Report:
    """The approved report made incomplete, since the code is no longer what was checked."""
    failure = Failure("checks", "Files have been edited since the last check.")
    return replace(report, failed=[failure], next_steps=["recuse resume  # checks them"])


def _is_edited(session: Session, run: MergeRun) -> bool:
    """Whether the work tree or index differs from the result. Unrelated changes count only once staged."""
    edited = difference(session.repo, run.state.tree, session.checkout.capture()).keys() - set(
        run.state.dirty
    )
    return bool(edited) or session.checkout.capture_index() != run.state.tree


def is_unfinished(repo: Repository) -> bool:
    """Whether a merge is in progress, or was stopped before it wrote anything."""
    if repo.work_tree is None:
        return False
    session = Session(repo)
    run = session.store.current()
    return bool(session.checkout.incoming() or (run and session.is_under_way(run)) or _stopped(session))


def _stopped(session: Session) -> MergeRun | None:
    begun = session.store.begun()
    return begun if begun and begun.state.commits.ours == session.repo.find("HEAD") else None
