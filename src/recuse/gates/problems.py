"""One thing that a gate complains of, and the file that it means."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from posixpath import basename, dirname, normpath, splitext

from recuse.core.lazy import lazy


@dataclass(frozen=True)
class Problem:
    file: str  # from the root where `Files` finds it, else as the tool wrote it
    line: int  # 0 for the file as a whole
    message: str
    test: str = ""  # a failing test is known by its name, and anything else by its message
    is_warning: bool = False
    written: str = ""  # the file as the tool wrote it


def line_number(written: object) -> int:
    """The number that a tool wrote, or 1 if it is none."""
    return int(str(written)) if re.fullmatch(r"[0-9]{1,9}", str(written)) else 1


class Files:
    """The paths of a tree, under the names that tools give them."""

    def __init__(self, paths: Collection[str]) -> None:
        self._paths = paths

    def find(self, name: str, package: str = "") -> str | None:
        """The path that a tool means by this name, or None.

        A tool may run in any folder, so the end of a path will do if one file has it: `find("a.py")` may give
        `src/a.py`. Go gives a bare name, and the import path of its `package`.
        """
        name = normpath(name.replace("\\", "/"))
        if name in self._paths and not package:
            return name
        name = re.sub(r"^(\.\./)+", "", name)
        found = [path for path in self._by_name.get(basename(name), ()) if f"/{path}".endswith(f"/{name}")]
        if package and len(found) > 1:
            shared = {path: _shared_end(dirname(path), package) for path in found}
            return max(sorted(found), key=lambda path: (shared[path], -path.count("/")))
        return found[0] if len(found) == 1 else None

    def split_dotted(self, name: str) -> tuple[str, str] | None:
        """The file and the rest of a name like `tests.test_app.TestLogin` or `org.app.LoginTest`."""
        parts = re.split(r"[./$]", name)
        for end in range(len(parts), 0, -1):
            stem = "/" + "/".join(parts[:end])
            found = [p for p in self._by_stem.get(parts[end - 1], ()) if f"/{splitext(p)[0]}".endswith(stem)]
            if len(found) == 1:
                return found[0], ".".join(parts[end:])
        return None

    @lazy
    def _by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._paths:
            paths[basename(path)].append(path)
        return paths

    @lazy
    def _by_stem(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = defaultdict(list)
        for name, same_name in self._by_name.items():
            paths[splitext(name)[0]] += same_name
        return paths


def _shared_end(folder: str, package: str) -> int:
    """How many folders the two have in common, counted from the end."""
    pairs = list(zip(reversed(folder.split("/")), reversed(package.split("/")), strict=False))
    return next((count for count, (a, b) in enumerate(pairs) if a != b), len(pairs))
