"""The ways in which two sides' edits to the same tokens can stand together.

base `f(a)`, own `f(a, b)`, other `g(a, c)`:   `g(a, b, c)`, `g(a, c, b)`, `f(a, b, c)`, `g(a, b)`, ...
"""

from collections.abc import Iterator
from itertools import chain, islice, product

from recuse.syntax.diff import Hunk, diff, overlapping
from recuse.syntax.tokens import MARKS, has_word

Tokens = list[bytes]

_WAYS = 64
_BINDINGS = (({b"||", b"or"}, {b"&&", b"and"}), ({b"and", b"or"}, {b"not"}))
_SEPARATORS = (b",", b"&&", b"||", b"|", b"and", b"or")


def combinations(base: Tokens, own: Tokens, other: Tokens) -> list[Tokens]:
    """The own side's tokens with any of the other's edits that do not collide with them. The fullest comes first.

    Where both inserted at several points, one side goes first at all of them, as columns and values must.
    Of two orders of the same tokens, the one counts that leaves each argument in its own call.
    """
    wanted = _arguments(own) | _arguments(other)
    ways = [(way, tuple(sorted(way)), len(_arguments(way) - wanted)) for way in _ways(base, own, other)]
    fewest = {key: strays for _, key, strays in sorted(ways, key=lambda it: -it[2])}
    return [way for way, key, strays in ways if strays == fewest[key]]


def _ways(base: Tokens, own: Tokens, other: Tokens) -> Iterator[Tokens]:
    ours, theirs = _edits(base, own), _edits(base, other)
    if _binds_otherwise(_inserted(ours, own), _inserted(theirs, other)):
        yield own
        return
    for is_own_first in (True, False):
        slots = {_span(hunk): [own[hunk.new.start : hunk.new.stop]] for hunk in ours}
        for hunk in theirs:
            added = other[hunk.new.start : hunk.new.stop]
            if _span(hunk) in slots:
                (written,) = slots[_span(hunk)]
                joined = [] if hunk.old else _joined(written, added, is_own_first)
                slots[_span(hunk)] = [*joined, written]
            elif not any(overlapping(hunk.old, each.old) for each in ours):
                slots[_span(hunk)] = [added, base[hunk.old.start : hunk.old.stop]]
        parts, at = [], 0
        for (start, stop), ways in sorted(slots.items()):
            parts += [[base[at:start]], ways]
            at = stop
        for way in islice(product(*parts, [base[at:]]), _WAYS):
            yield list(chain(*way))


def _edits(base: Tokens, side: Tokens) -> list[Hunk]:
    """A diff in which a new call gets its own `)`. In `g(h(a))`, made from `g(a)`, that is the first of the two."""
    hunks = diff(base, side)
    added = {at for hunk in hunks if not hunk.old for at in hunk.new}
    callees = list(_callees(side))
    for n, hunk in enumerate(hunks):
        old, new = hunk.old.start - 1, hunk.new.start - 1
        is_apart = old >= (hunks[n - 1].old.stop + 1 if n else 0)
        if is_apart and not hunk.old and base[old] == side[hunk.new[-1]] == b")" and callees[new] in added:
            hunks[n] = Hunk(range(old, old), range(new, hunk.new.stop - 1))
    return hunks


def _callees(tokens: Tokens) -> Iterator[int]:
    """For each token, the index of the one before the parenthesis around it, or that it closes. Else -1."""
    stack = [-1]
    for at, text in enumerate(tokens):
        yield stack[-1]
        if text == b"(":
            stack.append(at - 1)
        elif text == b")" and len(stack) > 1:
            stack.pop()


def _arguments(tokens: Tokens) -> set[tuple[bytes, bytes]]:
    """Each word in parentheses, with the name that is called."""
    pairs = zip(_callees(tokens), tokens, strict=True)
    return {(tokens[callee], text) for callee, text in pairs if callee >= 0 and has_word(text)}


def _inserted(hunks: list[Hunk], tokens: Tokens) -> set[bytes]:
    return {tokens[at].lstrip(MARKS) for hunk in hunks for at in hunk.new}


def _binds_otherwise(own: set[bytes], other: set[bytes]) -> bool:
    """Whether the sides added logical operators that bind differently, so that no plain join means both."""
    return any(a & loose and b & tight for a, b in ((own, other), (other, own)) for loose, tight in _BINDINGS)


def _span(hunk: Hunk) -> tuple[int, int]:
    return hunk.old.start, hunk.old.stop


def _joined(own: Tokens, other: Tokens, is_own_first: bool) -> list[Tokens]:
    """Two insertions at one point, as one: in a row, and with the start and the end that they share only once."""
    first, second = (own, other) if is_own_first else (other, own)
    head = _common(own, other)
    tail = _common(own[head:][::-1], other[head:][::-1])
    a, b = first[head : len(first) - tail], second[head : len(second) - tail]
    rest = a or b
    is_one_more_item = rest and not {rest[0].lstrip(MARKS), rest[-1].lstrip(MARKS)}.isdisjoint(_SEPARATORS)
    is_shared = (a and b) or is_one_more_item
    shared = [[*first[:head], *a, *b, *first[len(first) - tail :]]] if is_shared and (head or tail) else []
    return [first + second, *shared, *_interleaved(first, second)] if own != other else []


def _interleaved(first: Tokens, second: Tokens) -> Iterator[Tokens]:
    """The second insertion between two items of the first."""
    for at in (at for at in range(1, len(first) - 1) if first[at] == b","):
        yield [*first[:at], b",", *second, b",", *first[at:]]


def _common(a: Tokens, b: Tokens) -> int:
    """How many tokens both start with."""
    return next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
