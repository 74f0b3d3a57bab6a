"""An edit that the result keeps, in code that the other side has copied and now uses the copy of.

It only advises: the original may still have users, in this repository or outside it.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from recuse.checks.branch import Branch
from recuse.checks.moves import is_telling
from recuse.checks.scene import File, Scene
from recuse.checks.switches import Address, Switches
from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.sides import Side
from recuse.syntax.diff import Hunk, diff
from recuse.syntax.document import Document, Place

_LEAST = 3  # telling lines that make a copy
_ALIKE = 0.6  # the share of the original's telling lines that a copy has
_COMMON = 4  # a line that was added to more files is boilerplate
_NEAR = 4  # lines on each side of an edit


class Stretch(NamedTuple):
    address: Address
    lines: set[bytes]  # without indentation

    @property
    def telling(self) -> set[bytes]:
        return set(filter(is_telling, self.lines))


def check(scene: Scene) -> Iterator[Finding]:
    for side in Side:
        if not (files := [file for file in scene.files if _keeps_edit(scene, side, file)]):
            continue
        copier = scene.sides[side.other]
        switches = Switches(copier)
        for file in files:
            if (path := file.paths.base) and (path in copier.changed or switches.may_leave(path)):
                yield from _in_file(scene, side, file, path, switches)


def _keeps_edit(scene: Scene, side: Side, file: File) -> bool:
    base, others = file.entries.base, file.entries[side.other]
    is_edited = file.entries[side] not in (None, base, others)
    return bool(base and others and file.result and is_edited) and file.names.isdisjoint(scene.open)


def _in_file(scene: Scene, side: Side, file: File, base_path: str, switches: Switches) -> Iterator[Finding]:
    library, copier = scene.sides.library, scene.sides[side.other]
    copied = _copied_lines(scene, copier, file)
    if not copied or not (old := scene.document(copier.base, base_path)):
        return
    before, after = library.stripped_lines(file.entries.base), library.stripped_lines(file.entries[side])
    seen = set()
    for hunk in diff(before, after):
        near = before[max(hunk.old.start - _NEAR, 0) : hunk.old.stop + _NEAR]
        removed = [line for line in before[hunk.old.start : hunk.old.stop] if line]
        added = [line for line in after[hunk.new.start : hunk.new.stop] if line]
        for path in (path for path, lines in copied.items() if len(lines.intersection(near)) >= _LEAST):
            original = _around(base_path, old, hunk)
            copy = None if (original.address, path) in seen else _copy_of(scene, copier, file, original, path)
            if (
                copy
                and copy.lines.issuperset(added)
                and copy.lines.isdisjoint(set(removed).difference(after))
            ):
                continue  # the copy has this edit, but perhaps not the next
            seen.add((original.address, path))
            if copy and (proof := _use_of(copier, switches, file, original.address, copy.address)):
                yield Finding(
                    id=fingerprint("stranded", file.path, str(copy.address), *removed, *added),
                    rule="stranded",
                    title=f"{side.whose.capitalize()} edit is not in {copy.address}, a copy of this code.",
                    severity=Severity.MEDIUM,
                    file=file.path,
                    line=_line_of(library.stripped_lines(file.result), [*added, *near]),
                    entity=".".join(original.address.place),
                    evidence=quote(removed, "- ") + quote(added, "+ "),
                    proof=proof,
                    commits=(
                        *scene.sides[side].blame(file.paths, added or removed),
                        *copier.blame([path], sorted(copy.lines)),
                    ),
                    side=side,
                )


def _copied_lines(scene: Scene, copier: Branch, file: File) -> dict[str, set[bytes]]:
    """The lines that the base's file has once and the side wrote again, by the file that they are in."""
    library, written = scene.sides.library, scene.sides.moves[copier.side].written
    counts, own = library.line_counts(file.entries.base), library.line_counts(file.entries[copier.side])
    again = written.keys() & counts.keys()
    copied = defaultdict(set)
    for line in again | (set() if own is counts else {line for line in counts if own[line] > 1}):
        paths = [*written.get(line, ()), *[file.path] * (own[line] > 1)]
        if counts[line] == 1 and own[line] and len(paths) <= _COMMON and is_telling(line):
            for path in paths:
                copied[path].add(line)
    return {
        path: copied[path]
        for path in sorted(copied)
        if len(copied[path]) >= _LEAST and path not in scene.open
    }


def _spans(document: Document) -> Iterator[tuple[range, Place]]:
    """The whole file, and then the entities of source code, each before those inside it."""
    yield range(len(document.lines)), ()
    for entity in () if document.language.data else document.entities:
        yield range(document.line_at(entity.start), document.line_at(entity.end - 1) + 1), entity.place


def _stretch(path: str, document: Document, span: range, place: Place) -> Stretch:
    return Stretch(Address(path, place), set(map(bytes.strip, document.lines[span.start : span.stop])))


def _around(path: str, document: Document, hunk: Hunk) -> Stretch:
    """The innermost stretch around the hunk that is long enough for a copy of it to be known."""
    for span, place in reversed(list(_spans(document))):
        if not place or (span.start < hunk.old.stop <= span.stop and hunk.old.start >= span.start):
            stretch = _stretch(path, document, span, place)
            if len(stretch.telling) > _LEAST:
                break
    return stretch


def _copy_of(scene: Scene, copier: Branch, file: File, original: Stretch, path: str) -> Stretch | None:
    """The result's stretch that is most like the original, of those that the side added to this file."""
    document, wanted, place = scene.document(scene.result, path), original.telling, original.address.place
    enough = max(_LEAST, _ALIKE * len(wanted))
    if not document or len(wanted & scene.sides.library.line_counts(scene.result[path]).keys()) < enough:
        return None
    own = scene.document(copier.tree, file.paths[copier.side] or "")
    earlier = scene.document(copier.base, copier.origin_of(path) or "")
    if not own or place not in own.places:  # a move is for the ledger to follow
        return None
    stretches = [
        _stretch(path, document, span, other)
        for span, other in _spans(document)
        if bool(other) == bool(place) and not (earlier and other in earlier.places)
    ]
    best = max(stretches, key=lambda each: (len(wanted & each.lines), -len(each.lines)), default=None)
    return best if best and len(wanted & best.lines) >= enough else None


def _use_of(copier: Branch, switches: Switches, file: File, original: Address, copy: Address) -> str:
    """What shows that the side uses the copy. Empty if nothing does."""
    whose, new_path = copier.side.whose.capitalize(), file.paths[copier.side]
    if new_path != original.path and copier.origin_of(copy.path) is None:
        return f"{whose} side made two files of {original.path}, and git gave the edit only to {new_path}."
    if switch := switches.between(original, copy):
        old, new = (quote([line]).strip() for line in (switch.old, switch.new))
        return f"{whose} side switched to the copy: in {switch.path}, `{old}` became `{new}`."
    return ""


def _line_of(lines: list[bytes], wanted: list[bytes]) -> int:
    return next((lines.index(line) + 1 for line in wanted if line and lines.count(line) == 1), 1)
