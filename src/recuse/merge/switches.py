"""Find the line with which a side stopped using one piece of code, and began to use another."""

import re
from posixpath import basename, dirname, splitext
from typing import NamedTuple

from recuse.core.lazy import lazy
from recuse.merge.side_changes import LineChanges, SideChanges
from recuse.syntax.diff import diff
from recuse.syntax.document import QualifiedName
from recuse.syntax.tokens import words

Words = frozenset[bytes]

_EXTRA = 4  # other words that the line may gain, as arguments or directories
_KNOWN_BY_FOLDER = re.compile(r"(?:/(?:index|__init__|mod)\.\w+|\.go)$")


class Address(NamedTuple):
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


class Switch(NamedTuple):
    path: str
    old: bytes
    new: bytes


class Switches:
    """One side's."""

    def __init__(self, branch: SideChanges) -> None:
        self._branch = branch

    @lazy
    def _rewrites(self) -> list[LineChanges]:
        return [each for each in self._branch.rewrites if each.removed and each.added]

    @lazy
    def _folders(self) -> set[str]:
        return {dirname(each.new_path or "") for each in self._rewrites}

    @lazy
    def _new_modules(self) -> set[Words]:
        return {Address(path).module for path in self._branch.changed - self._branch.base.keys()}

    @lazy
    def _removed(self) -> list[Words]:
        """The words in the lines that each rewrite took out."""
        return [_words(b" ".join(rewrite.removed)) for rewrite in self._rewrites]

    @lazy
    def _lost(self) -> set[bytes]:
        """The words that a rewrite took out and did not write again."""
        pairs = zip(self._removed, self._rewrites, strict=True)
        return {word for removed, rewrite in pairs for word in removed - _words(b" ".join(rewrite.added))}

    def may_leave(self, path: str) -> bool:
        """Code is used from its own directory with no import, and from any other by its module's name."""
        module = Address(path).module
        return dirname(path) in self._folders or module <= self._lost or module in self._new_modules

    def between(self, old: Address, new: Address) -> Switch | None:
        """By the entity's name. Where that is the same, by the module's, and else by the directory."""
        names = _words(" ".join(old.place)), _words(" ".join(new.place))
        folders = _words(dirname(old.path)), _words(dirname(new.path))
        loose = names[0] | old.module | folders[0]
        for was, now in (names, (old.module, new.module)):
            if was != now:
                return self._find(was - now, now - was, frozenset() if was - now else was, loose)
        return self._find(folders[0] - folders[1], folders[1] - folders[0], old.module, loose)

    def _find(self, lost: Words, gained: Words, kept: Words, loose: Words) -> Switch | None:
        """A line that lost, gained and kept such words. Of its others, only the loose ones may be gone."""

        def may_switch(was: Words) -> bool:
            return kept <= was and (not lost or not lost.isdisjoint(was))

        def is_switch(was: Words, now: Words) -> bool:
            has_left = not lost or bool(lost & (was - now))
            has_come = bool(gained & (now - was) if gained else lost)
            keeps_the_rest = kept | (was - loose) <= now
            return has_left and has_come and keeps_the_rest and len(now - was - gained) <= _EXTRA

        for rewrite, removed in zip(self._rewrites, self._removed, strict=True):
            if not may_switch(removed):
                continue
            for old in sorted(rewrite.removed):
                if may_switch(was := _words(old)):
                    for new in sorted(rewrite.added):
                        now = _words(new)
                        if is_switch(was, now) and (was & now or self._replaces(rewrite, old, new)):
                            return Switch(rewrite.new_path or "", old, new)
        return None

    def _replaces(self, rewrite: LineChanges, old: bytes, new: bytes) -> bool:
        """Lines with no word in common are one line's two versions only if they stand in one place."""
        branch = self._branch
        before = branch.documents.stripped_lines(branch.base.get(rewrite.old_path or ""))
        after = branch.documents.stripped_lines(branch.tree.get(rewrite.new_path or ""))
        return any(
            old in before[hunk.old.start : hunk.old.stop] and new in after[hunk.new.start : hunk.new.stop]
            for hunk in diff(before, after)
        )


def _words(text: str | bytes) -> Words:
    return frozenset(words([text.encode(errors="surrogateescape") if isinstance(text, str) else text]))
