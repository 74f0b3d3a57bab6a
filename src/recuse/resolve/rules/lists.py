"""Both sides changed the items of one list: imported names, arguments, keys, or the members of an empty body."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from tree_sitter import Node

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side, Versions
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.syntax import order
from recuse.syntax.parents import Parents
from recuse.syntax.token_runs import TokenRun
from recuse.syntax.tokens import CLOSERS, OPENERS

_LIMIT = 2000  # tokens
_DEPTH = 6  # nodes between the first token in which the sides differ, and their list
_PUNCTUATION = OPENERS | CLOSERS | {b",", b";"}
_WITHOUT_COMMAS = re.compile(r"declaration_list|body|block|interface|compound")

Key = tuple[bytes, ...]
"""The tokens of an item, without punctuation."""


class ItemList(NamedTuple):
    """`head`, the items with the `gaps` between them, and `tail` are the lines of a region."""

    head: bytes
    items: dict[Key, bytes]
    gaps: list[bytes]
    tail: bytes
    frame: tuple[Key, Key]  # the tokens of the head and of the tail
    separator: bytes
    is_set: bool  # of imported names, say


def merged_lists(region: ConflictRegion) -> Iterator[Resolution]:
    runs = region.runs
    if not all(0 < len(run.tokens) <= _LIMIT for run in runs):
        return
    pairs = zip(runs.ours.texts, runs.theirs.texts, strict=False)
    same = next((at for at, (a, b) in enumerate(pairs) if a != b), _LIMIT)
    own, others = (list(_lists_around(runs[side], region.spans[side], same)) for side in Side)
    own, others = own + _emptied(runs.ours, others), others + _emptied(runs.theirs, own)
    for ours in own:
        theirs = next((it for it in others if it.frame == ours.frame), None)
        base = _base_items(runs.base, ours, theirs) if theirs else None
        if theirs is None or base is None:
            continue
        keys = Versions(base, list(ours.items), list(theirs.items))
        if (ours.is_set or not (ours.items and theirs.items) or _add_at_one_point(keys)) and (
            merged := _merged(keys, ours.is_set)
        ):
            model = max(ours, theirs, key=lambda it: (it.head.count(b"\n"), len(it.items)))
            text = _laid_out([(ours.items | theirs.items | model.items)[key] for key in merged], model)
            yield Resolution(
                "both-added",
                "Both sides changed one list, and this has the items of both.",
                text,
                reliable=True,
            )
        return


def _emptied(run: TokenRun, others: list[ItemList]) -> list[ItemList]:
    """Those of the other side's lists of which these lines have only the frame."""
    whole = _key(run, 0, len(run.document.text))
    return [it._replace(head=b"", items={}) for it in others if it.frame[0] + it.frame[1] == whole]


def _base_items(base: TokenRun, ours: ItemList, theirs: ItemList) -> list[Key] | None:
    """The base's list, if it has the same frame and only items that a side kept. It may lack the brackets."""
    (head, tail), rest = ours.frame, _key(base, 0, len(base.document.text))
    if rest[: len(head)] != head or rest[max(len(rest) - len(tail), len(head)) :] != tail:
        return None
    rest, found = rest[len(head) : len(rest) - len(tail)], []
    known = sorted({*ours.items, *theirs.items}, key=len, reverse=True)
    while rest:
        if key := next((it for it in known if rest[: len(it)] == it), None):
            found.append(key)
        elif not ours.is_set and rest != (b"pass",):
            return None
        rest = rest[len(key) if key else 1 :]
    return found


def _add_at_one_point(keys: Versions[list[Key]]) -> bool:
    """Whether each kept all items, and both put new ones after the same one. Other edits merge by tokens."""
    ours, theirs = (
        {before for before, key in pairwise([(), *keys[side]]) if key not in keys.base} for side in Side
    )
    return bool(ours & theirs) and all(set(keys.base) <= set(keys[side]) for side in Side)


