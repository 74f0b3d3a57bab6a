"""Carry out a person's choices on the merge in progress."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from recuse.checks.scene import Sides
from recuse.core.conflicts import Conflict, Patch, Resolution, with_endings_of
from recuse.core.decisions import Choice, Source, now
from recuse.core.errors import if_stopped
from recuse.core.findings import Finding
from recuse.core.report import Report
from recuse.core.sides import Side, Versions
from recuse.gates.permit import CONFIRMED, Permit
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.runs.store import Kept, Run, Taken
from recuse.workflows.common.jottings import Jottings
from recuse.workflows.common.questions import Answer, Question, decision_on, paired
from recuse.workflows.merge.assess import advance
from recuse.workflows.merge.keeping import GO_ON, catch_up, stale, with_answers, with_kept
from recuse.workflows.merge.recall import recalled
from recuse.workflows.merge.session import Session
from recuse.workflows.merge.taking_back import without_decision


def questions(repo: Repository) -> list[Question]:
    """What waits for a person: the riskiest file first, and each file from the top."""
    with Session.locked(repo) as session:
        return asked_in(session.run())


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
        amendment = Amendment(session)
        amendment.answer(answers, source, now(), scripted)
        return amendment.keep_and_publish(permit)


def take_back(repo: Repository, finding: str, permit: Permit = CONFIRMED) -> Report:
    """Undo a person's latest decision on one finding, and nothing that was done since."""
    with Session.locked(repo) as session:
        amendment = Amendment(session)
        amendment.take_back(finding)
        return amendment.keep_and_publish(permit)


class Amendment:
    """Decisions made and taken back, to be checked and written together. A step that fails changes nothing."""

    def __init__(self, session: Session, sides: Callable[[Repository, Versions[str]], Sides] = Sides) -> None:
        self._session = session
        self._stored = session.run()
        self._asked = asked_in(self._stored)
        self._sides = sides(session.repo, self._stored.commits)
        run, found = session.take_in(self._stored, self._sides.ours.tree, unrelated=False)
        self._found = found.write()
        self.run, self._tree = catch_up(run, found)
        self._new: list[Kept] = []

    def answer(self, answers: Sequence[Answer], source: Source, when: str, scripted: bool = False) -> None:
        who, made = self._session.repo.user(), []
        for question, answer in paired(answers, self._asked, self.run.report):
            resolution = resolution_of(self.run, self._tree, question, answer)
            decision = decision_on(question.finding, answer, source, who, scripted)
            decision = replace(decision, when=when, discarded=_discarded(question, answer.choice))
            made.append((decision, Taken(question.finding, self._found, resolution, answer.shown)))
        self.run, self._tree = with_answers(self.run, self._tree, made)
        self._new += [Kept(decision.finding, (decision, taken)) for decision, taken in made]

    def take_back(self, *findings: str) -> None:
        run, tree = self.run, self._tree
        for finding in findings:
            run, tree = without_decision(run, tree, finding)
        self.run, self._tree = run, tree
        self._new += map(Kept, findings)

    def keep_and_publish(self, permit: Permit) -> Report:
        """For answers that are stored nowhere else, as the browser view's are. All that is slow comes after."""
        self._tree.write()  # with the blobs that they name
        self._session.store.save(with_kept(self._stored, self._new))
        Jottings(self._session.repo, self.run.id).strike({each.finding for each in self._new})
        with if_stopped(GO_ON, but=()):
            recalled(self._sides)
            return self.publish(permit)

    def publish(self, permit: Permit) -> Report:
        return self._session.publish(advance(self._sides, self.run, self._tree, permit), self._found)


def asked_in(run: Run) -> list[Question]:
    conflicts = {conflict.id: conflict for conflict in run.conflicts}
    return [question_on(finding, conflicts.get(finding.id)) for finding in run.report.queue]


def question_on(finding: Finding, conflict: Conflict | None) -> Question:
    has_sides = conflict and (conflict.region or conflict.entries)
    choices = [Choice.OURS, Choice.THEIRS, Choice.EDIT] if has_sides else [Choice.EDIT, Choice.ACCEPT]
    return Question(finding, [Choice.SUGGESTION, *choices] if finding.suggestion else choices, conflict)


def resolution_of(run: Run, tree: Tree, question: Question, answer: Answer) -> Resolution | None:
    conflict, path = question.conflict, question.finding.file
    if answer.choice is Choice.ACCEPT:
        return None
    if answer.choice is Choice.SUGGESTION:
        return conflict.suggestion if conflict else run.fixes[question.finding.id]
    if answer.text is None:
        return conflict.take(Side(answer.choice)) if conflict else None
    if conflict and conflict.region:
        return Resolution("edit", answer.why, with_endings_of(conflict.marked, answer.text))
    if answer.over:
        text = with_endings_of(answer.over.splitlines(keepends=True)[0], answer.text)
        patch = Patch(path, answer.over, text if answer.over.endswith(b"\n") else text.rstrip(b"\r\n"))
        return Resolution("edit", answer.why, patches=(patch,))
    if answer.over is not None and tree.read(path):
        raise stale(path)
    return Resolution("edit", answer.why, entries={path: tree.entry_for(path, answer.text)})


def _discarded(question: Question, choice: Choice) -> str:
    conflict = question.conflict
    if conflict and conflict.region:
        texts = [conflict.region[side] for side in Side if side.value != choice.value]
        return b"".join(texts).decode(errors="surrogateescape")
    return b"".join(question.finding.lines).decode(errors="surrogateescape") or question.finding.evidence
