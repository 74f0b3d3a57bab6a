"""Tell what a sweep found, beside what earlier ones did, and what it may have missed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from recuse.core.findings import Finding, Status
from recuse.court.sightings import Sighting
from recuse.report.summary import counted
from recuse.workflows.sweep.records import Bug

RESULTS = {
    Status.CONFIRMED: "FAIL",
    Status.REFUTED: "PASS",
    Status.UNCERTAIN: "INCONCLUSIVE",
    Status.UNVERIFIED: "INCONCLUSIVE",
}
NEW, STILL_OPEN = "new", "still open"


def compared(
    run: str,
    earlier: Sequence[tuple[Bug, Sighting | None]],
    found: Sequence[tuple[Sequence[Sighting], Finding]],
) -> list[Bug]:
    """The records of the files that were read. An earlier defect is fixed if its code is gone, or now refuted."""
    bugs: list[Bug] = []
    standing: set[Bug] = set()
    for place, finding in found:
        known = [bug for bug, sighting in earlier if sighting in place and bug.finding.blocks]
        defect = next(each.defect for each in place if each.defect.title == finding.title)
        bugs.append(Bug(finding, defect, known[0].found if known else run))
        standing.update(known if finding.blocks else ())
    gone = (bug for bug, _ in earlier if bug.finding.blocks and bug not in standing)
    return bugs + [replace(bug, fixed=run) for bug in gone]


def labelled(bug: Bug, run: str) -> Finding:
    finding = bug.finding
    age = [NEW if bug.found == run else STILL_OPEN] * finding.blocks
    return replace(finding, labels=(RESULTS[finding.status], *age, *finding.labels))


def counts(findings: Sequence[Finding]) -> dict[str, int]:
    labels = Counter(label for finding in findings for label in finding.labels)
    return {name.lower().replace(" ", "_"): labels[name] for name in (*RESULTS.values(), NEW, STILL_OPEN)}


def outlook(remaining: int | None, rounds: int, defects: int) -> str:
    """No wording here may read as an all-clear."""
    if remaining:
        return f"There are probably at least {remaining:,} more, going by how many only one round saw."
    if remaining == 0:
        return (
            "The rounds overlap too much to point to more. They can share a blind spot, so more may remain."
        )
    if not defects:
        return f"No defect was found in {counted(rounds, 'round')}. That does not show that there is none."
    return "Rounds or findings are too few to estimate how many remain."
