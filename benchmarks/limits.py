"""Time commands on files made to be as hard as they can, on either side of each limit.

Usage: limits.py [CASE ...] [--only COMMAND]

It prints each command's exit status, CPU seconds, peak memory and blocking rules. No process may take over 90 s.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.repositories import RECUSE, Fork

_SECONDS, _MEMORY = 90, 4 * 2**30


def ends(name: str, body: str, line: str = "{} = {}\n") -> tuple[str, str, str, str]:
    """Git merges it cleanly: one side edits the first line, and the other the last."""
    return name, *(line.format("first", a) + body + line.format("last", b) for a, b in ("00", "10", "01"))


def everywhere(name: str, piece: str, count: int, frame: str = "{}") -> tuple[str, str, str, str]:
    """Both sides edit every piece."""
    return name, *(frame.format("".join(piece.format(n, value) for n in range(count))) for value in "012")


def functions(count: int) -> str:
    return "".join(f"def f{n}(a, b):\n    return g(a + {n}, [b])\n\n\n" for n in range(count))


def noise(size: int) -> str:
    return "".join(random.Random(0).choices("abc <>,;:=*&.?'\"\n", k=size))


def long_line(count: int) -> tuple[str, str, str, str]:
    body = "".join(f"f({n},[b]);" for n in range(count))
    return "a.js", *(f"x={a};{body}y={b};\n" for a, b in ("00", "10", "01"))


_PADDED = "v{0} = {1}\n" + "".join(f"{name}{{0}} = 0\n" for name in "abcd")

CASES = {
    "code 8 MB": lambda: ends("a.py", functions(165_000)),
    "text 15 MB": lambda: ends("a.txt", functions(320_000).replace("\n\n", "")),
    "code 40 MB": lambda: ends("a.py", functions(850_000)),
    "empty lines": lambda: ends("a.txt", "\n" * 15_000_000),
    "brackets 1,900": lambda: everywhere("a.js", "{1}", 1, "x = " + "[" * 1900 + "{}" + "]" * 1900 + "\n"),
    "brackets 100,000": lambda: ends("a.js", "[" * 100_000 + "]" * 100_000 + "\n"),
    "indentation 1,500": lambda: ends("a.yml", "".join(f"{' ' * n}k:\n" for n in range(1500)), "{}: {}\n"),
    "operators 50,000": lambda: ends("a.js", "x = a\n" + " + a\n" * 50_000),
    "else if 10,000": lambda: ends("a.js", "if (a) b();\n" + "else if (a) b();\n" * 10_000),
    "noise 300 kB": lambda: ends("a.cpp", noise(300_000)),
    "line 1 MB": lambda: long_line(70_000),
    "line 5 MB": lambda: long_line(400_000),
    "word 1 MB": lambda: everywhere("a.py", "{1}", 1, "x = '" + "a" * 1_000_000 + "{}'\n"),
    "conflicts 4,900": lambda: everywhere("a.py", _PADDED, 4900),
    "conflicts 6,000": lambda: everywhere("a.py", _PADDED, 6000),
    "region 50,000": lambda: everywhere("a.py", "v{0} = {1}\n", 50_000),
}

COMMANDS = {
    "merge": ("merge", "upstream", "--dry-run", "--into", "main~"),
    "audit": ("audit",),
    "review": ("review", "upstream", "--model", "handoff"),
    "sweep": ("sweep", "Any fault", "--dry-run", "--model", "handoff"),
}


def _cap() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (_SECONDS, _SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))


class Cost(NamedTuple):
    status: int
    seconds: float  # of CPU
    megabytes: int
    report: dict[str, Any]


def cost(fork: Fork, command: tuple[str, ...]) -> Cost:
    with tempfile.TemporaryFile() as out:
        options = {"cwd": fork.root, "stdout": out, "stderr": subprocess.DEVNULL, "preexec_fn": _cap}
        _, status, usage = os.wait4(
            subprocess.Popen([*RECUSE, *command, "--format", "json"], **options).pid, 0
        )
        out.seek(0)
        report = json.loads(out.read() or "{}")
    seconds = usage.ru_utime + usage.ru_stime
    return Cost(os.waitstatus_to_exitcode(status), seconds, usage.ru_maxrss >> 10, report)


def measure(fork: Fork, command: tuple[str, ...]) -> str:
    status, seconds, megabytes, report = cost(fork, command)
    rules = Counter(finding["rule"] for finding in report.get("blocking", ()))
    said = [*(f"{count} {rule}" for rule, count in rules.items()), *map(str, report.get("failed", ())[:1])]
    return f"exit {status:3} {seconds:5.1f} s {megabytes:5} MB  {', '.join(said)[:100]}"


def isolate_git() -> None:
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
    for role in ("AUTHOR", "COMMITTER"):
        os.environ.update({f"GIT_{role}_NAME": "Tester", f"GIT_{role}_EMAIL": "tester@example.com"})


def merged_fork(folder: Path, name: str, *texts: str) -> Fork:
    """A fork with the base's, our and their text of one file, merged with our lines in each conflict."""
    fork = Fork.create(folder / "fork").diverge(*({name: text} for text in texts))
    fork.git("merge", "-Xours", "upstream")
    return fork


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", default=list(CASES), help="; ".join(CASES))
    parser.add_argument("--only", choices=COMMANDS, action="append")
    options = parser.parse_args()
    isolate_git()
    for case in options.cases:
        name, *texts = CASES[case]()
        with tempfile.TemporaryDirectory() as folder:
            fork = merged_fork(Path(folder), name, *texts)
            del texts
            for command in options.only or COMMANDS:
                print(f"{case:18} {command:6} {measure(fork, COMMANDS[command])}", flush=True)


if __name__ == "__main__":
    main()
