"""Whether the lines that one side wrote are in the result in their own order, and in one piece."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from recuse.core.sides import Side
from recuse.ledger.anchors import is_code, shown
from recuse.ledger.matching import Matching
from recuse.ledger.placement import Placement
from recuse.merging.align import line_key
from recuse.syntax.indentation import width_of
from recuse.syntax.tokens import WORD, words

_CLOSER = re.compile(rb"\s*(?:[)\]}]|</|(?:fi|done|esac|end\w*|#\s*endif)\b|\{[%{]-? *end)")
_MAKES = re.compile(rb"(?:\)|\[\]|\{\}|= *0);?\s*$")

Placed = tuple[int, int]
"""A line of the side, and its line in the result."""


class OwnOrder:
    """For one side."""

    def __init__(self, matching: Matching, side: Side, placement: Placement) -> None:
        self._matching, self._side, self._placement = matching, side, placement
        self._own, self._result, self._edits = matching.versions[side], matching.result, matching.edits[side]

    def faults(self, lines: Sequence[Placed]) -> dict[int, str]:
        """Of the side's lines, in their order, those that are out of order or cut off, each with the reason."""
        code = [it for it in lines if is_code(self._own, it[0]) and not self._placement.is_listed(it[0])]
        shuffled = (fault for run in self._runs(code) for fault in self._shuffled_copies(run))
        return dict([*shuffled, *self._swapped(code), *self._split(lines)])

    def _swapped(self, lines: Sequence[Placed]) -> Iterator[tuple[int, str]]:
        """Unique lines that the result has before an earlier one."""
        last = None
        for line, there in (each for each in lines if self._placement.anchors.is_unique(*each)):
            if last and there < last[1] and not self._placement.are_free(last[0], line):
                is_first = last[0] in self._matching.found[self._side].reordered
                culprit, other = (last[0], line) if is_first else (line, last[0])
                yield culprit, f"It has changed places with {shown(self._own, other)}."
                if not is_first:
                    continue
            last = line, there

    def _runs(self, lines: Sequence[Placed]) -> Iterator[list[Placed]]:
        """New lines with no other code between them, and whose order counts."""
        run: list[Placed] = []
        for line, there in (each for each in lines if not self._edits.origins(each[0])):
            between = range(run[-1][0] + 1, line) if run else ()
            if run and (any(is_code(self._own, n) for n in between) or self._are_apart(run[-1][0], line)):
                yield run
                run = []
            run.append((line, there))
        yield run

    def _shuffled_copies(self, run: list[Placed]) -> Iterator[tuple[int, str]]:
        """A line that has copies may be paired with any of them, so look for the run's text in its order."""
        places = [there for _, there in run]
        unique = [there for line, there in run if self._placement.anchors.is_unique(line, there)]
        if places == sorted(places) or unique != sorted(unique) or not unique:
            return
        result, reach = self._result, run[-1][0] - run[0][0]
        nearby = range(max(unique[0] - reach, 0), min(unique[-1] + reach + 1, len(result.lines)))
        keys = (line_key(result, n) for n in nearby)
        for line, there in run:
            if line_key(result, there) not in keys:
                yield line, "The lines of this edit are in another order."
                return

    def _split(self, lines: Sequence[Placed]) -> Iterator[tuple[int, str]]:
        """New lines that the other side's new code parts from the line above."""
        other = self._side.other
        ours, theirs = (self._matching.found[side].backward for side in (self._side, other))
        for (first, a), (second, b) in pairwise(lines):
            is_run = (
                second == first + 1 and not self._edits.origins(first) and not self._edits.origins(second)
            )
            if not is_run or b <= a + 1 or b in theirs or not self._are_one(first, second):
                continue
            between = [
                n for n in range(a + 1, b) if n in theirs and n not in ours and is_code(self._result, n)
            ]
            if between and (a not in theirs or self._is_used_up(first, second, between)):
                above = shown(self._own, first)
                yield second, f"Code of {other.whose} side now stands between it and {above}."

    def _is_used_up(self, first: int, second: int, between: list[int]) -> bool:
        """Whether a statement that both sides wrote takes or makes something, which the lines between then use.

        That holds for `lock(m)` and `rows = []`, but not for `user = request.user` or `if debug:`.
        """
        own, text = self._own, self._own.lines[first]
        if not own.language.program or width_of(text) != width_of(own.lines[second]):
            return False
        names = WORD.findall(text.partition(b"=")[0])
        return bool(_MAKES.search(text)) and not words(self._result.lines[n] for n in between).isdisjoint(
            names
        )

    def _are_apart(self, first: int, second: int) -> bool:
        return self._placement.is_item(first) or self._placement.are_free(first, second)

    def _are_one(self, first: int, second: int) -> bool:
        """Whether two lines in a row are one thing: not two of a kind, nor the end of one and the start of another."""
        own = self._own
        a, b = own.lines[first], own.lines[second]
        if not is_code(own, first) or own.is_comment(second) or self._are_apart(first, second):
            return False
        if _CLOSER.match(b):
            return not own.language.has_blocks or own.has_errors
        is_same_kind = WORD.findall(a)[:1] == WORD.findall(b)[:1]
        return width_of(b) >= width_of(a) and not _CLOSER.match(a) and not is_same_kind
