"""Suggest a repair for a broken use or a duplicate, where one follows from what a side changed.

A repair is a function from a `Site` to the file's new text. It sees no conflict markers, and need not mind the
imports that it leaves unused, the formatter's style, or the other repairs in the file.
"""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby, islice

from recuse.checks.interfaces import parent_resolvers
from recuse.checks.interfaces.project import Unreadable
from recuse.core.conflicts import Resolution
from recuse.core.findings import Finding
from recuse.core.sides import Side
from recuse.merging.assumed_answers import answered
from recuse.merging.result import MergeResult
from recuse.resolve.repairs import arguments, copies, dependencies, imports, moved_definitions, renames
from recuse.resolve.repairs.repaired_file import RepairedFile
from recuse.resolve.repairs.site import Repair, Site
from recuse.syntax.file_kinds import is_lock_file

LOG = logging.getLogger("recuse")

_IN_ONE_FILE = 100  # findings. Each repair reads the whole file, so the rest wait for the next report

REPAIRS: dict[str, tuple[Callable[[Site], Repair | None], ...]] = {
    "interface": (
        imports.remove_import,
        moved_definitions.follow_import,
        moved_definitions.follow_qualifier,
        moved_definitions.import_as_they_do,
        renames.apply_rename,
        renames.rename_override,
        imports.restore_import,
        arguments.adapt_calls,
        renames.follow_rewrite,
    ),
    "duplicate": (copies.drop_copy, copies.drop_copy_in_package, dependencies.keep_higher),
}
"""By the rule of the finding. The first that answers is suggested."""


def repairs(merge: MergeResult, findings: Iterable[Finding]) -> dict[str, Resolution]:
    """A suggestion for each finding that has one, by its id. Any of them can be taken together, in any order."""
    faults = [each for each in findings if each.rule in REPAIRS and each.blocks and each.names]
    faults = [each for each in faults if not is_lock_file(each.file)]  # that is made again, not edited
    faults.sort(key=lambda each: (each.file, each.line, each.id))
    if not faults:
        return {}
    result = answered(merge, Side.OURS)
    key = "repairs", [(it.result_path, it.result) for it in result.files], [it.id for it in faults]
    marked = [merge.result.get(each.file) for each in faults]
    return merge.inputs.memo.get((key, marked), partial(_repairs, merge, result, faults))


def _repairs(merge: MergeResult, result: MergeResult, faults: Sequence[Finding]) -> dict[str, Resolution]:
    parents = parent_resolvers(merge)
    fixes: dict[str, Resolution] = {}
    for path, group in groupby(faults, key=lambda each: each.file):
        file = RepairedFile(merge, result, path)
        for finding in islice(group, _IN_ONE_FILE):
            site = Site(file.result, finding, parents, file.lines_of(finding))
            if (repair := _first_repair(site)) and (suggestion := file.suggest(repair)):
                fixes[finding.id] = suggestion
    return fixes


def _first_repair(site: Site) -> Repair | None:
    try:
        with suppress(Unreadable):
            return next(filter(None, (repair(site) for repair in REPAIRS[site.finding.rule])), None)
    except Exception as error:  # a finding without a suggestion is always a safe answer
        LOG.warning("No repair could be worked out in %r: %r", site.finding.file, error)
    return None
