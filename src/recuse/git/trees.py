"""A tree as a mapping from path to entry."""

from __future__ import annotations

import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from textwrap import dedent

from recuse.core.tree_entry import REGULAR, SUBMODULE, Changes, Entry
from recuse.git.blobs import NO_FETCH
from recuse.git.command import GitError
from recuse.git.repository import Repository

RENAME_LIMIT = 7000  # git's own limit in a merge
_MOST_COPIES = 50  # more copies of one file are empty files or boilerplate


class Tree(dict[str, Entry]):
    """Every file of one version of the repository. Never changed in place: `changed` makes another."""

    def __init__(self, repo: Repository, stored: str, entries: Mapping[str, Entry], edits: Changes) -> None:
        super().__init__(entries)
        self.repo = repo
        self._stored = stored
        self._edits = edits  # since the stored tree

    def __reduce__(self) -> tuple[object, ...]:
        return Tree, (self.repo, self._stored, dict(self), self._edits)

    @classmethod
    def load(cls, repo: Repository, treeish: str, *only: str) -> Tree:
        entries = {}
        for record in repo.fields("ls-tree", "-r", "-z", "--full-tree", treeish, *only):
            mode, _, rest = record.split(" ", 2)
            oid, path = rest.split("\t", 1)
            entries[path] = Entry(mode, oid)
        return cls(repo, treeish, entries, {})

    def relative(self, treeish: str) -> Tree:
        """Load another tree, at the cost of its difference from this one."""
        tree = self.changed(difference(self.repo, self.write(), treeish))
        tree._stored, tree._edits = treeish, {}
        return tree

    def changed(self, changes: Changes) -> Tree:
        """A copy with these entries set or removed: `tree.changed({"old.py": None, "new.py": entry})`."""
        tree = Tree(self.repo, self._stored, self, {**self._edits, **changes})
        for path, entry in changes.items():
            if entry:
                tree[path] = entry
            else:
                tree.pop(path, None)
        return tree

    def differing(self, other: Tree) -> set[str]:
        """The paths whose entries are not the same in both."""
        changed = {path for path, entry in self.items() if other.get(path) != entry}
        return changed | (other.keys() - self.keys())

    def read(self, path: str) -> bytes | None:
        """The file's content. None where there is no such file, or its blob is absent."""
        entry = self.get(path)
        return self.repo.blobs.read(entry.oid) if entry and entry.is_file else None

    def entry_for(self, path: str, content: bytes) -> Entry:
        """The entry that gives the path this content and keeps its mode."""
        return Entry(self[path].mode if path in self else REGULAR, self.repo.blobs.add(content))

    def write(self) -> str:
        """Store the tree if need be, and return a name for it."""
        if self._edits:
            self.repo.blobs.flush(entry.oid for entry in self._edits.values() if entry)
            with scratch_index() as env:
                self.repo.run("read-tree", self._stored, env=env)
                update_index(self.repo, [(path, entry, 0) for path, entry in self._edits.items()], env)
                self._stored, self._edits = self.repo.text("write-tree", "--missing-ok", env=env), {}
        return self._stored


def raw_entries(header: str) -> tuple[Entry | None, Entry | None]:
    """The old and the new entry in a record of `git diff --raw`."""
    old_mode, new_mode, old, new, _ = header[1:].split(" ")
    return Entry(old_mode, old) if int(old_mode) else None, Entry(new_mode, new) if int(new_mode) else None


def difference(repo: Repository, old: str, new: str) -> dict[str, Entry | None]:
    if old == new:
        return {}
    fields = repo.fields("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", old, new)
    return {path: raw_entries(header)[1] for header, path in zip(fields[::2], fields[1::2], strict=True)}


def patch(old: Tree, new: Tree) -> str:
    """The diff of two trees, for reading. No attribute can hide a file's text, or run a program on it."""
    return _compared(old, new, "-p", "--text", "--no-ext-diff", "--no-textconv")


def diffstat(old: Tree, new: Tree) -> str:
    return dedent(_compared(old, new, "--stat=100"))


def _compared(old: Tree, new: Tree, *options: str) -> str:
    command = ("-c", "core.quotePath=false", "diff-tree", "-r", "--no-renames", *options)
    text = old.repo.run(*command, old.write(), new.write(), env={"LC_ALL": "C"})
    return re.sub(r"(?m)^index \w+\.\.\w+.*\n", "", text.decode(errors="replace"))


