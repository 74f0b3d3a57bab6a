"""Find each side's lines in the result, and explain the tokens that differ there."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import chain, count, takewhile
from typing import NamedTuple

from recuse.core.sides import Side, Versions
from recuse.ledger import adaptations
from recuse.ledger.chunks import Chunk, ChunkIndex
from recuse.ledger.edits import SideEdits
from recuse.merging.align import Alignment, Block, Link, Substitution, line_key, substitutions
from recuse.merging.both_edits import combinations
from recuse.merging.conventions import rewritten
from recuse.merging.rewrites import (
    FileRewrites,
    Rewrites,
    general,
    is_in_comment,
    is_in_string,
    is_of_value,
    key_word,
    parts,
    plain,
)
from recuse.syntax.document import Document
from recuse.syntax.token_runs import TokenRun
from recuse.syntax.tokens import MARKS, has_word, words

_Tokens = tuple[tuple[bytes, ...], tuple[bytes, ...]]  # the old and the new ones of a change

_COMMAS = (((b",",), ()), ((), (b",",)))
_WRAPPED = 6  # lines
_file_rewrites = lru_cache(2)(FileRewrites)  # a file is checked once for each of its conflicts


class Difference(NamedTuple):
    """Between some lines of a side and their counterpart in the result, less the other side's edits to them."""

    unexplained: tuple[Substitution, ...] = ()
    is_adapted: bool = False  # a rewrite explains some of it


