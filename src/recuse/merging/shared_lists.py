"""The lists of a result to which both sides added at one spot, so that the merge had to choose an order."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from functools import partial
from itertools import groupby
from typing import NamedTuple

from recuse.core.sides import Side, Versions
from recuse.merging.result import MergedFile, MergeResult
from recuse.syntax.diff import around, diff, diff_texts, follow, matches, overlapping, touching
from recuse.syntax.document import Document
from recuse.syntax.file_kinds import is_lock_file
from recuse.syntax.positional_lists import PositionalList, lists_in

_KEY = "has shared lists"
_SLIDE = 3  # lines by which a diff may have slipped past the start of what was added
_COMPARED = 200_000  # pairs of bytes, in the search for a reworded item


class Addition(NamedTuple):
    side: Side
    position: int  # in the result's list


class SharedList(NamedTuple):
    """With base `[a]`, ours `[a, x]`, theirs `[a, y]` and result `[a, y, x]`, the `order` is theirs, ours."""

    file: MergedFile
    merged: PositionalList
    additions: list[Addition]  # only those at a spot where the other side added too
    own_lines: tuple[int, ...]  # where the list starts in the result and on each side

    @property
    def order(self) -> list[Side]:
        return [it.side for it in self.additions]

    @property
    def lines(self) -> list[int]:
        """Those of the result on which an addition starts."""
        merged = self.merged
        return sorted({merged.document.line_at(merged.items[it.position].start) for it in self.additions})

    def added_by(self, side: Side) -> list[bytes]:
        items = (self.merged.items[it.position] for it in self.additions if it.side is side)
        return [self.merged.code[it.start : it.end] for it in items]


def shared_lists(merge: MergeResult) -> Iterator[SharedList]:
    inputs = merge.inputs
    merged = (it for it in merge.files if it.result not in (None, it.entries.ours, it.entries.theirs))
    files = [it for it in merged if not merge.is_open(it) and not is_lock_file(it.path)]
    fresh = [file for file in files if inputs.memo.find((_KEY, file)) is None]
    if inputs.documents.are_heavy([file.result for file in fresh]):  # workers rule out most of them
        list(inputs.each("Comparing lists", partial(_has_any, merge), fresh, is_heavy=True))
    for file in files:
        if inputs.memo.find((_KEY, file)) is not False:
            yield from _of_file(merge, file)


def _has_any(merge: MergeResult, file: MergedFile) -> bool:
    return bool(_of_file(merge, file))


def _of_file(merge: MergeResult, file: MergedFile) -> list[SharedList]:
    """Those of one file. They hold syntax trees, so only whether there are any is remembered."""
    (base, ours, theirs), result = merge.versions(file), merge.document(merge.result, file.path)
    found = []
    if ours and theirs and result and not result.language.prose:
        found = list(_in_file(file, Versions(base or Document(b"", result.language), ours, theirs), result))
    merge.inputs.memo.put((_KEY, file), bool(found))
    return found


def _in_file(file: MergedFile, documents: Versions[Document], result: Document) -> Iterator[SharedList]:
    versions = documents.map(lambda document: _Version(document, result))
    ours, theirs = ([_widened(it.old) for it in versions[side].hunks if it.old] for side in Side)
    if not (spans := [it for it in ours if _touches_any(theirs, it)]):
        return

    def may_be_shared(found: PositionalList) -> bool:
        starts = [_lines(result, it.start, it.start) for it in found.items]
        if len(starts) < 2 or not all(any(_touches_any(own, it) for it in starts) for own in (ours, theirs)):
            return False
        return not any(versions[side].has_lines(_lines(result, found.start, found.end)) for side in Side)

    candidates = [it for it in _lists_on(result, spans) if may_be_shared(it) and it.role]
    for version in versions if candidates else ():
        version.load(spans)
    for merged in candidates:
        if any(versions[side].has(merged) for side in Side):
            continue
        base, own, other = (version.counterpart(merged) for version in versions)
        if own and other:
            old = base.texts if base and base.head in (own.head, other.head) else []
            texts = Versions(old, own.texts, other.texts)
            if additions := list(_at_shared_spots(merged, _authors(texts, merged.texts))):
                lines = tuple(it.document.line_at(it.start) for it in (merged, own, other))
                yield SharedList(file, merged, additions, lines)


def _widened(span: range) -> range:
    return range(max(span.start - _SLIDE, 0), span.stop + _SLIDE)


def _touches_any(spans: Sequence[range], span: range) -> bool:
    """The spans are in order."""
    at = bisect_left(spans, span.start, key=lambda it: it.stop)
    return at < len(spans) and touching(spans[at], span)


def _lines(document: Document, start: int, end: int) -> range:
    return range(document.line_at(start), document.line_at(end) + 1)


def _lists_on(document: Document, spans: Sequence[range]) -> Iterator[PositionalList]:
    return lists_in(document, lambda start, end: _touches_any(spans, _lines(document, start, end)))


class _Version:
    """The base or a side, in which the result's lists are looked up."""

    def __init__(self, document: Document, result: Document) -> None:
        self._document = document
        self.hunks = diff_texts(result.text, document.text)
        self._by_item: dict[bytes, list[PositionalList]] = defaultdict(list)
        self._by_head: dict[bytes, list[PositionalList]] = defaultdict(list)
        self._whole: set[tuple[bytes, ...]] = set()

    def load(self, spans: Sequence[range]) -> None:
        """Read the lists that stand for these lines of the result."""
        for found in _lists_on(self._document, [follow(self.hunks, it) for it in spans]):
            self._whole.add((found.head, *found.texts))
            self._by_head[found.head].append(found)
            for text in dict.fromkeys(found.texts):
                self._by_item[text].append(found)

    def has_lines(self, lines: range) -> bool:
        """Whether it has these lines of the result as they are."""
        return not any(overlapping(it.old, lines) for it in self.hunks[slice(*around(self.hunks, lines))])

    def has(self, merged: PositionalList) -> bool:
        return (merged.head, *merged.texts) in self._whole

    def counterpart(self, merged: PositionalList) -> PositionalList | None:
        """Of the lists at that place, one with the same head if there is any, and with the most items in common."""
        span = follow(self.hunks, _lines(merged.document, merged.start, merged.end))
        common = Counter(it for text in dict.fromkeys(merged.texts) for it in self._by_item.get(text, ()))
        near = (
            it
            for it in (*common, *self._by_head.get(merged.head, ()))
            if touching(span, _lines(self._document, it.start, it.end))
            and ((it.opener and it.opener == merged.opener) or it.role is merged.role)
        )
        return max(
            near,
            key=lambda it: (it.head == merged.head, common[it], it.opener == merged.opener),
            default=None,
        )


