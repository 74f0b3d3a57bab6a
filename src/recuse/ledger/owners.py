"""Whether a new line still belongs to what it belonged to: a statement, a declaration, or an entry of a list.

    `else:` belongs to the `if` above it, `@Inject` to the field below it, and `auth: true,` to the keys beside it.

Each test gives the reason why the line now belongs to something else, or an empty string.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice, takewhile

from recuse.core.sides import Side
from recuse.ledger.anchors import Anchors, is_code, shown
from recuse.ledger.matching import Matching
from recuse.syntax.document import Document
from recuse.syntax.indentation import width_of
from recuse.syntax.tokens import has_word

_CLAUSE = re.compile(rb"\s*(?:\} *)?(?:else|elif|elsif|except|catch|finally)\b")
_ANNOTATION = re.compile(rb"\s*(?:@[A-Za-z][\w.]*(?:\(.*\))?|#\[.*\]|\[[A-Z][\w.]*(?:\(.*\))?\])\s*")
_LABEL = re.compile(rb"\s*case [^\n]*:\s*")
_CONTINUES = re.compile(rb"\s*(?:\??\.\w|->|&&|\|\|?|(?i:and|or)\s)")
_CALL_OR_ENTRY = re.compile(rb"\s*(?:[\w.]+\(|\{)\s*")
_QUOTES = (b'"', b"'")
_NEAR = 40  # lines that are looked at in each direction


class Owners:
    """For one side. `line` is the side's, and `there` the result's."""

    def __init__(self, matching: Matching, side: Side, anchors: Anchors) -> None:
        self._matching, self._side, self._anchors = matching, side, anchors
        self._own, self._result = matching.versions[side], matching.result

    def fault(self, line: int, there: int) -> str:
        """Why the line belongs to something else in the result. Empty if it does not."""
        if self._own.language.prose:
            return ""
        tests = [self._under_their_line, self._in_another_block]
        if self._own.language.program and not self._matching.edits[self._side].origins(line):
            tests += [self._other_head, self._other_target, self._other_statement, self._fused]
        return next(filter(None, (test(line, there) for test in tests)), "")

    def _where(self, line: int) -> tuple[int, ...]:
        return self._matching.where(self._side, line)

    def _is_their_new_line(self, there: int) -> bool:
        """Whether the other side added this line of the result, and this side did not."""
        matching, theirs = self._matching, self._matching.edits[self._side.other]
        link = matching.found[self._side.other].backward.get(there)
        is_new = link is not None and link.old[0] in theirs.written and not theirs.origins(link.old[0])
        return is_new and there not in matching.found[self._side].backward

    def _under_their_line(self, line: int, there: int) -> str:
        """It is indented under a new line of the other side, and no longer under its own."""
        result, home = self._result, self._own.indentation.parents[line]
        parent = result.indentation.parents[there]
        if home < 0 or not self._is_their_new_line(parent) or not _opens_a_block(result.lines[parent]):
            return ""
        if self._is_whole_new_block(home, parent):
            return ""
        neighbours = (self._anchors.places[n] for n in self._anchors.around(line) if n is not None)
        if any(parent in result.indentation.ancestors(n) for n in neighbours):
            return ""
        is_away = self._where(home) and set(self._where(home)).isdisjoint(result.indentation.ancestors(there))
        return f"It is part of {shown(result, parent)}, which is not its own." if is_away else ""

    def _is_whole_new_block(self, home: int, parent: int) -> bool:
        """Whether the side added the block at `home`, and the result has just that at `parent`.

        A diff may take the `<message>` of a new block for old, and that of the next block for new.
        """
        own, edits = self._own, self._matching.edits[self._side]
        following = range(home + 1, min(home + _NEAR, len(own.lines)))
        new = takewhile(lambda n: n in edits.written and not edits.origins(n), following)
        stop = next((n + 1 for n in new if own.lines[n] == own.lines[home]), None)
        return stop is not None and own.lines[home:stop] == self._result.lines[parent : parent + stop - home]

    def _in_another_block(self, line: int, there: int) -> str:
        """It has left all the lines of its block, for a block with other lines."""
        own, result = self._own, self._result
        found, written = self._matching.found[self._side].backward, self._matching.edits[self._side].written
        theirs = [n for n in _siblings(result, there) if n not in found or found[n].old[0] not in written]
        if not theirs or own.indentation.parents[line] < 0 or self._went_with_its_line(line, there):
            return ""
        unique = (n for n in _siblings(own, line) if own.copies[own.lines[n].strip()] == 1)
        places = [place for n in unique for place in self._where(n)]
        block = result.indentation.parents[there]
        if not places or any(block in result.indentation.ancestors(n) for n in places):
            return ""
        return f"It now stands with {shown(result, theirs[0])}, apart from {shown(result, places[0])}."

    def _went_with_its_line(self, line: int, there: int) -> bool:
        """Whether it is an old line, and the other side has that line in the same place."""
        matching, other = self._matching, self._side.other
        link, origins = matching.found[other].backward.get(there), matching.edits[self._side].origins(line)
        return link is not None and not set(origins).isdisjoint(matching.edits[other].origins(link.old[0]))

    def _other_head(self, line: int, there: int) -> str:
        """It is a clause, such as `else`, of another statement."""
        if not _CLAUSE.match(self._own.lines[line]):
            return ""
        heads = list(_clauses_above(self._result, there))
        wanted = {n for head in _clauses_above(self._own, line) for n in self._where(head)}
        is_other = heads and wanted and wanted.isdisjoint(heads) and self._is_their_new_line(heads[-1])
        return f"It now goes with {shown(self._result, heads[-1])}." if is_other else ""

    def _other_target(self, line: int, there: int) -> str:
        """It is an annotation of another declaration, or a label that falls into another case."""
        own, result = self._own, self._result
        for pattern, step in ((_ANNOTATION, 0), (_LABEL, -1)):
            if pattern.fullmatch(own.lines[line]):
                target, now = (_end_of_run(*each, pattern) + step for each in ((own, line), (result, there)))
                places = self._where(target) if line < target < len(own.lines) else ()
                if places and not there < places[0] <= now and now < len(result.lines):
                    return f"It no longer goes with {shown(own, target)}."
        return ""

    def _other_statement(self, line: int, there: int) -> str:
        """It goes on with another statement, or runs into the next string."""
        own, result = self._own, self._result
        if _runs_on(result, there) and not _runs_on(own, line) and _is_last_item(own, line):
            return f"No comma parts it from {shown(result, there + 1)}, so the two are one string."
        if line and _CONTINUES.match(own.lines[line]) and not _ends_statement(own, line - 1):
            above = self._where(line - 1)
            if above and any(_ends_statement(result, n) for n in range(above[-1], there)):
                return f"It no longer goes on from {shown(own, line - 1)}."
        return ""

    def _fused(self, line: int, there: int) -> str:
        """It starts a new call or entry that now holds the start of the other side's as well."""
        matching, other, parents = self._matching, self._side.other, self._result.indentation.parents
        link = matching.found[other].backward.get(parents[there])
        if not link or not _CALL_OR_ENTRY.fullmatch(self._own.lines[line - 1]):
            return ""
        if matching.edits[self._side].origins(line - 1) or parents[there] not in self._where(line - 1):
            return ""
        first = matching.found[other].forward.get(link.old[0] + 1)
        if (
            not first
            or matching.edits[other].origins(link.old[0])
            or not self._is_their_new_line(first.new[0])
        ):
            return ""
        is_fused = parents[first.new[0]] == parents[there] and self._own.lines[line].rstrip().endswith(b",")
        return f"Its call or entry now holds {shown(self._result, first.new[0])} too." if is_fused else ""


