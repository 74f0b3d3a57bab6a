"""Whether an expression that is copied from the changing side means the same in its new place."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from recuse.checks.interfaces.lookup import Found
from recuse.resolve.repairs.imports import copied, home_of
from recuse.resolve.repairs.site import Site
from recuse.syntax.node_paths import parts
from recuse.syntax.symbols.outline import ImportedName, Outline, Symbol, Use, name_of


class Borrowed(NamedTuple):
    outline: Outline  # of the changing side
    node: Node
    label: bytes = b""  # what goes before it where it must be passed by name, as `level=`


def with_imports_for(site: Site, borrowed: list[tuple[int, Borrowed]]) -> Outline:
    """The finding's file, with the imports that the expressions need at these offsets."""
    original = outline = site.result.outline
    changer, added = site.parents[site.side.other], set()
    for offset, (source, node, _) in borrowed:
        place = original.chain(original.document.node_at(offset) or original.root)
        for use in (it for it in _uses(source, node) if not it.qualifier and it.name not in added):
            items = [
                it
                for it in changer.lookup(source, use.chain, use.name).targets
                if isinstance(it, ImportedName)
            ]
            if items and not site.result.resolver.lookup(original, place, use.name).targets:
                outline = copied(site.result.resolver, outline, changer, items[0]) or outline
                added.add(use.name)
    return outline


def means_the_same(site: Site, borrowed: Borrowed, outline: Outline, node: Node) -> bool:
    """Whether each name in the node is in scope, and is what it was to the changing side or a local like it."""
    changer, resolver, rules = site.parents[site.side.other], site.result.resolver, outline.rules
    for old, new in zip(
        _uses(*borrowed[:2]), _uses(outline, parts(node)[-1] if borrowed.label else node), strict=True
    ):
        if old.name in rules.this.split():
            there, here = (
                changer.holders(borrowed.outline, old.chain[0]),
                resolver.holders(outline, new.chain[0]),
            )
            is_same = bool(here.targets) and list(map(str, there.symbols)) == list(map(str, here.symbols))
        elif (meant := changer.meaning(borrowed.outline, old)) and meant.targets:
            is_same = _are_alike(meant, resolver.meaning(outline, new) or Found(), new)
        else:  # the language's own, or a member of something from outside the repository
            is_same = bool(old.qualifier or (meant and meant.sure))
        if not is_same:
            return False
    return True


def _are_alike(there: Found, here: Found, use: Use) -> bool:
    if not here.targets:
        return False
    old, new = there.targets[0], here.targets[0]
    if isinstance(old, ImportedName) and isinstance(new, ImportedName):
        return old.binding.path[-1:] == new.binding.path[-1:] and _module(old) == _module(new)
    if isinstance(old, Symbol) and isinstance(new, Symbol) and _is_local(old) and _is_local(new):
        types = {it.type.text for it in (old, new) if it.type}
        return len(types) < 2 and new.nodes[0].start_byte < use.chain[0].start_byte
    return isinstance(new, ImportedName) or home_of(there) == home_of(here)


def _module(item: ImportedName) -> str:
    """The last part of its module's name, which is the same from any folder."""
    return (item.binding.module or "").replace("/", ".").rpartition(".")[2]


def _is_local(symbol: Symbol) -> bool:
    return symbol.scope is not None and symbol.scope.type in symbol.outline.rules.scopes


def _uses(outline: Outline, node: Node) -> Iterator[Use]:
    if outline.rules.is_name(node):
        yield from outline.uses(name_of(node), *node.byte_range)
    for child in node.named_children:
        yield from _uses(outline, child)
