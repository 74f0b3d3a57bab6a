"""Whether the parameters that both sides added to a function have one order in its definition and its calls.

base `f(a)`, ours `f(a, user)`, theirs `f(a, limit)`:   `def f(a, user, limit)` does not go with `f(1, 10, me)`
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from recuse.core.sides import Side
from recuse.ledger.anchors import shown
from recuse.ledger.matching import Matching
from recuse.syntax.document import Document
from recuse.syntax.lines import without_whitespace
from recuse.syntax.order import is_keyed

_CALLEE = re.compile(rb"(\w+)\s*$")
_LIST = re.compile(r"argument|parameter")
_LONGEST = 200  # lines of a chunk


def crossed_arguments(matching: Matching) -> dict[int, str]:
    """The result's lines in calls that have the two sides' additions in another order than the definition."""
    result = matching.result
    merged = list(_merged_lists(matching))
    return {
        line: f"The two sides' arguments are in another order than in {shown(result, first)}."
        for name, definition, order in merged
        if "parameter" in definition.type
        for callee, call, other in merged
        if callee == name and other != order and "argument" in call.type
        for first in [result.line_at(definition.start_byte)]
        for line in range(result.line_at(call.start_byte), result.line_at(call.end_byte - 1) + 1)
    }


def _merged_lists(matching: Matching) -> Iterator[tuple[bytes, Node, bool]]:
    """The result's lists with an item of each side: the function's name, the list, and whether ours is first."""
    result = matching.result
    for chunk in matching.doubtful:
        if len(chunk.changed_by) < 2 or len(chunk.result) > _LONGEST:
            continue
        sides = [_lists(matching.versions[side], chunk.lines[side]) for side in Side]
        for node, (name, items) in _lists(result, chunk.result).items():
            ours, theirs = ({it for key, own in each.values() if key == name for it in own} for each in sides)
            order = [item in ours for item in items if (item in ours) != (item in theirs)]
            if len(set(order)) == 2:
                yield name, node, order[0]


def _lists(document: Document, lines: range) -> dict[Node, tuple[bytes, list[bytes]]]:
    """The lists of parameters and arguments on these lines, each with its function's name and positional items."""
    found = {}
    start, stop = document.starts[lines.start], document.starts[lines.stop]
    stack = [document.root] if document.root else []
    while stack:
        node = stack.pop()
        stack += (
            child for child in node.named_children if child.start_byte < stop and child.end_byte > start
        )
        if _LIST.search(node.type) and document.text.startswith(b"(", node.start_byte):
            line_start = document.starts[document.line_at(node.start_byte)]
            if name := _CALLEE.search(
                document.text[max(line_start, node.start_byte - 100) : node.start_byte]
            ):
                items = (it for it in node.named_children if not it.is_extra and not is_keyed(document, it))
                found[node] = name[1], [without_whitespace(document.source(item)) for item in items]
    return found
