"""Check suggestions before they are shown: all together, in their files and against the names of the tree.

Conflicts with no suggestion are tried with each side's text, and only a fault that is there both times counts.
A suggestion that is at fault is mended if it can be. Else the next candidate takes its place, or it is withdrawn.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from recuse.checks.interfaces.file_versions import View
from recuse.checks.list_order import crossings
from recuse.core.conflicts import Conflict, Resolution
from recuse.core.lazy import lazy
from recuse.core.sides import Side
from recuse.git.trees import Tree
from recuse.merging.assumed_answers import with_answers
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergedFile, MergeResult
from recuse.resolve.faults import Fault, faults_in
from recuse.resolve.mend_suggestions import by_import, by_rewrite, with_repair
from recuse.resolve.tree_editor import with_suggestions
from recuse.resolve.undefined_names import Sources, names_of, sources_of
from recuse.syntax.diff import diff_texts, follow, touching
from recuse.syntax.document import Document, split_lines
from recuse.syntax.tokens import words

_ROUNDS = 5  # what is still at fault after so many is withdrawn


class Proposal(NamedTuple):
    resolution: Resolution
    conflict: Conflict | None  # None for the fix of another finding

    @property
    def paths(self) -> set[str]:
        """The files of which it writes a part."""
        own = [self.conflict.path] if self.conflict and self.conflict.region else []
        return {*own, *(patch.path for patch in self.resolution.patches)}


def with_checked_suggestions(
    inputs: MergeInputs, tree: Tree, conflicts: Sequence[Conflict]
) -> list[Conflict]:
    """The open conflicts of the tree, with only such suggestions as pass."""
    proposed = {it.id: Proposal(it.suggestion, it) for it in conflicts if it.suggestion}
    passed, objections = _check(inputs, tree, conflicts, proposed)
    return [
        replace(
            conflict,
            suggestion=passed.get(conflict.id),
            finding=replace(conflict.finding, proof=conflict.finding.proof + objections.get(conflict.id, "")),
        )
        for conflict in conflicts
    ]


def checked_fixes(
    inputs: MergeInputs, tree: Tree, conflicts: Sequence[Conflict], fixes: Mapping[str, Resolution]
) -> dict[str, Resolution]:
    """Those of the fixes for other findings that pass, with the conflicts' own suggestions taken."""
    proposed = {id: Proposal(it, None) for id, it in fixes.items()}
    return _check(inputs, tree, conflicts, proposed)[0] if fixes else {}


def _check(
    inputs: MergeInputs, tree: Tree, conflicts: Sequence[Conflict], proposed: dict[str, Proposal]
) -> tuple[dict[str, Resolution], dict[str, str]]:
    """By id, the suggestions that pass, and a sentence on each that was withdrawn."""
    objections: dict[str, str] = {}
    paths = {path for it in proposed.values() for path in it.paths}
    others = [it for it in conflicts if it.id not in proposed]
    has_open = any(not it.suggestion for it in others)
    for left in reversed(range(_ROUNDS)):
        trial = _Trial(inputs, tree, others, proposed, Side.OURS)
        found = trial.faults(paths)
        if found and (has_open or objections):
            again = _Trial(inputs, tree, others, proposed, Side.THEIRS).faults({it[1] for it in found})
            found = [
                it for it in found if any(it[:2] == each[:2] and it[2].what == each[2].what for each in again)
            ]
        paths = set()
        for id in dict.fromkeys(id for id, _, _ in found):
            proposal = proposed.pop(id)
            faults = [(path, fault) for each, path, fault in found if each == id]
            better = left and (trial.mended(proposal, faults, proposed) or _next(proposal.resolution))
            if better:
                proposed[id] = proposal._replace(resolution=better)
            elif proposal.conflict:
                others.append(replace(proposal.conflict, suggestion=None))
                objections[id] = (
                    f" The `{proposal.resolution.rule}` rule's answer would leave {faults[0][1].what}."
                )
            paths |= proposal.paths | set(better.paths if better else ())
        if not found:
            break
    return {id: replace(it.resolution, fallbacks=()) for id, it in proposed.items()}, objections


def _next(resolution: Resolution) -> Resolution | None:
    rest = resolution.fallbacks
    return replace(rest[0], fallbacks=rest[1:]) if rest else None


def _sources(file: MergedFile, conflict: Conflict | None) -> Sources:
    """The file in each parent, and that of the conflict if its code was moved here."""
    is_moved = conflict and conflict.path != file.path
    return [*sources_of(file), *((side, conflict.path) for side in Side if conflict and is_moved)]


