"""One version of one text file. Everything about it is worked out on first use."""

import re
from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Sequence
from io import BytesIO
from typing import NamedTuple
from weakref import WeakValueDictionary

import tree_sitter
from msgspec import Struct
from tree_sitter import Node

from recuse.core.lazy import lazy
from recuse.syntax import limits
from recuse.syntax.definition_forms import Definition
from recuse.syntax.diff import line_starts
from recuse.syntax.indentation import Indentation, indent_of
from recuse.syntax.language import DIRECTIVES, Language, query
from recuse.syntax.parents import Parents
from recuse.syntax.parsing import Parsed, parse
from recuse.syntax.spans import Span, lexed, with_directives

QualifiedName = tuple[str, ...]
"""The names of an entity and of those around it, outermost first. Empty at the top of a file."""

_NAME_LENGTH = 60  # bytes that are shown of a heading, a selector or a message
# Where two claim one node, the later wins.
_SPAN_KINDS = ("string", "quoted", "text", "verbatim", "comment", "directive", "layout")
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


class Entity(NamedTuple):
    place: QualifiedName
    start: int  # byte offsets, decorators included
    end: int
    node: Node


class Token(Struct, frozen=True, gc=False):
    """A word or a sign. Millions are made, and a struct takes a fifth of the time of a named tuple."""

    text: bytes
    start: int
    end: int


def is_opaque(content: bytes) -> bool:
    """Whether the content has no parts that could be merged: binary, or a pointer to large file storage."""
    return b"\0" in content[:8000] or content.startswith(_LFS_POINTER)


def split_lines(text: bytes) -> list[bytes]:
    """Lines as git sees them: each ends after a line feed, and a carriage return ends none."""
    return BytesIO(text).readlines()


