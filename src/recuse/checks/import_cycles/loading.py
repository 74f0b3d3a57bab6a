"""Load modules on paper, and find where one needs a name that another has not defined yet."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from recuse.checks.import_cycles.graph import Import, ImportGraph
from recuse.syntax.symbols.imports import EVERYTHING
from recuse.syntax.symbols.modules import Module
from recuse.syntax.symbols.outline import Outline, Use
from recuse.syntax.symbols.scope_rules import SymbolKind

_MEMBER = re.compile(rb"\.([\w$]+)")


class LoadError(NamedTuple):
    """The last import of the cycle needs the name from the file of the first, which is still loading."""

    cycle: list[Import]
    name: bytes


def load(graph: ImportGraph, entry: Module) -> LoadError | None:
    """The first error if a program starts by loading the module."""
    started: set[Module] = set()
    for top in (*graph.packages_of(entry.name), entry):
        route: list[Import] = []
        stack = {top: iter(graph.of_module(top).values())} if top not in started else {}
        started.add(top)
        while stack:
            if not (item := next(stack[next(reversed(stack))], None)):
                stack.popitem()
                del route[-1:]
            elif item.target not in started:
                started.add(item.target)
                route.append(item)
                stack[item.target] = iter(graph.of_module(item.target).values())
            elif item.target in stack:
                cycle = [*route[list(stack).index(item.target) :], item]
                if error := error_of(graph, cycle):
                    return error
    return None


def error_of(graph: ImportGraph, cycle: list[Import]) -> LoadError | None:
    """The error if the cycle is entered at its first import."""
    name = next((it for it in _needed(graph, cycle[-1]) if _is_defined_after(graph, cycle[0], it)), None)
    return LoadError(cycle, name) if name and all(is_followed(graph, item) for item in cycle) else None


def is_followed(graph: ImportGraph, item: Import) -> bool:
    """Whether the import is code, and not text in a string or a comment, and outlasts compiling."""
    outline, erased = graph.project.outline(item.path), graph.loading.erased
    if not any(each.start == item.start for each in outline.imports):
        return False
    if not erased or any(not each.name or each.exported for each in item.bindings):
        return True
    uses = [use for each in item.bindings for use in _uses(outline, each.name)]
    return not uses or any(erased.isdisjoint(node.type for node in use.chain) for use in uses)


def _uses(outline: Outline, name: bytes) -> list[Use]:
    return [use for use in outline.uses(name, 0, len(outline.text)) if not use.qualifier]


def _needed(graph: ImportGraph, item: Import) -> Iterator[bytes]:
    """The names that the file needs of the target while it is itself loading."""
    outline, loading = graph.project.outline(item.path), graph.loading
    later = graph.rules.scopes | loading.deferred | loading.erased
    for binding in item.bindings:
        if binding.path and re.match(loading.copying, item.line):
            yield binding.path[0]
        elif not binding.exported:
            for use in _uses(outline, binding.name):
                if later.isdisjoint(node.type for node in use.chain):
                    member = _MEMBER.match(outline.text, use.chain[0].end_byte)
                    yield from binding.path[:1] or (member.groups() if member else ())


def _is_defined_after(graph: ImportGraph, item: Import, name: bytes) -> bool:
    """Whether the file offers the name, but only once it is past this import."""
    outline = graph.project.outline(item.path)
    is_hoisted = re.match(graph.loading.hoisted, item.line)
    reached = 0 if is_hoisted else item.start
    exports = [it.binding for it in outline.imports_of(name, outline.root, exported=True)]
    own = [it.path[0] for it in exports if not it.module]  # as in `export {own as name}`
    symbols = [
        symbol
        for each in own or [name]
        for symbol in outline.symbols(each, outline.root)
        if symbol.kind is SymbolKind.EXPORT
        or (symbol.scope == outline.root and (own or not symbol.is_private))
    ]
    if outline.is_dynamic or (is_hoisted and any(it.kind is SymbolKind.FUNCTION for it in symbols)):
        return False
    imports = [it for it in outline.imports_of(name, outline.root, exported=False) if not it.is_private]
    starts = [it.node.start_byte for it in symbols] + [it.start for it in imports]
    stars = [it.start for it in outline.imports_of(EVERYTHING, outline.root, exported=False)]
    return bool(starts) and min(starts + stars) >= reached
