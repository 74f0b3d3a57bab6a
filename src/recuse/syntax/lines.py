"""Lines compared without their white space."""

from collections import Counter
from collections.abc import Iterable

from recuse.syntax.tokens import is_wordy


def squeezed(line: bytes) -> bytes:
    return b"".join(line.split())


def tally(lines: Iterable[bytes]) -> Counter[bytes]:
    """Lines of mere punctuation count only where there are no others."""
    kept = list(filter(None, map(squeezed, lines)))
    return Counter(list(filter(is_wordy, kept)) or kept)
