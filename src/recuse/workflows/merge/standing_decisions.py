"""Decisions that a person made once and for all, in `recuse.toml`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from difflib import diff_bytes, unified_diff

from recuse.core.decisions import STANDING, Choice, Decision, Source
from recuse.core.findings import Finding
from recuse.core.globs import matches
from recuse.core.sides import Side
from recuse.core.tree_entry import Entry
from recuse.merging.result import MergedFile, MergeResult
from recuse.syntax.document import split_lines


def changes(merge: MergeResult) -> dict[str, Entry | None]:
    """What it takes to have our version of each file that the fork owns or removed."""
    return {
        path: merge.inputs.ours.tree.get(path) if path == file.paths.ours else None
        for file, _ in _covered(merge)
        for path in sorted(file.names)
    }


def decisions(
    merge: MergeResult, findings: list[Finding], regenerated: Mapping[str, str]
) -> Iterator[Decision]:
    """A decision for each use, with the diff that it skipped. `regenerated` holds the blobs that commands made."""
    by_file = defaultdict(list)
    for finding in findings:
        by_file[finding.file].append(finding)
    for file, why in _covered(merge):
        if (file.result_path, file.result) == (file.paths.ours, file.entries.ours):
            losses = [
                each
                for path in sorted(file.names)
                for each in by_file[path]
                if each.is_loss and each.side is Side.THEIRS
            ]
            if losses:
                yield _decision(merge, file, Choice.OURS, why, losses)
    for file in merge.files if regenerated else ():
        if file.result and regenerated.get(file.path) == file.result.oid:
            about_text = [
                each
                for each in by_file[file.path]
                if each.is_loss or each.rule in ("elided", "foreign", "doubled")
            ]
            yield _decision(
                merge, file, Choice.EDIT, "It is generated, and its command made it again.", about_text
            )


def _covered(merge: MergeResult) -> Iterator[tuple[MergedFile, str]]:
    """The files that their side changed, and for which a standing decision speaks."""
    fork = merge.inputs.config.fork
    for file in merge.files if fork.owns or fork.removed else ():
        name = file.paths.ours or file.paths.base or file.paths.theirs
        if name and (file.entries.theirs, file.paths.theirs) != (file.entries.base, file.paths.base):
            if matches(name, fork.owns):
                yield file, "The fork owns this path."
            elif file.entries.ours is None and matches(name, fork.removed):
                yield file, "The fork removed this path."


def _decision(
    merge: MergeResult, file: MergedFile, choice: Choice, why: str, findings: list[Finding]
) -> Decision:
    old, new = (
        split_lines(merge.inputs.documents.text(entry) or b"")
        for entry in (file.entries.base, file.entries.theirs)
    )
    skipped = (
        b"".join(diff_bytes(unified_diff, old, new, b"base", b"theirs")) if choice is Choice.OURS else b""
    )
    return Decision(
        finding=findings[0].id if findings else "",
        file=file.path,
        choice=choice,
        source=Source.HUMAN,
        who=STANDING,
        when=f"as of {merge.inputs.commits.ours[:7]}",
        why=why,
        discarded=skipped.decode(errors="surrogateescape"),
        waives=tuple(finding.id for finding in findings),
    )
