"""Gather, file by file, what may have been broken."""

from dataclasses import dataclass, field

from recuse.checks.interfaces.abstract_methods import implementers
from recuse.checks.interfaces.candidates import Suspect, dropped, suspects
from recuse.checks.interfaces.changes import Alteration, changes
from recuse.checks.interfaces.moved_lines import carried
from recuse.checks.interfaces.project import Project
from recuse.core.sides import Side, Versions
from recuse.merge.result import MergeResult
from recuse.syntax.symbols.names import Symbol


@dataclass
class Case:
    """What is to be judged in one file of the result, each with the side that wrote it."""

    path: str
    paths: Versions[str | None]  # in the base and the parents
    uses: list[tuple[Side, Suspect]] = field(default_factory=list)
    classes: list[tuple[Side, Alteration, list[Symbol]]] = field(default_factory=list)  # with their bases
    moved: list[tuple[Side, str, Suspect]] = field(default_factory=list)  # with the file that it came from

    def key(self, result: Project) -> object:
        uses = [(side, suspect.key) for side, suspect in self.uses]
        moved = [(side, origin, suspect.key) for side, origin, suspect in self.moved]
        classes = [
            (side, it.outline.path, result.version_of(it.outline.path), it.node.byte_range)
            for side, _, bases in self.classes
            for it in bases
        ]
        return self.path, self.paths, result.version_of(self.path), uses, classes, moved


def cases_in(merge: MergeResult, result: Project) -> list[Case]:
    unseen = {side: changes(merge, result, side) for side in Side}
    paths = {file.path: file.paths for file in merge.files}
    cases: dict[str, Case] = {}

    def case(path: str) -> Case:
        return cases.setdefault(path, Case(path, paths.get(path, Versions(path, path, path))))

    everywhere = list(dropped(result, unseen[Side.OURS], unseen[Side.THEIRS]))
    for user in Side:
        own, foreign = unseen[user.other], unseen[user]
        for suspect in (*suspects(own, foreign), *everywhere):
            case(suspect.path).uses.append((user, suspect))
        for change, interfaces in implementers(result, own, foreign).items():
            case(change.path).classes.append((user, change, interfaces))
        for origin, suspect in carried(own, merge.inputs[user], merge.inputs.moves[user]):
            case(suspect.path).moved.append((user, origin, suspect))
    return [cases[path] for path in sorted(cases)]
