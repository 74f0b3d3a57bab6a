"""Measure `review` on real fixes from BugsInPy, beside a single prompt to the same model.

Usage: CORPUS=DIR review_bugs.py WORK [--count N] [--skip N] [--seed N]

DIR holds clones of soarsmu/BugsInPy and of the projects below. A reversed fix adds a bug, and a forward one is a
control; no fix is used both ways, and no test changes with it. Each run goes as far as the answers allow. Then it
lists the requests that wait (exit status 3), or prints the figures. Give each file of WORK/requests/ROLE/ to a model
in a fresh context; the file says where its answer goes.
"""

import argparse
import random
import re
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

from answering import borrow, head_of, publish

from recuse.core.config import Config
from recuse.core.model_log import ModelOptions
from recuse.core.review_target import Change
from recuse.court.answers import Defects
from recuse.court.review.code import ReviewedCode
from recuse.court.review.located_claims import locate
from recuse.court.review.prompt_pieces import of_change
from recuse.court.role_client import RoleClient
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.models.budget import by_role
from recuse.models.calls import Pending
from recuse.models.client import Client, ModelRequest
from recuse.models.settings import ModelSelection, RoleModels, Settings
from recuse.models.specs import parse
from recuse.workflows.review.pipeline import examine

PROJECTS = {
    "black": "psf/black",
    "fastapi": "fastapi/fastapi",
    "keras": "keras-team/keras",
    "luigi": "spotify/luigi",
    "scrapy": "scrapy/scrapy",
    "thefuck": "nvbn/thefuck",
    "tqdm": "tqdm/tqdm",
}
SINGLE = (
    "You are a careful code reviewer. Review this diff, and report the defects that it brings in. In each finding, "
    "`evidence` quotes the code and `proof` says what goes wrong. CRITICAL and HIGH findings block the change. "
    "Use nothing but this request."
)


@dataclass
class Case:
    repo: str
    name: str
    buggy: str
    fixed: str


def fixes(work: Path, project: str, chance: random.Random) -> Iterator[Case]:
    """Those whose files the clone has. The fixed version differs from the buggy one in the patch's files alone."""
    with borrow(work, "soarsmu/BugsInPy") as data, borrow(work, PROJECTS[project]) as repo:
        listed = Tree.load(data, head_of("soarsmu/BugsInPy"))
        folders = [
            path.removesuffix("bug.info")
            for path in listed
            if re.match(rf"projects/{project}/.*bug.info", path)
        ]
        for folder in chance.sample(folders, len(folders)):
            ids = dict(re.findall(r'(\w+)_commit_id="(\w+)"', listed.read(f"{folder}bug.info").decode()))
            paths = re.findall(r"(?m)^\+\+\+ b/(\S+\.py)", listed.read(f"{folder}bug_patch.txt").decode())
            if not paths or not all(repo.find(ids[each]) for each in ("buggy", "fixed")):
                continue
            buggy, fixed = (Tree.load(repo, ids[each]) for each in ("buggy", "fixed"))
            if all(buggy.read(path) and fixed.read(path) and buggy[path] != fixed[path] for path in paths):
                mended = buggy.changed({path: fixed[path] for path in paths})
                name = f"{project} {folder.split('/')[-2]}"
                yield Case(
                    PROJECTS[project], name, repo.resolve(ids["buggy"]), repo.synthetic_commit(mended.write())
                )


def single_prompt(
    client: Client, repo: Repository, code: ReviewedCode, change: Change
) -> list[tuple[str, int]]:
    """The place of each finding that blocks."""
    diff = repo.run("diff-tree", "-p", change.before, change.after).decode(errors="replace")
    try:
        answer = client.ask(ModelRequest("single", SINGLE, diff, Defects)).value
    except Pending:
        return []
    found = (locate(code, defect, passages(code)) for defect in answer.findings if defect.severity.is_grave)
    return [(each.file, each.line) for each in found]


def passages(code: ReviewedCode) -> list:
    paths = sorted(code.after.differing(code.before))
    return [
        each for path in paths for each in of_change(path, code.document(path, True), code.document(path))
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=lambda name: Path(name).resolve())
    parser.add_argument("--count", type=int, default=30, help="of each kind")
    parser.add_argument("--skip", type=int, default=60, help="the first fixes, on which prompts were tuned")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    work, counts = given.work, Counter()
    turns = zip_longest(*(fixes(work, name, random.Random(f"{given.seed} {name}")) for name in PROJECTS))
    cases = list(
        islice((case for turn in turns for case in turn if case), given.skip, given.skip + 2 * given.count)
    )
    selection = ModelSelection(
        dict.fromkeys(("reviewer", "verifier", "single"), RoleModels((parse("handoff", ()),))), Settings()
    )
    with Client(selection, work / "answers", work / "handoff") as client:
        for number, case in enumerate(cases):
            kind, (before, after) = (
                ("reversed", (case.fixed, case.buggy))
                if number % 2
                else ("forward", (case.buggy, case.fixed))
            )
            change = Change(title=case.name, before=before, after=after, settings=before)
            with borrow(work, case.repo) as repo:
                shutil.rmtree(repo.git_dir / "recuse", ignore_errors=True)  # so that every call is counted
                report = examine(repo, change, Config(), RoleClient(client, ModelOptions()))
                code = ReviewedCode(Tree.load(repo, before), Tree.load(repo, after), Config())
                grave = [each for each in report.findings if each.severity.is_grave or each.blocks]
                blocks = {
                    "recuse review": [(each.file, each.line - 1) for each in report.blocking],
                    "its reviewers, unverified": [(each.file, each.line - 1) for each in grave],
                    "a single prompt": single_prompt(client, repo, code, change),
                }
                for method, places in blocks.items():
                    is_hit = any(
                        each.file == file and line in each.span
                        for file, line in places
                        for each in passages(code)
                    )
                    counts[method, kind] += is_hit if kind == "reversed" else bool(places)
            if not client.pending:
                print(
                    f"{case.name:12} {kind:9}", *(len(places) for places in blocks.values()), file=sys.stderr
                )
    if publish(work, work / "handoff"):
        return 3
    print(f"{len(cases)} fixes\n{'':28}{'bugs found':>12}{'false blocks':>14}")
    for method in blocks:
        print(f"{method:28}{counts[method, 'reversed']:>12}{counts[method, 'forward']:>14}")
    for role, used in by_role(client.spent.values()).items():
        print(f"{role}: {used['calls']} calls, {used['input_tokens'] + used['output_tokens']:,} tokens")
    return 0


if __name__ == "__main__":
    sys.exit(main())
