"""Whether the values that two sides gave to neighbouring names can stand together."""

import operator
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from recuse.resolve.unit_edits import UnitEdit
from recuse.syntax.outline import Kind, Unit
from recuse.syntax.tokens import words
from recuse.syntax.version_numbers import version_in

_NUMBER = re.compile(
    rb"(?<![\w.])(-?)(0x[\da-f]+|0b[01]+|\d[\d_]*(?:\.\d+)?)([a-z%]*)(?: *<< *(\d\d?))?(?![\w.])", re.I
)
_NAME_PART = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NO_IDENTITY = re.compile(rb"(?i)\W*(?:true|false|yes|no|on|off|none|null|nil|0|\w+\(\))?\W*")
_SWITCH = re.compile(rb"(?i)true|false|yes|no|on|off")
_ADDRESS = re.compile(rb"\W*\d{1,3}(?:\.\d{1,3}){3}(?:[/:]\d+)?\W*")
_VERSION_KEY = re.compile(rb"""version["']? *[:=] *\S+""")
_CHECKSUM = re.compile(rb"(?i)sha\d*(?:sum)?\b|hash|checksum|digest|integrity")
_SAME_VALUE = "Both sides gave the same value to something new."
_RELATIONS = (
    *(operator.lt, operator.le, operator.ne, operator.ge, operator.gt),
    *(lambda x, y: x + y <= 1, lambda x, y: x + y <= 100),  # shares of one whole
)


class Quantity(NamedTuple):
    amount: float
    unit: bytes


def collision(ours: UnitEdit, theirs: UnitEdit, around: Unit) -> str:
    """Why two new values may not both be used. Codes, ids and ports must differ, unless their neighbours do not."""
    if not (ours.new and theirs.new) or (ours.old and theirs.old):
        return ""
    if _are_crossed_bounds(ours.new, theirs.new) or _are_crossed_bounds(theirs.new, ours.new):
        return "The new minimum is above the maximum."
    if _value(ours.new) == _value(theirs.new) and _draws_on_a_variable(ours.new, around):
        return "Both sides take the next value from one source."
    if _may_be_one_number(ours.new, theirs.new, around) or _may_be_one_number(theirs.new, ours.new, around):
        return "One new constant is computed, and may equal the other."
    if _is_variant(ours.new, theirs.new) or _is_variant(theirs.new, ours.new):
        return f"{ours.new.shown} and {theirs.new.shown} may be two ways to set one thing."
    if _share_an_identity(ours.new, theirs.new, around):
        return _SAME_VALUE
    value, numbers = _value(ours.new), _numbers(ours.new) & _numbers(theirs.new)
    is_same = value == _value(theirs.new) and _is_literal(value) and not _NO_IDENTITY.fullmatch(value)
    if not (is_same or numbers) or _is_version(value):
        return ""
    is_usual = (
        _literals_in(around)[value] > 1 if is_same or _quantity(value) else numbers <= _numbers_in(around)
    )
    return "" if is_usual else _SAME_VALUE


@lru_cache(2)  # as with the next two, all regions of a long list ask in a row
def _literals_in(around: Unit) -> Counter[bytes]:
    """How many of its named values have each literal that could identify one."""
    values = (_value(it) for it in around.children if it.kind is Kind.VALUE)
    return Counter(it for it in values if _is_literal(it) and not _NO_IDENTITY.fullmatch(it))


@lru_cache(2)
def _numbers_in(around: Unit) -> set[Quantity]:
    return {number for it in around.children if it.kind is Kind.VALUE for number in _numbers(it)}


@lru_cache(8)
def _identities(around: Unit, key: bytes) -> set[bytes]:
    """The values that its records have for a key. Empty unless all differ."""
    values = [_value(it) for record in around.children for it in record.named.get(key, ())]
    return distinct if len(distinct := set(values)) == len(values) else set()


def _share_an_identity(ours: Unit, theirs: Unit, around: Unit) -> bool:
    """Whether two new records agree in a key, such as an address, in which all their neighbours differ."""
    a, b = (
        {(it.name, _value(it)) for it in unit.children if it.name and not has_version(it)}
        for unit in (ours, theirs)
    )
    for key, value in a & b:
        known = _identities(around, key)
        if known and value not in known and not _NO_IDENTITY.fullmatch(value):
            return True
    return False


def _may_be_one_number(computed: Unit, other: Unit, around: Unit) -> bool:
    """Whether two constants are of one series, as `CMD_B` and `CMD_C` are, and one counts on from a third."""
    series = _NAME_PART.findall(computed.name)[:1]
    if not (_quantity(_value(other)) and series == _NAME_PART.findall(other.name)[:1]):
        return False
    return any(map(_numbers, _mentioned(computed, around)))


def _mentioned(unit: Unit, around: Unit) -> Iterator[Unit]:
    """The neighbours that its value names."""
    return (it for name in words([_value(unit)]) for it in around.named.get(name, ()))


def _is_variant(option: Unit, other: Unit) -> bool:
    """Whether a switch has all of another's name and more, as `inlineSourceMap` has `sourceMap`."""
    are_switches = all(_SWITCH.fullmatch(_value(it)) for it in (option, other))
    return are_switches and set() < _name_parts(other) < _name_parts(option)


def _draws_on_a_variable(unit: Unit, around: Unit) -> bool:
    """Whether the value calls or advances a variable beside it, as `next(ids)` and `count++` do."""
    is_active = re.search(rb"\(|\+\+", _value(unit))
    return bool(is_active) and any(it.kind is Kind.VALUE for it in _mentioned(unit, around))


