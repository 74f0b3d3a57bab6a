"""What the ledger, and the checks of single files, would say of an answer that has not been given."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from recuse.checks import FILE_CHECKS, ledger
from recuse.checks.ledger.account import Account
from recuse.checks.ledger.texts import Texts
from recuse.checks.scene import File, Scene, Sides
from recuse.core.conflicts import Resolution
from recuse.core.decisions import Choice
from recuse.core.findings import Finding
from recuse.core.report import Edit, Outcome, Report
from recuse.core.sides import Side, Versions
from recuse.git.trees import Tree
from recuse.resolve.applying import Reviser, with_suggestions
from recuse.runs.store import Run
from recuse.syntax.diff import touching
from recuse.syntax.document import split_lines
from recuse.workflows.decide import resolution_of
from recuse.workflows.questions import Answer, Question

_KEPT_OTHERWISE = (Outcome.MOVED, Outcome.SUPERSEDED, Outcome.ADAPTED)


@dataclass(frozen=True)
class _Region:
    path: str
    versions: Versions[bytes]
    spans: list[range]  # of its new text


def preview(sides: Sides, run: Run, tree: Tree, question: Question, answer: Answer) -> Report:
    """The findings that the answer would cause, waived or not, and the edits that it keeps in another way."""
    resolution, conflict = resolution_of(run, tree, question, answer), question.conflict
    report = Report()
    if resolution is None:
        return report
    paths = {question.finding.file, *resolution.entries, *(patch.path for patch in resolution.patches)}
    paths.update(conflict.related if conflict else ())
    # The ledger reads no file that has markers, so the other conflicts in these files get one side's text.
    side = Side.THEIRS if answer.choice is Choice.THEIRS else Side.OURS
    others = [each for each in run.conflicts if each.path in paths and each.region and each is not conflict]
    still_open = {each.file for each in run.report.blocking if each.rule == "conflict"} - paths

    def scene_with(resolution: Resolution | None) -> Scene:
        reviser = Reviser(tree)
        if resolution:
            reviser.apply(resolution, conflict)
        return Scene(
            sides, with_suggestions(reviser.tree, ((each.take(side), each) for each in others)), still_open
        )

    scene, region = scene_with(resolution), None
    faults, known = _faults(scene, paths), set()
    if conflict is None:  # the file may have faults that this answer has no part in
        old = scene_with(None)
        known = {
            each.id for each in (*_account(old, paths), *_faults(old, paths)) if isinstance(each, Finding)
        }
    elif conflict.region and conflict.path not in resolution.entries:
        marked = scene_with(replace(resolution, text=conflict.marked)).result.read(conflict.path) or b""
        region = _Region(conflict.path, conflict.region, _spans(marked, conflict.marked, resolution.text))
        if faults:  # what the file has with either side's text here is not this region's fault
            ours, theirs = ({each.id for each in _faults(scene_with(conflict.take(s)), paths)} for s in Side)
            known = ours & theirs
    report.add(*_account(scene, paths, region), *faults)
    report.findings = [each for each in report.findings if each.id not in known - {question.finding.id}]
    report.ledger = [edit for edit in report.ledger if conflict and edit.outcome in _KEPT_OTHERWISE]
    return report


def _spans(content: bytes, marked: bytes, text: bytes) -> list[range]:
    """The lines that the text will take. Equal regions of one file are one conflict."""
    spans, line = [], 0
    for between in content.split(marked)[:-1]:
        line += between.count(b"\n")
        spans.append(range(line, line := line + len(split_lines(text))))
    return spans


def _files(scene: Scene, paths: Collection[str]) -> list[File]:
    return [file for file in scene.files if not file.is_copied and not file.names.isdisjoint(paths)]


def _faults(scene: Scene, paths: Collection[str]) -> list[Finding]:
    found = (
        item for file in _files(scene, paths) for check in FILE_CHECKS.values() for item in check(scene, file)
    )
    return [item for item in found if isinstance(item, Finding)]


def _account(scene: Scene, paths: Collection[str], region: _Region | None = None) -> Iterator[Finding | Edit]:
    accounts: dict[File, Account] = {}
    found = [item for file in _files(scene, paths) for item in ledger.enter(accounts, scene, file)]
    for file, account in accounts.items():
        if region and (texts := Texts.of(scene.sides, file)):
            _narrow(account, texts, region if file.path == region.path else None)
    found += ledger.close(accounts, scene)
    return (item for item in found if isinstance(item, Finding | Edit) and item.file in paths)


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
