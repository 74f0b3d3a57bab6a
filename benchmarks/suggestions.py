"""Count the errors that pyflakes and Go's type checker find on the lines that suggestions wrote.

Usage: CORPUS=DIR python benchmarks/suggestions.py MANIFEST.tsv [WORD ...]

Words keep the rows whose repository, language or merge id holds one. Every suggestion of a dry run is taken. Each
conflict without one gets our text, and then theirs. An error counts if it is there both times and neither parent has
its message in that file. Those on other lines of the files that suggestions wrote are counted as `elsewhere`.
"""

import ast
import csv
import json
import re
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from corpus import objects_of
from oracles import Error, type_errors
from pyflakes import messages
from pyflakes.checker import Checker

from recuse.core.sides import Side
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.syntax.diff import diff_texts
from recuse.workflows.merge.flow import dry_run

REGION = re.compile(
    rb"^<{7} .*\n(?s:(?P<ours>.*?)(?:^\|{7}.*?)?^={7}\r?\n(?P<theirs>.*?))^>{7} .*\n", re.MULTILINE
)
HARMLESS = (
    messages.UnusedImport,
    messages.UnusedVariable,
    messages.UnusedAnnotation,
    messages.ImportStarUsage,
    messages.FStringMissingPlaceholders,
)


def python_errors(tree: Tree, paths: set[str]) -> Iterator[Error]:
    """Syntax errors, and all that pyflakes says but what is harmless."""
    for path in sorted(paths):
        try:
            found = Checker(ast.parse(tree.read(path) or b""), path).messages
        except SyntaxError as error:
            yield Error(path, error.lineno or 1, "syntax error")
            continue
        for it in (it for it in found if not isinstance(it, HARMLESS)):
            yield Error(path, it.lineno, re.sub(r" line \d+", "", it.message % it.message_args))


ORACLES = {"Python": (".py", python_errors), "Go": (".go", type_errors)}


def filled(text: bytes, side: Side, kept: bytes) -> bytes:
    """The text with the side's lines for each region that `kept` has too, and with no lines for the others."""
    return REGION.sub(lambda it: it[side] if it[0] in kept else b"", text)


def errors_with(
    side: Side, marked: Tree, suggested: Tree, paths: set[str], conflicted: Collection[str], oracle
) -> tuple[list[tuple[Error, bool]], int]:
    """The errors in these files, each with whether a suggestion wrote its line, and the number of such lines."""
    texts = {path: text for path in conflicted if (text := suggested.read(path))}
    tree = suggested.changed(
        {it: suggested.entry_for(it, filled(text, side, text)) for it, text in texts.items()}
    )
    written = set()
    for path in paths:
        before = filled(marked.read(path) or b"", side, suggested.read(path))
        written |= {(path, n + 1) for hunk in diff_texts(before, tree.read(path)) for n in hunk.new}
    return [(it, it[:2] in written) for it in oracle(tree, paths) if it.file in paths], len(written)


def score(repo: Repository, row: dict[str, str]) -> Counter[str]:
    suffix, oracle = ORACLES[row["language"]]
    report = dry_run(repo, row["theirs"], row["ours"])
    marked = Tree.load(repo, report.tree)
    suggested = marked.relative(report.suggested_tree)
    paths = {it for it in suggested if it.endswith(suffix) and suggested[it] != marked.get(it)}
    own = [it for it in report.findings if it.file.endswith(suffix)]
    count = Counter(merges=1, suggestions=sum(1 for it in own if it.suggestion))
    conflicted = {it.file for it in own if it.is_conflict}
    errors, count["lines"] = errors_with(Side.OURS, marked, suggested, paths, conflicted, oracle)
    for side in Side:
        old = {(it.file, it.message) for it in oracle(marked.relative(row[side]), paths if errors else set())}
        errors = [each for each in errors if (each[0].file, each[0].message) not in old]
    if errors and any(it.is_conflict and not it.suggestion for it in own):
        again = errors_with(Side.THEIRS, marked, suggested, paths, conflicted, oracle)[0]
        both = {(it.file, it.message) for it, _ in again}
        errors = [each for each in errors if (each[0].file, each[0].message) in both]
    for (file, line, message), is_written in errors:
        count[outcome := "errors" if is_written else "elsewhere"] += 1
        print(outcome, row["repo"], row["merge"][:10], f"{file}:{line}", *message.split(), flush=True)
    return count


def main(manifest: str, *words: str) -> None:
    warnings.simplefilter("ignore")  # old Python source has invalid escapes
    totals = {language: Counter(errors=0) for language in ORACLES}
    for row in csv.DictReader(Path(manifest).read_text().splitlines(), delimiter="\t"):
        label = f"{row['repo']} {row['language']} {row['merge']}"
        if row["language"] in ORACLES and any(word in label for word in words or [""]):
            with tempfile.TemporaryDirectory() as folder:
                subprocess.run(["git", "init", "--quiet", "--bare", folder], check=True)
                Path(folder, "objects/info/alternates").write_text(f"{objects_of(row)}\n")
                with Repository(Path(folder)) as repo:
                    totals[row["language"]].update(score(repo, row))
    print(json.dumps(totals, sort_keys=True))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