def _authors(versions: Versions[list[bytes]], merged: list[bytes]) -> dict[int, Side]:
    """By position in the result, the side that alone added the item. The merge may have reworded it."""
    places = {side: dict(matches(diff(versions[side], merged), len(versions[side]))) for side in Side}
    taken = {side: set(places[side].values()) for side in Side}
    strays = {merged[at]: at for at in range(len(merged)) if not any(at in it for it in taken.values())}
    authors = {}
    for side in Side:
        own = versions[side]
        added = set(_added(versions.base, own))
        for at in (at for at, text in enumerate(own) if text in added):
            if at not in places[side]:
                if text := _likest(own[at], strays):
                    authors[strays.pop(text)] = side
            elif places[side][at] not in taken[side.other]:
                authors[places[side][at]] = side
    return authors


def _added(base: list[bytes], own: list[bytes]) -> Iterator[bytes]:
    """A side's new items. Where it also changed old ones, the likest stand for those, or else the first."""
    for hunk in (it for it in diff(base, own) if len(it.new) > len(it.old)):
        new = [own[at] for at in hunk.new]
        for at in hunk.old:
            new.remove(_likest(base[at], new) or new[0])
        yield from new


def _likest(text: bytes, others: Collection[bytes]) -> bytes | None:
    if len(text) * sum(map(len, others)) > _COMPARED:
        return None
    begun = [it for it in others if it.startswith(text + b" ") or text.startswith(it + b" ")]  # `a`, `a int`
    return next(iter(begun or get_close_matches(text, others, n=1)), None)


def _at_shared_spots(merged: PositionalList, authors: dict[int, Side]) -> Iterator[Addition]:
    for is_new, run in groupby(range(len(merged.items)), authors.__contains__):
        additions = [Addition(authors[at], at) for at in run if is_new and merged.is_positional(at)]
        if len({it.side for it in additions}) == 2:
            yield from additions
