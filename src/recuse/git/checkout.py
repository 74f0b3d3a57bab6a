"""Look at the user's work tree and index without changing either."""

import filecmp
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from recuse.core.errors import BadInput
from recuse.core.tree_entry import REGULAR, SUBMODULE, Changes, Entry
from recuse.git.repository import Repository
from recuse.git.trees import Tree, scratch_index, update_index

_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "sequencer": "cherry-pick",
}


@dataclass(frozen=True)
class Position:
    """Where the checkout stands: all that another git command may change while a gate or a model runs."""

    head: str | None
    branch: str
    operation: str | None
    incoming: list[str]
    index: bytes  # its entries


class Checkout:
    def __init__(self, repo: Repository) -> None:
        if repo.work_tree is None:
            raise BadInput(
                "This needs a work tree, and there is none here.",
                "Run it in a checkout. `recuse merge --dry-run` and `recuse audit` need none.",
            )
        self.repo = repo
        self.root = repo.work_tree

    def operation(self) -> str | None:
        """The git command that is under way."""
        return next((name for marker, name in _OPERATIONS.items() if self._has(marker)), None)

    def merge_heads(self) -> list[str]:
        """The commits being merged. For an annotated tag, the file names the tag."""
        file = self.repo.git_dir / "MERGE_HEAD"
        return [self.repo.find(id) or id for id in file.read_text().split()] if file.exists() else []

    def incoming(self) -> list[str]:
        """The commits being merged, or the one at whose conflicts a cherry-pick or a rebase has stopped."""
        if merged := self.merge_heads():
            return merged
        name = "REBASE_HEAD" if self.is_at_rebase_step() else "CHERRY_PICK_HEAD"
        return [commit] if self._has(name) and (commit := self.repo.find(name)) else []

    def is_at_rebase_step(self) -> bool:
        """Whether a rebase waits for its own step to be committed. REBASE_HEAD outlasts that, and the rebase.

        At a stop to `edit` the step is committed. Then, or once the user has committed it, they may pick or revert.
        """
        is_editing = self._has("rebase-merge/amend") and not self._has("rebase-merge/current-fixups")
        is_waiting = self._has("rebase-merge") and self._has("MERGE_MSG") and not is_editing
        if not ((is_waiting or self._has("rebase-apply")) and self._has("REBASE_HEAD")):
            return False
        picked = self._has("CHERRY_PICK_HEAD") and self.repo.find("CHERRY_PICK_HEAD")
        return not self._has("REVERT_HEAD") and (not picked or picked == self.repo.find("REBASE_HEAD"))

    def stopped_at(self) -> int:
        """When git or Recuse last wrote what is in progress, in nanoseconds."""
        files = (self.repo.git_dir / name for name in ("MERGE_HEAD", "MERGE_MSG", "REBASE_HEAD"))
        return next((file.stat().st_mtime_ns for file in files if file.exists()), 0)

    def is_older_than_stop(self, path: str) -> bool:
        """Whether the file was last written before what is in progress stopped."""
        file = self.root / path
        return os.path.lexists(file) and file.lstat().st_mtime_ns < self.stopped_at()

    def position(self) -> Position:
        index = self.repo.run("ls-files", "--stage", "-z")
        return Position(self.repo.find("HEAD"), self.repo.branch(), self.operation(), self.incoming(), index)

    def require_at(self, seen: Position) -> None:
        """Refuse to write a result that was worked out for another position."""
        now = self.position()
        if now.branch != seen.branch:
            cause = "Another branch was checked out"
        elif now.head != seen.head:
            cause = "HEAD moved"
        elif (now.operation, now.incoming) != (seen.operation, seen.incoming):
            cause = f"A git {now.operation} began" if now.operation else f"The {seen.operation} was ended"
        elif now.index != seen.index:
            cause = "The index changed"
        else:
            return
        raise BadInput(
            f"{cause} while Recuse was at work, so nothing was written.",
            "Look at `git status`, and run the command again if you still want it.",
        )

    def staged(self) -> list[str]:
        options = ("--cached", "--name-only", "-z", "--ignore-submodules=none")
        return self.repo.fields("diff-index", *options, "HEAD", "--")

    def uncommitted(self) -> list[str]:
        """The paths that `git status` lists."""
        status = self.repo.fields("--no-optional-locks", "status", "--porcelain", "-z", "--no-renames")
        return [record[3:] for record in status]

    def unmerged(self, env: Mapping[str, str] | None = None) -> dict[str, Entry]:
        """For each unmerged path, our entry if there is one, else theirs, else the base's."""
        entries: dict[str, Entry] = {}
        for record in self.repo.fields("ls-files", "--unmerged", "-z", env=env):
            header, path = record.split("\t", 1)
            mode, oid, stage = header.split()
            if stage == "2" or path not in entries:
                entries[path] = Entry(mode, oid)
        return entries

    def marked(self, paths: Iterable[str]) -> set[str]:
        """Of these files, those whose edits git overlooks: they are marked assume-unchanged or skip-worktree."""
        files = set(filter(self._is_file, paths))
        records = self.repo.fields("ls-files", "-vz") if files else []
        return files & {record[2:] for record in records if record[0] in "hsS"}

    def untracked(self) -> list[str]:
        """The files that git neither tracks nor ignores."""
        return self.repo.fields("ls-files", "--others", "--exclude-standard", "-z")

    def untracked_since(self, time: float) -> Iterator[str]:
        """The untracked files that were written after this Unix time."""
        for path in self.untracked():
            with suppress(FileNotFoundError):
                if (self.root / path).lstat().st_mtime > time:
                    yield path

    def untracked_in_way_of(self, changes: Changes) -> list[str]:
        """Files that the index lacks and these changes would destroy, ignored or in a nested repository too."""
        paths = {path for path, entry in changes.items() if entry}
        folders = {path for path, entry in changes.items() if entry and entry.mode == SUBMODULE}
        records = self.repo.fields("ls-files", "--stage", "-z") if paths else []
        tracked = {record.split("\t", 1)[1] for record in records if not record.startswith(SUBMODULE)}
        found = set(filter(self._is_file, (paths | _folders_of(paths)) - tracked))
        for path in paths - folders:
            if (place := self.root / path).is_dir() and not (
                place.is_symlink() or self._is_behind_link(path)
            ):
                inside = (each.relative_to(self.root).as_posix() for each in place.rglob("*"))
                found.update(filter(self._is_file, inside))
        return sorted(found - tracked)

    def repositories_around(self, paths: Iterable[str]) -> list[str]:
        """The submodules and nested clones that hold any of these files."""
        return sorted(folder for folder in _folders_of(paths) if (self.root / folder / ".git").exists())

    def verbatim(self, tree: Tree, paths: Iterable[str]) -> Tree:
        """The tree with the very bytes of each of these files that checking it out would not bring back.

        Staging loses what a clean filter, `ident` or a line-ending rule strips, and skips a file that is
        marked assume-unchanged or skip-worktree.
        """
        files = [path for path in paths if self._is_file(path) and not (self.root / path).is_symlink()]
        files = [path for path in files if tree.read(path) != (self.root / path).read_bytes()]
        held = [path for path in files if path in tree and tree[path].is_file]
        if not files:
            return tree
        with scratch_index() as env:
            copies = Path(env["GIT_INDEX_FILE"]).with_name("files")
            self.repo.run("read-tree", tree.write(), env=env)
            command = ("checkout-index", f"--prefix={copies.as_posix()}/", "-z", "--stdin")
            self.repo.call(*command, stdin=_listing(held), env=env)  # a file that it fails on is not the same
            same, _, _ = filecmp.cmpfiles(self.root, copies, held, shallow=False)
        modes = {path: tree[path].mode for path in held}
        return tree.changed(
            {
                path: Entry(modes.get(path, REGULAR), self.repo.blobs.add((self.root / path).read_bytes()))
                for path in set(files).difference(same)
            }
        )

    def capture(
        self,
        known: Mapping[str, Entry] | None = None,
        also: Iterable[str] = (),
        submodules: bool = False,
    ) -> str:
        """The tree that staging every tracked file, and those in `also`, would give.

        Unless they are asked for, submodules are taken from the index, or from `known` while they are unmerged.
        """
        with self.index_copy() as env:
            unmerged = self.unmerged(env)
            seeds = {path: (known or {}).get(path, entry) for path, entry in unmerged.items()}
            gone = {
                path for path, entry in seeds.items() if entry.mode != SUBMODULE and not self._is_file(path)
            }
            self.set_entries({path: None if path in gone else entry for path, entry in seeds.items()}, env)
            ignored = f"--ignore-submodules={'dirty' if submodules else 'all'}"
            modified = self.repo.fields("diff-files", "--name-only", "-z", ignored, env=env)
            paths = {*modified, *filter(self._is_file, also)}
            there = {
                p for p in paths if self._is_file(p) or (submodules and (self.root / p / ".git").exists())
            }
            self.set_entries(dict.fromkeys(paths - there), env)
            self.repo.run(
                "update-index", "--add", "--replace", "-z", "--stdin", stdin=_listing(there), env=env
            )
            return self.repo.text("write-tree", "--missing-ok", env=env)

    def capture_staged(self) -> str:
        """The index as a tree, without its unmerged paths."""
        with self.index_copy() as env:
            self.set_entries(dict.fromkeys(self.unmerged(env)), env)
            return self.repo.text("write-tree", "--missing-ok", env=env)

    def capture_index(self) -> str:
        """The tree that `git commit` would record. In a hook, that is of the index which git names."""
        if self.unmerged({"GIT_INDEX_FILE": str(self.repo.index_file)}):
            raise BadInput("The index has unmerged paths.", "Stage them, or leave out --staged.")
        return self.capture_staged()

    @contextmanager
    def index_copy(self) -> Iterator[dict[str, str]]:
        """Yield the environment in which git works on a temporary copy of the index."""
        with scratch_index() as env:
            if self.repo.index_file.exists():
                shutil.copy2(self.repo.index_file, env["GIT_INDEX_FILE"])  # git compares times with its own
            yield {"GIT_INDEX_FILE": env["GIT_INDEX_FILE"]}

    def set_entries(self, entries: Mapping[str, Entry | None], env: Mapping[str, str]) -> None:
        """Change a copy of the index."""
        if entries:
            update_index(self.repo, [(path, entry, 0) for path, entry in entries.items()], env)

    def _is_file(self, path: str) -> bool:
        """Whether a file or a link is at the path, which no link may lead to."""
        place = Path(self.root, path)
        return (place.is_symlink() or place.is_file()) and not self._is_behind_link(path)

    def _is_behind_link(self, path: str) -> bool:
        return any(map(Path.is_symlink, Path(self.root, path).parents[: path.count("/")]))

    def _has(self, marker: str) -> bool:
        """Whether the marker exists. Under reftable, CHERRY_PICK_HEAD and REVERT_HEAD are refs and no files."""
        if marker.endswith("_HEAD") and (self.repo.common_dir / "reftable").is_dir():
            return bool(self.repo.find(marker)) and not self.repo.ref_named(marker)
        return (self.repo.git_dir / marker).exists()


def _folders_of(paths: Iterable[str]) -> set[str]:
    parents = {PurePosixPath(path.rpartition("/")[0]) for path in paths}
    return {str(folder) for parent in parents for folder in (parent, *parent.parents)} - {"."}


def _listing(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in sorted(paths))
