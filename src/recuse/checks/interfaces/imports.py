"""Imports that led somewhere in a parent, and do not in the result."""

from collections.abc import Iterator
from contextlib import suppress
from os import fsencode

from recuse.checks.interfaces.candidate_lines import CandidateUses
from recuse.checks.interfaces.file_versions import GONE, BrokenUse, View, Views
from recuse.checks.interfaces.lookup import Found, Target
from recuse.checks.interfaces.other_meanings import is_in_peer_language
from recuse.checks.interfaces.project import Unreadable
from recuse.syntax.file_kinds import has_template
from recuse.syntax.symbols.imports import Binding
from recuse.syntax.symbols.modules import Module
from recuse.syntax.symbols.outline import ImportedName


def broken_imports(views: Views, candidates: CandidateUses) -> Iterator[BrokenUse]:
    bindings = {it for it in candidates.imports if not _is_plainly_sound(views, it, candidates.names)}
    for item in views.result.outline.imports if bindings else ():
        with suppress(Unreadable):
            if item.binding in bindings and not views.result.resolver.follow(item).targets:
                yield from _check_one(views, item)


def _is_plainly_sound(views: Views, binding: Binding, changed: set[bytes]) -> bool:
    """Whether it takes no changed name, and its module is where the parent has it. Nothing is parsed."""
    if not binding.module or not changed.isdisjoint(binding.path):
        return False
    now, before = (_module(view, binding) for view in (views.result, views.user))
    return before in (now, None)


def _module(view: View, binding: Binding) -> Module | None:
    return view.resolver.locate(view.path, binding.module) if view.path and binding.module else None


def _check_one(views: Views, item: ImportedName) -> Iterator[BrokenUse]:
    before, there = (_followed(view, item) for view in (views.user, views.changer))
    if not before or not before.targets or (there and not there.targets):
        return
    if (now := views.checked.resolver.follow(item)).targets:
        return
    if any(is_in_peer_language(views.result, name) for name in item.binding.path):
        return
    module = _module(views.user, item.binding)
    target: Target
    if module and not _module(views.result, item.binding):
        name, target = fsencode(item.binding.module or ""), module
    else:
        name, target = item.binding.path[-1], before.targets[0]
    paths = views.result.resolver.project.paths
    may_remain = isinstance(target, Module) and (target.may_be_shared or has_template(target.name, paths))
    yield BrokenUse(name, "missing", GONE, now.sure and not may_remain, _lines(item, name), target)


def _followed(view: View, item: ImportedName) -> Found | None:
    """What the same import binds in a parent; None if that has no such import."""
    imports = view.outline.imports if view.path else []
    same = (it for it in imports if it.binding[1:] == item.binding[1:])
    return next(map(view.resolver.follow, same), None)


def _lines(item: ImportedName, name: bytes) -> list[int]:
    """Where the import says the name, and where the file then uses it."""
    outline = item.outline
    offsets = [max(outline.text.rfind(name, item.start, item.end), item.start)]
    uses = outline.uses(name, 0, len(outline.text)) if item.binding.name == name else ()
    offsets += [use.chain[0].start_byte for use in uses if not use.qualifier]
    return list(map(outline.document.line_at, offsets))
