"""Parameters and arguments, in a form that no language has a part in."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from recuse.syntax.lines import without_whitespace
from recuse.syntax.node_paths import field, parts
from recuse.syntax.symbols.outline import Symbol, is_name
from recuse.syntax.symbols.scope_rules import SymbolKind

_NOT_PASSED = ("block_parameter", "block_argument", "positional_separator", "attribute_item", "ERROR")
_SPREAD = re.compile(r"splat|spread|variadic|unpacking|forward|rest_pattern|pack_expansion")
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


def signature_of(symbol: Symbol, bound: bool = True) -> Signature | None:
    """The symbol's parameters; None if it is no function. A bound method's receiver is left out."""
    if not is_function(symbol):
        return None
    if read := symbol.outline.rules.signatures:
        return next(iter(read(symbol.node)), None)
    function = _function(symbol)
    listed = function and field(function, "parameters", "parameter")
    nodes = [] if not listed else [listed] if is_name(listed) else parts(listed)
    nodes = [node for node in nodes if node.type not in _NOT_PASSED and node.text != b"void"]
    receiver = _RECEIVERS.match(nodes[0].text or b"") if nodes else None
    if receiver and (receiver[2] or symbol.scope != symbol.outline.root) and (bound or receiver[1] == b"cls"):
        nodes = nodes[1:]
    parameters: list[Parameter] = []
    more_positional = bool(listed and any(child.type in ("...", "params") for child in listed.children))
    more_keywords, positional = False, True
    for node in nodes[: -2 if listed and field(listed, "name") else None]:  # C# lists `params` unwrapped
        text = node.text or b""
        if text.startswith(b"**"):
            more_keywords = True
        elif text.startswith((b"*", b"...")) or _SPREAD.search(node.type):
            more_positional, positional = text != b"*" or "splat" in node.type, False
            more_keywords |= "forward" in node.type
        else:
            parameters += _parameters(node, positional and node.type != "keyword_parameter")
    return Signature(parameters, more_positional, more_keywords, len(results_of(symbol.node)))


def made_from(nodes: list[Node]) -> Signature:
    """The signature that takes a value for each of these parameters or fields, in their order."""
    parameters = [it for node in nodes for it in _parameters(node, True)]
    return Signature(parameters, any(_SPREAD.search(node.type) for node in nodes), False, 0)


def text_of(node: Node | None) -> bytes:
    return without_whitespace((node and node.text) or b"")


def results_of(function: Node) -> list[Parameter]:
    """The values that a call gives, where the language lists them."""
    result = field(function, "result")
    if result and result.type == "parameter_list":
        return [it for node in parts(result) for it in _parameters(node, True)]
    return [Parameter(b"", text_of(result), False, True)] if result else []


def _parameters(node: Node, positional: bool) -> Iterator[Parameter]:
    """The parameters that one node declares, which may be several."""
    optional = (
        "optional" in node.type or bool(field(node, "value")) or any(c.type == "=" for c in node.children)
    )
    kind = text_of(field(node, "type"))
    for name in node.children_by_field_name("name") or [node]:
        yield Parameter(_name(name), kind, optional, positional)


def _name(node: Node) -> bytes:
    """A parameter's name; empty if it has none, or takes its argument apart."""
    while not is_name(node):
        inner = field(node, "pattern", "declarator", "left")
        wrapper = node.type in ("typed_parameter", "variable_name", "reference_declarator")
        if not inner and not (wrapper and node.named_children):
            return b""
        node = inner or node.named_children[0]
    return node.text or b""


def argument_list(call: Node) -> Node | None:
    return field(call, "arguments") or next((n for n in parts(call) if n.type == "arguments"), None)


def label_of(argument: Node) -> bytes:
    """The keyword by which it is passed; empty if it goes by position."""
    label = (
        field(argument, "name", "key") if argument.type in ("keyword_argument", "argument", "pair") else None
    )
    return (label.text or b"").strip(b":") if label else b""


def arguments_of(call: Node) -> Arguments:
    listed = argument_list(call)
    if listed and "argument" not in listed.type:  # a generator or a template string
        return Arguments([listed], [], listed.type == "template_string")
    positional, keywords, spread = [], [], False
    for node in parts(listed) if listed else ():
        inner = node.named_children[0] if node.type == "argument" and node.named_children else node
        if _SPREAD.search(inner.type):
            spread = True
        elif label := label_of(node):
            keywords.append(label)
        elif node.type not in _NOT_PASSED:
            positional.append(node)
    return Arguments(positional, keywords, spread or bool(listed and listed.has_error))
