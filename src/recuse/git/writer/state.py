"""What is kept in the git directory: the files that say what is under way, and snapshots."""

from collections.abc import Mapping

from recuse.git.checkout import Checkout
from recuse.git.repository import Repository


def read(repo: Repository, name: str) -> bytes | None:
    file = repo.git_dir / name
    return file.read_bytes() if file.is_file() else None


def put(repo: Repository, files: Mapping[str, bytes | None]) -> None:
    """Each file changes in one step. None removes it."""
    for name, content in files.items():
        if content is not None:
            draft = repo.git_dir / f"{name}.recuse"
            draft.write_bytes(content)
            draft.replace(repo.git_dir / name)
        elif (repo.git_dir / name).is_file():
            (repo.git_dir / name).unlink()


def move_head(repo: Repository, old: str, new: str | None, reason: str) -> None:
    """Move the branch that is checked out, only if it is still at `old`. None removes it."""
    repo.run("update-ref", "-m", reason, *(("HEAD", new) if new else ("-d", "HEAD")), old)


def child_of(repo: Repository, head: str | None) -> str:
    """The commit that was just made on `head`. A hook or the user may have added more since."""
    commits = repo.lines("rev-list", "--first-parent", f"{head}..HEAD" if head else "HEAD", "--")
    return commits[-1] if commits else repo.resolve("HEAD")


def keep_work(repo: Repository, id: str, commit: str | None) -> None:
    """Shield a piece of work, and the commit that it builds on, from `git gc`. None ends that."""
    ref = f"refs/recuse/work/{id}"
    repo.run("update-ref", *((ref, commit) if commit else ("-d", ref)))


def save(checkout: Checkout, ref: str, tree: str, message: str) -> None:
    """Keep a tree for good, as a commit on top of HEAD. As in a stash, its second parent holds the index."""
    repo = checkout.repo
    index = repo.commit_tree(checkout.capture_staged(), "HEAD", message="The index")
    repo.run("update-ref", ref, repo.commit_tree(tree, "HEAD", index, message=message))
