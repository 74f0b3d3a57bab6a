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
from recuse.court.roles.work import OUTLINE_JUDGE, OUTLINER
from recuse.court.work_answers import Task, WorkPlan
from recuse.workflows.work.paths import MANIFESTS, is_plain
from recuse.workflows.work.sizing import expected
from recuse.workflows.work.state import SLICES, Phase, Work
from recuse.workflows.work.work_client import LOOKS, WorkClient
from recuse.workflows.work.workspace import Workspace

_LIKE_CODE = re.compile(r"`([\w.]{3,})[^`]*`|\b(\w+_\w+|[A-Za-z]*[a-z][A-Z]\w*|\w{3,}(?=\())")


def intake(site: Workspace, bench: RoleClient) -> None:
    """The planner is shown the files that the request names, and where its words occur."""
    request, briefing = site.work.request, _briefing(site, bench, looks=0)
    named = (word.rstrip(".") for word in re.findall(r"[\w./-]+", request))
    words = ["".join(found).rpartition(".")[2] for found in _LIKE_CODE.findall(request)]
    briefing.fetch([path for path in named if path in site.base], words)
    _adopt(site, briefing.ask(OUTLINER, {}).value)


def research(site: Workspace, bench: RoleClient) -> None:
    """Light for small work: one more look, and no manifests."""
    is_light = site.work.size.tier is Tier.SMALL
    briefing = _briefing(site, bench, looks=1 if is_light else LOOKS)
    if not is_light:
        briefing.fetch([path for path in site.base if "/" not in path and matches(path, MANIFESTS)])
    _adopt(site, briefing.ask(OUTLINER, {}).value)


def plan(site: Workspace, bench: RoleClient) -> None:
    """The person has the last word on a plan, so one that is not agreed goes to them with the objections."""
    work, briefing = site.work, _briefing(site, bench, looks=1)
    dispute = Dispute(
        briefing, OUTLINER, OUTLINE_JUDGE, {}, lambda foreseen: faults(work, list(foreseen.tasks))
    )
    dispute.run()
    briefing.record(dispute, "plan")
    standing = dispute.objections if dispute.candidate else dispute.vetoes
    if standing:
        work.plan_verdict = f"These objections stand:\n{numbered(each.text for each in standing)}"
    else:
        work.plan_verdict = "The plan judge agrees." if dispute.verdicts else "No plan judge has read this."
    _adopt(site, (dispute.candidate or dispute.proposals[-1]).value)


def faults(work: Work, tasks: list[Task]) -> list[Objection]:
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


def _briefing(site: Workspace, bench: RoleClient, looks: int) -> WorkClient:
    if not bench.has(OUTLINER):
        raise RecuseError("No model is chosen for the planner.", "Give one: recuse resume --model SPEC")
    progress.step(f"Asking the planner: {site.work.phase}")
    return WorkClient(bench, site, site.work.phase, looks)


def _adopt(site: Workspace, foreseen: WorkPlan) -> None:
    """Research may shrink the estimate. Once there is a plan, or a real diff, it only grows."""
    work = site.work
    size = expected(work.operation, work.request, foreseen, site.config)
    if work.phase is not Phase.PLAN and not work.done:
        work.estimate = None
    work.grow_to(size)
    work.summary = _one_line(foreseen.summary or work.summary or work.request)
    work.tasks = [
        Task(_one_line(task.title), tuple(_one_line(path).removeprefix("./") for path in task.files))
        for task in foreseen.tasks
    ]
    work.questions = list(map(_one_line, foreseen.questions))
    work.reuse = list(map(_one_line, foreseen.reuse)) or work.reuse
    work.go_on()


def _one_line(text: str) -> str:
    """So that a model's text cannot pass for another line of the gate."""
    return " ".join(text.split())
