"""Whether the arguments of a call suit a function."""

import re
from typing import NamedTuple

from recuse.checks.interfaces.lookup import Found
from recuse.checks.interfaces.resolver import Resolver
from recuse.syntax.node_paths import field, parts
from recuse.syntax.symbols.names import Symbol, Use
from recuse.syntax.symbols.outline import Outline
from recuse.syntax.symbols.scope_rules import Kind, ScopeRules
from recuse.syntax.symbols.signatures import Signature, arguments_of, signature_of

_TRANSPARENT_DECORATORS = (
    *(b"staticmethod", b"classmethod", b"abstractmethod", b"overload", b"override", b"final"),
    *(b"cache", b"lru_cache", b"contextmanager", b"asynccontextmanager"),
)


class Misfit(NamedTuple):
    kind: str
    what: str  # ends the sentence "The call ..."
    sure: bool = True
    names: tuple[bytes, ...] = ()  # of the parameters at fault


class Callee(NamedTuple):
    symbol: Symbol
    signature: Signature


class Call:
    """A call, and the functions that it may reach in one tree."""

    def __init__(self, resolver: Resolver, outline: Outline, use: Use, found: Found) -> None:
        self._dialect = outline.dialect
        self._arguments = arguments_of(use.call[0])
        self._assigned = _assigned(outline.dialect, use)
        found = resolver.behind(found)
        through = resolver.definitions(outline, use.qualifier).symbols if use.qualifier else []
        on_class = any(it.kind is Kind.CLASS for it in through)
        self.sure = found.sure
        self.callees: list[Callee] = []
        for symbol in found.symbols:
            is_class = symbol.kind is Kind.CLASS
            for function in resolver.constructors(symbol).symbols if is_class else [symbol]:
                signature = signature_of(function, bound=is_class or not on_class)
                if not signature:  # a variable can hold any function
                    self.callees = []
                    return
                self.callees.append(Callee(function, signature))
                self.sure &= not _may_be_wrapped(function)

    def misfit(self) -> Misfit | None:
        """None if any overload takes the call."""
        misfits = [self._against(signature, symbol.outline.dialect) for symbol, signature in self.callees]
        return misfits[0] if misfits and all(misfits) else None

    def shift(self, before: "Call") -> Misfit | None:
        """The call fits then and now, but an argument no longer goes where it did."""
        old, new = (call._only_signature() for call in (before, self))
        if not old or not new:
            return None
        old_names, new_names = ({parameter.name for parameter in it.parameters} for it in (old, new))
        retyped = None
        for argument, was, now in zip(
            self._arguments.positional, old.positional, new.positional, strict=False
        ):
            moved = was.name != now.name and (was.name in new_names or now.name in old_names)
            is_meant = re.search(rb"(?:^|[._])%b$" % re.escape(now.name), argument.text or b"")
            if moved and {was.name, now.name}.isdisjoint((b"", b"_")) and not is_meant:
                return Misfit(
                    "order",
                    f"passes its `{_text(was.name)}` where `{_text(now.name)}` now is",
                    names=(was.name, now.name),
                )
            if self._dialect.exact_types and argument.text != b"nil" and was.plain_type != now.plain_type:
                retyped = Misfit(
                    "type", f"passes {_text(was.type)} where {_text(now.type)} now is", sure=False
                )
        return retyped

    def _only_signature(self) -> Signature | None:
        """The last of those that take the call, if they differ as a prototype does from its definition."""
        fitting = [it for symbol, it in self.callees if not self._against(it, symbol.outline.dialect)]
        shapes = {tuple(parameter.type for parameter in it.parameters) for it in fitting}
        return max(fitting, key=lambda it: [p.name for p in it.parameters]) if len(shapes) == 1 else None

    def _against(self, signature: Signature, dialect: ScopeRules) -> Misfit | None:
        positional, keywords, spread = self._arguments
        given = len(positional)
        named = {p.name for p in signature.parameters if not (dialect.hash_arguments and p.positional)}
        if dialect.hash_arguments and keywords and not named and not signature.more_keywords:
            given, keywords = given + 1, []
        if given > len(signature.positional) and not signature.more_positional:
            ignored = dialect.extra_arguments or self._dialect.extra_arguments
            what = f"has too many arguments: {given}, for at most {len(signature.positional)}"
            return Misfit("arguments", what, sure=not ignored)
        filled = signature.positional[:given]
        for keyword in keywords:
            if keyword not in named and not signature.more_keywords:
                return Misfit(
                    "arguments",
                    f"passes `{_text(keyword)}`, which is no longer a parameter",
                    names=(keyword,),
                )
            if keyword in named and keyword in (parameter.name for parameter in filled):
                return Misfit(
                    "arguments", f"passes `{_text(keyword)}` both by position and by name", names=(keyword,)
                )
        rest = [*signature.positional[given:], *signature.parameters[len(signature.positional) :]]
        if not spread and (lacking := [it for it in rest if not it.optional and it.name not in keywords]):
            what = f"has too few arguments: {given}, for at least {given + len(lacking)}"
            names = (lacking[0].name,) if keywords or not lacking[0].positional else ()
            if names:
                what = f"gives no `{_text(names[0])}`"
            return Misfit(
                "arguments",
                what,
                sure=not (dialect.missing_arguments or self._dialect.missing_arguments),
                names=names,
            )
        if self._assigned not in (None, signature.results):
            return Misfit(
                "results", f"assigns the wrong number of results: {self._assigned}, for {signature.results}"
            )
        return None


def _assigned(dialect: ScopeRules, use: Use) -> int | None:
    """How many variables take the results, where the call alone fills them."""
    height = dialect.unpacked.up(use.call)
    left = field(use.call[height], "left") if height else None
    return len(parts(left)) if left and len(parts(use.call[1])) == 1 else None


def _may_be_wrapped(function: Symbol) -> bool:
    """A decorator can give a function other parameters."""
    decorators = [node.text or b"" for node in parts(function.node) if node.type == "decorator"]
    names = (text.partition(b"(")[0].lstrip(b"@").rpartition(b".")[2] for text in decorators)
    return any(name not in _TRANSPARENT_DECORATORS for name in names)


def _text(name: bytes) -> str:
    return name.decode(errors="replace")
