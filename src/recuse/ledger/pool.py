"""The result's tokens in all doubtful chunks, as one string that can be searched."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from recuse.syntax.token_runs import TokenRun
from recuse.syntax.tokens import CLOSERS, COMMENT, OPENERS, ends_list

EDGE = b""
"""The token before and after each passage."""

_TRIES = 300  # places tried for one line, which bounds the work on repetitive text
_BEFORE_AN_ITEM = OPENERS | {b",", b";"}
_AFTER_AN_ITEM = CLOSERS | {b",", b";"}


class Pool:
    """Each distinct token is one character, so a position in the string is a token's number."""

    def __init__(self, passages: Sequence[TokenRun]) -> None:
        self.passages = passages
        self.texts = [EDGE]
        self.starts: list[int] = []
        self.by_key: dict[bytes, list[range]] = defaultdict(list)  # the whole lines
        for passage in passages:
            self.starts.append(len(self.texts))
            self.texts += [*passage.texts, EDGE]
            for line, key in passage.keys.items():
                self.by_key[key].append(self.span(len(self.starts) - 1, line))
        self._letters = {text: chr(code) for code, text in enumerate(dict.fromkeys(self.texts), 0x100)}
        self._string = "".join(map(self._letters.__getitem__, self.texts))
        lines = [span for spans in self.by_key.values() for span in spans]
        self._line_starts = {span.start for span in lines}
        self._line_stops = {span.stop for span in lines}

    def span(self, number: int, line: int) -> range:
        """The positions of a line of the numbered passage."""
        span = self.passages[number].spans[line]
        return range(self.starts[number] + span.start, self.starts[number] + span.stop)

    def number_at(self, position: int) -> int:
        return bisect_right(self.starts, position) - 1

    def token_at(self, position: int) -> tuple[TokenRun, int]:
        number = self.number_at(position)
        return self.passages[number], position - self.starts[number]

    def line_at(self, position: int) -> int:
        passage, index = self.token_at(position)
        return passage.line_of[index]

    def whole_lines(self, key: bytes, near: int) -> Iterable[range]:
        """The lines with this key, from the numbered passage on and then from the top."""
        spans = self.by_key.get(key, [])
        first = bisect_right(spans, self.starts[near] - 1, key=lambda span: span.start)
        return (spans[(first + step) % len(spans)] for step in range(min(len(spans), _TRIES)))

    def search(
        self,
        fragments: list[list[bytes]],
        filler: Iterable[bytes],
        neighbours: tuple[bytes, bytes],
        near: int,
    ) -> Iterator[range]:
        """Where the fragments stand in order, with only filler between them, however they are wrapped.

        A match must not be part of something longer: `import os` is not in `import os.path`. So each end is
        the end of a line or of a list item, or has the expected neighbour, or is open (an empty fragment).
        """
        open_start, open_end = not fragments[0], not fragments[-1]
        fragments = [fragment for fragment in fragments if fragment]
        needs_comma = bool(fragments) and fragments[-1][-1] == b","  # which it loses if it ends up last
        if needs_comma:
            fragments[-1] = fragments[-1][:-1]
            if not fragments[-1]:
                needs_comma, open_end = False, True
        try:
            first, *rest = ("".join(self._letters[text] for text in fragment) for fragment in fragments)
        except (KeyError, ValueError):
            return
        gap = "".join(self._letters.get(text, "") for text in {*filler, b","}) if rest else ""
        tail = re.compile("".join(f"(?>[\0{gap}]*?{fragment})" for fragment in rest))
        at = self.starts[near]
        for start in islice(
            chain(self._find(first, at, len(self._string)), self._find(first, 0, at)), _TRIES
        ):
            if match := tail.match(self._string, start + len(first)):
                stop = match.end()
                before, after = self.texts[start - 1], self.texts[stop]
                starts = (
                    open_start
                    or start in self._line_starts
                    or before in _BEFORE_AN_ITEM
                    or before == neighbours[0]
                )
                if needs_comma:
                    passage, last = self.token_at(stop - 1)
                    ends = after == b"," or ends_list(passage.document, passage.tokens[last].end)
                else:
                    is_last = stop in self._line_stops or (
                        after.startswith(COMMENT) and not self.texts[stop - 1].startswith(COMMENT)
                    )
                    ends = open_end or is_last or after in _AFTER_AN_ITEM or after == neighbours[1]
                if starts and ends:
                    yield range(start, stop)

    def _find(self, letters: str, start: int, stop: int) -> Iterator[int]:
        while letters and (start := self._string.find(letters, start, stop)) >= 0:
            yield start
            start += 1
