"""Find an edit in the other side's history: a backport, a cherry-pick, or the same fix made twice."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from recuse.checks.branch import Branch
from recuse.core.entries import Entry
from recuse.core.findings import Commit
from recuse.syntax.diff import Hunk
from recuse.syntax.document import Document
from recuse.syntax.tokens import is_wordy

_SPACES = b" \t"
_EDGE = b""  # stands for the top and the end of a file


class Backports:
    """One side's history."""

    def __init__(self, branch: Branch) -> None:
        self._branch = branch
        self._text = lru_cache(16)(self._load)

    def holding(
        self, paths: Sequence[str | None], base: Document, side: Document, edit: Hunk
    ) -> Commit | None:
        """The commit that made the other side's edit too, beside the same lines and whatever the layout.

        It must be a commit that made the change: an old one may merely start from text that upstream has
        since gone back to.
        """
        before = _context(side, range(edit.new.start - 1, -1, -1))[::-1]
        after = _context(side, range(edit.new.stop, len(side.lines)))
        added, removed = _filled(side, edit.new), _filled(base, edit.old)
        needles = [_joined(before + added), _joined(added + after)] if added else [_joined(before + after)]
        history = self._branch.history
        lines = (
            side.lines[edit.new.start : edit.new.stop]
            if added
            else base.lines[edit.old.start : edit.old.stop]
        )
        for touch in self._branch.changing(history.touches(*paths), lines):
            if touch.old is None and base.text:  # a rename, which seems to write every line
                continue
            new = self._text(touch.new)
            old = self._text(touch.old)
            held = [needle for needle in needles if needle in new and needle not in old]
            if not held or (held[0] != needles[0] and _line_above(new, held[0]) not in old):
                continue
            if added or old.count(_joined(removed)) > new.count(_joined(removed)):
                return history.describe(touch.commit)
        return None

    def holding_entry(self, paths: Iterable[str | None], entry: Entry | None) -> Commit | None:
        """The commit that gave the file exactly this content."""
        history = self._branch.history
        return next(
            (history.describe(t.commit) for t in history.touches(*paths) if entry and t.new == entry), None
        )

    def _load(self, entry: Entry | None) -> bytes:
        text = self._branch.library.text(entry) or b""
        return _joined([_EDGE, *text.translate(None, _SPACES).split(), _EDGE])


def _line_above(text: bytes, needle: bytes) -> bytes:
    """A commit that also wrote this line may have put the edit under a condition."""
    return _joined([text[: text.find(needle)].rpartition(b"\n")[2]])


def _filled(document: Document, lines: Iterable[int]) -> list[bytes]:
    return [text for line in lines if (text := document.lines[line].translate(None, _SPACES).strip())]


def _context(document: Document, lines: range) -> list[bytes]:
    """The lines up to the first that is more than punctuation."""
    found = []
    for line in lines:
        found += _filled(document, [line])
        if is_wordy(document.lines[line]):
            return found
    return [*found, _EDGE]


def _joined(lines: list[bytes]) -> bytes:
    return b"\n%b\n" % b"\n".join(lines)
