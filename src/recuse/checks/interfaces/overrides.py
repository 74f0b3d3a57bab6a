"""Methods that overrode one of a base in a parent, which is now gone or takes other parameters."""

import re
from collections.abc import Iterator
from contextlib import suppress

from recuse.checks.interfaces.candidate_lines import CandidateUses
from recuse.checks.interfaces.file_versions import BrokenUse, View, Views
from recuse.checks.interfaces.lookup import Found, union
from recuse.checks.interfaces.project import Unreadable
from recuse.checks.interfaces.resolver import Resolver
from recuse.syntax.node_paths import field
from recuse.syntax.symbols.outline import Symbol, name_of
from recuse.syntax.symbols.scope_rules import SymbolKind
from recuse.syntax.symbols.signatures import results_of, signature_of

_MARKED = re.compile(rb"\b[oO]verride\b")


def stale_overrides(views: Views, candidates: CandidateUses) -> Iterator[BrokenUse]:
    for name, start, end in (place for place in candidates.places if place.name in candidates.names):
        outline = views.result.outline
        if outline.rules.structural or name in outline.rules.constructor.split():
            continue
        for node in outline.occurrences(name, start, end):
            method = outline.symbol_at(outline.chain(node))
            if (
                method
                and method.scope
                and method.scope.type in outline.rules.classes
                and signature_of(method)
            ):
                with suppress(Unreadable):
                    yield from _check_one(views, method)


def can_override(method: Symbol, base: Symbol) -> bool:
    """Whether the method takes every call that the inherited one does."""
    own, asked, rules = signature_of(method), signature_of(base), method.outline.rules
    if not own or not asked:
        return True
    if rules.structural:
        own_types, asked_types = ([it.plain_type for it in one.parameters] for one in (own, asked))
        own_results, asked_results = ([it.plain_type for it in results_of(one)] for one in (method, base))
        return (own_types, own_results) == (asked_types, asked_results)
    if rules.typed:
        return len(own.parameters) == len(asked.parameters)
    takes_all = own.more_positional or len(own.positional) >= len(asked.positional)
    needed = sum(not parameter.optional for parameter in own.positional)
    return needed <= len(asked.positional) and (takes_all or rules.narrow_overrides)


def _check_one(views: Views, method: Symbol) -> Iterator[BrokenUse]:
    if _overridden(views.result.resolver, method):
        return
    before, there = (
        [_overridden(view.resolver, it) for it in _same_methods(view, method)]
        for view in (views.user, views.changer)
    )
    if not before or not before[0] or not all(there) or _overridden(views.checked.resolver, method):
        return
    now = inherited(views.checked.resolver, method)
    if not now.targets and method.outline.rules.typed and method.name in method.outline.rules.ambient.split():
        return  # every class has it
    sure = now.sure and (is_enforced(method) or any(it.is_abstract for it in now.symbols))
    what = "takes other parameters than the method that it overrides" if now.targets else "overrides nothing"
    title = f"After $changer change, $user method `$name` {what}."
    yield BrokenUse(
        method.name, "override", title, sure, [method.line], before[0][0], next(iter(now.targets), None)
    )


def is_enforced(method: Symbol) -> bool:
    """Whether it is an error for the method to override nothing."""
    declared = re.split(rb"\{|:\r?\n", method.node.text or b"", maxsplit=1)[0]
    return bool(_MARKED.search(declared) or (method.scope and field(method.scope, "trait")))


def inherited(resolver: Resolver, method: Symbol) -> Found:
    """What the bases of its class have under its name."""
    assert method.scope
    ancestry = resolver.ancestry(method.outline.class_at(method.scope))
    return union((resolver.member(base, method.name) for base in ancestry.targets[1:]), ancestry.sure)


def _overridden(resolver: Resolver, method: Symbol) -> list[Symbol]:
    return [it for it in inherited(resolver, method).symbols if can_override(method, it)]


def _same_methods(view: View, method: Symbol) -> list[Symbol]:
    def owner(symbol: Symbol) -> tuple[object, ...]:
        name = symbol.scope and field(symbol.scope, "name", "type")
        return symbol.scope and symbol.scope.type, name and name_of(name)

    symbols = view.outline.symbols(method.name, view.outline.root) if view.path else []
    home, signature = owner(method), signature_of(method)
    alike = (it for it in symbols if it.kind is not SymbolKind.PARAMETER and owner(it) == home)
    return [it for it in alike if signature_of(it) == signature]
