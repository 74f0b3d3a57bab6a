"""Compare one text with the three that it was merged from. Lines in, line numbers out."""

from collections.abc import Mapping, Sequence

from recuse.core.report import Outcome
from recuse.core.sides import Side, Versions
from recuse.ledger.account import Account, Item, Surplus
from recuse.ledger.chunks import Chunk
from recuse.ledger.claims import Claims, Respell
from recuse.ledger.fit import Fit, is_statement
from recuse.ledger.groups import group_at
from recuse.ledger.pool import EDGE, Pool
from recuse.ledger.relocations import Relocations
from recuse.ledger.repeats import repeats
from recuse.ledger.stretch import Stretch, shift_measure
from recuse.syntax.document import Document
from recuse.syntax.lines import without_whitespace
from recuse.syntax.tokens import COMMENT, has_word

_SEPARATORS = (EDGE, b",", b";")  # joining two sides' lists takes one that neither wrote


def account(
    versions: Versions[Document],
    result: Document,
    chunks: Sequence[Chunk],
    respell: Mapping[Side, Respell],
    placed: bool = True,
) -> Account:
    """`respell[side]` applies that side's renames. With `placed`, an edit must stay in its entity."""
    plain = [
        Item(side, chunk) for chunk in chunks if chunk.is_plain for side in Side if side in chunk.changed_by
    ]
    doubtful = [chunk for chunk in chunks if not chunk.is_plain]
    if not doubtful:
        return Account(plain)
    books = _Books(versions, result, doubtful, [chunk for chunk in chunks if chunk.is_plain], placed)
    for side in Side:
        if books.claims[side].missing and books.has_unclaimed():
            books.claims[side].make_respelled(respell[side.other])
    items = [item for number in range(len(doubtful)) for side in Side if (item := books.item(side, number))]
    for item in items:
        if item.missing and _is_written_by(item, plain, versions, result):
            item.missing.clear()
    surpluses = [surplus for number in range(len(doubtful)) if (surplus := books.surplus(number))]
    return Account(plain + items, surpluses)


