"""A use needs its member to be visible, and to be a method if it is called and a value if it is not."""

import re
from collections.abc import Iterator
from itertools import takewhile

from recuse.checks.interfaces.calls import may_be_wrapped
from recuse.checks.interfaces.demands.sites import Demand, Site
from recuse.checks.interfaces.lookup import Found, union
from recuse.syntax.node_paths import field, follow
from recuse.syntax.symbols.facts import literal_kind
from recuse.syntax.symbols.outline import Chain, Outline, Symbol
from recuse.syntax.symbols.scope_rules import SymbolKind
from recuse.syntax.symbols.signatures import is_function, text_of

_ACCESS = re.compile(rb'"[^"]*"|//.*|\b(private|protected)\b(?![(\[]| internal)(?<!internal protected)')
_STATEMENT_BREAK = re.compile(rb"[;{}(]")
_SECTIONS = (b"public", b"protected", b"private")
_CALLABLE = re.compile(rb"Callable|Func|Action|Handler|Callback|[Tt]ype\[|[=-]>|lambda")
_SHARES_PRIVATE = re.compile(rb"\bfriend\b|\A\s*trait\b")


def access(site: Site) -> Iterator[Demand]:
    if not (site.facts.enforces_access or site.facts.is_hidden):
        return
    reached = [it.symbol for it in site.callees] or site.found.symbols
    if site.outline.rules.methods_apart and not site.use.call:
        reached = [it for it in reached if not is_function(it)] or reached
    reached = [it for it in reached if it.scope and it.scope.type not in it.outline.rules.scopes]
    if not reached or not all(_barrier(site, it) for it in reached):
        yield from map(Demand, reached[:1])
        return
    holder, rules = (reached[0].scope and reached[0].scope.text) or b"", reached[0].outline.rules
    has_way_in = _SHARES_PRIVATE.search(holder) or rules.says(rules.dynamic_class, holder)
    unmet = f"code uses it where it is now {_barrier(site, reached[0])}"
    yield Demand(reached[0], unmet, site.found.sure and not has_way_in)


def _barrier(site: Site, symbol: Symbol) -> str:
    """The word for what keeps the site from the symbol; empty if nothing does."""
    facts = symbol.outline.rules.facts
    level, is_hidden = _access_word(symbol), facts.is_hidden
    if site.facts.assigned.up(site.whole) and re.search(facts.private_setter, symbol.node.text or b""):
        level = "private"
    if level:
        inside = _classes_around(site, site.outline, site.use.chain)
        home = _classes_around(site, symbol.outline, symbol.outline.chain(symbol.node)[1:])
        if not home.targets or {it.name for it in inside.symbols} & {it.name for it in home.symbols}:
            return ""
        if level == "private" and not facts.inherits_private:
            return level
        own, its = (union(map(site.resolver.ancestry, it.symbols), it.sure) for it in (inside, home))
        is_constructor = symbol.name == home.symbols[0].name  # which an anonymous subclass may call
        if is_constructor or not own.sure or not set(own.targets).isdisjoint(its.targets):
            return ""
    if is_hidden:
        return (level or "not visible") if is_hidden(symbol, site.outline) else ""
    return level


def _access_word(symbol: Symbol) -> str:
    """`private` or `protected`, from its modifiers or else from the section that it is in."""
    facts = symbol.outline.rules.facts
    is_member = symbol.scope != symbol.outline.root
    section = symbol.node.prev_named_sibling if facts.sections and is_member else None
    while section and (section.named_child_count or section.text not in _SECTIONS):
        section = section.prev_named_sibling
    modifiers = _modifiers(symbol) + b" " + text_of(section) if facts.enforces_access else b""
    return next(filter(None, _ACCESS.findall(modifiers)), b"").decode()


def _modifiers(symbol: Symbol) -> bytes:
    """The text before its name, with the words that some grammars put before the declaration's own node."""
    text, start = symbol.outline.text, symbol.node.start_byte
    return _STATEMENT_BREAK.split(text[text.rfind(b"\n", 0, start) + 1 : start])[-1] + symbol.head


def _classes_around(site: Site, outline: Outline, chain: Chain) -> Found:
    return union(site.resolver.class_of(outline, node) for node in chain)


