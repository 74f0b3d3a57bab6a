"""References to a file or folder that the other side removed or renamed."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache
from posixpath import basename, join, normpath

from recuse.checks.references.new_lines import BrokenReference, Line, Removal
from recuse.checks.references.written_paths import written_paths
from recuse.core.lazy import lazy
from recuse.core.sides import Side
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergeResult
from recuse.syntax.file_kinds import folders_above, has_template

_PART = re.compile(rb"(?:-I)?([\w.@+\x80-\xff-]*[\w+\x80-\xff])")
_RESOURCE = re.compile(
    r"(?:^|/)(?:resources|templates|assets|static|public|views)/(.+)"
)  # found by that part
_ENTERED = re.compile(rb"""(?:\b(?:cd|pushd|working-directory:|COPY)\s+|\bcwd=)["']?(?:\$\S*?/)?([\w./-]+)""")


def line_filter(inputs: MergeInputs, changer: Side) -> Callable[[bytes], bool] | None:
    """A test of whether a line has the last part of a path that the side removed. None if it removed none."""
    side = inputs[changer]
    files = [path for path in side.changed if path not in side.tree]
    gone = _with_folders(files) - _with_folders(side.tree) if files else ()
    parts = {os.fsencode(basename(path)) for path in gone}
    return (lambda line: not parts.isdisjoint(_PART.findall(line))) if parts else None


def _with_folders(paths: Iterable[str]) -> set[str]:
    found = {""}
    for path in paths:
        while path not in found:
            found.add(path)
            path = path.rpartition("/")[0]
    return found


class Finder:
    """Finds the broken paths in the lines of one side."""

    def __init__(self, merge: MergeResult, user: Side) -> None:
        self._merge, self._user, self._changer = merge, merge.inputs[user], merge.inputs[user.other]
        self._removal = cache(self._read_removal)

    @lazy
    def _present(self) -> set[str]:
        return _with_folders(self._merge.result)

    @lazy
    def _own(self) -> set[str]:
        return _with_folders(self._user.tree)

    @lazy
    def _gone(self) -> set[str]:
        removed = _with_folders(self._changer.changed & self._changer.base.keys())
        return (removed & self._own) - _with_folders(self._changer.tree) - self._present

    @lazy
    def _resources(self) -> dict[str, str]:
        """The removed templates and the like that have no namesake, by the name under which code loads them."""
        kept = {match[1] for match in map(_RESOURCE.search, self._merge.result) if match}
        found = (_RESOURCE.search(path) for path in sorted(self._gone & self._user.tree.keys()))
        return {match[1]: match.string for match in found if match and match[1] not in kept}

    def broken(self, line: Line) -> Iterator[BrokenReference]:
        for written in written_paths(line):
            name = os.fsdecode(written.name)
            target = next((it for it in _meanings(line.own_path, name) if it in self._own), "")
            if not target and written.is_in_program and written.is_whole_string:
                target = self._resources.get(name, "")
            is_gone = target in self._gone and self._present.isdisjoint(_meanings(line.path, name))
            if is_gone and written.is_meant_as(target):
                may_be_built = has_template(target, self._merge.result) or self._is_ignored(target)
                is_sure = written.needs(target) and not may_be_built
                is_sure = is_sure and not self._may_be_elsewhere(line, name)
                yield BrokenReference(written.name, self._removal(target), is_sure)

    def _may_be_elsewhere(self, line: Line, name: str) -> bool:
        """Whether the path is there in a folder that the file goes to, as with `cd`."""
        folders = (os.fsdecode(each) for each in _ENTERED.findall(line.document.text))
        return any(not self._present.isdisjoint(_meanings(line.path, join(it, name))) for it in folders)

    def _is_ignored(self, target: str) -> bool:
        """Whether a `.gitignore` names it, so that a build may make it now."""
        for folder in folders_above(target):
            inner = target[len(folder) :].lstrip("/")
            for pattern in os.fsdecode(
                self._merge.result.read(join(folder, ".gitignore")) or b""
            ).splitlines():
                names = (inner, *folders_above(inner), *inner.split("/"))
                if any(fnmatchcase(name, pattern.strip("/")) for name in names if name):
                    return True
        return False

    def _read_removal(self, target: str) -> Removal:
        side = self._changer
        files = sorted(it for it in side.changed & side.base.keys() if f"{it}/".startswith(f"{target}/"))
        homes = {
            new.removesuffix(old[len(target) :]) if new.endswith(old[len(target) :]) else ""
            for old in files
            if (new := side.renames.get(old))
        }
        home = homes.pop() if len(homes) == 1 else ""
        commits = side.last(files, lambda step: step.new is None)
        top = [target, *(folder for folder in folders_above(target) if folder in self._gone)][-1]
        return Removal(
            "path",
            (top, *(commit.oid for commit in commits)),
            "renamed" if home else "removed",
            f"{target} is now {home}." if home else f"{target} is not in the result.",
            commits,
        )


def _meanings(path: str, written: str) -> list[str]:
    """What a path in this file may stand for, nearest first. A tool may start in any folder above the file."""
    return [normpath(join(folder, written)) for folder in folders_above(path)]
