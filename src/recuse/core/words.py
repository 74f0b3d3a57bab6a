"""Counts and lists in messages."""

from collections.abc import Sequence

_IN_A_SENTENCE = 3
_IN_A_LIST = 10


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def at_most(limit: int, lines: Sequence[str], rest: str = "and {} more") -> list[str]:
    """The first lines, and one more that counts any others."""
    if len(lines) <= limit:
        return list(lines)
    return [*lines[:limit], rest.format(f"{len(lines) - limit:,}")]


def some(names: Sequence[str]) -> str:
    """As in "a, b, c and 4 more"."""
    shown = at_most(_IN_A_SENTENCE, names)
    return " ".join([", ".join(shown[:_IN_A_SENTENCE]), *shown[_IN_A_SENTENCE:]])


def listed(names: Sequence[str]) -> str:
    """The same, each on a line of its own."""
    return "".join(f"\n  {name}" for name in at_most(_IN_A_LIST, names))


def clipped(text: str, length: int, mark: str = "...") -> str:
    return text if len(text) <= length else text[:length] + mark
