"""Classes that did what their bases asked in a parent, and do not in the result."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from posixpath import dirname

from recuse.checks.interfaces.changes import Change
from recuse.checks.interfaces.faults import Fault
from recuse.checks.interfaces.project import Project, Unreadable
from recuse.checks.interfaces.resolver import Found, Resolver, union
from recuse.checks.interfaces.suspects import Suspect
from recuse.checks.interfaces.uses import View, Views
from recuse.syntax.symbols.dialect import Kind
from recuse.syntax.symbols.headers import words
from recuse.syntax.symbols.outline import Outline, Symbol, name_of
from recuse.syntax.symbols.routes import field
from recuse.syntax.symbols.signatures import Parameter, signature_of

_CLASS_KEYWORD = re.compile(rb"\b(?:class|struct|enum|record|impl)\b")
_ABSTRACT_CLASS = re.compile(rb"\b(?:abstract|interface|trait|module)\b")
_MARKED_OVERRIDE = re.compile(rb"\b[oO]verride\b")
_TELLING = 3  # a type with this many of an interface's methods does not have them by chance


def implementers(result: Project, own: list[Change], foreign: list[Change]) -> dict[Change, list[Symbol]]:
    """The files whose fresh lines may implement a class that asks for more, each with such classes."""
    asking: dict[Change, list[Symbol]] = defaultdict(list)
    for origin in foreign:
        dialect = origin.dialect
        asked = words(re.findall(dialect.contract, origin.text)) if origin.old_path else set()
        users = [it for it in own if it.dialect.family == dialect.family] if asked else []
        names = sorted(asked.intersection(name for name, _ in origin.added)) if users else []
        if not names or not _candidates(result, origin.class_names, asked, users):
            continue
        outline = result.outline(origin.path)
        scopes = [it.scope for name in names for it in outline.symbols(name, outline.root) if it.is_abstract]
        for interface in dict.fromkeys(outline.class_at(it) for it in scopes if it and it != outline.root):
            for user in _candidates(result, [interface.name], _method_names(interface), users):
                asking[user].append(interface)
    return asking


def _candidates(
    result: Project, classes: list[bytes], methods: set[bytes], users: list[Change]
) -> list[Change]:
    """Those that add one of the methods, or a class that may inherit from one of the classes."""
    dialect = users[0].dialect
    if dialect.structural:
        return [it for it in users if not methods.isdisjoint(it.fresh_methods)]
    users = [it for it in users if _CLASS_KEYWORD.search(it.fresh_text)]
    heirs = result.heirs(classes, dialect.family) if users else set()
    return [it for it in users if not heirs.isdisjoint(it.fresh_words)]


def _method_names(interface: Symbol) -> set[bytes]:
    return set(re.findall(rb"[\n{;]\s*(\w+)\(", interface.node.text or b""))


def unimplemented(views: Views, change: Change, demanded: list[Symbol]) -> Iterator[Fault]:
    find = _by_structure if change.dialect.structural else _by_name
    for symbol, interface in dict.fromkeys(find(views.result, change, demanded)):
        with suppress(Unreadable):
            if not _unmet(views.result.resolver, symbol, interface).targets:
                continue
            before, there = (_unmet_in(view, symbol, interface) for view in (views.user, views.changer))
            if before is None or before.targets:
                continue
            now = _unmet(views.checked.resolver, symbol, interface)
            known = {it.name for it in there.symbols} if there else set()
            for member in (it for it in now.symbols if it.name not in known):
                owner = views.checked.resolver.owners(member).symbols[0]
                title = f"After $changer change to `{owner}`, $user `{symbol}` has no suitable `$name`."
                sure = now.sure and (not interface or _is_meant_for(views.result, symbol, interface))
                lines = [
                    symbol.line if symbol.outline is views.result.outline else _line_naming(views, symbol)
                ]
                yield Fault(member.name, f"abstract in {symbol}", title, sure, lines, member)


def _line_naming(views: Views, symbol: Symbol) -> int:
    outline = views.result.outline
    return outline.document.line_at(max(outline.text.find(symbol.name), 0))


def _by_name(view: View, change: Change, demanded: list[Symbol]) -> Iterator[tuple[Symbol, Symbol | None]]:
    """Each class with a fresh first line."""
    outline = view.outline
    for match in _CLASS_KEYWORD.finditer(outline.text):
        keyword = outline.root.descendant_for_byte_range(*match.span())
        line = outline.document.lines[outline.document.line_at(match.start())]
        node = keyword and keyword.parent
        if node and node.type in outline.dialect.classes and line.removesuffix(b"\n") in change.fresh:
            yield outline.class_at(node), None


def _by_structure(
    view: View, change: Change, demanded: list[Symbol]
) -> Iterator[tuple[Symbol, Symbol | None]]:
    """Each type with a fresh method, and an interface that has one of that name."""
    outline = view.outline
    for interface in demanded:
        for name in sorted(_method_names(interface) & change.fresh_methods):
            for method in outline.symbols(name, outline.root):
                with suppress(Unreadable):
                    for owner in view.resolver.owners(method).symbols if not method.is_abstract else ():
                        yield owner, interface


def _is_meant_for(view: View, symbol: Symbol, interface: Symbol) -> bool:
    assertion = rb"\b_\s+(?:\w+\.)?%b\s*=.*\b%b\b" % (re.escape(interface.name), re.escape(symbol.name))
    project = view.resolver.project
    texts = map(project.text, project.files(symbol.outline.dialect.family, dirname(symbol.outline.path)))
    asked = _abstract_members(view.resolver.lineage(interface))
    return len(asked) > _TELLING or any(re.search(assertion, text) for text in texts)


def _abstract_members(classes: Found) -> list[Symbol]:
    bodies = [(it.outline, it.body) for it in classes.symbols]
    bodies = [
        (outline, body)
        for outline, body in bodies
        if outline.dialect.says(outline.dialect.contract, outline.text)
    ]
    return [it for outline, body in bodies if body for it in outline.members(body) if it.is_abstract]


def _unmet(resolver: Resolver, symbol: Symbol, interface: Symbol | None) -> Found:
    """The abstract members that a concrete class lacks. The interface is one that it does not name."""
    lineage = resolver.lineage(symbol)
    asked = _abstract_members(resolver.lineage(interface) if interface else lineage)
    if _ABSTRACT_CLASS.search(symbol.head) or any(it.scope == symbol.body for it in asked):
        return Found()
    unmet = []
    for member in asked:
        offered = union(resolver.member(it, member.name) for it in lineage.targets).symbols
        offered = [it for it in offered if interface or not it.is_abstract]
        if not any(not interface or _can_override(it, member) for it in offered):
            unmet.append(member)
    return Found(tuple(unmet), lineage.sure)


def _unmet_in(view: View, symbol: Symbol, interface: Symbol | None) -> Found | None:
    """None where the parent lacks the class or the interface."""
    if interface:
        old, old_interface = (
            _same_class(View(view.resolver, it.outline.path), it) for it in (symbol, interface)
        )
        if not old or not old_interface or not _abstract_members(view.resolver.lineage(old_interface)):
            return None
        return _unmet(view.resolver, old, old_interface)
    old = _same_class(view, symbol)
    return _unmet(view.resolver, old, None) if old else None


def _same_class(view: View, symbol: Symbol) -> Symbol | None:
    """By its name; or by its first line, if it has none."""
    if view.path not in view.resolver.project.tree:
        return None
    outline = view.outline
    if symbol.name:
        return next((it for it in outline.symbols(symbol.name, outline.root) if it.kind is Kind.CLASS), None)
    start = outline.text.find((symbol.node.text or b"").partition(b"\n")[0])
    keyword = outline.root.descendant_for_byte_range(start, start + 1) if start >= 0 else None
    bodies = [node for node in outline.chain(keyword) if node.type == symbol.node.type] if keyword else []
    return outline.class_at(bodies[0]) if bodies else None


def _can_override(method: Symbol, inherited: Symbol) -> bool:
    """Whether the method takes every call that the inherited one does."""
    own, asked = signature_of(method), signature_of(inherited)
    dialect = method.outline.dialect
    if not own or not asked:
        return True
    if dialect.structural:
        return _shape(own.parameters) == _shape(asked.parameters) and own.results == asked.results
    if dialect.typed:
        return len(own.parameters) == len(asked.parameters)
    takes_all = own.more_positional or len(own.positional) >= len(asked.positional)
    needed = sum(not parameter.optional for parameter in own.positional)
    return needed <= len(asked.positional) and (takes_all or dialect.family == "JavaScript")


def _shape(parameters: list[Parameter]) -> list[bytes]:
    """The types, as far as another package would spell them the same."""
    return [re.sub(rb"\w+\.|\(.*", b"", it.type.replace(b"interface{}", b"any")) for it in parameters]


def stale_overrides(views: Views, suspect: Suspect) -> Iterator[Fault]:
    """Methods that overrode one of a base, which is now gone or takes other parameters."""
    for name, start, end in suspect.places:
        outline = views.result.outline
        if (
            outline.dialect.structural
            or name not in suspect.names
            or name in outline.dialect.constructor.split()
        ):
            continue
        for node in outline.occurrences(name, start, end):
            method = outline.symbol_at(outline.chain(node))
            if method and method.kind is Kind.FUNCTION and method.scope != outline.root:
                with suppress(Unreadable):
                    yield from _judge_override(views, method)


def _judge_override(views: Views, method: Symbol) -> Iterator[Fault]:
    if _overridden(views.result.resolver, method, True).targets:
        return
    before, there = (
        [_overridden(view.resolver, it, True) for it in _same_methods(view, method)]
        for view in (views.user, views.changer)
    )
    if not before or not before[0].targets or not all(found.targets for found in there):
        return
    now = _overridden(views.checked.resolver, method, False)
    declared = (method.node.text or b"").partition(b"{")[0].partition(b":\n")[0]
    enforced = bool(_MARKED_OVERRIDE.search(declared)) or bool(method.scope and field(method.scope, "trait"))
    sure = now.sure and (enforced or any(it.is_abstract for it in now.symbols))
    what = "takes other parameters than the method that it overrides" if now.targets else "overrides nothing"
    title = f"After $changer change, $user `$name` {what}."
    yield Fault(method.name, "override", title, sure, [method.line], before[0].targets[0], *now.targets[:1])


def _overridden(resolver: Resolver, method: Symbol, fitting: bool) -> Found:
    if not method.scope or method.scope.type not in method.outline.dialect.classes:
        return Found()
    lineage = resolver.lineage(method.outline.class_at(method.scope))
    found = union((resolver.member(base, method.name) for base in lineage.targets[1:]), lineage.sure)
    return Found(tuple(it for it in found.symbols if not fitting or _can_override(method, it)), found.sure)


def _same_methods(view: View, method: Symbol) -> list[Symbol]:
    def key(symbol: Symbol) -> tuple[object, ...]:
        owner = symbol.scope and field(symbol.scope, "name", "type")
        return symbol.kind, owner and name_of(owner), signature_of(symbol)

    outline: Outline | None = view.outline if view.path else None
    return (
        [it for it in outline.symbols(method.name, outline.root) if key(it) == key(method)] if outline else []
    )
