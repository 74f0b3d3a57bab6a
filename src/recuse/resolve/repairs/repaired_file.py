"""Make suggestions of the repairs in one file, each of which builds on those before it."""

from dataclasses import replace

from recuse.checks.syntax_errors import new_syntax_error
from recuse.core.conflicts import Patch, Resolution
from recuse.core.findings import Finding
from recuse.core.sides import Versions
from recuse.merging.result import MergeResult
from recuse.resolve.apply_moves import patches_for
from recuse.resolve.formatting import tidied
from recuse.resolve.repairs.site import Repair
from recuse.syntax.diff import diff_by_line, diff_texts, follow, overlapping
from recuse.syntax.document import Document, shared


class RepairedFile:
    """One file as the user has it, with any conflict markers, and as `result` has it, with assumed answers."""

    def __init__(self, merge: MergeResult, result: MergeResult, path: str) -> None:
        self.result = result
        self._path = path
        self._marked = self._first_marked = merge.result.read(path) or b""
        self._text = self._first_text = result.result.read(path) or b""
        self._patches: tuple[Patch, ...] = ()

    def lines_of(self, finding: Finding) -> set[int]:
        """Where the finding's lines are after the repairs so far."""
        hunks, wanted = diff_texts(self._first_text, self._text), set(finding.lines)
        numbers = (n for n, line in enumerate(self._document(self._first_text).lines) if line in wanted)
        lines = {line for n in numbers for line in follow(hunks, range(n, n + 1))}
        return {line for line in lines if not self.result.is_assumed(self._path, line)}

    def suggest(self, repair: Repair) -> Resolution | None:
        """Make the repair, unless it breaks the syntax. Lines of open conflicts are left as they are."""
        old, new = self._document(self._text), self._document(repair.text)
        new = tidied(self._path, new, old)
        if new_syntax_error(Versions(None, old, old), new):
            return None
        regions = list(self.result.assumed.get(self._path, ()))
        marked, lines = self._document(self._marked), list(old.lines)
        shown = list(marked.lines)
        for gone, written in reversed(diff_by_line(old.text, new.text)):
            added = new.lines[written.start : written.stop]
            if not any(overlapping(gone, region.new) for region in self.result.assumed.get(self._path, ())):
                at, grown = self.result.marked_line(self._path, gone.start), len(written) - len(gone)
                shown[at : at + len(gone)] = lines[gone.start : gone.stop] = added
                regions = [it.shifted(grown, grown) if it.old.start >= at else it for it in regions]
            elif len(gone) != len(written) or added[0] in old.lines:  # the rest would be half of a change
                return None
        patches = patches_for(self._path, marked, range(len(marked.lines)), shown)
        if not patches:
            return None
        self._marked, self._text, earlier = b"".join(shown), b"".join(lines), self._patches
        self._patches += patches
        tree = self.result.result.changed({self._path: self.result.result.entry_for(self._path, self._text)})
        self.result = replace(self.result, result=tree, assumed={**self.result.assumed, self._path: regions})
        if _patched(self._first_marked, (*patches, *earlier)) == self._marked:
            return Resolution(repair.rule, repair.reason, patches=patches, drops_edit=False)
        reason = f"{repair.reason} It comes with the repairs above it in this file, which it touches."
        return Resolution(repair.rule, reason, patches=self._patches, drops_edit=False)

    def _document(self, text: bytes) -> Document:
        return shared(text, self.result.inputs.documents.language(self._path))


def _patched(text: bytes, patches: tuple[Patch, ...]) -> bytes | None:
    """None unless each patch in turn fits in just one place."""
    for patch in patches:
        if text.count(patch.old) != 1:
            return None
        text = text.replace(patch.old, patch.new)
    return text
