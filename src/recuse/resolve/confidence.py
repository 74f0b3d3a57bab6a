"""Decide whether an answer settles its region, is only suggested, or is dropped.

A rule says whether it holds its answer to be reliable. That stands if the table lets the rule settle, nothing
suggests that a person would write another text, and the ledger finds every edit in it.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side
from recuse.ledger.account import Account
from recuse.resolve import independence
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.resolve.rules import RULES
from recuse.syntax.lines import tally
from recuse.syntax.tokens import has_word

_NAME = re.compile(rb"[A-Za-z_]\w{2,}")
_NUMBER = re.compile(rb"\b\d\w*")
_BLOCK = 3  # lines
_LARGE = 20  # lines added and removed, by both sides


def ranked(region: ConflictRegion, answers: Iterable[Resolution]) -> Iterator[Resolution]:
    """The answers that are worth checking: the reliable ones first, and no text twice."""
    suggestions: dict[bytes, Resolution] = {}
    tried = set()
    for proposed in answers:
        if (answer := _rated(region, proposed)) and answer.text not in tried:
            doubted = suggestions.get(
                answer.text
            )  # with patches, it carries an edit that this one would drop
            if answer.reliable and not (doubted and (RULES[answer.rule].is_last_resort or doubted.patches)):
                tried.add(answer.text)
                yield answer
            else:
                suggestions.setdefault(answer.text, answer)
    yield from suggestions.values()


def confirmed(answer: Resolution, account: Callable[[], Account]) -> Resolution:
    """The answer, as a mere suggestion if the ledger's account of its region is not clean."""
    if answer.reliable and not RULES[answer.rule].is_proved_elsewhere and not account().is_clean:
        return answer.in_doubt("The ledger cannot confirm that it keeps every edit.")
    return answer


def _rated(region: ConflictRegion, answer: Resolution) -> Resolution | None:
    """The answer as it is, or as a mere suggestion, or None if it is more likely wrong than right."""
    answer = replace(answer, reliable=answer.reliable and RULES[answer.rule].settles)
    is_one_side = any(answer.text == region.texts[side] for side in Side)
    if not is_one_side and any(_stale_names(region, side, answer.text) for side in Side):
        return None
    doubt = independence.doubt(region, answer) if answer.reliable else ""
    return answer.in_doubt(doubt) if doubt else answer


def sign_of_choice(region: ConflictRegion, text: bytes) -> str:
    """For a model's text: why the maintainer may well write another. Empty if there is no sign of that."""
    if any(text == region.texts[side] for side in Side):
        return ""
    lines = region.lines.map(lambda lines: set(filter(has_word, tally(lines))))
    for side in Side:
        if stale := _stale_names(region, side, text):
            names = b", ".join(sorted(stale)).decode()
            return f"New code of {side.whose} side uses {names}, which {side.other.whose} side replaced here."
        if len(lines.base) >= _BLOCK and not lines[side]:
            return (
                f"{side.whose.capitalize()} side removed all the code here, and the rest may belong with it."
            )
    is_rewritten = any(lines.base - lines[side] for side in Side)
    if is_rewritten and sum(len(lines.base ^ lines[side]) for side in Side) >= _LARGE:
        return "The sides changed much of this code at once."
    if made_up := set(_NUMBER.findall(text)).difference(*map(_NUMBER.findall, region.texts)):
        return f"It has a number that neither side chose: {b', '.join(sorted(made_up)).decode()}."
    return ""


def _stale_names(region: ConflictRegion, side: Side, text: bytes) -> set[bytes]:
    """Names that the side's new code uses, and that the other side replaced here or has nowhere."""
    own, other = region.diffs[side], region.diffs[side.other]
    written = _names(*(own.new.texts[at] for hunk in own.hunks for at in hunk.new))
    gone = (_names(region.texts.base) - _names(region.texts[side.other])) & written & _names(text)
    replaced = _names(*(other.old.texts[at] for hunk in other.hunks if hunk.new for at in hunk.old))
    return {
        name
        for name in gone
        if not region.is_keyword(name) and (name in replaced or name not in other.new.document.text)
    }


def _names(*texts: bytes) -> set[bytes]:
    return set(_NAME.findall(b" ".join(texts)))
