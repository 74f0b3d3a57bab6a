"""Broken uses that are meant to be: `with pytest.raises(TypeError): pop(key, 0)` shows that the old call is refused."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from recuse.checks.interfaces.file_versions import BrokenUse, View
from recuse.syntax.node_paths import NONE, NodePaths
from recuse.syntax.symbols.outline import Outline


def with_expected_apart(view: View, faults: Iterator[BrokenUse]) -> Iterator[BrokenUse]:
    """The faults, with those that a test expects made advisory. The test may now pass for the wrong reason."""
    for fault in faults:
        if all(_is_expected(view.outline, fault, line) for line in fault.lines):
            title = f"{fault.title} A test expects it to fail here."
            yield fault._replace(kind=f"expected {fault.kind}", title=title, sure=False)
        else:
            yield fault


def _is_expected(outline: Outline, fault: BrokenUse, line: int) -> bool:
    """Whether a comment above the line expects an error, or each mention of the name in it is to raise this one."""
    rules, document = outline.rules, outline.document
    if line and rules.says(rules.expects_error, document.lines[line - 1]):
        return True
    paths, start = rules.expects_raise.get(fault.kind, NONE), document.starts[line]
    mentions = re.finditer(rb"(?<!\w)%b(?!\w)" % re.escape(fault.name), document.lines[line])
    nodes = [outline.root.descendant_for_byte_range(start + it.start(), start + it.end()) for it in mentions]
    code = [node for node in nodes if node and not re.search("comment|string|regex", node.type)]
    return bool(code) and all(_is_within(paths, outline.chain(node)) for node in code)


def _is_within(paths: NodePaths, chain: list[Node]) -> bool:
    return any(end in chain for node in chain for end in paths.down(node))
