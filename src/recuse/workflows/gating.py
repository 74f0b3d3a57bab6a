"""Put the result of a merge through the user's gates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from recuse.checks.scene import Scene, Sides
from recuse.core.config import FILE
from recuse.core.decisions import Decision
from recuse.core.findings import Finding
from recuse.core.report import Observation, Unchecked
from recuse.core.sides import Side
from recuse.gates.judge import Change, judge
from recuse.gates.permit import Permit
from recuse.gates.runner import Runner


def runner_for(sides: Sides, permit: Permit) -> Runner:
    return Runner(permit, sides.config.scratch, sides.commits.ours)


def run_gates(scene: Scene, permit: Permit | None, decisions: Sequence[Decision]) -> Iterator[Observation]:
    """Without a permit, only say that they were not run."""
    sides = scene.sides
    names = ", ".join(gate.name for gate in sides.config.gate)
    if not names:
        yield Unchecked(f"build and tests, as {FILE} names no gate")
    elif permit is None:
        yield Unchecked(f"gates ({names}), which run in a real merge, or with `audit --gates`")
    elif scene.open:
        yield Unchecked(f"gates ({names}), which wait until no conflict is open")
    else:
        files = {file.result_path: file for file in scene.files}
        moved = {old: new for new, file in files.items() if new and (old := file.paths.ours) and old != new}
        accepted = {finding for decision in decisions for finding in decision.waives}
        change = Change(sides.ours.tree, scene.result, moved, partial(_respelled, sides), accepted)
        for gate in sides.config.gate:
            for item in judge(gate, change, runner_for(sides, permit)):
                if isinstance(item, Finding) and (file := files.get(item.file)):
                    lines = [item.evidence.encode()]
                    commits = (each for side in Side for each in sides[side].blame(file.names, lines))
                    item = replace(item, commits=tuple(commits))
                yield item


def _respelled(sides: Sides, word: str) -> str:
    return sides.renames[Side.THEIRS].apply(word.encode()).decode(errors="replace")
