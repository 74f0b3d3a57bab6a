"""One version of one text file. Everything about it is worked out on first use."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from heapq import nlargest
from io import BytesIO
from itertools import accumulate
from typing import NamedTuple
from weakref import WeakValueDictionary

import tree_sitter
from msgspec import Struct
from tree_sitter import Node

from recuse.core.lazy import lazy
from recuse.core.sides import Side, Versions
from recuse.syntax import limits
from recuse.syntax.folds import folds
from recuse.syntax.indentation import Indentation, indent_of
from recuse.syntax.languages import Language, query
from recuse.syntax.parsing import parse, parse_around

Place = tuple[str, ...]
"""The names of an entity and of those around it, outermost first. Empty at the top of a file."""

_FOLDS = 1000  # the parser goes through all of them, time and again
_PEEKS = 3  # after so many, one parse of all is cheaper
_ATTACHED = frozenset(("decorator", "attribute_item"))  # siblings that belong to the entity after them
_SPAN_KINDS = ("string", "text", "comment", "layout")  # where two claim one node, the later wins
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


class Entity(NamedTuple):
    place: Place
    start: int  # byte offsets, decorators included
    end: int
    node: Node


class Token(Struct, frozen=True, gc=False):
    """A struct, since millions are made, and that takes a fifth of the time of a named tuple."""

    text: bytes
    start: int
    end: int


class Span(NamedTuple):
    """Bytes that are not code."""

    start: int
    end: int
    kind: str


def is_opaque(content: bytes) -> bool:
    """Whether the content has no parts that could be merged: binary, or a pointer to large file storage."""
    return b"\0" in content[:8000] or content.startswith(_LFS_POINTER)


def split_lines(text: bytes) -> list[bytes]:
    """Lines as git sees them: each ends after a line feed, and a carriage return ends none."""
    return BytesIO(text).readlines()


class Document:
    """Lines are numbered from 0, and offsets count bytes."""

    def __init__(self, text: bytes, language: Language, folds: Sequence[range] = ()) -> None:
        self.text = text
        self.language = language
        self.known_tokens: dict[int, list[Token]] = {}  # by line
        self._folds = folds  # bytes that the parser skips
        self._view: Document | None = None  # the last that `near` made
        self._peeks = 0

    def near(self, spans: Iterable[range]) -> "Document":
        """The same text, parsed in less time: only in these lines is all of its syntax known.

        Elsewhere the bodies of functions may seem empty. Lines and offsets stay as they are.
        """
        if not self.language.folding or self.past_limit:
            return self
        found: list[range] = []
        reach, last = 0, len(self.lines)
        for first, stop in (*sorted((span.start, span.stop) for span in spans), (last, last)):
            between = self.text[reach : self.starts[min(first, last)]]
            found += (range(reach + a, reach + b) for a, b in folds(between, self.language.folding))
            reach = max(reach, self.starts[min(stop, last)])
        if not found:
            return self
        found = sorted(nlargest(_FOLDS, found, key=len), key=lambda fold: fold.start)
        if not self._view or self._view._folds != found:
            self._view = view = Document(self.text, self.language, found)
            view.lines, view.starts, view.past_limit = self.lines, self.starts, self.past_limit
        return self._view

    def peek(self, spans: Iterable[range]) -> "Document":
        """`near`, for a caller that may ask about many places, one at a time."""
        self._peeks += 1
        return self.near(spans) if self._peeks <= _PEEKS else self

    @lazy
    def lines(self) -> list[bytes]:
        return split_lines(self.text)

    @lazy
    def starts(self) -> list[int]:
        """The offset of each line, and then of the end."""
        return list(accumulate(map(len, self.lines), initial=0))

    def line_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset, hi=max(len(self.lines), 1)) - 1

    def first_offset(self, line: int) -> int:
        """Where the line's text begins, after its indentation."""
        return self.starts[line] + len(indent_of(self.lines[line]))

    @lazy
    def past_limit(self) -> str:
        return limits.excess(self.text, self.language)

    @lazy
    def root(self) -> Node | None:
        """The syntax tree; None in a language that is not parsed, and past a limit."""
        if self._folds:
            return self._folded_root or shared(self.text, self.language).root
        return parse(self.text, self.language) if self.language.grammar and not self.past_limit else None

    @lazy
    def _folded_root(self) -> Node | None:
        return parse_around(self.text, self.language, self._folds) if self._folds else None

    @property
    def skipped(self) -> tuple[int, ...]:
        """The number of lines in each body that the syntax tree lacks."""
        unread = self._folds if self._folded_root else ()
        return tuple(self.text.count(b"\n", fold.start, fold.stop) for fold in unread)

    @property
    def excess(self) -> str:
        """Why a text that should have a syntax tree has none."""
        if self.root or not self.language.grammar:
            return ""
        return self.past_limit or "its syntax errors take too long to parse"

    @property
    def has_errors(self) -> bool:
        return bool(self.root and self.root.has_error)

    def source(self, node: Node) -> bytes:
        return self.text[node.start_byte : node.end_byte]

    def node_at(self, offset: int) -> Node | None:
        """The smallest that holds this byte."""
        return self.root.descendant_for_byte_range(offset, offset + 1) if self.root else None

    def captures(self, source: str) -> dict[str, list[Node]]:
        """The nodes that a tree-sitter query captures, by capture name, in no order."""
        return tree_sitter.QueryCursor(query(self.language, source)).captures(self.root) if self.root else {}

    @lazy
    def marked(self) -> dict[str, list[Node]]:
        """What the language's own query captures."""
        return self.captures(self.language.query)

    @lazy
    def entity_nodes(self) -> set[Node]:
        return set(self.marked.get("entity", ()))

    @lazy
    def entities(self) -> list[Entity]:
        """In order of their starts, each before those inside it."""
        names: dict[Node, list[str]] = {}
        for name in sorted(set(self.marked.get("name", ())), key=lambda node: node.start_byte):
            owner = name.parent
            while owner and owner not in self.entity_nodes:
                owner = owner.parent
            if owner:
                names.setdefault(owner, []).append(self.source(name).strip(b"\"'`").decode(errors="replace"))
        entities: list[Entity] = []
        around: list[Entity] = []
        for node in sorted(names, key=lambda node: (node.start_byte, -node.end_byte)):
            while around and around[-1].end <= node.start_byte:
                around.pop()
            place = (*(around[-1].place if around else ()), ".".join(names[node]))
            start = node.start_byte if self.language.data else _start_with_decorators(node)
            entities.append(Entity(place, start, node.end_byte, node))
            around.append(entities[-1])
        return entities

    @lazy
    def places(self) -> set[Place]:
        return {(), *(entity.place for entity in self.entities)}

    @lazy
    def borders(self) -> tuple[list[int], list[Place]]:
        """The offsets at which the innermost entity changes, and its place from each one on."""
        events = [(entity.start, 1, len(entity.place), entity.place) for entity in self.entities]
        events += [(entity.end, 0, -len(entity.place), entity.place[:-1]) for entity in self.entities]
        events.sort()
        return [0, *(event[0] for event in events)], [(), *(event[3] for event in events)]

    def place_at(self, offset: int) -> Place:
        offsets, places = self.borders
        return places[bisect_right(offsets, offset) - 1]

    def place_of(self, line: int) -> Place:
        """That of its first word. A line outside the text is at the top."""
        return self.place_at(self.first_offset(line)) if 0 <= line < len(self.lines) else ()

    def entity_name(self, line: int) -> str:
        """The place of a line, for a message."""
        return ".".join(self.place_of(line))

    def lines_of(self, entity: Entity) -> range:
        return range(self.line_at(entity.start), self.line_at(entity.end - 1) + 1)

    def innermost(self, span: range) -> range | None:
        """The lines of the innermost function or class around these."""
        extents = self._extents
        begun = reversed(range(bisect_right(extents, span.start, key=lambda lines: lines.start)))
        return next((extents[at] for at in begun if span.stop <= extents[at].stop), None)

    @lazy
    def _extents(self) -> list[range]:
        return [] if self.language.data else list(map(self.lines_of, self.entities))

    @lazy
    def spans(self) -> list[Span]:
        """Comments, strings and layout, in order and without overlap."""
        kinds = {node.byte_range: kind for kind in _SPAN_KINDS for node in self.marked.get(kind, ())}
        spans: list[Span] = []
        reach = 0
        for start, end in dict(sorted(kinds)).items():  # of those with one start, the longest
            if reach <= start:
                spans.append(Span(start, end, kinds[start, end]))
                reach = end
        return spans

    @lazy
    def _span_ends(self) -> list[int]:
        return [span.end for span in self.spans]

    def spans_in(self, start: int, end: int) -> list[Span]:
        first = last = bisect_right(self._span_ends, start)
        while last < len(self.spans) and self.spans[last].start < end:
            last += 1
        return self.spans[first:last]

    @lazy
    def indentation(self) -> Indentation:
        return Indentation(self.lines)

    @lazy
    def _blocks(self) -> tuple[list[int], list[int]]:
        blocks = self.marked.get("block", ())
        return sorted(node.start_byte for node in blocks), sorted(node.end_byte for node in blocks)

    def nesting_at(self, offset: int) -> int:
        """How many indented blocks of the syntax tree are around the offset."""
        starts, ends = self._blocks
        return bisect_right(starts, offset) - bisect_right(ends, offset)


def near_all(documents: Versions[Document], places: Sequence[Versions[range]]) -> Versions[Document]:
    """Each version `near` its own lines of the places."""
    return Versions(
        documents.base.near(place.base for place in places),
        *(documents[side].near(place[side] for place in places) for side in Side),
    )


_IN_USE: WeakValueDictionary[tuple[bytes, Language], Document] = WeakValueDictionary()


def shared(text: bytes, language: Language) -> Document:
    """The document that someone still holds for this text, so that it is not parsed again. Else a new one."""
    return _IN_USE.setdefault((text, language), Document(text, language))


def _start_with_decorators(node: Node) -> int:
    while (before := node.prev_named_sibling) and before.type in _ATTACHED:
        node = before
    return node.start_byte
