"""A result with answers assumed for its open conflicts, so that the rest of their files can be read."""

import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from recuse.core.conflicts import paths_of
from recuse.core.sides import Side
from recuse.core.tree_entry import Entry
from recuse.merging.result import MergeResult
from recuse.syntax.diff import Hunk
from recuse.syntax.document import split_lines

_WHOLE_FILE = [Hunk(range(sys.maxsize), range(sys.maxsize))]


def answered(merge: MergeResult, side: Side) -> MergeResult:
    """The result if each open conflict took this side's version."""
    if merge.conflicts and side not in merge.with_answers:
        merge.with_answers[side] = _with_side(merge, side)
    return merge.with_answers.get(side, merge)


def _with_side(merge: MergeResult, side: Side) -> MergeResult:
    texts: dict[str, dict[bytes, bytes]] = defaultdict(dict)
    files: dict[str, Entry | None] = {}
    for conflict in merge.conflicts:
        answer = conflict.take(side)
        files |= answer.entries
        if conflict.region:
            texts[conflict.path][conflict.marked] = answer.text
    filled = {path: with_answers(merge.result.read(path) or b"", answers) for path, answers in texts.items()}
    entries = {path: merge.result.entry_for(path, text) for path, (text, _) in filled.items()}
    assumed = {path: hunks for path, (_, hunks) in filled.items()} | dict.fromkeys(files, _WHOLE_FILE)
    still_open = paths_of(each for each in merge.conflicts if not each.region and not each.entries)
    return MergeResult(merge.inputs, merge.result.changed({**entries, **files}), still_open, assumed=assumed)


def with_answers(marked: bytes, answers: Mapping[bytes, bytes]) -> tuple[bytes, list[Hunk]]:
    """The text with each region replaced by its answer, and the hunks from the marked lines to the new ones."""
    pieces, hunks, old, new = [], [], 0, 0
    for piece in _cut(marked, answers):
        pieces.append(answers.get(piece, piece))
        before = range(old, old := old + len(split_lines(piece)))
        after = range(new, new := new + len(split_lines(pieces[-1])))
        if piece in answers:
            hunks.append(Hunk(before, after))
    return b"".join(pieces), hunks


def _cut(text: bytes, regions: Collection[bytes]) -> Iterator[bytes]:
    """The regions in the text, and what is around them. Of two that overlap, the earlier counts, or the longer."""
    found = []
    for region in regions:
        at = -1
        while (at := text.find(region, at + 1)) >= 0:
            found.append((at, at + len(region)))
    reach = 0
    for start, end in sorted(found, key=lambda it: (it[0], -it[1])):
        if reach <= start:
            yield from (text[reach:start], text[start:end])
            reach = end
    yield text[reach:]
