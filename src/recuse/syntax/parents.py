"""Find the parents of nodes. Tree-sitter's own `parent` searches from the root, which is slow in a deep tree."""

from tree_sitter import Node


class Parents:
    """For one syntax tree. Each search starts where the last one ended."""

    def __init__(self, root: Node | None) -> None:
        self._known: dict[Node, Node | None] = {root: None} if root else {}
        self._last = root

    def of(self, node: Node) -> Node | None:
        if node in self._known:
            return self._known[node]
        outer = self._last
        while outer and not _is_larger(outer, node):
            outer = self._known[outer]
        while outer and (inner := outer.child_with_descendant(node)):
            self._known[inner] = outer
            if inner == node:
                self._last = node
                return outer
            outer = inner
        return node.parent  # it is empty, or as large as the root


def _is_larger(outer: Node, node: Node) -> bool:
    """Whether it has all the bytes of a node that is not empty, and more."""
    (first, last), (start, end) = outer.byte_range, node.byte_range
    return first <= start < end <= last and end - start < last - first
