"""What the formats for CI systems share. They are read as lists, so a run's failures are items too."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from textwrap import dedent
from typing import Literal

from recuse.core.findings import Finding, Severity, fingerprint
from recuse.core.report import Report
from recuse.report import summary
from recuse.report.text import describe, printable

ROOT = "."


def listed(report: Report) -> Iterator[Finding]:
    """The failed steps and the findings, gravest first.

    Each has a place and its own id, or viewers would hide it.
    """
    failures = [
        Finding(
            id=fingerprint("incomplete", failure.step),
            rule="incomplete",
            title=f"The run is incomplete: {failure.step} did not finish.",
            severity=Severity.CRITICAL,
            file=ROOT,
            proof=failure.error,
        )
        for failure in report.failed
    ]
    seen: Counter[str] = Counter()
    for finding in (*failures, *report.blocking, *report.advisory):
        seen[finding.id] += 1
        own = finding.id if seen[finding.id] == 1 else f"{finding.id}-{seen[finding.id]}"
        yield replace(
            finding,
            id=own,
            file=finding.file_at_tip or finding.file or ROOT,
            line=max(finding.line_at_tip or finding.line, 1),
        )


def level(finding: Finding) -> Literal["error", "warning", "note"]:
    if finding.blocks:
        return "error"
    return "warning" if finding.severity is Severity.MEDIUM and not finding.is_cleared else "note"


def message(finding: Finding) -> str:
    """The description, without the place and the rule that these formats have fields for."""
    _, _, body = describe(replace(finding, file="", entity="")).partition("\n")
    facts = [
        finding.id[:8],
        *([f"cause {finding.cause[:8]}"] if finding.cause else []),
        *summary.tags(finding),
        *([f"merge {finding.merge[:7]}"] if finding.merge else []),
    ]
    return printable(f"{dedent(body)}[{', '.join(facts)}]")
