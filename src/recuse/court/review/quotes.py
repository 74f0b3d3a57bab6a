"""Find what a model quotes in the code. The line comes from there, never from the model's count."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from recuse.syntax.lines import without_whitespace

_ELISION = re.compile(r"\.\.\.|…")
_SCATTERED = 40  # lines over which the parts of one quote may lie


class QuoteIndex:
    """A text in which to find quotes. White space is ignored, since models do not copy it faithfully."""

    def __init__(self, lines: Sequence[bytes]) -> None:
        self._bare = bare = [without_whitespace(line.decode(errors="replace")) for line in lines]
        self._alike: dict[str, list[int]] = {}
        for number, line in enumerate(bare):
            self._alike.setdefault(line, []).append(number)
        self._text = "".join(bare)
        self._ends = list(accumulate(map(len, bare)))

    def equal_lines(self, line: int) -> list[int]:
        """The lines that read the same as this one."""
        return self._alike[self._bare[line]]

    def find(self, quote: str, rank: Callable[[range], object]) -> range | None:
        """The lines of the occurrence that ranks lowest. Each line of the quote must be in the text."""
        if whole := list(self._occurrences(without_whitespace(quote))):
            return min(whole, key=rank)  # type: ignore[arg-type]
        parts = [without_whitespace(part) for line in quote.splitlines() for part in _ELISION.split(line)]
        found = [list(self._occurrences(part)) for part in parts if re.search(r"\w", part)]
        if not found or not all(found):
            return None
        span = min(found[0], key=rank)  # type: ignore[arg-type]
        for occurrences in found[1:]:
            later = (each for each in occurrences if span.stop <= each.stop <= span.start + _SCATTERED)
            span = range(span.start, next(later, span).stop)
        return span

    def _occurrences(self, needle: str) -> Iterator[range]:
        end = 0
        while needle and (start := self._text.find(needle, end)) >= 0:
            end = start + len(needle)
            yield range(bisect_right(self._ends, start), bisect_right(self._ends, end - 1) + 1)


def variants(evidence: str, other_side: str) -> list[str]:
    """The forms of a quote to look for: as given, without Markdown, and without a diff's signs and other side."""
    bare = re.sub(r"\A\s*(```\w*\n|`)(.*?)`+\s*\Z", r"\2", evidence, flags=re.DOTALL)
    lines = [line for line in bare.splitlines() if not line.startswith((other_side, "@@"))]
    return list(dict.fromkeys([evidence, bare, "\n".join(re.sub(r"^[+-]", "", line) for line in lines)]))
