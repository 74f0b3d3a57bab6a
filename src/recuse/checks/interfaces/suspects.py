"""Choose, without parsing, the lines where the two sides' work can meet."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from os import fsencode
from posixpath import splitext
from typing import NamedTuple

from recuse.checks.interfaces.project import Headers, Project
from recuse.checks.scene import File, Scene
from recuse.core.lazy import lazy
from recuse.core.sides import Side
from recuse.syntax.symbols.dialect import Dialect
from recuse.syntax.tokens import WORD


class Change:
    """How a source file of the result differs from its version in one parent."""

    def __init__(self, result: Project, file: File, parent: Side, dialect: Dialect) -> None:
        self.file = file
        self.dialect = dialect
        self.path = file.path
        self.moved = file.paths[parent] != file.result_path
        self.old_path = file.paths[parent]
        self._sources = result.sources
        self._entries = file.entries[parent], file.result

    @property
    def text(self) -> bytes:
        return self._sources.text(self._entries[1]) or b""

    @lazy
    def _lines(self) -> tuple[set[bytes], set[bytes]]:
        old, new = (set((self._sources.text(entry) or b"").split(b"\n")) for entry in self._entries)
        return (
            old - new,
            new if self.moved and self.file.entries.ours != self.file.entries.theirs else new - old,
        )

    @property
    def fresh(self) -> set[bytes]:
        """The lines that the parent lacks. In a file that has moved, each line is in new surroundings."""
        return self._lines[1]

    @lazy
    def fresh_words(self) -> set[bytes]:
        return _words(self.fresh)

    @lazy
    def removed_words(self) -> set[bytes]:
        return _words(self._lines[0])

    @lazy
    def _headers(self) -> tuple[Headers, Headers]:
        old, new = (self._sources.headers(entry, self.dialect) for entry in self._entries)
        texts = (self._sources.text(entry) or b"" for entry in self._entries)
        if self.moved or len({tuple(self.dialect.namespaces(text)) for text in texts}) > 1:
            return old, new
        old, new = _by_name(old - new), _by_name(new - old)
        return old - new, new - old

    @property
    def added(self) -> set[bytes]:
        """The names whose declarations are new or changed."""
        return _words(names for names, _ in self._headers[1])

    @lazy
    def touched(self) -> set[bytes]:
        """The names whose declarations are gone or changed."""
        if not self.old_path:
            return set()
        names = _words(names for names, _ in self._headers[0])
        if names.intersection(self.dialect.constructor.split()):  # which is called by the name of its class
            names.update(self.dialect.constructor.split())
            names |= set(re.findall(rb"class\s+(?:\w+::)*(\w+)", self.text))
        return names

    @property
    def path_words(self) -> set[bytes]:
        """What an import of a file that is gone must say: its name, or else that of its folder."""
        parts = splitext(self.old_path or "")[0].split("/") if self.moved else []
        return _words(map(fsencode, parts[-2:]))


def _words(texts: Iterable[bytes]) -> set[bytes]:
    return set(WORD.findall(b" ".join(texts)))


def _by_name(headers: Headers) -> Headers:
    split: Headers = Counter()
    for (names, signature), count in headers.items():
        for name in WORD.findall(names):
            split[name, b"".join(signature.split()).replace(b",)", b")")] += count
    return split


def changes(scene: Scene, result: Project, parent: Side) -> list[Change]:
    """Of every source file that can be read in both."""
    sources = result.sources
    files = [
        (file, dialect)
        for file in scene.files
        if (file.entries[parent], file.paths[parent]) != (file.result, file.result_path)
        and (dialect := sources.dialect(file.path))
        and file.names.isdisjoint(scene.open)
    ]
    sources.load(entry for file, _ in files for entry in (file.entries[parent], file.result))
    return [
        Change(result, file, parent, dialect)
        for file, dialect in files
        if None not in map(sources.text, (file.entries[parent], file.result))
    ]


class Suspect(NamedTuple):
    """Lines that one parent never saw, with names whose meaning the other parent may not know."""

    path: str
    lines: set[bytes] | None  # None for all
    names: set[bytes]  # of changed declarations
    local_names: set[bytes]  # may have been declared in this very file
    path_words: set[bytes]

    def spans(self, text: bytes) -> Iterator[tuple[int, int, set[bytes]]]:
        """The offsets and the suspect words of each line that has any."""
        start, wanted = 0, self.names | self.local_names
        for line in text.split(b"\n"):
            if (self.lines is None or line in self.lines) and (
                words := wanted.intersection(WORD.findall(line))
            ):
                yield start, start + len(line), words
            start += len(line) + 1


def suspects(own: list[Change], foreign: list[Change]) -> Iterator[Suspect]:
    """`own` is what the result has of one side's work, and `foreign` what it has that this side lacks."""
    touched: dict[str, set[bytes]] = defaultdict(set)
    paths: dict[str, set[bytes]] = defaultdict(set)
    users = [change for change in own if change.file.result and change.fresh]
    families = {change.dialect.family for change in users}
    for change in foreign:
        if change.dialect.family in families:
            touched[change.dialect.family] |= change.touched
            paths[change.dialect.family] |= change.path_words
    merged = {change.path: change for change in foreign}
    for change in users:
        family, words = change.dialect.family, change.fresh_words
        same_file = merged.get(change.path)
        local = words & same_file.removed_words if same_file else set()
        gone = words if same_file and same_file.moved else words & paths[family]
        if b"import" in words:
            words = words | {b"default"}  # which an import takes without saying so
        if (names := words & touched[family]) or local or gone:
            yield Suspect(change.path, change.fresh, names, local, gone)


def dropped(result: Project, ours: list[Change], theirs: list[Change]) -> Iterator[Suspect]:
    """Both parents had a declaration that the result lacks, so any line may still need it."""
    others = {change.path: change for change in theirs}
    for change in ours:
        if (other := others.get(change.path)) and change.old_path and other.old_path:
            names, paths = change.touched & other.touched, change.path_words & other.path_words
            users = {
                path for name in names | paths for path in result.mentioning(name, change.dialect.family)
            }
            yield from (Suspect(path, None, names, set(), paths) for path in sorted(users))
