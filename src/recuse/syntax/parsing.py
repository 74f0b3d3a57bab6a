"""Run tree-sitter on a text, within the limit of time, and perhaps with some bodies skipped."""

import re
from collections.abc import Sequence
from time import thread_time

import tree_sitter
from tree_sitter import Node

from recuse.syntax import limits
from recuse.syntax.languages import Language, grammar

_QUICK = 20_000  # bytes that parse at once, whatever they hold
_PIECE = 4096
_GIVEN_UP: set[int] = set()  # hashes of the texts whose parsing was stopped, so that none is tried twice
_PROSE = re.compile(r"comment|string|heredoc|nowdoc|text")


def parse(text: bytes, language: Language) -> Node | None:
    """None if it takes too long."""
    return _parse(text, language, [])


def parse_around(text: bytes, language: Language, folds: Sequence[range]) -> Node | None:
    """The folds were only guessed. None where the tree belies them, or has an error.

    How the parser recovers from one depends on all that follows it, skipped or not.
    """
    root = _parse(text, language, _between(text, folds))
    return root if root and not root.has_error and all(_is_in_code(root, fold) for fold in folds) else None


def _is_in_code(root: Node, fold: range) -> bool:
    node = root.descendant_for_byte_range(fold.start, fold.stop)
    return bool(node and node.child_count and not _PROSE.search(node.type))


def _between(text: bytes, folds: Sequence[range]) -> list[tree_sitter.Range]:
    """A fold is of whole lines."""
    ranges, start, line = [], 0, 0
    for fold in (*folds, range(len(text), len(text))):
        last, column = (
            line + text.count(b"\n", start, fold.start),
            fold.start - text.rfind(b"\n", 0, fold.start) - 1,
        )
        ranges.append(tree_sitter.Range((line, 0), (last, column), start, fold.start))
        start, line = fold.stop, last + text.count(b"\n", fold.start, fold.stop)
    return ranges


def _parse(text: bytes, language: Language, ranges: list[tree_sitter.Range]) -> Node | None:
    parser = tree_sitter.Parser(grammar(language), included_ranges=ranges)
    if len(text) <= _QUICK:
        return parser.parse(text).root_node
    if hash(text) in _GIVEN_UP:
        return None
    deadline = thread_time() + limits.PARSE_SECONDS
    try:  # only a text that is given in pieces can be stopped
        return parser.parse(
            lambda at, _: text[at : at + _PIECE],
            progress_callback=lambda _, has_error: has_error and thread_time() > deadline,
        ).root_node
    except ValueError:
        _GIVEN_UP.add(hash(text))
        return None
