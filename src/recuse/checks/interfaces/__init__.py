"""One side changed an interface, and the other side's code still uses the old one.

A use is at fault only if it resolves in the parent that wrote it and does not in the result. What this
package cannot understand, it fails to understand in both, and so says nothing.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain

from recuse.checks.around_conflicts import around_conflicts
from recuse.checks.interfaces import unused_imports
from recuse.checks.interfaces.abstract_methods import unimplemented
from recuse.checks.interfaces.demands import unmet_demands
from recuse.checks.interfaces.file_candidates import FileCandidates, candidates_by_file
from recuse.checks.interfaces.file_versions import BrokenUse, View, Views
from recuse.checks.interfaces.imports import broken_imports
from recuse.checks.interfaces.messages import merge_finding, moved_code_finding
from recuse.checks.interfaces.overrides import stale_overrides
from recuse.checks.interfaces.project import Project, ScriptCache, SourceCache, Unreadable
from recuse.checks.interfaces.query_cache import QueryCache
from recuse.checks.interfaces.resolver import Resolver
from recuse.checks.interfaces.source_diffs import KnownDiffs
from recuse.checks.interfaces.uses import broken_uses
from recuse.core import parallel
from recuse.core.findings import Finding
from recuse.core.report import Unchecked
from recuse.core.sides import Side
from recuse.merging.result import MergeResult

_BATCH = 8  # files; neighbours need the same declarations

USE_CHECKS = (broken_imports, broken_uses, stale_overrides, unmet_demands)


class Faults(dict[tuple[str, bytes, str], list[tuple[Side, BrokenUse]]]):
    """The faults by path, name and kind, each with the side that wrote the use."""

    def __init__(self, is_assumed: Callable[[str, int], bool] = lambda path, line: False) -> None:
        self._is_assumed = is_assumed

    def collect(self, path: str, user: Side, faults: Iterator[BrokenUse]) -> None:
        """Add the faults, less the lines that stand in for an open conflict."""
        with suppress(Unreadable):
            for fault in faults:
                if lines := [line for line in fault.lines if not self._is_assumed(path, line)]:
                    key = path, fault.name, fault.kind
                    self.setdefault(key, []).append((user, fault._replace(lines=lines)))


def check(merge: MergeResult) -> list[Finding | Unchecked]:
    key = "interfaces", [(file.result_path, file.result) for file in merge.files], sorted(merge.open)
    asked = [each.id for each in merge.conflicts]
    work = partial(_check, parent_resolvers(merge, ScriptCache), {})
    return merge.inputs.memo.get((key, asked), lambda: around_conflicts(work, merge))


def parent_resolvers(merge: MergeResult, cache: type[SourceCache] = SourceCache) -> dict[Side, Resolver]:
    inputs = merge.inputs
    sources = cache(inputs.repo.blobs, inputs.ours.changed | inputs.theirs.changed)
    return {side: Resolver(Project(sources, inputs[side].tree)) for side in Side}


def _check(
    parents: dict[Side, Resolver], diffs: KnownDiffs, merge: MergeResult, paths: Collection[str] | None
) -> list[Finding | Unchecked]:
    sources = parents[Side.OURS].project.sources
    result = Project(sources, merge.result, merge.open, merge.assumed)
    cases, cache = candidates_by_file(merge, result, diffs, paths), QueryCache(result, merge.inputs.memo)
    findings = list(unused_imports.check(merge, paths))
    unchecked = sources.unchecked()

    def run_check(case: FileCandidates, project: Project) -> tuple[list[Finding], list[Unchecked]]:
        return list(_check_one(merge, project, parents, case)), sources.unchecked()

    keys = [(case.key(result), merge.assumed.get(case.path)) for case in cases]

    def judge(batch: Sequence[int]) -> list[tuple[list[Finding], list[Unchecked]]]:
        return [cache.get(keys[at], partial(run_check, cases[at])) for at in batch]

    batches = parallel.batches(range(len(cases)), _BATCH)
    is_heavy = sum(not cache.has_seen(key) for key in keys) > 3 * _BATCH
    judged = parallel.each("Checking uses", judge, batches, is_heavy, *merge.inputs.caches)
    for found, refused in chain.from_iterable(judged):
        findings += found
        unchecked += refused
    return [*findings, *sorted(set(unchecked), key=lambda each: each.file)]


def _check_one(
    merge: MergeResult, result: Project, parents: dict[Side, Resolver], case: FileCandidates
) -> Iterator[Finding]:
    """The findings in one file. The result's resolvers are new, so that all they know was asked of `result`."""
    inputs, path, found = merge.inputs, case.path, Faults(merge.is_assumed)
    here = View(Resolver(result), path), View(Resolver(result, thorough=True), path)
    views = {
        user: Views(*here, *(View(parents[s], case.paths[s]) for s in (user, user.other))) for user in Side
    }
    for user, candidates in case.uses:
        for run_check in USE_CHECKS:
            found.collect(path, user, run_check(views[user], candidates))
    for user, change, interfaces in case.classes:
        found.collect(path, user, unimplemented(views[user], change, interfaces))
    for _, faults in sorted(found.items()):
        user = faults[0][0]
        yield merge_finding(inputs, result, path, user, case.paths[user], [it for _, it in faults])
    for user, origin, candidates in case.moved:
        moved = Faults(merge.is_assumed)
        from_origin = views[user]._replace(user=View(parents[user], origin))
        moved.collect(path, user, broken_uses(from_origin, candidates))
        for key in sorted(moved.keys() - found.keys()):
            found[key] = moved[key]
            yield moved_code_finding(inputs, result, path, user, origin, [it for _, it in moved[key]])
