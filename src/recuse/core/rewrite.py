"""A rewrite that can be applied to a text, such as `lookup($1)` to `lookup($1, 0)`.

Code is matched token by token, however it is spaced. `$1`, `$2` and so on each stand for one argument.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise, takewhile
from typing import NamedTuple

_LETTER = rb"[\w$\x80-\xff]"
_QUOTED = rb""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_NESTED = rb"""[(\[{](?:[^()\[\]{}"']++|%b|""" % _QUOTED * 6 + rb"(?!)" + rb")*+[)\]}]" * 6
_ARGUMENT = rb"""(?:\s*+(?:[^\s,;#/()\[\]{}"']++|/(?![/*])|%b|%b))++""" % (_QUOTED, _NESTED)
_HOLE = re.compile(rb"(\$\d)(?!\w)")

DOTS = (b".", b"->", b"::")
TOKEN = re.compile(_LETTER + rb"+|[=!]==?|[-+*/%&|^<>:]=|\+\+|--|&&|\|\||[-=]>|::|\S")


class Splice(NamedTuple):
    """`text` takes the place of the bytes from `start` to `end`, which are on one line."""

    start: int
    end: int
    text: bytes


def spliced(text: bytes, splices: Iterable[Splice], offset: int = 0) -> bytes:
    """The text with the splices made. `offset` is where it starts in its file."""
    pieces: list[bytes] = []
    at = 0
    for start, end, new in sorted(splices):
        pieces += text[at : start - offset], new
        at = end - offset
    return b"".join([*pieces, text[at:]])


def take(taken: set[int], splices: Iterable[Splice]) -> bool:
    """Add the offsets that the splices change to those taken. False, and nothing is added, if one is taken."""
    covered = {at for start, end, _ in splices for at in range(start, max(end, start + 1))}
    if is_free := taken.isdisjoint(covered):
        taken |= covered
    return is_free


class Rewrite(NamedTuple):
    old: bytes
    new: bytes

    def __str__(self) -> str:
        return "`{}` to `{}`".format(*(it.decode(errors="replace") for it in self))

    @property
    def mistake(self) -> str:
        """Why it cannot be applied, or else ""."""
        holes, kept = _HOLE.findall(self.old), _HOLE.findall(self.new)
        if b"\n" in self.old + self.new:
            return "`old` and `new` must each be one line"
        if not re.search(_LETTER, _HOLE.sub(b"", self.old)):
            return "`old` holds no name, so it would match all over. Add the name that it belongs to"
        if TOKEN.findall(self.old) == TOKEN.findall(self.new):
            return "`old` and `new` are the same code"
        if len(set(holes)) < len(holes) or kept != [hole for hole in holes if hole in kept]:
            return "Each of $1, $2... must be once in `old`, and in `new` at most once and in the same order"
        if len(re.findall(rb"[(\[{,]\s*\$\d\s*(?=[)\]},])", self.old)) < len(holes):
            return "Each of $1, $2... stands for a whole argument, as in `f($1, $2)`"
        return ""

    @property
    def is_of_arguments(self) -> bool:
        """Whether both forms are calls of one name."""
        return all(b"(" in form for form in self) and len({form.partition(b"(")[0] for form in self}) == 1

    def find(self, text: bytes) -> Iterator[tuple[int, list[Splice]]]:
        """The start of each use of the old form, with what turns it into the new one."""
        pattern, replacements = _compiled(self)
        for match in _matches(pattern, text):
            if not self._is_done(match):
                yield match.start(), [_splice(match, n, new) for n, new in enumerate(replacements, 1)]

    def _is_done(self, match: re.Match[bytes]) -> bool:
        """Whether the match is a part of the new form, as `size` is of `(int) size`."""
        if len(self.new) <= len(self.old):
            return False
        around = max(match.start() - 2 * len(self.new), 0), match.end() + 2 * len(self.new)
        done = _compiled(Rewrite(self.new, self.new))[0].finditer(match.string, *around)
        return any(it.start() <= match.start() and match.end() <= it.end() for it in done)


def _matches(pattern: re.Pattern[bytes], text: bytes) -> Iterator[re.Match[bytes]]:
    """Those inside another's argument too. One that starts with a name is no member, and no part of a word."""
    at = 0
    while match := pattern.search(text, at):
        at = match.start() + 1
        before = text[max(match.start() - 40, 0) : match.start()]
        is_member = before.rstrip(b" \t").endswith(DOTS) or re.search(rb"[\w)]\.\n\s*\Z", before)
        if not re.match(_LETTER, match[0]) or not (
            re.match(_LETTER, before[-1:]) or (is_member and not before.endswith(b"..."))
        ):
            yield match


def _splice(match: re.Match[bytes], group: int, text: bytes) -> Splice:
    start, end = match.span(group)
    ends_line = match.string[end : end + 1] in b"\r\n"
    return Splice(start, end, text.rstrip() if ends_line else text)


@cache
def _compiled(rewrite: Rewrite) -> tuple[re.Pattern[bytes], list[bytes]]:
    """A pattern with a group for each run of tokens that changes, and the new text of each."""
    kept = _HOLE.findall(rewrite.new)
    cuts = [
        (0, 0),
        *(it.span() for it in _HOLE.finditer(rewrite.old) if it[0] in kept),
        (len(rewrite.old), 0),
    ]
    olds = [rewrite.old[before[1] : after[0]] for before, after in pairwise(cuts)]
    patterns, replacements = [], []
    for old, new in zip(olds, _HOLE.split(rewrite.new)[::2], strict=True):
        a, found = TOKEN.findall(old), list(TOKEN.finditer(new))
        b = [it[0] for it in found]
        head = _shared_start(a, b)
        tail = _shared_start(a[head:][::-1], b[head:][::-1])
        if a == b:
            patterns.append(_sequence(a))
            continue
        changed = rb"[ \t]*".join(map(_token, a[head : len(a) - tail]))
        before, after = bool(head or patterns), bool(tail) or len(patterns) + 1 < len(olds)
        group = b"(%b%b%b)" % (rb"[ \t]*" * before, changed, rb"[ \t]*" * after)
        patterns.append(_sequence(a[:head]) + group + _sequence(a[len(a) - tail :]))
        replacements.append(
            new[found[head - 1].end() if head else 0 : found[-tail].start() if tail else None]
        )
    return re.compile(_ARGUMENT.join(patterns).removeprefix(rb"\s*")), replacements


def _shared_start(a: list[bytes], b: list[bytes]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(a, b, strict=False))))


def _sequence(tokens: list[bytes]) -> bytes:
    """A list may end in a comma."""
    return b"".join(rb"(?:\s*,)?" * (it == b")") + rb"\s*" + _token(it) for it in tokens)


def _token(token: bytes) -> bytes:
    if _HOLE.fullmatch(token):
        return rb"(?![^,)\n]*\n)" + _ARGUMENT
    return re.escape(token) + (b"(?!%b)" % _LETTER if re.match(_LETTER, token) else b"")
