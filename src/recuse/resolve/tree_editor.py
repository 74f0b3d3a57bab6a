"""Carry out resolutions on a tree, and tell which conflicts it still holds."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from recuse.core.conflicts import Conflict, Patch, Resolution
from recuse.core.errors import BadInput
from recuse.core.tree_entry import Entry
from recuse.git.trees import Tree


class Stale(BadInput):
    """The text that a resolution replaces is no longer there."""


class TreeEditor:
    """Gathers changes to a tree. Each resolution is applied whole or not at all."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._texts: dict[str, bytes] = {}
        self._patches: set[Patch] = set()  # several findings may share one
        self._entries: dict[str, Entry | None] = {}

    def apply(self, resolution: Resolution, conflict: Conflict | None = None) -> None:
        region = (
            [Patch(conflict.path, conflict.marked, resolution.text)] if conflict and conflict.region else []
        )
        texts: dict[str, bytes] = {}
        for patch in (*region, *(patch for patch in resolution.patches if patch not in self._patches)):
            text = texts[patch.path] if patch.path in texts else self._read(patch.path)
            count = text.count(patch.old)
            if not count or (count > 1 and patch not in region):
                raise Stale(f"{patch.path} has changed since it was checked.", "Run `recuse resume` first.")
            texts[patch.path] = text.replace(patch.old, patch.new)
        self._texts |= texts
        self._patches.update(resolution.patches)
        for path, entry in resolution.entries.items():
            if entry is None or entry != self._tree.get(path):
                self._entries[path] = entry
                self._texts.pop(path, None)

    def _read(self, path: str) -> bytes:
        if path in self._texts:
            return self._texts[path]
        entry = self._entries.get(path, self._tree.get(path))
        return (entry and self._tree.repo.blobs.read(entry.oid)) or b""

    @property
    def tree(self) -> Tree:
        tree = self._tree.changed(self._entries)
        return tree.changed({path: tree.entry_for(path, text) for path, text in self._texts.items()})


def with_suggestions(tree: Tree, suggestions: Iterable[tuple[Resolution, Conflict | None]]) -> Tree:
    """The tree with the suggestions applied. Of two that change the same text, the first is taken."""
    editor = TreeEditor(tree)
    for resolution, conflict in suggestions:
        try:
            editor.apply(resolution, conflict)
        except Stale:
            continue
    return editor.tree


def still_marked(tree: Tree, conflicts: Iterable[Conflict]) -> dict[str, int]:
    """The regions that the tree still shows, by id, with the line at which each starts."""
    read = cache(lambda path: tree.read(path) or b"")
    offsets = ((each, read(each.path).find(each.marked)) for each in conflicts if each.region)
    return {each.id: read(each.path).count(b"\n", 0, offset) + 1 for each, offset in offsets if offset >= 0}


def lines_once_filled(tree: Tree, fillings: Sequence[tuple[Conflict, bytes]]) -> dict[str, int]:
    """The line at which each region starts, after each has given way to its text."""
    lines, grown = still_marked(tree, (conflict for conflict, _ in fillings)), Counter[str]()
    for conflict, text in sorted(fillings, key=lambda pair: lines.get(pair[0].id, 0)):
        if conflict.id in lines:
            lines[conflict.id] += grown[conflict.path]
            grown[conflict.path] += text.count(b"\n") - conflict.marked.count(b"\n")
    return lines
