"""Find each side's lines in the result, and explain the tokens that differ there."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple

from recuse.core.sides import Side, Versions
from recuse.ledger.chunks import Chunk, ChunkIndex
from recuse.ledger.edits import SideEdits
from recuse.merging.align import Alignment, Block, Link, Substitution, line_key
from recuse.merging.rewrites import FileRewrites, Rewrites, general, is_in_comment, is_of_value, parts, plain
from recuse.syntax.document import Document
from recuse.syntax.tokens import has_word, words

_file_rewrites = lru_cache(2)(FileRewrites)  # a file is checked once for each of its conflicts


class Difference(NamedTuple):
    """Between some lines of a side and their counterpart in the result, less the other side's edits to them."""

    unexplained: tuple[Substitution, ...] = ()
    is_adapted: bool = False  # a rewrite explains some of it


class Matching:
    """Aligns both sides with the result. A line of the result serves each side once at most."""

    def __init__(
        self,
        versions: Versions[Document],
        result: Document,
        chunks: Sequence[Chunk],
        rewrites: Mapping[Side, Rewrites],
        is_moved: bool,
    ) -> None:
        self.versions, self.result, self.index = versions, result, ChunkIndex(chunks)
        self.doubtful = [chunk for chunk in chunks if not chunk.is_plain]
        self.edits = {side: SideEdits(side, versions, chunks) for side in Side}
        self.found = {side: Alignment(versions[side], result) for side in Side}
        self.expected = {side: set(self._expected(side)) for side in Side}
        self.returned = {side: Alignment(versions[side.other], result) for side in Side}
        """The lines that a side changed or removed, and that the result has as the other side left them."""
        self._in_tree = rewrites
        self._in_file = (
            {} if is_moved else {side: _file_rewrites(versions.base, versions[side]) for side in Side}
        )
        self.difference = cache(self._difference)
        self._match(chunks)

    def _expected(self, side: Side) -> Iterator[int]:
        """The side's own lines, and those that the other side left alone."""
        own, touched = self.edits[side], self.edits[side.other].touched
        return (line for line in own.lines if line in own.written or touched.isdisjoint(own.origins(line)))

    def _match(self, chunks: Sequence[Chunk]) -> None:
        """The surest pairs come first, for both sides, so that a loose one takes no line from them."""
        for side in Side:
            self.found[side].pair_equal(self._blocks(side, self.expected[side]))
        taken = self.claimed()
        for side in Side:
            blocks = self._blocks(side, self.expected[side], taken)
            self.found[side].pair_reordered([*blocks, _joined(blocks)])
            self.found[side].pair_equal(blocks, by_entity=False)
        for side in Side:
            blocks = self._blocks(side.other, self._unexpected(side.other), self.claimed())
            self.returned[side].pair_equal(blocks)
            self.returned[side].pair_reordered([_joined(blocks)])
            self.returned[side].pair_similar(blocks, accept=lambda link: not link.changes)
        taken = self.claimed()
        for side in Side:
            found, blocks = self.found[side], self._blocks(side, self.expected[side], taken)
            found.pair_similar(
                self._blocks(side, self.expected[side]), accept=partial(self._is_explained, side)
            )
            found.pair_similar(blocks)
            found.pair_within_entities(*_joined(blocks))
            found.pair_reordered([_joined(blocks)], by_entity=False)
            found.pair_similar(blocks, by_entity=False)
            self._share(side, chunks)
        for side in Side:
            own, other = self.edits[side], self.edits[side.other]
            removed = {line for old in own.removed for line in other.successors(old)} - other.written
            self.returned[side].pair_similar(self._blocks(side.other, removed, self.claimed()))

    def _is_explained(self, side: Side, link: Link) -> bool:
        return not self.difference(side, link).unexplained

    def _share(self, side: Side, chunks: Sequence[Chunk]) -> None:
        """Let what both sides added, such as an import, be found at the other side's place for it."""
        own, found = self.versions[side], self.found[side]
        lines = sorted(line for line in self.edits[side].written if line not in found.forward)
        wanted = {text for line in lines if has_word(text := own.lines[line].strip())}
        theirs = (line for chunk in chunks if side.other in chunk.changed_by for line in chunk.result)
        if wanted:
            found.pair_reordered([(lines, [n for n in theirs if self.result.lines[n].strip() in wanted])])

    def _unexpected(self, side: Side) -> set[int]:
        return set(self.edits[side].lines) - self.expected[side]

    def _blocks(self, side: Side, lines: set[int], taken: Iterable[int] = ()) -> list[Block]:
        taken = set(taken)
        return [
            ([n for n in chunk.lines[side] if n in lines], [n for n in chunk.result if n not in taken])
            for chunk in self.doubtful
        ]

    def claimed(self) -> set[int]:
        """The lines of the result that some version accounts for."""
        return {line for each in (*self.found.values(), *self.returned.values()) for line in each.backward}

    def where(self, side: Side, line: int) -> tuple[int, ...]:
        """The lines of the result that a line of the side became, also through an edit of the other side."""
        if link := self.found[side].forward.get(line) or self.returned[side.other].forward.get(line):
            return link.new
        other = self.edits[side.other]
        later = [new for old in self.edits[side].origins(line) for new in other.successors(old)]
        links = filter(None, map(self.found[side.other].forward.get, later))
        return tuple(new for link in links for new in link.new) or self.index.follow(
            side, self.versions[side], line, self.result
        )

    def _difference(self, side: Side, link: Link) -> Difference:
        if not link.changes:
            return Difference()
        origins = sorted({old for line in link.old for old in self.edits[side].origins(line)})
        own = self.edits[side].changes(origins)
        theirs = list((Counter(self.edits[side.other].changes(origins)) - Counter(own)).elements())
        rest = _less(link.changes, theirs, self._whole_lines(side.other, link.old[0]))
        written = {text for change in own for text in change.new}
        unexplained = tuple(each for each in rest if not self._is_rewrite(side, each, link, written))
        return Difference(unexplained, len(unexplained) < len(rest))

    def _whole_lines(self, side: Side, line: int) -> Iterator[Substitution]:
        """The items that a side added and removed as lines of their own, near a line of the other side."""
        chunk, edits = self.index.at(side.other, line), self.edits[side]
        for lines, is_added in ((chunk.lines[side], True), (chunk.lines.base, False)) if chunk else ():
            document, linked = (
                (edits.document, edits.alignment.backward)
                if is_added
                else (edits.base, edits.alignment.forward)
            )
            for key in (line_key(document, each) for each in lines if each not in linked):
                texts = tuple(key.removesuffix(b"\0,").split(b"\0"))
                yield Substitution((), texts) if is_added else Substitution(texts, ())

    def _is_rewrite(self, side: Side, change: Substitution, link: Link, written: set[bytes]) -> bool:
        """Whether it is one of the other side's rewrites. None may undo a value that this side set."""
        if plain(change).old == plain(change).new or (
            is_of_value(change) and written.intersection(change.old)
        ):
            return False
        place = self.versions[side].place_of(link.old[0])
        in_file = self._in_file.get(side.other)
        in_tree = self._in_tree[side.other]
        if any(
            (in_file and in_file.holds(it, place)) or in_tree.holds(it) for it in {general(change), change}
        ):
            return is_in_comment(change) or not self._is_half_renamed(change, link.new[0])
        return bool(each := parts(change)) and all(self._is_rewrite(side, it, link, written) for it in each)

    def _is_half_renamed(self, change: Substitution, line: int) -> bool:
        """Whether the function that the line is in has the old name still, and the new one nowhere else."""
        lines = self.result.innermost(range(line, line + 1))
        if len(change.old) != 1 or len(change.new) != 1 or lines is None:
            return False
        rest = words(self.result.lines[at] for at in lines if at != line and not self.result.is_comment(at))
        return change.old[0] in rest and change.new[0] not in rest


def _joined(blocks: Sequence[Block]) -> Block:
    return [line for old, _ in blocks for line in old], [line for _, new in blocks for line in new]


def _less(
    changes: Sequence[Substitution], edits: Sequence[Substitution], lines: Iterable[Substitution]
) -> list[Substitution]:
    """The changes that are not the other side's edits, however a diff has cut either."""

    def net(group: Sequence[Substitution]) -> tuple[Counter[bytes], Counter[bytes]]:
        old = Counter(text for each in group for text in each.old if text != b",")
        new = Counter(text for each in group for text in each.new if text != b",")
        return old - new, new - old

    def shape(change: Substitution) -> tuple[tuple[bytes, ...], ...]:
        return tuple(sorted(change.old)), tuple(sorted(change.new))

    rest, spare = [], list(edits)
    for change in changes:
        if twin := next((each for each in spare if shape(each) == shape(change)), None):
            spare.remove(twin)
        else:
            rest.append(change)
    if rest and spare and any(net(rest)) and net(rest) == net(spare):
        return []
    items = {each[:2] for each in lines} if rest else set()
    return [change for change in rest if change[:2] not in items]
