"""Read code by its brackets, with no grammar. It takes the text with its comments and strings blanked.

In `f(a: [1], b: 2)`, the file is a group that reads `f()`, and the one inside it reads `a: [], b: 2`. So a pattern
can match one level of the code, whatever is nested there.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from recuse.core.lazy import lazy
from recuse.syntax.definition_forms import Definition
from recuse.syntax.language import ParseError, error_at

COMMAS = rb"[^\s,][^,]*+"
ANNOTATIONS = rb"(?:@(?!interface\b)[\w.$]++(?:\(\))?+\s*+)*+"

_BRACKET = re.compile(rb"[(\[{)\]}]")
_CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}"}
_TYPE_ARGUMENTS = re.compile(rb"<[\w\s,.?$&()\[\]]*+>")


class Item(NamedTuple):
    """A statement, or an item of a list."""

    head: bytes  # its code, with all brackets empty
    start: int
    end: int
    groups: list[Group]  # what those brackets hold


@dataclass(eq=False)
class Group:
    """What stands between two brackets, or the whole file."""

    code: bytes  # of the whole file
    opener: bytes
    start: int
    end: int
    parent: Group | None = None
    inner: list[Group] = field(default_factory=list)

    @lazy
    def own(self) -> bytes:
        """Its code, with all brackets empty."""
        starts, ends = (
            [self.start, *(it.end for it in self.inner)],
            [*(it.start for it in self.inner), self.end],
        )
        return b"".join(self.code[start:end] for start, end in zip(starts, ends, strict=True))

    @property
    def before(self) -> bytes:
        """The line up to its opening bracket."""
        return self.code[max(self.start - 200, 0) : max(self.start - 1, 0)].rstrip().rpartition(b"\n")[2]

    def items(self, pattern: bytes) -> Iterator[Item]:
        """One for each match of the pattern in its own code."""
        cuts, shifts = (
            [],
            [self.start],
        )  # where its own code has an empty bracket, and what is left out until then
        for it in self.inner:
            cuts.append(it.start - shifts[-1])
            shifts.append(shifts[-1] + it.end - it.start)
        for match in re.finditer(pattern, self.own):
            head, start = match[0].rstrip(), match.start()
            first, stop = bisect_right(cuts, start), bisect_left(cuts, start + len(head))
            yield Item(head, start + shifts[first], start + len(head) + shifts[stop], self.inner[first:stop])


def _read(code: bytes) -> list[Group] | ParseError:
    groups = [Group(code, b"", 0, len(code))]
    around = groups[:]
    for it in _BRACKET.finditer(code):
        if it[0] in _CLOSERS:
            groups.append(Group(code, it[0], it.end(), 0, around[-1]))
            around[-1].inner.append(groups[-1])
            around.append(groups[-1])
        elif it[0] == _CLOSERS.get(around[-1].opener):
            around.pop().end = it.start()
        else:
            return error_at(code, it.start(), f"a `{it[0].decode()}` has no bracket to close")
    last = around[-1]
    return (
        error_at(code, last.start - 1, f"a `{last.opener.decode()}` is never closed")
        if last.parent
        else groups
    )


def groups_in(code: bytes) -> list[Group]:
    """The file's group and then all others, each before those inside it. Empty if the brackets do not pair."""
    return [] if isinstance(found := _read(code), ParseError) else found


def unpaired_bracket(code: bytes) -> ParseError | None:
    return found if isinstance(found := _read(code), ParseError) else None


def without_type_arguments(head: bytes) -> bytes:
    """`Map a` for `Map<K, List<V>> a`."""
    for _ in range(8):
        head = _TYPE_ARGUMENTS.sub(b" ", head)
    return head


def repeated(text: bytes, group: Group, items: bytes, pattern: bytes, noun: str) -> list[Definition]:
    """The items of the group whose name another has too. The name is the pattern's group, less any quotes."""
    named: dict[bytes, list[Item]] = {}
    for item in group.items(items):
        if found := re.match(pattern, item.head):
            is_string = found[1].startswith(b"?")
            name = text[item.start : item.start + found.end(1)].replace(b"'", b'"') if is_string else found[1]
            named.setdefault(name, []).append(item)
    return [
        Definition((b"%d" % group.start, noun.encode(), name), name.strip(b'"'), noun, it.start, it.end)
        for name, alike in named.items()
        if len(alike) > 1
        for it in alike
    ]


def interpolating(*quotes: bytes, plain: bytes) -> bytes:
    """A pattern for strings that may hold `${code}`, with strings in that again, and for the `plain` ones."""

    def level(quotes: tuple[bytes, ...], inner: bytes) -> bytes:
        code = rb"""\$\{(?:%b|[^{}'"]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}""" % inner
        kinds = (
            rb"%b(?:%b|\\[\s\S]|(?!%b|\$\{)%b)*+%b" % (it, code, it, rb"[\s\S]" if len(it) > 1 else b".", it)
            for it in quotes
        )
        return b"|".join([plain, *kinds])

    short = tuple(it for it in quotes if len(it) == 1)
    return level(quotes, level(short, level(short, plain)))
