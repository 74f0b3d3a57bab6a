"""A change as the lines that it adds and removes, wherever they are: the same after a rebase or a pick."""

from recuse.core.entries import Entry
from recuse.merge.documents import DocumentCache
from recuse.syntax.tokens import has_word

Tally = dict[bytes, int]
"""How many more times each line is there, without its indentation. Never 0."""


def tally(documents: DocumentCache, old: Entry | None, new: Entry | None) -> Tally:
    """Lines of mere punctuation do not count."""
    if old == new:
        return {}
    before, after = documents.differing_lines(old, new)
    differing = {line for line, _ in before.items() ^ after.items()}
    return {line: after[line] - before[line] for line in sorted(differing) if has_word(line)}


def shared(change: Tally, other: Tally) -> Tally:
    """The part of a change that the other makes too."""
    return {line: count for line, count in change.items() if count * other.get(line, 0) > 0}


def inverse(change: Tally) -> Tally:
    return {line: -count for line, count in change.items()}
