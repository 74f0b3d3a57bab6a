"""Find where a side put code that it took away, in the same file or another."""

from collections import Counter, defaultdict
from posixpath import basename, dirname, splitext
from typing import NamedTuple

from recuse.core.lazy import lazy
from recuse.merge.side_changes import SideChanges
from recuse.syntax.diff import Hunk, around, diff, matches, touching
from recuse.syntax.document import Document
from recuse.syntax.tokens import has_word, words

_REACH = 12  # lines on each side of an edit that must have moved with it
_TELLING = 8  # bytes that make a line worth following
_CANDIDATES = 4


class Move(NamedTuple):
    source: range  # lines of the base's file
    path: str  # the side's file that has them now
    target: range
    strength: int  # how many telling lines the two have in common


class Moves:
    """One side's moves."""

    def __init__(self, branch: SideChanges) -> None:
        self._branch = branch
        self._diffs: dict[tuple[str | None, str | None], list[Hunk]] = {}

    def around(self, base_path: str, lines: range) -> list[Move]:
        """The places to which the side moved the base's code around these lines, likeliest first."""
        branch = self._branch
        old = branch.documents.document(base_path, branch.base.get(base_path))
        if old is None:
            return []
        own_path = branch.path_of(base_path)
        hunks, reach = self._hunks(base_path, own_path), range(lines.start - _REACH, lines.stop + _REACH)
        removed = {
            line
            for hunk in hunks[slice(*around(hunks, reach))]
            for line in range(max(hunk.old.start, reach.start), min(hunk.old.stop, reach.stop))
        }
        telling = {text for line in removed if is_distinctive(text := old.lines[line].strip())}
        if not telling or not touching(range(min(removed), max(removed) + 1), lines):
            return []
        votes = Counter(path for text in sorted(telling) for path in self.written.get(text, ()))
        paths = [path for path, count in votes.most_common(_CANDIDATES) if 2 * count >= min(len(telling), 6)]
        window = range(min(removed), max(removed) + 1)
        moves = [
            move
            for path in dict.fromkeys([*paths, *filter(None, [own_path])])
            for move in self._moves_into(path, old, window, lines)
            if not self._is_look_alike(base_path, old, move)
        ]
        return sorted(moves, key=lambda move: (-move.strength, move.path, move.target.start))

    def _moves_into(self, path: str, old: Document, window: range, edit: range) -> list[Move]:
        branch = self._branch
        new = branch.documents.document(path, branch.tree.get(path))
        if new is None:
            return []
        wanted = [old.lines[line].strip() for line in window]
        at = {text: index for index, text in enumerate(wanted) if is_distinctive(text)}
        added = {line for hunk in self._hunks(branch.origin_of(path), path) for line in hunk.new}
        offsets = Counter(
            line - at[text] for line in sorted(added) if (text := new.lines[line].strip()) in at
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

    def _is_look_alike(self, base_path: str, old: Document, move: Move) -> bool:
        """Whether the target only resembles the source: the code was rewritten in place, or others had it too."""
        branch, own_path = self._branch, self._branch.path_of(base_path)
        new = branch.documents.document(move.path, branch.tree[move.path])
        left = branch.documents.document(base_path, branch.tree.get(own_path or "")) or Document(
            b"", old.language
        )
        assert new
        target = {new.lines[line].strip() for line in move.target}
        source = {line: text for line in move.source if is_distinctive(text := old.lines[line].strip())}
        common = {line: text for line, text in source.items() if text in target}
        texts = set(common.values())
        kept = (
            text for line, text in enumerate(left.lines) if own_path != move.path or line not in move.target
        )
        if 2 * len(texts) <= len(set(source.values())) and texts <= set(map(bytes.strip, kept)):
            return True  # a few stock lines, of which the old file still has others
        hunks = self._hunks(base_path, own_path)
        hunks = hunks[slice(*around(hunks, move.source))]
        stand_ins = [text for hunk in hunks for line in hunk.new if has_word(text := left.lines[line])]
        if old.root and not old.language.data and self._refers_to(move, new, old, left, stand_ins):
            return False
        places = {old.place_of(line) for line in common}
        has_left = not places <= left.places
        taken = sum(has_word(old.lines[line]) for hunk in hunks for line in hunk.old)
        if not has_left and (2 * len(stand_ins) > taken or (old.language.data and all(places))):
            return True
        return self._has_other_source(base_path, old, move, texts)

    def _refers_to(
        self, move: Move, new: Document, old: Document, left: Document, stand_ins: list[bytes]
    ) -> bool:
        """Whether the old file now calls the entity at the target, or has come to name its module or class."""
        places = {new.place_of(line) for line in move.target} - {()}
        called = words(
            place[-1].rpartition(".")[2].encode() for place in places - left.places | places - old.places
        )
        owners = words([splitext(basename(move.path))[0].encode(errors="replace")])
        owners |= words(place[0].encode() for place in places)
        defined = words(name.encode() for line in move.source for name in old.place_of(line))
        is_called = any(name + b"(" in text for name in called - defined for text in stand_ins)
        return is_called or not owners.isdisjoint(words([left.text]) - words([old.text]))

    def _has_other_source(self, base_path: str, old: Document, move: Move, texts: set[bytes]) -> bool:
        """Whether the base has these lines a second time: in the same file, or in one beside either end."""
        branch = self._branch
        if texts <= {text.strip() for line, text in enumerate(old.lines) if line not in move.source}:
            return True
        kinds = {(dirname(path), splitext(path)[1]) for path in (base_path, move.path)}
        others = (
            path for kind in sorted(kinds) for path in self._siblings.get(kind, ()) if path != base_path
        )
        contents = (branch.documents.text(branch.base[path]) or b"" for path in others)
        return any(all(text in content for text in texts) for content in contents)

    @lazy
    def _siblings(self) -> dict[tuple[str, str], list[str]]:
        """The base's paths, by folder and suffix."""
        paths = defaultdict(list)
        for path in self._branch.base:
            paths[dirname(path), splitext(path)[1]].append(path)
        return paths

    def _hunks(self, old_path: str | None, new_path: str | None) -> list[Hunk]:
        """The side's diff of one file, blind to indentation."""
        if (old_path, new_path) not in self._diffs:
            branch = self._branch
            entries = branch.base.get(old_path or ""), branch.tree.get(new_path or "")
            old, new = (branch.documents.stripped_lines(entry) for entry in entries)
            self._diffs[old_path, new_path] = diff(old, new)
        return self._diffs[old_path, new_path]

    @lazy
    def written(self) -> dict[bytes, list[str]]:
        """The files to which the side added each line."""
        paths = defaultdict(list)
        for rewrite in self._branch.rewrites:
            if rewrite.new_path:
                for text in rewrite.added:
                    paths[text].append(rewrite.new_path)
        return paths

    def has_written(self, text: bytes) -> bool:
        """Whether the side added this line to a file that did not have it."""
        return text.strip() in self.written


def is_distinctive(text: bytes) -> bool:
    return len(text) >= _TELLING and has_word(text)
