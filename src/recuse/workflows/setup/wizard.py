"""Turn a person's answers to the wizard into `recuse.toml` and their own configuration."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

import tomlkit

from recuse.core import config
from recuse.core.config import FILE, Gate
from recuse.core.report import Report
from recuse.git.checkout import Checkout
from recuse.git.repository import Repository
from recuse.git.writer.files import create, put_files
from recuse.models import settings
from recuse.models.settings import ROLES, Lineup, Settings
from recuse.models.specs import NONE, vendors_servers
from recuse.workflows.setup import init
from recuse.workflows.setup.survey import NO_MODEL, Pick, destination, has_file, own_settings

SENT = {
    "executor": "Each conflict that rules leave open, with the code and the commit messages around it. "
    "In `recuse work`, the request and the files that it needs.",
    "judge": "The same code, with the executor's answer. In `recuse review` and `recuse sweep`, "
    "the change or the files that you name, with related code.",
}
NEVER_SENT = "Key files, .env files and any file that holds a known kind of token are never sent."


@dataclass(frozen=True)
class Choices:
    upstream: str = ""
    gates: tuple[Gate, ...] = ()
    executor: Pick = NO_MODEL
    judge: Pick = NO_MODEL

    @property
    def picks(self) -> dict[str, Pick]:
        return {"executor": self.executor, "judge": self.judge}


def sent(choices: Choices) -> list[tuple[str, str, str]]:
    """Each role that has a model, where its code goes, and what code that is."""
    return [
        (role, destination(pick), SENT[role]) for role, pick in choices.picks.items() if pick.model != NONE
    ]


def project_text(repo: Repository, choices: Choices) -> str:
    """Of `recuse.toml`. Empty if there is nothing to say, or the file exists."""
    if has_file(repo):
        return ""
    parts = [init.draft(repo, choices.upstream)] if choices.upstream else []
    if choices.gates:
        parts.append(init.gate_tables(choices.gates))
    text = "\n".join(parts)
    config.parse(text.encode(), FILE)
    return text


def own_text(choices: Choices) -> str:
    """Of the user's configuration, with all else that it holds, comments included."""
    sent(choices)  # refuses what is no model, or no variable's name
    file, present = settings.settings_file(), own_settings()
    document = tomlkit.parse(file.read_text("utf-8-sig") if file.is_file() else "")
    has_models = any(pick.model != NONE for pick in choices.picks.values())
    if not has_models:
        for role in ROLES:
            document.get(role, {}).pop("model", None)
        document.setdefault("default", tomlkit.table())["model"] = NONE
        return tomlkit.dumps(document)

    for role, pick in choices.picks.items():
        table, before = document.setdefault(role, tomlkit.table()), getattr(present, role)
        if (before.model, "".join(before.keys[:1])) != (pick.model, pick.key):
            table["model"] = pick.model
            table.pop("keys", None)
            table.update({"keys": [pick.key]} if pick.key else {})
    if present.default.model == NONE:
        document.setdefault("default", {}).pop("model")
    return tomlkit.dumps(document)


def trial(choices: Choices) -> Iterator[tuple[str, str, str]]:
    """As `recuse doctor` would, once the choices were saved. No code of the user's is sent."""
    from recuse.workflows.setup import doctor  # the court is slow to import

    chosen = config.parse_as(Settings, own_text(choices).encode(), "the configuration")
    servers = [*chosen.server, *vendors_servers()]
    roles = [role for role, pick in choices.picks.items() if pick.model != NONE]
    lineup = Lineup({role: settings.seat(getattr(chosen, role), servers) for role in roles}, chosen)
    for role in roles:
        yield doctor.probe(lineup, role, lineup.seats[role].models[0])
    if "executor" in roles:
        yield doctor.independence(lineup)


def save(repo: Repository, choices: Choices) -> Report:
    project, own, file = project_text(repo, choices), own_text(choices), settings.settings_file()
    put_files({file.resolve(): own.encode()})
    report = Report(title="Recuse is set up", notes=[f"Wrote {file}"])
    if project and create(Checkout(repo).root / FILE, project.encode()):
        report.notes.append(f"Wrote {FILE}. It counts once it is committed.")
        report.next_steps.append(f"git add {FILE} && git commit  # first strike out what is wrong in it")
    if choices.upstream:
        report.next_steps.append(f"recuse merge {choices.upstream} --dry-run")
    else:
        report.next_steps.append("Fetch upstream's branch, and give its name to `recuse merge --dry-run`.")
    return report


def claim_first_run(repo: Repository) -> bool:
    """True once for each user, and only where nothing has been set up."""
    file = settings.settings_file()
    is_chosen = file.exists() or any(
        name.startswith(("RECUSE_MODEL", "RECUSE_CONFIG")) for name in os.environ
    )
    if is_chosen or repo.work_tree is None or has_file(repo):
        return False
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.with_name("offered").touch(exist_ok=False)
    except OSError:  # it was offered before, or this would be asked every time
        return False
    return True
