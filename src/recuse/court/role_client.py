"""The one place where a role meets a model."""

from typing import Any, TypeVar

from recuse.core.findings import fingerprint
from recuse.core.model_log import ModelOptions
from recuse.court.answers import Reflection
from recuse.court.contract import Dossier, Role, prompt_file
from recuse.court.fence import fenced
from recuse.models.client import Client, Request, Response

A = TypeVar("A")


class RoleClient:
    """Each request stands alone: a role has no context but what its contract lets it read."""

    def __init__(self, client: Client, options: ModelOptions) -> None:
        self.client = client
        self.allows_same_vendor = options.allow_same_vendor
        models = {role: [model.spec for model in seat.every] for role, seat in client.seats.items()}
        rules = options.allow_same_vendor, client.limits.rounds, client.limits.repeats
        self.cast = fingerprint(repr(models), repr(rules))

    def has(self, role: Role[Any]) -> bool:
        return role.name in self.client.seats

    def ask(self, role: Role[A], dossier: Dossier, round: int = 1, is_easy: bool = False) -> Response[A]:
        return self.client.ask(
            Request(role.name, role.system, role.prompt(dossier), role.answer, round, is_easy)
        )

    def reflect(self, role: Role[Any], dossier: Dossier, exchange: str, round: int) -> Response[Reflection]:
        prompt = "\n\n".join([role.prompt(dossier), fenced("exchange", exchange), prompt_file("meta_review")])
        return self.client.ask(Request(role.name, role.system, prompt, Reflection, round))
