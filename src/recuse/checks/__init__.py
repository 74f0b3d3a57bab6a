"""A merge in, findings out. To add a check, write one function and name it in a table here."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

from recuse.checks import (
    broken_syntax,
    coverage,
    drivers,
    duplicates,
    interfaces,
    migrations,
    namesakes,
    protected,
    reverts,
    shadows,
    stranded,
    twins,
    undone_merges,
)
from recuse.checks.ledger import Ledger
from recuse.checks.scene import File, Scene
from recuse.core import progress
from recuse.core.findings import Finding, Severity, fingerprint
from recuse.core.report import Failure, Observation

FileCheck = Callable[[Scene, File], Iterable[Observation]]
TreeCheck = Callable[[Scene], Iterable[Observation]]

FILE_CHECKS: dict[str, FileCheck] = {
    "syntax": broken_syntax.check,
    "duplicate": duplicates.check,
}
"""Run together on each file whose text was merged or edited, while its versions are parsed."""

TREE_CHECKS: dict[str, TreeCheck] = {
    "keep comments": protected.marked,
    "protected paths": protected.configured,
    "packages": namesakes.check,
    "shadows": shadows.check,
    "migrations": migrations.check,
    "copies": stranded.check,
    "twins": twins.check,
    "reverts": reverts.check,
    "reverted merges": undone_merges.check,
    "merge drivers": drivers.check,
    "interface": interfaces.check,
    "coverage": coverage.absent_blobs,
    "languages": coverage.unparsed,
}
"""Run once on the whole result."""


def inspect(scene: Scene, only: Collection[str] | None = None) -> list[Observation]:
    """Run every check. One that crashes makes the run incomplete, and the others go on.

    With `only`, just the ledger and the checks of single files run, on the files of these names.
    """
    ledger = Ledger(scene)
    file_checks = {"ledger": ledger.enter, **FILE_CHECKS}
    tree_checks = {"ledger": ledger.close, **(TREE_CHECKS if only is None else {})}

    def check_file(file: File) -> list[Observation]:
        return [item for name, check in file_checks.items() for item in _guarded(name, check, scene, file)]

    found: list[Observation] = []
    merged = [file for file in scene.files if not file.is_copied and file.names.isdisjoint(scene.open)]
    if only is not None:
        merged = [file for file in merged if not file.names.isdisjoint(only)]
    for observations in progress.each("Checking files", check_file, merged):
        found += observations
    for name, check in tree_checks.items():
        progress.step(f"Checking {name}")
        found += _guarded(name, check, scene)
    return list(_with_distinct_ids(found))


def _with_distinct_ids(observations: Iterable[Observation]) -> Iterator[Observation]:
    """The same fault twice in one entity is two findings, and a decision on one must not cover the other."""
    seen: Counter[str] = Counter()
    for item in observations:
        if isinstance(item, Finding):
            seen[item.id] += 1
            if seen[item.id] > 1:
                item = replace(item, id=fingerprint(item.id, str(seen[item.id])))
        yield item


def _guarded(
    name: str, check: Callable[..., Iterable[Observation]], scene: Scene, *files: File
) -> list[Observation]:
    try:
        return list(check(scene, *files))
    except Exception as error:
        failure = Failure(
            " ".join([name, *(file.path for file in files)]), f"{type(error).__name__}: {error}"
        )
        return [failure, *(_not_checked(name, file) for file in files)]


def _not_checked(name: str, file: File) -> Finding:
    return Finding(
        id=fingerprint("unchecked", file.path, name, repr(file.result)),
        rule="unchecked",
        title=f"The {name} check failed on this file.",
        severity=Severity.HIGH,
        file=file.path,
    )
