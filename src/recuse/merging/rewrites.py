"""Whether a side provably made a substitution to its own code, and in which scope that holds.

A *rewrite* is a renamed variable, `server.x` to `state->x`, a method that became a field, or an argument that
calls gained. It is proved by counting: of the base's lines that had the old form and that the side kept, on how
many did it make this substitution, and on how many none?
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from recuse.core.config import StandingRewrite
from recuse.core.globs import matches
from recuse.core.inverted_index import InvertedIndex
from recuse.core.lazy import lazy
from recuse.core.rewrite import Rewrite
from recuse.core.sides import Side
from recuse.core.tree_entry import Entry
from recuse.merging.align import NAME, Alignment, Link, Substitution, line_key, substitutions
from recuse.merging.local_renames import local_renames
from recuse.merging.renames import Renames
from recuse.merging.side_changes import LineChanges, SideChanges
from recuse.merging.token_changes import split_tokens
from recuse.syntax.diff import Hunk, diff_stripped
from recuse.syntax.document import Document, QualifiedName
from recuse.syntax.language import Language
from recuse.syntax.languages import language_of
from recuse.syntax.tokens import COMMENT, MARKS, STRING, words

_HABIT = 3  # so many substitutions, and so many for each line without one, show a habit
_LINES = 60  # of one file that are counted
_FILES = 12  # of the tree
_HUNK = 300  # lines in a hunk, beyond which its lines are not paired
_VALUE = re.compile(rb"(?i)\d\w*|true|false|none|null|nil|not|and|or|[-+/%<>!]|[=!<>]==?|&&|\|\|")
_DECLARATION = (
    rb"(?!(?:return|await|new|go|defer|else|throw|raise|yield|assert)\b)"
    rb"[\w<>\[\]*&:, ]*\w[ *&]+(?:\([^)]*\) |\w+::)?%b[(<]"
)
_PLAIN = Language("plain tokens", "")


class Evidence(NamedTuple):
    made: int = 0
    left: int = 0  # lines that still have the old form

    @property
    def is_usual(self) -> bool:
        return self.made > max(self.left, 1)

    @property
    def is_habit(self) -> bool:
        return self.made >= _HABIT * max(self.left, 1)

    def proves(self, change: Substitution, rewrites: "Rewrites") -> bool:
        """One line is enough only where the side also changed the declaration of what it calls."""
        if self.is_habit or is_of_value(change):
            return self.is_habit
        return self.is_usual or (
            self.made == 1 and not self.left and rewrites.has_redeclared(key_word(change))
        )


def is_of_value(change: Substitution) -> bool:
    """Whether it changes a value or the logic, and no name. One such change proves nothing about another line."""
    names = [text for text in change.old if NAME.match(text) and not _is_value(text)]
    negates = not {b"!", b"not"}.isdisjoint(change.new)
    return negates or (not names and any(map(_is_value, change.old)))


def _is_value(text: bytes) -> bool:
    return text.startswith(STRING) or _VALUE.fullmatch(text.lstrip(MARKS)) is not None


def plain(change: Substitution) -> Substitution:
    """The same for code, comments and strings."""
    old, new = (tuple(filter(None, (text.strip(MARKS + b" \t") for text in it))) for it in change[:2])
    return Substitution(old, new, change.anchor.lstrip(MARKS))


class FileRewrites:
    """Those that one side made in one file. Only the hunks that a question is about are aligned."""

    def __init__(self, old: Document, new: Document) -> None:
        self._old, self._alignment = old, Alignment(old, new)
        self._aligned: set[int] = set()
        self._made = cache(self._lines_changed_by)
        self._left = cache(self._lines_left_by)
        self._renames = cache(lambda name: list(local_renames(old, new, [name])))

    def holds(self, change: Substitution, place: QualifiedName, in_tree: "Rewrites") -> bool:
        """Whether it holds in the entity, in one around that, or in the whole file."""
        scopes = (self.evidence(plain(change), place[:depth]) for depth in range(len(place), -1, -1))
        return any(each.proves(change, in_tree) for each in scopes) or self._is_local_rename(change, place)

    def _is_local_rename(self, change: Substitution, place: QualifiedName) -> bool:
        """Whether scopes prove that the side gave a variable of this entity that name."""
        old, new = plain(change)[:2]
        if not len(old) == len(new) == 1:
            return False
        return any(
            it.rewrite == (*old, *new) and place[: len(own := self._old.place_of(it.variable.line))] == own
            for it in self._renames(old[0])
        )

    def evidence(self, change: Substitution, place: QualifiedName = ()) -> Evidence:
        """Within one entity of the base."""

        def count(lines: list[int]) -> int:
            return sum(not place or self._old.place_of(line)[: len(place)] == place for line in lines)

        made = count(self._made(change))
        return Evidence(made, count(self._left(change)) if made else 0)

    def _lines_changed_by(self, change: Substitution) -> list[int]:
        wanted = words(change.new)
        hunks = (at for at in self._hunks_by_word.get(key_word(change), ()) if wanted <= self._new_words[at])
        lines = (line for at in hunks for line in self._hunks[at].old if self._has_old_form(line, change))
        return [line for line in islice(lines, _LINES) if change in (self._changes_of(line) or ())]

    def _lines_left_by(self, change: Substitution) -> list[int]:
        """A line on which the side made another substitution for the old form is not one of them."""
        old, word = self._old, re.escape(key_word(change))
        found = re.finditer(rb"%b(?<!\w%b)(?!\w)" % (word, word), old.text)
        lines = dict.fromkeys(old.line_at(match.start()) for match in found)
        return [
            line
            for line in islice(
                (n for n in lines if self._has_old_form(n, change) and not old.is_comment(n)), _LINES
            )
            if (changes := self._changes_of(line)) is not None
            and not any(
                (it.old, it.anchor) == (change.old, change.anchor) or not change.old for it in changes
            )
        ]

    def _has_old_form(self, line: int, change: Substitution) -> bool:
        if key_word(change) not in self._old.lines[line]:
            return False
        key = b"\0%b\0" % line_key(self._old, line).translate(None, MARKS)
        return all(
            b"\0%b\0" % b"\0".join(texts) in key for texts in (change.old, (change.anchor,)) if any(texts)
        )

    @lazy
    def _hunks_by_word(self) -> dict[bytes, list[int]]:
        hunks = defaultdict(list)
        for at, (old, new) in enumerate(self._hunks):
            for word in words(self._old.lines[old.start : old.stop]) if new else ():
                hunks[word].append(at)
        return hunks

    @lazy
    def _new_words(self) -> list[set[bytes]]:
        return [words(self._alignment.new.lines[new.start : new.stop]) for _, new in self._hunks]

    @lazy
    def _hunks(self) -> list[Hunk]:
        return diff_stripped(self._old.lines, self._alignment.new.lines)

    def _changes_of(self, line: int) -> list[Substitution] | None:
        """What the side did to a line of the base. None if it did not keep the line."""
        at = bisect_right(self._hunks, line, key=lambda hunk: hunk[0].start) - 1
        if at < 0 or line not in self._hunks[at][0]:
            return []
        if at not in self._aligned and max(map(len, self._hunks[at])) <= _HUNK:
            self._aligned.add(at)
            self._alignment.pair_similar([self._hunks[at]], by_entity=False)
        link = self._alignment.forward.get(line)
        return link and [part for change in link.changes for part in forms(plain(change))]


class Rewrites:
    """Those that one side made across files. With only one file's versions to go by, there are none."""

    def holds(self, change: Substitution) -> bool:
        return False

    def has_redeclared(self, name: bytes) -> bool:
        """Whether the side changed or removed the first line of a function of this name."""
        return False

    def standing(self, path: str) -> list[Rewrite]:
        """Those that the side's `recuse.toml` has for the other side's lines in this file."""
        return []


