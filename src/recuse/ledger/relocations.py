"""The lines that one side took from one place in a file and put, unchanged, in another."""

from collections import defaultdict
from collections.abc import Sequence

from recuse.core.lazy import lazy
from recuse.core.sides import Side
from recuse.ledger.chunks import Chunk
from recuse.ledger.stretch import Shift, Stretch
from recuse.syntax.diff import diff, matches
from recuse.syntax.document import QualifiedName
from recuse.syntax.token_runs import TokenRun
from recuse.syntax.tokens import has_word


class Relocations:
    """Only moves out of the stretches count, since only there can the other side's edits follow them."""

    def __init__(
        self, side: Side, stretches: Sequence[Stretch], plain: Sequence[Chunk], shift: Shift
    ) -> None:
        self._side = side
        self._stretches = stretches
        self._plain = plain
        self._shift = shift
        self._contexts: dict[int, tuple[set[tuple[QualifiedName, QualifiedName]], set[int]]] = {}

    @lazy
    def targets(self) -> dict[int, tuple[TokenRun, int]]:
        """For a line of the base, the side's line that it became."""
        works = [stretch.work[self._side] for stretch in self._stretches]
        removed = [(work.old.keys[line], line) for work in works for line in sorted(work.touched)]
        added = [(work.new, line) for work in works for line in sorted(work.edited)]
        base, document = works[0].old.document, works[0].new.document
        wanted = {text for _, line in removed if has_word(text := base.lines[line].strip())}
        for chunk in self._plain:
            if self._side in chunk.changed_by:
                lines = (line for line in chunk.lines[self._side] if document.lines[line].strip() in wanted)
                passages = (TokenRun(document, range(line, line + 1)) for line in lines)
                added += [(passage, line) for passage in passages for line in passage.keys]
        keys = [passage.keys[line] for passage, line in added]
        pairs = dict(matches(diff([key for key, _ in removed], keys), len(removed)))
        spare = defaultdict(list)
        for index in sorted(set(range(len(added))).difference(pairs.values()), reverse=True):
            spare[keys[index]].append(index)
        for index, (key, _) in enumerate(removed):
            if index not in pairs and spare[key]:
                pairs[index] = spare[key].pop()
        return {removed[a][1]: added[b] for a, b in pairs.items() if has_word(keys[b])}

    @lazy
    def sources(self) -> dict[int, tuple[int, int]]:
        """For a line of the side, the number of the stretch that it came from, and its line in the base."""
        return {
            self.targets[line][1]: (number, line)
            for number, stretch in enumerate(self._stretches)
            for line in stretch.base.keys.keys() & self.targets.keys()
        }

    def homes(self, number: int) -> set[tuple[QualifiedName, QualifiedName]]:
        """From which entity to which other the side took lines of a stretch."""
        return self._context(number)[0]

    def shifts(self, number: int) -> set[int]:
        return self._context(number)[1]

    def _context(self, number: int) -> tuple[set[tuple[QualifiedName, QualifiedName]], set[int]]:
        if number not in self._contexts:
            base, work = self._stretches[number].base, self._stretches[number].work[self._side]
            lines = {line: (work.new, successor) for line, successor in work.successors.items()}
            lines |= {line: self.targets[line] for line in base.keys.keys() & self.targets.keys()}
            homes, shifts = self._contexts[number] = set(), set()
            for line, (passage, target) in lines.items():
                old, new = base.spans[line].start, passage.spans[target].start
                shifts.add(self._shift(base, old, passage, new))
                if (home := base.place_of(old)) != (place := passage.place_of(new)):
                    homes.add((home, place))
        return self._contexts[number]
