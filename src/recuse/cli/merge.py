"""The commands that make, check and take back a merge."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from recuse.cli import completion
from recuse.cli.options import (
    config_option,
    dispute_options,
    gate_option,
    judge_option,
    run_option,
    tools_only,
    with_models,
    with_permit,
)
from recuse.cli.run_and_print import reporting
from recuse.core.model_log import ModelOptions
from recuse.core.report import Report
from recuse.gates.permit import Permit
from recuse.git.history import start_reading
from recuse.git.repository import Repository

if TYPE_CHECKING:
    from recuse.core.config import Config, Gate

_commit_option = click.option("--commit", is_flag=True, help="Commit the merge if nothing blocks.")
_cluster_option = click.option(
    "--cluster", "address", metavar="ADDRESS", help="Do the merges on the Dask cluster with this scheduler."
)
_base_option = click.option(
    "--base",
    metavar="COMMIT",
    help="The merge base, in place of the one worked out.",
    shell_complete=completion.revisions,
)


@click.command()
@click.argument("theirs", shell_complete=completion.revisions)
@click.option("--dry-run", is_flag=True, help="Show the plan, and change nothing.")
@click.option(
    "--into",
    metavar="OURS",
    default="HEAD",
    help="Our side. A dry run needs no checkout of it.",
    shell_complete=completion.revisions,
)
@_base_option
@click.option("--fresh", is_flag=True, help="Use no answer of an earlier attempt, and none of git rerere.")
@_commit_option
@gate_option
@reporting
@with_permit
@with_models(*dispute_options)
def merge(
    repo: Repository,
    theirs: str,
    dry_run: bool,
    into: str,
    base: str | None,
    fresh: bool,
    commit: bool,
    added: tuple[Gate, ...],
    permit: Permit,
    models: ModelOptions,
) -> Report:
    """Merge THEIRS, and account for every edit.

    It leaves what `git merge --no-ff --no-commit` would. Each path with a blocking finding stays
    unmerged, so `git commit` refuses until it is dealt with.
    """
    if dry_run and commit:
        raise click.UsageError("--dry-run and --commit do not go together.")
    start_reading(repo, into, theirs)
    from recuse.workflows.merge import flow as workflow

    if dry_run:
        return workflow.dry_run(repo, theirs, into, base, models, added, fresh)
    return workflow.merge(repo, theirs, into, commit, permit, base, models, added, fresh)


@click.command()
@click.argument("target", metavar="[COMMIT | A..B]", required=False, shell_complete=completion.revisions)
@click.option(
    "--ours", metavar="COMMIT", help="Our side, if COMMIT is no merge.", shell_complete=completion.revisions
)
@click.option("--theirs", metavar="COMMIT", help="Their side.", shell_complete=completion.revisions)
@click.option("--rebase", is_flag=True, help="Check the last rebase of the current branch.")
@click.option("--trust-waivers", is_flag=True, help="Believe the decisions in commit messages and notes.")
@click.option("--staged", is_flag=True, help="Of a merge in progress, check the index, not the work tree.")
@click.option("--if-merging", is_flag=True, help="Do nothing unless a merge is in progress. For hooks.")
@config_option
@click.option("--gates", is_flag=True, help="Also run the gates.")
@gate_option
@_base_option
@_cluster_option
@reporting
@with_permit
@with_models(judge_option)
def audit(
    repo: Repository,
    target: str | None,
    ours: str | None,
    theirs: str | None,
    rebase: bool,
    trust_waivers: bool,
    staged: bool,
    if_merging: bool,
    config: Config | None,
    gates: bool,
    added: tuple[Gate, ...],
    base: str | None,
    address: str | None,
    permit: Permit,
    models: ModelOptions,
) -> Report | None:
    """Check a merge, a rebase, a squash or a backport that anyone made.

    With no argument, that is the merge in progress, or else HEAD. A range checks each merge in it, and judges
    them at its tip.
    """
    from recuse.git.checkout import Checkout
    from recuse.workflows.audit.flow import AuditOptions, audit
    from recuse.workflows.common.parallel_merges import cluster

    if if_merging and not Checkout(repo).merge_heads():
        return None
    allowed = permit if gates or added else None
    options = AuditOptions(
        trust_waivers, config, allowed, base, gates=added, ours=ours, theirs=theirs, rebase=rebase
    )
    with cluster(address) as executor:
        return audit(repo, target, options, staged, models, executor)


@click.command()
@click.argument("revisions", metavar="[A..B]", required=False, shell_complete=completion.revisions)
@_cluster_option
@tools_only
@reporting
def replay(repo: Repository, revisions: str | None, address: str | None) -> Report:
    """Try Recuse on this repository's past merges.

    It counts the conflicts that rules would have settled, compares that with what was committed, and audits
    each merge. With no range it takes the last 50 merges. Nothing changes.
    """
    from recuse.workflows.common.parallel_merges import cluster
    from recuse.workflows.replay import replay

    with cluster(address) as executor:
        return replay(repo, revisions, executor)


@click.command()
@click.argument("finding", required=False, shell_complete=completion.findings)
@run_option
@reporting
def status(repo: Repository, finding: str | None, run: str | None) -> Report | None:
    """Show what is open, or one FINDING or cause in full, with all that models said about it."""
    from recuse.workflows.current import Current

    report = Current(repo, run, finding or "").status()
    return report if finding is None else report.about(finding)


@click.command()
@_commit_option
@click.option("--pin", is_flag=True, help="Go on with the commit first merged, though its branch has moved.")
@gate_option
@click.option(
    "--drop-gate",
    "dropped",
    metavar="NAME",
    multiple=True,
    help="Go on without an added gate that cannot finish.",
)
@run_option
@reporting
@with_permit
@with_models(*dispute_options)
def resume(
    repo: Repository,
    commit: bool,
    pin: bool,
    added: tuple[Gate, ...],
    dropped: tuple[str, ...],
    run: str | None,
    permit: Permit,
    models: ModelOptions,
) -> Report:
    """Take in hand edits and answers, and go on with the current run."""
    from recuse.workflows.current import Current

    return Current(repo, run).resume(permit, models, commit, pin, added, dropped)


@click.command()
@reporting
def undo(repo: Repository) -> Report:
    """Go back to before the merge, saving what that replaces. Or give up a piece of work."""
    from recuse.workflows.undo import undo

    return undo(repo)
