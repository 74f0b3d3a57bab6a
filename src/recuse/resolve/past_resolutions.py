"""What people chose in conflicts at earlier syncs of this fork."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, islice
from typing import NamedTuple

from recuse.core.findings import Commit
from recuse.core.lazy import lazy
from recuse.core.sides import Side, Versions
from recuse.git.merging import merge_bases
from recuse.merging.inputs import MergeInputs
from recuse.merging.regions import Region, line_key, line_regions
from recuse.syntax.document import is_opaque, split_lines
from recuse.syntax.tokens import has_word

_SYNCS = 15  # how far back it looks
_CONTESTED = 3  # of those, how many are read for one file

PlaceKey = tuple[bytes, ...]


class Sync(NamedTuple):
    """An earlier merge of their history into ours."""

    commit: Commit
    commits: Versions[str]


class Precedent(NamedTuple):
    commit: Commit
    side: Side | None  # None where the result was neither side's


def place_key(base: Sequence[bytes], span: range) -> PlaceKey:
    """A key for some lines that outlasts changes to their values."""
    above = next((base[n] for n in range(span.start - 1, -1, -1) if has_word(base[n])), b"")
    inside = [base[n] for n in span if has_word(base[n])]
    return tuple(map(line_key, (above, *inside[:1], *inside[-1:])))


class PastResolutions:
    def __init__(self, inputs: MergeInputs) -> None:
        self._inputs = inputs
        self._blobs = inputs.repo.blobs
        self._contested = lru_cache(1)(lambda path: list(islice(self._read_contested(path), _CONTESTED)))
        self._choices = lru_cache(64)(self._read_choices)

    @lazy
    def syncs(self) -> list[Sync]:
        """The earlier syncs, newest first. Each one's base is what the sync before it merged."""
        history = self._inputs.ours.history
        merges = [
            (commit, sorted(commit.parents, key=lambda parent: parent not in history.commits))
            for commit in history.syncs
            if len(commit.parents) == 2
        ]
        if not merges:
            return []
        bases = [theirs for _, (_, theirs) in merges[1 : _SYNCS + 1]]
        if len(merges) <= _SYNCS:
            bases += merge_bases(self._inputs.repo, *merges[-1][1])[:1]
        return [
            Sync(history.describe(commit.oid), Versions(base, *parents))
            for (commit, parents), base in zip(merges, bases, strict=False)
        ]

    def of_file(self, path: str) -> Iterator[Precedent]:
        """What was chosen at each sync at which both sides had changed the file."""
        for sync, oids in self._contested(path):
            result = self._blobs.find(sync.commit.oid, path)
            yield Precedent(sync.commit, next((side for side in Side if oids[side] == result), None))

    def of_lines(self, path: str, place: PlaceKey) -> Iterator[Precedent]:
        """What was chosen at each sync that had a conflict at this place."""
        for sync, oids in self._contested(path):
            choices = self._choices(oids, self._blobs.find(sync.commit.oid, path))
            if place in choices:
                yield Precedent(sync.commit, choices[place])

    def _read_contested(self, path: str) -> Iterator[tuple[Sync, Versions[str | None]]]:
        for sync in self.syncs:
            base, theirs = (
                self._blobs.find(commit, path) for commit in (sync.commits.base, sync.commits.theirs)
            )
            if base != theirs and (ours := self._blobs.find(sync.commits.ours, path)) not in (base, theirs):
                yield sync, Versions(base, ours, theirs)

    def _read_choices(
        self, oids: Versions[str | None], result_oid: str | None
    ) -> dict[PlaceKey, Side | None]:
        base, ours, theirs, result = ((oid and self._blobs.read(oid)) or b"" for oid in (*oids, result_oid))
        if any(map(is_opaque, (base, ours, theirs, result))):
            return {}
        lines = Versions(base, ours, theirs).map(split_lines)
        choices: dict[PlaceKey, Side | None] = {}
        for _, group in groupby(line_regions(lines), key=lambda piece: bool(piece.changed_by)):
            choices |= _choices_in(lines, list(group), result)
        return choices


def _choices_in(
    lines: Versions[list[bytes]], run: list[Region], result: bytes
) -> dict[PlaceKey, Side | None]:
    """For a run of touching edits by both sides: each piece that both changed, and the run with a line around it."""
    if len({side for piece in run for side in piece.changed_by}) < 2:
        return {}
    whole = Versions(*(range(a.start, b.stop) for a, b in zip(run[0].spans, run[-1].spans, strict=True)))
    places = [(piece.spans, 0) for piece in run if len(piece.changed_by) == 2] + [(whole, 1)]
    choices = {}
    for spans, margin in places:
        texts = {
            s: b"".join(lines[s][max(spans[s].start - margin, 0) : spans[s].stop + margin]) for s in Side
        }
        if texts[Side.OURS] != texts[Side.THEIRS]:
            taken = [side for side in Side if texts[side] in result]
            choices[place_key(lines.base, spans.base)] = taken[0] if len(taken) == 1 else None
    return choices
