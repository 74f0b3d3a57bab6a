"""Find each line that one side expects of the result. No token of the result serves it twice."""

from collections.abc import Callable, Iterable, Sequence

from recuse.core.sides import Side
from recuse.ledger.fit import Fit
from recuse.ledger.pool import EDGE, Pool
from recuse.ledger.stretch import Stretch
from recuse.syntax.diff import diff, matches
from recuse.syntax.tokens import COMMENT, STRING, has_word

Respell = Callable[[bytes], bytes]
"""What a token is called after the other side's renames."""


class Claims:
    """Lines are the side's, spans are the pool's, and `number` counts stretches."""

    def __init__(self, side: Side, stretches: Sequence[Stretch], pool: Pool, fit: Fit) -> None:
        self.side = side
        self.stretches = stretches
        self.pool = pool
        self.fit = fit
        self.taken = bytearray(len(pool.texts))
        self.found: dict[int, range] = {}
        self.missing = {line: n for n, stretch in enumerate(stretches) for line in stretch.expected(side)}
        self.respelled: set[int] = set()
        self.out_of_order: set[int] = set()

    def make(self) -> None:
        """The surest matches first, so that a loose one takes no tokens from them."""
        for number in range(len(self.stretches)):
            self._claim_in_order(number)
        for line, number in list(self.missing.items()):
            key = self.stretches[number].work[self.side].new.keys[line]
            if self._claim(line, self.pool.whole_lines(key, number)) and has_word(key):
                self.out_of_order.add(line)
        for line in list(self.missing):
            self._claim_rewrapped(line, lambda text: text)
        for line in self.out_of_order:
            self._check_reordering(line)

    def make_respelled(self, respell: Respell) -> None:
        def in_code(text: bytes) -> bytes:
            return text if text.startswith((COMMENT, STRING)) else respell(text)

        for line, number in list(self.missing.items()):
            own = self.stretches[number].work[self.side].new
            span = own.spans[line]
            is_renamed = any(respell(text) != text for text in own.texts[span.start : span.stop])
            if is_renamed and (self._claim_rewrapped(line, in_code) or self._claim_rewrapped(line, respell)):
                self.respelled.add(line)

    def _claim_in_order(self, number: int) -> None:
        stretch = self.stretches[number]
        work = stretch.work[self.side]
        lines = [line for line in work.new.keys if line in self.missing]
        targets = list(stretch.result.keys)
        hunks = diff([work.new.keys[line] for line in lines], list(stretch.result.keys.values()))
        pairs = [(lines[a], targets[b]) for a, b in matches(hunks, len(lines))]
        own, merged = stretch.chunk.lines[self.side], stretch.chunk.result
        neighbours = [(own.start - 1, merged.start - 1), (own.stop, merged.stop)]
        neighbours += [(a, b) for a, b in pairs if a not in work.edited and has_word(work.new.keys[a])]
        self.fit.anchor(number, neighbours)
        for line, target in pairs:
            self._claim(line, [self.pool.span(number, target)])

    def _claim_rewrapped(self, line: int, respell: Respell) -> bool:
        """Look for the line as it is, and then with the other side's edits in it."""
        number = self.missing[line]
        stretch = self.stretches[number]
        own, filler = stretch.work[self.side].new, stretch.work[self.side.other].vocabulary
        span = own.spans[line]
        whole, cut = [own.texts[span.start : span.stop]], stretch.fragments(self.side, line)
        is_only_indented = not stretch.work[self.side].hunks and line in stretch.work[self.side].nested_anew
        is_removed = all(text == b"," for fragment in cut for text in fragment)  # by the other side
        if is_removed and not is_only_indented:
            del self.missing[line]
            return True
        before, after = (
            own.texts[at] if 0 <= at < len(own.texts) else EDGE for at in (span.start - 1, span.stop)
        )
        tries = [whole, cut, stretch.extended(self.side, line, cut)]
        for fragments in (each for at, each in enumerate(tries) if each not in tries[:at]):
            spelled = [list(map(respell, fragment)) for fragment in fragments]
            if self._claim(line, self.pool.search(spelled, filler, (before, after), number)):
                return True
        return False

    def _claim(self, line: int, spans: Iterable[range]) -> bool:
        for span in spans:
            if self.taken.find(1, span.start, span.stop) < 0 and self.fit.holds(
                line, self.missing[line], span
            ):
                self.taken[span.start : span.stop] = b"\1" * len(span)
                self.found[line] = span
                del self.missing[line]
                return True
        return False

    def _check_reordering(self, line: int) -> None:
        """A moved line is only kept if it stands between the neighbours that the side gave it."""
        span = self.found[line]
        number = self.pool.number_at(span.start)
        work = self.stretches[number].work[self.side]
        if line not in work.new.keys:
            return
        moved = {
            n
            for n in (line - 1, line, line + 1)
            if n in work.edited and number in self.fit.removed.get(work.new.keys[n], ())
        }
        before, after = self.found.get(line - 1), self.found.get(line + 1)
        if moved and ((before and before.start > span.start) or (after and after.start < span.start)):
            culprit = line if line in moved else min(moved)
            self.missing[culprit] = number
            self.fit.remarks[culprit] = "The lines are in their old order."
