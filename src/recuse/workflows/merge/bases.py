"""The true base of a merge. A sync that was squashed or copied in moved it, and left no ancestry to show that."""

import re
from collections import defaultdict
from typing import NamedTuple

from recuse.checks.scene import Sides
from recuse.core.config import Config
from recuse.core.decisions import UPSTREAM_TRAILER
from recuse.core.entries import Entry
from recuse.core.sides import Versions
from recuse.core.words import counted
from recuse.git.history import History
from recuse.git.merging import combine, common_ancestor, merge_bases, merge_trees
from recuse.git.repository import Repository
from recuse.git.trees import difference

_RECORDED = re.compile(rf"^[\s*]*{UPSTREAM_TRAILER}([0-9a-f]{{40,64}})\s*$", re.MULTILINE)
_TRIED = 3  # likely syncs that are put to the test


class Footing(NamedTuple):
    sides: Sides
    bases: list[str]  # git's own
    note: str  # says where the base is not git's

    @property
    def is_unrelated(self) -> bool:
        return not self.bases and not self.note


def footing(
    repo: Repository,
    ours: str,
    theirs: str,
    config: Config | None = None,
    base: str | None = None,
    bases: list[str] | None = None,
) -> Footing:
    """`base` is the user's choice, and `bases` are git's, if they are known."""
    bases = bases or merge_bases(repo, ours, theirs)
    if base:
        commit = repo.resolve(base)
        sides = Sides(repo, Versions(commit, ours, theirs), config)
        return Footing(sides, bases, f"The base is {commit[:7]}, as given with --base.")
    sides = Sides(repo, Versions(common_ancestor(repo, bases), ours, theirs), config)
    if found := _recorded(sides, bases) or _by_content(sides, bases):
        commit, note = found
        return Footing(Sides(repo, Versions(commit, ours, theirs), config), bases, note)
    return Footing(sides, bases, "")


def _recorded(sides: Sides, bases: list[str]) -> tuple[str, str] | None:
    """The newest commit of theirs that a message of ours says was taken in."""
    claims = {
        oid: commit
        for commit in sides.ours.history.commits.values()
        for oid in _RECORDED.findall(commit.message)
    }
    for synced in sides.theirs.history.commits if claims else ():
        if synced in claims and not _was_reverted(sides, claims[synced].oid):
            sync = sides.ours.history.describe(claims[synced].oid)
            note = f"The base is {synced[:7]}: {sync} records a sync up to there."
            return combine(sides.repo, [*bases, synced]), note
    return None


def _by_content(sides: Sides, bases: list[str]) -> tuple[str, str] | None:
    """A commit of ours into which merging some commit of theirs would change next to nothing.

    A file for which that cannot be shown keeps its old base, so a wrong guess hides no edit of theirs.
    """
    repo = sides.repo
    for sync, synced in _likely_syncs(sides)[:_TRIED]:
        if (not bases and synced == sides.commits.theirs) or _was_reverted(sides, sync):
            continue
        base = combine(repo, [*bases, synced])
        changed = difference(repo, sides.commits.base, base)
        if len(changed) < 2 or 2 * len(changed.keys() - sides.theirs.changed) > len(changed):
            continue  # one file, or what they have since undone, is a pick: other rules and checks see to it
        merged = merge_trees(repo, sync, synced)
        lacking = difference(repo, sync, merged.tree).keys() | merged.stages.keys()
        if 2 * len(changed.keys() - lacking) < len(changed):
            continue
        commit = sides.ours.history.describe(sync)
        note = f"The base is {synced[:7]}: {commit} holds their work up to there, without its history."
        if lacking:
            tree = sides.base.relative(base).changed({path: sides.base.get(path) for path in lacking})
            base = repo.commit_tree(tree.write(), base)
            note += f" It lacks their edits to {counted(len(lacking), 'file')}, which are merged from the old base."
        return base, note
    return None


def _was_reverted(sides: Sides, sync: str) -> bool:
    """Whether most of the files that the commit changed are as they were before it."""
    undone = [sides.ours.tree.get(touch.path) == touch.old for touch in sides.ours.history.changes(sync)]
    return 2 * sum(undone) > len(undone)


def _likely_syncs(sides: Sides) -> list[tuple[str, str]]:
    """Pairs of a commit of ours and the first commit of their main line to hold the files that it wrote."""
    ours, theirs = sides.ours.history, sides.theirs.history
    line, landing = _main_line(theirs, sides.commits.theirs)
    reach: dict[str, int] = defaultdict(int)
    for path in ours.paths & theirs.paths:
        first: dict[Entry | None, int] = {touch.new: landing[touch.commit] for touch in theirs.touches(path)}
        for touch in ours.touches(path):
            if touch.new and touch.new in first and touch.new != sides.base.get(path):
                reach[touch.commit] = max(reach[touch.commit], first[touch.new])
    if not reach:
        return []
    positions = {
        path: [(landing[touch.commit], touch.new) for touch in theirs.touches(path)] for path in theirs.paths
    }
    written = {path: {touch.new for touch in ours.touches(path)} for path in ours.paths & theirs.paths}
    likely = []
    for position in sorted(set(reach.values()), reverse=True)[: 10 * _TRIED]:
        then = (
            (path, next((pair for pair in pairs if pair[0] <= position), None))
            for path, pairs in positions.items()
        )
        alike = [
            pair[1] in written.get(path, ())
            for path, pair in then
            if pair and pair[1] != sides.base.get(path)
        ]
        if 3 * sum(alike) >= len(alike):
            commits = (commit for commit in reach if reach[commit] == position)
            likely.append((max(commits, key=ours.ages.__getitem__), line[position]))
    return likely


def _main_line(history: History, tip: str) -> tuple[list[str], dict[str, int]]:
    """The first parents, oldest first, and for every commit the position of the first of them that holds it."""
    line = []
    while tip in history.commits:
        line.append(tip)
        tip = (*history.commits[tip].parents, "")[0]
    line.reverse()
    landing: dict[str, int] = {}
    for position, commit in enumerate(line):
        pending = [commit]
        while pending:
            if (oid := pending.pop()) in history.commits and oid not in landing:
                landing[oid] = position
                pending += history.commits[oid].parents
    return line, landing
