"""Whether tokens of the result that equal a side's line also mean what that line meant."""

from collections.abc import Sequence

from recuse.core.lazy import lazy
from recuse.core.sides import Side
from recuse.ledger.pool import Pool
from recuse.ledger.relocations import Relocations
from recuse.ledger.stretch import Shift, Stretch, Work
from recuse.syntax.document import Document, QualifiedName
from recuse.syntax.tokens import COMMENT, has_word


class Fit:
    """For one side. Lines are the side's, spans are the pool's, and `number` is that of a line's own stretch."""

    def __init__(
        self,
        side: Side,
        stretches: Sequence[Stretch],
        pool: Pool,
        shift: Shift,
        placed: bool,
        rival_moves: Relocations,
    ) -> None:
        self._own = [stretch.work[side] for stretch in stretches]
        self._rival = [stretch.work[side.other] for stretch in stretches]
        self._pool = pool
        self._shift = shift
        self._placed = placed  # whether a line must stay in its entity
        self._rival_moves = rival_moves  # the lines that the other side moved
        self._document = self._own[0].new.document
        self._result = stretches[0].result.document
        self._homes: dict[int, set[tuple[QualifiedName, QualifiedName]]] = {}
        self.reindented: set[int] = set()  # lines that fit at the depth which the other side gave their block
        self.remarks: dict[int, str] = {}  # why a line that is there does not count

    def anchor(self, number: int, neighbours: list[tuple[int, int]]) -> None:
        """Note where unchanged lines in and around a stretch are in the result. Edits may go with them."""
        self._homes[number] = {(self._document.place_of(a), self._result.place_of(b)) for a, b in neighbours}

    def holds(self, line: int, number: int, span: range) -> bool:
        work, is_near = self._own[number], self._pool.number_at(span.start) == number
        if not self._is_in_its_entity(line, number, span, is_near):
            return False
        if not is_near and not self._may_be_elsewhere(line, number, span):
            return False
        if line in work.edited and (
            self._is_rivals_copy(line, number, span) or self._is_untrimmed(work, line, span)
        ):
            return False
        return self._is_at_its_depth(line, number, span)

    @lazy
    def removed(self) -> dict[bytes, set[int]]:
        """The stretches from which the side took each line away."""
        removed: dict[bytes, set[int]] = {}
        for number, work in enumerate(self._own):
            for key in work.removed_keys:
                removed.setdefault(key, set()).add(number)
        return removed

    def _is_in_its_entity(self, line: int, number: int, span: range, is_near: bool) -> bool:
        work = self._own[number]
        key = work.new.keys[line]
        has_a_home = self._placed and (has_word(key) or self._result.has_errors)  # brackets are all alike
        is_new_code = line in work.edited and not key.startswith(COMMENT)
        if not has_a_home or (is_near and not is_new_code):
            return True
        passage, index = self._pool.token_at(span.start)
        home, place = work.new.place_of(work.new.spans[line].start), passage.place_of(index)
        if home == place or (home, place) in self._rival_moves.homes(number):
            return True
        if is_near and self._has_become(home, place, number):
            return True
        if has_word(key):
            self.remarks[line] = f"It is in {'.'.join(place) or 'the top level'} instead."
        return False

    def _has_become(self, home: QualifiedName, place: QualifiedName, number: int) -> bool:
        """Whether the side's entity is the result's, under another name."""
        parting = next(
            (at for at, (a, b) in enumerate(zip(home, place, strict=False)) if a != b),
            min(len(home), len(place)),
        )
        is_gone = home[: parting + 1] not in self._result.places
        is_new = place[: parting + 1] not in self._document.places
        return (
            (home, place) in self._homes[number]  # it went with the unchanged lines around it
            or (is_gone and is_new)  # the entity has a new name
            or (is_gone and self._result.has_errors)
            or (is_new and self._document.has_errors)
        )

    def _may_be_elsewhere(self, line: int, number: int, span: range) -> bool:
        """For a span in another stretch than the line's own."""
        work, there = self._own[number], self._pool.number_at(span.start)
        key, is_edit = work.new.keys[line], line in work.edited
        is_left_over = not is_edit and key in self._rival[there].removed_keys
        if is_left_over or there in self.removed.get(key, ()):
            self.remarks[line] = "It is still where it was moved from."
            return False
        if not is_edit or not has_word(key):
            return True
        is_rivals = key in self._rival[there].new_keys and key not in self._own[there].new_keys
        if is_rivals and is_statement(self._document, line, work.old.document):  # written for its own purpose
            return False
        is_unexplained = is_rivals or not self._rival[number].touched
        if self._placed and is_unexplained and self._is_under_another_heading(line, span):
            self.remarks[line] = "It is in another block, item or section."
            return False
        return True

    def _is_under_another_heading(self, line: int, span: range) -> bool:
        """Both headings must be in both texts, or one may just have been renamed."""
        own, merged = self._document.indentation, self._result.indentation
        wanted, found = own.heading(line), merged.heading(self._pool.line_at(span.start))
        return wanted != found and wanted in merged.headings and found in own.headings

    def _is_rivals_copy(self, line: int, number: int, span: range) -> bool:
        """Where both sides wrote one line into two new blocks, each block needs its own copy."""
        work = self._own[number]
        if work.new.keys[line] not in self._written_by_rival:
            return False
        parent = self._document.indentation.parents[line]
        if parent not in work.edited or work.origins(parent):
            return False
        found = self._result.lines[self._result.indentation.parents[self._pool.line_at(span.start)]].strip()
        return found in self._rival[number].stripped_lines and found != self._document.lines[parent].strip()

    @lazy
    def _written_by_rival(self) -> set[bytes]:
        return {key for work in self._rival for key in work.edited_keys}

    def _is_untrimmed(self, work: Work, line: int, span: range) -> bool:
        """Whether the result still has what the side cut off either end of the line."""
        before, after = work.trimmings(line)
        texts, whole = self._pool.texts, self._pool.by_key.get(work.new.keys[line], ())
        has_before = before and texts[span.start - len(before) : span.start] == before
        has_after = after and after != [b","] and texts[span.stop : span.stop + len(after)] == after
        return bool(has_before or has_after) and span not in whole

    def _is_at_its_depth(self, line: int, number: int, span: range) -> bool:
        work = self._own[number]
        if not (self._document.language.indented or line in work.nested_anew):
            return True
        by = self._shift(work.new, work.new.spans[line].start, *self._pool.token_at(span.start))
        if not by:
            return True
        if by in self._rival[number].shifts | self._rival_moves.shifts(number):
            self.reindented.add(line)
            return True
        self.remarks[line] = "The line is there, at another depth of indentation."
        return False


def is_statement(document: Document, line: int, base: Document) -> bool:
    """Whether the line is inside an old entity. One copy of an import or a new function serves both sides."""
    place = document.place_of(line)
    return bool(place) and place in base.places and not document.language.data
