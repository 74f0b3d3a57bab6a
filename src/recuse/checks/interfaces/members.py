"""What a scope, a module or a class holds under one name."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from os import fsdecode
from posixpath import dirname
from typing import TYPE_CHECKING

from tree_sitter import Node

from recuse.checks.interfaces.lookup import UNKNOWN, Found, Target, nearest, union
from recuse.syntax.languages import FAMILIES
from recuse.syntax.symbols.imports import EVERYTHING
from recuse.syntax.symbols.modules import Extent, Module
from recuse.syntax.symbols.names import Import, Symbol
from recuse.syntax.symbols.outline import Outline
from recuse.syntax.symbols.scope_rules import Kind
from recuse.syntax.symbols.signatures import is_function

if TYPE_CHECKING:
    from recuse.checks.interfaces.resolver import Resolver


def in_scope(resolver: Resolver, outline: Outline, scope: Node, name: bytes) -> Found:
    """What the scope declares or imports, as the code in it sees that."""
    family = outline.dialect.family
    this_file = Module(family, Extent.FILE, outline.path)
    targets: list[Target] = [symbol for symbol in outline.symbols(name, scope) if symbol.scope == scope]
    for item in outline.imports_of(name, scope, exported=False):
        module = item.binding.module
        if not module or resolver.locate(outline.path, module) != this_file:  # else a submodule
            targets.append(item)
    if targets:
        return Found(tuple(targets))
    found = _through(resolver, outline.imports_of(EVERYTHING, scope, exported=False), name)
    if scope != outline.root or found.targets:
        return found
    implied = outline.dialect.implied_module(resolver.project, outline.path, fsdecode(name))
    return Found((implied,)) if implied else Found(sure=found.sure and not outline.is_dynamic)


def _through(resolver: Resolver, wildcards: list[Import], name: bytes) -> Found:
    """A module from elsewhere could hold any name. A namespace from elsewhere seldom holds one of ours."""
    founds = []
    for item in wildcards:
        holders = resolver.as_holders(resolver.follow(item))
        founds += [resolver.member(holder, name) for holder in holders.targets]
        if not holders.targets and item.outline.dialect.shares is not Extent.NAMESPACE:
            founds.append(UNKNOWN)
    found = union(founds)
    return Found(found.targets) if found.targets else found


def in_module(resolver: Resolver, module: Module, name: bytes) -> Found:
    project, (family, extent, where) = resolver.project, module
    if extent is Extent.FILE:
        return _exported(resolver, project.outline(where), name)
    if submodule := FAMILIES[family].folder_module(project, where, fsdecode(name)):
        return Found((submodule,))

    def declared(path: str) -> Iterator[Symbol]:
        if extent is not Extent.NAMESPACE or where in project.namespaces_of(path):
            outline = project.outline(path)
            symbols = outline.symbols(name, outline.root)
            yield from (
                symbol for symbol in symbols if symbol.scope == outline.root and not symbol.is_private
            )

    symbols = _search(resolver, name, family, where if extent is Extent.FOLDER else None, declared)
    namespace = f"{where}.{fsdecode(name)}".lstrip(".")
    if not symbols and extent is not Extent.FOLDER and namespace in project.namespaces(family):
        return Found((module._replace(name=namespace) if extent is Extent.NAMESPACE else module,))
    return Found(tuple(symbols))


def _exported(resolver: Resolver, outline: Outline, name: bytes) -> Found:
    root = outline.root
    found = in_scope(resolver, outline, root, name)
    targets = [target for target in found.targets if isinstance(target, Module) or not target.is_private]
    targets += [symbol for symbol in outline.symbols(name, root) if symbol.kind is Kind.EXPORT]
    targets += outline.imports_of(name, root, exported=True)
    if targets:
        return Found(tuple(targets))
    wildcards = outline.imports_of(EVERYTHING, root, exported=True)
    return nearest([_through(resolver, wildcards, name), Found(sure=found.sure and not outline.is_dynamic)])


def in_class(resolver: Resolver, symbol: Symbol, name: bytes, called: bool) -> Found:
    outline, dialect, body = symbol.outline, symbol.outline.dialect, symbol.body
    if name in dialect.constructor.split():
        name = dialect.constructor.split()[0]
    own = [it for it in outline.symbols(name, body) if it.scope == body or it.kind is Kind.ENUMERATOR]
    if dialect.scattered and (dialect.overloads or not own):
        own += _declared_elsewhere(resolver, symbol, name)
    if dialect.methods_apart and called:
        own = [it for it in own if it.kind is Kind.CLASS or is_function(it)]
    if own and not dialect.overloads:
        return Found(tuple(own))
    bases = resolver.bases(symbol)
    inherited = [resolver.member(base, name, called) for base in bases.targets]
    imported = Found(tuple(outline.imports_of(name, body, exported=False)))
    wildcards = _through(resolver, outline.imports_of(EVERYTHING, body, exported=False), name)
    found = union([Found(tuple(own)), *inherited, *([] if own else [imported, wildcards])], bases.sure)
    if found.targets:  # which an unknown base cannot take away, though it can add overloads
        return Found(found.targets, found.sure or not dialect.overloads)
    namesakes = resolver.project.declaring(name, dialect.family) if called and dialect.extension else ()
    extended = any(dialect.extension in resolver.project.text(path) for path in namesakes)
    dynamic = dialect.says(dialect.dynamic_class, body.text or b"") or body.has_error
    return Found(sure=found.sure and not extended and not dynamic)


def _declared_elsewhere(resolver: Resolver, symbol: Symbol, name: bytes) -> list[Symbol]:
    """Members outside the body of the class, or in another part of it."""
    project, family = resolver.project, symbol.outline.dialect.family
    shares = symbol.outline.dialect.shares

    def identity(owner: Symbol) -> tuple[object, ...]:
        path = owner.outline.path
        return owner.name, path if shares is Extent.FILE else project.namespaces_of(path)

    def declared(path: str) -> Iterator[Symbol]:
        if symbol.name and symbol.name in project.text(path):
            outline = project.outline(path)
            for member in outline.symbols(name, outline.root):
                if identity(symbol) in map(identity, resolver.owners(member).symbols):
                    yield member

    folder = dirname(symbol.outline.path) if shares is Extent.FOLDER else None
    return _search(resolver, name, family, folder, declared)


def _search(
    resolver: Resolver,
    name: bytes,
    family: str,
    folder: str | None,
    declared: Callable[[str], Iterable[Symbol]],
) -> list[Symbol]:
    symbols = [it for path in resolver.project.declaring(name, family, folder) for it in declared(path)]
    if resolver.thorough and not symbols:
        symbols = [it for path in resolver.project.mentioning(name, family, folder) for it in declared(path)]
    return symbols
