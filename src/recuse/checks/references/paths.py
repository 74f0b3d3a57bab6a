"""References to a file or folder that the other side removed or renamed."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from posixpath import basename, dirname, join, normpath

from recuse.checks.references.new_lines import BrokenReference, Line, Removal
from recuse.core.lazy import lazy
from recuse.core.sides import Side
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergeResult
from recuse.syntax.file_kinds import folders_above, is_sample
from recuse.syntax.languages import scope_rules_of, source_of

_PART = re.compile(rb"[\w.@+\x80-\xff-]*[\w+\x80-\xff]")
_PATH = re.compile(  # after a variable, as in `$ROOT/conf`, it is taken for relative
    rb"(?:(?:\$\w+|[})\"']|%~dp0)/(?<![\s=(,][\"']/)|(?<![\w.@+/$\\\x80-\xff-])(?:-I)?)"
    rb"(?P<path>[\w.@+\x80-\xff][\w.@+/\x80-\xff-]*+)(?P<glob>[*?]|\$|\{)?"
)
_TAKES_A_PATH = re.compile(  # comes before a name that needs no slash or dot to be a path
    rb"(?:^\s*(?:COPY|ADD)\s.*(?<=[\s\"])|\b(?:cd|pushd)\s+|\s-C\s*|add_subdirectory\s*\(\s*|subdir\(|<module>"
    rb"|\b(?:working-directory|context|dockerfile|directory|path)\s*[:=]\s*)[\"']?$"
)
_MAY_BE_ABSENT = re.compile(  # on the line or among its keys: the path is made, deleted, tested or only matched
    rb"(?i)\b(?:rm|rmdir|rimraf|del|mkdir|touch|tee|echo|printf?|wildcard|optional|paths|omit)\b|-include\b"
    rb"|\s-[edfsx]\s.*(?:\]|&&|\|\|)|ignore|exclude|exist|is_?(?:file|dir)|skip|remove|unlink|delete|clean|legacy"
    rb"|write|makedirs|[\"']w[bt+]?[\"']|--from=|\bgit (?:show|diff|log)\b"
)
_WRITTEN = re.compile(rb"(?:\s>>?|\s-o|--out\w*=?)\s*[\"']?$")
_IMPORT = re.compile(rb"\b(?:import|from|export|require\w*|include\w*)\b[\s(]*[\"'<]$")
_SCRIPT = re.compile(r"\.(?:(?:ba|z|k)?sh|bat|cmd|ps1|gradle(?:\.kts)?|cmake|mk)$|(?:^|/)[^./]+$|CMakeLists")
_DOCKERFILE = re.compile(r"(?i)(?:docker|container)file[^/]*$")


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
        self._removals: dict[str, Removal] = {}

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

    def broken(self, line: Line) -> Iterator[BrokenReference]:
        for match in _PATH.finditer(line.text):
            name, column = match["path"], match.start("path")
            name = name[: name.rfind(b"/") + 1] if match["glob"] else re.sub(rb"(?<=\w)\.+$", b"", name)
            written = os.fsdecode(name)
            target = next((it for it in _meanings(line.own_path, written) if it in self._own), None)
            if not target or target not in self._gone or self._present & set(_meanings(line.path, written)):
                continue
            if _is_path(line, column, name, target):
                is_sure = _is_needed(line, column, name, target) and not self._is_ignored(target)
                if target not in self._removals:
                    self._removals[target] = self._removal(target)
                yield BrokenReference(name, self._removals[target], is_sure)

    def _is_ignored(self, target: str) -> bool:
        """Whether a `.gitignore` names it, so that a build may make it now."""
        for folder in folders_above(target):
            inner = target[len(folder) :].lstrip("/")
            for pattern in os.fsdecode(self._merge.result.read(join(folder, ".gitignore")) or b"").split():
                names = (inner, *folders_above(inner), *inner.split("/"))
                if any(fnmatchcase(name, pattern.strip("/")) for name in names if name):
                    return True
        return False

    def _removal(self, target: str) -> Removal:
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
    return [normpath(join(folder, written)) for folder in folders_above(path)] if written else []


def _is_path(line: Line, column: int, name: bytes, target: str) -> bool:
    """Whether the word is meant as a path, and is not an import, which the check of interfaces follows."""
    before, own, its = line.text[:column], scope_rules_of(line.path), scope_rules_of(target)
    if own and _IMPORT.search(before) and (its.family == own.family if its else "." not in basename(target)):
        return False
    if line.is_prose_at(column):
        return b"/" in name.strip(b"/") or (before.endswith((b"](", b"`")) and b"." in name)
    if _is_program(line):
        return (b"/" in name.strip(b"/") and bool(line.kind_at(column))) or _is_file_beside(
            line, column, target
        )
    if _DOCKERFILE.search(line.path) and not line.text[column + len(name) :].strip(b'"] \r\n'):
        return (
            not re.match(rb"\s*(?:COPY|ADD|WORKDIR)\b", before) and b"." in name
        )  # else a place in the image
    return b"/" in name or b"." in name or bool(_TAKES_A_PATH.search(before))


def _is_program(line: Line) -> bool:
    """Whether only its strings can be paths. In scripts, build files and data, any word can."""
    return bool(source_of(line.path)) and not _SCRIPT.search(line.path)


def _is_file_beside(line: Line, column: int, target: str) -> bool:
    """Whether a whole string is the name of a file in the folder of the code."""
    quoted = re.match(rb"""(["'])[^"'\s/]+\.\w+\1""", line.text[column - 1 :]) if column else None
    return bool(quoted) and dirname(target) == dirname(line.own_path)


def _is_needed(line: Line, column: int, name: bytes, target: str) -> bool:
    """Whether something fails without the path."""
    before = line.text[:column]
    keys = line.keys_at(column).encode() if line.document.language.data else b""
    around = b" ".join((os.fsencode(basename(line.path)), keys, line.text.replace(name, b"")))
    if line.is_prose_at(column) or _MAY_BE_ABSENT.search(around) or _WRITTEN.search(before):
        return False
    if _is_program(line) and b"//go:embed" not in before:
        is_whole = before.endswith((b'"', b"'", b"`", b"/")) and not re.match(
            rb"\s", line.text[column + len(name) :]
        )
        return is_whole and (b"/" in name or not is_sample(line.path))
    if _DOCKERFILE.search(line.path) and _TAKES_A_PATH.search(before):
        return True  # its context may be any folder above it
    starts = ("", dirname(line.own_path))
    return b"/" in name.strip(b"/") or any(normpath(join(it, os.fsdecode(name))) == target for it in starts)
