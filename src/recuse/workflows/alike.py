"""Group the open findings that one decision is likely to suit."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from recuse.core.findings import fingerprint
from recuse.core.sides import Side, Versions
from recuse.workflows.questions import Question

_TOKEN = re.compile(rb"\w+|\S")
_NAMED = 3


class Likeness(NamedTuple):
    id: str
    label: str


def groups(asked: Sequence[Question]) -> dict[str, Likeness]:
    """By finding. Each goes with its closest likeness that another shares, and may have none."""
    found: dict[str, Likeness] = {}
    for likeness in (_same_edits, _same_kind):
        members = defaultdict(list)
        for question in asked:
            if question.finding.id not in found and (key := likeness(question)):
                members[key].append(question.finding.id)
        found |= {id: key for key, ids in members.items() if len(ids) > 1 for id in ids}
    return found


def _same_edits(question: Question) -> Likeness | None:
    """Each side took out and put in the same tokens, as when one rename meets another."""
    region: Versions[bytes] | None = question.conflict.region if question.conflict else None
    if region is None:
        return None
    tokens = region.map(lambda text: Counter(_TOKEN.findall(text)))
    edits = [(list(tokens.base - tokens[side]), list(tokens[side] - tokens.base)) for side in Side]
    said = (f"{side} {_said(*edit)}" for side, edit in zip(Side, edits, strict=True))
    key = repr([[sorted(part) for part in edit] for edit in edits])
    return Likeness(fingerprint(key, _suggested(question)), f"The same edits: {'; '.join(said)}")


def _said(gone: list[bytes], new: list[bytes]) -> str:
    def words(tokens: list[bytes]) -> str:
        named = [token for token in tokens if token[:1].isalnum()] or tokens
        return b" ".join(named[:_NAMED]).decode(errors="replace") + " …" * (len(named) > _NAMED)

    if gone and new:
        return f"{words(gone)} → {words(new)}"
    return f"adds {words(new)}" if new else f"removes {words(gone)}" if gone else "only layout"


def _same_kind(question: Question) -> Likeness | None:
    finding, conflict = question.finding, question.conflict
    if conflict and conflict.region:
        label = _suggested(question) and f"Conflicts with a suggestion by the rule `{_suggested(question)}`"
    elif conflict:
        label = finding.title.removesuffix(".")
    else:
        label = f"Findings of the rule `{finding.rule}`" + (
            f", of {finding.side.whose} edits" if finding.side else ""
        )
    return Likeness(fingerprint(label, *question.choices), label) if label else None


def _suggested(question: Question) -> str:
    return question.finding.suggestion.rule if question.finding.suggestion else ""
