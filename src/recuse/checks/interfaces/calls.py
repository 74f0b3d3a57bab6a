"""Whether the arguments of a call suit a function."""

import re
from typing import NamedTuple

from recuse.checks.interfaces.lookup import Found
from recuse.checks.interfaces.resolver import Resolver
from recuse.syntax.node_paths import field, follow, parts
from recuse.syntax.symbols.outline import Outline, Symbol, Use
from recuse.syntax.symbols.scope_rules import ScopeRules, SymbolKind
from recuse.syntax.symbols.signatures import Arguments, Signature, arguments_of, listed_results, signature_of


class Mismatch(NamedTuple):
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
        self._dialect = outline.rules
        own = outline.rules.arguments
        self.arguments = own(use.call[0]) if own else arguments_of(outline.rules, use.call[0])
        self._assigned = _assigned(outline.rules, use)
        found = resolver.behind(found)
        through = resolver.definitions(outline, use.qualifier).symbols if use.qualifier else []
        on_class = any(it.kind is SymbolKind.CLASS for it in through)
        self.sure = found.sure
        self.callees: list[Callee] = []
        for symbol in found.symbols:
            is_class = symbol.kind is SymbolKind.CLASS
            if is_class and (read := symbol.outline.rules.signatures):
                self.callees += [Callee(symbol, it) for it in read(symbol.node)]
                continue
            self.sure &= not (is_class and has_hidden_constructors(symbol))
            for function in resolver.constructors(symbol).symbols if is_class else [symbol]:
                signature = signature_of(function, bound=is_class or not on_class)
                if not signature:  # a variable can hold any function
                    self.callees = []
                    return
                self.callees.append(Callee(function, signature))
                self.sure &= not may_be_wrapped(function)

    @property
    def fitting(self) -> list[Callee]:
        """The overloads that take the call."""
        return [it for it in self.callees if not self._against(it.signature, it.symbol.outline.rules)]

    def mismatch(self) -> Mismatch | None:
        """Why the call fails; None if any overload takes it."""
        mismatches = [self._against(signature, symbol.outline.rules) for symbol, signature in self.callees]
        return mismatches[0] if mismatches and all(mismatches) else None

    def shift(self, before: "Call") -> Mismatch | None:
        """Why a call that fits then and now has changed: an argument no longer goes where it did."""
        old, new = (call._only_signature() for call in (before, self))
        if not old or not new:
            return None
        old_names, new_names = ({parameter.name for parameter in it.parameters} for it in (old, new))
        retyped = None
        for argument, was, now in zip(
            self.arguments.positional, old.positional, new.positional, strict=False
        ):
            moved = was.name != now.name and (was.name in new_names or now.name in old_names)
            is_meant = re.search(rb"(?:^|[._])%b$" % re.escape(now.name), argument.text or b"")
            if moved and {was.name, now.name}.isdisjoint((b"", b"_")) and not is_meant:
                return Mismatch(
                    "order",
                    f"passes its `{_text(was.name)}` where `{_text(now.name)}` now is",
                    names=(was.name, now.name),
                )
            if self._dialect.exact_types and argument.text != b"nil" and was.plain_type != now.plain_type:
                retyped = Mismatch(
                    "type", f"passes {_text(was.type)} where {_text(now.type)} now is", sure=False
                )
        return retyped

    def _only_signature(self) -> Signature | None:
        """The last of those that take the call, if they differ as a prototype does from its definition."""
        fitting = [it.signature for it in self.fitting]
        shapes = {tuple(parameter.type for parameter in it.parameters) for it in fitting}
        return max(fitting, key=lambda it: [p.name for p in it.parameters]) if len(shapes) == 1 else None

    def _against(self, signature: Signature, rules: ScopeRules) -> Mismatch | None:
        if mismatch := argument_mismatch(self.arguments, signature, rules, self._dialect):
            return mismatch
        if self._assigned not in (None, signature.results):
            return Mismatch(
                "results", f"takes the wrong number of results: {self._assigned}, for {signature.results}"
            )
        return None


def argument_mismatch(
    arguments: Arguments,
    signature: Signature,
    rules: ScopeRules,
    dialect: ScopeRules,
    noun: str = "parameter",
) -> Mismatch | None:
    """Why the parameters do not take the arguments. `rules` are the function's, and `dialect` the caller's."""
    positional, keywords, spread, trailing, _ = arguments
    given = len(positional)
    named = {p.name for p in signature.parameters if not (rules.hash_arguments and p.positional)}
    if rules.hash_arguments and keywords and not named and not signature.more_keywords:
        given, keywords = given + 1, []
    if given > len(signature.positional) and not signature.more_positional:
        ignored = rules.extra_arguments or dialect.extra_arguments
        what = f"has too many arguments: {given}, for at most {len(signature.positional)}"
        return Mismatch("arguments", what, sure=not ignored)
    filled = signature.positional[:given]
    for keyword in keywords:
        if keyword not in named and not signature.more_keywords:
            return Mismatch(
                "arguments",
                f"passes `{_text(keyword)}`, which is no longer a {noun}",
                names=(keyword,),
            )
        if keyword in named and keyword in (parameter.name for parameter in filled):
            return Mismatch(
                "arguments", f"passes `{_text(keyword)}` both by position and by name", names=(keyword,)
            )
    rest = [*signature.positional[given:], *signature.parameters[len(signature.positional) :]]
    rest = [it for it in rest if it.name not in keywords]
    if trailing > len(rest) and not signature.more_positional:
        return Mismatch("arguments", "ends in a closure that no parameter takes")
    if not spread and (lacking := [it for it in rest if not it.optional][: -trailing or None]):
        given += trailing
        what = f"has too few arguments: {given}, for at least {given + len(lacking)}"
        names = (lacking[0].name,) if keywords or not lacking[0].positional else ()
        if names:
            what = f"gives no `{_text(names[0])}`"
        return Mismatch(
            "arguments",
            what,
            sure=not (rules.missing_arguments or dialect.missing_arguments),
            names=names,
        )
    return None


def _assigned(rules: ScopeRules, use: Use) -> int | None:
    """How many results the code around the call takes; None if any number may do."""
    call, calls = use.call, rules.calls
    if not calls.result_lists:
        return None
    is_listed = call[1].type.endswith("_list") and len(parts(call[1])) > 1
    if is_listed or calls.single_values.up(call):
        return 1
    if height := rules.unpacked.up(call):
        left = field(call[height], "left")
        return len(parts(left) if left else follow(call[height], "name"))
    function = next((it for it in call if field(it, "parameters")), None) if calls.returned.up(call) else None
    return len(listed_results(rules, function)) if function else None


def has_hidden_constructors(made_type: Symbol) -> bool:
    """Whether an annotation, such as Lombok's, gives the class constructors besides its written ones."""
    return bool(re.search(made_type.outline.rules.facts.adds_constructors, made_type.head))


def may_be_wrapped(function: Symbol) -> bool:
    """Whether a decorator may give the function other parameters."""
    attached = function.outline.document.language.attached
    decorators = [node.text or b"" for node in parts(function.node) if node.type in attached]
    names = (text.partition(b"(")[0].lstrip(b"@").rpartition(b".")[2] for text in decorators)
    return any(name not in function.outline.rules.plain_decorators.split() for name in names)


def _text(name: bytes) -> str:
    return name.decode(errors="replace")
