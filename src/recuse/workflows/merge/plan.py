"""The plan of a merge: how many files of each kind there are, and which need whose attention."""

from collections import Counter, defaultdict

from recuse.core.decisions import Source
from recuse.core.findings import Finding, Severity
from recuse.core.model_log import Ending
from recuse.core.report import Attention, Report
from recuse.core.sides import Side
from recuse.ledger.whole_files import changers
from recuse.merging.result import MergeResult

_KINDS = ("unchanged", "upstream_only", "fork_only", "both", "added", "deleted", "renamed")
_ONLY = {Side.OURS: "fork_only", Side.THEIRS: "upstream_only"}
_WEIGHTS = {Severity.CRITICAL: 1000, Severity.HIGH: 20, Severity.MEDIUM: 2, Severity.LOW: 1}
_REPEATED = 10_000  # an earlier merge lost something here
_LARGE = 200  # one huge conflict must not outrank every other file


def count_files(merge: MergeResult) -> dict[str, int]:
    """The number of files of each kind. The first four add up to all, and the rest say how some changed."""
    counts = Counter(unchanged=len(merge.inputs.base))
    for file in merge.files:
        if sides := changers(file):
            counts["both" if len(sides) == 2 else _ONLY[sides[0]]] += 1
            if file.paths.base is None:
                counts["added"] += 1
            else:
                counts["unchanged"] -= 1
                counts["deleted"] += None in file.paths
                counts["renamed"] += len(set(file.paths) - {None}) > 1
    return {kind: counts[kind] for kind in _KINDS}


def attention(merge: MergeResult, report: Report) -> list[Attention]:
    """The plan, riskiest first: what waits for a person, then what rules settled, then what git merged."""
    blocking: dict[str, list[Finding]] = defaultdict(list)
    for finding in report.blocking:
        blocking[finding.file].append(finding)
    settled = Counter(decision.file for decision in report.decisions if not decision.by_person)
    by_models = {decision.file for decision in report.decisions if decision.source is Source.AUTO_EXECUTOR}
    decided = {decision.file for decision in report.decisions if decision.by_person}
    waiting = {hearing.file for hearing in report.hearings if hearing.ending is Ending.UNFINISHED}
    rows = [
        Attention(path, _risk(findings), _summary(findings), "models" if path in waiting else "person")
        for path, findings in blocking.items()
    ]
    for path in settled.keys() - blocking.keys() - decided:
        by = "models" if path in by_models else "rules"
        rows.append(Attention(path, min(1 + settled[path], 19), f"{settled[path]} settled by {by}", by))
    rows += [Attention(path, 1, "decided", "person") for path in decided - blocking.keys()]
    named = {row.file for row in rows}
    rows += [
        Attention(file.path, 1, "both sides changed it, in different places", "git")
        for file in merge.files
        if not file.is_copied and len(changers(file)) == 2 and file.path not in named
    ]
    return sorted(rows, key=lambda row: (-row.risk, row.file))


def _risk(findings: list[Finding]) -> int:
    return sum(map(_weight, findings)) + _REPEATED * max(finding.lost_before for finding in findings)


def _weight(finding: Finding) -> int:
    """A finding's share of its file's risk: more if git would let it through, and half with a suggestion."""
    weight = _WEIGHTS[finding.severity] + (_LARGE if finding.lost_before else min(finding.risk, _LARGE))
    if not finding.is_conflict:
        weight += _LARGE
    return weight // 2 if finding.suggestion else weight


def _summary(findings: list[Finding]) -> str:
    if len(findings) == 1:
        return findings[0].title
    rules = Counter(finding.rule for finding in findings)
    suggested = sum(finding.suggestion is not None for finding in findings)
    parts = [f"{rule} x{count}" for rule, count in rules.most_common()]
    return ", ".join(parts) + (f" ({suggested} with a suggestion)" if suggested else "")
