"""What a repair is given, and what it gives."""

from dataclasses import dataclass
from typing import NamedTuple

from recuse.checks.interfaces.file_versions import View
from recuse.checks.interfaces.project import Project
from recuse.checks.interfaces.resolver import Resolver
from recuse.core.findings import Finding
from recuse.core.lazy import lazy
from recuse.core.sides import Side
from recuse.merging.result import MergeResult
from recuse.syntax.document import Document
from recuse.syntax.symbols.outline import Outline


class Repair(NamedTuple):
    rule: str
    reason: str
    text: bytes  # of the whole file


@dataclass
class Site:
    """A finding in a result that has no markers in its file, and may have had other repairs there."""

    merge: MergeResult
    finding: Finding
    parents: dict[Side, Resolver]
    lines_at_fault: set[int]  # where the finding's lines are now, from 0

    @property
    def document(self) -> Document:
        document = self.merge.document(self.merge.result, self.finding.file)
        assert document
        return document

    @property
    def name(self) -> bytes:
        return self.finding.names[0]

    @property
    def side(self) -> Side:
        """The side that wrote the broken use. The other changed the declaration."""
        assert self.finding.side
        return self.finding.side

    @lazy
    def result(self) -> View:
        sources = self.parents[Side.OURS].project.sources
        return View(Resolver(Project(sources, self.merge.result, self.merge.open)), self.finding.file)

    def parent(self, side: Side) -> View:
        return View(self.parents[side], self.merge.path_in(side, self.finding.file))

    def changer_files(self, name: bytes) -> list[Outline]:
        """The changing side's version of each file that it changed and that has the name, in this language."""
        project, family = self.parents[self.side.other].project, self.result.outline.rules.family
        paths = sorted(self.merge.inputs[self.side.other].changed & project.paths)
        paths = [path for path in paths if (rules := project.rules(path)) and rules.family == family]
        return [project.outline(path) for path in paths if name in project.text(path)]
