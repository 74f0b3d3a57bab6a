"""Classes that did what their bases asked in a parent, and do not in the result."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from os import fsencode
from posixpath import basename, dirname

from recuse.checks.interfaces.file_versions import BrokenUse, View, Views
from recuse.checks.interfaces.lookup import Found
from recuse.checks.interfaces.overrides import can_override
from recuse.checks.interfaces.project import Project, Unreadable
from recuse.checks.interfaces.resolver import Resolver
from recuse.checks.interfaces.source_diffs import SourceDiff
from recuse.syntax.symbols.outline import Outline, Symbol
from recuse.syntax.symbols.scope_rules import BLOCK, SymbolKind
from recuse.syntax.tokens import words

_CLASS_KEYWORD = re.compile(rb"\b(?:class|struct|enum|record|impl|object)\b")
_LARGE_INTERFACE = 3  # methods


def implementers(
    result: Project, own: list[SourceDiff], foreign: list[SourceDiff]
) -> dict[SourceDiff, list[Symbol]]:
    """The files whose fresh lines may implement a class that asks for more, each with such classes."""
    asking: dict[SourceDiff, list[Symbol]] = defaultdict(list)
    by_family = defaultdict(list)
    for change in own:
        by_family[change.rules.family].append(change)
    for origin in foreign:
        users = by_family[origin.rules.family]
        names = new_abstract_names(origin) if users else []
        if not names or not _candidates(result, origin.class_names, _asked(origin), users):
            continue
        try:
            outline = result.outline(origin.path)
        except Unreadable:
            continue
        scopes = [it.scope for name in names for it in outline.symbols(name, outline.root) if it.is_abstract]
        for interface in dict.fromkeys(outline.class_at(it) for it in scopes if it and it != outline.root):
            for user in _candidates(result, [interface.name], _method_names(interface), users):
                asking[user].append(interface)
    return asking


def new_abstract_names(origin: SourceDiff) -> list[bytes]:
    """The names that may be abstract members, and are declared in a new way."""
    asked = _asked(origin) if origin.old_path else set()
    return sorted(asked.intersection(name for name, _ in origin.added)) if asked else []


def _asked(origin: SourceDiff) -> set[bytes]:
    return words(re.findall(origin.rules.contract, origin.text))


def _candidates(
    result: Project, classes: list[bytes], methods: set[bytes], users: list[SourceDiff]
) -> list[SourceDiff]:
    """Those that add one of the methods, or a class that may inherit from one of the classes."""
    rules = users[0].rules
    if rules.structural:
        return [it for it in users if not methods.isdisjoint(it.fresh_methods)]
    users = [it for it in users if _CLASS_KEYWORD.search(it.fresh_text)]
    subclasses = result.subclasses(classes, rules.family) if users else set()
    return [it for it in users if not subclasses.isdisjoint(it.fresh_words)]


def _method_names(interface: Symbol) -> set[bytes]:
    return set(re.findall(rb"[\n{;]\s*(\w+)\(", interface.node.text or b""))


def unimplemented(views: Views, change: SourceDiff, interfaces: list[Symbol]) -> Iterator[BrokenUse]:
    pairs: Iterable[tuple[Symbol, Symbol | None]]
    if change.rules.structural:
        pairs = [
            (it, interface) for interface in interfaces for it in _alike(views.result, change, interface)
        ]
    else:
        pairs = [(it, None) for it in _fresh_classes(views.result.outline, change)]
    for symbol, interface in dict.fromkeys(pairs):
        with suppress(Unreadable):
            yield from _check_one(views, symbol, interface)


def _check_one(views: Views, symbol: Symbol, interface: Symbol | None) -> Iterator[BrokenUse]:
    if not any(_unmet(views.result.resolver, symbol, interface)):
        return
    before = _unmet_in(views.user, symbol, interface)
    if before is None or any(before):
        return
    known = {it.name for it in _unmet_in(views.changer, symbol, interface) or ()}
    sure = views.checked.resolver.ancestry(symbol).sure
    sure &= not interface or _is_meant_for(views.result, symbol, interface)
    for member in (it for it in _unmet(views.checked.resolver, symbol, interface) if it.name not in known):
        assert member.scope
        owner = interface or member.outline.class_at(member.scope)
        title = f"After $changer change to `{owner}`, $user type `{symbol}` has no suitable `$name`."
        types = str(owner).encode(), str(symbol).encode()
        yield BrokenUse(
            member.name, f"abstract in {symbol}", title, sure, [symbol.line], member, related=types
        )


def _fresh_classes(outline: Outline, change: SourceDiff) -> Iterator[Symbol]:
    for match in _CLASS_KEYWORD.finditer(outline.text):
        if outline.lines_between(*match.span()) in change.fresh:
            keyword = outline.root.descendant_for_byte_range(*match.span())
            if keyword and keyword.parent and keyword.parent.type in outline.rules.classes:
                yield outline.class_at(keyword.parent)


def _alike(view: View, change: SourceDiff, interface: Symbol) -> Iterator[Symbol]:
    """The file's types with a fresh method of a name that the interface has."""
    outline = view.outline
    for name in sorted(_method_names(interface) & change.fresh_methods):
        for method in (it for it in outline.symbols(name, outline.root) if not it.is_abstract):
            with suppress(Unreadable):
                yield from (it for it in view.resolver.owners(method).symbols if it.outline.path == view.path)


