"""Tell the losses that come of mending a broken use, or of porting an edit, from all others."""

from collections.abc import Sequence
from dataclasses import replace

from recuse.core.conflicts import Conflict
from recuse.core.findings import REPAIR, Finding, fingerprint
from recuse.syntax.tokens import has_word, words

_MENDABLE = ("interface", "reference", "stranded", "version")  # rules whose repair changes a line of a side


def mark_repairs(
    findings: list[Finding], earlier: list[Finding], closed: Sequence[Conflict]
) -> list[Finding]:
    """The findings, with such losses labelled, and with one cause for the repairs of one fault.

    `earlier` are those from before the latest change. A use that is still broken keeps a cause apart from
    the repairs, so that confirming these does not accept it.
    """
    standing, known = {each.id for each in findings}, {each.id for each in earlier}
    mended = [each for each in earlier if each.rule in _MENDABLE and each.id not in standing]
    failures = (each for each in earlier if each.rule == "gate" and each.id not in standing)
    mended += [replace(each, lines=(each.evidence.encode(),)) for each in failures]
    causes = {each.id: each.cause for each in earlier if REPAIR in each.labels}
    for loss in (each for each in findings if each.is_loss and each.id not in known):
        if lines := worded_lines(loss):
            if faults := _mended_by(loss, lines, mended):
                causes[loss.id] = fingerprint(REPAIR, faults[0].cause_id)
            elif source := next((each for each in closed if _is_port(loss, lines, each)), None):
                causes[loss.id] = cause_of_edit(source)
    return [
        replace(each, labels=(*each.labels, REPAIR), cause=causes[each.id]) if each.id in causes else each
        for each in findings
    ]


def cause_of_edit(conflict: Conflict) -> str:
    """The cause of all that a hand edit to the conflict leaves out."""
    return fingerprint("edit", conflict.id)


def worded_lines(finding: Finding) -> set[bytes]:
    return {line.strip() for line in finding.lines if has_word(line)}


def is_loss_in(loss: Finding, conflict: Conflict) -> bool:
    return share_in(loss, conflict) > 0


def share_in(loss: Finding, conflict: Conflict) -> float:
    """The share of the lost lines that the conflict holds. One over a whole file holds all."""
    if not (loss.is_loss and loss.side) or loss.file not in (conflict.path, *conflict.related):
        return 0
    if not conflict.region:
        return 1
    held = set(map(bytes.strip, (conflict.region.base + b"\n" + conflict.region[loss.side]).split(b"\n")))
    lines = worded_lines(loss) or set(map(bytes.strip, loss.lines))
    return len(lines & held) / (len(lines) or 1)


def _mended_by(loss: Finding, lines: set[bytes], mended: list[Finding]) -> list[Finding]:
    """The faults that account for its every line: each was at fault, or is back and has a name that was missing."""
    faults, left = [], set(lines)
    for fault in mended:
        if fault.file == loss.file or fault.rule == "stranded":
            names = words(fault.names) if loss.rule == "resurrected" else set()
            own = (lines & worded_lines(fault)) | {line for line in lines if names & words([line])}
            faults += [fault] if own else []
            left -= own
    return [] if left else faults


def _is_port(loss: Finding, lines: set[bytes], conflict: Conflict) -> bool:
    """Whether its side took these lines from the conflict to another file, and the other side had changed them."""
    if not (conflict.region and loss.side) or conflict.path == loss.file:
        return False
    held = conflict.region.map(lambda text: set(map(bytes.strip, text.split(b"\n"))))
    return lines <= held.base - held.ours - held.theirs
