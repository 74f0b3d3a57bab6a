"""The one way to ask a model: from the record if possible, else within the budget, validated and recorded."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from threading import Event, Lock
from typing import Generic, Self, TypeVar

from recuse.core import progress
from recuse.core.decisions import now
from recuse.core.model_log import Spent
from recuse.gates.process import interruptible
from recuse.models import handoff
from recuse.models.budget import Meter
from recuse.models.calls import BackendCall, BackendReply, Broken, Pending, Refused, Unanswered, tokens_in
from recuse.models.connection import Connection
from recuse.models.record import Exchange, Record
from recuse.models.schemas import Invalid, read, schema_of
from recuse.models.settings import ModelSelection
from recuse.models.specs import Model

A = TypeVar("A")
T = TypeVar("T")

ATTEMPTS = 2  # of one request to one model, in one command
_GIVE_UP = 5  # requests in a row to which a model gave no reply, before it is left alone
_AGAIN = "\n\nYour last answer could not be used. {}\nAnswer again, in full, with one JSON object."


@dataclass(frozen=True)
class ModelRequest(Generic[A]):
    role: str
    system: str
    prompt: str
    shape: type[A]  # a dataclass
    round: int = 1
    is_easy: bool = False


@dataclass(frozen=True)
class ModelResponse(Generic[A]):
    value: A
    model: Model  # the one that gave it, which may be a fallback
    id: str  # in the record


class Client:
    """Asks models for one command, on any number of threads.

    with Client(selection, record, handoff) as client:
        verdict = client.ask(ModelRequest("judge", system, prompt, Verdict)).value
    """

    def __init__(self, selection: ModelSelection, record: Path, handoff: Path) -> None:
        self.assigned = selection.assigned
        self.limits = selection.settings.limits
        self.spent: dict[str, Spent] = {}  # each call that the work rests on, whenever it was paid for
        self.pending: set[str] = set()
        self._record = Record(record)
        self._handoff = handoff
        self._meter = Meter(selection.settings.budget)
        models = {model for role_models in self.assigned.values() for model in role_models.every}
        self._connections = {model: Connection(model) for model in models}
        self._failures: Counter[Model] = Counter()
        self._locks: dict[str, Lock] = {}  # of two equal requests, the second finds the first on record
        self._stop = Event()
        self._keys = sorted(selection.settings.key_values.values(), key=len, reverse=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, *error: object) -> None:
        if kind is None:
            handoff.tidy(self._handoff, self.pending, self.spent)

    def each(self, doing: str, work: Callable[[T], A], items: Sequence[T]) -> list[A]:
        """Map `work` over the items, in order, on as many threads as calls may run in parallel."""
        results: list[A] = []
        with interruptible(), ThreadPoolExecutor(self.limits.parallel) as pool:
            try:
                for result in pool.map(work, items):
                    results.append(result)
                    progress.step(f"{doing}: {len(results)} of {len(items)}")
            except BaseException:
                self._stop.set()
                pool.shutdown(cancel_futures=True)
                raise
        return results

    def ask(self, request: ModelRequest[A]) -> ModelResponse[A]:
        """A valid answer: from the record, be it a fallback's, or else from each model in turn. Raises `Unanswered`."""
        role_models = self.assigned[request.role]
        models = role_models.every if request.is_easy else role_models.models
        with self._locks.setdefault(_id(request, models[0], 0), Lock()):
            pasts = [(model, self._past(request, model)) for model in models]
            for model, past in pasts:
                if past and not past[-1].error:
                    with suppress(Invalid):
                        return ModelResponse(read(past[-1].answer, request.shape), model, past[-1].id)
            errors = []
            for model, past in pasts:
                try:
                    return self._retry(request, model, past)
                except Broken as error:
                    errors.append(f"{model.spec}: {error}")
        raise Unanswered(self._scrubbed("\n".join(errors)))

    def _past(self, request: ModelRequest[A], model: Model) -> list[Exchange]:
        past: list[Exchange] = []
        while exchange := self._record.get(_id(request, model, len(past) + 1)):
            past.append(exchange)
            self.spent[exchange.id] = exchange.spent
        return past

    def _retry(self, request: ModelRequest[A], model: Model, past: list[Exchange]) -> ModelResponse[A]:
        """Finish the set of attempts that an earlier command began, or make a new set."""
        if self._failures[model] >= _GIVE_UP:
            raise Refused(f"It was not asked, after giving no reply to {_GIVE_UP} requests in a row.")
        last = past[-1] if past else None
        for attempt in count(len(past) + 1):
            last, failure = self._attempt(request, model, attempt, last)
            if not last.error:
                self._failures[model] = 0
                return ModelResponse(read(last.answer, request.shape), model, last.id)
            if attempt % ATTEMPTS == 0 or isinstance(failure, Refused):
                self._failures[model] = self._failures[model] + 1 if failure else 0
                break
        raise Broken(last and last.error)

    def _attempt(
        self, request: ModelRequest[A], model: Model, attempt: int, last: Exchange | None
    ) -> tuple[Exchange, Broken | None]:
        prompt = self._scrubbed(request.prompt) + (_AGAIN.format(last.error) if last and last.answer else "")
        call = BackendCall(
            id=_id(request, model, attempt),
            model=model,
            role=request.role,
            system=request.system,
            prompt=prompt,
            schema=schema_of(request.shape),
            limits=self.limits,
            stop=self._stop,
            handoff=self._handoff,
        )
        reply, failure = self._send(call)
        reply = replace(reply, text=self._scrubbed(reply.text))
        tokens = reply.tokens or (tokens_in(call.system + prompt), tokens_in(reply.text))
        exchange = Exchange(
            id=call.id,
            when=now(),
            model=self._scrubbed(model.spec),
            round=request.round,
            attempt=attempt,
            system=call.system,
            prompt=prompt,
            answer=reply.text,
            error=self._scrubbed(reply.flaw or _fault_in(reply.text, request.shape)),
            spent=Spent(request.role, *tokens, reply.dollars),
        )
        self._record.put(exchange)
        self._meter.charge(exchange.spent)
        self.spent[exchange.id] = exchange.spent
        return exchange, failure

    def _send(self, call: BackendCall) -> tuple[BackendReply, Broken | None]:
        self._meter.admit()
        try:
            return self._connections[call.model].send(call), None
        except Pending:
            self.pending.add(call.id)
            raise
        except Exception as error:  # whatever a back end's library raises, the fallback gets its turn
            if self._stop.is_set():
                raise Unanswered("The call was interrupted.") from error
            failure = error if isinstance(error, Broken) else Broken(f"{type(error).__name__}: {error}")
            return BackendReply("", (0, 0), flaw=str(failure)), failure

    def _scrubbed(self, text: str) -> str:
        for key in self._keys:
            text = text.replace(key, "[key]")
        return text


def _id(request: ModelRequest[A], model: Model, attempt: int) -> str:
    asked = request.role, request.system, request.prompt, schema_of(request.shape)
    where = model.spec, model.server and model.server.url
    return hashlib.sha256(json.dumps([asked, where, request.round, attempt]).encode()).hexdigest()[:20]


def _fault_in(text: str, shape: type) -> str:
    try:
        read(text, shape)
    except Invalid as error:
        return str(error)
    return ""
