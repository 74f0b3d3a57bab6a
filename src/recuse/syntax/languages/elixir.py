"""Elixir. Its grammar reads `def` and `test` as calls, so they are told by their text.

A function may have many clauses, which are tried in order. A clause is a duplicate only if an earlier one leaves it
no call to answer, or if the compiler refuses the two together.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from recuse.syntax.definition_forms import Definition, Forms
from recuse.syntax.language import HASH, FreeOrder, Language, captured
from recuse.syntax.node_paths import NodeTypes, follow, parts
from recuse.syntax.node_roles import NodeRoles

_DEFINES = "def(?:p|macrop?|guardp?|delegate)?"
_ATTACHED = rb"(?:@(?:doc|typedoc|spec|impl|tag|deprecated|decorate)\b|(?:attr|slot)[ (]+:)"
_NOUNS = {b"defmodule": "module", b"defprotocol": "module", b"describe": "group", b"test": "test"}
_BODIES = ("source", "do_block", "else_block", "after_block", "body", "block")

_QUERY = (
    captured("comment", "comment")
    + captured("string", "string", "charlist", "sigil", "char", "quoted_atom", "quoted_keyword")
    + f"""
    (call target: (identifier) @_word
      (arguments . [
        (identifier) @name
        (call target: (identifier) @name)
        (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")])
      (#has? @_word "^{_DEFINES}$")) @entity
    (call target: (identifier) @_word (arguments . [(alias) (string)] @name) (do_block)
      (#has? @_word "^(def(module|protocol|impl)|describe|test)$")) @entity
    """
)


class _Clause(NamedTuple):
    node: Node
    keyword: bytes
    name: bytes
    arities: range  # several, if it has defaults
    patterns: tuple[bytes, ...]  # the tokens of its parameters and guard, with variables numbered

    @property
    def takes_all(self) -> bool:
        """Whether each parameter is a variable of its own, with no guard."""
        return self.patterns == tuple(b"$%d" % at for at in range(self.arities[-1]))

    def rules_out(self, later: "_Clause") -> bool:
        """Whether the later clause, whatever its patterns, is never reached or is refused."""
        arity, has_defaults = self.arities[-1], len(self.arities) > 1
        if arity != later.arities[-1]:
            is_covered = arity in later.arities and (self.takes_all or has_defaults)
            return is_covered or later.arities[-1] in self.arities
        is_refused = self.keyword != later.keyword or (has_defaults and len(later.arities) > 1)
        return is_refused or self.takes_all


def _text(node: Node, path: str = ".") -> bytes:
    return b"".join(it.text or b"" for it in follow(node, path))


def _clause(node: Node) -> _Clause | None:
    """None for any other node, and for a clause whose head a macro computes."""
    keyword = _text(node, "target") if node.type == "call" else b""
    if not re.fullmatch(_DEFINES.encode(), keyword) or not (heads := follow(node, "arguments/0")):
        return None
    head, guards = heads[0], []
    if follow(head, "'when"):
        head, guards = parts(head)[0], parts(head)[1:]
    name = _text(head, "?identifier") or _text(head, "?call/target/?identifier")
    if not name or b"unquote" in _text(heads[0]):
        return None
    parameters = follow(head, "arguments/*")
    bare = [parts(it)[0] if follow(it, "'\\\\") else it for it in parameters]
    required = sum(a == b for a, b in zip(parameters, bare, strict=True))
    keyword = keyword.replace(b"delegate", b"").replace(b"guard", b"macro")
    return _Clause(node, keyword, name, range(required, len(bare) + 1), tuple(_tokens([*bare, *guards])))


def _tokens(nodes: list[Node]) -> Iterator[bytes]:
    """The same for `{a, _b}` and `{x, y}`, but not for `{x, x}`."""
    numbers: dict[bytes | int, int] = {}
    pending = nodes[::-1]
    while pending:
        node = pending.pop()
        text = _text(node)
        is_call = node.parent and node.parent.type in ("call", "dot")
        if node.type == "identifier" and not is_call and not text.startswith(b"__") and not _is_size(node):
            yield b"$%d" % numbers.setdefault(node.id if text == b"_" else text, len(numbers))
        elif text.startswith(b"@") or not node.child_count:
            yield text
        else:
            pending += (child for child in reversed(node.children) if not child.is_extra)


def _is_size(node: Node) -> bool:
    """Whether it is the `binary` of `<<rest::binary>>`, which looks like a variable."""
    while (parent := node.parent) and parent.type == "binary_operator":
        if follow(parent, "'::") and parts(parent)[-1] == node:
            return True
        node = parent
    return False


def _has_body(node: Node) -> bool:
    return bool(follow(node, "do_block") or follow(node, "arguments/1")) or _text(node).startswith(
        b"defguard"
    )


def _clauses(scope: Node) -> Iterator[Definition]:
    """Each clause, with the key of an earlier one that rules it out, or else its own.

    A function may have thousands, so each is compared only with one of each kind, and one with its patterns.
    """
    kinds: dict[bytes, dict[object, _Clause]] = defaultdict(dict)
    by_patterns: dict[object, _Clause] = {}
    for node in parts(scope):
        if _text(node, "target") == b"defoverridable":
            kinds.clear()
            by_patterns.clear()
        elif (clause := _clause(node)) and _has_body(node):
            alike = by_patterns.setdefault((clause.name, clause.arities[-1], clause.patterns), clause)
            first = next((it for it in kinds[clause.name].values() if it.rules_out(clause)), alike)
            kinds[clause.name].setdefault((clause.keyword, clause.arities, clause.takes_all), clause)
            yield Definition((b"%d" % first.node.start_byte,), clause.name, "function", *node.byte_range)


def _names(scope: Node) -> Iterator[Definition]:
    """All else that a scope may have only once. A keyword list may repeat a key, and a map may not."""
    owner = scope.parent
    is_schema = owner is not None and _text(owner, "target") in (b"schema", b"embedded_schema")
    for node in follow(scope, "keywords/*") + [it for it in parts(scope) if it.type != "keywords"]:
        if scope.type == "map_content":
            noun, found = "key", re.match(rb'(\w+[?!]?):\s|:(\w+[?!]?) *=>|("[^"#]*") *=>', _text(node))
        elif scope.type == "list":
            noun, found = "dependency", re.match(rb'\{:(\w+),\s*"(?:~>|[>=]=) ?\d', _text(node))
        elif is_schema:
            noun, found = (
                "field",
                re.match(rb"(?:field|belongs_to|has_\w+|embeds_\w+)[ (]+:(\w+[?!]?)", _text(node)),
            )
        else:
            noun = _NOUNS.get(_text(node, "target"), "") if follow(node, "do_block") else ""
            found = (
                re.fullmatch(rb'([A-Z][\w.]*|"(?:(?!#\{).)*")', _text(node, "arguments/0")) if noun else None
            )
        if found:
            name = found[found.lastindex or 0]
            yield Definition((noun.encode(), name), name.strip(b'"'), noun, *node.byte_range)


def _defined_in(scope: Node) -> Iterator[Definition]:
    if scope.type not in ("source", "do_block", "map_content", "list"):
        return
    found = [*_names(scope), *(_clauses(scope) if scope.type == "do_block" else ())]
    is_meant = len(found) > 1 and _is_in_test(scope)
    yield from (it._replace(certain=not is_meant) for it in found)


def _is_in_test(node: Node | None) -> bool:
    """Whether the node is in a test, which may provoke the error."""
    while node and _text(node, "target") != b"test":
        node = node.parent
    return node is not None


def _is_member(node: Node) -> bool:
    """A test, a key of a map, or a function of one clause."""
    if clause := _clause(node):
        return not any(_neighbour(node, step) == clause.name for step in ("<<", ">>"))
    if node.type == "pair":
        return bool(node.parent and node.parent.parent and node.parent.parent.type == "map_content")
    return node.type == "call" and _text(node, "target") in (b"test", b"describe")


def _neighbour(node: Node, step: str) -> bytes:
    """The name of the next function in this direction."""
    while found := follow(node, step):
        if clause := _clause(node := found[0]):
            return clause.name
    return b""


def _is_statement(node: Node) -> bool:
    is_in_body = node.parent is not None and node.parent.type in _BODIES
    return is_in_body and node.type != "stab_clause" and not re.match(rb"def|@", _text(node))


LANGUAGES = [
    Language(
        "Elixir",
        ".ex .exs",
        also="!elixir",
        comments=HASH,
        directives=rb"# ?(?:credo:|coveralls-ignore|sobelow_skip).*",
        grammar="elixir",
        raise_is_call=True,
        query=_QUERY,
        attached_text=_ATTACHED,
        is_statement=_is_statement,
        roles=NodeRoles(sequences=NodeTypes("list")),
        order=FreeOrder(
            import_text=rb"(?:alias|require) [A-Z_](?:.*|[^{]*\{[^{}]*\})\Z",
            is_member=_is_member,
            top_down=True,
        ),
        forms=Forms({}, defined_in=_defined_in),
        indented=True,
        spaced=True,
        lined=True,
    )
]
