"""Turn what the user names into a change."""

from recuse.core.changes import Change, Target
from recuse.git.repository import Repository


def change_of(repo: Repository, target: Target) -> Change:
    before, after = (repo.resolve(end or "HEAD") for end in (target.revisions or "..").split("..", 1))
    return Change(title=target.revisions or "", before=before, after=after, settings=before)
