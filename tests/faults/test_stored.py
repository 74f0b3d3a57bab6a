"""Repositories as Recuse 0.1 left them. Every later version must open them, so never make them again."""

import os
import subprocess
from pathlib import Path

import pytest
from support.repositories import Fork

STORED = Path(__file__).with_name("stored")
MODEL = ("--model", "command:model.py")


@pytest.fixture
def stored(tmp_path, monkeypatch):
    def unpack(name):
        subprocess.run(["tar", "-xof", STORED / f"{name}.tar.gz"], cwd=tmp_path, check=True)
        return Fork(tmp_path)

    monkeypatch.setenv("PATH", f"{STORED}{os.pathsep}{os.environ['PATH']}")
    return unpack


def test_a_merge_in_progress_goes_on_and_keeps_its_decision(stored):
    fork = stored("merge-run")
    assert fork.json("status").blocking == [("conflict", "b"), ("conflict", "gone")]
    assert fork.recuse("decide", "theirs", "--rule", "conflict", "--scripted").status == 0
    assert fork.recuse("resume", "--commit").status == 0
    assert "We retry more" in fork.git("log", "-1", "--format=%B")
    assert (fork.blob("HEAD", "a")[:11], fork.blob("HEAD", "gone")) == ("retries = 9", None)
    assert fork.recuse("undo").status == 0
    assert fork.git("status", "--porcelain") == " M notes"


def test_the_decisions_in_a_merge_commit_still_answer_its_losses(stored):
    fork = stored("merge-commit")
    assert fork.audit().blocking == [("lost", "a"), ("lost", "b"), ("lost", "gone")]
    assert fork.audit("--trust-waivers").blocking == []


def test_a_dismissal_still_holds(stored):
    fork = stored("review")
    assert "Dimensions" in fork.recuse("status").out
    for outcome in (fork.json("status"), fork.json("review", "HEAD", *MODEL)):
        assert (outcome.status, [each["status"] for each in outcome.report["advisory"]]) == (0, ["waived"])


def test_a_sweep_knows_what_an_earlier_one_found(stored):
    fork = stored("sweep")
    (old,) = fork.json("status").report["blocking"]
    (new,) = fork.json("sweep", "Where is input run?", *MODEL).report["blocking"]
    assert (new["id"], "new" in old["labels"], "new" in new["labels"]) == (old["id"], True, False)


def test_work_at_its_second_gate_is_committed(stored):
    fork = stored("work")
    (gate,) = fork.json("status").report["blocking"]
    assert fork.recuse("decide", gate["id"], "approve", "--scripted").status == 0
    assert (fork.blob("HEAD", "greeting"), fork.git("status", "--porcelain")) == ("hello\n", "")
