"""Which of the fork's commits took upstream's work in without its history."""

import re
from bisect import bisect_left
from collections.abc import Container, Mapping
from itertools import accumulate

from recuse.core.lazy import lazy
from recuse.core.object_cache import Table
from recuse.core.trailers import upstreams_in
from recuse.core.tree_entry import Entry
from recuse.git.comparisons import Changed, compare
from recuse.git.history import LoggedCommit
from recuse.git.notes import notes_on
from recuse.git.repository import Repository

_SQUASHED = re.compile(r"^commit ([0-9a-f]{40,64})$", re.MULTILINE)  # as `git merge --squash` lists them
_SKIPPED = 0.1  # the share of upstream's files that a sync may leave out


class Squashes:
    def __init__(
        self, repo: Repository, upstream: Mapping[str, list[str]], times: Mapping[str, int], cache: Table
    ) -> None:
        """`upstream` has the parents of each of its commits, children first. `times` has those of both sides."""
        self._repo, self._times, self._upstream, self._cache = repo, times, upstream, cache
        self._notes = notes_on(repo, times)
        self._changes: list[Changed] = []  # of the newest commits of `_line`
        self._written: dict[tuple[str, Entry | None], list[int]] = {}

    def recorded(self, commit: LoggedCommit) -> str | None:
        """The newest commit of upstream's that its message or its note says it took in."""
        named = upstreams_in(f"{commit.message}\n{self._notes.get(commit.oid, '')}")
        named += _SQUASHED.findall(commit.message) if commit.subject.startswith("Squashed commit") else []
        return min((it for it in named if it in self._upstream), key=self._ages.__getitem__, default=None)

    def by_content(self, oid: str, changed: Changed, base: str | None, patched: Container[str]) -> str | None:
        """The commit of upstream's main line whose files it holds. `patched` are those that the fork had changed.

        Commits that upstream made later are left out, so the answer stays the same as upstream grows.
        """
        if not changed:
            return None
        later = max(bisect_left(self._earliest, -self._times[oid]) - 1, 0)
        key = "squash", oid, base, self._line[later]
        if (found := self._cache.find(key, str)) is None:
            self._cache.put(key, found := self._search(changed, base, patched, later) or "")
        return found or None

    def _search(self, changed: Changed, base: str | None, patched: Container[str], later: int) -> str | None:
        age = self._ages[base] if base else len(self._ages)
        ahead = bisect_left(self._line, age, key=self._ages.__getitem__)  # how many commits the base lacks
        self._load(ahead)
        written = (self._written.get((path, new), ()) for path, (_, new) in changed.items())
        places = [found[-1] for each in written if (found := [it for it in each if later <= it < ahead])]
        if 2 * len(places) < len(changed):
            return None
        if base and len(set(places)) < 2 and not any(path in patched for path in changed):
            return None  # a pick, which can have lost nothing
        then = {
            path: new for each in self._changes[min(places) : ahead][::-1] for path, (_, new) in each.items()
        }
        skipped = sum(bool(new) and path not in changed and path not in patched for path, new in then.items())
        return self._line[min(places)] if skipped <= _SKIPPED * len(then) else None

    def _load(self, count: int) -> None:
        pairs = [((*self._upstream[oid], None)[0], oid) for oid in self._line[len(self._changes) : count]]
        for changed in compare(self._repo, pairs) if pairs else ():
            for path, (_, new) in changed.items():
                self._written.setdefault((path, new), []).append(len(self._changes))
            self._changes.append(changed)

    @lazy
    def _earliest(self) -> list[int]:
        """For each commit of `_line`, the earliest time of it or any later one, negated so that the list rises."""
        return [-time for time in accumulate(map(self._times.__getitem__, self._line), min)]

    @lazy
    def _ages(self) -> dict[str, int]:
        return {oid: age for age, oid in enumerate(self._upstream)}

    @lazy
    def _line(self) -> list[str]:
        """Upstream's tip and its first parents, newest first."""
        line = [next(iter(self._upstream))]
        while parents := self._upstream[line[-1]]:
            line.append(parents[0])
        return line
