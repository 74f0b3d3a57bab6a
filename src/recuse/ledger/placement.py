"""Whether a line that the result has is where its side put it: in its entity and statement, by its neighbours."""

import re
from functools import cache, lru_cache
from itertools import islice

from recuse.core.lazy import lazy
from recuse.core.sides import Side
from recuse.ledger.adaptations import bound_names
from recuse.ledger.anchors import Anchors, is_code, shown
from recuse.ledger.conditions import Conditions
from recuse.ledger.matching import Matching
from recuse.ledger.owners import Owners
from recuse.syntax.document import Document, QualifiedName
from recuse.syntax.order import depend_on_order, is_import, movable_unit, routes_overlap
from recuse.syntax.tokens import words

_HEADER = 2  # lines
_PASSED = 50  # lines that are looked at
_ENTRY = b""  # stands for the name of a file's entry point


class Placement:
    """For one side. `line` is the side's, and `there` the result's. `is_window` is for code that was moved."""

    def __init__(self, matching: Matching, side: Side, is_list: bool, is_window: bool) -> None:
        self._matching, self._side, self._is_list, self._is_window = matching, side, is_list, is_window
        self._own, self._result, self._edits = matching.versions[side], matching.result, matching.edits[side]
        self._unit = cache(lambda line: movable_unit(self._own, line))
        self.anchors = Anchors(matching, side)
        self.conditions = Conditions(matching, side, self.anchors, is_window)
        self._owners = Owners(matching, side, self.anchors)

    def fault(self, line: int, there: int) -> str:
        """Why the line does not count there. Empty if it does."""
        if self._is_theirs_alone(line, there):
            return "Each side wrote this line after code of its own, and the result has it only once."
        if not is_code(self._own, line) or self._went_with_its_line(line, there):
            return ""
        if not self._is_window and not self._is_in_its_entity(line, there):
            return f"It is in {self._result.entity_name(there) or 'the top level'} instead."
        checks = self.conditions.fault, self._owners.fault, self._passed_route, self._defined_late
        if fault := next(filter(None, (check(line, there) for check in checks)), ""):
            return fault
        if self.is_listed(line) or self._is_between(line, there):
            return ""
        if line in self._edits.moved:
            return "The lines are in their old order."
        return f"It is at line {there + 1}, between other lines than on its side."

    def is_listed(self, line: int) -> bool:
        """Whether the line is an entry of a file that is a list, and no exception to earlier ones."""
        return self._is_list and not self._own.lines[line].startswith(b"!")

    def is_free(self, line: int) -> bool:
        """Whether the line starts something whose order is free."""
        return self._is_list or line in (self._unit(line) or ())[:1]

    def is_item(self, line: int) -> bool:
        """Whether the line stands for itself: in a list, in prose, or as an import, key or definition."""
        return self._own.lines[line].rstrip().endswith(b",") or self._own.language.prose or self.is_free(line)

    def are_free(self, first: int, second: int) -> bool:
        """Whether either line is in something whose order is free, and the other is outside of that."""
        pairs = ((self._unit(first), second), (self._unit(second), first))
        is_apart = any(unit is not None and line not in unit for unit, line in pairs)
        return is_apart and not depend_on_order(
            self._own.language, self._own.lines[first], self._own.lines[second]
        )

    def _went_with_its_line(self, line: int, there: int) -> bool:
        """Whether the side changed an old line in place, and the other side put that line where it now is."""
        matching, other = self._matching, self._side.other
        theirs, link = matching.edits[other], matching.found[other].backward.get(there)
        origins = self._edits.origins(line)
        if (old := self._edits.replaced.get(line)) is not None:
            return not theirs.nested_anew.isdisjoint(theirs.successors(old))
        if not link or not origins or line in self._edits.moved or line in self._edits.nested_anew:
            return False
        own = link.old[0]
        if theirs.origins(own):
            return theirs.origins(own)[0] in origins and own in theirs.written
        is_same_entity = self._own.place_of(line) == self._result.place_of(there)
        return is_same_entity and theirs.removed.issuperset(origins) and bool(link.changes)

    def _is_theirs_alone(self, line: int, there: int) -> bool:
        """Whether both sides claim a new line that ends different additions, and it follows the other side's."""
        matching, side, other = self._matching, self._side, self._side.other
        link = matching.found[other].backward.get(there)
        if not link or self._edits.origins(line) or matching.edits[other].origins(link.old[0]):
            return False
        if (
            self.is_item(line)
            or self._own.is_comment(line)
            or (self._own.root and not is_code(self._own, line))
        ):
            return False
        own, theirs = _own_predecessor(matching, side, line), _own_predecessor(matching, other, link.old[0])
        return own is not None and theirs is not None and own < theirs < there

    def _passed_route(self, line: int, there: int) -> str:
        """Why a route may get other requests than on its side: it changed places with one that overlaps it."""
        own, result, text = self._own, self._result, self._own.lines[line]
        if b"/" not in text or not routes_overlap(text, text) or not self.is_free(line):
            return ""
        router = text.partition(b"(")[0].rpartition(b".")[0]
        for other, route in enumerate(own.lines):
            is_rival = (
                route.startswith(router) and own.copies[route.strip()] == 1 and routes_overlap(text, route)
            )
            if (
                is_rival
                and route in result.lines
                and other != line
                and (other < line) != (result.lines.index(route) < there)
            ):
                return f"It has changed places with {shown(own, other)}, and one request can match both."
        return ""

    def _defined_late(self, line: int, there: int) -> str:
        """Why a definition or import comes too late, in a file that runs from the top down."""
        own, result, start = self._own, self._result, self._own.language.order.entry_point
        if not start or own.lines[line][:1].isspace() or self._edits.origins(line) or not self.is_free(line):
            return ""
        names = bound_names(own, line) or {name.encode() for name in own.place_of(line)}
        index = _top_level(result)
        for n in sorted({n for name in (_ENTRY, *names) for n in index.get(name, ()) if n < there}):
            text = result.lines[n]
            if own.lines_with.get(text.strip(), [line])[0] < line:
                continue
            is_use = names and not text[:1].isspace() and text.strip() in own.copies and is_code(result, n)
            if re.match(start, text) or (is_use and names & words([text]) and not is_import(result, n)):
                return f"It is below {shown(result, n)}, which runs before it."
        return ""

    def _is_between(self, line: int, there: int) -> bool:
        """Whether the line is beside an old neighbour, or is part of something that may stand anywhere."""
        if self.anchors.has_a_neighbour(line, there):
            return True
        unit, neighbours = self._unit(line), self.anchors.around(line)
        if unit is None or any(each in unit for each in neighbours if each is not None):
            return False
        home = -1 if neighbours[0] is None else self.anchors.places[neighbours[0]]
        return bool(self._own.place_of(line)) or self._may_pass(line, home, there)

    def _may_pass(self, line: int, home: int, there: int) -> bool:
        """Whether an import or a constant may pass all that lies between its old neighbour and its place."""
        result = self._result
        between = range(home + 1, there) if home < there else range(there + 1, home + 1)
        old = (n for n in between if n not in self._written_there)
        passed = (n for n in old if not result.place_of(n) and is_code(result, n))
        return not any(
            movable_unit(result, n) is None
            or depend_on_order(result.language, self._own.lines[line], result.lines[n])
            for n in islice(passed, _PASSED)
        )

    @lazy
    def _written_there(self) -> set[int]:
        """The result's lines that a side added."""
        found, edits = self._matching.found, self._matching.edits
        links = ((side, *each) for side in Side for each in found[side].backward.items())
        return {there for side, there, link in links if not edits[side].origins(link.old[0])}

    def _is_in_its_entity(self, line: int, there: int) -> bool:
        own, result, anchors = self._own, self._result, self.anchors
        home, place = own.place_of(line), result.place_of(there)
        if home == place or own.has_errors or result.has_errors:
            return True
        neighbours = (n for n in anchors.around(line) if n is not None)
        moves = {(own.place_of(n), result.place_of(anchors.places[n])) for n in neighbours}
        theirs = self._matching.edits[self._side.other]
        for old in self._edits.origins(line):
            moves |= {
                (theirs.base.place_of(old), theirs.document.place_of(n)) for n in theirs.successors(old)
            }
        return any(_follows(home, place, *move) for move in moves) or self._is_renamed(line, there)

    def _is_renamed(self, line: int, there: int) -> bool:
        """Whether, where the two names part, the first lines of the side's entity became those of the result's."""
        own, result = self._own, self._result
        home, place = own.place_of(line), result.place_of(there)
        depth = next((at for at, (a, b) in enumerate(zip(home, place, strict=False), 1) if a != b), 0)
        if not depth or len(home) != len(place):
            return False
        headers = (own.line_at(each.node.start_byte) for each in own.named.get(home[:depth], ()))
        lines = (n for first in headers for n in range(first, min(first + _HEADER, len(own.lines))))
        found = (result.place_of(n) for each in lines for n in self._matching.where(self._side, each))
        return home[:depth] not in result.places and any(each[:depth] == place[:depth] for each in found)


