"""The report for a pull request."""

import re

from recuse.core.findings import Status
from recuse.core.report import Report
from recuse.report import summary
from recuse.report.text import describe, printable

_SHOWN = 25  # of each kind, which keeps the text within what forges accept


def render(report: Report, everything: bool = False) -> str:
    parts = [f"## {escaped(report.title)}", f"**{escaped(summary.verdict(report))}**"]
    rows = [f"{label}: {text}" for label, text in summary.facts(report)] + report.notes
    rows += [f"Failed: {failure.step}: {failure.error}" for failure in report.failed]
    parts.append("\n".join(f"- {escaped(row)}" for row in rows))
    waived = [finding for finding in report.advisory if finding.status is Status.WAIVED]
    advisory = [finding for finding in report.advisory if finding.status is not Status.WAIVED]
    for heading, findings in (("Blocking", report.blocking), ("Advisory", advisory), ("Waived", waived)):
        if findings:
            shown = findings if everything else findings[:_SHOWN]
            parts += [f"### {heading}", *(fenced(describe(finding, everything)) for finding in shown)]
            if len(shown) < len(findings):
                parts.append(f"And {len(findings) - len(shown):,} more.")
    return "\n\n".join(filter(None, parts)) + "\n"


def fenced(code: str, language: str = "text") -> str:
    text = printable(code.removesuffix("\n") + "\n" if code else "")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}{fence}"


def escaped(text: str) -> str:
    """Forges find mentions and references after rendering, so a backslash is not enough: a word joiner is."""
    plain = re.sub(r"[\\`*_\[\]<>&|~#@!$]", r"\\\g<0>", " ".join(printable(text).split()))
    return re.sub(r"[@#](?=\w)", "\\g<0>\u2060", plain)