def property_or_method(site: Site) -> Iterator[Demand]:
    are_apart = site.outline.rules.methods_apart and not site.use.call  # a call finds no field at all
    if not (site.facts.getters.text or are_apart) or site.use.is_key:
        return
    symbols = site.found.symbols
    forms = set(map(_form, symbols))
    if are_apart and symbols:
        forms = {"method" if all(map(is_function, symbols)) else "property"}
    if forms in ({"method"}, {"property"}):
        wanted = "method" if site.use.call else "property"
        how = "calls it, and it is now a property" if site.use.call else "reads it, and it is now a method"
        yield Demand(symbols[0], "" if wanted in forms else f"code {how}", site.found.sure)


def assignment(site: Site) -> Iterator[Demand]:
    if not site.facts.assigned.up(site.whole):
        return
    if symbols := site.found.symbols:
        unmet = (
            "code assigns to it, and it is now read-only"
            if all(_is_fixed(site, it) for it in symbols)
            else ""
        )
        rules, holder = symbols[0].outline.rules, symbols[0].scope
        has_hook = is_function(symbols[0]) and holder and rules.says(rules.dynamic_class, holder.text or b"")
        yield Demand(symbols[0], unmet, site.found.sure and not has_hook)


def without_instance(site: Site) -> Iterator[Demand]:
    """A method that is called on its class, or from a static method of that class, must be static."""
    if not site.facts.static or not (methods := [it.symbol for it in site.callees]):
        return
    outline, home = site.outline, methods[0].scope
    if not home or home.type not in outline.rules.classes or methods[0].node.type not in site.facts.methods:
        return
    if site.use.qualifier:
        has_none = _is_on_class(site)
    else:
        holders = site.facts.methods | outline.rules.classes
        around = next(
            (it for it in site.use.chain if it.type in holders or site.facts.anonymous.first(it)), None
        )
        name = around and field(around, "name")
        caller = outline.symbol_at(outline.chain(name)) if name else None
        has_none = bool(caller and caller.scope == home and is_function(caller) and _is_static(caller))
    if has_none:
        unmet = (
            ""
            if any(map(_is_static, methods))
            else "code calls it with no instance, and it is no longer static"
        )
        yield Demand(methods[0], unmet, site.is_sure)


def _is_on_class(site: Site) -> bool:
    """Whether the member is taken from a class by that class's name, and not from an instance."""
    qualifier = site.use.qualifier
    named = site.resolver.definitions(site.outline, qualifier).symbols if qualifier else []
    return any(it.kind is SymbolKind.CLASS and text_of(qualifier).endswith(it.name) for it in named)


def _is_static(method: Symbol) -> bool:
    return method.outline.rules.facts.static in method.head.split()


def _is_fixed(site: Site, symbol: Symbol) -> bool:
    """Whether the site cannot assign to it: it is a constant that has its value, or a property with no setter."""
    facts = symbol.outline.rules.facts
    is_getter = facts.setters.text and any(map(facts.getters.first, symbol.nodes))
    is_getter = is_getter and not any(map(facts.setters.first, symbol.nodes))
    if is_function(symbol):
        return bool(is_getter) and not _is_on_class(site)  # there it is replaced
    around = symbol.scope and symbol.scope.type in symbol.outline.rules.classes and symbol.scope.parent
    if around and any(re.search(facts.frozen, it.text or b"") for it in follow(around, "decorator")):
        return not _is_on_class(site)
    is_constant = is_getter or re.search(facts.constant, _modifiers(symbol))
    return bool(is_constant and ((symbol.value and not is_getter) or not _may_initialize(site, symbol)))


def _may_initialize(site: Site, symbol: Symbol) -> bool:
    """Whether the site is in the scope of a local, or in a member's own class and none of its ordinary methods."""
    rules, chain = site.outline.rules, site.use.chain
    inside = list(takewhile(lambda node: node != symbol.scope, chain))
    if inside == chain or any(node.type in rules.classes for node in inside):
        return False
    methods = (text_of(field(it, "name")) for it in inside if it.type in rules.facts.methods)
    return all(name in rules.constructor.split() for name in methods)


def _form(symbol: Symbol) -> str:
    """`method`, or `property` for a member whose value cannot be called. Empty if it may be either."""
    rules = symbol.outline.rules
    if not symbol.scope or symbol.scope.type not in rules.classes or symbol.kind is SymbolKind.CLASS:
        return ""
    if any(map(rules.facts.getters.first, symbol.nodes)):
        return "" if _CALLABLE.search(text_of(symbol.type or symbol.node)) else "property"
    if is_function(symbol):
        return "" if may_be_wrapped(symbol) else "method"
    is_plain = rules.facts.kinds_of(text_of(symbol.type)) or literal_kind(text_of(symbol.value))
    return "property" if is_plain else ""
