"""The contracts under which the planner, the executor and their judges serve in a piece of work."""

from recuse.court.answers import Verdict
from recuse.court.contract import Role
from recuse.court.roles import work_briefs
from recuse.court.roles.sections import NO_CRITIC_MAY
from recuse.court.work_answers import Submission, WorkPlan

_MATTER = {"operation", "request", "restated", "feedback", "files", "diff", "objections", "directive"}
_TO_LOOK = {"instruction", "listing", "hits", "looks", "reuse", "command", "plan"}


OUTLINER = Role(
    name="planner",
    charter="work/planner",
    reviews=False,
    reads=frozenset({*_MATTER, *_TO_LOOK, "tasks"}),
    may_not=("write the code", "plan what was not asked for", "understate the size of the work"),
    answer=WorkPlan,
    brief=work_briefs.planner,
)

OUTLINE_JUDGE = Role(
    name="plan_judge",
    charter="work/plan_judge",
    reviews=True,
    reads=frozenset({*_MATTER, "listing", "reuse", "summary", "tasks", "rebuttals"}),
    may_not=NO_CRITIC_MAY,
    answer=Verdict,
    brief=work_briefs.plan_judge,
)

BUILDER = Role(
    name="executor",
    charter="work/executor",
    reviews=False,
    reads=frozenset({*_MATTER, *_TO_LOOK, "slice", "remarks", "failing", "draft", "edits"}),
    may_not=(
        "delete, skip or weaken a test",
        "change how the tests are found, run or reported, or let code know that it is being tested",
        "do what was not asked for",
        "argue with the tools",
    ),
    answer=Submission,
    brief=work_briefs.executor,
)

STEP_JUDGE = Role(
    name="judge",
    charter="work/judge",
    reviews=True,
    # Never the executor's summary.
    reads=frozenset({*_MATTER, "plan", "slice", "result", "seen", "rebuttals"}),
    may_not=NO_CRITIC_MAY,
    answer=Verdict,
    brief=work_briefs.judge,
)

ROLES = (OUTLINER, OUTLINE_JUDGE, BUILDER, STEP_JUDGE)