class _Books:
    """Both sides' claims on the result, and what is left when they are made."""

    def __init__(
        self,
        versions: Versions[Document],
        result: Document,
        chunks: list[Chunk],
        plain: list[Chunk],
        placed: bool,
    ) -> None:
        shift = shift_measure([*versions, result])
        self.versions, self.result = versions, result
        self.stretches = [Stretch(chunk, versions, result, shift) for chunk in chunks]
        self.pool = Pool([stretch.result for stretch in self.stretches])
        self.moves = {side: Relocations(side, self.stretches, plain, shift) for side in Side}
        fits = {
            side: Fit(side, self.stretches, self.pool, shift, placed, self.moves[side.other]) for side in Side
        }
        self.claims = {side: Claims(side, self.stretches, self.pool, fits[side]) for side in Side}
        for claims in self.claims.values():
            claims.make()
        self.returned: dict[Side, set[int]] = {side: set() for side in Side}  # positions of code that is back

    def is_unclaimed(self, position: int) -> bool:
        return not (self.claims[Side.OURS].taken[position] or self.claims[Side.THEIRS].taken[position])

    def has_unclaimed(self) -> bool:
        return any(has_word(text) and self.is_unclaimed(at) for at, text in enumerate(self.pool.texts))

    def item(self, side: Side, number: int) -> Item | None:
        stretch, claims = self.stretches[number], self.claims[side]
        work, other = stretch.work[side], stretch.work[side.other]
        if not work.edited and not work.touched:
            return None
        missing = {
            line for line in work.edited & claims.missing.keys() if not self._was_overtaken(side, line)
        }
        back = {line for line in sorted(work.touched) if self._is_back(side, number, line)}
        back -= {line for first in back for line in self._needed_brackets(side, stretch, first)}
        remarks = [claims.fit.remarks[line] for line in sorted(missing) if line in claims.fit.remarks]
        if 2 * len(remarks) < len(missing):  # what is true of a few lines does not explain the loss
            remarks = []
        if self._is_commented_out(side, number, missing):
            remarks = ["It survives only in a comment."]
        is_adapted = work.edited & claims.respelled or work.edited & claims.fit.reindented
        otherwise = Outcome.ADAPTED if is_adapted else Outcome.KEPT
        spans = [claims.found[line] for line in work.edited if line in claims.found]
        if any(self.pool.number_at(span.start) != number for span in spans) and other.touched:
            otherwise = Outcome.MOVED
        return Item(
            side, stretch.chunk, missing, back, bool(other.touched), otherwise, remarks[0] if remarks else ""
        )

    def _was_overtaken(self, side: Side, line: int) -> bool:
        """Whether the side only moved the line, and the other side deleted it or edited it where it went."""
        if line not in self.moves[side].sources:
            return False
        number, origin = self.moves[side].sources[line]
        other = self.stretches[number].work[side.other]
        if origin not in other.touched or not self._still_passes_code(side, line, number, origin):
            return False
        found = self.claims[side.other].found.get(other.successors.get(origin, -1))
        is_left_behind = (
            found and self.pool.number_at(found.start) == number != self.claims[side].missing[line]
        )
        return not is_left_behind

    def _still_passes_code(self, side: Side, line: int, number: int, origin: int) -> bool:
        """Whether the side moved the line past one that stays. If not, the other side took away the whole edit."""
        if number != self.claims[side].missing[line]:
            return True
        work, other = (self.stretches[number].work[each] for each in (side, side.other))
        return any(
            (old < origin) != (new < line) and old not in other.touched
            for new in work.new.spans.keys() - work.edited
            for old in work.origins(new)
        )

    def _is_back(self, side: Side, number: int, line: int) -> bool:
        """Whether the result has a line that the side removed: as it was, or as the other side edited it."""
        stretch = self.stretches[number]
        span = stretch.base.spans[line]
        home = stretch.base.place_of(span.start)
        for found in self.pool.search([stretch.base.texts[span.start : span.stop]], (), (EDGE, EDGE), number):
            if all(map(self.is_unclaimed, found)) and self.returned[side].isdisjoint(found):
                passage, index = self.pool.token_at(found.start)
                is_home = has_word(stretch.base.keys[line]) and passage.place_of(index) == home
                if passage is stretch.result or is_home:
                    self.returned[side].update(found)
                    return True
        work, other = stretch.work[side], stretch.work[side.other]
        if line in self.moves[side].targets:
            return False
        if line in work.successors and line in self.moves[side.other].targets:  # the other side moved it
            target = self.moves[side.other].targets[line][1]
            copy = self.claims[side.other].found.get(target)
            if copy:
                return copy in self.pool.by_key.get(stretch.base.keys[line], ())
            return target not in self.claims[side.other].missing
        successor = other.successors.get(line, -1)
        edited = self.claims[side.other].found.get(successor) if successor in other.edited else None
        is_deleted = not any(token in work.forward and has_word(stretch.base.texts[token]) for token in span)
        return bool(edited and is_deleted and not self.claims[side].taken[edited.start])

    def _needed_brackets(self, side: Side, stretch: Stretch, line: int) -> tuple[int, ...]:
        """The ends of a group that the side deleted, if in the result it holds what the other side added."""
        group, token = group_at(self.versions.base, line), stretch.base.spans[line].start
        other, found = stretch.work[side.other], self.claims[side.other].found
        if not group or token in stretch.work[side].forward or token not in other.forward:
            return ()
        members = group_at(self.versions[side.other], other.new.line_of[other.forward[token]])[1:-1]
        added = {self.pool.line_at(found[at].start) for at in members if at in other.edited and at in found}
        openings = (at for at, key in stretch.result.keys.items() if key == stretch.base.keys[line])
        is_needed = any(added.intersection(group_at(self.result, at)) for at in openings)
        return (group[0], group[-1]) if is_needed else ()

    def _is_commented_out(self, side: Side, number: int, missing: set[int]) -> bool:
        stretch = self.stretches[number]
        comments = b"".join(text[1:] for text in stretch.result.texts if text.startswith(COMMENT))
        lines = (without_whitespace(self.versions[side].lines[line]) for line in missing)
        return bool(comments) and any(has_word(line) and len(line) > 3 and line in comments for line in lines)

    def surplus(self, number: int) -> Surplus | None:
        stretch, start = self.stretches[number], self.pool.starts[number]
        dropped: set[int] = set()
        shuffled = []
        for side, claims in self.claims.items():
            work = stretch.work[side]
            unedited = work.new.spans.keys() - work.edited
            dropped.update(*(work.origins(line) for line in unedited & claims.missing.keys()))
            shuffled.append(
                {self.pool.line_at(claims.found[line].start) for line in unedited & claims.out_of_order}
            )
        unclaimed = [
            index
            for index, text in enumerate(stretch.result.texts)
            if text not in _SEPARATORS
            and self.is_unclaimed(start + index)
            and not any(start + index in positions for positions in self.returned.values())
        ]
        ours, theirs = (work.edited_keys for work in stretch.work.values())
        lines = {stretch.result.line_of[index] for index in unclaimed}
        second_copies = {
            line for line in lines if (key := stretch.result.keys[line]) in ours and key in theirs
        }
        foreign = lines - second_copies | (shuffled[0] & shuffled[1])
        doubled = self._doubled(stretch)
        repeated = repeats(stretch, lines)
        if not (dropped or foreign or doubled or repeated):
            return None
        was_code = any(not stretch.base.keys[line].startswith(COMMENT) for line in dropped)
        written = sum(
            not (was_code and stretch.result.texts[index].startswith(COMMENT)) for index in unclaimed
        )
        is_replaced = 2 * written >= sum(len(stretch.base.spans[line]) for line in dropped)
        return Surplus(stretch.chunk, dropped, foreign, doubled, is_replaced, repeated)

    def _doubled(self, stretch: Stretch) -> list[tuple[int, int]]:
        pairs = []
        ours, theirs = stretch.work[Side.OURS], stretch.work[Side.THEIRS]
        for line in sorted(ours.touched & theirs.touched):
            a = self.claims[Side.OURS].found.get(ours.successors.get(line, -1))
            b = self.claims[Side.THEIRS].found.get(theirs.successors.get(line, -1))
            if (
                a
                and b
                and not self.claims[Side.THEIRS].taken[a.start]
                and not self.claims[Side.OURS].taken[b.start]
                and not any(self._lacks_a_copy(side, stretch, line) for side in Side)
            ):
                pairs.append((self.pool.line_at(a.start), self.pool.line_at(b.start)))
        return pairs

    def _lacks_a_copy(self, side: Side, stretch: Stretch, line: int) -> bool:
        """Whether the side made two of a line, and one is missing. A second version then stands for that one."""
        work = stretch.work[side]
        key = work.new.keys[work.successors[line]]
        return any(work.new.keys[each] == key for each in work.edited & self.claims[side].missing.keys())


def _is_written_by(item: Item, plain: list[Item], versions: Versions[Document], result: Document) -> bool:
    """Whether the other side made this same addition at another spot of the entity, and that one was kept."""
    own, lines = versions[item.side], range(min(item.missing), max(item.missing) + 1)
    wanted = _with_entities(own, lines)
    if (
        item.back
        or is_statement(own, lines.start, versions.base)
        or not any(has_word(text) for text, _ in wanted)
    ):
        return False
    first = wanted[0][0]
    for chunk in (other.chunk for other in plain if other.side is not item.side):
        if _has(result, chunk.result, first) and not _has(versions.base, chunk.lines.base, first):
            there = _with_entities(result, chunk.result)
            if any(there[at : at + len(wanted)] == wanted for at in range(len(there))):
                return True
    return False


def _has(document: Document, lines: range, text: bytes) -> bool:
    return any(document.lines[line].strip() == text for line in lines)


def _with_entities(document: Document, lines: range) -> list[tuple[bytes, str | bytes]]:
    """The lines that are not blank, each with the name of its entity or, if it is not parsed, its heading."""
    name = document.entity_name if document.root else document.indentation.heading
    return [(text, name(line)) for line in lines if (text := document.lines[line].strip())]
