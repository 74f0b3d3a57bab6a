"""No name or subject can write a line of a report or a commit message, or steer a terminal."""

import re
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such file names")

NAME = "n\nFORGED\n  FORGED\x1b[2K\r\u202e\u200f.py"
BRANCH = "up\u2028FORGED\u202e\x85"
SUBJECT = "Work\rFORGED\x1b[1A\u2066"


def assert_plain(text):
    assert "FORGED" in text
    assert not re.search(r"(?m)^\W*FORGED", text)
    assert not re.search("[\x1b\r\x85\u2028\u202e\u200f\u2066]", text)


@pytest.mark.parametrize("options", [(), ("--all",), ("--format", "markdown")])
def test_reports(fork, options):
    fork.start({NAME: "a = 1\n", f"s{NAME}": "import a\n"})
    fork.commit({NAME: "a = 2\n", f"s{NAME}": "import a\nimport b\n"}, SUBJECT)
    fork.git("branch", BRANCH)
    fork.commit({NAME: "a = 3\n", f"s{NAME}": "import a\nimport c\n"}, SUBJECT, on="main")
    for command in (("merge", BRANCH, "--dry-run"), ("merge", BRANCH), ("status",)):
        assert_plain(fork.recuse(*command, *options).out)
    fork.write({NAME: "a = (\n"})
    assert_plain(fork.recuse("undo", *options).out)
    fork.merge_by_hand({NAME: "a = (\n"})
    for command in (("audit",), ("review", "HEAD", "--model", "none")):
        assert_plain(fork.recuse(*command, *options).out)


def test_errors(fork):
    fork.diverge({"a": "a\n"}, {"b": "b\n"}, {NAME: "a = 1\n"}).write({NAME: "untracked\n"})
    assert_plain(fork.recuse("merge", "upstream").err)


def test_the_commit_message(fork):
    fork.start({"a": "a\n"}).commit({"c": "c\n"}, SUBJECT)
    fork.git("branch", BRANCH)
    fork.commit({"b": "b\n"}, on="main")
    fork.git("config", "merge.log", "true")
    assert fork.recuse("merge", BRANCH, "--commit").status == 0
    assert_plain(fork.git("log", "-1", "--format=%B"))
