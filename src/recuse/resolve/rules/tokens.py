"""Merge token by token, and take the layout from whichever side changed it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side, Versions
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.resolve.rules.versions import preferred_version
from recuse.syntax import order
from recuse.syntax.diff import Hunk, overlapping
from recuse.syntax.indentation import indent_of
from recuse.syntax.token_runs import TokenRun
from recuse.syntax.tokens import STRING, words

_LIMIT = 200_000  # tokens
_PARTING = frozenset((b",", b";", b"{", b"}"))
_STRAY_COMMA = re.compile(
    rb"([(\[{,])\s*,"
)  # is left where one side removed the item before the other's new one
_JOINING = frozenset((b",", b"|", b"+"))
_VISIBILITIES = frozenset((b"public", b"protected", b"private"))

SideHunk = tuple[Hunk, Side]


def token_merge(region: ConflictRegion) -> Iterator[Resolution]:
    base = region.runs.base
    if not base.tokens or sum(len(run.tokens) for run in region.runs) > _LIMIT:
        return
    edits = _edits(region)
    if edits is None or (preferred_version(region.texts) and all(region.diffs[side].hunks for side in Side)):
        return
    if _repeats_a_modifier(region, edits):
        return
    merger = _TokenMerger(region)
    text = merger.merge(edits)
    if not any(map(_STRAY_COMMA.search, region.texts)):
        text = _STRAY_COMMA.sub(rb"\1", text)
    if formatter := next((side for side in Side if not region.diffs[side].hunks), None):
        yield Resolution(
            "layout", f"{formatter.whose.capitalize()} side changed only the layout.", text, reliable=True
        )
        return
    boundaries = [(a.old.stop, b.old.start) for (a, one), (b, other) in pairwise(edits) if one is not other]
    if any(_is_one_word(base, *boundary) for boundary in boundaries):
        return
    is_gentle = all(_is_recognisable(region, side) for side in Side)
    if all(_are_apart(base, *boundary) for boundary in boundaries):
        yield Resolution(
            "tokens",
            "The sides changed different parts of these lines.",
            text,
            reliable=is_gentle and not any(merger.is_on_an_edge(*edit) for edit in edits),
        )
    elif is_gentle:
        yield Resolution("tokens", "The sides changed one expression in two ways, and this has both.", text)


def _edits(region: ConflictRegion) -> list[SideHunk] | None:
    """Both sides' edits in order, and one of each that both made. None if two of them collide."""
    edits = sorted(
        ((hunk, side) for side in Side for hunk in region.diffs[side].hunks),
        key=lambda edit: (edit[0].old.start, edit[0].old.stop),
    )
    kept: list[SideHunk] = []
    for hunk, side in edits:
        if kept:
            last, last_side = kept[-1]
            is_same_place = (last.old.start, last.old.stop) == (hunk.old.start, hunk.old.stop)
            if is_same_place and _written(region, last, last_side) == _written(region, hunk, side):
                continue
            are_items = is_same_place and not hunk.old and _are_items(region, kept[-1], (hunk, side))
            if not are_items and (is_same_place or overlapping(last.old, hunk.old)):
                return None
        kept.append((hunk, side))
    return kept


def _are_items(region: ConflictRegion, *edits: SideHunk) -> bool:
    """Whether two insertions at one point can follow each other: as keywords, or as types or items of a set."""
    a, b = (_written(region, *edit) for edit in edits)
    if len(a) == len(b) == 1:
        return all(it.isalpha() and region.is_keyword(it) for it in a + b)
    hunk, side = edits[0]
    document, written = region.documents[side], region.runs[side].tokens[hunk.new.start : hunk.new.stop]
    signs = (document.node_at(it.start) for it in written if it.text in _JOINING and it.text in b)
    lists = [sign.parent for sign in signs if sign and sign.parent]
    is_list = any(it.type in document.language.roles.type_lists or order.is_set(document, it) for it in lists)
    return is_list and words(a).isdisjoint(words(b))


def _repeats_a_modifier(region: ConflictRegion, edits: list[SideHunk]) -> bool:
    """Whether both sides put one keyword, or each a visibility, at different places in a row of words."""
    for (a, one), (b, other) in pairwise(edits):
        if one is not other and all(map(bytes.isalpha, region.runs.base.texts[a.old.stop : b.old.start])):
            first, second = (
                {*filter(bytes.isalpha, _written(region, *edit))} for edit in ((a, one), (b, other))
            )
            is_short = len(a.new) <= 3 and len(b.new) <= 3
            if is_short and (first & second or (first & _VISIBILITIES and second & _VISIBILITIES)):
                return True
    return False


def _written(region: ConflictRegion, hunk: Hunk, side: Side) -> list[bytes]:
    return region.runs[side].texts[hunk.new.start : hunk.new.stop]


def _is_one_word(base: TokenRun, start: int, stop: int) -> bool:
    """Whether two edits are within one version number, name or path. Blending those gives a third."""
    around = base.tokens[max(start - 1, 0) : stop + 1]
    between = base.document.text[around[0].start : around[-1].end]
    return (
        all(byte in b"._-/" or chr(byte).isalnum() for byte in between)
        and len(around) > 1
        and any(token.text[-1:].isdigit() for token in around)
    )


