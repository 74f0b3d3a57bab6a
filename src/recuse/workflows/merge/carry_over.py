"""Carry what people did in one attempt at a merge over to another: after an undo, or from another clone.

An attempt's work is the difference between its first tree and its last, with each conflict counted as one line
that holds its id. That difference is merged into the new attempt. So an answer lands only on the very conflict that
it was given for, and a decision comes along only with its text.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from recuse.core.conflicts import Conflict
from recuse.core.decisions import Source
from recuse.core.errors import RecuseError
from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.phrases import counted, some
from recuse.core.sides import Side, Versions
from recuse.core.tree_entry import Entry
from recuse.git.checkout import Checkout
from recuse.git.history import is_ancestor
from recuse.git.trees import Tree
from recuse.merging.inputs import MergeInputs
from recuse.merging.regions import merged_pieces
from recuse.runs.run import MergeRun, MergeState
from recuse.runs.store import Store
from recuse.syntax.document import is_opaque, split_lines
from recuse.workflows.merge.assess import open_conflicts
from recuse.workflows.merge.take_back import latest

_CONFLICT = re.compile(rb"\0(\w+)\n")  # no text holds a null byte


def earlier_attempt(inputs: MergeInputs, branch: str) -> MergeState | None:
    """The last attempt in this clone at merging the same commit or an older one, if our side lacks its result."""
    repo, commits = inputs.repo, inputs.commits
    for state in (run.state for run in Store(repo).merges_of(inputs.theirs.history.commits)):
        is_ours = state.branch == branch or is_ancestor(repo, state.commits.ours, commits.ours)
        if is_ours and state.first_tree and not is_ancestor(repo, state.commits.theirs, commits.base):
            with suppress(RecuseError):  # git may have pruned its trees
                for tree in {state.first_tree, state.tree, *(each.tree for each in state.applied.values())}:
                    repo.run("ls-tree", "-rd", tree)
                return state if state.tree != state.first_tree or state.applied or state.closed else None
            break
    return None


def carry_over(
    run: MergeRun, tree: Tree, other: MergeState, dirty: Collection[str], is_shared: bool = False
) -> tuple[MergeRun, Tree]:
    """The run and its result with the other attempt's answers and edits. `dirty` files are left alone."""
    carrier = _Carrier(run, tree, other, is_shared)
    changes = carrier.changes()
    in_the_way = Checkout(tree.repo).untracked_in_way_of(changes) if tree.repo.work_tree else []
    for path in sorted(changes.keys() & {*dirty, *in_the_way}):
        carrier.leave_out(path)
        del changes[path]
    result, before = tree.changed(changes), tree.write()
    run = run.with_state(closed=[*run.state.closed, *carrier.closed])
    closed = carrier.open.keys() - {each.id for each in open_conflicts(run, result)}
    answered = {each.id: each for each in other.conflicts}
    decisions = [
        replace(each, is_shared=each.is_shared or is_shared)
        for id, each in latest(other.decisions).items()
        if id not in latest(run.state.decisions)
        and id in other.applied
        and (id in closed or id not in answered)
    ]
    applied = {id: other.applied[id] for id in (each.finding for each in decisions)}
    clashes = carrier.clashes if is_shared or decisions else []
    run = run.with_state(
        conflicts=[
            replace(each, suggestion=answered[each.id].suggestion) if each.id in applied else each
            for each in run.state.conflicts
        ],
        decisions=[*run.state.decisions, *decisions],
        applied=run.state.applied
        | {id: replace(each, tree=before) if id in closed else each for id, each in applied.items()},
        clashes=list({each.id: each for each in (*run.state.clashes, *clashes)}.values()),
        notes=[*run.state.notes, *_notes(len(decisions), sorted(changes), carrier.clashes, is_shared)],
    )
    return run, result


def _notes(decisions: int, files: list[str], left_out: Sequence[Finding], is_shared: bool) -> Iterator[str]:
    what = counted(decisions, "decision") + (f", and answers or edits in {some(files)}" if files else "")
    if is_shared:
        yield f"Taken from another clone: {what}."
        return
    if decisions or files:
        yield f"Kept from your last attempt: {what}. `recuse merge --fresh` starts without them."
    if left_out and not decisions:
        yield f"Your earlier edits to {some(sorted({each.file for each in left_out}))} were not made again."


