"""The commands through which a person decides: `decide` at a terminal, and `ui` in a browser."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, BinaryIO

import click

from recuse.cli import completion
from recuse.cli.options import run_option, with_permit
from recuse.cli.reporting import reporting
from recuse.core.decisions import Choice, Source
from recuse.core.errors import BadInput
from recuse.core.phrases import at_most, counted, one_line
from recuse.core.report import Report
from recuse.gates.permit import Permit
from recuse.git.repository import Repository
from recuse.report.text import coloured, describe, printable

if TYPE_CHECKING:
    from recuse.core.questions import Answer, Question

_LISTED = 20  # findings of a batch, named before it is confirmed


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
    from recuse.workflows.common import decision_file
    from recuse.workflows.current import Current

    is_batch = bool(rules or globs)
    _require_one_form(words, is_batch, template, bool(file), take_back is not None)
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
        answers = decision_file.parse(file.read(), file.name)
    elif is_batch:
        answers = _batch(asked, _choice(words[0]), why, rules, globs, scripted)
    elif words:
        answers = [_one(repo, current.status(), asked, words[0], _choice(words[1]), why)]
    elif not (answers := _ask_each(repo, asked, current.run_id())):
        return current.status()
    source = Source.BATCH_HUMAN if file or is_batch else Source.HUMAN
    try:
        return current.decide(answers, source, scripted, permit)
    except BadInput:
        if not file:
            _save_texts(repo, answers)
            current.drop_drafts([answer for answer in answers if answer.text is not None])
        raise


def _save_texts(repo: Repository, answers: Sequence[Answer]) -> None:
    """Save the text of each refused edit, since the editor's own file is gone."""
    from recuse.runs.files import timestamp, write_whole
    from recuse.runs.paths import Paths

    for answer in answers:
        if answer.text is not None:
            write_whole(path := Paths(repo).refused_edits / f"{timestamp()}-{answer.finding}", answer.text)
            click.echo(f"What you typed is kept in {printable(str(path))}", err=True)


def _require_one_form(words: tuple[str, ...], is_batch: bool, *wordless: bool) -> None:
    if is_batch:
        fits = len(words) == 1 and not any(wordless)
    elif any(wordless):
        fits = not words and sum(wordless) == 1
    else:
        fits = len(words) in (0, 2)
    if not fits:
        raise click.UsageError(
            "Give an ID and a CHOICE; a CHOICE with --rule or --glob; --file; --take-back; or nothing."
        )


def _choice(word: str) -> Choice:
    if word.lower() not in list(Choice):
        raise BadInput(f"{word!r} is no choice.", f"Use one of: {', '.join(Choice)}.")
    return Choice(word.lower())


def _batch(
    asked: list[Question],
    choice: Choice,
    why: str,
    rules: Sequence[str],
    globs: Sequence[str],
    scripted: bool,
) -> list[Answer]:
    from recuse.core.questions import Answer, select

    batch = select(asked, choice, rules, globs)
    if not scripted:
        places = [f"{each.finding.file}:{each.finding.line}  {each.finding.title}" for each in batch]
        for line in at_most(_LISTED, places):
            click.echo(f"  {printable(one_line(line))}", err=True)
        files = counted(len({question.finding.file for question in batch}), "file")
        click.confirm(
            f"Choose {choice} for {counted(len(batch), 'finding')} in {files}?", abort=True, err=True
        )
    return [Answer(question.finding.id, choice, why) for question in batch]


def _one(
    repo: Repository, report: Report, asked: list[Question], id: str, choice: Choice, why: str
) -> Answer:
    from recuse.core.questions import Answer

    finding = report.find(id)
    question = next((each for each in asked if each.finding.id == finding.id), None)
    if question is None or choice is not Choice.EDIT:
        return Answer(finding.id, choice, why)
    if (answer := _edit(repo, question)) is None:
        raise BadInput("The text was not changed, so nothing was decided.")
    return replace(answer, why=why)


