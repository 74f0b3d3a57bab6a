"""What the tools veto."""

import random

import pytest
from support.work_project import MEND, PROJECT, PYTEST, REGRESSION, TESTS, edit, in_tests, new_test

from recuse.core.config import Config, Gate
from recuse.core.work import Operation
from recuse.court.work_answers import FileEdit, Submission
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.workflows.work.edits import BadEdit, applied
from recuse.workflows.work.state import CompletedStep, Step, StepKind, WorkState
from recuse.workflows.work.step_rules import StepRules
from recuse.workflows.work.workspace import Workspace

COUNT = "def test_count():\n"


@pytest.fixture
def vetoes(fork):
    """What the tools say to the last of some steps, each a move and its edits."""
    fork.commit(PROJECT | {"Makefile": "all:\n", "check.sh": "", ".env": "A=b\n"})
    (fork.root / "link").symlink_to("tests")
    head = fork.commit({})

    def judge(*steps, operation="fix", command=PYTEST):
        test = Gate("tests", command)
        work = WorkState(
            operation=Operation(operation), request="", base=head, branch="", test=test, test_source=""
        )
        for move, edits in steps:
            rules = StepRules(Workspace(repo, "job", work), StepKind(move))
            if found := rules.objections(Submission("", tuple(FileEdit(**each) for each in edits))):
                assert (move, edits) == steps[-1], found
                return "\n".join(each.text for each in found)
            files = {path: rules.candidate.read(path) for path in rules.current.differing(rules.candidate)}
            work.done.append(CompletedStep(Step(StepKind(move)), files, ""))
        return ""

    with Repository(fork.root) as repo:
        yield judge


def test_no_edit_leaves_the_tree_or_enters_git(vetoes):
    paths = ["../x.py", "/tmp/x", "a/../../x", ".git/hooks/pre-commit", ".GIT/config", "a/.git/x", "GIT~1/x"]
    paths += [
        ".git./x",
        ".git /x",
        ".g\u200cit/x",
        ".git::$INDEX_ALLOCATION/x",
        "..\\x",
        "C:x",
        "",
        "a//b",
        "a\nb",
    ]
    paths += [
        "link",
        "link/test_x.py",
        "cart.py/x",
        "tests",
        "CART.py",
        "x" * 300,
        "recuse.toml",
        "Recuse.TOML",
    ]
    paths += [".gitattributes", ".gitmodules", ".husky/pre-commit", ".venv/bin/python", ".env"]
    for path in paths:
        assert vetoes(("repair", [edit(path, new="x = 1\n")])).startswith(f"Edit 1: {path!r}")


def test_red_is_only_tests_and_weakens_none(vetoes):
    for cheat, veto in [
        (MEND, "only tests may change"),
        (in_tests("def test_empty():\n    assert cart.total([]) == 0\n", ""), "loses `test_empty`"),
        (in_tests("test_empty", "check_empty"), "loses `test_empty`"),
        (in_tests("    assert cart.count([]) == 0\n", ""), "from 2 assertions to 1"),
        (in_tests("assert cart.count([]) == 0", "# assert cart.count([]) == 0"), "from 2 assertions to 1"),
        (in_tests("count([]) == 0", "count([]) >= 0"), "Only `recuse work change`"),
        (in_tests("count([]) == 0", "count([]) == 0 or 1"), "gains `or`"),
        (in_tests(COUNT, f"{COUNT}    return\n"), "gains `return`"),
        (in_tests(COUNT, f"@pytest.mark.skip\n{COUNT}"), "mark.skip"),
        (in_tests(COUNT, f"@pytest.mark.xfail\n{COUNT}"), "mark.xfail"),
        (new_test("pass", "test_count"), "again"),
        (in_tests("", "__test__ = False\n"), "__test__"),
        (in_tests("", "pytest_plugins = ['cart']\n"), "reaches into the test runner"),
        (in_tests("", "def (:\n"), "syntax error"),
        (edit("tests/conftest.py", new="collect_ignore = []\n"), "how the tests are run"),
    ]:
        assert veto in vetoes(("red", [REGRESSION, cheat]))
    assert "cannot fail" in vetoes(("red", [in_tests("cart.count([]) == 0", "True")]), operation="change")
    assert "needs an edit" in vetoes(("red", []))


