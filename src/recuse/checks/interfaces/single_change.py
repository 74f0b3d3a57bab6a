"""One change altered an interface, and code that was there before still uses the old one.

It is judged as a merge would be in which one side made the change, and the other wrote all the rest.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, product, starmap
from typing import TypeVar

from recuse.checks.interfaces import JUDGES, Faults
from recuse.checks.interfaces.abstract_methods import demands, implementers, unimplemented
from recuse.checks.interfaces.affected_uses import at_stake
from recuse.checks.interfaces.candidates import suspects
from recuse.checks.interfaces.changes import Alteration, changes
from recuse.checks.interfaces.messages import finding
from recuse.checks.interfaces.project import Project, Sources, Unreadable
from recuse.checks.interfaces.resolver import Resolver
from recuse.checks.interfaces.views import View, Views
from recuse.core import parallel
from recuse.core.findings import Finding
from recuse.core.report import Unchecked
from recuse.core.sides import Side, Versions
from recuse.merge.result import MergedFile, MergeResult
from recuse.syntax.document import QualifiedName
from recuse.syntax.symbols.headers import REEXPORT, Header
from recuse.syntax.symbols.names import Symbol
from recuse.syntax.symbols.outline import Outline
from recuse.syntax.symbols.scope_rules import Kind

T = TypeVar("T")

_BATCH = 40  # files


def check(merge: MergeResult) -> Iterator[Finding | Unchecked]:
    """Both sides of the scene are the commit before the change."""
    trees = _Comparison(merge)
    breaking = [it for it in trees.edited.values() if it.broken]
    for path, headers in trees.each("Comparing declarations", trees.intact, breaking):
        trees.edited[path].broken.difference_update(headers)
    users = [it for it in _users(trees.result, trees.changed) if trees.origins.get(it.path, it.path)]
    lossy = {it.path for it in trees.changed if it.broken and not it.dialect.structural}
    classes: dict[Alteration, list[Symbol]] = {it: [] for it in users if it.path in lossy}
    classes |= implementers(trees.result, users, trees.changed)
    yield from sorted(
        trees.each("Checking uses", partial(trees.judge, classes), users), key=lambda it: it.file
    )
    yield from sorted({*trees.unchecked, *trees.sources.unchecked()}, key=lambda it: it.file)


class _Comparison:
    """The trees before and after the change, to be judged in batches of files."""

    def __init__(self, merge: MergeResult) -> None:
        self._memo = merge.inputs.memo
        self.sources = Sources(merge.inputs.repo.blobs, merge.result.differing(merge.inputs.base))
        self.result = Project(self.sources, merge.result, merge.open)
        self.earlier = Project(self.sources, merge.inputs.base, merge.open)
        self.origins = {file.path: file.paths.base for file in merge.files}
        self.changed = changes(merge, self.result, Side.OURS)
        self.edited = {it.path: it for it in self.changed if it.old_path and it.file.result}
        self.unchecked: set[Unchecked] = set()  # by the workers

    def each(
        self, doing: str, work: Callable[[list[Alteration]], Iterator[T]], files: list[Alteration]
    ) -> list[T]:
        def run(batch: list[Alteration]) -> tuple[list[T], list[Unchecked]]:
            return list(work(batch)), self.sources.unchecked()

        batches, results = [files[at : at + _BATCH] for at in range(0, len(files), _BATCH)], []
        for found, unchecked in parallel.each(doing, run, batches, len(batches) > 2, self._memo):
            results += found
            self.unchecked.update(unchecked)
        return results

    def intact(self, breaking: list[Alteration]) -> Iterator[tuple[str, list[Header]]]:
        views = self._viewer()
        for change in breaking:
            with suppress(Unreadable):
                yield change.path, list(_intact(change, views(change.path)))

    def judge(self, classes: dict[Alteration, list[Symbol]], users: list[Alteration]) -> Iterator[Finding]:
        """`classes` has the users that may lack an implementation, with the interfaces that ask for more."""
        views, found = self._viewer(), Faults()
        for suspect in suspects(users, self.changed):
            try:
                suspect.places[:] = at_stake(suspect, views(suspect.path), self.edited.get(suspect.path))
            except Unreadable:
                continue
            for judge in JUDGES:
                found.collect(suspect.path, Side.OURS, judge(views(suspect.path), suspect))
        for user in (it for it in users if it in classes):
            found.collect(user.path, Side.OURS, unimplemented(views(user.path), user, classes[user]))
        for (path, _, _), faults in sorted(found.items()):
            yield finding(self.result, path, [fault for _, fault in faults], user="the", changer="this")

    def _viewer(self) -> Callable[[str], Views]:
        """Each batch has its own resolvers, so that no answer depends on what its worker did before."""
        resolver, thorough = Resolver(self.result), Resolver(self.result, thorough=True)
        earlier = Resolver(self.earlier)

        def views(path: str) -> Views:
            before = View(earlier, self.origins.get(path, path))
            return Views(View(resolver, path), View(thorough, path), before, before)

        return views


def _users(result: Project, changed: list[Alteration]) -> Iterator[Alteration]:
    """The changed files and all that may depend on them, each as if every line of it were new."""
    for family in sorted({change.dialect.family for change in changed}):
        own = {it.path: it for it in changed if it.dialect.family == family}
        names = {name for it in own.values() for name, _ in it.broken}
        by_module = (it for it in own.values() if it.moved or b"default" in dict(it.broken))
        names |= {it.module_name for it in by_module if it.module_name}
        asks_more = any(map(demands, own.values()))
        texts = (
            result.files(family, None) if names or asks_more else {it.path: it.text for it in own.values()}
        )
        for path, text in texts.items():
            is_near = text and (asks_more or path in own or any(name in text for name in names))
            if is_near and (dialect := result.sources.dialect(path)):
                nothing = Versions(None, None, None)
                yield Alteration(
                    result, MergedFile(nothing, nothing, path, result.tree[path]), Side.OURS, dialect
                )


def _intact(change: Alteration, views: Views) -> Iterator[Header]:
    """Headers are guesses, and each wrong one would send us through the whole repository. Parsing tells."""
    namespaces = change.dialect.namespaces
    if change.moved or not set(namespaces(change.old_text)) <= set(namespaces(change.text)):
        return
    for name, signature in change.broken:
        if signature != REEXPORT and name != b"default":
            old, new = (_declarations(view.outline, name) for view in (views.user, views.result))
            if old <= new:
                yield name, signature


def _declarations(outline: Outline, name: bytes) -> Counter[tuple[QualifiedName, bytes]]:
    """Each up to its body. Those of a class include its constructors."""
    found: Counter[tuple[QualifiedName, bytes]] = Counter()
    symbols = outline.symbols(name, outline.root)
    classes = [it.node for it in symbols if it.kind is Kind.CLASS]
    constructors = product(outline.dialect.constructor.split(), classes)
    for symbol in chain(symbols, *starmap(outline.symbols, constructors)):
        if symbol.kind is not Kind.PARAMETER:
            start, body = symbol.node.start_byte, symbol.part("body")
            text = outline.lines_between(start, body.start_byte if body else symbol.node.end_byte)
            found[outline.document.place_at(start), text] += 1
    return found
