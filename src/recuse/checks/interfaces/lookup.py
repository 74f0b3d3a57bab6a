"""The answer to "what does this name mean?"."""

from collections.abc import Iterable
from typing import NamedTuple

from recuse.syntax.symbols.modules import Module
from recuse.syntax.symbols.outline import ImportedName, Symbol

Target = Symbol | ImportedName | Module


class Found(NamedTuple):
    """What a name means. With no targets, `sure` tells one that is absent from one that we cannot follow."""

    targets: tuple[Target, ...] = ()
    sure: bool = True

    @property
    def symbols(self) -> list[Symbol]:
        return [target for target in self.targets if isinstance(target, Symbol)]


UNKNOWN = Found(sure=False)


def union(founds: Iterable[Found], sure: bool = True) -> Found:
    founds = list(founds)
    targets = dict.fromkeys(target for found in founds for target in found.targets)
    return Found(tuple(targets), sure and all(found.sure for found in founds))


def nearest(founds: Iterable[Found]) -> Found:
    """The first with targets. With none, the doubt of all."""
    sure = True
    for found in founds:
        if found.targets:
            return found
        sure &= found.sure
    return Found(sure=sure)
