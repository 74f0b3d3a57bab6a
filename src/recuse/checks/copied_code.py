"""An edit that the result keeps, in code that the other side has copied and now uses the copy of.

It only advises: the original may still have users, in this repository or outside it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.lazy import lazy
from recuse.core.memo import remembered
from recuse.core.sides import Side
from recuse.core.tree_entry import Entry
from recuse.merging.inputs import MergeInputs
from recuse.merging.moves import COPY_LINES, is_distinctive
from recuse.merging.result import MergedFile, MergeResult
from recuse.merging.side_changes import SideChanges
from recuse.merging.use_changes import CodeUnit
from recuse.syntax.diff import Hunk, diff
from recuse.syntax.document import Document, QualifiedName

_ALIKE = 0.6  # the share of the original's distinctive lines that a copy has
_NEAR = 4  # lines on each side of an edit


Target = tuple[str, Entry | None]
"""A file of the result that may hold a copy."""


@dataclass
class _Code:
    address: CodeUnit
    lines: set[bytes]  # without indentation

    @lazy
    def distinctive(self) -> set[bytes]:
        return set(filter(is_distinctive, self.lines))


class _HunkText(NamedTuple):
    removed: list[bytes]
    added: list[bytes]
    near: list[bytes]  # the base's lines around it

    @classmethod
    def of(cls, hunk: Hunk, before: list[bytes], after: list[bytes]) -> "_HunkText":
        return cls(
            [before[line] for line in hunk.old if before[line]],
            [after[line] for line in hunk.new if after[line]],
            before[max(hunk.old.start - _NEAR, 0) : hunk.old.stop + _NEAR],
        )


def check(merge: MergeResult) -> Iterator[Finding]:
    inputs = merge.inputs
    for side in Side:
        for file in merge.files:
            if _keeps_edit(merge, side, file) and _may_be_copied(inputs, side.other, file):
                copied = _copied_lines(inputs, side.other, file)
                targets = tuple((path, merge.result.get(path)) for path in copied if path not in merge.open)
                if targets:
                    yield from _in_file(inputs, side, file, targets)


def _keeps_edit(merge: MergeResult, side: Side, file: MergedFile) -> bool:
    base, others = file.entries.base, file.entries[side.other]
    is_edited = file.entries[side] not in (None, base, others)
    return bool(base and others and file.result and is_edited) and not merge.is_open(file)


@remembered
def _may_be_copied(inputs: MergeInputs, copier: Side, file: MergedFile) -> bool:
    path = file.paths.base or ""
    return path in inputs[copier].changed or inputs.moves[copier].uses.may_leave(path)


@remembered
def _in_file(inputs: MergeInputs, side: Side, file: MergedFile, targets: tuple[Target, ...]) -> list[Finding]:
    documents, copier, base_path = inputs.documents, inputs[side.other], file.paths.base or ""
    copied, findings = _copied_lines(inputs, side.other, file), []
    if not (old := documents.document(base_path, file.entries.base)):
        return []
    before, after = documents.stripped_lines(file.entries.base), documents.stripped_lines(file.entries[side])
    seen = set()
    for hunk in diff(before, after):
        edit = _HunkText.of(hunk, before, after)
        for path, entry in targets:
            if len(copied[path].intersection(edit.near)) < COPY_LINES:
                continue
            original = _around(base_path, old, hunk)
            if (original.address, path) in seen:
                continue
            copy = _copy_of(copier, file, original, (path, entry))
            gone = set(edit.removed).difference(after)
            if copy and copy.lines.issuperset(edit.added) and copy.lines.isdisjoint(gone):
                continue  # the copy has this edit, but perhaps not the next
            seen.add((original.address, path))
            if copy and (proof := _use_of(inputs, side.other, file, original.address, copy.address)):
                findings.append(_finding(inputs, side, file, edit, original.address.place, copy, proof))
    return findings


def _finding(
    inputs: MergeInputs,
    side: Side,
    file: MergedFile,
    edit: _HunkText,
    place: QualifiedName,
    copy: _Code,
    proof: str,
) -> Finding:
    removed, added, near = edit
    return Finding(
        id=fingerprint("stranded", file.path, str(copy.address), *removed, *added),
        rule="stranded",
        title=f"{side.whose.capitalize()} edit is not in {copy.address}, a copy of this code.",
        severity=Severity.MEDIUM,
        file=file.path,
        line=_line_of(inputs.documents.stripped_lines(file.result), [*added, *near]),
        entity=".".join(place),
        evidence=quote(removed, "- ") + quote(added, "+ "),
        proof=proof,
        lines=(*removed, *added),
        commits=inputs[side].blame(file.paths, added or removed)
        + inputs[side.other].blame([copy.address.path], sorted(copy.lines)),
        side=side,
    )


@remembered
def _copied_lines(inputs: MergeInputs, copier: Side, file: MergedFile) -> dict[str, set[bytes]]:
    return inputs.moves[copier].copies(file.path, file.entries.base, file.entries[copier])


def _spans(document: Document) -> Iterator[tuple[range, QualifiedName]]:
    """The whole file, and then the entities of source code, each before those inside it."""
    yield range(len(document.lines)), ()
    for entity in () if document.language.data else document.entities:
        yield document.lines_of(entity), entity.place


def _code_in(path: str, document: Document, span: range, place: QualifiedName) -> _Code:
    return _Code(CodeUnit(path, place), set(map(bytes.strip, document.lines[span.start : span.stop])))


def _around(path: str, document: Document, hunk: Hunk) -> _Code:
    """The innermost excerpt around the hunk that is long enough for a copy of it to be known."""
    for span, place in reversed(list(_spans(document))):
        if not place or (span.start < hunk.old.stop <= span.stop and hunk.old.start >= span.start):
            excerpt = _code_in(path, document, span, place)
            if len(excerpt.distinctive) > COPY_LINES:
                break
    return excerpt


def _copy_of(copier: SideChanges, file: MergedFile, original: _Code, target: Target) -> _Code | None:
    """The result's excerpt that is most like the original, of those that the side added to this file."""
    documents, (path, entry) = copier.documents, target
    wanted, place = original.distinctive, original.address.place
    enough = max(COPY_LINES, _ALIKE * len(wanted))
    if len(wanted & documents.line_counts(entry).keys()) < enough:
        return None
    if not (document := documents.document(path, entry)):
        return None
    own = documents.document(file.paths[copier.side] or "", file.entries[copier.side])
    origin = copier.origin_of(path) or ""
    earlier = documents.document(origin, copier.base.get(origin))
    excerpts = (
        _code_in(path, document, span, other)
        for span, other in _spans(document)
        if bool(other) == bool(place)
    )
    alike = (each for each in excerpts if len(wanted & each.lines) >= enough)
    new = (each for each in alike if not (earlier and each.address.place in earlier.places))
    best = max(new, key=lambda each: (len(wanted & each.lines), -len(each.lines)), default=None)
    return best if best and own and place in own.places else None  # a move is for the ledger to follow


def _use_of(inputs: MergeInputs, side: Side, file: MergedFile, original: CodeUnit, copy: CodeUnit) -> str:
    """What shows that the side uses the copy. Empty if nothing does."""
    whose, new_path = side.whose.capitalize(), file.paths[side]
    if new_path != original.path and inputs[side].origin_of(copy.path) is None:
        return f"{whose} side made two files of {original.path}, and git gave the edit only to {new_path}."
    if switch := inputs.moves[side].uses.between(original, copy):
        old, new = (quote([line]).strip() for line in (switch.old, switch.new))
        return f"{whose} side switched to the copy: in {switch.path}, `{old}` became `{new}`."
    return ""


def _line_of(lines: list[bytes], wanted: list[bytes]) -> int:
    return next((lines.index(line) + 1 for line in wanted if line and lines.count(line) == 1), 1)
