"""What each side did to the units of a text: which it added, removed, or changed in place."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from recuse.core.lazy import lazy
from recuse.core.sides import Side, Versions
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.syntax.diff import diff, matches
from recuse.syntax.document import Document, Token
from recuse.syntax.outline import Kind, Unit, outline
from recuse.syntax.symbols.imports import Binding
from recuse.syntax.tokens import WORD, words


@dataclass(eq=False)
class UnitEdit:
    """`old` became `new`. With both, it is about their own code, and their children have edits of their own."""

    parents: tuple[Unit, ...]  # the base's units around it, outermost first
    old: Unit | None
    new: Unit | None
    after: Unit | None = None  # the base's unit that a new one follows
    wrapped: tuple[Unit, ...] = ()  # the base's statements that `new` now holds

    @property
    def unit(self) -> Unit:
        unit = self.old or self.new
        assert unit
        return unit

    @property
    def chain(self) -> tuple[Unit, ...]:
        return *self.parents, self.unit

    @property
    def is_in_place(self) -> bool:
        return bool(self.old and self.new)

    @lazy
    def code(self) -> tuple[list[Token], list[Token]]:
        """Before and after."""
        if self.old and self.new:
            return self.old.own_code, self.new.own_code
        if self.new and self.wrapped:
            return [], self.new.own_code
        return self.old.code if self.old else [], self.new.code if self.new else []

    @lazy
    def texts(self) -> tuple[list[bytes], list[bytes]]:
        return [token.text for token in self.code[0]], [token.text for token in self.code[1]]

    @lazy
    def words(self) -> set[bytes]:
        return words(self.texts[0] + self.texts[1])

    @lazy
    def key(self) -> tuple[tuple[bytes, ...], ...]:
        """Equal for an edit that both sides made."""
        return tuple(unit.name for unit in self.chain), *map(tuple, self.texts)

    @lazy
    def gained(self) -> set[bytes]:
        return words(self.texts[1]) - words(self.texts[0])

    @lazy
    def lost(self) -> set[bytes]:
        return words(self.texts[0]) - words(self.texts[1])

    @lazy
    def bound(self) -> set[Binding]:
        """What it newly imports."""
        return _bindings(self.new) - _bindings(self.old)

    @lazy
    def unbound(self) -> set[Binding]:
        """What it no longer imports."""
        return _bindings(self.old) - _bindings(self.new)

    @lazy
    def lines(self) -> tuple[set[int], set[int]]:
        """Those of the base, and of the side, that take part."""
        if not (self.old and self.new):
            return set(self.old.lines if self.old else ()), set(self.new.lines if self.new else ())
        hunks = diff(*self.texts)
        return (
            {self.old.document.line_at(self.code[0][at].start) for hunk in hunks for at in hunk.old},
            {self.new.document.line_at(self.code[1][at].start) for hunk in hunks for at in hunk.new},
        )


def _bindings(unit: Unit | None) -> set[Binding]:
    scopes = unit.document.language.scopes if unit and unit.kind is Kind.IMPORT else None
    return {binding for _, binding in scopes.imports(b"\n" + unit.text)} if unit and scopes else set()


def all_edits(path: str, documents: Versions[Document]) -> dict[Side, list[UnitEdit]]:
    base = outline(path, documents.base)
    return {side: list(_compared((), base, outline(path, documents[side]))) for side in Side}


def edits_in(region: ConflictRegion, side: Side) -> list[UnitEdit]:
    """The side's edits that have a line in the region. Those to layout and comments are none."""
    old, new = _by_line(region.path, region.documents)[side]
    found = [edit for line in region.spans.base for edit in old.get(line, ())]
    return list(dict.fromkeys(found + [edit for line in region.spans[side] for edit in new.get(line, ())]))


_ByLine = dict[int, list[UnitEdit]]


@lru_cache(2)  # all regions of a text ask in a row, and between them the places to which they were moved
def _by_line(path: str, documents: Versions[Document]) -> dict[Side, tuple[_ByLine, _ByLine]]:
    found: dict[Side, tuple[_ByLine, _ByLine]] = {side: ({}, {}) for side in Side}
    for side, edits in all_edits(path, documents).items():
        for edit in edits:
            for index, lines in zip(found[side], edit.lines, strict=True):
                for line in lines:
                    index.setdefault(line, []).append(edit)
    return found


def _compared(parents: tuple[Unit, ...], old: Unit, new: Unit) -> Iterator[UnitEdit]:
    edit = UnitEdit(parents, old, new)
    if edit.texts[0] != edit.texts[1]:
        yield edit
    yield from _among((*parents, old), old.children, new.children)


def _among(parents: tuple[Unit, ...], old: list[Unit], new: list[Unit]) -> Iterator[UnitEdit]:
    """The edits between two rows of units."""
    for hunk in diff(*([b"%d" % hash(unit.text.rstrip()) for unit in row] for row in (old, new))):
        labels = (
            list(map(_label, row[span.start : span.stop])) for row, span in zip((old, new), hunk, strict=True)
        )
        rest = diff(*labels)
        for a, b in matches(rest, len(hunk.old)):
            yield from _compared(parents, old[hunk.old[a]], new[hunk.new[b]])
        for gone, come in (each.shifted(hunk.old.start, hunk.new.start) for each in rest):
            after = old[gone.start - 1] if gone.start else None
            yield from _unpaired(parents, after, old[gone.start : gone.stop], new[come.start : come.stop])


def _unpaired(
    parents: tuple[Unit, ...], after: Unit | None, gone: list[Unit], come: list[Unit]
) -> Iterator[UnitEdit]:
    if len(come) == 1 and (body := _body_with(come[0], gone)):
        yield UnitEdit(parents, None, come[0], after, tuple(gone))
        yield from _among(parents, gone, body)
    elif len(gone) == len(come) == 1 and gone[0].kind is come[0].kind and not gone[0].name:
        yield from _compared(parents, gone[0], come[0])
    else:
        edits = [
            *(UnitEdit(parents, it, None) for it in gone),
            *(UnitEdit(parents, None, it, after) for it in come),
        ]
        yield from (edit for edit in edits if edit.words or edit.unit.kind is not Kind.STATEMENT)


def _body_with(block: Unit, statements: list[Unit]) -> list[Unit]:
    """The statements of a new block, if they are these and nothing else is in it."""
    while block.kind is Kind.STATEMENT and len(block.children) == 1:
        block = block.children[0]
    is_same = len(statements) > 1 and list(map(_label, block.children)) == list(map(_label, statements))
    return block.children if is_same else []


def _label(unit: Unit) -> bytes:
    """What a unit goes by in every version: its name, or else its first words."""
    head = [unit.name] if unit.name else WORD.findall(unit.text[:200])[: 8 if unit.kind is Kind.IMPORT else 2]
    return b" ".join([unit.kind.value.encode(), *head]).replace(b"\n", b" ")
