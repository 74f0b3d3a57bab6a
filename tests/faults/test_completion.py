import contextlib

import pytest
from click.testing import CliRunner

from recuse.cli import main


def offered(folder, line, shell="bash"):
    words = line.split(" ")
    current = words[-1] if shell == "fish" else str(len(words) - 1)
    env = {"_RECUSE_COMPLETE": f"{shell}_complete", "COMP_WORDS": line, "COMP_CWORD": current}
    with contextlib.chdir(folder):
        result = CliRunner().invoke(main, prog_name="recuse", env=env, catch_exceptions=False)
    return [line.removeprefix("plain,") for line in result.stdout.splitlines() if line]


@pytest.fixture
def fork(fork):
    return fork.diverge({"a\nb": "1\n"}, {"a\nb": "2\n"}, {"a\nb": "3\n"})


def test_branches_and_the_ends_of_ranges(fork):
    fork.git("update-ref", "refs/remotes/upstream/main", "HEAD")
    assert offered(fork.root, "recuse merge up") == ["upstream", "upstream/main"]
    assert offered(fork.root, "recuse merge upstream --into m") == ["main"]
    assert offered(fork.root, "recuse review main...H") == ["main...HEAD"]


def test_a_finding_and_then_a_choice(fork):
    (finding,) = fork.json("merge", "upstream").report["blocking"]
    assert offered(fork.root, "recuse decide ") == offered(fork.root, "recuse status ") == [finding["id"]]
    assert offered(fork.root, "recuse decide ", "zsh") == ["plain", finding["id"], "conflict in a b"]
    assert offered(fork.root, f"recuse decide {finding['id']} t") == ["theirs"]
    assert offered(fork.root, "recuse decide --rule ") == ["conflict"]
    assert offered(fork.root, "recuse decide --rule conflict o") == ["ours"]


def test_outside_a_repository_only_fixed_words_are_offered(tmp_path):
    assert offered(tmp_path, "recuse merge ") == offered(tmp_path, "recuse decide ") == []
    assert offered(tmp_path, "recuse merge x --format sa") == ["sarif"]
