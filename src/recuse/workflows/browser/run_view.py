"""One run as it stood at one moment, laid out for a person. Reading it takes no lock and changes nothing."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from recuse.core.config import Config
from recuse.core.conflicts import Conflict
from recuse.core.decisions import FIRST_OF_BOTH, Choice, Decision
from recuse.core.errors import BadInput
from recuse.core.findings import Finding, fingerprint
from recuse.core.lazy import lazy
from recuse.core.questions import Answer, Question
from recuse.core.report import Kind, Report
from recuse.core.sides import Versions
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.merging.committed_config import without_favour
from recuse.merging.documents import DocumentCache
from recuse.merging.inputs import MergeInputs
from recuse.report.panes import CodeContext
from recuse.report.view import CodeInView, placed
from recuse.resolve.tree_editor import TreeEditor
from recuse.runs.answer_journal import Act, JournalEntry
from recuse.runs.run import MergeRun, Run
from recuse.runs.store import Store
from recuse.syntax.document import split_lines
from recuse.workflows.browser.sources import whole_file, with_home
from recuse.workflows.current import MERGE, Current
from recuse.workflows.merge.check_cache import cached_inputs
from recuse.workflows.merge.decide import asked_in, question_on, resolution_of
from recuse.workflows.merge.preview import Previewer
from recuse.workflows.merge.session import Session
from recuse.workflows.merge.status import status
from recuse.workflows.merge.take_back import latest, without_decision
from recuse.workflows.merge.typed_text import mixes_endings

_AROUND = 15  # lines on each side of a finding that a hand edit starts from
_LISTED = 8  # merges, and other runs


@dataclass(frozen=True)
class QuestionState:
    """A finding that waits for a person, or that a person has decided."""

    question: Question
    decision: Decision | None = None
    earlier: Decision | None = None  # an answer that has not closed it

    @property
    def offer(self) -> str:
        return fingerprint(repr(self.question.finding.suggestion), self.question.draft or b"")

    @property
    def stamp(self) -> str:
        """Its state as text. An answer names this, and is refused if it has changed since."""
        return f"{self.decision.choice} {self.decision.when}" if self.decision else self.offer


def questions_in(run: MergeRun) -> dict[str, QuestionState]:
    cases = {question.finding.id: QuestionState(question) for question in asked_in(run)}
    conflicts = {conflict.id: conflict for conflict in run.state.conflicts}
    for id, decision in latest(run.state.decisions).items():
        if id not in cases and id in run.state.applied:
            cases[id] = QuestionState(question_on(run.state.applied[id].finding, conflicts.get(id)), decision)
        elif id in run.state.applied:
            cases[id] = replace(cases[id], earlier=decision)
    return cases


def _dismissed(job: Run[Any]) -> dict[str, QuestionState]:
    made = {} if job.kind is Kind.WORK else latest(job.report.decisions)
    if job.kind is Kind.AUDIT:  # one line of a note answers several findings
        made = {id: each for each in job.report.decisions if not each.is_unasked for id in each.waives}
    found = (each for each in job.report.findings if each.id in made)
    return {each.id: QuestionState(Question(each, [Choice.ACCEPT]), made[each.id]) for each in found}


class RunView:
    """`load_inputs` is slow, and is called only to preview an answer or to keep both sides."""

    def __init__(
        self,
        repo: Repository,
        id: str | None = None,
        load_inputs: Callable[[Repository, Versions[str], Config | None], MergeInputs] = cached_inputs,
    ) -> None:
        self.repo, self._load_inputs = repo, load_inputs
        self.run: MergeRun | None = Store(repo).merge(id) if id else None
        self.job: Run[Any] | None = None
        self.cases: dict[str, QuestionState] = {}
        self.stage = "over"  # or open, or committed
        if self.run is None:
            current = Current(repo, id)
            self.job, self.run = current.job, None if current.job else Store(repo).current()
        if self.job:
            self.report, self.stage = self.job.report, "open"
            self.cases = _dismissed(self.job) | {
                each.finding.id: QuestionState(each) for each in current.questions()
            }
        else:
            self.report = self._merge_report()

    def _merge_report(self) -> Report:
        run = self.run
        if run is None or self.repo.work_tree is None:
            return run.report if run else status(self.repo)
        session = Session(self.repo)
        if run.state.abandoned or not session.is_under_way(run):
            self.stage = "committed" if not run.state.abandoned and session.is_committed(run) else "over"
            return run.report
        self.stage, self.cases = "open", questions_in(run)
        return status(self.repo) if run.state.writing_over else run.report

    @property
    def id(self) -> str:
        run = self.job or self.run
        return run.id if run else ""

    @property
    def kind(self) -> str:
        return self.job.kind if self.job else MERGE

    @property
    def is_ended(self) -> bool:
        return self.stage == "committed" or bool(
            self.job and self.job.kind is Kind.WORK and not self.job.is_open
        )

    @property
    def is_half_written(self) -> bool:
        return bool(self.run and self.run.state.writing_over)

    def finding(self, id: str) -> Finding:
        if id in self.cases:
            return self.cases[id].question.finding
        if found := next((each for each in self.report.findings if each.id == id), None):
            return found
        raise BadInput(f"No finding has the id {id!r}.")

    def excerpt(self, id: str, with_both: bool = False) -> CodeInView:
        """The finding's code. `with_both` adds the texts that keep both sides, which take checks to find."""
        tree = self._tree_of(id)
        code = replace(self._code(id), both=self._both(id) if with_both else {})
        return with_home(code, self.finding(id), lambda path: self._documents.text(tree.get(path)))

    def _code(self, id: str) -> CodeInView:
        finding, conflict = self.finding(id), self._conflict(id)
        text = self._text(id)
        if conflict and conflict.region and text and conflict.marked in text:
            above, _, below = text.partition(conflict.marked)
            suggested, taken = conflict.suggestion, self.run and self.run.state.applied.get(id)
            return CodeInView(
                CodeContext(finding.file, above.count(b"\n") + 1, above, below),
                versions=conflict.region,
                times=text.count(conflict.marked),
                proposal=suggested.text if suggested else None,
                taken=taken.resolution.text if taken and taken.resolution else None,
                elsewhere=replace(suggested, text=b"").as_suggestion.text if suggested else "",
            )
        if (
            conflict
            and not conflict.region
            and self.run
            and (stages := self.run.state.stages.get(conflict.path))
        ):
            named = [stages, *filter(None, map(self.run.state.stages.get, conflict.related))]
            stages = Versions(*(next(filter(None, each), None) for each in zip(*named, strict=True)))
            return whole_file(self.repo, finding, stages)
        return placed(finding, text)

    def _both(self, id: str) -> dict[str, bytes]:
        if not (self.run and id in self.cases):
            return {}
        question, tree = self.cases[id].question, self._tree_of(id)
        offered = (choice for choice in question.choices if choice in FIRST_OF_BOTH)
        inputs = self._inputs_of(self.run)
        ways = {it: resolution_of(inputs, self.run, tree, question, Answer(id, it)) for it in offered}
        return {choice.value: way.text for choice, way in ways.items() if way}

    def draft(self, id: str) -> bytes | None:
        """What a hand edit replaces: the region, or lines that the file holds once. None for what is no text."""
        question = self.cases[id].question
        if question.draft is not None:
            return question.draft
        if question.conflict and question.conflict.region:
            return None if mixes_endings(question.conflict.marked) else question.conflict.marked
        text, at = self._text(id), question.finding.line - 1
        if text is None:
            return None if question.finding.file in self._tree_of(id) else b""
        window = b"".join(split_lines(text)[max(at - _AROUND, 0) : at + _AROUND + 1])
        draft = window if window and text.count(window) == 1 and not question.conflict else text
        return None if mixes_endings(draft) else draft

    def preview(self, answer: Answer, waiting: Sequence[JournalEntry] = ()) -> Report:
        """What the answer would do to the result, once the entries that wait are recorded."""
        case = self.cases.get(answer.finding)
        if case is None or answer.choice not in case.question.choices:
            raise BadInput(f"`{answer.choice}` is no choice for finding {answer.finding}.")
        if self.run is None:
            return Report()
        run, taken = self.run, self.run.state.applied.get(answer.finding)
        if case.decision and taken and taken.resolution:
            run = run.with_state(fixes={answer.finding: taken.resolution})
        try:
            tree, inputs = self._tree_of(answer.finding), self._inputs_of(run)
            if not case.decision:
                run, tree = self._after(waiting, inputs, run, tree, answer.finding)
            return Previewer(inputs).preview(run, tree, case.question, answer)
        finally:
            self.repo.blobs.forget()

    def _after(
        self, entries: Sequence[JournalEntry], inputs: MergeInputs, run: MergeRun, tree: Tree, but: str
    ) -> tuple[MergeRun, Tree]:
        """The run and tree after these entries. What does not apply is left out, as it will be for real."""
        for entry in (each for each in entries if each.run == run.id and but not in each.seen):
            with suppress(BadInput):
                for id in entry.seen if entry.act is Act.TAKE_BACK else ():
                    run, tree = without_decision(run, tree, id)
                editor = TreeEditor(tree)
                for answer in entry.answers:
                    case = self.cases.get(answer.finding)
                    if not case or case.decision or answer.choice not in case.question.choices:
                        continue
                    if resolution := resolution_of(inputs, run, tree, case.question, answer):
                        editor.apply(resolution, case.question.conflict)
                tree = editor.tree
        return run, tree

    def _inputs_of(self, run: MergeRun) -> MergeInputs:
        return self._load_inputs(self.repo, run.state.commits, without_favour(self.repo, run.state.impartial))

    def _conflict(self, id: str) -> Conflict | None:
        return next((each for each in self.run.state.conflicts if each.id == id), None) if self.run else None

    def _text(self, id: str) -> bytes | None:
        return self._documents.text(self._tree_of(id).get(self.finding(id).file))

    def _tree_of(self, id: str) -> Tree:
        """The tree that a finding is shown in: if it is decided, the one that it was decided on."""
        if self.job and (audited := self.finding(id).merge) and self.repo.find(audited):
            return self._tree.relative(audited)
        is_decided = id in self.cases and self.cases[id].decision
        return self._tree.relative(self.run.state.applied[id].tree) if self.run and is_decided else self._tree

    @lazy
    def _tree(self) -> Tree:
        """The run's result or snapshot. Empty if git has pruned that; findings then show only their quotes."""
        snapshot = self.job and self.job.code and self.repo.find(self.job.code)
        return Tree.load(self.repo, self.report.tree or snapshot or self.repo.empty_tree)

    @lazy
    def _documents(self) -> DocumentCache:
        return DocumentCache(self.repo)


def recent(repo: Repository) -> dict[str, tuple[str, Report]]:
    """The kind and the report of the latest runs, by id and newest first."""
    store = Store(repo)
    found = {
        run.id: ("undone" if run.state.abandoned else MERGE, run.report)
        for run in store.newest(_LISTED, Kind.MERGE)
    }
    found |= {
        run.id: (run.kind, run.report)
        for run in store.newest(_LISTED, Kind.AUDIT, Kind.REVIEW, Kind.SWEEP, Kind.WORK)
    }
    return dict(sorted(found.items(), reverse=True))
