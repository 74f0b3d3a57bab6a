"""A piece of work as a report. A gate is a finding whose id is the fingerprint of all that it shows."""

from textwrap import indent

from recuse.core.config import FILE
from recuse.core.decisions import waive
from recuse.core.failure import Failure
from recuse.core.findings import Finding, Severity, fingerprint
from recuse.core.model_log import ModelLog
from recuse.core.phrases import counted, some
from recuse.core.report import Kind, Report
from recuse.core.work import APPROVAL, VETO
from recuse.git.trees import diffstat, patch
from recuse.workflows.common.model_results import TO_ANSWER, add_calls
from recuse.workflows.work.generating import commands_of
from recuse.workflows.work.state import Phase, abridged
from recuse.workflows.work.tampering import altered
from recuse.workflows.work.workspace import Workspace

_TO_GIVE_UP = "recuse undo  # gives this work up"


def report_of(workspace: Workspace, model_log: ModelLog, failure: Failure | None) -> Report:
    work = workspace.work
    report = Report(
        title=f'Work: {work.operation} "{abridged(work.request, 90)}"',
        run=workspace.id,
        kind=Kind.WORK,
        decisions=work.decisions,
        hearings=work.disputes,
        stats={"operation": work.operation, "phase": work.phase, "phases": work.phases},
        notes=_notes(workspace),
        tree=workspace.tree.write() if workspace.tree != workspace.base else None,
    )
    if work.estimate or work.given:
        report.stats |= {"tier": work.size.tier, "tier_reason": work.size.reason}

    if work.phase in (Phase.GATE_2, Phase.COMMITTED):
        report.add(*findings_against(workspace), *work.review.failed, *work.review.unchecked)
        report.coverage = work.review.coverage
    if failure:
        report.add(failure)
    add_calls(model_log, report)
    if failure:
        report.next_steps = list(TO_ANSWER) if model_log.pending else ["recuse resume", _TO_GIVE_UP]
    elif work.phase is Phase.COMMITTED:
        report.stats["commit"], report.is_checked = work.commit, True
    elif work.phase is Phase.GIVEN_UP:
        report.title, report.stats, report.hearings = f"Gave up. {report.title}", {}, []
        if report.tree:
            report.next_steps = [f"git diff {work.base[:12]} {report.tree[:12]}  # what had been written"]
    else:
        report.add(_question(workspace))
        again = ["recuse resume  # tries the review again"] if report.failed else []
        report.next_steps = ["recuse decide", *again, _TO_GIVE_UP]
    return report


def findings_against(workspace: Workspace) -> list[Finding]:
    """All that is said against the work, with what the person has accepted."""
    work, tree = workspace.work, workspace.tree
    found = [*work.review.findings, *(doubt for done in work.done for doubt in done.doubts)]
    for path, name, line in altered(workspace.base, tree):
        title = f"`{name}` was there before, and this work changes it."
        id = fingerprint("changed-test", path, name)
        found.append(
            Finding(id=id, rule="changed-test", title=title, severity=Severity.MEDIUM, file=path, line=line)
        )
    if steps := sorted({failure.step for failure in work.review.failed}):
        found.append(
            Finding(
                id=fingerprint("unreviewed", tree.write(), *steps),
                rule="unreviewed",
                title=f"The review is incomplete: {', '.join(steps)} did not finish.",
                severity=Severity.HIGH,
                file=_file(workspace),
            )
        )
    return waive(found, work.decisions)


def _notes(workspace: Workspace) -> list[str]:
    work = workspace.work
    if work.phase is Phase.GIVEN_UP:
        return ["Your checkout was not touched."]
    is_sized = bool(work.estimate or work.given) and work.phase is not Phase.GATE_1  # which shows it itself
    notes = [f"Size: {work.size.tier}; {work.size.reason}."] if is_sized else []
    notes += [
        f"`{each}` fails even without this work, so its files may be out of date." for each in work.failing
    ]
    if work.phase is Phase.COMMITTED:
        return [*notes, f"Committed as {work.commit[:7]} on {work.place}. Nothing was pushed."]
    if work.estimate:
        notes.append(
            "Phases: " + ", ".join(f"[{each}]" if each is work.phase else each for each in work.phases)
        )
    if work.left_out:
        notes.append(f"It builds on HEAD, without your changes to {some(work.left_out)}.")
    return notes


