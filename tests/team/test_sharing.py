"""Two people work on one merge."""

import pytest
from support.limits_module import decide, module, open_ids, three_conflicts

OTHER = (module(), module(1), module(2))


@pytest.fixture
def pair(fork, clone_of):
    three_conflicts(fork, **{"n.py": OTHER, "gone": ("1\n", None, "2\n")})
    other = clone_of(fork)
    other.git("config", "user.name", "Second")
    fork.recuse("merge", "upstream")
    return fork, other


def pass_on(giver, taker):
    assert giver.recuse("share", "mine").status == 0
    taker.git("fetch", "-q", str(giver.root), "refs/recuse/shared/mine")
    return taker.json("take", "FETCH_HEAD", "--scripted")


def test_answers_for_different_files_combine_and_a_third_clone_believes_them(pair, clone_of):
    first, second = pair
    decide(first, "ours", "--glob", "gone")
    assert {file for _, file in pass_on(first, second).blocking} == {"m.py", "n.py"}
    decide(first, "ours", "--glob", "m.py")
    decide(second, "theirs", "--glob", "n.py")
    outcome = pass_on(second, first)
    assert (outcome.status, first.read("m.py"), first.read("n.py")) == (0, module(1, 1, 1), module(2))
    assert {each["file"] for each in outcome.report["decisions"] if each["is_shared"]} == {"n.py"}
    assert "in another clone" in first.recuse("status").out
    first.git("commit", "--no-edit")
    assert clone_of(first, "third").audit("--trust-waivers").status == 0


def test_clashing_answers_are_shown_and_block(pair):
    first, second = pair
    pass_on(first, second)
    for fork, choice in ((first, "ours"), (second, "theirs")):
        decide(fork, choice, "--glob", "n.py", "--glob", "gone")
    outcome = pass_on(second, first)
    clashes = {each["file"]: each for each in outcome.report["blocking"] if each["rule"] == "clash"}
    assert (sorted(clashes), first.read("n.py")) == (["gone", "n.py"], module(1))
    assert (
        clashes["n.py"]["evidence"]
        == "in the result:\n      limit_a = 1\nin the other clone:\n      limit_a = 2\n"
    )
    own = next(each for each in outcome.report["decisions"] if each["file"] == "n.py")
    decide(first, "--take-back", own["finding"])
    assert [each for each in pass_on(second, first).blocking if each[1] == "n.py"] == []
    assert first.read("n.py") == module(2)


def test_answers_within_one_file_and_an_edit_by_hand_travel(pair):
    first, second = pair
    decide(first, "ours", "--glob", "n.py", "--glob", "gone")
    pass_on(first, second)
    a, b, c = open_ids(first)
    decide(first, a, "ours")
    decide(second, b, "theirs")
    decide(second, c, "ours")
    second.write({"m.py": second.read("m.py") + "# By hand\n"})
    assert (pass_on(second, first).status, first.read("m.py")) == (0, module(1, 2, 1) + "# By hand\n")


def test_no_command_and_no_unrelated_change_travels(fork, clone_of):
    second = clone_of(three_conflicts(fork, notes=("n\n",) * 3))
    fork.write({"notes": "private\n"})
    fork.recuse("merge", "upstream", "--gate", "echo a-private-command")
    pass_on(fork, second)
    assert second.git("grep", "private", "FETCH_HEAD", check=False) == ""


def test_what_cannot_be_taken_up_is_refused(pair):
    first, second = pair
    first.recuse("share", "mine")
    second.git("fetch", "-q", "origin", "refs/recuse/shared/*:refs/recuse/shared/*")
    assert "no terminal" in second.recuse("take", "mine").err
    assert "holds no shared merge" in second.recuse("take", "HEAD", "--scripted").err
    second.commit({"later": "1\n"})
    before = second.state()
    assert "not checked out" in second.recuse("take", "mine", "--scripted").err
    assert second.state() == before
    assert "no valid name" in first.recuse("share", "a b").err
