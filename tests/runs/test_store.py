"""Which old runs are pruned, and what the journal keeps."""

import pytest

from recuse.core.model_log import UNCHANGED
from recuse.core.report import Kind
from recuse.git.repository import Repository
from recuse.runs import store
from recuse.runs.answer_journal import Journal
from recuse.workflows.merge import decide


@pytest.fixture(autouse=True)
def keep_two(monkeypatch):
    monkeypatch.setattr(store, "KEPT", 2)


def merges(fork):
    return sorted(file.name for file in fork.root.glob(".git/recuse/runs/*"))


def merge_and_undo(fork, times):
    for _ in range(times):
        fork.recuse("merge", "upstream")
        assert fork.recuse("undo").status == 0


@pytest.mark.parametrize("kind", [Kind.REVIEW, Kind.SWEEP, Kind.WORK])
def test_old_runs_go_unless_they_wait(fork, kind):
    with Repository(fork.root) as repo:
        runs, ids = store.Store(repo), []
        for number in range(6):
            run = runs.new(kind, {}, UNCHANGED)
            run.model_log.pending = ["a request"] * (number == 1)
            runs.save(run)
            ids.append(run.id)
        assert [run.id for run in runs.newest(None, kind)] == [ids[5], ids[4], ids[1]]


def test_old_merges_go_unless_an_audit_needs_their_decisions(fork):
    fork.diverge({"a": "1\n"}, {"a": "2\n"}, {"a": "3\n"}).recuse("merge", "upstream")
    fork.recuse("decide", "ours", "--glob", "*", "--scripted")
    assert fork.recuse("resume", "--commit").status == 0
    (decided,) = merges(fork)
    fork.commit({"b": "1\n"}, on="upstream")
    fork.git("checkout", "-q", "main")
    merge_and_undo(fork, 4)
    assert (len(merges(fork)), merges(fork)[0]) == (3, decided)
    assert fork.audit("HEAD").blocking == []


def test_the_merge_of_another_work_tree_stays(fork, tmp_path):
    fork.diverge({"a": "1\n"}, {"a": "2\n"}, {"a": "3\n"})
    fork.git("worktree", "add", "-q", "-b", "other", str(tmp_path / "other"))
    other = type(fork)(tmp_path / "other")
    other.recuse("merge", "upstream")
    merge_and_undo(fork, 3)
    assert other.json("status").blocking == [("conflict", "a")]


def test_an_entry_that_outlives_its_write_is_not_applied_twice(fork, monkeypatch):
    fork.diverge({"a": "1\n"}, {"a": "2\n"}, {"a": "3\n"}).recuse("merge", "upstream")
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "remove", lambda *_: None)
        decided = fork.json("decide", "ours", "--glob", "*", "--scripted").report
    assert len(list(fork.root.glob(".git/recuse/outbox/*"))) == 1
    assert fork.json("status").status == 0
    assert fork.json("resume").report == decided
    assert list(fork.root.glob(".git/recuse/outbox/*")) == []


def test_an_unchecked_answer_does_not_reach_the_next_merge(fork, monkeypatch):
    fork.diverge({"a": "1\n"}, {"a": "2\n"}, {"a": "3\n"}).recuse("merge", "upstream")
    with monkeypatch.context() as patch:
        patch.setattr(decide.Amendment, "publish", lambda amendment, _: amendment.run.report)
        fork.recuse("decide", "ours", "--glob", "*", "--scripted")
    waiting = fork.json("status")
    assert (waiting.status, waiting.blocking) == (3, [])
    fork.recuse("undo")
    assert fork.json("merge", "upstream").blocking == [("conflict", "a")]
    assert list(fork.root.glob(".git/recuse/outbox/*")) == []
