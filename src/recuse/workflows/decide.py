"""Carry out a person's choices on the merge in progress."""

from collections.abc import Sequence

from recuse.checks.scene import Sides
from recuse.core.conflicts import Resolution, with_endings_of
from recuse.core.decisions import Choice, Decision, Source, now
from recuse.core.report import Report
from recuse.core.sides import Side
from recuse.gates.permit import CONFIRMED, Permit
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.resolve.applying import Reviser, Stale
from recuse.runs.store import Run
from recuse.workflows.assess import advance, open_conflicts
from recuse.workflows.questions import Answer, Question, paired
from recuse.workflows.session import Session


def questions(repo: Repository) -> list[Question]:
    """What waits for a person: the riskiest file first, and each file from the top."""
    with Session.locked(repo) as session:
        return _questions(session.run())


def editable_text(repo: Repository, question: Question) -> bytes:
    """What a hand edit starts from."""
    if question.draft is not None:
        return question.draft
    if question.conflict and question.conflict.region:
        return question.conflict.marked
    session = Session(repo)
    return Tree.load(repo, session.checkout.capture()).read(question.finding.file) or b""


def decide(
    repo: Repository,
    answers: Sequence[Answer],
    source: Source,
    scripted: bool = False,
    permit: Permit = CONFIRMED,
) -> Report:
    """Record the answers and apply them, all or none, and check the result."""
    with Session.locked(repo) as session:
        run = session.run()
        pairs = paired(answers, _questions(run), run.report)
        who, when = repo.user(), now()
        sides = Sides(repo, run.commits)
        run, tree = session.take_in(run, sides.ours.tree)
        still_open = {conflict.id for conflict in open_conflicts(run, tree)}
        reviser = Reviser(tree)
        for question, answer in pairs:
            finding, conflict = question.finding, question.conflict
            if conflict and conflict.id not in still_open:
                raise Stale(f"{finding.file} has changed since it was checked.", "Run `recuse resume` first.")
            if resolution := _resolution(run, tree, question, answer):
                reviser.apply(resolution, conflict)
            if conflict and not conflict.region:
                run.closed.append(conflict.id)
            run.decisions.append(
                Decision(
                    finding=finding.id,
                    file=finding.file,
                    choice=answer.choice,
                    source=source,
                    who=who,
                    when=when,
                    why=answer.why.strip(),
                    scripted=scripted,
                    discarded=_discarded(question, answer.choice),
                    waives=(finding.id,) if answer.choice is Choice.ACCEPT else (),
                )
            )
        return session.publish(advance(sides, run, reviser.tree, permit), tree.write())


def _questions(run: Run) -> list[Question]:
    conflicts = {conflict.id: conflict for conflict in run.conflicts}
    order = {row.file: number for number, row in enumerate(run.report.plan)}
    asked = []
    for finding in sorted(run.report.blocking, key=lambda finding: (order[finding.file], finding.line)):
        conflict = conflicts.get(finding.id)
        has_sides = conflict and (conflict.region or conflict.entries)
        choices = [Choice.OURS, Choice.THEIRS, Choice.EDIT] if has_sides else [Choice.EDIT, Choice.ACCEPT]
        asked.append(Question(finding, [Choice.SUGGESTION] * bool(finding.suggestion) + choices, conflict))
    return asked


def _resolution(run: Run, tree: Tree, question: Question, answer: Answer) -> Resolution | None:
    conflict, path = question.conflict, question.finding.file
    if answer.choice is Choice.ACCEPT:
        return None
    if answer.choice is Choice.SUGGESTION:
        return conflict.suggestion if conflict else run.fixes[question.finding.id]
    if answer.text is None:
        return conflict.take(Side(answer.choice)) if conflict else None
    if conflict and conflict.region:
        return Resolution("edit", answer.why, with_endings_of(conflict.marked, answer.text))
    return Resolution("edit", answer.why, entries={path: tree.entry_for(path, answer.text)})


def _discarded(question: Question, choice: Choice) -> str:
    conflict = question.conflict
    if conflict and conflict.region:
        texts = [conflict.region[side] for side in Side if side.value != choice.value]
        return b"".join(texts).decode(errors="surrogateescape")
    return b"".join(question.finding.lines).decode(errors="surrogateescape") or question.finding.evidence
