"""Run the ledger on four texts, with no repository."""

from recuse.core.sides import Versions
from recuse.ledger.chunks import chunks
from recuse.ledger.compare import build_account
from recuse.syntax.document import Document
from recuse.syntax.languages import language_of


def outcomes(path, base, ours, theirs, result):
    """What became of the edits, as a set of pairs of a side and an outcome. Kept ones are left out."""
    *versions, merged = (Document(text.encode(), language_of(path)) for text in (base, ours, theirs, result))
    found = build_account(path, Versions(*versions), merged, chunks(Versions(*versions), merged))
    return {(item.side.value, item.outcome.value) for item in found.items if item.outcome != "kept"}


def edit(text, *changes):
    """The text with the first copy of each `old` replaced by the `new` that follows it."""
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text, old
        text = text.replace(old, new, 1)
    return text
