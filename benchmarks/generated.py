"""Forks of any size, the same on every run. The fork is the branch `main`, and upstream is `upstream`."""

import os
import random
import subprocess
from typing import NamedTuple

ENV = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
SOURCES = {
    "py": ("import os\n\n\n", "def {0}(value):\n    limit = {1}\n    return os.fspath(value + limit)\n\n\n"),
    "ts": (
        "import os from 'os';\n\n",
        "export function {0}(n: number) {{\n  const limit = {1};\n  return os.cpus()[n];\n}}\n\n",
    ),
    "go": ("package part\n\n", "func {0}(value int) int {{\n\tlimit := {1}\n\treturn value + limit\n}}\n\n"),
}
FUNCTIONS = 12  # of which each side edits one


class Shape(NamedTuple):
    """Upstream changes 30% of the files, and the fork 5%."""

    files: int = 10_000
    conflicts: int = 50  # files, in which both sides change the same lines
    commits: int = 130
    size: int = 1  # times twelve functions in a file, and as many times the edits
    findings: int = 0  # files in which upstream renames a function that the fork starts to call


def path_of(number):
    suffix = list(SOURCES)[number // 25 % len(SOURCES)]
    return f"src/area{number // 1000}/part{number // 25}/unit{number}.{suffix}"


def source(number, size, limits, extra="", first="step"):
    head, function = SOURCES[path_of(number).rpartition(".")[2]]
    names = [f"{'step' if index else first}{number}x{index}" for index in range(FUNCTIONS * size)]
    return head + "".join(
        function.format(name, limits.get(index % FUNCTIONS, index))
        for index, name in enumerate(filter(None, [*names, extra]))
    )


def commit(branch, texts, mark="", parent=""):
    changes = "".join(f"M 100644 inline {path_of(n)}\ndata {len(text)}\n{text}\n" for n, text in texts)
    return f"commit refs/heads/{branch}\n{mark}committer A <a@example.com> 0 +0000\ndata 4\nWork\n{parent}{changes}"


def commits(branch, count, numbers, text):
    """Where there are more commits than files, the files take turns, and change a limit until they are done."""
    turns = range(max(count, len(numbers)))
    for index in range(count):
        texts = [
            (numbers[turn % len(numbers)], (turns[-1] - turn) // len(numbers)) for turn in turns[index::count]
        ]
        yield commit(branch, ((n, text(n, left)) for n, left in texts), parent="" if index else "from :1\n")


def history(shape):
    """A stream for `git fast-import`."""
    files, size, chance = shape.files, shape.size, random.Random(shape.files)
    upstream = chance.sample(range(files), files * 30 // 100)
    conflicts, broken = set(upstream[: shape.conflicts]), set(upstream[shape.conflicts :][: shape.findings])
    both = conflicts | broken
    others = chance.sample(sorted(set(range(files)) - both), max(files * 5 // 100 - len(both), 0))

    def theirs(n, left):
        return source(
            n, size, {2: 100 + left}, f"added{n}" * (n % 3 == 0), "stage" if n in broken else "step"
        )

    def ours(n, left):
        limit = f"step{n}x0({left})" if n in broken else -200 - left
        return source(n, size, {2 if n in conflicts else 8: limit})

    yield commit("upstream", ((n, source(n, size, {})) for n in range(files)), mark="mark :1\n")
    yield from commits("upstream", shape.commits * 10 // 13, sorted(upstream), theirs)
    yield from commits("main", shape.commits * 3 // 13, sorted([*both, *others]), ours)


def git(repo, *args, stdin=None):
    return subprocess.run(
        ["git", *args], cwd=repo, env=ENV, input=stdin, check=True, capture_output=True
    ).stdout


def build(repo, shape):
    repo.mkdir()
    git(repo, "init", "--initial-branch=main")
    git(repo, "config", "user.name", "A")
    git(repo, "config", "user.email", "a@example.com")
    git(repo, "fast-import", stdin="".join(history(shape)).encode())
    git(repo, "reset", "--hard")
