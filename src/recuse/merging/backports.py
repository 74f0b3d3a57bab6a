"""Find an edit in the other side's history: a backport, a cherry-pick, or the same fix made twice."""

from collections import deque
from collections.abc import Sequence
from functools import lru_cache

from recuse.core.findings import Commit
from recuse.core.tree_entry import Entry
from recuse.git.history import FileCommit
from recuse.merging.side_changes import SideChanges
from recuse.syntax.diff import Hunk, around, diff, diff_stripped, follow, matches, overlapping, touching
from recuse.syntax.document import Document, shared, split_lines
from recuse.syntax.lines import without_whitespace
from recuse.syntax.tokens import has_word, tokens

_LONG = 10_000  # lines, as a lockfile has; to align them all for each edit would take minutes
_MARGIN = 200  # lines on each side of an edit


class Backports:
    """Searches one side's history."""

    def __init__(self, changes: SideChanges) -> None:
        self._changes = changes
        self._merged = lru_cache(16)(self._read_merged)
        self._text = lru_cache(32)(lambda entry: changes.documents.text(entry) or b"")
        self._compact = lru_cache(32)(lambda entry: without_whitespace(self._text(entry)))
        self._recent: deque[Document] = deque(maxlen=6)
        self._parsed: deque[Document] = deque(maxlen=6)

    def holding(
        self, paths: Sequence[str | None], base: Document, side: Document, edit: Hunk
    ) -> Commit | None:
        """The commit that made the other side's edit too, at the same place and whatever the layout.

        `paths` are the file's names on this side and in the base. An edit that was backed out, or that only a
        discarded branch has, does not count.
        """
        added, removed = _part(side.lines, edit.new), _part(base.lines, edit.old)
        needle, history = without_whitespace(b"".join(added)), self._changes.history
        needles = _in_context(side, edit.new)
        later = [self._changes.tree.get(paths[0] or "")]
        for step in self._changes.line_history.changing(
            history.touches(*paths), added if needle else removed
        ):
            is_rename = step.old is None and base.text  # which seems to write every line
            if not is_rename and any(self._adds(step, needle) for needle in needles):
                old, new = (self._document(entry, base) for entry in (step.old, step.new))
                is_made = any(_has_edit(new, base, side, edit, start) for start in (base, old))
                if is_made and not _has_edit(old, base, side, edit, base):
                    later += self._merged_over(step)
                    is_undone = any(_is_as_base(self._document(it, base), base, side, [edit]) for it in later)
                    return None if is_undone else history.describe(step.commit)
            later.append(step.new)
        return None

    def holding_entry(self, paths: Sequence[str | None], entry: Entry | None) -> Commit | None:
        """The commit that gave the file exactly this content, if this side went on from there."""
        changes = self._changes
        steps = changes.history.touches(*paths)
        made = next((step for step in steps if entry and step.new == entry), None)
        original, tip = changes.base.get(paths[-1] or ""), changes.tree.get(paths[0] or "")
        if made is None or any(step.new == original for step in steps[: steps.index(made)]):
            return None
        base, side = (changes.documents.document(made.path, it) for it in (original, entry))
        if base and side:
            edits = [
                it for it in diff_stripped(base.lines, side.lines) if not it.is_blank(base.lines, side.lines)
            ]
            later = (self._document(it, base) for it in (tip, *self._merged_over(made)))
            is_taken = not any(_is_as_base(version, base, side, edits) for version in later)
        else:
            is_taken = bool(side) or entry in (tip, *(step.old for step in steps))
        return changes.history.describe(made.commit) if is_taken else None

    def _merged_over(self, made: FileCommit) -> set[Entry | None]:
        """The versions that merges put in the place of the commit's, or of one that was edited from it."""
        history, derived = self._changes.history, {made.new}
        for step in reversed(history.touches(made.path)):
            if history.ages[step.commit] < history.ages[made.commit] and step.old in derived:
                derived.add(step.new)
        merges = (it for it in self._merged(made.path) if history.ages[it.commit] < history.ages[made.commit])
        return {it.new for it in merges if it.old in derived} - derived

    def _read_merged(self, path: str) -> list[FileCommit]:
        history = self._changes.history
        return history.merged([it for it in history.commits.values() if len(it.parents) > 1], [path])

    def _adds(self, step: FileCommit, text: bytes) -> bool:
        """Whether the commit added a copy of the text. Only such a commit is worth parsing."""
        return self._compact(step.new).count(text) > self._compact(step.old).count(text)

    def _document(self, entry: Entry | None, like: Document) -> Document:
        """A version of the file. The last few that were parsed are kept, however many others are asked for."""
        self._parsed += {it for it in self._recent if it.is_parsed}.difference(self._parsed)
        self._recent.append(shared(self._text(entry), like.language))
        return self._recent[-1]


def _in_context(side: Document, lines: range) -> list[bytes]:
    """New lines with the one above, and with the one below. Where there are none, the two lines that now meet."""
    above, below = (
        next((without_whitespace(side.lines[n]) for n in outward if not side.lines[n].isspace()), b"")
        for outward in (range(lines.start - 1, -1, -1), range(lines.stop, len(side.lines)))
    )
    added = b"".join(_bare(side, lines))
    return [above + added, added + below] if added else [above + below]


