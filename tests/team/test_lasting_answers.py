"""Answers outlast an undo, an abort and a newer upstream."""

import random
import re

import pytest
from support.limits_module import decide, module, open_ids, three_conflicts

REGION = re.compile(r"<{7}.*?(limit_.).*?>{7} [^\n]*\n", re.DOTALL)


@pytest.fixture
def answered(fork):
    three_conflicts(fork).recuse("merge", "upstream")
    for id, choice in zip(open_ids(fork), ("ours", "theirs", "ours"), strict=True):
        decide(fork, id, choice)
    return fork


@pytest.mark.parametrize("how", ["undo", "abort", "commit"])
def test_the_same_conflicts_get_the_same_answers(answered, how):
    if how == "commit":
        answered.git("commit", "--no-edit")
    answered.git("merge", "--abort") if how == "abort" else answered.recuse("undo")
    answered.commit({"other": "1\n"})
    assert answered.plan("--fresh").blocking == [("conflict", "m.py")] * 3
    for _ in range(2):
        assert (answered.json("merge", "upstream").status, answered.read("m.py")) == (0, module(1, 2, 1))
        answered.recuse("undo")


def test_only_what_changed_upstream_is_asked(answered):
    answered.recuse("undo")
    answered.commit({"m.py": module(2, 3, 2)}, on="upstream")
    answered.git("checkout", "-q", "main")
    outcome = answered.json("merge", "upstream")
    assert (outcome.blocking, len(outcome.report["decisions"])) == ([("conflict", "m.py")], 2)
    assert (decide(answered, "theirs", "--rule", "conflict").status, answered.read("m.py")) == (
        0,
        module(1, 3, 1),
    )


def test_a_kept_answer_can_be_taken_back_and_then_stays_away(answered):
    answered.recuse("undo")
    first = answered.json("merge", "upstream").report["decisions"][0]["finding"]
    assert decide(answered, "--take-back", first).blocking == [("conflict", "m.py")]
    answered.recuse("undo")
    assert answered.plan().blocking == [("conflict", "m.py")]


def test_an_edit_by_hand_since_the_last_check_is_kept(fork):
    three_conflicts(fork).recuse("merge", "upstream")
    fork.write({"m.py": REGION.sub(r"    \1 = 7\n", fork.read("m.py"))})
    fork.recuse("undo")
    fork.recuse("merge", "upstream")
    assert fork.read("m.py") == module(7, 7, 7)


def test_an_answer_to_a_whole_file_lasts_until_the_file_changes(fork):
    fork.diverge({"a": "1\n"}, {"a": None}, {"a": "2\n"}).recuse("merge", "upstream")
    decide(fork, "ours", "--rule", "conflict")
    fork.recuse("undo")
    assert fork.plan().status == 0
    fork.commit({"a": "3\n"}, on="upstream")
    fork.git("checkout", "-q", "main")
    assert fork.plan().blocking == [("conflict", "a")]


def test_decisions_do_not_clear_a_result_that_lacks_the_edit_they_rest_on(fork):
    three_conflicts(fork, **{"new.py": ("x = 0\n", "x = 0\n", "x = 1\n")}).recuse("merge", "upstream")
    fork.write({"new.py": "x = 1\nported()\n"})
    assert decide(fork, "theirs", "--rule", "conflict", "--why", "Ported").status == 0
    fork.recuse("undo")
    fork.commit({"new.py": "x = 1\nother()\n"}, on="upstream")
    fork.git("checkout", "-q", "main")
    outcome = fork.json("merge", "upstream")
    assert (outcome.blocking, "ported()" in outcome.report["blocking"][0]["evidence"]) == (
        [("clash", "new.py")],
        True,
    )
    assert decide(fork, "accept", "--rule", "clash", "--why", "Not needed").status == 0


def test_a_new_file_that_undo_left_is_not_overwritten(answered):
    answered.write({"new.py": "ported()\n"})
    answered.git("add", "new.py")
    answered.recuse("resume")
    answered.recuse("undo")
    assert answered.json("merge", "upstream").blocking == [("clash", "new.py")]
    answered.git("add", "new.py")
    assert answered.json("resume").status == 0


