"""The roles. Each is a contract, a system prompt in prompts/, and a pure function from a view to a prompt."""

from typing import Any

from recuse.court.answers import Defects, Plan, Proposal, Verdict, VerifierAnswer
from recuse.court.contract import Role
from recuse.court.roles import executor, finder, judge, plan_judge, planner, reviewer, verifier, work
from recuse.court.roles.sections import NO_CRITIC_MAY

_CODE = {"place", "before", "region", "after", "current", "faults", "commits", "elsewhere", "definitions"}
_DISPUTE = {"objections", "directive"}


EXECUTOR = Role(
    name="executor",
    reviews=False,
    reads=frozenset({*_CODE, *_DISPUTE, "earlier", "resolution", "edits"}),
    may_not=(
        "change anything outside the region",
        "drop an edit without declaring it",
        "argue with the tools",
    ),
    answer=Proposal,
    sections=executor.sections,
)

JUDGE = Role(
    name="judge",
    reviews=True,
    reads=frozenset({*_CODE, *_DISPUTE, "resolution", "edits", "rebuttals"}),  # never the executor's reason
    may_not=NO_CRITIC_MAY,
    answer=Verdict,
    sections=judge.sections,
)

PLANNER = Role(
    name="planner",
    reviews=False,
    reads=frozenset({*_DISPUTE, "conflicts", "tasks"}),
    may_not=("resolve a conflict", "lower the risk of a file"),
    answer=Plan,
    sections=planner.sections,
)

PLAN_JUDGE = Role(
    name="plan_judge",
    reviews=True,
    reads=frozenset({*_DISPUTE, "conflicts", "tasks", "rebuttals"}),
    may_not=(*NO_CRITIC_MAY, "lower the risk of a file"),
    answer=Verdict,
    sections=plan_judge.sections,
)

REVIEWER = Role(
    name="reviewer",
    reviews=True,
    reads=frozenset({"dimension", "checklist", "guidelines", "related", "code", "misquoted"}),
    may_not=NO_CRITIC_MAY,
    answer=Defects,
    sections=reviewer.sections,
)

FINDER = Role(
    name="finder",
    reviews=True,
    reads=frozenset({"question", "angle", "code", "misquoted"}),  # never what another round found
    may_not=NO_CRITIC_MAY,
    answer=Defects,
    sections=finder.sections,
)

VERIFIER = Role(
    name="verifier",
    reviews=True,
    reads=frozenset({"question", "related", "code", "claim", "is_located"}),  # never who made the claim
    may_not=(NO_CRITIC_MAY[0], "refute what you were not shown"),
    answer=VerifierAnswer,
    sections=verifier.sections,
)

ROLES: dict[str, Role[Any]] = {
    role.prompt_name or role.name: role
    for role in (EXECUTOR, JUDGE, PLANNER, PLAN_JUDGE, REVIEWER, FINDER, VERIFIER, *work.ROLES)
}
