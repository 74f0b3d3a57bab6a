"""The sentences that every format for people opens with."""

from collections import Counter, defaultdict

from recuse.core.decisions import Source
from recuse.core.findings import Finding, Status
from recuse.core.report import Report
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
    if report.failed:
        return f"INCOMPLETE: {counted(len(report.failed), 'step')} did not finish."
    if not blocking:
        waived = sum(finding.status is Status.WAIVED for finding in report.findings)
        return f"APPROVE: nothing blocks{f', with {waived:,} waived by a person' if waived else ''}."
    files = counted(len({finding.file for finding in blocking}), "file")
    return f"CHANGES REQUESTED: {counted(len(blocking), 'finding')} in {files} ({by_rule(blocking)})."


def by_rule(findings: list[Finding]) -> str:
    return ", ".join(f"{count:,} {rule}" for rule, count in Counter(f.rule for f in findings).most_common())


def facts(report: Report) -> list[tuple[str, str]]:
    """Labelled lines on the files, the edits, the decisions, and what was not checked."""
    rows = []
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
        rows.append(("Workload", f"{usage(work)}; estimated, if nothing is disputed"))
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
        more = f" and {len(paths) - _NAMED:,} more" if len(paths) > _NAMED else ""
        rows.append(("Not checked", f"{reason}: {', '.join(paths[:_NAMED])}{more}" if paths else reason))
    return rows
