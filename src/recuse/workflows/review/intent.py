"""What a change is said to be for, as reviewers are shown it."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from recuse.core.errors import RecuseError
from recuse.core.phrases import clipped
from recuse.core.review_target import Intent
from recuse.court.privacy import without_credits, without_secrets
from recuse.git.comparisons import compare
from recuse.git.history import log
from recuse.git.repository import Repository

_COMMITS = 200  # the latest
_MESSAGE = 2000  # characters of one text
_ROOM = 6000  # and of all in one request


def of_commits(repo: Repository, before: str, after: str) -> list[Intent]:
    """The message of each commit, with the files that it changed. Oldest first."""
    with suppress(RecuseError):  # it also asks for the trees of merges, which are not read
        repo.blobs.fetch_trees(before, after)
    commits = list(log(repo, "--no-merges", f"-{_COMMITS}", after, f"^{before}").values())[::-1]
    changes = compare(repo, [(None, commit.oid) for commit in commits]) if commits else []
    return [
        Intent("A commit", without_credits(commit.message).strip(), tuple(changed))
        for commit, changed in zip(commits, changes, strict=True)
        if changed
    ]


def shown_for(intents: Sequence[Intent], files: Collection[str]) -> str:
    """The texts that bear on these files. So a new commit costs a second review only of the files that it changed."""
    own = (it for it in intents if not it.files or any(file in files for file in it.files))
    texts = (f"{it.source}: {clipped(text, _MESSAGE)}" for it in own if (text := without_secrets(it.text)))
    return clipped("\n\n".join(dict.fromkeys(texts)), _ROOM)
