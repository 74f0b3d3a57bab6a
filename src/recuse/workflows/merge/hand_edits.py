"""Tie a person's decisions to the result that they left, so that they clear no other merge of the same parents.

A decision such as "dropped here, since I ported it" rests on an edit by hand, which can be in any file. So each
such edit gets a fingerprint, and the decisions count only for a result that has them all.
"""

from collections.abc import Iterator
from itertools import groupby, pairwise

from recuse.core.errors import BadInput
from recuse.core.findings import fingerprint
from recuse.git.history import log_lines
from recuse.git.repository import Repository
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergedFile, MergeResult
from recuse.runs.run import MergeRun


def hand_edits(merge: MergeResult) -> set[str]:
    """A fingerprint for each part of the result that no version of its file has."""
    files = (file for file in merge.files if file.result and file.result not in file.entries)
    merged = (file for file in files if not merge.is_open(file))
    return {fingerprint(file.path, *part)[:8] for file in merged for part in _new_parts(merge.inputs, file)}


def _new_parts(inputs: MergeInputs, file: MergedFile) -> Iterator[list[bytes]]:
    """Each run of lines that no version has side by side. That finds additions, removals and new orders."""

    def neighbours(text: bytes | None) -> list[tuple[bytes, bytes]]:
        return list(pairwise([b"", *filter(None, map(bytes.rstrip, (text or b"").split(b"\n"))), b""]))

    if (text := inputs.documents.text(file.result)) is None:
        yield [repr(file.result).encode()]
        return
    known = {pair for entry in file.entries for pair in neighbours(inputs.documents.text(entry))}
    for is_known, pairs in groupby(neighbours(text), key=known.__contains__):
        if not is_known:
            yield [line for pair in pairs for line in pair]


def is_result_of(run: MergeRun, merge: MergeResult) -> bool:
    """Whether the result has all that was edited by hand in the run, up to the commit that ended it."""
    edits, trees = set(run.state.hand_edits or ()), commits_since(merge.inputs.repo, run)[:1]
    try:
        for tree in [*trees, run.state.tree] if run.state.hand_edits is None else trees:
            edits |= hand_edits(MergeResult(merge.inputs, merge.result.relative(tree)))
    except BadInput:  # git has pruned that tree, so it is not this result
        return False
    return edits <= hand_edits(merge)


def commits_since(repo: Repository, run: MergeRun) -> list[str]:
    """The commits of this merge or pick that were made or amended on its branch since the run began, oldest first.

    The reflog does not say what was picked. So for a pick, they may include another's with the same parent.
    """
    state = run.state
    options = "--walk-reflogs", "--date=unix", "--format=%H%x00%P%x00%gd%x00%gs"
    wanted = state.commits.ours if state.is_pick else " ".join(state.parents)
    found, is_rebasing = [], False
    for line in reversed(log_lines(repo, *options, state.branch or "HEAD")):
        commit, parents, when, message = line.split("\0")
        action = message.partition(": ")[0]
        if action.endswith(("(start)", "(abort)", "(finish)")):
            is_rebasing = action.endswith("(start)")
        if state.rebased:
            is_its = is_rebasing and action.endswith(("commit", "(amend)", "(continue)", "(pick)"))
        else:
            is_its = action in ("commit (merge)", "commit (cherry-pick)", "commit (amend)")
        if is_its and parents == wanted and int(when.rpartition("{")[2].rstrip("}")) >= run.began:
            found.append(commit)
    return found
