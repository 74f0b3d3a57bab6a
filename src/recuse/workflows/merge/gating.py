"""Put the result of a merge through the user's gates."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from recuse.core.config import FILE, Gate
from recuse.core.decisions import Decision
from recuse.core.errors import BadInput
from recuse.core.failure import Failure
from recuse.core.findings import Finding
from recuse.core.report import NO_GATE, Observation, Report, Unchecked
from recuse.core.sides import Side
from recuse.gates.added import allowed_checks, joined
from recuse.gates.permit import Permit
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergedFile, MergeResult
from recuse.models import settings
from recuse.runs.run import MergeRun

if TYPE_CHECKING:
    from recuse.gates.runner import Runner

_BROKEN_CODE = ("interface", "syntax", "duplicate", "doubled", "markers")
"""The rules whose faults a compiler finds too. To accept any other, such as a loss, says nothing of the build."""


def runner_for(inputs: MergeInputs, permit: Permit) -> "Runner":
    from recuse.gates.runner import Runner  # most merges run no gate

    return Runner(permit, inputs.config.scratch, inputs.commits.ours, frozenset(settings.load().key_names))


def added_gates(
    inputs: MergeInputs, given: Sequence[Gate], offer: Callable[[str], bool] | None = None
) -> list[Gate]:
    """The gates that the user gave and, where `recuse.toml` has none, the quick checks that the clone allows.

    Someone who names a command is offered no other.
    """
    if inputs.config.gate:
        return joined([], given)
    return joined(allowed_checks(inputs.repo, inputs.commits.ours, None if given else offer), given)


def with_gates(run: MergeRun, given: Sequence[Gate], dropped: Sequence[str]) -> MergeRun:
    """The merge less the added gates with these names or commands, and with the given ones.

    A gate that found a failure stays, since only a decision waives a finding.
    """
    gates, notes = list(run.state.gates), list(run.state.notes)
    for name in dict.fromkeys(map(str.strip, dropped)):
        if not (gate := next((each for each in gates if name in (each.name, each.run)), None)):
            names = ", ".join(repr(each.name) for each in gates)
            cure = f"It has {names}." if names else f"One of {FILE} cannot be dropped."
            raise BadInput(f"This merge has no added gate {name!r}.", cure)
        if run.report.stats.get("gates", {}).get(gate.name) == "failed":
            raise BadInput(
                f"The gate {gate.name!r} has found a failure.", "Fix that, or accept it with `recuse decide`."
            )
        gates.remove(gate)
        notes.append(f"The gate `{gate.run}` was dropped from this merge.")
    return run.with_state(gates=joined(gates, given), notes=notes)


def run_gates(
    merge: MergeResult,
    report: Report,
    permit: Permit | None,
    decisions: Sequence[Decision],
    added: Sequence[Gate] = (),
) -> None:
    """Add what the gates say to the report. Without a permit, that is only that they were not run.

    An `added` gate needs no confirmation, since a person named or allowed that very command.
    """
    inputs, gates = merge.inputs, joined(merge.inputs.config.gate, added)
    names = ", ".join(gate.name for gate in gates)
    if not names:
        report.add(Unchecked(NO_GATE))
    elif permit is None:
        report.add(Unchecked(f"gates ({names}), which run in a real merge, or with `audit --gates`"))
    elif merge.open:
        report.add(Unchecked(f"gates ({names}), which wait until no conflict is open"))
    else:
        from recuse.gates.baseline import Comparison, check_gate

        files = {file.result_path: file for file in merge.files}
        moved = {old: new for new, file in files.items() if new and (old := file.paths.ours) and old != new}
        accepted = {finding for decision in decisions for finding in decision.waives}
        comparison = Comparison(inputs.ours.tree, merge.result, moved, partial(_renamed, inputs), accepted)
        for gate in gates:
            own = replace(permit, trusted=True) if any(gate.run == each.run for each in added) else permit
            found = list(check_gate(gate, comparison, runner_for(inputs, own)))
            report.add(*(_with_commits(inputs, files, item) for item in found))
            report.stats.setdefault("gates", {})[gate.name] = _outcome(found)
    report.built = set(report.stats.get("gates", {}).values()) == {"passed"}


def join_gate_findings(findings: list[Finding]) -> list[Finding]:
    """What a gate says of a line at which a check objects becomes part of that check's finding.

    Call it after all waivers. Only findings of one status join, so a failure that nobody accepted still blocks.
    """
    checked, failures = defaultdict(list), defaultdict(list)
    for finding in findings:
        if finding.rule in _BROKEN_CODE and finding.severity.is_grave:
            checked[finding.file, finding.status].append(finding)
    for failure in (each for each in findings if each.rule == "gate" and each.evidence):
        if host := next(
            (each for each in checked[failure.file, failure.status] if _points_at(each, failure)), None
        ):
            failures[host.id].append(failure)
    covered = {failure.id for own in failures.values() for failure in own}
    return [_covering(each, failures[each.id]) for each in findings if each.id not in covered]


def _points_at(finding: Finding, failure: Finding) -> bool:
    """Whether the gate's failure is at the finding's line, or at another that it quotes."""
    return finding.line == failure.line or failure.evidence.strip() in map(
        str.strip, finding.evidence.split("\n")
    )


def _covering(finding: Finding, failures: list[Finding]) -> Finding:
    said = dict.fromkeys(f"{failure.title} (line {failure.line})" for failure in failures)
    proof = "\n".join([finding.proof, *said]).lstrip("\n")
    return (
        replace(finding, proof=proof, covers=tuple(failure.id for failure in failures))
        if failures
        else finding
    )


def _outcome(found: Sequence[Observation]) -> str:
    if any(isinstance(item, Failure) for item in found):
        return "incomplete"
    return "failed" if any(isinstance(item, Finding) for item in found) else "passed"


def _with_commits(
    inputs: MergeInputs, files: Mapping[str | None, MergedFile], item: Observation
) -> Observation:
    if not isinstance(item, Finding) or item.file not in files or item.file == FILE:
        return item
    paths, code = files[item.file].names, item.evidence.encode().splitlines()
    return replace(item, commits=tuple(each for side in Side for each in inputs[side].blame(paths, code)))


def _renamed(inputs: MergeInputs, word: str) -> str:
    return inputs.renames[Side.THEIRS].apply(word.encode()).decode(errors="replace")
