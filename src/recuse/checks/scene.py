"""All that a check may look at: the base, both sides with their histories, and a result."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial
from posixpath import basename, dirname
from typing import ClassVar, NamedTuple

from recuse.checks import settings
from recuse.checks.backports import Backports
from recuse.checks.branch import Branch
from recuse.checks.library import Library
from recuse.checks.moves import Moves
from recuse.checks.renames import Renames
from recuse.checks.switches import Switches
from recuse.core import parallel
from recuse.core.config import Config
from recuse.core.entries import Entry
from recuse.core.findings import Commit
from recuse.core.lazy import lazy
from recuse.core.memo import Memo
from recuse.core.sides import Side, Versions
from recuse.git.history import History
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.syntax.document import Document


class Sides:
    """What is being merged. One of these serves every candidate result."""

    def __init__(self, repo: Repository, commits: Versions[str], config: Config | None = None) -> None:
        self.repo = repo
        self.commits = commits
        self.library = Library(repo)
        self.memo = Memo()  # a key holds all that its answer takes from a result
        histories = {side: History(repo, side, commits[side], commits[side.other]) for side in Side}
        self.base, self.ours, self.theirs = parallel.together(
            lambda: self._load(histories), *(history.load for history in histories.values())
        )
        self.config = config or settings.committed(repo, commits.ours)
        self.moves = {side: Moves(self[side]) for side in Side}
        self.renames = {side: Renames(self[side], self.memo) for side in Side}
        self.backports = {side: Backports(self[side]) for side in Side}
        self.switches = {side: Switches(self[side]) for side in Side}

    def _load(self, histories: dict[Side, History]) -> tuple[Tree, Branch, Branch]:
        base = Tree.load(self.repo, self.commits.base)
        ours, theirs = (
            Branch(side, self.commits[side], base, histories[side], self.library) for side in Side
        )
        self.repo.blobs.release()  # those of an earlier merge
        parallel.together(
            partial(self.repo.blobs.preload, ours.blobs | theirs.blobs),
            lambda: ours.renames,
            lambda: theirs.renames,
        )
        return base, ours, theirs

    def warm(self) -> None:
        """Load what work on any file needs, so that each worker need not."""
        for side in Side:
            _ = self.moves[side].written, self.renames[side].removed_from

    @lazy
    def ancestor(self) -> Tree:
        """The last tree that all history shares. It is older than the base only in a criss-cross merge."""
        bases = self.repo.lines("merge-base", "--all", self.commits.ours, self.commits.theirs, ok=(0, 1))
        if len(bases) < 2:
            return self.base
        older = self.repo.lines("merge-base", "--octopus", *bases, ok=(0, 1))
        return self.base.relative(older[0] if older else self.repo.empty_tree)

    def __getitem__(self, side: Side) -> Branch:
        return self.ours if side is Side.OURS else self.theirs

    def names_of(self, path: str) -> set[str]:
        """The path, and what the base and the sides call that file."""
        origins = {self[side].origin_of(path) or path for side in Side}
        return {path, *origins, *(self[side].path_of(old) or old for side in Side for old in origins)}

    @property
    def trees(self) -> Versions[Tree]:
        return Versions(self.base, self.ours.tree, self.theirs.tree)

    def entries(self, paths: Versions[str | None]) -> Versions[Entry | None]:
        """What each version has at its path."""
        return Versions(*(tree.get(path or "") for tree, path in zip(self.trees, paths, strict=True)))


class File(NamedTuple):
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
class Scene:
    """A result to be judged. Files in `open` still hold a conflict, so nothing can be said of their text."""

    earlier: ClassVar[str] = "Neither side has"  # begins the proof that a fault is new

    sides: Sides
    result: Tree
    open: Collection[str] = field(default_factory=frozenset)
    git_conflicts: Collection[str] | None = None  # the paths that git stopped at; None if we did not run it

    def document(self, tree: Tree, path: str) -> Document | None:
        """None where the tree has no readable text at the path."""
        return self.sides.library.document(path, tree.get(path))

    def is_open(self, file: File) -> bool:
        return not file.names.isdisjoint(self.open)

    def versions(self, file: File) -> Versions[Document | None]:
        """The file as the base and each side have it."""
        pairs = zip(file.paths, file.entries, strict=True)
        return Versions(*(self.sides.library.document(path or "", entry) for path, entry in pairs))

    def blame(self, file: File, lines: Collection[bytes] = ()) -> tuple[Commit, ...]:
        """On each side, the commit that made its share of these lines. With no lines, its last on the file."""
        paths = {side: (file.paths[side], file.paths.base) for side in Side}
        return tuple(commit for side in Side for commit in self.sides[side].blame(paths[side], lines))

    @lazy
    def files(self) -> list[File]:
        """Every file that is not the same in all four trees."""
        sides = self.sides
        changed = sides.ours.changed | sides.theirs.changed | self.result.differing(sides.base)
        tracks: list[Versions[str | None]] = [
            Versions(path, sides.ours.path_of(path), sides.theirs.path_of(path))
            for path in sorted(changed)
            if path in sides.base
        ]
        new = sorted(changed - sides.base.keys())
        for path in new:
            ours, theirs = (
                path if path in sides[s].tree and not sides[s].origin_of(path) else None for s in Side
            )
            if ours or theirs:
                tracks.append(Versions(None, ours, theirs))
        strays = {path for path in new if path not in sides.ours.tree and path not in sides.theirs.tree}
        files = [
            self._file(paths, self._find(paths) or self._follow_directory(paths, strays)) for paths in tracks
        ]
        return files + [self._file(Versions(None, None, None), path) for path in sorted(strays)]

    def file_at(self, side: Side, path: str) -> File:
        """The file that the side changed and has at this path."""
        return self._by_path[side, path]

    @lazy
    def _by_path(self) -> dict[tuple[Side, str | None], File]:
        return {(side, file.paths[side]): file for file in self.files for side in Side}

    @lazy
    def arrivals(self) -> dict[Side, set[str]]:
        """The result's paths that each side lacks."""
        return {side: self.result.keys() - self.sides[side].tree.keys() for side in Side}

    def path_in(self, side: Side, path: str) -> str | None:
        """Where the side has the result's file."""
        if path in self.sides[side].tree:
            return path
        return self._by_result[path].paths[side] if path in self._by_result else None

    @lazy
    def _by_result(self) -> dict[str | None, File]:
        return {file.result_path: file for file in reversed(self.files)}

    def _file(self, paths: Versions[str | None], result_path: str | None) -> File:
        return File(paths, self.sides.entries(paths), result_path, self.result.get(result_path or ""))

    def _find(self, paths: Versions[str | None]) -> str | None:
        """The file's path in the result. A new name is likelier than the old one."""
        choices = sorted((paths.ours, paths.theirs, paths.base), key=lambda path: path == paths.base)
        return next((path for path in choices if path in self.result), None)

    def _follow_directory(self, paths: Versions[str | None], strays: set[str]) -> str | None:
        """Claim the stray path at which the file is because the other side moved its directory."""
        for side in Side:
            if strays and (path := paths[side]) and path != paths.base:
                for old, new in self._directory_moves[side.other]:
                    moved = f"{new}/{path[len(old) + 1 :]}".lstrip("/")
                    if path.startswith(f"{old}/") and moved in strays:
                        strays.remove(moved)
                        return moved
        return None

    @lazy
    def _directory_moves(self) -> dict[Side, list[tuple[str, str]]]:
        moves: dict[Side, set[tuple[str, str]]] = {side: set() for side in Side}
        for side in Side:
            for old, new in self.sides[side].renames.items():
                while (old := dirname(old)) != (new := dirname(new)) and old:
                    moves[side].add((old, new))
                    if basename(old) != basename(new):
                        break
        return {side: sorted(pairs) for side, pairs in moves.items()}
