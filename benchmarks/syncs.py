"""Time Recuse on real syncs, beside git with Mergiraf as its merge driver.

Usage: CORPUS=DIR syncs.py everyday|large|resume [--every N] [WORD ...]
`mergiraf` must be on PATH. Words keep the rows whose repository holds one. docs/benchmarks.md gives the method.
"""

import argparse
import compileall
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from corpus import HERE, borrowing, objects_of, rows_of
from speed import RECUSE, edit_by_hand

from recuse.git.repository import Repository
from recuse.git.trees import Tree

EVERYDAY = 5  # conflicted files, at most


def seconds(folder, *command):
    start = time.perf_counter()
    if subprocess.run(command, cwd=folder, capture_output=True).returncode > 1:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start


def dry_run(repo, ours, theirs):
    return seconds(repo.cwd, *RECUSE, "merge", theirs, "--into", ours, "--dry-run", "--model", "none")


def cold(repo, row):
    merge = "merge-tree", "--write-tree", row["ours"], row["theirs"]
    seconds(repo.cwd, "git", *merge)  # so that the system has the files at hand for each tool
    times = Counter(git=seconds(repo.cwd, "git", *merge), recuse=dry_run(repo, row["ours"], row["theirs"]))
    (attributes := repo.git_dir / "info/attributes").write_text("* merge=mergiraf\n")
    driver = "merge.mergiraf.driver=mergiraf merge --git %O %A %B -p %P"
    times["mergiraf"] = seconds(repo.cwd, "git", "-c", driver, *merge)
    attributes.unlink()
    return times


def cold_and_warm(repo, row):
    """The cache is that of the fork's last sync, which brought in the merge base."""
    times = cold(repo, row)
    shutil.rmtree(repo.git_dir / "recuse", ignore_errors=True)
    base = repo.text("merge-base", row["ours"], row["theirs"])
    merges = [
        line.split()[1:] for line in repo.lines("rev-list", "--merges", "--parents", f"{base}..{row['ours']}")
    ]
    if parents := next((each for each in merges if base in each), None):
        dry_run(repo, next(each for each in parents if each != base), base)
    return times + Counter(cached=dry_run(repo, row["ours"], row["theirs"]))


def resume(_, row):
    with tempfile.TemporaryDirectory() as folder:
        check_out(Path(folder), row)
        times = Counter(first=seconds(folder, *RECUSE, "merge", "theirs", "--model", "none"))
        edit_by_hand(Path(folder))
        times["resume"] = seconds(folder, *RECUSE, "resume")
        status = subprocess.run([*RECUSE, "status", "--format", "json"], cwd=folder, capture_output=True)
        finding = next(it for it in json.loads(status.stdout)["blocking"] if it["rule"] == "conflict")
        times["decide"] = seconds(folder, *RECUSE, "decide", finding["id"], "ours", "--scripted")
        return times


def check_out(folder, row):
    """A blob that the clone lacks reads as empty, and one more commit on each side deletes its file."""
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    Path(folder, ".git/objects/info/alternates").write_text(f"{objects_of(row)}\n")
    with Repository(folder) as repo:
        repo.run("config", "user.name", "A")
        repo.run("config", "user.email", "a@example.com")
        empty = repo.text("hash-object", "-w", "--stdin")
        base = repo.text("merge-base", row["ours"], row["theirs"])
        trees = {commit: Tree.load(repo, commit) for commit in (base, row["ours"], row["theirs"])}
        absent = repo.blobs.absent(
            entry.oid for tree in trees.values() for entry in tree.values() if entry.is_file
        )
        for oid in absent:
            repo.run("update-ref", f"refs/replace/{oid}", empty)
        for side in ("ours", "theirs"):
            tree = trees[row[side]]
            whole = tree.changed({path: None for path, entry in tree.items() if entry.oid in absent})
            repo.run("branch", side, repo.commit_tree(repo.tree_of(whole.write()), row[side]))
        repo.run("checkout", "--quiet", "ours")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["everyday", "large", "resume"])
    parser.add_argument("words", nargs="*")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only each Nth row")
    options = parser.parse_intermixed_args()
    if options.mode == "everyday":
        rows = [*rows_of("conflicted", options.words), *rows_of("java_syncs", options.words)]
        rows = [row for row in rows if row["kind"] == "fork" and int(row["conflicted_files"]) <= EVERYDAY]
    else:
        rows = rows_of("large", options.words)
    measure = {"everyday": cold_and_warm, "large": cold, "resume": resume}[options.mode]
    compileall.compile_dir(HERE.parent / "src", quiet=1)  # as an installer does
    totals = defaultdict(Counter)
    for row in rows[options.every - 1 :: options.every]:
        with borrowing(row) as repo:
            times = measure(repo, row)
        print(
            row["repo"], row["merge"][:7], *(f"{key}={it:.2f}" for key, it in times.items()), file=sys.stderr
        )
        for group in (row["repo"], "~all"):
            totals[group].update(times, syncs=1)
    for group, times in sorted(totals.items()):
        unit = "first" if options.mode == "resume" else "mergiraf"
        shown = (
            f"{key} {it:.1f} s ({it / times[unit]:.2f} x)" for key, it in times.items() if key != "syncs"
        )
        print(f"{group.lstrip('~')}, {times['syncs']} syncs:", ", ".join(shown))


if __name__ == "__main__":
    main()