class Document:
    """A text with its lines, syntax tree and entities. Lines are numbered from 0, and offsets count bytes."""

    def __init__(self, text: bytes, language: Language) -> None:
        self.text = text
        self.language = language
        self.known_tokens: dict[int, list[Token]] = {}  # by line
        self.known_keys: dict[int, bytes] = {}
        self.known_margins: dict[Span, int] = {}
        self.known_units: dict[bool, dict[Node, Node | None]] = {
            False: {},
            True: {},
        }  # see `order._innermost`

    @lazy
    def lines(self) -> list[bytes]:
        return split_lines(self.text)

    @lazy
    def starts(self) -> Sequence[int]:
        """The offset of each line, and then of the end."""
        return line_starts(self.text)

    @lazy
    def filled(self) -> list[int]:
        """The lines that are not blank."""
        return [number for number, line in enumerate(self.lines) if not line.isspace()]

    @lazy
    def copies(self) -> Counter[bytes]:
        """How often it has each line, without indentation."""
        return Counter(map(bytes.strip, self.lines))

    @lazy
    def lines_with(self) -> dict[bytes, list[int]]:
        """Where it has each line, without indentation."""
        numbers: dict[bytes, list[int]] = {}
        for number, line in enumerate(self.lines):
            numbers.setdefault(line.strip(), []).append(number)
        return numbers

    def line_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset, hi=max(len(self.starts) - 1, 1)) - 1

    def first_offset(self, line: int) -> int:
        """Where the line's text begins, after its indentation."""
        return self.starts[line] + len(indent_of(self.lines[line]))

    @lazy
    def past_limit(self) -> str:
        return limits.excess(self.text, self.language)

    @lazy
    def _parsed(self) -> Parsed | None:
        return parse(self.text, self.language) if self.language.grammar and not self.past_limit else None

    @lazy
    def root(self) -> Node | None:
        """The syntax tree; None in a language that is not parsed, and past a limit."""
        return self._parsed.tree.root_node if self._parsed else None

    @property
    def is_parsed(self) -> bool:
        """Whether anyone has asked for the syntax tree yet."""
        return "root" in vars(self)

    @property
    def excess(self) -> str:
        """Why a text that should have a syntax tree has none."""
        if self.root or not self.language.grammar:
            return ""
        return self.past_limit or "its syntax errors take too long to parse"

    @property
    def has_errors(self) -> bool:
        return bool(self.root and self.root.has_error)

    @lazy
    def is_misread(self) -> bool:
        """Whether a partial grammar skipped some of the text. A token that it only supplied does no harm."""
        pending = [self.root] if self.root and self.language.partial_grammar else []
        for node in pending:
            pending += (child for child in node.children if child.has_error)
        return any(node.is_error for node in pending)

    @property
    def has_parsed_spans(self) -> bool:
        return not self.language.is_lexed and self.root is not None

    def source(self, node: Node) -> bytes:
        return self.text[node.start_byte : node.end_byte]

    def node_at(self, offset: int) -> Node | None:
        """The smallest node that holds this byte."""
        return self.root.descendant_for_byte_range(offset, offset + 1) if self.root else None

    @lazy
    def parents(self) -> Parents:
        return Parents(self.root)

    def captures(self, source: str) -> dict[str, list[Node]]:
        """The nodes that a tree-sitter query captures, by capture name, in no order."""
        if self.root is None:
            return {}
        return tree_sitter.QueryCursor(query(self.language, source)).captures(self.root, self._holds)

    def _holds(
        self,
        predicate: str,
        args: Sequence[tuple[str, str]],
        pattern_index: int,
        captures: dict[str, list[Node]],
    ) -> bool:
        """The predicate `(#has? @capture "pattern")`. Tree-sitter's own `#match?` fails on bytes that are not UTF-8."""
        (capture, _), (pattern, _) = args
        return all(re.search(pattern.encode(), self.source(node)) for node in captures[capture])

    @lazy
    def marked(self) -> dict[str, list[Node]]:
        """What the language's own query captures."""
        return self.captures(self.language.query)

    @lazy
    def entity_nodes(self) -> set[Node]:
        return set(self.marked.get("entity", ()))

    @lazy
    def entities(self) -> list[Entity]:
        """The functions, classes and keys, in order of their starts, each before those inside it."""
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
            start = _start_with_decorators(node, self.language)
            entities.append(Entity(place, start, node.end_byte, node))
            around.append(entities[-1])
        return entities

    @lazy
    def named(self) -> dict[QualifiedName, list[Entity]]:
        """The entities with each name. There are several where a function is overloaded, say."""
        entities: dict[QualifiedName, list[Entity]] = {}
        for entity in self.entities:
            entities.setdefault(entity.place, []).append(entity)
        return entities

    @lazy
    def places(self) -> set[QualifiedName]:
        return {(), *(entity.place for entity in self.entities)}

    @lazy
    def borders(self) -> tuple[list[int], list[QualifiedName]]:
        """The offsets at which the innermost entity changes, and its place from each one on."""
        events = [(entity.start, 1, len(entity.place), entity.place) for entity in self.entities]
        events += [(entity.end, 0, -len(entity.place), entity.place[:-1]) for entity in self.entities]
        events.sort()
        return [0, *(event[0] for event in events)], [(), *(event[3] for event in events)]

    def place_at(self, offset: int) -> QualifiedName:
        offsets, places = self.borders
        return places[bisect_right(offsets, offset) - 1]

    def place_of(self, line: int) -> QualifiedName:
        """The entity around the line's first word. A line outside the text is at the top."""
        return self.place_at(self.first_offset(line)) if 0 <= line < len(self.lines) else ()

    def entity_name(self, line: int) -> str:
        """The place of a line, for a message."""
        if self.language.reader and not self.language.grammar and 0 <= line < len(self.lines):
            return self._read_names[line]
        return ".".join(self.place_of(line))

    @lazy
    def definitions(self) -> list[Definition]:
        """What the language's `reader` finds, in order of their starts, each before those inside it."""
        found = self.language.reader(self.text) if self.language.reader and not self.past_limit else ()
        return sorted(found, key=lambda it: (it.start, -it.end))

    @lazy
    def free_definitions(self) -> dict[int, Definition]:
        """Those whose order is free and that have their lines to themselves, by their first line."""
        free = {}
        for it in (it for it in self.definitions if it.is_free):
            first, stop = self.line_at(it.start), self.starts[self.line_at(it.end - 1) + 1]
            rest = self.text[it.end : stop].strip()
            if self.first_offset(first) == it.start and re.fullmatch(rb"(?://.*|<!--[^<>]*-->)?", rest):
                free[first] = it
        return free

    @lazy
    def _read_names(self) -> list[str]:
        """For each line, the names of the definitions around its first word."""
        names, last = [""] * len(self.lines), None
        for it in self.definitions:
            first, stop = self.line_at(it.start), self.line_at(it.end - 1) + 1
            first += self.first_offset(first) < it.start
            if first < stop and last != (it.start, it.end):
                name = b" ".join(it.name[:_NAME_LENGTH].split()).decode(errors="replace")
                names[first:stop] = [".".join(filter(None, (names[first], name)))] * (stop - first)
            last = it.start, it.end
        return names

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
        """Comments, directives, strings and layout, in order and without overlap."""
        it = self.language
        if self.has_parsed_spans:
            spans = self._captured_spans()
        else:
            spans = lexed(
                self.text, comment=it.comments, verbatim=it.verbatim, string=it.strings, text=it.text
            )
        if not any(span.kind == "comment" for span in spans):
            return spans
        directives = b"|".join(filter(None, (it.directives, DIRECTIVES)))
        return list(with_directives(spans, re.finditer(directives, self.text)))

    def _captured_spans(self) -> list[Span]:
        is_spared = len(self.text) > limits.HUGE and "marked" not in vars(self)  # nobody may want the rest
        marked = self.captures(self.language.query) if is_spared else self.marked
        kinds = {node.byte_range: kind for kind in _SPAN_KINDS for node in marked.get(kind, ())}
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

    def is_comment(self, line: int) -> bool:
        """Whether the line starts in a comment."""
        offset = self.first_offset(line)
        return any(span.kind == "comment" for span in self.spans_in(offset, offset + 1))

    def may_be_code(self, start: int, end: int) -> bool:
        """Whether the bytes are outside all spans. Only a syntax tree rules out code in a string, as in `"${a}"`."""
        return not (self.has_parsed_spans and self.spans_in(start, end))

    @lazy
    def marks(self) -> dict[int, set[int]]:
        """By line, the offsets at which a space or a line break, or the lack of one, has a meaning."""
        offsets = [node.start_byte for node in self.marked.get("mark", ())]
        offsets += [node.end_byte for node in self.marked.get("mark_end", ())]
        for pattern in self.language.marks:
            found = re.finditer(pattern, self.text)
            offsets += [it.end() for it in found if not self.spans_in(it.start(), it.start() + 1)]
        marks: dict[int, set[int]] = {}
        for offset in offsets:
            marks.setdefault(self.line_at(offset), set()).add(offset)
        return marks

    @lazy
    def counts_line_ends(self) -> bool:
        """Whether CRLF and LF differ in meaning. After a shebang they do in any language."""
        return self.language.line_ends or self.text.startswith(b"#!")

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


_IN_USE: WeakValueDictionary[tuple[bytes, Language], Document] = WeakValueDictionary()
_RECENT: deque[Document] = deque(maxlen=12)
_SMALL = 400_000  # bytes


def shared(text: bytes, language: Language) -> Document:
    """The document for this text that someone holds or that was lately made, so that it is not parsed again."""
    document = _IN_USE.setdefault((text, language), Document(text, language))
    if len(text) <= _SMALL and document not in _RECENT:
        _RECENT.append(document)
    return document


def _start_with_decorators(node: Node, language: Language) -> int:
    while (before := node.prev_named_sibling) and language.is_attached(before):
        node = before
    return node.start_byte
