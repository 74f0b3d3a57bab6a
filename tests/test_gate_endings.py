"""Whether a failing gate may hide a failure. The outputs were recorded from the real tools, less stack frames."""

import json
from pathlib import Path

import pytest

from recuse.core.config import Gate
from recuse.core.failure import Failure
from recuse.core.findings import Finding
from recuse.gates import baseline
from recuse.gates.problems import Files
from recuse.gates.process import Finished
from recuse.gates.results import read
from recuse.gates.runner import Ran

RECORDED = json.loads(Path(__file__).with_name("recorded_gates.json").read_text())
PAIRS = json.loads(Path(__file__).with_name("recorded_gate_pairs.json").read_text())


def result(name, run=None, manifests=None, **settings):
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
    assert result("npm", manifests={"package.json": '{"scripts": {"posttest": "tsc"}}'}).doubt


def test_closing_words_do_not_outweigh_a_tool_that_says_it_stopped():
    assert not result("make", finished="1 failed, ").doubt
    assert "stopping after" in result("pytest -x", finished="1 failed in ").doubt


def test_mavens_compile_errors_are_read_once():
    problems = result("maven compile error").problems
    assert [(each.file, each.line) for each in problems] == [("b/src/main/java/B.java", 3)]


class Checkout(dict):
    read = dict.get


@pytest.fixture
def verdict(monkeypatch):
    """Compares two runs: gives the new findings or why the gate is incomplete, or "" if it passes."""

    def verdict(case, accept=False):
        gate = Gate("g", case["run"], finished=case.get("finished", ""))
        trees = {side: Checkout.fromkeys(case["files"], b"") for side in ("before", "after")}

        def result_of(gate, tree, runner):
            run = case["before" if tree is trees["before"] else "after"]
            ran = Ran(Finished(*run, ""), {}, Path("/scratch"), [])
            return read(gate, ran, Files(tree), case.get("manifests"))

        monkeypatch.setattr(baseline, "result_of", result_of)
        said = list(baseline.check_gate(gate, baseline.Comparison(*trees.values()), None))
        findings = [each for each in said if isinstance(each, Finding)]
        if accept:
            comparison = baseline.Comparison(*trees.values(), accepted={each.id for each in findings})
            said, findings = list(baseline.check_gate(gate, comparison, None)), []
        errors = [each.error for each in said if isinstance(each, Failure)]
        return "\n".join([each.title for each in findings] + errors)

    return verdict


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("node junit", "limit fails"),
        ("node hook", "does not show that it ran to its end"),
        ("node hook tap", "app fails"),
        ("pytest rf hides error", "counts 2 failures, of which only 1 can be read"),
        ("go parent", "cannot open"),
        ("go parent verbose", "cannot open"),
        ("go print hides failure", "TestLimit fails"),
        ("finished echoed", "does not show that it ran to its end"),
        ("tsc declaration", "does not show that it ran to its end"),
    ],
)
def test_an_old_failure_hides_no_new_one(verdict, name, said):
    assert said in verdict(PAIRS[name])


ENDED = {name: case for name, case in RECORDED.items() if case["ends"] and name not in ("jest", "maven")}
READ = {
    name: case | {"after": (case["status"], case["out"], case["err"])} for name, case in ENDED.items()
} | {
    name: case
    for name, case in PAIRS.items()
    if name.startswith(("go", "node")) and "junit" not in case["run"]
}


def test_nodes_old_failure_passes(verdict):
    assert verdict(PAIRS["node tap"]) == ""


@pytest.mark.parametrize("name", READ)
def test_old_and_accepted_failures_explain_all_that_their_tool_prints(verdict, name):
    case = READ[name]
    assert verdict(case | {"before": case["after"]}) == ""
    assert verdict(case | {"before": (0, "", "")}, accept=True) == ""


@pytest.mark.parametrize("name", READ)
def test_a_failure_in_a_form_that_no_parser_knows_does_not_pass(verdict, name):
    status, out, err = before = READ[name]["after"]
    after = (status, "plugin: the schema check failed\n" + out, err)
    assert "the schema check failed" in verdict(READ[name] | {"before": before, "after": after})


@pytest.mark.parametrize(
    ("before", "after", "passes"),
    [
        (
            "error on port 81 in /tmp/x1/a.log after 1.5s",
            "error on port 9 in /tmp/yz/b.log after 12.25s",
            True,
        ),
        ("1 failed, 2 passed", "1 failed, 3 passed, 1 skipped", True),
        ("", "ok 2 - reports an error\n0 errors", True),
        ("", "    raise ValueError", True),
        ("", "    FAIL: nested", False),
        ("", "KeyError: 'a'", False),
        ("", "schema: 1 error", False),
        ("1 failed", "2 failed", False),
        ("check 1 crashed", "check 1 crashed\ncheck 2 crashed", False),
    ],
)
def test_lines_that_speak_of_a_failure_are_compared(verdict, before, after, passes):
    runs = {"before": before, "after": after}
    case = {side: (1, f"a.py:1: old\n{text}\nDone\n", "") for side, text in runs.items()}
    assert (verdict(case | {"run": "./check", "finished": "Done", "files": ["a.py"]}) == "") == passes


def test_a_report_must_name_the_failures_that_it_counts(verdict):
    run = (1, '<testsuite failures="2"><testcase name="a"><failure/></testcase></testsuite>', "Done")
    case = {"run": "./check", "finished": "Done", "files": [], "before": run, "after": run}
    assert "counts more failures than it names" in verdict(case)


@pytest.mark.parametrize(
    ("settings", "ends"),
    [
        ('{\n  // "declaration": true,\n  "extends": "../tsconfig.base.json"}', True),
        ('{"extends": "@tsconfig/node20/tsconfig.json"}', True),
        ('{"compilerOptions": {"composite": true}}', False),
        ('{"extends": "shared-settings"}', False),
    ],
)
def test_tsc_checks_declarations_only_after_types(settings, ends):
    assert (result("tsc", manifests={"web/tsconfig.json": settings}).doubt == "") == ends
