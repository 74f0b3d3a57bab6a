"""Ways through a syntax tree, written as text.

A tree-sitter query visits a whole file. A path starts from one node, so a name is looked up at the cost of its
own occurrences. Its steps are parted by `/`:

    name     the children in the field of that name, or else those of that type
    0, -1    the named child at that index
    *        every named child
    !name    stay, if the node lacks that field
    ^regex   stay, if the node's text begins so

Those can also be followed upwards. These cannot:

    'word    the keywords or signs that read so        .        stay
    ~type    the outermost such, from the node down    ?type    stay, if the node is such
    type>    every named child, if the node is such
    a|b      either step                               a|b+     the step, for as long as it leads on
    <<       the named sibling before it               >>       the one after it
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, partial
from typing import Self

from tree_sitter import Node

Step = Callable[[Node], list[Node]]


class NodePaths:
    """Any number of paths, parted by white space. Each begins with the node types that it starts from: `a,b/c`."""

    def __init__(self, text: str = "") -> None:
        self.text = text
        self._steps: dict[str, list[list[str]]] = defaultdict(list)
        by_length: dict[int, dict[str, list[list[str]]]] = defaultdict(dict)
        for path in text.split():
            starts, *steps = path.split("/")
            for start in starts.split(","):
                self._steps[start].append(steps)
                by_length[_length(steps)].setdefault(start, []).append(steps)
        self._upwards = sorted(pair for pair in by_length.items() if pair[0])

    def down(self, node: Node) -> list[Node]:
        """Where the paths that start at the node end."""
        return [end for steps in self._steps.get(node.type, ()) for end in _walk(node, steps)]

    def starts_at(self, node: Node) -> bool:
        return node.type in self._steps

    def first(self, node: Node) -> Node | None:
        return next(iter(self.down(node)), None) if node.type in self._steps else None

    def up(self, chain: list[Node]) -> int:
        """In a node and its ancestors, the index at which a path to that node starts; 0 if none does."""
        for height, by_type in self._upwards:
            if height >= len(chain):
                break
            for steps in by_type.get(chain[height].type, ()):
                if _leads(steps, chain, height):
                    return height
        return 0


class NodeTypes(frozenset[str]):
    """A set of node types, parted by white space. The tests check each against its language's grammar."""

    def __new__(cls, text: str = "") -> Self:
        return super().__new__(cls, text.split())


NONE = NodePaths()
NO_TYPES = NodeTypes()


def _length(steps: list[str]) -> int:
    return sum(step[0] not in "!^" for step in steps)


def _leads(steps: list[str], chain: list[Node], height: int) -> bool:
    for step in steps:
        node = chain[height]
        height -= step[0] not in "!^"
        by_type = step == "*" or (step == chain[height].type and not node.child_by_field_name(step))
        if not by_type and chain[height] not in _step(step)(node):
            return False
    return True


def follow(node: Node, path: str) -> list[Node]:
    """Where the steps lead from the node, whatever its type."""
    return _walk(node, path.split("/"))


def _walk(node: Node, steps: Iterable[str]) -> list[Node]:
    nodes = [node]
    for take in map(_step, steps):
        nodes = [child for parent in nodes for child in take(parent)]
    return nodes


@cache
def _step(text: str) -> Step:
    sign, rest = text[0], text[1:]
    if sign == "^":
        pattern = re.compile(rest.encode(), re.DOTALL)
        return lambda node: [node] if pattern.match(_text(node)) else []
    if text in ("<<", ">>"):
        return partial(_sibling, "prev_named_sibling" if text == "<<" else "next_named_sibling")
    if text.endswith("+"):
        return partial(_repeated, _step(text[:-1]))
    if "|" in text:
        choices = list(map(_step, text.split("|")))
        return lambda node: [end for take in choices for end in take(node)]
    if text.endswith(">") and sign != "'":
        return lambda node: parts(node) if node.type == text[:-1] else []
    if text.lstrip("-").isdigit():
        return lambda node: parts(node)[int(text) :][:1]
    signed: dict[str, Step] = {
        "*": parts,
        ".": lambda node: [node],
        "!": lambda node: [] if node.child_by_field_name(rest) else [node],
        "?": lambda node: [node] if node.type == rest else [],
        "'": lambda node: [child for child in node.children if child.type == rest],
        "~": partial(_outermost, rest),
    }
    return signed.get(sign) or partial(_named, text)


@lru_cache(2)  # each item of a long list asks about the same statement
def _text(node: Node) -> bytes:
    return node.text or b""


def _named(name: str, node: Node) -> list[Node]:
    if found := node.children_by_field_name(name):
        return [child for child in found if child.is_named]
    return [child for child in parts(node) if child.type == name]


def _sibling(direction: str, node: Node) -> list[Node]:
    found = getattr(node, direction)
    return [] if not found else _sibling(direction, found) if found.is_extra else [found]


def _outermost(kind: str, node: Node) -> list[Node]:
    return [node] if node.type == kind else [end for child in parts(node) for end in _outermost(kind, child)]


def _repeated(take: Step, node: Node) -> list[Node]:
    ends, pending = [], [node]
    while pending:
        if reached := take(node := pending.pop()):
            pending += reversed(reached)
        else:
            ends.append(node)
    return ends


def parts(node: Node) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra]


def field(node: Node, *names: str) -> Node | None:
    """The child in the first of these fields that the node has."""
    return next(filter(None, map(node.child_by_field_name, names)), None)
