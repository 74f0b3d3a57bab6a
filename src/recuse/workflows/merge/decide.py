"""Carry out a person's choices on the merge in progress."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from recuse.core.config import Config
from recuse.core.conflicts import Conflict, Patch, Resolution, with_endings_of
from recuse.core.decisions import FIRST_OF_BOTH, Choice, Source, now
from recuse.core.errors import BadInput, if_stopped
from recuse.core.findings import Finding, fingerprint
from recuse.core.lazy import lazy
from recuse.core.questions import Answer, Question, decision_on, paired
from recuse.core.report import Report
from recuse.core.sides import Side, Versions
from recuse.core.tree_entry import Entry
from recuse.gates.permit import CONFIRMED, Permit
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.merging.committed_config import without_favour
from recuse.merging.inputs import MergeInputs
from recuse.resolve.both_sides import both_in_merge
from recuse.resolve.carried_rewrites import FileCarrier
from recuse.resolve.conflicted_text import ConflictedText
from recuse.resolve.history_rules import paths_of_file
from recuse.resolve.tree_editor import Stale, still_marked, with_suggestions
from recuse.runs.answer_journal import GO_ON, AcceptedAnswer
from recuse.runs.run import AppliedAnswer, MergeRun
from recuse.workflows.merge.adopt import adopt
from recuse.workflows.merge.assess import advance
from recuse.workflows.merge.check_cache import load_cache
from recuse.workflows.merge.new_standing_decisions import standing_for
from recuse.workflows.merge.pending_answers import catch_up, stale, with_answers
from recuse.workflows.merge.refitting import refitted
from recuse.workflows.merge.session import Session
from recuse.workflows.merge.take_back import decided_under, without_decision
from recuse.workflows.merge.typed_text import encoded, mixes_endings
from recuse.workflows.merge.with_models.consulting import judge_edits

_ANSWER_AGAIN = "Nothing was overwritten. Look at it again, with `recuse decide` or a new `--template`."


def questions(repo: Repository) -> list[Question]:
    """What waits for a person: cause by cause."""
    with Session.locked(repo) as session:
        adopt(session)
        asked, tree = asked_in(session.run()), Tree.load(repo, session.checkout.capture())
    return [replace(each, seen=_seen(each, tree.get(each.finding.file))) for each in asked]


def _seen(question: Question, entry: Entry | None) -> tuple[str, str]:
    return fingerprint(entry.oid if entry else ""), fingerprint(repr(question.finding.suggestion))


def editable_text(repo: Repository, question: Question) -> tuple[bytes, tuple[str, ...] | None]:
    """What a hand edit starts from, and the `seen` of its answer if that is a whole file."""
    if question.draft is not None:
        return question.draft, None
    if question.conflict and question.conflict.region:
        return question.conflict.marked, None
    tree, path = Tree.load(repo, Session(repo).checkout.capture()), question.finding.file
    return tree.read(path) or b"", _seen(question, tree.get(path))[:1]


def decide(
    repo: Repository,
    answers: Sequence[Answer],
    source: Source,
    scripted: bool = False,
    permit: Permit = CONFIRMED,
) -> Report:
    """Record the answers and apply them, all or none, and check the result."""
    with Session.locked(repo) as session:
        adopt(session, permit)
        amendment = Amendment(session)
        amendment.answer(answers, source, now(), scripted)
        return amendment.keep_and_publish(permit)


def take_back(repo: Repository, finding: str, permit: Permit = CONFIRMED) -> Report:
    """Undo a person's latest decision on one finding, or on those of a cause, and nothing that was done since."""
    with Session.locked(repo) as session:
        amendment = Amendment(session)
        amendment.take_back(*decided_under(amendment.run, finding))
        return amendment.keep_and_publish(permit)


