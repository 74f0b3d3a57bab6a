"""On request, have the judge read the risky places of a merge that no model wrote."""

from collections.abc import Callable, Container
from dataclasses import replace

from recuse.checks.ledger.chunks import Chunk
from recuse.checks.ledger.entries import changers
from recuse.checks.ledger.texts import Texts
from recuse.checks.scene import File, Scene, Sides
from recuse.core.conflicts import paths_of
from recuse.core.decisions import Source
from recuse.core.docket import Docket, ModelOptions
from recuse.core.findings import Finding, Severity
from recuse.core.report import Report
from recuse.core.sides import Side
from recuse.court.bench import Bench
from recuse.court.merge import reading
from recuse.court.merge.background import Background
from recuse.court.workload import withheld
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.models.calls import Unanswered
from recuse.runs.store import Run
from recuse.workflows.common.model_results import enter
from recuse.workflows.common.sitting import lineup, sitting
from recuse.workflows.merge.assess import open_conflicts

Reader = Callable[[Scene], list[Finding]]
_UNSEEN = "by the judge, which sees no secret, generated or oversized code"


def read_run(bench: Bench, sides: Sides, run: Run, tree: Tree) -> None:
    """The judge's earlier findings in a file stand until it has read that file again."""
    docket = run.docket
    left = paths_of(open_conflicts(run, tree))
    left |= {decision.file for decision in run.decisions if decision.source is Source.AUTO_EXECUTOR}
    found = _read(bench, Scene(sides, tree), docket, left)
    docket.opinions = [
        *(each for each in found if each.file not in docket.unread),
        *(each for each in docket.opinions if each.file in docket.unread or each.file in left),
    ]


def with_judge(repo: Repository, options: ModelOptions, audit: Callable[[Reader], Report]) -> Report:
    """All merges of a range share one budget."""
    docket = Docket(options)
    with sitting(repo, lineup(options), docket) as bench:
        report = audit(lambda scene: _read(bench, scene, docket, scene.open))
    enter(docket, report)
    if docket.pending:
        report = replace(report, next_steps=["recuse answer  # then run this audit again"])
    return report


def _read(bench: Bench, scene: Scene, docket: Docket, left: Container[str]) -> list[Finding]:
    """What the judge failed to read, or was not shown, goes to the docket."""
    background, places = Background(scene.sides), []
    for file in scene.files:
        is_merged = not file.is_copied and file.result and file.path not in left
        if is_merged and changers(file) and (texts := Texts.of(scene.sides, file)):
            documents = [*texts.versions, texts.result]
            whole = b"".join(document.text for document in documents)
            for place in reading.risky_places(scene, file, texts):
                spans = zip(documents, (*place.lines, place.result), strict=True)
                region = [b"".join(document.lines[span.start : span.stop]) for document, span in spans]
                if withheld(scene.sides, file.path, whole, region):
                    docket.unseen[file.path] = _UNSEEN
                else:
                    places.append((file, texts, place))

    def one(item: tuple[File, Texts, Chunk]) -> list[Finding]:
        file, texts, place = item
        lines = [texts.versions[side].lines[line] for side in Side for line in place.lines[side]]
        commits = scene.blame(file, lines)
        blank = Finding(
            id="", rule=reading.RULE, title="", severity=Severity.HIGH, file=file.path, commits=commits
        )
        try:
            return reading.read(bench, background, blank, texts, place)
        except Unanswered as error:
            docket.unread[file.path] = str(error)
            return []

    found = (each for findings in bench.client.each("Reading", one, places) for each in findings)
    return list({finding.id: finding for finding in found}.values())
