"""Measure Recuse on real merges. Usage: CORPUS=DIR corpus.py MODE [WORD ...]

The modes are resolve, questions, ledger, clean and backports.
DIR holds a clone of each repository in manifests/, as DIR/owner+name. Words keep the rows whose repository or
kind holds one, or whose language is one. `resolve` includes Mergiraf if it is on PATH, and with no word it redraws
docs/resolve.svg. docs/benchmarks.md gives the method.
"""

import compileall
import csv
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from plot import draw

from recuse.core.parallel import cores
from recuse.git.merging import merge_trees
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.syntax import markers
from recuse.syntax.errors import MISREAD
from recuse.workflows.audit.flow import audit
from recuse.workflows.merge.flow import dry_run
from recuse.workflows.replay import agrees, comparable, score

HERE = Path(__file__).parent


def with_tool(repo, stages, *command):
    """What a tool makes of files named base, ours and theirs; None if it leaves a conflict."""
    for name, entry in zip(("base", "ours", "theirs"), stages, strict=True):
        (repo.cwd / name).write_bytes((entry and repo.blobs.read(entry.oid)) or b"")
    done = subprocess.run(command, cwd=repo.cwd, capture_output=True)
    return None if done.returncode else done.stdout


def with_git(repo, stages, option):
    return with_tool(repo, stages, "git", "merge-file", "--stdout", option, "ours", "base", "theirs")


def resolve(repo, row):
    commits = row["merge"], row["ours"], row["theirs"]
    counts, conflicted = score(repo, *commits), merge_trees(repo, *commits[1:]).stages
    for path, committed in comparable(repo, *commits)[0].items():
        stages = conflicted[path]
        if stages.ours and stages.theirs:
            answers = {"ours": with_git(repo, stages, "--ours"), "union": with_git(repo, stages, "--union")}
            if shutil.which("mergiraf"):
                command = ("mergiraf", "merge", "base", "ours", "theirs", "--path-name", path)
                answers["mergiraf"] = with_tool(repo, stages, *command)
            for tool, answer in answers.items():
                if answer is not None:
                    counts.update({tool: 1, f"{tool}_agrees": int(agrees(answer, committed))})
    return counts


def questions(repo, row):
    merged = merge_trees(repo, row["ours"], row["theirs"], style="merge")  # as git shows them by default
    texts = (repo.blobs.read_at(merged.tree, path) or b"" for path in merged.stages)
    plan = dry_run(repo, row["theirs"], row["ours"])
    return Counter(
        merges=1,
        git_conflicts=sum(max(markers.count(text, merged.labels[0]), 1) for text in texts),
        before=len(plan.causes),
        after=len(audit(repo, row["merge"]).causes),
    )


def blocked(repo, commit):
    return {finding.file for finding in audit(repo, commit).blocking}


def ledger(repo, row):
    tree, planted = Tree.load(repo, row["merge"]), {}
    for number, (path, stages) in enumerate(merge_trees(repo, row["ours"], row["theirs"]).stages.items()):
        texts = [
            *(entry and repo.blobs.read(entry.oid) for entry in stages),
            repo.blobs.read_at(row["merge"], path),
        ]
        if None in texts:
            continue
        base, ours, theirs, result = (Counter(text.translate(None, b" \t").split()) for text in texts)
        if result + base == ours + theirs:
            spoiled = with_git(
                repo, stages, "--theirs" if (number + int(row["merge"][0], 16)) % 2 else "--ours"
            )
            if spoiled and not agrees(spoiled, texts[-1]):
                planted[path] = tree.entry_for(path, spoiled)
    if not planted:
        return Counter()
    bad = repo.commit_tree(tree.changed(planted).write(), row["ours"], row["theirs"])
    false_alarms, caught = (len(blocked(repo, commit) & planted.keys()) for commit in (row["merge"], bad))
    return Counter(files=len(planted), false_alarms=false_alarms, caught=caught)


def clean(repo, row):
    """Prints what blocks, to be read. A merge is `misread` if a file of it is more than its parser can read."""
    report = audit(repo, row["merge"])
    for finding in report.blocking:
        print(row["repo"], row["merge"][:10], finding.rule, finding.file, finding.title, flush=True)
    return Counter(
        merges=1,
        blocked=int(bool(report.blocking)),
        advised=int(bool(report.advisory)),
        incomplete=int(bool(report.failed)),
        misread=int(any(MISREAD in str(part) for part in report.unchecked)),
    )


MODES = {
    "resolve": (resolve, "conflicted"),
    "questions": (questions, "conflicted"),
    "ledger": (ledger, "conflicted"),
    "clean": (clean, "clean"),
    "backports": (clean, "backports"),
}


def objects_of(row):
    clone = Path(os.environ["CORPUS"], row["repo"].replace("/", "+")).resolve()
    objects = [*clone.glob("objects"), *clone.glob("*/objects")]
    if not objects:
        sys.exit(f"There is no clone at {clone}")
    return objects[0]


@contextmanager
def borrowing(row):
    """An empty repository that borrows the clone's objects, so that no ref leads to the answer."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "init", "--quiet", "--bare", folder], check=True)
        Path(folder, "objects/info/alternates").write_text(f"{objects_of(row)}\n")
        with Repository(Path(folder)) as repo:
            yield repo


def measure(mode, row):
    with borrowing(row) as repo:
        return MODES[mode][0](repo, row)


def is_named(row, word):
    return word in row["repo"] + row["kind"] or word == row.get("language")


def rows_of(manifest, words):
    with (HERE / "manifests" / f"{manifest}.tsv").open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return [row for row in rows if not words or any(is_named(row, word) for word in words)]


def main(mode, *words):
    rows = rows_of(MODES[mode][1], words)
    totals = defaultdict(Counter)
    compileall.compile_dir(HERE.parent / "src", quiet=1)  # as an installer does
    with ProcessPoolExecutor(cores()) as pool:
        for row, counts in zip(rows, pool.map(measure, [mode] * len(rows), rows), strict=True):
            for group in (row["repo"], f"~{row['kind']}", "~~all"):
                totals[group].update(counts)
    for group, counts in sorted(totals.items()):
        print(group.lstrip("~"), *(f"{key}={value}" for key, value in sorted(counts.items())))
    if mode == "resolve" and not words:
        (HERE.parent / "docs" / "resolve.svg").write_text(draw(totals["~~all"]))


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in MODES:
        sys.exit(__doc__)
    main(*sys.argv[1:])
