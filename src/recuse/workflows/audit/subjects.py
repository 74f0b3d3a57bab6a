"""What an audit is of: a commit, and the sides whose edits it should hold."""

import re
from typing import NamedTuple

from recuse.core import trailers
from recuse.core.errors import BadInput
from recuse.core.phrases import some
from recuse.git import notes
from recuse.git.history import LoggedCommit, ends_of, log, require_whole
from recuse.git.rebases import last_rebase
from recuse.git.repository import Repository

_PICKED = re.compile(r"^\(cherry picked from commit ([0-9a-f]{7,64})\)\s*$", re.MULTILINE)
_NAME_THE_SIDES = (
    "Name a merge, or a range such as v1.0..HEAD. For any other commit, give --ours and --theirs."
)


class Subject(NamedTuple):
    commit: LoggedCommit
    sides: list[str]  # ours and then theirs, of which an octopus has several
    base: str | None = None  # where it is not the merge base
    what: str = ""  # in words, if it is no merge


class AbsentSource(BadInput):
    """The clone lacks the commit that a backport or a squash names."""


def commit_named(repo: Repository, name: str) -> LoggedCommit:
    (commit,) = log(repo, "--no-walk", repo.resolve(name)).values()
    return commit


def given(repo: Repository, result: str, ours: str, theirs: str) -> Subject:
    sides = [repo.resolve(ours), repo.resolve(theirs)]
    return Subject(commit_named(repo, result), sides, what=f"the result of {ours} and {theirs}")


def rebased(repo: Repository) -> Subject:
    """The last rebase of the branch that is checked out. Our side is the branch as it was before."""
    before, onto, after = last_rebase(repo)
    return Subject(
        commit_named(repo, after), [before, onto], what=f"the rebase of {before[:7]} onto {onto[:7]}"
    )


def subjects_of(repo: Repository, commit: LoggedCommit) -> list[Subject]:
    """The sides of a merge, of a recorded squash, or of each run of commits that `git cherry-pick -x` copied."""
    if len(commit.parents) > 1:
        return [Subject(commit, commit.parents)]
    picked, squashed = _sources(repo, commit)
    if not commit.parents or not (picked or squashed):
        is_shallow = (repo.common_dir / "shallow").exists()
        raise BadInput(
            f"{commit.oid[:7]} is not a merge commit, and names no commit that it picked or squashed.",
            _NAME_THE_SIDES + " In a shallow clone, run `git fetch --unshallow`." * is_shallow,
        )
    if absent := [name for name in squashed or picked if not repo.find(name)]:
        raise AbsentSource(
            f"{commit.oid[:7]} was made from {absent[0][:12]}, which this clone lacks.",
            "Fetch that commit first.",
        )
    if squashed:  # any picks are those of the commits whose messages it quotes
        tips = repo.lines("merge-base", "--independent", *squashed)
        return [Subject(commit, [*commit.parents, *tips], what=f"a squashed sync up to {tips[0][:7]}")]
    bases: dict[str, str] = {}  # by the last commit of each run
    for source in (commit_named(repo, name) for name in picked):
        require_whole(repo, f"of {source.oid[:7]}", "--no-walk", source.oid)
        parent = source.parents[0] if source.parents else repo.synthetic_commit(repo.empty_tree)
        bases[source.oid] = bases.pop(parent, parent)
    what = f"a backport of {some([name[:7] for name in picked])}"
    return [Subject(commit, [*commit.parents, last], base, what) for last, base in bases.items()]


def _sources(repo: Repository, commit: LoggedCommit) -> tuple[list[str], list[str]]:
    """The commits that it says it picked, and those that it squashed.

    A pick copies its source's message, so what that one names is left out.
    """
    picked: list[str] = []
    copied = ""
    for name in reversed(_PICKED.findall(commit.message)):
        if name not in (*picked, *_PICKED.findall(copied)):
            picked.insert(0, name)
            copied += f"{commit_named(repo, name).message}\n" if repo.find(name) else ""
    inherited = trailers.upstreams_in(copied)
    return picked, [it for it in trailers.upstreams_in(record_of(repo, commit)) if it not in inherited]


def record_of(repo: Repository, commit: LoggedCommit) -> str:
    """The commit's message and its note."""
    return "\n".join([commit.message, *notes.notes_on(repo, {commit.oid}).values()])


def merges_in(repo: Repository, revisions: str) -> list[LoggedCommit]:
    """The merge commits of a range, oldest first."""
    commits = "".join(ends_of(repo, revisions))
    require_whole(repo, f"of {revisions}", commits)
    return list(log(repo, "--merges", "--reverse", commits).values())


def copies_in(repo: Repository, revisions: str) -> list[LoggedCommit]:
    """The backports and recorded squashes on a range's first-parent line, oldest first.

    Those that a merge brought in are their side's own business.
    """
    line = log(repo, "--first-parent", "--no-merges", "--reverse", "".join(ends_of(repo, revisions)))
    noted = notes.notes_on(repo, line)
    return [
        commit
        for oid, commit in line.items()
        if commit.parents
        and (
            _PICKED.search(commit.message) or trailers.upstreams_in(f"{commit.message}\n{noted.get(oid, '')}")
        )
    ]
