"""Work a merge out in the object store, as far as git, rules and earlier answers take it."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

from recuse.core import parallel, progress
from recuse.core.errors import BadInput
from recuse.core.model_log import UNCHANGED, ModelLog, ModelOptions
from recuse.core.phrases import some
from recuse.core.report import Kind
from recuse.core.sides import Versions
from recuse.git.checkout import Checkout
from recuse.git.merging import GitMerge, merge_trees
from recuse.git.repository import Repository
from recuse.git.trees import Tree, difference
from recuse.merging.committed_config import without_favour
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergeResult
from recuse.resolve import resolved_files
from recuse.resolve.draft import draft
from recuse.resolve.lockfiles import one_per_lockfile
from recuse.resolve.resolved_files import Resolved
from recuse.runs.files import timestamp
from recuse.runs.run import MergeRun, MergeState, Run
from recuse.syntax.markers import Style
from recuse.workflows.merge.attempts import Attempt, earlier_attempt
from recuse.workflows.merge.bases import find_base
from recuse.workflows.merge.carry_over import carry_over
from recuse.workflows.merge.look_ahead import checking_ahead
from recuse.workflows.merge.settle import settle


@dataclass(frozen=True)
class Begun:
    """A merge or a pick that git began, as the checkout has it."""

    files: str  # a tree
    unmerged: Collection[str]
    dirty: list[str]  # changed by the user, and no part of it
    is_pick: bool
    rebased: str


@dataclass(frozen=True)
class Request:
    name: str  # their side
    into: str = "HEAD"
    base: str | None = None
    is_fresh: bool = False  # no earlier answer is used
    models: ModelOptions = UNCHANGED
    begun: Begun | None = None
    shared: Attempt | None = None  # from another clone
    is_own_work: bool = False  # their side is the fork's too


def compute(
    repo: Repository, request: Request, ours: str, theirs: str, bases: list[str] | None = None
) -> tuple[MergeInputs, MergeRun, Tree]:
    """The inputs, the new run and its result, which is still to be checked."""
    name, base, begun = request.name, request.base, request.begun
    progress.step("Merging trees")
    known = bases[0] if bases and len(bases) == 1 else None  # so that git need not search for it again
    job = partial(merge_trees, repo, ours, theirs, repo.resolve(base) if base else known)
    with parallel.meanwhile(job) as usual:  # the base is seldom another
        if repo.is_partial:  # the merge fetches blobs, and what is read meanwhile must not depend on timing
            usual.exception()
        config = without_favour(repo, begun.rebased if begun else ours if request.is_own_work else "")
        found = find_base(repo, ours, theirs, config, base, bases)
        if found.is_unrelated and not begun:
            raise BadInput(
                f"{name} and {request.into} have unrelated histories.",
                "Check the branch. If the fork began as a copy, name the commit that was copied with --base.",
            )
        inputs = found.inputs
        inputs.warm()
        is_another = found.note and not base
        merged = merge_trees(repo, ours, theirs, inputs.commits.base) if is_another else usual.result()
    label = request.shared.state.name if request.shared else name  # a file that git puts aside is named by it
    labels = Versions(inputs.commits.base[:7], request.into, label)
    with checking_ahead(inputs, partial(_as_git_made_it, inputs, merged)):
        whole = draft(inputs, merged, Style(labels, repo.setting("merge.conflictStyle") or "merge"))
    notes = [found.note] if found.note and not (begun and begun.is_pick) else []
    if begun:
        written = repo.text(
            "rev-parse", "-q", "--verify", "AUTO_MERGE^{tree}", ok=(0, 1)
        )  # with a driver's work
        found_files, *gits_own = map(
            whole.tree.relative, filter(None, (begun.files, usual.result().tree, written))
        )
        resolved = resolved_files.in_checkout(whole, found_files, begun.unmerged, gits_own)
    else:
        resolved = Resolved({}) if request.is_fresh else resolved_files.by_rerere(whole)
        notes += [f"Resolved as git rerere recorded: {some(sorted(resolved.files))}"] * bool(resolved.files)
    rest, closed = resolved_files.without(whole, resolved)
    kept = {*resolved.files, *resolved.paths}
    tree, conflicts, decisions = settle(inputs, rest, kept)
    state = MergeState(
        commits=inputs.commits,
        name=label,
        ref="" if begun else repo.ref_named(name),
        branch=repo.ref_named(request.into),
        first_tree=(tree.changed({path: whole.tree.get(path) for path in kept}) if kept else tree).write(),
        conflicts=[*one_per_lockfile(tree, conflicts, inputs.config), *closed],
        closed=[each.id for each in closed if not each.region],
        decisions=decisions,
        notes=notes,
        is_own_work=request.is_own_work,
        has_given_base=base is not None,
        stages=whole.stages,
        is_pick=bool(begun and begun.is_pick),
        rebased=begun.rebased if begun else "",
    )
    id = f"{timestamp()}-{ours[:12]}-{theirs[:12]}"
    run = Run(id=id, kind=Kind.MERGE, state=state, model_log=ModelLog(request.models))
    earlier = None if request.is_fresh else earlier_attempt(inputs, state)
    for other in filter(None, (earlier, request.shared)):
        run, tree = carry_over(run, tree, other, _dirty(repo, ours, begun), kept if begun else ())
    return inputs, run, tree


def _as_git_made_it(inputs: MergeInputs, merged: GitMerge) -> MergeResult:
    return MergeResult(inputs, inputs.ours.tree.relative(merged.tree), set(merged.stages))


def _dirty(repo: Repository, ours: str, begun: Begun | None) -> Collection[str]:
    if begun:
        return begun.dirty
    is_checked_out = repo.work_tree and repo.find("HEAD") == ours and not Checkout(repo).incoming()
    return difference(repo, ours, Checkout(repo).capture()) if is_checked_out else ()
