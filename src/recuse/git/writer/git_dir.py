"""Change the git directory: HEAD, our refs, and files such as MERGE_HEAD that say what is under way."""

from collections.abc import Iterable, Mapping, Sequence

from recuse.git.checkout import Checkout
from recuse.git.repository import Repository


def read(repo: Repository, name: str) -> bytes | None:
    file = repo.git_dir / name
    return file.read_bytes() if file.is_file() else None


def write(repo: Repository, files: Mapping[str, bytes | None]) -> None:
    """Replace each file atomically. None removes it."""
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


def protect_work_from_gc(repo: Repository, id: str, commit: str | None) -> None:
    """Point a ref at the commit that holds a piece of work. None removes the ref."""
    ref = f"refs/recuse/work/{id}"
    repo.run("update-ref", *((ref, commit) if commit else ("-d", ref)))


def save_bundle(
    repo: Repository,
    ref: str,
    files: Mapping[str, bytes],
    trees: Iterable[str],
    commits: Sequence[str],
    message: str,
) -> None:
    """Add a commit to the ref that holds these files, and with which a push takes these trees and commits along."""
    blobs = {name: repo.blobs.add(content) for name, content in files.items()}
    repo.blobs.flush(blobs.values())
    entries = [f"100644 blob {oid}\t{name}\n" for name, oid in blobs.items()]
    entries += (f"040000 tree {tree}\t{tree}\n" for tree in trees)
    root = repo.run("mktree", "--missing", stdin="".join(entries).encode()).decode().strip()
    old = repo.find(ref)
    parents = dict.fromkeys(filter(None, (old, *commits)))
    repo.run("update-ref", ref, repo.commit_tree(root, *parents, message=message), old or "")


def save_snapshot(checkout: Checkout, ref: str, tree: str, message: str) -> None:
    """Keep a tree for good, as a commit on top of HEAD. As in a stash, its second parent holds the index."""
    repo = checkout.repo
    index = repo.commit_tree(checkout.capture_staged(), "HEAD", message="The index")
    repo.run("update-ref", ref, repo.commit_tree(tree, "HEAD", index, message=message))
