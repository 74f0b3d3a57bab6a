"""The rewrites that one change of tokens may be a case of.

`server.port` that became `state->port` gives that, and `server.` to `state->`.
`get(key)` that became `get(key, 0)` gives `get($1)` to `get($1, 0)`.
"""

import re
from collections.abc import Iterator
from itertools import accumulate

from recuse.core.rewrite import DOTS, Rewrite
from recuse.merging.align import NAME
from recuse.merging.token_changes import LINE_BREAK, ChangedLines
from recuse.syntax.diff import Hunk
from recuse.syntax.tokens import CLOSERS, OPENERS

_TOKENS = 8  # that one rewrite takes or gives
_PARAMETER = re.compile(rb"\w+(?:[ *&]+|:|\[\])[A-Za-z_]")  # a name and a type, so no argument


def rewrites_in(block: ChangedLines, hunk: Hunk) -> Iterator[Rewrite]:
    """What one change of tokens may be a case of."""
    a, b = block.old, block.new
    old, new = a[hunk.old.start : hunk.old.stop], b[hunk.new.start : hunk.new.stop]
    if max(len(old), len(new)) > _TOKENS or LINE_BREAK in old or LINE_BREAK in new:
        return
    before, after = a[max(hunk.old.start - 2, 0) : hunk.old.start], a[hunk.old.stop : hunk.old.stop + 2]
    is_only_item = not (old and new) and before[-1:] == [b"("] and after[:1] == [b")"]
    if is_only_item or b"," in (*old[:1], *old[-1:], *new[:1], *new[-1:]):
        yield from _of_call(_call_around(a, hunk.old.start), _call_around(b, hunk.new.start))
    elif _is_balanced(old) and _is_balanced(new):
        for left, right in _contexts(before, old, after):
            if all(any(map(NAME.match, [*left, *each, *right])) for each in (old, new)):
                yield Rewrite(_text([*left, *old, *right]), _text([*left, *new, *right]))


def _contexts(
    before: list[bytes], old: list[bytes], after: list[bytes]
) -> Iterator[tuple[list[bytes], list[bytes]]]:
    """The tokens around a change that belong to its rewrite: the dots that join it, then with their names too."""
    left = before[-1:] if before[-1:] and before[-1] in DOTS else []
    right = after[:1] if after[:1] and after[0] in DOTS else []
    if any(map(NAME.match, old)):
        yield left, right
        if (right or old[-1] in DOTS) and NAME.match(b"".join(after[len(right) :][:1])):
            yield left, after[: len(right) + 1]
    elif before and NAME.match(before[-1]) and old:
        yield before if before[0] in DOTS else before[-1:], []


def _call_around(tokens: list[bytes], at: int) -> tuple[list[bytes], list[list[bytes]]] | None:
    """The name of the call among whose arguments the position is, with its dot, and those arguments."""
    depth = 0
    while depth >= 0 and (at := at - 1) > 0:
        depth += (tokens[at] in CLOSERS) - (tokens[at] in OPENERS)
    if depth >= 0 or tokens[at] != b"(" or not NAME.match(tokens[at - 1]):
        return None
    name = tokens[at - 2 : at] if at > 1 and tokens[at - 2] in DOTS else tokens[at - 1 : at]
    arguments: list[list[bytes]] = [[]]
    for token in tokens[at + 1 :]:
        depth += (token in OPENERS) - (token in CLOSERS)
        if depth < -1:
            return name, list(filter(None, arguments))
        if token == b"," and depth == -1:
            arguments.append([])
        elif token != LINE_BREAK:
            arguments[-1].append(token)
    return None


def _of_call(*calls: tuple[list[bytes], list[list[bytes]]] | None) -> Iterator[Rewrite]:
    """The rewrite between two calls, if one has all the arguments of the other."""
    old, new = calls
    if not old or not new or old[0] != new[0] or len(old[1]) == len(new[1]):
        return
    fewer, more = sorted((old[1], new[1]), key=len)
    holes = [b"$%d" % (n + 1) for n in range(len(fewer))]
    pending, written = list(zip(fewer, holes, strict=True)), []
    for argument in more:
        written.append(pending.pop(0)[1] if pending and pending[0][0] == argument else _text(argument))
    if not pending and len(holes) <= _TOKENS and not any(map(_PARAMETER.match, written)):
        short, long = (b"%b(%b)" % (_text(old[0]), b", ".join(each)) for each in (holes, written))
        yield Rewrite(short, long) if fewer is old[1] else Rewrite(long, short)


def _is_balanced(tokens: list[bytes]) -> bool:
    depths = list(accumulate((it in OPENERS) - (it in CLOSERS) for it in tokens))
    is_code = {b'"', b"'", b"`", b"/", b"#", b";"}.isdisjoint(tokens)
    return is_code and not any(depths[-1:]) and min(depths, default=0) >= 0


def _text(tokens: list[bytes]) -> bytes:
    """Spaced as most code is."""
    return re.sub(rb"(?<![\w,]) | (?![\w$])(?<!, )", b"", b" ".join(tokens))
