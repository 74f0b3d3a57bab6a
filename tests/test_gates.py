"""Gates as such. The commands are Python scripts, so that they run on any system."""

import json
import os
import shutil
import subprocess
import sys

import psutil
import pytest
from support.repositories import Fork

from recuse.core.config import Scratch
from recuse.gates.permit import Permit
from recuse.gates.runner import Runner
from recuse.git.repository import Repository
from recuse.git.trees import Tree

TRUST = "--trust-commands"
RUN = f'"{sys.executable}" gate.py'
LINT = """\
import pathlib, sys
bad = [
    f"{path}:{number}: no {line.split()[1]} allowed (see line {number})"
    for path in sorted(pathlib.Path().glob("*.txt"))
    for number, line in enumerate(path.read_text().splitlines(), 1)
    if line.startswith("bad ")
]
print(*bad, "Done.", sep="\\n")
sys.exit(bool(bad))
"""
OLD = "one\ntwo\nthree\nbad x old\n"


def gated(fork, script, theirs=None, base=None, more=""):
    settings = f"[[gate]]\nname = 'g'\nrun = '{RUN}'\nfinished = 'Done.'\n{more}"
    ours = {"recuse.toml": settings, "gate.py": script}
    return fork.diverge({"a.txt": OLD} | (base or {}), ours, theirs or {"new": "new\n"})


def merge(fork, *options):
    return fork.json("merge", "upstream", TRUST, *options)


def error(outcome):
    assert outcome.status == 3
    (failure,) = outcome.report["failed"]
    return failure["error"]


def unchecked(outcome):
    return " ".join(each["reason"] for each in outcome.report["not_checked"])


@pytest.fixture
def counter(tmp_path):
    """Script that counts its runs, and a way to read the count."""
    log = tmp_path / "runs"
    log.touch()
    return f"open({str(log)!r}, 'a').write('x')\n", lambda: len(log.read_text())


def test_an_old_failure_passes_through_drift_and_a_rename(fork):
    outcome = merge(gated(fork, LINT, {"a.txt": None, "b.txt": "zero\n" + OLD}))
    assert (outcome.status, "our side has too (1)" in unchecked(outcome)) == (0, True)
    assert "g passed" in fork.recuse("status").out


def test_one_more_of_an_old_failure_blocks_and_is_the_one_named(fork):
    (finding,) = merge(gated(fork, LINT, {"a.txt": "bad x new\n" + OLD})).report["blocking"]
    assert (finding["rule"], finding["file"], finding["line"]) == ("gate", "a.txt", 1)
    assert [commit["subject"] for commit in finding["commits"]] == ["Upstream work"]
    assert fork.unmerged() == ["a.txt"]
    assert fork.recuse("decide", finding["id"], "accept", "--why", "Known", "--scripted").status == 0
    fork.git("commit", "--no-edit")
    assert fork.audit("--gates").status == 0


@pytest.mark.parametrize(
    ("script", "more", "said"),
    [
        ("print('oops'); exit(1)", "", "no failure that can be read.\n    oops"),
        ("print('a.txt:1: old', flush=True); import os; os.abort()", "", ""),
        ("print('a.txt:1: old'); 1 / 0", "", "stopped early"),
        ("import os; print('a.txt:1: old\\nDone.'); exit(1 + os.path.exists('new'))", "", "exit status 2"),
        ("print('a.txt:1: old'); exit(1)", "", "does not show that it ran to its end"),
        ("pass", "reports = ['stale.xml']", "wrote no report stale.xml"),
        ("pass", "reports = ['!old.xml', 'stale.xml']", "wrote no report stale.xml"),
        (
            "open('r.xml', 'w').write('<testsuite><test')",
            "reports = ['r.xml']",
            "neither JUnit XML nor SARIF",
        ),
    ],
    ids=[
        "unreadable",
        "killed",
        "crashed",
        "otherwise",
        "no closing words",
        "no report",
        "none after an exception",
        "torn report",
    ],
)
def test_a_gate_that_does_not_finish_stops_git_commit(fork, script, more, said):
    gated(fork, script, base={"stale.xml": "<testsuite/>"}, more=more)
    assert said in error(merge(fork, "--commit"))
    assert subprocess.run(["git", "commit", "--no-edit"], cwd=fork.root, capture_output=True).returncode
    assert fork.recuse("undo").status == 0
    assert fork.git("status", "--porcelain") == ""


def test_a_baseline_that_crashes_excuses_nothing(fork):
    outcome = merge(gated(fork, "import os\nassert os.path.exists('new')\n" + LINT))
    assert (outcome.blocking, "are old" in unchecked(outcome)) == ([("gate", "a.txt")], True)


