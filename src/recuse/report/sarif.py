"""SARIF 2.1.0, as GitHub's code scanning and editors read it."""

import json
import os
from itertools import accumulate
from typing import Any
from urllib.parse import quote

from recuse.core.findings import Finding
from recuse.core.report import Report
from recuse.report import summary
from recuse.report.diagnostics import level, listed, message
from recuse.report.text import printable

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_MOST_RESULTS = 25_000  # GitHub refuses a file with more, or of more than 10 MB
_MOST_BYTES = 9_000_000


def render(report: Report, everything: bool = False) -> str:
    results = [_result(finding) for finding in listed(report)]
    notices = [("error", str(failure)) for failure in report.failed]
    notices += [("note", note) for note in summary.fact_lines(report) + report.notes]
    sizes = accumulate(len(json.dumps(result)) for result in results[:_MOST_RESULTS])
    room = len(results) if everything else sum(size <= _MOST_BYTES for size in sizes)
    if room < len(results):
        notices.append(("warning", f"{len(results) - room:,} more results are left out; --all has them."))
    rules = [{"id": rule} for rule in sorted({result["ruleId"] for result in results})]
    invocation = {
        "executionSuccessful": not report.failed,
        "exitCode": report.exit_status,
        "toolExecutionNotifications": [{"level": kind, "message": _text(text)} for kind, text in notices],
    }
    run = {
        "tool": {"driver": {"name": "Recuse", "rules": rules}},
        "invocations": [invocation],
        "results": results[:room],
        "properties": {"verdict": report.verdict, "incomplete": bool(report.failed)},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"


def _result(finding: Finding) -> dict[str, Any]:
    file = {"uri": quote(os.fsencode(finding.file)), "uriBaseId": "%SRCROOT%"}
    result = {
        "ruleId": finding.rule,
        "level": level(finding),
        "message": _text(message(finding)),
        "locations": [
            {"physicalLocation": {"artifactLocation": file, "region": {"startLine": finding.line}}}
        ],
        "partialFingerprints": {"recuse/v1": finding.id},
        "properties": {"severity": finding.severity, "status": finding.status, "cause": finding.cause_id},
    }
    if finding.is_cleared:
        result["suppressions"] = [{"kind": "external", "justification": finding.status}]
    if finding.suggestion and (lines := finding.replaced):
        region = {"startLine": lines.start, "startColumn": 1, "endLine": lines.stop, "endColumn": 1}
        replacement = {"deletedRegion": region, "insertedContent": {"text": finding.suggestion.text}}
        result["fixes"] = [{"artifactChanges": [{"artifactLocation": file, "replacements": [replacement]}]}]
    return result


def _text(text: str) -> dict[str, str]:
    """A SARIF message, with escapes for braces, which mark a placeholder, and for `[text](target)`, a link."""
    return {"text": printable(text).replace("{", "{{").replace("}", "}}").replace("](", "] (")}
