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


def save(checkout: Checkout, ref: str, tree: str, message: str) -> None:
    """Keep a tree for good, as a commit on top of HEAD. As in a stash, its second parent holds the index."""
    repo = checkout.repo
    index = repo.commit_tree(checkout.capture_staged(), "HEAD", message="The index")
    repo.run("update-ref", ref, repo.commit_tree(tree, "HEAD", index, message=message))
