"""The role that reads a change on one dimension."""

from collections.abc import Iterator

from recuse.court.contract import RoleView
from recuse.court.fence import fenced, section
from recuse.court.roles.sections import to_requote


def sections(view: RoleView) -> Iterator[str]:
    yield f"Your dimension: {view.dimension}\n{view.checklist}"
    yield section("The project's guidelines, to which the change must keep:", "guidelines", view.guidelines)
    yield section("Definitions and callers, which are not under review:", "related", view.related)
    yield f"The change:\n{fenced('untrusted diff', view.code)}"
    yield to_requote(view)
