"""Find each line that one side expects of the result. No token of the result serves it twice."""

from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from operator import eq

from recuse.checks.ledger.pool import EDGE, Pool
from recuse.checks.ledger.relocations import Relocations
from recuse.checks.ledger.stretch import Shift, Stretch, Work
from recuse.core.lazy import lazy
from recuse.core.sides import Side
from recuse.syntax.diff import diff, matches
from recuse.syntax.document import Document, Place
from recuse.syntax.tokens import COMMENT, STRING, is_wordy

Respell = Callable[[bytes], bytes]
"""What a token is called after the other side's renames."""


class Claims:
    """Lines are the side's, spans are the pool's, and `number` counts stretches."""

    def __init__(
        self,
        side: Side,
        stretches: Sequence[Stretch],
        pool: Pool,
        shift: Shift,
        placed: bool,
        rival_moves: Relocations,
    ) -> None:
        self.side = side
        self.stretches = stretches
        self.pool = pool
        self.shift = shift
        self.placed = placed  # whether a line must stay in its entity
        self.rival_moves = rival_moves  # the lines that the other side moved
        self.document = stretches[0].work[side].new.document
        self.result = stretches[0].result.document
        self.taken = bytearray(len(pool.texts))
        self.found: dict[int, range] = {}
        self.missing = {line: n for n, stretch in enumerate(stretches) for line in stretch.expected(side)}
        self.adapted: set[int] = set()
        self.out_of_order: set[int] = set()
        self.remarks: dict[int, str] = {}  # why a line that is there does not count
        self._homes: dict[int, set[tuple[Place, Place]]] = {}

    def make(self) -> None:
        """The surest matches first, so that a loose one takes no tokens from them."""
        for number in range(len(self.stretches)):
            self._claim_in_order(number)
        for line, number in list(self.missing.items()):
            key = self.stretches[number].work[self.side].new.keys[line]
            if self._claim(line, self.pool.whole_lines(key, number)) and is_wordy(key):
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
                self.adapted.add(line)

    def _claim_in_order(self, number: int) -> None:
        stretch = self.stretches[number]
        work = stretch.work[self.side]
        lines = [line for line in work.new.keys if line in self.missing]
        targets = list(stretch.result.keys)
        hunks = diff([work.new.keys[line] for line in lines], list(stretch.result.keys.values()))
        pairs = [(lines[a], targets[b]) for a, b in matches(hunks, len(lines))]
        own, merged = stretch.chunk.lines[self.side], stretch.chunk.result
        neighbours = [(own.start - 1, merged.start - 1), (own.stop, merged.stop)]
        neighbours += [(a, b) for a, b in pairs if a not in work.edited and is_wordy(work.new.keys[a])]
        self._homes[number] = {(_place(self.document, a), _place(self.result, b)) for a, b in neighbours}
        for line, target in pairs:
            self._claim(line, [self.pool.span(number, target)])

    def _claim_rewrapped(self, line: int, respell: Respell) -> bool:
        """Look for the line as it is, and then with the other side's edits in it."""
        number = self.missing[line]
        stretch = self.stretches[number]
        own, filler = stretch.work[self.side].new, stretch.work[self.side.other].vocabulary
        span = own.spans[line]
        whole, cut = [own.texts[span.start : span.stop]], stretch.fragments(self.side, line)
        if all(text == b"," for fragment in cut for text in fragment):  # the other side removed the rest
            del self.missing[line]
            return True
        before, after = (
            own.texts[at] if 0 <= at < len(own.texts) else EDGE for at in (span.start - 1, span.stop)
        )
        for fragments in [whole] if cut == whole else [whole, cut]:
            spelled = [list(map(respell, fragment)) for fragment in fragments]
            if self._claim(line, self.pool.search(spelled, filler, (before, after), number)):
                return True
        return False

    def _claim(self, line: int, spans: Iterable[range]) -> bool:
        for span in spans:
            if self.taken.find(1, span.start, span.stop) < 0 and self._fits(line, span):
                self.taken[span.start : span.stop] = b"\1" * len(span)
                self.found[line] = span
                del self.missing[line]
                return True
        return False

    def _fits(self, line: int, span: range) -> bool:
        """Whether the same tokens at this span mean what the side's line meant."""
        number, found_in = self.missing[line], self.pool.number_at(span.start)
        work, other = (self.stretches[number].work[side] for side in (self.side, self.side.other))
        first, key, is_edit = work.new.spans[line].start, work.new.keys[line], line in work.edited
        passage, index = self.pool.token_at(span.start)
        is_near = found_in == number

        has_a_home = self.placed and (is_wordy(key) or self.result.has_errors)  # brackets are all alike
        if has_a_home and (not is_near or (is_edit and not key.startswith(COMMENT))):
            home, place = work.new.place_of(first), passage.place_of(index)
            if not self._is_same_entity(home, place, number, is_near):
                if is_wordy(key):
                    self.remarks[line] = f"It is in {'.'.join(place) or 'the top level'} instead."
                return False
        is_left_over = not is_edit and key in self.stretches[found_in].work[self.side.other].removed_keys
        if not is_near and (is_left_over or found_in in self._removed.get(key, ())):
            self.remarks[line] = "It is still where it was moved from."
            return False
        if (
            is_edit
            and not is_near
            and self._is_only_theirs(key, found_in)
            and is_statement(self.document, line, work.old.document)
        ):
            return False
        if self.placed and is_edit and not is_near and not other.touched and is_wordy(key):
            wanted, heading = self.document.heading(line), self.result.heading(passage.line_of[index])
            if wanted != heading and wanted in self.result.headings and heading in self.document.headings:
                self.remarks[line] = "It is in another block, item or section."
                return False
        if is_edit and key in self._also_written and not self._has_own_parent(line, passage.line_of[index]):
            return False
        if is_edit and self._is_untrimmed(work, line, span):
            return False
        is_nested = self.document.language.indented or line in work.nested_anew
        if is_nested and (by := self.shift(work.new, first, passage, index)):
            if by not in other.shifts | self.rival_moves.shifts(number):
                self.remarks[line] = "The line is there, at another depth of indentation."
                return False
            self.adapted.add(line)
        return True

    def _is_only_theirs(self, key: bytes, number: int) -> bool:
        """Whether it is the other side that wrote such a line in the stretch, for its own purpose."""
        own, other = (self.stretches[number].work[side] for side in (self.side, self.side.other))
        return is_wordy(key) and key in other.new_keys and key not in own.new_keys

    def _is_untrimmed(self, work: Work, line: int, span: range) -> bool:
        """Whether the result still has what the side cut off either end of the line."""
        before, after = work.trimmings(line)
        texts, whole = self.pool.texts, self.pool.by_key.get(work.new.keys[line], ())
        has_before = before and texts[span.start - len(before) : span.start] == before
        has_after = after and after != [b","] and texts[span.stop : span.stop + len(after)] == after
        return bool(has_before or has_after) and span not in whole

    def _is_same_entity(self, home: Place, place: Place, number: int, is_near: bool) -> bool:
        if home == place or (home, place) in self.rival_moves.homes(number):
            return True
        if not is_near:
            return False
        fork = 1 + sum(
            1 for _ in takewhile(bool, map(eq, home, place))
        )  # an entity that was renamed is where the two part
        is_gone, is_new = home[:fork] not in self.result.places, place[:fork] not in self.document.places
        return (
            (home, place) in self._homes[number]  # it went with the unchanged lines around it
            or (is_gone and is_new)  # the entity has a new name
            or (is_gone and self.result.has_errors)
            or (is_new and self.document.has_errors)
        )

    def _has_own_parent(self, line: int, target: int) -> bool:
        """Where both sides wrote one line into two new blocks, each block needs its own copy."""
        work = self.stretches[self.missing[line]].work[self.side]
        parent = self.document.parents[line]
        if parent not in work.edited or work.origins(parent):
            return True
        target_parent = self.result.lines[self.result.parents[target]].strip()
        is_rivals = target_parent in self.stretches[self.missing[line]].work[self.side.other].stripped_lines
        return not is_rivals or target_parent == self.document.lines[parent].strip()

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
            if n in work.edited and number in self._removed.get(work.new.keys[n], ())
        }
        before, after = self.found.get(line - 1), self.found.get(line + 1)
        if moved and ((before and before.start > span.start) or (after and after.start < span.start)):
            culprit = line if line in moved else min(moved)
            self.missing[culprit] = number
            self.remarks[culprit] = "The lines are in their old order."

    @lazy
    def _removed(self) -> dict[bytes, set[int]]:
        """The stretches from which the side took each line away."""
        removed: dict[bytes, set[int]] = {}
        for number, stretch in enumerate(self.stretches):
            for key in stretch.work[self.side].removed_keys:
                removed.setdefault(key, set()).add(number)
        return removed

    @lazy
    def _also_written(self) -> set[bytes]:
        return {key for stretch in self.stretches for key in stretch.work[self.side.other].edited_keys}


def is_statement(document: Document, line: int, base: Document) -> bool:
    """Whether the line is inside an old entity. One copy of an import or a new function serves both sides."""
    place = _place(document, line)
    return bool(place) and place in base.places and not document.language.data


def _place(document: Document, line: int) -> Place:
    return document.place_at(document.first_offset(line)) if 0 <= line < len(document.lines) else ()
