"""How each commit of a fork differs from the upstream that it has, by object ids alone."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from recuse.core import progress
from recuse.core.object_cache import Table
from recuse.core.tree_entry import REGULAR, Entry
from recuse.git.comparisons import Changed, compare, renamed_by
from recuse.git.history import LoggedCommit, log
from recuse.git.repository import Repository
from recuse.workflows.patches.squashes import Squashes

_SAMPLES = 200


class Pair(NamedTuple):
    """Upstream's and the fork's version of one file."""

    base: Entry | None
    own: Entry | None


@dataclass(eq=False, slots=True)
class FileVersion:
    """A file's difference from upstream, as one commit left it."""

    path: str
    origin: str  # upstream's path, which is another if the fork renamed the file
    pair: Pair
    commit: str
    sources: list["FileVersion"]  # the parents' versions that it was made from

    @property
    def differs(self) -> bool:
        return self.pair.base != self.pair.own or self.origin != self.path


Files = dict[str, FileVersion]


@dataclass
class ForkCommit:
    logged: LoggedCommit
    time: int
    base: str | None = None  # the newest commit of upstream's that it has
    squashed: str | None = None  # the one that it took in without its history
    versions: list[FileVersion] = field(default_factory=list)  # those that it made

    @property
    def is_merge(self) -> bool:
        return len(self.logged.parents) > 1 or self.squashed is not None


