"""Judge a merge's findings at the tip of a range, where a later commit may have mended them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from recuse.core.findings import Finding, Status
from recuse.core.report import Report
from recuse.git.trees import Tree, renames
from recuse.merging.result import MergeResult
from recuse.syntax.tokens import has_word

_ABOUT_TEXT = ("lost", "resurrected", "elided")


def at_tip(
    merge: MergeResult, report: Report, tip: str, examine: Callable[[MergeResult], Report]
) -> list[Finding]:
    """The report's findings. Those of which the same checks find no trace in the tip's tree are mended.

    The checks know a file only by the names that the merge knew, so one that was renamed since gets its name back.
    """
    inputs, tree = merge.inputs, merge.result.relative(tip)
    renamed = {
        old: new for old, new in renames(merge.result, tree).items() if new not in inputs.names_of(old)
    }
    as_named_then = tree.changed(
        dict.fromkeys(renamed.values()) | {old: tree[new] for old, new in renamed.items()}
    )
    later = examine(MergeResult(inputs, as_named_then))
    if renamed:  # a use or a build can be broken under the new names alone
        real = examine(MergeResult(inputs, tree))
        later.add(*real.failed, *(each for each in real.findings if each.rule not in _ABOUT_TEXT))
    if later.failed:
        return report.findings
    lines = {each.id: each.line for each in later.findings}

    def judged(finding: Finding) -> Finding:
        names = inputs.names_of(finding.file)
        if (
            finding.blocks
            and not any(_continues(finding, names, each) for each in later.findings)
            and not _has_moved(finding, merge, as_named_then)
            and not _uses_renamed_file(finding, merge, as_named_then, renamed)
        ):
            return replace(finding, status=Status.MENDED)
        return replace(
            finding, file_at_tip=renamed.get(finding.file, ""), line_at_tip=lines.get(finding.id, 0)
        )

    return list(map(judged, report.findings))


def _has_moved(finding: Finding, merge: MergeResult, tip: Tree) -> bool:
    """Whether the code that should be gone went to another file, where neither side has it."""
    code, counts = _code(finding), merge.inputs.documents.line_counts
    if finding.rule != "resurrected" or not code:
        return False
    for path in tip.differing(merge.result) - {finding.file}:
        earlier = [counts(tree.get(path)) for tree in (merge.result, *merge.inputs.trees)]
        now = counts(tip.get(path))
        if all(now[line] > each[line] for line in code for each in earlier):
            return True
    return False


def _uses_renamed_file(finding: Finding, merge: MergeResult, tip: Tree, renamed: Iterable[str]) -> bool:
    """Whether a broken use is still there, and the checks lost sight of its declaration through a rename."""

    def has_names(tree: Tree, path: str) -> bool:
        return not set(finding.names).isdisjoint(re.findall(rb"\w+", tree.read(path) or b""))

    return has_names(tip, finding.file) and any(
        has_names(tree, path) for path in renamed if path != finding.file for tree in merge.inputs.trees
    )


def _code(finding: Finding) -> set[bytes]:
    return {line.strip() for line in finding.lines if has_word(line)}


def _continues(finding: Finding, names: set[str], later: Finding) -> bool:
    """Whether the later finding may be the same fault. Its id changes with any edit to the code."""
    if later.id == finding.id or (later.rule == "unchecked" and later.file in names):
        return True
    if finding.rule not in _ABOUT_TEXT:
        is_there = (
            later.file in names or later.title == finding.title or set(later.names) & set(finding.names)
        )
        return later.rule == finding.rule and later.severity.is_grave and bool(is_there)
    if later.rule not in _ABOUT_TEXT or later.file not in names:
        return False
    own, others = _code(finding), _code(later)
    return not (own and others and own.isdisjoint(others))
