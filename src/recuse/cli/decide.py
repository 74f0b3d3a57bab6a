"""The command through which a person has the last word."""

from __future__ import annotations

import sys
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, BinaryIO

import click

from recuse.cli import completion
from recuse.cli.commands import with_permit
from recuse.cli.shell import reporting, run_option
from recuse.core.decisions import Choice, Source
from recuse.core.errors import BadInput
from recuse.core.report import Report
from recuse.core.words import counted
from recuse.report.text import coloured, describe

if TYPE_CHECKING:
    from recuse.gates.permit import Permit
    from recuse.git.repository import Repository
    from recuse.workflows.questions import Answer, Question


@click.command()
@click.argument("words", metavar="[[ID] CHOICE]", nargs=-1, shell_complete=completion.decisions)
@click.option("--why", default="", help="The reason, which `accept` needs.")
@click.option(
    "--rule",
    "rules",
    metavar="RULE",
    multiple=True,
    help="Decide all findings of this rule.",
    shell_complete=completion.rules,
)
@click.option("--glob", "globs", metavar="GLOB", multiple=True, help="Decide all findings in these paths.")
@click.option("--template", is_flag=True, help="Print a YAML file of what is open, with no answers.")
@click.option("--file", type=click.File("rb"), help="Take the answers from such a file.")
@click.option("--take-back", metavar="ID", help="Undo the decision on this finding, and keep all later work.")
@click.option("--scripted", is_flag=True, help="Decide without a terminal. This is recorded and shown.")
@run_option
@reporting
@with_permit
def decide(
    repo: Repository,
    words: tuple[str, ...],
    why: str,
    rules: tuple[str, ...],
    globs: tuple[str, ...],
    template: bool,
    file: BinaryIO | None,
    take_back: str | None,
    scripted: bool,
    run: str | None,
    permit: Permit,
) -> Report | None:
    """Decide what waits for a person.

    CHOICE is ours, theirs, suggestion, edit or accept. At a gate of `work` it is approve, edit or reject.

    \b
      recuse decide                              one at a time, with the code in view
      recuse decide 7c1e theirs                  one finding
      recuse decide 7c1e accept --why "..."      let a finding stand
      recuse decide suggestion --rule conflict   a batch, by rule
      recuse decide ours --glob 'docs/*'         a batch, by path
      recuse decide --template > answers.yml     a file to fill in,
      recuse decide --file answers.yml           and to apply
      recuse decide --take-back 7c1e             open it again
    """
    from recuse.workflows import decision_file
    from recuse.workflows.current import Current
    from recuse.workflows.questions import Answer, select
    from recuse.workflows.status import find

    is_batch = bool(rules or globs)
    alone = template, bool(file), take_back is not None
    if sum((is_batch, *alone)) > 1 or len(words) not in ({1} if is_batch else {0} if any(alone) else {0, 2}):
        raise click.UsageError(
            "Give an ID and a CHOICE; a CHOICE with --rule or --glob; --file; --take-back; or nothing."
        )
    current = Current(repo, run, words[0] if len(words) == 2 else take_back or "")
    asked = current.questions()
    if template:
        click.echo(decision_file.template(asked), nl=False)
        return None
    if not (scripted or sys.stdin.isatty()):
        raise BadInput(
            "A decision is a person's, and there is no terminal here.",
            "A script that acts for a person must pass --scripted, which is recorded.",
        )
    if take_back is not None:
        return current.take_back(take_back, permit)
    if file:
        return current.decide(
            decision_file.parse(file.read(), file.name), Source.BATCH_HUMAN, scripted, permit
        )
    if not words:
        answers = _interview(repo, asked)
        return current.decide(answers, Source.HUMAN, scripted, permit) if answers else current.status()
    if words[-1].lower() not in list(Choice):
        raise BadInput(f"{words[-1]!r} is no choice.", f"Use one of: {', '.join(Choice)}.")
    choice = Choice(words[-1].lower())
    if is_batch:
        batch = select(asked, choice, rules, globs)
        files = counted(len({question.finding.file for question in batch}), "file")
        if not scripted:
            click.confirm(
                f"Choose {choice} for {counted(len(batch), 'finding')} in {files}?", abort=True, err=True
            )
        answers = [Answer(question.finding.id, choice, why) for question in batch]
        return current.decide(answers, Source.BATCH_HUMAN, scripted, permit)
    finding, text = find(current.status(), words[0]), None
    for question in asked:
        if (
            choice is Choice.EDIT
            and question.finding.id == finding.id
            and (text := _edit(repo, question)) is None
        ):
            raise BadInput("The text was not changed, so nothing was decided.")
    return current.decide([Answer(finding.id, choice, why, text)], Source.HUMAN, scripted, permit)


def _interview(repo: Repository, asked: list[Question]) -> list[Answer]:
    """No choice is preselected. Stopping, also with Ctrl-C, keeps the answers given so far."""
    from recuse.workflows.questions import Answer

    answers: dict[int, Answer] = {}
    at = 0
    while at < len(asked):
        question = asked[at]
        click.echo(f"\n({at + 1} of {len(asked)}) {coloured(describe(question.finding))}", err=True)
        keys = {word[0]: word for word in (*question.choices, "next", *["back"] * bool(at), "quit")}
        menu = " ".join(f"[{word[0]}]{word[1:]}" for word in keys.values())
        try:
            typed = click.prompt(
                menu, type=click.Choice([*keys, *keys.values()], False), show_choices=False, err=True
            )
            word = keys[typed[0]]
            if word == "quit":
                break
            if word in list(Choice):
                text = _edit(repo, question) if word == Choice.EDIT else None
                if word == Choice.EDIT and text is None:
                    continue
                why = _reason(Choice(word))
                answers[at] = Answer(question.finding.id, Choice(word), why, text)
        except click.Abort:
            break
        at += -1 if word == "back" else 1
        if word == "back":
            answers.pop(at, None)
    return list(answers.values())


def _reason(choice: Choice) -> str:
    from recuse.workflows.questions import NEED_A_REASON

    if choice not in (Choice.OURS, Choice.THEIRS, *NEED_A_REASON):
        return ""
    while True:
        why: str = click.prompt("Why", default="", show_default=False, err=True)
        if why.strip() or choice not in NEED_A_REASON:
            return why


def _edit(repo: Repository, question: Question) -> bytes | None:
    """The text as it comes back from git's editor; None if it is unchanged."""
    from recuse.workflows.decide import editable_text

    before = editable_text(repo, question)
    suffix = PurePosixPath(question.finding.file).suffix
    extension = suffix if suffix[1:].isalnum() else ".txt"  # it becomes part of a shell command
    after = click.edit(before, editor=repo.text("var", "GIT_EDITOR"), extension=extension, require_save=False)
    return None if after == before else after
