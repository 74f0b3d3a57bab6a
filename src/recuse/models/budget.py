"""Count what calls cost, and stop at the budget."""

from collections.abc import Iterable
from threading import Lock
from typing import Any

from recuse.core.model_log import Spent
from recuse.models.calls import OverBudget
from recuse.models.settings import Budget


class Meter:
    """Counts usage against the budget. Tokens and dollars can exceed it, by the cost of the calls under way."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._used = {"calls": 0.0, "tokens": 0.0, "dollars": 0.0}
        self._lock = Lock()

    def admit(self) -> None:
        with self._lock:
            for unit, used in self._used.items():
                if used >= (cap := getattr(self._budget, unit)):
                    raise OverBudget(
                        f"The budget of {cap:,.10g} {unit} is spent. "
                        f"Run again to go on from here, or raise --max-{unit}."
                    )
            self._used["calls"] += 1

    def charge(self, spent: Spent) -> None:
        with self._lock:
            self._used["tokens"] += spent.input_tokens + spent.output_tokens
            self._used["dollars"] += spent.dollars or 0


def by_role(calls: Iterable[Spent]) -> dict[str, dict[str, Any]]:
    """The totals of each role. Dollars are None if none of its calls has a known price."""
    roles: dict[str, list[Spent]] = {}
    for call in calls:
        roles.setdefault(call.role, []).append(call)
    return {role: _total(roles[role]) for role in sorted(roles)}


def _total(calls: list[Spent]) -> dict[str, Any]:
    prices = [call.dollars for call in calls if call.dollars is not None]
    return {
        "calls": len(calls),
        "input_tokens": sum(call.input_tokens for call in calls),
        "output_tokens": sum(call.output_tokens for call in calls),
        "dollars": round(sum(prices), 6) if prices else None,
    }