class ForkHistory:
    """The commits that the fork has and upstream lacks, parents first."""

    def __init__(self, repo: Repository, ours: str, upstream: str, cache: Table) -> None:
        self._repo = repo
        times = dict(
            map(
                str.split,
                repo.lines("rev-list", "--format=%H %ct", "--no-commit-header", ours, f"^{upstream}"),
            )
        )
        logged = reversed(log(repo, ours, f"^{upstream}").values())
        self.commits = {each.oid: ForkCommit(each, int(times[each.oid])) for each in logged}
        rows = list(
            map(str.split, repo.lines("rev-list", "--topo-order", "--timestamp", "--parents", upstream))
        )
        graph = {oid: parents for _, oid, *parents in rows}
        self._depths: dict[str | None, int] = {None: -1}
        for oid, parents in reversed(graph.items()):
            self._depths[oid] = 1 + max(map(self._depths.__getitem__, parents), default=0)
        every_time = {oid: int(time) for oid, time in (*times.items(), *(row[1::-1] for row in rows))}
        self._squashes = Squashes(repo, graph, every_time, cache)
        self._ancestors: dict[str, int] = {}  # a bit for each commit of the fork
        self._bits = {oid: 1 << number for number, oid in enumerate(self.commits)}
        self._between: dict[tuple[str | None, str | None], Changed] = {}
        self.samples: dict[str, Files] = {}  # the differences at some commits of the fork's main line
        self._walk(ours)
        self.files = self.samples.get(ours, {})
        self.base = self._base_of(ours)

    def is_ancestor(self, old: str, new: str) -> bool:
        return bool(self._ancestors[new] & self._bits[old])

    def _walk(self, ours: str) -> None:
        repo, commits = self._repo, self.commits
        progress.step("Reading the fork's history")
        pairs = [(self._first(commit), oid) for oid, commit in commits.items()]
        changes = dict(zip(commits, compare(repo, pairs), strict=True))
        renames = renamed_by(repo, self._fetch_renamable(changes))
        self._compare_bases()
        children = Counter(parent for commit in commits.values() for parent in commit.logged.parents)
        states: dict[str, Files] = {}
        sampled = self._sampled(ours)
        for number, (oid, commit) in enumerate(commits.items(), 1):
            progress.step(f"Commit {number} of {len(commits)}")
            parents = [parent for parent in commit.logged.parents if parent in commits]
            self._ancestors[oid] = self._bits[oid]
            for parent in parents:
                self._ancestors[oid] |= self._ancestors[parent]
            before = states[parents[0]] if parents else {}
            self._place(commit, changes[oid], before)
            states[oid] = self._after(
                commit, {it: states[it] for it in parents}, changes.pop(oid), renames.get(oid, {})
            )
            if oid in sampled:
                self.samples[oid] = states[oid]
            children.subtract(parents)
            for parent in (parent for parent in set(parents) if not children[parent]):
                del states[parent]

    def _first(self, commit: ForkCommit) -> str | None:
        """The parent to compare it with: the first that is the fork's."""
        parents = commit.logged.parents
        return next((parent for parent in parents if parent in self.commits), parents[0] if parents else None)

    def _base_of(self, oid: str | None) -> str | None:
        return self.commits[oid].base if oid in self.commits else oid

    def _newest_base(self, commit: ForkCommit) -> str | None:
        return max(map(self._base_of, commit.logged.parents), key=self._depths.__getitem__, default=None)

    def _fetch_renamable(self, changes: dict[str, Changed]) -> list[str]:
        """The commits that both add and delete files. A partial clone fetches those files."""
        found, wanted = [], set()
        for oid, changed in changes.items():
            gone, added = ([pair[n] for pair in changed.values() if not pair[1 - n]] for n in (0, 1))
            if gone and added and len(self.commits[oid].logged.parents) == 1:
                found.append(oid)
                wanted |= {entry.oid for entry in (*gone, *added) if entry and entry.is_file}
        self._repo.blobs.fetch(wanted)
        return found

    def _compare_bases(self) -> None:
        """Find in one batch what each sync took in, as far as ancestry and records tell."""
        pairs: dict[tuple[str, str], None] = {}
        for commit in self.commits.values():
            self._place(commit, {}, {})
            if (old := self._base_of(self._first(commit))) and commit.base and commit.base != old:
                pairs[old, commit.base] = None
        self._between |= zip(pairs, compare(self._repo, list(pairs)), strict=True)

    def _place(self, commit: ForkCommit, changed: Changed, before: Files) -> None:
        """Set its base."""
        base, oid, synced = self._newest_base(commit), commit.logged.oid, None

        if len(commit.logged.parents) < 2:
            synced = self._squashes.recorded(commit.logged) or self._squashes.by_content(
                oid, changed, base, before
            )
        commit.squashed = synced if self._depths[synced] > self._depths[base] else None
        commit.base = commit.squashed or base

    def _taken_in(self, old: str | None, new: str | None) -> Changed:
        if old != new and new and (old, new) not in self._between:
            empty = old or self._repo.synthetic_commit(self._repo.empty_tree)
            (self._between[old, new],) = compare(self._repo, [(empty, new)])
        return self._between.get((old, new), {})

    def _after(
        self, commit: ForkCommit, parents: dict[str, Files], changed: Changed, renamed: dict[str, str]
    ) -> Files:
        """The files that differ after the commit. It gets a version for each whose difference it changed."""
        oid, (before, *others) = commit.logged.oid, parents.values() or [{}]
        taken = self._taken_in(self._base_of(self._first(commit)), commit.base)
        renamed = {} if commit.is_merge else renamed

        def pair_at(path: str) -> Pair | None:
            """The two versions that now have this path. None if they are the same, and nothing changed them."""
            old = before.get(path)
            if old and old.origin != path:  # upstream had no file here
                was = Pair(None, old.pair.own)
            elif old or path in changed or path in taken:
                was = old.pair if old else Pair(*[(changed.get(path) or taken[path])[0]] * 2)
            else:
                return None
            return Pair(taken.get(path, (None, was.base))[1], changed.get(path, (None, was.own))[1])

        paths = changed.keys() | taken.keys()
        paths |= {it.path for it in before.values() if it.origin in paths} if taken else set()
        for files in others:
            paths |= {
                path
                for path, it in files.items()
                if it is not before.get(path) and self._is_news(it, parents)
            }
        after = dict(before)
        for path in sorted(paths):
            known = list(
                dict.fromkeys(it for files in parents.values() if (it := files.get(renamed.get(path, path))))
            )
            pair, origin = pair_at(path) or self._unchanged(oid, path), path
            source = next((it.origin for it in known if it.origin != path), renamed.get(path))
            if source and pair.own and not pair.base and (moved := pair_at(source)) and moved.base:
                pair, origin = Pair(moved.base, pair.own), source
            if path in renamed.values() and not pair.own:
                known = []  # its lines go on under the new name
            version = self._version(commit, FileVersion(path, origin, pair, oid, known), parents)
            if version.differs:
                after[path] = version
            else:
                after.pop(path, None)
        return after

    def _version(self, commit: ForkCommit, new: FileVersion, parents: dict[str, Files]) -> FileVersion:
        """A parent's version, if the commit just took that, and else the new one."""
        same = [it for it in new.sources if (it.path, it.pair) == (new.path, new.pair)]
        current = [it for it in new.sources if self._is_news(it, parents)]
        if same and current in ([], same[:1]):
            return same[0]
        new.sources = list(dict.fromkeys([*same, *current])) or new.sources
        if not new.differs and not current:
            new.sources = []
        if new.sources or new.differs:
            commit.versions.append(new)
        return new

    def _is_news(self, version: FileVersion, parents: dict[str, Files]) -> bool:
        """Whether no parent has had this version and gone on to another."""
        return len(parents) < 2 or not any(
            files.get(version.path) is not version and self.is_ancestor(version.commit, parent)
            for parent, files in parents.items()
        )

    def _unchanged(self, commit: str, path: str) -> Pair:
        entry = Entry(REGULAR, oid) if (oid := self._repo.blobs.find(commit, path)) else None
        return Pair(entry, entry)

    def _sampled(self, ours: str) -> set[str]:
        """Some commits of the fork's main line, evenly spread, and its tip."""
        line = list(self._main_line(ours))
        return set(line[:: len(line) // _SAMPLES + 1])

    def _main_line(self, oid: str | None) -> Iterator[str]:
        while oid in self.commits:
            yield oid
            oid = self._first(self.commits[oid])
