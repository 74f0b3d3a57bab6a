"""Which commit of one side made some lines. No answer is better than a wrong one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

from recuse.core.entries import Entry
from recuse.git.history import FileCommit
from recuse.syntax.tokens import has_word

if TYPE_CHECKING:
    from recuse.merge.side_changes import SideChanges

_NEEDLES = 8  # lines of one finding that are looked for
_MERGES = 30  # the latest, which are searched for a line that no other commit made


class Blame:
    """A commit made a line if it took the file from the base's number of copies to the side's.

    So neither a rename nor a copy of the line elsewhere in the file is taken for the edit.
    """

    def __init__(self, branch: SideChanges) -> None:
        self._branch = branch
        self._merged = cache(self._read_merged)
        self._deleted = cache(self._read_deleted)

    def of(self, paths: Iterable[str | None], lines: Iterable[bytes]) -> str | None:
        """The commit that made the longest of the lines that can be traced."""
        names = tuple(dict.fromkeys(filter(None, paths)))
        wanted = sorted(filter(has_word, set(map(bytes.strip, lines))), key=lambda line: (-len(line), line))
        tallies = {line: {self._copies(path, line) for path in names} for line in wanted}
        edited = [line for line in wanted if any(old != new for old, new in tallies[line])]
        needles = (edited or [line for line in wanted if (1, 1) in tallies[line]])[:_NEEDLES]  # or moved
        return next(self._makers(names, needles), None) if needles else None

    def _makers(self, paths: tuple[str, ...], needles: list[bytes]) -> Iterator[str]:
        touches = self._branch.history.touches(*paths)
        for line in needles:
            for touch in self._branch.changing(touches, [line]):
                if self._has_made(touch, [touch.old], line) and not self._is_carried(touch, line):
                    yield touch.commit
        merged = self._merged(paths)
        for line in needles:
            for touch in self._branch.changing(list(merged), [line]):
                if self._has_made(touch, merged[touch], line):
                    yield touch.commit

    def _has_made(self, touch: FileCommit, earlier: list[Entry | None], line: bytes) -> bool:
        branch, (old, new) = self._branch, self._copies(touch.path, line)
        copies = branch.documents.copies
        if copies(touch.new, line) != new or any(copies(it, line) != old for it in earlier):
            return False
        if old != new:
            return True
        versions = [touch.new, *earlier]  # the line was moved or indented, if it is in the diff as a whole
        return old == 1 and all(versions) and line in branch.lines_changed_by(touch)

    def _is_carried(self, touch: FileCommit, line: bytes) -> bool:
        """Whether the line only seems to come or go, because the commit renamed its file."""
        if touch.new is None:
            return self._branch.path_of(touch.path) is not None
        deleted = [] if touch.old else self._deleted(touch.commit)
        return any(self._branch.documents.copies(entry, line) for entry in deleted)

    def _copies(self, path: str, line: bytes) -> tuple[int, int]:
        """How often the file has the line in the base, and on the side."""
        branch = self._branch
        old, new = branch.base.get(branch.origin_of(path) or ""), branch.tree.get(branch.path_of(path) or "")
        return branch.documents.line_counts(old)[line], branch.documents.line_counts(new)[line]

    def _read_deleted(self, commit: str) -> list[Entry | None]:
        return [touch.old for touch in self._branch.history.changes(commit) if touch.new is None]

    def _read_merged(self, paths: tuple[str, ...]) -> dict[FileCommit, list[Entry | None]]:
        """The versions that a merge took from none of its parents, each with those that the parents had."""
        history = self._branch.history
        merges = list(islice((it for it in history.commits.values() if len(it.parents) > 1), _MERGES))
        touches = defaultdict(list)
        for touch in history.merged(merges, paths):
            if touch.old:
                touches[touch.commit].append(touch)
        found = {}
        for merge in merges:
            for touch in {it.path: it for it in touches[merge.oid] if it.new}.values():
                earlier = [it.old for it in touches[merge.oid] if it.path == touch.path or not it.new]
                if len(earlier) == len(merge.parents):
                    found[touch] = earlier
        return found
