"""The commits that one side has and the other lacks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from recuse.core.errors import BadInput
from recuse.core.findings import Commit
from recuse.core.lazy import lazy
from recuse.core.sides import Side
from recuse.core.tree_entry import Entry
from recuse.git.repository import Repository
from recuse.git.trees import raw_entries

_LOG = ("rev-list", "--topo-order", "--no-commit-header", "--encoding=UTF-8", "--format=%H %P%n%B%x00")
_MANY_COMMITS = 100  # fewer are read quicker than a cache
_PATHS_AT_ONCE = 150  # Windows limits the length of a command line


class LoggedCommit(NamedTuple):
    oid: str
    parents: list[str]
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


class FileCommit(NamedTuple):
    """What one commit did to one file."""

    commit: str
    path: str
    old: Entry | None
    new: Entry | None


def log(repo: Repository, *revisions: str) -> dict[str, LoggedCommit]:
    """The commits that `git rev-list` selects, children first."""
    records = repo.run(*_LOG, *revisions, "--").decode(errors="replace")
    commits = {}
    for record in records.split("\0\n")[:-1]:
        header, _, message = record.partition("\n")
        oid, *parents = header.split()
        commits[oid] = LoggedCommit(oid, parents, message)
    return commits


def start_reading(repo: Repository, ours: str, theirs: str) -> None:
    """Have git begin on the merge base and our history, which in an old fork takes as long as Python's imports."""
    if (tip := repo.find(ours)) and (other := repo.find(theirs)):
        repo.start("merge-base", "--all", tip, other)
        repo.start(*_LOG, tip, f"^{other}", "--")


def ends_of(repo: Repository, revisions: str) -> tuple[str, str, str]:
    """The first commit of a range, its two or three dots, and its last commit."""
    start, dots, end = revisions.partition("..." if "..." in revisions else "..")
    return repo.resolve(start or "HEAD"), dots, repo.resolve(end or "HEAD")


def require_whole(repo: Repository, which: str, *revisions: str) -> None:
    """Refuse where a shallow clone hides the parents of a commit that `git rev-list` selects."""
    shallow = repo.common_dir / "shallow"
    if shallow.exists():
        edge = set(shallow.read_text().split()).intersection(repo.lines("rev-list", *revisions, "--"))
        if any(names_a_parent(repo, commit) for commit in edge):
            raise BadInput(
                f"This clone is shallow, and the history {which} is cut off.", "Run `git fetch --unshallow`."
            )


def names_a_parent(repo: Repository, commit: str) -> bool:
    """Whether the commit itself has a parent. At the edge of a shallow clone, git's log hides that."""
    return repo.run("cat-file", "commit", commit).split(b"\n")[1].startswith(b"parent")


def signed_by_trusted_key(repo: Repository, commit: str) -> bool:
    return log_lines(repo, "-1", "--format=%G?", commit) == ["G"]


def is_ancestor(repo: Repository, old: str, new: str) -> bool:
    return repo.call("merge-base", "--is-ancestor", old, new).returncode == 0


def is_ancestor_in_submodule(repo: Repository, path: str, old: str, new: str) -> bool:
    """Whether `old` is an ancestor of `new` in the submodule. False if that is not checked out."""
    if not repo.work_tree:
        return False
    place = {"GIT_DIR": str(repo.work_tree / path / ".git"), "GIT_WORK_TREE": str(repo.work_tree / path)}
    return repo.call("merge-base", "--is-ancestor", old, new, env=place).returncode == 0


