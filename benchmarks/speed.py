"""Time Recuse on generated forks, and print ratios. docs/benchmarks.md gives the method."""

import argparse
import compileall
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import peer
import psutil
from generated import ENV, Shape, build, git, source

import recuse

RECUSE = [sys.executable, "-m", "recuse"]
MERGE = [*RECUSE, "merge", "upstream", "--model", "none"]
GIT_MERGE = ["git", "merge", "--no-ff", "--no-commit", "upstream"]
SCALES = {
    "files": (Shape(), Shape(100_000, 500)),
    "history": (Shape(1000, 5, commits=2600), Shape(1000, 5, commits=26_000)),
    "size": (Shape(200, 5, size=20), Shape(200, 5, size=200)),
    "conflicts": (Shape(7000, 200), Shape(7000, 2000)),
    "findings": (Shape(7000, 5, findings=200), Shape(7000, 5, findings=2000)),
}


def seconds(folder, command, status=(1,), env=ENV):
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True)
    if done.returncode not in status:
        sys.exit(f"{command} ended with {done.returncode}: {done.stderr.decode()}")
    return time.perf_counter() - start


def megabytes(folder, command):
    """The most that all its processes held at once. On Linux, a page that they share counts once."""
    process, peak = (
        psutil.Popen(command, cwd=folder, env=ENV, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL),
        0,
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            held = [each.memory_full_info() for each in (process, *process.children(recursive=True))]
            peak = max(peak, sum(getattr(each, "pss", each.rss) for each in held))
        time.sleep(0.01)
    return peak / 2**20


@contextmanager
def forked(shape):
    """Gives a function that returns the fork as it was built, with no object or record of an earlier run."""
    with tempfile.TemporaryDirectory() as folder:
        repo = Path(folder, "fork")
        build(repo, shape)
        built = set((repo / ".git").rglob("*"))

        def fresh():
            git(repo, "reset", "--hard")
            for path in sorted(set((repo / ".git").rglob("*")) - built, reverse=True):
                path.rmdir() if path.is_dir() else path.unlink()
            time.sleep(1)  # git reads again each file that is as new as the index
            git(repo, "update-index", "--really-refresh")
            return repo

        yield fresh


def edit_by_hand(repo):
    """Take our side in one conflicted file."""
    for path in git(repo, "diff", "--name-only", "-z", "--diff-filter=U").decode().split("\0")[:-1]:
        text = (repo / path).read_bytes() if (repo / path).is_file() else b""
        edited = re.sub(rb"(?ms)^<{7} .*?\n(.*?)^={7}\r?\n.*?^>{7} .*?\n", rb"\1", text)
        if edited != text:
            (repo / path).write_bytes(edited)
            return


def show(name, value, beside, base, unit="s"):
    print(f"{name:<24}{value:8.2f} {unit:<3}{value / base:7.2f} x {beside} ({base:.2f})", flush=True)


def medians(rounds, measure):
    return map(statistics.median, zip(*(measure() for _ in range(rounds)), strict=True))


def merge(options):
    def measure():
        by_git, first = (seconds(fresh(), command) for command in (GIT_MERGE, MERGE))
        edit_by_hand(repo)
        resume = seconds(repo, [*RECUSE, "resume"])
        report = subprocess.run(
            [*RECUSE, "status", "--format", "json"], cwd=repo, env=ENV, capture_output=True
        )
        finding = next(it for it in json.loads(report.stdout)["blocking"] if it["rule"] == "conflict")
        return by_git, first, resume, seconds(repo, [*RECUSE, "decide", finding["id"], "ours", "--scripted"])

    with forked(Shape()) as fresh:
        repo = fresh()
        by_git, first, resume, decide = medians(options.rounds, measure)
        show("merge", first, "git merge", by_git)
        show("resume", resume, "merge", first)
        show("decide", decide, "merge", first)
        commands = [sys.executable, "-c", ""], [*RECUSE, "--help"], [*RECUSE, "status"]
        bare, *others = medians(11, lambda: [seconds(repo, command, (0, 1)) for command in commands])
        for name, taken in zip(("--help", "status"), others, strict=True):
            print(f"{name:<24}{taken - bare:8.3f} s more than a bare interpreter ({bare:.3f})")
        print(f"{'memory of merge':<24}{megabytes(fresh(), MERGE):8.0f} MB", flush=True)
        if options.peer:
            with peer.surroundings(fresh()) as env:
                taken = seconds(repo, [options.peer, "merge", "--ci"], (10,), env)  # it waits for a person
            show(f"peer, {peer.Model.calls} calls", taken, "merge", first)


def driver(options):
    """One small file: merged by git alone, and with edits of neighbouring lines, to which the rules are applied."""
    base = source(0, 1, {})
    ours = base.replace("limit = 2\n", "limit = 20\n")
    cases = {"clean": ("limit = 8\n", "limit = 80\n"), "conflict": ("x2(value)", "x2(value, unit=1)")}
    with forked(Shape(100, 1)) as fresh:
        repo = fresh()

        def once(command, theirs):
            for name, text in {"base": base, "ours": ours, "theirs": theirs}.items():
                (repo / name).write_text(text)
            return seconds(repo, command, (0, 1))

        commands = [sys.executable, "-c", ""], [*RECUSE, "driver", "base", "ours", "theirs", "unit.py"]
        for name, edit in cases.items():
            bare, taken = medians(
                11, lambda edit=edit: [once(command, base.replace(*edit)) for command in commands]
            )
            print(f"{f'driver, {name}':<24}{taken - bare:8.3f} s more than a bare interpreter ({bare:.3f})")


def ranges(options):
    """Twenty syncs, each of which drops upstream's side of its conflicts."""
    with forked(Shape(2000, 40)) as fresh:
        repo = fresh()
        for behind in range(95, -1, -5):
            git(repo, "merge", "--no-edit", "--strategy-option=ours", f"upstream~{behind}")
        for command in ("audit", "replay"):
            before, taken = os.times(), seconds(repo, [*RECUSE, command, "main~20..main"])
            busy = sum(os.times()[2:4]) - sum(before[2:4])
            print(
                f"{f'{command} of 20 merges':<24}{taken:8.2f} s  {busy / taken:7.2f} cores busy of {os.cpu_count()}"
            )


def scale(name):
    figures = []
    for shape in SCALES[name]:
        with forked(shape) as fresh:
            figures.append((seconds(fresh(), MERGE), megabytes(fresh(), MERGE)))
    for small, large, unit in zip(*figures, ("s", "MB"), strict=True):
        show(f"ten times the {name}", large, "the smaller", small, unit)


def main():
    parts = {"merge": merge, "driver": driver, "ranges": ranges}
    parts |= {name: lambda _, name=name: scale(name) for name in SCALES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}; by default all")
    parser.add_argument(
        "--rounds", type=int, default=3, help="of merge, resume and decide; the median is shown"
    )
    parser.add_argument(
        "--peer", type=shutil.which, metavar="PROGRAM", help="the `merge` of code-merge-system"
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"there is no part {min(unknown)}")
    compileall.compile_dir(Path(recuse.__file__).parent, quiet=1)  # as an installer does
    for name in options.parts or parts:
        parts[name](options)


if __name__ == "__main__":
    main()
