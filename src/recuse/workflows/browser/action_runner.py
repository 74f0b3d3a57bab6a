"""Carry out the strokes of the outbox, with one check for all that have gathered.

A stroke leaves only once the run that records it is saved. One that is refused stays, with the reason, until the
person has seen it.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache

from recuse.core.decisions import Source
from recuse.core.errors import BadInput, RecuseError
from recuse.gates.permit import Permit
from recuse.git.repository import Repository
from recuse.runs.store import Locked, Store
from recuse.workflows.browser.action_queue import Act, ActionQueue, QueuedAction
from recuse.workflows.browser.run_view import Case, RunView, cases_in
from recuse.workflows.current import MERGE, Current
from recuse.workflows.merge.check_cache import sides_of
from recuse.workflows.merge.decide import Amendment
from recuse.workflows.merge.session import Session

_PATIENCE = 0.3  # seconds between tries, while another command holds the checkout
_ON_CASES = (Act.ANSWER, Act.TAKE_BACK)


class ActionRunner:
    def __init__(self, repo: Repository, trust_commands: bool = False) -> None:
        self._repo, self._outbox = repo, ActionQueue(repo)
        self._trusted = trust_commands
        self._inputs = lru_cache(1)(sides_of)  # it remembers the files that it has checked

    def deliver(self) -> None:
        """Until none waits."""
        while self._outbox.waiting():
            try:
                with Store(self._repo).turn():
                    while batch := _first_batch(self._outbox.waiting()):
                        self._deliver(batch)
            except Locked:
                time.sleep(_PATIENCE)

    def _deliver(self, batch: list[QueuedAction]) -> None:
        first, unconfirmed = batch[0], []

        def ask(command: str) -> bool:
            if command not in first.allow:
                unconfirmed.append(command)
            return command in first.allow

        permit, is_merge = Permit(ask, self._trusted), first.run in Store(self._repo).ids()
        with self._refusing(batch):
            if is_merge and first.act in _ON_CASES:
                self._amend(batch, permit)
            else:
                batch[1:] = []
                self._go_on(first, permit)
        for stroke in batch:
            self._outbox.remove(stroke)
        if unconfirmed:
            error = "A command waits for your word. It runs merged code with your rights, and in no sandbox."
            request = QueuedAction(
                id=f"{first.id}c", run=first.run, act=Act.RESUME, when=first.when, error=error
            )
            self._outbox.post(replace(request, unconfirmed=tuple(dict.fromkeys(unconfirmed))))

    def _amend(self, batch: list[QueuedAction], permit: Permit) -> None:
        with Session.locked(self._repo) as session:
            amendment = Amendment(session, self._inputs)
            id, cases = amendment.run.id, cases_in(amendment.run)
            for stroke in [each for each in batch if not _is_recorded(each, cases)]:
                with self._refusing(batch, stroke):
                    _require_as_seen(stroke, id, cases)
                    if stroke.act is Act.ANSWER:
                        amendment.answer(stroke.answers, _source(stroke), stroke.when)
                    else:
                        amendment.take_back(*stroke.seen)
            if batch:
                amendment.publish(permit)

    def _go_on(self, stroke: QueuedAction, permit: Permit) -> None:
        desk = RunView(self._repo, stroke.run)
        _require_as_seen(stroke, desk.id if desk.stage == "open" else "", desk.cases)
        current = Current(self._repo, desk.id if desk.job else MERGE)
        if stroke.act is Act.ANSWER:
            current.decide(stroke.answers, _source(stroke), permit=permit)
        elif stroke.act is Act.TAKE_BACK:
            current.take_back("".join(stroke.seen), permit)
        else:
            current.resume(permit, commit=stroke.act is Act.COMMIT)

    @contextmanager
    def _refusing(self, batch: list[QueuedAction], only: QueuedAction | None = None) -> Iterator[None]:
        """On a failure, move one stroke or all of them out of the batch, and note the reason on each."""
        try:
            yield
        except Locked:
            raise
        except Exception as error:
            reason = str(error) if isinstance(error, RecuseError | OSError) else f"Recuse crashed: {error!r}"
            for stroke in [only] if only else list(batch):
                self._outbox.post(replace(stroke, error=reason))
                batch.remove(stroke)


def _first_batch(strokes: list[QueuedAction]) -> list[QueuedAction]:
    """A second stroke on one finding, and any that concerns the whole run, need the report of those before."""
    batch, named = strokes[:1], set(strokes[0].seen if strokes else ())
    for stroke in strokes[1:] if named else ():
        if stroke.run != batch[0].run or stroke.act not in _ON_CASES or not named.isdisjoint(stroke.seen):
            break
        batch.append(stroke)
        named.update(stroke.seen)
    return batch


def _is_recorded(stroke: QueuedAction, cases: dict[str, Case]) -> bool:
    """By a delivery that was killed before it could remove the stroke."""
    made = [(cases.get(each.finding), f"{each.choice} {stroke.when}") for each in stroke.answers]
    return bool(made) and all(case and case.stamp == stamp for case, stamp in made)


def _require_as_seen(stroke: QueuedAction, run: str, cases: dict[str, Case]) -> None:
    if stroke.run != run:
        raise BadInput("The run that this was meant for is over.")
    for id in {*stroke.seen, *(answer.finding for answer in stroke.answers)}:
        case = cases.get(id)
        if case is None or case.stamp != stroke.seen.get(id):
            raise BadInput(
                f"Since the page showed finding {id[:8]}, {_news(case)}.", "Nothing was overwritten."
            )


def _news(case: Case | None) -> str:
    if case and case.decision:
        return f"{case.decision.who} has chosen `{case.decision.choice}`"
    return "it has changed" if case else "it is gone"


def _source(stroke: QueuedAction) -> Source:
    return Source.BATCH_HUMAN if len(stroke.answers) > 1 else Source.HUMAN
