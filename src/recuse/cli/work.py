"""The command that carries a request to a commit."""

import click

from recuse.cli.options import with_models
from recuse.cli.run_and_print import reporting
from recuse.core.model_log import ModelOptions
from recuse.core.report import Report
from recuse.core.work import Operation, Tier
from recuse.git.repository import Repository


@click.command()
@click.argument("operation", type=click.Choice([each.value for each in Operation]))
@click.argument("request")
@click.option("--size", type=click.Choice([each.value for each in Tier]), help="Overrule the estimate.")
@click.option("--test", metavar="COMMAND", help="The test command, in place of the one in recuse.toml.")
@reporting
@with_models()
def work(
    repo: Repository, operation: str, request: str, size: str | None, test: str | None, models: ModelOptions
) -> Report:
    """Carry REQUEST to a commit, tests first, through two gates.

    You approve the plan, and later the commit, with `recuse decide`. Until then your checkout is untouched.

    \b
      feature  add behaviour: new tests fail first
      change   alter behaviour: changed tests fail first
      fix      mend a bug: a regression test fails first
      refine   restructure: the tests pass before and after
      mvp      build from a specification, one slice at a time
    """
    from recuse.workflows.work.flow import work

    return work(repo, Operation(operation), request, models, Tier(size) if size else None, test)
