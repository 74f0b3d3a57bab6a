"""A lockfile that names a version which it has no entry for, where neither parent does."""

from collections.abc import Iterator

from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.sides import Side
from recuse.merging.result import MergedFile, MergeResult
from recuse.syntax.file_kinds import is_lock_file, is_sample
from recuse.syntax.lock_entries import Need, unmet

_REPORTED = 20  # needs of one file, which one command mends together


def check(merge: MergeResult, file: MergedFile) -> Iterator[Finding]:
    documents = merge.inputs.documents
    if not is_lock_file(file.path) or not (needs := unmet(file.path, documents.text(file.result) or b"")):
        return
    parents = {side: documents.text(file.entries[side]) or b"" for side in Side}
    overridden = {need.name for text in parents.values() for need in unmet(file.path, text)}
    new = {need[:2]: need for need in reversed(needs) if need.name not in overridden}
    for need in sorted(new.values(), key=lambda need: need.offset)[:_REPORTED]:
        yield _finding(merge, file, need)


def _finding(merge: MergeResult, file: MergedFile, need: Need) -> Finding:
    text = merge.inputs.documents.text(file.result) or b""
    line = text[text.rfind(b"\n", 0, need.offset) + 1 :].partition(b"\n")[0]
    wanted = f"{need.name} {need.version}".strip()
    paths = {side: (file.paths[side], file.paths.base) for side in Side}
    return Finding(
        id=fingerprint("reference", file.path, wanted),
        cause=fingerprint("lockfile", file.path),
        rule="reference",
        title=f"The lockfile needs `{wanted}`, and has no {'' if need.version else 'single '}entry for it.",
        severity=Severity.MEDIUM if is_sample(file.path) else Severity.HIGH,
        file=file.path,
        line=text.count(b"\n", 0, need.offset) + 1,
        evidence=quote([line]),
        proof="Neither side has this gap. Have the package manager write this one again.",
        commits=tuple(
            commit
            for side in Side
            for commit in merge.inputs[side].blame(paths[side], [line])
            or merge.inputs[side].sole_author(paths[side])
        ),
        lines=(line,),
    )
