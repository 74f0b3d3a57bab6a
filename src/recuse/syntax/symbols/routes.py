"""Ways through a syntax tree, written as text.

A tree-sitter query visits a whole file. A route starts from one node, down or up, so a name is looked up at
the cost of its own occurrences. It is a node type and then steps, parted by `/`:

    name     the children in the field of that name, or else those of that type
    0, -1    the named child at that index
    *        every named child
    !name    stay, if the node lacks that field
    ^regex   stay, if the node's text begins so
"""

import re
from collections import defaultdict

from tree_sitter import Node


class Routes:
    """Any number of routes, parted by white space. `a,b/c` stands for `a/c b/c`."""

    def __init__(self, text: str = "") -> None:
        self._steps: dict[str, list[list[str]]] = defaultdict(list)
        self._depth = 0
        for route in text.split():
            starts, *steps = route.split("/")
            for start in starts.split(","):
                self._steps[start].append(steps)
            self._depth = max(self._depth, _length(steps))

    def down(self, node: Node) -> list[Node]:
        """Where the routes that start at the node end."""
        ends = []
        for steps in self._steps.get(node.type, ()):
            nodes = [node]
            for step in steps:
                nodes = [child for parent in nodes for child in _take(step, parent)]
            ends += nodes
        return ends

    def first(self, node: Node) -> Node | None:
        return next(iter(self.down(node)), None)

    def up(self, chain: list[Node]) -> int:
        """In a node and its ancestors, the index at which a route to that node starts; 0 if none does."""
        for height, start in enumerate(chain[1 : self._depth + 1], 1):
            for steps in self._steps.get(start.type, ()):
                if _length(steps) == height and _leads(steps, chain, height):
                    return height
        return 0


def _length(steps: list[str]) -> int:
    return sum(step[0] not in "!^" for step in steps)


def _leads(steps: list[str], chain: list[Node], height: int) -> bool:
    for step in steps:
        node = chain[height]
        height -= step[0] not in "!^"
        by_type = step == "*" or (step == chain[height].type and not node.child_by_field_name(step))
        if not by_type and chain[height] not in _take(step, node):
            return False
    return True


def _take(step: str, node: Node) -> list[Node]:
    if step[0] == "!":
        return [] if node.child_by_field_name(step[1:]) else [node]
    if step[0] == "^":
        return [node] if re.match(step[1:].encode(), node.text or b"", re.DOTALL) else []
    if step[0].isalpha() and (found := node.children_by_field_name(step)):
        return [child for child in found if child.is_named]
    children = parts(node)
    if step[-1].isdigit():
        return children[int(step) :][:1]
    return [child for child in children if step in ("*", child.type)]


def parts(node: Node) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra]


def field(node: Node, *names: str) -> Node | None:
    """The child in the first of these fields that the node has."""
    return next(filter(None, map(node.child_by_field_name, names)), None)
