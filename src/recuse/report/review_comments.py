"""Findings as Markdown in a review on GitHub. Whatever a model or the code says stays text."""

from recuse.core.findings import Claim, Finding, Status
from recuse.core.phrases import clipped
from recuse.core.report import Report
from recuse.report import summary
from recuse.report.markdown import escaped, fenced
from recuse.report.text import printable

# Together these keep any one text far below GitHub's 65,536 characters.
_PROSE = 1000
_CODE = 4000
_ITEMS = 5


def opening(report: Report) -> str:
    """The review's first lines: the verdict and its limits.

    A failed step is only named, since its error may quote this machine's paths and settings.
    """
    rows = report.notes + summary.fact_lines(report)
    if report.failed:
        rows.insert(0, f"Did not finish: {', '.join(failure.step for failure in report.failed)}")
    listing = "".join(f"\n- {_prose(row)}" for row in rows[: 3 * _ITEMS])
    return f"**Recuse: {_prose(summary.verdict(report))}**\n{listing}"


def comment(finding: Finding, is_inline: bool, can_suggest: bool = False) -> str:
    tags = ", ".join(dict.fromkeys([finding.severity, *summary.tags(finding)]))
    place = "" if is_inline else f" at {_prose(finding.file)}:{finding.line}"
    parts = [f"**{_prose(tags)}** {_prose(finding.rule)}{place} `{finding.id[:8]}`"]
    own = Claim(title=finding.title, severity=finding.severity, proof=finding.proof)
    standing = [claim for claim in finding.claims if claim.status is not Status.REFUTED] or [own]
    for number, claim in enumerate(standing[:_ITEMS]):
        code = fenced(finding.evidence[:_CODE]) if finding.evidence and not number else ""
        parts += [_prose(claim.title), code, _prose(claim.proof), claim.fix and f"Fix: {_prose(claim.fix)}"]
    if finding.suggestion:
        text = finding.suggestion.text.replace("\r\n", "\n")
        is_exact = can_suggest and text == printable(text[:_CODE])  # one click commits what is shown
        parts.append(fenced(text[:_CODE], "suggestion" if is_exact else "text"))
    return "\n\n".join(filter(None, parts))


def _prose(text: str) -> str:
    return escaped(clipped(printable(text), _PROSE))
