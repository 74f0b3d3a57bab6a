"""Run a check of names while conflicts are open, and keep what their answers cannot change.

The check runs once with our text in every conflict and once with theirs. A name that is missing, or is there
twice, both times is so with any mix of the two.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from recuse.core.findings import Finding
from recuse.core.report import Unchecked
from recuse.core.sides import Side
from recuse.merging.assumed_answers import answered
from recuse.merging.result import MergeResult

NameCheck = Callable[[MergeResult, Collection[str] | None], Iterable[Finding | Unchecked]]
"""Given some paths, it may leave out the findings in any others."""


def around_conflicts(check: NameCheck, merge: MergeResult) -> list[Finding | Unchecked]:
    """What the check finds whichever side the conflicts take, at the lines of the text with markers."""
    ours = answered(merge, Side.OURS)
    found = list(check(ours, None))
    findings = [each for each in found if isinstance(each, Finding)]
    if not merge.conflicts or not findings:
        return found
    again = check(answered(merge, Side.THEIRS), {each.file for each in findings})
    same = {(each.id, each.cause, each.severity) for each in again if isinstance(each, Finding)}
    certain = (each for each in findings if (each.id, each.cause, each.severity) in same)
    return [
        *(replace(each, line=ours.marked_line(each.file, each.line - 1) + 1) for each in certain),
        *(each for each in found if isinstance(each, Unchecked)),
    ]
