"""The lists whose items go by position, and what each is for.

The syntax tree, or else the brackets, give the items. The code before and after a list gives its role, so no
grammar's names are needed: `f(a, b)` is ARGUMENTS of `f`, and `a, b = f()` is an UNPACKING of it.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from itertools import groupby, takewhile
from typing import NamedTuple

from tree_sitter import Node

from recuse.core.lazy import lazy
from recuse.syntax import order
from recuse.syntax.brackets import COMMAS, groups_in
from recuse.syntax.document import Document
from recuse.syntax.tokens import CLOSERS, OPENERS, words

_REACH = 200  # bytes that are read on each side of a list
_WORD_OR_SIGN = re.compile(rb"\w+|\S")
_GENERICS = rb"(?:(?:::)?<[^()]*>|\[[^()]*\])?"
_CALLEE = re.compile(rb"(?:(\w+)(?:\(\))?(?:\.|::|->))?(\w+)!?%b$" % _GENERICS)
_MADE = re.compile(rb"\bmake_(?:unique|shared)<(?:\w+::)*(\w+)>$")
_BEFORE_PARAMETERS = re.compile(rb"%b\s*(?:[=:]\s*(?:async|function|func|lambda|\s)*)?" % _GENERICS)
_BEFORE_BODY = re.compile(rb"\s*(?:async\s*)?(?:\{|=>)")
_RETURNED = re.compile(rb"\b(?:return|yield)(?:\s*(?:Ok|Some|[\w:]*(?i:tuple|pair)|array)?\(?)$|=>$")
_ASSIGNED = re.compile(rb"(\w+)\s*:?=$")
_RESULT_TYPE = re.compile(rb"\)\s*(?:(?:->|:)\s*(?!base$|this$|super$)\w*)?$")
_LAST_VALUE = re.compile(rb"\)?\s*(?:\}|end\b)")
_UNPACKED = re.compile(rb"\s*(?::[^=\n]+)?(?::?=(?![=>])|<-|(?:in|of)\b)\s*(.*)")
_PATTERN = re.compile(rb"(?:^|\W)(?:let|const|var|val|auto&*|local|for|list|tie|Ok|Some)\s*\(?$|^$")
_BUILDER = re.compile(rb"(?:as|mutable|array)?(?:[Ll]ist|[Aa]rray|[Tt]uple|[Vv]ec|Seq)?(?:[Oo]f)?")
_COLLECTION = re.compile(rb"List|Array|Stream|Vec|Seq|Tuple|Pair")
_UNORDERED = re.compile(
    rb"(?:(?<![\w.>])(?:in|except|case|import|use|(?:frozen)?set\(|setOf|Set|dict\(|new Map\()"
    rb"|(?:\b|[a-z])Set(?:Of|\.of|\()|\b(?:Literal|Union)|\bisinstance\([^(]*,)$"
)
_ENUM = re.compile(rb"\benum\b[^=]*$|^class\b.*(?:Enum|Flag)\b")
_RECORD = re.compile(rb"\b(?:struct|class|record)\b[^=]*$|\bnamedtuple\(")
_FIELD = re.compile(rb"[^\W\d][^(=\n]*(?:=.*|\(\*.*|\bfunc\(.*)?")
_KEYED = re.compile(rb"""(?:\.?\$?\w+|\[[^]]*\]|"[^"]*"|'[^']*')\s*(?:=>|=(?!=)|:(?![:=]))|[\w.:]+\s*=>""")
_NUMBERED = re.compile(rb"[^=(]*=(?!.*\b(?:auto|iota)\b)")
_SELECTED = re.compile(rb"(?is)\bSELECT\s+(?:DISTINCT\s+)?(.*?)(?=\bFROM\b|;|\Z)")
_ALSO_FUNCTIONS = frozenset((b"init", b"initialize"))  # are constructors in some languages only
_CONSTRUCTORS = frozenset(b"__init__ __construct constructor new".split()) | _ALSO_FUNCTIONS
_OWN_CLASS = frozenset(b"self Self this cls static".split())
_BASE_CLASS = frozenset(b"super parent base".split())

Wanted = Callable[[int, int], bool]
"""Whether the bytes from one offset to another are of interest."""