class History:
    """The commits that one tip has and the other lacks. They are read on first use, with two git commands."""

    def __init__(self, repo: Repository, side: Side, tip: str, *other_tips: str) -> None:
        self._repo = repo
        self._side = side
        self._touches = cache(self._read_touches)
        self._range = (tip, *(f"^{other}" for other in other_tips))

    @lazy
    def commits(self) -> dict[str, LoggedCommit]:
        """Each commit by its id, children first."""
        return log(self._repo, *self._range)

    def load(self) -> None:
        """Read the history now.

        A partial clone fetches its trees, and then each version of the files that it touched.
        """
        self._repo.blobs.fetch_trees(self._range[1].removeprefix("^"), self._range[0])
        versions = (
            entry for path in self._records for it in self.touches(path) for entry in (it.old, it.new)
        )
        self._repo.blobs.fetch(entry.oid for entry in versions if entry and entry.is_file)

    @lazy
    def ages(self) -> dict[str, int]:
        """A number for each commit that is less than those of its ancestors."""
        return {oid: age for age, oid in enumerate(self.commits)}

    @lazy
    def main_line(self) -> list[str]:
        """The tip and its first parents, oldest first."""
        line, oid = [], self._range[0]
        while oid in self.commits:
            line.append(oid)
            oid = (*self.commits[oid].parents, "")[0]
        return line[::-1]

    @lazy
    def landings(self) -> dict[str, int]:
        """For each commit, the position in `main_line` of the first one that holds it."""
        landings: dict[str, int] = {}
        for position, commit in enumerate(self.main_line):
            pending = [commit]
            while pending:
                if (oid := pending.pop()) in self.commits and oid not in landings:
                    landings[oid] = position
                    pending += self.commits[oid].parents
        return landings

    @lazy
    def syncs(self) -> list[LoggedCommit]:
        """The merges that joined this side's commits with those that both sides have. Children first."""
        merges = (commit for commit in self.commits.values() if len(commit.parents) > 1)
        return [merge for merge in merges if not all(parent in self.commits for parent in merge.parents)]

    @lazy
    def _records(self) -> dict[str, list[tuple[str, str]]]:
        records = defaultdict(list)
        for commit, files in self._files_by_commit().items():
            for path, header in files:
                records[path].append((commit, header))
        return dict(records)

    def _files_by_commit(self) -> dict[str, list[tuple[str, str]]]:
        """The path and raw header of each file that each commit other than a merge touched.

        Only the commits that the last merge did not have on this side are compared with their parents.
        """
        table = self._repo.blobs.cache["history"]
        wanted = {
            " ".join([it.oid, *it.parents]): it.oid for it in self.commits.values() if len(it.parents) < 2
        }
        kind = dict[str, list[tuple[str, str]]]
        known = (table.find(self._side, kind) if len(wanted) >= _MANY_COMMITS else None) or {}
        files = {oid: known.get(key, []) for key, oid in wanted.items()}
        if unknown := [oid for key, oid in wanted.items() if key not in known]:
            for commit, path, header in self._diffs(unknown):
                files[commit].append((path, header))
        if len(unknown) >= _MANY_COMMITS:
            table.put(self._side, {key: files[oid] for key, oid in wanted.items()})
        return files

    @lazy
    def _paths_by_commit(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path, records in self._records.items():
            for commit, _ in records:
                paths[commit].append(path)
        return paths

    def steps_of(self, oid: str) -> Iterator[FileCommit]:
        """What a commit other than a merge did to each file."""
        paths = self._paths_by_commit.get(oid, ())
        return (step for path in paths for step in self._touches(path) if step.commit == oid)

    @lazy
    def breadths(self) -> Counter[str]:
        """How many files each commit touched."""
        return Counter(commit for records in self._records.values() for commit, _ in records)

    def _diffs(self, requests: Iterable[str], paths: Sequence[str] = ()) -> Iterator[tuple[str, str, str]]:
        """Commit, path and raw header. A request is a commit, and perhaps the parent to compare it with."""
        options = ("--stdin", "--root", "-r", "-z", "--no-renames", "--ignore-submodules=none")
        asked = "".join(f"{request}\n" for request in requests).encode()
        literal = (f":(literal){path}" for path in paths)
        fields, commit = iter(self._repo.fields("diff-tree", *options, "--", *literal, stdin=asked)), ""
        for field in fields:
            if field.startswith(":"):
                yield commit, next(fields), field
            else:
                commit = field

    def changes(self, oid: str) -> list[FileCommit]:
        """All that a commit, which may be a merge, did to its first parent."""
        request = " ".join([oid, *self.commits[oid].parents[:1]])
        return [FileCommit(oid, path, *raw_entries(header)) for _, path, header in self._diffs([request])]

    def merged(self, merges: Sequence[LoggedCommit], paths: Sequence[str]) -> list[FileCommit]:
        """What the merges did to these paths, against each of their parents."""
        requests = [f"{merge.oid} {parent}" for merge in merges for parent in merge.parents]
        return [
            FileCommit(commit, path, *raw_entries(header))
            for start in range(0, len(paths) if merges else 0, _PATHS_AT_ONCE)
            for commit, path, header in self._diffs(requests, paths[start : start + _PATHS_AT_ONCE])
        ]

    @property
    def paths(self) -> set[str]:
        """Every path that a commit touched, also where a later one undid it."""
        return set(self._records)

    def touches(self, *paths: str | None) -> list[FileCommit]:
        """What commits other than merges did to these paths: path by path, children first."""
        return [touch for path in dict.fromkeys(paths) if path for touch in self._touches(path)]

    def _read_touches(self, path: str) -> list[FileCommit]:
        return [
            FileCommit(commit, path, *raw_entries(header)) for commit, header in self._records.get(path, ())
        ]

    def describe(self, oid: str) -> Commit:
        return Commit(oid, self.commits[oid].subject, self._side)


def log_lines(repo: Repository, *args: str, paths: Sequence[str] = ()) -> list[str]:
    """The output of `git log`, whatever the user's settings for it. Empty where git fails."""
    return repo.lines("log", "--no-show-signature", "--encoding=UTF-8", *args, "--", *paths, ok=(0, 128))
