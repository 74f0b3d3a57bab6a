"""Phases 0 to 2: restate the request, find what can be reused, and have a task list disputed."""

import re

from recuse.core import progress
from recuse.core.errors import RecuseError
from recuse.core.globs import matches
from recuse.core.work import Operation, Tier
from recuse.court.answers import Objection
from recuse.court.dispute import Dispute
from recuse.court.fence import numbered
from recuse.court.role_client import RoleClient
from recuse.court.roles import WORK_PLAN_JUDGE, WORK_PLANNER
from recuse.court.work_answers import Task, WorkPlan
from recuse.workflows.work.path_rules import MANIFESTS, is_plain
from recuse.workflows.work.sizing import expected
from recuse.workflows.work.state import SLICES, Phase, WorkState
from recuse.workflows.work.work_client import LOOKS, WorkClient
from recuse.workflows.work.workspace import Workspace

_LIKE_CODE = re.compile(r"`([\w.]{3,})[^`]*`|\b(\w+_\w+|[A-Za-z]*[a-z][A-Z]\w*|\w{3,}(?=\())")


def intake(workspace: Workspace, roles: RoleClient) -> None:
    """Have the planner restate the request. It is shown the files that this names, and where its words occur."""
    request, client = workspace.work.request, _planner_client(workspace, roles, looks=0)
    named = (word.rstrip(".") for word in re.findall(r"[\w./-]+", request))
    words = ["".join(found).rpartition(".")[2] for found in _LIKE_CODE.findall(request)]
    client.fetch([path for path in named if path in workspace.base], words)
    _adopt(workspace, client.ask(WORK_PLANNER, {}).value)


def research(workspace: Workspace, roles: RoleClient) -> None:
    """Have the planner look for code to reuse. Small work gets one look, and no manifests."""
    is_light = workspace.work.size.tier is Tier.SMALL
    client = _planner_client(workspace, roles, looks=1 if is_light else LOOKS)
    if not is_light:
        client.fetch([path for path in workspace.base if "/" not in path and matches(path, MANIFESTS)])
    _adopt(workspace, client.ask(WORK_PLANNER, {}).value)


def plan(workspace: Workspace, roles: RoleClient) -> None:
    """Have a task list disputed. One that is not agreed goes to the person with the objections."""
    work, client = workspace.work, _planner_client(workspace, roles, looks=1)
    dispute = Dispute(
        client, WORK_PLANNER, WORK_PLAN_JUDGE, {}, lambda proposal: faults(work, list(proposal.tasks))
    )
    dispute.run()
    client.record(dispute, "plan")
    standing = dispute.objections if dispute.candidate else dispute.vetoes
    if standing:
        work.plan_verdict = f"These objections stand:\n{numbered(each.text for each in standing)}"
    else:
        work.plan_verdict = "The plan judge agrees." if dispute.verdicts else "No plan judge has read this."
    _adopt(workspace, (dispute.candidate or dispute.proposals[-1]).value)


def faults(work: WorkState, tasks: list[Task]) -> list[Objection]:
    found = [
        f"{path!r} is no plain path from the root of the repository."
        for task in tasks
        for path in task.files
        if not is_plain(path.removeprefix("./").removesuffix("/"))
    ]
    if not tasks:
        found.append("A plan needs at least one task.")
    if work.operation is Operation.MVP and len(tasks) > SLICES:
        found.append(f"An mvp has at most {SLICES} slices, and this has {len(tasks)}.")
    return [Objection("plan", text) for text in found]


def _planner_client(workspace: Workspace, roles: RoleClient, looks: int) -> WorkClient:
    if not roles.has(WORK_PLANNER):
        raise RecuseError("No model is chosen for the planner.", "Give one: recuse resume --model SPEC")
    progress.step(f"Asking the planner: {workspace.work.phase}")
    return WorkClient(roles, workspace, workspace.work.phase, looks)


def _adopt(workspace: Workspace, proposal: WorkPlan) -> None:
    """Take the planner's answer into the work. Once there is a plan or a real diff, the size only grows."""
    work = workspace.work
    size = expected(work.operation, work.request, proposal, workspace.config)
    if work.phase is not Phase.PLAN and not work.done:
        work.estimate = None
    work.grow_to(size)
    work.summary = _one_line(proposal.summary or work.summary or work.request)
    work.tasks = [
        Task(_one_line(task.title), tuple(_one_line(path).removeprefix("./") for path in task.files))
        for task in proposal.tasks
    ]
    work.questions = list(map(_one_line, proposal.questions))
    work.reuse = list(map(_one_line, proposal.reuse)) or work.reuse
    work.go_on()


def _one_line(text: str) -> str:
    """The text on one line, so that it cannot pass for another line of the gate."""
    return " ".join(text.split())