class Role(Enum):
    PARAMETERS = auto()
    FIELDS = auto()
    ARGUMENTS = auto()  # of a call, or the values of a record
    RESULT = auto()
    UNPACKING = auto()
    ENUM = auto()
    TABLE = auto()


class Item(NamedTuple):
    start: int
    end: int
    node: Node | None = None


@dataclass(eq=False)
class PositionalList:
    """What may be one. It is if it has a `role`."""

    document: Document
    code: bytes  # the document's text with its comments blanked
    start: int  # brackets included
    end: int
    opener: bytes
    items: list[Item]
    has_commas: bool
    node: Node | None = None

    @lazy
    def texts(self) -> list[bytes]:
        """The items, with one space between their words and signs."""
        return [b" ".join(_WORD_OR_SIGN.findall(self.code, it.start, it.end)) for it in self.items]

    @lazy
    def head(self) -> bytes:
        """The line of code that leads up to it."""
        return _line_before(self.code, self.start)

    @property
    def role(self) -> Role | None:
        return self._reading[0]

    @property
    def names(self) -> set[bytes]:
        """What it belongs to: the function, the type or the variable. A use may be of any of several."""
        return self._reading[1]

    def is_positional(self, index: int) -> bool:
        """Whether the item is known by its position, and not by a key, a name or a number of its own."""
        start, end, node = self.items[index]
        if self.role is Role.PARAMETERS:
            return b"*" not in self.texts[:index]
        if self.role is Role.ENUM:
            return not _NUMBERED.match(self.code[start:end])
        if node and (order.is_keyed(self.document, node) or order.freedom(self.document, node)):
            return False
        if self.role in (Role.FIELDS, Role.UNPACKING) or not (key := _KEYED.match(self.code[start:end])):
            return True
        is_lambda = node is not None and ("lambda" in node.type or "function" in node.type)
        return is_lambda and key[0].endswith(b"=>")

    @lazy
    def _reading(self) -> tuple[Role | None, set[bytes]]:
        if not self.has_commas and not self._type_role():
            return None, set()
        head, tail = self.head, self.code[self.end : self.end + _REACH]
        place = self._place
        if self._is_of_enum_constant():
            return Role.ARGUMENTS, set(place)
        if self.opener != b"[" and (defined := self._defined_name(tail)):
            constructor = set(place[-2:-1]) | (_ALSO_FUNCTIONS & {defined})
            return Role.PARAMETERS, constructor if defined in _CONSTRUCTORS else {defined}
        if role := self._type_role():
            return role, words([head, *re.findall(rb"^\s*(\w+);", tail)])
        if self.node and order.is_set(self.document, self.node):
            return None, set()
        line_start = self.code.rfind(b"\n", 0, self.start) + 1
        lead = self.code[line_start : self.start].strip()
        if self.opener == b"{" and lead and (lead.endswith(b"(") or _UNPACKED.match(tail)):
            return None, set()  # a pattern of fields, which go by their names
        if (not self.opener or _PATTERN.search(lead)) and (source := _UNPACKED.match(tail)):
            return Role.UNPACKING, self._with_originals(words([source[1]]))
        is_last = (
            lead in (b"", b"Ok(", b"Some(") and not head.endswith((b",", b"=")) and _LAST_VALUE.match(tail)
        )
        if place and (is_last or self._is_returned() or self._is_result_type()):
            return Role.RESULT, {place[-1]}
        if _UNORDERED.search(head):
            return None, set()
        is_value = not self.opener and head.upper().endswith((b"=", b"SELECT"))
        callee = None if is_value or self.opener in (b"[", b"{") else _CALLEE.search(lead)
        if callee and not _is_builder(callee[1], callee[2]):
            called = self._called(callee[1], callee[2]) | set(_MADE.findall(lead))
            return Role.ARGUMENTS, self._with_originals(called)
        return (Role.TABLE, words([self._outermost_head()])) if self.opener or is_value else (None, set())

    @lazy
    def _place(self) -> list[bytes]:
        """The names of the classes and functions around it."""
        return [name.rpartition(".")[2].encode() for name in self.document.place_at(self.start)]

    def _is_of_enum_constant(self) -> bool:
        """Whether it gives a constant's values to the constructor of its enum, as in `RED(255, 0, 0)`."""
        body = self.node and self.node.parent and self.node.parent.parent
        roles = self.document.language.roles
        return body is not None and self.opener == b"(" and body.type in roles.sequences & roles.declaring

    def _defined_name(self, tail: bytes) -> bytes:
        """The function whose parameters these are, if any."""
        if not self.node:
            callee = _CALLEE.search(self.head)
            return callee[2] if callee and self.opener == b"(" and _BEFORE_BODY.match(tail) else b""
        if self.opener == b"{" or not self.has_commas or self.document.language.data:
            return b""
        names = _entity_names(self.document)
        first, stop = (bisect_right(names, self.start - it, key=lambda it: it.end_byte) for it in (_REACH, 0))
        for name in names[first:stop]:
            if _BEFORE_PARAMETERS.fullmatch(self.code, name.end_byte, self.start):
                is_value = self.head.endswith((b"=", b":")) and not re.match(rb"[^\n,;]*=>", tail)
                return b"" if is_value else re.split(rb"\W", self.document.source(name))[-1]
        return b""

    def _type_role(self) -> Role | None:
        """ENUM or FIELDS, if it is the body of such a type."""
        if self.head.endswith(b"=") or not (self.opener or self.head.endswith(b":")):
            return None
        if self.head == b"const" if self.opener == b"(" else _ENUM.search(self.head):
            return Role.ENUM
        is_function = self.head.endswith(b")") or (self.opener == b"(" and b"(" in self.head)
        return Role.FIELDS if _RECORD.search(self.head) and not is_function else None

    def _is_returned(self) -> bool:
        """Whether the function returns it, at once or by the variable that it is given to."""
        if not (variable := _ASSIGNED.search(self.head)):
            return _RETURNED.search(self.head) is not None
        returned = re.compile(rb"(?m)\breturn %b;?\s*$" % variable[1])
        around = self.document.named.get(self.document.place_at(self.start), ())
        return any(returned.search(self.code, self.end, it.end) for it in around if it.start <= self.start)

    def _is_result_type(self) -> bool:
        document, line = self.document, self.document.line_at(self.start)
        entities = document.named.get(document.place_at(self.start), ())
        is_header = any(document.line_at(it.node.start_byte) == line for it in entities)
        return is_header and self.opener != b"{" and bool(_RESULT_TYPE.search(self.head))

    def _called(self, qualifier: bytes | None, name: bytes) -> set[bytes]:
        """A constructor goes by its class. `init` may also be a plain function, unless it is called on a class."""
        if name not in _CONSTRUCTORS:
            return {name} | self._class_meant_by(name)
        owner = qualifier or b"self"
        is_on_class = owner[:1].isupper() or owner in _BASE_CLASS
        return {owner, *self._class_meant_by(owner), *(() if is_on_class else _ALSO_FUNCTIONS & {name})}

    def _class_meant_by(self, word: bytes) -> set[bytes]:
        """For `this`, the class around. For `super`, the words in its header, of which one is the base class."""
        if word not in _BASE_CLASS:
            return set(self._place[-2:-1] if word in _OWN_CLASS else ())
        place = self.document.place_at(self.start)[:-1]
        headers = (
            self.document.source(it.node).partition(b"\n")[0] for it in self.document.named.get(place, ())
        )
        return words(headers) - {it.encode() for it in place}

    def _with_originals(self, names: set[bytes]) -> set[bytes]:
        """With `f`, for a `g` that was imported by `f as g`."""
        return names | {old for old, new in _aliases(self.code) if new in names}

    def _outermost_head(self) -> bytes:
        """For a row of a table, what leads up to the table."""
        head, node = self.head, self.node
        while node and head.endswith((b",", b"{", b"[")) and (node := node.parent):
            if opener := _bracket(node, OPENERS):
                head = _line_before(self.code, opener.start_byte)
        return head


