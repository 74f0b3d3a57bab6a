"""Where a side moved code that it also reworded, as when it extracts a helper whose parameters have other names.

The lines that it removed are paired with similar lines that it wrote. Similarity alone makes a place *likely*, which
is only news for a person. The move is *proved* if, once reworded, the lines pass the tests of a plain move, and the
rewording either brings no new name or is vouched for: the old place calls the new one, or the function kept its name.
"""

from collections import Counter, defaultdict
from functools import cache, lru_cache
from typing import NamedTuple

from recuse.core.inverted_index import InvertedIndex
from recuse.core.lazy import lazy
from recuse.merging.moves import COPY_LINES, Move, Moves, has_outside, is_distinctive
from recuse.merging.rewording import reworded, rewording
from recuse.merging.side_changes import SideChanges
from recuse.syntax.diff import touching
from recuse.syntax.document import Document, QualifiedName
from recuse.syntax.language import grammar
from recuse.syntax.languages import language_of
from recuse.syntax.order import is_import
from recuse.syntax.tokens import words

_FILES = 3  # that are searched
_SIMILAR = 0.5  # the share of their words that two lines have in common
_COMMON = 20  # a word on more lines of a file does not help to find one
_DRIFT = 8  # lines that may have been added to the code or taken out of it
_PAIRS = 200  # of earlier lines, that a pair may follow
_LINES = 100  # of the removed lines, that are looked for

Pairs = list[tuple[int, int]]


class RewordedMove(NamedTuple):
    move: Move
    is_proved: bool


class RewordedMoves:
    """Those of one side, in source code."""

    def __init__(self, changes: SideChanges, moves: Moves) -> None:
        self._changes, self._moves = changes, moves
        self._index = lru_cache(4 * _FILES)(self._read_index)
        self.around = cache(self._around)

    def _around(self, base_path: str, edit: range) -> RewordedMove | None:
        """The one place that is most like the base's code around these lines, if the side took that away."""
        old = self._changes.documents.document(base_path, self._changes.base.get(base_path))
        if old is None or not _is_source(base_path):
            return None
        removed = {
            line: words([old.lines[line]]) for line in self._moves.removed_near(base_path, edit)[:_LINES]
        }
        if sum(map(bool, removed.values())) < COPY_LINES:
            return None
        votes = Counter[str]()
        for word in sorted(set().union(*removed.values())):
            for path in (paths := self.files_by_word[word]):
                votes[path] += 1000 // len(paths)
        found = [
            each
            for path, _ in votes.most_common(_FILES)
            if (each := self._judged(base_path, old, edit, path, self._pairs(removed, path)))
        ]
        found.sort(key=lambda each: -each.move.strength)
        is_tie = len(found) > 1 and found[0].move.strength == found[1].move.strength
        return found[0] if found and not is_tie else None

    def _pairs(self, removed: dict[int, set[bytes]], path: str) -> Pairs:
        """The removed lines, paired in order with similar ones in the part of the file that has most of those."""
        written, by_word = self._index(path)
        similar = {
            (a, b): score
            for a, own in removed.items()
            for b in {b for word in own for b in by_word.get(word, ())}
            if (score := similarity(own, written[b])) >= _SIMILAR
        }
        chains: list[tuple[float, Pairs]] = []  # for each pair, the best chain that ends with it
        for (a, b), score in sorted(similar.items()):
            earlier = (
                it for it in chains[-_PAIRS:] if 0 < a - it[1][-1][0] <= _DRIFT >= b - it[1][-1][1] > 0
            )
            total, chain = max(earlier, default=(0.0, []))
            chains.append((total + score, [*chain, (a, b)]))
        return max(chains, default=(0.0, []))[1]

    def _judged(
        self, base_path: str, old: Document, edit: range, path: str, pairs: Pairs
    ) -> RewordedMove | None:
        changes = self._changes
        if len(pairs) < COPY_LINES or not (new := changes.documents.document(path, changes.tree[path])):
            return None
        pairs = _in_one_function(old, new, pairs, edit)
        code = [(a, b) for a, b in pairs if _is_telling(old, a)]
        source, target = _spans(old, new, pairs)
        texts = {text for line in source if is_distinctive(text := old.lines[line].strip())}
        if len(code) < COPY_LINES or not touching(source, edit) or 2 * len(pairs) < len(texts):
            return None
        move = Move(source, path, target, len(code), rewording(old, new, pairs))
        if self._moves.is_in_place(base_path, move):
            return None
        fitted, (a, b) = reworded(old, source, move.rewording), code[-1]
        is_namesake = (
            self.has_left(base_path, old.place_of(a)) and old.place_of(a)[-1:] == new.place_of(b)[-1:]
        )
        is_linked = is_namesake or self._moves.is_called(base_path, old, move)
        is_look_alike = has_outside(old, source, texts) or self._moves.is_look_alike(base_path, fitted, move)
        equal = sum(fitted.lines[a].split() == new.lines[b].split() for a, b in code)
        is_proved = not is_look_alike and equal >= COPY_LINES and (is_linked or not _brings_names(move, new))
        return RewordedMove(move, is_proved) if is_linked or not is_look_alike else None

    def has_left(self, base_path: str, place: QualifiedName) -> bool:
        """Whether the side's version of the file lacks this entity."""
        changes = self._changes
        path = changes.path_of(base_path) or ""
        own = changes.documents.document(path, changes.tree.get(path))
        return bool(place) and not (own and place in own.places)

    def _read_index(self, path: str) -> tuple[dict[int, set[bytes]], dict[bytes, list[int]]]:
        """The words of each line that the side wrote in a file, and those lines by their rarer words."""
        written = {
            line: words([text]) for text, lines in self._moves.added(path)[1].items() for line in lines
        }
        by_word = defaultdict(list)
        for line, own in written.items():
            for word in own:
                by_word[word].append(line)
        return written, {word: lines for word, lines in by_word.items() if len(lines) <= _COMMON}

    @lazy
    def files_by_word(self) -> InvertedIndex[str]:
        """The source files in which the side wrote each word."""
        changes = self._changes.line_changes
        return InvertedIndex(
            (it.new_path, it.added_words) for it in changes if it.new_path and _is_source(it.new_path)
        )


