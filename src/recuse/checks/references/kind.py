"""`Kind`: where one sort of name is defined, and how a use of it is told."""

import re
from collections.abc import Callable, Iterable, Iterator
from posixpath import join
from typing import NamedTuple

from recuse.checks.references.new_lines import Line
from recuse.git.trees import Tree
from recuse.merging.result import MergeResult
from recuse.syntax.document import Document
from recuse.syntax.file_kinds import folders_above

Definitions = Callable[[Document], Iterable[tuple[bytes, int]]]
"""Gives each name that a file defines, with its offset."""


class Mention(NamedTuple):
    """A name on a line, as if that were in the file at `path` of `tree`."""

    merge: MergeResult
    tree: Tree
    path: str
    line: Line
    column: int
    name: bytes

    @property
    def before(self) -> bytes:
        return self.line.text[: self.column]

    @property
    def after(self) -> bytes:
        return self.line.text[self.column + len(self.name) :]

    def above(self, *names: str) -> list[str]:
        """The files of these names in the folder of the line and those above it, nearest first."""
        paths = (join(folder, name) for folder in folders_above(self.path) for name in names)
        return [path for path in paths if path in self.tree]

    def read(self, path: str) -> bytes:
        return self.merge.inputs.documents.text(self.tree.get(path)) or b""


class Scope(NamedTuple):
    files: list[str]  # one of them must define the name
    is_sure: bool = True  # whether nothing else can provide it


class Kind(NamedTuple):
    noun: str
    files: str  # matches the paths of those that define such names
    defined: Definitions
    scope: Callable[[Mention], Scope | None]  # None if the mention is no use of such a name


def keys_under(table: str) -> Definitions:
    """For a data file: the keys whose parents, joined by slashes, match the pattern."""

    def keys(document: Document) -> Iterator[tuple[bytes, int]]:
        for entity in document.entities:
            if re.fullmatch(table, "/".join(entity.place[:-1])):
                yield entity.place[-1].encode(), entity.start

    return keys
