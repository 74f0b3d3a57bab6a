"""Modules, and the parts from which each language builds its search for the one that an import names."""

from collections.abc import Callable, Collection, Iterable
from enum import Enum, auto
from posixpath import basename, dirname, join, normpath
from typing import NamedTuple, Protocol


class Extent(Enum):
    FILE = auto()
    FOLDER = auto()
    NAMESPACE = auto()  # the files that declare it, wherever they are
    PROGRAM = auto()  # every file


class Module(NamedTuple):
    family: str
    extent: Extent
    name: str = ""

    @property
    def may_be_shared(self) -> bool:
        """Whether code from outside the repository can add to it, and so keep it alive."""
        return self.extent in (Extent.NAMESPACE, Extent.PROGRAM)


class SourceTree(Protocol):
    """What a search may ask about the repository."""

    @property
    def paths(self) -> Collection[str]: ...

    @property
    def folders(self) -> dict[str, list[str]]: ...

    @property
    def by_name(self) -> dict[str, list[str]]: ...

    def text(self, path: str) -> bytes: ...


Finder = Callable[[SourceTree, str, str], Module | None]
"""From a path and a name that is used there. None where the module is not in the repository."""


def nowhere(project: SourceTree, path: str, name: str) -> None:
    return None


def first_file(project: SourceTree, family: str, paths: Iterable[str]) -> Module | None:
    return next((Module(family, Extent.FILE, p) for p in map(normpath, paths) if p in project.paths), None)


def roots_of(project: SourceTree, suffix: str) -> list[str]:
    """The folders below which there is a file or a folder at this path."""
    paths = project.by_name.get(basename(suffix), ())
    return [path[: -len(suffix)].rstrip("/") for path in paths if f"/{path}".endswith(f"/{suffix}")]


def on_search_path(family: str) -> Finder:
    """Finds a file beside this one or on a search path, which may be any folder. No name means all namespaces."""

    def find(project: SourceTree, path: str, name: str) -> Module | None:
        if not name:
            return Module(family, Extent.NAMESPACE)
        roots = [dirname(path), *([] if name.startswith(".") else roots_of(project, name))]
        return first_file(project, family, (join(root, name) for root in roots))

    return find


def enclosing(name: str, separator: str = ".") -> list[str]:
    """A namespace or a folder, and those around it up to the empty one."""
    parts = name.split(separator) if name else []
    return [separator.join(parts[:length]) for length in range(len(parts), -1, -1)]
