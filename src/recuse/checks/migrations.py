"""Database migrations that no longer form one line: one number twice, a wrong order, or two heads."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise
from posixpath import basename, dirname
from typing import NamedTuple

from recuse.checks.path_collisions import finding
from recuse.core.findings import Finding, Severity
from recuse.core.sides import Side
from recuse.core.tree_entry import Entry
from recuse.git.trees import Tree
from recuse.merging.result import MergedFile, MergeResult

_NUMBERED = re.compile(
    r"(?P<folder>(?:.*/)?)(?P<name>(?:[Vm]|Version)?(?P<number>\d+(?:[._-]\d+)*)(?:[_-][^/.]*)?)"
    r"(?P<rest>(?:\.\w+)+|/(?:up|down|migration)\.\w+)"
)
_FOLDER = re.compile(
    r"(?:^|/)(?:[\w-]*migrat(?:e|ions?)|evolutions|(?:db|sql|schema|database))/", re.IGNORECASE
)
_CODE = re.compile(r"\.(?:[sc]ql|py|rb|php|[cm]?js|ts|go|java|kt|cs|exs)\Z")
_GRAPH_FOLDER = re.compile(r"(?:^|/)(?:\w*migrations|versions)/[^/]+\.py$")
_REVISION = re.compile(rb"^revision\b.*?=\s*['\"](.+?)['\"]", re.MULTILINE)
_EARLIER = re.compile(rb"^\s*(?:down_revision|dependencies)\b.*?=\s*(\[[^\]]*|\([^)]*|.*)", re.MULTILINE)
_REPLACED = re.compile(rb"^\s*replaces\s*=\s*(\[[^\]]*)", re.MULTILINE)
_QUOTED = re.compile(rb"['\"]([^'\"]+)['\"]")


class Migration(NamedTuple):
    number: tuple[int, ...]
    name: str  # shared by the files that go up and down
    path: str


def check(merge: MergeResult) -> Iterator[Finding]:
    ours, theirs = (merge.arrivals[side] for side in Side)
    graphs = set()
    for folder in sorted(_graph_folders(ours) & _graph_folders(theirs)):
        if heads := _heads(merge, merge.result, folder):
            graphs.add(f"{folder}/")
            yield from _forked(merge, folder, heads)
    new_to_us, new_to_them = _numbered(ours), _numbered(theirs)
    for folder in sorted((new_to_us.keys() & new_to_them.keys()) - graphs):
        yield from _misnumbered(merge, _numbered_in(merge.result, folder))


def added(merge: MergeResult) -> Iterator[Finding]:
    """Check one change, in which a new migration can meet any old one."""
    new = merge.arrivals[Side.OURS]
    graphs = {folder: _heads(merge, merge.result, folder) for folder in sorted(_graph_folders(new))}
    for folder, heads in graphs.items():
        if not any(dirname(path) == folder for path in merge.open):
            yield from _forked(merge, folder, heads)
    for folder in sorted(_numbered(new).keys() - {f"{folder}/" for folder in graphs if graphs[folder]}):
        old, present = (_numbered_in(tree, folder) for tree in (merge.inputs.base, merge.result))
        known = {each.name for each in old}
        if len({each.number for each in old}) == len(old):  # else the numbers are not meant to be distinct
            pairs = (pair for pair in pairwise(present) if not {each.name for each in pair} <= known)
            yield from (_same_number(merge, *pair) for pair in pairs if pair[0].number == pair[1].number)
        kept = [each for each in present if each.name in known]
        taken = {each.number for each in old}
        late = [
            each for each in present if kept and each.number < kept[-1].number and each.number not in taken
        ]
        if late:
            yield _too_early(merge, kept[-1], late, "")


def put_in_line(merge: MergeResult) -> list[MergedFile]:
    """The new migrations that were given a later number, or were made to follow another.

    That counts only in a folder whose migrations would clash without it, and if each side's keep their order.
    """
    changed = {
        file: (side, old)
        for file in merge.files
        for side in Side
        if (old := file.paths[side]) and not file.paths.base and not file.paths[side.other]
        if _is_later(old, file.path) or (old == file.path and only_follows_another(merge, file))
    }
    if not changed:
        return []
    undone: dict[str, Entry | None] = {file.path: None for file in changed}
    undone |= {old: file.entries[side] for file, (side, old) in changed.items()}
    clashes = {
        _folder_of(it.file)
        for it in check(MergeResult(merge.inputs, merge.result.changed(undone), merge.open))
    }
    moves = {old: file.path for file, (_, old) in changed.items()}
    sound = {folder for folder in clashes if all(_keeps_order(merge, side, folder, moves) for side in Side)}
    return [file for file in changed if _folder_of(file.path) in sound]


def _folder_of(path: str) -> str:
    return next(iter(_numbered([path])), f"{dirname(path)}/")


def only_follows_another(merge: MergeResult, file: MergedFile) -> bool:
    """Whether a side's new migration differs only in that it depends on another new one of its folder."""
    own, now = file.entries.ours or file.entries.theirs, file.result
    if not own or not now or own == now or own.mode != now.mode or not _GRAPH_FOLDER.search(file.path):
        return False
    before, after = (merge.inputs.documents.text(entry) or b"" for entry in (own, now))
    earlier = [set(_QUOTED.findall(b" ".join(_EARLIER.findall(text)))) for text in (before, after)]
    gone, added = earlier[0] - earlier[1], earlier[1] - earlier[0]
    if not len(gone) == len(added) == 1 or before.replace(min(gone), min(added)) != after:
        return False
    new = (
        path for path in merge.result if dirname(path) == dirname(file.path) and path not in merge.inputs.base
    )
    return any(_name_in_graph(merge, merge.result, path) in added for path in new if path != file.path)


