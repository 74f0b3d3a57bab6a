"""Names and calls that were sound in a parent, and are not in the result."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from recuse.checks.interfaces.calls import Call, Misfit
from recuse.checks.interfaces.found import Found
from recuse.checks.interfaces.modules import Module
from recuse.checks.interfaces.project import Unreadable
from recuse.checks.interfaces.suspects import Suspect
from recuse.checks.interfaces.views import GONE, Fault, View, Views
from recuse.syntax.symbols.outline import Outline, Use

_MISSING = Misfit("missing", "")


class Reading(NamedTuple):
    """A use, as one tree understands it."""

    use: Use
    found: Found
    call: Call | None

    @property
    def misfit(self) -> Misfit | None:
        if not self.found.targets:
            return _MISSING
        return self.call.misfit() if self.call else None


def broken_uses(views: Views, suspect: Suspect) -> Iterator[Fault]:
    for name, start, end in suspect.places:
        outline, resolver = views.result.outline, views.result.resolver
        for use in outline.uses(name, start, end):
            with suppress(Unreadable):
                if name in suspect.names or not (
                    use.qualifier or resolver.lookup(outline, use.chain, name, bool(use.call)).targets
                ):
                    yield from _judge(views, use)


def _judge(views: Views, use: Use) -> Iterator[Fault]:
    outline = views.result.outline
    now = _read(views.result, use)
    if not now or not (now.misfit or _callee_differs(views.user, now)):
        return
    if now.misfit is _MISSING and use.name in outline.dialect.ambient.split():
        return
    before = next(_counterparts(views.user, outline, use), None)
    if not before or before.misfit:
        return
    if now.misfit:
        now = _read(views.checked, use)
        misfit = now.misfit if now else None
        if any(it.misfit == misfit for it in _counterparts(views.changer, outline, use)):
            return
    elif now.call and before.call and before.use.call[0].text == use.call[0].text:
        misfit = now.call.shift(before.call)
    else:
        return
    if now and misfit:
        yield from _fault(outline, misfit, before, now)


def _fault(outline: Outline, misfit: Misfit, before: Reading, now: Reading) -> Iterator[Fault]:
    name, lines = now.use.name, [outline.document.line_at(now.use.chain[0].start_byte)]
    sure, meant = misfit.sure and before.found.sure and now.found.sure, before.found.targets[0]
    if misfit is _MISSING:
        if not (isinstance(meant, Module) and meant.may_be_shared):
            yield Fault(name, misfit.kind, GONE, sure, lines, meant)
    elif now.call and before.call and before.call.callees:
        title = f"After $changer change to `$name`, $user call {misfit.what}."
        was, new = before.call.callees[0].symbol, now.call.callees[0].symbol
        yield Fault(name, misfit.kind, title, sure and now.call.sure, lines, was, new)


def _read(view: View, use: Use) -> Reading | None:
    found = view.resolver.meaning(view.outline, use)
    return found and Reading(use, found, Call(view.resolver, view.outline, use, found) if use.call else None)


def _callee_differs(parent: View, now: Reading) -> bool:
    """Whether the parent lacks a declaration that the call reaches."""
    symbols = [callee.symbol for callee in now.call.callees] if now.call else []
    return any(it.declaration not in parent.resolver.project.text(it.outline.path) for it in symbols)


def _counterparts(view: View, result: Outline, use: Use) -> Iterator[Reading]:
    """The uses in a parent's version of the file that read the same, the likeliest first."""
    if use.name not in view.text:
        return
    outline = view.outline
    for it in [use] if outline is result else _alike(outline, result, use):
        same = (it.spelling, bool(it.call), it.is_key) == (use.spelling, bool(use.call), use.is_key)
        if same and (reading := _read(view, it)):
            yield reading


def _alike(outline: Outline, result: Outline, use: Use) -> Iterator[Use]:
    """Uses of the name: on a line that reads the same, first in the same entity, and then all others."""
    number = result.document.line_at(use.chain[0].start_byte)
    line, column = result.document.lines[number], use.chain[0].start_byte - result.document.starts[number]
    found: list[Use] = []
    end = 0
    while (start := outline.text.find(line, end)) >= 0:
        found += outline.uses(use.name, start + column, start + column + len(use.name) + 1)
        end = start + len(line)
    around = _surroundings(use)
    yield from sorted(found, key=lambda it: _surroundings(it) != around)
    yield from (it for it in outline.uses(use.name, 0, len(outline.text)) if it not in found)


def _surroundings(use: Use) -> list[bytes | None]:
    return [name.text for node in use.chain if (name := node.child_by_field_name("name"))]
