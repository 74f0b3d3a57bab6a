"""Phases 3 and 4: one step of the executor's at a time, each held to its rules by the tools."""

import re

from recuse.core import progress
from recuse.core.errors import RecuseError
from recuse.core.findings import Finding, Severity, fingerprint
from recuse.core.work import Operation
from recuse.court.answers import Objection, Point
from recuse.court.bench import Bench
from recuse.court.dispute import Dispute
from recuse.court.roles.work import BUILDER, STEP_JUDGE
from recuse.court.work import Patch
from recuse.git.trees import Tree
from recuse.workflows.work import colours
from recuse.workflows.work.desk import Desk
from recuse.workflows.work.edits import applied
from recuse.workflows.work.site import Site
from recuse.workflows.work.state import Done, Move, Phase, Step, Work
from recuse.workflows.work.suite import forget_runs
from recuse.workflows.work.trial import Trial

_CONVENTIONAL = re.compile(r"[a-z]+(\([^()\n]+\))?!?: \S")


def steps_of(work: Work) -> list[Step]:
    if work.operation is Operation.REFINE:
        return [Step(Move.CHARACTERIZE), Step(Move.RESTRUCTURE)]
    is_mvp = work.operation is Operation.MVP
    slices = [task.title for task in work.tasks] if is_mvp and work.size.tier.has_plan else []
    cycles = [Step(move, title) for title in slices or [""] for move in (Move.RED, Move.GREEN, Move.REFACTOR)]
    return [Step(Move.SCAFFOLD)] * is_mvp + cycles


def take_step(site: Site, bench: Bench) -> None:
    work, step = site.work, site.work.todo[0]
    if not bench.has(BUILDER):
        raise RecuseError("No model is chosen for the executor.", "Give one: recuse resume --model SPEC")
    trial = Trial(site, step.move)
    if trouble := trial.trouble():
        forget_runs(site.repo, site.id)
        work.trouble, work.phase = trouble, Phase.GATE_1
        return
    progress.step(f"Asking the executor: {step}")
    desk = Desk(bench, site, step.move)

    def veto(patch: Patch) -> list[Objection]:
        objections = [Objection(each.kind, desk.discreet(each.text)) for each in trial.objections(patch)]
        if not objections:
            desk.show_result(trial.candidate, trial.seen(trial.candidate, colours.described))
        return objections

    is_judged = step.move is Move.RED or (step.move is Move.GREEN and step.slice)
    dossier = {
        "slice": step.slice,
        "remarks": desk.discreet(step.remarks),
        "failing": desk.discreet(trial.failing()),
    }
    dispute = Dispute(desk, BUILDER, STEP_JUDGE if is_judged else None, dossier, veto)
    dispute.run()
    desk.record(dispute, str(step))
    if dispute.candidate:
        patch = dispute.candidate.value
        tree = applied(trial.current, patch.edits, site.config)
        files = {path: tree.read(path) for path in sorted(trial.current.differing(tree))}
        points = dispute.verdicts[-1].value.against if dispute.verdicts else ()
        doubts = tuple(_doubt(point, step, tree, min(files, default="")) for point in points)
        seen = trial.seen(tree) if files else f"no edit. {patch.summary}"
        work.done.append(Done(step, files, seen, doubts))
        if _CONVENTIONAL.match(patch.message.strip()) and "\0" not in patch.message:
            work.message = patch.message.strip()
    elif step.move in (Move.REFACTOR, Move.REPAIR):  # the work is green without it
        work.done.append(Done(step, {}, "vetoed, and left out"))
    else:
        work.stuck = "\n".join(each.text for each in dispute.vetoes)
        return
    work.take_up(work.todo[1:])


def _doubt(point: Point, step: Step, tree: Tree, edited: str) -> Finding:
    return Finding(
        id=fingerprint("objection", str(step), point.title, point.evidence),
        rule="objection",
        title=f"The judge maintains, against the {step} step: {point.title}",
        severity=Severity.HIGH,
        file=point.file if point.file in tree else edited,
        line=max(point.line, 1),
        evidence=point.evidence and f"{point.evidence.rstrip()}\n",
        proof=point.proof,
    )