def _opens_a_block(text: bytes) -> bool:
    """Lines are indented under a bare bracket, or after a directive, for other reasons."""
    return has_word(text) and not text.startswith(b"#")


def _level_with(document: Document, line: int, step: int) -> Iterator[int]:
    """The lines above or below that have the same indentation, as far as the end of the block."""
    lines, width = document.lines, width_of(document.lines[line])
    numbers = islice(range(line + step, -1 if step < 0 else len(lines), step), _NEAR)
    inside = takewhile(lambda n: lines[n].isspace() or width_of(lines[n]) >= width, numbers)
    return (n for n in inside if width_of(lines[n]) == width and not lines[n].isspace())


def _siblings(document: Document, line: int) -> list[int]:
    """The nearby code in the same block."""
    return [
        n for n in chain(*(_level_with(document, line, step) for step in (-1, 1))) if is_code(document, n)
    ]


def _clauses_above(document: Document, line: int) -> Iterator[int]:
    """The earlier clauses of a statement, up to its first line."""
    for above in (n for n in _level_with(document, line, -1) if is_code(document, n)):
        yield above
        if not _CLAUSE.match(document.lines[above]):
            return


def _end_of_run(document: Document, line: int, pattern: re.Pattern[bytes]) -> int:
    """The first line below that is neither blank, a comment nor a match."""
    lines = document.lines
    others = (n for n in range(line, len(lines)) if not lines[n].isspace() and not document.is_comment(n))
    return next((n for n in others if not pattern.fullmatch(lines[n])), len(lines))


def _ends_statement(document: Document, line: int) -> bool:
    return document.lines[line].rstrip().endswith(b";")


def _runs_on(document: Document, line: int) -> bool:
    """Whether the line ends with a string, and the next one starts with one."""
    following = b"".join(document.lines[line + 1 : line + 2]).lstrip()
    return document.lines[line].rstrip().endswith(_QUOTES) and following.startswith(_QUOTES)


def _is_last_item(document: Document, line: int) -> bool:
    """Whether the line is the last item of a list: a bracket follows it, and a comma is before it."""
    before, after = (b"".join(document.lines[n : n + 1]).strip() for n in (line - 1, line + 1))
    return before.endswith((b",", b"[")) and after.startswith((b"]", b")", b"}"))