def lists_in(document: Document, is_wanted: Wanted) -> Iterator[PositionalList]:
    """The lists on the wanted bytes, also those in a string, such as the columns of a query."""
    code = _blanked(document, document.text, {"comment", "directive"}, b" ")
    if document.root:
        pending = [document.root]
        for node in pending:
            pending += (it for it in node.named_children if is_wanted(it.start_byte, it.end_byte))
            if node != document.root and (found := _parsed(document, code, node)):
                yield found
    else:
        plain = _blanked(document, code, {"string"}, b"?")
        yield from (it for it in _bracketed(document, code, plain, 0) if is_wanted(it.start, it.end))
    for start, end, kind in document.spans:
        if kind in ("string", "quoted", "verbatim") and is_wanted(start, end):
            yield from _bracketed(document, code, code[start:end], start)


@lru_cache(4)  # as with the next, each list of a text asks
def _entity_names(document: Document) -> list[Node]:
    return sorted(document.marked.get("name", ()), key=lambda it: it.end_byte)


@lru_cache(4)
def _aliases(code: bytes) -> list[tuple[bytes, bytes]]:
    """`f` and `g`, for each `f as g`."""
    return re.findall(rb"\b(\w+) as (\w+)", code)


def _is_builder(qualifier: bytes | None, name: bytes) -> bool:
    """Whether the call makes a list of its arguments, as `listOf` and `List.of` do and `Money.of` does not."""
    return bool(_BUILDER.fullmatch(name) and (not qualifier or _COLLECTION.search(qualifier)))


