"""Find the line with which a side stopped using one piece of code, and began to use another."""

import re
from collections.abc import Set
from posixpath import basename, dirname, splitext
from typing import NamedTuple

from recuse.core.lazy import lazy
from recuse.merging.side_changes import LineChanges, SideChanges
from recuse.syntax.diff import diff
from recuse.syntax.document import QualifiedName
from recuse.syntax.tokens import words

Words = frozenset[bytes]

_EXTRA = 4  # other words that the line may gain, as arguments or directories
_KNOWN_BY_FOLDER = re.compile(r"(?:/(?:index|__init__|mod)\.\w+|\.go)$")


class CodeUnit(NamedTuple):
    """An entity, or with no place a whole file."""

    path: str
    place: QualifiedName = ()

    def __str__(self) -> str:
        return f"{'.'.join(self.place)} in {self.path}" if self.place else self.path

    @property
    def module(self) -> Words:
        """The words by which an import names the file."""
        name = basename(dirname(self.path)) if _KNOWN_BY_FOLDER.search(self.path) else ""
        return _words(name or splitext(basename(self.path))[0])


class UseChange(NamedTuple):
    path: str
    old: bytes
    new: bytes


class UseChanges:
    """Searches one side's diff for a line such as `import old_parser` that became `import new_parser`."""

    def __init__(self, changes: SideChanges) -> None:
        self._changes = changes

    @lazy
    def _folders(self) -> set[str]:
        return {dirname(each.new_path or "") for each in self._changes.edits}

    @lazy
    def _new_modules(self) -> set[Words]:
        return {CodeUnit(path).module for path in self._changes.changed - self._changes.base.keys()}

    @lazy
    def _lost(self) -> set[bytes]:
        """The words that a change took out and did not write again."""
        return set().union(*(it.removed_words - it.added_words for it in self._changes.edits))

    def may_leave(self, path: str) -> bool:
        """Whether the side may have stopped using the file: it edited its directory, or a mention of its module."""
        module = CodeUnit(path).module
        return dirname(path) in self._folders or module <= self._lost or module in self._new_modules

    def between(self, old: CodeUnit, new: CodeUnit) -> UseChange | None:
        """A line that used `old` and now uses `new`, going by the name of the entity, module or directory."""
        names = _words(" ".join(old.place)), _words(" ".join(new.place))
        folders = _words(dirname(old.path)), _words(dirname(new.path))
        loose = names[0] | old.module | folders[0]
        for was, now in (names, (old.module, new.module)):
            if was != now:
                return self._find(was - now, now - was, frozenset() if was - now else was, loose)
        return self._find(folders[0] - folders[1], folders[1] - folders[0], old.module, loose)

    def _find(self, lost: Words, gained: Words, kept: Words, loose: Words) -> UseChange | None:
        """A line that lost, gained and kept such words. Of its others, only the loose ones may be gone."""

        def may_switch(was: Set[bytes]) -> bool:
            return kept <= was and (not lost or not lost.isdisjoint(was))

        def is_switch(was: Words, now: Words) -> bool:
            has_left = not lost or bool(lost & (was - now))
            has_come = bool(gained & (now - was) if gained else lost)
            keeps_the_rest = kept | (was - loose) <= now
            return has_left and has_come and keeps_the_rest and len(now - was - gained) <= _EXTRA

        for change in self._changes.edits:
            if not may_switch(change.removed_words):
                continue
            for old in sorted(change.removed):
                if may_switch(was := _words(old)):
                    for new in sorted(change.added):
                        now = _words(new)
                        if is_switch(was, now) and (was & now or self._replaces(change, old, new)):
                            return UseChange(change.new_path or "", old, new)
        return None

    def _replaces(self, change: LineChanges, old: bytes, new: bytes) -> bool:
        """Whether the new line stands where the old one did."""
        changes = self._changes
        before = changes.documents.stripped_lines(changes.base.get(change.old_path or ""))
        after = changes.documents.stripped_lines(changes.tree.get(change.new_path or ""))
        return any(
            old in before[hunk.old.start : hunk.old.stop] and new in after[hunk.new.start : hunk.new.stop]
            for hunk in diff(before, after)
        )


def _words(text: str | bytes) -> Words:
    return frozenset(words([text.encode(errors="surrogateescape") if isinstance(text, str) else text]))
