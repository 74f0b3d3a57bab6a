"""The role that tries to refute one claim."""

from collections.abc import Iterator

from recuse.court.contract import RoleView
from recuse.court.fence import fenced, section


def sections(view: RoleView) -> Iterator[str]:
    if view.question:
        yield f"The claim comes from a search for this:\n{view.question}"
    yield section("Definitions and callers:", "related", view.related)
    yield section("The code:", "untrusted code", view.code)
    yield f"The claim:\n{fenced('claim', view.claim)}"
    if not view.is_located:
        yield "Its quote is nowhere in the code. Judge what it says, not how it quotes."
