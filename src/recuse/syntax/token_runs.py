"""A run of lines as tokens, and the token edits between two such runs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from recuse.core.lazy import lazy
from recuse.syntax.diff import Hunk, diff, matches
from recuse.syntax.document import Document, QualifiedName, Token
from recuse.syntax.tokens import has_word, tokens


class TokenRun:
    """The tokens of some lines. Lines keep their numbers, and those without a token are left out."""

    def __init__(self, document: Document, lines: Iterable[int]) -> None:
        self.document = document
        self.tokens: list[Token] = []
        self.line_of: list[int] = []  # for each token
        self.spans: dict[int, range] = {}  # the tokens of each line
        for line in lines:
            if found := tokens(document, line):
                self.spans[line] = range(len(self.tokens), len(self.tokens) + len(found))
                self.tokens += found
                self.line_of += [line] * len(found)
        self.texts = [token.text for token in self.tokens]

    @lazy
    def keys(self) -> dict[int, bytes]:
        """For each line, a value that is equal for lines with equal tokens."""
        return {line: b"\0".join(self.texts[span.start : span.stop]) for line, span in self.spans.items()}

    def lines_in(self, span: range) -> set[int]:
        return set(self.line_of[span.start : span.stop])

    def place_of(self, token: int) -> QualifiedName:
        return self.document.place_at(self.tokens[token].start)

    def starts_line(self, token: int) -> bool:
        return self.spans[self.line_of[token]].start == token


class TokenDiff:
    """How one run of tokens became another."""

    def __init__(self, old: TokenRun, new: TokenRun) -> None:
        self.old = old
        self.new = new
        self.hunks = [] if old.texts == new.texts else list(self._hunks())
        self.forward = dict(matches(self.hunks, len(old.tokens)))
        self.backward = {new: old for old, new in self.forward.items()}

    def _hunks(self) -> Iterator[Hunk]:
        """Line up whole lines first, so that tokens are only compared within lines that differ."""
        old_keys = list(self.old.keys.values())
        blocks: list[Hunk] = []
        for hunk in diff(old_keys, list(self.new.keys.values())):
            if blocks and not any(map(has_word, old_keys[blocks[-1].old.stop : hunk.old.start])):
                hunk = blocks.pop().through(hunk)
            blocks.append(hunk)
        old_starts, new_starts = (
            [*(span.start for span in passage.spans.values()), len(passage.tokens)]
            for passage in (self.old, self.new)
        )
        for block in blocks:
            old_at, new_at = old_starts[block.old.start], new_starts[block.new.start]
            old = self.old.texts[old_at : old_starts[block.old.stop]]
            new = self.new.texts[new_at : new_starts[block.new.stop]]
            for hunk in diff(old, new):
                yield hunk.shifted(old_at, new_at)

    @lazy
    def changed_lines(self) -> tuple[set[int], set[int]]:
        """The old and the new lines that take part in an edit."""
        old = {line for hunk in self.hunks for line in self.old.lines_in(hunk.old)}
        new = {line for hunk in self.hunks for line in self.new.lines_in(hunk.new)}
        pairs = {(self.old.line_of[a], self.new.line_of[b]) for a, b in self.forward.items()}
        return old | {a for a, b in pairs if b in new}, new | {b for a, b in pairs if a in old}

    @lazy
    def successors(self) -> dict[int, int]:
        """For each old line that is still recognisable, the new line that it became."""
        shared: Counter[tuple[int, int]] = Counter()
        wordy = set()
        for a, b in self.forward.items():
            pair = self.old.line_of[a], self.new.line_of[b]
            shared[pair] += 1
            if has_word(self.old.texts[a]):
                wordy.add(pair)
        return {a: b for a, b in wordy if 2 * shared[a, b] > len(self.old.spans[a])}


def differs_in_layout_only(old: Document, new: Document) -> bool:
    """Whether two texts have the same tokens, nested alike."""

    def texts(document: Document) -> Iterator[bytes]:
        return (token.text for line in range(len(document.lines)) for token in tokens(document, line))

    if any(a != b for a, b in zip_longest(texts(old), texts(new))):  # stops at the first difference
        return False
    a, b = (TokenRun(document, range(len(document.lines))) for document in (old, new))
    return depths(a) == depths(b)


def depths(passage: TokenRun) -> list[int]:
    """How many blocks are around each token, where indentation has a meaning."""
    document = passage.document
    if not document.language.indented:
        return []
    if document.root and not document.has_errors:
        return [document.nesting_at(token.start) for token in passage.tokens]
    return list(map(document.indentation.depth, passage.line_of))
