"""Put questions to a person at a terminal, one cause at a time."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import click

from recuse.core.decisions import Choice
from recuse.core.errors import BadInput
from recuse.core.phrases import counted
from recuse.core.questions import NEED_A_REASON, Answer, Question, grouped, shared_choices, still_valid
from recuse.git.repository import Repository
from recuse.report.text import coloured, describe, describe_cause, is_like
from recuse.runs.answer_journal import Journal
from recuse.runs.store import Store

_SIDES = (Choice.OURS, Choice.THEIRS)
_KEYS: dict[str, str] = {Choice.BOTH: "h", Choice.BOTH_THEIRS_FIRST: "f"}  # `b` goes back


def ask_each(repo: Repository, asked: list[Question], run: str) -> list[Answer]:
    """Ask about each cause in turn, and return an answer for each finding.

    No choice is preselected. Stopping, also with Ctrl-C, keeps the answers given so far.
    """
    journal = Journal(repo)
    answers = {answer.finding: answer for answer in still_valid(journal.drafts(run), asked)}
    causes = grouped([each for each in asked if each.finding.id in answers])
    if at := len(causes):
        click.echo(f"Going on after {counted(at, 'answer')} that you gave before.", err=True)
    causes += grouped([each for each in asked if each.finding.id not in answers])
    while at < len(causes):
        members = causes[at]
        shown = describe_cause([each.finding for each in members])
        click.echo(f"\n({at + 1} of {len(causes)}) {coloured(shown)}", err=True)
        parting = ["leave out", "individually"] if len(members) > 1 else []
        try:
            word = _pick([*shared_choices(members), *parting, "next", *(["back"] if at else []), "quit"])
            if word in parting:
                out = _left_out(members) if word == "leave out" else members
                rest = [each for each in members if each not in out]
                causes[at : at + 1] = filter(None, [rest, *([each] for each in out)])
                continue
            given = _answers(repo, members, Choice(word), asked, answers) if word in list(Choice) else []
        except click.Abort:
            break
        if word == "quit":
            break
        if word == "back":
            at -= 1
            for each in causes[at]:
                answers.pop(each.finding.id, None)
        elif given or word == "next":
            answers |= {answer.finding: answer for answer in given}
            at += 1
        journal.set_drafts(run, list(answers.values()))
    return list(answers.values())


def _answers(
    repo: Repository,
    members: list[Question],
    choice: Choice,
    asked: list[Question],
    earlier: dict[str, Answer],
) -> list[Answer]:
    """The answers that a choice comes to, or none if the person thinks again."""
    if choice is not Choice.EDIT:
        if choice in _SIDES and not confirm_members(members, choice):
            return []
        why, is_suggestion = _reason(choice), choice is Choice.SUGGESTION
        return [
            Answer(it.finding.id, choice, why, seen=it.seen[1:] if is_suggestion else None) for it in members
        ]
    question = members[0]
    in_file = {each.finding.id for each in asked if each.finding.file == question.finding.file}
    same = [each for id, each in earlier.items() if id in in_file and each.seen and each.text is not None]
    if (answer := edit(repo, question, same[-1] if same else None)) is None:
        return []
    updated = [
        replace(answer, finding=each.finding) for each in same if answer.seen
    ]  # they build on each other
    return [*updated, previewed(repo, question, answer)]


def _left_out(members: list[Question]) -> list[Question]:
    """Ask which members are to be questions of their own."""

    def parse(typed: str) -> list[Question]:
        numbers = click.IntRange(1, len(members))
        return [members[at - 1] for at in sorted(set(map(numbers, typed.replace(",", " ").split())))]

    out: list[Question] = click.prompt("Their numbers", value_proc=parse, err=True)
    return out


def confirm_members(members: Sequence[Question], choice: Choice) -> bool:
    """Show a cause and ask whether the choice is for all of it, unless its example tells all."""
    findings, takes_a_side = [each.finding for each in members], choice in _SIDES
    if all(not takes_a_side and is_like(each, findings[0]) for each in findings[1:]):
        return True
    click.echo(coloured(describe_cause(findings, in_full=takes_a_side)), err=True)
    return click.confirm(f"Choose {choice} for all {len(members)}?", default=None, err=True)


def previewed(repo: Repository, question: Question, answer: Answer) -> Answer:
    """Show what an edit to a conflict leaves out. If the person means that, the answer says what was shown."""
    from recuse.report import view
    from recuse.workflows.browser.run_view import RunView

    if not question.conflict or not (run := Store(repo).current()):
        return answer
    try:
        preview = RunView(repo, run.id).preview(answer)
        if not (losses := [each for each in preview.blocking if each.is_loss]):
            return answer
        click.echo("\n".join(["Your edit leaves this out:", *map(coloured, map(describe, losses))]), err=True)
        is_meant = click.confirm(
            "Do you mean to? If not, it stays open as one question", default=None, err=True
        )
    except (BadInput, click.Abort):  # the text is kept, and `decide` reports what is wrong with it
        return answer
    return replace(answer, shown=tuple(view.preview(preview)["shown"])) if is_meant else answer


def _pick(words: list[str]) -> str:
    """Ask for one of the words, which may be typed in full or by its key."""
    keys = {_KEYS.get(word, word[0]): word for word in words}
    menu = " ".join(word.replace(key, f"[{key}]", 1) for key, word in keys.items())
    typed = click.prompt(menu, type=click.Choice([*keys, *words], False), show_choices=False, err=True)
    return keys.get(typed, str(typed))


def _reason(choice: Choice) -> str:
    if choice not in (*_SIDES, *NEED_A_REASON):
        return ""
    while True:
        why: str = click.prompt("Why", default="", show_default=False, err=True)
        if why.strip() or choice not in NEED_A_REASON:
            return why


def edit(repo: Repository, question: Question, earlier: Answer | None = None) -> Answer | None:
    """Open the finding's code, or an `earlier` edit of it, in git's editor. None if it comes back unchanged."""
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
