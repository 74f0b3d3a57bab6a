"""Judge a merge's findings at the tip of a range, where a later commit may have mended them."""

from collections.abc import Callable
from dataclasses import replace

from recuse.core.findings import Finding, Status
from recuse.core.report import Report
from recuse.merging.result import MergeResult
from recuse.syntax.tokens import has_word

_ABOUT_TEXT = ("lost", "resurrected", "elided")


def at_tip(
    merge: MergeResult, report: Report, tip: str, examine: Callable[[MergeResult], Report]
) -> list[Finding]:
    """The report's findings. Those of which the same checks find no trace in the tip's tree are mended."""
    later = examine(MergeResult(merge.inputs, merge.result.relative(tip)))
    if later.failed:
        return report.findings
    lines = {each.id: each.line for each in later.findings}

    def judged(finding: Finding) -> Finding:
        names = merge.inputs.names_of(finding.file)
        if finding.blocks and not any(_continues(finding, names, each) for each in later.findings):
            return replace(finding, status=Status.MENDED)
        return replace(finding, line_at_tip=lines.get(finding.id, 0))

    return list(map(judged, report.findings))


def _continues(finding: Finding, names: set[str], later: Finding) -> bool:
    """Whether the later finding may be the same fault. Its id changes with any edit to the code."""
    if later.id == finding.id or (later.rule == "unchecked" and later.file in names):
        return True
    if finding.rule not in _ABOUT_TEXT:
        is_there = (
            later.file in names or later.title == finding.title or set(later.names) & set(finding.names)
        )
        return later.rule == finding.rule and later.severity.is_grave and bool(is_there)
    if later.rule not in _ABOUT_TEXT or later.file not in names:
        return False
    own, others = ({line.strip() for line in each.lines if has_word(line)} for each in (finding, later))
    return not (own and others and own.isdisjoint(others))
