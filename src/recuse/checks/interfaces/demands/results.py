"""A call needs the result that it handles: a value or a future, and a tuple of a certain length or none."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from recuse.checks.interfaces.demands.sites import Demand, Site, text
from recuse.syntax.node_paths import parts
from recuse.syntax.symbols.facts import literal_kind
from recuse.syntax.symbols.outline import Chain, Symbol, name_of
from recuse.syntax.symbols.signatures import text_of

_FUTURE = re.compile(rb"Promise|Awaitable|Coroutine|Future|Task|Async|\.then\(")
_OF_A_FUTURE = re.compile(rb"(?i)then|catch|finally|await|wait|result|send|close|boxed|fuse|continue|map|__a")
_FILLED_LIST = re.compile(rb"\[[^\]]*,")
_REST = (b"*", b"..")


def awaiting(site: Site) -> Iterator[Demand]:
    if not site.facts.asynchronous.text or not site.callees:
        return
    function, call = site.callees[0].symbol, _outside_brackets(site.use.call)
    forms = {_is_asynchronous(it.symbol) for it in site.callees}
    uses = _uses_of_result(site)
    is_awaited = any(map(site.facts.awaited.up, uses)) or any(map(site.facts.awaits_within.first, call))
    if forms == {is_awaited}:
        yield Demand(function, "", site.is_sure)
    elif forms == {True}:
        if any(map(site.facts.tested.up, uses)):
            yield Demand(function, "code tests its result, which now must be awaited first", site.is_sure)
        else:
            is_dropped = site.facts.needs_await and call[1].type == "expression_statement"
            is_held = site.facts.unpacked.up(call) and not _OF_A_FUTURE.search(_member_taken(site, uses[-1]))
            is_read = is_held or any(_is_read(site, it) for it in uses)
            sure = site.is_sure and bool(is_dropped or is_read or site.facts.awaits_within.text)
            yield Demand(function, "call does not await it, and it is now asynchronous", sure)
    elif forms == {False} and site.facts.needs_await:
        is_name = function.outline.rules.is_name
        is_opened = any(map(site.facts.opened.up, uses))  # `async with` takes objects of any class
        is_plain = (function.type and not is_opened) or not any(
            b"(" in text_of(it) or is_name(it) for it in _returned(function)
        )
        yield Demand(
            function, "call awaits it, and it is no longer asynchronous", site.is_sure and bool(is_plain)
        )


def _is_asynchronous(function: Symbol) -> bool | None:
    """None for a plain function that may return a future."""
    if any(
        map(function.outline.rules.facts.asynchronous.first, filter(None, (*function.nodes, function.value)))
    ):
        return True
    return None if _FUTURE.search((function.type or function.node).text or b"") else False


def _outside_brackets(chain: Chain) -> Chain:
    while chain[1].type == "parenthesized_expression":
        chain = chain[1:]
    return chain


def _uses_of_result(site: Site) -> list[Chain]:
    """The call, and of a variable that it is assigned to, the use that awaits it or else the next."""
    outline, call = site.outline, _outside_brackets(site.use.call)
    names = [it for it in parts(call[1])[:1] if outline.rules.is_name(it) and it != call[0]]
    variable = outline.symbol_at(outline.chain(names[0])) if names else None
    if not variable or not variable.scope or variable.value != call[0]:
        return [call]
    later = list(outline.occurrences(variable.name, call[0].end_byte, variable.scope.end_byte))
    chains = [_outside_brackets(outline.chain(it)) for it in later]
    return [call, *(list(filter(site.facts.awaited.up, chains)) or chains)[:1]]


def _is_read(site: Site, value: Chain) -> bool:
    """Whether the value is opened, or a member is taken that futures do not have."""
    member = _member_taken(site, value)
    return bool(site.facts.opened.up(value) or (member and not _OF_A_FUTURE.search(member)))


def _member_taken(site: Site, value: Chain) -> bytes:
    rules = site.outline.rules
    member = rules.members.first(value[1])
    return name_of(member) if member and rules.qualifiers.up(value) else b""


def number_of_values(site: Site) -> Iterator[Demand]:
    if not site.facts.tuples.text or not site.use.call:
        return
    call = _outside_brackets(site.use.call)
    call = _outside_brackets(call[site.facts.awaited.up(call) :])
    height = site.facts.unpacked.up(call)
    targets = site.facts.targets.down(call[height]) if height else []
    misuse = next(filter(None, (_as_no_tuple(site, it) for it in _uses_of_result(site))), "")
    if not (targets or misuse) or len(site.callees) != 1:
        return
    function = site.callees[0].symbol
    count = _count(function, may_return_nothing=bool(targets))
    if not targets:
        if misuse == "tests" and {bool(_FILLED_LIST.match(text_of(it))) for it in _returned(function)} == {
            True
        }:
            return  # it is always true already
        unmet = f"code {misuse} its result, which is now a tuple" if count and count > 1 else ""
        may_be_named = misuse != "tests" and not all(map(site.facts.tuples.down, _returned(function)))
        yield Demand(function, unmet, site.is_sure and not (unmet and may_be_named))
    elif count is None:
        yield Demand(function, "", site.is_sure)
    else:
        taken = sum(not text_of(it).startswith(_REST) for it in targets)
        may_leave = taken < len(targets) or site.facts.unpacks_part
        fits = taken == count or (may_leave and taken < count)
        yield Demand(
            function,
            "" if fits else f"code unpacks {taken} of its values, and it returns {count}",
            site.is_sure,
        )


def _as_no_tuple(site: Site, value: Chain) -> str:
    """What is done with the value that makes no sense for a tuple; empty if nothing is."""
    member = _member_taken(site, value)
    if member and not re.fullmatch(site.facts.tuple_members, member):
        return f"takes `{text(member)}` from"
    return "tests" if site.facts.tested.up(value) and value[1].type not in site.facts.comparisons else ""


def _count(function: Symbol, may_return_nothing: bool) -> int | None:
    """How many values it returns, if its type says so or else all its `return` statements agree."""
    tuples = function.outline.rules.facts.tuples

    def length(node: Node) -> int | None:
        values = tuples.down(node)
        if any(text_of(it).startswith(_REST) or text_of(it).endswith(b"?") for it in values):
            return None
        return len(values) or (1 if literal_kind(text_of(node)) and b'"' not in text_of(node) else None)

    if function.type and (declared := length(function.type)):
        return declared
    returned = [
        it for it in _returned(function) if not (may_return_nothing and it.text in (b"None", b"return"))
    ]
    lengths = set(map(length, returned)) if b"yield" not in text_of(function.node) else set()
    return lengths.pop() if len(lengths) == 1 else None


def _returned(function: Symbol) -> Iterator[Node]:
    """The values of its own `return` statements. A bare one stands for itself."""
    rules, body = function.outline.rules, function.part("body")
    pending = [body] if body else []
    for node in pending:
        if node.type == "return_statement":
            yield (parts(node) or [node])[0]
        elif node.type not in rules.scopes or node.type == "block":
            pending += node.named_children