def _are_apart(base: TokenRun, start: int, stop: int) -> bool:
    """Whether a line break or the end of an item lies between two edits."""
    before, after = max(start - 1, 0), min(stop, len(base.tokens) - 1)
    return base.line_of[before] != base.line_of[after] or not _PARTING.isdisjoint(base.texts[start:stop])


def _is_recognisable(region: ConflictRegion, side: Side) -> bool:
    """Whether the side kept most of the base. After a rewrite, tokens line up only by chance."""
    return 3 * len(region.diffs[side].forward) >= 2 * len(region.runs.base.tokens)


class _TokenMerger:
    """A gap is the bytes before a token, or before the end: spaces, and whatever else is layout."""

    def __init__(self, region: ConflictRegion) -> None:
        self.region = region
        self.base = region.runs.base
        self.gaps = {side: _gaps(region.runs[side], region.spans[side]) for side in Side}
        self.base_gaps = _gaps(self.base, region.spans.base)
        size = len(self.base.tokens)
        self.forward = {side: region.diffs[side].forward | {size: len(self.gaps[side]) - 1} for side in Side}

    def merge(self, edits: list[SideHunk]) -> bytes:
        pieces, at = [], 0
        for hunk, side in edits:
            pieces += [self._common(index) for index in range(at, hunk.old.start)]
            for index in hunk.new:
                gap = self.gaps[side][index]
                is_like_base = index == hunk.new.start and (hunk.old or b"\n" in gap or not index)
                gap = (self._gap if is_like_base else self._indented)(side, index, hunk.old.start)
                if index and index == hunk.new.start and not pieces and b"\n" in gap:
                    gap = gap.partition(b"\n")[2]
                elif not index and pieces:
                    gap = b"\n" + gap
                pieces.append(gap + _spelling(self.region.runs[side], index))
            at = hunk.old.stop
        pieces += [self._common(index) for index in range(at, len(self.base.tokens) + 1)]
        return b"".join(pieces)

    def _common(self, index: int) -> bytes:
        """A token that both sides kept, with its gap."""
        at = {side: self.forward[side][index] for side in Side}
        changed = [side for side in Side if self.gaps[side][at[side]] != self.base_gaps[index]]
        beside_edit = [side for side in changed if self.forward[side].get(index - 1, -1) != at[side] - 1]
        side = (beside_edit or changed or [Side.OURS])[-1]
        gap = self._gap(side, at[side], index) if beside_edit else self.gaps[side][at[side]]
        base, ours, theirs = map(_spelling, self.region.runs, Versions.of(index, at))
        return gap + (theirs if ours == base else ours)

    def _gap(self, side: Side, index: int, place: int) -> bytes:
        """The side's gap at a place of the base, or the other side's if only that one changed it."""
        other_at = self.forward[side.other].get(place)
        is_next_to_base = other_at is not None and self.forward[side.other].get(place - 1, -1) == other_at - 1
        if other_at is not None and is_next_to_base and self.gaps[side][index] == self.base_gaps[place]:
            return self.gaps[side.other][other_at]
        return self._indented(side, index, place)

    def _indented(self, side: Side, index: int, place: int) -> bytes:
        """The side's gap, indented as the other side indented the base's lines around that place."""
        gap, own = self.gaps[side][index], self.region.runs[side]
        if index == len(own.tokens) or not own.starts_line(index) or own.texts[index].startswith(STRING):
            return gap
        above, newline, indentation = gap.rpartition(b"\n")
        for old, new in filter(None, self._indents_around(side.other, place)):
            if indentation.startswith(old):
                deeper = indentation[len(old) :]
                is_other_unit = old[:1] != new[:1] or not self.region.diffs[side.other].hunks
                if old and new and is_other_unit:
                    deeper = new[:1] * (len(deeper) * len(new) // len(old))
                return above + newline + new + deeper
        return gap

    def is_on_an_edge(self, hunk: Hunk, side: Side) -> bool:
        """Whether new lines meet the start or end of a block that the other side made. They could be in or out."""
        if hunk.old or not self.region.runs[side].starts_line(hunk.new.start):
            return False
        before, after = (
            pair is not None and pair[0] != pair[1]
            for pair in self._indents_around(side.other, hunk.old.start)
        )
        return before != after

    def _indents_around(self, side: Side, place: int) -> Iterator[tuple[bytes, bytes] | None]:
        """The base's and the side's indentation of the nearest line above the place, and of that below."""
        own, size = self.region.runs[side], len(self.base.tokens)
        for span in (range(min(place, size) - 1, -1, -1), range(place, size)):
            pairs = ((near, self.forward[side].get(near)) for near in span if self.base.starts_line(near))
            yield next(
                (
                    (_indent(self.base, a), _indent(own, b))
                    for a, b in pairs
                    if b is not None and own.starts_line(b)
                ),
                None,
            )


def _gaps(run: TokenRun, lines: range) -> list[bytes]:
    document = run.document
    ends = [document.starts[lines.start], *(token.end for token in run.tokens)]
    starts = [*(token.start for token in run.tokens), document.starts[lines.stop]]
    return [document.text[end:start] for end, start in zip(ends, starts, strict=True)]


def _spelling(run: TokenRun, index: int) -> bytes:
    tokens = run.tokens[index : index + 1]
    return b"".join(run.document.text[token.start : token.end] for token in tokens)


def _indent(run: TokenRun, index: int) -> bytes:
    return indent_of(run.document.lines[run.line_of[index]])
