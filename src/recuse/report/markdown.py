"""The report for a pull request."""

import re

from recuse.core.findings import Finding, Status
from recuse.core.report import Report
from recuse.report import summary
from recuse.report.text import describe, printable

_SHOWN = 25  # of each kind, which keeps the text within what forges accept


def render(report: Report, everything: bool = False) -> str:
    parts = [f"## {_escaped(report.title)}", f"**{_escaped(summary.verdict(report))}**"]
    rows = [f"{label}: {text}" for label, text in summary.facts(report)] + report.notes
    rows += [f"Failed: {failure.step}: {failure.error}" for failure in report.failed]
    parts.append("\n".join(f"- {_escaped(row)}" for row in rows))
    waived = [finding for finding in report.advisory if finding.status is Status.WAIVED]
    advisory = [finding for finding in report.advisory if finding.status is not Status.WAIVED]
    for heading, findings in (("Blocking", report.blocking), ("Advisory", advisory), ("Waived", waived)):
        if findings:
            shown = findings if everything else findings[:_SHOWN]
            parts += [f"### {heading}", *(_fenced(finding, everything) for finding in shown)]
            if len(shown) < len(findings):
                parts.append(f"And {len(findings) - len(shown):,} more.")
    return "\n\n".join(filter(None, parts)) + "\n"


def _fenced(finding: Finding, everything: bool) -> str:
    text = printable(describe(finding, everything))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}{fence}"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|~#@!$]", r"\\\g<0>", " ".join(printable(text).split()))
