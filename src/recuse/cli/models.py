"""The commands that serve models: one answers their requests, and one checks them."""

import json
import sys
from textwrap import indent
from typing import BinaryIO

import click

from recuse.cli.options import model_option
from recuse.core.model_log import ModelOptions
from recuse.core.phrases import counted
from recuse.git.repository import Repository
from recuse.report.text import printable

_format_option = click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")


@click.command()
@click.argument("request", metavar="[ID]", required=False)
@click.argument("file", type=click.File("rb"), required=False)
@click.option("--show", is_flag=True, help="Print the request.")
@_format_option
def answer(request: str | None, file: BinaryIO | None, show: bool, form: str) -> None:
    """Answer the requests of `--model handoff`.

    Answer each in a fresh context, with nothing but the request. Then run `recuse resume`.

    \b
      recuse answer                    list what waits
      recuse answer 7c1e --show        read one request
      recuse answer 7c1e answer.json   answer it; with no FILE, from standard input
    """
    from recuse.court.fence import subject_of
    from recuse.workflows import handoff_answers as workflow

    if (show and (file or not request)) or (request and not (show or file) and sys.stdin.isatty()):
        raise click.UsageError("Give an ID with a FILE, an ID with --show, or nothing.")
    with Repository() as repo:
        if request:
            handed = workflow.find(repo, request)
            if show:
                text = printable(handed.text) if sys.stdout.isatty() else handed.text
                click.echo(json.dumps(handed.document) if form == "json" else text.encode(errors="replace"))
                return
            workflow.answer(handed, (file or sys.stdin.buffer).read())
        waiting = workflow.waiting(repo)
    rows = [
        {
            "id": handed.id,
            "role": handed.role,
            "about": subject_of(handed.document["prompt"]),
            "file": str(handed.file),
        }
        for handed in waiting
    ]
    rows.sort(key=lambda row: row["about"])
    if form == "json":
        click.echo(json.dumps({"pending": rows}))
    elif not waiting:
        click.echo("No request waits. Go on with `recuse resume`, or run the command that paused again.")
    elif request:
        click.echo(f"Still waiting: {counted(len(waiting), 'request')}.")
    else:
        click.echo(
            printable("\n".join("{id}  {role:<10}  {about:.80}  {file}".format(**row) for row in rows))
        )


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
