"""Which modules of one tree load which. Imports are found by pattern, so nothing is parsed."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from os import fsdecode
from posixpath import dirname, join
from typing import NamedTuple

from recuse.checks.interfaces.project import Project
from recuse.syntax.symbols.imports import Binding
from recuse.syntax.symbols.load_rules import LoadRules
from recuse.syntax.symbols.modules import Extent, Module, enclosing
from recuse.syntax.symbols.scope_rules import ScopeRules


class Import(NamedTuple):
    """All that one file imports from one module."""

    path: str
    target: Module
    start: int  # of the first such import
    line: bytes  # the one on which that starts
    bindings: list[Binding]  # their paths start in the target


class ImportGraph:
    """The imports among the modules of one family of languages."""

    def __init__(self, project: Project, rules: ScopeRules) -> None:
        assert rules.loading
        self.project = project
        self.rules = rules
        self.loading: LoadRules = rules.loading
        self.of_file = lru_cache(None)(self._of_file)
        self.of_module = lru_cache(None)(self._of_module)
        self._routes_from = lru_cache(None)(lambda module: self.routes([module]))

    def module_of(self, path: str) -> Module:
        if self.rules.shares is Extent.FOLDER:
            return Module(self.rules.family, Extent.FOLDER, dirname(path))
        return Module(self.rules.family, Extent.FILE, path)

    def packages_of(self, path: str) -> list[Module]:
        """The modules that are loaded before the file, outermost first."""
        name = self.loading.package_file
        paths = [join(folder, name) for folder in enclosing(dirname(path), "/")[:-1]] if name else []
        return [self.module_of(each) for each in reversed(paths) if each in self.project.paths]

    def has(self, item: Import) -> bool:
        """Whether the import's file, or its module, imports that target in this tree."""
        return item.target in self.of_file(item.path) or item.target in self.of_module(
            self.module_of(item.path)
        )

    def routes(self, starts: Iterable[Module]) -> dict[Module, Import | None]:
        """Each module that the starts load, with the last import of a shortest route to it."""
        found: dict[Module, Import | None] = dict.fromkeys(starts)
        queue = list(found)
        for module in queue:
            new = {target: item for target, item in self.of_module(module).items() if target not in found}
            found |= new
            queue += new
        return found

    def cycle_through(self, first: Import) -> list[Import]:
        """The shortest cycle that starts with the import. Empty if there is none."""
        routes, module = self._routes_from(first.target), self.module_of(first.path)
        if module not in routes:
            return []
        back = []
        while item := routes[module]:
            back.append(item)
            module = self.module_of(item.path)
        return [first, *reversed(back)]

    def _of_module(self, module: Module) -> dict[Module, Import]:
        project = self.project
        paths = (
            project.folders.get(module.name, [])
            if module.extent is self.rules.shares is Extent.FOLDER
            else [module.name]
        )
        paths = [
            path
            for path in paths
            if self._is_source(path) and self.loading.is_imported(path, project.text(path))
        ]
        return {target: item for path in paths for target, item in self.of_file(path).items()}

    def _is_source(self, path: str) -> bool:
        rules = self.project.rules(path)
        return bool(rules and rules.family == self.rules.family and path in self.project.paths)

    def _of_file(self, path: str) -> dict[Module, Import]:
        """The eager imports of a file that stay in the repository, in their order."""
        text = self.project.text(path) if self._is_source(path) else b""
        if not text or not self.loading.is_member(path, text):
            return {}
        eager, loaded = re.compile(self.loading.eager), [self.module_of(path)]
        found: dict[Module, Import] = {}
        for match, binding in sorted(self.rules.imports(text), key=lambda pair: pair[0].start()):
            start = text.rfind(b"\n", 0, match.start()) + 1
            if binding.module and eager.match(text, start):
                line = text[start : match.start()] + match[0].partition(b"\n")[0]
                for target, bindings in self._targets(path, binding):
                    if target not in loaded:
                        item = found.setdefault(target, Import(path, target, match.start(), line, []))
                        item.bindings.extend(bindings)
        return found

    def _targets(self, path: str, binding: Binding) -> Iterator[tuple[Module, list[Binding]]]:
        """What an import loads: the packages that are new to the file, and then the module itself."""
        if not (module := self.project.locate(path, binding.module or "")):
            return
        find = self.rules.implied_module if module.extent is Extent.FILE else self.rules.folder_module
        if binding.path and (inner := find(self.project, module.name, fsdecode(binding.path[0]))):
            module, binding = inner, binding._replace(path=binding.path[1:])
        own = self.packages_of(path)
        yield from ((each, []) for each in self.packages_of(module.name) if each not in own)
        yield module, [binding]
