"""The one package that changes the user's work tree, index and refs. `Writer` does so for a merge.

Each change is worked out on a copy of the index, which replaces the real one in a single step at the end. It is
made under git's lock, and only if HEAD, the branch, the merge and the index are as this command last saw them.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from recuse.core.errors import BadInput, RecuseError, RolledBack
from recuse.core.findings import fingerprint
from recuse.core.phrases import listed
from recuse.core.tree_entry import SUBMODULE, Changes
from recuse.git.checkout import Checkout, Position
from recuse.git.command import GitError
from recuse.git.merging import Stages
from recuse.git.trees import difference
from recuse.git.writer import commits, git_dir
from recuse.git.writer.index import Index

_MERGE_FILES = ("MERGE_HEAD", "MERGE_MODE", "MERGE_MSG", "AUTO_MERGE")


@dataclass(frozen=True)
class PendingMerge:
    """A merge in progress, as git is to show it."""

    tree: str  # for the work tree, and for the index but for the next two
    unmerged: Mapping[str, Stages]
    unstaged: Changes  # the entries that the index holds in place of the tree's
    theirs: str  # the commit or tag being merged; empty leaves git's record of what is under way
    message: str | None  # None leaves git's


def require_clean(paths: Iterable[str], dirty: Iterable[str]) -> None:
    if hit := sorted(set(paths).intersection(dirty)):
        raise BadInput(
            f"The merge would overwrite uncommitted changes in:{listed(hit)}", "Commit or stash them first."
        )


class Writer:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.repo = checkout.repo
        self._index = Index(checkout)
        self._seen: Position  # set by `recover`, which comes before any write

    def recover(self) -> None:
        """Clean up after a command that was killed. Call it only under the lock of the run store."""
        self._index.remove_stale_lock()
        if (merging := self.checkout.merge_heads()) and merging == [self.repo.find("HEAD^2")]:
            # `git commit` moved the branch, and got no further.
            git_dir.write(self.repo, dict.fromkeys(_MERGE_FILES))
        commits.recover(self.checkout)
        self._seen = self.checkout.position()

    def require_unmoved(self) -> None:
        self.checkout.require_at(self._seen)

    def save(self, ref: str, tree: str, message: str) -> None:
        git_dir.save_snapshot(self.checkout, ref, tree, message)

    def require_free_index(self) -> None:
        self._index.require_free()

    def protect_from_gc(self, base: str, theirs: str, trees: Iterable[str]) -> None:
        """Point refs at what the merge in progress needs, in place of those of this work tree's last merge."""
        entries = "".join(f"040000 tree {tree}\t{tree}\n" for tree in set(trees))
        bundle = self.repo.run("mktree", "--missing", stdin=entries.encode()).decode()
        place = fingerprint(self.repo.git_dir.name)  # each work tree has its own merge
        kept = {"base": base, "theirs": theirs, "trees": bundle}
        updates = "".join(
            f"update refs/recuse/kept/{place}/{name} {id.strip()}\n" for name, id in kept.items()
        )
        self.repo.run("update-ref", "--stdin", stdin=updates.encode())

    def require_room(self, old: str, new: str, dirty: Iterable[str]) -> None:
        """Refuse to go from one tree to another if that would destroy work, or could not be finished."""
        changes = difference(self.repo, old, new)
        require_clean(changes, dirty)
        files = {path: entry for path, entry in changes.items() if entry and entry.mode != SUBMODULE}
        if hit := self.checkout.untracked_in_way_of(changes):
            raise BadInput(
                f"The merge would overwrite untracked files:{listed(hit)}", "Move them away first."
            )
        if not self.repo.is_partial:
            absent = self.repo.blobs.absent(entry.oid for entry in files.values())
            if hit := [path for path, entry in files.items() if entry.oid in absent]:
                raise BadInput(
                    f"The repository lacks the content of:{listed(hit)}", "Get it with `git fetch --refetch`."
                )
        self.require_free_index()

    def write(self, old: str, merge: PendingMerge) -> None:
        """Go from the tree `old`, which the work tree holds, to the merge. On failure everything is put back."""
        new = merge.tree
        with self._writing() as env:
            self._index.stage(old, env)
            self._index.require_switch(old, new, env)
            with self.checkout.index_copy() as before:
                files = {name: git_dir.read(self.repo, name) for name in (*_MERGE_FILES, "ORIG_HEAD")}
                installed = False
                try:
                    self._index.switch(old, new, env)
                    self._install(merge, env)
                    installed = True
                    self._write_merge_files(merge)
                except (RecuseError, OSError, KeyboardInterrupt) as error:
                    self._index.force(new, old, env)
                    if installed:
                        self._index.install(before)
                    git_dir.write(self.repo, files)
                    if isinstance(error, KeyboardInterrupt):
                        raise
                    raise RolledBack(f"Writing the merge failed: {error}", "Nothing was changed.") from error

    def finish_write(self, old: str, merge: PendingMerge) -> None:
        """Do a `write` that was cut off at any point, overwriting the files in which the trees differ."""
        with self._writing() as env:
            self._index.force(old, merge.tree, env)
            self._install(merge, env)
            self._write_merge_files(merge)

    def restore(self, current: str, snapshot: str, head: str) -> None:
        """End any merge, with `snapshot` in the work tree, and `head` checked out with nothing staged."""
        with self._writing() as env:
            self._index.force(current, snapshot, env)
            self._index.stage(head, env)
            self.repo.run("merge", "--quit")  # which moves an autostash to the list of stashes
            git_dir.write(self.repo, dict.fromkeys(_MERGE_FILES))
            self._index.install(env)
            if self._seen.head not in (head, None):
                git_dir.move_head(self.repo, self._seen.head, head, "recuse undo")

    def commit(self, tree: str, options: Sequence[str]) -> str:
        """Commit the merge through the user's hooks, and only if they leave its tree as it was checked."""
        head, files = self._seen.head, {name: git_dir.read(self.repo, name) for name in _MERGE_FILES}
        try:
            self.repo.run("hook", "run", "--ignore-missing", "pre-merge-commit")
            self.require_unmoved()
            self.repo.run("commit", "--quiet", "--no-edit", "--cleanup=whitespace", *options)
        except GitError as error:
            raise RecuseError(
                str(error), "The merge is still in progress: `recuse resume --commit`."
            ) from error
        made = git_dir.child_of(self.repo, head)
        if self.repo.tree_of(made) != self.repo.tree_of(tree):
            git_dir.move_head(self.repo, made, head, "recuse: a hook changed the merge")
            git_dir.write(self.repo, files)
            raise RecuseError(
                "A commit hook changed the merge after it was checked, so the commit was taken back.",
                "Check the hook's changes with `recuse resume --commit`.",
            )
        # As in git, this hook cannot fail a merge.
        self.repo.call("hook", "run", "--ignore-missing", "post-merge", "--", "0")
        return made

    def message(self) -> str | None:
        content = git_dir.read(self.repo, "MERGE_MSG")
        return None if content is None else os.fsdecode(content)

    def _install(self, merge: PendingMerge, env: Mapping[str, str]) -> None:
        self.checkout.set_entries(merge.unstaged, env)
        self._index.unmerge(merge.unmerged, env)
        self._index.install(env)

    def _write_merge_files(self, merge: PendingMerge) -> None:
        if merge.message is not None:
            git_dir.write(self.repo, {"MERGE_MSG": os.fsencode(merge.message)})
        if merge.theirs:
            self.repo.run("update-ref", "ORIG_HEAD", "HEAD")
            git_dir.write(self.repo, {"MERGE_MODE": b"no-ff", "MERGE_HEAD": f"{merge.theirs}\n".encode()})

    @contextmanager
    def _writing(self) -> Iterator[dict[str, str]]:
        """Lock the index, check that the checkout has not moved, and yield a copy of the index to work on."""
        with self._index.locked(), self.checkout.index_copy() as env:
            self.require_unmoved()
            yield env
            self._seen = self.checkout.position()
