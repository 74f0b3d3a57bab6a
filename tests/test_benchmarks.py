"""The benchmarks use Recuse's inner modules, so a change there can break one unseen."""

import json
import os
import subprocess
import sys
from pathlib import Path

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"


def test_the_benchmark_of_models_takes_a_conflict_through_both_roles(fork, tmp_path_factory):
    texts = [f"def f(x):\n    return {value}\n" for value in ("x", "x + 1", "x * 2", "x * 2 + 1")]
    *versions, committed = ({"a.py": text} for text in texts)
    fork.diverge(*versions).merge_by_hand(committed)
    corpus = tmp_path_factory.mktemp("corpus")
    fork.git("clone", "--mirror", ".", str(corpus / "a+b"))
    row = ["a/b", "fork", *fork.git("rev-parse", "HEAD", "HEAD^1", "HEAD^2").split()]
    (corpus / "merges.tsv").write_text("repo\tkind\tmerge\tours\ttheirs\n" + "\t".join(row) + "\n")

    def run():
        command = [sys.executable, BENCHMARKS / "models.py", corpus / "merges.tsv", corpus / "work"]
        return subprocess.run(
            command, env=os.environ | {"CORPUS": str(corpus)}, capture_output=True, text=True
        )

    answers = {
        "executor": {"resolution": "    return x * 2 + 1\n", "reason": "Both."},
        "judge": {"verdict": "APPROVE", "findings": []},
    }
    for role, answer in answers.items():
        assert run().returncode == 3
        (request,) = (corpus / "work/handoff" / role).glob("*.json")
        request.with_suffix(".answer").write_text(json.dumps(answer))
    rows = [line.split() for line in run().stdout.splitlines()]
    assert ["first", "answers,", "unchecked", "1", "1", "0%"] in rows
