"""What a person may answer at a gate, and what follows from it."""

import re
from dataclasses import replace

from recuse.core.decisions import Choice, Decision
from recuse.core.errors import BadInput
from recuse.core.questions import Question
from recuse.core.report import Report
from recuse.core.work import APPROVAL, VETO
from recuse.court.work_answers import Task
from recuse.workflows.work.building import steps_of
from recuse.workflows.work.planning import faults
from recuse.workflows.work.repo_context import follow_edits
from recuse.workflows.work.reporting import findings_against
from recuse.workflows.work.sizing import by_files
from recuse.workflows.work.state import Phase, Step, StepKind, WorkState
from recuse.workflows.work.workspace import Workspace

_FIELD = re.compile(r"(Request|Tests):(.*)")
_TASK = re.compile(r"(?:[-*] |\d+[.)] )?\s*(.+?)(?:\s+\[(.*)\])?")


def is_one_line(text: str) -> bool:
    return bool(text.strip()) and text.strip().isprintable()


def questions(work: WorkState, report: Report) -> list[Question]:
    """The open questions. The gate comes last, after all that bears on it."""
    asked = []
    for finding in sorted(report.blocking, key=lambda each: each.rule == APPROVAL):
        if finding.rule == APPROVAL:
            draft = _plan_as_text(work) if work.phase is Phase.GATE_1 else f"{work.commit_message}\n"
            choices = [Choice.APPROVE, Choice.EDIT, Choice.REJECT]
            asked.append(Question(finding, choices, draft=draft.encode(errors="replace")))
        else:
            asked.append(Question(finding, [Choice.REJECT if finding.rule == VETO else Choice.ACCEPT]))
    return asked


def carry_out(workspace: Workspace, decision: Decision, text: bytes | None) -> None:
    """Apply one decision to the work. After an edit the gate is shown again, since an approval is of what was shown."""
    work = workspace.work
    work.decisions.append(decision)
    if decision.waives:
        return
    if decision.choice is Choice.REJECT:
        work.feedback.append(decision.why)
        _try_again(workspace)
    elif text is not None:
        (_edit_plan if work.phase is Phase.GATE_1 else _edit_message)(workspace, _decoded(text))
    elif work.phase is Phase.GATE_1:
        _begin(work)
    elif open_ones := [each.id[:8] for each in findings_against(workspace) if each.blocks]:
        raise BadInput(
            f"These still block the commit: {', '.join(open_ones)}.",
            'Accept each with `recuse decide ID accept --why "..."`, or reject the work with a reason.',
        )
    else:
        work.phase = Phase.COMMIT


def _begin(work: WorkState) -> None:
    """Queue the steps after Gate 1. Work that outgrew its tier is kept, and brought in line with the new plan."""
    if work.size.tier.has_plan and (found := faults(work, work.tasks)):
        raise BadInput(found[0].text, "Edit the plan, or reject it.")
    work.trouble = ""
    if not work.done:
        work.take_up(steps_of(work))
    else:
        work.take_up(work.todo or [Step(StepKind.REVISE if work.feedback else StepKind.COMPLETE)])


def _try_again(workspace: Workspace) -> None:
    work = workspace.work
    if work.phase is Phase.GATE_1:
        work.phase = Phase.PLAN if work.size.tier.has_plan else Phase.INTAKE
    elif work.phase is Phase.GATE_2:
        work.repairs = 0
        work.take_up([Step(StepKind.REVISE)])
    elif work.todo[0].move is StepKind.GREEN:  # the test may be what is wrong
        follow_edits(work, workspace.tree, workspace.after(work.done[:-1]))
        work.take_up([work.done.pop().step, *work.todo])
    work.stuck = ""


def _plan_as_text(work: WorkState) -> str:
    lines = [f"Request: {work.summary}", f"Tests: {work.test.run}"]
    if work.size.tier.has_plan:
        lines += ["", "# One task a line, with its files in brackets.", *(f"- {task}" for task in work.tasks)]
    return "\n".join(lines) + "\n"


def _edit_plan(workspace: Workspace, text: str) -> None:
    """Take in a person's edit of the plan. A line `Request:` or `Tests:` that is left out stays as it was."""
    work, fields, tasks = workspace.work, {}, []
    for line in filter(None, map(str.strip, text.splitlines())):
        if field := _FIELD.fullmatch(line):
            if not is_one_line(field[2]):
                raise BadInput(
                    f"`{field[1]}:` is empty, or holds a control character.", "Nothing was changed."
                )
            fields[field[1]] = field[2].strip()
        elif not line.startswith("#") and (task := _TASK.fullmatch(line)):
            tasks.append(Task(task[1], tuple(filter(None, map(str.strip, (task[2] or "").split(","))))))
    if work.size.tier.has_plan and (found := faults(work, tasks)):
        raise BadInput(found[0].text, "Nothing was changed.")
    work.summary = fields.get("Request", work.summary)
    if not work.size.tier.has_plan:
        work.summary = " ".join([work.summary, *map(str, tasks)])
    elif list(map(str, tasks)) != list(map(str, work.tasks)):
        work.tasks, work.plan_verdict = tasks, "You have edited the tasks."
        work.grow_to(by_files(work.planned_files, workspace.config))
    if fields.get("Tests", work.test.run) != work.test.run:
        work.test = replace(work.test, run=fields["Tests"], reports=())
        work.test_source, work.trouble = "yours", ""


def _edit_message(workspace: Workspace, text: str) -> None:
    if not text.strip():
        raise BadInput("The commit message is empty.", "Nothing was changed.")
    workspace.work.message = text.replace("\r\n", "\n").strip()


def _decoded(text: bytes) -> str:
    try:
        if b"\0" not in text:
            return text.decode("utf-8-sig")
    except UnicodeDecodeError:
        pass
    raise BadInput("The edit is not UTF-8 text.", "Nothing was changed.")
