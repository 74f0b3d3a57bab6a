"""Whether new code still means what it did, after all that the other side did to the file.

Two new functions at one point do not affect each other. But if ours calls `fetch`, and they renamed that at the top
of the file, the conflict is the last place where a person would see it.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from recuse.core.sides import Side, Versions
from recuse.resolve.unit_edits import UnitEdit, all_edits
from recuse.syntax.diff import diff
from recuse.syntax.document import Document, QualifiedName
from recuse.syntax.manifests import is_dependency
from recuse.syntax.outline import Kind, Unit
from recuse.syntax.symbols.imports import Binding
from recuse.syntax.tokens import WORD, words

_ATTRIBUTE = re.compile(rb"(?:self|this)\.(\w+) *=(?!=)")
_VALUE = re.compile(rb"(?s)= (?!\[).*|(?<== \[).*|^# ?define .*")  # all of one but whether it is a list
_OPTIONAL = re.compile(rb"(?s):|->|\w+(?::[^=]*)?=.*\)$")
_VARIABLE = re.compile(rb"(?<![\w.>])(\w+) +:?=(?![=>])")
_CONSTRUCTORS = (b"__init__", b"constructor", b"__construct", b"initialize")
_RECORD = re.compile(rb"dataclass|NamedTuple|TypedDict|BaseModel")  # a class that is made from all its fields
_RESULT = re.compile(rb"\s*(?:return|yield)\b")
_PATH = re.compile(rb"\w+::")


class _Name(NamedTuple):
    text: bytes
    is_member: bool  # and so may follow a dot
    function: QualifiedName = ()  # to which it is local

    def is_left_in(self, version: Document) -> bool:
        extents = [(it.start, it.end) for it in version.named.get(self.function, ())]
        return any(self.is_in(version, *it) for it in extents or [(0, len(version.text))])

    def is_in(self, document: Document, start: int, end: int) -> bool:
        """Whether code there has it, or a string has nothing else. In a data file, any value can refer to a key."""
        text, is_data = document.text, document.language.data
        joined = rb"\w-" if is_data else rb"\w"
        pattern = rb"%b(?![%b])(?<![%b%b]%b)" % (
            *(re.escape(self.text), joined, joined),
            *(b"" if self.is_member or is_data else b".", re.escape(self.text)),
        )
        for found in re.compile(pattern).finditer(text, start, end):
            at, stop = found.span()
            is_quoted = text[at - 1 : at] == text[stop : stop + 1] and text[at - 1 : at] in b"\"'"
            if is_data or is_quoted or document.may_be_code(at, stop):
                return True
        return False

    def is_used_by(self, edit: UnitEdit) -> bool:
        new = edit.new
        if not new or new.kind is Kind.IMPORT or edit.gained.isdisjoint(WORD.findall(self.text)):
            return False
        if new.document.place_at(new.start)[: len(self.function)] != self.function:
            return False
        if new.document.language.data and self.text in {it.name for it in (new, *new.descendants())}:
            return False
        return self.is_in(new.document, new.start, new.end)


class _Changes(NamedTuple):
    """What one side did to a file, and the other did not."""

    edits: list[UnitEdit]
    by_word: dict[bytes, list[UnitEdit]]  # those that brought in each word
    unusable: dict[bytes, list[tuple[_Name, str]]]  # `_unusable_names`, by their last words
    members: dict[bytes, list[UnitEdit]]  # those that it added to each type
    places: set[tuple[bytes, ...]]  # of all that it added
    imports: set[Binding]  # the new ones
    results: set[_Name]  # the functions in which it changed what is returned
    drops_unseen_names: bool


def doubt(path: str, sources: Versions[Document], edits: Mapping[Side, list[UnitEdit]]) -> str:
    """Why one of these edits may not suit the other side's version of the file. Empty if there is no sign of that."""
    changes, shared = _compared(path, sources)
    for side in Side:
        other = changes[side.other]
        for edit in edits[side]:
            if what := _misfit(edit, other):
                return f"{side.other.whose.capitalize()} side {what}."
            if edit.gained and edit.unit.kind is not Kind.IMPORT and other.drops_unseen_names:
                return f"{side.other.whose.capitalize()} side removed an import that the other's new code may need."
            if name := _captured(edit, other, sources.base):
                return f"{side.whose.capitalize()} side defines {name}, which the other's new code uses too."
    added = {sum(not edit.old for edit in edits[side]) for side in Side}
    if len(added) == 1 and (count := added.pop()) and any(_counts(edit, count) for edit in shared):
        return "Both sides made one edit alike elsewhere in the file, and it may be needed twice."
    return ""


def uses_what_is_gone(path: str, sources: Versions[Document]) -> bool:
    """Whether a side's new code anywhere in the file uses what the other removed, or declares otherwise."""
    changes = _compared(path, sources)[0]
    return any(_unusable(edit, changes[side.other]) for side in Side for edit in changes[side].edits)


