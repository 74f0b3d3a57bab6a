"""Apply one side's rename to the other side's new code."""

import re
from collections import defaultdict
from collections.abc import Iterable

from recuse.core import parallel
from recuse.core.conflicts import Resolution
from recuse.core.findings import Finding
from recuse.core.memo import remembered
from recuse.core.sides import Side
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergeResult
from recuse.resolve.apply_moves import patches_for
from recuse.syntax.document import split_lines
from recuse.syntax.tokens import WORD, words

_MANY = 100  # files that are worth workers


def rename_fixes(merge: MergeResult, findings: Iterable[Finding]) -> dict[str, Resolution]:
    """A fix for each broken use of a renamed name, by the finding's id. The uses in one file share one.

    Only a name that is at fault is changed. Another on its line may merely share a renamed one's spelling.
    """
    groups: dict[tuple[str, Side], list[tuple[Finding, dict[bytes, bytes]]]] = defaultdict(list)
    uses = [
        (finding, finding.side, words(finding.lines) & words(finding.names))
        for finding in findings
        if finding.rule == "interface" and finding.blocks and finding.side
    ]
    new_names = _new_names(
        merge.inputs, sorted({(side.other, word) for _, side, names in uses for word in names})
    )
    for finding, side, names in uses:
        if renamed := {word: new for word in sorted(names) if (new := new_names[side.other, word]) != word}:
            groups[finding.file, side].append((finding, renamed))
    fixes: dict[str, Resolution] = {}
    for (path, side), group in groups.items():
        if fix := _renamed_in(
            merge, path, side, {old: new for _, renamed in group for old, new in renamed.items()}
        ):
            fixes |= {finding.id: fix for finding, _ in group}
    return fixes


@remembered
def _new_names(inputs: MergeInputs, asked: list[tuple[Side, bytes]]) -> dict[tuple[Side, bytes], bytes]:
    """What each side calls each word. That takes parsing the files from which the side removed it."""
    is_heavy = sum(len(inputs.renames[side].removed_from.get(word, ())) for side, word in asked) >= _MANY
    found = parallel.each(
        "Following renames", lambda it: inputs.renames[it[0]].apply(it[1]), asked, is_heavy, inputs.memo
    )
    return dict(zip(asked, found, strict=True))


def _renamed_in(merge: MergeResult, path: str, side: Side, renamed: dict[bytes, bytes]) -> Resolution | None:
    """The fix for one file. Only code changes, and only on lines that the renaming side does not have."""
    document = merge.document(merge.result, path)
    if document is None:
        return None
    approved = set(merge.inputs.documents.stripped_lines(merge.inputs[side.other].tree.get(path)))

    def rename(match: re.Match[bytes]) -> bytes:
        if match[0] not in renamed or document.lines[document.line_at(match.start())].strip() in approved:
            return match[0]
        is_import = re.search(
            rb"\b(?:import|require|include|from)\b", document.lines[document.line_at(match.start())]
        )
        return renamed[match[0]] if is_import or document.may_be_code(*match.span()) else match[0]

    lines = split_lines(WORD.sub(rename, document.text))
    names = ", ".join(
        f"{old.decode(errors='replace')} to {new.decode(errors='replace')}" for old, new in renamed.items()
    )
    patches = patches_for(path, document, range(len(document.lines)), lines)
    return (
        Resolution("rename", f"{side.other.whose.capitalize()} side renamed {names}.", patches=patches)
        if patches
        else None
    )
