"""What a name may mean that scopes and imports do not lead to.

That is an extension, a member of an implicit receiver, an overload further out, or a name from outside the
repository. Telling which one the compiler picks takes types, so a use that has such a meaning only advises.
"""

from collections.abc import Iterator
from contextlib import suppress
from os import fsdecode

from recuse.checks.interfaces.calls import Call
from recuse.checks.interfaces.file_versions import View, Views
from recuse.checks.interfaces.lookup import Found, Target
from recuse.checks.interfaces.project import Unreadable
from recuse.syntax.symbols.imports import EVERYTHING
from recuse.syntax.symbols.modules import Extent
from recuse.syntax.symbols.outline import ImportedName, Outline, Symbol, Use
from recuse.syntax.symbols.quick_declarations import is_distinctive
from recuse.syntax.symbols.scope_rules import SymbolKind


def is_in_peer_language(view: View, name: bytes) -> bool:
    """Whether a file in another language may declare the class, as after it went from Java to Kotlin."""
    files = view.resolver.project.by_name
    return any(files.get(fsdecode(name) + suffix) for suffix in view.outline.rules.peers)


def is_imported_whole(view: View, meant: Target) -> bool:
    """Whether it is an import from a library's namespace, all of whose names the file now has."""
    if not isinstance(meant, ImportedName) or meant.binding.module:
        return False
    outline, path = view.outline, meant.binding.path
    whole = {it.binding.path for it in outline.imports if it.binding.name == EVERYTHING}
    whole |= {tuple(it.split(b".")) for it in outline.rules.default_imports.split()}
    return path[:-1] in whole and path[-1:] == (meant.binding.name,)


def may_mean_another(views: Views, use: Use, found: Found) -> bool:
    """Whether a use that does not suit what was found for it may still be sound."""
    with suppress(Unreadable):
        return _has_another_meaning(views, use, found)
    return True


def _has_another_meaning(views: Views, use: Use, found: Found) -> bool:
    resolver, outline = views.checked.resolver, views.result.outline
    known = resolver.behind(found).symbols
    for other in _outlines(views.checked, outline, use.name):
        if any(_may_add_constructor(other, it) for it in known):
            return True
        for symbol in other.symbols(use.name, other.root):
            is_rival = symbol not in known and _may_be_seen(symbol, use, is_overload=bool(known))
            if is_rival and not (use.call and Call(resolver, outline, use, Found((symbol,))).mismatch()):
                return True
    if use.qualifier:
        return False
    is_plain_word = use.name.islower() and not is_distinctive(use.name)
    if is_plain_word and any(map(outline.rules.receivers.first, use.chain)):
        return True
    return not known and _is_used_undeclared(views.changer, outline, use)


def _outlines(view: View, user: Outline, name: bytes) -> Iterator[Outline]:
    """The files that mention the name, less those that can neither declare nor extend it."""
    project, rules = view.resolver.project, user.rules
    declaring = project.declaring(name, rules.family)
    for path in project.mentioning(name, rules.family):
        if path in declaring or (rules.constructor and b"extension " + name in project.text(path)):
            yield project.outline(path)


def _may_add_constructor(outline: Outline, symbol: Symbol) -> bool:
    """Whether the file has an extension of the class with a constructor in it."""
    rules = outline.rules
    if symbol.kind is not SymbolKind.CLASS or not rules.constructor:
        return False
    return any(
        symbol.name in (owner.text or b"") and rules.constructor in (node.text or b"")
        for node in outline.root.named_children
        if (owner := rules.owners.first(node))
    )


def _may_be_seen(symbol: Symbol, use: Use, is_overload: bool) -> bool:
    """Whether the use could reach the declaration by a way that is not followed."""
    outline, rules = symbol.outline, symbol.outline.rules
    if symbol.scope and symbol.scope.type in rules.scopes:
        return False
    is_extension = any(map(rules.extensions.first, outline.chain(symbol.node)))
    if symbol.scope == outline.root and not use.qualifier:
        return is_overload or rules.shares is Extent.FILE
    return is_extension or (bool(symbol.scope) and not use.qualifier)


def _is_used_undeclared(changer: View, user: Outline, use: Use) -> bool:
    """Whether the side that removed the declaration still uses the name, which then comes from elsewhere."""
    resolver = changer.resolver
    for path in resolver.project.mentioning(use.name, user.rules.family):
        outline = resolver.project.outline(path)
        for other in outline.uses(use.name, 0, len(outline.text)):
            if not other.qualifier and not resolver.lookup(outline, other.chain, use.name).targets:
                return True
    return False