class _Carrier:
    def __init__(self, run: MergeRun, tree: Tree, other: MergeState, is_shared: bool) -> None:
        self._run, self._other, self._is_shared = run, other, is_shared
        self._trees = Versions(tree.relative(other.first_tree), tree, tree.relative(other.tree))
        self.open = {each.id: each for each in open_conflicts(run, tree)}
        by_models = {each.finding for each in other.decisions if each.source is Source.AUTO_EXECUTOR}
        self._skipped = (
            set() if is_shared else by_models - latest(other.decisions).keys()
        )  # they are asked again
        self.closed: list[str] = []  # conflicts over whole files
        self.clashes: list[Finding] = []

    def changes(self) -> dict[str, Entry | None]:
        first, own, last = self._trees
        changes: dict[str, Entry | None] = {}
        for conflict in self._other.conflicts:
            if not conflict.region and conflict.id in self._other.closed:
                changes |= self._whole_files(conflict)
        for path in sorted(first.differing(last) - changes.keys()):
            changes[path] = self._file(path)
        return {path: entry for path, entry in changes.items() if entry != own.get(path)}

    def _whole_files(self, conflict: Conflict) -> dict[str, Entry | None]:
        """The files of a conflict over a whole file: as answered, if it is the same conflict and still open."""
        _, own, last = self._trees
        paths = sorted({conflict.path, *conflict.related, *conflict.written})
        is_same = all(self._run.state.stages.get(it) == self._other.stages.get(it) for it in paths)
        if conflict.id in self.open and is_same and not self._has_own_work(paths):
            self.closed.append(conflict.id)
            return {path: self._with_own_markers(path) for path in paths}
        if self._is_shared and any(own.get(path) != last.get(path) for path in paths):
            self.leave_out(conflict.path)
        return {path: own.get(path) for path in paths}

    def _has_own_work(self, paths: Sequence[str]) -> bool:
        own = self._trees.ours
        first = own.relative(self._run.state.first_tree or own.write())
        return any(own.get(path) != first.get(path) for path in paths)

    def _with_own_markers(self, path: str) -> Entry | None:
        last = self._trees.theirs
        text = last.read(path)
        for each in self._other.conflicts:
            if text and each.region and each.path == path and each.id in self.open:
                text = text.replace(each.marked, self.open[each.id].marked)
        return last.entry_for(path, text) if text else last.get(path)

    def _file(self, path: str) -> Entry | None:
        first, own, last = (tree.get(path) for tree in self._trees)
        texts = self._trees.map(lambda tree: tree.read(path))
        if not (first and own and last) or any(text is None or is_opaque(text) for text in texts):
            if own not in (first, last):
                self.leave_out(path)
            return last if own == first else own
        conflicts = Versions(self._other.conflicts, self._run.state.conflicts, self._other.conflicts)
        lines = Versions(*(_lines(text or b"", path, it) for text, it in zip(texts, conflicts, strict=True)))
        merged = _CONFLICT.sub(
            lambda it: self.open[it[1].decode()].marked, b"".join(self._merged(path, lines))
        )
        return Entry(
            last.mode if own.mode == first.mode else own.mode, self._trees.ours.repo.blobs.add(merged)
        )

    def _merged(self, path: str, lines: Versions[list[bytes]]) -> Iterator[bytes]:
        """The pieces of the file. Where the two attempts differ in one place, this one's text stays."""
        for region, piece in merged_pieces(lines):
            first, own, last = (
                b"".join(it[at.start : at.stop]) for it, at in zip(lines, region.spans, strict=True)
            )
            answered = {id.decode() for id in _CONFLICT.findall(first)}
            if Side.THEIRS not in region.changed_by or answered & self._skipped:
                yield own
            elif piece is not None and all(id.decode() in self.open for id in _CONFLICT.findall(piece)):
                yield piece
            else:
                yield own
                if self._is_shared or not answered:  # a conflict that has changed is asked anyway
                    span = region.spans.theirs
                    around = lines.theirs[max(span.start - 1, 0) : span.stop + 1]
                    self._clash(path, region.spans.ours.start + 1, (first, own, last), around)

    def leave_out(self, path: str) -> None:
        """Report that the other attempt's version of the file is not used."""
        first, own, last = (tree.read(path) or b"" for tree in self._trees)
        self._clash(path, 1, (first, own, last), split_lines(last))

    def _clash(
        self, path: str, line: int, texts: tuple[bytes, bytes, bytes], wanted: Sequence[bytes]
    ) -> None:
        _, own, last = (
            split_lines(b"" if is_opaque(it := _CONFLICT.sub(b"", text)) else it) for text in texts
        )
        shared = set(own) & set(last)
        here, there = ([it for it in lines if it not in shared] for lines in (own, last))
        if self._is_shared:
            title = "Another clone has a different answer here."
            proof = (
                "Yours is in the result. To use theirs, take your decision back and run `recuse take` again."
            )
        else:
            title = "An edit of your last attempt was not made again, as the file has changed here."
            proof = "The decisions that were kept from that attempt may rest on it."
        evidence = {
            "in the result": here,
            "in the other clone" if self._is_shared else "in that attempt": there,
        }
        if path not in self._trees.theirs:
            proof = f"There, the file is gone. {proof}"
        self.clashes.append(
            Finding(
                id=fingerprint("clash", path, *texts),
                rule="clash",
                title=title,
                severity=Severity.HIGH,
                file=path,
                line=line,
                evidence="".join(f"{name}:\n{quote(part, '  ')}" for name, part in evidence.items() if part),
                proof=proof,
                lines=tuple(it for it in wanted if not _CONFLICT.fullmatch(it)),
            )
        )


def _lines(text: bytes, path: str, conflicts: Sequence[Conflict]) -> list[bytes]:
    """The lines, with one for each conflict."""
    ids: Mapping[bytes, str] = {
        each.marked: each.id for each in conflicts if each.region and each.path == path
    }
    for marked in sorted(ids, key=len, reverse=True):
        text = text.replace(marked, b"\0%b\n" % ids[marked].encode())
    return split_lines(text)
