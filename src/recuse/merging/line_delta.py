"""A change as the lines that it adds and removes, wherever they are: the same after a rebase or a pick."""

from recuse.core.tree_entry import Entry
from recuse.merging.documents import DocumentCache
from recuse.syntax.tokens import has_word

LineDelta = dict[bytes, int]
"""How many more times each line is there, without its indentation. Never 0."""


def line_delta(documents: DocumentCache, old: Entry | None, new: Entry | None) -> LineDelta:
    """The lines that `new` gained and lost, such as `{b"limit = 10": -1, b"limit = 500": 1}`.

    Lines of mere punctuation do not count.
    """
    if old == new:
        return {}
    before, after = documents.differing_lines(old, new)
    differing = {line for line, _ in before.items() ^ after.items()}
    return {line: after[line] - before[line] for line in sorted(differing) if has_word(line)}


def shared(change: LineDelta, other: LineDelta) -> LineDelta:
    """The part of a change that the other makes too."""
    return {line: count for line, count in change.items() if count * other.get(line, 0) > 0}


def inverse(change: LineDelta) -> LineDelta:
    return {line: -count for line, count in change.items()}
