"""What the ledger, and the checks of single files, would say of an answer that has not been given."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from recuse import ledger
from recuse.checks import FILE_CHECKS
from recuse.core.conflicts import Conflict, Resolution
from recuse.core.decisions import Choice
from recuse.core.findings import Finding
from recuse.core.report import Edit, Observation, Outcome, Report
from recuse.core.sides import Side, Versions
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.ledger.account import Account
from recuse.ledger.texts import Texts
from recuse.merge.inputs import MergeInputs
from recuse.merge.result import MergedFile, MergeResult
from recuse.resolve.tree_editor import TreeEditor, with_suggestions
from recuse.runs.store import Run
from recuse.syntax.diff import touching
from recuse.syntax.document import split_lines
from recuse.workflows.common.questions import Answer, Question
from recuse.workflows.merge.decide import resolution_of

_KEPT_OTHERWISE = (Outcome.MOVED, Outcome.SUPERSEDED, Outcome.ADAPTED)


@dataclass(frozen=True)
class _Region:
    path: str
    versions: Versions[bytes]
    spans: list[range]  # of its new text


class Previewer:
    """For one merge. The ledger reads no file that has markers, so the file's other conflicts are filled in.

    They get the same choice. The previews of one file then share a few texts, each of which is checked once.
    """

    def __init__(self, repo: Repository, commits: Versions[str]) -> None:
        self._inputs = MergeInputs(repo, commits)
        self._entered: dict[MergedFile, tuple[list[Observation], Account | None]] = {}
        self._faults: dict[MergedFile, list[Finding]] = {}

    def preview(self, run: Run, tree: Tree, question: Question, answer: Answer) -> Report:
        """The findings that the answer would cause, waived or not, and the edits that it keeps in another way."""
        resolution, conflict = resolution_of(run, tree, question, answer), question.conflict
        if resolution is None:
            return Report()
        paths = {question.finding.file, *resolution.entries, *(patch.path for patch in resolution.patches)}
        paths.update(conflict.related if conflict else ())
        others = [
            each for each in run.conflicts if each.path in paths and each.region and each is not conflict
        ]

        def tree_with(resolution: Resolution | None) -> Tree:
            reviser = TreeEditor(tree)
            if resolution:
                reviser.apply(resolution, conflict)
            return with_suggestions(reviser.tree, ((_filling(each, answer.choice), each) for each in others))

        still_open = {each.file for each in run.report.blocking if each.rule == "conflict"} - paths
        merge, region = MergeResult(self._inputs, tree_with(resolution), still_open), None
        files = _files(merge, paths)
        faults, known = self._faults_in(merge.result, files), set()
        if conflict is None:  # the file may have faults that this answer has no part in
            old = replace(merge, result=tree_with(None))
            found = [*self._account(old, paths), *self._faults_in(old.result, _files(old, paths))]
            known = {each.id for each in found if isinstance(each, Finding)} - {question.finding.id}
        elif conflict.region and conflict.path not in resolution.entries:
            marked = tree_with(replace(resolution, text=conflict.marked)).read(conflict.path) or b""
            region = _Region(conflict.path, conflict.region, _spans(marked, conflict.marked, resolution.text))
            known = {each.id for each in faults}  # what is there with either side's text is not this region's
            for side in Side if faults else ():
                known &= {each.id for each in self._faults_in(tree_with(conflict.take(side)), files)}
        report = Report()
        report.add(*self._account(merge, paths, region), *faults)
        report.findings = [each for each in report.findings if each.id not in known]
        report.ledger = [edit for edit in report.ledger if conflict and edit.outcome in _KEPT_OTHERWISE]
        return report

    def _faults_in(self, tree: Tree, files: list[MergedFile]) -> list[Finding]:
        files = [file._replace(result=tree.get(file.result_path or "")) for file in files]
        for file in set(files) - self._faults.keys():
            found = (
                item
                for check in FILE_CHECKS.values()
                for item in check(MergeResult(self._inputs, tree), file)
            )
            self._faults[file] = [item for item in found if isinstance(item, Finding)]
        return [finding for file in files for finding in self._faults[file]]

    def _account(
        self, merge: MergeResult, paths: Collection[str], region: _Region | None = None
    ) -> list[Finding | Edit]:
        found: list[Observation] = []
        accounts: dict[MergedFile, Account] = {}
        for file in _files(merge, paths):
            if file not in self._entered:
                self._entered[file] = list(ledger.enter(accounts, merge, file)), accounts.get(file)
            observations, account = self._entered[file]
            found += observations
            if account:
                accounts[file] = account.copy()
            if account and region and (texts := Texts.of(self._inputs, file)):
                _narrow(accounts[file], texts, region if file.path == region.path else None)
        found += ledger.close(merge.files, accounts, merge)
        return [item for item in found if isinstance(item, Finding | Edit) and item.file in paths]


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


def _files(merge: MergeResult, paths: Collection[str]) -> list[MergedFile]:
    return [file for file in merge.files if not file.is_copied and not file.names.isdisjoint(paths)]


def _narrow(account: Account, texts: Texts, region: _Region | None) -> None:
    """Strike out what the file lacks outside the region: that is for other answers to settle."""

    def is_near(lines: range) -> bool:
        return bool(region and any(touching(lines, span) for span in region.spans))

    def held(version: bytes) -> set[bytes]:
        return set(map(bytes.strip, version.split(b"\n")))

    account.surpluses = [each for each in account.surpluses if is_near(each.chunk.result)]
    account.items = [each for each in account.items if is_near(each.chunk.result)]
    for item in account.items:
        assert region
        own, base = held(region.versions[item.side]), held(region.versions.base)
        item.missing = {n for n in item.missing if texts.versions[item.side].lines[n].strip() in own}
        item.back = {n for n in item.back if texts.versions.base.lines[n].strip() in base}
