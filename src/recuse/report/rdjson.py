"""Reviewdog's diagnostic format."""

import json
from typing import Any

from recuse.core.findings import Finding
from recuse.core.report import Report
from recuse.report.diagnostics import level, listed, message
from recuse.report.text import printable

_SEVERITIES = {"error": "ERROR", "warning": "WARNING", "note": "INFO"}


def render(report: Report, everything: bool = True) -> str:
    diagnostics = [_diagnostic(finding) for finding in listed(report)]
    return json.dumps({"source": {"name": "Recuse"}, "diagnostics": diagnostics}) + "\n"


def _diagnostic(finding: Finding) -> dict[str, Any]:
    diagnostic: dict[str, Any] = {
        "message": message(finding),
        "location": {"path": printable(finding.file), "range": {"start": {"line": finding.line}}},
        "severity": _SEVERITIES[level(finding)],
        "code": {"value": finding.rule},
    }
    if finding.suggestion and (lines := finding.replaced):
        span = {"start": {"line": lines.start, "column": 1}, "end": {"line": lines.stop, "column": 1}}
        diagnostic["suggestions"] = [{"range": span, "text": finding.suggestion.text}]
    return diagnostic
