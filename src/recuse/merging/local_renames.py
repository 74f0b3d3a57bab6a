"""The receivers, parameters and local variables that a side renamed, as far as scopes prove it.

A rename is proved where the side changed the name in a declaration and nothing else there, the old name is gone
from that scope, and the new one was unknown in it. It carries over to the uses that the other side's version
binds to the same declaration. So a field, a string or an inner variable of the same spelling is left alone.
"""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from recuse.core.rewrite import Rewrite, Splice
from recuse.merging.align import NAME
from recuse.merging.token_changes import split_tokens, token_changes
from recuse.syntax.document import Document
from recuse.syntax.symbols.outline import Chain, Outline, Symbol, name_of
from recuse.syntax.symbols.scope_rules import SymbolKind

_VARIABLES = (SymbolKind.VARIABLE, SymbolKind.LOCAL, SymbolKind.PARAMETER)
_MEMBERS = (SymbolKind.MEMBER, SymbolKind.ATTRIBUTE)
_BY_SPELLING = re.compile(rb"\b(?:(?:locals|vars|eval|exec|compact|extract)\(|(?:nonlocal|global|binding)\b)")
_IN_TEMPLATE = rb"[{$#]%b(?![\w(])"


class LocalRename(NamedTuple):
    rewrite: Rewrite
    variable: Symbol  # of the base
    splices: list[Splice]  # make the rename in the base


def local_renames(base: Document, new: Document, among: Collection[bytes]) -> Iterator[LocalRename]:
    """The proved renames of variables that had one of these names."""
    if not base.language.scopes:
        return
    changes = token_changes(base.text, new.text)
    replaced = [
        offsets for (old, _), offsets in changes.replacements.items() if old in among and NAME.match(old)
    ]
    for offset in (offset for offsets in replaced for offset in offsets):
        was = _variable_at(base, offset)
        now = was and _variable_at(new, changes.successor(offset))
        if not (was and now and _is_renamed(was, now, changes.replacements)):
            continue
        if (splices := _renaming(was, now.name)) is not None:
            yield LocalRename(Rewrite(was.name, now.name), was, splices)


def carried(rename: LocalRename, other: Document) -> list[Splice] | None:
    """What makes the rename in another version of the base. None unless it is sure to mean the same there."""
    was, changes = rename.variable, token_changes(rename.variable.outline.text, other.text)
    variable = _variable_at(other, changes.successor(was.nodes[0].start_byte))
    if not variable or (variable.name, variable.kind) != (was.name, was.kind):
        return None
    uses = {changes.successor(it.start) for it in rename.splices}
    if any(node.start_byte in uses and it != variable for node, it in _bindings(variable, was.name)):
        return None  # a new declaration has taken over a use that the side renamed
    return _renaming(variable, rename.rewrite.new)


@lru_cache(4)
def outline_of(document: Document) -> Outline | None:
    rules = document.language.scopes
    return Outline("", document, rules) if rules and document.root else None


def binding(outline: Outline, chain: Chain, name: bytes = b"") -> Symbol | None:
    """The first declaration of the local variable that a name without a qualifier stands for, or `name` would."""
    own, name = outline.symbol_at(chain), name or name_of(chain[0])
    for scope in list(outline.scopes(chain))[:-1]:
        symbols = [it for it in outline.symbols(name, scope) if it.scope == scope]
        if scope.type not in outline.rules.classes and any(
            it == own or it.is_in_force(chain[0]) for it in symbols
        ):
            return symbols[0]
    return None


def is_global(outline: Outline, chain: Chain) -> bool:
    """Whether a name without a qualifier is a use of something that is no local variable."""
    return not (outline.symbol_at(chain) or binding(outline, chain) or is_label(outline, chain))


def is_label(outline: Outline, chain: Chain) -> bool:
    """Whether the name is that of a member, a key or a keyword argument."""
    if outline.rules.macro_tokens.up(chain):
        before, after = (it.text if it else b"" for it in (chain[0].prev_sibling, chain[0].next_sibling))
        return before in (b".", b"::", b"'") or after in (b":", b"::", b"!")
    return bool(
        outline.use_at(chain).qualifier
        or outline.rules.labels.up(chain)
        or chain[0].type in outline.rules.member_names
    )