def test_accepting_the_failure_at_which_a_gate_stopped_clears_no_other(fork):
    outcome = merge(gated(fork, "import os\nif os.path.exists('new'): print('new:1: bad'); 1 / 0"))
    (finding,) = outcome.report["blocking"]
    assert outcome.status == 1
    accept = ("decide", finding["id"], "accept", "--why", "Known", "--scripted", TRUST)
    assert "stopped early" in error(fork.json(*accept))


def test_the_time_limit_ends_every_process(fork, tmp_path):
    pids = tmp_path / "pids"
    script = f"""\
import subprocess, sys, time
for away in (False, True):
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"], start_new_session=away)
    print(child.pid, file=open({str(pids)!r}, "a"), flush=True)
time.sleep(600)
"""
    assert "time limit of 3 s" in error(merge(gated(fork, script, more="timeout = 3")))
    started = list(map(int, pids.read_text().split()))
    alive = psutil.wait_procs([psutil.Process(pid) for pid in started if psutil.pid_exists(pid)], 5)[1]
    assert (len(started), [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]) == (2, [])


def test_results_are_stored_by_tree(fork, counter):
    script, runs = counter
    gated(fork, script + LINT, {"b.txt": "bad y\n"})
    assert (merge(fork).status, runs()) == (1, 2)
    assert (fork.recuse("resume", TRUST).status, runs()) == (1, 2)
    fork.write({"b.txt": "bad y\nbad z\n"})
    assert (len(fork.json("resume", TRUST).blocking), runs()) == (2, 3)
    assert (fork.recuse("resume", TRUST, "--rerun-gates").status, runs()) == (1, 5)


