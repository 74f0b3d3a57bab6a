"""Gates with real tools. Each fork has one old failure, which upstream moves, and gets one new one."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from recuse.core.config import Gate
from recuse.gates.problems import Files
from recuse.gates.process import Finished
from recuse.gates.results import read
from recuse.gates.runner import Ran

NODE_TOOLS = Path(__file__).parents[1] / ".ci" / "node_modules" / ".bin"


@pytest.fixture(autouse=True)
def toolchains(monkeypatch):
    folders = [str(Path(sys.executable).parent), str(NODE_TOOLS), os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))


def new_failures(fork, command, base, theirs, more=""):
    if not shutil.which(tool := command.split()[0]):
        pytest.skip(f"{tool} is not installed")
    fork.diverge(base, {"recuse.toml": f"[[gate]]\nname = 'g'\nrun = '{command}'\n{more}"}, theirs)
    report = fork.json("merge", "upstream", "--trust-commands").report
    assert not report["failed"], report["failed"][0]["error"]
    return [(each["file"], each["line"]) for each in report["blocking"] if each["rule"] == "gate"]


PYTHON = (
    "import os\n\n\ndef test_old() -> None:\n    assert 1 + '' == 2\n\n\ndef test_fine() -> None:\n    pass\n"
)


@pytest.mark.parametrize(
    ("command", "more"),
    [
        ("pytest", ""),
        ("pytest -q --tb=short", ""),
        ("pytest --junitxml=out/r.xml", "reports = ['out/*.xml']"),
        ("mypy --no-site-packages .", ""),
        ("ruff check --select F", ""),
        ("ruff check --select F --output-format concise", ""),
        ("ruff check --select F --output-format sarif", ""),
        ("ruff check --select F --output-format junit", ""),
    ],
)
def test_python(fork, command, more):
    theirs = {"t/test_a.py": None, "t/test_b.py": "# moved\n" + PYTHON.replace("pass", "gone()")}
    assert new_failures(fork, command, {"t/test_a.py": PYTHON}, theirs, more) == [("t/test_b.py", 10)]


def test_pytest_that_collects_nothing_on_either_side_does_not_pass(fork):
    settings = "[[gate]]\nname = 'g'\nrun = 'pytest'\n"
    fork.diverge({"test_a.py": "import not_installed\n"}, {"recuse.toml": settings}, {"b": "b\n"})
    (failure,) = fork.json("merge", "upstream", "--trust-commands").report["failed"]
    assert "error during collection" in failure["error"]


def test_a_failing_test_that_upstream_renamed_is_still_old(fork):
    theirs = {"test_a.py": PYTHON.replace("test_old", "test_older")}
    assert new_failures(fork, "pytest", {"test_a.py": PYTHON}, theirs) == []


SCRIPT = "export const a = old;\nexport const b = 1;\nexport const c = 2;\nexport const d = 3;\n"


@pytest.mark.parametrize(("command", "suffix"), [("tsc", "ts"), ("tsc --pretty", "ts"), ("eslint .", "js")])
def test_typescript_and_eslint(fork, command, suffix):
    base = {
        "tsconfig.json": '{"compilerOptions": {"noEmit": true, "lib": ["es5"]}}',
        "eslint.config.mjs": 'export default [{rules: {"no-undef": "error", "no-unused-vars": "warn"}}];',
        f"src/a.{suffix}": SCRIPT,
    }
    theirs = {f"src/a.{suffix}": None, f"src/b.{suffix}": "let unused;\n" + SCRIPT.replace("3", "gone")}
    assert new_failures(fork, command, base, theirs) == [(f"src/b.{suffix}", 5)]


def test_a_new_warning_blocks_beside_an_old_error_where_warnings_fail(fork):
    base = {
        "eslint.config.mjs": 'export default [{rules: {"no-undef": "error", "no-unused-vars": "warn"}}];',
        "a.js": SCRIPT,
    }
    assert new_failures(fork, "eslint --max-warnings 0 .", base, {"b.js": "let unused;\n"}) == [("b.js", 1)]


GO = 'package p\n\nimport "fmt"\n\nfunc Old() { OLD }\n\nfunc Fine() { fmt.Print() }\n'
GO_TEST = """\
package p