def _has_edit(version: Document, base: Document, side: Document, edit: Hunk, start: Document) -> bool:
    """Whether `version` is `start` with the side's edit applied, as far as the edit and its neighbours go.

    `start` is the base, or a later version in which the edit's lines of the base are found by alignment.
    """
    within = _in_entity(base, edit.old, start, version) or _near(base, edit.old, start, version)
    old, before, after = map(_bare, (base, start, version), within)
    at = _locate(old, before, edit.shifted(-within[0].start, 0).old)
    if at is None:
        return False
    added = _bare(side, edit.new)
    expected = [*before[:at], *added, *before[at + len(edit.old) :]]
    hunks, there = diff(expected, after), range(at, at + len(added))
    near = (hunk for hunk in hunks if touching(hunk.old, there) and not hunk.is_blank(expected, after))
    if not all(_is_separate(hunk, there, len(edit.old)) for hunk in near):
        return False
    return all(
        _is_same_line(side, edit.new[line - at], version, within[2][found])
        for line, found in matches(hunks, len(expected))
        if line in there and expected[line]
    )


def _is_separate(hunk: Hunk, edited: range, removed: int) -> bool:
    """Whether a change that touches the edited lines leaves the edit what it is.

    A new line beside a removal could be the removed one, reworded. One above an insertion could be a guard, or
    begin another item of a list.
    """
    if overlapping(hunk.old, edited) or len(edited) < removed:
        return False
    if removed:
        return len(hunk.new) <= len(hunk.old)
    return hunk.old.start >= edited.stop and len(hunk.old) in (0, len(hunk.new))


def _is_as_base(version: Document, base: Document, side: Document, edits: list[Hunk]) -> bool:
    """Whether, for any of the edits, the version has a line that it removes, or nothing where it adds some."""
    for edit in edits:
        if within := _in_entity(base, edit.old, version):
            hunks, lines = diff(*map(_bare, (base, version), within)), edit.shifted(-within[0].start, 0).old
        else:
            hunks, lines = _bare_diff(base.text, version.text), edit.old
        near, added = hunks[slice(*around(hunks, lines))], set(_bare(side, edit.new))
        old = zip(lines, _bare(base, edit.old), strict=True)
        if removed := [line for line, text in old if has_word(text) and text not in added]:
            is_as_base = any(all(line not in hunk.old for hunk in near) for line in removed)
        else:
            is_as_base = all(len(it.old) == len(it.new) and not overlapping(it.old, lines) for it in near)
        if is_as_base and not _has_edit(version, base, side, edit, base):  # the diff is blind to indentation
            return True
    return False


def _in_entity(base: Document, lines: range, *versions: Document) -> list[range]:
    """The entity around `lines`, in the base and in each version, wherever it has moved. Empty if one lacks it."""
    place, found = base.place_of(lines.start), list[range]()
    for document in (base, *versions):
        if len(entities := document.named.get(place, [])) != 1:
            return []
        found.append(document.lines_of(entities[0]))
        if not found[0].start < lines.start <= lines.stop <= found[0].stop:
            return []
    return found


def _near(base: Document, lines: range, *versions: Document) -> list[range]:
    """The lines to align in the base and in each version: all, or in a very long file those around these.

    A hunk that crosses an edge of that window would shift the lines within it, so then all are aligned too.
    """
    if len(base.lines) > _LONG:
        near = range(max(lines.start - _MARGIN, 0), min(lines.stop + _MARGIN, len(base.lines)))
        diffs = [_bare_diff(base.text, it.text) for it in versions]
        edges = [range(at, at) for at in (near.start, near.stop)]
        if not any(
            _is_large(it) for hunks in diffs for edge in edges for it in hunks[slice(*around(hunks, edge))]
        ):
            return [near, *(follow(hunks, near) for hunks in diffs)]
    return [range(len(it.lines)) for it in (base, *versions)]


def _is_large(hunk: Hunk) -> bool:
    return max(map(len, hunk)) > 1


@lru_cache(32)  # each edit to a file asks about the same versions
def _bare_diff(old: bytes, new: bytes) -> list[Hunk]:
    """The hunks between two texts, whatever their white space."""
    return diff(*(list(map(without_whitespace, split_lines(text))) for text in (old, new)))


def _locate(old: list[bytes], new: list[bytes], lines: range) -> int | None:
    """Where some lines of `old` start in `new`, if they are unchanged. An empty range needs both its neighbours."""
    found = {-1: -1, **dict(matches(diff(old, new), len(old))), len(old): len(new)}
    if not lines:
        return found[lines.start - 1] + 1 if {lines.start - 1, lines.start} <= found.keys() else None
    shifts = {found[line] - line if line in found else None for line in lines}
    return found.get(lines.start) if len(shifts) == 1 else None


def _is_same_line(side: Document, own: int, version: Document, line: int) -> bool:
    """Whether two lines have the same tokens, in one entity or item of a list, and equally deep in it."""
    ours, theirs = side.indentation, version.indentation
    is_placed = not has_word(side.lines[own]) or (
        ours.depth(own) == theirs.depth(line)
        and (not side.language.data or ours.heading(own) == theirs.heading(line))
        and side.place_of(own) == version.place_of(line)  # last, as it parses the version
    )
    return is_placed and _key(side, own) == _key(version, line)


def _key(document: Document, line: int) -> bytes:
    """The line without its layout. Code never equals a comment."""
    return b"\0".join(token.text for token in tokens(document, line))


def _bare(document: Document, lines: range) -> list[bytes]:
    return list(map(without_whitespace, _part(document.lines, lines)))


def _part(lines: list[bytes], span: range) -> list[bytes]:
    return lines[span.start : span.stop]
