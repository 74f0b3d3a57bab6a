"""Whether a line that the result has is where its side put it, and can still take effect."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, pairwise

from recuse.core.lazy import lazy
from recuse.core.sides import Side
from recuse.ledger.matching import Matching
from recuse.merging.align import line_key
from recuse.syntax.control_flow import ControlFlow, control_flow
from recuse.syntax.document import Document, QualifiedName
from recuse.syntax.indentation import width_of
from recuse.syntax.order import depend_on_order, free_unit
from recuse.syntax.tokens import WORD, has_word

_CLOSER = re.compile(rb"\s*(?:[)\]}]|</|(?:fi|done|esac|end\w*|#\s*endif)\b|\{[%{]-? *end)")
_HEADER = 2  # lines
_PASSED = 50  # lines that are looked at
OLD_ORDER = "The lines are in their old order."


def dead_code(own: Document, line: int, result: Document, there: int) -> str:
    """Why a line that could run on its side cannot in the result. Empty if it can."""
    blame = control_flow(result).dead.get(there)
    if blame is None or line in control_flow(own).dead:
        return ""
    return f"It is there, but can never run, because of `{_shown(result, blame)}` at line {blame + 1}."


class Placement:
    """For one side. `line` is the side's, and `there` the result's. An *anchor* is old code that is in both."""

    def __init__(self, matching: Matching, side: Side, is_list: bool, is_window: bool) -> None:
        self._matching, self._side, self._is_list, self._is_window = matching, side, is_list, is_window
        self._own, self._result, self._edits = matching.versions[side], matching.result, matching.edits[side]
        self._flows = control_flow(self._own), control_flow(self._result)
        self._unit = cache(lambda line: free_unit(self._own, line))

    def fault(self, line: int, there: int) -> str:
        """Why the line does not count there. Empty if it does."""
        own, result = self._own, self._result
        if self._is_theirs_alone(line, there):
            return "Each side wrote this line after code of its own, and the result has it only once."
        if not _is_code(own, line) or self._went_with_its_line(line, there):
            return ""
        neighbours = self._neighbours(line)
        if not self._is_window and not self._is_in_its_entity(line, there, neighbours):
            return f"It is in {result.entity_name(there) or 'the top level'} instead."
        if fault := dead_code(own, line, result, there) or self.other_guards(line, there, neighbours):
            return fault
        if self._is_captured(line, there, neighbours):
            return (
                f"It is part of `{_shown(result, result.indentation.parents[there])}`, which is not its own."
            )
        if self._is_listed(line) or self._is_between(line, there, neighbours):
            return ""
        if line in self._edits.moved:
            return OLD_ORDER
        return f"It is at line {there + 1}, between other lines than on its side."

    def _went_with_its_line(self, line: int, there: int) -> bool:
        """Whether the side changed an old line in place, and the other side put that line where it now is."""
        matching, other = self._matching, self._side.other
        theirs, link = matching.edits[other], matching.found[other].backward.get(there)
        origins = self._edits.origins(line)
        if not link or not origins or line in self._edits.moved or line in self._edits.nested_anew:
            return False
        own = link.old[0]
        if theirs.origins(own):
            return theirs.origins(own)[0] in origins and (own in theirs.moved or own in theirs.nested_anew)
        is_same_entity = self._own.place_of(line) == self._result.place_of(there)
        return is_same_entity and theirs.removed.issuperset(origins) and bool(link.changes)

    def _is_listed(self, line: int) -> bool:
        """Whether the line is an entry of a file that is a list, and no exception to earlier ones."""
        return self._is_list and not self._own.lines[line].startswith(b"!")

    def _is_theirs_alone(self, line: int, there: int) -> bool:
        """Whether both sides claim a new line that ends different additions, and it follows the other side's."""
        matching, side, other = self._matching, self._side, self._side.other
        link = matching.found[other].backward.get(there)
        if not link or self._edits.origins(line) or matching.edits[other].origins(link.old[0]):
            return False
        if (
            self._is_item(line)
            or self._own.is_comment(line)
            or not (self._own.root is None or _is_code(self._own, line))
        ):
            return False
        own, theirs = _own_predecessor(matching, side, line), _own_predecessor(matching, other, link.old[0])
        return own is not None and theirs is not None and own < theirs < there

    def _is_item(self, line: int) -> bool:
        """Whether the line stands for itself: in a list, in prose, or as an import, key or definition."""
        return self._own.lines[line].rstrip().endswith(b",") or self._own.language.prose or self.is_free(line)

    def _is_captured(self, line: int, there: int, neighbours: Sequence[int | None]) -> bool:
        """Whether the line is indented under a new line of the other side, and no longer under its own."""
        matching, other, parents = self._matching, self._side.other, self._result.indentation.parents
        link = matching.found[other].backward.get(parents[there])
        if (
            not link
            or matching.edits[other].origins(link.old[0])
            or link.old[0] not in matching.edits[other].written
        ):
            return False
        home = self._own.indentation.parents[line]
        now = matching.where(self._side, home) if home >= 0 else ()
        if not now or parents[there] in matching.found[self._side].backward:
            return False
        went_too = (
            parents[there] in self._flows[1].indented_under(self._anchors[n])
            for n in neighbours
            if n is not None
        )
        return not any(went_too) and set(now).isdisjoint(self._flows[1].indented_under(there))

    def split_runs(self, lines: Sequence[tuple[int, int]]) -> Iterator[tuple[int, str]]:
        """Of the side's lines, each with its place, those that the other side's new code parts from the line above."""
        matching, own, other = self._matching, self._own, self._side.other
        theirs = matching.found[other].backward
        for (first, a), (second, b) in pairwise(lines):
            is_run = (
                second == first + 1 and not self._edits.origins(first) and not self._edits.origins(second)
            )
            if (
                is_run
                and b > a + 1
                and a not in theirs
                and b not in theirs
                and self._belong_together(first, second)
            ):
                between = (
                    n for n in range(a + 1, b) if n in theirs and n not in matching.found[self._side].backward
                )
                if any(_is_code(self._result, n) for n in between):
                    yield (
                        second,
                        f"Code of {other.whose} side now stands between it and `{_shown(own, first)}`.",
                    )

    def _belong_together(self, first: int, second: int) -> bool:
        """Whether two lines in a row are one thing: not two of a kind, nor the end of one and the start of another."""
        own = self._own
        a, b = own.lines[first], own.lines[second]
        if (
            not _is_code(own, first)
            or own.is_comment(second)
            or self._is_item(first)
            or self._are_free(first, second)
        ):
            return False
        if _CLOSER.match(b):
            return not own.language.has_blocks or own.has_errors
        return (
            width_of(b) >= width_of(a) and not _CLOSER.match(a) and WORD.findall(a)[:1] != WORD.findall(b)[:1]
        )

    def out_of_order(self, lines: Sequence[tuple[int, int]]) -> Iterator[tuple[int, str]]:
        """Of the side's own lines, each with its place, those that the result has before an earlier one."""
        last, repeated = None, []
        for line, there in lines:
            if self._is_listed(line) or not _is_code(self._own, line):
                continue
            if not self._is_telling(line, there):
                repeated.append((line, there))
                continue
            if last and there > last[1] and line - last[0] <= _PASSED:
                yield from self._repeated_elsewhere(last, repeated, (line, there))
            elif last and there < last[1] and not self._are_free(last[0], line):
                is_first = last[0] in self._matching.found[self._side].reordered
                culprit, other = (last[0], line) if is_first else (line, last[0])
                yield culprit, f"It has changed places with `{_shown(self._own, other)}`."
                if not is_first:
                    continue
            last, repeated = (line, there), []

    def _repeated_elsewhere(
        self, before: tuple[int, int], repeated: list[tuple[int, int]], after: tuple[int, int]
    ) -> Iterator[tuple[int, str]]:
        """Of lines that the side has several times, those of which the result lacks a copy between two others."""
        strayed = [pair for pair in repeated if not before[1] < pair[1] < after[1]]
        if strayed and not self._are_free(before[0], after[0]) and not self._is_item(strayed[0][0]):
            spare = Counter(line_key(self._result, n) for n in range(before[1] + 1, after[1]))
            spare.subtract(line_key(self._result, there) for _, there in repeated)
            for line, there in strayed:
                if spare[line_key(self._result, there)] < 0 and not self._went_with_its_line(line, there):
                    yield line, f"It is no longer before `{_shown(self._own, after[0])}`."

    def is_free(self, line: int) -> bool:
        """Whether the line starts something whose order is free."""
        return self._is_list or line in (self._unit(line) or ())[:1]

    def _are_free(self, first: int, second: int) -> bool:
        """Whether either line is in something whose order is free, and the other is outside of that."""
        pairs = ((self._unit(first), second), (self._unit(second), first))
        is_apart = any(unit is not None and line not in unit for unit, line in pairs)
        return is_apart and not depend_on_order(self._own.lines[first], self._own.lines[second])

    def _is_telling(self, line: int, there: int) -> bool:
        """Whether the line is code, and cannot have been paired with a mere copy of itself."""
        own, result = self._own, self._result
        if not _is_code(own, line):
            return False
        copies, copies_there = self._copies
        return copies[_identity(own, line)] <= 1 and copies_there[_identity(result, there)] <= 1

    @lazy
    def _copies(self) -> tuple[Counter[object], Counter[object]]:
        merged = (line for chunk in self._matching.doubtful for line in chunk.result)
        return (
            Counter(_identity(self._own, line) for line in self._edits.lines),
            Counter(_identity(self._result, line) for line in merged),
        )

    @lazy
    def _anchors(self) -> dict[int, int]:
        """In the side's order: the old lines in the chunks, and the nearest code on each side of every chunk."""
        matching, side, own = self._matching, self._side, self._own
        old = (
            line for line in self._edits.lines if self._edits.origins(line) and line not in self._edits.moved
        )
        pairs = ((line, there[0]) for line in old if (there := matching.where(side, line)))
        anchors = {line: there for line, there in pairs if self._is_telling(line, there)}
        for lines in (chunk.lines[side] for chunk in matching.index.chunks):
            for outward in (range(lines.start - 1, -1, -1), range(lines.stop, len(own.lines))):
                line = next((n for n in outward if _is_code(own, n)), None)
                if line is not None and not matching.index.at(side, line):
                    anchors.update((line, there) for there in matching.where(side, line))
        return dict(sorted(anchors.items()))

    @lazy
    def _orders(self) -> tuple[list[int], list[int]]:
        return list(self._anchors), sorted(set(self._anchors.values()))

    def _neighbours(self, line: int) -> tuple[int | None, int | None]:
        """The anchors before and after a line of the side."""
        return _around(self._orders[0], line)

    def _is_between(self, line: int, there: int, neighbours: tuple[int | None, int | None]) -> bool:
        """One neighbour is enough, since the other side may have moved the other."""
        wanted = [None if each is None else self._anchors[each] for each in neighbours]
        holds = [a in (b, there) for a, b in zip(wanted, _around(self._orders[1], there), strict=True)]
        if any(holds):
            return True
        unit = self._unit(line)
        if unit is None or any(each in unit for each in neighbours if each is not None):
            return False
        return bool(self._own.place_of(line)) or self._may_pass(line, wanted[0], there)

    def _may_pass(self, line: int, home: int | None, there: int) -> bool:
        """Whether an import or a constant may pass all that lies between its old neighbour and its place."""
        result, start = self._result, -1 if home is None else home
        between = range(start + 1, there) if start < there else range(there + 1, start + 1)
        passed = (
            n
            for n in between
            if not result.place_of(n) and _is_code(result, n) and n not in self._written_there
        )
        return not any(
            free_unit(result, n) is None or depend_on_order(self._own.lines[line], result.lines[n])
            for n in islice(passed, _PASSED)
        )

    @lazy
    def _written_there(self) -> set[int]:
        """The result's lines that a side added."""
        found, edits = self._matching.found, self._matching.edits
        return {
            n
            for side in Side
            for n, link in found[side].backward.items()
            if not edits[side].origins(link.old[0])
        }

    def _is_in_its_entity(self, line: int, there: int, neighbours: Sequence[int | None]) -> bool:
        own, result = self._own, self._result
        home, place = own.place_of(line), result.place_of(there)
        if home == place or own.has_errors or result.has_errors:
            return True
        moves = {(own.place_of(n), result.place_of(self._anchors[n])) for n in neighbours if n is not None}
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

    def other_guards(self, line: int, there: int, neighbours: Sequence[int | None] | None = None) -> str:
        """Why the conditions around the line are not its side's. It may go where a neighbour went."""
        dropped, gained = self._guard_change(line, there)
        if not dropped and not gained:
            return ""
        if all(self._is_theirs(guard) for guard in gained) and dropped.isdisjoint(self._edits.written):
            for each in self._neighbours(line) if neighbours is None else neighbours:
                if each is not None and each not in self._edits.nested_anew:
                    others = self._guard_change(each, self._anchors[each])
                    if dropped <= others[0] and gained <= others[1]:
                        return ""
        if line in self._edits.nested_anew:
            return "The line is there, at another depth of indentation."
        if gained:
            return f"It is under `{_shown(self._result, max(gained))}`, which it is not on its side."
        return f"It is no longer under `{_shown(self._own, max(dropped))}`."

    def _guard_change(self, line: int, there: int) -> tuple[set[int], set[int]]:
        """The side's guards that the result has but not around the line, and the result's that are new to it."""
        own, result = self._own, self._result
        flows = self._flows
        if (own.has_errors or result.has_errors) and _is_indented_alike(flows[0], line, flows[1], there):
            return set(), set()
        window = self._matching.doubtful[0] if self._is_window else None
        guards = [n for n in flows[0].guards(line) if not window or n in window.lines[self._side]]
        dropped, gained, changed = (
            set(),
            {n for n in flows[1].guards(there) if not window or n in window.result},
            [],
        )
        for guard in guards:
            twins = [each for each in gained if _heading(result, each) == _heading(own, guard)]
            now = twins or self._matching.where(self._side, guard)
            if same := gained.intersection(now):
                gained.remove(min(same))
            elif now:
                dropped.add(guard)
            else:
                changed.append(guard)  # it was replaced or removed, which is an edit or a finding of its own
        if len(gained) < len(changed):
            dropped.update(guard for guard in changed if self._is_block_gone(guard, line))
        return dropped, gained if len(gained) > len(changed) else set()

    def _is_block_gone(self, guard: int, line: int) -> bool:
        """Whether the other side deleted an old block around the line, with all that it held."""
        origins, removed = self._edits.origins(guard), self._matching.edits[self._side.other].removed
        inside = (n for n in (line, *self._neighbours(line)) if n is not None and n in self._anchors)
        return (
            bool(origins)
            and removed.issuperset(origins)
            and not any(guard in self._flows[0].guards(n) for n in inside)
        )

    def _is_theirs(self, there: int) -> bool:
        """Whether the other side has this line of the result."""
        return self._result.lines[there].strip() in self._matching.versions[self._side.other].copies or (
            there in self._matching.found[self._side.other].backward
        )


