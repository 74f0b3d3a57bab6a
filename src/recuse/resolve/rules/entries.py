"""Merge lines that are each one entry by their keys, wherever in the region each side has them.

An entry that one side changed is that side's. Where both did, a removal wins, and else the higher version.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from recuse.core.conflicts import Patch, Resolution
from recuse.core.sides import Side, Versions
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.resolve.line_style import LineStyle
from recuse.resolve.rules.versions import preferred_version
from recuse.syntax import manifests
from recuse.syntax.file_kinds import is_lock_file, is_translation
from recuse.syntax.indentation import indent_of
from recuse.syntax.version_numbers import version_in

_END = b""  # the key of the blank lines after the last entry


class _Entry(NamedTuple):
    blanks: bytes = b""  # the lines above it
    line: bytes = b""


class _Answer(NamedTuple):
    """What becomes of one entry."""

    line: bytes  # empty if it is removed
    reason: str = ""
    is_sure: bool = True
    patches: tuple[Patch, ...] = ()


def dependencies(region: ConflictRegion) -> Iterator[Resolution]:
    """Merge a part of a list of dependencies. It is reliable if the result meets both sides' requirements."""
    if (entries := _read(region)) and _lists_dependencies(region):
        yield from _resolution("manifest", region, entries)


def keys(region: ConflictRegion) -> Iterator[Resolution]:
    """Merge other keys of a data file. Those of a lockfile only make sense together, and are left alone."""
    if not is_lock_file(region.path) and (entries := _read(region)) and not _lists_dependencies(region):
        yield from _resolution("keys", region, entries)


def _read(region: ConflictRegion) -> Versions[dict[bytes, _Entry]] | None:
    """Each version's entries by key, or None unless there is nothing else, and all are at one depth."""
    if len({indent_of(line) for lines in region.lines for line in lines if not line.isspace()}) != 1:
        return None
    style, found = LineStyle(region.whole or region), []
    for document, span, lines in zip(region.documents, region.spans, region.lines, strict=True):
        entries: dict[bytes, _Entry] = {}
        blanks = b""
        for number, line in zip(span, style.level(lines), strict=True):
            if line.isspace():
                blanks += line
            elif (key := manifests.key_at(region.path, document, number)) and key not in entries:
                entries[key], blanks = _Entry(blanks, line), b""
            else:
                return None
        found.append(entries | {_END: _Entry(blanks)})
    return Versions(*found)


def _lists_dependencies(region: ConflictRegion) -> bool:
    return all(
        manifests.is_dependency(region.path, document, line)
        for document, span in zip(region.documents, region.spans, strict=True)
        for line in [each for each in span if not document.lines[each].isspace()][:1]
    )


def _resolution(
    rule: str, region: ConflictRegion, entries: Versions[dict[bytes, _Entry]]
) -> Iterator[Resolution]:
    text, answers = [], []
    for key in _in_order(region, entries):
        blanks, lines = (
            Versions(*each) for each in zip(*(it.get(key, _Entry()) for it in entries), strict=True)
        )
        answer = _listed_once(region, key, lines) or _answer(region, key, lines, rule == "manifest")
        if answer is None:
            return
        if answer.line or key == _END:
            text += [blanks.theirs if blanks.ours == blanks.base else blanks.ours, answer.line]
        answers.append(answer)
    is_sure = all(each.is_sure for each in answers)
    reasons = dict.fromkeys(each.reason for each in answers if each.reason and each.is_sure == is_sure)
    reason = " ".join(reasons) or "The sides changed different entries."
    patches = tuple(patch for each in answers for patch in each.patches)
    yield Resolution(rule, reason, b"".join(text), patches=patches, reliable=is_sure)


def _answer(
    region: ConflictRegion, key: bytes, lines: Versions[bytes], is_dependency: bool
) -> _Answer | None:
    for side in Side:
        if lines[side.other] in (lines.base, lines[side]):
            return _Answer(lines[side])
    for side in Side:
        if not lines[side]:
            whose, other = side.whose.capitalize(), side.other.whose
            return _Answer(b"", f"{whose} side removed an entry. This drops {other} edit to it.", False)
    if is_dependency:
        return _higher_requirement(region, key, lines)
    if preferred := preferred_version(lines):
        return _Answer(lines[preferred[0]], preferred[1], False)
    reason = "Both sides changed a translation. This keeps ours, and drops their edit."
    return _Answer(lines.ours, reason, False) if is_translation(region.path) else None


def _higher_requirement(region: ConflictRegion, key: bytes, lines: Versions[bytes]) -> _Answer | None:
    """The entry with the higher version, if the sides' entries differ in no more than that."""
    if (line := manifests.joined(lines)) is None:
        return None
    versions, name = lines.map(version_in), key.decode(errors="replace").strip(' "')
    lower, higher = sorted(Side, key=lambda side: manifests.precedence(lines[side]))
    if versions[lower] < versions.base:
        doubt = f"{lower.whose.capitalize()} side lowered it, perhaps on purpose."
    elif not manifests.accepts(region.path, lines[lower], lines[higher]):
        doubt = f"It is not among the versions that {lower.whose} side accepts."
    elif any(manifests.is_overridden(region.documents[side], key) for side in Side):
        doubt = "A `replace` or an `exclude` names a version of it."
    else:
        return _Answer(line, "Both sides require a version of one dependency, and the higher meets both.")
    return _Answer(line, f"{higher.whose.capitalize()} version of {name} is the higher. {doubt}", False)


def _listed_once(region: ConflictRegion, key: bytes, lines: Versions[bytes]) -> _Answer | None:
    """The answer for a side's new line whose entry the other side has put elsewhere in the file."""
    written = {lines[side] for side in Side} - {lines.base, b""}
    spans = (region.whole or region).spans
    ours, theirs = (
        {document.lines[n] for n in manifests.lines_of(region.path, document, key) if n not in spans[side]}
        for side in Side
        for document in [region.documents[side]]
    )
    if len(written) != 1 or len(ours & theirs) != 1:
        return None
    (own,), (there,) = written, ours & theirs
    line = manifests.with_higher_version(there, own)
    reason = "An entry is elsewhere in the file too. It stays there, with the higher version."
    return _Answer(b"", reason, False, (Patch(region.path, there, line),) if line != there else ())


def _in_order(region: ConflictRegion, entries: Versions[dict[bytes, _Entry]]) -> list[bytes]:
    """Both sides' keys. A sorted list stays so, and else each of theirs goes before the next that we have too."""
    before: dict[bytes, list[bytes]] = defaultdict(list)
    for key in reversed(entries.theirs):
        if key in entries.ours:
            following = key
        else:
            before[following].append(key)
    merged = [each for key in entries.ours for each in (*reversed(before[key]), key)]
    is_spaced = any(entry.blanks for side in Side for entry in entries[side].values() if entry.line)
    if is_spaced or not all(_is_sorted(region, side) for side in Side):
        return merged
    return [*sorted(merged[:-1], key=manifests.sort_key), _END]


def _is_sorted(region: ConflictRegion, side: Side) -> bool:
    """Whether the side's entries are in order, together with the one above and the one below."""
    document, span = region.documents[side], region.spans[side]
    around = range(max(span.start - 1, 0), min(span.stop + 1, len(document.lines)))
    found = [manifests.sort_key(key) for n in around if (key := manifests.key_at(region.path, document, n))]
    return found == sorted(found)
