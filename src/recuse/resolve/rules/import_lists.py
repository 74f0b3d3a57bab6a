"""Both sides changed the names in one import or export list."""

from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from tree_sitter import Node

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side, Versions
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.syntax.document import Document
from recuse.syntax.indentation import indent_of
from recuse.syntax.order import is_listed_name, may_list_names
from recuse.syntax.token_runs import TokenRun
from recuse.syntax.tokens import COMMENT


class NameList(NamedTuple):
    head: bytes
    names: list[bytes]
    gaps: list[bytes]  # between the names
    tail: bytes
    frame: list[bytes]  # the tokens around the names


def name_lists(region: ConflictRegion) -> Iterator[Resolution]:
    found = list(filter(None, takewhile(bool, map(_name_list, region.runs, region.spans))))
    if len(found) < 3 or not found[0].frame == found[1].frame == found[2].frame:
        return
    lists = Versions(*found)
    if names := _merged(lists.map(lambda each: each.names)):
        model = max(lists.ours, lists.theirs, key=lambda each: (each.head.count(b"\n"), len(each.names)))
        reason = "Both sides changed a list of names, whose order is free."
        yield Resolution("both-added", reason, _laid_out(names, model), reliable=True)


def _merged(lists: Versions[list[bytes]]) -> list[bytes]:
    """The merged list. Unless all three are sorted, a name of theirs goes after the one that it follows there."""
    removed = {name for side in Side for name in lists.base if name not in lists[side]}
    names = [name for name in lists.ours if name not in removed]
    for before, name in pairwise([b"", *lists.theirs]):
        if name in names or name in removed:
            continue
        if before in names:
            names.insert(names.index(before) + 1, name)
        else:
            names.insert(len(names) if before else 0, name)
    for key in (bytes.lower, None):
        if all(each == sorted(each, key=key) for each in lists):
            return sorted(names, key=key)
    return names


def _laid_out(names: list[bytes], model: NameList) -> bytes:
    gap = min(model.gaps, key=len, default=b", ")
    if not model.gaps and b"\n" in model.head:
        gap = b",\n" + indent_of(model.head.rpartition(b"\n")[2])
    gaps = [*model.gaps, *[gap] * len(names)][: len(names) - 1]
    return model.head + b"".join(name + after for name, after in zip(names, [*gaps, model.tail], strict=True))


def _name_list(run: TokenRun, span: range) -> NameList | None:
    """The list in these lines, or None unless they hold the names of just one, and no comment."""
    document = run.document
    if not 0 < len(run.tokens) <= 2000 or any(text.startswith(COMMENT) for text in run.texts):
        return None
    if not may_list_names(document):
        return None
    nodes = list(dict.fromkeys(filter(None, (_name_at(document, token.start) for token in run.tokens))))
    if not nodes or len({node.parent for node in nodes}) > 1:
        return None
    gaps = [document.text[a.end_byte : b.start_byte] for a, b in pairwise(nodes)]
    start, end = nodes[0].start_byte, nodes[-1].end_byte
    if any(gap.strip() != b"," for gap in gaps) or end > document.starts[span.stop]:
        return None
    frame = [token.text for token in run.tokens if not start <= token.start < end and token.text != b","]
    head = document.text[document.starts[span.start] : start]
    tail = document.text[end : document.starts[span.stop]]
    return NameList(head, list(map(document.source, nodes)), gaps, tail, frame)


def _name_at(document: Document, offset: int) -> Node | None:
    node = document.node_at(offset)
    for _ in range(4):  # a name is at most so deep: the alias in `a.b as c`
        if node is None or is_listed_name(document, node):
            return node
        node = node.parent
    return None
