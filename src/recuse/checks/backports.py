"""Find an edit in the other side's history: a backport, a cherry-pick, or the same fix made twice."""

from collections.abc import Iterable
from functools import lru_cache

from recuse.checks.branch import Branch
from recuse.core.entries import Entry
from recuse.core.findings import Commit
from recuse.syntax.document import Document

_DEPTH = 200  # commits searched for one file


class Backports:
    """One side's history."""

    def __init__(self, branch: Branch) -> None:
        self._branch = branch
        self._text = lru_cache(2 * _DEPTH)(self._load)

    def holding(self, paths: Iterable[str | None], document: Document, lines: range) -> Commit | None:
        """The commit that wrote these lines of the document beside one of their neighbours, ignoring layout.

        With no lines it is the commit that made the neighbours meet. It must be a commit that made the
        change: an old one may merely start from text that upstream has since gone back to.
        """
        before = _first_filled(document, range(lines.start - 1, -1, -1))
        after = _first_filled(document, range(lines.stop, len(document.lines)))
        text = _squeezed(b"".join(document.lines[lines.start : lines.stop]))
        needles = [_joined(before, text), _joined(text, after)] if text else [_joined(before, after)]
        history = self._branch.history
        for touch in history.touches(*paths)[:_DEPTH]:
            new = self._text(touch.new)
            if any(needle in new and needle not in self._text(touch.old) for needle in needles):
                return history.describe(touch.commit)
        return None

    def holding_entry(self, paths: Iterable[str | None], entry: Entry | None) -> Commit | None:
        """The commit that gave the file exactly this content."""
        history = self._branch.history
        return next(
            (history.describe(t.commit) for t in history.touches(*paths) if entry and t.new == entry), None
        )

    def _load(self, entry: Entry | None) -> bytes:
        return _joined(b"", _squeezed(self._branch.library.text(entry) or b""), b"")


def _first_filled(document: Document, lines: range) -> bytes:
    """Empty at the top and the end of the file."""
    return next(filter(None, (_squeezed(document.lines[line]) for line in lines)), b"")


def _squeezed(text: bytes) -> bytes:
    return b"\n".join(text.translate(None, b" \t").split())


def _joined(*texts: bytes) -> bytes:
    return b"\n%b\n" % b"\n".join(texts)
