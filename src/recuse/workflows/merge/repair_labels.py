"""Tell the losses that come of mending a broken use from all others. They still take a person's word."""

from dataclasses import replace

from recuse.core.findings import REPAIR, Finding
from recuse.syntax.tokens import has_word, words


def mark_repairs(findings: list[Finding], earlier: list[Finding]) -> list[Finding]:
    """The findings, with such losses labelled. `earlier` are those from before the latest change."""
    standing = {finding.id for finding in findings}
    mended = [each for each in earlier if each.rule == "interface" and each.id not in standing]
    labelled = {each.id for each in earlier if REPAIR in each.labels}
    new = standing.difference(each.id for each in earlier)
    return [
        replace(each, labels=(*each.labels, REPAIR))
        if each.id in labelled or (each.id in new and each.is_loss and _comes_of(each, mended))
        else each
        for each in findings
    ]


def _comes_of(loss: Finding, mended: list[Finding]) -> bool:
    """Whether each of its lines was a broken use, or is back and has the name that was missing."""
    here = [each for each in mended if each.file == loss.file]
    broken = {line.strip() for each in here for line in each.lines}
    names = words(name for each in here for name in each.names) if loss.rule == "resurrected" else set()
    lines = [line.strip() for line in loss.lines if has_word(line)]
    return bool(lines) and all(line in broken or not names.isdisjoint(words([line])) for line in lines)
