"""A text that git could not merge, and the regions in it that rules work on."""

from __future__ import annotations

from dataclasses import dataclass

from recuse.core.lazy import lazy
from recuse.core.sides import Side, Versions
from recuse.merging.regions import Region
from recuse.syntax.document import Document, shared, split_lines
from recuse.syntax.language import Language, grammar
from recuse.syntax.languages import language_of
from recuse.syntax.token_runs import TokenDiff, TokenRun


class ConflictedText:
    """Merged texts and conflicts in turn, such as `[b"def f():\\n", Versions(base, ours, theirs), b""]`.

    `sources` are the three files that git merged, where they are known.
    """

    def __init__(
        self, path: str, parts: list[bytes | Versions[bytes]], sources: Versions[bytes] | None = None
    ) -> None:
        self.path = path
        self.parts = parts
        self.sources = sources

    @lazy
    def language(self) -> Language:
        return language_of(self.path, *(self.sources or self._texts))

    @lazy
    def _texts(self) -> Versions[bytes]:
        columns = zip(*((part,) * 3 if isinstance(part, bytes) else part for part in self.parts), strict=True)
        return Versions(*map(b"".join, columns))

    @lazy
    def documents(self) -> Versions[Document]:
        """The merged text, with one version's text in every region."""
        return self._texts.map(lambda text: shared(text, self.language))

    @lazy
    def regions(self) -> list[ConflictRegion]:
        regions, starts, language = [], [0, 0, 0], self.language
        sources = self.sources.map(lambda text: shared(text, language)) if self.sources else self.documents
        for part in self.parts:
            texts = (part,) * 3 if isinstance(part, bytes) else part
            stops = [start + len(split_lines(text)) for start, text in zip(starts, texts, strict=True)]
            if not isinstance(part, bytes):
                spans = Versions(*map(range, starts, stops))
                regions.append(ConflictRegion(self.path, self.documents, spans, sources))
            starts = stops
        return regions

    def filled(self, texts: list[bytes]) -> tuple[bytes, list[range]]:
        """The whole text with these in its regions, and the lines that each of them takes."""
        pieces, spans, line = [], [], 0
        fillings = iter(texts)
        for part in self.parts:
            pieces.append(part if isinstance(part, bytes) else next(fillings))
            stop = line + len(split_lines(pieces[-1]))
            if not isinstance(part, bytes):
                spans.append(range(line, stop))
            line = stop
        return b"".join(pieces), spans


@dataclass(eq=False)
class ConflictRegion:
    """A region, or a part of one: some lines of each of a text's `documents`.

    It does not refer to the text, so that there is no cycle to keep their syntax trees in memory.
    """

    path: str
    documents: Versions[Document]
    spans: Versions[range]
    sources: Versions[Document]  # the file as each version has it, without git's merge around the regions
    whole: ConflictRegion | None = None  # the region, if this is a part of one

    @lazy
    def lines(self) -> Versions[list[bytes]]:
        pairs = zip(self.documents, self.spans, strict=True)
        return Versions(*(document.lines[span.start : span.stop] for document, span in pairs))

    @property
    def texts(self) -> Versions[bytes]:
        return self.lines.map(b"".join)

    @lazy
    def runs(self) -> Versions[TokenRun]:
        return Versions(*map(TokenRun, self.documents, self.spans))

    @lazy
    def diffs(self) -> dict[Side, TokenDiff]:
        return {side: TokenDiff(self.runs.base, self.runs[side]) for side in Side}

    def is_keyword(self, word: bytes) -> bool:
        language = self.documents.base.language
        return bool(language.grammar) and grammar(language).id_for_node_kind(word.decode(), False) is not None

    def part(self, part: Region) -> ConflictRegion:
        """One of the `line_regions` of this region's lines."""
        pairs = zip(self.spans, part.spans, strict=True)
        inner = (range(own.start + span.start, own.start + span.stop) for own, span in pairs)
        return ConflictRegion(self.path, self.documents, Versions(*inner), self.sources, self.whole or self)