def grep(tree: Tree, text: str, is_regex: bool = False) -> list[tuple[str, int, str]]:
    """The path, number and text of each line that holds the text. Raises `GitError` for a bad expression."""
    name = tree.write()
    options, env = (
        ("-nz", "--no-color", "--no-column", "--no-recurse-submodules"),
        {**NO_FETCH, "LC_ALL": "C"},
    )
    for syntax in ("-aP", "-aE") if is_regex else ("-IF",):  # git may be built without Perl's expressions
        done = tree.repo.call("grep", syntax, *options, "-e", text, name, "--", env=env)
        if done.returncode <= 1:
            break
    if is_regex and done.returncode > 1 and not done.stdout:
        raise GitError(f"The search failed: {done.stderr.decode(errors='replace').strip()}")
    found = done.stdout
    return [
        (os.fsdecode(path[len(name) + 1 :]), int(line), content.decode(errors="replace"))
        for path, line, content in re.findall(rb"([^\0]*)\0(\d+)\0(.*)\n", found)
    ]


def renames(old: Tree, new: Tree) -> dict[str, str]:
    """The new path of each file that git takes for renamed."""
    gone, added = old.keys() - new.keys(), new.keys() - old.keys()
    if not gone or not added:
        return {}
    repo = old.repo
    entries = {path: old[path] for path in gone} | {path: new[path] for path in added}
    absent = repo.blobs.absent(entry.oid for entry in entries.values() if entry.mode != SUBMODULE)
    unmatched = {old[path].oid for path in gone} ^ {new[path].oid for path in added}
    unread = dict.fromkeys(
        sorted(path for path, it in entries.items() if it.oid in absent and it.oid in unmatched)
    )

    def search() -> dict[str, str]:
        """Compare only what is there, since one absent blob would stop git."""
        command = ("diff-tree", "-r", "-z", "-M", f"-l{RENAME_LIMIT}", "--diff-filter=R", "--name-status")
        fields = repo.fields(*command, old.changed(unread).write(), new.changed(unread).write(), env=NO_FETCH)
        return _pair_copies(old, dict(zip(fields[1::3], fields[2::3], strict=True)))

    paths = os.fsencode("".join(f"{path}\0" for path in sorted(entries)))
    kinds = repo.run("check-attr", "-z", "--stdin", "diff", stdin=paths)  # git compares text without its CRs
    key = sorted(entries.items()), sorted(gone), unread, kinds
    return repo.blobs.cache["renames"].get(key, dict[str, str], search)


def _pair_copies(old: Tree, renamed: dict[str, str]) -> dict[str, str]:
    """Pair identical files by the parts that their paths share. Git pairs them in any order."""
    copies: dict[Entry, list[str]] = defaultdict(list)
    for path in renamed:
        copies[old[path]].append(path)
    for sources in copies.values():
        if 1 < len(sources) <= _MOST_COPIES:
            pairs = product(sources, [renamed.pop(source) for source in sources])
            taken = set()
            for source, target in sorted(pairs, key=_shared_parts, reverse=True):
                if source not in renamed and target not in taken:
                    renamed[source] = target
                    taken.add(target)
    return renamed


def _shared_parts(paths: tuple[str, str]) -> int:
    return len(set(paths[0].split("/")) & set(paths[1].split("/")))


def update_index(
    repo: Repository, entries: Iterable[tuple[str, Entry | None, int]], env: Mapping[str, str]
) -> None:
    """Put each path, entry and stage in the index that `env` names. Removals go first."""
    removal = Entry("0", "0" * len(repo.empty_tree))
    ordered = sorted(entries, key=lambda item: item[1] is not None)
    records = ("{} {} {}\t{}\0".format(*(entry or removal), stage, path) for path, entry, stage in ordered)
    repo.run("update-index", "-z", "--index-info", stdin=os.fsencode("".join(records)), env=env)


@contextmanager
def scratch_index() -> Iterator[dict[str, str]]:
    """The environment in which git uses an index that is not the user's."""
    with tempfile.TemporaryDirectory(prefix="recuse-") as folder:
        yield {"GIT_INDEX_FILE": str(Path(folder, "index")), **NO_FETCH}