def _variable_at(document: Document, offset: int | None) -> Symbol | None:
    """The local variable that is first declared here."""
    if offset is None or not (outline := outline_of(document)):
        return None
    node = outline.root.named_descendant_for_byte_range(offset, offset + 1)
    symbol = node and outline.symbol_at(chain := outline.chain(node))
    return symbol if symbol and symbol.kind in _VARIABLES and binding(outline, chain) == symbol else None


def _is_renamed(was: Symbol, now: Symbol, replacements: Collection[tuple[bytes, bytes]]) -> bool:
    old, new = _declaration(was), _declaration(now)
    if len(old) != len(new) or not all(
        a == b or ((a, b) in replacements and _is_variable(was, a)) for a, b in zip(old, new, strict=True)
    ):
        return False
    left = _bindings(now, was.name)
    is_gone = all(it and it.scope != now.scope and _is_inside(it, now) for _, it in left)
    return is_gone and all(it == now for _, it in _bindings(now, now.name))


def _is_variable(beside: Symbol, token: bytes) -> bool:
    """Whether a token of the declaration is a local variable too, which may have been renamed with it."""
    nodes = beside.outline.occurrences(token, *beside.node.byte_range)
    return any(binding(beside.outline, beside.outline.chain(node)) for node in nodes)


def _is_inside(inner: Symbol, outer: Symbol) -> bool:
    return outer.scope in inner.outline.chain(inner.nodes[0])


def _declaration(symbol: Symbol) -> list[bytes]:
    """Its tokens, to the end of the name's line."""
    document = symbol.outline.document
    end = min(symbol.node.end_byte, document.starts[symbol.line + 1])
    return split_tokens(document.text[symbol.node.start_byte : end])


def _bindings(variable: Symbol, name: bytes) -> list[tuple[Node, Symbol | None]]:
    """Each place in the variable's scope where the name may be a variable, with the one that it is."""
    outline, found = variable.outline, []
    assert variable.scope
    for node in outline.occurrences(name, *variable.scope.byte_range):
        if _has_sigil(outline, node) != _has_sigil(outline, variable.nodes[0]):
            continue
        chain = outline.chain(node)
        symbol = outline.symbol_at(chain)
        is_other = symbol.kind in _MEMBERS if symbol else is_label(outline, chain)
        if not is_other or is_also_a_key(outline, chain) or outline.rules.computed_keys.up(chain):
            found.append((node, binding(outline, chain)))
    return found


def _has_sigil(outline: Outline, node: Node) -> bool:
    return outline.text.endswith(b"$", 0, node.start_byte)


def is_also_a_key(outline: Outline, chain: Chain) -> bool:
    """Whether the name stands for a key and its value at once, as in `{ size }`."""
    around = [it.type for it in (chain[0].prev_sibling, chain[0].next_sibling) if it]
    is_in_braces = chain[1].type in outline.rules.macro_brackets and chain[1].children[0].type == "{"
    is_in_macro = is_in_braces and {*around} <= {*"{,}"}
    return is_in_macro or any(node.type in outline.rules.shorthands for node in chain[:2])


def _renaming(variable: Symbol, new: bytes) -> list[Splice] | None:
    """What gives the variable this name. None if that could change what the code means."""
    outline, scope = variable.outline, variable.scope
    assert scope
    text = outline.document.source(scope)
    if scope.has_error or _BY_SPELLING.search(text) or _bindings(variable, new):
        return None
    found = _bindings(variable, variable.name)
    starts = {node.start_byte for node, _ in found}
    quoted = re.compile(_IN_TEMPLATE % re.escape(variable.name)).finditer(outline.text, *scope.byte_range)
    if any(it.start() + 1 not in starts and outline.document.spans_in(*it.span()) for it in quoted):
        return None
    if any(
        is_also_a_key(outline, outline.chain(node)) or _may_be_outer(node, it, variable) for node, it in found
    ):
        return None
    return [Splice(*node.byte_range, new) for node, it in found if it == variable]


def _may_be_outer(node: Node, inner: Symbol | None, variable: Symbol) -> bool:
    """Whether a use that an inner variable claims may be of the outer one, as the second in `lambda s=s: 0`."""
    if not inner:
        return not variable.outline.rules.typed
    if inner == variable or node == inner.nodes[0] or inner.outline.rules.typed:
        return False
    return inner.kind is not SymbolKind.PARAMETER or node.start_byte < inner.node.end_byte
