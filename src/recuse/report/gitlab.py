"""GitLab's code quality report."""

import json

from recuse.core.findings import Finding, Severity
from recuse.core.report import Report
from recuse.report.diagnostics import level, listed, message
from recuse.report.text import printable

_SEVERITIES = {"error": "critical", "warning": "minor", "note": "info"}


def render(report: Report, everything: bool = True) -> str:
    items = [
        {
            "description": message(finding),
            "check_name": finding.rule,
            "fingerprint": finding.id,
            "severity": _severity(finding),
            "location": {"path": printable(finding.file), "lines": {"begin": finding.line}},
        }
        for finding in listed(report)
    ]
    return json.dumps(items) + "\n"


def _severity(finding: Finding) -> str:
    is_worst = finding.blocks and finding.severity is Severity.CRITICAL
    return "blocker" if is_worst else _SEVERITIES[level(finding)]
