"""Lines compared without their white space."""

from collections import Counter
from collections.abc import Iterable
from typing import AnyStr

from recuse.core.findings import fingerprint
from recuse.syntax.tokens import has_word

_WHITESPACE = b" \t\n\r\v\f"


def without_whitespace(text: AnyStr) -> AnyStr:
    return text.translate(None, _WHITESPACE) if isinstance(text, bytes) else "".join(text.split())


def name_of(line: bytes) -> str:
    """The line's id in stored runs and in commit messages. How it is made must never change."""
    return fingerprint(without_whitespace(line))


def tally(lines: Iterable[bytes]) -> Counter[bytes]:
    """Count lines without their white space. Those of mere punctuation count only if there are no others."""
    kept = list(filter(None, map(without_whitespace, lines)))
    return Counter(list(filter(has_word, kept)) or kept)
