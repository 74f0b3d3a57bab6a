"""Which commit of one side made some lines. No answer is better than a wrong one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from itertools import islice

from recuse.core.tree_entry import Entry
from recuse.git.history import FileCommit, History
from recuse.merging.documents import DocumentCache
from recuse.syntax.diff import changed_lines
from recuse.syntax.tokens import has_word

_DEPTH = 60  # commits searched for the one that wrote a line
_NEEDLES = 8  # lines of one finding that are looked for
_MERGES = 30  # the latest, which are searched for a line that no other commit made


class Blame:
    """A commit made a line if it took the file from the base's number of copies to the side's.

    So neither a rename nor a copy of the line elsewhere in the file is taken for the edit.
    """

    def __init__(
        self,
        history: History,
        documents: DocumentCache,
        entries: Callable[[str], tuple[Entry | None, Entry | None]],
    ) -> None:
        """`entries` gives the base's and the side's version of the file at a path."""
        self._history, self._documents, self._entries = history, documents, entries
        self._text = lru_cache(2)(lambda entry: documents.text(entry) or b"")  # neighbours share a version
        self._changed_lines = lru_cache(4 * _DEPTH)(self._read_changed_lines)
        self._merged = cache(self._read_merged)
        self._deleted = cache(self._read_deleted)

    def of(self, paths: Iterable[str | None], lines: Iterable[bytes]) -> str | None:
        """The commit that made the longest of the lines that can be traced."""
        names = tuple(dict.fromkeys(filter(None, paths)))
        wanted = sorted(filter(has_word, set(map(bytes.strip, lines))), key=lambda line: (-len(line), line))
        counts = {line: {self._copies(path, line) for path in names} for line in wanted}
        edited = [line for line in wanted if any(old != new for old, new in counts[line])]
        needles = (edited or [line for line in wanted if (1, 1) in counts[line]])[:_NEEDLES]  # or moved
        return next(self._makers(names, needles), None) if needles else None

    def _makers(self, paths: tuple[str, ...], needles: list[bytes]) -> Iterator[str]:
        steps = self._history.touches(*paths)
        for line in needles:
            for step in self.changing(steps, [line]):
                if self._has_made(step, [step.old], line) and not self._is_renamed(step, line):
                    yield step.commit
        merged = self._merged(paths)
        for line in needles:
            for step in self.changing(list(merged), [line]):
                if self._has_made(step, merged[step], line):
                    yield step.commit

    def _has_made(self, step: FileCommit, earlier: list[Entry | None], line: bytes) -> bool:
        old, new = self._copies(step.path, line)
        copies = self._documents.copies
        if copies(step.new, line) != new or any(copies(it, line) != old for it in earlier):
            return False
        if old != new:
            return True
        versions = [step.new, *earlier]  # the line was moved or indented, if it is in the diff as a whole
        return old == 1 and all(versions) and line in self._lines_changed_by(step)

    def _is_renamed(self, step: FileCommit, line: bytes) -> bool:
        """Whether the line only seems to come or go, because the commit renamed its file."""
        if step.new is None:
            return self._entries(step.path)[1] is not None
        deleted = [] if step.old else self._deleted(step.commit)
        return any(self._documents.copies(entry, line) for entry in deleted)

    def _copies(self, path: str, line: bytes) -> tuple[int, int]:
        """How often the file has the line in the base, and on the side."""
        old, new = self._entries(path)
        return self._documents.line_counts(old)[line], self._documents.line_counts(new)[line]

    def _read_deleted(self, commit: str) -> list[Entry | None]:
        return [step.old for step in self._history.changes(commit) if step.new is None]

    def _read_merged(self, paths: tuple[str, ...]) -> dict[FileCommit, list[Entry | None]]:
        """The versions that a merge took from none of its parents, each with those that the parents had."""
        merges = list(islice((it for it in self._history.commits.values() if len(it.parents) > 1), _MERGES))
        steps = defaultdict(list)
        for step in self._history.merged(merges, paths):
            if step.old:
                steps[step.commit].append(step)
        found = {}
        for merge in merges:
            for step in {it.path: it for it in steps[merge.oid] if it.new}.values():
                earlier = [it.old for it in steps[merge.oid] if it.path == step.path or not it.new]
                if len(earlier) == len(merge.parents):
                    found[step] = earlier
        return found

    def changing(self, steps: list[FileCommit], lines: Iterable[bytes]) -> Iterator[FileCommit]:
        """Those of a file's recent commits that added or removed the longest of the lines."""
        needle = max(map(bytes.strip, lines), key=len, default=b"")
        return (step for step in steps[:_DEPTH] if needle and needle in self._changed_lines(step))

    def _lines_changed_by(self, step: FileCommit) -> set[bytes]:
        """The lines that the commit added or removed, without indentation. The file must be there before and after."""
        return {line[1:].strip() for line in self._changed_lines(step).split(b"\n")}

    def _read_changed_lines(self, step: FileCommit) -> bytes:
        return changed_lines(new=self._text(step.new), old=self._text(step.old))
