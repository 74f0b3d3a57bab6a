"""An argument needs its parameter's type to take it, and an override needs the types that it repeats."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from recuse.checks.interfaces.demands.sites import Demand, Site, text
from recuse.checks.interfaces.lookup import Found, union
from recuse.checks.interfaces.overrides import inherited, is_enforced
from recuse.syntax.node_paths import parts
from recuse.syntax.symbols.facts import Literal, literal_kind
from recuse.syntax.symbols.outline import ImportedName, Symbol, name_of
from recuse.syntax.symbols.scope_rules import SymbolKind
from recuse.syntax.symbols.signatures import Arguments, Signature, is_function, signature_of, text_of
from recuse.syntax.tokens import words

_NOT_THE_TYPE = re.compile(rb"[&*]|\b(?:mut|dyn|impl|readonly) |\b(?:Box|Rc|Arc|Readonly)<")
_GIVEN = re.compile(rb"\s*[:=]\s*(.*)")
_TYPE_NAME = re.compile(rb"(\w+)(?![\w|&])")
_SPELLING = re.compile(rb"^:|(?:\w+(?:\.|::))+|'\w+[ ,]*|<>|[?\s]")  # qualifiers, lifetimes and nullability


def argument_types(site: Site) -> Iterator[Demand]:
    if site.facts.types and site.call and (callees := site.callees):
        refusals = [refusal(site, site.call.arguments, it.signature) for it in callees]
        sure = site.is_sure and site.facts.refuses_types
        yield Demand(callees[0].symbol, f"call {refusals[0]}" if all(refusals) else "", sure)


def given_literal(site: Site) -> Iterator[Demand]:
    """A literal that is given to a field, as in `Config{Port: 80}` or `config.port = 80`, must be of its type."""
    if site.facts.converts or not (site.use.is_key or site.facts.assigned.up(site.whole)):
        return
    pair = next((it for it in site.whole[1:] if len(parts(it)) > 1), None)
    sign = _GIVEN.fullmatch(site.outline.text, site.node.end_byte, pair.end_byte) if pair else None
    if sign and (kind := literal_kind(sign[1])) and len(symbols := site.found.symbols) == 1:
        declared = text_of(symbols[0].type).lstrip(b":")
        taken = site.facts.kinds_of(declared)
        unmet = f"code gives it `{text(sign[1])}`, and it is now `{text(declared)}`"
        sure = site.found.sure and site.facts.refuses_types
        yield Demand(symbols[0], unmet if taken and kind not in taken else "", sure)


def _kinds(site: Site, argument: Node) -> set[Literal]:
    """The kinds of value that it may be: a literal's own, or those of a variable's declared type."""
    if kind := literal_kind(text_of(argument)):
        return {kind}
    rules = site.outline.rules
    name = parts(argument)[0] if argument.type in rules.calls.wrappers and parts(argument) else argument
    symbols = site.resolver.definitions(site.outline, name).symbols if rules.is_name(name) else []
    if len(symbols) != 1 or symbols[0].kind not in (SymbolKind.PARAMETER, SymbolKind.VARIABLE):
        return set()
    return set() if site.facts.converts else site.facts.kinds_of(text_of(symbols[0].type)) - {Literal.OTHER}


def refusal(site: Site, arguments: Arguments, signature: Signature) -> str:
    """The first argument that its parameter's type does not take, as "passes ..."; empty if there is none."""
    labelled = zip(arguments.keywords, map(parts, arguments.labelled), strict=False)
    values = {keyword: pair[-1] for keyword, pair in labelled if len(pair) > 1}
    named = ((values[it.name], it) for it in signature.parameters if it.name in values)
    for argument, parameter in (*zip(arguments.positional, signature.positional, strict=False), *named):
        taken = site.facts.kinds_of(parameter.type)
        if taken and (given := _kinds(site, argument)) and given.isdisjoint(taken):
            return f"passes `{text(argument.text)}` where `{text(parameter.type.lstrip(b':'))}` now is"
    return ""


class Receiver(NamedTuple):
    """A value of which a member is taken."""

    symbol: Symbol
    type: str  # its name alone
    member: Found


