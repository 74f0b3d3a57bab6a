"""Parameters and arguments, in a form that no language has a part in."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from recuse.syntax.lines import without_whitespace
from recuse.syntax.node_paths import field, follow, parts
from recuse.syntax.symbols.outline import Symbol
from recuse.syntax.symbols.scope_rules import ScopeRules, SymbolKind

_RECEIVERS = re.compile(rb"(?:&(?:'\w+ )?)?(?:mut )?(self|cls)\b|(this)\b")


class Parameter(NamedTuple):
    name: bytes
    type: bytes
    optional: bool
    positional: bool

    @property
    def plain_type(self) -> bytes:
        """Its type, as far as another package would spell it the same."""
        return re.sub(rb"\w+(?:\.|::)|\(.*", b"", self.type.replace(b"interface{}", b"any"))


class Signature(NamedTuple):
    parameters: list[Parameter]
    more_positional: bool
    more_keywords: bool
    results: int  # how many values a call gives, where the language counts them

    @property
    def positional(self) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.positional]


class Arguments(NamedTuple):
    positional: list[Node]
    keywords: list[bytes]
    spread: bool  # there may be any others
    trailing: int = 0  # closures after the brackets, each for a parameter that is left
    labelled: Sequence[Node] = ()  # the arguments that have the keywords, where those are known


ANY_SIGNATURE = Signature([], True, True, 0)
ANY_ARGUMENTS = Arguments([], [], True)


def is_function(symbol: Symbol) -> bool:
    return symbol.kind is SymbolKind.FUNCTION or (
        symbol.kind is not SymbolKind.CLASS and _function(symbol) is not None
    )


def _function(symbol: Symbol) -> Node | None:
    """The node that has the symbol's parameters. A parameter's own nodes end below it."""
    nodes = (*symbol.nodes[1:], *filter(None, [symbol.value]))
    return next((node for node in nodes if field(node, "parameters", "parameter")), None)


def parameter_nodes(symbol: Symbol) -> list[Node]:
    listed = (function := _function(symbol)) and field(function, "parameters")
    return [it for it in parts(listed) if not _RECEIVERS.match(it.text or b"")] if listed else []


@lru_cache(256)  # each call of a function asks
def signature_of(symbol: Symbol, bound: bool = True) -> Signature | None:
    """The symbol's parameters; None if it is no function. A bound method's receiver is left out."""
    if not is_function(symbol):
        return None
    rules, calls = symbol.outline.rules, symbol.outline.rules.calls
    if read := rules.signatures:
        return next(iter(read(symbol.node)), None)
    function = _function(symbol)
    listed = function and field(function, "parameters", "parameter")
    nodes = [] if not listed else [listed] if rules.is_name(listed) else parts(listed)
    nodes = [node for node in nodes if _is_item(rules, node) and node.text != b"void"]
    receiver = _RECEIVERS.match(nodes[0].text or b"") if nodes else None
    if receiver and (receiver[2] or symbol.scope != symbol.outline.root) and (bound or receiver[1] == b"cls"):
        nodes = nodes[1:]
    parameters: list[Parameter] = []
    more_positional = bool(listed and (follow(listed, "'...") or calls.open_ended.down(listed)))
    more_keywords, positional = False, True
    for node in nodes[: -2 if listed and field(listed, "name") else None]:  # C# lists `params` unwrapped
        text = node.text or b""
        if text.startswith(b"**"):
            more_keywords = True
        elif text.startswith((b"*", b"...")) or node.type in calls.spreads:
            more_positional, positional = text != b"*" or node.type in calls.spreads, False
            more_keywords |= node.type in calls.forwards
        else:
            parameters += _parameters(rules, node, positional and node.type not in calls.keyword_parameters)
    return Signature(parameters, more_positional, more_keywords, len(results_of(symbol)))


def _is_item(rules: ScopeRules, node: Node) -> bool:
    return node.type != "ERROR" and node.type not in rules.calls.not_passed


def made_from(rules: ScopeRules, nodes: list[Node]) -> Signature:
    """The signature that takes a value for each of these parameters or fields, in their order."""
    parameters = [it for node in nodes for it in _parameters(rules, node, True)]
    return Signature(parameters, any(node.type in rules.calls.spreads for node in nodes), False, 0)


def text_of(node: Node | None) -> bytes:
    return without_whitespace((node and node.text) or b"")


def results_of(function: Symbol) -> list[Parameter]:
    """The values that a call gives, where the language lists them."""
    return listed_results(function.outline.rules, function.node)


def listed_results(rules: ScopeRules, function: Node) -> list[Parameter]:
    result = field(function, "result")
    if result and result.type in rules.calls.result_lists:
        return [it for node in parts(result) for it in _parameters(rules, node, True)]
    return [Parameter(b"", text_of(result), False, True)] if result else []


def _parameters(rules: ScopeRules, node: Node, positional: bool) -> Iterator[Parameter]:
    """The parameters that one node declares, which may be several."""
    optional = (
        "optional" in node.type or bool(field(node, "value")) or any(c.type == "=" for c in node.children)
    )
    kind = text_of(field(node, "type"))
    for name in node.children_by_field_name("name") or [node]:
        yield Parameter(_name(rules, name), kind, optional, positional)


def _name(rules: ScopeRules, node: Node) -> bytes:
    """A parameter's name; empty if it has none, or takes its argument apart."""
    while not rules.is_name(node):
        inner = field(node, "pattern", "declarator", "left")
        wrapper = node.type in rules.calls.named_parameters
        if not inner and not (wrapper and node.named_children):
            return b""
        node = inner or node.named_children[0]
    return node.text or b""


def argument_list(call: Node) -> Node | None:
    return field(call, "arguments") or next((n for n in parts(call) if n.type == "arguments"), None)


def label_of(rules: ScopeRules, argument: Node) -> bytes:
    """The keyword by which it is passed; empty if it goes by position."""
    label = field(argument, "name", "key") if argument.type in rules.calls.labelled else None
    return (label.text or b"").strip(b":") if label else b""


def arguments_of(rules: ScopeRules, call: Node) -> Arguments:
    listed = argument_list(call)
    if listed and "argument" not in listed.type:  # a generator or a template string
        return Arguments([listed], [], listed.type in rules.calls.templates)
    positional, labelled, spread = [], [], False
    for node in parts(listed) if listed else ():
        inner = node.named_children[0] if node.type in rules.calls.wrappers and node.named_children else node
        if inner.type in rules.calls.spreads:
            spread = True
        elif label_of(rules, node):
            labelled.append(node)
        elif _is_item(rules, node):
            positional.append(node)
    keywords = [label_of(rules, it) for it in labelled]
    return Arguments(positional, keywords, spread or bool(listed and listed.has_error), labelled=labelled)
