"""A decision counts for the result that the person left, and for no other merge of the same parents."""

import pytest

BASE = "def create(n):\n    if ok and n > MAX:\n        fail()\n    done()\n"
OURS = BASE.replace("    if ok", "    require(n)\n    if ok")
THEIRS = "def create(n):\n    init(n)\n    done()\n"
INIT = "def init(size):\n    if size > MAX:\n        raise TooBig\n"
PORT = {"init.py": INIT.replace("    if", "    require(size)\n    if")}


@pytest.fixture
def decided(fork, monkeypatch):
    """Our edit is dropped, to be ported by hand."""
    monkeypatch.delenv("GIT_COMMITTER_DATE")
    fork.diverge({"vm.py": BASE, "n": "1\n"}, {"vm.py": OURS}, {"vm.py": THEIRS, "init.py": INIT})
    fork.git("branch", "other")
    fork.recuse("merge", "upstream")
    assert fork.recuse("decide", "theirs", "--rule", "conflict", "--scripted").status == 0
    fork.write(PORT)
    return fork


@pytest.mark.parametrize("resumes", [True, False])
def test_another_merge_without_the_port_is_not_cleared(decided, resumes):
    if resumes:
        decided.recuse("resume")
    decided.git("commit", "-a", "--no-edit")
    assert decided.audit().status == 0
    decided.git("checkout", "-q", "other")
    decided.git("merge", "-X", "theirs", "upstream", "-m", "Another merge")
    audit = decided.audit()
    assert audit.blocking == [("lost", "vm.py")]
    assert "decided for another result" in audit.report["notes"][0]


def test_trailers_do_not_outlast_an_amendment_that_drops_the_port(decided):
    decided.recuse("resume", "--commit")
    decided.write({"init.py": INIT})
    decided.git("commit", "-a", "--amend", "--no-edit")
    assert decided.audit("--trust-waivers").blocking == [("lost", "vm.py")]


def test_further_edits_leave_the_decisions_standing(decided):
    decided.recuse("resume")
    decided.write({"n": "1\n2\n", "vm.py": THEIRS + "    log(n)\n"})
    decided.git("commit", "-a", "--no-edit")
    assert decided.audit().status == 0
