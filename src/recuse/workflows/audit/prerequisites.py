"""Tell a backport that loses an edit of the branch from one that brings more of the other branch along.

A backport's base is the picked commit's parent. So our side seems to have undone each earlier commit that it never had.
"""

from dataclasses import replace

from recuse.core.findings import Finding, Severity
from recuse.core.sides import Side
from recuse.git.trees import Tree
from recuse.merging.result import MergeResult
from recuse.syntax.diff import diff, diff_texts, overlapping, touching
from recuse.syntax.tokens import has_word


def with_prerequisites_advised(merge: MergeResult, findings: list[Finding]) -> list[Finding]:
    """The findings. A loss of ours only advises if our side has not touched those lines since the branches parted."""
    inputs = merge.inputs
    repo, commits = inputs.repo, inputs.commits
    bases = repo.lines("merge-base", "--all", commits.ours, commits.theirs, ok=(0, 1))
    if len(bases) != 1 or bases[0] in (commits.base, commits.theirs):
        return findings
    parted, counts = inputs.base.relative(bases[0]), inputs.documents.line_counts

    def is_untouched(finding: Finding) -> bool:
        names = inputs.names_of(finding.file)
        if not inputs.ours.history.touches(*names) and all(
            parted.get(it) == inputs.ours.tree.get(it) for it in names
        ):
            return True
        then, now = counts(parted.get(finding.file)), counts(inputs.ours.tree.get(finding.file))
        lines = set(filter(None, map(bytes.strip, finding.lines)))
        is_ours = (
            any(then[line] != now[line] for line in lines)
            or finding.commits
            or _changes_our_edit(merge, parted, finding.file)
            or not lines.isdisjoint(_in_place_of_our_edits(merge, parted, finding.file))
        )
        return bool(lines and then) and not is_ours and any(map(now.get, lines)) == (finding.rule == "lost")

    return [
        replace(
            each,
            severity=Severity.MEDIUM,
            cause="",
            title="This has more of their branch than the commit that was picked.",
            proof="Our side had these lines as they were when the branches parted. Their side changed them earlier.",
        )
        if each.blocks
        and each.is_loss
        and each.side is Side.OURS
        and is_untouched(each)
        and _gave_way(merge, each)
        else each
        for each in findings
    ]


def _changes_our_edit(merge: MergeResult, parted: Tree, path: str) -> bool:
    """Whether the result differs from our side where we made an edit that their branch lacks."""
    trees = parted, merge.inputs.base, merge.result, merge.inputs.ours.tree
    *others, ours = (_text(merge, tree, path) for tree in trees)
    edited, own, changed = ([hunk.new for hunk in diff_texts(text, ours)] for text in others)

    def meets(span: range, spans: list[range]) -> bool:
        return any(overlapping(span, it) if span and it else touching(span, it) for it in spans)

    return any(meets(span, own) and meets(span, changed) for span in edited)


def _in_place_of_our_edits(merge: MergeResult, parted: Tree, path: str) -> set[bytes]:
    """What their earlier commits made of the lines that our side has changed or deleted since the branches parted."""
    inputs = merge.inputs
    base, ours = (_lines(merge, tree, path) for tree in (inputs.base, inputs.ours.tree))
    names = inputs.names_of(path)
    versions = {*map(parted.get, names), *(it.old for it in inputs.ours.history.touches(*names))}
    found = set()
    for then in (_stripped(inputs.documents.text(entry)) for entry in versions):
        edited = {n for hunk in diff(then, ours) for n in hunk.old if has_word(then[n])}
        found |= {base[n] for hunk in diff(then, base) if not edited.isdisjoint(hunk.old) for n in hunk.new}
    return found


def _gave_way(merge: MergeResult, loss: Finding) -> bool:
    """Whether the result has their branch's text in place of each of our lines that it lacks."""
    _, ours, theirs, result = (_lines(merge, tree, loss.file) for tree in (*merge.inputs.trees, merge.result))
    gone, present = set(map(bytes.strip, loss.lines)), set(result)
    hunks = (it for it in diff(ours, theirs) if any(has_word(ours[n]) and ours[n] in gone for n in it.old))
    successors = ([theirs[n] for n in it.new if has_word(theirs[n])] for it in hunks)
    return all(not lines or not present.isdisjoint(lines) for lines in successors)


def _lines(merge: MergeResult, tree: Tree, path: str) -> list[bytes]:
    return _stripped(_text(merge, tree, path))


def _text(merge: MergeResult, tree: Tree, path: str) -> bytes:
    """The file, under whichever of its names the tree has it."""
    names = (name for name in (path, *sorted(merge.inputs.names_of(path))) if name in tree)
    return tree.read(next(names, path)) or b""


def _stripped(text: bytes | None) -> list[bytes]:
    return [line.strip() for line in (text or b"").splitlines()]
