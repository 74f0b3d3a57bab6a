"""The code that changed lines depend on, and the code that depends on them.

Names are resolved by the scope rules of the language. One that has none gets only the callers of what changed.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain, islice, zip_longest
from os import fsencode
from posixpath import basename, commonpath
from typing import NamedTuple

from recuse.checks.interfaces.overrides import inherited
from recuse.checks.interfaces.project import Project, SourceCache, Unreadable
from recuse.checks.interfaces.resolver import Resolver
from recuse.court.review.excerpts import OVERRIDE, RelatedExcerpt, call_at, definition_at
from recuse.git.trees import Tree
from recuse.syntax.diff import diff_texts, line_starts, touching
from recuse.syntax.document import Document
from recuse.syntax.file_kinds import is_sample
from recuse.syntax.languages import TEXT, source_of
from recuse.syntax.symbols import generic_outline
from recuse.syntax.symbols.outline import Outline, Symbol, Use
from recuse.syntax.symbols.quick_declarations import is_distinctive
from recuse.syntax.symbols.scope_rules import SymbolKind

_ROOM = 1400  # characters for a span, which are about 400 tokens
_DEFINITIONS = 4
_CALLERS = 3
_NAMES = 16  # of a span that are looked up
_FILES = 6  # that are searched for one name
_MANY = 24  # from this many names on, splitting a text is quicker than searching it for each

_NAME = re.compile(rb"[A-Za-z_]\w++")
_SPACES = bytes(byte if re.match(rb"\w", bytes([byte])) else 32 for byte in range(256))


class ChangedSpan(NamedTuple):
    path: str
    document: Document
    lines: range
    own: range  # its entity, which the reader has anyway
    used: list[bytes]
    changed: dict[bytes, int | None]  # the names that it alters, each with the line that still declares it


class Related:
    """Finds the definitions and callers for changed lines. No name and no place is looked up twice."""

    def __init__(self, before: Tree, after: Tree, is_secret: Callable[[str, bytes], bool]) -> None:
        self._before = before
        self._sources = SourceCache(after.repo.blobs)
        self._project = Project(self._sources, after)
        self._resolver = Resolver(self._project)
        self._homes: dict[tuple[str, bytes], list[str]] = {}
        self._found: dict[tuple[str, int, int], list[RelatedExcerpt]] = {}
        self._spans: dict[tuple[str, int, int], ChangedSpan | None] = {}
        self._is_secret = cache(lambda path: is_secret(path, self._project.text(path)))
        self._removals = cache(self._read_removals)

    def of(self, places: Sequence[tuple[str, range]]) -> list[list[RelatedExcerpt]]:
        """The most useful excerpts of the new version, for each place. An empty range is where lines were removed."""
        keys = [(path, lines.start, lines.stop) for path, lines in places]
        spans = {key: self._span(key[0], range(*key[1:])) for key in keys if key not in self._found}
        self._spans |= spans
        self._index([span for span in spans.values() if span])
        self._found |= {key: self._excerpts(span) if span else [] for key, span in spans.items()}
        return [self._found[key] for key in keys]

    def definitions(self, path: str, lines: range) -> list[RelatedExcerpt]:
        """What these lines refer to."""
        span = self._span(path, lines)
        found = (excerpt for name in span.used for excerpt in self._definitions(span, name)) if span else ()
        return list(_first(span, found, _DEFINITIONS)) if span else []

    def links(self, places: Sequence[tuple[str, range]]) -> list[tuple[str, str]]:
        """Pairs of the places' files of which one bears on the other: first by scopes, then by the rarest names."""
        files = {path for path, _ in places}
        found = [
            (path, it.path) for (path, _), own in zip(places, self.of(places), strict=True) for it in own
        ]
        spans = (span for path, lines in places if (span := self._spans[path, lines.start, lines.stop]))
        named = [(self._homes[self._family(it.path), name], it.path) for it in spans for name in it.changed]
        found += ((path, home) for homes, path in sorted(named, key=lambda it: len(it[0])) for home in homes)
        return [pair for pair in dict.fromkeys(found) if pair[1] in files]

    def _span(self, path: str, lines: range) -> ChangedSpan | None:
        text = self._project.text(path)
        if not text or not source_of(path):
            return None
        outline = self._outline(path)
        document = outline.document if outline else Document(text, TEXT)
        lines = range(min(lines.start, len(document.lines)), min(lines.stop, len(document.lines)))
        code = b"".join(document.lines[lines.start : lines.stop])
        used = sorted(
            dict.fromkeys(_NAME.findall(code)), key=lambda name: _name_priority(name, code), reverse=True
        )
        altered = list(outline.declared_around(lines) if outline else generic_outline.around(document, lines))
        own = document.innermost(lines) or range(min([lines.start, *(at for _, at in altered)]), lines.stop)
        gone = (name for place, names in self._removals(path) if touching(place, lines) for name in names)
        changed = dict(islice(chain(((name, None) for name in gone), dict(altered).items()), _CALLERS))
        return ChangedSpan(path, document, lines, own, used[:_NAMES], changed)

    def _index(self, spans: list[ChangedSpan]) -> None:
        """Find which files of each language have each name, in one pass over the repository."""
        wanted: dict[str, set[bytes]] = defaultdict(set)
        for span in spans:
            family = self._family(span.path)
            for name in span.changed:
                if (family, name) not in self._homes:
                    self._homes[family, name] = []
                    wanted[family].add(name)
        if not wanted:
            return
        tree = self._project.tree
        families = {path: family for path in sorted(tree) if wanted.get(family := self._family(path))}
        self._sources.load(map(tree.get, families))
        for path, family in families.items():
            text, names = self._project.text(path), wanted[family]
            present = names.intersection(text.translate(_SPACES).split()) if len(names) >= _MANY else names
            for name in present:
                if generic_outline.word(name).search(text):
                    self._homes[family, name].append(path)

    def _excerpts(self, span: ChangedSpan) -> list[RelatedExcerpt]:
        callers = _round_robin(self._callers(span, name) for name in span.changed)
        definitions = (excerpt for name in span.used for excerpt in self._definitions(span, name))
        chosen, room = [], _ROOM
        overrides = (excerpt for name in span.changed for excerpt in self._overrides(span, name))
        wanted = (overrides, _CALLERS), (definitions, _DEFINITIONS), (callers, _CALLERS)
        for excerpt in _round_robin(_first(span, excerpts, count) for excerpts, count in wanted):
            if (size := len(excerpt.path) + len(excerpt.text)) <= room:
                room -= size
                chosen.append(excerpt)
        return sorted(chosen, key=lambda excerpt: excerpt.kind == "caller")

    def _definitions(self, span: ChangedSpan, name: bytes) -> Iterator[RelatedExcerpt]:
        if outline := self._outline(span.path):
            starts = span.document.starts
            for use in islice(outline.uses(name, starts[span.lines.start], starts[span.lines.stop]), 2):
                symbols = [it for it in self._meaning(outline, use) if _is_shared(it)]
                if symbols and not self._is_secret((symbol := max(symbols, key=_has_body)).outline.path):
                    yield definition_at(symbol.outline.path, symbol.outline.document, symbol.line)

    def _overrides(self, span: ChangedSpan, name: bytes) -> Iterator[RelatedExcerpt]:
        """The methods of subclasses that take the place of a changed one."""
        for outline in filter(None, map(self._outline, self._nearest(span, name))):
            for node in islice(outline.occurrences(name, 0, len(outline.text)), 4 * _NAMES):
                method = outline.symbol_at(outline.chain(node))
                if method and method.scope and method.scope.type in outline.rules.classes:
                    with suppress(Unreadable, RecursionError):
                        bases = inherited(self._resolver, method).symbols
                        if any((it.outline.path, it.line) == (span.path, span.changed[name]) for it in bases):
                            yield replace(
                                definition_at(outline.path, outline.document, method.line), kind=OVERRIDE
                            )

    def _callers(self, span: ChangedSpan, name: bytes) -> Iterator[RelatedExcerpt]:
        """One call from each file. An older call is preferred, since nobody may have looked at it."""
        for path in self._nearest(span, name):
            outline = self._outline(path)
            document = outline.document if outline else Document(self._project.text(path), TEXT)
            if outline and span.changed[name] is not None:
                uses = islice(outline.uses(name, 0, len(outline.text)), _NAMES)
                offsets = [it.chain[0].start_byte for it in uses if self._reaches(outline, it, span)]
            else:
                offsets = list(generic_outline.calls(document, name))
            lines = [it for it in map(document.line_at, offsets) if path != span.path or it not in span.own]
            old = self._sources.text(self._before.get(path)) or b""
            if lines:
                yield call_at(path, document, max(lines, key=lambda line: document.lines[line] in old))

    def _reaches(self, outline: Outline, use: Use, span: ChangedSpan) -> bool:
        """Whether the use refers to the changed definition, or to its prototype in a header."""
        return any(
            (it.outline.path, it.line) == (span.path, span.changed[use.name])
            or (it.kind is SymbolKind.FUNCTION and it.outline.path.endswith(it.outline.rules.included))
            for it in self._meaning(outline, use)
        )

    def _meaning(self, outline: Outline, use: Use) -> list[Symbol]:
        with suppress(Unreadable, RecursionError):
            if found := self._resolver.meaning(outline, use):
                return self._resolver.behind(found).symbols
        return []

    def _nearest(self, span: ChangedSpan, name: bytes) -> list[str]:
        """Of the files that have the name, those likeliest to mean the same by it."""
        stem = fsencode(basename(span.path).partition(".")[0])

        def distance(path: str) -> tuple[bool, bool, int]:
            is_stranger = path != span.path and stem not in self._project.text(path)
            return is_sample(path), is_stranger, -len(commonpath([path, span.path]))

        paths = sorted(self._homes.get((self._family(span.path), name), ()), key=distance)
        return list(islice((path for path in paths if not self._is_secret(path)), _FILES))

    def _read_removals(self, path: str) -> list[tuple[range, list[bytes]]]:
        """Where the file lost its only declaration of some names."""
        old, new = self._sources.text(self._before.get(path)) or b"", self._project.text(path)
        kept, starts = {name for name, _ in generic_outline.declarations(new)}, line_starts(old + b"\n")
        removals = []
        for hunk in diff_texts(old + b"\n", new + b"\n"):
            if hunk.old and (removed := old[starts[hunk.old.start] : starts[hunk.old.stop] - 1]):
                names = (name for name, _ in generic_outline.declarations(removed) if name not in kept)
                removals.append((hunk.new, list(filter(is_distinctive, names))))
        return removals

    def _outline(self, path: str) -> Outline | None:
        with suppress(Unreadable):
            return self._project.outline(path)
        return None

    def _family(self, path: str) -> str:
        rules, source = self._sources.rules(path), source_of(path)
        if rules:
            return rules.family
        return (source.embeds or source.name) if source else ""


def _name_priority(name: bytes, code: bytes) -> tuple[bool, bool]:
    return name + b"(" in code, is_distinctive(name) or name[:1].isupper()


def _is_shared(symbol: Symbol) -> bool:
    return symbol.kind not in (SymbolKind.LOCAL, SymbolKind.PARAMETER)


def _has_body(symbol: Symbol) -> bool:
    return symbol.part("body") is not None


def _first(span: ChangedSpan, excerpts: Iterable[RelatedExcerpt], count: int) -> Iterator[RelatedExcerpt]:
    """The first distinct excerpts that are not from the span's own entity."""
    seen: set[RelatedExcerpt] = set()
    for excerpt in excerpts:
        if excerpt not in seen and (excerpt.path != span.path or excerpt.line - 1 not in span.own):
            seen.add(excerpt)
            yield excerpt
            if len(seen) == count:
                return


def _round_robin(rows: Iterable[Iterator[RelatedExcerpt]]) -> Iterator[RelatedExcerpt]:
    return filter(None, chain.from_iterable(zip_longest(*rows)))
