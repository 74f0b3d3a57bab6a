"""A merge in, findings out. To add a check, write one function and name it in a table here."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

from recuse import ledger
from recuse.checks import (
    changelogs,
    copied_code,
    duplicates,
    import_cycles,
    interfaces,
    list_order,
    lockfiles,
    merge_drivers,
    migration_journals,
    migrations,
    not_checked,
    package_duplicates,
    past_losses,
    path_collisions,
    protected,
    references,
    reverted_merges,
    reverts,
    schema_versions,
    syntax_errors,
    wrong_rename_target,
)
from recuse.core import parallel
from recuse.core.errors import cause_of
from recuse.core.failure import Failure
from recuse.core.findings import Finding, Severity, fingerprint
from recuse.core.report import Edit, Observation, Outcome
from recuse.core.sides import Side
from recuse.ledger.account import Account
from recuse.ledger.whole_files import lost_name
from recuse.merging.result import MergedFile, MergeResult

_MANY_CHANGES = 400  # from so many on, the checks of the tree are worth workers
_MANY_EACH = 100  # files that each side changed, from which on a check with workers outlasts all others

FileCheck = Callable[[MergeResult, MergedFile], Iterable[Observation]]
TreeCheck = Callable[[MergeResult], Iterable[Observation]]

FILE_CHECKS: dict[str, FileCheck] = {
    "syntax": syntax_errors.check,
    "duplicate": duplicates.check,
    "lockfile": lockfiles.check,
    "journal": migration_journals.check,
    "changelog": changelogs.check,
}
"""Run together on each file whose text was merged or edited, while its versions are parsed.

What they find is remembered by the file, so they may look at no other part of the result.
"""

TREE_CHECKS: dict[str, TreeCheck] = {
    "interface": interfaces.check,  # the slowest go first
    "copies": copied_code.check,
    "import cycles": import_cycles.check,
    "references": references.check,
    "earlier losses": past_losses.prefetch,
    "keep comments": protected.marked,
    "protected paths": protected.configured,
    "packages": package_duplicates.check,
    "duplicates in open files": duplicates.in_open_files,
    "shadows": path_collisions.check,
    "migrations": migrations.check,
    "schema versions": schema_versions.check,
    "twins": wrong_rename_target.check,
    "list order": list_order.check,
    "reverts": reverts.check,
    "reverted merges": reverted_merges.check,
    "merge drivers": merge_drivers.check,
    "coverage": not_checked.absent_blobs,
    "languages": not_checked.unparsed,
}
"""Run once on the whole result."""

_WITH_WORKERS = ("interface",)
"""The checks of the tree that can start workers, which they can do only in the main process."""


class Checked(NamedTuple):
    found: list[Observation]
    account: Account | None


def inspect(
    merge: MergeResult,
    only: Collection[str] | None = None,
    narrow: Callable[[MergedFile, Account], Account] | None = None,
) -> list[Observation]:
    """Run the ledger and every check on a result, whether git, a rule, a model or a person wrote it.

    A check that crashes makes the run incomplete, and the others go on.
    With `only`, just the ledger and the checks of single files run, on the files of these names.
    `narrow` returns the part of a file's account that is to be reported.
    """
    inputs = merge.inputs
    files = [file for file in merge.files if only is None or not file.names.isdisjoint(only)]
    merged = [file for file in files if not file.is_copied and not merge.is_open(file)]
    checked: dict[MergedFile | str, Checked] = {
        file: known for file in merged if (known := inputs.memo.find(file))
    }
    fresh = [file for file in merged if file not in checked]
    fresh.sort(key=lambda file: inputs.documents.size(file.result), reverse=True)
    names = list(TREE_CHECKS) if only is None else []
    if is_heavy := inputs.documents.are_heavy([file.result for file in fresh]):
        inputs.warm()
    is_heavy |= only is None and len(files) >= _MANY_CHANGES
    if names and parallel.FORKS and min(len(inputs[side].changed) for side in Side) >= _MANY_EACH:
        checked.update({name: _check(merge, True, name) for name in _WITH_WORKERS})
    jobs: list[MergedFile | str] = [*(name for name in names if name not in checked), *fresh]
    results = inputs.each("Checking", partial(_check, merge, narrow is None), jobs, is_heavy)
    checked.update(zip(jobs, results, strict=True))
    accounts = {
        file: narrow(file, account.copy()) if narrow else account
        for file in merged
        if (account := checked[file].account)
    }
    of_files = [each for file in merged for each in checked[file].found]
    found = chain(
        guarded("ledger", partial(_close_ledger, files, accounts, of_files), merge),
        *(checked[name].found for name in names),
    )
    return list(with_distinct_ids(found))


def _close_ledger(
    files: list[MergedFile],
    accounts: dict[MergedFile, Account],
    of_files: list[Observation],
    merge: MergeResult,
) -> Iterator[Observation]:
    """The ledger's rows and findings. What the check of migrations demanded of a new one is adapted, and no loss."""
    in_line = migrations.put_in_line(merge)
    demanded = {
        item
        for file in in_line
        for side in Side
        if file.paths[side] and merge.is_renamed_by_hand(file)
        for item in lost_name(merge.inputs, file, side)
    }
    ids = {item.id for item in demanded if isinstance(item, Finding)}
    relinked = {file.path for file in in_line if migrations.only_follows_another(merge, file)}
    for item in ledger.conclude(files, accounts, of_files, merge):
        if isinstance(item, Edit) and (item in demanded or item.file in relinked):
            yield replace(item, outcome=Outcome.ADAPTED, note="It was put after the other side's migrations.")
        elif not (isinstance(item, Finding) and item.is_loss and (item.id in ids or item.file in relinked)):
            yield item


def _check(merge: MergeResult, is_whole: bool, job: MergedFile | str) -> Checked:
    """One check of the tree, by name, or all those of one file."""
    if isinstance(job, str):
        return Checked(guarded(job, TREE_CHECKS[job], merge), None)
    accounts: dict[MergedFile, Account] = {}
    checks: dict[str, FileCheck] = {"ledger": partial(ledger.account_for, accounts), **FILE_CHECKS}
    found = [item for name, check in checks.items() for item in guarded(name, check, merge, job)]
    checked = Checked(found, accounts.get(job))
    if checked.account and Failure not in map(type, found):  # a crash, or a submodule, is looked at again
        merge.inputs.memo.put(job, checked)
        if is_whole:
            guarded("ledger", partial(ledger.warm_memo, checked.account), merge, job)
    return checked


def with_distinct_ids(observations: Iterable[Observation]) -> Iterator[Observation]:
    """Give each repeat of a finding an id of its own, so that a decision on one does not cover the other."""
    seen: Counter[str] = Counter()
    for item in observations:
        if isinstance(item, Finding):
            seen[item.id] += 1
            if seen[item.id] > 1:
                item = replace(item, id=fingerprint(item.id, str(seen[item.id])))
        yield item


def guarded(
    name: str, check: Callable[..., Iterable[Observation]], merge: MergeResult, *files: MergedFile
) -> list[Observation]:
    try:
        return list(check(merge, *files))
    except Exception as error:
        failure = Failure(" ".join([name, *(file.path for file in files)]), cause_of(error))
        return [failure, *(_not_checked(name, file) for file in files)]


def _not_checked(name: str, file: MergedFile) -> Finding:
    return Finding(
        id=fingerprint("unchecked", file.path, name, repr(file.result)),
        rule="unchecked",
        title=f"The {name} check failed on this file.",
        severity=Severity.HIGH,
        file=file.path,
    )