def _line_before(code: bytes, offset: int) -> bytes:
    return code[max(offset - 5 * _REACH, 0) : offset].rstrip().rpartition(b"\n")[2].lstrip()[-_REACH:]


def _blanked(document: Document, text: bytes, kinds: set[str], filler: bytes) -> bytes:
    code = bytearray(text)
    for start, end, kind in document.spans:
        if kind in kinds:
            code[start:end] = filler * (end - start)
    return bytes(code)


def _bracket(node: Node, kinds: frozenset[bytes]) -> Node | None:
    return next((it for it in node.children if not it.is_named and it.type.encode() in kinds), None)


def _parsed(document: Document, code: bytes, node: Node) -> PositionalList | None:
    """The node's children between its brackets: those that commas part, or else those that could be fields."""
    opener, closer = _bracket(node, OPENERS), _bracket(node, CLOSERS)
    start, end = (opener.start_byte, closer.end_byte) if opener and closer else node.byte_range
    inside = (it for it in node.children if start <= it.start_byte < end and it not in (opener, closer))
    parts = (part for it in inside for part in (_ungrouped(it) if opener and opener.type == "(" else [it]))
    children = [it for it in parts if code[it.start_byte : it.end_byte].strip()]
    if has_commas := any(it.type == "," for it in children):
        listed = takewhile(lambda it: not code.startswith(b";", it.start_byte), children)
        runs = (list(run) for is_comma, run in groupby(listed, lambda it: it.type == ",") if not is_comma)
        items = [Item(run[0].start_byte, _end(code, run[-1]), run[-1]) for run in runs]
    else:
        fields = (it for it in children if it.is_named)
        items = [Item(it.start_byte, _end(code, it), it) for it in fields]
        if len(items) > 1:
            items = [it for it in items if _FIELD.fullmatch(code, it.start, it.end)]
    bracket = opener.type.encode() if opener else b""
    return PositionalList(document, code, start, end, bracket, items, has_commas, node) if items else None


def _ungrouped(node: Node) -> list[Node]:
    """Parameters that share a type, as in `a, b int`, are one node and two items."""
    is_group = any(it.type == "," for it in node.children[:2]) and not _bracket(node, OPENERS)
    return node.children if is_group else [node]


def _end(code: bytes, node: Node) -> int:
    return node.start_byte + len(code[node.start_byte : node.end_byte].rstrip())


def _bracketed(document: Document, code: bytes, part: bytes, offset: int) -> Iterator[PositionalList]:
    """The lists in a part of the code that no grammar reads. The part starts at the offset."""

    def listed(start: int, end: int, opener: bytes, items: list[Item]) -> PositionalList:
        return PositionalList(document, code, start, end, opener, items, len(items) > 1)

    for group in groups_in(part):
        if group.opener and b";" not in group.own:
            items = [Item(offset + it.start, offset + it.end) for it in group.items(COMMAS)]
            yield listed(offset + group.start - 1, offset + group.end + 1, group.opener, items)
    for found in _SELECTED.finditer(part):
        start = offset + found.start(1)
        for whole in groups_in(found[1])[:1]:
            items = [Item(start + it.start, start + it.end) for it in whole.items(COMMAS)]
            yield listed(start, offset + found.end(1), b"", items)