def test_only_a_confirmed_command_runs(fork, counter):
    script, runs = counter
    gated(fork, script)
    assert "gates (g)" in unchecked(fork.plan(TRUST))
    assert TRUST in error(fork.json("merge", "upstream"))
    assert (fork.unmerged(), runs()) == (["recuse-has-not-approved"], 0)
    assert (fork.recuse("resume", TRUST, "--commit").status, runs()) == (0, 1)
    assert ("gates (g)" in unchecked(fork.audit(TRUST, "--rerun-gates")), runs()) == (True, 1)
    assert "confirmed" in error(fork.json("audit", "--gates", "--rerun-gates"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_yes_at_a_terminal_holds_for_the_clone(fork, counter):
    def answering(answer):
        keyboard, terminal = os.openpty()
        os.write(keyboard, answer)
        command = [sys.executable, "-m", "recuse", "audit", "--gates"]
        done = subprocess.run(command, cwd=fork.root, stdin=terminal, capture_output=True, timeout=120)
        os.close(keyboard), os.close(terminal)
        return done.returncode, RUN in done.stderr.decode()

    script, runs = counter
    gated(fork, script).merge_by_hand()
    assert (answering(b"\n"), runs()) == ((3, True), 0)
    assert (answering(b"y\n"), runs()) == ((0, True), 1)
    assert (fork.audit("--gates", "--rerun-gates").status, runs()) == (0, 2)


def test_gates_wait_for_open_conflicts(fork, counter):
    script, runs = counter
    gated(fork, script, {"gate.py": "theirs = 1\n"})
    outcome = merge(fork)
    assert ("wait" in unchecked(outcome), runs()) == (True, 0)
    (conflict,) = outcome.report["blocking"]
    assert (fork.recuse("decide", conflict["id"], "ours", "--scripted", TRUST).status, runs()) == (0, 1)


def test_upstream_cannot_add_a_gate(fork):
    fork.diverge({"a": "a\n"}, {"b": "b\n"}, {"recuse.toml": "[[gate]]\nname = 'g'\nrun = 'exit 1'\n"})
    outcome = merge(fork)
    assert (outcome.status, "no gate is set" in unchecked(outcome)) == (0, True)


def test_a_report_fails_a_gate_whose_command_succeeds(fork):
    place = {"physicalLocation": {"artifactLocation": {"uri": "a%20b.txt"}, "region": {"startLine": 2}}}
    results = [
        {"ruleId": "R", "message": {"text": "bad"}, "locations": [place]} | more
        for more in ({}, {"level": "note"}, {"suppressions": [{"kind": "inSource"}]})
    ]
    script = f"import json, os\nruns = [dict(results={json.dumps(results)} * os.path.exists('a b.txt'))]\n"
    script += "json.dump(dict(runs=runs), open('out.sarif', 'w'))"
    outcome = merge(gated(fork, script, {"a b.txt": "1\n2\n"}, more="reports = ['*.sarif']"))
    assert outcome.blocking == [("gate", "a b.txt")]


def run_in_scratch(fork, script, collect=()):
    with Repository(fork.root) as repo:
        tree = Tree.load(repo, "HEAD")
        tree = tree.changed({"gate.py": tree.entry_for("gate.py", script.encode())})
        ran = Runner(Permit(trusted=True), Scratch(), "HEAD").run(RUN, tree, 120, collect)
    assert (ran.finished.status, ran.finished.err, ran.folder.exists()) == (0, "", False)
    return ran


def test_a_command_gives_back_files_and_leaves_the_users_alone(fork):
    fork.commit({"a.lock": "old", ".gitignore": "node_modules/\n.env\n", "web/a.js": ""})
    fork.git("tag", "v1")
    fork.write({"web/node_modules/dep/i.js": "dep", ".env": "", "a.lock": "uncommitted"})
    before = fork.state()
    script = """\
import os, shutil, subprocess
open("a.lock", "a").write(open("web/node_modules/dep/i.js").read())
shutil.rmtree("web/node_modules/dep")
assert not os.path.exists(".env")
subprocess.run("git describe --tags --abbrev=0 && git tag v2 && git add -A", shell=True, check=True)
"""
    ran = run_in_scratch(fork, script, ["*.lock"])
    assert (ran.files, ran.finished.out.strip(), fork.state()) == ({"a.lock": b"olddep"}, "v1", before)


def test_a_command_gets_no_keys(fork, monkeypatch):
    secrets = ["ANTHROPIC_API_KEY", "GOOGLE_API_KEY", "GH_TOKEN", "CI_JOB_TOKEN", "AWS_SECRET_ACCESS_KEY"]
    for name in [*secrets, "SSH_AUTH_SOCK", "KEYBOARD", "TOKENIZERS_PARALLELISM"]:
        monkeypatch.setenv(name, "marked")
    fork.commit({})
    ran = run_in_scratch(
        fork, "import os; print(*sorted(k for k in os.environ if os.environ[k] == 'marked'))"
    )
    assert ran.finished.out.split() == ["KEYBOARD", "TOKENIZERS_PARALLELISM"]


def test_the_checkout_is_whole_and_filtered(fork, tmp_path):
    library = Fork.create(tmp_path / "library")
    library.commit({"l": "pinned"})
    fork.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.root), "lib")
    fork.commit({"far/f": "far", "big.bin": "pointer", ".gitattributes": "*.bin filter=store\n"})
    Fork(fork.root / "lib").commit({"l": "later"})
    fork.git("config", "filter.store.smudge", "echo content")
    fork.git("sparse-checkout", "set", "--sparse-index", "near")
    ran = run_in_scratch(fork, "print(*(open(name).read() for name in ('lib/l', 'far/f', 'big.bin')))")
    assert ran.finished.out.split() == ["pinned", "far", "content"]
    assert not (fork.root / "far").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="the folders of an environment have other names")
@pytest.mark.parametrize(("place", "code"), [("fork/.venv", "lib"), ("elsewhere", "src")])
def test_an_editable_install_gives_the_candidate(fork, tmp_path, monkeypatch, place, code):
    fork.commit({"pyproject.toml": "", f"{code}/app.py": "print('candidate')", ".gitignore": ".venv\n"})
    fork.write({f"{code}/app.py": "print('work tree')"})
    venv = tmp_path / place
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (next(venv.glob("lib/*/site-packages")) / "app.pth").write_text(f"{fork.root / code}\n")
    (venv / "bin" / "tool").write_text(f"#!{venv}/bin/python\nimport app\n")
    (venv / "bin" / "tool").chmod(0o755)
    monkeypatch.setenv("PATH", f"{venv / 'bin'}{os.pathsep}{os.environ['PATH']}")
    assert run_in_scratch(fork, "import os; os.system('tool')").finished.out == "candidate\n"


COMPILER = """\
lines = enumerate(open("app.py").read().splitlines(), 1)
bad = [f"app.py:{number}: error: {line.strip()} is wrong" for number, line in lines if "dial(" in line or "?" in line]
print(*bad * ("port" in open("lib.py").read()), "Done.", sep="\\n")
exit("port" in open("lib.py").read() and bool(bad))
"""
APP = "from lib import dial\n\ndial(1)\ndial(2)\n"


