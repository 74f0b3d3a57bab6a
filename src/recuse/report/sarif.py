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
_DESCRIPTIONS = {
    "conflict": "A conflict is still open.",
    "lost": "An edit of one side is not in the result.",
    "resurrected": "Code that one side deleted is back.",
    "elided": "Code that both sides have is gone.",
    "doubled": "The result has both sides' versions of one statement.",
    "interface": "Code uses a name or a signature that has changed.",
    "duplicate": "A definition or a key is there twice.",
    "syntax": "There is a new syntax error.",
    "gate": "A build or test command has a new failure.",
    "incomplete": "A step of the run did not finish, so it cannot approve.",
}
_HELP = "Fix the code. If it is meant, run the same Recuse command in a clone, and accept it with `recuse decide`."


def render(report: Report, everything: bool = False) -> str:
    results = [
        _result(finding) for finding in listed(report) if not finding.is_cleared
    ]  # it ignores suppressions
    notices = [("error", str(failure)) for failure in report.failed]
    notices += [("note", note) for note in summary.fact_lines(report) + report.notes]
    sizes = accumulate(len(json.dumps(result)) for result in results[:_MOST_RESULTS])
    room = len(results) if everything else sum(size <= _MOST_BYTES for size in sizes)
    if room < len(results):
        notices.append(("warning", f"{len(results) - room:,} more results are left out; --all has them."))
    rules = list(map(_rule, sorted({result["ruleId"] for result in results})))
    invocation = {
        "executionSuccessful": True,  # else GitHub drops the file, and with it the results that say what failed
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


def _rule(id: str) -> dict[str, Any]:
    description = {"text": _DESCRIPTIONS.get(id, f"A finding of Recuse's rule `{id}`.")}
    return {
        "id": id,
        "shortDescription": description,
        "fullDescription": description,
        "help": {"text": _HELP},
    }


def _result(finding: Finding) -> dict[str, Any]:
    file = {"uri": quote(os.fsencode(finding.file)), "uriBaseId": "%SRCROOT%"}
    result = {
        "ruleId": finding.rule,
        "level": level(finding),
        "message": _text(message(finding)),
        "locations": [
            {"physicalLocation": {"artifactLocation": file, "region": {"startLine": finding.line}}}
        ],
        "partialFingerprints": {"recuse/v1": finding.id, "primaryLocationLineHash": f"{finding.id}:1"},
        "properties": {"severity": finding.severity, "status": finding.status, "cause": finding.cause_id},
    }
    if finding.suggestion and (lines := finding.replaced):
        region = {"startLine": lines.start, "startColumn": 1, "endLine": lines.stop, "endColumn": 1}
        replacement = {"deletedRegion": region, "insertedContent": {"text": finding.suggestion.text}}
        result["fixes"] = [{"artifactChanges": [{"artifactLocation": file, "replacements": [replacement]}]}]
    return result


def _text(text: str) -> dict[str, str]:
    """A SARIF message, with escapes for braces, which mark a placeholder, and for `[text](target)`, a link."""
    return {"text": printable(text).replace("{", "{{").replace("}", "}}").replace("](", "] (")}
