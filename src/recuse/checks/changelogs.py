"""An entry that one side wrote under `Unreleased`, and that the result has under a release of the other side."""

import re
from collections.abc import Iterator

from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.sides import Side
from recuse.merging.result import MergedFile, MergeResult
from recuse.syntax.diff import diff
from recuse.syntax.file_kinds import is_changelog
from recuse.syntax.tokens import has_word

_UNRELEASED = re.compile(
    rb"(?i)\b(?:unreleased|not (?:yet )?released|upcoming|in development|tb[ad]|snapshot|dev\d*|xx|\?\?)\b"
    rb"|^\W*(?:v?next(?: release| version)?|master|main|head|pending)\W*$"
)
_VERSION = re.compile(rb"\d+\.\d+|\d{4}-\d\d-\d\d")
_HEADING = re.compile(rb"(?i)#+ |=+ |(?:version |release |v)?\d+\.\d+\S*(?: +[-(/].*)?\s*$|unreleased\W*$")
_UNDERLINE = re.compile(rb"([-=~^*+])\1{2,}\s*$")
_LINK = re.compile(rb"\[[^\]]+\]: ")


def check(merge: MergeResult, file: MergedFile) -> Iterator[Finding]:
    if not is_changelog(file.path):
        return
    documents = merge.inputs.documents
    lines = (documents.text(file.result) or b"").split(b"\n")
    for side in Side:
        own = (documents.text(file.entries[side]) or b"").split(b"\n")
        known = documents.line_counts(file.entries.base) + documents.line_counts(file.entries[side.other])
        entries = list(_entries(own))
        hunks = diff((documents.text(file.entries.base) or b"").split(b"\n"), own)
        added = {
            at for hunk in hunks if len(hunk.new) > len(hunk.old) for at in hunk.new
        }  # not just reworded
        new = {own[at].strip() for at, release in entries if release is None and at in added} - known.keys()
        new -= {own[at].strip() for at, release in entries if release}
        misplaced: dict[bytes, list[int]] = {}
        for at, release in _entries(lines) if new else ():
            if release and lines[at].strip() in new:
                misplaced.setdefault(release, []).append(at)
        releaser = merge.inputs[side.other]
        for release, numbers in misplaced.items():
            shown = tuple(lines[at] for at in numbers)
            yield Finding(
                id=fingerprint("released", file.path, release, *shown),
                rule="released",
                title=f"{side.whose.capitalize()} unreleased entry is now under `{quote([release]).strip()}`.",
                severity=Severity.MEDIUM,
                file=file.path,
                line=numbers[0] + 1,
                evidence=quote(shown),
                proof="That release was made without it. Move it to the unreleased section.",
                commits=merge.inputs[side].blame(file.paths, shown)
                + (releaser.blame(file.paths, [release]) or releaser.sole_author(file.paths)),
                side=side,
                lines=shown,
            )


def _entries(lines: list[bytes]) -> Iterator[tuple[int, bytes | None]]:
    """Each line of a section, with the heading of its release. That is None if it is not released."""
    release: bytes | None = b""
    for at, (line, below) in enumerate(zip(lines, [*lines[1:], b""], strict=True)):
        if not has_word(line) or _LINK.match(line):
            continue
        if _HEADING.match(line) or _UNDERLINE.match(below):
            if _UNRELEASED.search(line.partition(b"](")[0]):
                release = None
            elif _VERSION.search(line):
                release = line.strip()
        elif len(line) < 40 and not line.startswith((b"-", b"* ", b" ")) and _UNRELEASED.search(line):
            release = None  # in place of a date, under the version
        elif release != b"":
            yield at, release
