"""Names and calls that were sound in a parent, and are not in the result."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from recuse.checks.interfaces.c_headers import (
    UNDECLARED,
    is_declared_somehow,
    is_header,
    is_only_in_other_sources,
    may_be_declared,
)
from recuse.checks.interfaces.calls import Call, Mismatch
from recuse.checks.interfaces.candidate_lines import CandidateUses
from recuse.checks.interfaces.file_versions import GONE, BrokenUse, View, Views
from recuse.checks.interfaces.lookup import Found
from recuse.checks.interfaces.other_meanings import is_imported_whole, is_in_peer_language, may_mean_another
from recuse.checks.interfaces.project import Unreadable
from recuse.checks.interfaces.resolver import Resolver
from recuse.syntax.file_kinds import has_template
from recuse.syntax.symbols.modules import Module
from recuse.syntax.symbols.outline import Outline, Use

_CONTEXTS = (600, 150, 0)  # bytes before a use, and back to the start of that line
_MISSING = Mismatch("missing", "")


class ResolvedUse(NamedTuple):
    """A use, as one tree understands it."""

    use: Use
    found: Found
    call: Call | None

    @property
    def mismatch(self) -> Mismatch | None:
        if not self.found.targets:
            return _MISSING
        return self.call.mismatch() if self.call else None


def broken_uses(views: Views, candidates: CandidateUses) -> Iterator[BrokenUse]:
    for name, start, end in candidates.places:
        outline, resolver = views.result.outline, views.result.resolver
        for use in outline.uses(name, start, end):
            with suppress(Unreadable):
                if name in candidates.names or _may_have_been_local(resolver, outline, use):
                    yield from _check_one(views, use)


def _may_have_been_local(resolver: Resolver, outline: Outline, use: Use) -> bool:
    """Whether this file may have declared it: it is a member of `this` or of a type, or else means nothing now."""
    if use.qualifier:
        owner = use.qualifier.text or b""
        return owner in outline.rules.this.split() or (owner.isalnum() and owner[:1].isupper())
    return not resolver.lookup(outline, use.chain, use.name, bool(use.call)).targets


def _check_one(views: Views, use: Use) -> Iterator[BrokenUse]:
    outline = views.result.outline
    now = read_use(views.result.resolver, outline, use)
    if (
        now
        and is_only_in_other_sources(outline, use, now.found)
        and (fault := _undeclared(views, use, now.found))
    ):
        yield fault
        return
    if not now or not (now.mismatch or _may_have_shifted(views.user, now)):
        return
    if now.mismatch is _MISSING and use.name in outline.rules.ambient.split():
        return
    before = next(counterparts(views.user, outline, use), None)
    if not before or before.mismatch:
        return
    if now.mismatch:
        now = read_use(views.checked.resolver, outline, use)
        mismatch = now.mismatch if now else None
        if any(it.mismatch == mismatch for it in counterparts(views.changer, outline, use)):
            return
    elif now.call and before.call and before.use.call[0].text == use.call[0].text:
        mismatch = now.call.shift(before.call)
    else:
        return
    if now and mismatch:
        is_external = not views.user.resolver.behind(before.found).targets
        if mismatch is _MISSING and (
            is_in_peer_language(views.result, use.name)
            or (is_external and is_imported_whole(views.result, before.found.targets[0]))
        ):
            return
        is_doubtful = outline.rules.open_world and may_mean_another(views, use, now.found)
        paths = views.result.resolver.project.paths
        homes = (it.outline.path for it in before.found.symbols)
        is_doubtful = is_doubtful or any(it not in paths and has_template(it, paths) for it in homes)
        for fault in _fault(outline, mismatch, before, now):
            yield fault._replace(sure=False) if is_doubtful else fault


def _undeclared(views: Views, use: Use, found: Found) -> BrokenUse | None:
    """The fault, if a source file still defines the name but the header that declared it no longer does."""
    outline = views.result.outline
    before = next(counterparts(views.user, outline, use), None)
    declarations = [it for it in before.found.symbols if is_header(it.outline)] if before else []
    if not (before and declarations) or is_declared_somehow(views.result, use.name, found):
        return None
    theirs = counterparts(views.changer, outline, use)
    if any(is_only_in_other_sources(views.changer.outline, it.use, it.found) for it in theirs):
        return None
    sure = before.found.sure and not may_be_declared(views, use.name, found)
    line = outline.document.line_at(use.chain[0].start_byte)
    return BrokenUse(use.name, _MISSING.kind, UNDECLARED, sure, [line], declarations[0])


def _fault(
    outline: Outline, mismatch: Mismatch, before: ResolvedUse, now: ResolvedUse
) -> Iterator[BrokenUse]:
    name, lines = now.use.name, [outline.document.line_at(now.use.chain[0].start_byte)]
    sure, meant = mismatch.sure and before.found.sure and now.found.sure, before.found.targets[0]
    if mismatch is _MISSING:
        if not (isinstance(meant, Module) and meant.may_be_shared):
            yield BrokenUse(name, mismatch.kind, GONE, sure, lines, meant)
    elif now.call and before.call and before.call.callees:
        title = f"After $changer change to `$name`, $user call {mismatch.what}."
        was, new = before.call.callees[0].symbol, now.call.callees[0].symbol
        yield BrokenUse(name, mismatch.kind, title, sure and now.call.sure, lines, was, new, mismatch.names)


def read_use(resolver: Resolver, outline: Outline, use: Use) -> ResolvedUse | None:
    found = resolver.meaning(outline, use)
    return found and ResolvedUse(use, found, Call(resolver, outline, use, found) if use.call else None)


def _may_have_shifted(parent: View, now: ResolvedUse) -> bool:
    """Whether the parent has this very call, but not a declaration that it now reaches."""
    if not now.call or (now.use.call[0].text or b"") not in parent.text:
        return False
    project = parent.resolver.project
    return any(symbol.declaration not in project.text(symbol.outline.path) for symbol, _ in now.call.callees)


def counterparts(view: View, result: Outline, use: Use) -> Iterator[ResolvedUse]:
    """The uses in a parent's version of the file that read the same, the likeliest first."""
    if use.name not in view.text:
        return
    outline = view.outline
    for it in [use] if outline is result else _alike(outline, result, use):
        same = (it.spelling, bool(it.call), it.is_key) == (use.spelling, bool(use.call), use.is_key)
        if same and (reading := read_use(view.resolver, outline, it)):
            yield reading


def _alike(outline: Outline, result: Outline, use: Use) -> Iterator[Use]:
    """The uses of the name: first those that follow the most of the same text."""
    name, seen = use.name, set()
    for there in same_places(outline, result, use.chain[0].start_byte):
        seen.add(there)
        yield from outline.uses(name, there, there + len(name) + 1)
    yield from (it for it in outline.uses(name, 0, len(outline.text)) if it.chain[0].start_byte not in seen)


def same_places(outline: Outline, result: Outline, offset: int) -> Iterator[int]:
    """Where the outline has the result's line at this offset: first after the most of the same text."""
    line_end = result.text.find(b"\n", offset) + 1 or len(result.text)
    seen: set[int] = set()
    for length in _CONTEXTS:
        start = max(result.text.rfind(b"\n", 0, max(offset - length, 0)), 0)
        passage, at = result.text[start:line_end], -1
        while (at := outline.text.find(passage, at + 1)) >= 0:
            if (there := at + offset - start) not in seen:
                seen.add(there)
                yield there
