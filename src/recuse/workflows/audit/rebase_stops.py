"""Apply the decisions that were made where a rebase stopped to the audit of the whole rebase.

Where a rebase stops, git calls upstream ours. So a finding there and one of the audit have opposite sides.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from recuse.core.decisions import Decision
from recuse.core.findings import Finding
from recuse.core.sides import Side
from recuse.git.history import is_ancestor
from recuse.git.trees import Tree
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergeResult
from recuse.runs.run import MergeRun, standing
from recuse.runs.store import Store
from recuse.syntax.tokens import has_word
from recuse.workflows.merge.hand_edits import is_result_of

_Waived = Mapping[tuple[str, str], Finding]  # by the commit that was being picked, and the finding's id


def decided_at_stops(merge: MergeResult, result: str, blocking: Sequence[Finding]) -> Iterator[Decision]:
    """The decisions of this rebase's stops, each with the findings of the audit that it waives."""
    inputs = merge.inputs
    runs = Store(inputs.repo).merges_of(inputs.ours.history.commits) if blocking else ()
    stops = standing(run for run in runs if run.state.rebased == inputs.commits.ours)
    waivers = [
        (stop, decision, [each for each in stop.report.findings if each.id in decision.waives])
        for stop in stops
        if stop.report.decisions and _went_into(stop, merge, result)
        for decision in stop.report.decisions
    ]
    # A step that was tried twice has waived its lines once.
    waived = {(stop.state.commits.theirs, it.id): it for stop, _, findings in waivers for it in findings}
    losses = [each for each in blocking if waived and _is_accounted_for(merge, each, blocking, waived)]
    for stop, decision, findings in waivers:
        ids = [
            each.id
            for each in blocking
            if any(
                _shares_lines(merge, each, it) if each in losses else _is_same(merge, each, it, stop)
                for it in findings
            )
        ]
        if ids:
            yield replace(decision, waives=tuple(ids))


def _went_into(stop: MergeRun, merge: MergeResult, result: str) -> bool:
    """Whether the rebase went on from this stop, and with all that was edited by hand there."""
    repo, commits = merge.inputs.repo, stop.state.commits
    onto = merge.inputs.commits.theirs
    kept = onto if commits.ours == onto else f"{commits.ours}^"  # a fixup replaces the commit before it
    if not (is_ancestor(repo, onto, commits.ours) and is_ancestor(repo, kept, result)):
        return False
    later = repo.lines("rev-list", "--first-parent", f"{commits.ours}..{result}")
    inputs = MergeInputs(repo, commits, merge.inputs.config)
    step = MergeResult(inputs, merge.result.relative(later[-1] if later else result))
    return is_result_of(stop, step)


def _is_accounted_for(
    merge: MergeResult, loss: Finding, blocking: Sequence[Finding], waived: _Waived
) -> bool:
    """Whether each line of a loss was waived as often as the file loses it. If not, nothing tells which was meant.

    A patch's lines must have been waived where that patch stopped.
    """
    place = loss.rule, loss.file, loss.side
    lost = _code(*(it for it in blocking if (it.rule, it.file, it.side) == place))
    allowed = _code(*(it for it in waived.values() if _is_alike(merge, replace(loss, entity=""), it)))
    near = {key: it for key, it in waived.items() if _is_alike(merge, loss, it)}
    patches = {it.oid for it in loss.commits if it.side is Side.OURS} if loss.side is Side.OURS else set()
    return (
        loss.is_loss
        and bool(lines := _code(loss))
        and lines <= _code(*near.values())
        and all(lost[line] <= allowed[line] for line in lines)
        and patches <= {picked for picked, _ in near}
    )


def _shares_lines(merge: MergeResult, loss: Finding, waived: Finding) -> bool:
    return _is_alike(merge, loss, waived) and bool(_code(loss) & _code(waived))


def _is_same(merge: MergeResult, finding: Finding, waived: Finding, stop: MergeRun) -> bool:
    """Whether both are at one line of the same file. For a loss, the version that was lost must be the same too."""
    if not _is_alike(merge, finding, waived) or finding.rule == "gate":
        return False
    pairs = [(merge.result, stop.state.tree)]
    if finding.is_loss and finding.side:
        pairs.append((merge.inputs[finding.side].tree, stop.state.commits[finding.side.other]))
    shown = {(it.line, it.lines, it.names) for it in (finding, waived)}
    return len(shown) == 1 and all(
        now.get(finding.file) == Tree.load(now.repo, then, f":(literal){waived.file}").get(waived.file)
        for now, then in pairs
    )


def _is_alike(merge: MergeResult, finding: Finding, waived: Finding) -> bool:
    side = waived.side and waived.side.other
    is_in_file = waived.file in merge.inputs.names_of(finding.file)
    is_in_place = is_in_file and finding.entity in ("", waived.entity)
    return is_in_place and (finding.rule, finding.side) == (waived.rule, side)


def _code(*findings: Finding) -> Counter[bytes]:
    return Counter(line.strip() for each in findings for line in each.lines if has_word(line))
