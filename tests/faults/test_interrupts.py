"""A person's answers outlast a Ctrl-C or a kill that comes while their gates run."""

import signal
import subprocess
import sys

import psutil
import pytest
from support.repositories import RECUSE

TRUST = "--trust-commands"
THEIRS = ("decide", "theirs", "--rule", "conflict", "--why", "Newer", "--scripted")
GATE = """\
import os, pathlib, time
if fifo := os.environ.get("STARTED"):
    pathlib.Path(fifo).write_text(str(os.getpid()))
    time.sleep(120)
"""


@pytest.fixture
def stop(fork, tmp_path, monkeypatch):
    """Runs a command on a merge with a conflict in a region and one over a file, and signals it in its gate."""
    os = pytest.importorskip("posix")
    ours = {"recuse.toml": f"[[gate]]\nname = 'g'\nrun = '\"{sys.executable}\" gate.py'\n", "gate.py": GATE}
    fork.diverge({"a": "1\n", "b": "1\n"}, ours | {"a": "2\n", "b": None}, {"a": "3\n", "b": "3\n"})
    fork.recuse("merge", "upstream")
    os.mkfifo(fifo := tmp_path / "started")

    def run(*args, sent=signal.SIGTERM):
        with monkeypatch.context() as patch:
            patch.setenv("STARTED", str(fifo))
            patch.setenv("TMPDIR", str(tmp_path))
            command = subprocess.Popen(
                [*RECUSE, *args, TRUST], cwd=fork.root, stderr=subprocess.PIPE, text=True
            )
        gate = psutil.Process(int(fifo.read_text()))
        command.send_signal(sent)
        said = command.communicate()[1]
        if sent == signal.SIGKILL:
            gate.kill()
        return command.returncode, said

    return run


@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])  # the first is handled as Ctrl-C is
def test_answers_are_kept_and_approve_only_after_the_gates(fork, stop, name):
    status, said = stop(*THEIRS, sent=getattr(signal, name))
    assert name == "SIGKILL" or (status, "are kept. `recuse resume`" in said) == (130, True)
    now = fork.json("status")
    assert (now.status, now.blocking, now.report["next_steps"]) == (3, [], ["recuse resume"])
    assert fork.unmerged() == ["a", "b"]
    assert fork.json("resume").status == 3  # the gate is unconfirmed
    done = fork.json("resume", TRUST)
    assert (done.status, done.report["stats"]["gates"]) == (0, {"g": "passed"})
    assert [each["why"] for each in done.report["decisions"]] == ["Newer", "Newer"]
    assert (fork.read("a"), fork.read("b"), fork.unmerged()) == ("3\n", "3\n", [])


def test_a_kept_answer_yields_to_a_later_edit(fork, stop):
    stop(*THEIRS)
    fork.write({"b": "by hand\n"})
    notes = fork.json("resume", TRUST).report["notes"]
    assert (fork.read("a"), fork.read("b")) == ("3\n", "by hand\n")
    assert any("was left out. b has changed" in note for note in notes)


def test_a_kept_answer_can_be_taken_back(fork, stop):
    stop(*THEIRS)
    (id,) = (each["finding"] for each in fork.json("status").report["decisions"] if each["file"] == "a")
    assert fork.json("decide", "--take-back", id, "--scripted").blocking == [("conflict", "a")]
    assert (fork.read("a").startswith("<<<<<<<"), fork.read("b")) == (True, "3\n")
