"""One file as each tree has it, and what can be wrong with it."""

from typing import NamedTuple

from recuse.checks.interfaces.lookup import Target
from recuse.checks.interfaces.resolver import Resolver
from recuse.syntax.symbols.outline import Outline

GONE = "`$name` is no longer there after $changer change, and $user code still uses it."


class View(NamedTuple):
    """One file in one tree. Its path is None where the tree lacks it."""

    resolver: Resolver
    path: str | None

    @property
    def outline(self) -> Outline:
        assert self.path
        return self.resolver.project.outline(self.path)

    @property
    def text(self) -> bytes:
        return self.resolver.project.text(self.path or "")


class Views(NamedTuple):
    """One file in the result and in both parents."""

    result: View
    checked: View  # the result again, with a thorough resolver that confirms a fault
    user: View  # the parent that wrote the use
    changer: View


class BrokenUse(NamedTuple):
    """A broken use. Those of one name and kind in one file make one finding."""

    name: bytes
    kind: str
    title: str  # $name, $user and $changer are filled in
    sure: bool
    lines: list[int]
    before: Target  # what the name meant to the side that wrote the use
    after: Target | None = None
    related: tuple[bytes, ...] = ()  # other names at fault, such as a parameter's
