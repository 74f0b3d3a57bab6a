"""Turn git's merge into a tree with the user's kind of markers, and a list of conflicts."""

import logging
from collections import defaultdict
from dataclasses import dataclass, replace

from recuse.core.conflicts import Conflict
from recuse.core.findings import Commit, Finding, Home, Severity, fingerprint, quote
from recuse.core.sides import Side, Versions
from recuse.core.tree_entry import Entry
from recuse.git.merging import ConflictMessage, GitMerge, Stages
from recuse.git.trees import Tree
from recuse.merging.inputs import MergeInputs
from recuse.resolve import conflict_diff
from recuse.resolve.carried_rewrites import FileCarrier
from recuse.resolve.carry_in_conflicts import choose_with_rewrites
from recuse.resolve.conflicted_text import ConflictedText, ConflictRegion
from recuse.resolve.file_conflicts import ABOUT_CONTENT, FileConflicts, joined
from recuse.resolve.formatting import choose_in_style
from recuse.resolve.history_rules import HistoryRules
from recuse.resolve.past_resolutions import PastResolutions
from recuse.syntax import markers
from recuse.syntax.markers import Style

LOG = logging.getLogger("recuse")

_REGIONS = 5000  # in one file; the work on them grows faster than their number


@dataclass
class Draft:
    """Git's merge with every conflict still open. A conflict's `suggestion` says whether a rule can settle it."""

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
        self.past = PastResolutions(inputs)
        self.tree = inputs.ours.tree.relative(merge.tree)
        self.files = FileConflicts(inputs, merge, style, self.tree)
        self.messages: dict[str, list[ConflictMessage]] = defaultdict(list)
        for message in merge.messages:
            for path in [path for path in message.paths if path in merge.stages] or message.paths[:1]:
                self.messages[path].append(message)

    def __reduce__(self) -> tuple[object, ...]:
        return _Drafter, (self.inputs, self.merge, self.style)

    def draft(self) -> Draft:
        changes: dict[str, Entry | None] = {}
        conflicts = []
        paths = sorted({*self.merge.stages, *self.messages})
        if is_heavy := self.inputs.documents.are_heavy([self.tree.get(path) for path in paths]):
            self.inputs.documents.prepare(paths)
        jobs = sorted(paths, key=lambda path: self.inputs.documents.size(self.tree.get(path)), reverse=True)
        results = self.inputs.each("Resolving conflicts", self._file, jobs, is_heavy)
        answers = dict(zip(jobs, results, strict=True))
        for path in paths:
            shown, found = answers[path]
            entry = self.tree.get(path) if shown is None else self.tree.entry_for(path, shown)
            changes |= {path: None, self.files.path_of(path): entry}
            conflicts += found
        stages = {self.files.path_of(path): stages for path, stages in self.merge.stages.items()}
        return Draft(self.tree.changed(changes), joined(conflicts), stages)

    def _file(self, path: str) -> tuple[bytes | None, list[Conflict]]:
        """The file's text with markers, if it has regions, and its conflicts."""
        stages = self.merge.stages.get(path, Versions(None, None, None))
        messages, entry = self.messages[path], self.tree.get(path)
        text = self.inputs.documents.text(entry) if stages.ours and stages.theirs else None
        sources = stages.map(lambda stage: self.inputs.documents.text(stage) or b"")
        excess = self.inputs.documents.excess(path, *stages, entry) or self._too_many(text or b"")
        parts, size = markers.parse(text if text and not excess else b"", self.merge.labels, sources)
        history = HistoryRules(self.inputs, self.past, path)
        shown: bytes | None = None
        conflicts: list[Conflict] = []
        if len(parts) > 1:
            conflicted = ConflictedText(self.files.path_of(path), parts, sources)
            shown, conflicts = self._regions(conflicted, sources, history, size)
            messages = [message for message in messages if message.kind not in ABOUT_CONTENT]
        if messages or len(parts) == 1:
            conflict = self.files.conflict(path, stages, messages, excess)
            if conflict.entries and not conflicts:
                kinds = {message.kind for message in messages}
                conflict = replace(conflict, suggestion=history.whole_file(conflict.entries, kinds))
                if kinds == {"modify/delete"}:
                    conflict = replace(
                        conflict, finding=_with_homes(conflict.finding, history.homes_of_file())
                    )
            conflicts.append(conflict)
        return shown, conflicts

    def _too_many(self, text: bytes) -> str:
        count = markers.count(text, self.merge.labels[0])
        return f"it has more than {_REGIONS:,} conflicts" if count > _REGIONS else ""

    def _regions(
        self, text: ConflictedText, sources: Versions[bytes], history: HistoryRules, size: int
    ) -> tuple[bytes, list[Conflict]]:
        """The text with markers, and its conflicts. Equal regions of one file are one conflict."""
        try:
            carrier = FileCarrier(self.inputs, text.path, history.paths)
            answers = choose_in_style(
                text,
                sources,
                lambda it: choose_with_rewrites(it, carrier, history.proposers, self.inputs.rewrites),
            )
            homes = list(map(history.homes, text.regions, answers))
        except Exception as error:  # an open conflict is always a safe answer
            LOG.warning("The rules failed on %r, so its conflicts stay open: %r", text.path, error)
            answers, homes = [None] * len(text.regions), [()] * len(text.regions)
        marked = [markers.render(region.texts, self.style, size) for region in text.regions]
        shown, spans = text.filled(marked)
        conflicts: dict[bytes, Conflict] = {}
        for region, answer, moved_to, piece, span in zip(
            text.regions, answers, homes, marked, spans, strict=True
        ):
            if piece not in conflicts:
                finding = _with_homes(self._region_finding(region, history.paths, span.start + 1), moved_to)
                conflicts[piece] = Conflict(finding, region.texts, piece, suggestion=answer)
            elif conflicts[piece].suggestion != answer:
                conflicts[piece] = replace(conflicts[piece], suggestion=None)
        return shown, list(conflicts.values())

    def _region_finding(self, region: ConflictRegion, paths: Versions[str | None], line: int) -> Finding:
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
            proof="The two edits overlap or touch.",
            commits=commits,
            risk=len(lines.ours) + len(lines.theirs),
        )


def _with_homes(finding: Finding, homes: tuple[Home, ...]) -> Finding:
    if not homes:
        return finding
    mover, places = homes[0].side.other.whose.capitalize(), ", and to ".join(map(str, homes))
    return replace(
        finding, homes=homes, proof=f"{finding.proof} {mover} side seems to have moved this code to {places}."
    )


def _title(region: Versions[bytes]) -> str:
    if not region.base:
        return "Both sides added lines here."
    for side in Side:
        if not region[side]:
            verb = "added to" if region.base in region[side.other] else "changed"
            return f"{side.whose.capitalize()} side deleted lines that {side.other.whose} side {verb}."
    return "Both sides changed these lines."
