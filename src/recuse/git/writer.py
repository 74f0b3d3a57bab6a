"""The one module that changes the user's work tree, index and refs.

Each change is worked out on a copy of the index, which replaces the real one in a single step at the end.
"""

import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from secrets import token_hex

from recuse.core.entries import SUBMODULE
from recuse.core.errors import BadInput, RecuseError
from recuse.core.findings import fingerprint
from recuse.core.words import listed
from recuse.git.checkout import Checkout
from recuse.git.merging import Stages
from recuse.git.repository import GitError
from recuse.git.trees import Tree, difference, index_info, raw_entries

_MERGE_FILES = ("MERGE_HEAD", "MERGE_MODE", "MERGE_MSG", "AUTO_MERGE")
_COMMITTING = "RECUSE_COMMITTING"  # names the old and the new tree while `commit_change` is at work
_OUR_LOCK = b"Recuse holds this lock. If no command is running, `recuse resume` or `recuse undo` lifts it.\n"


class RolledBack(RecuseError):
    """A write failed, and everything is as it was before."""


class Writer:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.repo = checkout.repo
        self._lock = self.repo.index_file.with_suffix(".lock")

    def recover(self) -> None:
        """Clear away what a kill left behind. Call it only while no other command of ours can be at work."""
        with suppress(FileNotFoundError):
            if self._lock.read_bytes() == _OUR_LOCK:
                self._lock.unlink()
        if (merging := self.checkout.merge_heads()) and merging == [self.repo.find("HEAD^2")]:
            self._put(dict.fromkeys(_MERGE_FILES))  # `git commit` moved the branch, and got no further
        if trees := self._read(_COMMITTING):
            old, new = (Tree.load(self.repo, tree) for tree in trees.decode().split())
            if not difference(self.repo, old.write(), self.repo.find("HEAD") or self.repo.empty_tree):
                self._take_back(old, new)
            self._put({_COMMITTING: None})

    def save(self, ref: str, tree: str, message: str) -> None:
        """Keep a tree for good, as a commit on top of HEAD. As in a stash, its second parent holds the index."""
        index = self.repo.commit_tree(self.checkout.capture_staged(), "HEAD", message="The index")
        self.repo.run("update-ref", ref, self.repo.commit_tree(tree, "HEAD", index, message=message))

    def keep(self, base: str, trees: Iterable[str]) -> None:
        """Shield what the merge in progress needs from `git gc`, in place of what the last one here did."""
        entries = "".join(f"040000 tree {tree}\t{tree}\n" for tree in set(trees))
        bundle = self.repo.run("mktree", "--missing", stdin=entries.encode()).decode()
        place = fingerprint(self.repo.git_dir.name)  # each work tree has its own merge
        updates = (
            f"update refs/recuse/kept/{place}/base {base}\nupdate refs/recuse/kept/{place}/trees {bundle}"
        )
        self.repo.run("update-ref", "--stdin", stdin=updates.encode())

    def require_room(self, old: str, new: str, dirty: Iterable[str]) -> None:
        """Refuse to go from one tree to another if that would destroy work, or could not be finished."""
        changes = difference(self.repo, old, new)
        if hit := sorted(changes.keys() & set(dirty)):
            raise BadInput(
                f"The merge would overwrite uncommitted changes in:{listed(hit)}",
                "Commit or stash them first.",
            )
        files = {path: entry for path, entry in changes.items() if entry and entry.mode != SUBMODULE}
        if hit := self.checkout.untracked_in_way_of(files.keys() - self._paths(old)):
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

    def require_free_index(self) -> None:
        if self._lock.exists():
            raise BadInput(
                "Another git command is using the index.",
                f"Wait for it. If none is running, remove {self._lock}.",
            )

    def write(self, old: str, new: str, unmerged: Mapping[str, Stages], merge: tuple[str, str]) -> None:
        """Go from the tree `old`, which the work tree holds, to a merge in progress with the tree `new`.

        `merge` is the commit being merged and the message. On failure everything is put back.
        """
        with self.checkout.index_copy() as env:
            self._stage(old, env)
            self._require_switch(old, new, env)
            with self.checkout.index_copy() as before:
                files = {name: self._read(name) for name in (*_MERGE_FILES, "ORIG_HEAD")}
                installed = False
                try:
                    self.repo.run("read-tree", "-m", "-u", "--no-recurse-submodules", old, new, env=env)
                    self._unmerge(unmerged, env)
                    self._install(env)
                    installed = True
                    self._describe_merge(*merge)
                except (RecuseError, OSError, KeyboardInterrupt) as error:
                    self._force(new, old, env)
                    if installed:
                        self._install(before)
                    self._put(files)
                    if isinstance(error, KeyboardInterrupt):
                        raise
                    raise RolledBack(f"Writing the merge failed: {error}", "Nothing was changed.") from error

    def finish_write(
        self, old: str, new: str, unmerged: Mapping[str, Stages], merge: tuple[str, str]
    ) -> None:
        """Do a `write` that was cut off at any point, overwriting the files in which the trees differ."""
        with self.checkout.index_copy() as env:
            self._force(old, new, env)
            self._unmerge(unmerged, env)
            self._install(env)
        self._describe_merge(*merge)

    def restore(self, current: str, snapshot: str, head: str) -> None:
        """End any merge, with `snapshot` in the work tree, and `head` checked out with nothing staged."""
        with self.checkout.index_copy() as env:
            self._force(current, snapshot, env)
            self._stage(head, env)
            self._put(dict.fromkeys(_MERGE_FILES))
            self._install(env)
        if self.repo.find("HEAD") != head:
            self.repo.run("update-ref", "-m", "recuse undo", "HEAD", head)

    def commit(self, tree: str) -> str:
        """Commit the merge through the user's hooks, and only if they leave its tree as it was checked."""
        head, files = self.repo.resolve("HEAD"), {name: self._read(name) for name in _MERGE_FILES}
        try:
            self.repo.run("commit", "--quiet", "--no-edit", "--cleanup=whitespace")
        except GitError as error:
            raise RecuseError(
                str(error), "The merge is still in progress: `recuse resume --commit`."
            ) from error
        if self.repo.text("rev-parse", "HEAD^{tree}") != self.repo.text("rev-parse", f"{tree}^{{tree}}"):
            self.repo.run("update-ref", "-m", "recuse: a hook changed the merge", "HEAD", head)
            self._put(files)
            raise RecuseError(
                "A commit hook changed the merge after it was checked, so the commit was taken back.",
                "Check the hook's changes with `recuse resume --commit`.",
            )
        return self.repo.resolve("HEAD")

    def commit_change(self, old: Tree, new: Tree, message: str, snapshot: str) -> None:
        """Commit `new` on HEAD, whose tree is `old`, through the user's hooks. On failure all is put back.

        What else is staged or edited stays so, and is first saved as the ref `snapshot`.
        """
        repo, head, paths = self.repo, self.repo.find("HEAD"), old.differing(new)
        files = old.relative(self.checkout.capture(also=paths))
        staged = old.relative(self.checkout.capture_staged())
        self._require_room_to_commit(old, new, files, staged)
        if head and (files != old or staged != old):
            self.save(snapshot, files.write(), "The work tree before `recuse work` committed")
        with self.checkout.index_copy() as before, self.checkout.index_copy() as env:
            self.checkout.set_entries({p: files.get(p) for p in paths if files.get(p) != staged.get(p)}, env)
            self._refresh(env)
            self._require_switch(old.write(), new.write(), env)
            self._put({_COMMITTING: f"{old.write()} {new.write()}".encode()})
            try:
                repo.run(
                    "read-tree", "-m", "-u", "--no-recurse-submodules", old.write(), new.write(), env=env
                )
                self._install(env)
                self._stage(new.write(), env)  # so that the commit and its hooks get nothing else
                command = ("commit", "--quiet", "--cleanup=whitespace", "--file=-")
                repo.run(*command, stdin=message.encode(errors="replace"), env=env)
                if difference(repo, new.write(), "HEAD"):
                    repo.run("update-ref", *(("HEAD", head) if head else ("-d", "HEAD")))
                    raise RecuseError("A commit hook changed the files after they were approved.")
            except (RecuseError, OSError, KeyboardInterrupt) as error:
                if repo.find("HEAD") == head:
                    self._force(new.write(), old.changed({p: files.get(p) for p in paths}).write(), env)
                    self._install(before)
                self._put({_COMMITTING: None})
                if isinstance(error, KeyboardInterrupt):
                    raise
                cure = (
                    "Nothing was committed. Mend that and approve again, or reject the work with the reason."
                )
                raise RolledBack(str(error), cure) from error
        self._put({_COMMITTING: None})

    def create(self, path: str, content: bytes) -> bool:
        """Write a new file. False if there is one already."""
        try:
            with (self.checkout.root / path).open("xb") as file:
                file.write(content)
        except FileExistsError:
            return False
        return True

    def put_files(self, contents: Mapping[Path, bytes | None]) -> None:
        """Write or remove files of the work tree. On failure everything is put back."""
        earlier: dict[Path, bytes | None] = {}
        try:
            for file, content in contents.items():
                old = file.read_bytes() if file.exists() else None
                self._put_file(file, content)
                earlier[file] = old
        except (OSError, KeyboardInterrupt):
            for file, old in earlier.items():
                self._put_file(file, old)
            raise

    def message(self) -> str | None:
        content = self._read("MERGE_MSG")
        return None if content is None else os.fsdecode(content)

    def _require_room_to_commit(self, old: Tree, new: Tree, files: Tree, staged: Tree) -> None:
        """A file that is already as it will be is in nobody's way: a commit that was cut off wrote it."""
        paths = old.differing(new)
        hit = {p for p in paths for held in (files, staged) if held.get(p) not in (old.get(p), new.get(p))}
        hit.update(
            set(self.checkout.untracked_in_way_of(paths - old.keys())) - paths, self.checkout.unmerged()
        )
        for added in staged.keys() - old.keys():
            hit.update(
                added for path in paths if path.startswith(f"{added}/") or added.startswith(f"{path}/")
            )
        if hit:
            raise BadInput(
                f"The commit would overwrite uncommitted changes in:{listed(sorted(hit))}",
                "Commit, stash or move them, and approve again.",
            )
        self.require_free_index()

    def _require_switch(self, old: str, new: str, env: Mapping[str, str]) -> None:
        try:
            self.repo.run("read-tree", "--dry-run", "-m", "-u", "--no-recurse-submodules", old, new, env=env)
        except GitError as error:
            raise BadInput(str(error), "Commit or stash your changes first.") from error

    def _take_back(self, old: Tree, new: Tree) -> None:
        """Undo the part of a change that was written. A file that has been edited since stays as it is."""
        self.require_free_index()
        paths = old.differing(new)
        files = old.relative(self.checkout.capture(also=paths))
        staged = old.relative(self.checkout.capture_staged())
        written = {
            path: old.get(path)
            for path in paths
            if any((tree.read(path) or b"").startswith(files.read(path) or b"") for tree in (old, new))
        }
        with self.checkout.index_copy() as only, self.checkout.index_copy() as env:
            self._force(files.write(), files.changed(written).write(), only)
            self.checkout.set_entries({p: old.get(p) for p in paths if staged.get(p) == new.get(p)}, env)
            self._refresh(env)
            self._install(env)

    def _stage(self, tree: str, env: Mapping[str, str]) -> None:
        """Make the index hold the tree, keeping what it knows of the files that are already right."""
        self.checkout.set_entries(dict.fromkeys(self.checkout.unmerged(env)), env)
        options = ("--cached", "-z", "--no-renames", "--ignore-submodules=none")
        fields = self.repo.fields("diff-index", *options, tree, "--", env=env)
        pairs = zip(fields[::2], fields[1::2], strict=True)
        self.checkout.set_entries({path: raw_entries(header)[0] for header, path in pairs}, env)
        self._refresh(env)

    def _refresh(self, env: Mapping[str, str]) -> None:
        self.repo.run("update-index", "-q", "--ignore-submodules", "--refresh", env=env, ok=(0, 1))

    def _force(self, old: str, new: str, env: Mapping[str, str]) -> None:
        self._stage(old, env)
        self.repo.run("read-tree", "--reset", "-u", "--no-recurse-submodules", old, new, env=env)

    def _unmerge(self, unmerged: Mapping[str, Stages], env: Mapping[str, str]) -> None:
        if not unmerged:
            return
        hidden = {record[2:] for record in self.repo.fields("ls-files", "-tz", env=env) if record[0] == "S"}
        if paths := b"".join(os.fsencode(path) + b"\0" for path in hidden & unmerged.keys()):
            self.repo.run(
                "checkout-index", "--ignore-skip-worktree-bits", "-z", "--stdin", stdin=paths, env=env
            )
        stages = [(path, entry, n) for path in unmerged for n, entry in enumerate(unmerged[path], 1) if entry]
        records = index_info(self.repo, [*((path, None, 0) for path in unmerged), *stages])
        self.repo.run("update-index", "-z", "--index-info", stdin=records, env=env)

    def _install(self, env: Mapping[str, str]) -> None:
        """Replace the index, under git's own lock. The lock says that it is ours, in case we are killed."""
        draft = self.repo.index_file.with_suffix(".recuse")
        shutil.copy2(env["GIT_INDEX_FILE"], draft)
        lock = self._lock.open("xb", buffering=0)
        try:
            with lock:
                lock.write(_OUR_LOCK)
            draft.replace(self.repo.index_file)
        finally:
            self._lock.unlink()

    def _describe_merge(self, theirs: str, message: str) -> None:
        self.repo.run("update-ref", "ORIG_HEAD", "HEAD")
        self._put(
            {"MERGE_MSG": os.fsencode(message), "MERGE_MODE": b"no-ff", "MERGE_HEAD": f"{theirs}\n".encode()}
        )

    def _paths(self, tree: str) -> set[str]:
        return set(self.repo.fields("ls-tree", "-r", "-z", "--name-only", "--full-tree", tree))

    def _read(self, name: str) -> bytes | None:
        file = self.repo.git_dir / name
        return file.read_bytes() if file.is_file() else None

    def _put_file(self, file: Path, content: bytes | None) -> None:
        if content is None:
            file.unlink()
            with suppress(OSError):
                os.removedirs(file.parent)  # those left empty; the root holds `.git`
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(f".{token_hex(8)}.recuse")
        try:
            draft.write_bytes(content)
            if file.exists():
                shutil.copymode(file, draft)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)

    def _put(self, files: Mapping[str, bytes | None]) -> None:
        for name, content in files.items():
            if content is not None:
                draft = self.repo.git_dir / f"{name}.recuse"
                draft.write_bytes(content)
                draft.replace(self.repo.git_dir / name)
            elif (self.repo.git_dir / name).is_file():
                (self.repo.git_dir / name).unlink()
