"""What makes a value needs its type to ask for no other fields or constructor arguments than it gives."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from recuse.checks.interfaces.abstract_methods import abstract_members
from recuse.checks.interfaces.calls import Mismatch, argument_mismatch, has_hidden_constructors
from recuse.checks.interfaces.demands.sites import Demand, Site, text
from recuse.checks.interfaces.demands.types import refusal
from recuse.checks.interfaces.lookup import Found
from recuse.syntax.node_paths import field, follow, parts
from recuse.syntax.symbols.facts import literal_kind
from recuse.syntax.symbols.outline import Symbol
from recuse.syntax.symbols.scope_rules import ScopeRules, SymbolKind
from recuse.syntax.symbols.signatures import (
    Arguments,
    Signature,
    arguments_of,
    is_function,
    parameter_nodes,
    signature_of,
    text_of,
)
from recuse.syntax.tokens import words

_KEY = re.compile(rb"""(?:(?:async|get|set|ref|mut) +)*["']?([\w$]+)["']?\s*(?:[:(<=]|$)""")
_IMPLIED = (b"children", b"key", b"ref")


def fields(site: Site) -> Iterator[Demand]:
    rules = site.outline.rules
    made = list(_constructions(site)) if site.facts.fields or (rules.signatures and not site.use.call) else []
    found = _classes(site) if made else Found()
    if len(found.symbols) != 1:
        return
    made_type = found.symbols[0]
    written = site.resolver.constructors(made_type)
    if has_hidden_constructors(made_type):
        return
    if written.targets and site.use.call and not rules.typed:
        return  # a call like any other
    signatures = (
        [*rules.signatures(made_type.node)] if rules.signatures else list(map(signature_of, written.symbols))
    )
    signatures = signatures or [_generated(site, made_type)]
    for node, arguments in made if all(signatures) else ():
        mismatches = [_mismatch(site, node, arguments, it) for it in signatures if it]
        if not (mismatch := mismatches[0] if all(mismatches) else None):
            yield Demand(made_type, at=node)
        elif not _is_missing_key(site, node, mismatch.names):
            may_be_copy = site.facts.converts and _may_be_copy(arguments)
            sure = found.sure and mismatch.sure and not may_be_copy and not made_type.node.has_error
            yield Demand(made_type, f"code that makes one {mismatch.what}", sure, node)


def _mismatch(site: Site, node: Node, arguments: Arguments, signature: Signature) -> Mismatch | None:
    """Why the fields do not take what the node gives: in number, by name, or in type. A call's types have a reader."""
    rules = site.outline.rules
    if node.type in site.facts.matching:
        signature = signature._replace(
            parameters=[it._replace(optional=not it.positional) for it in signature.parameters]
        )
    if mismatch := argument_mismatch(arguments, signature, rules, rules, "field"):
        return mismatch
    refused = "" if site.use.call[:1] == [node] else refusal(site, arguments, signature)
    return Mismatch("type", refused, site.facts.refuses_types) if refused else None


def passed_literals(site: Site) -> Iterator[Demand]:
    """An object literal as an argument, and the attributes of an element, have the type of their parameter."""
    holder = site.use.call[0] if site.use.call else site.whole[1]
    literals, rules = site.facts.typed_by_parameter.down(holder), site.outline.rules
    functions = [it for it in site.found.symbols if is_function(it)] if literals else []
    if len(functions) != 1 or not site.facts.enforces_types:
        return
    given = arguments_of(rules, holder).positional if site.use.call else [holder]
    for literal, parameter in zip(given, parameter_nodes(functions[0]), strict=False):
        signature = _literal_type(site, functions[0], parameter) if literal in literals else None
        if signature and (arguments := _arguments(rules, literal)):
            if not site.use.call:  # the framework takes or supplies these
                pairs = zip(arguments.keywords, arguments.labelled, strict=True)
                own = {key: item for key, item in pairs if key not in _IMPLIED}
                arguments = arguments._replace(keywords=list(own), labelled=list(own.values()))
                signature = signature._replace(
                    parameters=[it for it in signature.parameters if it.name not in _IMPLIED]
                )
            mismatch = _mismatch(site, literal, arguments, signature)
            sure = site.found.sure and b".defaultProps" not in functions[0].outline.text
            yield Demand(functions[0], f"literal {mismatch.what}" if mismatch else "", sure, literal)


def _literal_type(site: Site, function: Symbol, parameter: Node) -> Signature | None:
    for node in follow(parameter, "type/0"):
        if site.facts.fields and (inline := site.facts.fields(node)):
            return inline
        named = site.resolver.definitions(function.outline, field(node, "name") or node).symbols
        return _generated(site, named[0]) if len(named) == 1 else None
    return None


def required_members(site: Site) -> Iterator[Demand]:
    """A new value needs its class to require no member that its keys leave out."""
    if site.facts.required.text and site.use.call and len(classes := _classes(site).symbols) == 1:
        given = set(map(text_of, site.outline.rules.keys.down(site.use.call[0])))
        lacking = [it for it in site.facts.required.down(classes[0].body) if text_of(it) not in given]
        unmet = f"code that makes one gives no `{text(lacking[0].text)}`" if lacking else ""
        yield Demand(classes[0], unmet, site.found.sure)


def constants(site: Site) -> Iterator[Demand]:
    """A constructor needs its class to have no constant without a value, other than those that it assigns."""
    body = site.facts.sets_constants.first(site.use.chain[1])
    constructor = site.outline.symbol_at(site.use.chain) if body else None
    if not body or not constructor or not constructor.scope:
        return
    members = follow(constructor.scope, "body/*")
    assigned = words(it.text or b"" for it in (body, *members) if it == body or it.type == "block")
    names = (it for member in members for it in follow(member, "declarator/!value/name"))
    fields = filter(None, (site.outline.symbol_at(site.outline.chain(it)) for it in names))
    unset = [it for it in fields if it.name not in assigned and b"static" not in it.head]
    unset = [it for it in unset if re.search(site.facts.constant, it.head)]
    owner = site.outline.class_at(constructor.scope)
    yield Demand(owner, f"constructor does not set `{unset[0]}`" if unset else "")


def anonymous_class(site: Site) -> Iterator[Demand]:
    """It needs its base to ask for no other methods than it has."""
    body = site.facts.anonymous.first(site.use.call[0]) if site.use.call else None
    if body and len(bases := _classes(site).symbols) == 1:
        own, ancestry = {text_of(field(it, "name")) for it in parts(body)}, site.resolver.ancestry(bases[0])
        asked = [
            it
            for it in abstract_members(ancestry)
            if it.name not in own | set(site.outline.rules.ambient.split())
        ]
        lacking = [
            it for it in asked if all(x.is_abstract for x in site.resolver.member(bases[0], it.name).symbols)
        ]
        yield Demand(bases[0], f"anonymous class has no `{lacking[0]}`" if lacking else "", ancestry.sure)


def _classes(site: Site) -> Found:
    if site.use.name in site.outline.rules.this.split():
        return site.resolver.holders(site.outline, site.node)
    declared = site.outline.symbol_at(site.use.chain)  # an enum makes its constants where it is declared
    found = Found((declared,)) if declared else site.found
    classes = [
        it
        for it in found.symbols
        if it.kind is SymbolKind.CLASS or it.node.type in it.outline.rules.facts.aliases
    ]
    return Found(tuple(classes), found.sure)


def _constructions(site: Site) -> Iterator[tuple[Node, Arguments]]:
    if site.use.call:
        yield site.use.call[0], arguments_of(site.outline.rules, site.use.call[0])
    elif height := site.facts.constructed.up(site.whole):
        for node in site.facts.initializers.down(site.whole[height]):
            if arguments := _arguments(site.outline.rules, node):
                yield node, arguments


def _arguments(rules: ScopeRules, brackets: Node) -> Arguments | None:
    """What a literal gives. None for a positional one that has keys, which may leave out any field."""
    if rules.arguments:
        return rules.arguments(brackets)
    items = [it for it in follow(brackets, "*|'_") if it != field(brackets, "type", "name")]
    items = [it for it in items if it.type not in rules.calls.not_passed]
    if brackets.type not in rules.facts.keyed:
        is_partial = items[0].type in rules.facts.optional_keys if items else bool(rules.facts.optional_keys)
        is_spread = any(b".." in text_of(it)[:2] + text_of(it)[-2:] or it.has_error for it in items)
        return None if is_partial else Arguments(items, [], is_spread)
    keys = {it: key[1] for it in items if (key := _KEY.match(it.text or b""))}
    return Arguments([], list(keys.values()), len(keys) < len(items), labelled=list(keys))


def _generated(site: Site, made_type: Symbol) -> Signature | None:
    """The fields of the class after those of its bases; None unless all are known."""
    read, ancestry = made_type.outline.rules.facts.fields, site.resolver.ancestry(made_type)
    classes = [made_type] if site.outline.rules.typed else ancestry.symbols[::-1]
    signatures = [read(it.body) if read else None for it in classes]
    known = list(filter(None, signatures))
    if len(known) < len(signatures) or not (ancestry.sure or site.outline.rules.typed):
        return None
    by_name = {it.name or index: it for each in known for index, it in enumerate(each.parameters)}
    parameters = sorted(by_name.values(), key=lambda it: not it.positional)
    return known[-1]._replace(parameters=parameters, more_keywords=any(it.more_keywords for it in known))


def _is_missing_key(site: Site, node: Node, names: tuple[bytes, ...]) -> bool:
    """Whether the fault is a key that is gone, which is reported as any name that is gone."""
    uses = (use for name in names for use in site.outline.uses(name, *node.byte_range))
    return any(use.is_key for use in uses)


def _may_be_copy(arguments: Arguments) -> bool:
    return len(arguments.positional) == 1 and not literal_kind(text_of(arguments.positional[0]))
