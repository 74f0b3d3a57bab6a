"""Measure the executor and the judge on real conflicts, with an agent answering through `handoff`.

Usage: CORPUS=DIR models.py MANIFEST.tsv WORK [--count N] [--seed N] [--apart EARLIER_WORK]

The first run draws the sample into WORK. Each run takes every dispute as far as the answers allow. Then it
lists the requests that wait (exit status 3), or prints the figures. Give each file of WORK/requests/ROLE/ to
a model in a fresh context; the file says where its answer goes. No request holds what people committed.
"""

import argparse
import csv
import json
import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

import msgspec
from answering import borrow, publish

from recuse.core.conflicts import Conflict
from recuse.core.model_log import ROLES, DisputeRecord, Ending, ModelLog, ModelOptions
from recuse.core.sides import Versions
from recuse.court.answers import Proposal, Verdict
from recuse.court.dispute import TOOLS
from recuse.court.merge.background import Background
from recuse.court.merge.conflicts import ConflictTask, MarkedFile
from recuse.court.merge.other_edits import OtherEdits
from recuse.court.privacy import withheld
from recuse.court.role_client import RoleClient
from recuse.git.merging import common_ancestor, merge_bases, merge_trees
from recuse.git.repository import Repository
from recuse.merging.inputs import MergeInputs
from recuse.models.budget import by_role
from recuse.models.calls import Handoff
from recuse.models.client import Client
from recuse.models.record import Record
from recuse.models.schemas import read
from recuse.models.settings import ModelSelection, RoleModels, Settings
from recuse.models.specs import parse
from recuse.resolve.draft import draft
from recuse.syntax.diff import diff, matches
from recuse.syntax.document import split_lines
from recuse.syntax.languages import language_of
from recuse.syntax.lines import without_whitespace
from recuse.syntax.markers import Style
from recuse.workflows.merge.settle import settle
from recuse.workflows.merge.with_models.conflicts import run_tasks
from recuse.workflows.replay import agrees

ANCHOR = 3  # lines on each side of a region that the committed file must still have
GROUNDS = {
    "It drops": "a declared drop",
    "The executor is in doubt": "the executor's doubt",
    "The judge is in doubt": "the judge's doubt",
    "The tools are in doubt": "the tools' doubt",
}
COMMENT = re.compile(rb"\s*(#\s|//|/\*|\*[\s/])")


@dataclass
class Case:
    repo: str
    merge: str
    commits: Versions[str]
    content: bytes  # the file as rules left it
    conflicts: list[Conflict]  # all that are open in it
    chosen: int = 0

    @property
    def conflict(self) -> Conflict:
        return self.conflicts[self.chosen]


def committed_text(repo: Repository, case: Case) -> bytes | None:
    """What people put in the region's place; None unless they left the lines around it alone."""
    oid = repo.blobs.find(case.merge, case.conflict.path)
    lines = split_lines((oid and repo.blobs.read(oid)) or b"")
    file = MarkedFile(case.content, case.conflicts)
    content, spans = file.text.filled([b"\0\n"] * len(file.conflicts))
    own, (number, *others) = split_lines(content), file.numbers(case.conflict.id)
    hunks = diff(*([line.rstrip(b"\r\n") for line in each] for each in (own, lines)))
    places = {-1: -1, len(own): len(lines), **dict(matches(hunks, len(own)))}
    at = spans[number].start
    for step in (-1, 1):
        anchor = [line for line in range(at + step, at + step * (ANCHOR + 1), step) if -1 <= line <= len(own)]
        if not all(line in places for line in anchor) or len({places[line] - line for line in anchor}) > 1:
            return None
    return b"".join(lines[places[at - 1] + 1 : places[at + 1]]) if lines and not others else None


def draw_from(repo: Repository, row: dict[str, str], chance: random.Random, seen: set[str]) -> Case | None:
    """One conflict of one source file, which rules leave open. Only that file is merged by the rules."""
    merged = merge_trees(repo, row["ours"], row["theirs"])
    paths = [path for path, stages in sorted(merged.stages.items()) if all(stages) and is_source(path)]
    paths = [path for path in paths if path not in seen]
    if not paths:
        return None
    base = common_ancestor(repo, merge_bases(repo, row["ours"], row["theirs"]))
    inputs = MergeInputs(repo, Versions(base, row["ours"], row["theirs"]))
    for path in chance.sample(paths, len(paths)):
        alone = replace(merged, stages={path: merged.stages[path]}, messages=[])
        tree, conflicts, _ = settle(inputs, draft(inputs, alone, Style(Versions("base", "fork", "upstream"))))
        conflicts = [replace(conflict, suggestion=None) for conflict in conflicts if conflict.region]
        for chosen in chance.sample(range(len(conflicts)), len(conflicts)):
            case = Case(row["repo"], row["merge"], inputs.commits, tree.read(path), conflicts, chosen)
            is_withheld = withheld(inputs, path, case.content, case.conflict.region)
            if not is_withheld and committed_text(repo, case) is not None:
                return case
    return None


def is_source(path: str) -> bool:
    return bool(language_of(path).grammar) and not language_of(path).data