def _is_later(old: str, new: str) -> bool:
    """Whether two paths are those of migrations, and differ only in that the second has a higher number."""
    before, after = _NUMBERED.fullmatch(old), _NUMBERED.fullmatch(new)
    if not (before and after and _numbered([old])):
        return False
    rests = {it.string[: it.start("number")] + it.string[it.end("number") :] for it in (before, after)}
    return len(rests) == 1 and _number(before) < _number(after)


def _keeps_order(merge: MergeResult, side: Side, folder: str, moves: dict[str, str]) -> bool:
    """Whether the side's migrations run in the same order under their new names, and none was split in two."""
    paths = [path for path in merge.inputs[side].tree if path.startswith(folder)]
    old = [moves.get(each.path, each.path) for each in _numbered(paths).get(folder, [])]
    return old == [each.path for each in _numbered(moves.get(path, path) for path in paths).get(folder, [])]


def _number(match: re.Match[str]) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", match["number"])))


def _numbered_in(tree: Tree, folder: str) -> list[Migration]:
    return _numbered(path for path in tree if path.startswith(folder)).get(folder, [])


def _numbered(paths: Iterable[str]) -> dict[str, list[Migration]]:
    """The migrations by folder, in the order in which they run."""
    folders: dict[str, dict[str, Migration]] = defaultdict(dict)
    for path in sorted(paths):
        if _CODE.search(path) and (match := _NUMBERED.fullmatch(path)) and _is_migration(match):
            folders[match["folder"]][match["name"]] = Migration(_number(match), match["name"], path)
    return {folder: sorted(found.values()) for folder, found in folders.items()}


def _is_migration(match: re.Match[str]) -> bool:
    """Its folder says so, or it is named as only Flyway and golang-migrate name files."""
    is_flyway = match["name"].startswith("V") and "__" in match["name"]
    return is_flyway or match["rest"] in (".up.sql", ".down.sql") or bool(_FOLDER.search(match["folder"]))


def _misnumbered(merge: MergeResult, migrations: list[Migration]) -> Iterator[Finding]:
    """Numbers that are used twice, or that come too early for a database that has run all of ours."""
    new = {side: [each for each in migrations if each.path in merge.arrivals[side]] for side in Side}
    for first, second in combinations(sorted({*new[Side.OURS], *new[Side.THEIRS]}), 2):
        if first.number == second.number and all(first in new[s] or second in new[s] for s in Side):
            yield _same_number(merge, first, second)
    last = max((each for each in new[Side.THEIRS] if each not in new[Side.OURS]), default=None)
    taken = {each.number for each in new[Side.THEIRS]}
    late = [
        each for each in new[Side.OURS] if last and each.number < last.number and each.number not in taken
    ]
    if last and late:
        yield _too_early(merge, last, late, "our ")


def _same_number(merge: MergeResult, first: Migration, second: Migration) -> Finding:
    title = f"The migrations {first.name} and {second.name} have one number."
    return finding(merge, (first.path, second.path), title, "Give one of them a later number.")


def _too_early(merge: MergeResult, last: Migration, late: list[Migration], whose: str) -> Finding:
    is_strict = basename(last.path).startswith(last.name) and last.path.endswith(".sql")
    return finding(
        merge,
        (last.path, *(each.path for each in late)),
        f"The migration {late[0].name} arrives after {whose}{last.name}, but is numbered before it.",
        "A database that has run the later one will skip it, refuse it, or run it out of order.",
        Severity.HIGH if is_strict else Severity.MEDIUM,
    )


def _graph_folders(paths: Iterable[str]) -> set[str]:
    return {dirname(path) for path in paths if _GRAPH_FOLDER.search(path)}


def _forked(merge: MergeResult, folder: str, heads: list[str]) -> Iterator[Finding]:
    if len(heads) > 1 and all(len(heads) > len(_heads(merge, merge.inputs[s].tree, folder)) for s in Side):
        title = f"The migrations in {folder} now end in {len(heads)} heads."
        proof = "Django and Alembic refuse to choose. Make one depend on the other, or add a merge migration."
        yield finding(merge, heads, title, proof)


def _heads(merge: MergeResult, tree: Tree, folder: str) -> list[str]:
    """The Django or Alembic migrations of a folder on which no other depends."""
    paths: dict[bytes, str] = {}
    squashes: dict[bytes, list[bytes]] = {}
    earlier: set[bytes] = set()
    for path in sorted(path for path in tree if path.endswith(".py") and path.rpartition("/")[0] == folder):
        text = merge.inputs.documents.text(tree[path]) or b""
        if name := _name_in_graph(merge, tree, path):
            earlier.update(set(_QUOTED.findall(b" ".join(_EARLIER.findall(text)))) - {name})
            if replaced := _QUOTED.findall(b" ".join(_REPLACED.findall(text))):
                squashes[name] = replaced
            paths[name] = path
    for name, replaced in squashes.items():  # a squash and what it replaces are one migration
        if own := [each for each in replaced if each in paths]:
            earlier.update(own if name in earlier else [name])
    return [path for name, path in paths.items() if name not in earlier]


def _name_in_graph(merge: MergeResult, tree: Tree, path: str) -> bytes:
    """What other Django or Alembic migrations call this one. Empty if the file is none."""
    text = merge.inputs.documents.text(tree[path]) or b""
    if revision := _REVISION.search(text):
        return revision[1]
    return basename(path)[:-3].encode(errors="surrogateescape") if b"class Migration" in text else b""