def _is_meant_for(view: View, symbol: Symbol, interface: Symbol) -> bool:
    """Whether the type's package uses it as the interface, or names one that is too large to meet by chance."""
    project, home = view.resolver.project, dirname(symbol.outline.path)
    package = dirname(interface.outline.path)
    name = re.escape(
        interface.name if package == home else fsencode(basename(package)) + b"." + interface.name
    )
    given = rb"\w\s+%b\s*=\s*(?:&|\(\*?|new\()?|\) \(?%b\b.*\{(?:\r?\n\t.*|\r?\n)*?\s+return &?" % (
        name,
        name,
    )
    pattern = rb"(?:%b)%b\b(?!\{%b\.)" % (given, re.escape(symbol.name), BLOCK)
    if len(abstract_members(view.resolver.ancestry(interface))) > _LARGE_INTERFACE:
        pattern = rb"\n(?:(?!//).)*?\b(?<!type )%b\b" % name
    texts = project.files(symbol.outline.rules.family, home).values()
    return any(interface.name in text and re.search(pattern, text) for text in texts if text)


def abstract_members(classes: Found) -> list[Symbol]:
    return [member for it in classes.symbols for member in it.outline.abstract_members(it.body)]


def _unmet(resolver: Resolver, symbol: Symbol, interface: Symbol | None) -> Iterator[Symbol]:
    """The abstract members that a concrete class lacks. The interface is one that it does not name."""
    ancestry = resolver.ancestry(symbol)
    asked = abstract_members(resolver.ancestry(interface) if interface else ancestry)
    rules = symbol.outline.rules
    if rules.says(rules.abstract_class, symbol.head) or any(it.scope == symbol.body for it in asked):
        return
    for member in asked:
        offered = (it for holder in ancestry.targets for it in resolver.member(holder, member.name).symbols)
        if not any(can_override(it, member) if interface else not it.is_abstract for it in offered):
            yield member


def _unmet_in(view: View, symbol: Symbol, interface: Symbol | None) -> Iterator[Symbol] | None:
    """What the class lacks in a parent; None if that lacks the class or the interface."""
    if not interface:
        old = _same_class(view, symbol)
        return _unmet(view.resolver, old, None) if old else None
    old, old_interface = (_same_class(View(view.resolver, it.outline.path), it) for it in (symbol, interface))
    if old and old_interface and abstract_members(view.resolver.ancestry(old_interface)):
        return _unmet(view.resolver, old, old_interface)
    return None


def _same_class(view: View, symbol: Symbol) -> Symbol | None:
    """The class in a parent: found by its name or, if it has none, by its first line."""
    if view.path not in view.resolver.project.paths:
        return None
    outline = view.outline
    if symbol.name:
        return next(
            (it for it in outline.symbols(symbol.name, outline.root) if it.kind is SymbolKind.CLASS), None
        )
    start = outline.text.find((symbol.node.text or b"").partition(b"\n")[0])
    keyword = outline.root.descendant_for_byte_range(start, start + 1) if start >= 0 else None
    bodies = [node for node in outline.chain(keyword) if node.type == symbol.node.type] if keyword else []
    return outline.class_at(bodies[0]) if bodies else None
