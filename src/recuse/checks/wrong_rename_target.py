"""An edit that git carried to the wrong one of two files that look alike.

Git pairs a deleted file with the added one that is most like it in content. Where names say otherwise, it
has most likely followed a copy, or crossed two renames.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename, splitext

from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.sides import Side
from recuse.merging.line_delta import line_delta, shared
from recuse.merging.result import MergedFile, MergeResult
from recuse.merging.side_changes import SideChanges


def check(merge: MergeResult) -> Iterator[Finding]:
    for side in Side:
        mover = merge.inputs[side.other]
        carried = [
            file
            for file in merge.files
            if file.paths.base in mover.renames
            and file.entries[side] not in (None, file.entries.base, file.entries[side.other])
            and not merge.is_open(file)
        ]
        by_word = defaultdict(list)
        for path in sorted(mover.changed - mover.base.keys()) if carried else ():
            for word in _name_words(path):
                by_word[word].append(path)
        for file in carried:
            old = file.paths.base or ""
            alike = min((by_word[word] for word in sorted(_name_words(old))), key=len, default=[])
            candidates = [path for path in alike if _is_likelier(mover, old, path) and path not in merge.open]
            candidates.sort(key=lambda path: _likeness(old, path), reverse=True)
            if candidate := next((path for path in candidates if _lacks_edit(merge, side, file, path)), None):
                yield _finding(merge, side, file, candidate)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text))


def _name_words(path: str) -> set[str]:
    return _words(splitext(basename(path))[0])


def _likeness(old: str, new: str) -> tuple[bool, bool, int]:
    """Whether the name is the same, whether it holds the old one, and how much of the old path is left."""
    return (
        basename(old) == basename(new),
        _name_words(old) <= _name_words(new),
        len(_words(old) & _words(new)),
    )


def _is_likelier(mover: SideChanges, old: str, candidate: str) -> bool:
    """Whether, by names, the candidate is the old file sooner than git's choice is, or any other old file."""
    likeness, origin = _likeness(old, candidate), mover.origin_of(candidate)
    return (
        likeness[1]
        and likeness > _likeness(old, mover.renames[old])
        and (origin is None or likeness > _likeness(origin, candidate))
    )


def _lacks_edit(merge: MergeResult, side: Side, file: MergedFile, candidate: str) -> bool:
    """Whether the candidate has most of the old file, and the edit went only to git's choice."""
    documents, base = merge.inputs.documents, file.entries.base
    old = set(documents.stripped_lines(base))
    if 2 * len(old.intersection(documents.stripped_lines(merge.result.get(candidate)))) <= len(old):
        return False
    edit = line_delta(documents, base, file.entries[side])
    landed = shared(edit, line_delta(documents, file.entries[side.other], file.result))
    return bool(landed) and shared(landed, line_delta(documents, base, merge.result.get(candidate))) != landed


def _finding(merge: MergeResult, side: Side, file: MergedFile, candidate: str) -> Finding:
    mover, old = merge.inputs[side.other], file.paths.base or ""
    edit = line_delta(merge.inputs.documents, file.entries.base, file.entries[side])
    is_certain = basename(old) == basename(candidate) or mover.origin_of(candidate) is not None
    return Finding(
        id=fingerprint("stranded", file.path, candidate, *edit),
        rule="stranded",
        title=f"{side.whose.capitalize()} edit to {old} landed here, and not in {candidate}.",
        severity=Severity.HIGH if is_certain else Severity.MEDIUM,
        file=file.path,
        evidence=quote((line for line in edit if edit[line] < 0), "- ")
        + quote((line for line in edit if edit[line] > 0), "+ "),
        proof=f"Both files are like {old}. Git chose by content, but the names point to {candidate}.",
        commits=(*merge.inputs[side].blame([old], edit), *mover.blame([candidate])),
        side=side,
        lines=tuple(edit),
    )