def _question(workspace: Workspace) -> Finding:
    if workspace.work.stuck:
        return _veto(workspace)
    return _gate_1(workspace) if workspace.work.phase is Phase.GATE_1 else _gate_2(workspace)


def _gate_1(workspace: Workspace) -> Finding:
    work = workspace.work
    has_plan = work.size.tier.has_plan
    shown = [
        f"Request: {work.summary}",
        f"Size: {work.size.tier}; {work.size.reason}.",
        *(f"{number}. {task}" for number, task in enumerate(work.tasks, 1) if has_plan),
        *(f"Reuse: {each}" for each in work.reuse if has_plan),
        *(f"Question: {each}" for each in work.questions),
        f"Tests: {work.test.run}  ({work.test_source})",
        *(f"Gate {gate.name}: {gate.run}" for gate in workspace.other_gates),
        *commands_of(workspace),
    ]
    remarks = [
        *(f"You rejected an earlier attempt: {why}" for why in work.feedback),
        work.plan_verdict if has_plan else "",
        _block("Written so far, and kept:", diffstat(workspace.base, workspace.tree)),
        work.trouble and f"{work.trouble}\nFix that and approve again, or edit the line `Tests:`.",
        "Approving lets a model write code, and lets that code run in a scratch checkout.\n"
        "It runs with your rights, without your keys, and in no sandbox.",
    ]
    title = f"Gate 1: approve {'the plan' if has_plan else 'the request'}, before anything is implemented."
    return _gate_finding(workspace, APPROVAL, title, "\n".join(shown), remarks)


def _gate_2(workspace: Workspace) -> Finding:
    work, tree = workspace.work, workspace.tree
    unplanned = (
        sorted(workspace.base.differing(tree) - set(work.planned_files)) if work.size.tier.has_plan else []
    )

    remarks = [
        _block(f"Changes (git diff {work.base[:12]} {tree.write()[:12]}):", diffstat(workspace.base, tree)),
        f"Not in the plan: {', '.join(unplanned)}" if unplanned else "",
        _block("Steps:", "\n".join(f"{done.step}: {indent(done.seen, '  ').strip()}" for done in work.done)),
        f"Review: {_review_status(work.review)}.",
        _block("Message:", work.commit_message),
    ]
    title = f"Gate 2: approve this commit on {work.place}."
    return _gate_finding(workspace, APPROVAL, title, patch(workspace.base, tree), remarks)


def _review_status(review: Report) -> str:
    if review.failed:
        return "INCOMPLETE"
    return f"{counted(len(review.blocking), 'blocker')} left" if review.blocking else "passed"


def _veto(workspace: Workspace) -> Finding:
    work = workspace.work
    title = f"The executor did not get the {work.todo[0]} step past the tools."
    remarks = [f"None of that step is kept. `recuse status {work.disputes[-1].id[:8]}` shows each attempt."]
    return _gate_finding(workspace, VETO, title, work.stuck, remarks)


def _gate_finding(workspace: Workspace, rule: str, title: str, evidence: str, remarks: list[str]) -> Finding:
    evidence, proof = f"{evidence.rstrip()}\n", "\n".join(filter(None, remarks))
    return Finding(
        id=fingerprint(rule, title, evidence, proof, workspace.work.base),
        rule=rule,
        title=title,
        severity=Severity.HIGH,
        file=_file(workspace),
        evidence=evidence,
        proof=proof,
        risk=-1,
    )


def _block(heading: str, text: str) -> str:
    return f"{heading}\n{indent(text.rstrip(), '  ')}" if text.strip() else ""


def _file(workspace: Workspace) -> str:
    """The file to name in a finding that is about the work as a whole."""
    known = [path for path in workspace.work.planned_files if path in workspace.base]
    return next(iter([*sorted(workspace.base.differing(workspace.tree)), *known]), FILE)
