"""Where a side moved or copied code to, in the same file or another."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from posixpath import basename, dirname, splitext
from typing import NamedTuple

from recuse.core.inverted_index import InvertedIndex
from recuse.core.lazy import lazy
from recuse.core.tree_entry import Entry
from recuse.merging.rewording import Replacement
from recuse.merging.side_changes import SideChanges
from recuse.merging.use_changes import UseChanges
from recuse.syntax.diff import Hunk, around, diff, matches, overlapping, touching
from recuse.syntax.document import Document
from recuse.syntax.tokens import has_word, words

_REACH = 12  # lines on each side of an edit that must have moved with it
_DISTINCTIVE = 8  # bytes that make a line worth following
_CANDIDATES = 4
_REWRITTEN = 200  # lines of a hunk that are read, to tell whether it rewrites code in place
_BOILERPLATE = 4  # a line that was added to more files shows no copy
COPY_LINES = 3  # distinctive lines that make a copy


class Move(NamedTuple):
    source: range  # lines of the base's file
    path: str  # the side's file that has them now
    target: range
    strength: int  # how many distinctive lines the two have in common
    rewording: tuple[Replacement, ...] = ()  # what was replaced throughout


class Moves:
    """One side's index of moves and copies. Every answer starts from `written`."""

    def __init__(self, changes: SideChanges) -> None:
        self._changes = changes
        self.uses = UseChanges(changes)
        self._diffs: dict[tuple[str | None, str | None], list[Hunk]] = {}
        self.added = lru_cache(2 * _CANDIDATES)(self._read_added)
        self._distinctive_lines = cache(self._read_distinctive_lines)

    def around(self, base_path: str, lines: range) -> list[Move]:
        """The places to which the side moved the base's code around these lines, likeliest first."""
        changes = self._changes
        old = changes.documents.document(base_path, changes.base.get(base_path))
        if old is None:
            return []
        own_path, removed = changes.path_of(base_path), self.removed_near(base_path, lines)
        distinctive = {text for line in removed if is_distinctive(text := old.lines[line].strip())}
        if not distinctive or not touching(range(min(removed), max(removed) + 1), lines):
            return self._passed_over(base_path, old, lines)
        votes = Counter(path for text in sorted(distinctive) for path in self.written[text])
        paths = [
            path for path, count in votes.most_common(_CANDIDATES) if 2 * count >= min(len(distinctive), 6)
        ]
        window = range(min(removed), max(removed) + 1)
        moves = [
            move
            for path in dict.fromkeys([*paths, *filter(None, [own_path])])
            for move in self._moves_into(path, old, window, lines)
            if not self.is_look_alike(base_path, old, move)
        ]
        moves.sort(key=lambda move: (-move.strength, move.path, move.target.start))
        return moves or self._passed_over(base_path, old, lines)

    def _passed_over(self, base_path: str, old: Document, lines: range) -> list[Move]:
        """The lines' new place in their own file, if this diff keeps them and has other code move past them.

        Which of two blocks that changed places is the one that moved is a matter of view, and git's may differ.
        """
        path = self._changes.path_of(base_path)
        hunks = self._hunks(base_path, path) if path else []
        above = [it for it in hunks if it.old.stop <= lines.start]
        below = [it for it in hunks[len(above) :] if lines.stop <= it.old.start]
        if not (path and above and below) or len(above) + len(below) < len(hunks):
            return []
        start, stop = (
            max(above[-1].old.stop, lines.start - _REACH),
            min(below[0].old.start, lines.stop + _REACH),
        )
        written, shift = self.added(path)[1], above[-1].new.stop - above[-1].old.stop
        has_crossed = any(
            is_distinctive(text := old.lines[line].strip())
            and old.copies[text] == 1
            and any((at < start + shift) != (line < start) for at in written.get(text, ()))
            for hunk in hunks
            for line in hunk.old
        )
        strength = sum(is_distinctive(line.strip()) for line in old.lines[start:stop])
        is_inside = start < lines.start and lines.stop < stop and strength >= COPY_LINES
        move = Move(range(start, stop), path, range(start + shift, stop + shift), strength)
        return [move] if is_inside and has_crossed else []

    def removed_near(self, base_path: str, lines: range) -> list[int]:
        """The lines of the base, among and around these, that the side took away."""
        reach = range(lines.start - _REACH, lines.stop + _REACH)
        return [
            line
            for hunk in self._hunks_at(base_path, reach)
            for line in range(max(hunk.old.start, reach.start), min(hunk.old.stop, reach.stop))
        ]

    def _moves_into(self, path: str, old: Document, window: range, edit: range) -> list[Move]:
        changes = self._changes
        new = changes.documents.document(path, changes.tree.get(path))
        if new is None:
            return []
        wanted = [old.lines[line].strip() for line in window]
        at = {text: index for index, text in enumerate(wanted) if is_distinctive(text)}
        added, lines_of = self.added(path)
        offsets = Counter(
            line - at[text] for line, text in sorted((n, it) for it in at for n in lines_of.get(it, ()))
        )
        moves: list[Move] = []
        for offset, _ in offsets.most_common(_CANDIDATES):
            near = range(
                max(offset - _REACH // 2, 0), min(offset + len(window) + _REACH // 2, len(new.lines))
            )
            hunks = diff(wanted, [new.lines[line].strip() for line in near])
            pairs = [(window[a], near[b]) for a, b in matches(hunks, len(wanted)) if wanted[a]]
            strong = [a for a, b in pairs if b in added and is_distinctive(wanted[a - window.start])]
            if not strong or (len(strong) < 3 and 2 * len(strong) <= len(at)):
                continue
            source, target = range(pairs[0][0], pairs[-1][0] + 1), range(pairs[0][1], pairs[-1][1] + 1)
            if touching(source, edit) and not any(touching(move.target, target) for move in moves):
                moves.append(Move(source, path, target, len(strong)))
        return moves

    def _read_added(self, path: str) -> tuple[set[int], dict[bytes, list[int]]]:
        """The lines that the side wrote in a file, and their numbers by their text."""
        changes, lines_of = self._changes, defaultdict(list)
        added = {line for hunk in self._hunks(changes.origin_of(path), path) for line in hunk.new}
        for line, text in enumerate(changes.documents.stripped_lines(changes.tree.get(path))):
            if line in added:
                lines_of[text].append(line)
        return added, lines_of

    def is_look_alike(self, base_path: str, old: Document, move: Move) -> bool:
        """Whether the target only resembles the source: the code was rewritten in place, or others had it too."""
        own_path, (new, left) = self._changes.path_of(base_path), self._ends(base_path, old, move)
        target = {new.lines[line].strip() for line in move.target}
        source = {line: text for line in move.source if is_distinctive(text := old.lines[line].strip())}
        common = {line: text for line, text in source.items() if text in target}
        texts = set(common.values())
        carried = move.target if own_path == move.path else range(0)
        if 2 * len(texts) <= len(set(source.values())) and has_outside(left, carried, texts):
            return True  # a few stock lines, of which the old file still has others
        if self.is_called(base_path, old, move):
            return False
        hunks = self._hunks_at(base_path, move.source)
        replacements = _worded(left, hunks)
        places = {old.place_of(line) for line in common}
        has_left = not places <= left.places
        taken = sum(has_word(old.lines[line]) for hunk in hunks for line in hunk.old[:_REWRITTEN])
        if not has_left and (2 * len(replacements) > taken or (old.language.data and all(places))):
            return True
        return self._has_other_source(base_path, old, move, texts)

    def _ends(self, base_path: str, old: Document, move: Move) -> tuple[Document, Document]:
        """The side's file that has the target, and what it left of the old one."""
        changes = self._changes
        new = changes.documents.document(move.path, changes.tree[move.path])
        left = changes.documents.document(base_path, changes.tree.get(changes.path_of(base_path) or ""))
        assert new
        return new, left or Document(b"", old.language)

    def is_in_place(self, base_path: str, move: Move) -> bool:
        """Whether the target is among the lines that took the source's place."""
        hunks = (
            self._hunks_at(base_path, move.source) if move.path == self._changes.path_of(base_path) else []
        )
        return any(overlapping(hunk.new, move.target) for hunk in hunks)

    def is_called(self, base_path: str, old: Document, move: Move) -> bool:
        """Whether the old file now calls the entity at the target, or has come to name its module or class."""
        if not old.root or old.language.data:
            return False
        new, left = self._ends(base_path, old, move)
        replacements = _worded(left, self._hunks_at(base_path, move.source))
        places = {new.place_of(line) for line in move.target} - {()}
        called = words(
            place[-1].rpartition(".")[2].encode() for place in places - left.places | places - old.places
        )
        owners = words([splitext(basename(move.path))[0].encode(errors="replace")])
        owners |= words(place[0].encode() for place in places)
        defined = words(name.encode() for line in move.source for name in old.place_of(line))
        is_called = any(name + b"(" in text for name in called - defined for text in replacements)
        return is_called or not owners.isdisjoint(_new_words(old, left))

    def _has_other_source(self, base_path: str, old: Document, move: Move, texts: set[bytes]) -> bool:
        """Whether the base has these lines a second time: in the same file, or in one beside either end."""
        if has_outside(old, move.source, texts):
            return True
        kinds = {(dirname(path), splitext(path)[1]) for path in (base_path, move.path)}
        others = (
            path for kind in sorted(kinds) for path in self._siblings.get(kind, ()) if path != base_path
        )
        return any(texts <= self._distinctive_lines(path) for path in others)

    def _read_distinctive_lines(self, base_path: str) -> set[bytes]:
        """Those that the side wrote somewhere. No other can have moved."""
        text = self._changes.documents.text(self._changes.base[base_path]) or b""
        return self.written.keys.intersection(map(bytes.strip, text.split(b"\n")))

    @lazy
    def _siblings(self) -> dict[tuple[str, str], list[str]]:
        """The base's paths, by folder and suffix."""
        paths = defaultdict(list)
        for path in self._changes.base:
            paths[dirname(path), splitext(path)[1]].append(path)
        return paths

    def _hunks_at(self, base_path: str, lines: range) -> list[Hunk]:
        hunks = self._hunks(base_path, self._changes.path_of(base_path))
        return hunks[slice(*around(hunks, lines))]

    def _hunks(self, old_path: str | None, new_path: str | None) -> list[Hunk]:
        """The side's diff of one file, blind to indentation."""
        if (old_path, new_path) not in self._diffs:
            changes = self._changes
            entries = changes.base.get(old_path or ""), changes.tree.get(new_path or "")
            old, new = (changes.documents.stripped_lines(entry) for entry in entries)
            self._diffs[old_path, new_path] = diff(old, new)
        return self._diffs[old_path, new_path]

    @lazy
    def written(self) -> InvertedIndex[str]:
        """The files to which the side added each line."""
        return InvertedIndex((it.new_path, it.added) for it in self._changes.line_changes if it.new_path)

    def files_with(self, lines: Iterable[bytes]) -> dict[str, set[bytes]]:
        """The files to which the side added any of these stripped lines, each with its share of them."""
        found = defaultdict(set)
        for line in lines:
            for path in self.written[line]:
                found[path].add(line)
        return dict(sorted(found.items()))

    def copies(self, path: str, old: Entry | None, new: Entry | None) -> dict[str, set[bytes]]:
        """The lines that a file had once, and that the side kept and wrote again, by the file that has the copy."""
        before, after = map(self._changes.documents.line_counts, (old, new))
        again = self.written.keys.intersection(after).union(
            line for line, count in after.items() if count > 1
        )
        found = defaultdict(set)
        for line in (it for it in again if before[it] == 1 and is_distinctive(it)):
            paths = [*self.written[line], *[path] * (after[line] > 1)]
            for target in paths if len(paths) <= _BOILERPLATE else ():
                found[target].add(line)
        return {target: lines for target, lines in sorted(found.items()) if len(lines) >= COPY_LINES}

    def has_written(self, text: bytes) -> bool:
        """Whether the side added this line to a file that did not have it."""
        return text.strip() in self.written


def is_distinctive(text: bytes) -> bool:
    return len(text) >= _DISTINCTIVE and has_word(text)


def _worded(document: Document, hunks: list[Hunk]) -> list[bytes]:
    """The new lines of the hunks that are more than punctuation."""
    lines = (document.lines[line] for hunk in hunks for line in hunk.new[:_REWRITTEN])
    return list(filter(has_word, lines))


def has_outside(document: Document, lines: range, texts: set[bytes]) -> bool:
    """Whether the document has each of the texts on some other line than these."""
    inside = Counter(document.lines[line].strip() for line in lines)
    return all(document.copies[text] > inside[text] for text in texts)


@lru_cache(2)
def _new_words(old: Document, new: Document) -> set[bytes]:
    return words([new.text]) - words([old.text])
