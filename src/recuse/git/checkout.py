"""Look at the user's work tree and index without changing either."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from recuse.core.entries import SUBMODULE, Entry
from recuse.core.errors import BadInput
from recuse.git.repository import Repository
from recuse.git.trees import scratch_index, update_index

_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "sequencer": "cherry-pick",
}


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
        return next((name for file, name in _OPERATIONS.items() if (self.repo.git_dir / file).exists()), None)

    def merge_heads(self) -> list[str]:
        file = self.repo.git_dir / "MERGE_HEAD"
        return file.read_text().split() if file.exists() else []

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

    def new_files(self) -> list[str]:
        """The files that git neither tracks nor ignores."""
        return self.repo.fields("ls-files", "--others", "--exclude-standard", "-z")

    def untracked_in_way_of(self, paths: Iterable[str]) -> list[str]:
        """Files, ignored ones too, that git does not track and that writing these paths would destroy."""
        paths = set(paths)
        folders = {
            str(folder)
            for parent in {path.rpartition("/")[0] for path in paths}
            for folder in (PurePosixPath(parent), *PurePosixPath(parent).parents)
        }
        taken = [path for path in paths if os.path.lexists(self.root / path)]
        taken += [folder for folder in folders - {"."} if self._is_file(folder)]
        batches = ([f":(literal){path}" for path in taken[at : at + 100]] for at in range(0, len(taken), 100))
        return sorted(path for batch in batches for path in self.repo.fields("ls-files", "-oz", "--", *batch))

    def capture(
        self,
        known: Mapping[str, Entry] | None = None,
        skip: Collection[str] = (),
        also: Iterable[str] = (),
        submodules: bool = False,
    ) -> str:
        """The tree that staging every tracked file, and those in `also`, would give.

        The paths in `skip`, and unless asked for the submodules, are taken from the index, or from `known` while
        they are unmerged.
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
            paths = {*modified, *filter(self._is_file, also)}.difference(skip)
            there = {
                p for p in paths if self._is_file(p) or (submodules and (self.root / p / ".git").exists())
            }
            self.set_entries(dict.fromkeys(paths - there), env)
            listed = b"".join(os.fsencode(path) + b"\0" for path in sorted(there))
            self.repo.run("update-index", "--add", "--replace", "-z", "--stdin", stdin=listed, env=env)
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
        folders = place.parents[: path.count("/")]
        return (place.is_symlink() or place.is_file()) and not any(map(Path.is_symlink, folders))