def similarity(one: set[bytes], other: set[bytes]) -> float:
    """The share of their words that two texts have in common."""
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def _is_source(path: str) -> bool:
    language = language_of(path)
    return bool(language.grammar) and not language.data


def _spans(old: Document, new: Document, pairs: Pairs) -> tuple[range, range]:
    """From the first pair to the last, with the equal lines that follow, such as closing brackets."""
    (a, b), (x, y) = pairs[0], pairs[-1]
    following = zip(old.lines[x + 1 :][:_DRIFT], new.lines[y + 1 :], strict=False)
    same = [bool(one.strip()) and one.strip() == other.strip() for one, other in following]
    more = [*same, False].index(False)
    return range(a, x + 1 + more), range(b, y + 1 + more)


def _in_one_function(old: Document, new: Document, pairs: Pairs, edit: range) -> Pairs:
    """The pairs that are, at both ends, in the same function as the pair that is nearest to the edit."""
    nearest = min(pairs, key=lambda pair: abs(pair[0] - edit.start))
    source, target = (
        document.innermost(range(line, line + 1)) or range(len(document.lines))
        for document, line in zip((old, new), nearest, strict=True)
    )
    return [(a, b) for a, b in pairs if a in source and b in target]


def _is_telling(document: Document, line: int) -> bool:
    """Unrelated files share their licences and imports."""
    return is_distinctive(document.lines[line].strip()) and not (
        document.is_comment(line) or is_import(document, line)
    )


def _brings_names(move: Move, new: Document) -> bool:
    """Whether the rewording does more than drop a qualifier, or use a keyword."""
    brought = {word for each in move.rewording for word in words([each.new]) - set(each.old)}
    kinds = grammar(new.language)
    return any(kinds.id_for_node_kind(word.decode(errors="replace"), False) is None for word in brought)