class Amendment:
    """Decisions made and taken back, to be checked and written together. A step that fails changes nothing."""

    def __init__(
        self,
        session: Session,
        inputs: Callable[[Repository, Versions[str], Config | None], MergeInputs] = MergeInputs,
    ) -> None:
        self._session = session
        self._stored = session.run()
        self._asked = [*asked_in(self._stored), *advice_in(self._stored)]
        state = self._stored.state
        self._inputs = inputs(session.repo, state.commits, without_favour(session.repo, state.impartial))
        run, found = session.take_in(self._stored, self._inputs.ours.tree)
        self._found = found.write()
        self.run, self._tree = catch_up(run, found, session.store.journal)
        self._new: list[AcceptedAnswer] = []

    def answer(self, answers: Sequence[Answer], source: Source, when: str, scripted: bool = False) -> None:
        who, made = self._session.repo.user(), []
        for question, answer in paired(answers, self._asked, self.run.report):
            resolution = resolution_of(self._inputs, self.run, self._tree, question, answer)
            self._require_as_seen(question, answer, resolution)
            decision = decision_on(question.finding, answer, source, who, scripted)
            decision = replace(decision, when=when, discarded=_discarded(question, answer.choice))
            applied = AppliedAnswer(question.finding, self._found, resolution, answer.shown, can_waive=True)
            applied = replace(applied, standing=standing_for(self._inputs, question, answer))
            made.append((decision, applied))
        self.run, self._tree = with_answers(self.run, self._tree, made)
        self._new += [AcceptedAnswer(decision.finding, (decision, applied)) for decision, applied in made]

    def _require_as_seen(self, question: Question, answer: Answer, resolution: Resolution | None) -> None:
        """Refuse to replace a file that is not as the person saw it, which by default is as last checked."""
        path, unseen = question.finding.file, set(resolution.entries if resolution else ())
        if path in unseen and path in self.run.state.dirty:
            raise BadInput(
                f"{path} has your changes from before the merge.", "Edit it by hand, and `git add` it."
            )
        if answer.seen is not None:
            file, suggestion = _seen(question, self._tree.get(path))
            is_file_edit = answer.choice is Choice.EDIT and path in unseen
            if is_file_edit and file not in answer.seen:
                raise Stale(f"{path} has changed since this edit of it was begun.", _ANSWER_AGAIN)
            if answer.choice is Choice.SUGGESTION and suggestion not in answer.seen:
                raise Stale(f"Finding {question.finding.id} has another suggestion by now.", _ANSWER_AGAIN)
            unseen -= {path} if is_file_edit else set()
        for path in sorted(unseen):
            if self._tree.get(path) != self._checked.get(path):
                raise stale(path)

    @lazy
    def _checked(self) -> Tree:
        return self._tree.relative(self._stored.state.tree)

    def take_back(self, *findings: str) -> None:
        run, tree = self.run, self._tree
        for finding in findings:
            run, tree = without_decision(run, tree, finding)
        self.run, self._tree = run, tree
        self._new += map(AcceptedAnswer, findings)

    def keep_and_publish(self, permit: Permit) -> Report:
        """Enter the answers in the journal before anything slow begins, and then publish."""
        self._tree.write()  # with the blobs that they name
        store, id = self._session.store, self.run.id
        entry = store.journal.accept(id, self._new)
        store.make_current(self.run)
        store.journal.drop_drafts(id, {each.finding for each in self._new})
        self.run = self.run.with_state(applied_entries=[*self.run.state.applied_entries, entry])
        with if_stopped(GO_ON, but=()):
            load_cache(self._inputs)
            return self.publish(permit)

    def publish(self, permit: Permit) -> Report:
        judge_edits(self._inputs, self.run, self._tree)
        return self._session.publish(advance(self._inputs, self.run, self._tree, permit), self._found)


def asked_in(run: MergeRun) -> list[Question]:
    conflicts = {conflict.id: conflict for conflict in run.state.conflicts}
    return [question_on(finding, conflicts.get(finding.id)) for finding in run.report.queue]


def advice_in(run: MergeRun) -> list[Question]:
    """What waits for nobody, but has a suggestion."""
    advice = (
        it for it in run.report.findings if not it.blocks and not it.is_cleared and it.id in run.state.fixes
    )
    return [Question(finding, [Choice.SUGGESTION], None) for finding in advice]


def question_on(finding: Finding, conflict: Conflict | None) -> Question:
    choices = conflict.choices if conflict else [Choice.EDIT, Choice.ACCEPT]
    return Question(finding, [Choice.SUGGESTION, *choices] if finding.suggestion else choices, conflict)


