"""Uses and imports that were sound in a parent, and are not in the result."""

import re
from collections.abc import Iterator
from contextlib import suppress
from os import fsencode
from typing import NamedTuple

from recuse.checks.interfaces.calls import Call, Misfit
from recuse.checks.interfaces.faults import Fault
from recuse.checks.interfaces.project import Unreadable
from recuse.checks.interfaces.resolver import Found, Resolver
from recuse.checks.interfaces.suspects import Suspect
from recuse.syntax.symbols.imports import Binding
from recuse.syntax.symbols.outline import Import, Outline, Use

_GONE = "`$name` is no longer there after $changer change, and $user code still uses it."
_NOT_FOUND = Misfit("missing", "")


class View(NamedTuple):
    """One file in one tree. Its path is None where the tree lacks it."""

    resolver: Resolver
    path: str | None

    @property
    def outline(self) -> Outline:
        assert self.path
        return self.resolver.project.outline(self.path)

    @property
    def text(self) -> bytes:
        return self.resolver.project.text(self.path or "")


class Views(NamedTuple):
    result: View
    checked: View  # the result again, with a thorough resolver
    user: View  # the parent that wrote the use
    changer: View


class Reading(NamedTuple):
    """A use, as one tree understands it."""

    use: Use
    found: Found
    call: Call | None

    @property
    def misfit(self) -> Misfit | None:
        if not self.found.targets:
            return _NOT_FOUND
        return self.call.misfit() if self.call else None


def broken_uses(views: Views, suspect: Suspect) -> Iterator[Fault]:
    for name, start, end in suspect.places:
        outline = views.result.outline
        for use in outline.uses(name, start, end):
            if use.name in suspect.names or not use.qualifier:
                with suppress(Unreadable):
                    fault = _judge(views, use, use.name in suspect.names)
                    if fault and not (fault.kind == "missing" and name in outline.dialect.ambient.split()):
                        yield fault


def _read(view: View, use: Use) -> Reading | None:
    found = view.resolver.meaning(view.outline, use)
    return found and Reading(use, found, Call(view.resolver, view.outline, use, found) if use.call else None)


def _judge(views: Views, use: Use, changed: bool) -> Fault | None:
    outline = views.result.outline
    if not changed and views.result.resolver.lookup(outline, use.chain, use.name, bool(use.call)).targets:
        return None
    now = _read(views.result, use)
    if not now or not (now.misfit or _callee_differs(views, now)):
        return None
    before = next(_counterparts(views.user, outline, use), None)
    if not before or before.misfit:
        return None
    misfit = now.misfit
    if not misfit and now.call and before.call and before.use.call[0].text == use.call[0].text:
        misfit = now.call.shift(before.call)
    elif misfit and (now := _read(views.checked, use)):
        misfit = now.misfit
        if any(misfit and it.misfit == misfit for it in _counterparts(views.changer, outline, use)):
            return None
    if not now or not misfit:
        return None
    line = outline.document.line_at(use.chain[0].start_byte)
    sure = misfit.sure and before.found.sure and now.found.sure
    if not now.call or not now.found.targets:
        return Fault(use.name, misfit.kind, _GONE, sure, [line], before.found.targets[0])
    if not before.call or not before.call.callees:
        return None
    title = f"After $changer change to `$name`, $user call {misfit.what}."
    was, new = before.call.callees[0][0], now.call.callees[0][0]
    return Fault(use.name, misfit.kind, title, sure and now.call.sure, [line], was, new)


def _callee_differs(views: Views, now: Reading) -> bool:
    """Whether the user's parent lacks a declaration that the call reaches."""
    callees = (symbol for symbol, _ in now.call.callees) if now.call else ()
    return any(it.declaration not in views.user.resolver.project.text(it.outline.path) for it in callees)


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
    starts = [match.start() + column for match in re.finditer(re.escape(line), outline.text)]
    found = [it for start in starts for it in outline.uses(use.name, start, start + len(use.name) + 1)]
    around = _surroundings(use)
    yield from sorted(found, key=lambda it: _surroundings(it) != around)
    yield from (it for it in outline.uses(use.name, 0, len(outline.text)) if it not in found)


def _surroundings(use: Use) -> list[bytes | None]:
    return [name.text for node in use.chain if (name := node.child_by_field_name("name"))]


def broken_imports(views: Views, suspect: Suspect) -> Iterator[Fault]:
    bindings = {it for it in suspect.imports if not _is_plainly_sound(views, it, suspect.names)}
    for item in views.result.outline.imports if bindings else ():
        if (binding := item.binding) not in bindings:
            continue
        with suppress(Unreadable):
            if views.result.resolver.follow(item).targets:
                continue
            before, there = (_followed(view, item) for view in (views.user, views.changer))
            if not before or not before.targets or (there and not there.targets):
                continue
            if not (now := views.checked.resolver.follow(item)).targets:
                bare = item._replace(binding=binding._replace(path=()))
                whole = not binding.path or (
                    binding.module and not views.result.resolver.follow(bare).targets
                )
                name = fsencode(binding.module or "") if whole else binding.path[-1]
                origin = views.user.resolver.follow(bare).targets[:1] if whole else before.targets
                yield Fault(
                    name, "missing", _GONE, now.sure, _lines(item, name), (*origin, *before.targets)[0]
                )


def _is_plainly_sound(views: Views, binding: Binding, changed: set[bytes]) -> bool:
    """Without parsing: it takes no changed name, and its module is as much there as in the parent."""
    if not binding.module or not changed.isdisjoint(binding.path):
        return False
    now, before = (
        view.resolver.locate(view.path or "", binding.module) for view in (views.result, views.user)
    )
    return not before or bool(now)


def _followed(view: View, item: Import) -> Found | None:
    """What the same import binds in a parent; None if that has no such import."""
    imports = view.outline.imports if view.path else []
    same = (it for it in imports if it.binding[1:] == item.binding[1:])
    return next(map(view.resolver.follow, same), None)


def _lines(item: Import, name: bytes) -> list[int]:
    """Where the import says the name, and where the file then uses it."""
    outline = item.outline
    offsets = [max(outline.text.rfind(name, item.start, item.end), item.start)]
    if item.binding.name == name:
        offsets += [
            use.chain[0].start_byte for use in outline.uses(name, 0, len(outline.text)) if not use.qualifier
        ]
    return list(map(outline.document.line_at, offsets))