def companion(a: UnitEdit, b: UnitEdit) -> str:
    """Why one side's value may go with the version that the other replaced: as its checksum, or as its plugin."""
    for bump, other in ((a, b), (b, a)):
        if bump.old and bump.new and other.new and has_version(bump.old) and has_version(bump.new):
            old, new = (version_in(_value(it))[0].numbers[0] for it in (bump.old, bump.new))
            is_plugin = _name_parts(bump.old) < _name_parts(other.new) and old != new
            is_behind = [it.numbers[0] for it in version_in(_value(other.new))] == [old]
            if (is_plugin and is_behind) or _CHECKSUM.search(other.new.name):
                return f"{other.new.shown} may belong to the old version of {bump.old.shown}."
    return ""


def _are_crossed_bounds(low: Unit, high: Unit) -> bool:
    least, most = _quantity(_value(low)), _quantity(_value(high))
    is_range = _name_parts(low) & {b"min", b"minimum"} and _name_parts(high) & {b"max", b"maximum"}
    return bool(is_range and least and most and least.amount > most.amount)


def same_constant(ours: UnitEdit, theirs: UnitEdit, around: Unit) -> str:
    """Why two new types may not both be used: each gives a constant a number that nothing beside them does."""
    a, b = (
        {it.text.strip() for it in edit.new.children if it.kind is Kind.VALUE and _numbers(it)}
        if edit.new and not edit.old
        else set()
        for edit in (ours, theirs)
    )
    return _SAME_VALUE if any(text not in around.text for text in a & b) else ""


def mismatch(ours: UnitEdit, theirs: UnitEdit) -> str:
    """Why two values, each of which one side changed, may have to be chosen together.

    Versions and sentences need not be. Nor need two numbers, if whatever holds between them in all three versions
    still does.
    """
    if not (ours.old and ours.new and theirs.old and theirs.new):
        return ""
    a, new_a, b, new_b = values = list(map(_value, (ours.old, ours.new, theirs.old, theirs.new)))
    names = f"{ours.old.shown} and {theirs.old.shown}"
    if all(map(_is_version, values)):
        low, new_low, high, new_high = map(
            version_in, values if version_in(a) < version_in(b) else values[2:] + values[:2]
        )
        is_crossed = max(low, new_low) < high and low < new_high < new_low
        return f"{names} would compare as they do on neither side." if is_crossed else ""
    if all(map(_is_text, values)) or all(map(_is_version, (a, new_a))) or all(map(_is_version, (b, new_b))):
        return ""
    quantities = list(filter(None, map(_quantity, values)))
    if len(quantities) == len(values) and len({it.unit for it in quantities}) == 1:
        x, new_x, y, new_y = (it.amount for it in quantities)
        are_flags = {x, new_x, y, new_y} <= {0, 1}
        is_kept = not are_flags and all(
            holds(new_x, new_y) for holds in _RELATIONS if holds(x, y) and holds(new_x, y) and holds(x, new_y)
        )
        return "" if is_kept else f"{names} would compare as they do on neither side."
    return f"{names} may have to fit each other."


def has_version(unit: Unit) -> bool:
    return _is_version(_value(unit))


def _value(unit: Unit) -> bytes:
    """The code after its name and type."""
    code = b"".join(_spaced(unit))
    rest = code.partition(unit.name)[2] if unit.name else code
    return re.sub(rb"""^["']?\s*(?:[^="'\n]*=>?|:)?""", b"", rest, count=1).strip()


def _spaced(unit: Unit) -> list[bytes]:
    ends = [unit.start, *(token.end for token in unit.code)]
    return [b" " * (end < token.start) + token.text for end, token in zip(ends, unit.code, strict=False)]


def _numbers(unit: Unit) -> set[Quantity]:
    value = _VERSION_KEY.sub(b"", _value(unit))
    return set() if _is_version(value) else {it for it in map(_parsed, _NUMBER.finditer(value)) if it.amount}


def _quantity(value: bytes) -> Quantity | None:
    """The value's number, if it has just one. Whatever else it has is the unit, as in `5 * time.Second`."""
    found = list(_NUMBER.finditer(value))
    if len(found) != 1:
        return None
    return Quantity(_parsed(found[0]).amount, found[0][3] + _NUMBER.sub(b"", value).strip(b"\"'() "))


def _parsed(match: re.Match[bytes]) -> Quantity:
    sign, digits, unit, shift = match.groups()
    amount = int(digits[:64], 0) if digits[1:2].isalpha() else float(digits.replace(b"_", b""))
    return Quantity(amount * 2 ** int(shift or 0) * (-1 if sign else 1), unit)


def _is_literal(value: bytes) -> bool:
    return value.startswith((b'"', b"'")) or _quantity(value) is not None


def _is_version(value: bytes) -> bool:
    """`1.5` is a plain number, unless quotes or a sign say otherwise."""
    return bool(version_in(value)) and not _NUMBER.fullmatch(value) and not _ADDRESS.fullmatch(value)


def _is_text(value: bytes) -> bool:
    """Whether it is words for people to read."""
    return value.count(b" ") > 1 and not re.search(rb" -|&&|[$=]", value) and value[:1] in b"\"'"


def _name_parts(unit: Unit) -> set[bytes]:
    return {part.lower() for part in _NAME_PART.findall(unit.name)}
