"""Uses that need something of a declaration which it gave in their own parent, and does not in the result.

`if allowed(user):` needs `allowed` to be visible, to be a function, and not to be `async`. Each reader in
`READERS` lists the demands of one kind that a name makes in one tree, and says which are not met.
"""

from collections.abc import Iterator
from contextlib import suppress

from recuse.checks.interfaces.candidate_lines import CandidateUses
from recuse.checks.interfaces.demands import constructions, members, results, switches, types
from recuse.checks.interfaces.demands.sites import Reader, Site
from recuse.checks.interfaces.file_versions import BrokenUse, View, Views
from recuse.checks.interfaces.other_meanings import may_mean_another
from recuse.checks.interfaces.project import Unreadable
from recuse.checks.interfaces.uses import same_places
from recuse.syntax.symbols.scope_rules import SymbolKind

READERS: tuple[tuple[str, Reader], ...] = (
    ("access", members.access),
    ("property", members.property_or_method),
    ("assignment", members.assignment),
    ("static", members.without_instance),
    ("async", results.awaiting),
    ("results", results.number_of_values),
    ("arguments", constructions.fields),
    ("literal", constructions.passed_literals),
    ("required", constructions.required_members),
    ("unset", constructions.constants),
    ("abstract", constructions.anonymous_class),
    ("cases", switches.cases),
    ("type", types.argument_types),
    ("given", types.given_literal),
    ("override", types.override_types),
)


def unmet_demands(views: Views, candidates: CandidateUses) -> Iterator[BrokenUse]:
    for name, start, end in (place for place in candidates.places if place.name in candidates.names):
        outline = views.result.outline
        for node in outline.occurrences(name, start, end):
            site = Site(views.result.resolver, outline, node)
            for kind, read in READERS:
                with suppress(Unreadable):
                    if any(demand.unmet for demand in read(site)):
                        yield from _check_one(views, site, kind, read)
            with suppress(Unreadable):
                yield from _retyped(views, site)


def _check_one(views: Views, site: Site, kind: str, read: Reader) -> Iterator[BrokenUse]:
    own = next(_counterparts(views.user, site), None)
    before = list(read(own)) if own else []
    if not before or any(demand.unmet for demand in before):
        return
    known = {demand.unmet for it in _counterparts(views.changer, site) for demand in read(it)}
    site = Site(views.checked.resolver, site.outline, site.node)
    is_doubtful = (
        site.outline.rules.open_world and site.call and may_mean_another(views, site.use, site.found)
    )
    for demand in (it for it in read(site) if it.unmet and it.unmet not in known):
        code = (demand.at and demand.at.text) or b""
        if code not in views.user.text and code in views.changer.text:
            continue  # the other side wrote it, and it is found from there
        was, now = before[0].declaration, demand.declaration
        yield BrokenUse(
            site.use.name,
            kind,
            f"After $changer change to `{now}`, $user {demand.unmet}.",
            demand.sure and before[0].sure and not is_doubtful,
            [site.outline.document.line_at((demand.at or site.node).start_byte)],
            was,
            now if (was.declaration, was.head) != (now.declaration, now.head) else None,
        )


def _retyped(views: Views, site: Site) -> Iterator[BrokenUse]:
    """A member is taken from a value whose declared type is now another, which may well lack it."""
    now = types.receiver(site)
    own = next(_counterparts(views.user, site), None) if now and not now.member.targets else None
    before = own and types.receiver(own)
    if now and before and before.type != now.type and not any(_counterparts(views.changer, site)):
        title = f"After $changer change, `$name` is `{now.type}`, and $user code uses it as `{before.type}`."
        sure = now.member.sure and site.found.sure and (bool(before.member.targets) or not before.member.sure)
        line = site.outline.document.line_at(site.node.start_byte)
        yield BrokenUse(site.use.name, "retyped", title, sure, [line], before.symbol, now.symbol)


def _counterparts(view: View, site: Site) -> Iterator[Site]:
    """The name on the same line in a parent's version of the file, the likeliest place first.

    Where it declares a class, the parent's declaration follows, however its line reads.
    """
    name = site.use.name
    if name in view.text:
        outline = view.outline
        for start in same_places(outline, site.outline, site.node.start_byte):
            for node in outline.occurrences(name, start, start + len(name) + 1):
                yield Site(view.resolver, outline, node)
        if _declares_class(site):
            named = (Site(view.resolver, outline, it) for it in outline.occurrences(name, 0, len(view.text)))
            yield from filter(_declares_class, named)


def _declares_class(site: Site) -> bool:
    symbol = site.outline.symbol_at(site.use.chain)
    return bool(symbol and symbol.kind is SymbolKind.CLASS)
