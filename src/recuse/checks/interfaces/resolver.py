"""What a name means in one tree: through scopes, imports, modules, types and inheritance."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from os import fsdecode
from posixpath import dirname
from typing import NamedTuple

from tree_sitter import Node

from recuse.checks.interfaces.modules import LAYOUTS, Extent, Module, surroundings
from recuse.checks.interfaces.project import Project
from recuse.syntax.symbols.dialect import Kind
from recuse.syntax.symbols.imports import EVERYTHING
from recuse.syntax.symbols.outline import Import, Outline, Symbol, Use, is_name, name_of
from recuse.syntax.symbols.routes import parts
from recuse.syntax.symbols.signatures import is_function

Target = Symbol | Import | Module

DISTINCTIVE = re.compile(rb"[a-z0-9][A-Z]|[^_]_[^_]")  # of several words, so unlikely to be a library's too
_MOST_GUESSES = 4  # files
_DEEPEST = 40  # steps from a use to its declaration; each takes several of Python's frames


class Found(NamedTuple):
    """With no targets, `sure` tells a name that is not in the repository from one that we cannot follow."""

    targets: tuple[Target, ...] = ()
    sure: bool = True

    @property
    def symbols(self) -> list[Symbol]:
        return [target for target in self.targets if isinstance(target, Symbol)]


UNKNOWN = Found(sure=False)


def union(founds: Iterable[Found], sure: bool = True) -> Found:
    founds = list(founds)
    targets = dict.fromkeys(target for found in founds for target in found.targets)
    return Found(tuple(targets), sure and all(found.sure for found in founds))


def nearest(founds: Iterable[Found]) -> Found:
    """The first with targets. With none, the doubt of all."""
    sure = True
    for found in founds:
        if found.targets:
            return found
        sure &= found.sure
    return Found(sure=sure)


class Resolver:
    """A thorough one does not trust the headers to show every declaration, and so parses more."""

    def __init__(self, project: Project, thorough: bool = False) -> None:
        self.project = project
        self._thorough = thorough
        self._known: dict[Hashable, Found] = {}
        self._depth = 0

    def meaning(self, outline: Outline, use: Use) -> Found | None:
        """None for a member of something that is not in the repository, or is missing itself."""
        if not use.qualifier:
            return self.lookup(outline, use.chain, use.name, bool(use.call))
        holders = self.holders(outline, use.qualifier)
        if use.is_key and any(self.constructors(symbol).targets for symbol in holders.symbols):
            return None
        if use.is_key and any(map(is_function, self.definitions(outline, use.qualifier).symbols)):
            return None
        if holders.targets:
            return union((self.member(it, use.name, bool(use.call)) for it in holders.targets), holders.sure)
        return None if holders.sure or use.is_key else self._guess(outline.dialect.family, use.name)

    def lookup(self, outline: Outline, chain: list[Node], name: bytes, called: bool = False) -> Found:
        """A name without a qualifier."""

        def candidates() -> Iterator[Found]:
            dialect = outline.dialect
            for depth, scope in enumerate(outline.scopes(chain)):
                if scope == outline.root:
                    break
                if name == b"super" and scope.type == "mod_item":
                    yield Found((Module(dialect.family, Extent.FILE, outline.path),))
                if scope.type not in dialect.classes or not (
                    depth or dialect.open_scopes or dialect.methods_apart
                ):
                    found = self._in_scope(outline, scope, name, called)
                    yield Found(tuple(it for it in found.targets if _is_in_force(it, chain[0])), found.sure)
                if scope.type in dialect.open_scopes:
                    classes = self._this(outline, scope).symbols
                    found = union(self.member(it, name, called) for it in classes)
                    found = found._replace(
                        targets=tuple(it for it in found.targets if not self._constructs(it))
                    )
                    yield found if called or not name[:1].isupper() else Found(found.targets)  # else a type
            yield self._in_scope(outline, outline.root, name)
            for module in surroundings(self.project, outline.path, dialect.family):
                yield self.member(module, name)

        return nearest(candidates())

    def member(self, holder: Target, name: bytes, called: bool = False) -> Found:
        if isinstance(holder, Module):
            return self._once((holder, name), lambda: self._in_module(holder, name))
        assert isinstance(holder, Symbol)
        return self._once((holder, name, called), lambda: self._in_class(holder, name, called))

    def constructors(self, symbol: Symbol) -> Found:
        name = (symbol.outline.dialect.constructor.split() or [symbol.name])[0]
        found = self.member(symbol, name, True)
        return Found(tuple(it for it in found.symbols if it.kind is not Kind.CLASS), found.sure)

    def locate(self, path: str, module: str) -> Module | None:
        """The module that an import in the file names."""
        dialect = self.project.sources.dialect(path)
        return LAYOUTS[dialect.family].imported(self.project, path, module) if dialect else None

    def follow(self, item: Import) -> Found:
        """What an import binds, which may be another import."""
        return self._once(item, lambda: self._follow(item))

    def definitions(self, outline: Outline, node: Node) -> Found:
        """What a name, qualified or not, stands for behind all imports and aliases."""
        while inner := outline.dialect.members.first(node) or outline.dialect.generics.first(node):
            node = inner
        if not is_name(node) and node.type != "string_content":
            return UNKNOWN
        found = self.meaning(outline, outline.use_at(outline.chain(node)))
        return self.behind(found) if found else Found()

    def behind(self, found: Found) -> Found:
        return union(map(self._behind, found.targets), found.sure)

    def holders(self, outline: Outline, node: Node) -> Found:
        """The classes and modules whose members an expression or a type has."""
        return self._once((outline, node), lambda: self._holders(outline, node))

    def bases(self, symbol: Symbol) -> Found:
        """Doubtful if one of them is not in the repository."""
        outline, founds = symbol.outline, []
        for node in outline.dialect.bases.down(symbol.body or symbol.node):
            found = self.holders(outline, node)
            plain = (
                re.sub(rb"(?s)^[\w.]*\.|[<\[].*", b"", node.text or b"")
                in outline.dialect.plain_bases.split()
            )
            founds.append(Found(tuple(found.symbols), found.sure and (plain or bool(found.symbols))))
        return union(founds)

    def lineage(self, symbol: Symbol) -> Found:
        """The class, and then all that it inherits from."""
        classes, sure = [symbol], True
        for known in classes:
            bases = self.bases(known)
            classes += [base for base in bases.symbols if base not in classes]
            sure &= bases.sure
        return Found(tuple(classes), sure)

    def owners(self, symbol: Symbol) -> Found:
        """The classes of which it is a member."""
        outline = symbol.outline
        scope = symbol.scope if symbol.kind is not Kind.ENUMERATOR else outline.chain(symbol.node)[2]
        if symbol.kind is Kind.FUNCTION and not scope:
            return self._this(outline, symbol.node)
        return self._this(outline, scope) if scope and scope.type in outline.dialect.classes else Found()

    def _constructs(self, target: Target) -> bool:
        if not isinstance(target, Symbol) or target.kind is not Kind.FUNCTION:
            return False
        return any(owner.name == target.name for owner in self.owners(target).symbols)

    def _once(self, key: Hashable, compute: Callable[[], Found]) -> Found:
        """What depends on itself finds nothing there."""
        if key not in self._known:
            if self._depth > _DEEPEST:
                return UNKNOWN
            self._known[key] = Found()
            self._depth += 1
            try:
                found = compute()
            finally:
                del self._known[key]
                self._depth -= 1
            self._known[key] = found
        return self._known[key]

    def _in_scope(self, outline: Outline, scope: Node, name: bytes, called: bool = False) -> Found:
        """What the scope declares or imports."""
        symbols = [
            symbol
            for symbol in outline.symbols(name, scope)
            if symbol.scope == scope
            and not (called and outline.dialect.overloads and not is_function(symbol))
        ]
        imports = [item for item in outline.imports_of(name, scope) if not item.binding.exported]
        if symbols or imports:
            return Found((*symbols, *imports))
        wildcards = [item for item in outline.imports_of(EVERYTHING, scope) if not item.binding.exported]
        found = self._through(wildcards, name)
        if scope != outline.root or found.targets:
            return found
        module = LAYOUTS[outline.dialect.family].implied(self.project, outline.path, fsdecode(name))
        dynamic = outline.dialect.says(outline.dialect.dynamic_module, outline.text)
        return Found((module,)) if module else Found(sure=found.sure and not dynamic)

    def _through(self, wildcards: list[Import], name: bytes) -> Found:
        founds = []
        for item in wildcards:
            holders = self._as_holders(self.follow(item))
            founds += [self.member(holder, name) for holder in holders.targets]
            if not holders.targets and LAYOUTS[item.outline.dialect.family].shares is not Extent.NAMESPACE:
                founds.append(UNKNOWN)
        found = union(founds)
        return Found(found.targets) if found.targets else found

    def _in_module(self, module: Module, name: bytes) -> Found:
        family, extent, where = module
        if extent is Extent.FILE:
            return self._exported(self.project.outline(where), name)
        if inner := LAYOUTS[family].implied(self.project, f"{where}/__init__.py", fsdecode(name)):
            return Found((inner,))

        def declared(path: str) -> Iterator[Symbol]:
            if extent is not Extent.NAMESPACE or where in self.project.declared_in(path):
                outline = self.project.outline(path)
                for symbol in outline.symbols(name, outline.root):
                    if symbol.scope == outline.root and not symbol.is_private:
                        yield symbol

        symbols = self._search(name, family, where if extent is Extent.FOLDER else None, declared)
        namespace = f"{where}.{fsdecode(name)}".lstrip(".")
        if not symbols and extent is not Extent.FOLDER and namespace in self.project.namespaces(family):
            return Found((module._replace(name=namespace) if extent is Extent.NAMESPACE else module,))
        return Found(symbols)

    def _exported(self, outline: Outline, name: bytes) -> Found:
        root = outline.root
        found = self._in_scope(outline, root, name)
        targets = [it for it in found.targets if isinstance(it, Module) or not it.is_private]
        targets += [symbol for symbol in outline.symbols(name, root) if symbol.kind is Kind.EXPORT]
        targets += [item for item in outline.imports_of(name, root) if item.binding.exported]
        if targets:
            return Found(tuple(targets))
        wildcards = [item for item in outline.imports_of(EVERYTHING, root) if item.binding.exported]
        dynamic = outline.dialect.says(outline.dialect.dynamic_module, outline.text)
        return nearest([self._through(wildcards, name), Found(sure=found.sure and not dynamic)])

    def _search(
        self, name: bytes, family: str, folder: str | None, declared: Callable[[str], Iterable[Symbol]]
    ) -> tuple[Symbol, ...]:
        symbols = [it for path in self.project.declaring(name, family, folder) for it in declared(path)]
        if self._thorough and not symbols:
            symbols = [it for path in self.project.mentioning(name, family, folder) for it in declared(path)]
        return tuple(symbols)

    def _in_class(self, symbol: Symbol, name: bytes, called: bool) -> Found:
        outline, dialect = symbol.outline, symbol.outline.dialect
        body = symbol.body or symbol.node
        if name in dialect.constructor.split():
            name = dialect.constructor.split()[0]
        own = [it for it in outline.symbols(name, body) if it.scope == body or it.kind is Kind.ENUMERATOR]
        if dialect.scattered and (dialect.overloads or not own):
            own += self._added_to(symbol, name)
        if dialect.methods_apart and called:
            own = [it for it in own if it.kind is Kind.CLASS or is_function(it)]
        if body.type == "mod_item" and not own:
            return self._in_scope(outline, body, name)
        if own and not dialect.overloads:
            return Found(tuple(own))
        bases = self.bases(symbol)
        inherited = [self.member(base, name, called) for base in bases.targets]
        found = union([Found(tuple(own)), *inherited], bases.sure)
        if found.targets:
            return Found(found.targets, found.sure or not dialect.overloads)
        others = self.project.declaring(name, dialect.family) if called and dialect.extension else ()
        extended = any(dialect.extension in self.project.text(path) for path in others)
        dynamic = dialect.says(dialect.dynamic_class, body.text or b"") or body.has_error
        return Found(sure=found.sure and not extended and not dynamic)

    def _added_to(self, symbol: Symbol, name: bytes) -> tuple[Symbol, ...]:
        """Members that are declared outside the body of the class, or in another part of it."""

        def declared(path: str) -> Iterator[Symbol]:
            if symbol.name and symbol.name in self.project.text(path):
                outline = self.project.outline(path)
                for member in outline.symbols(name, outline.root):
                    if any(self._same_class(owner, symbol) for owner in self.owners(member).symbols):
                        yield member

        family = symbol.outline.dialect.family
        folder = dirname(symbol.outline.path) if LAYOUTS[family].shares is Extent.FOLDER else None
        return self._search(name, family, folder, declared)

    def _same_class(self, one: Symbol, other: Symbol) -> bool:
        """Parts of one class have the same names around them, in one module."""

        def identity(symbol: Symbol) -> tuple[object, ...]:
            outline = symbol.outline
            own_file = LAYOUTS[outline.dialect.family].shares is Extent.FILE
            return symbol.name, outline.path if own_file else self.project.declared_in(outline.path)

        return identity(one) == identity(other)

    def _guess(self, family: str, name: bytes) -> Found | None:
        """The members of that name in any class."""
        if not DISTINCTIVE.search(name) or len(paths := self.project.declaring(name, family)) > _MOST_GUESSES:
            return None
        outlines = map(self.project.outline, paths)
        symbols = (symbol for outline in outlines for symbol in outline.symbols(name, outline.root))
        return Found(tuple(it for it in symbols if not it.scope or self.owners(it).targets), sure=False)

    def _follow(self, item: Import) -> Found:
        outline, path = item.outline, item.binding.path
        if item.binding.module is not None:
            module = self.locate(outline.path, item.binding.module)
            found = Found((module,) if module else ())
        elif path:
            statement = outline.root.descendant_for_byte_range(item.start, item.start + 1) or outline.root
            found, path = self.lookup(outline, outline.chain(statement), path[0]), path[1:]
        else:
            return UNKNOWN
        for name in path:
            holders = self._as_holders(found)
            if not holders.targets:
                return UNKNOWN if found.targets else found
            found = union((self.member(holder, name) for holder in holders.targets), holders.sure)
        return found

    def _behind(self, target: Target) -> Found:
        if isinstance(target, Import):
            return self._once((target, "behind"), lambda: self.behind(self.follow(target)))
        if isinstance(target, Symbol) and target.kind in (Kind.VARIABLE, Kind.EXPORT) and not target.type:
            outline, value = target.outline, target.value
            if value and (is_name(value) or outline.dialect.members.first(value)) and not is_function(target):
                found = self._once((target, "behind"), lambda: self.definitions(outline, value))
                if found.targets and not outline.dialect.callees.first(value):
                    return found
        return Found((target,))

    def _this(self, outline: Outline, scope: Node) -> Found:
        if owner := outline.dialect.owners.first(scope):
            found = self.holders(outline, owner)
            return found if found.targets else UNKNOWN
        return Found((outline.class_at(scope),) if scope.type in outline.dialect.classes else ())

    def _holders(self, outline: Outline, node: Node) -> Found:
        dialect = outline.dialect
        if inner := dialect.stands_for.first(node):
            return self.holders(outline, inner)
        if node.type in dialect.classes:
            return Found((outline.class_at(node),))
        word = node.text if node.end_byte - node.start_byte < 8 else None
        if word in dialect.this.split() or word in dialect.super.split():
            this = nearest(self._this(outline, scope) for scope in outline.scopes(outline.chain(node)))
            found = this if word in dialect.this.split() else union(map(self.bases, this.symbols))
            return found if found.targets else UNKNOWN
        if node.type == "namespace_name":
            first, *others = map(name_of, parts(node))
            found = self.behind(self.lookup(outline, [node], first))
            for name in others:
                found = union(self.member(holder, name) for holder in self._as_holders(found).targets)
            return self._as_holders(found)
        return self._as_holders(self.definitions(outline, node))

    def _as_holders(self, found: Found) -> Found:
        founds = []
        for target in (found := self.behind(found)).targets:
            if not isinstance(target, Symbol) or target.kind is Kind.CLASS:
                founds.append(Found((target,)))
                continue
            nodes = [target.type, None if is_function(target) else target.value]
            nodes = [node for node in nodes if node and not _says_nothing(node)]
            if nodes and nodes[0]:
                founds.append(self.holders(target.outline, nodes[0]))
            elif not (target.value and _says_nothing(target.value)):
                founds.append(UNKNOWN)
        return union(founds, found.sure and bool(founds or not found.targets))


def _says_nothing(node: Node) -> bool:
    """A type that is inferred, or the value that stands for none."""
    return node.end_byte - node.start_byte < 5 and node.text in (b"var", b"auto", b"None", b"null", b"nil")


def _is_in_force(target: Target, at: Node) -> bool:
    """With static types, a local name starts after its type and value, and a parameter in the body."""
    if not isinstance(target, Symbol) or not target.outline.dialect.typed or not target.scope:
        return True
    if target.kind is Kind.PARAMETER:
        start = target.scope.child_by_field_name("body") or target.scope
        return at.start_byte >= start.start_byte
    own = (target.nodes[0], target.type, target.part("value", "right"))
    return target.kind in (Kind.CLASS, Kind.FUNCTION) or all(it.end_byte <= at.start_byte for it in own if it)
