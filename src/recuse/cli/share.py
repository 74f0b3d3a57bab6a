"""The commands by which several people work on one merge."""

import click

from recuse.cli import completion
from recuse.cli.decide import require_person
from recuse.cli.options import with_permit
from recuse.cli.run_and_print import reporting
from recuse.core.report import Report
from recuse.gates.permit import Permit
from recuse.git.repository import Repository


@click.command()
@click.argument("name", required=False)
@reporting
def share(repo: Repository, name: str | None) -> Report:
    """Put the merge in progress, with its decisions, under a ref that can be pushed.

    The ref is refs/recuse/shared/NAME, by default with your own name. Nothing is pushed.
    """
    from recuse.workflows.merge.sharing import share

    return share(repo, name)


@click.command()
@click.argument("shared", metavar="REF", shell_complete=completion.revisions)
@click.option("--scripted", is_flag=True, help="Take it up without a terminal.")
@reporting
@with_permit
def take(repo: Repository, shared: str, scripted: bool, permit: Permit) -> Report:
    """Take up a merge that `recuse share` stored, or add its answers to yours.

    Its decisions then count here, marked as another clone's. Where you answered differently, both are shown.
    """
    from recuse.workflows.merge.sharing import take

    require_person(scripted)
    return take(repo, shared, permit, scripted)
