"""Have the reviewer of each dimension read its passages, or reuse its stored review of them."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

from recuse.court.answers import Defect
from recuse.court.review.code import ReviewedCode
from recuse.court.review.dimensions import CORRECTNESS, SECURITY, Dimension
from recuse.court.review.excerpts import format_excerpts
from recuse.court.review.located_claims import LocatedClaim, find_claims, locate
from recuse.court.review.prompt_pieces import Passage, shards
from recuse.court.role_client import RoleClient
from recuse.court.roles import REVIEWER
from recuse.models.calls import Unanswered
from recuse.runs.files import FORMAT, load, save
from recuse.runs.paths import Paths

_FILES = 5  # in one request, so that each gets a close reading and the requests run in parallel


@dataclass(frozen=True)
class NotedDefect:
    number: int  # in the answer: a claim that lies in no passage is noted for several
    defect: Defect
    is_located: bool


@dataclass(frozen=True, kw_only=True)
class PassageReview:
    """What one reviewer made of one passage. It holds as long as all that the reviewer saw of it is the same."""

    format: int = FORMAT
    call: str
    start: int  # the passage's first line at the time
    noted: tuple[NotedDefect, ...]


class Reviewers:
    def __init__(
        self,
        roles: RoleClient,
        code: ReviewedCode,
        work: Mapping[Dimension, Sequence[Passage]],
        guidelines: str,
    ) -> None:
        self._roles, self._code, self._work, self._guidelines = roles, code, work, guidelines
        self.readings: dict[tuple[Dimension, Passage], PassageReview] = {}
        self.errors: dict[Dimension, Unanswered] = {}
        passages = work.get(CORRECTNESS, ())
        found = code.related([(passage.file, passage.changed) for passage in passages])
        self._related = dict(zip(passages, found, strict=True))
        self._files = dict(self._places())

    def read(self) -> list[LocatedClaim]:
        """All claims. Requests are packed before stored reviews are loaded, so a resumed run asks the same again."""
        tasks = [
            (dimension, shard)
            for dimension, passages in self._work.items()
            for shard in shards(passages, most_files=_FILES)
        ]
        self._roles.client.each("Reviewing", lambda task: self._read(*task), tasks)
        return [claim for dimension in self._work for claim in self._claims(dimension)]

    def _read(self, dimension: Dimension, shard: Sequence[Passage]) -> None:
        unread = [passage for passage in shard if not self._recall(dimension, passage)]
        if not unread:
            return
        shown = [_as_shown(dimension, passage) for passage in unread]
        try:
            claims, call = find_claims(
                self._roles, REVIEWER, self._context(dimension, unread), shown, self._code
            )
        except Unanswered as error:
            self.errors.setdefault(dimension, error)
            return
        for passage, seen in zip(unread, shown, strict=True):
            noted = (
                NotedDefect(number, replace(each.defect, file=each.file, line=each.line + 1), bool(each.span))
                for number, each in enumerate(claims)
                if seen in each.shown
            )
            reading = PassageReview(call=call, start=passage.span.start, noted=tuple(noted))
            self.readings[dimension, passage] = reading
            save(self._files[dimension, passage], reading)

    def _recall(self, dimension: Dimension, passage: Passage) -> bool:
        """Load the stored review of a passage, and say if there is one. It is void once code that it quotes is gone."""
        if not (file := self._files[dimension, passage]).exists():
            return False
        reading = load(file, PassageReview)
        if any(
            each.is_located and not locate(self._code, each.defect, [passage]).span for each in reading.noted
        ):
            return False
        self.readings[dimension, passage] = reading
        return True

    def _claims(self, dimension: Dimension) -> Iterator[LocatedClaim]:
        claims: dict[tuple[str, int], tuple[Defect, list[Passage]]] = {}
        for passage in self._work[dimension]:
            if reading := self.readings.get((dimension, passage)):
                for each in reading.noted:
                    drift = passage.span.start - reading.start if each.defect.file == passage.file else 0
                    defect = replace(each.defect, line=each.defect.line + drift)
                    claims.setdefault((reading.call, each.number), (defect, []))[1].append(passage)
        for defect, passages in claims.values():
            yield replace(locate(self._code, defect, passages), dimension=dimension.name)

    def _context(self, dimension: Dimension, passages: Sequence[Passage]) -> dict[str, str]:
        context = {"dimension": dimension.name, "checklist": dimension.checklist}
        if dimension == CORRECTNESS:
            excerpts = (excerpt for passage in passages for excerpt in self._related[passage])
            context |= {"guidelines": self._guidelines, "related": format_excerpts(excerpts, passages)}
        return context

    def _places(self) -> Iterator[tuple[tuple[Dimension, Passage], Path]]:
        """Where each reading is stored. Passages that look alike are told apart by their order."""
        folder = Paths(self._code.after.repo).readings
        models = [model.spec for model in self._roles.client.assigned[REVIEWER.name].models]
        seen: Counter[bytes] = Counter()
        for dimension, passages in self._work.items():
            for passage in passages:
                shown = self._context(dimension, [passage]), _as_shown(dimension, passage).content
                asked = json.dumps([models, REVIEWER.system, shown]).encode()
                seen[asked] += 1
                yield (dimension, passage), folder / f"{sha256(asked).hexdigest()[:32]}-{seen[asked]}.json"


def _as_shown(dimension: Dimension, passage: Passage) -> Passage:
    """The passage as this reviewer sees it: whole entities for correctness and security, and else only the hunks."""
    return passage if dimension in (CORRECTNESS, SECURITY) else passage.narrowed()
