"""Run a check of names while conflicts are open, and keep what their answers cannot change.

The check runs once with our text in every conflict and once with theirs. A name that is missing, or is there
twice, both times is so with any mix of the two. A conflict with a suggestion takes that both times, and a finding
that rests on it says so.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from recuse.core.findings import Finding
from recuse.core.report import Unchecked
from recuse.core.sides import Side
from recuse.merging.assumed_answers import answered, suggestion_in_place
from recuse.merging.result import MergeResult

NameCheck = Callable[[MergeResult, Collection[str] | None], Iterable[Finding | Unchecked]]
"""Given some paths, it may leave out the findings in any others."""

_IF_SUGGESTED = "This holds once the suggestions for the open conflicts are taken."


def around_conflicts(check: NameCheck, merge: MergeResult) -> list[Finding | Unchecked]:
    """What the check finds whichever side the conflicts take, at the lines of the text with markers."""
    first = answered(merge, Side.OURS)
    found = list(check(first, None))
    if not merge.conflicts:
        return found
    findings = _again(check, merge, [it for it in found if isinstance(it, Finding)], Side.THEIRS, True)
    certain = findings
    for side in Side if any(map(suggestion_in_place, merge.conflicts)) else ():
        certain = _again(check, merge, certain, side, False)
    return [
        *(
            replace(
                each,
                line=first.marked_line(each.file, each.line - 1) + 1,
                proof=each.proof if each in certain else f"{each.proof}\n{_IF_SUGGESTED}",
            )
            for each in findings
        ),
        *(it for it in found if isinstance(it, Unchecked)),
    ]


def _again(
    check: NameCheck, merge: MergeResult, findings: list[Finding], side: Side, as_suggested: bool
) -> list[Finding]:
    """Those of the findings that the check also makes with these answers."""
    paths = {each.file for each in findings}
    found = check(answered(merge, side, as_suggested), paths) if findings else ()
    same = {(each.id, each.cause, each.severity) for each in found if isinstance(each, Finding)}
    return [each for each in findings if (each.id, each.cause, each.severity) in same]
