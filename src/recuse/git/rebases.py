"""Find the commits of a rebase."""

import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from recuse.core.errors import BadInput
from recuse.git.history import log_lines
from recuse.git.repository import Repository

_FINISHED = re.compile(r".*\(finish\): \S+ onto ([0-9a-f]{40,64})")


class Rebase(NamedTuple):
    before: str
    onto: str
    after: str


def under_way(repo: Repository) -> Rebase | None:
    """The rebase that git is in the middle of, as far as it has got."""
    folder = _folder(repo)
    if folder is None:
        return None
    before, onto = ((folder / name).read_text().strip() for name in ("orig-head", "onto"))
    return Rebase(before, onto, repo.resolve("HEAD"))


def last_rebase(repo: Repository) -> Rebase:
    """The latest rebase of the current branch, by its reflog. In a hook, that which is about to end."""
    if (folder := _folder(repo)) and (rebase := under_way(repo)):
        if _has_steps_left(folder):
            raise BadInput("The rebase has not ended.", "Finish it first. `recuse status` checks this step.")
        return rebase
    if (repo.git_dir / "rebase-apply/rebasing").exists():  # `--apply` writes its state only where it stops
        moves = log_lines(repo, "--walk-reflogs", "--format=%H %gs", "HEAD")
        if onto := next((move.split()[0] for move in moves if "(start): " in move), None):
            return Rebase(repo.resolve("ORIG_HEAD"), onto, repo.resolve("HEAD"))
    branch = repo.branch()
    entries = log_lines(repo, "--walk-reflogs", "--format=%H %gs", branch) if branch else []
    for (after, action), (before, _) in pairwise(entry.partition(" ")[::2] for entry in entries):
        if found := _FINISHED.fullmatch(action):
            return Rebase(before, found[1], after)
    raise BadInput(
        "The reflog of the current branch has no rebase.",
        "Name the commits: recuse audit RESULT --ours BEFORE --theirs UPSTREAM",
    )


def _folder(repo: Repository) -> Path | None:
    folders = (repo.git_dir / name for name in ("rebase-merge", "rebase-apply"))
    return next((it for it in folders if (it / "orig-head").is_file() and (it / "onto").is_file()), None)


def _has_steps_left(folder: Path) -> bool:
    if (todo := folder / "git-rebase-todo").is_file():
        # The last stop's file stays to the end, but git lists its commit as rewritten once it goes on.
        stopped, rewritten = (
            it.read_text() if it.exists() else ""
            for it in (folder / "stopped-sha", folder / "rewritten-list")
        )
        return stopped.strip() not in rewritten or bool(re.search(rb"(?m)^\s*\w", todo.read_bytes()))
    following, last = (int((folder / name).read_text()) for name in ("next", "last"))
    return following <= last