class _Trial:
    """The tree with the proposals taken. Each other conflict takes its suggestion, or else the side's text."""

    def __init__(
        self,
        inputs: MergeInputs,
        tree: Tree,
        others: Sequence[Conflict],
        proposed: Mapping[str, Proposal],
        side: Side,
    ) -> None:
        self._inputs, self._names, self._marked, self._proposed = (
            inputs,
            names_of(inputs),
            tree,
            dict(proposed),
        )
        self._others = [Proposal(it.suggestion or it.take(side), it) for it in others]
        self._side = side
        self._tree = with_suggestions(
            tree, sorted([*self._others, *proposed.values()], key=lambda it: bool(it.conflict))
        )
        self._resolver = self._names.resolver(self._tree)

    def __reduce__(self) -> tuple[object, ...]:
        others = [it.conflict for it in self._others]
        return _Trial, (self._inputs, self._marked, others, self._proposed, self._side)

    @lazy
    def _files(self) -> dict[str, MergedFile]:
        return {file.path: file for file in MergeResult(self._inputs, self._tree).files}

    @lazy
    def _without(self) -> Tree:
        """The same with no proposal taken."""
        taken = (Proposal(it.take(self._side), it) for _, it in self._proposed.values() if it)
        return with_suggestions(self._marked, [*self._others, *taken])

    @lazy
    def _combined(self) -> set[bytes]:
        """The words on lines that a proposal made of both sides' edits. Such a declaration is in neither parent."""
        return words(
            line
            for resolution, conflict in self._proposed.values()
            if conflict and conflict.region
            for line in set(split_lines(resolution.text)).difference(*map(split_lines, conflict.region))
        )

    def _document(self, tree: Tree, path: str) -> Document | None:
        return self._inputs.documents.document(path, tree.get(path))

    def faults(self, paths: set[str]) -> list[tuple[str, str, Fault]]:
        """The faults in these files, each after the id of the proposal that is to blame, and its path."""
        jobs = sorted(path for path in paths if path in self._files)
        is_heavy = self._inputs.documents.are_heavy([self._tree.get(path) for path in jobs])
        _ = is_heavy and self._names.taken_out  # so that each worker need not
        found = self._inputs.each("Checking suggestions", self._in_file, jobs, is_heavy)
        faults = [(id, path, fault) for path, pairs in zip(jobs, found, strict=True) for id, fault in pairs]
        return faults or list(self._crossed_lists(paths))

    def _crossed_lists(self, paths: set[str]) -> Iterator[tuple[str, str, Fault]]:
        """The proposals that order a list otherwise than one that must agree with it. Of two, the use gives way."""
        for pair in chain.from_iterable(crossings(MergeResult(self._inputs, self._tree)) if paths else ()):
            for shared, other in (pair[::-1], pair):
                path, places = shared.file.path, [range(line, line + 1) for line in shared.lines]
                written = self._written(path, shared.merged.document)
                if ids := [id for id, span, _ in written if any(line in span for line in shared.lines)]:
                    fault = Fault(places, f"these items in another order than those in {other.file.path}")
                    yield from ((id, path, fault) for id in ids)
                    break

    def _in_file(self, path: str) -> list[tuple[str, Fault]]:
        result, file = self._document(self._tree, path), self._files[path]
        if not result or not (written := self._written(path, result)):
            return []
        versions = MergeResult(self._inputs, self._tree).versions(file)
        found = []
        if faults := list(faults_in(path, versions, result, [span for _, span, _ in written])):
            before = self._document(self._without, path)
            old = {it.what for it in faults_in(path, versions, before, ())} if before else set()
            for fault in (it for it in faults if it.what not in old):
                near = [id for id, span, _ in written if any(touching(span, it) for it in fault.places)]
                found += [(id, fault) for id in near or (id for id, _, _ in written)]
        return found or (list(self._name_faults(file, result, written)) if result.language.scopes else [])

    def _name_faults(
        self, file: MergedFile, result: Document, written: list[tuple[str, range, set[bytes]]]
    ) -> Iterator[tuple[str, Fault]]:
        """Those on the lines that a proposal wrote, and those anywhere that miss a declaration which it left out."""
        names, used = self._names, words([result.text])
        for id, span, known in written:
            own, conflict = words(result.lines[span.start : span.stop]), self._proposed[id].conflict
            sources, doubtful, declared = _sources(file, conflict), own - known, set[bytes]()
            if conflict and conflict.region and conflict.path == file.path:
                had = words(conflict.region)
                declared = names.declared_in(conflict.region, sources, had & used)
                doubtful = (
                    (doubtful & (self._combined | declared)) | (doubtful & names.taken_out) | (doubtful - had)
                )
            for lines, sought in ((span, doubtful), (range(len(result.lines)), declared - own)):
                yield from (
                    (id, it) for it in names.faults(self._resolver, file.path, sources, lines, sought)
                )

    def _written(self, path: str, result: Document) -> list[tuple[str, range, set[bytes]]]:
        """The lines that each proposal wrote in the file, with the words that a patch found there already."""
        answers = {
            conflict.marked: resolution.text
            for resolution, conflict in (*self._others, *self._proposed.values())
            if conflict and conflict.region and conflict.path == path
        }
        marked = self._marked.read(path) or b""
        filled, regions = with_answers(marked, answers) if answers else (marked, [])
        lines, spans = split_lines(marked), defaultdict(list)
        for old, new in regions:
            spans[b"".join(lines[old.start : old.stop])].append(new)
        hunks, written = diff_texts(filled, result.text), []
        for id, (resolution, conflict) in self._proposed.items():
            for span in spans.get(conflict.marked, ()) if conflict and conflict.path == path else ():
                written.append((id, follow(hunks, span), set[bytes]()))
            for patch in (it for it in resolution.patches if it.path == path):
                if (at := result.text.find(patch.new)) >= 0 and patch.new:
                    first = result.line_at(at)
                    written += (
                        (id, hunk.shifted(0, first).new, words([patch.old]))
                        for hunk in diff_texts(patch.old, patch.new)
                    )
        return written

    def mended(
        self, proposal: Proposal, faults: list[tuple[str, Fault]], others: Mapping[str, Proposal]
    ) -> Resolution | None:
        path, conflict = faults[0][0], proposal.conflict
        result = self._document(self._tree, path)
        if not result or not all(it.name and each == path for each, it in faults):
            return None
        marked = self._marked.read(path) or b""
        taken = {patch for it in others.values() for patch in it.resolution.patches}
        file, undefined = self._files[path], [fault for _, fault in faults]
        repair = by_rewrite(self._inputs, file, result, undefined) or by_import(
            self._names, _sources(file, conflict), View(self._resolver, path), undefined
        )
        return repair and with_repair(proposal.resolution, repair, marked, taken)
