"""Phases 5 and 6: size and review the real diff, and commit it."""

from recuse.core import progress
from recuse.core.changes import Change
from recuse.core.errors import BadInput, RecuseError
from recuse.core.findings import Status
from recuse.core.phrases import listed
from recuse.core.report import WAITS, Failure, Unchecked
from recuse.court.role_client import RoleClient
from recuse.court.roles import REVIEWER
from recuse.gates import judge
from recuse.git.checkout import Checkout
from recuse.git.merging import merge_trees
from recuse.git.trees import Tree
from recuse.git.writer.commits import commit_change
from recuse.git.writer.state import keep_work
from recuse.models.calls import Pending
from recuse.report.text import describe
from recuse.runs.files import timestamp
from recuse.workflows.review.pipeline import examine
from recuse.workflows.work import red_green
from recuse.workflows.work.sizing import measured
from recuse.workflows.work.state import REPAIRS, Phase, Size, Step, StepKind
from recuse.workflows.work.suite import forget_runs
from recuse.workflows.work.workspace import Workspace


def review(workspace: Workspace, roles: RoleClient) -> None:
    work, tree = workspace.work, workspace.tree
    real = measured(workspace.base, tree, workspace.config)
    if real.tier.rank > max(size.tier.rank for size in (work.size, work.estimate) if size):
        work.estimate = Size(real.tier, f"it outgrew {work.size.tier}: {real.reason}")
        work.given = None
        work.phase = Phase.PLAN if real.tier.has_plan else Phase.GATE_1
        return
    after = workspace.repo.commit_tree(tree.write(), work.base)
    change = Change(title=work.summary, before=work.base, after=after, settings=work.base)
    report = examine(workspace.repo, change, workspace.config, roles if roles.has(REVIEWER) else None)
    if not roles.has(REVIEWER):
        report.add(Failure("reviewers", "No model is chosen. Give one: recuse resume --model SPEC"))
    if roles.client.pending:
        raise Pending(WAITS)
    for gate in workspace.other_gates:
        report.add(*judge.judge(gate, judge.Comparison(workspace.base, tree), workspace.runner))
    before, final = (
        workspace.suite.on(workspace.start, "the code as it was"),
        workspace.suite.on(tree, "the result"),
    )
    report.add(*(Failure("tests", each.text) for each in red_green.not_green(before, before, final)))
    if not final.is_listed:
        report.add(Unchecked("whether every test still runs, as the test command writes no JUnit report"))
    work.review = report
    blockers = [each for each in report.blocking if each.status is not Status.UNVERIFIED]
    has_given_up = work.done[-1].step.move is StepKind.REPAIR and not work.done[-1].files
    if blockers and work.repairs < REPAIRS and not has_given_up:
        work.repairs += 1
        work.take_up([Step(StepKind.REPAIR, remarks="\n".join(map(describe, blockers)))])
    else:
        work.go_on()


def commit(workspace: Workspace) -> None:
    repo, work, checkout = workspace.repo, workspace.work, Checkout(workspace.repo)
    seen = checkout.position()
    if seen.operation:
        raise BadInput(f"A git {seen.operation} is under way.", "Finish or abort it, and approve again.")
    if seen.branch != work.branch:
        raise BadInput(
            f"This work is for {work.place}, which is not checked out.", "Switch back, and approve again."
        )
    head = seen.head
    old = workspace.base.relative(head or repo.empty_tree)
    new = _carried_over(workspace, old, head) if head and old != workspace.base else workspace.tree
    if new != old:  # else HEAD holds the work already
        progress.step("Committing")
        snapshot = f"refs/recuse/saved/{timestamp()}"
        commit_change(checkout, old, new, work.commit_message, snapshot, seen)
    else:
        checkout.require_at(seen)
    work.commit, work.phase = repo.resolve("HEAD"), Phase.COMMITTED


def keep(workspace: Workspace) -> None:
    """Shield the work from `git gc` until it is committed."""
    repo, work = workspace.repo, workspace.work
    is_over = work.phase is Phase.COMMITTED
    keep_work(
        repo,
        workspace.id,
        None if is_over else repo.commit_tree(f"{workspace.tree.write()}^{{tree}}", work.base),
    )


def notice_commit(workspace: Workspace) -> None:
    """After a command was cut off while it committed: the first commit that holds the work is that one."""
    repo, work = workspace.repo, workspace.work
    if not (tip := repo.find(work.branch or "HEAD")):
        return
    made = repo.commit_tree(workspace.tree.write(), work.base)
    for commit in repo.lines("rev-list", "--first-parent", "--reverse", f"{work.base}..{tip}", "--"):
        merged = merge_trees(repo, commit, made, work.base)
        if merged.tree == repo.tree_of(commit) and not merged.complaints:
            work.commit, work.phase = commit, Phase.COMMITTED
            return


def _carried_over(workspace: Workspace, old: Tree, head: str) -> Tree:
    """The work on top of a HEAD that has moved. That tree is new, so the tests must pass on it too."""
    repo, base = workspace.repo, workspace.work.base
    made = repo.commit_tree(workspace.tree.write(), base)
    by_hand = (
        f"Nothing was committed. Take the work with `git cherry-pick -n {made[:12]}`, then run `recuse undo`."
    )
    merged = merge_trees(repo, head, made, base)
    if merged.stages or merged.complaints:
        raise BadInput(
            f"HEAD has moved, and the work conflicts with it in:{listed(sorted(merged.stages))}", by_hand
        )
    new = old.relative(merged.tree)
    if new != old:
        before = workspace.suite.on(old, "the new HEAD")
        if found := list(
            red_green.not_green(before, before, workspace.suite.on(new, "the work on the new HEAD"))
        ):
            forget_runs(repo, workspace.id)
            raise RecuseError(
                f"HEAD has moved, and the work is not green on top of it. {found[0].text}", by_hand
            )
    return new
