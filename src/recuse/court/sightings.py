"""A model's claim, tied to the code that it quotes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from recuse.core.findings import fingerprint
from recuse.court.answers import Defect, Defects
from recuse.court.bench import Bench
from recuse.court.code import Code
from recuse.court.contract import Dossier, Role
from recuse.court.passages import Passage, hunks_between
from recuse.court.quotes import readings, squeezed
from recuse.syntax.diff import follow, overlapping
from recuse.syntax.document import Document


@dataclass(frozen=True, kw_only=True)
class Sighting:
    defect: Defect
    file: str
    line: int  # in the new version, from 0
    span: range | None = None  # of the quote; None if it was found nowhere
    is_removed: bool = False  # the span is in the old version
    code: tuple[bytes, ...] = ()
    entity: str = ""
    key: str  # of the path, the entity and the code: never of the model's wording, or of a line number
    shown: tuple[Passage, ...] = ()  # what the model was reading
    dimension: str = ""
    round: int = 0

    def meets(self, other: "Sighting") -> bool:
        if self.span and other.span and (self.file, self.is_removed) == (other.file, other.is_removed):
            return overlapping(self.span, other.span)
        return self.key == other.key


def locate(code: Code, defect: Defect, shown: Sequence[Passage]) -> Sighting:
    """In the file that the claim names, or else in one that the model was shown."""
    files = list(dict.fromkeys(passage.file for passage in shown))
    said = defect.file.replace("\\", "/").removeprefix("./")
    alike = [path for path in files if f"/{said}".endswith(f"/{path}") or path.endswith(f"/{said}")]
    named = [said] if said in code.after or said in code.before else alike
    tries = (_in(code, path, is_old, defect, shown) for path in [*named, *files] for is_old in (False, True))
    path = next(iter(named), said)
    found = next(filter(None, tries), None) or Sighting(
        defect=defect,
        file=path,
        line=max(defect.line - 1, 0),
        key=fingerprint(path, squeezed(defect.evidence)),
    )
    own = [passage for passage in shown if passage.file == found.file]
    exact = [passage for passage in own if found.span and found.line in passage.span]
    return replace(found, shown=tuple(exact or own or shown))


def _in(code: Code, path: str, is_old: bool, defect: Defect, shown: Sequence[Passage]) -> Sighting | None:
    document, new = code.document(path, is_old), code.document(path)
    if document is None:
        return None
    hunks = hunks_between(document, new) if is_old and new else []

    def line_of(span: range) -> int:
        return follow(hunks, span).start if new else 0

    def rank(span: range) -> tuple[bool, bool, bool, int]:
        line = line_of(span)
        own = [passage for passage in shown if passage.file == path]
        is_named = defect.line - 1 in span
        is_changed = any(line in passage.changed for passage in own)
        return (
            not is_named,
            not is_changed,
            not any(line in each.span for each in own),
            abs(line + 1 - defect.line),
        )

    spans = (code.haystack(document).find(each, rank) for each in readings(defect.evidence, "-+"[is_old]))
    if (span := next(filter(None, spans), None)) is None:
        return None
    return Sighting(
        defect=defect,
        file=path,
        line=line_of(span),
        span=span,
        is_removed=is_old,
        code=tuple(document.lines[span.start : span.stop]),
        entity=document.entity_name(span.start),
        key=key_of(path, document, span),
    )


def key_of(path: str, document: Document, span: range) -> str:
    """Equal lines in one entity are told apart by how many come before."""
    entity, code = document.entity_name(span.start), [b"".join(document.lines[line].split()) for line in span]
    earlier = sum(
        [b"".join(each.split()) for each in document.lines[line : line + len(span)]] == code
        and document.entity_name(line) == entity
        for line in range(span.start)
        if b"".join(document.lines[line].split()) == code[0]
    )
    return fingerprint(path, entity, b"".join(code), str(earlier))


def look(
    bench: Bench, role: Role[Defects], dossier: Dossier, shard: Sequence[Passage], code: Code, round: int = 1
) -> tuple[list[Sighting], str]:
    """What a role finds in a shard, and the id of its call. Raises `Unanswered`.

    A quote that is found nowhere is asked for once more. Silence does not withdraw its claim.
    """
    dossier = {**dossier, "code": "".join(map(str, shard))}
    answer = bench.ask(role, dossier, round)
    found = [locate(code, defect, shard) for defect in dict.fromkeys(answer.value.findings)]
    if not (lost := [each for each in found if not each.span]):
        return found, answer.id
    again = bench.ask(role, {**dossier, "misquoted": [str(each.defect) for each in lost]}, round).value
    kept = [each for each in found if each.span]
    told = {(each.key, each.defect.title) for each in kept}
    retold = (locate(code, defect, shard) for defect in again.findings)
    mended = [each for each in retold if each.span and (each.key, each.defect.title) not in told]
    return [*kept, *mended, *_unmended(lost, mended)], answer.id


def _unmended(lost: Sequence[Sighting], mended: Sequence[Sighting]) -> Iterable[Sighting]:
    """Each mended claim stands for one that was lost, of no greater severity: by title, or else by file."""
    left = list(lost)
    for each in mended:
        fitting = [old for old in left if old.defect.severity.rank >= each.defect.severity.rank]
        fitting.sort(key=lambda old: (old.defect.title != each.defect.title, old.file != each.file))
        if fitting:
            left.remove(fitting[0])
    return left


def narrowness(sighting: Sighting) -> tuple[int, int]:
    """The narrowest quote at a place gives its line, its code and its id."""
    return len(sighting.code), sighting.line


def by_place(sightings: Sequence[Sighting]) -> list[list[Sighting]]:
    """A sighting joins a place only by its narrowest quote, so a long quote cannot make one place out of two."""
    anchors: dict[str, list[Sighting]] = defaultdict(list)
    for sighting in sorted(sightings, key=narrowness):
        if not any(map(sighting.meets, anchors[sighting.file])):
            anchors[sighting.file].append(sighting)
    places: dict[tuple[str, int], list[Sighting]] = defaultdict(list)
    for sighting in sightings:
        number = next(number for number, each in enumerate(anchors[sighting.file]) if sighting.meets(each))
        places[sighting.file, number].append(sighting)
    return [places[key] for key in sorted(places)]
