"""Merge their branch into ours, and account for every edit."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from recuse.core import parallel, progress
from recuse.core.config import Gate
from recuse.core.errors import BadInput, if_stopped
from recuse.core.failure import Failure
from recuse.core.model_log import UNCHANGED, ModelLog, ModelOptions
from recuse.core.phrases import listed
from recuse.core.report import Kind, Report
from recuse.core.shell import command
from recuse.core.sides import Versions
from recuse.gates.permit import CONFIRMED, Permit
from recuse.git.merge_options import merge_head, merge_options, require_signature
from recuse.git.merging import merge_bases, merge_message, merge_trees
from recuse.git.repository import Repository
from recuse.git.trees import difference
from recuse.resolve.draft import draft
from recuse.resolve.lockfiles import one_per_lockfile
from recuse.runs.files import timestamp
from recuse.runs.run import MergeRun, MergeState, Run
from recuse.runs.store import Store
from recuse.syntax.markers import Style
from recuse.workflows.common import model_session
from recuse.workflows.merge.assess import advance
from recuse.workflows.merge.bases import find_base
from recuse.workflows.merge.check_cache import cached_inputs
from recuse.workflows.merge.gating import added_gates, with_gates
from recuse.workflows.merge.pending_answers import catch_up
from recuse.workflows.merge.session import Session
from recuse.workflows.merge.settle import settle
from recuse.workflows.merge.with_models import consulting


def dry_run(
    repo: Repository,
    theirs: str,
    into: str = "HEAD",
    base: str | None = None,
    models: ModelOptions = UNCHANGED,
    gates: Sequence[Gate] = (),
) -> Report:
    """The plan and the result of a merge. Objects are stored, and nothing else changes."""
    run = _compute_merge(repo, theirs, into, base, models, gates)
    if run is None:
        return _up_to_date(repo, theirs, into)
    options = [*([f"--base={base}"] if base else []), *(f"--gate={gate.run}" for gate in gates)]
    again = command("recuse merge", theirs, *options)
    steps = [f"{again}  # this was a dry run, and changed nothing"]
    return replace(run.report, title=f"Plan: {run.report.title}", is_dry_run=True, next_steps=steps)


def merge(
    repo: Repository,
    theirs: str,
    into: str = "HEAD",
    commit: bool = False,
    permit: Permit = CONFIRMED,
    base: str | None = None,
    models: ModelOptions = UNCHANGED,
    gates: Sequence[Gate] = (),
) -> Report:
    """Leave what `git merge --no-ff --no-commit` would, with each blocked path unmerged."""
    with Session.locked(repo) as session:
        _require_ready(session, into)
        with if_stopped("No file was changed. Run the command again."):
            run = _compute_merge(repo, theirs, "HEAD", base, models, gates, permit)
        if run is None:
            return _up_to_date(repo, theirs, into)
        session.writer.require_unmoved()
        run.state.snapshot = session.checkout.capture()
        run.state.dirty = sorted(difference(repo, run.state.commits.ours, run.state.snapshot))
        merged, options = (
            merge_head(repo, theirs, run.state.commits.theirs),
            merge_options(repo, run.state.branch),
        )
        run.state.message = merge_message(repo, theirs, run.state.ref, merged, *options.for_message)
        earlier = session.store.current()
        if run.state.dirty or earlier:  # a refusal must come before anything is stored
            session.writer.require_room(run.state.commits.ours, run.state.tree, run.state.dirty)
        if run.state.dirty:
            session.writer.save(
                f"refs/recuse/snapshots/{run.id}", run.state.snapshot, "The work tree before a merge"
            )
        if earlier and earlier.state.commits.ours == run.state.commits.ours:
            session.store.save(earlier.with_state(abandoned=True))
        progress.step("Writing the merge")
        return session.publish(run, run.state.commits.ours, commit)


def resume(
    repo: Repository,
    commit: bool = False,
    pin: bool = False,
    permit: Permit = CONFIRMED,
    models: ModelOptions = UNCHANGED,
    gates: Sequence[Gate] = (),
    dropped: Sequence[str] = (),
) -> Report:
    """Take in what the user has edited, let models go on, and check it like any other result."""
    if (cut_off := consulting.cut_off(repo)) and cut_off.state.branch == repo.branch():
        base = cut_off.state.commits.base if cut_off.state.has_given_base else None
        if dropped:
            raise BadInput("No gate of this merge has run yet.", "Run `recuse resume` first.")
        models, gates = models.over(cut_off.model_log.options), [*cut_off.state.gates, *gates]
        return merge(repo, cut_off.state.name, "HEAD", commit, permit, base, models, gates)
    with Session.locked(repo) as session, if_stopped("Run `recuse resume` again to go on."):
        run = with_gates(session.run(pin), gates, dropped)
        options = models.over(run.model_log.options)
        selection = model_session.models_for(options)
        if gates:  # if this command is stopped, the merge keeps them, and is not approved until they have run
            waiting = Failure("gates", "The last command added one, and ended before its result was stored.")
            session.store.update(replace(run, report=replace(run.report, failed=[waiting], built=False)))
        inputs = cached_inputs(repo, run.state.commits)
        run, found = session.take_in(run, inputs.ours.tree)
        run, tree = catch_up(run, found, session.store.journal)
        run.model_log.options = options
        result = consulting.consult(inputs, run, tree, selection)
        return session.publish(advance(inputs, run, result, permit), found.write(), commit)


def _compute_merge(
    repo: Repository,
    name: str,
    into: str,
    base: str | None,
    models: ModelOptions,
    gates: Sequence[Gate],
    permit: Permit | None = None,
) -> MergeRun | None:
    """The merge, in the object store. None if there is nothing to merge."""
    theirs, ours, selection = repo.resolve(name), repo.resolve(into), model_session.models_for(models)
    if (bases := merge_bases(repo, ours, theirs)) == [theirs]:
        return None
    branch = repo.ref_named(into)
    is_hypothetical = into != "HEAD" and not branch  # as in a replay, which today's settings do not bind
    if not is_hypothetical and merge_options(repo, branch).verifies_signatures:
        require_signature(repo, name, theirs)
    progress.step("Merging trees")
    job = partial(merge_trees, repo, ours, theirs, base and repo.resolve(base))
    with parallel.meanwhile(job) as usual:  # the base is seldom another
        if repo.is_partial:  # the merge fetches blobs, and what is read meanwhile must not depend on timing
            usual.exception()
        found = find_base(repo, ours, theirs, base=base, bases=bases)
        if found.is_unrelated:
            raise BadInput(
                f"{name} and {into} have unrelated histories.",
                "Check the branch. If the fork began as a copy, name the commit that was copied with --base.",
            )
        inputs = found.inputs
        inputs.warm()
        is_another = found.note and not base
        merged = merge_trees(repo, ours, theirs, inputs.commits.base) if is_another else usual.result()
    labels = Versions(inputs.commits.base[:7], into, name)
    drafted = draft(inputs, merged, Style(labels, repo.setting("merge.conflictStyle") or "merge"))
    tree, conflicts, decisions = settle(inputs, drafted)
    state = MergeState(
        commits=inputs.commits,
        name=name,
        ref=repo.ref_named(name),
        branch=branch,
        conflicts=one_per_lockfile(tree, conflicts, inputs.config),
        decisions=decisions,
        notes=[found.note] if found.note else [],
        has_given_base=base is not None,
        stages=drafted.stages,
        gates=added_gates(inputs, gates, permit.offer if permit else None),
    )
    id = f"{timestamp()}-{ours[:12]}-{theirs[:12]}"
    run = Run(id=id, kind=Kind.MERGE, state=state, model_log=ModelLog(models))
    if permit is None:
        return consulting.with_workload(inputs, advance(inputs, run, tree), selection)
    if (
        inputs.config.gate or state.gates or inputs.config.generated or selection.assigned
    ):  # a refusal must not come after all that
        session = Session(repo)
        dirty = difference(repo, ours, session.checkout.capture())
        session.writer.require_room(ours, tree.write(), dirty)
    if selection.assigned:
        Store(repo).begin(run)
    return advance(inputs, run, consulting.consult(inputs, run, tree, selection), permit)


def _require_ready(session: Session, into: str) -> None:
    repo = session.repo
    if repo.resolve(into) != repo.resolve("HEAD") or repo.ref_named(into) not in ("", repo.branch()):
        raise BadInput(
            f"{into} is not checked out.", f"Run `{command('git switch', into)}` first, or add --dry-run."
        )
    if (run := session.store.current()) and session.is_under_way(run):
        raise BadInput(
            f"The merge of {run.state.name} is still in progress.",
            "Go on with `recuse status`, or give it up with `recuse undo`.",
        )
    session.require_no_operation()
    if staged := session.checkout.staged():
        raise BadInput(
            f"Staged changes would become part of the merge:{listed(staged)}", "Commit or stash them first."
        )


def _up_to_date(repo: Repository, theirs: str, into: str) -> Report:
    tree = repo.tree_of(repo.resolve(into))
    return Report(title=f"Already up to date with {theirs}", tree=tree, suggested_tree=tree)
