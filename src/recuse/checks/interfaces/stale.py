"""One change altered an interface, and code that was there before still uses the old one.

It is judged as a merge would be in which one side made the change, and the other wrote all the rest.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, product, starmap

from recuse.checks.interfaces import JUDGES, Faults
from recuse.checks.interfaces.changes import Alteration, changes
from recuse.checks.interfaces.contracts import demands, implementers, unimplemented
from recuse.checks.interfaces.project import Project, Sources, Unreadable
from recuse.checks.interfaces.resolver import Resolver
from recuse.checks.interfaces.suspects import suspects
from recuse.checks.interfaces.views import View, Views
from recuse.checks.interfaces.wording import finding
from recuse.checks.scene import File, Scene
from recuse.core.findings import Finding
from recuse.core.report import Unchecked
from recuse.core.sides import Side, Versions
from recuse.syntax.diff import diff
from recuse.syntax.document import Place
from recuse.syntax.flaws import stumbles
from recuse.syntax.symbols.dialect import Kind
from recuse.syntax.symbols.headers import REEXPORT, Header
from recuse.syntax.symbols.outline import Outline
from recuse.syntax.tokens import WORD


def check(scene: Scene) -> Iterator[Finding | Unchecked]:
    """Both sides of the scene are the commit before the change."""
    sources = Sources(scene.sides.repo.blobs, scene.result.differing(scene.sides.base))
    result = Project(sources, scene.result, scene.open)
    resolver, thorough = Resolver(result), Resolver(result, thorough=True)
    earlier = Resolver(Project(sources, scene.sides.base, scene.open))
    changed = changes(scene, result, Side.OURS)
    origins = {file.path: file.paths.base for file in scene.files}

    def views(path: str) -> Views:
        before = View(earlier, origins.get(path, path))
        return Views(View(resolver, path), View(thorough, path), before, before)

    pairs = {it.path: views(it.path) for it in changed if it.old_path and it.file.result}
    for change in (it for it in changed if it.path in pairs and it.broken):
        with suppress(Unreadable):
            change.broken.difference_update(list(_intact(change, pairs[change.path])))
    users = {user.path: user for user in _users(result, changed) if origins.get(user.path, user.path)}
    found = Faults()
    for suspect in suspects(list(users.values()), changed):
        if suspect.path in pairs and suspect.places:
            try:
                at_stake = suspect.names | _undeclared(pairs[suspect.path])
                document = result.outline(suspect.path).document
            except Unreadable:
                continue
            misread = {flaw.line for flaw in stumbles(document)}
            suspect.places[:] = (
                it
                for it in suspect.places
                if it.name in at_stake and document.line_at(it.start) not in misread
            )
        for judge in JUDGES:
            found.collect(suspect.path, Side.OURS, judge(views(suspect.path), suspect))
    classes = implementers(result, list(users.values()), changed)
    for change in changed:
        if change.broken and change.path in users and not change.dialect.structural:
            classes.setdefault(users[change.path], [])  # it may have lost an implementation
    for user, interfaces in classes.items():
        found.collect(user.path, Side.OURS, unimplemented(views(user.path), user, interfaces))
    for (path, _, _), faults in sorted(found.items()):
        yield finding(result, path, [fault for _, fault in faults], user="the", changer="this")
    yield from sources.unchecked()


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
                yield Alteration(result, File(nothing, nothing, path, result.tree[path]), Side.OURS, dialect)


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


def _declarations(outline: Outline, name: bytes) -> Counter[tuple[Place, bytes]]:
    """Each up to its body. Those of a class include its constructors."""
    found: Counter[tuple[Place, bytes]] = Counter()
    symbols = outline.symbols(name, outline.root)
    classes = [it.node for it in symbols if it.kind is Kind.CLASS]
    constructors = product(outline.dialect.constructor.split(), classes)
    for symbol in chain(symbols, *starmap(outline.symbols, constructors)):
        if symbol.kind is not Kind.PARAMETER:
            start, body = symbol.node.start_byte, symbol.part("body")
            text = outline.lines_between(start, body.start_byte if body else symbol.node.end_byte)
            found[outline.document.place_at(start), text] += 1
    return found


def _undeclared(views: Views) -> set[bytes]:
    """The names that removed lines declared or imported."""
    old, names = views.user.outline, set()
    for hunk in diff(old.text.split(b"\n"), views.result.text.split(b"\n")):
        starts = [
            old.document.starts[min(line, len(old.document.lines))]
            for line in (hunk.old.start, hunk.old.stop)
        ]
        for word in (it for it in WORD.finditer(old.text, *starts) if it[0] not in names):
            nodes = old.occurrences(word[0], *word.span())
            if old.import_at(word.start()) or any(old.symbol_at(old.chain(node)) for node in nodes):
                names.add(word[0])
    return names