def test_the_merge_of_another_branch_gets_no_answers(answered):
    answered.recuse("undo")
    answered.git("checkout", "-qb", "third", "upstream^")
    answered.commit({"x": "1\n"})
    answered.git("checkout", "-q", "main")
    assert (answered.json("merge", "third").report["decisions"], answered.read("m.py")) == (
        [],
        module(1, 1, 1),
    )


def test_a_decision_that_no_longer_holds_leaves_the_report_and_the_message(fork):
    fork.diverge({"m.py": module()}, {"m.py": module(1)}, {"m.py": module(0, 2)}).recuse("merge", "upstream")
    fork.write({"m.py": module(1)})
    fork.recuse("resume")
    assert len(decide(fork, "accept", "--rule", "lost", "--why", "Not wanted").report["decisions"]) == 1
    fork.write({"m.py": module(1, 2)})
    assert fork.json("resume").report["decisions"] == []
    assert "Not wanted" not in fork.read(".git/MERGE_MSG")


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_what_rerere_knows_is_used_and_checked(fork, style):
    fork.git("config", "rerere.enabled", "true")
    fork.git("config", "merge.conflictStyle", style)
    three_conflicts(fork).merge_by_hand({"m.py": module(1, 2, 1)})
    fork.git("reset", "-q", "--hard", "HEAD^")
    fork.commit({"m.py": "# Later\n" + module(1, 1, 1)})
    outcome = fork.plan()
    assert fork.blob(outcome.report["tree"], "m.py") == "# Later\n" + module(1, 2, 1)
    assert {rule for rule, _ in outcome.blocking} == {"lost"}
    fork.git("config", "rerere.enabled", "false")
    assert fork.plan().blocking == [("conflict", "m.py")] * 3


@pytest.mark.parametrize("seed", range(6))
def test_each_value_ends_as_it_was_last_answered(fork, seed):
    chance, theirs, expected = random.Random(seed), [2, 2, 2], {}
    three_conflicts(fork)
    for number in range(3, 6):
        fork.recuse("merge", "upstream")
        waiting = [n for n in range(3) if n not in expected]
        for place, id in zip(waiting, open_ids(fork), strict=True):
            if number == 5 or chance.random() < 0.7:
                choice = chance.choice(["ours", "theirs"])
                outcome = decide(fork, id, choice)
                expected[place] = 1 if choice == "ours" else theirs[place]
        if number < 5:
            fork.recuse("undo")
            expected.pop(changed := chance.randrange(3), None)
            theirs[changed] = number
            fork.commit({"m.py": module(*theirs)}, on="upstream")
            fork.git("checkout", "-q", "main")
    assert (outcome.status, fork.read("m.py")) == (0, module(*(expected[n] for n in range(3))))


def test_a_decision_holds_where_rerere_has_given_its_answer_already(fork):
    fork.git("config", "rerere.enabled", "true")
    three_conflicts(fork).git("merge", "upstream", check=False)
    decide(fork, "ours", "--rule", "conflict")
    fork.git("commit", "--no-edit")
    fork.recuse("undo")
    outcome = fork.json("merge", "upstream")
    assert outcome.status == 0
    taken_back = decide(fork, "--take-back", outcome.report["decisions"][0]["finding"])
    assert taken_back.blocking == [("conflict", "m.py")]


@pytest.fixture
def edited(fork):
    three_conflicts(fork, notes=("n\n",) * 3).recuse("merge", "upstream")
    fork.write({"notes": "n\nfor this merge\n"})
    assert decide(fork, "theirs", "--rule", "conflict").status == 0
    return fork


def test_a_cherry_pick_gets_no_edit_of_a_merge(edited):
    edited.git("merge", "--abort")
    edited.git("cherry-pick", "upstream", check=False)
    assert (len(edited.json("resume").blocking), edited.read("notes")) == (3, "n\n")


def test_a_merge_that_was_squashed_is_no_attempt(edited):
    edited.git("commit", "--no-edit")
    edited.git("reset", "--soft", "HEAD^")
    edited.commit({}, "Squashed")
    edited.commit({"notes": "n\n"})
    assert (edited.json("merge", "upstream").status, edited.read("notes")) == (0, "n\n")


