"""Put the set-up wizard's questions, in a browser or at a terminal."""

from __future__ import annotations

import os
import sys
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from recuse.core.errors import BadInput
from recuse.core.report import Report
from recuse.git.repository import Repository
from recuse.report import text
from recuse.report.text import printable

if TYPE_CHECKING:
    from recuse.workflows.setup.survey import Pick, Survey
    from recuse.workflows.setup.wizard import Choices


def in_browser(repo: Repository, upstream: str | None) -> Report:
    """Run the wizard in a browser, or in the terminal where there is none."""
    from recuse.web.app import App

    app = App(repo, upstream=upstream, ends_with_setup=True)
    if not app.open("#setup"):
        return at_terminal(repo, upstream)
    _say(f"The wizard is open at {app.server.url}#setup\nCtrl-C stops it; --no-browser asks here instead.")
    app.run()
    if app.saved is None:
        raise click.Abort
    return app.saved


def at_terminal(repo: Repository, upstream: str | None) -> Report:
    from recuse.workflows.setup import wizard
    from recuse.workflows.setup.survey import survey

    found = survey(repo, upstream)
    if found.has_file:
        _say("recuse.toml exists, and stays as it is.")
        choices = wizard.Choices(found.upstream)
    else:
        branch = _upstream(repo, found)
        gates = tuple(gate for gate in found.gates if _confirm(f"Check each merge with `{gate.run}`?", True))
        choices = wizard.Choices(branch, gates)
    return wizard.save(repo, _with_models(choices, found))


def offer_once() -> None:
    """Offer the wizard to a person at a terminal, the first time that they run Recuse."""
    if is_attended():
        from recuse.core.config import FILE
        from recuse.workflows.setup.wizard import claim_first_run

        with Repository() as repo:
            if claim_first_run(repo) and _confirm(
                "Set Recuse up first? `recuse init` does so any time.", False
            ):
                report = in_browser(repo, None)
                click.echo(text.render(report), err=True)
                is_drafted = any(FILE in step for step in report.next_steps)
                if is_drafted and not _confirm(f"Go on now, without the gates and paths in {FILE}?", False):
                    raise click.Abort


def is_attended() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and not os.environ.get("CI")


def _upstream(repo: Repository, found: Survey) -> str:
    if found.upstreams:
        _say(f"Branches that may be upstream's: {', '.join(found.upstreams)}")
    while (name := _ask("Upstream's branch, or none", found.upstream or "none")) != "none":
        if repo.find(name):
            return name
        _say(f"{name!r} names no commit here.")
    return ""


def _with_models(choices: Choices, found: Survey) -> Choices:
    """Ask which models to use. Enter alone never sends code anywhere new."""
    from recuse.workflows.setup import wizard

    _say("\nModels are optional. Without them, no code leaves this machine.")
    for offer in found.offers:
        _say(f"  {offer.pick.model:<32}{offer.found}")
    if not _confirm("Use models?", found.has_models):
        without = replace(choices, turns_models_off=True)
        if rows := wizard.sent(without):
            _say("Your RECUSE_MODEL variables still choose models.")
            _say_sent(rows)
        return without
    while True:
        picked = replace(
            choices,
            executor=_pick("Executor", found.executor, found),
            judge=_pick("Judge", found.judge, found),
        )
        try:
            _say_sent(wizard.sent(picked))
            _say(f"{wizard.NEVER_SENT}\n")
            is_tried = _confirm("Test them, with one small request each that holds none of your code?", True)
            rows = list(wizard.trial(picked)) if is_tried else []
        except BadInput as error:
            _say(str(error))
            continue
        for state, subject, said in rows:
            _say(f"{state:<5} {subject:<13} {said}")
        if _confirm("Keep these models?", all(state != "FAIL" for state, _, _ in rows)):
            return picked
        if not _confirm("Choose others? If not, your models stay as they were.", False):
            return choices


def _say_sent(rows: list[tuple[str, str, str]]) -> None:
    for role, where, what in rows:
        _say(f"\nFor the {role}, code goes to {where}:\n  {what}")


def _pick(role: str, proposed: Pick, found: Survey) -> Pick:
    """Ask for a role's model, and pair it with a key variable of that model's own server."""
    from recuse.workflows.setup.survey import Pick

    model = _ask(f"{role}, or none", proposed.model)
    known = proposed, *(offer.pick for offer in found.offers)
    return Pick(model, next((pick.key for pick in known if pick.server == Pick(model).server), ""))


def _say(words: str) -> None:
    click.echo(printable(words), err=True)


def _ask(question: str, default: str) -> str:
    return str(click.prompt(question, default=default, err=True)).strip()


def _confirm(question: str, default: bool) -> bool:
    return click.confirm(printable(question), default=default, err=True)
