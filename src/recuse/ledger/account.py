"""What became of the edits to one text, as line numbers."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from recuse.core.report import Outcome
from recuse.core.sides import Side
from recuse.ledger.chunks import Chunk
from recuse.merging.align import Link, Substitution


@dataclass
class ChunkEdit:
    """One side's edit of one chunk."""

    side: Side
    chunk: Chunk
    missing: set[int] = field(default_factory=set)  # lines of the side that the result lacks
    back: set[int] = field(default_factory=set)  # lines of the base that the side removed and the result has
    contested: bool = False  # the other side changed lines that this edit changed, or the lines around it
    otherwise: Outcome = Outcome.KEPT  # its outcome if nothing is missing or back
    remark: str = ""  # why what is missing or back counts as lost
    note: str = ""  # where the rest went, which explains no loss
    rewordings: dict[int, Link] = field(default_factory=dict)  # for a missing line, its counterpart
    misplaced: dict[int, int] = field(default_factory=dict)  # for a missing line, the wrong place that it has
    left_out: set[int] = field(default_factory=set)  # missing lines whose neighbours now meet
    rewritten: dict[int, set[Substitution]] = field(default_factory=dict)  # see `Matching.needless_rewrites`
    is_dead: bool = False  # some misplaced line can never run
    kept: int = 0  # how many of the side's lines count

    def misplace(self, line: int, there: int, why: str) -> None:
        self.missing.add(line)
        self.misplaced[line] = there
        self.remark = self.remark or why

    @property
    def is_lost(self) -> bool:
        """Whether any of it is absent, misplaced or reworded."""
        return bool(self.missing or self.back)

    @property
    def outcome(self) -> Outcome:
        if not self.is_lost:
            return self.otherwise
        return Outcome.LOST if self.back or self.missing - self.rewordings.keys() else Outcome.REWORDED


class Repeat(NamedTuple):
    """Lines of the result, and their copy right after them."""

    first: list[int]
    second: list[int]
    is_code: bool  # they are whole statements, which now run twice

    @property
    def lines(self) -> range:
        return range(self.first[0], self.second[-1] + 1)


@dataclass
class Surplus:
    """What the result does to one chunk that neither side did."""

    chunk: Chunk
    dropped: set[int]  # lines of the base that both sides kept
    foreign: set[int]  # lines of the result
    doubled: list[tuple[int, int]]  # lines of the result that are our and their version of one line
    is_replaced: bool  # there is about as much foreign code as was dropped
    repeats: list[Repeat]  # what is foreign in these is also in `foreign`


@dataclass
class Account:
    items: list[ChunkEdit] = field(default_factory=list)
    surpluses: list[Surplus] = field(default_factory=list)

    def copy(self) -> "Account":
        """One that can be amended."""
        return Account(
            [replace(item, missing=set(item.missing), back=set(item.back)) for item in self.items],
            [replace(surplus, foreign=set(surplus.foreign)) for surplus in self.surpluses],
        )

    @property
    def is_clean(self) -> bool:
        return not self.surpluses and all(not item.is_lost for item in self.items)
