"""The only role that proposes text."""

from collections.abc import Iterator

from recuse.court.contract import RoleView
from recuse.court.fence import fenced, numbered, section
from recuse.court.roles.sections import code, to_proposer


def sections(view: RoleView) -> Iterator[str]:
    yield from code(view)
    yield section("Earlier decisions, with which yours should be consistent:", "earlier", view.earlier)
    if view.resolution is not None:
        yield f"Your last answer:\n{fenced('resolution', view.resolution)}"
        yield section("What you declared with it:", "declared", numbered(view.edits))
    yield from to_proposer(view)
