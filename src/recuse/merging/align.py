"""Pair the lines of two versions of a text, and say which tokens differ in each pair.

    old: `x = server.get(a, b)`     new: `x = state->get(a,` and `b, 0)`

give one `Link` of one line to two, with the substitutions `server .` to `state ->`, and `0` added in `get`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from recuse.syntax.diff import Hunk, diff, matches
from recuse.syntax.document import Document, QualifiedName
from recuse.syntax.token_runs import TokenRun
from recuse.syntax.tokens import CLOSERS, OPENERS, ends_list, has_word, tokens

_SIMILAR = 0.5  # the share of their tokens that two lines must have in common
_WRAPPED = 0.7  # the same, for several lines at once
_COMPARISONS = 40_000  # of lines in one group that are out of order
_QUOTES = frozenset((b'"', b"'"))
_DOTS = (b".", b"->", b"::")
_ASSIGNED = re.compile(rb"""\s*([-\w./"' ]*\w["']?)(?: *:?=(?![=>])|: | v\d)""")
NAME = re.compile(rb"[\1-\4]?[A-Za-z_\x80-\xff]")

Block = tuple[Sequence[int], Sequence[int]]
"""Lines of the old text, and those of the new one that they may pair with."""


class Substitution(NamedTuple):
    """Tokens that gave way to others. `anchor` is the call or the name that they belong to."""

    old: tuple[bytes, ...]
    new: tuple[bytes, ...]
    anchor: bytes = b""


class Link(NamedTuple):
    """Lines of the old text, and those that they became. There are several where a statement was wrapped anew."""

    old: tuple[int, ...]
    new: tuple[int, ...]
    changes: tuple[Substitution, ...] = ()


def line_key(document: Document, line: int) -> bytes:
    """A value that is equal for lines with equal tokens, and empty for a line with none."""
    if line not in document.known_keys:
        document.known_keys[line] = b"\0".join([token.text for token in tokens(document, line)])
    return document.known_keys[line]


class Alignment:
    """The links between two texts. Each pass pairs only lines that are still free, so call the surest first."""

    def __init__(self, old: Document, new: Document) -> None:
        self.old, self.new = old, new
        self.forward: dict[int, Link] = {}
        self.backward: dict[int, Link] = {}
        self.reordered: set[int] = set()  # old lines that were paired out of order
        self._token_set = cache(lambda document, line: set(line_key(document, line).split(b"\0")))
        self.link = cache(partial(_link, old, new))

    def pair_equal(self, blocks: Iterable[Block], by_entity: bool = True) -> None:
        """Pair lines with equal tokens, in their order."""
        for old, new in self._free(blocks):
            label = self._label if by_entity else _no_label
            keys = (
                [b"%x %b" % (hash(label(document, line)), line_key(document, line)) for line in lines]
                for document, lines in ((self.old, old), (self.new, new))
            )
            for a, b in matches(diff(*keys), len(old)):
                self.add(Link((old[a],), (new[b],)))

    def pair_reordered(self, blocks: Iterable[Block], by_entity: bool = True, in_runs: bool = False) -> None:
        """Pair lines with equal tokens, in any order. Of several copies, a line takes the one that continues a run.

        With `in_runs`, a line that is not unique needs an equal neighbour, or it may be a mere look-alike.
        """
        label = self._label if by_entity else _no_label
        for old, new in self._free(blocks):
            spare: dict[Hashable, list[int]] = defaultdict(list)
            for line in new:
                spare[label(self.new, line), line_key(self.new, line)].append(line)
            for line in old:
                if copies := spare.get((label(self.old, line), line_key(self.old, line))):
                    best = max(copies[:50], key=lambda copy: self._run_length(line, copy))
                    if in_runs and not self._run_length(line, best) and not self._is_unique(line, best):
                        continue
                    copies.remove(best)
                    self.add(Link((line,), (best,)))
                    self.reordered.add(line)

    def pair_similar(
        self, blocks: Iterable[Block], by_entity: bool = True, accept: Callable[[Link], bool] = bool
    ) -> None:
        """Pair lines that share most of their tokens: in their order and however they are wrapped, then in any."""
        label = self._label if by_entity else _no_label
        for block in self._free(blocks):
            groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
            for end, (document, lines) in enumerate(zip((self.old, self.new), block, strict=True)):
                for line in lines:
                    groups[label(document, line)][end].append(line)
            for search in (self._in_order, self._in_any_order):
                for old, new in self._free(groups.values()):
                    for link in search(old, new):
                        if self._is_free(link) and accept(link):
                            self.add(link)

    def pair_by_name(self, blocks: Iterable[Block], accept: Callable[[Link], bool] = bool) -> None:
        """Pair lines that set the same key or variable to quite another value, where each text has only one such."""
        for block in self._free(blocks):
            groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
            for end, (document, lines) in enumerate(zip((self.old, self.new), block, strict=True)):
                for line in lines:
                    if name := _ASSIGNED.match(document.lines[line]):
                        groups[self._label(document, line), name[1]][end].append(line)
            for old, new in groups.values():
                if len(old) == len(new) == 1 and accept(link := self.link(tuple(old), tuple(new))):
                    self.add(link)

    def pair_within_entities(self, old: Sequence[int], new: Sequence[int]) -> None:
        """Pair similar lines of one entity, wherever each text has that."""
        old = [line for line in old if line not in self.forward and self._label(self.old, line)]
        self.pair_similar([(old, new)])

    def prefer_runs(self) -> None:
        """Pair each line that a diff left by itself with an equal one that is beside its neighbour's counterpart."""
        for line in [each for each in self.forward if self._is_stray(each)]:
            link = self.forward[line]
            for place in self._beside_neighbours(line) if self._is_stray(line) else ():
                holder = self.backward.get(place)
                is_equal = line_key(self.new, place) == line_key(self.new, link.new[0])
                if is_equal and (holder is None or self._is_stray(holder.old[0])):
                    del self.backward[link.new[0]]
                    self.add(link._replace(new=(place,)))
                    if holder:
                        self.add(holder._replace(new=link.new))
                    break

    def _beside_neighbours(self, line: int) -> list[int]:
        """The lines of the new text that continue the runs of the lines above and below."""
        above, below = self.forward.get(line - 1), self.forward.get(line + 1)
        places = [above.new[-1] + 1] if above else []
        places += [below.new[0] - 1] if below else []
        return [place for place in places if 0 <= place < len(self.new.lines)]

    def _is_stray(self, line: int) -> bool:
        old, new, changes = self.forward[line]
        return len(old) == len(new) == 1 and not changes and new[0] not in self._beside_neighbours(line)

    def add(self, link: Link) -> None:
        self.forward.update(dict.fromkeys(link.old, link))
        self.backward.update(dict.fromkeys(link.new, link))

    def _is_free(self, link: Link) -> bool:
        return self.forward.keys().isdisjoint(link.old) and self.backward.keys().isdisjoint(link.new)

    def _free(self, blocks: Iterable[Block]) -> Iterator[tuple[list[int], list[int]]]:
        for old, new in blocks:
            old = [line for line in old if line not in self.forward and line_key(self.old, line)]
            new = (
                [line for line in new if line not in self.backward and line_key(self.new, line)]
                if old
                else []
            )
            if new:
                yield old, new

    def _label(self, document: Document, line: int) -> QualifiedName:
        """The innermost entity around the line that both texts have. One that was renamed is no obstacle."""
        place = document.place_of(line)
        while place not in self.old.places or place not in self.new.places:
            place = place[:-1]
        return place

    def _is_unique(self, old: int, new: int) -> bool:
        text = self.old.lines[old].strip()
        return self.old.copies[text] == 1 == self.new.copies[text]

    def _run_length(self, old: int, new: int) -> int:
        """How many of the lines next to these two are equal too."""
        pairs = ((old + step, new + step) for step in (-2, -1, 1, 2))
        return sum(
            has_word(self.old.lines[a]) and self.old.lines[a].strip() == self.new.lines[b].strip()
            for a, b in pairs
            if 0 <= a < len(self.old.lines) and 0 <= b < len(self.new.lines)
        )

    def _in_order(self, old: list[int], new: list[int]) -> Iterator[Link]:
        a, b = TokenRun(self.old, old), TokenRun(self.new, new)
        for lines, others, common in _connected(a, b):
            size = sum(len(a.spans[line]) for line in lines) + sum(len(b.spans[line]) for line in others)
            if 2 * common >= size * (_SIMILAR if len(lines) == len(others) == 1 else _WRAPPED):
                link = self.link(tuple(lines), tuple(others))
                if not link.changes or not self._has_better(link, old, new):
                    yield link

    def _has_better(self, link: Link, old: list[int], new: list[int]) -> bool:
        """Whether a diff of tokens has paired a line with a mere look-alike of its counterpart."""
        if len(link.old) + len(link.new) > 2 or len(old) + len(new) > _COMPARISONS // 100:
            return False
        a, b = link.old[0], link.new[0]
        rivals = [(a, line) for line in new if line not in self.backward]
        rivals += [(line, b) for line in old if line not in self.forward]
        score = self._similarity(a, b)
        return any(self._similarity(*pair) > score for pair in rivals)

    def _in_any_order(self, old: list[int], new: list[int]) -> Iterator[Link]:
        """The most similar pairs first. Each line is offered once."""
        pairs = ((a, b) for a in old for b in new) if len(old) * len(new) <= _COMPARISONS else ()
        scores = sorted((-score, a, b) for a, b in pairs if (score := self._similarity(a, b)) >= _SIMILAR)
        offered = set()
        for _, a, b in scores:
            if a not in offered and b not in self.backward:
                offered.add(a)
                yield self.link((a,), (b,))

    def _similarity(self, old: int, new: int) -> float:
        """The share of distinct tokens that two lines have in common. Punctuation alone counts for nothing."""
        a, b = self._token_set(self.old, old), self._token_set(self.new, new)
        score = 2 * len(common := a & b) / (len(a) + len(b))
        return score if score < _SIMILAR or has_word(b"".join(common)) else 0


def _link(old: Document, new: Document, a: tuple[int, ...], b: tuple[int, ...]) -> Link:
    """The link between these lines, with the tokens that differ."""
    return Link(a, b, tuple(_changes(TokenRun(old, a), TokenRun(new, b))))


def _no_label(document: Document, line: int) -> QualifiedName:
    return ()


def _connected(a: TokenRun, b: TokenRun) -> Iterator[tuple[list[int], list[int], int]]:
    """Groups of lines that a diff of tokens ties together, each with the number of tokens in common.

    Two lines are tied by half of either's tokens, or by a run of tokens that goes on where only one text breaks.
    """
    pairs = list(matches(diff(a.texts, b.texts), len(a.texts)))
    cells = [(a.line_of[i], b.line_of[j]) for i, j in pairs]
    counts = Counter(cells)
    tied = {(x, y) for (x, y), count in counts.items() if 2 * count >= min(len(a.spans[x]), len(b.spans[y]))}
    for ((i, j), cell), (after, next_cell) in pairwise(zip(pairs, cells, strict=True)):
        if after == (i + 1, j + 1) and (cell[0] == next_cell[0]) != (cell[1] == next_cell[1]):
            tied |= {cell, next_cell}
    group: list[tuple[int, int]] = []
    for cell in [*sorted(tied), (-1, -1)]:
        if group and cell[0] != group[-1][0] and cell[1] != group[-1][1]:
            old, new = (sorted(set(lines)) for lines in zip(*group, strict=True))
            if any(has_word(a.keys[line]) for line in old) or a.keys[old[0]] == b.keys[new[0]]:
                yield old, new, sum(counts[each] for each in group)
            group = []
        if not group or not _is_stray_bracket(a, b, group[-1], cell):
            group.append(cell)


def _is_stray_bracket(a: TokenRun, b: TokenRun, last: tuple[int, int], cell: tuple[int, int]) -> bool:
    """Whether a line of punctuation does not continue the statement that a diff has tied it to."""
    steps = zip((a, b), last, cell, strict=True)
    return any(line > before + 1 and not has_word(run.keys[line]) for run, before, line in steps)


def _changes(a: TokenRun, b: TokenRun) -> list[Substitution]:
    """An item that is the last of its list in one text may lack its comma there."""
    old, new = (
        [*run.texts, b","]
        if other.texts[-1] == b"," and ends_list(run.document, run.tokens[-1].end)
        else run.texts
        for run, other in ((a, b), (b, a))
    )
    return substitutions(old, new)


def substitutions(a: list[bytes], b: list[bytes]) -> list[Substitution]:
    """What turns one run of tokens into another. The commas at the ends of a change are left out."""
    found = []
    for hunk in diff(a, b):
        old, new = a[hunk.old.start : hunk.old.stop], b[hunk.new.start : hunk.new.stop]
        if [*old, *new] == [b","]:
            found.append(Substitution(tuple(old), tuple(new)))
        else:
            is_item = b"," in (*old[:1], *old[-1:], *new[:1], *new[-1:])
            anchor = _member(a, hunk) if new and any(map(NAME.match, old)) else _anchor(a, hunk, is_item)
            found.append(Substitution(_without_commas(old), _without_commas(new), anchor))
    return found


def _without_commas(texts: list[bytes]) -> tuple[bytes, ...]:
    return tuple(texts[texts[:1] == [b","] : len(texts) - (texts[-1:] == [b","])])


def _member(texts: list[bytes], hunk: Hunk) -> bytes:
    """The name that a dot joins to the changed tokens, after them or else before."""
    after, before = texts[hunk.old.stop :][:2], texts[: hunk.old.start][:-3:-1]
    return next(
        (it[1] for it in (after, before) if len(it) == 2 and it[0] in _DOTS and NAME.match(it[1])), b""
    )


def _anchor(texts: list[bytes], hunk: Hunk, is_item: bool) -> bytes:
    """The name that a change belongs to.

    For an item of a list, or a change around a string, that is the name before the bracket. With no bracket, it is
    the call that is assigned from, or the `return`. For any other change it is the name that it touches, or follows.
    """
    before, after = texts[: hunk.old.start], texts[hunk.old.stop :]
    touching = [*before[-1:], *after[:1]] if hunk.old else [*after[:1], *before[-1:]]
    if is_item or (not hunk.old and not _QUOTES.isdisjoint(touching) and not _is_quoted(before)):
        depth = 0
        for at in reversed(range(len(before))):
            depth += (before[at] in CLOSERS) - (before[at] in OPENERS)
            if depth < 0:
                return next(filter(NAME.match, reversed(before[:at])), b"")
        if b"(" in after[1:] and not {b"=", b":="}.isdisjoint(after[: after.index(b"(")]):
            return after[after.index(b"(") - 1]
        touching = [text for text in before[:1] if text == b"return"] + touching
    return next(filter(NAME.match, [*touching, *reversed(before), *after]), b"")


def _is_quoted(before: list[bytes]) -> bool:
    """Whether what follows these tokens is inside a string."""
    return sum(text in _QUOTES for text in before) % 2 == 1
