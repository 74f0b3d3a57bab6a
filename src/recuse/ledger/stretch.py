"""One chunk, token by token: what each side did there, and so what the result should hold."""

from collections.abc import Callable

from recuse.core.lazy import lazy
from recuse.core.sides import Side, Versions
from recuse.ledger.chunks import Chunk
from recuse.syntax.document import Document
from recuse.syntax.indentation import indent_of
from recuse.syntax.token_runs import TokenDiff, TokenRun
from recuse.syntax.tokens import COMMENT, STRING, ends_list, has_word

Shift = Callable[[TokenRun, int, TokenRun, int], int]
"""By how many blocks the second token stands deeper than the first."""


def shift_measure(documents: list[Document]) -> Shift:
    """One measure for all versions, since depths by tree and by indentation do not compare."""
    is_indented = documents[0].language.indented
    is_parsed = all(document.root and not document.has_errors for document in documents)

    def shift(old: TokenRun, a: int, new: TokenRun, b: int) -> int:
        if not (is_indented or is_parsed) or old.texts[a].startswith((COMMENT, STRING)):
            return 0
        before, after = old.line_of[a], new.line_of[b]
        if is_parsed:
            return new.document.nesting_at(new.tokens[b].start) - old.document.nesting_at(old.tokens[a].start)
        is_as_wide = indent_of(old.document.lines[before]) == indent_of(new.document.lines[after])
        if is_as_wide or not (old.starts_line(a) and new.starts_line(b)):
            return 0
        return new.document.indentation.depth(after) - old.document.indentation.depth(before)

    return shift


def _only_moved_up_a_list(last: TokenRun, line: int, inner: TokenRun, inner_line: int) -> bool:
    """Whether the lines differ only in the comma that an item gains when it is no longer the last."""
    has_gained_comma = inner.keys[inner_line] == last.keys[line] + b"\0,"
    return has_gained_comma and ends_list(last.document, last.tokens[last.spans[line][-1]].end)


class Work(TokenDiff):
    """One side's revision of a chunk. Indenting a line differently is an edit too."""

    def __init__(self, base: TokenRun, side: TokenRun, shift: Shift) -> None:
        super().__init__(base, side)
        self.touched, self.edited = map(set, self.changed_lines)  # lines of the base, and of the side
        self.nested_anew: set[int] = set()  # its lines that it put in a block, or took out of one
        self.shifts = {0}  # by how many levels it indented lines
        for old, new in self.successors.items() if self.hunks else ():
            if _only_moved_up_a_list(base, old, side, new) or _only_moved_up_a_list(side, new, base, old):
                self.touched.discard(old)
                self.edited.discard(new)
        for line, span in side.spans.items():
            origin = self.backward.get(span.start)
            if origin is not None and (by := shift(base, origin, side, span.start)):
                self.shifts.add(by)
                self.nested_anew.add(line)
                self.touched.add(base.line_of[origin])
                self.edited.add(line)

    def origins(self, line: int) -> set[int]:
        """The base's lines that gave a line of the side any token."""
        return {
            self.old.line_of[self.backward[token]] for token in self.new.spans[line] if token in self.backward
        }

    def trimmings(self, line: int) -> tuple[list[bytes], list[bytes]]:
        """The tokens that it cut off the start and the end of a line."""
        span = self.new.spans[line]
        before: list[bytes] = []
        after: list[bytes] = []
        if (first := self.backward.get(span[0])) is not None:
            cut = range(self.old.spans[self.old.line_of[first]].start, first)
            before = self.old.texts[cut.start : cut.stop] if self.deleted.issuperset(cut) else []
        if (last := self.backward.get(span[-1])) is not None:
            cut = range(last + 1, self.old.spans[self.old.line_of[last]].stop)
            after = self.old.texts[cut.start : cut.stop] if self.deleted.issuperset(cut) else []
        return before, after

    def additions(self, token: int) -> tuple[list[bytes], list[bytes]]:
        """What stands before and after a token of the base on its line, where the side wrote all of that."""
        if (at := self.forward.get(token)) is None:
            return [], []
        span = self.new.spans[self.new.line_of[at]]
        before, after = (
            self.new.texts[part.start : part.stop] if self.backward.keys().isdisjoint(part) else []
            for part in (range(span.start, at), range(at + 1, span.stop))
        )
        return before, after

    @lazy
    def deleted(self) -> set[int]:
        return {token for hunk in self.hunks for token in hunk.old}

    @lazy
    def insertion_points(self) -> set[int]:
        return {hunk.old.start for hunk in self.hunks if not hunk.old}

    @lazy
    def edited_keys(self) -> set[bytes]:
        return {self.new.keys[line] for line in self.edited}

    @lazy
    def removed_keys(self) -> set[bytes]:
        return {key for line in self.touched if has_word(key := self.old.keys[line])}

    @lazy
    def new_keys(self) -> set[bytes]:
        """Of the lines that it wrote, and did not just move or indent."""
        return self.edited_keys.difference(self.old.keys.values())

    @lazy
    def stripped_lines(self) -> set[bytes]:
        return {self.new.document.lines[line].strip() for line in self.new.spans}

    @lazy
    def vocabulary(self) -> set[bytes]:
        """The tokens that it wrote."""
        return {self.new.texts[token] for hunk in self.hunks for token in hunk.new}


