"""Estimate the calls, tokens and dollars of a run, for `--dry-run`."""

from collections.abc import Sequence
from typing import Any

from recuse.core.conflicts import Conflict
from recuse.models.prices import price
from recuse.models.settings import ModelSelection

_OVERHEAD = 2500  # tokens of a request besides the region
_BRIEF_ANSWER = 150


def estimate(conflicts: Sequence[Conflict], selection: ModelSelection) -> dict[str, dict[str, Any]]:
    """The cost of these conflicts by role, if none is disputed."""
    sizes = [conflict.region.map(len) for conflict in conflicts if conflict.region]
    if not sizes:
        return {}
    shown = _OVERHEAD * len(sizes) + sum(map(sum, sizes)) // 3
    written = sum(max(size) for size in sizes) // 3
    sections = _BRIEF_ANSWER * len(sizes)
    return {
        "executor": cost(selection, "executor", len(sizes), shown, written + sections),
        "judge": cost(selection, "judge", len(sizes), shown + written, sections),
    }


def cost(selection: ModelSelection, role: str, calls: int, tokens_in: int, tokens_out: int) -> dict[str, Any]:
    """One role's calls, tokens and dollars. It is priced by the call, since a long prompt costs more a token."""
    role_models = selection.assigned.get(role)
    each = price(role_models.models[0], tokens_in // calls, tokens_out // calls) if role_models else None
    return {
        "model": role_models and role_models.models[0].spec,
        "calls": calls,
        "input_tokens": tokens_in,
        "output_tokens": tokens_out,
        "dollars": None if each is None else round(each * calls, 4),
    }