class WithRenames(Rewrites):
    """Other rewrites, and some renames that the caller has proved."""

    def __init__(self, others: Rewrites, renames: Iterable[Rewrite]) -> None:
        self._others = others
        self._renames = {
            (it.old, it.new) for old, new in renames for it in substitutions(*map(split_tokens, (old, new)))
        }

    def holds(self, change: Substitution) -> bool:
        return plain(change)[:2] in self._renames or self._others.holds(change)

    def has_redeclared(self, name: bytes) -> bool:
        return self._others.has_redeclared(name)

    def standing(self, path: str) -> list[Rewrite]:
        return self._others.standing(path)


NO_REWRITES: Mapping[Side, Rewrites] = dict.fromkeys(Side, Rewrites())


class TreeRewrites(Rewrites):
    """Learnt from the side's whole diff."""

    def __init__(self, side: SideChanges, renames: Renames, standing: Sequence[StandingRewrite] = ()) -> None:
        self._side, self._renames, self._standing = side, renames, standing
        self._in_file = lru_cache(20 * _FILES)(self._load)
        self._is_proved = cache(self._prove)

    def holds(self, change: Substitution) -> bool:
        return self._is_proved(change)

    def standing(self, path: str) -> list[Rewrite]:
        return [
            it.rewrite
            for it in self._standing
            if (matches(path, it.paths) if it.paths else language_of(path).program)
        ]

    def has_redeclared(self, name: bytes) -> bool:
        pattern = re.compile(_DECLARATION % re.escape(name))
        files = self.removed_in[name]
        return any(name in line and pattern.match(line) for file in files for line in file.removed)

    def _prove(self, change: Substitution) -> bool:
        is_word = len(change.old) == len(change.new) == 1 and not change.anchor
        old, new = plain(change)[:2]
        if is_word and old and new and self._renames.apply(old[0]) == new[0]:
            return True
        brought = words([*new, change.anchor])
        files = (it for it in self.removed_in[key_word(change)] if brought <= it.added_words)
        found = [self._evidence(it, plain(change)) for it in islice(files, _FILES)]
        total = Evidence(sum(each.made for each in found), sum(each.left for each in found))
        return total.is_habit if is_word else total.proves(change, self)

    @lazy
    def removed_in(self) -> InvertedIndex[LineChanges]:
        """The edited files in which each word is on a removed line."""
        return InvertedIndex((it, it.removed_words) for it in self._side.edits)

    def _evidence(self, changes: LineChanges, change: Substitution) -> Evidence:
        side = self._side
        entries = side.base.get(changes.old_path or ""), side.tree.get(changes.new_path or "")
        known = side.cache["rewrites"]
        return known.get((entries, change), Evidence, lambda: self._in_file(*entries).evidence(change))

    def _load(self, *entries: Entry | None) -> FileRewrites:
        return FileRewrites(*(Document(self._side.documents.text(entry) or b"", _PLAIN) for entry in entries))


