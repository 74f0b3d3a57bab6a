"""The source files of one tree, and which of them declare a name."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from posixpath import dirname

from recuse.core.lazy import lazy
from recuse.core.report import Unchecked
from recuse.core.tree_entry import Entry
from recuse.git.blobs import Blobs
from recuse.git.trees import Tree
from recuse.syntax import limits
from recuse.syntax.document import Document, is_opaque, shared
from recuse.syntax.errors import MISREAD
from recuse.syntax.languages import FAMILIES, language_of, scope_rules_of
from recuse.syntax.scripts import Script
from recuse.syntax.symbols.generic_outline import word
from recuse.syntax.symbols.modules import Extent, Module, enclosing
from recuse.syntax.symbols.names import names_in
from recuse.syntax.symbols.outline import Outline
from recuse.syntax.symbols.quick_declarations import class_heads, scan
from recuse.syntax.symbols.scope_rules import ScopeRules

_CACHED_OUTLINES = 400
_BATCH = 40  # from this many blobs on, one more git process is quicker than reading them one by one
_MANY = 100  # from this many names on, an index of all headers is quicker than a search for each


class Unreadable(Exception):
    """The answer depends on a file that is absent or past a limit, or that holds a conflict."""


class SourceCache:
    """What is known of each blob. The result and both parents share most of theirs."""

    def __init__(self, blobs: Blobs, changed: Collection[str] = ()) -> None:
        self._blobs = blobs
        self.known = blobs.cache["declarations"]
        self.changed = changed
        self.rules = lru_cache(None)(scope_rules_of)
        self.outline = lru_cache(_CACHED_OUTLINES)(self._outline)
        self.names = lru_cache(None)(self._names)
        self._is_code = lru_cache(None)(self._holds_code)
        self._refused: dict[str, str] = {}  # why a file that had to be parsed was not
        self._texts: dict[str, bytes | None] = {}

    def load(self, entries: Iterable[Entry | None]) -> None:
        oids = {entry.oid for entry in entries if entry and entry.is_file and entry.oid not in self._texts}
        read = self._blobs.read_all(oids) if len(oids) >= _BATCH else {o: self._blobs.read(o) for o in oids}
        for oid, text in read.items():
            self._texts[oid] = None if text is None or len(text) > limits.SIZE or is_opaque(text) else text

    def text(self, entry: Entry | None) -> bytes | None:
        if entry and entry.oid not in self._texts:
            self.load([entry])
        return self._texts.get(entry.oid) if entry else b""

    def code(self, path: str, entry: Entry | None) -> bytes | None:
        """The text in which the file's names are looked for. There is none in a `.ts` file that is XML."""
        text = self.text(entry)
        return text if not text or self._is_code(path, text) else b""

    def _holds_code(self, path: str, text: bytes) -> bool:
        return not language_of(path).program or language_of(path, text).program

    def unchecked(self) -> list[Unchecked]:
        """The files that were past a limit, since the last call."""
        refused, self._refused = self._refused, {}
        return [Unchecked(f"names, since {why}", path) for path, why in sorted(refused.items())]

    def _names(self, path: str, entry: Entry) -> set[bytes]:
        text, rules = self.text(entry), self.rules(path)
        if not text or not rules:
            return set()
        return self.known.get(
            ("names", path, entry.oid),
            set[bytes],
            lambda: names_in((it for it, _ in scan(text, rules)), rules),
        )

    def class_heads(self, path: str, entry: Entry) -> list[tuple[bytes, set[bytes]]]:
        if not (text := self.code(path, entry)):
            return []
        return self.known.get(
            ("classes", entry.oid), list[tuple[bytes, set[bytes]]], lambda: class_heads(text)
        )

    def _outline(self, path: str, entry: Entry) -> Outline:
        document = self._document(path, entry)
        if not document or not (rules := document.language.scopes):
            raise Unreadable(path)
        if reason := MISREAD if document.is_misread else document.excess:
            self._refused[path] = reason
            raise Unreadable(path)
        return Outline(path, document, rules)

    def _document(self, path: str, entry: Entry) -> Document | None:
        text = self.code(path, entry)
        return None if text is None else shared(text, language_of(path))


class ScriptCache(SourceCache):
    """Also reads the code in notebooks and components. That is not the file's text, so no edit may start from it."""

    def __init__(self, blobs: Blobs, changed: Collection[str]) -> None:
        super().__init__(blobs, changed)
        self.rules = lru_cache(None)(self._rules)
        self._script = lru_cache(None)(self._read_script)

    def code(self, path: str, entry: Entry | None) -> bytes | None:
        if not entry or not language_of(path).script:
            return super().code(path, entry)
        return script.text if (script := self._script(path, entry)) else None

    def _rules(self, path: str) -> ScopeRules | None:
        language = language_of(path)
        return FAMILIES[language.embeds] if language.script else language.scopes

    def _read_script(self, path: str, entry: Entry) -> Script | None:
        text, read = self.text(entry), language_of(path).script
        return read(text) if read and text is not None else None

    def _document(self, path: str, entry: Entry) -> Document | None:
        if not (script := self._script(path, entry)):
            return super()._document(path, entry)
        document = shared(script.text, language_of(f"script{script.suffix}"))
        return None if document.has_errors else document


