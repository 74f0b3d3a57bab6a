"""What an agent is shown. Every result is bounded, whatever the size of the run."""

import json
from typing import Any

from mcp.types import CallToolResult, TextContent

from recuse.core.errors import BadInput
from recuse.core.findings import Finding
from recuse.core.fork_patches import ForkPatch
from recuse.core.phrases import at_most, clipped
from recuse.core.report import Kind, Report
from recuse.report import patch_list, summary
from recuse.report.text import describe, printable

PAGE = 10  # findings, and items of any other list
_TEXT = 1500  # characters of one text in a result
_LONG_TEXT = 40_000  # characters of a request or a whole finding in one call

_NEXT = {
    "passed": "Nothing blocks.",
    "unchecked": "Nothing was checked, so this is no approval.",
    "blocked": "Not approved. Fix what you can, and check again. Show the rest, and any gate, to the person, "
    "who alone can run `recuse decide`.",
    "waiting": "Not finished. Call `requests`, have each role answered in a fresh context, and then call `resume` "
    "(for an audit or a sync, that again).",
    "failed": "Recuse did not finish. Report that as a failure. Do not do the job by hand and call it approved.",
}


def of_report(number: int, report: Report) -> CallToolResult:
    state = _state(report)
    facts = patch_list.overview(report) if report.kind is Kind.PATCHES else summary.fact_lines(report)
    opening = {
        "state": state,
        "verdict": report.verdict,
        "incomplete": bool(report.failed),
        "built": report.built,
        "title": report.title,
        "summary": summary.verdict(report) if report.stats else report.title,
        "next": _NEXT[state],
        "next_steps": report.next_steps,
        "failed": list(map(str, report.failed)),
        "notes": facts + report.notes,
        "run": report.run or None,
        "report": number,
    }
    stats = {name: value for name, value in report.stats.items() if isinstance(value, int | float)}
    return result(_bounded(opening) | {"stats": stats} | page(report, 0), is_error=state == "failed")


def page(report: Report, offset: int) -> dict[str, Any]:
    """One page of the report's findings, with those that block first."""
    findings = [*report.blocking, *report.advisory]
    shown = findings[offset : offset + PAGE]
    patches = [each for members in patch_list.by_status(report).values() for each in members]
    listed = {"patches": list(map(_patch, patches[offset : offset + PAGE]))} if patches else {}
    return listed | {
        "blocking": [_brief(finding) for finding in shown if finding.blocks],
        "advisory": [_brief(finding) for finding in shown if not finding.blocks],
        "total": {"blocking": len(report.blocking), "advisory": len(report.advisory)},
        "questions": len(report.causes),
        "next_offset": offset + PAGE if offset + PAGE < max(len(findings), len(patches)) else None,
    }


def result(content: dict[str, Any], is_error: bool = False) -> CallToolResult:
    text = TextContent(type="text", text=json.dumps(content, ensure_ascii=False))
    return CallToolResult(content=[text], structured_content=content, is_error=is_error)


def long_text(text: str, offset: int) -> CallToolResult:
    """One page of a text, verbatim, since a model must quote it."""
    if offset >= len(text):
        raise BadInput(f"The text has only {len(text)} characters.")
    end = offset + _LONG_TEXT
    parts = [text[offset:end].encode(errors="replace").decode()]
    if end < len(text):
        parts.append(f"This is not all. Call again with offset={end}.")
    return CallToolResult(content=[TextContent(type="text", text=part) for part in parts])


def _state(report: Report) -> str:
    if report.failed:
        return "waiting" if report.pending else "failed"
    if report.verdict is None:
        return "unchecked"
    return "blocked" if report.blocking else "passed"


def _brief(finding: Finding) -> dict[str, Any]:
    fields = {name: getattr(finding, name) for name in ("id", "rule", "severity", "status", "file", "line")}
    _, _, body = describe(finding, everything=False).partition("\n")
    offered = {"choices": list(finding.choices)} if finding.choices else {}
    return _bounded(fields | offered | {"cause": finding.cause_id, "text": body.strip()})


def _patch(patch: ForkPatch) -> dict[str, Any]:
    names = ("commit", "subject", "status", "added", "removed", "conflicts")
    fields = {name: getattr(patch, name) for name in names}
    return _bounded(fields | {"files": list(patch.files), "remarks": list(patch_list.remarks(patch))})


def _bounded(fields: dict[str, Any]) -> dict[str, Any]:
    def cut(value: Any) -> Any:
        if isinstance(value, str):
            return clipped(printable(value), _TEXT, "... (cut)")
        if isinstance(value, list):
            return list(map(cut, at_most(PAGE, value, "... and {} more")))
        return value

    return {name: cut(value) for name, value in fields.items()}