def key_word(change: Substitution) -> bytes:
    """The word by which lines with the old form are found."""
    return max(_names([change.anchor]) or _names(change.old), key=len, default=b"")


def _names(texts: Iterable[bytes]) -> list[bytes]:
    return [text.lstrip(MARKS) for text in texts if NAME.match(text)]


def signature(link: Link) -> tuple[Substitution, ...]:
    """What tells one rewording from another."""
    return tuple(sorted({general(plain(change)) for change in link.changes}))


def forms(change: Substitution) -> set[Substitution]:
    """What a change is evidence of: itself, each rename in it, and the same wherever it stands."""
    return {change, *parts(change), general(change)}


def general(change: Substitution) -> Substitution:
    """The change without its anchor, if it has a name of its own to go by."""
    return change._replace(anchor=b"") if change.new and any(map(NAME.match, change.old)) else change


def parts(change: Substitution) -> list[Substitution]:
    """Renames that stand side by side, one by one. Empty for any other change."""
    if len(change.old) != len(change.new) or len(change.old) < 2:
        return []
    pairs = [(old, new) for old, new in zip(change.old, change.new, strict=True) if old != new]
    return (
        [Substitution((old,), (new,)) for old, new in pairs] if all(NAME.match(a) for a, _ in pairs) else []
    )


def is_in_comment(change: Substitution) -> bool:
    return all(text.startswith(COMMENT) for text in (*change.old, *change.new))


def is_in_string(change: Substitution) -> bool:
    """Whether it changes words inside a string, as the path of an import."""
    return all(text.startswith(STRING) for text in (*change.old, *change.new)) and any(
        map(NAME.match, change.old)
    )
