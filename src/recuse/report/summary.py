"""The sentences that every format for people opens with."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from recuse.core.decisions import Source
from recuse.core.findings import Finding, Status
from recuse.core.report import Report
from recuse.core.work import APPROVAL
from recuse.report.models import usage

_NAMED = 3
_FILES = (
    "{unchanged:,} unchanged, {upstream_only:,} upstream only, {fork_only:,} fork only, "
    "{both:,} changed by both; {added:,} added, {deleted:,} deleted, {renamed:,} renamed"
)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def verdict(report: Report) -> str:
    blocking = report.blocking
    if pending := report.stats.get("pending"):
        return f"INCOMPLETE: paused for the answers to {counted(len(pending), 'request')}."
    if report.failed:
        return f"INCOMPLETE: {counted(len(report.failed), 'step')} did not finish."
    if report.stats.get("dry_run"):
        return "DRY RUN: no model has read anything."
    if not blocking:
        waived = sum(finding.status is Status.WAIVED for finding in report.findings)
        return f"APPROVE: nothing blocks{f', with {waived:,} waived by a person' if waived else ''}."
    if all(finding.rule == APPROVAL for finding in blocking):
        return "WAITING: a person must approve."
    files = counted(len({finding.file for finding in blocking}), "file")
    return f"CHANGES REQUESTED: {counted(len(blocking), 'finding')} in {files} ({by_rule(blocking)})."


def by_rule(findings: list[Finding]) -> str:
    return ", ".join(f"{count:,} {rule}" for rule, count in Counter(f.rule for f in findings).most_common())


def tags(finding: Finding) -> list[str]:
    """The words that qualify a finding."""
    status = [finding.status.value] * (finding.status is not Status.OPEN)
    return [
        *finding.labels,
        *status,
        *([finding.severity.value, *finding.dimensions] if finding.claims else ()),
    ]


def arguments(finding: Finding) -> Iterator[str]:
    """What models said besides the title and the proof."""
    for number, claim in enumerate(finding.claims):
        if number:
            heard = "" if claim.status is Status.OPEN else f", {claim.status}"
            yield f"Also ({claim.severity}{heard}): {claim.title}"
        if claim.reasoning:
            yield f"{'  ' * bool(number)}Verifier: {claim.reasoning}"
        if claim.fix and not number and not finding.suggestion:
            yield f"Fix: {claim.fix}"


def _of_review(report: Report) -> Iterator[tuple[str, str]]:
    stats = report.stats
    names = ", ".join(stats["dimension_names"])
    yield "Dimensions", f"{stats['dimensions']} ({names}), {stats['failed']} failed"
    yield "Findings", _counts(stats, "raw", "unique", "confirmed", "unverified", "uncertain", "refuted")
    if triggers := stats["triggers"]:
        causes = [f"{path} ({'; '.join(found[:_NAMED])})" for path, found in triggers.items()]
        yield "Security", f"triggered by {_some(causes)}"
    if report.coverage:
        hunks = {(row.file, row.line) for row in report.coverage}
        read = hunks - {(row.file, row.line) for row in report.coverage if not row.calls}
        yield "Read", f"{len(read):,} of {counted(len(hunks), 'hunk')}, by each dimension that applies"


def _of_sweep(stats: dict[str, Any]) -> Iterator[tuple[str, str]]:
    scope = stats["scope"]
    unchanged = f", {scope['unchanged']:,} unchanged since the last sweep" * bool(scope["unchanged"])
    yield "Scope", f"{counted(scope['to_read'], 'file')} to read{unchanged}"
    if stats["rounds"]:
        curve = ", ".join(map(str, stats["new_by_round"]))
        yield (
            "Rounds",
            f"{stats['rounds']}, {'not ' * (not stats['converged'])}converged; new in each: {curve}",
        )
    if "fixed" in stats:
        yield "Candidates", _counts(stats, "raw", "unique", "FAIL", "INCONCLUSIVE", "PASS")
        yield "Defects", _counts(stats, "new", "still open", "fixed")


def _counts(stats: dict[str, Any], *names: str) -> str:
    return ", ".join(f"{stats[name.lower().replace(' ', '_')]:,} {name}" for name in names)


def _some(names: list[str]) -> str:
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else "")


def facts(report: Report) -> list[tuple[str, str]]:
    """Labelled lines on the files, the edits, the decisions, and what was not checked."""
    rows: list[tuple[str, str]] = []
    rows += _of_review(report) if "triggers" in report.stats else ()
    rows += _of_sweep(report.stats) if "scope" in report.stats else ()
    if files := report.stats.get("files"):
        rows.append(("Files", _FILES.format(**files)))
    for side, outcomes in report.stats.get("edits", {}).items():
        parts = [
            f"more in {counted(count, 'file')} in conflict" if outcome == "open" else f"{count:,} {outcome}"
            for outcome, count in outcomes.items()
            if count
        ]
        rows.append(("Our edits" if side == "ours" else "Their edits", ", ".join(parts) or "none"))
    if gates := report.stats.get("gates"):
        rows.append(("Gates", ", ".join(f"{name} {outcome}" for name, outcome in gates.items())))
    if used := report.stats.get("models"):
        rows.append(("Models", usage(used)))
    if work := report.stats.get("workload"):
        rows.append(("Workload", f"{usage(work)}; estimated"))
    if report.decisions:
        kinds_of = Counter(
            f"{each.choice} by {each.who}{' (scripted)' * each.scripted}"
            if each.by_person
            else f"settled by {'models' if each.source is Source.AUTO_EXECUTOR else 'rule'}"
            for each in report.decisions
        )
        rows.append(("Decisions", ", ".join(f"{count:,} {kind}" for kind, count in kinds_of.most_common())))
    if suggested := Counter(finding.suggestion.rule for finding in report.blocking if finding.suggestion):
        rows.append(
            ("Suggestions", ", ".join(f"{count:,} {rule}" for rule, count in suggested.most_common()))
        )
    reasons: dict[str, list[str]] = defaultdict(list)
    for item in dict.fromkeys(report.unchecked):
        reasons[item.reason] += [item.file] if item.file else []
    for reason, paths in reasons.items():
        rows.append(("Not checked", f"{reason}: {_some(paths)}" if paths else reason))
    return rows