def _ask_each(repo: Repository, asked: list[Question], run: str) -> list[Answer]:
    """Ask each question in turn, and return the answers.

    No choice is preselected. Stopping, also with Ctrl-C, keeps the answers given so far.
    """
    from recuse.core.questions import Answer, still_valid
    from recuse.runs.journal import Journal

    journal = Journal(repo)
    earlier = {answer.finding: answer for answer in still_valid(journal.drafts(run), asked)}
    asked = sorted(asked, key=lambda question: question.finding.id not in earlier)
    answers = {at: earlier[each.finding.id] for at, each in enumerate(asked) if each.finding.id in earlier}
    if at := len(answers):
        click.echo(f"Going on after {counted(at, 'answer')} that you gave before.", err=True)
    while at < len(asked):
        question = asked[at]
        click.echo(f"\n({at + 1} of {len(asked)}) {coloured(describe(question.finding))}", err=True)
        try:
            word = _pick([*question.choices, "next", *(["back"] if at else []), "quit"])
            if word == Choice.EDIT:
                files = [n for n in answers if answers[n].seen and answers[n].text is not None]
                same = [n for n in files if asked[n].finding.file == question.finding.file]
                if (edit := _edit(repo, question, answers[same[-1]] if same else None)) is None:
                    continue
                for n in [*(same if edit.seen else ()), at]:  # edits of one file build on each other
                    answers[n] = replace(edit, finding=asked[n].finding.id)
            elif word in list(Choice):
                seen = question.seen[1:] if word == Choice.SUGGESTION else None
                answers[at] = Answer(question.finding.id, Choice(word), _reason(Choice(word)), seen=seen)
        except click.Abort:
            break
        if word == "quit":
            break
        if word == "back":
            at -= 1
            answers.pop(at, None)
        else:
            at += 1
        journal.set_drafts(run, list(answers.values()))
    return list(answers.values())


def _pick(words: list[str]) -> str:
    """Ask for one of the words, which may be typed in full or by its first letter."""
    keys = {word[0]: word for word in words}
    menu = " ".join(f"[{word[0]}]{word[1:]}" for word in words)
    typed = click.prompt(menu, type=click.Choice([*keys, *words], False), show_choices=False, err=True)
    return keys[typed[0]]


def _reason(choice: Choice) -> str:
    from recuse.core.questions import NEED_A_REASON

    if choice not in (Choice.OURS, Choice.THEIRS, *NEED_A_REASON):
        return ""
    while True:
        why: str = click.prompt("Why", default="", show_default=False, err=True)
        if why.strip() or choice not in NEED_A_REASON:
            return why


def _edit(repo: Repository, question: Question, earlier: Answer | None = None) -> Answer | None:
    """Open the finding's code, or an `earlier` edit of it, in git's editor. None if it comes back unchanged."""
    from recuse.core.questions import Answer
    from recuse.workflows.merge.decide import editable_text
    from recuse.workflows.merge.typed_text import is_utf8

    before, seen = editable_text(repo, question)
    if earlier and seen:
        before, seen = earlier.text or b"", earlier.seen
    suffix = PurePosixPath(question.finding.file).suffix
    extension = suffix if suffix[1:].isalnum() else ".txt"  # it becomes part of a shell command
    after = click.edit(before, editor=repo.text("var", "GIT_EDITOR"), extension=extension, require_save=False)
    if after is None or after == before:
        return None
    return Answer(question.finding.id, Choice.EDIT, text=after, seen=seen, is_typed=is_utf8(after))


@click.command()
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="By default, a free one.")
@click.option("--trust-commands", is_flag=True, help="Run the commands of recuse.toml unconfirmed.")
def ui(no_browser: bool, port: int, trust_commands: bool) -> None:
    """See runs, and decide what waits, in a browser.

    The first line printed is the address. It holds a token, without which nothing is served.
    """
    from recuse.web.app import App

    with Repository() as repo:
        app = App(repo, port, trust_commands)
        click.echo(app.server.url)
        if not no_browser:
            app.open()
        click.echo("Ctrl-C stops it, as soon as every answer is recorded.", err=True)
        app.run()
