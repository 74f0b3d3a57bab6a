"""Turn values into nested lists that name their types, and back. Unlike a pickle, these cannot run code.

A value is made of None, bools, numbers, strings, bytes, the containers in `_CONTAINERS`, and the dataclasses,
NamedTuples and enums that `_PACKAGES` declare. A new type of these kinds needs no entry here.

    >>> from_plain(to_plain({Side.OURS: range(3)}))
    {<Side.OURS: 'ours'>: range(0, 3)}
"""

from collections.abc import Callable, Iterable
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

_PACKAGES = ("core", "git", "syntax", "merging", "ledger", "checks", "resolve")
_SCALARS = {type(None), bool, int, float, bytes}


class _Form(NamedTuple):
    """How a type is taken apart and put together."""

    split: Callable[[Any], Iterable[Any]]
    join: Callable[[list[Any]], Any]


_CONTAINERS: dict[type, _Form] = {
    **{kind: _Form(iter, kind) for kind in (list, tuple, set, frozenset)},
    dict: _Form(dict.items, dict),
    range: _Form(lambda it: (it.start, it.stop, it.step), lambda parts: range(*parts)),
    str: _Form(  # one that may hold a lone surrogate, as a path that is not UTF-8 does
        lambda it: [it.encode(errors="surrogatepass")], lambda parts: parts[0].decode(errors="surrogatepass")
    ),
}


def to_plain(value: Any) -> Any:
    """A scalar, or a list of a type's name and the value's parts. TypeError if it holds any other type."""
    kind: type = type(value)
    if kind in _SCALARS or (kind is str and value.isascii()):
        return value
    name = _name_of(kind)
    return [name, *map(to_plain, _form_of(name).split(value))]


def from_plain(data: Any) -> Any:
    return _form_of(data[0]).join([*map(from_plain, data[1:])]) if type(data) is list else data


@cache
def _name_of(kind: type) -> str:
    if kind in _CONTAINERS:
        return kind.__name__
    return f"{kind.__module__.removeprefix('recuse.')}:{kind.__qualname__}"


@cache
def _form_of(name: str) -> _Form:
    if form := next((form for kind, form in _CONTAINERS.items() if kind.__name__ == name), None):
        return form
    module, _, path = name.partition(":")
    kind: Any = None
    if module.partition(".")[0] in _PACKAGES:
        kind = import_module(f"recuse.{module}")
        for part in path.split("."):
            kind = getattr(kind, part, None)
    if isinstance(kind, type) and _name_of(kind) == name:  # declared there, and not merely imported
        if issubclass(kind, Enum):
            return _Form(lambda it: [it.value], lambda parts: kind(*parts))
        if issubclass(kind, tuple) and hasattr(kind, "_make"):
            return _Form(iter, kind._make)
        if is_dataclass(kind) and kind.__eq__ is not object.__eq__:  # else a copy is another value
            return _dataclass_form(kind)
    raise TypeError(f"{name} is not plain data.")


def _dataclass_form(kind: Any) -> _Form:
    names = [field.name for field in fields(kind)]

    def join(parts: list[Any]) -> object:
        value = object.__new__(kind)
        for name, part in zip(names, parts, strict=True):
            object.__setattr__(value, name, part)
        return value

    return _Form(lambda it: [getattr(it, name) for name in names], join)
