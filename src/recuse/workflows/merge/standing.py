"""Decisions that a person made once and for all, in `recuse.toml`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from difflib import diff_bytes, unified_diff

from recuse.checks.scene import File, Scene
from recuse.core.decisions import STANDING, Choice, Decision, Source
from recuse.core.entries import Entry
from recuse.core.findings import Finding
from recuse.core.globs import matches
from recuse.core.sides import Side
from recuse.syntax.document import split_lines


def changes(scene: Scene) -> dict[str, Entry | None]:
    """What it takes to have our version of each file that the fork owns or removed."""
    return {
        path: scene.sides.ours.tree.get(path) if path == file.paths.ours else None
        for file, _ in _covered(scene)
        for path in sorted(file.names)
    }


def decisions(scene: Scene, findings: list[Finding], regenerated: Mapping[str, str]) -> Iterator[Decision]:
    """One for each use, with the diff that it skipped. `regenerated` holds the blobs that a command made."""
    by_file = defaultdict(list)
    for finding in findings:
        by_file[finding.file].append(finding)
    for file, why in _covered(scene):
        if (file.result_path, file.result) == (file.paths.ours, file.entries.ours):
            losses = [
                each
                for path in sorted(file.names)
                for each in by_file[path]
                if each.is_loss and each.side is Side.THEIRS
            ]
            if losses:
                yield _decision(scene, file, Choice.OURS, why, losses)
    for file in scene.files if regenerated else ():
        if file.result and regenerated.get(file.path) == file.result.oid:
            about_text = [
                each
                for each in by_file[file.path]
                if each.is_loss or each.rule in ("elided", "foreign", "doubled")
            ]
            yield _decision(
                scene, file, Choice.EDIT, "It is generated, and its command made it again.", about_text
            )


def _covered(scene: Scene) -> Iterator[tuple[File, str]]:
    """The files that their side changed, and for which a standing decision speaks."""
    fork = scene.sides.config.fork
    for file in scene.files if fork.owns or fork.removed else ():
        name = file.paths.ours or file.paths.base or file.paths.theirs
        if name and (file.entries.theirs, file.paths.theirs) != (file.entries.base, file.paths.base):
            if matches(name, fork.owns):
                yield file, "The fork owns this path."
            elif file.entries.ours is None and matches(name, fork.removed):
                yield file, "The fork removed this path."


def _decision(scene: Scene, file: File, choice: Choice, why: str, findings: list[Finding]) -> Decision:
    old, new = (
        split_lines(scene.sides.library.text(entry) or b"")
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
        when=f"as of {scene.sides.commits.ours[:7]}",
        why=why,
        discarded=skipped.decode(errors="surrogateescape"),
        waives=tuple(finding.id for finding in findings),
    )
