"""The order in which formatters put a run of imports."""

from collections.abc import Callable, Iterator
from itertools import groupby

from tree_sitter import Node

from recuse.syntax.node_paths import NodePaths


def sorted_by(
    key: Callable[[bytes], bytes], imports: NodePaths, lines: list[bytes], root: Node
) -> list[bytes]:
    """Each run of imports, one to a line and with no other line between them, in the order of their texts' keys."""
    result = list(lines)
    for run in _runs(lines, sorted(imports.down(root), key=lambda it: it.start_byte)):
        for place, node in zip(run, sorted(run, key=lambda it: key(it.text or b"")), strict=True):
            result[place.start_point.row] = lines[node.start_point.row]
    return result


def _runs(lines: list[bytes], nodes: list[Node]) -> Iterator[list[Node]]:
    alone = (it for it in nodes if lines[it.start_point.row].lstrip().startswith(it.text or b""))
    whole = (it for it in alone if lines[it.start_point.row].endswith(b"\n"))
    for _, numbered in groupby(enumerate(whole), key=lambda it: it[1].start_point.row - it[0]):
        yield [node for _, node in numbered]
