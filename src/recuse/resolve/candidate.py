"""Let the tools reject a region's new text, before any tree is made of it."""

from collections.abc import Mapping, Sequence

from recuse.core.sides import Side
from recuse.ledger.account import Account
from recuse.ledger.chunks import Chunk
from recuse.ledger.compare import build_account
from recuse.merging.rewrites import NO_REWRITES, Rewrites
from recuse.resolve.conflicted_text import ConflictedText
from recuse.resolve.faults import faults_in
from recuse.syntax.diff import touching
from recuse.syntax.document import shared
from recuse.syntax.errors import strict_error


def _only_sound_side(text: ConflictedText) -> Side | None:
    """The side whose text parses, if the other's does not. That one's error must not excuse a new one."""
    documents = text.documents
    if not documents.ours.language.strict_parser:
        return None
    sound = [side for side in Side if not documents[side].has_errors]
    return sound[0] if len(sound) == 1 and strict_error(documents[sound[0].other]) else None


class Candidate:
    """A conflicted text with answers in some regions, by number, and with one side's text in the others.

    Faults are blamed on the `new` answers, which by default are all.
    """

    def __init__(self, text: ConflictedText, fillings: Mapping[int, bytes], new: Sequence[int] = ()) -> None:
        self._text = text
        self._tried = list(new or fillings)
        self._sound = _only_sound_side(text)
        content, self.spans = text.filled(
            [fillings.get(n, region.texts[self._sound or Side.OURS]) for n, region in enumerate(text.regions)]
        )
        self.result = shared(content, text.documents.ours.language)

    def account(self, number: int, rewrites: Mapping[Side, Rewrites] = NO_REWRITES) -> Account:
        """The ledger's account of one region."""
        window = Chunk(self._text.regions[number].spans, self.spans[number], frozenset(Side), is_plain=False)
        return build_account(self._text.path, self._text.documents, self.result, [window], rewrites)

    def broken(self) -> dict[int, str]:
        """The regions to blame for a fault that neither side has, with the reason."""
        documents = self._text.documents
        sound = documents[self._sound] if self._sound else None
        written = [self.spans[n] for n in self._tried]
        blamed: dict[int, str] = {}
        for fault in faults_in(self._text.path, documents, self.result, written, sound):
            blamed |= self._blame(fault.places, fault.what)
        return blamed

    def _blame(self, places: list[range], reason: str) -> dict[int, str]:
        near = [n for n in self._tried if any(touching(self.spans[n], place) for place in places)]
        return dict.fromkeys(near or self._tried, reason)
