"""Imports of both sides that close a cycle which the compiler refuses, or which fails when it is loaded."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from recuse.checks.around_conflicts import around_conflicts
from recuse.checks.import_cycles.graph import Import, ImportGraph
from recuse.checks.import_cycles.loading import error_of, is_followed, load
from recuse.checks.interfaces.project import Project, SourceCache, Unreadable
from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.report import Unchecked
from recuse.core.sides import Side
from recuse.merging.result import MergeResult
from recuse.syntax.symbols.modules import Module


def check(merge: MergeResult) -> list[Finding | Unchecked]:
    return around_conflicts(_check, merge)


def _check(merge: MergeResult, paths: Collection[str] | None) -> Iterator[Finding]:
    sources = SourceCache(merge.inputs.repo.blobs)
    changed = [file.result_path for file in merge.files if file.result_path]
    families = {rules.family: rules for rules in map(sources.rules, changed) if rules and rules.loading}
    for rules in families.values():
        result = ImportGraph(Project(sources, merge.result, merge.open), rules)
        parents = {side: ImportGraph(Project(sources, merge.inputs[side].tree), rules) for side in Side}
        for cycle in _new_cycles(result, parents, changed):
            with suppress(Unreadable):
                if judged := _judge(result, parents, cycle):
                    yield _finding(merge, result, parents, cycle, *judged)


def _new_cycles(
    result: ImportGraph, parents: dict[Side, ImportGraph], changed: list[str]
) -> list[list[Import]]:
    """The cycles that neither parent has whole. Each holds an import that is new to ours, and one new to theirs."""
    tree = result.project.tree
    differing = {
        it: [path for path in changed if tree[path] != it.project.tree.get(path)] for it in parents.values()
    }

    def new_to(parent: ImportGraph, paths: list[str]) -> list[Import]:
        return [item for path in paths for item in result.of_file(path).values() if not parent.has(item)]

    nearer, further = sorted(differing, key=lambda parent: len(differing[parent]))
    starts = new_to(nearer, differing[nearer])
    reached = result.routes(item.target for item in starts)
    # No route leads through a test, so a cycle with one is found only from there.
    inside = [path for path in differing[further] if result.module_of(path) in reached]
    starts += new_to(
        further, [it for it in inside if not result.loading.is_imported(it, result.project.text(it))]
    )
    cycles = (result.cycle_through(item) for item in starts if result.module_of(item.path) in reached)
    new = (it for it in cycles if not any(all(map(parent.has, it)) for parent in parents.values()))
    return list({frozenset(item.target for item in cycle): cycle for cycle in new}.values())


def _judge(
    result: ImportGraph, parents: dict[Side, ImportGraph], cycle: list[Import]
) -> tuple[Severity, str] | None:
    """How grave the cycle is, and why. None if it does no harm."""
    if result.loading.refuses_cycles:
        is_real = all(is_followed(result, item) for item in cycle)
        return (Severity.HIGH, f"{result.rules.family} refuses a cycle of imports.") if is_real else None
    if not any(error_of(result, cycle[n:] + cycle[:n]) for n in range(len(cycle))):
        return None
    members = [item.target for item in cycle]
    failing = [proof for entry in members if (proof := _new_failure(result, parents, entry))]
    if not failing:
        return None
    if len(failing) == len(members) or not (programs := _programs(result, members)):
        return Severity.HIGH, failing[0]
    proof = next(filter(None, (_new_failure(result, parents, entry) for entry in programs)), "")
    return (
        (Severity.HIGH, proof) if proof else (Severity.MEDIUM, f"{failing[0]} No file here starts that way.")
    )


def _new_failure(result: ImportGraph, parents: dict[Side, ImportGraph], entry: Module) -> str:
    """How loading the module first fails in the result. Empty if it does not, or does in a parent too."""
    error = load(result, entry)
    if not error or any(load(parent, entry) for parent in parents.values()):
        return ""
    name, first, last = error.name.decode(errors="replace"), error.cycle[0], error.cycle[-1]
    return f"If {entry.name} is loaded first, {last.path} needs `{name}` before {first.path} has defined it."


def _programs(graph: ImportGraph, members: list[Module]) -> list[Module]:
    """The files that nothing imports, such as scripts and tests, and that load one of the modules."""
    modules = [graph.module_of(path) for path in graph.project.files(graph.rules.family, None)]
    imported = {target for module in modules for target in graph.of_module(module)}
    return [it for it in modules if it not in imported and not graph.routes([it]).keys().isdisjoint(members)]


def _finding(
    merge: MergeResult,
    result: ImportGraph,
    parents: dict[Side, ImportGraph],
    cycle: list[Import],
    severity: Severity,
    proof: str,
) -> Finding:
    """The finding, shown at an import that their side lacks."""
    written = {side: next(it for it in cycle if not parents[side.other].has(it)) for side in Side}
    start = cycle.index(written[Side.OURS])
    cycle = cycle[start:] + cycle[:start]
    numbers = [result.project.text(item.path).count(b"\n", 0, item.start) + 1 for item in cycle]
    names = [item.target.name or "." for item in (cycle[-1], *cycle)]
    return Finding(
        id=fingerprint("cycle", *sorted(names[1:])),
        rule="cycle",
        title=f"The imports of both sides form a cycle: {' -> '.join(names)}.",
        severity=severity,
        file=cycle[0].path,
        line=numbers[0],
        evidence="".join(
            quote([it.line.strip()], f"{it.path}:{n}  ") for it, n in zip(cycle, numbers, strict=True)
        ),
        proof=proof,
        commits=tuple(
            commit for side, it in written.items() for commit in merge.inputs[side].blame([it.path])
        ),
    )
