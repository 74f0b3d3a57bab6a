"""How many blank lines formatters leave."""

from itertools import groupby, pairwise

from tree_sitter import Node

from recuse.syntax.node_paths import NO_TYPES, NodePaths, NodeTypes


def at_most(count: int, lines: list[bytes], root: Node, text: NodeTypes = NO_TYPES) -> list[bytes]:
    """No more than so many in a row, and none at the end. Those in a string, a comment or such `text` are content."""
    result: list[bytes] = []
    line = 0
    for is_blank, group in groupby(lines, key=bytes.isspace):
        run = list(group)
        allowed = count if line + len(run) < len(lines) else 0
        is_excess = is_blank and len(run) > allowed and not _is_text(root, line, text)
        result += run[:allowed] if is_excess else run
        line += len(run)
    return result


def around_definitions(
    definitions: NodeTypes, class_body: NodePaths, lines: list[bytes], root: Node
) -> list[bytes]:
    """Two around a function or a class, and one around a method."""
    result, gaps = list(lines), {}
    for scope in (root, *filter(None, map(class_body.first, root.named_children))):
        for above, below in pairwise(scope.named_children):
            is_its_comment = above.type == "comment" or below.start_point.row == above.end_point.row
            if not is_its_comment and (above.type in definitions or below.type in definitions):
                gaps[below.start_point.row] = 2 if scope == root else 1
    for line, wanted in sorted(gaps.items(), reverse=True):
        missing = wanted - next(n for n in range(line) if not lines[line - 1 - n].isspace())
        result[line:line] = [b"\r\n" if lines[line - 1].endswith(b"\r\n") else b"\n"] * missing
    return result


def _is_text(root: Node, line: int, text: NodeTypes) -> bool:
    node = root.descendant_for_point_range((line, 0), (line, 0))
    return node is not None and ("string" in node.type or "comment" in node.type or node.type in text)
