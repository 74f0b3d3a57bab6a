"""What one side changed since the base, and which of its commits did it."""

from collections.abc import Callable, Collection, Iterable
from itertools import islice

from recuse.core.findings import Commit
from recuse.core.lazy import lazy
from recuse.core.sides import Side
from recuse.core.tree_entry import Entry
from recuse.git.history import FileCommit, History
from recuse.git.trees import Tree, renames
from recuse.merging.blame import Blame
from recuse.merging.documents import DocumentCache
from recuse.syntax.tokens import words

_TABLE = "lines"


class LineChanges:
    """The lines, without indentation, that only the old and only the new version of a file has."""

    def __init__(
        self, old_path: str | None, new_path: str | None, removed: set[bytes], added: set[bytes]
    ) -> None:
        self.old_path, self.new_path = old_path, new_path
        self.removed, self.added = removed, added

    @lazy
    def removed_words(self) -> set[bytes]:
        return words(self.removed)

    @lazy
    def added_words(self) -> set[bytes]:
        return words(self.added)


class SideChanges:
    """The side's tree and history, and what it did since the base."""

    def __init__(
        self, side: Side, commit: str, base: Tree, history: History, documents: DocumentCache
    ) -> None:
        self.side = side
        self.commit = commit
        self.base = base
        self.tree = base.relative(commit)
        self.history = history
        self.documents = documents
        self.cache = base.repo.blobs.cache
        self.changed = self.tree.differing(base)  # added, deleted and modified paths
        self.line_history = Blame(history, documents, self._entries)

    @lazy
    def renames(self) -> dict[str, str]:
        """From the base's path to this side's."""
        return renames(self.base, self.tree)

    @lazy
    def origins(self) -> dict[str, str]:
        return {new: old for old, new in self.renames.items()}

    def path_of(self, base_path: str) -> str | None:
        """Where this side has a file of the base; None if it deleted it."""
        return base_path if base_path in self.tree else self.renames.get(base_path)

    def origin_of(self, path: str) -> str | None:
        """Where the base has a file of this side; None if it is new."""
        return path if path in self.base else self.origins.get(path)

    def _entries(self, path: str) -> tuple[Entry | None, Entry | None]:
        return self.base.get(self.origin_of(path) or ""), self.tree.get(self.path_of(path) or "")

    @property
    def blobs(self) -> set[str]:
        """The ids of the files that it changed, before and after."""
        return self._blobs_at(self.changed)

    @property
    def unread_blobs(self) -> set[str]:
        """Those of them that `line_changes` has to read, since no earlier command did."""
        known = self.cache[_TABLE]
        return self._blobs_at(
            [it for it in self.changed if (self.base.get(it), self.tree.get(it)) not in known]
        )

    def _blobs_at(self, paths: Collection[str]) -> set[str]:
        entries = (tree.get(path) for tree in (self.base, self.tree) for path in paths)
        return {entry.oid for entry in entries if entry and entry.is_file}

    @lazy
    def line_changes(self) -> list[LineChanges]:
        """The removed and added lines of every changed file. They are cheap, and tell which files are worth parsing."""
        line_changes = []
        for path in sorted(self.changed - self.renames.keys()):
            old_path, new_path = self.origin_of(path), path if path in self.tree else None
            entries = self.base.get(old_path or ""), self.tree.get(path)
            if entries[0] != entries[1]:
                line_changes.append(LineChanges(old_path, new_path, *self._changed_lines(entries)))
        return line_changes

    @lazy
    def edits(self) -> list[LineChanges]:
        """Those of the files in which it both removed and added lines."""
        return [each for each in self.line_changes if each.removed and each.added]

    def _changed_lines(self, entries: tuple[Entry | None, Entry | None]) -> tuple[set[bytes], set[bytes]]:
        blobs = self.base.repo.blobs
        if any(it and it.is_file and blobs.size(it.oid) is None for it in entries):  # it may be fetched later
            return self._compare(entries)
        return self.cache[_TABLE].get(entries, tuple[set[bytes], set[bytes]], lambda: self._compare(entries))

    def _compare(self, entries: tuple[Entry | None, Entry | None]) -> tuple[set[bytes], set[bytes]]:
        old, new = ((self.documents.text(entry) or b"").split(b"\n") for entry in entries)
        removed, added = (set(map(bytes.strip, set(a).difference(b))) for a, b in ((old, new), (new, old)))
        return removed - added, added - removed

    def blame(self, paths: Iterable[str | None], lines: Iterable[bytes] = ()) -> tuple[Commit, ...]:
        """The commit of this side that made the lines, if that is known. With no lines, its last on the paths."""
        if not (lines := list(lines)):
            return self.last(paths, lambda _: True)
        commit = self.line_history.of(paths, lines)
        return (self.history.describe(commit),) if commit else ()

    def sole_author(self, paths: Iterable[str | None]) -> tuple[Commit, ...]:
        """The commit that made all of this side's changes to the paths, if one did."""
        steps = self.history.touches(*paths)
        is_whole = all((it.old, it.new) == (self.base.get(it.path), self.tree.get(it.path)) for it in steps)
        commits = {step.commit for step in steps}
        return tuple(map(self.history.describe, commits)) if is_whole and len(commits) == 1 else ()

    def last(self, paths: Iterable[str | None], did: Callable[[FileCommit], bool]) -> tuple[Commit, ...]:
        """The latest commit of this side, other than a merge, that did something to one of the paths."""
        steps = filter(did, self.history.touches(*paths))
        return tuple(self.history.describe(step.commit) for step in islice(steps, 1))
