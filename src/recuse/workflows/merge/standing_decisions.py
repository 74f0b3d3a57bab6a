"""Decisions that a person made once and for all, in `recuse.toml`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from difflib import diff_bytes, unified_diff

from recuse.core.config import FILE, Fork
from recuse.core.decisions import STANDING, Choice, Decision, Source
from recuse.core.errors import BadInput
from recuse.core.findings import Finding
from recuse.core.globs import matches
from recuse.core.sides import Side
from recuse.core.tree_entry import Entry
from recuse.ledger.whole_files import changers
from recuse.merging.result import MergedFile, MergeResult
from recuse.syntax.document import split_lines

_KEYS = {
    "owns": (Side.OURS, "The fork owns this path."),
    "removed": (Side.OURS, "The fork removed this path."),
    "follows": (Side.THEIRS, "The fork follows upstream in this path."),
}
"""For each list of `[fork]`: the side whose version is taken, and the reason that is recorded."""


def changes(merge: MergeResult) -> dict[str, Entry | None]:
    """What it takes to have the chosen side's version of each file that the fork owns, removed or follows."""
    return {
        path: merge.inputs[side].tree.get(path)
        for file, side, _ in _covered(merge)
        for path in sorted(file.names)
    }


def decisions(
    merge: MergeResult, findings: list[Finding], regenerated: Mapping[str, str]
) -> Iterator[Decision]:
    """A decision for each use, with the diff that it skipped. `regenerated` holds the blobs that commands made."""
    by_file = defaultdict(list)
    for finding in findings:
        by_file[finding.file].append(finding)
    for file, side, why in _covered(merge):
        if (file.result_path, file.result) == (file.paths[side], file.entries[side]):
            losses = [
                each
                for path in sorted(file.names)
                for each in by_file[path]
                if each.is_loss and each.side is side.other
            ]
            if losses:
                yield _decision(merge, file, Choice(side), why, losses, _skipped(merge, file, side.other))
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


def _covered(merge: MergeResult) -> Iterator[tuple[MergedFile, Side, str]]:
    """The files in which a standing decision overrides a change: each with the side that prevails, and why."""
    fork = merge.inputs.config.fork
    for file in merge.files if fork.owns or fork.removed or fork.follows else ():
        keys = _keys_for(fork, file)
        if "follows" in keys and len(keys) > 1:
            raise BadInput(
                f"{FILE}: {file.path} is in both `fork.{keys[0]}` and `fork.follows`, which contradict each other.",
                "Leave it out of one, with a pattern that starts with !, and commit that.",
            )
        for side, why in map(_KEYS.__getitem__, keys[:1]):
            if side.other in changers(file):
                yield file, side, why


def _keys_for(fork: Fork, file: MergedFile) -> list[str]:
    """The lists that name the file. A file that upstream never had follows nothing."""
    base, ours, theirs = file.paths
    name, upstream_name = ours or base or theirs, theirs or base
    is_named = {
        "owns": name and matches(name, fork.owns),
        "removed": name and not ours and matches(name, fork.removed),
        "follows": upstream_name and matches(upstream_name, fork.follows),
    }
    return [key for key in _KEYS if is_named[key]]


def _skipped(merge: MergeResult, file: MergedFile, side: Side) -> str:
    """The side's diff of the file."""
    old, new = (
        split_lines(merge.inputs.documents.text(entry) or b"")
        for entry in (file.entries.base, file.entries[side])
    )
    lines = diff_bytes(unified_diff, old, new, b"base", side.encode())
    return b"".join(lines).decode(errors="surrogateescape")


def _decision(
    merge: MergeResult, file: MergedFile, choice: Choice, why: str, findings: list[Finding], skipped: str = ""
) -> Decision:
    return Decision(
        finding=findings[0].id if findings else "",
        file=file.path,
        choice=choice,
        source=Source.HUMAN,
        who=STANDING,
        when=f"as of {merge.inputs.commits.ours[:7]}",
        why=why,
        discarded=skipped,
        waives=tuple(finding.id for finding in findings),
    )
