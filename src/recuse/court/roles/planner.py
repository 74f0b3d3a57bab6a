"""The role that groups and orders related conflicts."""

from collections.abc import Iterator

from recuse.court.contract import RoleView
from recuse.court.fence import numbered, section
from recuse.court.roles.sections import to_proposer


def sections(view: RoleView) -> Iterator[str]:
    yield section("The files with open conflicts:", "conflicts", view.conflicts)
    yield section("Your last plan:", "plan", numbered(view.tasks))
    yield from to_proposer(view)
