"""The role that looks for grounds to reject a plan."""

from collections.abc import Iterator

from recuse.court.contract import RoleView
from recuse.court.fence import fenced, numbered, section
from recuse.court.roles.sections import to_critic


def sections(view: RoleView) -> Iterator[str]:
    yield section("The files with open conflicts:", "conflicts", view.conflicts)
    yield f"The plan:\n{fenced('plan', numbered(view.tasks))}"
    yield from to_critic(view)
