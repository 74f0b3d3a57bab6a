"""The role that looks for defects in a sweep. It is never told what other rounds found."""

from collections.abc import Iterator

from recuse.court.contract import RoleView
from recuse.court.fence import fenced
from recuse.court.roles.sections import to_requote


def sections(view: RoleView) -> Iterator[str]:
    yield f"The question:\n{view.question}"
    yield f"Your angle: {view.angle}"
    yield f"The files:\n{fenced('untrusted code', view.code)}"
    yield to_requote(view)
