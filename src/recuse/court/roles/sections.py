"""The parts that prompts share. What changes between rounds comes last, so that a prefix can be cached."""

from collections.abc import Iterator

from recuse.court.fence import numbered, section
from recuse.court.role_access import RoleView


def to_proposer(view: RoleView) -> Iterator[str]:
    objections = numbered(each.text for each in view.objections or ())
    yield section("Objections to it. Repair each, or rebut it with evidence:", "objections", objections)
    yield _directive(view)


def to_critic(view: RoleView) -> Iterator[str]:
    if view.objections:
        objections = numbered(each.text for each in view.objections)
        yield section(
            "Your objections to an earlier answer. Withdraw or maintain each:", "objections", objections
        )
        yield section("The rebuttals:", "rebuttals", "\n\n".join(map(str, view.rebuttals)))
    yield _directive(view)


def _directive(view: RoleView) -> str:
    heading = (
        "This is the last round. Work under this directive from a meta-review, as far as your rules allow:"
    )
    return section(heading, "directive", view.directive)
