"""The inputs of a merge: the base, and both sides with their histories."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from recuse.core import parallel
from recuse.core.config import Config
from recuse.core.lazy import lazy
from recuse.core.memo import Memo
from recuse.core.sides import Side, Versions
from recuse.core.tree_entry import Entry
from recuse.git.history import History
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.merging import committed_config
from recuse.merging.backports import Backports
from recuse.merging.conventions import Conventions
from recuse.merging.documents import DocumentCache
from recuse.merging.moves import Moves
from recuse.merging.renames import Renames
from recuse.merging.reworded_moves import RewordedMoves
from recuse.merging.rewrites import TreeRewrites
from recuse.merging.side_changes import SideChanges

T = TypeVar("T")
U = TypeVar("U")


class MergeInputs:
    """What is being merged. One of these serves every candidate result."""

    def __init__(
        self, repo: Repository, commits: Versions[str], config: Config | None = None, memo: Memo | None = None
    ) -> None:
        self.repo = repo
        self.commits = commits
        self.documents = DocumentCache(repo, self._versions_of)
        self.memo = memo or Memo()  # a key holds all that its answer takes from a result
        self.caches = self.memo, repo.blobs.cache  # to which workers add
        # Their side is then one commit, as in a cherry-pick, whatever else it has that ours lacks.
        self.is_pick = repo.find(f"{commits.theirs}^") == commits.base
        hidden = {Side.OURS: [], Side.THEIRS: [commits.base] * self.is_pick}
        histories = {it: History(repo, it, commits[it], commits[it.other], *hidden[it]) for it in Side}
        self.base, self.ours, self.theirs = parallel.together(
            lambda: self._load(histories), *(history.load for history in histories.values())
        )
        self.config = config or committed_config.committed(repo, commits.ours)
        self.moves = {side: Moves(self[side]) for side in Side}
        self.reworded_moves = {side: RewordedMoves(self[side], self.moves[side]) for side in Side}
        self.renames = {side: Renames(self[side], self.memo) for side in Side}
        standing = {Side.OURS: self.config.rewrite, Side.THEIRS: ()}
        self.rewrites = {side: TreeRewrites(self[side], self.renames[side], standing[side]) for side in Side}
        self.conventions = {side: Conventions(self[side], self.rewrites[side]) for side in Side}
        self.backports = {side: Backports(self[side]) for side in Side}

    def _load(self, histories: dict[Side, History]) -> tuple[Tree, SideChanges, SideChanges]:
        base = Tree.load(self.repo, self.commits.base)
        ours, theirs = (
            SideChanges(side, self.commits[side], base, histories[side], self.documents) for side in Side
        )
        self.repo.blobs.release()  # those of an earlier merge
        self.repo.blobs.sizes(ours.blobs | theirs.blobs)
        parallel.together(
            partial(self.repo.blobs.preload, ours.unread_blobs | theirs.blobs),
            lambda: ours.renames,
            lambda: theirs.renames,
        )
        return base, ours, theirs

    def __reduce__(self) -> tuple[object, ...]:
        return MergeInputs, (self.repo, self.commits, self.config, self.memo)

    def each(self, doing: str, work: Callable[[T], U], items: Sequence[T], is_heavy: bool) -> Iterator[U]:
        """`parallel.each` for work on this merge. The work must be fit to be pickled."""
        return parallel.each(doing, work, items, is_heavy, *self.caches, is_portable=True)

    def warm(self) -> None:
        """Load what work on any file needs, so that each worker need not."""
        for side in Side:
            _ = self.moves[side].written.keys, self.renames[side].removed_from.keys

    @lazy
    def ancestor(self) -> Tree:
        """The last tree that all history shares. It is older than the base only in a criss-cross merge."""
        bases = self.repo.lines("merge-base", "--all", self.commits.ours, self.commits.theirs, ok=(0, 1))
        if len(bases) < 2 or self.is_pick:
            return self.base
        older = self.repo.lines("merge-base", "--octopus", *bases, ok=(0, 1))
        return self.base.relative(older[0] if older else self.repo.empty_tree)

    def __getitem__(self, side: Side) -> SideChanges:
        return self.ours if side is Side.OURS else self.theirs

    def names_of(self, path: str) -> set[str]:
        """The path, and what the base and the sides call that file."""
        origins = {self[side].origin_of(path) or path for side in Side}
        return {path, *origins, *(self[side].path_of(old) or old for side in Side for old in origins)}

    def _versions_of(self, path: str) -> list[Entry]:
        """What the base and the sides have of the file, under any of its names."""
        return [tree[name] for name in sorted(self.names_of(path)) for tree in self.trees if name in tree]

    @property
    def trees(self) -> Versions[Tree]:
        return Versions(self.base, self.ours.tree, self.theirs.tree)

    def entries(self, paths: Versions[str | None]) -> Versions[Entry | None]:
        """What each version has at its path."""
        return Versions(*(tree.get(path or "") for tree, path in zip(self.trees, paths, strict=True)))
