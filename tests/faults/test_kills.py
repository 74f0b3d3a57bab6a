"""A sample of what benchmarks/kills.py does at every step."""

import random

import pytest
from support.fault_injection import BY_HAND, NO_ROOM, SCENARIOS, Trial


@pytest.mark.parametrize(
    "name",
    ["merge", "decide", "resume", "undo a commit", "work", pytest.param("take", marks=pytest.mark.slow)],
)
def test_a_kill_or_a_full_disk_at_any_step_loses_nothing(name, tmp_path):
    trial = Trial(SCENARIOS[name], tmp_path)
    own = [step for step in trial.steps if not step.startswith("in git")]
    first, second = random.Random(name).sample(own[len(own) // 2 : -4], 2)
    assert trial.strike(first) == -9
    trial.check_going_on()
    assert trial.strike(second, NO_ROOM) in (2, 3)
    trial.check_giving_up()


def test_an_undo_that_is_cut_off_is_finished_and_never_resumed(tmp_path):
    trial = Trial(SCENARIOS["undo"], tmp_path)
    last_rename = [step for step in trial.steps if step.startswith("os.rename")][-2]
    for step in ("in git: checkout#1", last_rename):
        assert trial.strike(step) == -9
        assert trial.fork.json("status").report["next_steps"] == ["recuse undo"]
        assert "Finish it with `recuse undo`" in trial.fork.recuse("resume").err
        trial.check_going_on()
    assert trial.locks_named == 0


def test_a_commit_that_git_did_not_finish(tmp_path):
    trial = Trial(SCENARIOS["merge --commit"], tmp_path)
    assert trial.strike([step for step in trial.steps if "reference-transaction" in step][-1]) == -9
    trial.check_going_on()
    assert trial.strike("in git: index.lock#1") == -9
    trial.check_going_on()
    assert trial.locks_named


def test_a_commit_of_work_that_is_cut_off_is_finished_or_taken_back(tmp_path):
    trial = Trial(SCENARIOS["work, second gate"], tmp_path)
    assert trial.strike("in git: checkout#1") == -9
    trial.check_going_on()
    assert trial.strike("in git: pre-commit#1") == -9
    trial.check_giving_up()


def test_an_edit_made_after_a_kill_is_saved_and_named(tmp_path):
    trial = Trial(SCENARIOS["merge"], tmp_path)
    trial.strike("in git: checkout#2")
    trial.fork.write(BY_HAND)
    note = trial.fork.json("resume").report["notes"][0]
    ref, files = note.rpartition(" in ")[2].split(":")
    assert (trial.fork.blob(ref, "b"), files.split()) == (BY_HAND["b"], ["b"])


def test_undo_changes_nothing_while_git_holds_the_index(fork):
    fork.diverge({"a": "1\n"}, {"a": "2\n"}, {"a": "3\n"}).recuse("merge", "upstream")
    fork.write({".git/index.lock": ""})
    before = fork.state()
    outcome = fork.recuse("undo")
    assert (outcome.status, "index.lock" in outcome.err, fork.state()) == (2, True, before)


def test_a_merge_outlives_garbage_collection(fork):
    fork.diverge({"a": "1\n", "b": "1\n"}, {"a": "2\n"}, {"a": "3\n", "b": "3\n"})
    before = fork.state()
    fork.recuse("merge", "upstream")
    fork.git("gc", "-q", "--prune=now")
    assert fork.json("resume").blocking == [("conflict", "a")]
    assert (fork.recuse("undo").status, fork.state()) == (0, before)
