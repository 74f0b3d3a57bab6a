"""The kinds and sizes of work that can be asked for."""

from enum import StrEnum

APPROVAL = "approval"
"""The rule of the finding that stands for a gate at which work waits."""

VETO = "veto"
"""That of the finding for a step which the executor could not get past the tools."""


class Tier(StrEnum):
    TRIVIAL = "trivial"
    SMALL = "small"
    STANDARD = "standard"
    LARGE = "large"

    @property
    def rank(self) -> int:
        return list(Tier).index(self)

    @property
    def has_plan(self) -> bool:
        return self in (Tier.STANDARD, Tier.LARGE)


class Operation(StrEnum):
    FEATURE = "feature"
    CHANGE = "change"
    FIX = "fix"
    REFINE = "refine"
    MVP = "mvp"
