"""What the ledger, and the checks of single files, would say of an answer that has not been given."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from recuse.checks import inspect
from recuse.core.conflicts import Conflict, Resolution
from recuse.core.decisions import Choice
from recuse.core.findings import Finding, Severity, fingerprint
from recuse.core.questions import Answer, Question
from recuse.core.report import Edit, Outcome, Report
from recuse.core.sides import Side
from recuse.git.trees import Tree
from recuse.ledger.account import Account
from recuse.ledger.texts import Texts
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergedFile, MergeResult
from recuse.resolve.faults import faults_in
from recuse.resolve.tree_editor import TreeEditor, with_suggestions
from recuse.runs.run import MergeRun
from recuse.syntax.diff import diff_texts, touching
from recuse.syntax.document import split_lines
from recuse.workflows.merge.decide import resolution_of

_KEPT_OTHERWISE = (Outcome.MOVED, Outcome.SUPERSEDED, Outcome.ADAPTED)


class Previewer:
    """Previews answers in one merge.

    The ledger reads no file that has markers, so the file's other conflicts get the same choice.
    The previews of one file then share a few texts, each of which is checked once.
    """

    def __init__(self, inputs: MergeInputs) -> None:
        self._inputs = inputs

    def preview(self, run: MergeRun, tree: Tree, question: Question, answer: Answer) -> Report:
        """The findings that the answer would cause, waived or not, and the edits that it keeps in another way."""
        resolution, conflict = resolution_of(self._inputs, run, tree, question, answer), question.conflict
        if resolution is None:
            return Report()
        paths = {question.finding.file, *resolution.paths, *(conflict.related if conflict else ())}
        others = [
            each
            for each in run.state.conflicts
            if each.path in paths and each.region and each is not conflict
        ]

        def tree_with(resolution: Resolution | None) -> Tree:
            editor = TreeEditor(tree)
            if resolution:
                editor.apply(resolution, conflict)
            return with_suggestions(editor.tree, ((_filling(each, answer.choice), each) for each in others))

        still_open = {each.file for each in run.report.blocking if each.is_conflict} - paths

        def check(tree: Tree, narrow: Callable[[MergedFile, Account], Account] | None = None) -> Report:
            found = inspect(MergeResult(self._inputs, tree, still_open), paths, narrow)
            report = Report()
            report.add(*(item for item in found if isinstance(item, Finding | Edit) and item.file in paths))
            return report

        def ids(report: Report) -> set[str]:
            return {finding.id for finding in report.findings}

        result, known, narrow = tree_with(resolution), set(), None
        if conflict is None:  # the file may have faults that this answer has no part in
            known = ids(check(tree_with(None))) - {question.finding.id}
        elif conflict.region and conflict.path not in resolution.entries:
            marked = tree_with(replace(resolution, text=conflict.marked)).read(conflict.path) or b""
            narrow = partial(self._within, conflict, _spans(marked, conflict.marked, resolution.text))
            no_lines = partial(self._within, conflict, [])
            known = {each.id for each in check(result, no_lines).findings if not each.is_loss}
            for side in Side if known else ():  # what is there with either side's text is not this region's
                known &= ids(check(tree_with(conflict.take(side)), no_lines))
        report = check(result, narrow)
        if not any(each.rule in ("syntax", "duplicate") for each in report.findings):
            report.add(*self._advice(tree_with(None), result, question.finding.file))
        report.findings = [each for each in report.findings if each.id not in known]
        report.ledger = [edit for edit in report.ledger if conflict and edit.outcome in _KEPT_OTHERWISE]
        return report

    def _advice(self, before: Tree, after: Tree, path: str) -> Iterator[Finding]:
        """The faults for which the same text would be refused from a rule or a model."""
        merge = MergeResult(self._inputs, after)
        file = next((each for each in merge.files if each.path == path), None)
        if not file or not (result := merge.document(after, path)):
            return
        written = [hunk.new for hunk in diff_texts(before.read(path) or b"", result.text)]
        for what in dict.fromkeys(it.what for it in faults_in(path, merge.versions(file), result, written)):
            yield Finding(
                id=fingerprint("broken", path, what),
                rule="broken",
                title=f"With this text the file has {what}.",
                severity=Severity.MEDIUM,
                file=path,
            )

    def _within(self, conflict: Conflict, spans: list[range], file: MergedFile, account: Account) -> Account:
        """The account of just these lines of the conflict's file. The rest is for other answers to settle."""
        if not (texts := Texts.of(self._inputs, file)) or not conflict.region:
            return account

        def is_near(lines: range) -> bool:
            return file.path == conflict.path and any(touching(lines, span) for span in spans)

        held = conflict.region.map(lambda text: set(map(bytes.strip, text.split(b"\n"))))
        account.surpluses = [each for each in account.surpluses if is_near(each.chunk.result)]
        account.items = [each for each in account.items if is_near(each.chunk.result)]
        for item in account.items:
            own, base = texts.versions[item.side].lines, texts.versions.base.lines
            item.missing = {n for n in item.missing if own[n].strip() in held[item.side]}
            item.back = {n for n in item.back if base[n].strip() in held.base}
        return account


def _filling(conflict: Conflict, choice: Choice) -> Resolution:
    if choice not in (Choice.OURS, Choice.THEIRS) and conflict.suggestion:
        return replace(conflict.suggestion, entries={}, patches=())
    return conflict.take(Side.THEIRS if choice is Choice.THEIRS else Side.OURS)


def _spans(content: bytes, marked: bytes, text: bytes) -> list[range]:
    """The lines that the text will take. Equal regions of one file are one conflict."""
    spans, line = [], 0
    for between in content.split(marked)[:-1]:
        line += between.count(b"\n")
        spans.append(range(line, line := line + len(split_lines(text))))
    return spans
