"""The commands that fit Recuse to a repository, and the one that git itself calls."""

from pathlib import Path

import click

from recuse.cli import completion, wizard
from recuse.cli.run_and_print import reporting
from recuse.core.errors import BadInput
from recuse.core.extras import require_extra
from recuse.core.report import Report
from recuse.git.repository import Repository
from recuse.report.text import printable

_FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.argument("upstream", required=False, shell_complete=completion.revisions)
@click.option("--print", "only_print", is_flag=True, help="Show the draft, and write no file.")
@click.option("--no-browser", is_flag=True, help="Ask the wizard's questions in the terminal.")
@click.option("--rewrite", nargs=2, metavar="OLD NEW", help="Only add this standing rewrite to recuse.toml.")
@reporting
def init(
    repo: Repository,
    upstream: str | None,
    only_print: bool,
    no_browser: bool,
    rewrite: tuple[str, str] | None,
) -> Report | None:
    """Set Recuse up: upstream's branch, test commands, and models if you want any.

    Without a terminal, and in CI, it asks nothing and drafts recuse.toml from the history with UPSTREAM.
    """
    from recuse.workflows.setup import init as workflow
    from recuse.workflows.setup import standing_rewrites

    if rewrite and (upstream or only_print or no_browser):
        raise click.UsageError("--rewrite goes with no UPSTREAM, --print or --no-browser.")
    if rewrite:
        return standing_rewrites.keep(repo, *rewrite)
    if only_print:
        click.echo(workflow.unasked(repo, upstream), nl=False)
        return None
    if not no_browser:
        return wizard.in_browser(repo, upstream) if wizard.is_attended() else workflow.init(repo, upstream)
    try:
        return wizard.at_terminal(repo, upstream)
    except click.Abort as error:
        if isinstance(error.__context__, EOFError):
            raise BadInput(
                "The input ended before the questions did, so nothing was written.",
                "Without a terminal, plain `recuse init` drafts recuse.toml and asks nothing.",
            ) from error
        raise


@click.command()
@click.argument("target", type=click.Choice(["git", "claude", "codex"]))
@click.option("--no-hook", is_flag=True, help="For git, set up the driver alone.")
@click.option("--remove", is_flag=True, help="Take it all out again.")
@reporting
def install(repo: Repository, target: str, no_hook: bool, remove: bool) -> Report:
    """Let git, Claude Code or Codex use Recuse here.

    With git, rebase, cherry-pick and merge gain the rules for single files, and hooks audit each merge
    before it is committed, and each rebase when it ends.

    An agent gets skills, a read-only validator subagent, a section of AGENTS.md, and a rule that denies it
    `recuse decide`.
    """
    from recuse.git import driver_setup

    if target != "git":
        from recuse.workflows.setup import install as workflow

        if no_hook:
            raise click.UsageError("--no-hook is for `recuse install git`.")
        return (workflow.remove if remove else workflow.install)(repo, target)
    if remove:
        driver_setup.remove(repo)
        return Report(title="Git no longer calls Recuse in this clone")
    notes = driver_setup.install(repo, with_hook=not no_hook)
    return Report(title="Recuse is this clone's merge driver", notes=notes)


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path), default=".")
def mcp(folder: Path) -> None:
    """Serve the workflows to a coding agent, over MCP on standard input and output.

    FOLDER is the repository, by default the current one. No tool makes a person's decision.
    """
    require_extra("mcp", "`recuse mcp`")
    from recuse.mcp.server import serve

    serve(folder.resolve())


@click.command()
@click.argument("base", type=_FILE)
@click.argument("ours", type=_FILE)
@click.argument("theirs", type=_FILE)
@click.argument("path", required=False)
@click.option("--marker-size", type=click.IntRange(1), default=7, help="Length of conflict markers.")
@click.pass_context
def driver(
    ctx: click.Context, base: Path, ours: Path, theirs: Path, path: str | None, marker_size: int
) -> None:
    """Merge one file into OURS, as a git merge driver.

    PATH is the file's name in the repository, which gives its language.
    """
    from recuse.core.sides import Versions
    from recuse.workflows.driver import drive

    with Repository() as repo:
        settled, left = drive(repo, Versions(base, ours, theirs), path or ours.name, marker_size)
    if settled:
        click.echo(
            printable(f"recuse: settled {settled} of {settled + left} conflicts in {path or ours}"), err=True
        )
    ctx.exit(int(bool(left)))