def with_broken_calls(fork, app=APP, conflict=False):
    base, ours, theirs = ({"c.txt": word if conflict else ""} for word in ("a\n", "b\n", "c\n"))
    ours |= {
        "recuse.toml": f"[[gate]]\nname = 'g'\nrun = '{RUN}'\nfinished = 'Done.'\n",
        "gate.py": COMPILER,
        "app.py": app,
    }
    base["lib.py"], theirs["lib.py"] = "def dial(host):\n    pass\n", "def dial(host, port):\n    pass\n"
    return merge(fork.diverge(base, ours, theirs))


def accept(fork, rule):
    return fork.json("decide", "accept", "--rule", rule, "--why", "Known", "--scripted", TRUST)


def test_a_fault_that_a_check_and_a_gate_both_find_is_decided_once(fork):
    outcome = with_broken_calls(fork, APP + "# ?\n")
    assert outcome.blocking == [("gate", "app.py"), ("interface", "app.py")]
    shown = fork.recuse("status").out
    assert all(f"Gate g: error: dial({n}) is wrong (line {n + 2})" in shown for n in (1, 2))
    assert [each["line"] for each in accept(fork, "interface").report["blocking"]] == [5]
    assert accept(fork, "gate").status == 0
    fork.git("commit", "--no-edit")
    audit = fork.audit("--gates", TRUST)
    assert (audit.status, audit.advisory) == (0, outcome.blocking)


def test_a_gates_failure_outlasts_the_finding_that_told_of_it(fork):
    assert with_broken_calls(fork).blocking == [("interface", "app.py")]
    fork.write({"app.py": APP.replace(")", ", 80)")})
    assert fork.json("resume", TRUST).blocking == [("gate", "app.py")] * 2 + [("lost", "app.py")]


def test_accepting_a_finding_clears_no_failure_that_was_not_shown_in_it(fork):
    with_broken_calls(fork, conflict=True)
    accept(fork, "interface")
    outcome = fork.json("decide", "ours", "--rule", "conflict", "--scripted", TRUST)
    assert outcome.blocking == [("gate", "app.py")] * 2


def printing(*lines, status=1):
    """A script that prints these, with `{}` for each text file."""
    each = f"for line in {lines!r} for path in (sorted(glob.glob('*.txt')) if '{{}}' in line else [''])"
    return f"import glob, sys\nprint(*(line.format(path) {each}), 'Done.', sep='\\n')\nsys.exit({status})\n"


@pytest.mark.parametrize(
    "lines",
    [
        ["{}"],
        ["Not formatted:", "./{}", "make: *** [Makefile:2: fmt] Error 1"],
        ["would reformat {}", "Oh no!", "1 file would be reformatted."],
        ["Checking formatting...", "[warn] {}", "[warn] Code style issues found in 2 files."],
    ],
)
def test_a_failing_command_that_lists_files_blocks_on_the_new_ones(fork, lines):
    (finding,) = merge(gated(fork, printing(*lines), {"b c.txt": "b\n"})).report["blocking"]
    assert (finding["rule"], finding["file"], finding["evidence"]) == ("gate", "b c.txt", "")
    assert fork.recuse("decide", finding["id"], "accept", "--why", "Known", "--scripted").status == 0


def test_an_old_list_excuses_no_other_failure(fork):
    assert 'more than files ("out of memory")' in error(merge(gated(fork, printing("{}", "out of memory"))))


def test_a_path_amid_other_output_is_no_failure(fork):
    assert merge(gated(fork, printing("{}", "  is slow", "a.txt:1: old"), {"b.txt": "b\n"})).status == 0


def test_a_list_with_exit_status_0_passes_and_is_pointed_out(fork):
    outcome = merge(gated(fork, printing("{}", status=0)))
    assert (outcome.status, "2>&1 | grep ." in unchecked(outcome)) == (0, True)


@pytest.mark.skipif(not shutil.which("gofmt") or os.name == "nt", reason="needs gofmt and sh")
@pytest.mark.parametrize("command", ["gofmt -l .", "! gofmt -l . 2>&1 | grep ."])
@pytest.mark.parametrize(
    "theirs", [{}, {"new.go": "package m\nfunc   G( ) {}\n"}, {"broken.go": "package m\nfoo\n"}]
)
def test_gofmt(fork, command, theirs):
    ours = {"recuse.toml": f"[[gate]]\nname = 'g'\nrun = '{command}'\n"}
    fork.diverge({"old.go": "package m\nfunc   F( ) {}\n"}, ours, theirs | {"fine.go": "package m\n"})
    outcome = merge(fork)
    assert (outcome.status, {file for _, file in outcome.blocking}) == (len(theirs), set(theirs))