@lru_cache(2)  # each new definition asks
def _top_level(document: Document) -> dict[bytes, list[int]]:
    """The lines without indentation that have each word, and those that match the language's entry point."""
    index: dict[bytes, list[int]] = {_ENTRY: []}
    for n, text in enumerate(document.lines):
        if re.match(document.language.order.entry_point, text):
            index[_ENTRY].append(n)
        for word in () if text[:1].isspace() else words([text]):
            index.setdefault(word, []).append(n)
    return index


def _own_predecessor(matching: Matching, side: Side, line: int) -> int | None:
    """Where the result has the nearest line above, of the same addition, that the other side does not have."""
    edits, document = matching.edits[side], matching.versions[side]
    units = None, movable_unit(document, line)
    for above in range(line - 1, max(line - _PASSED, -1), -1):
        link = matching.found[side].forward.get(above)
        if not link or edits.origins(above) or movable_unit(document, above) not in units:
            return None
        if link.new[0] not in matching.found[side.other].backward and is_code(document, above):
            return link.new[0]
    return None


def _follows(home: QualifiedName, place: QualifiedName, old: QualifiedName, new: QualifiedName) -> bool:
    """Whether the line went from one entity to another as a neighbour did, or as the one around both did."""
    while True:
        if old != new and home[: len(old)] == old and place == (*new, *home[len(old) :]):
            return True
        if not old or old[-1:] != new[-1:]:
            return False
        old, new = old[:-1], new[:-1]
