"""The two sides of a merge, and the three versions of anything in it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, TypeVar

T = TypeVar("T", covariant=True)
U = TypeVar("U")


class Side(StrEnum):
    OURS = "ours"
    THEIRS = "theirs"

    @property
    def other(self) -> "Side":
        return Side.THEIRS if self is Side.OURS else Side.OURS

    @property
    def whose(self) -> str:
        """The possessive, for messages."""
        return "our" if self is Side.OURS else "their"


@dataclass(frozen=True, slots=True)
class Versions(Generic[T]):
    base: T
    ours: T
    theirs: T

    def __getitem__(self, side: Side) -> T:
        return self.ours if side is Side.OURS else self.theirs

    def __iter__(self) -> Iterator[T]:
        return iter((self.base, self.ours, self.theirs))

    @staticmethod
    def of(base: U, inputs: Mapping[Side, U]) -> "Versions[U]":
        return Versions(base, inputs[Side.OURS], inputs[Side.THEIRS])

    def map(self, function: Callable[[T], U]) -> "Versions[U]":
        return Versions(function(self.base), function(self.ours), function(self.theirs))
