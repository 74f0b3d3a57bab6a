"""Gates that need no set-up: the toolchain's quick check, and `--gate`. A script stands in for `go`."""

import os
import sys

import pytest
from support.terminal import at_terminal

import recuse
from recuse.gates.added import allowed_checks
from recuse.git.repository import Repository

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The commands are for a POSIX shell")

FINDS_BAD = "! grep -Hn bad *.txt | sed 's/:bad/: bad/' | grep ."
NOT_BUILT = "The result was not built"


@pytest.fixture
def broken(fork):
    """Git merges it cleanly, and the gate fails on the result."""
    return fork.diverge({"go.mod": "module m\n", "a.txt": "a\n"}, {"b.txt": "b\n"}, {"c.txt": "bad line\n"})


@pytest.fixture
def go(tmp_path, monkeypatch):
    (program := tmp_path / "go").write_text(f"#!/bin/sh\n{FINDS_BAD}\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("RECUSE_MODEL", "none")  # so that the wizard is not offered
    monkeypatch.delenv("CI", raising=False)


def allowed(fork, offer=None):
    with Repository(fork.root) as repo:
        return [gate.run for gate in allowed_checks(repo, "HEAD", offer)]


def test_a_yes_at_a_terminal_holds_for_the_clone(broken, go):
    assert broken.json("merge", "upstream", "--trust-commands").report["built"] is False
    broken.recuse("undo")
    said = at_terminal(broken, "merge", "upstream", typed="y\n")
    assert ("go vet ./..." in said, "go vet failed" in said, NOT_BUILT in said) == (True, True, False)
    broken.recuse("undo")
    assert broken.plan().status == 0
    assert broken.json("merge", "upstream").blocking == [("gate", "c.txt")]


def test_a_no_is_remembered_and_an_interrupt_is_not(broken, go):
    def interrupt(command):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        allowed(broken, interrupt)
    assert (allowed(broken, lambda command: False), allowed(broken, pytest.fail)) == ([], [])


def test_only_what_our_side_has_and_is_installed_is_offered(fork, go, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda program: program != "cargo")
    fork.diverge({"Cargo.toml": ""}, {"tsconfig.json": '{"references": []}'}, {"go.mod": ""})
    assert allowed(fork, lambda command: True) == ["tsc --build --force"]
    fork.write({"node_modules/.bin/tsc": ""})
    assert allowed(fork) == ["tsc --build --force"]  # nobody has seen the new command
    assert allowed(fork, lambda command: True) == ["node_modules/.bin/tsc --build --force"]


def test_a_report_ends_by_saying_that_no_gate_ran(broken):
    for words in (("merge", "upstream"), ("status", "--format", "markdown"), ("audit",)):
        assert broken.recuse(*words).out.splitlines()[-1].startswith(NOT_BUILT)
    assert NOT_BUILT not in broken.recuse("resume", "--gate", "true", "--commit").out
    audit = broken.json("audit", "HEAD~1..HEAD", "--gate", "true").report
    assert (audit["built"], audit["stats"]["gates"]) == (True, {"true": "passed"})


def test_a_gate_added_in_mid_merge_stays_until_its_failure_is_dealt_with(broken):
    assert recuse.merge("upstream", dry_run=True, gate="exit 1", repo=broken.root).verdict == "APPROVE"
    broken.recuse("merge", "upstream")
    assert [each.rule for each in recuse.resume(gate=FINDS_BAD, repo=broken.root).blocking] == ["gate"]
    assert broken.recuse("resume", "--drop-gate", FINDS_BAD).status == 2
    broken.write({"c.txt": "good line\n"})
    report = broken.json("resume").report
    assert (report["built"], "repair" in report["blocking"][0]["labels"]) == (True, True)


def test_a_gate_that_cannot_finish_can_be_dropped(fork):
    fork.diverge({"a.txt": "bad line\n"}, {"b": "b\n"}, {"c": "c\n"})
    outcome = fork.recuse("merge", "upstream", "--gate", FINDS_BAD, "--gate", "no-such-tool")
    assert (outcome.status, "already fails on our side" in outcome.out) == (3, True)
    assert "recuse resume --drop-gate no-such-tool" in outcome.out
    report = recuse.resume(drop_gate=[FINDS_BAD, "no-such-tool"], repo=fork.root)
    assert (report.verdict, report.built, "was dropped" in report.notes[0]) == ("APPROVE", False, True)


def test_naming_one_command_confirms_no_other(fork):
    fork.diverge({"a": "a\n"}, {"recuse.toml": "[[gate]]\nname = 'true'\nrun = 'exit 0'\n"}, {"c": "c\n"})
    assert fork.recuse("merge", "upstream", "--gate", " ").status == 2
    gates = fork.json("merge", "upstream", "--gate", "true").report["stats"]["gates"]
    assert gates == {"true": "incomplete", "true (added)": "passed"}
    assert fork.recuse("resume", "--drop-gate", "exit 0").status == 2


def test_a_merge_is_not_approved_while_an_added_gate_was_interrupted(broken, monkeypatch):
    def interrupt(*args):
        raise KeyboardInterrupt

    broken.recuse("merge", "upstream")
    with monkeypatch.context() as patch:
        patch.setattr("recuse.gates.runner.execute", interrupt)
        assert broken.recuse("resume", "--gate", FINDS_BAD).status == 130
    assert (broken.recuse("status").status, broken.recuse("resume").status) == (3, 1)
