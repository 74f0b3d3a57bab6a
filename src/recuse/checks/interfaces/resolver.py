"""What a name means in one tree: through scopes, imports, modules, types and inheritance."""

import re
from collections.abc import Callable, Hashable, Iterator
from functools import cache

from tree_sitter import Node

from recuse.checks.interfaces.lookup import UNKNOWN, Found, Target, nearest, union
from recuse.checks.interfaces.members import in_class, in_module, in_scope
from recuse.checks.interfaces.project import Project
from recuse.syntax.node_paths import parts
from recuse.syntax.symbols.headers import is_distinctive
from recuse.syntax.symbols.modules import Extent, Module
from recuse.syntax.symbols.names import Chain, Import, Symbol, Use, is_name, name_of
from recuse.syntax.symbols.outline import Outline
from recuse.syntax.symbols.scope_rules import Kind
from recuse.syntax.symbols.signatures import is_function

_MOST_GUESSES = 4  # files
_DEEPEST = 40  # steps from a use to its declaration; each takes several of Python's frames
_NO_TYPE = (b"var", b"auto", b"None", b"null", b"nil", b"undefined")  # inferred, or not yet assigned
_AROUND_A_NAME = re.compile(rb"(?s)^[\w.]*\.|[<\[].*")


class Resolver:
    """A thorough one does not trust the headers to show every declaration, and so parses more."""

    def __init__(self, project: Project, thorough: bool = False) -> None:
        self.project = project
        self.thorough = thorough
        self._known: dict[Hashable, Found] = {}
        self._depth = 0
        self.locate = cache(project.locate)

    def meaning(self, outline: Outline, use: Use) -> Found | None:
        """None for a member of something that is not in the repository, or is missing itself."""
        if not use.qualifier:
            return self.lookup(outline, use.chain, use.name, bool(use.call))
        if use.is_key and any(map(is_function, self.definitions(outline, use.qualifier).symbols)):
            return None  # a keyword argument
        holders = self.holders(outline, use.qualifier)
        if use.is_key and any(self.constructors(symbol).targets for symbol in holders.symbols):
            return None
        if holders.targets:
            return union((self.member(it, use.name, bool(use.call)) for it in holders.targets), holders.sure)
        return None if holders.sure or use.is_key else self._guess(outline.dialect.family, use.name)

    def lookup(self, outline: Outline, chain: Chain, name: bytes, called: bool = False) -> Found:
        """A name without a qualifier."""
        return nearest(self._outwards(outline, chain, name, called))

    def member(self, holder: Target, name: bytes, called: bool = False) -> Found:
        if isinstance(holder, Module):
            return self._once((holder, name), lambda: in_module(self, holder, name))
        assert isinstance(holder, Symbol)
        return self._once((holder, name, called), lambda: in_class(self, holder, name, called))

    def follow(self, item: Import) -> Found:
        """What an import binds, which may be another import."""
        return self._once(item, lambda: self._follow(item))

    def behind(self, found: Found) -> Found:
        """What the targets stand for, behind all imports and aliases."""
        return union(map(self._behind, found.targets), found.sure)

    def definitions(self, outline: Outline, node: Node) -> Found:
        """The same for a name in the code, qualified or not."""
        while inner := outline.dialect.members.first(node) or outline.dialect.generics.first(node):
            node = inner
        if not is_name(node) and node.type != "string_content":  # a type in quotes
            return UNKNOWN
        found = self.meaning(outline, outline.use_at(outline.chain(node)))
        return self.behind(found) if found else Found()

    def holders(self, outline: Outline, node: Node) -> Found:
        """The classes and modules whose members an expression or a type has."""
        return self._once((outline, node), lambda: self._holders(outline, node))

    def as_holders(self, found: Found) -> Found:
        """The same for a meaning: a variable has the members of its type, and a function of its result."""
        founds = []
        for target in (found := self.behind(found)).targets:
            if not isinstance(target, Symbol) or target.kind is Kind.CLASS:
                founds.append(Found((target,)))
                continue
            clues = [node for node in (target.type, None if is_function(target) else target.value) if node]
            if telling := [node for node in clues if node.text not in _NO_TYPE]:
                founds.append(self.holders(target.outline, telling[0]))
            elif not (clues and target.value):
                founds.append(UNKNOWN)
        return union(founds, found.sure and bool(founds or not found.targets))

    def constructors(self, symbol: Symbol) -> Found:
        name = (symbol.outline.dialect.constructor.split() or [symbol.name])[0]
        found = self.member(symbol, name, called=True)
        return Found(tuple(it for it in found.symbols if it.kind is not Kind.CLASS), found.sure)

    def bases(self, symbol: Symbol) -> Found:
        """Doubtful if one of them is not in the repository."""
        dialect, founds = symbol.outline.dialect, []
        for node in dialect.bases.down(symbol.body):
            found = self.holders(symbol.outline, node)
            plain = _AROUND_A_NAME.sub(b"", node.text or b"") in dialect.plain_bases.split()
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

    def _outwards(self, outline: Outline, chain: Chain, name: bytes, called: bool) -> Iterator[Found]:
        dialect = outline.dialect
        for depth, scope in enumerate(list(outline.scopes(chain))[:-1]):
            if name == b"super" and scope.type == dialect.inline_module:
                yield Found((Module(dialect.family, Extent.FILE, outline.path),))
            if scope.type not in dialect.classes or (dialect.class_is_block and not depth):
                found = in_scope(self, outline, scope, name)
                yield Found(
                    tuple(it for it in found.targets if _is_in_force(it, chain[0], called)), found.sure
                )
            if scope.type in dialect.open_scopes:
                found = union(self.member(it, name, called) for it in self._this(outline, scope).symbols)
                is_type = name[:1].isupper() and not called  # which an unknown base seldom supplies
                yield Found(
                    tuple(it for it in found.targets if not self._constructs(it)), found.sure or is_type
                )
        yield in_scope(self, outline, outline.root, name)
        for module in self.project.surroundings(outline.path, dialect):
            yield self.member(module, name)

    def _constructs(self, target: Target) -> bool:
        if not isinstance(target, Symbol) or target.kind is not Kind.FUNCTION:
            return False
        return any(owner.name == target.name for owner in self.owners(target).symbols)

    def _guess(self, family: str, name: bytes) -> Found | None:
        """The members of that name in any class."""
        if not is_distinctive(name) or len(paths := self.project.declaring(name, family)) > _MOST_GUESSES:
            return None
        outlines = map(self.project.outline, paths)
        symbols = (symbol for outline in outlines for symbol in outline.symbols(name, outline.root))
        return Found(tuple(it for it in symbols if not it.scope or self.owners(it).targets), sure=False)

    def _follow(self, item: Import) -> Found:
        outline, path = item.outline, item.binding.path
        if item.binding.module is not None:
            module = self.locate(outline.path, item.binding.module)
            return self._descend(Found((module,) if module else ()), path)
        if not path:
            return UNKNOWN
        statement = outline.root.descendant_for_byte_range(item.start, item.start + 1) or outline.root
        return self._descend(self.lookup(outline, outline.chain(statement), path[0]), path[1:])

    def _descend(self, found: Found, path: tuple[bytes, ...]) -> Found:
        for name in path:
            holders = self.as_holders(found)
            if not holders.targets:
                return UNKNOWN if found.targets else found
            found = union((self.member(holder, name) for holder in holders.targets), holders.sure)
        return found

    def _behind(self, target: Target) -> Found:
        if isinstance(target, Import):
            return self._once((target, "behind"), lambda: self.behind(self.follow(target)))
        if isinstance(target, Symbol) and (alias := target.alias_of):
            found = self._once((target, "behind"), lambda: self.definitions(target.outline, alias))
            if found.targets:
                return found
        return Found((target,))

    def _this(self, outline: Outline, scope: Node) -> Found:
        """The class whose members the scope declares."""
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
        if node.text in (*dialect.this.split(), *dialect.super.split()):
            this = nearest(self._this(outline, scope) for scope in outline.scopes(outline.chain(node)))
            found = this if node.text in dialect.this.split() else union(map(self.bases, this.symbols))
            return found if found.targets else UNKNOWN
        if node.type == "namespace_name":
            first, *others = map(name_of, parts(node))
            return self.as_holders(self._descend(self.lookup(outline, [node], first), tuple(others)))
        return self.as_holders(self.definitions(outline, node))


def _is_in_force(target: Target, at: Node, called: bool) -> bool:
    """With static types, a local name starts after its declaration, and a parameter in the body."""
    if not isinstance(target, Symbol) or not target.scope or target.kind in (Kind.CLASS, Kind.FUNCTION):
        return True
    if called and target.outline.dialect.variables_apart:
        return False
    if not target.outline.dialect.typed:
        return True
    if target.kind is Kind.PARAMETER:
        return at.start_byte >= (target.scope.child_by_field_name("body") or target.scope).start_byte
    value = target.part("value", "right") if target.outline.dialect.exact_types else None  # `x := x`
    return all(node.end_byte <= at.start_byte for node in (target.nodes[0], target.type, value) if node)
