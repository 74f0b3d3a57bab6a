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
    edits, ending = set(run.state.hand_edits or ()), ending_commit(merge.inputs.repo, run)
    trees = [ending] if ending else []
    try:
        for tree in [*trees, run.state.tree] if run.state.hand_edits is None else trees:
            edits |= hand_edits(MergeResult(merge.inputs, merge.result.relative(tree)))
    except BadInput:  # git has pruned that tree, so it is not this result
        return False
    return edits <= hand_edits(merge)


def ending_commit(repo: Repository, run: MergeRun) -> str | None:
    """The first commit of this merge or pick that was made on the run's branch since it began, by the reflog."""
    state, authorship = run.state, "%at %s"
    options = "--walk-reflogs", "--date=unix", f"--format=%H%x00%P%x00%gd%x00%gs%x00{authorship}"
    entries = [line.split("\0") for line in log_lines(repo, *options, state.branch or "HEAD")]
    picked = log_lines(repo, "-1", f"--format={authorship}", state.commits.theirs) if state.is_pick else []
    for commit, parents, when, action, authored in reversed(entries):
        if state.is_pick:  # `git commit` gives a step of a rebase any message
            is_step = authored in picked or bool(state.rebased and action.startswith("commit:"))
            is_its = is_step and parents == state.commits.ours
        else:
            is_its = action.startswith("commit (merge)") and parents == " ".join(state.parents)
        if is_its and int(when.rpartition("{")[2].rstrip("}")) >= run.began:
            return commit
    return None
