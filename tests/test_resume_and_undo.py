import pytest

BASE = "retries = 3\n" + "pad\n" * 5 + "name = old\n"
OURS = BASE.replace("3", "9")
THEIRS = BASE.replace("3", "5").replace("old", "new")


@pytest.fixture
def fork(fork):
    return fork.diverge(
        {"a": BASE, "notes": "n\n", "keep": "k\n"}, {"a": OURS}, {"a": THEIRS, "new": "n\n", "keep": None}
    )


def test_a_hand_edit_is_checked_like_any_result(fork):
    fork.recuse("merge", "upstream")
    fork.write({"a": OURS})
    fork.git("add", "a")
    outcome = fork.json("resume")
    evidence = sorted(finding["evidence"] for finding in outcome.report["blocking"])
    assert evidence == ["+ retries = 5\n", "- name = old\n+ name = new\n"]
    assert fork.unmerged() == ["a"]
    assert fork.read("a") == OURS
    assert fork.json("status").blocking == outcome.blocking


def test_staging_a_file_does_not_close_its_conflict(fork):
    fork.recuse("merge", "upstream")
    fork.git("add", "a")
    assert (fork.json("resume").blocking, fork.unmerged()) == ([("conflict", "a")], ["a"])


def test_a_loss_in_a_file_that_had_no_conflict_unmerges_it(fork):
    fork.recuse("merge", "upstream")
    fork.write({"new": None})
    assert ("lost", "new") in fork.json("resume").blocking
    assert fork.unmerged() == ["a", "new"]
    fork.write({"new": "n\n"})
    assert (fork.json("resume").blocking, fork.unmerged()) == ([("conflict", "a")], ["a"])


def test_earlier_uncommitted_work_stays_out_of_the_merge(fork):
    fork.write({"notes": "mine\n", "scratch": "s\n"})
    fork.recuse("merge", "upstream")
    fork.recuse("decide", "ours", "--rule", "conflict", "--scripted")
    assert fork.json("resume", "--commit").status == 0
    assert (fork.blob("HEAD", "notes"), fork.read("notes"), fork.blob("HEAD", "scratch")) == (
        "n\n",
        "mine\n",
        None,
    )


@pytest.mark.parametrize("committed", [False, True])
def test_undo_restores_the_snapshot(fork, committed):
    fork.write({"notes": "mine\n", "scratch": "s\n"})
    before = fork.state()
    fork.recuse("merge", "upstream")
    if committed:
        fork.recuse("decide", "ours", "--rule", "conflict", "--scripted")
        fork.git("commit", "--no-edit")
    assert fork.recuse("undo").status == 0
    assert fork.state() == before
    assert fork.recuse("undo").status == 2
    assert fork.recuse("merge", "upstream", "--fresh").status == 1


def test_undo_first_saves_what_it_replaces(fork):
    fork.recuse("merge", "upstream")
    work = {"a": "an hour's work\n", "new": "more\n", "keep": "untracked, and in the way\n"}
    fork.write(work | {"helper": "staged by hand\n"})
    fork.git("add", "helper")
    outcome = fork.recuse("undo")
    ref = fork.git("for-each-ref", "--format=%(refname)", "refs/recuse/saved")
    assert ref in outcome.out
    assert "later edits to:\n  a\n" in outcome.out
    assert fork.blob(f"{ref}^2", "helper") == "staged by hand\n"
    assert {name: fork.blob(ref, name) for name in work} == work
    assert (fork.read("a"), fork.read("keep"), fork.git("status", "--porcelain")) == (
        OURS,
        "k\n",
        "?? helper",
    )


def test_status_with_no_merge(fork):
    outcome = fork.recuse("status")
    assert (outcome.status, outcome.out) == (0, "No merge, review, sweep or work by Recuse is in progress\n")
