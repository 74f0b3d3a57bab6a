"""Whether two edits have to do with one name: one defines what the other uses, or both bring it in or take it out."""

import re
from itertools import product

from recuse.core.sides import Side
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.resolve.unit_edits import UnitEdit
from recuse.syntax import order
from recuse.syntax.document import Document
from recuse.syntax.outline import Kind, Unit
from recuse.syntax.symbols.imports import EVERYTHING, Binding
from recuse.syntax.tokens import WORD, words

_LABEL = re.compile(rb"""(?m)^\s*(?:@|#?\[)([\w.:]+\(["'][^"']+["']\))""")  # as in `@command("sync")`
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
    if a.unit.kind is b.unit.kind is Kind.DEFINITION:
        ours, theirs = (set(_LABEL.findall(edit.new.head if edit.new else b"")) for edit in (a, b))
        brought = sorted(ours & theirs)
    else:
        brought = [it for it in names(a.gained & b.gained) if len(it) > 2]
    if new := [it.decode(errors="replace") for it in brought if it not in base.text]:
        return f"Both sides brought in `{new[0]}`, and may have done one thing twice."
    for name in names(a.lost & b.lost) if base.language.program else ():
        if len(re.findall(rb"\b%b\b" % name, base.text)) - (a.texts[0] + b.texts[0]).count(name) == 1:
            return f"Between them, the sides took out every use of `{name.decode()}`."
    return ""


def _defined(edit: UnitEdit, other: UnitEdit) -> set[bytes]:
    """The names whose meaning the edit changes: its unit's, and those around it that the other edit is not in."""
    if edit.unit.kind is Kind.IMPORT:
        return {it.name for it in _lost(edit)}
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
    for x, y in product(_gained(ours), _gained(theirs)):
        if x.name == y.name and x != y and x.name not in _NAMELESS:
            return f"Both sides import something as `{x.name.decode(errors='replace')}`."
    for side, edit, other in ((Side.OURS, ours, theirs), (Side.THEIRS, theirs, ours)):
        moved = {_origin(it) for it in _lost(edit) if it.name in {new.name for new in _gained(edit)}}
        if moved & set(map(_origin, _gained(other))):
            return f"It imports more from a module that {side.whose} side replaced."
        for name in sorted({it.name for it in _lost(edit)} - _NAMELESS):
            if not is_one_import and name in {it.name for it in _lost(other)}:
                return f"Each side took out one of two imports of `{name.decode(errors='replace')}`."
            if _is_unbound(region.documents[side], name):
                return f"The file uses `{name.decode(errors='replace')}`, which {side.whose} side no longer imports."
    return ""


def _has_new_effect(edit: UnitEdit) -> bool:
    old, new = (
        {line.strip() for line in it.text.splitlines()} if it else set() for it in (edit.old, edit.new)
    )
    return any(order.has_effect(edit.unit.document.language, line) for line in new - old)


def _is_unbound(document: Document, name: bytes) -> bool:
    """Whether the text uses a name that none of its imports binds and none of its entities has."""
    scopes = document.language.scopes
    if scopes is None or not _uses(document, name) or (name.decode(errors="replace"),) in document.places:
        return False
    return all(binding.name != name for _, binding in scopes.imports(document.text))


def _gained(edit: UnitEdit) -> set[Binding]:
    return _bindings(edit.new) - _bindings(edit.old)


def _lost(edit: UnitEdit) -> set[Binding]:
    return _bindings(edit.old) - _bindings(edit.new)


def _bindings(unit: Unit | None) -> set[Binding]:
    scopes = unit.document.language.scopes if unit else None
    return {binding for _, binding in scopes.imports(b"\n" + unit.text)} if unit and scopes else set()


def _origin(binding: Binding) -> tuple[object, ...]:
    return binding.module, *binding.path[:-1]
