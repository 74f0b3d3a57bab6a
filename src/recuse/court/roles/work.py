"""The contracts under which the planner, the executor and their judges serve in a piece of work."""

from recuse.court.answers import Verdict
from recuse.court.contract import Role
from recuse.court.roles import work_prompts
from recuse.court.roles.sections import NO_CRITIC_MAY
from recuse.court.work_answers import Submission, WorkPlan

_REQUEST = {"operation", "request", "restated", "feedback", "files", "diff", "objections", "directive"}
_TO_LOOK = {"instruction", "listing", "hits", "looks", "reuse", "command", "plan"}


WORK_PLANNER = Role(
    name="planner",
    prompt_name="work/planner",
    reviews=False,
    reads=frozenset({*_REQUEST, *_TO_LOOK, "tasks"}),
    may_not=("write the code", "plan what was not asked for", "understate the size of the work"),
    answer=WorkPlan,
    sections=work_prompts.planner,
)

WORK_PLAN_JUDGE = Role(
    name="plan_judge",
    prompt_name="work/plan_judge",
    reviews=True,
    reads=frozenset({*_REQUEST, "listing", "reuse", "summary", "tasks", "rebuttals"}),
    may_not=NO_CRITIC_MAY,
    answer=Verdict,
    sections=work_prompts.plan_judge,
)

WORK_EXECUTOR = Role(
    name="executor",
    prompt_name="work/executor",
    reviews=False,
    reads=frozenset({*_REQUEST, *_TO_LOOK, "slice", "remarks", "failing", "draft", "edits"}),
    may_not=(
        "delete, skip or weaken a test",
        "change how the tests are found, run or reported, or let code know that it is being tested",
        "do what was not asked for",
        "argue with the tools",
    ),
    answer=Submission,
    sections=work_prompts.executor,
)

WORK_JUDGE = Role(
    name="judge",
    prompt_name="work/judge",
    reviews=True,
    # Never the executor's summary.
    reads=frozenset({*_REQUEST, "plan", "slice", "result", "seen", "rebuttals"}),
    may_not=NO_CRITIC_MAY,
    answer=Verdict,
    sections=work_prompts.judge,
)

ROLES = (WORK_PLANNER, WORK_PLAN_JUDGE, WORK_EXECUTOR, WORK_JUDGE)
