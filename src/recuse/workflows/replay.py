"""Show how Recuse would have done on past merges, and which of them lost something."""

from collections import Counter
from concurrent.futures import Executor
from dataclasses import replace

from recuse.core.errors import RecuseError
from recuse.core.model_log import TOOLS_ONLY
from recuse.core.phrases import counted
from recuse.core.report import Report
from recuse.git.history import LoggedCommit, log, require_whole
from recuse.git.merging import merge_trees
from recuse.git.repository import Repository
from recuse.syntax.lines import without_whitespace
from recuse.syntax.markers import CONFLICT
from recuse.workflows.audit.flow import audit_commit
from recuse.workflows.audit.subjects import merges_in
from recuse.workflows.common.parallel_merges import each_merge
from recuse.workflows.merge.flow import dry_run

RECENT = 50  # merges replayed when no range is given
_SUMMARY = """\
Merges in which git stopped at a conflict: {conflicted}
Conflicted files that cannot be compared, since people also edited them elsewhere: {left_out}
Of the other {files}:
  settled    {settled:5}, of which {settled_agrees} agree with what was committed
  suggested  {suggested:5}, of which {suggested_agrees} agree
  open       {open:5}
Merges that, as committed, dropped or broke something, on purpose or not: {blocked}
"""


def replay(repo: Repository, revisions: str | None = None, executor: Executor | None = None) -> Report:
    if revisions and ".." in revisions:
        merges = merges_in(repo, revisions)
    else:
        tip = repo.resolve(revisions or "HEAD")
        merges = list(log(repo, "--merges", f"-{RECENT}", tip).values())[::-1]
        if len(merges) < RECENT:
            require_whole(repo, f"of {revisions or 'HEAD'}", tip)
    whole = Report(title=f"Replay of {counted(len(merges), 'merge')}", is_checked=bool(merges))
    counts: Counter[str] = Counter(merges=len(merges))
    for report in each_merge("replay", _replay_one, repo, merges, executor):
        whole.add(*report.findings, *report.failed, *report.unchecked)
        whole.secret_files += report.secret_files
        counts.update(report.stats)
    whole.stats = {"replay": dict(counts)}
    counts["open"] = counts["files"] - counts["settled"] - counts["suggested"]
    whole.notes = _SUMMARY.format_map(counts).splitlines()
    return whole


def _replay_one(repo: Repository, commit: LoggedCommit) -> Report:
    report = audit_commit(repo, commit)
    counts = Counter(blocked=int(bool(report.blocking)))
    if len(commit.parents) == 2:
        counts += score(repo, commit.oid, *commit.parents)
    return replace(report, ledger=[], stats=dict(counts))


def comparable(repo: Repository, merge: str, ours: str, theirs: str) -> tuple[dict[str, bytes | None], int]:
    """What was committed for each conflicted file, and the number that people also edited outside its conflicts."""
    merged = merge_trees(repo, ours, theirs, style="merge")
    answers = {}
    for path in merged.stages:
        marked, committed = (repo.blobs.read_at(tree, path) for tree in (merged.tree, merge))
        parts = CONFLICT.split(marked) if marked and committed is not None else []
        if len(parts) < 2 or _holds_in_order(committed or b"", parts):
            answers[path] = committed
    return answers, len(merged.stages) - len(answers)


def score(repo: Repository, merge: str, ours: str, theirs: str) -> Counter[str]:
    """A dry run, which learns only from the two parents, against what was committed."""
    answers, left_out = comparable(repo, merge, ours, theirs)
    counts = Counter(files=len(answers), left_out=left_out, conflicted=int(bool(answers or left_out)))
    if not answers:
        return counts
    report = dry_run(repo, theirs, ours, models=TOOLS_ONLY)
    if report.failed:
        raise RecuseError(str(report.failed[0]))
    for path, committed in answers.items():
        blocking = [finding for finding in report.blocking if finding.file == path]
        if all(finding.suggestion for finding in blocking):
            tier, tree = ("suggested", report.suggested_tree) if blocking else ("settled", report.tree)
            counts[tier] += 1
            counts[f"{tier}_agrees"] += agrees(repo.blobs.read_at(tree or "", path), committed)
    return counts


def agrees(one: bytes | None, other: bytes | None) -> bool:
    """Equal but for white space and the order of lines."""
    if one is None or other is None:
        return one is other
    a, b = ([without_whitespace(line) for line in text.splitlines() if line.strip()] for text in (one, other))
    return b"".join(a) == b"".join(b) or sorted(a) == sorted(b)


def _holds_in_order(text: bytes, parts: list[bytes]) -> bool:
    rest = without_whitespace(text)
    for part in filter(None, map(without_whitespace, parts)):
        _, found, rest = rest.partition(part)
        if not found:
            return False
    return True
