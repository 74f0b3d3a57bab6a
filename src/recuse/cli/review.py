"""The commands that look for defects."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from recuse.cli import completion
from recuse.cli.options import config_option, with_models
from recuse.cli.run_and_print import reporting
from recuse.core.model_log import ModelOptions
from recuse.core.report import Report
from recuse.core.review_target import Target
from recuse.git.repository import Repository

if TYPE_CHECKING:
    from recuse.core.config import Config


@click.command()
@click.argument(
    "revisions", metavar="[COMMIT | A..B | A...B]", required=False, shell_complete=completion.revisions
)
@click.option("--staged", is_flag=True, help="Review the index.")
@click.option("--diff", type=click.File("rb"), help="Review a diff, applied or not. - is standard input.")
@click.option("--pr", "pull", metavar="N | URL", help="Review a GitHub pull request.")
@click.option("--post", is_flag=True, help="Leave the review on the pull request.")
@config_option
@reporting
@with_models()
def review(
    repo: Repository,
    revisions: str | None,
    staged: bool,
    diff: BinaryIO | None,
    pull: str | None,
    post: bool,
    config: Config | None,
    models: ModelOptions,
) -> Report:
    """Review a change with tools and several reviewers. It changes no code.

    With no argument, that is the uncommitted work, untracked files included.
    """
    from recuse.workflows.review.flow import review

    here = _from_root(repo, ".")
    target = Target(revisions, staged, diff.read() if diff else None, pull, "" if here == "." else f"{here}/")
    return review(repo, target, models, config, post)


@click.command()
@click.argument("question")
@click.argument("paths", metavar="[PATH ...]", nargs=-1, type=click.Path(readable=False))
@click.option("--dry-run", is_flag=True, help="Show the scope and the cost, and call no model.")
@click.option(
    "--dry-rounds",
    type=click.IntRange(1),
    default=2,
    metavar="N",
    help="Stop after N rounds with nothing new [2].",
)
@click.option("--max-rounds", type=click.IntRange(1), default=20, metavar="N", help="The hard cap [20].")
@click.option(
    "--exclude", "excluded", metavar="PATH", multiple=True, help="Leave out a file, a folder or a glob."
)
@click.option(
    "--key", metavar="WHAT", default="", help='Give one finding for each of these, as in "the route".'
)
@click.option(
    "--method",
    type=click.Choice(["auto", "read", "search"]),
    default="auto",
    help="Have finders read every file, or search for candidates. By default the size decides.",
)
@reporting
@with_models()
def sweep(
    repo: Repository,
    question: str,
    paths: tuple[str, ...],
    dry_run: bool,
    dry_rounds: int,
    max_rounds: int,
    excluded: tuple[str, ...],
    key: str,
    method: str,
    models: ModelOptions,
) -> Report:
    """Find all the places that answer QUESTION, in independent rounds until none finds a new one.

    \b
      recuse sweep "SQL that is built from user input" src/
    """
    from recuse.workflows.sweep import flow as workflow

    paths, excluded = (tuple(_from_root(repo, path) for path in each if path) for each in (paths, excluded))
    search = workflow.Search(question, paths, dry_rounds, max_rounds, excluded, key, workflow.Method(method))
    return (workflow.dry_run if dry_run else workflow.sweep)(repo, search, models)


def _from_root(repo: Repository, path: str) -> str:
    return Path(os.path.relpath(path, repo.work_tree)).as_posix() if repo.work_tree else path
