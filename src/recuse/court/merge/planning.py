"""Have the planner group and order the conflicted files, and the plan judge dispute that."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from recuse.core.conflicts import Conflict
from recuse.core.model_log import PLAN, DisputeRecord, Ending
from recuse.core.phrases import clipped
from recuse.court.answers import Objection, Plan
from recuse.court.dispute import Dispute
from recuse.court.privacy import without_secrets
from recuse.court.role_client import RoleClient
from recuse.court.roles import PLAN_JUDGE, PLANNER
from recuse.models.calls import Unanswered

_ROOM = 200_000  # characters of code, shared among all conflicts


class Planned(NamedTuple):
    record: DisputeRecord
    groups: list[list[str]]  # a file that is in none is taken alone
    raised: list[str]  # the files that anyone, in any round, wanted a person for


def plan(roles: RoleClient, files: Mapping[str, Sequence[Conflict]]) -> Planned:
    """Run the dispute on a plan. One that is not agreed is not followed, but the risks raised in it stand."""

    def veto(proposal: Plan) -> list[Objection]:
        named = Counter(path for task in proposal.tasks for path in task.files)
        twice = ", ".join(path for path in sorted(files) if named[path] > 1)
        return [Objection("twice", f"Name each file only once: {twice}")] if twice else []

    dispute = Dispute(roles, PLANNER, PLAN_JUDGE, {"conflicts": _overview(files)}, veto)
    is_waiting = False
    try:
        dispute.run()
        if dispute.is_agreed:
            ending, why = Ending.SETTLED, "The plan is agreed."
        else:
            ending, why = Ending.DISPUTED, "No plan was agreed, so each file is heard alone."
    except Unanswered as error:
        ending, why, is_waiting = Ending.UNFINISHED, str(error), error.is_waiting
    tasks = [task for proposal in dispute.proposals for task in proposal.value.tasks]
    raised = {path for task in tasks if task.needs_person for path in task.files}
    points = [point for verdict in dispute.verdicts for point in verdict.value.against]
    raised.update(point.file for point in points)
    agreed = dispute.proposals[-1].value.tasks if ending is Ending.SETTLED else ()
    record = DisputeRecord(
        id=PLAN,
        file="",
        ending=ending,
        why=why,
        is_waiting=is_waiting,
        cast=roles.cast,
        turns=tuple(dispute.turns),
    )
    groups = [[path for path in task.files if path in files] for task in agreed]
    return Planned(record, groups, sorted(raised & files.keys()))


def _overview(files: Mapping[str, Sequence[Conflict]]) -> str:
    findings = [conflict.finding for path in sorted(files) for conflict in files[path]]
    room = _ROOM // len(findings)
    return "\n".join(
        f"{finding.file} {finding.entity}\n"
        + without_secrets("".join(f"{commit.side}: {commit}\n" for commit in finding.commits))
        + clipped(finding.evidence, room, "...\n")
        for finding in findings
    )
