"""Whether a failing gate ran to its end. The outputs were recorded from the real tools, less stack frames."""

import json
from pathlib import Path

import pytest

from recuse.core.config import Gate
from recuse.gates.problems import Files
from recuse.gates.process import Finished
from recuse.gates.results import read
from recuse.gates.runner import Ran

RECORDED = json.loads(Path(__file__).with_name("recorded_gates.json").read_text())


def result(name, run=None, manifests="", **settings):
    case = RECORDED[name]
    ran = Ran(Finished(case["status"], case["out"], case["err"], ""), {}, Path("/scratch"), [])
    return read(Gate("g", run or case["run"], **settings), ran, Files(case["files"]), manifests)


@pytest.mark.parametrize("name", RECORDED)
def test_only_a_run_to_the_end_leaves_no_doubt(name):
    assert (result(name).doubt == "") == RECORDED[name]["ends"]


@pytest.mark.parametrize(
    ("name", "run", "ends"),
    [
        ("pytest", 'cd t && A="b c" "/my env/bin/python3.12" -m pytest -k "a && b" 2>&1', True),
        ("pytest", r".venv\Scripts\python.exe -m pytest", True),
        ("pytest", "uv sync && ruff check && uv run --frozen pytest", True),
        ("pytest", "pytest && mypy", False),
        ("pytest", "pytest a&&pytest b", False),
        ("pytest", "set -e\npytest a\npytest b", False),
        ("pytest", "(pytest a || exit 1); pytest b", False),
        ("pytest", "./unit.sh && pytest b", False),
        ("pytest", "sh -c 'pytest && mypy'", False),
        ("pytest", "make pytest", False),
        ("pytest", "pytest '", False),
        ("mypy", "mypy && flake8", False),
        ("mypy", "mypy && ruff check", False),
        ("go vet", "go vet ./... && go test ./...", False),
        ("go test", "go vet ./... && go test ./...", True),
        ("go test", "GOFLAGS=-failfast go test ./...", False),
        ("npm", "npm ci && npm run build && npm test", True),
        ("npm", "npm test && npm run build", False),
        ("maven", "./mvnw clean test -B", True),
        ("maven", "mvn verify", False),
        ("maven", "mvn test verify", False),
        ("tsc", "tsc --build", False),
    ],
)
def test_the_closing_line_must_be_that_of_the_last_step(name, run, ends):
    assert (result(name, run).doubt == "") == ends


def test_npm_skips_the_script_after_one_that_fails():
    assert result("npm", manifests='{"scripts": {"posttest": "tsc"}}').doubt


def test_closing_words_do_not_outweigh_a_tool_that_says_it_stopped():
    assert not result("make", finished=" passed in ").doubt
    assert "stopping after" in result("pytest -x", finished=" failed in ").doubt


def test_mavens_compile_errors_are_read_once():
    problems = result("maven compile error").problems
    assert [(each.file, each.line) for each in problems] == [("b/src/main/java/B.java", 3)]