class Project:
    """The files of one tree, with indexes that are built on first use."""

    def __init__(
        self,
        sources: SourceCache,
        tree: Tree,
        conflicted: Collection[str] = (),
        assumed: Collection[str] = (),
    ) -> None:
        self.sources = sources
        self.rules = sources.rules
        self.tree = tree
        self.paths = tree.keys()
        self._conflicted = conflicted
        self._assumed = assumed  # files whose conflicts have stand-ins for answers
        self.declaring = lru_cache(None)(self._declaring)
        self.mentioning = lru_cache(None)(self._mentioning)
        self._declarers = lru_cache(None)(self._index_declarers)
        self._inheritance = lru_cache(None)(self._build_inheritance)
        self.files = lru_cache(None)(self._files)
        self.namespaces = lru_cache(None)(self._namespaces)
        self.namespaces_of = lru_cache(None)(self._namespaces_of)

    def version_of(self, path: str) -> tuple[Entry | None, bool, bool]:
        """All that decides what is known of one file."""
        return self.tree.get(path), path in self._conflicted, path in self._assumed

    def text(self, path: str) -> bytes:
        return self.sources.code(path, self.tree.get(path)) or b""

    def outline(self, path: str) -> Outline:
        if path in self._conflicted:
            raise Unreadable(path)
        outline = self.sources.outline(path, self.tree[path])
        if path in self._assumed and outline.document.has_errors and not outline.document.language.macros:
            raise Unreadable(path)  # the stand-ins do not fit the text around them
        return outline

    def locate(self, path: str, name: str) -> Module | None:
        """The module that an import in the file names."""
        rules = self.rules(path)
        return rules.find_module(self, path, name) if rules else None

    def surroundings(self, path: str, rules: ScopeRules) -> list[Module]:
        """The modules whose names the file sees without an import, nearest first."""
        match rules.shares:
            case Extent.FILE:
                names = []
            case Extent.FOLDER:
                names = [dirname(path)]
            case Extent.PROGRAM:
                names = [""]
            case Extent.NAMESPACE if rules.nested_namespaces:
                names = [name for own in self.namespaces_of(path) for name in enclosing(own)]
            case _:
                names = [*self.namespaces_of(path), ""]
        return [Module(rules.family, rules.shares, name) for name in dict.fromkeys(names)]

    @lazy
    def folders(self) -> dict[str, list[str]]:
        """The files directly in each folder, also in one that has only folders."""
        folders: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self.tree):
            folders[path.rpartition("/")[0]].append(path)
        for folder in list(folders):
            while folder and (folder := dirname(folder)) not in folders:
                folders[folder] = []
        return dict(folders)

    @lazy
    def by_name(self) -> dict[str, list[str]]:
        """The paths of the files and folders that have each base name."""
        paths = defaultdict(list)
        for path in sorted([*self.tree, *self.folders]):
            paths[path.rpartition("/")[2]].append(path)
        return dict(paths)

    def _declaring(self, name: bytes, family: str, folder: str | None = None) -> list[str]:
        """The files, in one folder or in all, whose headers have the name."""
        if folder is None and self.declaring.cache_info().currsize >= _MANY:
            return self._declarers(family).get(name, [])
        paths = [path for path, text in self.files(family, folder).items() if text and name in text]
        return [it for it in paths if name in self.sources.names(it, self.tree[it])]

    def _index_declarers(self, family: str) -> dict[bytes, list[str]]:
        declarers = defaultdict(list)
        for path in self.files(family, None):
            for name in self.sources.names(path, self.tree[path]):
                declarers[name].append(path)
        return declarers

    def _mentioning(self, name: bytes, family: str, folder: str | None = None) -> list[str]:
        """The files that could declare the name in any way."""
        return [
            path
            for path, text in self.files(family, folder).items()
            if (path in self.sources.changed if text is None else name in text and word(name).search(text))
        ]

    def subclasses(self, names: Collection[bytes], family: str) -> set[bytes]:
        """The names, and those of all classes that may inherit from a class so called."""
        found, queue = set(names), list(names)
        for base in queue:
            queue += (new := self._inheritance(family).get(base, set()) - found)
            found |= new
        return found

    def _build_inheritance(self, family: str) -> dict[bytes, set[bytes]]:
        subclasses = defaultdict(set)
        for path in self.files(family, None):
            for name, bases in self.sources.class_heads(path, self.tree[path]):
                for base in bases:
                    subclasses[base].add(name)
        return subclasses

    def _files(self, family: str, folder: str | None) -> dict[str, bytes | None]:
        paths = sorted(self.tree) if folder is None else self.folders.get(folder, [])
        paths = [path for path in paths if (its := self.rules(path)) and its.family == family]
        paths = [path for path in paths if not language_of(path).script]  # which offer no names
        self.sources.load(map(self.tree.get, paths))
        return {path: self.sources.text(self.tree[path]) for path in paths if self.tree[path].is_file}

    def _namespaces_of(self, path: str) -> list[str]:
        rules = self.rules(path)
        return rules.namespaces(self.text(path)) if rules else []

    def _namespaces(self, family: str) -> set[str]:
        names = {name for path in self.files(family, None) for name in self.namespaces_of(path)}
        return {outer for name in names for outer in enclosing(name)}
