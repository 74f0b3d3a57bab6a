"""Time `recuse merge` beside `git merge` on a generated fork. Usage: speed.py [FILES [ROUNDS]]

Upstream changes 30% of the files and the fork 5%, and 0.5% conflict. Each round merges in a fresh copy of the
repository, so Recuse has nothing stored. Times are medians.
"""

import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

ENV = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
FUNCTIONS = 12
COMMITS = {"upstream": 100, "main": 30}
SHAPES = {
    "py": ("import os\n\n\n", "def {0}(value):\n    limit = {1}\n    return os.fspath(value + limit)\n\n\n"),
    "ts": (
        "import os from 'os';\n\n",
        "export function {0}(n: number) {{\n  const limit = {1};\n  return os.cpus()[n];\n}}\n\n",
    ),
    "go": ("package part\n\n", "func {0}(value int) int {{\n\tlimit := {1}\n\treturn value + limit\n}}\n\n"),
}


def path_of(number):
    return (
        f"src/area{number // 1000}/part{number // 25}/unit{number}.{list(SHAPES)[number // 25 % len(SHAPES)]}"
    )


def source(number, limits, extra=""):
    head, function = SHAPES[path_of(number).rpartition(".")[2]]
    names = [*(f"step{number}x{index}" for index in range(FUNCTIONS)), *filter(None, [extra])]
    return head + "".join(function.format(name, limits.get(index, index)) for index, name in enumerate(names))


def commit(branch, texts, mark="", parent=""):
    changes = "".join(f"M 100644 inline {path_of(n)}\ndata {len(text)}\n{text}\n" for n, text in texts)
    return f"commit refs/heads/{branch}\n{mark}committer A <a@example.com> 0 +0000\ndata 4\nWork\n{parent}{changes}"


def history(files):
    """A stream for `git fast-import`."""
    chance = random.Random(files)
    upstream = chance.sample(range(files), files * 30 // 100)
    conflicts = set(upstream[: files // 200])
    others = chance.sample(sorted(set(range(files)) - conflicts), files * 5 // 100 - len(conflicts))
    work = {
        "upstream": [(n, source(n, {2: 100}, f"added{n}" * (n % 3 == 0))) for n in sorted(upstream)],
        "main": [(n, source(n, {2 if n in conflicts else 8: 200})) for n in sorted([*conflicts, *others])],
    }
    yield commit("upstream", ((n, source(n, {})) for n in range(files)), mark="mark :1\n")
    for branch, count in COMMITS.items():
        for index in range(count):
            yield commit(branch, work[branch][index::count], parent="" if index else "from :1\n")


def git(repo, *args, stdin=None):
    subprocess.run(["git", *args], cwd=repo, env=ENV, input=stdin, check=True, capture_output=True)


def timed(template, command):
    """Seconds, and the most memory that the process held, in MB."""
    repo = template.with_name("copy")
    shutil.copytree(template, repo)
    git(repo, "update-index", "--refresh")
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, cwd=repo, env=ENV, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.005)
    seconds = time.perf_counter() - start
    if process.returncode != 1 or not (repo / ".git/MERGE_HEAD").exists():
        sys.exit(f"{command} did not stop at the conflicts: exit {process.returncode}")
    shutil.rmtree(repo)
    return seconds, peak / 2**20


def build(repo, files):
    repo.mkdir()
    git(repo, "init", "--initial-branch=main")
    git(repo, "config", "user.name", "A")
    git(repo, "config", "user.email", "a@example.com")
    git(repo, "fast-import", stdin="".join(history(files)).encode())
    git(repo, "reset", "--hard")


def main(files=10_000, rounds=3):
    commands = {
        "git merge": ["git", "merge", "--no-ff", "--no-commit", "upstream"],
        "recuse merge": [sys.executable, "-m", "recuse", "merge", "upstream"],
    }
    with tempfile.TemporaryDirectory() as folder:
        template = Path(folder, "fork")
        build(template, files)
        runs = [{name: timed(template, command) for name, command in commands.items()} for _ in range(rounds)]
    medians = {name: statistics.median(run[name][0] for run in runs) for name in commands}
    for name, seconds in medians.items():
        memory = max(run[name][1] for run in runs)
        print(f"{name:<14}{seconds:7.2f} s{seconds / medians['git merge']:7.1f} x{memory:7.0f} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
