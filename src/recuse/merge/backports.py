"""Find an edit in the other side's history: a backport, a cherry-pick, or the same fix made twice."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from recuse.core.entries import Entry
from recuse.core.findings import Commit
from recuse.merge.side_changes import SideChanges
from recuse.syntax.diff import Hunk, diff_stripped, follow
from recuse.syntax.document import Document, QualifiedName, shared
from recuse.syntax.lines import without_whitespace
from recuse.syntax.tokens import has_word, tokens


class Backports:
    """Searches one side's history."""

    def __init__(self, changes: SideChanges) -> None:
        self._changes = changes
        self._text = lru_cache(16)(lambda entry: changes.documents.text(entry) or b"")
        self._compact = lru_cache(16)(lambda entry: without_whitespace(self._text(entry)))

    def holding(
        self, paths: Sequence[str | None], base: Document, side: Document, edit: Hunk
    ) -> Commit | None:
        """The commit that made the other side's edit too, at the same place and whatever the layout.

        It must be a commit that made the change: an old one may merely start from text that upstream has
        since gone back to.
        """
        added, removed = (
            side.lines[edit.new.start : edit.new.stop],
            base.lines[edit.old.start : edit.old.stop],
        )
        needle, history = without_whitespace(b"".join(added)), self._changes.history
        for step in self._changes.line_history.changing(
            history.touches(*paths), added if needle else removed
        ):
            is_rename = step.old is None and base.text  # which seems to write every line
            if not is_rename and needle in self._compact(step.new):
                old, new = (shared(self._text(entry), base.language) for entry in (step.old, step.new))
                if _has_edit(new, base, side, edit) and not _has_edit(old, base, side, edit):
                    return history.describe(step.commit)
        return None

    def holding_entry(self, paths: Iterable[str | None], entry: Entry | None) -> Commit | None:
        """The commit that gave the file exactly this content."""
        history = self._changes.history
        return next(
            (history.describe(t.commit) for t in history.touches(*paths) if entry and t.new == entry), None
        )


def _has_edit(version: Document, base: Document, side: Document, edit: Hunk) -> bool:
    """Whether a version of the file has the side's edit where the base has the lines that it replaces."""
    added = _filled(side, edit.new)
    places = {*map(side.place_of, added), *map(base.place_of, _filled(base, edit.old))}
    window = _window(base, edit.old, version, places.pop() if len(places) == 1 else ())
    there = _filled(version, window)
    removed = {_key(base, line) for line in _filled(base, edit.old)} - {_key(side, line) for line in added}
    if any(has_word(key := _key(version, line)) and key in removed for line in there):
        return False
    before, after = (
        _context(side, range(edit.new.start - 1, -1, -1)),
        _context(side, _from(side, edit.new.stop)),
    )

    def follows(line: int) -> bool:
        return _context(version, range(line - 1, -1, -1)) == before

    def precedes(line: int) -> bool:
        return _context(version, _from(version, line)) == after

    if not added:
        return any(follows(line) and precedes(line) for line in range(window.start, window.stop + 1))
    wanted, keys = [_key(side, line) for line in added], [_key(version, line) for line in there]
    runs = (there[at : at + len(added)] for at in range(len(there)) if keys[at : at + len(added)] == wanted)
    return any(
        (follows(run[0]) or (precedes(run[-1] + 1) and _is_below_old_code(version, run[0], base)))
        and all(_is_same_place(side, own, version, line) for own, line in zip(added, run, strict=True))
        for run in runs
    )


def _window(base: Document, lines: range, version: Document, place: QualifiedName) -> range:
    """Where some lines of the base are in another version. Their entity is followed to wherever it has moved."""
    old, new = (list(_extents(document, place)) for document in (base, version))
    if len(old) != 1 or len(new) != 1 or not old[0].start <= lines.start <= lines.stop <= old[0].stop:
        old, new = [range(len(base.lines))], [range(len(version.lines))]
    hunks = diff_stripped(base.lines[old[0].start : old[0].stop], version.lines[new[0].start : new[0].stop])
    start, stop = lines.start - old[0].start, lines.stop - old[0].start
    while start > 0 and not has_word(base.lines[old[0].start + start - 1]):  # a diff can slide over these
        start -= 1
    while stop < len(old[0]) and not has_word(base.lines[old[0].start + stop]):
        stop += 1
    found = follow(hunks, range(start, stop))
    return range(new[0].start + found.start, new[0].start + found.stop)


def _extents(document: Document, place: QualifiedName) -> Iterator[range]:
    return (document.lines_of(entity) for entity in document.entities if entity.place == place)


def _is_same_place(side: Document, own: int, version: Document, line: int) -> bool:
    """Whether two lines are in one entity, which may have been renamed, and equally deep in it."""
    home, place = side.place_of(own), version.place_of(line)
    is_renamed = home not in version.places and place not in side.places
    is_deep_alike = side.indentation.depth(own) == version.indentation.depth(line)
    return (home == place or is_renamed) and (is_deep_alike or not has_word(side.lines[own]))


def _is_below_old_code(version: Document, line: int, base: Document) -> bool:
    """Whether no new statement stands right above the line. One could be a guard, which changes the edit."""
    above = next((at for at in range(line - 1, -1, -1) if has_word(version.lines[at])), None)
    return above is None or version.language.data or version.lines[above].strip() in base.text


def _key(document: Document, line: int) -> bytes:
    """The line without its layout. Code never equals a comment."""
    return b"\0".join(token.text for token in tokens(document, line))


def _filled(document: Document, lines: range) -> list[int]:
    return [line for line in lines if line < len(document.lines) and not document.lines[line].isspace()]


def _from(document: Document, line: int) -> range:
    return range(line, len(document.lines))


def _context(document: Document, lines: range) -> list[bytes]:
    """The lines up to the first that is more than punctuation."""
    found: list[bytes] = []
    for line in lines:
        found += filter(None, [without_whitespace(document.lines[line])])
        if has_word(document.lines[line]):
            break
    return found