class Stretch:
    def __init__(self, chunk: Chunk, versions: Versions[Document], result: Document, shift: Shift) -> None:
        self.chunk = chunk
        self.base = TokenRun(versions.base, chunk.lines.base)
        self.result = TokenRun(result, chunk.result)
        self.work = {
            side: Work(self.base, TokenRun(versions[side], chunk.lines[side]), shift) for side in Side
        }
        self._room: dict[Side, tuple[set[int], set[int]]] = {}

    def expected(self, side: Side) -> list[int]:
        """The side's lines that the result should hold: its own, and those that the other side left alone."""
        own, other = self.work[side], self.work[side.other]
        return [
            line
            for line in own.new.spans
            if line in own.edited or own.origins(line).isdisjoint(other.touched)
        ]

    def fragments(self, side: Side, line: int) -> list[list[bytes]]:
        """The line's tokens, cut wherever an edit of the other side may stand in the result.

        An empty first or last fragment means that such an edit is at that end.
        """
        own = self.work[side]
        dropped, points = self._room_for(side.other)
        span = own.new.spans[line]
        shared = any(own.backward.get(token, -9) + step in points for token in span for step in (0, 1))
        fragments: list[list[bytes]] = [[]]
        for token in span:
            origin, text = own.backward.get(token), own.new.texts[token]
            in_list = shared and origin is None and text == b","  # both sides added items to one list
            if in_list or origin in points:
                fragments.append([])
            if origin not in dropped:
                fragments[-1].append(text)
            if in_list or (origin is not None and origin + 1 in points):
                fragments.append([])
        return fragments

    def extended(self, side: Side, line: int, fragments: list[list[bytes]]) -> list[list[bytes]]:
        """The fragments, with what the other side added beyond an end of the line that this side cut off.

        That end is not left open, or the cut tokens could pass by standing further along.
        """
        own, other = self.work[side], self.work[side.other]
        span, fragments = own.new.spans[line], list(fragments)
        cut_before, cut_after = own.trimmings(line)
        if cut_before and fragments[0]:
            head = other.additions(own.backward[span[0]] - len(cut_before))[0]
            fragments[0] = head + fragments[0] if head != cut_before else fragments[0]
        if cut_after and fragments[-1]:
            tail = other.additions(own.backward[span[-1]] + len(cut_after))[1]
            fragments[-1] = fragments[-1] + tail if tail != cut_after else fragments[-1]
        return fragments

    def _room_for(self, side: Side) -> tuple[set[int], set[int]]:
        """The base's tokens that the side removed, and the points at which it edited.

        Edits that collide with one of the other side are left out: no tool can put those together.
        """
        if side not in self._room:
            other = self.work[side.other]
            dropped, points = self._room[side] = set(), set()
            for hunk in self.work[side].hunks:
                start, stop = hunk.old.start, hunk.old.stop
                if hunk.old:
                    overlaps = not other.deleted.isdisjoint(hunk.old)
                    collides = overlaps or not other.insertion_points.isdisjoint(hunk.old[1:])
                else:
                    collides = start - 1 in other.deleted and start in other.deleted
                if not collides:
                    dropped.update(hunk.old)
                    points.update(range(start, stop + 1))
        return self._room[side]
