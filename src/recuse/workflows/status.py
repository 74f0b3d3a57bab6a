"""Say where the merge stands, from its record and without checking anything again."""

from dataclasses import replace

from recuse.core.errors import BadInput
from recuse.core.findings import Finding
from recuse.core.report import Failure, Report
from recuse.git.repository import Repository
from recuse.workflows.session import Session, with_next_steps


def status(repo: Repository) -> Report:
    session = Session(repo)
    run = session.store.current()
    if run is None or not session.is_under_way(run):
        steps = ["recuse audit  # git has a merge in progress"] if session.checkout.merge_heads() else []
        if not steps and (begun := session.store.begun()) and begun.commits.ours == repo.find("HEAD"):
            steps = [f"recuse resume  # the merge of {begun.name} was stopped before it wrote anything"]
        return Report(title="No merge by Recuse is in progress", next_steps=steps)
    if run.undoing:
        failure = Failure("undo", "The last command was cut off while it undid the merge.")
        return Report(title=run.report.title, failed=[failure], next_steps=["recuse undo"])
    if run.writing_over:
        failure = Failure("writing", "The last command was cut off while it wrote the merge.")
        return replace(run.report, failed=[failure], next_steps=["recuse resume", "recuse undo"])
    report = with_next_steps(run)
    return replace(
        report, notes=[*report.notes, "This is as last checked; `recuse resume` takes in later edits."]
    )


def is_unfinished(repo: Repository) -> bool:
    """Whether a merge by Recuse is in progress, or was stopped before it wrote anything."""
    if repo.work_tree is None:
        return False
    session = Session(repo)
    run, begun = session.store.current(), session.store.begun()
    return bool((run and session.is_under_way(run)) or (begun and begun.commits.ours == repo.find("HEAD")))


def about(report: Report, prefix: str) -> Report:
    """One finding, or the hearing that settled one, and all that concerns it."""
    heard = [hearing.id for hearing in report.hearings if prefix and hearing.id.startswith(prefix.lower())]
    is_gone = len(heard) == 1 and not any(each.id.startswith(prefix.lower()) for each in report.findings)
    id = heard[0] if is_gone else find(report, prefix).id
    return Report(
        title=report.title,
        findings=[each for each in report.findings if each.id == id],
        decisions=[each for each in report.decisions if id in (each.finding, *each.waives)],
        hearings=[each for each in report.hearings if each.id == id],
    )


def find(report: Report, prefix: str) -> Finding:
    """The finding whose id starts with the prefix."""
    found = [finding for finding in report.findings if prefix and finding.id.startswith(prefix.lower())]
    if len(found) > 1:
        raise BadInput(
            f"{len(found)} findings have an id that starts with {prefix!r}.", "Give more of the id."
        )
    if not found:
        raise BadInput(f"No finding has the id {prefix!r}.", "`recuse status --all` lists them.")
    return found[0]
