"""Read `refs/notes/recuse`, which holds what was decided about commits that already existed."""

from collections.abc import Container

from recuse.git.history import log_lines
from recuse.git.repository import Repository

REF = "refs/notes/recuse"


def notes_on(repo: Repository, commits: Container[str]) -> dict[str, str]:
    """The note of each of these commits that has one."""
    pairs = (line.split() for line in repo.lines("notes", f"--ref={REF}", "list"))
    blobs = {commit: blob for blob, commit in pairs if commit in commits}
    repo.blobs.fetch(blobs.values())
    return {commit: (repo.blobs.read(blob) or b"").decode(errors="replace") for commit, blob in blobs.items()}


def signed_lines(repo: Repository, commit: str) -> set[str]:
    """The lines of a commit's note that were added under a good signature by a key that git trusts."""
    paths = (
        commit,
        f"{commit[:2]}/{commit[2:]}",
        f"{commit[:2]}/{commit[2:4]}/{commit[4:]}",
    )  # as git fans out
    plain = ("--text", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "--unified=0")
    options = ("--no-merges", "--full-history", "--patch", *plain, "--format=%x00%G?", REF)
    added, is_signed = set(), False
    for line in log_lines(repo, *options, paths=paths):
        if line.startswith("\0"):
            is_signed = line == "\0G"
        elif is_signed and line.startswith("+"):
            added.add(line[1:])
    return added
