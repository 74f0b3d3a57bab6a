"""Merge attributes that discard a side, or name a driver that is not installed."""

from collections.abc import Iterator

from recuse.core.findings import Finding, Severity, fingerprint
from recuse.core.shell import command
from recuse.core.sides import Side
from recuse.git.attributes import custom_drivers
from recuse.merging.result import MergedFile, MergeResult

_IDLE = ("true", ":", "exit 0", "/bin/true", "/usr/bin/true")  # commands that leave our version as it is


def check(merge: MergeResult) -> Iterator[Finding]:
    """Check the drivers of the files that both sides changed, each in its own way. Git calls no others."""
    if merge.git_conflicts is None:
        return
    files = {
        file.path: file
        for file in merge.files
        if (ours := file.entries.ours)
        and (theirs := file.entries.theirs)
        and len({ours.oid, theirs.oid, file.entries.base and file.entries.base.oid}) == 3
    }
    drivers = custom_drivers(merge.inputs.ours.tree, files) if files else {}
    commands = {name: merge.inputs.repo.setting(f"merge.{name}.driver") for name in set(drivers.values())}
    for path, name in drivers.items():
        file, was_silent = files[path], path not in merge.git_conflicts
        if not commands[name]:
            title = f"The merge driver `{name}` is not installed, so git merged this file as plain text."
            proof = f"Set `{command('git config', f'merge.{name}.driver')}` and merge again, or remove the attribute."
            yield _finding(merge, file, name, title, proof, Severity.HIGH if was_silent else Severity.MEDIUM)
        elif was_silent and (side := _discarded(file, commands[name])):
            title = f"The merge driver `{name}` discards {side.whose} changes to this file."
            proof = f"It runs `{commands[name]}`. Each edit that is missing from the result blocks as `lost`."
            yield _finding(merge, file, name, title, proof, Severity.MEDIUM)


def _discarded(file: MergedFile, command: str) -> Side | None:
    """The side that the driver discards. An idle one always counts: in a bare repository git may not run it."""
    if command.strip() in _IDLE:
        return Side.THEIRS
    return next((side.other for side in Side if file.result == file.entries[side]), None)


def _finding(
    merge: MergeResult, file: MergedFile, name: str, title: str, proof: str, severity: Severity
) -> Finding:
    return Finding(
        id=fingerprint("attribute", file.path, name, title),
        rule="attribute",
        title=title,
        severity=severity,
        file=file.path,
        evidence=f"{file.path} merge={name}\n",
        proof=proof,
        commits=merge.blame(file),
    )