def _is_code(document: Document, line: int) -> bool:
    return has_word(document.lines[line]) and not document.is_comment(line)


def _own_predecessor(matching: Matching, side: Side, line: int) -> int | None:
    """Where the result has the nearest line above, of the same addition, that the other side does not have."""
    edits, document = matching.edits[side], matching.versions[side]
    for above in range(line - 1, max(line - _PASSED, -1), -1):
        link = matching.found[side].forward.get(above)
        if (
            not link
            or edits.origins(above)
            or free_unit(document, above) not in (None, free_unit(document, line))
        ):
            return None
        if link.new[0] not in matching.found[side.other].backward and _is_code(document, above):
            return link.new[0]
    return None


def _around(lines: list[int], line: int) -> tuple[int | None, int | None]:
    before, after = bisect_left(lines, line), bisect_right(lines, line)
    return lines[before - 1] if before else None, lines[after] if after < len(lines) else None


def _identity(document: Document, line: int) -> object:
    return document.place_of(line), line_key(document, line)


def _heading(document: Document, line: int) -> bytes:
    """What tells a block from others. One of many alike, such as an object in a list, goes by its first line too."""
    text = document.lines[line].strip()
    is_anonymous = not has_word(text) or text.startswith(b"[[")
    return text + b"".join(document.lines[line + 1 : line + 2]).strip().rstrip(b",") * is_anonymous


def _is_indented_alike(own: ControlFlow, line: int, result: ControlFlow, there: int) -> bool:
    """A tree with errors may have its blocks wrong, so then indentation must show the difference too."""
    return len(own.indented_under(line)) == len(result.indented_under(there))


def _follows(home: QualifiedName, place: QualifiedName, old: QualifiedName, new: QualifiedName) -> bool:
    """Whether the line went from one entity to another as a neighbour did, or as the one around both did."""
    while True:
        if old != new and home[: len(old)] == old and place == (*new, *home[len(old) :]):
            return True
        if not old or old[-1:] != new[-1:]:
            return False
        old, new = old[:-1], new[:-1]


def _shown(document: Document, line: int) -> str:
    return document.lines[line].strip()[:60].decode(errors="replace")
