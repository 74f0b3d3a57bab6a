"""Gate 2 opens on a checkout in which the user has gone on working."""

import pytest
from support.work_project import CART

from recuse.git.writer.commits import commit_change
from recuse.workflows.work import committing


@pytest.fixture
def ready(crew):
    crew.start()
    crew.decide("approve")
    return crew


def hook(fork, script):
    fork.write({".git/hooks/pre-commit": f"#!/bin/sh\n{script}\n"})
    (fork.root / ".git/hooks/pre-commit").chmod(0o755)


def test_other_work_stays_as_it_is_also_when_head_has_moved(ready):
    fork = ready.fork
    moved = fork.commit({"cart.py": CART + "\n\nRATE = 1\n", "gone.txt": "x"})
    fork.write({"notes.txt": "Staged\n", "new.txt": "Staged\n"})
    fork.git("add", "-A")
    fork.write({"notes.txt": "Edited\n", "loose.txt": "Untracked\n", "gone.txt": None})
    status = fork.git("status", "--porcelain")
    hook(fork, "git diff --cached --name-only > .git/seen")
    assert ready.decide("approve").status == 0
    assert fork.git("rev-parse", "HEAD^") == moved and fork.git("status", "--porcelain") == status
    assert fork.read(".git/seen").split() == ["cart.py", "tests/test_cart.py"]
    assert "RATE" in fork.read("cart.py") and "sum(prices)" in fork.read("cart.py")
    assert (fork.read("notes.txt"), fork.git("show", ":notes.txt")) == ("Edited\n", "Staged")


def test_whatever_stops_the_commit_loses_nothing_and_leaves_the_gate_shut(ready):
    fork, head = ready.fork, ready.fork.git("rev-parse", "HEAD")

    def refuses(cause):
        before = fork.state()
        assert cause in ready.refused("approve").err and fork.state() == before
        assert fork.json("resume").report["blocking"] == ready.last.report["blocking"]

    fork.write({"cart.py": CART + "# Mine\n"})
    refuses("overwrite uncommitted changes")
    fork.git("add", "cart.py")
    fork.write({"cart.py": CART})
    refuses("overwrite uncommitted changes")
    fork.git("reset", "-q")
    for flag in ("assume-unchanged", "skip-worktree"):
        fork.git("update-index", f"--{flag}", "cart.py")
        fork.write({"cart.py": CART + "# Hidden from git\n"})
        refuses("cart.py")
        fork.git("update-index", f"--no-{flag}", "cart.py")
    fork.commit({"cart.py": CART.replace("[1:]", "[2:]")})
    refuses("conflicts with it")
    fork.git("reset", "-q", "--hard", head)
    fork.commit({"tests/test_more.py": "import cart\n\ndef test_it():\n    assert cart.total([1]) == 0\n"})
    refuses("not green on top")
    fork.git("reset", "-q", "--hard", head)
    fork.git("switch", "-qc", "other")
    refuses("not checked out")
    fork.git("switch", "-q", "-")
    fork.write({"notes.txt": "Mine\n"})
    hook(fork, "echo Not today; exit 1")
    refuses("Not today")
    hook(fork, "echo '# Hook' >> cart.py; git add cart.py")
    refuses("hook changed")
    hook(fork, "true")
    fork.git("config", "commit.gpgSign", "true")
    fork.git("config", "gpg.program", "false")
    refuses("sign")
    fork.git("config", "commit.gpgSign", "false")
    fork.git("gc", "-q", "--prune=now")
    fork.git("sparse-checkout", "set", "elsewhere")
    assert ready.decide("approve").status == 0 and fork.git("status", "--porcelain") == " M notes.txt"


@pytest.mark.parametrize(("command", "status"), [("undo", 2), ("resume", 0)])
def test_a_commit_that_was_made_just_before_a_kill_is_named(ready, monkeypatch, command, status):
    def commit_and_die(*arguments):
        commit_change(*arguments)
        raise SystemExit(137)

    fork = ready.fork
    fork.commit({"cart.py": None, "tests/test_cart.py": None})
    fork.git("revert", "--no-edit", "HEAD")
    monkeypatch.setattr("recuse.workflows.work.committing.commit_change", commit_and_die)
    assert ready.refused("approve").status == 137
    made = fork.git("rev-parse", "HEAD")
    fork.commit({"cart.py": CART.replace("[1:]", "[2:]")})
    before, outcome = fork.state(), fork.recuse(command)
    assert (outcome.status, f"ommitted as {made[:7]}" in outcome.out + outcome.err) == (status, True)
    assert (fork.json("status").report["stats"]["commit"], fork.state()) == (made, before)


def test_an_approval_outlasts_an_interrupt_while_the_tests_run(crew, monkeypatch):
    def interrupt(*args):
        raise KeyboardInterrupt

    crew.start()
    with monkeypatch.context() as patch:
        patch.setattr("recuse.gates.runner.execute", interrupt)
        stopped = crew.refused("approve")
    assert (stopped.status, "Go on with `recuse resume`" in stopped.err) == (130, True)
    assert crew.run("status").status == 3
    assert [each["choice"] for each in crew.run("resume").report["decisions"]] == ["approve"]
    assert crew.decide("approve").status == 0


def test_unfinished_work_outlasts_an_amended_base_and_a_prune(ready):
    fork = ready.fork
    fork.git("commit", "-q", "--amend", "-m", "Reworded")
    fork.git("reflog", "expire", "--expire=now", "--all")
    fork.git("gc", "-q", "--prune=now")
    assert (ready.decide("approve").status, fork.git("for-each-ref", "refs/recuse/work")) == (0, "")


@pytest.mark.parametrize("meanwhile", [("switch", "-qc", "other"), ("commit", "--allow-empty", "-m", "Fix")])
def test_nothing_is_committed_if_head_changes_while_the_tests_run(ready, monkeypatch, meanwhile):
    def test_and_move(*arguments):
        fork.git(*meanwhile)
        states.append(fork.state())
        return carried_over(*arguments)

    fork, states, carried_over = ready.fork, [], committing._carried_over
    fork.commit({"other.txt": "x"})
    monkeypatch.setattr(committing, "_carried_over", test_and_move)
    assert (ready.refused("approve").status, [fork.state()]) == (2, states)


def test_an_edit_made_while_a_hook_fails_is_saved(ready):
    fork = ready.fork
    hook(fork, "echo dear > cart.py; exit 1")
    ready.refused("approve")
    assert (
        fork.blob(fork.git("for-each-ref", "--format=%(refname)", "refs/recuse/saved"), "cart.py") == "dear\n"
    )