def sample(manifest: Path, work: Path, count: int, seed: int, earlier: list[Case]) -> list[Case]:
    """The forks take turns. No merge gives more than one conflict, and no file of `earlier` gives any."""
    chance, forks, cases = random.Random(seed), defaultdict(list), {}
    with manifest.open(newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            forks[row["repo"]] += [row] * (row["kind"] == "fork")
    turns = zip_longest(*(chance.sample(rows, len(rows)) for rows in forks.values()))
    for row in (row for turn in turns for row in turn if row):
        with borrow(work, row["repo"]) as repo:
            seen = {case.conflict.path for case in earlier if case.repo == row["repo"]}
            if case := draw_from(repo, row, chance, seen):
                cases.setdefault(case.conflict.id, case)
        print(f"Drawn: {len(cases)} of {count}", end="\r", file=sys.stderr)
        if len(cases) == count:
            break
    return list(cases.values())


def drawn_in(work: Path) -> list[Case]:
    return msgspec.convert(json.loads((work / "sample.json").read_text()), list[Case])


def run_case(roles: RoleClient, work: Path, case: Case) -> tuple[DisputeRecord, bytes]:
    """Its dispute, and the committed text."""
    with borrow(work, case.repo) as repo:
        inputs, model_log = MergeInputs(repo, case.commits), ModelLog()
        merged = inputs.ours.tree.relative(merge_trees(repo, case.commits.ours, case.commits.theirs).tree)
        tree = merged.changed({case.conflict.path: merged.entry_for(case.conflict.path, case.content)})
        file, outside = MarkedFile(case.content, case.conflicts), OtherEdits(inputs, tree, case.conflicts)
        task = ConflictTask(inputs, Background(inputs), file, case.conflict, outside)
        run_tasks(roles, inputs, model_log, [task])
        return model_log.disputes[case.conflict.id], committed_text(repo, case)


def is_right(text: bytes, committed: bytes, case: Case) -> bool:
    """The executor is told to mark differences, so comments that no version has are not compared."""
    known = {without_whitespace(line) for version in case.conflict.region for line in version.splitlines()}
    one, other = (
        b"\n".join(
            line for line in each.splitlines() if without_whitespace(line) in known or not COMMENT.match(line)
        )
        for each in (text, committed)
    )
    return agrees(one, other)


def events(
    case: Case, dispute: DisputeRecord, committed: bytes, record: Record
) -> Iterator[tuple[str, bool]]:
    """What happened in one dispute, each with whether the answer concerned agrees with the committed text."""
    right, stoppers = False, set()
    for turn in dispute.turns:
        if turn.speaker == "executor":
            proposal = read(record.get(turn.call).answer, Proposal)
            right = is_right(proposal.resolution.encode(), committed, case)
            yield from [("first answers, unchecked", right)] * (turn.round == 1)
        is_objection = turn.speaker == "judge" and read(record.get(turn.call).answer, Verdict).against
        if (turn.speaker == TOOLS or is_objection) and turn.speaker not in stoppers:
            stoppers.add(turn.speaker)
            yield f"stopped by the {turn.speaker}", right
    right = dispute.new is not None and is_right(dispute.new, committed, case)
    yield dispute.ending, right
    if dispute.ending is Ending.SUGGESTED:
        ground = next((name for said, name in GROUNDS.items() if said in dispute.why), "another reason")
        yield f"suggested, for {ground}", right


def report(
    cases: list[Case], finished: list[tuple[DisputeRecord, bytes]], client: Client, work: Path
) -> None:
    counts, agreeing = Counter[str](), Counter[str]()
    for case, (dispute, committed) in zip(cases, finished, strict=True):
        for event, right in events(case, dispute, committed, Record(work / "answers")):
            counts[event] += 1
            agreeing[event] += right
    print(f"{len(cases)} conflicts from {len({case.repo for case in cases})} forks")
    print(f"{'':36}{'conflicts':>10}{'agree':>7}{'wrong':>7}")
    rows = ["first answers, unchecked", *(each for each in Ending if each is not Ending.WITHHELD)]
    for event in dict.fromkeys([*rows, "stopped by the tools", "stopped by the judge", *sorted(counts)]):
        wrong = f"{1 - agreeing[event] / counts[event]:.0%}" if counts[event] else "-"
        print(f"{event:36}{counts[event]:>10}{agreeing[event]:>7}{wrong:>7}")
    for role, used in by_role(client.spent.values()).items():
        calls, given, written = (used[key] / len(cases) for key in ("calls", "input_tokens", "output_tokens"))
        print(f"{role}, per conflict: {calls:.2f} calls, about {given:,.0f} tokens in and {written:,.0f} out")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("work", type=lambda name: Path(name).resolve())
    parser.add_argument("--count", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--apart", type=Path, action="append", default=[], help="an earlier WORK to avoid")
    given = parser.parse_args()
    work, drawn = given.work, given.work / "sample.json"
    if not drawn.exists():
        earlier = [case for folder in given.apart for case in drawn_in(folder)]
        cases = sample(given.manifest, work, given.count, given.seed, earlier)
        drawn.write_text(json.dumps(msgspec.to_builtins(cases or sys.exit("No conflict was found."))))
    cases = drawn_in(work)
    selection = ModelSelection(dict.fromkeys(ROLES, RoleModels((parse("handoff", ()),))), Settings())
    with Client(selection, work / "answers", Handoff(work / "handoff")) as client:
        roles = RoleClient(client, ModelOptions(allow_same_vendor=True))
        finished = [run_case(roles, work, case) for case in cases]
    if publish(work, work / "handoff"):
        return 3
    report(cases, finished, client, work)
    return 0


if __name__ == "__main__":
    sys.exit(main())
