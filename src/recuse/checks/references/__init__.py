"""A new line of one side names a path, target, job, script or dependency that the other side removed.

A reference is at fault only if it leads somewhere in the parent that wrote it, and nowhere in the result.
"""

from collections.abc import Collection, Iterator
from functools import partial

from recuse.checks.around_conflicts import around_conflicts
from recuse.checks.references import names, paths
from recuse.checks.references.new_lines import BrokenReference, Line, added_lines, in_result
from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.memo import remembered
from recuse.core.report import Unchecked
from recuse.core.sides import Side
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergeResult


def check(merge: MergeResult) -> list[Finding | Unchecked]:
    if not any(_candidates(merge.inputs, side) for side in Side):
        return []
    return around_conflicts(_check, merge)


@remembered
def _candidates(inputs: MergeInputs, user: Side) -> dict[str, list[bytes]]:
    """By the side's path, its new lines that hold a name which the other side removed. Nothing is parsed for it."""
    tests = [test for each in (paths, names) if (test := each.line_filter(inputs, user.other))]
    found = {
        path: [line for line in lines if any(test(line) for test in tests)]
        for path, lines in (added_lines(inputs[user]) if tests else ())
    }
    return {path: lines for path, lines in found.items() if lines}


def _check(merge: MergeResult, only: Collection[str] | None) -> Iterator[Finding]:
    for user in Side:
        finders = [each.Finder(merge, user) for each in (paths, names)]
        for path, texts in _candidates(merge.inputs, user).items():
            file = merge.file_at(user, path)
            if only is None or file.path in only:
                faults: dict[tuple[str, bytes], dict[Line, BrokenReference]] = {}
                for line in in_result(merge, user, file, set(texts)):
                    for fault in (each for finder in finders for each in finder.broken(line)):
                        faults.setdefault((fault.removal.noun, fault.name), {})[line] = fault
                yield from map(partial(_finding, merge.inputs, user), faults.values())


def _finding(inputs: MergeInputs, user: Side, faults: dict[Line, BrokenReference]) -> Finding:
    """One finding for the lines of a file that name one thing."""
    first = max(faults, key=lambda line: faults[line].is_sure)
    name, removal, is_sure = faults[first]
    lines = tuple(line.text for line in faults)
    written = inputs[user].blame([first.own_path], lines) or inputs[user].sole_author([first.own_path])
    return Finding(
        id=fingerprint("reference", first.path, removal.noun, name, *map(bytes.strip, lines)),
        cause=fingerprint("removal", user.other, removal.noun, *removal.key),
        rule="reference",
        title=f"{user.whose.capitalize()} new line names the {removal.noun} `{name.decode(errors='replace')}`, "
        f"which {user.other.whose} side {removal.verb}.",
        severity=Severity.HIGH if is_sure else Severity.MEDIUM,
        file=first.path,
        line=first.number + 1,
        entity=first.document.entity_name(first.number),
        evidence=quote(lines),
        proof=removal.proof,
        commits=written + removal.commits,
        side=user,
        lines=lines,
        names=(name,),
    )