def resolution_of(
    inputs: MergeInputs, run: MergeRun, tree: Tree, question: Question, answer: Answer
) -> Resolution | None:
    conflict, path = question.conflict, question.finding.file
    if answer.choice in (
        Choice.ACCEPT,
        Choice.REGENERATE,
    ):  # a command runs with the checks, never in a preview
        return None
    if answer.choice is Choice.SUGGESTION:
        if conflict is None:
            return refitted(run.state.fixes[question.finding.id], tree.relative(run.state.tree), tree)
        first = tree.relative(run.state.first_tree or run.state.tree)
        return conflict.suggestion and refitted(conflict.suggestion, first, tree, conflict)
    if conflict and answer.choice in FIRST_OF_BOTH:
        return _both_of(inputs, run, tree, conflict, FIRST_OF_BOTH[answer.choice])
    if answer.text is None:
        return _side_of(run, tree, conflict, _side_taken(conflict, answer.choice)) if conflict else None
    marked, content = conflict.marked if conflict else b"", tree.read(path) or b""
    old = marked or answer.over or content
    text = encoded(answer.text, old, tree, path) if answer.is_typed else answer.text
    if marked:
        text = text if mixes_endings(old) else with_endings_of(old, text)
        sides = [conflict.region[side] for side in Side] if conflict and conflict.region else []
        is_unended = content.endswith(marked) and any(sides) and not any(it.endswith(b"\n") for it in sides)
        return Resolution("edit", answer.why, text.rstrip(b"\r\n") if is_unended else text)
    ways = conflict.entries.values() if conflict else ()
    way = next((way for way in ways if way.get(path)), {})  # the file keeps this name, and loses its others
    others = {name: entry for name, entry in way.items() if name != path}
    if answer.over:
        text = with_endings_of(old.splitlines(keepends=True)[0], text)
        patch = Patch(path, old, text if old.endswith(b"\n") else text.rstrip(b"\r\n"))
        return Resolution("edit", answer.why, entries=others, patches=(patch,))
    if answer.over is not None and content:
        raise stale(path)
    return Resolution("edit", answer.why, entries=others | {path: tree.entry_for(path, text)})


def _both_of(inputs: MergeInputs, run: MergeRun, tree: Tree, conflict: Conflict, first: Side) -> Resolution:
    """The resolution that keeps both sides' lines. To read the file, its other regions get our text."""
    path = conflict.path
    others = [
        each for each in run.state.conflicts if each.region and each.path == path and each.id != conflict.id
    ]
    content = with_suggestions(tree, ((each.take(Side.OURS), each) for each in others)).read(path) or b""
    above, marked, below = content.partition(conflict.marked)
    if not (marked and conflict.region):
        raise stale(path)
    text = ConflictedText(path, [above, conflict.region, below.replace(marked, conflict.region.ours)])
    made = both_in_merge(text, FileCarrier(inputs, path, paths_of_file(inputs, path)), first)
    shown = (
        tree.read(path) or b""
    )  # a patch aligns the lines beside the region, and must not reach into another
    fitting = (
        it
        for it in made.patches
        if shown.count(it.old) == 1 and all(it.old not in each.marked for each in others)
    )
    return replace(made, patches=tuple(fitting))


def _side_taken(conflict: Conflict, choice: Choice) -> Side:
    return conflict.ported_side.other if choice is Choice.PORT and conflict.ported_side else Side(choice)


def _side_of(run: MergeRun, tree: Tree, conflict: Conflict, side: Side) -> Resolution:
    """The resolution that takes one side. Choosing a file's name keeps its merged text as it stands."""
    taken, path = conflict.take(side), conflict.path
    regions = [each for each in run.state.conflicts if each.region and each.path == path]
    if conflict.region or not regions or path not in tree:
        return taken
    if not taken.entries.get(path) and still_marked(tree, regions):
        raise BadInput(f"{path} has conflicts in its text.", "Decide those first, and then its name.")
    entries = {
        name: Entry(entry.mode, tree[path].oid) if entry and entry in run.state.stages[path] else entry
        for name, entry in taken.entries.items()
    }
    return replace(taken, entries={name: entry for name, entry in entries.items() if entry != tree.get(name)})


def _discarded(question: Question, choice: Choice) -> str:
    conflict = question.conflict
    if choice in (*FIRST_OF_BOTH, Choice.PORT, Choice.REGENERATE):
        return ""
    if conflict and conflict.region:
        texts = [conflict.region[side] for side in Side if side.value != choice.value]
        return b"".join(texts).decode(errors="surrogateescape")
    return b"".join(question.finding.lines).decode(errors="surrogateescape") or question.finding.evidence
