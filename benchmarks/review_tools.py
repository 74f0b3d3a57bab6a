"""Run review's tools and security triggers on ordinary commits. Usage: CORPUS=DIR review_tools.py [SEED]

DIR is as for corpus.py. It prints each blocking finding, so that it can be read.
"""

import csv
import os
import random
import statistics
import sys
from pathlib import Path

from corpus import objects_of

from recuse.core.config import Config
from recuse.core.failure import Failure
from recuse.core.findings import Finding
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.syntax.diff import diff
from recuse.workflows.review.checks.run_checks import as_merge, inspect_change
from recuse.workflows.review.checks.security_triggers import security_triggers
from recuse.workflows.review.checks.skipped_files import set_aside

EACH = 14  # of the 1,000 commits before a repository's first merge in the manifests


def tips():
    found = {}
    for name in ("clean", "conflicted"):
        with (Path(__file__).parent / "manifests" / f"{name}.tsv").open() as file:
            for row in csv.DictReader(file, delimiter="\t"):
                found.setdefault(row["repo"].replace("/", "+"), row["merge"])
    return sorted(found.items())


def is_triggered(repo, before, after):
    old = Tree.load(repo, before)
    new = old.relative(after)
    paths = new.differing(old)
    for path in paths - set_aside(new, paths, Config(), old).keys():
        texts = [tree.read(path) or b"" for tree in (old, new)]
        hunks = diff(*(text.split(b"\n") for text in texts))
        for version, text in enumerate(texts):
            if security_triggers(path, text, [line for hunk in hunks for line in hunk[version]]):
                return True
    return False


def main(seed="c"):
    times, blocked, triggered = [], 0, 0
    for name, tip in tips():
        clone = objects_of({"repo": name}).parent
        with Repository(clone) as repo:
            commits = repo.lines("rev-list", "--no-merges", "--min-parents=1", "--parents", "-n1000", tip)
        for after, before in map(str.split, random.Random(seed).sample(commits, EACH)):
            start = sum(os.times()[:4])
            with Repository(clone) as repo:
                found = inspect_change(as_merge(repo, before, after, Config()))
            times.append(sum(os.times()[:4]) - start)
            with Repository(clone) as repo:
                triggered += is_triggered(repo, before, after)
            bad = [it for it in found if isinstance(it, Failure) or (isinstance(it, Finding) and it.blocks)]
            blocked += bool(bad)
            for item in bad:
                print(name, after[:10], item if isinstance(item, Failure) else f"{item.file}: {item.title}")
    median, high = statistics.median(times), statistics.quantiles(times, n=10)[-1]
    print(f"{len(times)} commits, {blocked} blocked, {triggered} with a security trigger")
    print(f"CPU seconds: median {median:.2f}, 90th percentile {high:.2f}, most {max(times):.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