def _misfit(edit: UnitEdit, other: _Changes) -> str:
    """What the other side did that the edit takes no account of."""
    if what := _unusable(edit, other):
        return what
    if not edit.old and _place(edit) in other.places:
        return f"added {edit.unit.shown} too"
    if used := min((it.text for it in other.results if it.is_used_by(edit)), default=b""):
        return f"changed what `{used.decode(errors='replace')}` returns, which the other's new code uses"
    mentioned = edit.gained | words(unit.name for unit in edit.parents)
    for member in (it for word in sorted(mentioned & other.members.keys()) for it in other.members[word]):
        owner = member.parents[-1]
        is_sibling = edit.unit.kind is member.unit.kind and edit.key[0][:-1] == member.key[0][:-1]
        if not is_sibling and _last_word(member.unit) not in mentioned:
            known = _member_names(owner, member.unit.kind)
            is_field = member.unit.kind is Kind.VALUE and b"=" not in member.texts[1]
            is_required = b"abstract" in member.unit.head.lower() or (is_field and _RECORD.search(owner.head))
            if is_required or (known and known <= edit.gained):
                return f"added {member.unit.shown} to {owner.shown}, which the new code may have to cover"
    return ""


@lru_cache(8)  # each new member of a type asks
def _member_names(owner: Unit, kind: Kind) -> set[bytes]:
    return {_last_word(it) for it in owner.children if it.kind is kind and it.name}


def _unusable(edit: UnitEdit, other: _Changes) -> str:
    found = (it for word in sorted(edit.gained & other.unusable.keys()) for it in other.unusable[word])
    return next((f"{what}, which the other's new code uses" for it, what in found if it.is_used_by(edit)), "")


def _captured(edit: UnitEdit, other: _Changes, base: Document) -> str:
    """A name that the edit binds for the whole file, and with which the other side means something else."""
    if not base.language.program:
        return ""
    names = {it.name for it in edit.bound - other.imports} - {it.name for it in edit.unbound}
    if not edit.old and len(edit.parents) == 1 and b"." not in edit.unit.name:
        names.add(edit.unit.name)
    for name in (_Name(it, is_member=False) for it in sorted(names)):
        if any(map(name.is_used_by, other.by_word.get(name.text, ()))) and not name.is_left_in(base):
            return f"`{name.text.decode(errors='replace')}`"
    return ""


def _drops_unseen_names(edit: UnitEdit) -> bool:
    """Whether it removes an import that the file never names, as with a header, a `*` or a Rust trait."""
    if edit.new or edit.unit.kind is not Kind.IMPORT:
        return False
    text = edit.unit.document.text
    return all(not WORD.fullmatch(it.name) or text.count(it.name) == 1 for it in edit.unbound)


def _counts(edit: UnitEdit, count: int) -> bool:
    """Whether the edit raises a number by so much, or adds so many placeholders."""
    old, new = edit.texts
    hunks = diff(old, new) if edit.is_in_place else []
    if len(hunks) != 1:
        return False
    gone, come = (
        b"".join(texts[span.start : span.stop]) for texts, span in zip(edit.texts, hunks[0], strict=True)
    )
    if gone.isdigit() and come.isdigit():
        return int(come[:18]) - int(gone[:18]) == count and b"." not in new
    return not gone and len(re.findall(rb"\?|%\w|\{\}", come)) == count and not edit.gained


@lru_cache(1)  # all regions of a text ask in a row
def _compared(path: str, sources: Versions[Document]) -> tuple[dict[Side, _Changes], list[UnitEdit]]:
    """Each side's own changes, and the edits that both made."""
    edits = all_edits(path, sources)
    keys = {side: {edit.key for edit in edits[side]} for side in Side}
    own = {side: [edit for edit in edits[side] if edit.key not in keys[side.other]] for side in Side}
    changes = {
        side: _changes(own[side], sources[side], {word for edit in edits[side.other] for word in edit.gained})
        for side in Side
    }
    return changes, [edit for edit in edits[Side.OURS] if edit.key in keys[Side.THEIRS]]


def _changes(edits: list[UnitEdit], version: Document, wanted: set[bytes]) -> _Changes:
    by_word: dict[bytes, list[UnitEdit]] = {}
    for edit in edits:
        for word in edit.gained:
            by_word.setdefault(word, []).append(edit)
    unusable: dict[bytes, list[tuple[_Name, str]]] = {}
    for name, what in _unusable_names(edits, version, wanted):
        unusable.setdefault(b"".join(WORD.findall(name.text)[-1:]), []).append((name, what))
    added = [edit for edit in edits if not edit.old and edit.unit.name and _is_declaration(edit)]
    members: dict[bytes, list[UnitEdit]] = {}
    for edit in added:
        if len(edit.parents) > 1 and edit.parents[-1].kind is Kind.DEFINITION:
            members.setdefault(_last_word(edit.parents[-1]), []).append(edit)
    imports = {it for edit in edits for it in edit.bound}
    results = set(filter(None, map(_function_returning, edits)))
    places, drops = {_place(edit) for edit in added}, any(map(_drops_unseen_names, edits))
    return _Changes(edits, by_word, unusable, members, places, imports, results, drops)


