"""The role that tries to refute one claim."""

from collections.abc import Iterator

from recuse.court.contract import View
from recuse.court.fence import fenced, section


def brief(view: View) -> Iterator[str]:
    yield f"The claim comes from a search for this:\n{view.question}" if view.question else ""
    yield section("Definitions and callers:", "related", view.related)
    yield section("The code:", "untrusted code", view.code)
    yield f"The claim:\n{fenced('claim', view.claim)}"
    yield (
        "" if view.is_located else "Its quote is nowhere in the code. Judge what it says, not how it quotes."
    )
