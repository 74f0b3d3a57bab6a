"""Turn git's merge into a tree with the user's kind of markers, and a list of conflicts."""

import logging
import re
from collections import defaultdict
from dataclasses import dataclass, replace

from recuse.core import parallel
from recuse.core.conflicts import Conflict
from recuse.core.entries import Entry
from recuse.core.findings import Commit, Finding, Severity, fingerprint, quote
from recuse.core.sides import Side, Versions
from recuse.git.merging import ConflictMessage, GitMerge, Stages
from recuse.git.trees import Tree
from recuse.ledger.texts import respellings
from recuse.merge.inputs import MergeInputs
from recuse.resolve import conflict_diff
from recuse.resolve.choose import choose
from recuse.resolve.conflicted_text import ConflictedText, ConflictRegion
from recuse.resolve.file_conflicts import joined
from recuse.resolve.history_rules import HistoryRules
from recuse.resolve.past_resolutions import PastResolutions
from recuse.resolve.rules import RULES
from recuse.syntax import markers
from recuse.syntax.document import split_lines
from recuse.syntax.markers import Style

LOG = logging.getLogger("recuse")

_REGIONS = 5000  # in one file; the work on them grows faster than their number
_ABOUT_CONTENT = ("contents", "binary")
_WHOLE_FILE_RISK = 60  # as much as a region of so many lines


@dataclass
class Draft:
    """Every conflict is open in the tree. Its `suggestion` says whether a rule can settle it."""

    tree: Tree
    conflicts: list[Conflict]
    stages: dict[str, Stages]  # what git would put in the index


def draft(inputs: MergeInputs, merge: GitMerge, style: Style) -> Draft:
    return _Drafter(inputs, merge, style).draft()


