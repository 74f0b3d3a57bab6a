"""Apply each side's rewrites to the other's code in a conflict, and then let the rules answer.

A rewrite is made in the base too, so the rules no longer see it as an edit:

    base `server.x = 1`     ours `state->x = 1`     theirs `server.x = server.y`

becomes a region that only they changed, from `state->x = 1` to `state->x = state->y`.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import partial

from recuse.core.conflicts import Resolution
from recuse.core.rewrite import spliced
from recuse.core.sides import Side, Versions
from recuse.merging.conventions import first_name
from recuse.merging.local_renames import binding
from recuse.merging.rewrites import Rewrites, WithRenames
from recuse.resolve import confidence
from recuse.resolve.candidate import Candidate
from recuse.resolve.carried_rewrites import Carried, FileCarrier, Proof, cause_of, onto, reason_for, rule_of
from recuse.resolve.choose import choose
from recuse.resolve.conflicted_text import ConflictedText, ConflictRegion
from recuse.resolve.rules import Proposer
from recuse.syntax.tokens import WORD, words


def choose_with_rewrites(
    text: ConflictedText,
    carrier: FileCarrier,
    history: Mapping[str, Proposer],
    rewrites: Mapping[Side, Rewrites],
) -> list[Resolution | None]:
    """As `choose`. Proved and standing rewrites are always made, and conventions where nothing settles without."""
    sure = list(_sure_places(text, carrier))
    rewritten = _Rewritten(text, sure)
    answers = rewritten.answers(history, rewrites)
    unsettled = [n for n, it in enumerate(answers) if not it or not (it.reliable or it.patches)]
    if usual := list(_conventions([text.regions[n] for n in unsettled], carrier)):
        rewritten = _Rewritten(text, [*sure, *usual])
        wanted = [n for n in unsettled if any(it.proof is Proof.CONVENTION for it in rewritten.places[n])]
        for n, answer in enumerate(rewritten.answers(history, rewrites, wanted)):
            answers[n] = _preferred(answer, answers[n])
    return answers


def with_sure_rewrites(text: ConflictedText, carrier: FileCarrier) -> ConflictedText:
    """The text with the proved and the standing rewrites made in its regions."""
    return _Rewritten(text, list(_sure_places(text, carrier))).text


def _preferred(carried: Resolution | None, plain: Resolution | None) -> Resolution | None:
    if not carried or not plain:
        return carried or plain
    if carried.text == plain.text and not carried.cause:
        return plain
    return replace(carried, fallbacks=(*carried.fallbacks, replace(plain, fallbacks=()), *plain.fallbacks))


def _sure_places(text: ConflictedText, carrier: FileCarrier) -> Iterator[Carried]:
    base = carrier.versions.base
    for by in Side:
        other = carrier.versions[by.other]
        names = words(each for region in text.regions for each in (region.texts.base, region.texts[by.other]))
        for _, places in carrier.renames(by, names):
            yield from places
        for document in filter(None, (base, other)):
            if by is Side.OURS:
                yield from carrier.standing(document)
            for region in text.regions:
                found = carrier.renamed_definitions(by, document, region.texts)
                lines = {*region.lines.base, *region.lines[by.other]}
                yield from (it for it in found if document.lines[it.line] in lines)


def _conventions(regions: list[ConflictRegion], carrier: FileCarrier) -> Iterator[Carried]:
    for by in Side:
        lines = {line for it in regions for line in (*it.lines.base, *it.lines[by.other])}
        documents = filter(None, (carrier.versions.base, carrier.versions[by.other]))
        places = [it for document in documents for it in carrier.conventions(by, document, lines)]
        needed = {it.rewrite for it in places if it.side}
        yield from (it for it in places if it.rewrite in needed or not _swaps_a_variable(it))


def _swaps_a_variable(place: Carried) -> bool:
    """Whether it puts one local variable for another, with no proof of a rename.

    The new one may have another type. So where the other side has dropped the old one, both changed the same thing.
    """
    is_name = WORD.fullmatch(place.rewrite.old)
    found = is_name and first_name(place.rewrite, place.document, place.splices[0].start)
    return bool(found and binding(*found))


class _Rewritten:
    """A conflicted text with rewrites made in its regions. `places` has those of each region."""

    def __init__(self, text: ConflictedText, places: list[Carried]) -> None:
        self._original = self.text = text
        self.places: list[list[Carried]] = [[] for _ in text.regions]
        if places:
            columns = [self._column(version, places) for version in (None, *Side)]
            regions = iter(map(Versions, *columns))
            if any(self.places):
                parts = [part if isinstance(part, bytes) else next(regions) for part in text.parts]
                self.text = ConflictedText(text.path, parts, text.sources)

    def _column(self, side: Side | None, places: list[Carried]) -> list[bytes]:
        """The regions of one side, or of the base."""
        document = self._original.documents[side] if side else self._original.documents.base
        found, texts = onto(document, (it for it in places if it.side is side)), []
        for region, own in zip(self._original.regions, self.places, strict=True):
            span = region.spans[side] if side else region.spans.base
            start, end = document.starts[span.start], document.starts[span.stop]
            inside = [it for it in found if start <= it.splices[0].start and it.splices[-1].start < end]
            texts.append(
                spliced(document.text[start:end], [each for it in inside for each in it.splices], start)
            )
            own += inside
        return texts

    def answers(
        self,
        history: Mapping[str, Proposer],
        rewrites: Mapping[Side, Rewrites],
        only: Collection[int] | None = None,
    ) -> list[Resolution | None]:
        answers = choose(self.text, history, rewrites, only)
        answers = self._confirmed(answers, rewrites) if only is None else answers
        return [answer and self._explained(n, answer) for n, answer in enumerate(answers)]

    def _explained(self, number: int, answer: Resolution) -> Resolution:
        """The answer with the rewrites in its reason. If they are all that is in doubt, they are its cause."""
        places, region = self.places[number], self.text.regions[number]
        if not places:
            return answer
        is_all = any(region.runs[side].texts == region.runs.base.texts for side in Side)
        is_asked = any(it.proof is Proof.CONVENTION for it in places)
        is_cause = is_asked and (answer.reliable or is_all)
        return replace(
            answer,
            rule=rule_of(places) if is_all or is_cause else answer.rule,
            reason=reason_for(places) if is_all else f"{answer.reason} {reason_for(places)}",
            reliable=answer.reliable and not is_asked,
            cause=cause_of(places) if is_cause else "",
            fallbacks=tuple(self._explained(number, it) for it in answer.fallbacks),
        )

    def _confirmed(
        self, answers: list[Resolution | None], rewrites: Mapping[Side, Rewrites]
    ) -> list[Resolution | None]:
        """The answers, as mere suggestions where the ledger misses an edit of the text as it was."""
        if self.text is self._original:
            return answers
        candidate = Candidate(self._original, {n: it.text for n, it in enumerate(answers) if it})
        renamed = [it for places in self.places for it in places if it.proof is Proof.RENAME]
        known = {by: WithRenames(rewrites[by], [it.rewrite for it in renamed if it.by is by]) for by in Side}
        return [
            confidence.confirmed(it, partial(candidate.account, n, known)) if it and self.places[n] else it
            for n, it in enumerate(answers)
        ]
