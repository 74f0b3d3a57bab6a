"""Both sides changed the names in one import or export list."""

from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from tree_sitter import Node

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side, Versions
from recuse.resolve.conflicted import Spot
from recuse.syntax.document import Document, indent_of
from recuse.syntax.order import is_listed_name, may_list_names
from recuse.syntax.passage import Passage
from recuse.syntax.tokens import COMMENT


class NameList(NamedTuple):
    head: bytes
    names: list[bytes]
    gaps: list[bytes]  # between the names
    tail: bytes
    frame: list[bytes]  # the tokens around the names


def name_lists(spot: Spot) -> Iterator[Resolution]:
    found = list(filter(None, takewhile(bool, map(_name_list, spot.passages, spot.spans))))
    if len(found) < 3 or not found[0].frame == found[1].frame == found[2].frame:
        return
    base, ours, theirs = lists = Versions(*found)
    removed = {name for side in Side for name in base.names if name not in lists[side].names}
    names = [name for name in ours.names if name not in removed]
    is_sorted = all(each.names == sorted(each.names, key=bytes.lower) for each in lists)
    is_sorted_by_case = all(each.names == sorted(each.names) for each in lists)
    for before, name in pairwise([b"", *theirs.names]):
        if name not in names and name not in removed:
            names.insert(names.index(before) + 1 if before in names else len(names) if before else 0, name)
    if is_sorted or is_sorted_by_case:
        names.sort(key=bytes.lower if is_sorted else bytes)
    model = max(ours, theirs, key=lambda each: (each.head.count(b"\n"), len(each.names)))
    gap = min(model.gaps, key=len, default=b", ")
    if not model.gaps and b"\n" in model.head:
        gap = b",\n" + indent_of(model.head.rpartition(b"\n")[2])
    if names:
        gaps = [*model.gaps, *[gap] * len(names)][: len(names) - 1]
        text = model.head + b"".join(
            name + after for name, after in zip(names, [*gaps, model.tail], strict=True)
        )
        yield Resolution(
            "both-added", "Both sides changed a list of names, whose order is free.", text, reliable=True
        )


def _name_list(passage: Passage, span: range) -> NameList | None:
    """None unless the lines hold the names of one such list, and no comment."""
    document = passage.document
    if not 0 < len(passage.tokens) <= 2000 or any(text.startswith(COMMENT) for text in passage.texts):
        return None
    if not may_list_names(document):
        return None
    nodes = list(dict.fromkeys(filter(None, (_name_at(document, token.start) for token in passage.tokens))))
    if not nodes or len({node.parent for node in nodes}) > 1:
        return None
    gaps = [document.text[a.end_byte : b.start_byte] for a, b in pairwise(nodes)]
    start, end = nodes[0].start_byte, nodes[-1].end_byte
    if any(gap.strip() != b"," for gap in gaps) or end > document.starts[span.stop]:
        return None
    frame = [token.text for token in passage.tokens if not start <= token.start < end and token.text != b","]
    head, tail = (
        document.text[document.starts[span.start] : start],
        document.text[end : document.starts[span.stop]],
    )
    return NameList(head, list(map(document.source, nodes)), gaps, tail, frame)


def _name_at(document: Document, offset: int) -> Node | None:
    node = document.node_at(offset)
    for _ in range(4):  # a name is at most so deep: the alias in `a.b as c`
        if node is None or is_listed_name(document, node):
            return node
        node = node.parent
    return None
