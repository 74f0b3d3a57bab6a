"""The loop in which one role proposes, the tools may veto, and another role approves or objects."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any, Generic, TypeVar

from recuse.core.model_log import Turn
from recuse.court.answers import Objection, Verdict
from recuse.court.role_access import PromptContext, Role
from recuse.court.role_client import RoleClient
from recuse.models.client import ModelResponse

P = TypeVar("P")

TOOLS = "tools"
COORDINATOR = "coordinator"


class Dispute(Generic[P]):
    """One dispute and its turns. A proposal's fields join the context, for the roles that may read them.

    dispute = Dispute(roles, EXECUTOR, JUDGE, context, veto)
    dispute.run()
    answer = dispute.candidate.value if dispute.is_agreed else None
    """

    def __init__(
        self,
        roles: RoleClient,
        proposer: Role[P],
        critic: Role[Verdict] | None,
        context: PromptContext,
        veto: Callable[[P], Sequence[Objection]],
    ) -> None:
        self._roles, self._proposer, self._critic, self._veto = roles, proposer, critic, veto
        self._context = dict(context)
        self._directives: dict[str, str] = {}  # by the role that works under it
        self.turns: list[Turn] = []
        self.proposals: list[ModelResponse[P]] = []
        self.candidate: ModelResponse[P] | None = None  # the last proposal that the tools passed
        self.verdicts: list[ModelResponse[Verdict]] = []  # the last is on that candidate
        self.vetoes: Sequence[Objection] = ()  # of the last proposal

    @property
    def objections(self) -> list[Objection]:
        """The critic's objections, which stand until it has seen another candidate."""
        points = self.verdicts[-1].value.against if self.verdicts else ()
        return [Objection(point.ground, str(point)) for point in points]

    @property
    def is_agreed(self) -> bool:
        """Whether the critic approved the last proposal. Running out of rounds is never agreement."""
        return bool(self.verdicts) and not self.objections and not self.vetoes

    @property
    def is_independent(self) -> bool:
        """Whether the critic's vendor wrote none of the proposals, of which each builds on the last."""
        vendors = {proposal.model.vendor for proposal in self.proposals}
        return bool(self.verdicts) and self.verdicts[-1].model.vendor not in vendors

    def run(self, is_easy: bool = False) -> None:
        """Run rounds until nobody objects, or the limit is reached. Raises `Unanswered`.

        When one kind of objection keeps coming back, the coordinator asks for a meta-review and allows one more
        round. The model for easy work gets the first round only.
        """
        limits = self._roles.client.limits
        rounds_by_kind: Counter[str] = Counter()
        for round in range(1, limits.rounds + 1):
            objections = self._argue(round, is_easy and round == 1)
            if not objections or self._directives:
                return
            kinds = sorted({objection.kind for objection in objections})
            rounds_by_kind.update(kinds)
            stuck = [kind for kind in kinds if rounds_by_kind[kind] >= limits.repeats]
            if stuck and round < limits.rounds:
                self.turns.append(Turn(round, COORDINATOR, f"Stuck on: {', '.join(stuck)}."))
                self._reflect(round)

    def _argue(self, round: int, is_easy: bool) -> Sequence[Objection]:
        """Run one round, and return its objections. The critic never sees what the tools veto."""
        proposal = self._ask(self._proposer, round, is_easy)
        self.proposals.append(proposal)
        self._context |= {field.name: getattr(proposal.value, field.name) for field in fields(proposal.value)}
        self.vetoes = self._veto(proposal.value)
        if self.vetoes:
            self.turns.append(Turn(round, TOOLS, "\n".join(veto.text for veto in self.vetoes)))
            return self.vetoes
        if self._critic and self._roles.has(self._critic):
            self.verdicts.append(self._ask(self._critic, round, is_easy))
        self.candidate = proposal
        return self.objections

    def _reflect(self, round: int) -> None:
        """Get a meta-review from the critic, or from a proposer stuck on the tools. That never directs the critic."""
        role: Role[Any] = self._critic if self._critic and not self.vetoes else self._proposer
        visible = (turn for turn in self.turns if self.vetoes or turn.speaker != self._proposer.name)
        exchange = "\n\n".join(f"Round {turn.round}, {turn.speaker}:\n{turn.text}" for turn in visible)
        answer = self._roles.reflect(role, self._context_for(role), exchange, round)
        self._note(round, f"{role.name} (meta-review)", answer)
        self._directives = dict.fromkeys((self._proposer.name, role.name), str(answer.value))

    def _ask(self, role: Role[Any], round: int, is_easy: bool) -> ModelResponse[Any]:
        answer = self._roles.ask(role, self._context_for(role), round, is_easy)
        self._note(round, role.name, answer)
        return answer

    def _context_for(self, role: Role[Any]) -> PromptContext:
        objections = [*self.objections, *self.vetoes]
        return self._context | {"objections": objections, "directive": self._directives.get(role.name)}

    def _note(self, round: int, speaker: str, answer: ModelResponse[Any]) -> None:
        self.turns.append(Turn(round, speaker, str(answer.value), answer.model.spec, answer.id))
