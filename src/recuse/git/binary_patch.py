"""Have git decode a binary patch."""

from recuse.core.tree_entry import REGULAR, Entry
from recuse.git.repository import Repository
from recuse.git.trees import Tree, scratch_index


class BinaryPatch:
    """A binary patch of one content. `encoded` is the part of a diff from `GIT binary patch` on."""

    def __init__(self, repo: Repository, old: bytes, new_id: str, encoded: bytes) -> None:
        self._repo = repo
        self._old = Entry(REGULAR, repo.blobs.add(old))
        self._patch = f"diff --git a/f b/f\nindex {self._old.oid}..{new_id} {REGULAR}\n".encode() + encoded

    def is_damaged(self) -> bool:
        return self._repo.call("apply", "--numstat", stdin=self._patch).returncode != 0

    def result(self) -> bytes | None:
        """The new content, or None if the patch was made for another old one."""
        repo = self._repo
        with scratch_index() as env:
            repo.run("read-tree", Tree(repo, repo.empty_tree, {}, {"f": self._old}).write(), env=env)
            if repo.call("apply", "--cached", stdin=self._patch, env=env).returncode:
                return None
            return repo.run("cat-file", "blob", ":f", env=env)
