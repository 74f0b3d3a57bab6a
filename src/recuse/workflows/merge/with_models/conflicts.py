"""Put the conflicts that rules left open to the executor and the judge."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from recuse.core.conflicts import Conflict, Resolution
from recuse.core.decisions import Choice, Decision, Source, now
from recuse.core.model_log import PLAN, DisputeRecord, Ending, ModelLog
from recuse.core.trailers import from_trailers
from recuse.court.merge.background import Background, view_of
from recuse.court.merge.conflicts import ConflictTask, MarkedFile
from recuse.court.merge.model_task import ModelTask, run_task
from recuse.court.merge.other_edits import OtherEdits
from recuse.court.merge.planning import plan
from recuse.court.privacy import is_sensitive_in, withheld, without_secrets
from recuse.court.role_client import RoleClient
from recuse.git.trees import Tree
from recuse.merging.inputs import MergeInputs
from recuse.resolve.tree_editor import lines_once_filled, still_marked, with_suggestions
from recuse.runs.run import MergeRun
from recuse.workflows.common.model_results import RULE, suggestion
from recuse.workflows.merge.assess import assess, open_conflicts

_EARLIER = 6000  # characters
_MENDABLE_LATER = "interface"  # the one rule whose finding in a file is no reason to take its text back

Files = Mapping[str, Sequence[Conflict]]


def regions_for_models(inputs: MergeInputs, run: MergeRun, tree: Tree) -> tuple[Files, list[DisputeRecord]]:
    """The open regions that models may see, by file, and why they may not see the others."""
    files, kept_back = defaultdict(list), []
    for conflict in open_conflicts(run, tree):
        if conflict.region:
            if why := withheld(inputs, conflict.path, tree.read(conflict.path) or b"", conflict.region):
                kept_back.append(
                    DisputeRecord(id=conflict.id, file=conflict.path, ending=Ending.WITHHELD, why=why)
                )
            else:
                files[conflict.path].append(conflict)
    return dict(files), kept_back


def settle_conflicts(roles: RoleClient, inputs: MergeInputs, run: MergeRun, tree: Tree) -> Tree:
    """The tree with the agreed answers. A file changes only when all its disputes end, so requests stay the same."""
    model_log = run.model_log
    files, kept_back = regions_for_models(inputs, run, tree)
    model_log.disputes |= {record.id: record for record in kept_back}
    if not files or not _plan(roles, model_log, files):
        return tree
    marked = {path: MarkedFile(tree.read(path) or b"", conflicts) for path, conflicts in files.items()}
    groups = [
        *model_log.groups,
        *([path] for path in files if not any(path in each for each in model_log.groups)),
    ]
    background, outside = Background(inputs), OtherEdits(inputs, tree, open_conflicts(run, tree))
    roles = roles.seeing(view_of(inputs, run.state.first_tree or tree.write()))  # which no answer changes
    for depth, row in enumerate(zip_longest(*groups)):
        tasks = [
            ConflictTask(
                inputs,
                background,
                marked[path],
                conflict,
                outside,
                _earlier(inputs, run, path, group[:depth]),
            )
            for path, group in zip(row, groups, strict=True)
            if path in files
            and all(is_finished(model_log, files.get(before, ())) for before in group[:depth])
            for conflict in files[path]
        ]
        run_tasks(roles, inputs, model_log, tasks)
    finished = {path: conflicts for path, conflicts in files.items() if is_finished(model_log, conflicts)}
    for path in finished:
        _try_together(model_log, marked[path])
    tree = _apply(inputs, run, tree, [conflict for conflicts in finished.values() for conflict in conflicts])
    run.state.conflicts = [
        _with_suggestion(conflict, model_log.disputes.get(conflict.id)) for conflict in run.state.conflicts
    ]
    return tree


def run_tasks(
    roles: RoleClient, inputs: MergeInputs, model_log: ModelLog, tasks: Sequence[ModelTask]
) -> None:
    """Run and record the disputes that these models, under these rules, have not had yet."""

    def one(task: ModelTask) -> DisputeRecord:
        path = task.finding.file
        planned = "The plan reserves this file for a person." if path in model_log.escalated else ""
        reserved = "The file is security-sensitive." if is_sensitive_in(inputs, path) else planned
        return run_task(roles, task, reserved)

    casts = {id: record.cast for id, record in model_log.disputes.items()}
    fresh = [task for task in tasks if casts.get(task.finding.id) != roles.cast]
    model_log.disputes |= {record.id: record for record in roles.client.each("Asking the models", one, fresh)}


def is_finished(model_log: ModelLog, subjects: Iterable[Conflict | ModelTask]) -> bool:
    hearings = (model_log.disputes.get(subject.finding.id) for subject in subjects)
    return all(record and record.ending is not Ending.UNFINISHED for record in hearings)


def decision_of(record: DisputeRecord, line: int = 0) -> Decision:
    return Decision(
        finding=record.id,
        file=record.file,
        choice=Choice.EDIT,
        source=Source.AUTO_EXECUTOR,
        who=record.why,
        when=now(),
        why=record.reason,
        adapted=record.adapted,
        line=line,
    )


def take_back(model_log: ModelLog, id: str, fault: str) -> None:
    """Turn an agreed answer into a suggestion, because a check fails with it."""
    why = f"The judge has no objection, but with the other answers in place a check has: {fault}"
    model_log.disputes[id] = replace(model_log.disputes[id], ending=Ending.SUGGESTED, why=why, adapted=())


def _plan(roles: RoleClient, model_log: ModelLog, files: Files) -> bool:
    """Have a plan made, if one is wanted. Returns whether the conflicts can be put to models now."""
    if model_log.options.review_plan and PLAN not in model_log.disputes:
        model_log.disputes[PLAN], model_log.groups, raised = plan(roles, files)
        model_log.escalated = sorted({*model_log.escalated, *raised})
        for conflict in (conflict for path in raised for conflict in files[path]):
            model_log.disputes.pop(conflict.id, None)  # it may have been agreed, and be waiting for its file
    return PLAN not in model_log.disputes or model_log.disputes[PLAN].ending is not Ending.UNFINISHED


def _settled(model_log: ModelLog, conflicts: Iterable[Conflict]) -> Iterator[tuple[Conflict, DisputeRecord]]:
    pairs = ((conflict, model_log.disputes[conflict.id]) for conflict in conflicts)
    return ((conflict, record) for conflict, record in pairs if record.ending is Ending.SETTLED)


def _try_together(model_log: ModelLog, file: MarkedFile) -> None:
    """Take back answers that are each sound but clash, as when two of them add one definition."""
    while texts := {record.id: record.new or b"" for _, record in _settled(model_log, file.conflicts)}:
        broken = file.candidate(texts).broken()
        if not broken:
            return
        for number, why in broken.items():
            take_back(model_log, file.conflicts[number].id, f"The file has {why}.")


def _apply(inputs: MergeInputs, run: MergeRun, start: Tree, conflicts: list[Conflict]) -> Tree:
    """The tree with the agreed answers, but for those in a file that the checks of the whole tree then block."""
    while settled := list(_settled(run.model_log, conflicts)):
        tree = with_suggestions(
            start, [(Resolution(RULE, "", each.new or b"", patches=each.patches), it) for it, each in settled]
        )
        if clashing := still_marked(tree, (it for it, each in settled if each.patches)):
            for id in clashing:
                take_back(run.model_log, id, "Another answer changes the same lines outside the region.")
            continue
        lines = lines_once_filled(start, [(it, each.new or b"") for it, each in settled])
        decisions = [*run.state.decisions, *(decision_of(each, lines.get(each.id, 0)) for _, each in settled)]
        report = assess(
            inputs,
            replace(run.with_state(needs_judge=False, decisions=decisions), model_log=ModelLog()),
            tree,
        ).report
        faults = {
            each.file: each for each in report.blocking if each.rule not in ("conflict", _MENDABLE_LATER)
        }
        written = {it.id: [it.path, *(patch.path for patch in each.patches)] for it, each in settled}
        if not any(path in faults for paths in written.values() for path in paths):
            run.state.decisions = decisions
            return tree
        for id, paths in written.items():
            if fault := next(filter(None, map(faults.get, paths)), None):
                take_back(run.model_log, id, f"{fault.title} ({fault.rule}, line {fault.line})")
    return start


def _with_suggestion(conflict: Conflict, record: DisputeRecord | None) -> Conflict:
    return replace(conflict, suggestion=(record and suggestion(record)) or conflict.suggestion)


def _earlier(inputs: MergeInputs, run: MergeRun, path: str, related: Sequence[str]) -> str:
    """The answers in the files planned before this one, and what people and rules chose in it."""
    answers = (each for file in related for each in run.model_log.disputes.values() if each.file == file)
    told = [
        f"In {each.file} ({each.ending}): {each.reason}\n{each.new.decode()}"
        for each in sorted(answers, key=lambda each: (each.file, each.id))
        if each.new is not None
    ]
    past = (each for merge in inputs.ours.history.syncs for each in from_trailers(merge.message))
    for when, decisions in (("this", run.state.decisions), ("an earlier", past)):
        told += [
            f"In {when} merge, {f'a person chose {each.choice}' if each.by_person else each.who}: {each.why}"
            for each in decisions
            if path in (each.file, *each.file.split(", ")) and each.source is not Source.AUTO_EXECUTOR
        ]
    return "\n".join(map(without_secrets, dict.fromkeys(told)))[:_EARLIER]
