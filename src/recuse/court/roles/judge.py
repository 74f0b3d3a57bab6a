"""The role that looks for grounds to reject a result."""

from collections.abc import Iterator

from recuse.court.contract import RoleView
from recuse.court.fence import fenced, numbered, section
from recuse.court.roles.sections import changes, code, to_critic


def sections(view: RoleView) -> Iterator[str]:
    yield from code(view)
    yield f"The result, which takes the place of the region:\n{fenced('result', view.resolution)}"
    if view.region:
        yield changes("The result, as a diff from the fork:", view.region.ours, view.resolution)
        yield changes("The result, as a diff from upstream:", view.region.theirs, view.resolution)
    yield section("Edits declared as not kept as written:", "declared", numbered(view.edits))
    yield from to_critic(view)
