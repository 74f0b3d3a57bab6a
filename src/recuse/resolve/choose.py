"""For each region of a text, the best resolution that the tools do not reject."""

from collections.abc import Iterator, Mapping, Sequence

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side
from recuse.ledger.claims import Respell
from recuse.resolve.candidate import AS_SPELLED, Candidate
from recuse.resolve.compose import BEYOND_THE_REGION, candidates
from recuse.resolve.confidence import doubted
from recuse.resolve.conflicted_text import ConflictedText, ConflictRegion
from recuse.resolve.rules import RULES, Rule

_ROUNDS = 3  # each parses the text once
_LINES = 60_000  # in the three versions of a region; a longer one is left to a person


def choose(
    text: ConflictedText, rules: Sequence[Rule] = RULES, respell: Mapping[Side, Respell] = AS_SPELLED
) -> list[Resolution | None]:
    """A reliable one settles its region, and any other is a suggestion."""
    regions = {n: region for n, region in enumerate(text.regions) if sum(map(len, region.spans)) <= _LINES}
    queues = {n: _ranked(region, rules, respell) for n, region in regions.items()}
    chosen: dict[int, Resolution] = {}
    for _ in range(_ROUNDS):
        fresh = {
            n: answer for n, queue in queues.items() if n not in chosen and (answer := next(queue, None))
        }
        if not fresh:
            break
        trial = Candidate(
            text, {n: answer.text for n, answer in (chosen | fresh).items()}, suspects=list(fresh)
        )
        broken = trial.broken()
        for n, answer in fresh.items():
            if n in broken:
                continue
            needs_proof = answer.reliable and answer.rule not in BEYOND_THE_REGION
            if needs_proof and not trial.account(n, respell).is_clean:
                answer = answer.in_doubt("The ledger cannot confirm that it keeps every edit.")
            chosen[n] = answer
    return [chosen.get(n) for n in range(len(text.regions))]


def _ranked(
    region: ConflictRegion, rules: Sequence[Rule], respell: Mapping[Side, Respell]
) -> Iterator[Resolution]:
    """The reliable ones first, and no text twice. A doubtful merge of lines is no surer token by token."""
    suggestions: dict[bytes, Resolution] = {}
    tried = set()
    for candidate in candidates(region, rules):
        if (answer := doubted(region, candidate, respell)) and answer.text not in tried:
            if answer.reliable and (answer.rule != "tokens" or answer.text not in suggestions):
                tried.add(answer.text)
                yield answer
            else:
                suggestions.setdefault(answer.text, answer)
    yield from suggestions.values()
