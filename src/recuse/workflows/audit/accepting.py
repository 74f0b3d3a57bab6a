"""Store an audit that blocks, so that a person can accept its findings."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from recuse.core.decisions import Choice, Source, waive
from recuse.core.errors import BadInput
from recuse.core.findings import Status
from recuse.core.model_log import UNCHANGED, ModelOptions
from recuse.core.questions import Answer, Question, decision_on, paired
from recuse.core.report import Kind, Report
from recuse.gates.permit import CONFIRMED, Permit
from recuse.git import notes
from recuse.git.repository import Repository
from recuse.runs.run import Run
from recuse.runs.store import Store
from recuse.workflows.audit import noted_decisions
from recuse.workflows.merge.status import is_unfinished

_TO_PUBLISH = f"git push origin {notes.REF}  # so that other clones see the decisions"


def keep(repo: Repository, report: Report) -> Report:
    """Make the audit the current run, if it has anything to decide or to take back, or follows one that had.

    A run that waits for a model's answers stays the current one.
    """
    with suppress(OSError, BadInput):  # a repository that is read-only can still be audited
        store = Store(repo)
        last = store.last()
        is_needed = report.blocking or any(each.status is Status.WAIVED for each in report.findings)
        if (is_needed or (last and last.kind is Kind.AUDIT)) and not (last and last.model_log.pending):
            run = replace(store.new(Kind.AUDIT, None, UNCHANGED), code=repo.find("HEAD") or "")
            run.report = replace(report, next_steps=report.next_steps or _to_accept(repo, run.id, report))
            store.save(run)
            return run.report
    return report


def _to_accept(repo: Repository, id: str, report: Report) -> list[str]:
    """The next step. It names the run where a bare `decide` would go to a merge or to work that is under way."""
    option = f" --run {id}" if is_unfinished(repo) or Store(repo).open_work() else ""
    return [f"recuse decide{option}  # to accept a finding, with a reason"] if report.blocking else []


def resume(repo: Repository, id: str, permit: Permit = CONFIRMED, models: ModelOptions = UNCHANGED) -> Report:
    raise BadInput("The last run is an audit, which has nothing to go on with.", "Run `recuse audit` again.")


def questions(repo: Repository, id: str) -> list[Question]:
    """One for each blocking finding, though several merges of a range may have it."""
    blocking = Store(repo).get(id, object).report.blocking
    return list({finding.id: Question(finding, [Choice.ACCEPT]) for finding in blocking}.values())


def decide(
    repo: Repository,
    id: str,
    answers: Sequence[Answer],
    source: Source,
    scripted: bool = False,
    permit: Permit = CONFIRMED,
) -> Report:
    run, who = Store(repo).get(id, object), repo.user()
    made = {
        question.finding.id: decision_on(question.finding, answer, source, who, scripted)
        for question, answer in paired(answers, questions(repo, id), run.report)
    }
    by_commit = defaultdict(list)
    for finding in run.report.blocking:
        if finding.merge and finding.id in made:
            by_commit[finding.merge].append(made[finding.id])
    noted_decisions.record(repo, by_commit)
    run.report.decisions += made.values()
    run.report.findings = waive(run.report.findings, made.values())
    return _stored(repo, run)


def take_back(repo: Repository, id: str, prefix: str) -> Report:
    """Withdraw the noted decisions on a finding or a cause, so that it blocks again."""
    run = Store(repo).get(id, object)
    ids, report = {each.id for each in run.report.named(prefix)}, run.report
    withdrawn = noted_decisions.withdraw(
        repo, [(it.merge or "", it.id) for it in report.findings if it.id in ids]
    )
    if not withdrawn:
        raise BadInput(
            f"No note holds a decision on {prefix}.", "One in a commit message stays with its commit."
        )
    report.findings = [
        replace(each, status=Status.OPEN) if (each.merge, each.id) in withdrawn else each
        for each in report.findings
    ]
    report.decisions = [
        replace(each, waives=rest) if rest else each
        for each in report.decisions
        if (rest := tuple(it for it in each.waives if it not in ids)) or not each.waives
    ]
    return _stored(repo, run)


def _stored(repo: Repository, run: Run[object]) -> Report:
    run.report.next_steps = [*_to_accept(repo, run.id, run.report), _TO_PUBLISH]
    Store(repo).update(run)
    return run.report
