"""Which conflicts models take, and what that is likely to cost."""

from collections.abc import Iterable, Sequence
from typing import Any

from recuse.core.conflicts import Conflict
from recuse.core.globs import matches
from recuse.court.privacy import is_secret_in
from recuse.merge.inputs import MergeInputs
from recuse.models.prices import price
from recuse.models.settings import ModelSelection
from recuse.syntax.paths import is_lock_file

LARGEST = 40_000
"""Bytes in one version of a region. A longer one would not come back whole."""

_OVERHEAD = 2500  # tokens of a request besides the region
_BRIEF_ANSWER = 150


def withheld(inputs: MergeInputs, path: str, content: bytes, region: Iterable[bytes]) -> str:
    """Why no model is shown this region of this file; empty if one may be."""
    texts, config = list(region), inputs.config
    if is_secret_in(inputs, path, [content, *texts]):
        return "The file is secret, or holds a credential, so no model sees it."
    if is_lock_file(path) or any(matches(path, each.paths) for each in config.generated):
        return "A tool writes this file, so no model does."
    if max(map(len, texts), default=0) > LARGEST:
        return "The region is too large for a model."
    if any(text.decode(errors="replace").encode() != text for text in texts):
        return "The region is not UTF-8, so a model could not give it back as it is."
    return ""


def estimate(conflicts: Sequence[Conflict], selection: ModelSelection) -> dict[str, dict[str, Any]]:
    """By role, if no conflict is disputed."""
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
    """Priced by the call, since a long prompt costs more for each token."""
    role_models = selection.assigned.get(role)
    each = price(role_models.models[0], tokens_in // calls, tokens_out // calls) if role_models else None
    return {
        "model": role_models and role_models.models[0].spec,
        "calls": calls,
        "input_tokens": tokens_in,
        "output_tokens": tokens_out,
        "dollars": None if each is None else round(each * calls, 4),
    }
