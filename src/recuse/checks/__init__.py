"""A merge in, findings out. To add a check, write one function and name it in a table here."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from recuse.checks import (
    broken_syntax,
    coverage,
    drivers,
    duplicates,
    interfaces,
    ledger,
    migrations,
    namesakes,
    protected,
    reverts,
    shadows,
    stranded,
    twins,
    undone_merges,
)
from recuse.checks.ledger.account import Account
from recuse.checks.scene import File, Scene
from recuse.core import parallel
from recuse.core.findings import Finding, Severity, fingerprint
from recuse.core.report import Failure, Observation

# From these sizes on, workers save more than they cost.
_MANY_FILES = 24
_MANY_CHANGES = 400

FileCheck = Callable[[Scene, File], Iterable[Observation]]
TreeCheck = Callable[[Scene], Iterable[Observation]]

FILE_CHECKS: dict[str, FileCheck] = {
    "syntax": broken_syntax.check,
    "duplicate": duplicates.check,
}
"""Run together on each file whose text was merged or edited, while its versions are parsed."""

TREE_CHECKS: dict[str, TreeCheck] = {
    "interface": interfaces.check,  # the slowest goes first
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
    "coverage": coverage.absent_blobs,
    "languages": coverage.unparsed,
}
"""Run once on the whole result."""


def inspect(scene: Scene, only: Collection[str] | None = None) -> list[Observation]:
    """Run every check. One that crashes makes the run incomplete, and the others go on.

    With `only`, just the ledger and the checks of single files run, on the files of these names.
    """
    checked = scene.sides.checked
    merged = [file for file in scene.files if not file.is_copied and file.names.isdisjoint(scene.open)]
    if only is not None:
        merged = [file for file in merged if not file.names.isdisjoint(only)]
    fresh = [file for file in merged if file not in checked]
    results = parallel.each("Checking files", partial(_check_file, scene), fresh, len(fresh) >= _MANY_FILES)
    checked.update(zip(fresh, results, strict=True))
    accounts = {file: account for file in merged if (account := checked[file][1])}
    tree_checks: dict[str, TreeCheck] = {
        "ledger": partial(ledger.close, accounts),
        **(TREE_CHECKS if only is None else {}),
    }
    if is_heavy := only is None and len(scene.files) >= _MANY_CHANGES:
        scene.sides.warm()
    found = parallel.each(
        "Checking the tree",
        lambda name: guarded(name, tree_checks[name], scene),
        list(tree_checks),
        is_heavy,
    )
    return list(with_distinct_ids(chain(*(checked[file][0] for file in merged), *found)))


def _check_file(scene: Scene, file: File) -> tuple[list[Observation], Account | None]:
    accounts: dict[File, Account] = {}
    checks: dict[str, FileCheck] = {"ledger": partial(ledger.enter, accounts), **FILE_CHECKS}
    return [
        item for name, check in checks.items() for item in guarded(name, check, scene, file)
    ], accounts.get(file)


def with_distinct_ids(observations: Iterable[Observation]) -> Iterator[Observation]:
    """The same fault twice in one entity is two findings, and a decision on one must not cover the other."""
    seen: Counter[str] = Counter()
    for item in observations:
        if isinstance(item, Finding):
            seen[item.id] += 1
            if seen[item.id] > 1:
                item = replace(item, id=fingerprint(item.id, str(seen[item.id])))
        yield item


def guarded(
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
