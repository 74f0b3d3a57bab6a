"""Uses and imports that were sound in a parent, and are not in the result."""

from collections.abc import Iterator
from contextlib import suppress
from os import fsencode
from typing import NamedTuple

from recuse.checks.interfaces.calls import Call, Misfit
from recuse.checks.interfaces.faults import Fault
from recuse.checks.interfaces.project import Unreadable
from recuse.checks.interfaces.resolver import Found, Resolver
from recuse.checks.interfaces.suspects import Suspect
from recuse.syntax.symbols.outline import Import, Outline, Use
from recuse.syntax.tokens import WORD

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
    outline = views.result.outline
    ambient = set(outline.dialect.ambient.split())
    for start, end, names in suspect.spans(outline.text):
        for use in (use for name in sorted(names) for use in outline.uses(name, start, end)):
            if use.name in suspect.names or not use.qualifier:
                with suppress(Unreadable):
                    fault = _judge(views, use, use.name in suspect.names)
                    if fault and not (fault.kind == "missing" and use.name in ambient):
                        yield fault


def _read(view: View, use: Use) -> Reading | None:
    found = view.resolver.meaning(view.outline, use)
    return found and Reading(use, found, Call(view.resolver, view.outline, use, found) if use.call else None)


def _judge(views: Views, use: Use, changed: bool) -> Fault | None:
    outline = views.result.outline
    if not changed and views.result.resolver.lookup(outline, use.chain, use.name, bool(use.call)).targets:
        return None
    now = _read(views.result, use)
    if not now or not (now.misfit or (now.call and now.call.callees)):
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


def _counterparts(view: View, result: Outline, use: Use) -> Iterator[Reading]:
    """The uses in a parent's version of the file that read the same, the likeliest first."""
    if not view.path or use.name not in view.resolver.project.text(view.path):
        return
    outline = view.outline
    if outline is result:
        alike = [use]
    else:
        alike = [it for it in outline.all_uses(use.name) if it.spelling == use.spelling]
        alike = [it for it in alike if (bool(it.call), it.is_key) == (bool(use.call), use.is_key)]
        here = _context(result, use)
        alike.sort(key=lambda it: [a != b for a, b in zip(_context(outline, it), here, strict=True)])
    yield from filter(None, (_read(view, it) for it in alike))


def _context(outline: Outline, use: Use) -> tuple[bytes | None, ...]:
    """The use's call, its line, and the first line of the scope around it."""
    document = outline.document
    scopes = [it for it in outline.scopes(use.chain) if it.child_by_field_name("name")] or [use.chain[0]]
    lines = (document.lines[document.line_at(node.start_byte)].strip() for node in (use.chain[0], scopes[0]))
    return use.call[0].text if use.call else None, *lines


def broken_imports(views: Views, suspect: Suspect) -> Iterator[Fault]:
    outline = views.result.outline
    for item in outline.imports:
        binding = item.binding
        words = {*binding.path, *WORD.findall(fsencode(binding.module or ""))}
        if suspect.names.isdisjoint(binding.path) and suspect.path_words.isdisjoint(words):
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
        offsets += [use.chain[0].start_byte for use in outline.all_uses(name) if not use.qualifier]
    return list(map(outline.document.line_at, offsets))