def test_no_earlier_edit_enters_a_file_that_was_resolved_anew(fork):
    three_conflicts(fork).recuse("merge", "upstream")
    fork.write({"m.py": module(1, 1, 1) + "mistake()\n"})
    fork.recuse("resume")
    fork.git("merge", "--abort")
    fork.git("merge", "upstream", check=False)
    fork.write({"m.py": module(2, 2, 2)})
    fork.recuse("resume")
    assert fork.read("m.py") == module(2, 2, 2)


def test_what_undo_kept_outlasts_git_gc(fork):
    three_conflicts(fork, notes=("n\n",) * 3).write({"notes": "unrelated\n"})
    fork.recuse("merge", "upstream")
    fork.write({"m.py": module(7, 7, 7)})
    fork.recuse("undo")
    fork.git("gc", "-q", "--prune=now")
    fork.recuse("merge", "upstream")
    assert fork.read("m.py") == module(7, 7, 7)


def test_a_generated_file_is_made_again(fork):
    config = '[[generated]]\npaths = ["g.txt"]\nrun = "echo made > g.txt"\n'
    fork.diverge({"recuse.toml": config, "g.txt": "a\n"}, {"g.txt": "b\n"}, {"g.txt": "c\n"})
    for _ in range(2):
        assert fork.json("merge", "upstream", "--trust-commands").status == 0
        fork.recuse("undo")


def test_a_lockfile_that_waits_to_be_made_again_is_not_asked_twice(fork, tmp_path, monkeypatch):
    (tmp_path / "cargo").write_text("#!/bin/sh\necho 'version = 4' > Cargo.lock\n")
    (tmp_path / "cargo").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    three_conflicts(fork, **{"Cargo.lock": [f"version = {n}\n" for n in range(3)]})
    fork.recuse("merge", "upstream")
    decide(fork, "regenerate", "--glob", "Cargo.lock")
    fork.recuse("undo")
    fork.recuse("merge", "upstream")
    assert decide(fork, "theirs", "--glob", "m.py", "--trust-commands").status == 0
    assert fork.read("Cargo.lock") == "version = 4\n"


@pytest.mark.parametrize("how", ["merge", "cherry-pick", "rebase"])
@pytest.mark.parametrize("when", ["commit", "never", "amend"])
def test_a_decision_does_not_return_without_an_edit_that_git_committed(fork, monkeypatch, how, when):
    monkeypatch.delenv("GIT_COMMITTER_DATE")
    files = {"m.py": (module(), module(1), module(2)), "a": (None, "1\n", None), "b": (None, None, "1\n")}
    before = three_conflicts(fork, **files).git("rev-parse", "HEAD")
    fork.git(how, "upstream", check=False)
    decide(fork, "ours", "--rule", "conflict")
    fork.commit({"k.py": "ported = 2\n"} if when == "commit" else {}, "In other words")
    if when == "amend":
        fork.write({"k.py": "ported = 2\n"})
        fork.git("add", "k.py")
        fork.git("commit", "--amend", "--no-edit")
    last = fork.git("rev-parse", "HEAD")
    fork.git("rebase", "--continue", check=False)
    fork.git("reset", "--hard", before)
    fork.git(how, "upstream", check=False)
    outcome = fork.json("resume")
    assert outcome.blocking == ([] if when == "never" else [("lost", "m.py")])
    assert (last[:7] in str(outcome.report["notes"])) == (when != "never")


def test_answers_outlast_an_aborted_rebase_and_a_new_commit_upstream(fork, monkeypatch):
    monkeypatch.delenv("GIT_COMMITTER_DATE")
    three_conflicts(fork).git("rebase", "upstream", check=False)
    decide(fork, "theirs", "--rule", "conflict")
    fork.git("rebase", "--abort")
    fork.commit({"new": "1\n"}, on="upstream")
    fork.git("rebase", "upstream", "main", check=False)
    assert fork.json("resume").status == 0


def test_a_rename_does_not_return_as_a_deletion(fork):
    fork.diverge({"m.py": module()}, {"m.py": module(1)}, {"m.py": module(0, 2)})
    fork.git("merge", "--no-commit", "upstream")
    fork.git("mv", "m.py", "k.py")
    fork.recuse("resume")
    fork.recuse("undo")
    assert (fork.json("merge", "upstream").status, fork.read("m.py")) == (0, module(1, 2))
