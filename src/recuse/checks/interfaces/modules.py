"""How each family of languages finds the module that a file names."""

import re
import sys
from collections.abc import Callable, Iterable
from enum import Enum, auto
from posixpath import basename, dirname, join, normpath, splitext
from typing import NamedTuple

from recuse.checks.interfaces.project import Project, enclosing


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


Finder = Callable[[Project, str, str], Module | None]
"""From the path of a file and a name in it. None where the module is not in the repository."""


class Layout(NamedTuple):
    imported: Finder
    implied: Finder = lambda project, path, name: None  # a module that is a name of the file with no import
    shares: Extent = Extent.FILE  # how far a top-level name is seen with no import


def _first_file(project: Project, family: str, paths: Iterable[str]) -> Module | None:
    return next((Module(family, Extent.FILE, p) for p in map(normpath, paths) if p in project.paths), None)


def _roots(project: Project, suffix: str) -> list[str]:
    """The folders below which there is a file or a folder at this path."""
    paths = project.by_name.get(basename(suffix), ())
    return [path[: -len(suffix)].rstrip("/") for path in paths if f"/{path}".endswith(f"/{suffix}")]


def _python_at(project: Project, stem: str) -> Module | None:
    endings = ("/__init__.py", ".py", "/__init__.pyi", ".pyi", ".pyx")
    file = _first_file(project, "Python", ((stem + ending).lstrip("/") for ending in endings))
    return file or (Module("Python", Extent.FOLDER, stem) if stem in project.folders else None)


def _python(project: Project, path: str, name: str) -> Module | None:
    """An absolute name starts in a folder around the file, or beside a package anywhere."""
    stem, around = name.lstrip(".").replace(".", "/"), enclosing(dirname(path), "/")
    if dots := len(name) - len(name.lstrip(".")):
        return _python_at(project, join(around[dots - 1], stem).rstrip("/")) if dots <= len(around) else None
    top = stem.partition("/")[0]
    if top in sys.stdlib_module_names:
        return None
    roots = [*around, "src", "lib", *_roots(project, f"{top}/__init__.py")]
    roots = [root for root in roots if not root or f"{root}/__init__.py" not in project.paths]
    found = [module for root in roots if (module := _python_at(project, join(root, stem)))]
    return min(found, key=lambda module: module.extent is Extent.FOLDER, default=None)


def _submodule(project: Project, path: str, name: str) -> Module | None:
    return _python(project, path, f".{name}") if basename(path).startswith("__init__.") else None


def _script(project: Project, path: str, name: str) -> Module | None:
    """A name that is not relative may be one of the usual aliases for a folder around the file."""
    stems = [join(dirname(path), name)]
    if not name.startswith("."):
        rest = re.sub(r"^[@~#]/", "", name)
        around = enclosing(dirname(path), "/") if "/" in name else []
        stems = [join(folder, source, rest) for folder in around for source in ("", "src")]
    stems += [re.sub(r"\.[cm]?jsx?$", "", stem) for stem in stems]
    endings = ("", ".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".json", ".vue")
    files = (stem + index + ending for stem in stems for index in ("", "/index") for ending in endings)
    return _first_file(project, "JavaScript", files)


def _go(project: Project, path: str, name: str) -> Module | None:
    for manifest in project.by_name.get("go.mod", ()):
        line = re.search(r'(?m)^module\s+"?([^\s"]+)', project.text(manifest).decode(errors="replace"))
        if line and f"{name}/".startswith(f"{line[1]}/"):
            folder = (dirname(manifest) + name[len(line[1]) :]).strip("/")
            if any(file.endswith(".go") for file in project.folders.get(folder, ())):
                return Module("Go", Extent.FOLDER, folder)
    return None


_RUST_ROOTS = ("mod.rs", "lib.rs", "main.rs")


def _rust_folder(path: str) -> str:
    """Where the file's submodules are."""
    return dirname(path) if basename(path) in _RUST_ROOTS else splitext(path)[0]


def _rust_file(project: Project, path: str, name: str) -> Module | None:
    """The root of a test or an example has its modules beside it."""
    folders = (_rust_folder(path), dirname(path))
    return _first_file(
        project, "Rust", (join(at, name + end) for at in folders for end in (".rs", "/mod.rs"))
    )


def _rust_keyword(project: Project, path: str, name: str) -> Module | None:
    around = enclosing(_rust_folder(path), "/")
    if name == "self":
        files = [path]
    elif name == "super":
        files = [file for at in around[1:2] for file in (f"{at}.rs", *(join(at, r) for r in _RUST_ROOTS))]
    elif name == "crate":
        files = [join(folder, root) for folder in around for root in _RUST_ROOTS[1:]]
    else:
        named = re.compile(
            rf'\[package\][^\[]*?\nname\s*=\s*"{re.escape(name).replace("_", "[-_]")}"'.encode()
        )
        manifests = [
            file for file in project.by_name.get("Cargo.toml", ()) if named.search(project.text(file))
        ]
        files = [join(dirname(manifest), "src/lib.rs") for manifest in manifests]
    return _first_file(project, "Rust", files)


def _included(family: str) -> Finder:
    """A file beside this one or on a search path, which may be any folder. No name means all namespaces."""

    def find(project: Project, path: str, name: str) -> Module | None:
        if not name:
            return Module(family, Extent.NAMESPACE)
        roots = [dirname(path), *([] if name.startswith(".") else _roots(project, name))]
        return _first_file(project, family, (join(root, name) for root in roots))

    return find


LAYOUTS = {
    "Python": Layout(_python, _submodule),
    "JavaScript": Layout(_script),
    "Go": Layout(_go, shares=Extent.FOLDER),
    "Rust": Layout(_rust_file, _rust_keyword),
    **{family: Layout(_included(family), shares=Extent.NAMESPACE) for family in ("Java", "C#", "PHP")},
    **{family: Layout(_included(family), shares=Extent.PROGRAM) for family in ("C", "Ruby")},
}


def locate(project: Project, path: str, name: str) -> Module | None:
    """The module that an import in the file names."""
    dialect = project.dialect(path)
    return LAYOUTS[dialect.family].imported(project, path, name) if dialect else None


def surroundings(project: Project, path: str, family: str) -> list[Module]:
    """The modules whose names the file sees without an import, nearest first."""
    match LAYOUTS[family].shares:
        case Extent.FOLDER:
            return [Module(family, Extent.FOLDER, dirname(path))]
        case Extent.PROGRAM:
            return [Module(family, Extent.PROGRAM)]
        case Extent.NAMESPACE:
            own = project.namespaces_of(path)
            names = [name for inner in own for name in enclosing(inner)] if family == "C#" else [*own, ""]
            return [Module(family, Extent.NAMESPACE, name) for name in dict.fromkeys(names)]
    return []
