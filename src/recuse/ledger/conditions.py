"""Whether a line is under the same conditions in the result as on its side, and can still run."""

from recuse.core.sides import Side
from recuse.ledger.anchors import Anchors, shown
from recuse.ledger.matching import Matching
from recuse.syntax.control_flow import control_flow
from recuse.syntax.document import Document
from recuse.syntax.tokens import has_word


def dead_code(own: Document, line: int, result: Document, there: int) -> str:
    """Why a line that could run on its side cannot in the result. Empty if it can."""
    blame = control_flow(result).dead.get(there)
    if blame is None or line in control_flow(own).dead:
        return ""
    return f"It is there, but can never run, because of {shown(result, blame)} at line {blame + 1}."


class Conditions:
    """For one side. A *guard* is the line that opens a block. `is_window` is for code that was moved."""

    def __init__(self, matching: Matching, side: Side, anchors: Anchors, is_window: bool) -> None:
        self._matching, self._side, self._anchors = matching, side, anchors
        self._own, self._result, self._edits = matching.versions[side], matching.result, matching.edits[side]
        self._own_flow, self._result_flow = control_flow(self._own), control_flow(self._result)
        self._window = matching.doubtful[0] if is_window else None

    def fault(self, line: int, there: int) -> str:
        """Why the line runs under other conditions there, or never. Empty if it does not."""
        return dead_code(self._own, line, self._result, there) or self.other_guards(line, there)

    def other_guards(self, line: int, there: int) -> str:
        """Why the guards around the line are not its side's. It may go where a neighbour went."""
        dropped, gained = self._guard_change(line, there)
        if not dropped and not gained:
            return ""
        if all(self._is_theirs(guard) for guard in gained) and dropped.isdisjoint(self._edits.written):
            for each in self._anchors.around(line):
                if each is not None and each not in self._edits.nested_anew:
                    others = self._guard_change(each, self._anchors.places[each])
                    if dropped <= others[0] and gained <= others[1]:
                        return ""
        if line in self._edits.nested_anew:
            return "The line is there, at another depth of indentation."
        if gained:
            return f"The line is there, but the result has put it under {shown(self._result, max(gained))}."
        return f"It is no longer under {shown(self._own, max(dropped))}."

    def _guard_change(self, line: int, there: int) -> tuple[set[int], set[int]]:
        """The side's guards that the result has but not around the line, and the result's that are new to it."""
        own, result, window = self._own, self._result, self._window
        depths = own.indentation.depth(line), result.indentation.depth(there)
        if (own.has_errors or result.has_errors) and depths[0] == depths[1]:
            return set(), set()  # a tree with errors may have its blocks wrong
        guards = [n for n in self._own_flow.guards(line) if not window or n in window.lines[self._side]]
        gained = {n for n in self._result_flow.guards(there) if not window or n in window.result}
        dropped, changed = set(), []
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
            dropped.update(guard for guard in changed if self._has_left(guard, line, there))
        return dropped, gained if len(gained) > len(changed) else set()

    def _is_block_gone(self, guard: int, line: int) -> bool:
        """Whether the other side deleted an old block around the line, with all that it held."""
        origins, removed = self._edits.origins(guard), self._matching.edits[self._side.other].removed
        kept = (n for n in (line, *self._anchors.around(line)) if n is not None and n in self._anchors.places)
        is_emptied = not any(guard in self._own_flow.guards(n) for n in kept)
        return bool(origins) and removed.issuperset(origins) and is_emptied

    def _has_left(self, guard: int, line: int, there: int) -> bool:
        """Whether the line's neighbours in an old block are now in a block that it is outside of."""
        around, guards = self._anchors.around(line), self._result_flow.guards
        inside = [n for n in around if n is not None and self._own_flow.guards(n)[-1:] == [guard]]
        return bool(inside) and all(set(guards(self._anchors.places[n])) > set(guards(there)) for n in inside)

    def _is_theirs(self, there: int) -> bool:
        """Whether the other side has this line of the result."""
        matching, other = self._matching, self._side.other
        return (
            self._result.lines[there].strip() in matching.versions[other].copies
            or there in matching.found[other].backward
        )


def _heading(document: Document, line: int) -> bytes:
    """What tells a block from others. One of many alike, such as an object in a list, goes by its first line too."""
    text = document.lines[line].strip()
    is_anonymous = not has_word(text) or text.startswith(b"[[")
    return text + b"".join(document.lines[line + 1 : line + 2]).strip().rstrip(b",") * is_anonymous
