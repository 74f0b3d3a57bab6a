"""One change altered an interface, and code that was there before still uses the old one.

It is checked as a merge would be in which one side made the change, and the other wrote all the rest.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, product, starmap
from typing import TypeVar

from recuse.checks.interfaces import USE_CHECKS, Faults
from recuse.checks.interfaces.abstract_methods import implementers, new_abstract_names, unimplemented
from recuse.checks.interfaces.affected_uses import affected_uses
from recuse.checks.interfaces.candidate_lines import candidate_uses
from recuse.checks.interfaces.expected_failures import with_expected_apart
from recuse.checks.interfaces.file_versions import View, Views
from recuse.checks.interfaces.messages import finding
from recuse.checks.interfaces.project import Project, SourceCache, Unreadable
from recuse.checks.interfaces.resolver import Resolver
from recuse.checks.interfaces.source_diffs import SourceDiff, source_diffs
from recuse.core import parallel
from recuse.core.findings import Finding
from recuse.core.report import Unchecked
from recuse.core.sides import Side, Versions
from recuse.merging.result import MergedFile, MergeResult
from recuse.syntax.document import QualifiedName
from recuse.syntax.symbols.outline import Outline, Symbol
from recuse.syntax.symbols.quick_declarations import REEXPORT, RESHAPED, Header
from recuse.syntax.symbols.scope_rules import SymbolKind

T = TypeVar("T")

_BATCH = 40  # files


def check(merge: MergeResult) -> Iterator[Finding | Unchecked]:
    """The uses that the change broke. Both sides of `merge` are the commit before it."""
    trees = _Comparison(merge)
    breaking = [it for it in trees.edited.values() if it.broken]
    for path, headers in trees.each("Comparing declarations", trees.intact, breaking):
        trees.edited[path].broken.difference_update(headers)
    users = [it for it in _users(trees.result, trees.changed) if trees.origins.get(it.path, it.path)]
    lossy = {it.path for it in trees.changed if it.broken and not it.rules.structural}
    classes: dict[SourceDiff, list[Symbol]] = {it: [] for it in users if it.path in lossy}
    classes |= implementers(trees.result, users, trees.changed)
    yield from sorted(
        trees.each("Checking uses", partial(trees.run_check, classes), users), key=lambda it: it.file
    )
    yield from sorted({*trees.unchecked, *trees.sources.unchecked()}, key=lambda it: it.file)


class _Comparison:
    """The trees before and after the change, to be checked in batches of files."""

    def __init__(self, merge: MergeResult) -> None:
        self._caches = merge.inputs.caches
        self.sources = SourceCache(merge.inputs.repo.blobs, merge.result.differing(merge.inputs.base))
        self.result = Project(self.sources, merge.result, merge.open)
        self.earlier = Project(self.sources, merge.inputs.base, merge.open)
        self.origins = {file.path: file.paths.base for file in merge.files}
        self.changed = source_diffs(merge, self.result, Side.OURS)
        self.edited = {it.path: it for it in self.changed if it.old_path and it.file.result}
        self.unchecked: set[Unchecked] = set()  # by the workers

    def each(
        self, doing: str, work: Callable[[list[SourceDiff]], Iterator[T]], files: list[SourceDiff]
    ) -> list[T]:
        def run(batch: Sequence[SourceDiff]) -> tuple[list[T], list[Unchecked]]:
            return list(work(list(batch))), self.sources.unchecked()

        batches, results = parallel.batches(files, _BATCH), []
        for found, unchecked in parallel.each(doing, run, batches, len(batches) > 2, *self._caches):
            results += found
            self.unchecked.update(unchecked)
        return results

    def intact(self, breaking: list[SourceDiff]) -> Iterator[tuple[str, list[Header]]]:
        views = self._viewer()
        for change in breaking:
            with suppress(Unreadable):
                yield change.path, list(_intact(change, views(change.path)))

    def run_check(
        self, classes: dict[SourceDiff, list[Symbol]], users: list[SourceDiff]
    ) -> Iterator[Finding]:
        """The findings in these files. `classes` has those that may lack a method, with the interfaces that ask."""
        views, found = self._viewer(), Faults()
        for candidates in candidate_uses(users, self.changed):
            try:
                candidates.places[:] = affected_uses(
                    candidates, views(candidates.path), self.edited.get(candidates.path)
                )
            except Unreadable:
                continue
            here = views(candidates.path)
            for run_check in USE_CHECKS:
                faults = with_expected_apart(here.result, run_check(here, candidates))
                found.collect(candidates.path, Side.OURS, faults)
        for user in (it for it in users if it in classes):
            found.collect(user.path, Side.OURS, unimplemented(views(user.path), user, classes[user]))
        for (path, _, _), alike in sorted(found.items()):
            yield finding(self.result, path, [fault for _, fault in alike], user="the", changer="this")

    def _viewer(self) -> Callable[[str], Views]:
        """Views with new resolvers, so that no batch's answer depends on what its worker did before."""
        resolver, thorough = Resolver(self.result), Resolver(self.result, thorough=True)
        earlier = Resolver(self.earlier)

        def views(path: str) -> Views:
            before = View(earlier, self.origins.get(path, path))
            return Views(View(resolver, path), View(thorough, path), before, before)

        return views


def _users(result: Project, changed: list[SourceDiff]) -> Iterator[SourceDiff]:
    """The changed files and all that may depend on them, each as if every line of it were new."""
    for family in sorted({change.rules.family for change in changed}):
        own = {it.path: it for it in changed if it.rules.family == family}
        names = {name for it in own.values() for name, _ in it.broken}
        by_module = (it for it in own.values() if it.moved or b"default" in dict(it.broken))
        names |= {it.module_name for it in by_module if it.module_name}
        asks_more = any(map(new_abstract_names, own.values()))
        texts = (
            result.files(family, None) if names or asks_more else {it.path: it.text for it in own.values()}
        )
        for path, text in texts.items():
            is_near = text and (asks_more or path in own or any(name in text for name in names))
            if is_near and (rules := result.sources.rules(path)):
                nothing = Versions(None, None, None)
                yield SourceDiff(
                    result, MergedFile(nothing, nothing, path, result.tree[path]), Side.OURS, rules
                )


def _intact(change: SourceDiff, views: Views) -> Iterator[Header]:
    """The headers that seem broken but, when parsed, are not. Each would cost a search of the repository."""
    namespaces = change.rules.namespaces
    if change.moved or not set(namespaces(change.old_text)) <= set(namespaces(change.text)):
        return
    for name, signature in change.broken:
        if signature not in (REEXPORT, RESHAPED) and name != b"default":
            old, new = (_declarations(view.outline, name) for view in (views.user, views.result))
            if old <= new:
                yield name, signature


def _declarations(outline: Outline, name: bytes) -> Counter[tuple[QualifiedName, bytes]]:
    """The name's declarations, each up to its body. Those of a class include its constructors."""
    found: Counter[tuple[QualifiedName, bytes]] = Counter()
    symbols = outline.symbols(name, outline.root)
    classes = [it.node for it in symbols if it.kind is SymbolKind.CLASS]
    constructors = product(outline.rules.constructor.split(), classes)
    for symbol in chain(symbols, *starmap(outline.symbols, constructors)):
        if symbol.kind is not SymbolKind.PARAMETER:
            start, body = symbol.node.start_byte, symbol.part("body")
            text = outline.lines_between(start, body.start_byte if body else symbol.node.end_byte)
            found[outline.document.place_at(start), text] += 1
    return found