def _function_returning(edit: UnitEdit) -> _Name | None:
    """The function whose `return` or `yield` the edit changed."""
    outer = tuple(takewhile(lambda unit: unit.kind is not Kind.STATEMENT, edit.parents))
    statements = edit.chain[len(outer) :]
    is_result = any(it.kind is Kind.STATEMENT and _RESULT.match(it.text) for it in statements)
    return _name_of(outer) if edit.old and is_result and outer and outer[-1].name else None


def _unusable_names(
    edits: list[UnitEdit], version: Document, wanted: set[bytes]
) -> Iterator[tuple[_Name, str]]:
    """The names that the edits removed from the version, or declare otherwise, each with which it is.

    The file is searched only for those whose words are `wanted`.
    """
    rebound = {(edit.parents, it.name, not it.path) for edit in edits for it in edit.bound}
    for edit in edits:
        for text, is_module in sorted(
            {(it.name, not it.path) for it in edit.unbound if WORD.fullmatch(it.name)}
        ):
            is_defined = (text.decode(errors="replace"),) in version.places
            if (edit.parents, text, is_module) not in rebound and not is_defined:
                yield _Name(text, is_member=False), f"no longer imports `{text.decode(errors='replace')}`"
        for name in _declared(edit):
            parts = set(WORD.findall(name.text))
            if parts & edit.lost and parts <= wanted and not name.is_left_in(version):
                yield name, f"removed `{name.text.decode(errors='replace')}`"
        if (
            edit.is_in_place
            and version.language.program
            and _is_declaration(edit)
            and _changes_declaration(edit)
        ):
            chain = edit.parents if _last_word(edit.unit) in _CONSTRUCTORS else edit.chain
            yield _name_of(chain), f"changed how {edit.unit.shown} is declared"


def _declared(edit: UnitEdit) -> Iterator[_Name]:
    """What the edit's old text gave a meaning to. A variable counts only in its function."""
    if not (old := edit.old):
        return
    if old.document.language.data:
        if not edit.new:
            yield _Name(old.name or old.text.lstrip(b"- ").strip(b"\"'\n"), is_member=True)
        return
    if old.name and _is_declaration(edit) and not edit.new:
        yield _name_of(edit.chain)
    yield from (_Name(it, is_member=True) for it in _ATTRIBUTE.findall(old.text))
    if old.kind is not Kind.VALUE and (function := old.document.place_at(old.start)):
        parameters = edit.lost if edit.new and old.kind is Kind.DEFINITION else ()
        for text in sorted({*parameters, *_VARIABLE.findall(old.text)}):
            yield _Name(text, is_member=False, function=function)


def _name_of(chain: tuple[Unit, ...]) -> _Name:
    word = _last_word(chain[-1])
    return _Name(word, is_member=len(chain) > 2 or word != chain[-1].name)


def _changes_declaration(edit: UnitEdit) -> bool:
    """Whether uses may have to change too. A new annotation, last default or plain value leaves them as they are."""
    old, new = edit.texts
    if edit.unit.kind is Kind.VALUE:
        if edit.parents[-1].kind is not Kind.DEFINITION:
            return False
        old, new = (_VALUE.sub(b"", b" ".join(texts)).split() for texts in edit.texts)
    return not all(
        not gone and _OPTIONAL.match(b"".join(new[come.start : come.stop + 1]))
        for gone, come in diff(old, new)
    )


def _is_declaration(edit: UnitEdit) -> bool:
    """Whether other code could refer to the unit: it is in no statement and no list."""
    return all(unit.kind in (Kind.DEFINITION, Kind.VALUE) for unit in edit.chain)


def _last_word(unit: Unit) -> bytes:
    return b"".join(WORD.findall(unit.name)[-1:])


def _place(edit: UnitEdit) -> tuple[bytes, ...]:
    """The unit's full name, however it is spelled: Go's method `S.Len` is in the place of the field `Len` of `S`.

    A manifest's lists of dependencies are all one place.
    """
    unit = edit.unit
    is_entry = unit.document.language.data and unit.start == unit.document.first_offset(unit.lines[0])
    if is_entry and is_dependency(edit.chain[0].path, unit.document, unit.lines[0]):
        return b"dependencies", unit.name
    return tuple(b".".join(_PATH.sub(b"", it.name) for it in edit.chain).split(b"."))
