"""Make the syntax tree of a text. The versions of a large file share the parts of it that they have in common."""

from dataclasses import dataclass
from functools import partial
from time import thread_time
from weakref import WeakValueDictionary

from tree_sitter import Parser, Tree

from recuse.syntax import limits
from recuse.syntax.diff import diff_texts, line_starts
from recuse.syntax.language import Language, grammar

_QUICK = 20_000  # bytes that parse at once, whatever they hold
_LARGE = 2**20  # bytes, whose tree takes some 60 MB
_PIECE = 4096
_GIVEN_UP: set[int] = set()  # hashes of the texts whose parsing was stopped, so that none is tried twice


@dataclass
class Parsed:
    text: bytes  # as the parser read it
    tree: Tree


_LATEST: WeakValueDictionary[Language, Parsed] = WeakValueDictionary()  # that is large and has no error


def parse(text: bytes, language: Language) -> Parsed | None:
    """The text with its tree. None if its syntax errors take too long to parse."""
    if language.simplified:
        text = language.simplified(text)
    if language.partial_grammar and not text.endswith(b"\n"):
        text += b"\n"  # Kotlin's scanner would never return from an annotation at the very end
    if len(text) <= _QUICK:
        return Parsed(text, Parser(grammar(language)).parse(text))
    if hash(text) in _GIVEN_UP:
        return None
    is_large = len(text) > _LARGE
    other = _LATEST.get(language) if is_large else None
    tree = other and _in_time(text, language, _edited(other, text))
    if not tree or tree.root_node.has_error:  # recovery from an error would depend on the other tree
        tree = _in_time(text, language)
    if not tree:
        _GIVEN_UP.add(hash(text))
        return None
    parsed = Parsed(text, tree)
    if is_large and not tree.root_node.has_error:
        _LATEST[language] = parsed
    return parsed


def _in_time(text: bytes, language: Language, reused: Tree | None = None) -> Tree | None:
    """The tree, unless an error keeps the parser busy past the limit."""
    deadline = thread_time() + limits.PARSE_SECONDS
    parse_anew = Parser(grammar(language)).parse
    run = partial(parse_anew, old_tree=reused) if reused else parse_anew  # which refuses None
    try:  # only a text that is given in pieces can be stopped
        return run(
            lambda at, _: text[at : at + _PIECE],
            progress_callback=lambda _, has_error: has_error and thread_time() > deadline,
        )
    except ValueError:
        return None


def _edited(other: Parsed, text: bytes) -> Tree:
    """A copy of the other tree that knows which of its lines differ in this text."""
    tree = other.tree.copy()
    old, new = line_starts(other.text), line_starts(text)
    for gone, written in reversed(diff_texts(other.text, text)):
        start, added = old[gone.start], text[new[written.start] : new[written.stop]]
        removed = other.text[start : old[gone.stop]]
        points = (_end_point(gone.start, it) for it in (b"", removed, added))
        tree.edit(start, start + len(removed), start + len(added), *points)
    return tree


def _end_point(row: int, lines: bytes) -> tuple[int, int]:
    """The row and the column after some lines that begin in this row."""
    return row + lines.count(b"\n"), len(lines.rpartition(b"\n")[2])