def receiver(site: Site) -> Receiver | None:
    rules, value = site.outline.rules, site.use.call or site.whole
    name = rules.members.first(value[1]) if rules.qualifiers.up(value) else None
    if not name or not site.facts.types or not site.facts.enforces_types or site.facts.converts:
        return None
    symbols = [it for it in site.found.symbols if is_function(it) == bool(site.use.call)]
    written = (symbols[0].type and symbols[0].type.text) if len(symbols) == 1 else None
    declared = _TYPE_NAME.match(_SPELLING.sub(b"", _NOT_THE_TYPE.sub(b"", written or b"")))
    if not declared or declared[1] in (b"var", b"auto", b"any", *rules.this.split()):
        return None
    holders = site.resolver.as_holders(Found((symbols[0],)))
    members = (site.resolver.member(it, name_of(name)) for it in holders.targets)
    return Receiver(symbols[0], text(declared[1]), union(members, holders.sure and bool(holders.targets)))


def override_types(site: Site) -> Iterator[Demand]:
    rules = site.outline.rules
    method = site.outline.symbol_at(site.use.chain) if site.facts.types and not rules.structural else None
    if not method or not method.scope or method.scope.type not in rules.classes or not signature_of(method):
        return
    if method.name in rules.constructor.split():
        return
    own, found = _types(method), inherited(site.resolver, method)
    bases = [it for it in found.symbols if signature_of(it) and len(_types(it)) == len(own)]
    if same := [it for it in bases if _types(it) == own]:
        yield Demand(same[0])
    elif len(bases) == 1:
        overloads = [it for it in site.outline.symbols(method.name, method.scope) if it.scope == method.scope]
        differing = [it for it in enumerate(zip(own, _types(bases[0]), strict=True)) if it[1][0] != it[1][1]]
        clashes = [pair for at, pair in differing if _clash(site, method, bases[0], pair, is_result=not at)]
        if clashes:
            has, wanted = (text(it) or "nothing" for it in clashes[0])
            sure = found.sure and site.facts.enforces_types
            sure &= is_enforced(method) or (bases[0].is_abstract and len(overloads) == 1)
            yield Demand(bases[0], f"override has `{has}` where `{wanted}` now is", sure)


def _types(function: Symbol) -> list[bytes]:
    """The types of its result and of its parameters, as any file would spell them, and then words such as `const`."""
    signature, result, body = signature_of(function), function.type, function.part("body")
    head = function.outline.text[
        function.node.start_byte : body.start_byte if body else function.node.end_byte
    ]
    types = [
        (result and result.text) or b"",
        *(it.type for it in (signature.parameters if signature else ())),
        b"".join(re.findall(function.outline.rules.facts.repeated, head)[:1]),
    ]
    return [_SPELLING.sub(b"", it).replace(b"<>", b"") for it in types]


def _clash(site: Site, method: Symbol, base: Symbol, pair: tuple[bytes, bytes], is_result: bool) -> bool:
    """Whether two types that are spelt differently are sure not to do for each other."""
    rules, (own, asked) = site.outline.rules, pair
    own_kinds, asked_kinds = map(site.facts.kinds_of, pair)
    same_name = own.partition(b"<")[0] == asked.partition(b"<")[0]
    if not rules.typed or site.facts.has_shorthands:
        return bool(own_kinds and asked_kinds) and own_kinds.isdisjoint(asked_kinds)
    if is_result and not rules.exact_types:  # it may be a subtype
        return bool(own_kinds and asked_kinds) and not same_name
    if same_name and [own.count(it) for it in (b",", b"<")] != [asked.count(it) for it in (b",", b"<")]:
        return False  # a raw type, or an alias that fills in an argument
    own_words, asked_words = words([own]), words([asked])
    differing = [(method, it) for it in own_words - asked_words] + [
        (base, it) for it in asked_words - own_words
    ]
    return not any(_may_stand_for_another(site, *it) for it in differing)


def _may_stand_for_another(site: Site, function: Symbol, name: bytes) -> bool:
    """Whether the word in the function's signature may be a type variable or an alias."""
    outline = function.outline
    if name in outline.rules.this.split() or name.endswith(b"_t") or (len(name) <= 2 and name.isalpha()):
        return True
    found = site.resolver.lookup(outline, outline.chain(function.nodes[0]), name)
    if any(isinstance(it, ImportedName) and it.binding.path[-1:] != (name,) for it in found.targets):
        return True
    members = [
        it for it in outline.symbols(name, function.scope or outline.root) if it.scope == function.scope
    ]
    return any(it.kind is not SymbolKind.CLASS for it in site.resolver.behind(found).symbols + members)
