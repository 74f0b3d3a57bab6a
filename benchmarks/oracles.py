"""Measure the recall of the interface check against pyflakes and the type checkers of four languages.

Usage: CORPUS=DIR python benchmarks/oracles.py MANIFEST.tsv [WORD ...] [--cache DIR] [--sound]

The manifest has the columns repo, merge, ours, theirs and language. Words keep the rows whose repository or
language holds one. The method is in docs/benchmarks.md. The last line of output is JSON.
"""

import argparse
import ast
import csv
import json
import os
import re
import subprocess
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from posixpath import dirname

from compilers import Error, java_errors, rust_errors, typescript_errors
from pyflakes.checker import Checker
from pyflakes.messages import UndefinedExport, UndefinedName

from recuse.core.findings import Finding
from recuse.core.sides import Side, Versions
from recuse.git.merging import common_ancestor, merge_bases
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergeResult
from recuse.workflows.merge.assess import examine

RULES = ("interface", "duplicate")


def undefined_names(tree: Tree, paths: set[str]) -> Iterator[Error]:
    for path in sorted(paths):
        if path.endswith(".py") and (text := tree.read(path)):
            try:
                module = ast.parse(text)
            except SyntaxError:
                continue
            for found in Checker(module, path).messages:
                if isinstance(found, UndefinedName | UndefinedExport):
                    yield Error(path, found.lineno, found.message % found.message_args)


@cache
def go_checker() -> subprocess.Popen[str]:
    """One process serves every tree, so that it reads the standard library once."""
    command = ["go", "run", str(Path(__file__).with_name("gotypes") / "main.go")]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def type_errors(tree: Tree, paths: set[str]) -> Iterator[Error]:
    folders = sorted({dirname(path) or "." for path in paths if path.endswith(".go")})
    if not folders:
        return
    files = {
        path: text.decode(errors="replace")
        for path in tree
        if path.endswith((".go", "go.mod")) and (text := tree.read(path))
    }
    checker = go_checker()
    print(json.dumps({"Files": files, "Folders": folders}), file=checker.stdin, flush=True)
    for fault in json.loads(checker.stdout.readline()):
        if not fault["message"].startswith("\t"):  # the second half of another error
            yield Error(fault["file"], fault["line"], re.sub(r" at \S+:\d+", "", fault["message"]))


ORACLES = {
    "Python": undefined_names,
    "Go": type_errors,
    "TypeScript": typescript_errors,
    "Java": java_errors,
    "Rust": rust_errors,
}


@contextmanager
def merged(row: dict[str, str]) -> Iterator[tuple[MergeResult, set[str]]]:
    """Git's merge, and the paths that conflict. Those are taken as committed, so that the tree parses."""
    clone = Path(os.environ["CORPUS"], row["repo"].replace("/", "+")).resolve()
    objects = [*clone.glob("objects"), *clone.glob("*/objects")]
    if not objects:
        raise SystemExit(f"No clone of {row['repo']} in $CORPUS.")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "init", "-q", "--bare", folder], check=True)
        Path(folder, "objects/info/alternates").write_text(f"{objects[0]}\n")
        repo, ours, theirs = Repository(Path(folder)), row["ours"], row["theirs"]
        done = repo.call("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
        tree, *conflicted = os.fsdecode(done.stdout).rstrip("\0").split("\0")
        inputs = MergeInputs(
            repo, Versions(common_ancestor(repo, merge_bases(repo, ours, theirs)), ours, theirs)
        )
        committed = inputs.base.relative(row["merge"])
        result = inputs.base.relative(tree).changed({path: committed.get(path) for path in conflicted})
        yield MergeResult(inputs, result), set(conflicted)
        repo.blobs.close()


def new_errors(merge: MergeResult, conflicted: set[str], language: str) -> list[Error]:
    """The errors outside conflicted files that neither parent has in the same file."""
    oracle = ORACLES[language]
    files = {file.path: file for file in merge.files if language != "Python" or not file.is_copied}
    errors = [error for error in oracle(merge.result, set(files)) if error.file not in conflicted]
    for side in Side:
        there = {e.file: (files[e.file].paths[side] if e.file in files else e.file) or "" for e in errors}
        old = {(e.file, e.message) for e in oracle(merge.inputs[side].tree, set(there.values()))}
        errors = [error for error in errors if (there[error.file], error.message) not in old]
    return errors


def explains(finding: Finding, error: Error, source: bytes) -> bool:
    """Whether the finding quotes the error's line, or is in its package and names what its message does.

    Go blames a type that lacks a method wherever it is converted, which may be in any package.
    """
    if finding.file == error.file and source.strip() in map(bytes.strip, finding.lines):
        return True
    names = {name.rpartition(".")[2] for name in re.findall(r"`([\w.]+)`", finding.title)}
    words = set(re.findall(r"\w+", error.message))
    near = dirname(finding.file) == dirname(error.file) or "does not implement" in error.message
    return near and bool(names) and names <= words


def score(row: dict[str, str], store: Path, sound: bool) -> Counter[str]:
    """Errors with one message in one file count once. A merge with none is examined only if `sound` is set."""
    saved = store / f"{row['merge']}.json"
    count = Counter(merges=1)
    if not sound and saved.exists() and not json.loads(saved.read_text()):
        return count
    with merged(row) as (merge, conflicted):
        if not saved.exists():
            saved.write_text(json.dumps(new_errors(merge, conflicted, row["language"])))
        errors = [Error(*error) for error in json.loads(saved.read_text())]
        errors = list({(error.file, error.message): error for error in errors}.values())
        findings = [f for f in examine(merge).findings if f.rule in RULES] if errors or sound else []
        if not errors and (alarm := next((finding for finding in findings if finding.blocks), None)):
            count.update(["alarms"])
            print(
                "alarm", row["repo"], row["merge"][:10], f"{alarm.file}:{alarm.line}", alarm.title, flush=True
            )
        for error in errors:
            source = merge.result.read(error.file).split(b"\n")[error.line - 1]
            found = [finding for finding in findings if explains(finding, error, source)]
            outcome = "blocked" if any(f.blocks for f in found) else "advised" if found else "missed"
            count.update(["errors", outcome])
            message = " ".join(error.message.split())
            print(outcome, row["repo"], row["merge"][:10], f"{error.file}:{error.line}", message, flush=True)
    count.update(blocked_merges=int(count["blocked"] > 0))
    return count + Counter(broken_merges=int(bool(errors)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the oracles' answers between runs")
    parser.add_argument("--sound", action="store_true", help="also list what blocks in merges with no error")
    options = parser.parse_args()
    if "CORPUS" not in os.environ:
        parser.error("Set CORPUS to the folder that holds the clones.")
    warnings.simplefilter("ignore")  # old Python source has invalid escapes
    totals = {language: Counter() for language in ORACLES}
    with options.manifest.open(newline="") as manifest, tempfile.TemporaryDirectory() as scratch:
        store = options.cache or Path(scratch)
        store.mkdir(parents=True, exist_ok=True)
        for row in csv.DictReader(manifest, delimiter="\t"):
            label = f"{row['repo']} {row['language']}"
            if row["language"] in ORACLES and any(word in label for word in options.words or [""]):
                totals[row["language"]] += score(row, store, options.sound)
    print(json.dumps(totals, sort_keys=True))


if __name__ == "__main__":
    main()
