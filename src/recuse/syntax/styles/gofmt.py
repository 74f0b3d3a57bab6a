"""Align the columns of neighbouring lines as gofmt does.

A line is cut into *cells*, such as a field's name, type, tag and comment. A *section* is a run of lines in one list
whose cells line up. A column is as wide as its widest cell in the run of lines that go on past it.
"""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from tree_sitter import Node

from recuse.syntax.node_paths import field, parts

_DECLARATIONS = ("const_declaration", "var_spec_list", "type_declaration", "import_spec_list")
_LISTS = ("literal_value", "argument_list")
_OTHERS = ("source_file", "statement_list", "field_declaration_list", "interface_type")
_SMALL_KEY = 40  # bytes. Longer ones start a new section if they are this many times the usual size, or less:
_RATIO = 2.5


class Row(NamedTuple):
    line: int
    cells: list[bytes]  # the first has the indentation, and the last the line's ending


def aligned(lines: list[bytes], root: Node) -> list[bytes]:
    result, pending = list(lines), [root]
    while pending:
        node = pending.pop()
        pending += [it for it in node.named_children if it.end_point.row > it.start_point.row]
        if node.type in (*_DECLARATIONS, *_LISTS, *_OTHERS):
            for section in _sections(lines, node):
                for row, text in zip(section, _padded([row.cells for row in section]), strict=True):
                    result[row.line] = text
    return result


def _sections(lines: list[bytes], holder: Node) -> Iterator[list[Row]]:
    items = [it for it in parts(holder) if it.type != "empty_statement"]
    typed = _in_typed_runs(items)
    section: list[Row] = []
    sizes: list[int] = []  # of the section's keys or elements
    for at, item in enumerate(items):
        line, is_long = item.start_point.row, item.end_point.row > item.start_point.row
        is_alone = _starts_line(lines, item) and not any(
            it.start_point.row == line for it in items[at + 1 : at + 2]
        )
        size = len((field(item, "key") or item).text or b"")
        if holder.type in _LISTS:
            is_apart = is_long or _is_out_of_scale(size, sizes)
        else:
            is_apart = is_long and item.type in ("function_declaration", "method_declaration")
        if section and (is_apart or section[-1].line != line - 1 or not _starts_line(lines, item)):
            yield section
            section = []
        if is_apart or (
            at and line > items[at - 1].end_point.row + 1 and not _only_comments(lines, items[at - 1], item)
        ):
            sizes = []
        sizes += [] if is_long else [size]
        if is_alone and not (is_long and is_apart):
            section.append(Row(line, _cells(lines[line], item, item in typed, len(items) > 1)))
    yield section


def _only_comments(lines: list[bytes], above: Node, below: Node) -> bool:
    return not any(map(bytes.isspace, lines[above.end_point.row + 1 : below.start_point.row]))


def _starts_line(lines: list[bytes], node: Node) -> bool:
    row, column = node.start_point
    return not lines[row][:column].strip()


def _is_out_of_scale(size: int, earlier: list[int]) -> bool:
    if not earlier or max(size, earlier[-1]) <= _SMALL_KEY:
        return False
    ratio = size / math.exp(sum(map(math.log, earlier)) / len(earlier))
    return not 1 / _RATIO < ratio < _RATIO


def _in_typed_runs(specs: list[Node]) -> set[Node]:
    """The constants and variables that keep a column for a type, since one among the neighbours with a value has."""
    runs = (
        list(run) for has_value, run in groupby(specs, key=lambda it: bool(field(it, "value"))) if has_value
    )
    return {spec for run in runs if any(field(it, "type") for it in run) for spec in run}


def _cells(line: bytes, item: Node, keeps_type: bool, has_siblings: bool) -> list[bytes]:
    """The first line of an item, cut where its columns begin. A column that it leaves out is an empty cell."""
    kind, sign = field(item, "type"), next((it for it in item.children if it.type == "="), None)
    columns: list[Node | None] = []
    before_comment = 0  # the number of columns after the first that a comment leaves room for
    match item.type if has_siblings else "":
        case "field_declaration" if field(item, "name"):
            columns = [kind, None, tag] if (tag := field(item, "tag")) else [kind]
        case "field_declaration":
            columns, before_comment = [tag] if (tag := field(item, "tag")) else [], 1
        case "const_spec" | "var_spec":
            columns, before_comment = [*[kind] * bool(kind or keeps_type), *[sign] * bool(sign)], 2
        case "type_spec" | "type_alias":
            columns = [sign or kind]
        case "keyed_element" if item.end_point.row == item.start_point.row:
            columns = [field(item, "value")]
        case "function_declaration" | "method_declaration" if field(item, "body"):
            columns = [field(item, "body")]
    row = item.start_point.row
    if comment := _trailing_comment(item):
        columns += [*[None] * (before_comment - len(columns)), comment]
    while columns and (not columns[-1] or columns[-1].start_point.row > row):
        columns.pop()
    cells, end = [], len(line)
    for node in reversed(columns):
        start = node.start_point.column if node else end
        cells.append(line[start:end])
        end = start
    return [it.rstrip(b" ") for it in (line[:end], *reversed(cells))]


def _trailing_comment(item: Node) -> Node | None:
    """The comment that ends the item's only line."""
    node: Node | None = item
    while node and (node is item or node.type in (",", ")", "}")):
        while node and not node.next_sibling:
            node = node.parent
        node = node and node.next_sibling
    is_beside = node and node.type == "comment" and node.start_point.row == item.start_point.row
    return node if is_beside else None


def _padded(rows: list[list[bytes]]) -> list[bytes]:
    """The lines of a section. A column with only empty cells takes no room."""
    rows = [list(cells) for cells in rows]
    for column in range(max(map(len, rows), default=1) - 1):
        for goes_on, group in groupby(rows, key=lambda cells: len(cells) > column + 1):
            run = list(group) if goes_on else []
            widths = [len(cells[column].decode(errors="replace")) for cells in run]
            for cells, width in zip(run, widths, strict=True) if any(widths) else ():
                cells[column] += b" " * (max(widths) + 1 - width)
    return [b"".join(cells) for cells in rows]
