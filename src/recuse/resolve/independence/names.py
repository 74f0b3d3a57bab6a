"""Whether two edits have to do with one name: one defines what the other uses, or both bring it in or take it out."""

import re
from collections import Counter
from functools import lru_cache
from itertools import product

from tree_sitter import Node

from recuse.core.sides import Side
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.resolve.unit_edits import UnitEdit
from recuse.syntax import order
from recuse.syntax.document import Document
from recuse.syntax.outline import Kind
from recuse.syntax.symbols.imports import EVERYTHING, Binding
from recuse.syntax.tokens import WORD, words

_LABEL = re.compile(  # under which a decorator files its function, as in `@command("sync", ...)`
    rb"""(?mx) ^\s* (?:@|\#?\[) (?![\w.]*(?:parametrize|patch|skip|Suppress|deprecated))
    ([\w.:]+ \( (?: ["'][^"']+["'] | \d+ | (?<=register\()[\w.]+ ))"""
)
_ATTRIBUTE = re.compile(rb"(?:self|this)\.\w+(?= *=[^=])")
_FIRST_ARGUMENT = re.compile(rb"""[^(\n]*\(\s*(["'][^"']+["'])\s*,""")  # as in `v = flag.Bool("v", ...)`
_NUMBERED = re.compile(rb"\D*\d+")  # a place in a series, as in `migrate_002_users`
_DEFAULT_EXPORT = re.compile(rb"export default\b|.*\bas default\b")
_NO_NAME = re.compile(r"type|true|false|none|null|nil|bool|parameter")  # in a node's type
_NAMELESS = frozenset((b"", b"_", EVERYTHING))


def relation(region: ConflictRegion, a: UnitEdit, b: UnitEdit) -> str:
    """What two edits to different units have in common. Empty if nothing."""
    base = region.documents.base

    def names(found: set[bytes]) -> list[bytes]:
        return sorted(
            it for it in found if it.isascii() and not it[:1].isdigit() and not region.is_keyword(it)
        )

    for one, other in ((a, b), (b, a)):
        if used := names(_defined(one, other) & _used(other)):
            return f"One side changed `{used[0].decode()}`, which the other's edit uses."
    claimed = _claimed(a) & _claimed(b)
    are_definitions = a.unit.kind is b.unit.kind is Kind.DEFINITION
    for word in sorted(claimed) + ([] if are_definitions else names(a.gained & b.gained)):
        if word not in base.text and (word in claimed or (_is_content(a, word) and _is_content(b, word))):
            return (
                f"Both sides brought in `{word.decode(errors='replace')}`, and may have done one thing twice."
            )
    for name in names(a.lost & b.lost) if base.language.program else ():
        if len(re.findall(rb"\b%b\b" % name, base.text)) - (a.texts[0] + b.texts[0]).count(name) == 1:
            return f"Between them, the sides took out every use of `{name.decode()}`."
    return _joint_use(a, b, base)


def _claimed(edit: UnitEdit) -> set[bytes]:
    """What code takes for itself besides its name: a label, a number, the default export, a method's attributes."""
    if not (new := edit.new) or not new.document.language.program:
        return set()
    found = {b"export default"} if _DEFAULT_EXPORT.match(new.text) else set()
    if new.kind is not Kind.DEFINITION:
        return found | ({label[1]} if (label := _FIRST_ARGUMENT.match(new.text)) else set())
    attributes = _ATTRIBUTE.findall(new.text) if len(edit.parents) > 1 else ()
    return {*found, *_LABEL.findall(new.head), *_NUMBERED.findall(new.name)[:1], *attributes}


def _is_content(edit: UnitEdit, word: bytes) -> bool:
    """Whether the word says what new code does. Types, `true`, parameters and inner keys only give it its form."""
    document = edit.unit.document if edit.new is None else edit.new.document
    if edit.new and any(word in words([it.name]) for it in edit.new.descendants()):
        return False
    nodes = (document.node_at(it.start) for it in edit.code[1] if word in words([it.text]))
    is_long = len(word) > 2 or (document.language.data and len(word) > 1)
    return is_long and not all(it and _is_form(document, it) for it in nodes)


def _is_form(document: Document, node: Node) -> bool:
    kinds = (it.type for it in (node, node.parent) if it)
    return any(_NO_NAME.search(it) or it in document.language.roles.pointers for it in kinds)


def _joint_use(a: UnitEdit, b: UnitEdit, base: Document) -> str:
    """A third line that has the names of both changed units, as `ROWS * COLS` does, depends on both edits."""
    if not (base.language.program and a.old and b.old):
        return ""
    ours, theirs = _defined(a, b), _defined(b, a)
    lines = [
        {line for name in names - other for line in _lines_by_word(base).get(name, ())}
        for names, other in ((ours, theirs), (theirs, ours))
    ]
    joint = sorted((lines[0] & lines[1]).difference(a.old.lines, b.old.lines))
    line = next((it for it in joint if not (order.is_import(base, it) or base.is_comment(it))), None)
    return (
        "" if line is None else f"`{base.lines[line].strip()[:60].decode(errors='replace')}` depends on both."
    )


