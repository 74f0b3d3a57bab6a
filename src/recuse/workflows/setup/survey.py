"""Find what a set-up can offer: upstream's branch, test commands, and the models within reach."""

import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass

from recuse.core.config import FILE, Gate
from recuse.core.docket import ModelOptions
from recuse.core.errors import BadInput
from recuse.gates.usual import usual_tests
from recuse.git.checkout import Checkout
from recuse.git.repository import Repository
from recuse.models import settings
from recuse.models.settings import Settings
from recuse.models.specs import NONE, parse, vendors_servers
from recuse.workflows.setup.init import likely_upstream

_APIS = {"anthropic": "claude-sonnet-5-5", "openai": "gpt-6.1-sol", "google": "gemini-3.8-flash"}
_AGENTS = ("claude", "codex")


@dataclass(frozen=True)
class Pick:
    """A model, and the variable that holds its key if that is not the usual one."""

    model: str = NONE
    key: str = ""


NO_MODEL = Pick()


@dataclass(frozen=True)
class Offer:
    pick: Pick
    vendor: str
    found: str  # how it was found


@dataclass(frozen=True)
class Survey:
    upstreams: list[str]  # the likeliest first
    upstream: str  # empty unless one stands out
    gates: list[Gate]
    has_file: bool  # recuse.toml exists, and is left as it is
    offers: list[Offer]
    executor: Pick
    judge: Pick
    has_models: bool  # those two are the user's present choice, and no proposal


def survey(repo: Repository, upstream: str | None = None) -> Survey:
    if upstream:
        repo.resolve(upstream)
    likely = upstream or likely_upstream(repo)
    tips = (f"refs/remotes/*/{name}" for name in ("main", "master", "develop", "trunk"))
    others = repo.lines("for-each-ref", "--format=%(refname:short)", *tips)
    offers, present = list(_offers()), own_settings()
    chosen = [present.executor if present.executor.model else present.default, present.judge]
    has_models = chosen[0].model not in ("", NONE)
    picks = [Pick(each.model or chosen[0].model, "".join(each.keys[:1])) for each in chosen]
    executor, judge = picks if has_models else _proposal(offers)
    return Survey(
        list(dict.fromkeys(filter(None, [likely, *others]))),
        likely,
        usual_tests(repo, "HEAD"),
        has_file(repo),
        offers,
        executor,
        judge,
        has_models,
    )


def has_file(repo: Repository) -> bool:
    return os.path.lexists(Checkout(repo).root / FILE)


def own_settings() -> Settings:
    """`RECUSE_CONFIG` may name a file that the wizard is about to write."""
    return settings.load() if settings.settings_file().exists() else Settings()


def destination(pick: Pick) -> str:
    """Where code goes when this model is asked."""
    if pick.model == NONE:
        return "nowhere"
    if pick.key and not (re.fullmatch(r"[A-Z_][A-Z0-9_]*", pick.key) and pick.key in os.environ):
        raise BadInput(  # it may be a key, so it is not repeated
            "What was given for the key is not the name of a variable that is set.",
            "Put the key in an environment variable, and give that variable's name, in capitals.",
        )
    lineup = settings.lineup(ModelOptions((f"executor={pick.model}",)), own_settings())
    model = lineup.seats["executor"].models[0]
    vendor = (model.server.name if model.server else model.vendor).title().replace("Openai", "OpenAI")
    if model.server:
        key = pick.key or next((name for name in model.server.keys if os.environ.get(name)), "")
        place = model.server.url or f"{vendor}'s API"
        return f"{place}, with the key in ${key}" if key else f"{place}, for which no key is set"
    if model.backend in _AGENTS:
        return f"{vendor}, through your `{model.backend}` command and its account"
    return f"the program {model.command[0]}" if model.command else "files in .git, for your own agent"


def _offers() -> Iterator[Offer]:
    """Of a variable, only its name is read, and whether it is empty."""
    for server in vendors_servers():
        vendors = "|".join({name.split("_")[0] for name in server.keys})
        names = [
            name
            for name in sorted(os.environ)
            if re.fullmatch(rf"[A-Z0-9_]*({vendors})\w*_KEY\w*", name, re.A)
        ]
        for name in filter(os.environ.get, sorted(names, key=lambda name: name not in server.keys)):
            pick = Pick(f"{server.name}:{_APIS[server.name]}", "" if name in server.keys else name)
            yield Offer(pick, server.name, f"${name} is set")
    for agent in filter(shutil.which, _AGENTS):
        yield Offer(Pick(agent), parse(agent, ()).vendor, f"`{agent}` is on PATH")


def _proposal(offers: list[Offer]) -> tuple[Pick, Pick]:
    """A judge of the executor's vendor would settle nothing, so none is proposed."""
    judges = (offer.pick for offer in offers if offer.vendor != offers[0].vendor)
    return offers[0].pick if offers else NO_MODEL, next(judges, NO_MODEL)
