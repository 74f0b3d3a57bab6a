"""Check git, the configuration and each model, before a merge depends on them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from recuse.core.config import FILE, parse
from recuse.core.docket import ModelOptions
from recuse.core.errors import RecuseError
from recuse.core.sides import Versions
from recuse.court.answers import Task
from recuse.court.bench import Bench
from recuse.court.roles import ROLES
from recuse.git.repository import GitError, Repository
from recuse.models import settings
from recuse.models.calls import Unanswered
from recuse.models.client import Client
from recuse.models.settings import Lineup, Seat
from recuse.models.specs import Model

# No code of the user's is sent.
_SAMPLE = {
    "place": "fruit.txt",
    "region": Versions("", "apple\n", "pear\n"),
    "conflicts": "fruit.txt: both sides added a line",
}
_JUDGED = {"resolution": "apple\npear\n", "tasks": [Task("Keep both lines", ("fruit.txt",))]}


class Row(NamedTuple):
    state: Literal["ok", "note", "FAIL"]
    subject: str
    text: str


def doctor(options: ModelOptions) -> Iterator[Row]:
    yield from _repository()
    try:
        lineup = settings.lineup(options)
    except RecuseError as error:
        yield Row("FAIL", "settings", str(error))
        return
    file = settings.settings_file()
    yield Row("ok", "settings", str(file) if file.is_file() else f"none; they would be in {file}")
    if not lineup.seats:
        yield Row("note", "models", "None is chosen, so Recuse uses tools only. See --model.")
    probed: dict[Model, Row] = {}
    for role in ROLES:
        for model in lineup.seats[role].in_order(is_easy=True) if role in lineup.seats else ():
            probed[model] = probed.get(model) or probe(lineup, role, model)
            yield probed[model]._replace(subject=role)
    if "executor" in lineup.seats:
        yield independence(lineup)


def _repository() -> Iterator[Row]:
    try:
        repo = Repository()
    except RecuseError as error:
        is_outside = isinstance(error.__cause__, GitError)
        yield Row("note", "git", "This is no repository.") if is_outside else Row("FAIL", "git", str(error))
        return
    with repo:
        yield Row("ok", "git", repo.text("version"))
        if repo.work_tree and (file := repo.work_tree / FILE).is_file():
            try:
                parse(file.read_bytes(), FILE)
                yield Row("ok", FILE, "valid")
            except RecuseError as error:
                yield Row("FAIL", FILE, str(error))


def probe(lineup: Lineup, role: str, model: Model) -> Row:
    """One small call, which no stored answer and no fallback may serve."""
    if model.backend == "handoff":
        return Row("ok", role, "handoff: you will answer its requests")
    dossier = _SAMPLE | _JUDGED if ROLES[role].reviews else _SAMPLE
    with TemporaryDirectory(prefix="recuse-") as folder:
        client = Client(replace(lineup, seats={role: Seat((model,))}), Path(folder), Path(folder))
        try:
            Bench(client, ModelOptions()).ask(ROLES[role], dossier)
        except Unanswered as error:
            return Row("FAIL", role, str(error))
    is_priced = any(call.dollars is not None for call in client.spent.values())
    unpriced = "; its price is not known, so only calls and tokens count against the budget"
    return Row("ok", role, f"{model.spec} gives valid answers{'' if is_priced else unpriced}")


def independence(lineup: Lineup) -> Row:
    if "judge" not in lineup.seats:
        return Row("note", "independence", "With no judge, the executor's answers are only suggestions.")
    executors, judges = (
        {model.vendor for model in lineup.seats[role].in_order(is_easy=True)}
        for role in ("executor", "judge")
    )
    if shared := ", ".join(sorted(executors & judges)):
        text = f"Where {shared} both writes and judges, it only suggests. See --allow-same-vendor."
        return Row("note", "independence", text)
    return Row("ok", "independence", "The executor and the judge share no vendor.")