class _Drafter:
    def __init__(self, inputs: MergeInputs, merge: GitMerge, style: Style) -> None:
        self.inputs = inputs
        self.merge = merge
        self.style = style
        self.memory = PastResolutions(inputs)
        self.tree = inputs.ours.tree.relative(merge.tree)
        self.complaints: dict[str, list[ConflictMessage]] = defaultdict(list)
        for message in merge.complaints:
            for path in [path for path in message.paths if path in merge.stages] or message.paths[:1]:
                self.complaints[path].append(message)

    def draft(self) -> Draft:
        changes: dict[str, Entry | None] = {}
        conflicts = []
        paths = sorted({*self.merge.stages, *self.complaints})
        if is_heavy := self.inputs.documents.are_heavy([self.tree.get(path) for path in paths]):
            self.inputs.documents.prepare(paths)
        jobs = sorted(paths, key=lambda path: self.inputs.documents.size(self.tree.get(path)), reverse=True)
        results = parallel.each("Resolving conflicts", self._file, jobs, is_heavy, self.inputs.memo)
        answers = dict(zip(jobs, results, strict=True))
        for path in paths:
            shown, found = answers[path]
            entry = self.tree.get(path) if shown is None else self.tree.entry_for(path, shown)
            changes |= {path: None, self._renamed(path): entry}
            conflicts += found
        stages = {self._renamed(path): stages for path, stages in self.merge.stages.items()}
        return Draft(self.tree.changed(changes), joined(conflicts), stages)

    def _file(self, path: str) -> tuple[bytes | None, list[Conflict]]:
        """The file's text with markers, if it has regions, and its conflicts."""
        stages = self.merge.stages.get(path, Versions(None, None, None))
        complaints, entry = self.complaints[path], self.tree.get(path)
        text = self.inputs.documents.text(entry) if stages.ours and stages.theirs else None
        sources = stages.map(lambda stage: self.inputs.documents.text(stage) or b"")
        excess = self.inputs.documents.excess(path, *stages, entry) or self._too_many(text or b"")
        parts, size = markers.parse(text if text and not excess else b"", self.merge.labels, sources)
        history = HistoryRules(self.inputs, self.memory, path)
        shown: bytes | None = None
        conflicts: list[Conflict] = []
        if len(parts) > 1:
            shown, conflicts = self._regions(ConflictedText(self._renamed(path), parts), history, size)
            complaints = [message for message in complaints if message.kind not in _ABOUT_CONTENT]
        if complaints or len(parts) == 1:
            conflict = self._whole_file(path, stages, complaints, excess)
            if conflict.entries and not conflicts:
                kinds = {message.kind for message in complaints}
                conflict = replace(conflict, suggestion=history.whole_file(conflict.entries, kinds))
            conflicts.append(conflict)
        return shown, conflicts

    def _too_many(self, text: bytes) -> str:
        count = markers.count(text, self.merge.labels[0])
        return f"it has more than {_REGIONS:,} conflicts" if count > _REGIONS else ""

    def _regions(
        self, text: ConflictedText, history: HistoryRules, size: int
    ) -> tuple[bytes, list[Conflict]]:
        """Equal regions of one file are one conflict."""
        rules = (history.superseded, history.moved, history.remembered, *RULES)
        try:
            answers = choose(text, rules, respellings(self.inputs))
            hints = list(map(history.whereabouts, text.regions, answers))
        except Exception as error:  # an open conflict is always a safe answer
            LOG.warning("The rules failed on %r, so its conflicts stay open: %r", text.path, error)
            answers, hints = [None] * len(text.regions), [""] * len(text.regions)
        marked = [markers.render(region.texts, self.style, size) for region in text.regions]
        shown, spans = text.filled(marked)
        conflicts: dict[bytes, Conflict] = {}
        for region, answer, hint, piece, span in zip(
            text.regions, answers, hints, marked, spans, strict=True
        ):
            if piece not in conflicts:
                finding = self._region_finding(region, history.paths, span.start + 1, hint)
                conflicts[piece] = Conflict(finding, region.texts, piece, suggestion=answer)
            elif conflicts[piece].suggestion != answer:
                conflicts[piece] = replace(conflicts[piece], suggestion=None)
        return shown, list(conflicts.values())

    def _region_finding(
        self, region: ConflictRegion, paths: Versions[str | None], line: int, hint: str
    ) -> Finding:
        texts, lines = region.texts, region.lines
        commits: tuple[Commit, ...] = ()
        for side in Side:
            edited = set(lines[side]).difference(lines.base) or lines.base
            commits += self.inputs[side].blame([paths[side], paths.base], sorted(edited))
        sections = zip(("base", "ours", "theirs"), lines, strict=True)
        return Finding(
            id=fingerprint("conflict", region.path, *texts),
            rule="conflict",
            title=_title(texts),
            severity=Severity.HIGH,
            file=region.path,
            line=line,
            entity=region.documents.ours.entity_name(region.spans.ours.start),
            evidence="".join(f"{name}:\n{quote(part, '  ')}" for name, part in sections if part),
            contrast=conflict_diff.of_region(lines),
            proof=f"The two edits overlap or touch. {hint}".rstrip(),
            commits=commits,
            risk=len(lines.ours) + len(lines.theirs),
        )

    def _whole_file(
        self, path: str, stages: Stages, complaints: list[ConflictMessage], excess: str
    ) -> Conflict:
        name = self._renamed(path)
        related = {self._renamed(other) for message in complaints for other in message.paths} - {name}
        names = [name, *sorted(related)]
        said = " ".join(
            re.sub(r"^CONFLICT \(.*?\): ", "", self._relabelled(each.message)) for each in complaints
        )
        finding = Finding(
            id=fingerprint("conflict", name, repr(tuple(stages))),
            rule="conflict",
            title=_whole_file_title(stages, complaints),
            severity=Severity.HIGH,
            file=name,
            evidence="".join(
                f"{label}: {' '.join(entry) if entry else 'no file'}\n"
                for label, entry in zip(("base", "ours", "theirs"), stages, strict=True)
            ),
            contrast=self._edit_to_deleted(stages),
            proof=f"{said} It is taken as a whole, since {excess}." if excess else said,
            commits=tuple(commit for side in Side for commit in self.inputs[side].blame(names)),
            risk=_WHOLE_FILE_RISK,
        )
        entries = (
            {side: self._entries_of(side, path, stages, complaints) for side in Side} if any(stages) else {}
        )
        return Conflict(finding, None, entries=entries, related=tuple(names[1:]))

    def _edit_to_deleted(self, stages: Stages) -> str:
        for side in Side:
            if stages.base and stages[side] and not stages[side.other]:
                base, own = map(self.inputs.documents.text, (stages.base, stages[side]))
                if base is not None and own is not None:
                    return conflict_diff.of_deleted_file(side, split_lines(base), split_lines(own))
        return ""

    def _entries_of(
        self, side: Side, path: str, stages: Stages, complaints: list[ConflictMessage]
    ) -> dict[str, Entry | None]:
        """What taking one side does. It is that side's stage, unless git put the file in another place."""
        name, own = self._renamed(path), self.inputs[side].tree
        for message in complaints:
            if message.kind == "directory rename suggested":
                old, entry = message.paths[1], stages.ours or stages.theirs
                return {name: None, old: entry} if old in own else {name: entry}
        if name != path:  # a file and a directory, or a file and a link, wanted one name
            home = path.rpartition("~")[0]
            inside = [other for other in self.tree if other.startswith(f"{home}/")] if home in own else []
            way = {name: None, **dict.fromkeys(inside), **({home: stages[side]} if stages[side] else {})}
            gone = {other: other for other in inside} | ({} if stages[side] else {home: path})
            return way | self._renamed_back(side, gone)
        is_displaced = stages[side] is None and any(each.kind == "distinct modes" for each in complaints)
        return {name: own.get(path) if is_displaced else stages[side]}

    def _renamed_back(self, side: Side, gone: dict[str, str]) -> dict[str, Entry | None]:
        """Of the files that lose their place, those that the side has under another name go back to that.

        `gone` maps the other side's name for each to where git put it.
        """
        back: dict[str, Entry | None] = {}
        for name, path in gone.items():
            origin = self.inputs[side.other].origins.get(name)
            if origin and (own := self.inputs[side].path_of(origin)) and own not in self.tree:
                back[own] = self.tree[path]
        return back

    def _renamed(self, path: str) -> str:
        """Git names a displaced file after its branch, and was given commit ids for branch names."""
        for side, label in zip(Side, self.merge.labels, strict=True):
            path = path.replace(f"~{label}", "~" + self.style.labels[side].replace("/", "_"))
        return path

    def _relabelled(self, message: str) -> str:
        for side, label in zip(Side, self.merge.labels, strict=True):
            message = self._renamed(message).replace(label, self.style.labels[side])
        return message


def _title(region: Versions[bytes]) -> str:
    if not region.base:
        return "Both sides added lines here."
    for side in Side:
        if not region[side]:
            verb = "added to" if region.base in region[side.other] else "changed"
            return f"{side.whose.capitalize()} side deleted lines that {side.other.whose} side {verb}."
    return "Both sides changed these lines."


def _whole_file_title(stages: Stages, complaints: list[ConflictMessage]) -> str:
    kinds = {message.kind for message in complaints}
    if kinds == {"modify/delete"}:
        side = Side.THEIRS if stages.ours else Side.OURS
        return f"{side.whose.capitalize()} side deleted this file, and {side.other.whose} side changed it."
    if kinds <= set(_ABOUT_CONTENT):
        return "Both sides changed this file, and it cannot be merged by lines."
    return f"The sides disagree about this file ({', '.join(sorted(kinds - set(_ABOUT_CONTENT)))})."
