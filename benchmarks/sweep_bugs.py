"""Measure `sweep` on the 40 programs of QuixBugs, half of them fixed, beside one pass.

Usage: CORPUS=DIR sweep_bugs.py WORK [--seed N]

DIR holds a clone of jkoppel/QuixBugs. Each run goes as far as the answers allow. Then it lists the requests that wait
(exit status 3), or prints the figures. Give each file of WORK/requests/ROLE/ to a model in a fresh context.
"""

import argparse
import ast
import json
import random
import subprocess
import sys
from pathlib import Path

from answering import borrow, head_of, publish

from recuse.core.model_log import ModelOptions
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.runs.store import Store
from recuse.workflows.sweep import flow as sweep

QUESTION = "Find all the places where a function does not do what its description says."


def programs(work: Path, seed: int) -> tuple[dict[str, str], set[str]]:
    """The files, and which are buggy. Both kinds get one layout and the same description, so neither stands out."""
    with borrow(work, "jkoppel/QuixBugs") as repo:
        tree = Tree.load(repo, head_of("jkoppel/QuixBugs"))
        names = [Path(path).name for path in tree if path.startswith("correct_python_programs/")]
        names = [name for name in names if not name.endswith("_test.py") and name != "node.py"]
        buggy, files = set(random.Random(seed).sample(names, len(names) // 2)), {}
        for name in names:
            flawed, sound = (
                ast.parse(tree.read(f"{each}python_programs/{name}")).body for each in ("", "correct_")
            )
            text = next(node.value.value for node in flawed if isinstance(node, ast.Expr))
            code = [node for node in (flawed if name in buggy else sound) if not isinstance(node, ast.Expr)]
            files[name] = f'"""{text}"""\n\n{ast.unparse(ast.Module(code, []))}\n'
        return files | {"node.py": tree.read("python_programs/node.py").decode()}, buggy


def score(label: str, files: list[str], buggy: set[str]) -> None:
    print(
        f"{label:24} found {len(buggy & set(files))} of {len(buggy)}; false alarms in {sorted(set(files) - buggy)}"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=lambda name: Path(name).resolve())
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    files, buggy = programs(given.work, given.seed)
    if not (root := given.work / "programs").exists():
        subprocess.run(["git", "init", "-q", root], check=True)
        for name, text in files.items():
            (root / name).write_text(text, "utf-8")
    with Repository(root) as repo:
        if (job := Store(repo).last()) is None:
            report = sweep.sweep(repo, sweep.Search(QUESTION), ModelOptions(("handoff",)))
        else:
            report = sweep.resume(repo, job.id) if job.report.failed else job.report
        if publish(given.work, Store(repo).paths.handoff):
            return 3
        calls = [json.loads(file.read_bytes()) for file in Store(repo).paths.model_answers.glob("*.json")]
    first = [call for call in calls if (call["spent"]["role"], call["round"]) == ("finder", 1)]
    score(
        "one pass (round 1)",
        [each["file"] for call in first for each in json.loads(call["answer"])["findings"]],
        buggy,
    )
    score("all rounds, unverified", [finding.file for finding in report.findings], buggy)
    score("recuse sweep", [finding.file for finding in report.blocking], buggy)
    for label, some in (("one pass", first), ("sweep", calls)):
        tokens = sum(call["spent"]["input_tokens"] + call["spent"]["output_tokens"] for call in some)
        print(f"{label}: {len(some)} calls, {tokens:,} tokens")
    print({key: report.stats[key] for key in ("rounds", "converged", "new_by_round", "estimate", "unique")})
    return 0


if __name__ == "__main__":
    sys.exit(main())
