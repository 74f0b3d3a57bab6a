"""A file's difference from upstream as a list of edits, and how that list changes from one version to the next.

An edit is a line without its indentation, after `+` or `-`, or a change to the whole file after `!`. Each hunk starts
with `@` and the line above it, which tells equal hunks apart:

    [b"@def parse():", b"-limit = 10", b"+limit = 500"]
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec

from recuse.core import parallel
from recuse.core.object_cache import Table
from recuse.core.tree_entry import Entry
from recuse.git.repository import Repository
from recuse.merging.documents import DocumentCache
from recuse.syntax.diff import Hunk, around, diff, diff_texts
from recuse.syntax.tokens import has_word
from recuse.workflows.patches.fork_history import FileVersion, Pair

HUNK = b"@"
DELETED = b"!deleted"
NO_FILE = Pair(None, None)

_ABOVE = 5  # lines searched for one that names a hunk's place
_BATCH = 250  # changes that a worker takes at once


class PlacedHunk(NamedTuple):
    start: int  # of its `@` in the list
    lines: Hunk  # in upstream's and the fork's version


class Difference(NamedTuple):
    edits: list[bytes]
    hunks: list[PlacedHunk]  # those of lines, which follow any edit to the whole file


class Change(msgspec.Struct, array_like=True):
    """Positions are those of the old list."""

    runs: list[tuple[int, int, list[bytes]]]  # the edits from a start to a stop gave way to these
    absorbed: list[int] = []  # edits that are gone only because upstream now has them too
    conflicts: list[int] = []  # edits at which upstream made another change


class LineEdits:
    def __init__(self, repo: Repository) -> None:
        self._blobs = repo.blobs
        self.documents = DocumentCache(repo)
        self.text = lru_cache(16)(self.documents.text)
        self.lines = lru_cache(8)(self._lines)
        self.difference = lru_cache(8)(self._difference)

    def changes(self, versions: Iterable[FileVersion], cache: Table) -> dict[tuple[Pair, Pair], Change]:
        """The change from each source to its version. Each file's are worked out in turn, as they share texts."""
        changes = {}
        missing: dict[str, dict[tuple[Pair, Pair], None]] = defaultdict(dict)
        for version in versions:
            for old in [source.pair for source in version.sources] or [NO_FILE]:
                if known := cache.find(_key(old, version.pair), Change):
                    changes[old, version.pair] = known
                else:
                    missing[version.path][old, version.pair] = None
        wanted = [pairs for of_file in missing.values() for pairs in of_file]
        absent = self._blobs.absent(_blobs_of(wanted))
        batches = parallel.batches(wanted, _BATCH)
        done = parallel.each("Comparing", self._changes_of, batches, len(batches) > 2)
        for batch, results in zip(batches, done, strict=True):
            for pairs, change in zip(batch, results, strict=True):
                changes[pairs] = change
                if absent.isdisjoint(_blobs_of([pairs])):
                    cache.put(_key(*pairs), change)
        return changes

    def _changes_of(self, batch: Sequence[tuple[Pair, Pair]]) -> list[Change]:
        self._blobs.release()
        self._blobs.preload(_blobs_of(batch))
        return [self._change(*pairs) for pairs in batch]

    def _change(self, old: Pair, new: Pair) -> Change:
        before, after = self.difference(old), self.difference(new)
        runs = [
            (hunk.old.start, hunk.old.stop, after.edits[hunk.new.start : hunk.new.stop])
            for hunk in diff(before.edits, after.edits)
        ]
        if old.base == new.base or not before.edits:
            return Change(runs)
        gone = {at for start, stop, _ in runs for at in range(start, stop)}
        is_sure = gone and new.base  # a file that upstream seems to delete too may only have been renamed
        absorbed = sorted(gone.intersection(self.taken(old, new.base))) if is_sure else []
        return Change(runs, absorbed, list(self.meeting(old, new.base)))

    def meeting(self, pair: Pair, upstream: Entry | None) -> Iterator[int]:
        """The edits of each hunk in which git would have a conflict with this later version of upstream's."""
        difference, theirs = self.difference(pair), self.hunks(pair.base, upstream)
        if upstream in pair:
            return
        if theirs is None or not pair.own:
            yield from range(len(difference.edits))
            return
        own, new = (self.lines(entry) for entry in (pair.own, upstream))
        for start, hunk in difference.hunks:
            met = theirs[slice(*around(theirs, hunk.old))]
            alike = [it for it in met if it.old == hunk.old and _cut(new, it.new) == _cut(own, hunk.new)]
            if met != alike:
                yield from range(start + 1, start + 1 + len(hunk.old) + len(hunk.new))

    def taken(self, pair: Pair, upstream: Entry | None) -> Iterator[int]:
        """The edits that this later version of upstream's has too: it is the same there, and on the lines around."""
        difference = self.difference(pair)
        if upstream == pair.own:
            yield from range(len(difference.edits))
        elif upstream != pair.base and (apart := self.hunks(pair.own, upstream)) is not None:

            def is_same(lines: range) -> bool:
                return not apart[slice(*around(apart, lines))]

            for start, hunk in difference.hunks:
                first = start + 1 + len(hunk.old)
                yield from range(start + 1, first) if is_same(hunk.new[:1] or hunk.new) else ()
                yield from (at for at, line in enumerate(hunk.new, first) if is_same(range(line, line + 1)))

    def hunks(self, old: Entry | None, new: Entry | None) -> list[Hunk] | None:
        """None if the new version is no text. A file that is absent at first is empty."""
        before, after = self.text(old) if old else b"", self.text(new)
        return None if before is None or after is None else diff_texts(before, after)

    def _lines(self, entry: Entry | None) -> list[bytes]:
        return (self.text(entry) or b"").split(b"\n")

    def _difference(self, pair: Pair) -> Difference:
        if pair.base == pair.own:
            return Difference([], [])
        if not pair.own:
            return Difference([HUNK, DELETED], [])
        is_same = pair.base and pair.base.oid == pair.own.oid
        hunks = [] if is_same else self.hunks(*pair)
        edits = (
            [HUNK, b"!mode " + pair.own.mode.encode()]
            if pair.base and pair.base.mode != pair.own.mode
            else []
        )
        edits += [] if hunks or is_same else [HUNK, b"!" + pair.own.oid.encode()]
        placed, (old, new) = [], map(self.lines, pair)
        for hunk in hunks or ():
            placed.append(PlacedHunk(len(edits), hunk))
            above = (line.strip() for line in reversed(old[max(hunk.old.start - _ABOVE, 0) : hunk.old.start]))
            edits.append(HUNK + next(filter(has_word, above), b""))
            edits += [b"-" + line.strip() for line in _cut(old, hunk.old)]
            edits += [b"+" + line.strip() for line in _cut(new, hunk.new)]
        return Difference(edits, placed)


def is_edit(item: bytes) -> bool:
    return not item.startswith(HUNK)


def counts(edit: bytes) -> bool:
    """Whether there is more to it than brackets and separators, which are all alike."""
    return is_edit(edit) and bool(edit[1:].translate(None, b"()[]{};, \t"))


def _key(old: Pair, new: Pair) -> str:
    return " ".join(f"{entry.mode}{entry.oid}" if entry else "" for entry in (*old, *new))


def _blobs_of(changes: Iterable[tuple[Pair, Pair]]) -> set[str]:
    return {entry.oid for pairs in changes for pair in pairs for entry in pair if entry and entry.is_file}


def _cut(lines: list[bytes], span: range) -> list[bytes]:
    return lines[span.start : span.stop]
