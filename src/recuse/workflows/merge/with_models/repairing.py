"""Have the executor repair what the checks found in merged code, under the same judge."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from threading import Lock

from recuse.core.confirmed_adaptation import Adaptation
from recuse.core.decisions import Decision
from recuse.core.findings import Finding
from recuse.core.model_log import DisputeRecord, Ending, ModelLog
from recuse.core.report import Report
from recuse.court.merge.background import Background
from recuse.court.merge.repairs import REPAIRABLE, RepairTask, regions
from recuse.court.privacy import withheld
from recuse.court.role_client import RoleClient
from recuse.git.trees import Tree
from recuse.merging.inputs import MergeInputs
from recuse.models.calls import Unanswered
from recuse.runs.run import MergeRun
from recuse.workflows.merge.assess import assess, open_conflicts
from recuse.workflows.merge.with_models.conflicts import decision_of, is_finished, run_tasks, take_back


def repair(roles: RoleClient, inputs: MergeInputs, run: MergeRun, tree: Tree) -> Tree:
    """The tree with the agreed repairs. They wait for the conflicts, whose answers change the findings."""
    if any(record.ending is Ending.UNFINISHED for record in run.model_log.disputes.values()):
        return tree
    checker = _Checker(inputs, run, tree)
    tasks = _tasks(inputs, run, tree, checker)
    run_tasks(roles, inputs, run.model_log, tasks)
    hearings = run.model_log.disputes
    for task in tasks:
        hearings |= {each.id: replace(hearings[task.finding.id], id=each.id) for each in task.findings}
    unfinished = {task.finding.file for task in tasks if not is_finished(run.model_log, [task])}
    for task in tasks:
        record = hearings[task.finding.id]
        if record.ending is Ending.SETTLED and record.file not in unfinished:
            if fault := checker.put_in(task.findings, record):
                for finding in task.findings:
                    take_back(run.model_log, finding.id, fault)
            else:
                run.state.decisions.append(decision_of(record, task.finding.line))
    return checker.tree


def _tasks(inputs: MergeInputs, run: MergeRun, tree: Tree, checker: "_Checker") -> list[RepairTask]:
    """The repairs to ask for. None is in a file with an open conflict, where the ledger could not check it."""
    model_log, by_file = run.model_log, defaultdict(list)
    conflicted = {conflict.path for conflict in open_conflicts(run, tree)}
    for finding in checker.blocking:
        if finding.rule in REPAIRABLE and finding.file not in conflicted:
            by_file[finding.file].append(finding)
    background, tasks = Background(inputs), []
    for path, findings in sorted(by_file.items()):
        document = inputs.documents.document(path, tree.get(path))
        for span, group in regions(document, findings) if document and document.lines else ():
            assert document
            task = RepairTask(background, document, span, group, checker.recheck)
            if why := withheld(inputs, path, document.text, [task.shown]):
                model_log.disputes |= {
                    it.id: DisputeRecord(id=it.id, file=path, ending=Ending.WITHHELD, why=why) for it in group
                }
            else:
                tasks.append(task)
    return tasks


class _Checker:
    """Runs all the checks on the tree as a repair would leave it, for one repair at a time."""

    def __init__(self, inputs: MergeInputs, run: MergeRun, tree: Tree) -> None:
        self._inputs, self._run, self._lock = inputs, run, Lock()
        self.tree = tree
        self.blocking = self._check(tree, ()).blocking

    def recheck(
        self, findings: Sequence[Finding], content: bytes, adapted: tuple[Adaptation, ...]
    ) -> list[Finding]:
        first = findings[0]
        supposed = DisputeRecord(id=first.id, file=first.file, ending=Ending.SETTLED, why="", adapted=adapted)
        with self._lock:
            report = self._check(self._with(first.file, content), [decision_of(supposed)])
        if report.failed:
            raise Unanswered(f"The repair could not be checked: {report.failed[0].error}")
        known = {finding.id for finding in self.blocking} - {finding.id for finding in findings}
        return [finding for finding in report.blocking if finding.id not in known]

    def put_in(self, findings: Sequence[Finding], record: DisputeRecord) -> str:
        """Make the repair on top of those already made, or say what is wrong with that."""
        content = self.tree.read(record.file) or b""
        if content.count(record.old) != 1:
            return "The text that it replaces has changed."
        content = content.replace(record.old, record.new or b"")
        try:
            faults = self.recheck(findings, content, record.adapted)
        except Unanswered as error:
            return str(error)
        if not faults:
            self.tree = self._with(record.file, content)
        return faults[0].title if faults else ""

    def _with(self, path: str, content: bytes) -> Tree:
        return self.tree.changed({path: self.tree.entry_for(path, content)})

    def _check(self, tree: Tree, more: Sequence[Decision]) -> Report:
        run = replace(
            self._run.with_state(decisions=[*self._run.state.decisions, *more]), model_log=ModelLog()
        )
        return assess(self._inputs, run, tree).report
