"""For each region of a text, the best resolution that the tools do not reject."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side
from recuse.merging.rewrites import NO_REWRITES, Rewrites
from recuse.resolve import confidence
from recuse.resolve.candidate import Candidate
from recuse.resolve.compose import candidates
from recuse.resolve.conflicted_text import ConflictedText
from recuse.resolve.rules import Proposer

_ROUNDS = 3  # each parses the text once
_LINES = 60_000  # in the three versions of a region; a longer one is left to a person


def choose(
    text: ConflictedText,
    history: Mapping[str, Proposer] = {},
    rewrites: Mapping[Side, Rewrites] = NO_REWRITES,
    only: Collection[int] | None = None,
) -> list[Resolution | None]:
    """The best answer for each region, or None. A reliable one settles it, and any other is a suggestion.

    With the base `f(a=1, b=2)`, ours `f(a=9, b=2)` and theirs `f(a=1, b=7)`, it is `f(a=9, b=7)`, by `tokens`.
    `only` has the numbers of the regions that are wanted.
    """
    regions = {n: region for n, region in enumerate(text.regions) if sum(map(len, region.spans)) <= _LINES}
    queues = {
        n: confidence.ranked(region, candidates(region, history))
        for n, region in regions.items()
        if only is None or n in only
    }
    chosen: dict[int, Resolution] = {}
    for _ in range(_ROUNDS):
        fresh = {
            n: answer for n, queue in queues.items() if n not in chosen and (answer := next(queue, None))
        }
        if not fresh:
            break
        candidate = Candidate(
            text, {n: answer.text for n, answer in (chosen | fresh).items()}, new=list(fresh)
        )
        broken = candidate.broken()
        for n, answer in fresh.items():
            if n not in broken:
                chosen[n] = confidence.confirmed(answer, partial(candidate.account, n, rewrites))
    for n, answer in chosen.items():
        if not answer.reliable:
            rest = (replace(it, reliable=False) for it in islice(queues[n], _ROUNDS - 1))
            chosen[n] = replace(answer, fallbacks=tuple(rest))
    return [chosen.get(n) for n in range(len(text.regions))]
