"""Measure the tokens that `review` sends, on real commits with a scripted model.

Usage: CORPUS=DIR review_tokens.py OWNER/NAME ... [--count N] [--blockers N]

It takes the latest commits that modify 10 to 60 source files. The model blocks on some added lines, and confirms each.
"Whole diff" is what it would cost to send `git diff`, with our own instructions, to each reviewer and verifier. Then
a further commit edits one line, and the change is reviewed again.
"""

import argparse
import random
import shlex
import statistics
import sys
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from answering import borrow, head_of

from recuse.core.model_log import ModelOptions
from recuse.core.report import Report
from recuse.core.review_target import Target
from recuse.court.review.dimensions import CORRECTNESS
from recuse.court.roles import REVIEWER, VERIFIER
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.models.calls import tokens_in
from recuse.models.record import Record
from recuse.syntax.diff import diff
from recuse.syntax.document import split_lines
from recuse.syntax.languages import source_of
from recuse.workflows.review.flow import review

MODEL = """
import json, sys
request = json.load(sys.stdin)
found = [
    dict(title="Wrong.", severity="HIGH", file=file, evidence=line, proof="A proof of some length. " * 10)
    for file, line in {blockers!r}
    if f"@@ {{file}}:" in request["prompt"] and f"+{{line}}\\n" in request["prompt"]
]
verdict = "CHANGES_REQUESTED" if found else "APPROVE"
print(json.dumps(dict(verdict=verdict, findings=found, isReal=True, confidence=1, reasoning="")))
"""


def commits(repo: Repository, head: str) -> Iterator[tuple[str, list[str]]]:
    log = repo.text(
        "log", "--no-merges", "--no-renames", "--diff-filter=M", "--name-only", "--format=%x00%H", head
    )
    for record in log.split("\0")[1:]:
        commit, *paths = filter(None, record.split("\n"))
        sources = [path for path in paths if source_of(path)]
        if len(sources) >= 10 and len(paths) <= 60:
            yield commit, sources


def sent(report: Report) -> int:
    return sum(used["input_tokens"] for used in report.stats.get("models", {}).values())


def measure(
    repo: Repository, commit: str, paths: list[str], count: int, script: Path
) -> tuple[int, ...] | None:
    """The tokens of the first review, of the whole diff to each, and of the second review; and the files."""
    chance, before, after = random.Random(commit), Tree.load(repo, f"{commit}^"), Tree.load(repo, commit)
    added = {}
    for path in paths:
        old, new = (
            each.read(path).decode(errors="replace").encode().splitlines() for each in (before, after)
        )
        if lines := [
            (at, new[at].decode()) for hunk in diff(old, new) for at in hunk.new if len(new[at]) > 20
        ]:
            added[path] = chance.choice(lines)
    if len(added) <= count:
        return None
    edited, *blocked = chance.sample(sorted(added), count + 1)
    script.write_text(MODEL.format(blockers=[(path, added[path][1]) for path in blocked]), "utf-8")
    models = ModelOptions((f"command:{shlex.join([sys.executable, '-IS', str(script), commit])}",))
    first = review(repo, Target(commit), models)
    lines = split_lines(after.read(edited))
    lines[added[edited][0]] = lines[added[edited][0]].rstrip() + b"  # edited\n"
    tree = after.changed({edited: after.entry_for(edited, b"".join(lines))}).write()
    again = repo.synthetic_commit(tree, commit)
    paid = {file.name for file in (repo.git_dir / "recuse/answers").iterdir()}
    review(repo, Target(f"{commit}^..{again}"), models)
    record = Record(repo.git_dir / "recuse/answers")
    second = sum(
        record.get(file.stem).spent.input_tokens for file in record.folder.iterdir() if file.name not in paid
    )
    read = sorted({row.file for row in first.coverage})
    whole = tokens_in(
        repo.run("diff-tree", "-p", "-M", f"{commit}^", commit, "--", *read).decode(errors="replace")
    )
    reviewers, verifiers = (
        first.stats["dimensions"] - 1,
        first.stats["models"].get("verifier", {}).get("calls", 0),
    )
    naive = reviewers * (whole + tokens_in(REVIEWER.system + CORRECTNESS.checklist))
    naive += verifiers * (whole + tokens_in(VERIFIER.system))
    print(
        f"{commit[:7]} {len(read):6} {whole:9,} {sent(first):9,} {sent(first) / naive:8.0%} {second / sent(first):7.0%}"
    )
    return sent(first), naive, second, len(read)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--count", type=int, default=8, help="commits of each repository")
    parser.add_argument("--blockers", type=int, default=5)
    given, rows = parser.parse_args(), []
    print("commit   files      diff     first  / whole  second")
    with tempfile.TemporaryDirectory() as folder:
        for name in given.names:
            with borrow(Path(folder), name) as repo:
                for commit, paths in islice(commits(repo, head_of(name)), given.count):
                    rows += filter(
                        None, [measure(repo, commit, paths, given.blockers, Path(folder, "model.py"))]
                    )
    shares, again = [row[0] / row[1] for row in rows], [row[2] / row[0] for row in rows if row[3] >= 30]
    total = sum(row[0] for row in rows) / sum(row[1] for row in rows)
    print(
        f"{len(rows)} changes: {total:.0%} of the whole diff's tokens; median {statistics.median(shares):.0%}"
    )
    if again:
        print(
            f"{len(again)} of 30 files or more, again: median {statistics.median(again):.0%}, most {max(again):.0%}"
        )


if __name__ == "__main__":
    main()
