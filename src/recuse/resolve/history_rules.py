"""The rules that see more than one text: both histories, earlier syncs, and the other files."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from recuse.core.conflicts import Resolution
from recuse.core.findings import Commit, Home
from recuse.core.sides import Side, Versions
from recuse.core.tree_entry import Entry
from recuse.merging.inputs import MergeInputs
from recuse.resolve.apply_moves import LineEdit, edits_between, follow
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.resolve.new_homes import new_homes
from recuse.resolve.past_resolutions import PastResolutions, Precedent, place_key
from recuse.resolve.rules import Proposer
from recuse.syntax.diff import diff_stripped
from recuse.syntax.diff import follow as follow_span
from recuse.syntax.document import Document
from recuse.syntax.token_runs import differs_in_layout_only


def paths_of_file(inputs: MergeInputs, path: str) -> Versions[str | None]:
    """The names that a conflicted file has in the base and in each side."""
    ours, theirs = inputs.ours, inputs.theirs
    base = path if path in inputs.base else ours.origin_of(path) or theirs.origin_of(path)
    return Versions(base, ours.path_of(base), theirs.path_of(base)) if base else Versions(None, path, path)


class HistoryRules:
    """The rules for one conflicted file."""

    def __init__(self, inputs: MergeInputs, past: PastResolutions, path: str) -> None:
        self._inputs = inputs
        self._past = past
        self._path = path
        self.paths = paths_of_file(inputs, path)
        self.entries = inputs.entries(self.paths)
        self._diff = lru_cache(3)(lambda old, new: diff_stripped(old.lines, new.lines))

    @property
    def proposers(self) -> dict[str, Proposer]:
        return {"superseded": self.superseded, "moved": self.moved, "memory": self.remembered}

    def superseded(self, region: ConflictRegion) -> Iterator[Resolution]:
        """The other side made this same edit, and then moved on."""
        documents, spans = self._as_committed(region)
        held = {side: commit for side in Side if (commit := self._held(side, documents, spans))}
        if len(held) == 1:
            ((side, commit),) = held.items()
            yield _superseded(side, commit, text=region.texts[side.other])

    def _as_committed(self, region: ConflictRegion) -> tuple[Versions[Document], Versions[range]]:
        """Each version of the file, and the region in it. The region's own texts have git's merge around it."""
        pairs = [
            (it, self._document(entry) or it)
            for it, entry in zip(region.documents, self.entries, strict=True)
        ]
        spans = (follow_span(self._diff(*pair), span) for pair, span in zip(pairs, region.spans, strict=True))
        return Versions(*(committed for _, committed in pairs)), Versions(*spans)

    def moved(self, region: ConflictRegion) -> Iterator[Resolution]:
        """The other side took the lines away, and this side's edit can follow them."""
        for side, path, base, edits in self._edits_to_taken_lines(region):
            if followed := follow(self._inputs, side, path, base, edits):
                yield replace(followed, text=region.texts[side.other])

    def homes(self, region: ConflictRegion, answer: Resolution | None) -> tuple[Home, ...]:
        """Where one side put the lines that the other edited, if that is known and the answer does not settle."""
        is_sure = (
            answer and answer.reliable and answer.rule != "contained"
        )  # whose deletion a check may refuse
        taken = () if is_sure else self._edits_to_taken_lines(region)
        found = (
            new_homes(self._inputs, side, path, base, [lines for lines, _ in edits], region.lines[side.other])
            for side, path, base, edits in taken
        )
        return next(filter(None, found), ())

    def homes_of_file(self) -> tuple[Home, ...]:
        """Where the side that deleted the file put the code that the other edited."""
        base = self._document(self.entries.base)
        for side in Side:
            own = None if self.entries[side.other] else self._document(self.entries[side])
            if base and own and self.paths.base:
                edits = [lines for lines, _ in edits_between(base.lines, own.lines)]
                return new_homes(self._inputs, side, self.paths.base, base, edits, [])
        return ()

    def _edits_to_taken_lines(
        self, region: ConflictRegion
    ) -> Iterator[tuple[Side, str, Document, list[LineEdit]]]:
        """A side, the base's path and text, and the side's edits to lines that the other took away."""
        kept = {side: set(map(bytes.strip, region.lines[side])) for side in Side}
        gone = {side: sum(line.strip() not in kept[side] for line in region.lines.base) for side in Side}
        for side in Side:
            took_more = gone[side.other] > max(gone[side], 1)
            took_all = gone[side.other] and not region.texts[side.other].strip()
            base = self._document(self.entries.base) if took_more or took_all else None
            if base and self.paths.base and base.text.count(region.texts.base) == 1:
                first = base.line_at(base.text.find(region.texts.base))
                yield side, self.paths.base, base, edits_between(region.lines.base, region.lines[side], first)

    def remembered(self, region: ConflictRegion) -> Iterator[Resolution]:
        """People took the same side when this place last conflicted."""
        place = place_key(region.documents.base.lines, region.spans.base)
        if region.lines.base and (usual := _usual_side(self._past.of_lines(self._path, place), "here")):
            yield Resolution("memory", usual[1], region.texts[usual[0]])

    def whole_file(self, ways: dict[Side, dict[str, Entry | None]], kinds: set[str]) -> Resolution | None:
        """The answer for a conflict with no regions. `ways` says what taking each side does."""
        if kinds == {"directory rename suggested"}:
            return self._following_directory(ways)
        if not kinds <= {"modify/delete", "contents", "binary"}:
            return None
        for side in Side:
            if self.entries[side] and (commit := self._held_whole(side)):
                return _superseded(side, commit, entries=ways[side.other])
        for side in Side:
            if self.entries[side.other] is None:
                return replace(self._deleted_against(side), entries=ways[side.other])
        usual = _usual_side(self._past.of_file(self._path), "of this file")
        return Resolution("memory", usual[1], entries=ways[usual[0]]) if usual else None

    def _following_directory(self, ways: dict[Side, dict[str, Entry | None]]) -> Resolution:
        mover = Side.THEIRS if ways[Side.THEIRS].get(self._path) else Side.OURS
        reason = f"{mover.whose.capitalize()} side moved the directory, and this file follows it."
        old = next(path for path, entry in ways[mover.other].items() if entry)
        left = set(old.split("/")[:-1]) - set(self._path.split("/"))  # a package may be named after these
        text = self._inputs.documents.text(ways[mover][self._path]) or b""
        is_named = any(os.fsencode(folder) in text for folder in left)
        return Resolution("moved", reason, entries=ways[mover], reliable=not is_named)

    def _deleted_against(self, side: Side) -> Resolution:
        """The answer where the side edited a file that the other deleted."""
        base, own = self._document(self.entries.base), self._document(self.entries[side])
        modes = {entry.mode for entry in self.entries if entry}
        if base and own and self.paths.base and len(modes) == 1:
            if differs_in_layout_only(base, own):
                return Resolution(
                    "layout", f"{side.whose.capitalize()} side changed only the layout.", reliable=True
                )
            documents = Versions(base, own, own)
            everywhere = documents.map(lambda document: range(len(document.lines)))
            if commit := self._held(side, documents, everywhere):
                return _superseded(side, commit)
            edits = edits_between(base.lines, own.lines)
            if followed := follow(self._inputs, side, self.paths.base, base, edits):
                return followed
        reason = (
            f"The file stays deleted, as {side.other.whose} side has it. This drops {side.whose} edits to it."
        )
        return Resolution("deleted", reason)

    def _held(self, side: Side, documents: Versions[Document], spans: Versions[range]) -> Commit | None:
        """A commit of the other side, if its history holds every edit that this side made in these lines."""
        if whole := self._held_whole(side):
            return whole
        base, own, old, new = documents.base, documents[side], spans.base, spans[side]
        commit = None
        for hunk in diff_stripped(base.lines[old.start : old.stop], own.lines[new.start : new.stop]):
            edit = hunk.shifted(old.start, new.start)
            if not edit.is_blank(base.lines, own.lines):
                commit = self._inputs.backports[side.other].holding(self._names(side.other), base, own, edit)
                if commit is None:
                    return None
        return commit

    def _held_whole(self, side: Side) -> Commit | None:
        return self._inputs.backports[side.other].holding_entry(self._names(side.other), self.entries[side])

    def _names(self, side: Side) -> tuple[str | None, ...]:
        return self.paths[side], self.paths.base

    def _document(self, entry: Entry | None) -> Document | None:
        return self._inputs.documents.document(self._path, entry)


def _superseded(
    side: Side, commit: Commit, text: bytes = b"", entries: dict[str, Entry | None] | None = None
) -> Resolution:
    reason = f"{side.other.whose.capitalize()} side made {side.whose} edit too, in {commit}, and went on from there."
    return Resolution("superseded", reason, text, entries or {}, reliable=True)


def _usual_side(precedents: Iterator[Precedent], what: str) -> tuple[Side, str] | None:
    """The side that was taken the last time, unless the time before was different."""
    last = list(islice(precedents, 2))
    side = last[0].side if last else None
    if side is None or last[-1].side is not side:
        return None
    merges = " and ".join(each.commit.oid[:7] for each in last)
    return (
        side,
        f"{side.whose.capitalize()} version {what} was taken in {merges}. This drops {side.other.whose} edit.",
    )
