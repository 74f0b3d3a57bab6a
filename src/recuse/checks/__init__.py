"""A merge in, findings out. To add a check, write one function and name it in a table here."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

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
    restorations,
    reverts,
    shadows,
    stranded,
    twins,
    undone_merges,
)
from recuse.checks.ledger.account import Account
from recuse.checks.scene import File, Scene
from recuse.core import parallel
from recuse.core.errors import cause_of
from recuse.core.findings import Finding, Severity, fingerprint
from recuse.core.report import Failure, Observation

_MANY_CHANGES = 400  # from so many on, the checks of the tree are worth workers

FileCheck = Callable[[Scene, File], Iterable[Observation]]
TreeCheck = Callable[[Scene], Iterable[Observation]]

FILE_CHECKS: dict[str, FileCheck] = {
    "syntax": broken_syntax.check,
    "duplicate": duplicates.check,
}
"""Run together on each file whose text was merged or edited, while its versions are parsed.

What they find is remembered by the file, so they may look at no other part of the result.
"""

TREE_CHECKS: dict[str, TreeCheck] = {
    "interface": interfaces.check,  # the slowest go first
    "copies": stranded.check,
    "earlier losses": restorations.rehearse,
    "keep comments": protected.marked,
    "protected paths": protected.configured,
    "packages": namesakes.check,
    "shadows": shadows.check,
    "migrations": migrations.check,
    "twins": twins.check,
    "reverts": reverts.check,
    "reverted merges": undone_merges.check,
    "merge drivers": drivers.check,
    "coverage": coverage.absent_blobs,
    "languages": coverage.unparsed,
}
"""Run once on the whole result."""


class Checked(NamedTuple):
    found: list[Observation]
    account: Account | None


def inspect(scene: Scene, only: Collection[str] | None = None) -> list[Observation]:
    """Run every check. One that crashes makes the run incomplete, and the others go on.

    With `only`, just the ledger and the checks of single files run, on the files of these names.
    """
    sides = scene.sides
    files = [file for file in scene.files if only is None or not file.names.isdisjoint(only)]
    merged = [file for file in files if not file.is_copied and not scene.is_open(file)]
    checked: dict[File | str, Checked] = {file: known for file in merged if (known := sides.memo.find(file))}
    fresh = [file for file in merged if file not in checked]
    fresh.sort(key=lambda file: sides.library.size(file.result), reverse=True)
    names = list(TREE_CHECKS) if only is None else []
    if is_heavy := sides.library.are_heavy([file.result for file in fresh]):
        sides.warm()
    is_heavy |= only is None and len(files) >= _MANY_CHANGES
    jobs: list[File | str] = [*names, *fresh]
    results = parallel.each("Checking", partial(_check, scene), jobs, is_heavy, sides.memo)
    checked.update(zip(jobs, results, strict=True))
    accounts = {file: account for file in merged if (account := checked[file].account)}
    found = chain(
        *(checked[file].found for file in merged),
        guarded("ledger", partial(ledger.close, files, accounts), scene),
        *(checked[name].found for name in names),
    )
    return list(with_distinct_ids(found))


def _check(scene: Scene, job: File | str) -> Checked:
    """One check of the tree, by name, or all those of one file."""
    if isinstance(job, str):
        return Checked(guarded(job, TREE_CHECKS[job], scene), None)
    accounts: dict[File, Account] = {}
    checks: dict[str, FileCheck] = {"ledger": partial(ledger.enter, accounts), **FILE_CHECKS}
    found = [item for name, check in checks.items() for item in guarded(name, check, scene, job)]
    checked = Checked(found, accounts.get(job))
    if checked.account and Failure not in map(type, found):  # a crash, or a submodule, is looked at again
        scene.sides.memo.put(job, checked)
        guarded("ledger", partial(ledger.rehearse, checked.account), scene, job)
    return checked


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
        failure = Failure(" ".join([name, *(file.path for file in files)]), cause_of(error))
        return [failure, *(_not_checked(name, file) for file in files)]


def _not_checked(name: str, file: File) -> Finding:
    return Finding(
        id=fingerprint("unchecked", file.path, name, repr(file.result)),
        rule="unchecked",
        title=f"The {name} check failed on this file.",
        severity=Severity.HIGH,
        file=file.path,
    )