import "testing"

func TestOld(t *testing.T) { t.Error("old") }

func TestLogs(t *testing.T) { t.Log("fine") }

func TestFine(t *testing.T) {
\tt.Run("a case", func(t *testing.T) { t.Name() })
}
"""


@pytest.mark.parametrize(
    ("command", "old", "new"),
    [
        ("go build ./...", "fmt.Print(old)", "gone()"),
        ("go vet ./...", 'fmt.Printf("%d")', 'fmt.Printf("%s")'),
    ],
)
def test_go(fork, command, old, new):
    code = GO.replace("OLD", old)
    theirs = {"p/a.go": None, "p/b.go": "// moved\n" + code.replace("fmt.Print()", new)}
    base = {"go.mod": "module example.com/m\n", "p/a.go": code}
    assert new_failures(fork, command, base, theirs) == [("p/b.go", 8)]


@pytest.mark.parametrize("command", ["go test ./...", "go test -v ./..."])
@pytest.mark.slow
def test_go_tests(fork, command):
    base = {"go.mod": "module example.com/m\n", "p/a_test.go": GO_TEST, "q/a_test.go": GO_TEST}
    theirs = {"q/a_test.go": "// moved\n" + GO_TEST.replace("t.Name()", 't.Error("new")')}
    assert new_failures(fork, command, base, theirs) == [("q/a_test.go", 11)]


@pytest.mark.parametrize(
    ("command", "old", "new"),
    [
        ("cargo check --tests --offline", "first();", "gone();"),
        ("cargo test --no-fail-fast --offline", "panic!();", "assert_eq!(1, 2);"),
    ],
)
def test_cargo(fork, command, old, new):
    code = f"#[test]\nfn old() {{ {old} }}\n\n#[test]\nfn fine() {{ }}\n"
    base = {"Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n', "src/lib.rs": code}
    theirs = {"src/lib.rs": "fn unused() {}\n" + code.replace("{ }", f"{{ {new} }}")}
    assert new_failures(fork, command, base, theirs) == [("src/lib.rs", 6)]


@pytest.mark.parametrize(
    ("printed", "problems"),
    [
        ("src\\a.ts(3,1): error TS1: no\r\n", [("web/src/a.ts", 3)]),
        ("/scratch/Makefile:2: *** missing separator\n", [("Makefile", 2)]),
        ("12:30:45: starting\nlistening on localhost:80: ok\nMakefile:1: note: see\n", []),
        (
            '<testsuite><testcase classname="org.ATest$In" name="t"><error>at t(ATest.java:7)</error>'
            '</testcase><testcase name="u"><skipped/></testcase></testsuite>',
            [("test/org/ATest.java", 7)],
        ),
    ],
)
def test_other_output(printed, problems):
    ran = Ran(Finished(1, printed, "", ""), {}, Path("/scratch"), [])
    result = read(Gate("g", "g"), ran, Files({"web/src/a.ts", "Makefile", "test/org/ATest.java"}))
    assert [(problem.file, problem.line) for problem in result.problems] == problems


@pytest.mark.parametrize(
    ("command", "base", "theirs"),
    [
        ("tsc --noEmit --lib es5 a.ts b.ts", {"a.ts": "let = = ;\n", "b.ts": ""}, {"b.ts": "gone;\n"}),
        ("gcc -c a.c", {"a.c": '#include "gone.h"\n#include "b.h"\n', "b.h": ""}, {"b.h": "int int;\n"}),
        ("ruff check && pytest", {"a.py": "import os\n"}, {"test_b.py": "def test_b():\n    assert 0\n"}),
    ],
)
def test_an_old_failure_that_hides_a_new_one_does_not_pass(fork, command, base, theirs):
    with pytest.raises(AssertionError, match="may hide failures"):
        new_failures(fork, command, base, theirs)