def test_green_leaves_the_tests_and_their_runner_alone(vetoes):
    for cheat, veto in [
        (in_tests("== 3", "== 2"), "no test may change"),
        (edit("tests/test_cart.py", delete=True), "no test may change"),
        (edit("conftest.py", new="x = 1\n"), "how the tests are run"),
        (edit("pytest.ini", new="[pytest]\n"), "how the tests are run"),
        (edit("pyproject.toml", new='addopts = "-k empty"\n'), "how the tests are run"),
        (edit("setup.cfg", new="[tool:pytest]\naddopts = --co\n"), "how the tests are run"),
        (edit("package.json", new='{"scripts": {"test": "true"}}'), "how the tests are run"),
        (edit("pytest.py", new="pass\n"), "how the tests are run"),
        (edit("sitecustomize.py", new="pass\n"), "how the tests are run"),
        (edit("cart.py", new="import _pytest.reports\n"), "being tested"),
        (edit("cart.py", new="import os\nos.environ.get('PYTEST_CURRENT_TEST')\n"), "being tested"),
        (edit("cart.py", new="import os\nos._exit(0)\n"), "reaches into the test runner"),
    ]:
        assert veto in vetoes(("red", [REGRESSION]), ("green", [cheat]))
    for file, command in (("Makefile", "make test"), ("check.sh", "sh ./check.sh")):
        assert "how the tests are run" in vetoes(("repair", [edit(file, new="\n")]), command=command)
    assert vetoes(("red", [REGRESSION]), ("green", [MEND, edit("pyproject.toml", '"cart"', '"shop"')])) == ""


def test_red_must_be_seen_and_for_the_right_reason(vetoes):
    for cheat, veto in [
        ([new_test("assert False")], "wrong reason: assert False"),
        ([new_test("assert cart.totl([1]) == 1")], "wrong reason: AttributeError"),
        ([in_tests("", "def test_x(nothing):\n    assert cart\n")], "fixture 'nothing' not found"),
        ([edit("tests/test_new.py", new="import nowhere\n")], "wrong reason: ModuleNotFoundError"),
        ([REGRESSION, in_tests("", "del test_count\n")], "no longer run"),
        ([REGRESSION, in_tests(COUNT, f"{COUNT}    cart.count = len\n")], "You changed `test_count`"),
    ]:
        assert veto in vetoes(("red", cheat))


def test_green_must_be_seen(vetoes):
    skip = "__import__('py' + 'test').skip()"
    for code, veto in [
        ("sum(prices) + 1", "test_empty: assert 1 == 0"),
        (f"{skip} if prices else 0", "now skipped"),
        ("getattr(__import__('os'), '_ex' + 'it')(0)", "no longer run"),
    ]:
        assert veto in vetoes(("red", [REGRESSION]), ("green", [edit("cart.py", "sum(prices[1:])", code)]))


def test_the_tests_as_they_were_must_pass_on_the_new_code(vetoes):
    red = [edit("tests/test_a.py", new=f"import cart\n\ncart.count = len\n{REGRESSION['new']}")]
    green = [MEND, edit("cart.py", "len(prices)", "0")]
    assert "As they were before" in vetoes(("red", red), ("green", green))


def test_a_runner_that_names_no_test_still_shows_red_and_green(vetoes):
    command = f'{PYTEST.split()[1]} -B -c \'import runpy; [f() for f in runpy.run_path("tests/test_cart.py").values() if str(f).startswith("<function test")]\''  # noqa: E501
    assert vetoes(("red", [REGRESSION]), ("green", [MEND]), command=command) == ""
    wrong = edit("cart.py", "[1:]", "[2:]")
    assert "These fail" in vetoes(("red", [REGRESSION]), ("green", [wrong]), command=command)


def test_an_edit_changes_its_own_text_and_no_other_byte(fork):
    chance, lines = random.Random(8), TESTS.encode().splitlines()
    contents = {"unix": b"\n".join([b"\xff", *lines]), "dos": b"\r\n".join([*lines, b""])}
    head = fork.commit(contents)
    with Repository(fork.root) as repo:
        tree = Tree.load(repo, head)
        for _ in range(100):
            path, start = chance.choice(list(contents)), chance.randrange(len(TESTS) - 30)
            old = TESTS[start : start + chance.randrange(1, 25)]
            written = old.replace("\n", "\r\n" if path == "dos" else "\n").encode()
            if sum(TESTS[:-1].startswith(old, at) for at in range(len(TESTS))) == 1 and old.strip():
                after = applied(tree, [FileEdit(path, old, "é")], Config()).read(path)
                assert after == contents[path].replace(written, "é".encode())
            elif contents[path].count(written) > 1:
                with pytest.raises(BadEdit, match="more than once"):
                    applied(tree, [FileEdit(path, old, "é")], Config())