class Matching:
    """Aligns both sides with the result. A line of the result serves each side once at most."""

    def __init__(
        self,
        path: str,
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
        self._path, self._in_tree = path, rewrites
        self._in_file = (
            {} if is_moved else {side: _file_rewrites(versions.base, versions[side]) for side in Side}
        )
        self._rewritten = rewritten(versions.theirs, rewrites[Side.OURS].standing(path))
        self.difference = cache(self._difference)
        self._whole_lines = cache(self._read_whole_lines)
        self._words_left = cache(self._read_words_left)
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
            self.found[side].prefer_runs()
        for side in Side:
            blocks = self._blocks(side.other, self._unexpected(side.other), self.claimed())
            self.returned[side].pair_equal(blocks)
            self.returned[side].pair_reordered([_joined(blocks)])
            self.returned[side].pair_similar(blocks, accept=lambda link: not link.changes)
        self._pair_rewritten()
        taken = self.claimed()
        for side in Side:
            found, blocks = self.found[side], self._blocks(side, self.expected[side], taken)
            for pair in (
                found.pair_similar,
                found.pair_by_name,
            ):  # with lines that the other side has taken too
                pair(self._blocks(side, self.expected[side]), accept=partial(self._is_explained, side))
            found.pair_similar(blocks)
            found.pair_within_entities(*_joined(blocks))
            found.pair_reordered([_joined(blocks)], by_entity=False)
            found.pair_similar(blocks, by_entity=False)
            self._share(side, chunks)
            found.pair_by_name(blocks)
        for side in Side:
            own, other = self.edits[side], self.edits[side.other]
            removed = {line for old in own.removed for line in other.successors(old)} - other.written
            self.returned[side].pair_similar(self._blocks(side.other, removed, self.claimed()))

    def _pair_rewritten(self) -> None:
        """Pair their lines that standing rewrites make equal to the result's, however little of them is left."""
        if self._rewritten is not self.versions.theirs:
            found, equal = self.found[Side.THEIRS], Alignment(self._rewritten, self.result)
            free = self.expected[Side.THEIRS] - found.forward.keys()
            equal.pair_equal(self._blocks(Side.THEIRS, free, found.backward))
            for link in equal.forward.values():
                found.add(found.link(link.old, link.new))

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
        places = tuple(there for new in later for there in self._own_place(side.other, new))
        return places or self._own_place(side, line)

    def _own_place(self, side: Side, line: int) -> tuple[int, ...]:
        link = self.found[side].forward.get(line)
        return link.new if link else self.index.follow(side, self.versions[side], line, self.result)

    def _difference(self, side: Side, link: Link) -> Difference:
        if not link.changes:
            return Difference()
        edits, own = self.edits[side], self.versions[side]
        origins = sorted({old for line in link.old for old in edits.origins(line)})
        standing = self._standing_changes(side, link, origins)
        rest, is_shared = self._less_their_edits(side, link, origins, standing)
        items = self._whole_lines(side.other, self.index.at(side, link.old[0])) if rest else set()
        rest = [each for each in rest if each[:2] not in items and not self._is_new_ending(side, each, link)]
        written = {text for it in edits.changes(origins) for text in it.new} if origins else None
        makers = list(Side) if is_shared else [side.other]
        left = tuple(
            it
            for it in rest
            if it[:2] not in standing
            and not any(self._is_rewrite(by, it, side, link, written) for by in makers)
        )
        old = [self.versions.base.lines[line] for line in origins]
        if left and adaptations.explains(self._path, old, own, link._replace(changes=left), self.result):
            left = ()
        return Difference(left, len(left) < len(rest))

    def _standing_changes(self, side: Side, link: Link, origins: list[int]) -> set[_Tokens]:
        """The tokens that `recuse.toml` takes from their version of these lines, each with those that it gives."""
        if self._rewritten is self.versions.theirs:
            return set()
        later = sorted({line for old in origins for line in self.edits[Side.THEIRS].successors(old)})
        lines = link.old if side is Side.THEIRS else later
        old, new = (TokenRun(it, lines).texts for it in (self.versions.theirs, self._rewritten))
        return {change[:2] for change in substitutions(old, new)}

    def _less_their_edits(
        self, side: Side, link: Link, origins: list[int], standing: set[_Tokens]
    ) -> tuple[list[Substitution], bool]:
        """How the result differs from the side's lines with the other side's edits in them, and if it has any."""
        other = self.edits[side.other]
        if not other.changes(origins):
            return list(link.changes), False
        later = sorted({line for old in origins for line in other.successors(old)})
        documents = self.versions.base, self.versions[side], other.document, self.result
        base, own, theirs, merged = (
            TokenRun(*pair).texts
            for pair in zip(documents, (origins, link.old, later, link.new), strict=True)
        )
        ways = combinations(base, own, theirs)
        wanted = [_without_commas(way) for way in ways if way != own]
        if any(_without_commas(texts) in wanted for texts in chain([merged], self._wrapped(link))):
            return [], True
        changes = [each for each in substitutions(ways[0], merged) if each[:2] not in _COMMAS]
        size = _size(each for each in changes if each[:2] not in standing)
        own_changes = [each for each in link.changes if each[:2] not in _COMMAS]
        return (changes, True) if size < _size(own_changes) else (own_changes, False)

    def _wrapped(self, link: Link) -> Iterator[list[bytes]]:
        """The tokens of a statement that the result wraps, with each of the lines at which it may end."""
        first, last = link.new[0], link.new[-1]
        for stop in range(last + 1, min(last + _WRAPPED, len(self.result.lines)) + 1) if first < last else ():
            yield TokenRun(self.result, range(first, stop)).texts

    def _is_new_ending(self, side: Side, change: Substitution, link: Link) -> bool:
        """Whether the line only ends otherwise because the other side's lines now go on with its statement.

        It may have gained the `||` that the other side gave the old last line, and its `;` or `)` may have moved on.
        """
        other, found = self.edits[side.other], self.found[side.other].backward
        after = takewhile(lambda n: n in found and found[n].old[0] in other.written, count(link.new[-1] + 1))
        chunk, change = self.index.at(side, link.old[0]), plain(change)
        if not chunk or any(map(has_word, (*change.old[:1], *change.new))) or not (following := list(after)):
            return False
        if change[:2] in {plain(each)[:2] for each in other.changes(chunk.lines.base)}:
            return not any(map(has_word, change.old))
        is_at_the_end = _ends_with(self.versions[side], link.old[-1], change.old)
        return is_at_the_end and any(_ends_with(self.result, line, change.old) for line in following)

    def _read_whole_lines(self, side: Side, chunk: Chunk | None) -> set[_Tokens]:
        """The items that a side added and removed in the chunk as lines of their own."""
        edits, items = self.edits[side], set[_Tokens]()
        for lines, is_added in ((chunk.lines[side], True), (chunk.lines.base, False)) if chunk else ():
            document, linked = (
                (edits.document, edits.alignment.backward)
                if is_added
                else (edits.base, edits.alignment.forward)
            )
            for key in (line_key(document, each) for each in lines if each not in linked):
                texts = tuple(key.removesuffix(b"\0,").split(b"\0"))
                items.add(((), texts) if is_added else (texts, ()))
        return items

    def _is_rewrite(
        self, by: Side, change: Substitution, side: Side, link: Link, written: set[bytes] | None
    ) -> bool:
        """Whether one side's rewrites explain a change. None may undo a literal or an operator that was just set.

        `written` has the tokens that the edit put into an old line, and is None for a new line.
        """
        is_own = written is None or not written.isdisjoint(change.old)
        if plain(change).old == plain(change).new or (
            is_of_value(change) and is_own and not is_in_string(change)
        ):
            return False
        place, in_file, in_tree = (
            self.versions[side].place_of(link.old[0]),
            self._in_file.get(by),
            self._in_tree[by],
        )
        for form in {general(change), change}:
            if in_tree.holds(form) or (in_file and in_file.holds(form, place, in_tree)):
                return is_in_comment(change) or not self._is_half_renamed(change, link.new[0])
        return bool(each := parts(change)) and all(
            self._is_rewrite(by, it, side, link, written) for it in each
        )

    def needless_rewrites(self, side: Side, line: int, chunk: Chunk) -> set[Substitution]:
        """The side's own rewrites, if they are all that it did to a line that the other side did away with.

        Empty if the result still has something there that one of them could apply to.
        """
        edits = self.edits[side]
        origins = edits.origins(line)
        if not origins or not self.edits[side.other].touched.issuperset(origins):
            return set()
        left = self._words_left(chunk.result)
        forms = [{general(it), it} for it in edits.changes(origins)]
        if any(key_word(it) in left for each in forms for it in each):
            return set()
        proved = [min(filter(self._in_tree[side].holds, each), default=None) for each in forms]
        return {plain(it) for it in proved if it} if all(proved) else set()

    def _read_words_left(self, lines: range) -> set[bytes]:
        """The words of the result's code in these lines, and the empty one."""
        return {b"", *words(self.result.lines[n] for n in lines if not self.result.is_comment(n))}

    def _is_half_renamed(self, change: Substitution, line: int) -> bool:
        """Whether the function that the line is in has the old name still, and the new one nowhere else."""
        lines = self.result.innermost(range(line, line + 1))
        if len(change.old) != 1 or len(change.new) != 1 or lines is None:
            return False
        rest = words(self.result.lines[at] for at in lines if at != line and not self.result.is_comment(at))
        return change.old[0] in rest and change.new[0] not in rest


def _joined(blocks: Sequence[Block]) -> Block:
    return [line for old, _ in blocks for line in old], [line for _, new in blocks for line in new]


def _ends_with(document: Document, line: int, texts: tuple[bytes, ...]) -> bool:
    return bool(texts) and line_key(document, line).translate(None, MARKS).endswith(b"\0".join(texts))


def _without_commas(texts: list[bytes]) -> list[bytes]:
    return [text for text in texts if text != b","]


def _size(changes: Iterable[Substitution]) -> int:
    return sum(len(each.old) + len(each.new) for each in changes)
