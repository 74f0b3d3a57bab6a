"""A quick diff of two texts by tokens. Nothing is parsed, so it only tells what is worth a closer look."""

import re
from bisect import bisect_right
from functools import lru_cache

from recuse.core.lazy import lazy
from recuse.core.rewrite import TOKEN
from recuse.syntax.diff import Hunk, diff, diff_texts, line_starts, matches

LINE_BREAK = b"\0"

_TOKEN = re.compile(rb"\$|\n|" + TOKEN.pattern)
_HUNK = 300  # lines in a hunk, beyond which its tokens are not compared


def split_tokens(text: bytes) -> list[bytes]:
    """Its words and signs, and a `LINE_BREAK` for each."""
    return [LINE_BREAK if it == b"\n" else it for it in _TOKEN.findall(text)]


class ChangedLines:
    """The tokens of one hunk of lines, before and after."""

    def __init__(self, old: bytes, new: bytes, starts: tuple[int, int]) -> None:
        self._texts, self._starts = (old, new), starts
        self.old, self.new = split_tokens(old), split_tokens(new)
        self.hunks = diff(self.old, self.new)

    @lazy
    def offsets(self) -> list[list[int]]:
        """Where the old tokens start in their file, and where the new ones do."""
        pairs = zip(self._texts, self._starts, strict=True)
        return [[start + it.start() for it in _TOKEN.finditer(text)] for text, start in pairs]

    @lazy
    def replaced(self) -> list[tuple[int, int]]:
        """The positions of the tokens that gave way to others one for one."""
        even = (hunk for hunk in self.hunks if len(hunk.old) == len(hunk.new))
        return [pair for hunk in even for pair in zip(*hunk, strict=True)]

    @lazy
    def forward(self) -> dict[int, int]:
        """From the offset of each token that was kept or replaced, to that of its successor."""
        old, new = self.offsets
        return {old[a]: new[b] for a, b in (*matches(self.hunks, len(self.old)), *self.replaced)}


class TokenChanges:
    """Between two texts. Tokens are compared on first use, and only within a hunk of lines."""

    def __init__(self, old: bytes, new: bytes) -> None:
        self._old, self._new = old, new
        self._hunks = diff_texts(old, new)
        self._starts = [line_starts(text) for text in (old, new)]

    @lazy
    def blocks(self) -> dict[Hunk, ChangedLines]:
        a, b = self._starts
        return {
            Hunk(x, y): ChangedLines(
                self._old[a[x.start] : a[x.stop]], self._new[b[y.start] : b[y.stop]], (a[x.start], b[y.start])
            )
            for x, y in self._hunks
            if x and y and max(len(x), len(y)) <= _HUNK
        }

    @lazy
    def replacements(self) -> dict[tuple[bytes, bytes], list[int]]:
        """For a token and the one that took its place, the old offsets at which that happened."""
        found: dict[tuple[bytes, bytes], list[int]] = {}
        for block in self.blocks.values():
            for a, b in block.replaced:
                found.setdefault((block.old[a], block.new[b]), []).append(block.offsets[0][a])
        return found

    def successor(self, offset: int) -> int | None:
        """Where the new text has the token that starts here, or the one that replaced it."""
        if (shift := self.shift(offset)) is not None:
            return offset + shift
        block = self.blocks.get(self._last_hunk(offset)[1])
        return block.forward.get(offset) if block else None

    def shift(self, offset: int) -> int | None:
        """By how many bytes the line at an old offset has moved. None if it was changed."""
        (old, new), (line, hunk) = self._starts, self._last_hunk(offset)
        return None if line in hunk.old else new[line + hunk.new.stop - hunk.old.stop] - old[line]

    def _last_hunk(self, offset: int) -> tuple[int, Hunk]:
        """The line at an old offset, and the last hunk that starts there or before."""
        line = bisect_right(self._starts[0], offset) - 1
        passed = bisect_right(self._hunks, line, key=lambda hunk: hunk.old.start)
        return line, self._hunks[passed - 1] if passed else Hunk(range(0), range(0))


token_changes = lru_cache(16)(TokenChanges)
