"""What became of each commit that a rebase, a squash or a backport copied."""

from collections.abc import Iterator, Sequence

from recuse.core.findings import Finding
from recuse.core.report import CopiedCommit, PatchStatus
from recuse.core.sides import Side
from recuse.git.history import FileCommit, History, is_ancestor
from recuse.git.trees import Tree
from recuse.ledger.causes import is_partly_taken
from recuse.merging.documents import DocumentCache
from recuse.merging.line_delta import LineDelta, line_delta
from recuse.merging.result import MergeResult


def patches(merge: MergeResult, result: str, findings: Sequence[Finding]) -> Iterator[CopiedCommit]:
    """Their commits if the result was made on top of our side, and else ours. Oldest first."""
    inputs, repo = merge.inputs, merge.inputs.repo
    side = Side.THEIRS if is_ancestor(repo, inputs.commits.ours, result) else Side.OURS
    own, other = inputs[side].history, inputs[side.other]
    copies = History(repo, side, result, inputs.commits[side], inputs.commits[side.other])
    copies.load()
    subjects = {commit.subject for commit in copies.commits.values()}
    lacking = {
        commit.oid for each in findings if each.is_loss and each.side is side for commit in each.commits
    }
    for oid in repo.lines(
        "rev-list", "--reverse", inputs.commits[side], "--not", result, inputs.commits.base
    ):
        if not (steps := list(own.steps_of(oid))):
            continue
        commit, has_copy = own.describe(oid), own.commits[oid].subject in subjects
        if oid in lacking:
            status = (
                PatchStatus.CHANGED if has_copy or is_partly_taken(merge, commit) else PatchStatus.DROPPED
            )
        elif _makes_too(copies, steps, inputs.documents):
            status = PatchStatus.CARRIED
        elif _makes_too(other.history, steps, inputs.documents) or _holds(
            other.tree, steps, inputs.documents
        ):
            status = PatchStatus.UPSTREAMED
        else:
            status = PatchStatus.CHANGED if has_copy else PatchStatus.CARRIED
        yield CopiedCommit(oid, commit.subject, status, tuple(step.path for step in steps))


def _makes_too(history: History, steps: list[FileCommit], documents: DocumentCache) -> bool:
    """Whether one commit of the history adds and removes the same lines in the same files."""

    def deltas(changes: Iterator[FileCommit] | list[FileCommit]) -> dict[str, LineDelta]:
        return {it.path: line_delta(documents, it.old, it.new) for it in changes}

    alike = [it.commit for it in history.touches(steps[0].path) if history.breadths[it.commit] == len(steps)]
    own = deltas(steps) if alike else {}
    return any(deltas(history.steps_of(commit)) == own for commit in alike)


def _holds(tree: Tree, steps: list[FileCommit], documents: DocumentCache) -> bool:
    """Whether the tree has each line that the commit changed as often as the commit left it."""
    return all(
        tree.get(it.path) == it.new
        or (
            bool(delta := line_delta(documents, it.old, it.new))
            and delta.keys().isdisjoint(line_delta(documents, it.new, tree.get(it.path)))
        )
        for it in steps
    )
