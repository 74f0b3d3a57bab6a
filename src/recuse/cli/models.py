"""The commands that serve models: one answers their requests, and one checks them."""

import json
import sys
from textwrap import indent
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from recuse.cli.options import model_option
from recuse.core.model_log import ROLES, ModelOptions
from recuse.core.phrases import counted, one_line
from recuse.git.repository import Repository
from recuse.report.text import printable

if TYPE_CHECKING:
    from recuse.models.handoff import HandoffRequest

_format_option = click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")


@click.command()
@click.argument("request", metavar="[ID]", required=False)
@click.argument("file", type=click.File("rb"), required=False)
@click.option("--show", is_flag=True, help="Print the request, or with --role all of that role's.")
@click.option("--role", type=click.Choice(ROLES), help="Keep to the requests of one role.")
@click.option("--all", "is_batch", is_flag=True, help="Take many answers from standard input, by their ids.")
@_format_option
def answer(
    request: str | None, file: BinaryIO | None, show: bool, role: str | None, is_batch: bool, form: str
) -> None:
    """Answer the requests of `--model handoff`.

    Give each role a fresh context, which may answer all of that role's requests. Then run `recuse resume`.

    \b
      recuse answer                      list what waits
      recuse answer 7c1e --show          read one request
      recuse answer 7c1e answer.json     answer it; with no FILE, from standard input
      recuse answer --role judge --show  read all of the judge's
      recuse answer --all < answers.json answer several, as {"ID": ANSWER, ...}
    """
    from recuse.workflows import handoff_answers as workflow

    has_no_input = (is_batch or (request and not (show or file))) and sys.stdin.isatty()
    if (show and (file or not (request or role))) or (is_batch and (request or show)) or has_no_input:
        raise click.UsageError(
            "Give an ID with a FILE, an ID or --role with --show, --all with input, or nothing."
        )
    with Repository() as repo:
        if show:
            _show(
                [workflow.find(repo, request)] if request else workflow.waiting(repo, role),
                bool(request),
                form,
            )
            return
        if request:
            workflow.answer(workflow.find(repo, request), (file or sys.stdin.buffer).read())
        elif is_batch:
            workflow.answer_all(repo, sys.stdin.buffer.read())
        rows = [workflow.label(each) | {"file": str(each.file)} for each in workflow.waiting(repo, role)]
    if form == "json":
        click.echo(json.dumps({"pending": rows}))
    elif not rows:
        click.echo(
            "All requests are answered. Go on with `recuse resume`, or run the command that paused again."
        )
    elif request or is_batch:
        click.echo(f"Still waiting: {counted(len(rows), 'request')}.")
    else:
        click.echo(printable(_listing(rows)))


def _show(requests: "list[HandoffRequest]", is_single: bool, form: str) -> None:
    from recuse.workflows.handoff_answers import as_one_text

    if form == "json":
        click.echo(json.dumps(requests[0].document if is_single else [each.document for each in requests]))
        return
    text = requests[0].text if is_single else as_one_text(requests) if requests else "No such request waits."
    click.echo((printable(text) if sys.stdout.isatty() else text).encode(errors="replace"))


def _listing(rows: list[dict[str, Any]]) -> str:
    """A line for each request. Where several runs wait, it ends with how to go on with each."""
    lines = [one_line("{id}  {role:<10}  round {round}  {about:.100}".format(**row)).rstrip() for row in rows]
    runs = sorted({row["run"] for row in rows} - {""})
    return "\n".join([*lines, *(f"Then: recuse resume --run {run}" for run in runs if len(runs) > 1)])


@click.command()
@click.argument("request", metavar="ID")
@click.argument("path", default="")
@click.argument("first_line", type=click.IntRange(0), default=0)
@click.argument("last_line", type=click.IntRange(0), default=0)
@click.option("--search", "pattern", metavar="REGEX", default="", help="Search PATH, or else everything.")
@click.option("--in", "version", metavar="VERSION", default="", help="One of those that the request names.")
def look(request: str, path: str, first_line: int, last_line: int, pattern: str, version: str) -> None:
    """Read or search the commits that a request of `--model handoff` is about.

    PATH is from the repository's root. No secret file is shown, and what you see is recorded with your answer.
    """
    from recuse.models.lookups import Look
    from recuse.workflows import handoff_answers as workflow

    with Repository() as repo:
        text = workflow.look(
            repo, workflow.find(repo, request), Look(path, pattern, version, first_line, last_line)
        )
    click.echo((printable(text) if sys.stdout.isatty() else text).encode(errors="replace"))


@click.command()
@model_option
@_format_option
def doctor(models: tuple[str, ...], form: str) -> None:
    """Check git, the configuration and each model.

    Each model gets one small request, which holds none of your code.
    """
    from recuse.workflows.setup.doctor import doctor

    rows = []
    for row in doctor(ModelOptions(models)):
        rows.append(row)
        if form == "text":
            click.echo(f"{row.state:<5} {row.subject:<13} {indent(printable(row.text), ' ' * 20).lstrip()}")
    if form == "json":
        click.echo(json.dumps({"checks": [row._asdict() for row in rows]}))
    raise click.exceptions.Exit(int(any(row.state == "FAIL" for row in rows)))
