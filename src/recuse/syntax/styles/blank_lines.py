"""How many blank lines formatters leave."""

from itertools import groupby, pairwise

from tree_sitter import Node

_DEFINITIONS = ("function_definition", "class_definition", "decorated_definition")
_TEXT = (
    "string",
    "comment",
    "heredoc",
    "text",
)  # parts of the types of nodes in which a blank line is content


def at_most(count: int, lines: list[bytes], root: Node) -> list[bytes]:
    """No more than so many in a row, and none at the end."""
    result: list[bytes] = []
    line = 0
    for is_blank, group in groupby(lines, key=bytes.isspace):
        run = list(group)
        allowed = count if line + len(run) < len(lines) else 0
        result += run[:allowed] if is_blank and len(run) > allowed and not _is_text(root, line) else run
        line += len(run)
    return result


def around_definitions(lines: list[bytes], root: Node) -> list[bytes]:
    """Python's: two around a function or a class, and one around a method."""
    result, gaps = list(lines), {}
    classes = (it.child_by_field_name("definition") or it for it in root.named_children)
    bodies = (it.child_by_field_name("body") for it in classes if it.type == "class_definition")
    for scope in (root, *filter(None, bodies)):
        for above, below in pairwise(scope.named_children):
            is_its_comment = above.type == "comment" or below.start_point.row == above.end_point.row
            if not is_its_comment and (above.type in _DEFINITIONS or below.type in _DEFINITIONS):
                gaps[below.start_point.row] = 2 if scope == root else 1
    for line, wanted in sorted(gaps.items(), reverse=True):
        missing = wanted - next(n for n in range(line) if not lines[line - 1 - n].isspace())
        result[line:line] = [b"\r\n" if lines[line - 1].endswith(b"\r\n") else b"\n"] * missing
    return result


def _is_text(root: Node, line: int) -> bool:
    node = root.descendant_for_point_range((line, 0), (line, 0))
    return bool(node) and any(kind in (node or root).type for kind in _TEXT)
