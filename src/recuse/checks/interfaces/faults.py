"""What can be wrong with a use."""

from typing import NamedTuple

from recuse.checks.interfaces.resolver import Target


class Fault(NamedTuple):
    """Faults of one name and kind in one file make one finding."""

    name: bytes
    kind: str
    title: str  # $name, $user and $changer are filled in
    sure: bool
    lines: list[int]
    before: Target  # what the name meant to the side that wrote the use
    after: Target | None = None
