"""Gather, file by file, what may have been broken."""

from collections.abc import Collection
from dataclasses import dataclass, field

from recuse.checks.interfaces.abstract_methods import implementers
from recuse.checks.interfaces.candidate_lines import (
    CandidateUses,
    candidate_uses,
    moved_uses,
    uses_of_dropped,
)
from recuse.checks.interfaces.project import Project
from recuse.checks.interfaces.source_diffs import KnownDiffs, SourceDiff, compare_all, source_diffs
from recuse.core.sides import Side, Versions
from recuse.merging.result import MergeResult
from recuse.syntax.symbols.outline import Symbol


@dataclass
class FileCandidates:
    """What is to be checked in one file of the result, each with the side that wrote it."""

    path: str
    paths: Versions[str | None]  # in the base and the parents
    uses: list[tuple[Side, CandidateUses]] = field(default_factory=list)
    classes: list[tuple[Side, SourceDiff, list[Symbol]]] = field(default_factory=list)  # with their bases
    moved: list[tuple[Side, str, CandidateUses]] = field(
        default_factory=list
    )  # with the file that it came from

    def key(self, result: Project) -> object:
        uses = [(side, candidates.key) for side, candidates in self.uses]
        moved = [(side, origin, candidates.key) for side, origin, candidates in self.moved]
        classes = [
            (side, it.outline.path, result.version_of(it.outline.path), it.node.byte_range)
            for side, _, bases in self.classes
            for it in bases
        ]
        return self.path, self.paths, result.version_of(self.path), uses, classes, moved


def candidates_by_file(
    merge: MergeResult, result: Project, known: KnownDiffs, only: Collection[str] | None
) -> list[FileCandidates]:
    """The candidates in every file, or `only` in these."""
    unseen = {side: source_diffs(merge, result, side, known) for side in Side}
    families = set.intersection(*({it.rules.family for it in own} for own in unseen.values()))
    compare_all(
        (it for own in unseen.values() for it in own if it.rules.family in families),
        merge.inputs.repo.blobs.cache,
    )
    paths = {file.path: file.paths for file in merge.files}
    cases: dict[str, FileCandidates] = {}

    def case(path: str) -> FileCandidates:
        return cases.setdefault(path, FileCandidates(path, paths.get(path, Versions(path, path, path))))

    everywhere = list(uses_of_dropped(result, unseen[Side.OURS], unseen[Side.THEIRS]))
    for user in Side:
        own, foreign = [it for it in unseen[user.other] if only is None or it.path in only], unseen[user]
        for candidates in (*candidate_uses(own, foreign), *everywhere):
            case(candidates.path).uses.append((user, candidates))
        for change, interfaces in implementers(result, own, foreign).items():
            case(change.path).classes.append((user, change, interfaces))
        for origin, candidates in moved_uses(own, merge.inputs[user], merge.inputs.moves[user]):
            case(candidates.path).moved.append((user, origin, candidates))
    return [cases[path] for path in sorted(cases) if only is None or path in only]
