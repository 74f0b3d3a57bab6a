"""The parts that prompts share. What changes between rounds comes last, so that a prefix can be cached."""

from collections.abc import Iterator
from difflib import unified_diff

from recuse.court.contract import RoleView
from recuse.court.fence import fenced, numbered, section

NO_CRITIC_MAY = ("write or change the work that you judge", "approve what you were not shown")
_AT_A_GLANCE = 10  # lines that can be compared without a diff


def code(view: RoleView) -> Iterator[str]:
    yield section("The file, and the entity in it:", "place", view.place)
    yield section("The commits behind each side's edit:", "commits", view.commits)
    yield section("Definitions that the region may depend on:", "definitions", view.definitions)
    yield section("Related changes elsewhere in this file:", "elsewhere", view.elsewhere)
    yield section("The lines just before the region. They stay as they are:", "before", view.before)
    if region := view.region:
        yield f"The region at the merge base:\n{fenced('base', region.base)}"
        yield f"The region in the fork (ours):\n{fenced('ours', region.ours)}"
        yield f"The region upstream (theirs):\n{fenced('theirs', region.theirs)}"
    yield section("The region as the merge has it:", "region", view.current)
    yield section("The lines just after the region. They stay as they are:", "after", view.after)
    if region:
        yield changes("What the fork did, as a diff from the base:", region.base, region.ours)
        yield changes("What upstream did, as a diff from the base:", region.base, region.theirs)
    yield section("What the checks found in the region, which is to be repaired:", "faults", view.faults)


def changes(heading: str, old: str, new: str) -> str:
    before, after = old.splitlines(), new.splitlines()
    is_needed = before and after and len(before) + len(after) > _AT_A_GLANCE
    diff = list(unified_diff(before, after, n=1, lineterm=""))[2:] if is_needed else []
    return section(heading, "diff", "\n".join(diff))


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


def to_requote(view: RoleView) -> str:
    heading = (
        "You gave these findings, and their `evidence` is not in the code. Give them again, quoted verbatim:"
    )
    return section(heading, "misquoted", numbered(view.misquoted))
