"""Which of the ledger's losses are adaptations that a judge confirmed."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from recuse.core.confirmed_adaptation import Adaptation
from recuse.core.findings import Finding, Status
from recuse.core.report import Outcome, Report
from recuse.core.sides import Side
from recuse.git.trees import Tree
from recuse.syntax.lines import name_of, tally

_NOTE = "The executor declared it, and the judge confirmed it."


def count_adapted(report: Report, tree: Tree, adaptations: Iterable[Adaptation]) -> None:
    """Drop the losses that are confirmed adaptations, and mark their rows in the ledger.

    A file's lost rows are in the order of their findings.
    """
    covered = _covered(report.findings, tree, adaptations)
    rows: dict[tuple[str, Side | None], list[int]] = defaultdict(list)
    for number, edit in enumerate(report.ledger if covered else ()):
        if edit.outcome in (Outcome.LOST, Outcome.REWORDED):
            rows[edit.file, edit.side].append(number)
    for finding in report.findings:
        if finding.is_loss and (lost := rows[finding.file, finding.side]):
            row = lost.pop(0)
            if finding.id in covered:
                report.ledger[row] = replace(report.ledger[row], outcome=Outcome.ADAPTED, note=_NOTE)
    report.findings = [finding for finding in report.findings if finding.id not in covered]


def mark_claimed(findings: list[Finding], tree: Tree, claims: Iterable[Adaptation]) -> list[Finding]:
    """Mark the losses that a commit message calls adaptations. Nothing vouches for it, so they still block."""
    covered = _covered([finding for finding in findings if finding.blocks], tree, claims)
    return [replace(each, status=Status.CLAIMED) if each.id in covered else each for each in findings]


def _covered(findings: Iterable[Finding], tree: Tree, adaptations: Iterable[Adaptation]) -> set[str]:
    """The ids of the losses that are adaptations. Each confirmed line answers for only one lost line."""
    credit: dict[tuple[str, Side | None], Counter[str]] = defaultdict(Counter)
    for adaptation in dict.fromkeys(adaptations):
        if adaptation.stands_in(tree.read(adaptation.file) or b""):
            credit[adaptation.file, adaptation.side].update(adaptation.lines)
    covered = set()
    for finding in findings:
        if finding.is_loss and (left := credit.get((finding.file, finding.side))):
            owed = Counter(map(name_of, tally(finding.lines).elements()))
            if owed and owed <= left:
                left.subtract(owed)
                covered.add(finding.id)
    return covered
