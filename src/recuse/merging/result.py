"""A result of a merge, with each file followed from the base through both sides."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from posixpath import basename, dirname
from typing import ClassVar, NamedTuple

from recuse.core.conflicts import Conflict
from recuse.core.findings import Commit
from recuse.core.lazy import lazy
from recuse.core.sides import Side, Versions
from recuse.core.tree_entry import Entry
from recuse.git.trees import Tree
from recuse.merging.inputs import MergeInputs
from recuse.syntax.diff import Hunk
from recuse.syntax.document import Document
from recuse.syntax.lines import tally

_NEARLY = 0.7  # the share of its lines by which a new file is known under another name
_COMPARED = 2500  # pairs of files; with more, only equal ones are found


class MergedFile(NamedTuple):
    """One file, followed through renames. A path and an entry are None where a version lacks the file."""

    paths: Versions[str | None]
    entries: Versions[Entry | None]
    result_path: str | None
    result: Entry | None

    @property
    def path(self) -> str:
        """The name that a finding gives it."""
        return self.result_path or self.paths.ours or self.paths.theirs or self.paths.base or ""

    @property
    def names(self) -> set[str]:
        return {path for path in (*self.paths, self.result_path) if path}

    @property
    def is_copied(self) -> bool:
        """Whether the result is, by object id, the version of the only side that changed it."""
        base, ours, theirs = self.entries
        return (self.result == ours and theirs in (base, ours)) or (self.result == theirs and ours == base)


@dataclass(frozen=True)
class MergeResult:
    """A result to be judged. Files in `open` still hold a conflict, so nothing can be said of their text."""

    earlier: ClassVar[str] = "Neither side has"  # begins the proof that a fault is new
    has_sides: ClassVar[bool] = True  # False for one change, whose findings speak of no side

    inputs: MergeInputs
    result: Tree
    open: Collection[str] = field(default_factory=frozenset)
    git_conflicts: Collection[str] | None = None  # the paths that git stopped at; None if we did not run it
    conflicts: Sequence[Conflict] = ()  # those in `open`, for the checks that read around them
    assumed: Mapping[str, list[Hunk]] = field(default_factory=dict)  # from markers to an assumed answer

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    def document(self, tree: Tree, path: str) -> Document | None:
        """The parsed file, or None where the tree has no readable text at the path."""
        return self.inputs.documents.document(path, tree.get(path))

    @lazy
    def with_answers(self) -> dict[Side, MergeResult]:
        """Where `answered` keeps what it made of this, since several checks ask."""
        return {}

    def is_open(self, file: MergedFile) -> bool:
        return not file.names.isdisjoint(self.open)

    def is_assumed(self, path: str, line: int) -> bool:
        """Whether the line, from 0, only stands in for a conflict that is still open."""
        hunk = self._assumed_above(path, line)
        return hunk is not None and line in hunk.new

    def _assumed_above(self, path: str, line: int) -> Hunk | None:
        """The last assumed answer that starts at the line or before it."""
        hunks = self.assumed.get(path, [])
        count = bisect_right(hunks, line, key=lambda hunk: hunk.new.start)
        return hunks[count - 1] if count else None

    def marked_line(self, path: str, line: int) -> int:
        """Where a line is in the text that shows the conflicts. An assumed one is at the start of its own."""
        if not (above := self._assumed_above(path, line)):
            return line
        old, new = above
        return old.start if line in new else line - new.stop + old.stop

    def versions(self, file: MergedFile) -> Versions[Document | None]:
        """The file as the base and each side have it."""
        pairs = zip(file.paths, file.entries, strict=True)
        return Versions(*(self.inputs.documents.document(path or "", entry) for path, entry in pairs))

    def blame(self, file: MergedFile, lines: Collection[bytes] = ()) -> tuple[Commit, ...]:
        """On each side, the commit that made its share of these lines. With no lines, its last on the file."""
        paths = {side: (file.paths[side], file.paths.base) for side in Side}
        return tuple(commit for side in Side for commit in self.inputs[side].blame(paths[side], lines))

    @lazy
    def files(self) -> list[MergedFile]:
        """Every file that is not the same in all four trees."""
        inputs = self.inputs
        changed = inputs.ours.changed | inputs.theirs.changed | self.result.differing(inputs.base)
        tracks: list[Versions[str | None]] = [
            Versions(path, inputs.ours.path_of(path), inputs.theirs.path_of(path))
            for path in sorted(changed)
            if path in inputs.base
        ]
        new = sorted(changed - inputs.base.keys())
        for path in new:
            ours, theirs = (
                path if path in inputs[s].tree and not inputs[s].origin_of(path) else None for s in Side
            )
            if ours or theirs:
                tracks.append(Versions(None, ours, theirs))
        unclaimed = {path for path in new if path not in inputs.ours.tree and path not in inputs.theirs.tree}
        files = [
            self._file(paths, self._find(paths) or self._follow_directory(paths, unclaimed))
            for paths in tracks
        ]
        gone = [file for file in files if not file.paths.base and not file.result_path]
        found = self._follow_content(gone, unclaimed)
        files = [self._file(file.paths, found[file]) if file in found else file for file in files]
        return files + [self._file(Versions(None, None, None), path) for path in sorted(unclaimed)]

    def is_renamed_by_hand(self, file: MergedFile) -> bool:
        """Whether it is a side's new file, under a name that neither that side nor a directory's move gave it."""
        path = file.result_path
        if file.paths.base or not any(file.paths) or not path or path in file.paths:
            return False
        return not self._follow_directory(file.paths, {path})

    def file_at(self, side: Side, path: str) -> MergedFile:
        """The file that the side changed and has at this path."""
        return self._by_path[side, path]

    @lazy
    def _by_path(self) -> dict[tuple[Side, str | None], MergedFile]:
        return {(side, file.paths[side]): file for file in self.files for side in Side}

    @lazy
    def arrivals(self) -> dict[Side, set[str]]:
        """The result's paths that each side lacks."""
        return {side: self.result.keys() - self.inputs[side].tree.keys() for side in Side}

    def path_in(self, side: Side, path: str) -> str | None:
        """Where the side has the result's file."""
        if path in self.inputs[side].tree:
            return path
        return self._by_result[path].paths[side] if path in self._by_result else None

    @lazy
    def _by_result(self) -> dict[str | None, MergedFile]:
        return {file.result_path: file for file in reversed(self.files)}

    def _file(self, paths: Versions[str | None], result_path: str | None) -> MergedFile:
        return MergedFile(paths, self.inputs.entries(paths), result_path, self.result.get(result_path or ""))

    def _find(self, paths: Versions[str | None]) -> str | None:
        """The file's path in the result. A new name is likelier than the old one."""
        choices = sorted((paths.ours, paths.theirs, paths.base), key=lambda path: path == paths.base)
        return next((path for path in choices if path in self.result), None)

    def _follow_directory(self, paths: Versions[str | None], unclaimed: set[str]) -> str | None:
        """Claim the stray path at which the file is because the other side moved its directory."""
        for side in Side:
            if unclaimed and (path := paths[side]) and path != paths.base:
                for old, new in self._directory_moves[side.other]:
                    moved = f"{new}/{path[len(old) + 1 :]}".lstrip("/")
                    if path.startswith(f"{old}/") and moved in unclaimed:
                        unclaimed.remove(moved)
                        return moved
        return None

    def _follow_content(self, gone: list[MergedFile], unclaimed: set[str]) -> dict[MergedFile, str]:
        """Claim the stray path that holds each of these new files, byte for byte or else nearly."""
        strays: dict[Entry | None, list[str]] = defaultdict(list)
        for path in sorted(unclaimed if gone else ()):
            strays[self.result[path]].append(path)
        found = {
            file: same.pop(0) for file in gone if (same := strays[file.entries.ours or file.entries.theirs])
        }
        unclaimed.difference_update(found.values())
        rest = [file for file in gone if file not in found]
        for file in rest if len(rest) * len(unclaimed) <= _COMPARED else ():
            shares = [(self._share(file, path), path) for path in unclaimed]
            share, path = max(shares, default=(0.0, ""))
            if share >= _NEARLY:
                found[file] = path
                unclaimed.remove(path)
        return found

    def _share(self, file: MergedFile, path: str) -> float:
        """The part of their lines that a side's new file and the result's file at the path have in common."""
        entries = file.entries.ours or file.entries.theirs, self.result[path]
        old, new = (tally(self.inputs.documents.stripped_lines(entry)) for entry in entries)
        return (old & new).total() / max(old.total(), new.total(), 1)

    @lazy
    def _directory_moves(self) -> dict[Side, list[tuple[str, str]]]:
        moves: dict[Side, set[tuple[str, str]]] = {side: set() for side in Side}
        for side in Side:
            for old, new in self.inputs[side].renames.items():
                while (old := dirname(old)) != (new := dirname(new)) and old:
                    moves[side].add((old, new))
                    if basename(old) != basename(new):
                        break
        return {side: sorted(pairs) for side, pairs in moves.items()}