def _merged(keys: Versions[list[Key]], may_sort: bool) -> list[Key]:
    """Unless all three are sorted, an item of theirs goes after the one that it follows there, and our new ones."""
    removed = {key for side in Side for key in keys.base if key not in keys[side]}
    merged = [key for key in keys.ours if key not in removed]
    for before, key in pairwise([(), *keys.theirs]):
        if key not in merged and key not in removed:
            at = merged.index(before) + 1 if before in merged else len(merged) if before else 0
            while at < len(merged) and merged[at] not in keys.theirs:
                at += 1
            merged.insert(at, key)
    for by in (lambda key: b" ".join(key).lower(), b" ".join) if may_sort else ():
        if all(each == sorted(each, key=by) for each in keys):
            return sorted(merged, key=by)
    return merged


def _laid_out(items: list[bytes], model: ItemList) -> bytes:
    indent = model.head.rpartition(b"\n")[2]
    space = b"\n" * (1 + (not model.separator and b"\n" in items[0])) + indent if indent.isspace() else b" "
    gap = min(model.gaps, key=len, default=model.separator + space)
    gaps = [*model.gaps, *[gap] * len(items)][: len(items) - 1]
    return model.head + b"".join(item + after for item, after in zip(items, [*gaps, model.tail], strict=True))


def _lists_around(run: TokenRun, span: range, token: int) -> Iterator[ItemList]:
    """The lists that a token is in or ends, innermost first."""
    node = run.document.node_at(run.tokens[min(token, len(run.tokens) - 1)].start)
    for container in islice(_ancestors(run.document.parents, node), _DEPTH):
        if found := _list_in(run, span, container):
            yield found


def _ancestors(parents: Parents, node: Node | None) -> Iterator[Node]:
    while node and (node := parents.of(node)) and parents.of(node):
        yield node


@lru_cache(4 * _DEPTH)  # a long list is around many regions in a row
def _contents(container: Node) -> tuple[list[Node], Node | None]:
    """Its named children, and its opening bracket."""
    opener = next((it for it in container.children if it.type.encode() in OPENERS), None)
    return container.named_children, opener


def _list_in(run: TokenRun, span: range, container: Node) -> ItemList | None:
    document, roles = run.document, run.document.language.roles
    start, end = document.starts[span.start], document.starts[span.stop]
    children, opener = _contents(container)
    before = bisect_left(children, start, key=lambda it: it.start_byte)
    nodes = children[before : bisect_right(children, end, key=lambda it: it.end_byte)]
    names = [it for it in nodes if order.freedom(document, it) == order.IMPORT]
    is_tag = container.type in roles.markup
    nodes = [it for it in nodes if order.is_keyed(document, it)] if is_tag else nodes
    is_enclosed = opener is not None or container.type in roles.blocks
    nodes = [it for it in nodes if not opener or opener.start_byte < it.start_byte]
    extents = _extents(run, nodes if is_enclosed or is_tag else names)
    if not extents:
        return None
    items = {_key(run, *extent): document.text[slice(*extent)] for extent in extents}
    gaps = [document.text[a[1] : b[0]] for a, b in pairwise(extents)]
    first, last = extents[0][0], extents[-1][1]
    if len(items) < len(extents) or () in items or any(gap.strip() not in (b"", b",", b";") for gap in gaps):
        return None
    mark = document.text[last : last + 1]
    has_no_commas = is_tag or container.type in roles.without_commas or _WITHOUT_COMMAS.search(container.type)
    separator = mark if mark in (b",", b";") and is_enclosed else b"" if has_no_commas else b","
    frame = _key(run, start, first), _key(run, last, end)
    head, tail = document.text[start:first], document.text[last:end]
    return ItemList(
        head, items, gaps, tail, frame, separator, bool(names) or order.is_set(document, container)
    )


def _extents(run: TokenRun, nodes: list[Node]) -> list[tuple[int, int]]:
    """The bytes of each item, with the comments and attributes above it. None at all if one stands elsewhere."""
    document, start = run.document, None
    extents = []
    for node in nodes:
        start = node.start_byte if start is None else start
        if order.freedom(document, node) != order.COMMENT:
            extents.append((start, node.end_byte))
            start = None
        elif document.first_offset(document.line_at(node.start_byte)) != node.start_byte:
            return []
    return extents if start is None else []


def _key(run: TokenRun, start: int, end: int) -> Key:
    return tuple(it.text for it in run.tokens if start <= it.start < end and it.text not in _PUNCTUATION)
