"""The project's tests: which command runs them, and what became of each on a tree."""

import os
import re
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path

from recuse.core import progress
from recuse.core.config import FILE, Config, Gate
from recuse.core.findings import fingerprint
from recuse.gates.ending import CURE
from recuse.gates.output import plain
from recuse.gates.problems import Files
from recuse.gates.reports import CaseState, JUnitCase, cases_in
from recuse.gates.results import manifests_of, read, relative_to
from recuse.gates.runner import Ran, Runner
from recuse.gates.toolchains import pytest_gate, usual_tests
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.merging.committed_config import committed
from recuse.runs.files import FORMAT, load, save
from recuse.runs.paths import Paths

UNNAMED = "the test command"
"""Stands for a failure that the output does not name."""

MODULE = "::the module"
"""Ends the name of a file that could not be loaded, so that none of its tests ran."""

_OF_TESTS = re.compile(r"(?<!la)test|\b(r?specs?|jest|mocha|tox|nox)\b", re.IGNORECASE)
_REPORT = "recuse-junit.xml"
_PYTEST_OPTIONS = f"--junitxml={_REPORT} --continue-on-collection-errors --maxfail=0"
_NOTHING_COLLECTED = 5  # pytest's exit status
_OUTPUT = 4000  # characters from the end of a failure's output


@dataclass(frozen=True)
class FailedTest:
    file: str
    message: str
    output: str


@dataclass(frozen=True, kw_only=True)
class SuiteResult:
    """The outcome of each test in one run. A test is named FILE::NAME."""

    format: int = FORMAT
    failed: dict[str, FailedTest] = field(default_factory=dict)
    passed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # expected failures too
    is_listed: bool = False  # a report names every test; without one, only failures are known
    crash: str = ""
    stopped_early: str = ""
    doubt: str = ""  # why it may have more failures than it shows
    output: str = ""

    @property
    def trouble(self) -> str:
        """Why later runs cannot be compared with this one."""
        if self.crash:
            return self.crash
        if UNNAMED in self.failed and not self.stopped_early:
            return "fails, and names no failing test"
        return self.doubt and f"{self.doubt}. {CURE}"


def test_gate(config: Config) -> Gate | None:
    """The first gate whose name, or else whose command, speaks of tests."""
    named = [gate for gate in config.gate if _OF_TESTS.search(gate.name)]
    return next(iter(named + [gate for gate in config.gate if _OF_TESTS.search(gate.run)]), None)


def command_for(repo: Repository, base: str, given: str | None) -> tuple[Gate, str]:
    """The test command, and where it comes from."""
    gate = test_gate(committed(repo, base))
    if given:
        return Gate("tests", given.strip(), timeout=gate.timeout if gate else Gate.timeout), "from --test"
    if gate:
        return gate, f"from {FILE}"
    usual = next(iter(usual_tests(repo, base)), pytest_gate(repo))
    return Gate("tests", usual.run), f"proposed, as {FILE} names none"


def forget_runs(repo: Repository, run_id: str) -> None:
    shutil.rmtree(_folder(repo, run_id), ignore_errors=True)


class Suite:
    """Runs the tests, once on each tree. Output enters prompts, and a resumed step must ask the same again."""

    def __init__(self, gate: Gate, runner: Runner, run_id: str) -> None:
        options = f"{os.environ.get('PYTEST_ADDOPTS', '')} {_PYTEST_OPTIONS}"
        self._runner = replace(runner, variables={"PYTEST_ADDOPTS": options})
        self._gate = gate
        self._run_id = run_id

    def on(self, tree: Tree, what: str) -> SuiteResult:
        gate, oid = self._gate, tree.repo.tree_of(tree.write())
        stored = _folder(tree.repo, self._run_id) / f"{fingerprint(oid, gate.run)}.json"
        if not stored.exists():
            progress.step(f"Running the tests on {what}")
            ran = self._runner.run(gate.run, tree, gate.timeout, (*gate.reports, _REPORT), fresh=True)
            save(stored, _result_of(gate, ran, tree))
        return load(stored, SuiteResult)


def _folder(repo: Repository, run_id: str) -> Path:
    return Paths(repo).test_results / run_id


def _result_of(gate: Gate, ran: Ran, tree: Tree) -> SuiteResult:
    finished, relative, files = ran.finished, relative_to(ran.folder), Files(tree)
    result = read(gate, ran, files, manifests_of(tree))
    output = relative(plain(finished.out + finished.err))[-_OUTPUT:]
    reports = [cases_in(content, files, relative) for content in (*ran.files.values(), finished.out.encode())]
    is_listed = any(report is not None for report in reports)
    cases = [case for report in reports for case in report or ()]
    printed = [] if result.passed else [each for each in result.problems if not each.is_warning]
    if not is_listed and any(each.test for each in printed):
        cases = [JUnitCase(each, CaseState.FAILED, output) for each in printed]
    named = [(f"{case.problem.file}::{case.problem.test or case.problem.message}", case) for case in cases]
    failed = {
        name: FailedTest(case.problem.file, case.problem.message, case.output[-_OUTPUT:])
        for name, case in named
        if case.state is CaseState.FAILED
    }
    is_empty = is_listed and not cases and finished.status == _NOTHING_COLLECTED
    if finished.status and not (failed or is_empty):
        failed[UNNAMED] = FailedTest(
            "", printed[0].message if printed else f"exit status {finished.status}", output
        )
    return SuiteResult(
        failed=failed,
        passed=[name for name, case in named if case.state is CaseState.PASSED],
        skipped=[name for name, case in named if case.state is CaseState.SKIPPED],
        is_listed=is_listed,
        crash=finished.crash or ("" if finished.status and not result.problems else result.crash),
        stopped_early=result.stopped_early,
        doubt="" if is_empty else result.doubt,
        output=output,
    )
