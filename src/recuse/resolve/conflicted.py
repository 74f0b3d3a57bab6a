"""A text that git could not merge."""

from typing import NamedTuple

from recuse.checks.scene import Sides
from recuse.core.lazy import lazy
from recuse.core.sides import Versions
from recuse.resolve.markers import Part, Region
from recuse.syntax.document import Document, split_lines
from recuse.syntax.languages import language_of


class Spot(NamedTuple):
    """A region, and its lines in each of the text's `documents`."""

    region: Region
    lines: Versions[range]


class ConflictedText:
    def __init__(self, sides: Sides, path: str, paths: Versions[str | None], parts: list[Part]) -> None:
        self.sides = sides
        self.path = path
        self.paths = paths  # the file's name in each version
        self.parts = parts

    @lazy
    def documents(self) -> Versions[Document]:
        """The merged text, with one version's text in every region."""
        columns = zip(*((part,) * 3 if isinstance(part, bytes) else part for part in self.parts), strict=True)
        return Versions(*(Document(b"".join(column), language_of(self.path)) for column in columns))

    @lazy
    def spots(self) -> list[Spot]:
        spots, starts = [], [0, 0, 0]
        for part in self.parts:
            texts = (part,) * 3 if isinstance(part, bytes) else part
            stops = [start + len(split_lines(text)) for start, text in zip(starts, texts, strict=True)]
            if not isinstance(part, bytes):
                spots.append(Spot(part, Versions(*map(range, starts, stops))))
            starts = stops
        return spots