@lru_cache(1)  # all pairs of a text ask in a row
def _lines_by_word(document: Document) -> dict[bytes, list[int]]:
    found: dict[bytes, list[int]] = {}
    for number, line in enumerate(document.lines):
        for word in words([line]):
            found.setdefault(word, []).append(number)
    return found


def _defined(edit: UnitEdit, other: UnitEdit) -> set[bytes]:
    """The names whose meaning the edit changes: its unit's, and those around it that the other edit is not in."""
    if edit.unit.kind is Kind.IMPORT:
        return {it.name for it in edit.unbound}
    if edit.unit.document.language.data:
        units = [] if edit.is_in_place else [edit.unit]
    else:
        units = [unit for unit in edit.chain if unit not in other.chain]
    return {word for unit in units for word in WORD.findall(unit.name)[-1:]}


def _used(edit: UnitEdit) -> set[bytes]:
    if not edit.new or edit.new.kind is Kind.IMPORT:
        return set()
    keys = edit.new.descendants() if edit.new.document.language.data else ()
    return edit.words - words(unit.name.rpartition(b".")[2] for unit in (edit.new, *keys))


def _uses(document: Document, name: bytes) -> list[int]:
    """The offsets at which code has the name, other than as a member of something."""
    found = re.finditer(rb"%b\b(?<![\w.]%b)" % ((re.escape(name),) * 2), document.text)
    return [it.start() for it in found if document.may_be_code(*it.span())]


def import_clash(region: ConflictRegion, ours: UnitEdit, theirs: UnitEdit) -> str:
    """Why two edits to imports, or to one import, may not go together."""
    is_one_import = ours.old is not None and ours.old is theirs.old
    if not is_one_import and (_has_new_effect(ours) or _has_new_effect(theirs)):
        return "One of these imports does more than bind a name, so their order may matter."
    for x, y in product(ours.bound, theirs.bound):
        if x.name == y.name and x != y and x.name not in _NAMELESS:
            return f"Both sides import something as `{x.name.decode(errors='replace')}`."
    for side, edit, other in ((Side.OURS, ours, theirs), (Side.THEIRS, theirs, ours)):
        moved = {_origin(it) for it in edit.unbound if it.name in {new.name for new in edit.bound}}
        if moved & set(map(_origin, other.bound)):
            return f"It imports more from a module that {side.whose} side replaced."
        for name in sorted({it.name for it in edit.unbound} - _NAMELESS):
            if not is_one_import and name in {it.name for it in other.unbound}:
                return f"Each side took out one of two imports of `{name.decode(errors='replace')}`."
            if _is_unbound(region.documents[side], name):
                return f"The file uses `{name.decode(errors='replace')}`, which {side.whose} side no longer imports."
    return ""


def _has_new_effect(edit: UnitEdit) -> bool:
    old, new = (
        {line.strip() for line in it.text.splitlines()} if it else set() for it in (edit.old, edit.new)
    )
    language = edit.unit.document.language
    return any(order.has_effect(language, it) or re.match(language.order.implicit, it) for it in new - old)


def repeated_import(region: ConflictRegion, text: bytes) -> str:
    """Why the text may not stand in the region: with it, the file has an import more often than either side does."""
    if not region.documents.base.language.program:
        return ""
    written = Counter(map(bytes.rstrip, text.splitlines()))
    inside = region.lines.map(lambda lines: Counter(map(bytes.rstrip, lines)))
    for side in Side:
        document = region.documents[side]
        for number in region.spans[side]:
            line = document.lines[number].rstrip()
            outside = max(_line_counts(region.documents[it])[line] - inside[it][line] for it in Side)
            most = max(_line_counts(region.sources[it])[line] for it in Side)
            if written[line] and outside + written[line] > most and _is_whole_import(document, number):
                return f"The file would have `{line[:60].decode(errors='replace')}` twice."
    return ""


def _is_whole_import(document: Document, line: int) -> bool:
    """Whether the line is one import at the top level. Functions may each have their own."""
    is_import = not document.lines[line][:1].isspace() and order.is_import(document, line)
    return is_import and order.free_unit(document, line) == range(line, line + 1)


@lru_cache(4)
def _line_counts(document: Document) -> Counter[bytes]:
    return Counter(map(bytes.rstrip, document.lines))


def _is_unbound(document: Document, name: bytes) -> bool:
    """Whether the text uses a name that none of its imports binds and none of its entities has."""
    scopes = document.language.scopes
    if scopes is None or not _uses(document, name) or (name.decode(errors="replace"),) in document.places:
        return False
    return all(binding.name != name for _, binding in scopes.imports(document.text))


def _origin(binding: Binding) -> tuple[object, ...]:
    return binding.module, *binding.path[:-1]
