"""Lines that the result has twice in a row, where the sides call for them once."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from recuse.ledger.account import Repeat
from recuse.merging.align import line_key
from recuse.syntax.document import Document
from recuse.syntax.tokens import COMMENT, has_word, tokens

_LONGEST = 200  # lines of one copy, which bounds the work on repetitive text
_INERT = re.compile(rb"""["']|global \w|(?:require|require_relative|require_once|include_once)[ (]+["'_]""")


def repeats(
    result: Document, lines: range, unclaimed: set[int], shared: set[bytes], sides: list[list[bytes]]
) -> list[Repeat]:
    """The repeats in one chunk of the result, whose `unclaimed` lines no side accounts for.

    `sides` has the key of each line of each side, and `shared` those that both wrote.
    """
    keys = {line: line_key(result, line) for line in (lines if shared else ())}
    extra = Counter(keys.values()) - (Counter(sides[0]) | Counter(sides[1]))
    spare = unclaimed | {line for line, key in keys.items() if key in shared and key in extra}
    if not spare:
        return []
    reach = min(2 * len(spare) + 10, _LONGEST)
    near = range(max(min(spare) - reach, 0), min(max(spare) + reach + 1, len(result.lines)))
    code = {line: key for line in near if (key := _code(result, line))}
    text = {line: key for line in near if (key := result.lines[line].rstrip())}
    found: list[Repeat] = []
    seen: set[int] = set()
    for keys, is_code in ((code, True), (text, False)):
        for first, second in _twice(keys, spare - seen, unclaimed):
            if unclaimed.isdisjoint(first + second) and _is_meant(result, first + second, sides):
                continue
            if seen.isdisjoint(first + second) and (not is_code or _are_statements(result, first, second)):
                found.append(Repeat(first, second, is_code))
                seen.update(found[-1].lines)
    return found


def _is_meant(result: Document, lines: list[int], sides: list[list[bytes]]) -> bool:
    """Whether one side wrote these lines in a row itself."""
    run = b"\n%b\n" % b"\n".join(filter(None, (line_key(result, line) for line in lines)))
    return any(run in b"\n%b\n" % b"\n".join(filter(None, keys)) for keys in sides)


def _code(document: Document, line: int) -> bytes:
    return b"\0".join(token.text for token in tokens(document, line) if not token.text.startswith(COMMENT))


def _twice(
    keys: dict[int, bytes], spare: set[int], unclaimed: set[int]
) -> Iterator[tuple[list[int], list[int]]]:
    """Each run of lines that its copy follows at once, shortest first.

    Of two equal lines a side may have claimed either, so the spare ones can be in both copies.
    """
    lines = list(keys)
    claimed = defaultdict(list)
    for at, line in enumerate(lines):
        if line not in unclaimed and has_word(keys[line]):
            claimed[keys[line]].append(at)
    lengths = {
        abs(at - twin)
        for at, line in enumerate(lines)
        if line in spare
        for twin in claimed[keys[line]][:_LONGEST]
    }
    for length in sorted(lengths.intersection(range(1, _LONGEST + 1))):
        streak = 0
        for stop, (a, b) in enumerate(zip(lines, lines[length:], strict=False), 1):
            is_spare = (a in spare or b in spare) and not (a in unclaimed and b in unclaimed)
            streak = streak + 1 if keys[a] == keys[b] and (is_spare or not has_word(keys[a])) else 0
            if streak >= length and any(has_word(keys[line]) for line in lines[stop - length : stop]):
                yield lines[stop - length : stop], lines[stop : stop + length]


def _are_statements(document: Document, first: list[int], second: list[int]) -> bool:
    """Whether both copies are whole statements of one block, of which one does something."""
    start, middle = document.first_offset(first[0]), document.first_offset(second[0])
    node = document.node_at(start)
    while node and node.start_byte == start:
        run = [node]
        while (after := run[-1].next_named_sibling) and after.start_byte < document.starts[second[-1] + 1]:
            run.append(after)
        if (
            any(each.start_byte == middle for each in run)
            and run[-1].end_byte <= document.starts[second[-1] + 1]
            and any(_is_run(document, each) for each in run)
        ):
            return True
        node = node.parent
    return False


def _is_run(document: Document, node: Node) -> bool:
    """Whether a second copy would be run too. That of an import, a docstring or a `return` does nothing."""
    if node.parent is None or node.has_error or node.is_extra or _INERT.match(document.source(node)):
        return False
    return document.language.is_statement(node)
