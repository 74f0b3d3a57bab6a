"""Run the checks of a merge on one that anybody made."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial

from recuse.core.config import Config, Gate
from recuse.core.confirmed_adaptation import claimed_in
from recuse.core.decisions import edits_in, from_trailers, waive
from recuse.core.errors import BadInput
from recuse.core.findings import Finding, Severity, Status, fingerprint
from recuse.core.model_log import UNCHANGED, ModelOptions
from recuse.core.report import Report
from recuse.gates.added import joined
from recuse.gates.permit import Permit
from recuse.git.history import LoggedCommit, ends_of, log, require_whole, signed_by_trusted_key
from recuse.git.merging import combine, conflicts_among
from recuse.git.repository import Repository
from recuse.merging.result import MergeResult
from recuse.runs.run import MergeRun
from recuse.runs.store import Store
from recuse.workflows.common import model_session
from recuse.workflows.common.parallel_merges import each_merge
from recuse.workflows.merge.assess import assess, examine, open_conflicts
from recuse.workflows.merge.bases import MergeBase, find_base
from recuse.workflows.merge.check_cache import cached_inputs
from recuse.workflows.merge.excused_losses import mark_claimed
from recuse.workflows.merge.gating import added_gates, join_gate_findings
from recuse.workflows.merge.hand_edits import hand_edits, is_result_of
from recuse.workflows.merge.session import Session


def _unread(merge: MergeResult) -> list[Finding]:
    return []


@dataclass(frozen=True)
class AuditOptions:
    trust_waivers: bool = False
    config: Config | None = None  # in place of our side's
    permit: Permit | None = None  # with one, gates run
    base: str | None = None
    reader: Callable[[MergeResult], list[Finding]] = _unread  # the judge, on request
    gates: tuple[Gate, ...] = ()  # besides those of the settings


DEFAULTS = AuditOptions()


def audit(
    repo: Repository,
    target: str | None = None,
    options: AuditOptions = DEFAULTS,
    staged: bool = False,
    models: ModelOptions = UNCHANGED,
    executor: Executor | None = None,
) -> Report:
    """Audit a commit, or each merge of a range `A..B`. With no target, the merge in progress, and else HEAD."""
    if executor and (options.permit or model_session.wants_judge(models) or ".." not in (target or "")):
        raise BadInput("A cluster takes a range of merges, and runs neither gates nor a judge.")
    if model_session.wants_judge(models):
        from recuse.workflows.merge.with_models.judge_pass import with_judge

        return with_judge(repo, models, lambda it: audit(repo, target, replace(options, reader=it), staged))
    if target is None and repo.work_tree and (session := Session(repo)).checkout.merge_heads():
        return _in_progress(session, staged, options)
    if staged:
        raise BadInput("--staged is for a merge in progress, with no commit named.")
    if target and ".." in target:
        return _range(repo, target, options, executor)
    (commit,) = log(repo, "--no-walk", repo.resolve(target or "HEAD")).values()
    if len(commit.parents) < 2:
        cure = "Name one, or a range such as v1.0..HEAD."
        if (repo.common_dir / "shallow").exists():
            cure += " In a shallow clone, run `git fetch --unshallow`."
        raise BadInput(f"{target or 'HEAD'} is not a merge commit.", cure)
    return audit_commit(repo, commit, options)


def audit_commit(repo: Repository, commit: LoggedCommit, options: AuditOptions = DEFAULTS) -> Report:
    runs = Store(repo).of_merge(*commit.parents[:2])
    inputs, _, note = _base_of(repo, commit.parents, options, runs)
    merge = MergeResult(inputs, inputs.ours.tree.relative(commit.oid))
    earlier, runs = runs, [run for run in runs if is_result_of(run, merge)]
    recorded = [decision for run in runs for decision in run.report.decisions]
    claimed, adapted = list(from_trailers(commit.message)), list(claimed_in(commit.message))
    unbound = [decision for run in earlier if not runs for decision in run.report.decisions]
    if (edits := edits_in(commit.message)) and not edits <= hand_edits(merge):
        unbound, claimed = claimed, []
    # A trailer is written before `git commit`, so only the run knows of an edit by hand made in between.
    stale = {(each.who, each.when) for run in earlier if run not in runs for each in run.report.decisions}
    claimed = [each for each in claimed if each.is_unasked or (each.who, each.when) not in stale]
    trusted = (claimed or adapted) and (options.trust_waivers or signed_by_trusted_key(repo, commit.oid))
    gates = added_gates(inputs, options.gates)
    report = examine(
        merge, options.permit, recorded + claimed, vouched=adapted if trusted else (), gates=gates
    )
    if not trusted:
        report.findings = mark_claimed(report.findings, merge.result, adapted)
    report.add(*_octopus_conflicts(repo, commit.parents), *options.reader(merge))
    report.notes += filter(None, [note])
    report.decisions = list(dict.fromkeys([*recorded, *report.decisions]))
    report.findings = waive(report.findings, report.decisions)
    if claimed:
        report.findings = waive(report.findings, claimed, Status.WAIVED if trusted else Status.CLAIMED)
        report.decisions += [] if runs else [each for each in claimed if not each.is_unasked]
    if report.blocking != [each for each in waive(report.blocking, unbound) if each.blocks]:
        report.notes.append(
            "Some of these findings were decided for another result. Those decisions do not count here, "
            "since this commit lacks an edit by hand that went with them."
        )
    if any(finding.status is Status.CLAIMED for finding in report.findings):
        report.notes.append(
            "The commit message claims decisions that its author could have written. "
            "They count with --trust-waivers, or under a trusted signature."
        )
    report.findings = [replace(finding, merge=commit.oid) for finding in join_gate_findings(report.findings)]
    report.title = f'Audit of {commit.oid[:7]} "{commit.subject}"'
    return report


def merges_in(repo: Repository, revisions: str) -> list[LoggedCommit]:
    """The merge commits of a range, oldest first."""
    commits = "".join(ends_of(repo, revisions))
    require_whole(repo, f"of {revisions}", commits)
    return list(log(repo, "--merges", "--reverse", commits).values())


def _range(repo: Repository, revisions: str, options: AuditOptions, executor: Executor | None) -> Report:
    merges = merges_in(repo, revisions)
    whole = Report(title=f"Audit of {revisions}", stats={"merges": len(merges), "blocked": 0})
    is_portable = not options.permit and options.reader is _unread
    work = partial(audit_commit, options=options)
    for report in each_merge("audit", work, repo, merges, executor, is_portable):
        whole.add(*report.findings, *report.failed, *report.unchecked)
        whole.decisions += report.decisions
        whole.notes += report.notes
        whole.secret_files += report.secret_files
        whole.is_checked |= report.is_checked
        whole.built = report.built and whole.built is not False
        for name, outcome in report.stats.get("gates", {}).items():
            if whole.stats.setdefault("gates", {}).get(name, "passed") == "passed":
                whole.stats["gates"][name] = outcome
        whole.stats["blocked"] += bool(report.blocking)
    summary = f"Merges: {len(merges)}. With a blocking finding: {whole.stats['blocked']}."
    if not merges:
        summary = "The range holds no merge commit. A rebase or a squash leaves none."
    whole.notes = [summary, *dict.fromkeys(whole.notes)]
    return whole


def _in_progress(session: Session, staged: bool, options: AuditOptions) -> Report:
    repo, checkout = session.repo, session.checkout
    run = session.store.current()
    if run and session.is_under_way(run) and not run.state.writing_over:
        inputs = cached_inputs(repo, run.state.commits, options.config)
        run, tree = session.take_in(run, inputs.ours.tree)
        tree = tree.relative(checkout.capture_index()) if staged else tree
        run = run.with_state(gates=joined(run.state.gates, options.gates))
        report = assess(inputs, run, tree, options.permit).report
        known = {finding.id for finding in report.findings}
        read = options.reader(
            MergeResult(inputs, tree, {conflict.path for conflict in open_conflicts(run, tree)})
        )
        report.add(*(finding for finding in read if finding.id not in known))
    else:
        parents = [repo.resolve("HEAD"), *checkout.merge_heads()]
        inputs, _, note = _base_of(repo, parents, options, [])
        result = checkout.capture_index() if staged else checkout.capture()
        merge = MergeResult(inputs, inputs.ours.tree.relative(result))
        report = examine(merge, options.permit, gates=added_gates(inputs, options.gates))
        report.findings = join_gate_findings(
            [*report.findings, *_octopus_conflicts(repo, parents), *options.reader(merge)]
        )
        report.notes += filter(None, [note])
        if report.blocking:
            report.next_steps = [
                "git add FILE && git commit  # after restoring what was lost",
                "git commit --no-verify  # if it is meant; `recuse merge` would record why",
            ]
    return replace(report, title="Audit of the merge in progress", plan=[])


def _base_of(repo: Repository, parents: list[str], options: AuditOptions, runs: list[MergeRun]) -> MergeBase:
    """The base of a merge of these parents. In an octopus, their side is git's merge of all but the first."""
    base = options.base or next((run.state.commits.base for run in runs if run.state.has_given_base), None)
    return find_base(repo, parents[0], combine(repo, parents[1:]), options.config, base)


def _octopus_conflicts(repo: Repository, parents: list[str]) -> list[Finding]:
    """A finding for each file in which the parents after the first conflict, so that their side has no version."""
    return [
        Finding(
            id=fingerprint("unchecked", path, *parents),
            rule="unchecked",
            title="The edits to this file cannot be checked: the merged branches conflict with each other.",
            severity=Severity.HIGH,
            file=path,
            proof="Merge them one at a time.",
        )
        for path in sorted(conflicts_among(repo, parents[1:]))
    ]
