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


def test_what_was_taken_back_or_removed_does_not_return_from_the_other_clone(pair):
    first, second = pair
    decide(first, "ours", "--glob", "n.py", "--glob", "gone")
    marked = first.read("m.py")
    first.write({"m.py": marked + "debug()\n"})
    pass_on(first, second)
    first.write({"m.py": marked})
    for each in first.json("status").report["decisions"]:
        decide(first, "--take-back", each["finding"])
    for giver, taker in (pair[::-1], pair):
        outcome = pass_on(giver, taker)
        assert (len(outcome.blocking), outcome.report["decisions"]) == (5, [])
        assert "debug" not in taker.read("m.py")


def test_an_acceptance_that_was_taken_back_does_not_return(fork, clone_of):
    second = clone_of(fork.diverge({"m.py": module()}, {"m.py": module(1)}, {"m.py": module(0, 2)}))
    fork.recuse("merge", "upstream")
    fork.write({"m.py": module(1)})
    fork.recuse("resume")
    (decision,) = decide(fork, "accept", "--rule", "lost", "--why", "Not wanted").report["decisions"]
    assert pass_on(fork, second).status == 0
    decide(fork, "--take-back", decision["finding"])
    assert pass_on(second, fork).blocking == pass_on(fork, second).blocking == [("lost", "m.py")]


@pytest.mark.parametrize("by_its_author", [True, False])
def test_a_changed_answer_replaces_only_its_authors_old_one(pair, by_its_author):
    first, second = pair
    (decision,) = decide(first, "ours", "--glob", "n.py").report["decisions"]
    pass_on(first, second)
    giver, taker = pair if by_its_author else pair[::-1]
    decide(giver, "--take-back", decision["finding"])
    decide(giver, "theirs", "--glob", "n.py")
    found = [rule for rule, file in pass_on(giver, taker).blocking if file == "n.py"]
    assert (found, taker.read("n.py")) == (([], module(2)) if by_its_author else (["clash"], module(1)))


def test_a_clash_at_the_end_of_a_file_blocks_and_outlasts_an_undo(fork, clone_of):
    second = clone_of(fork.diverge({"a.py": "a()\n"}, {"a.py": "a()\nx()\n"}, {"a.py": "a()\ny()\n"}))
    fork.recuse("merge", "upstream")
    pass_on(fork, second)
    decide(fork, "both", "--rule", "conflict")
    decide(second, "ours", "--rule", "conflict")
    assert pass_on(second, fork).blocking == [("clash", "a.py")]
    fork.recuse("undo")
    assert fork.json("merge", "upstream").blocking == [("clash", "a.py")]


@pytest.mark.parametrize("who_yields", [0, 1])
def test_a_clash_over_a_deleted_file_ends_when_either_yields(pair, who_yields):
    first, second = pair
    pass_on(first, second)
    (decision,) = decide(first, "theirs", "--glob", "gone").report["decisions"]
    decide(second, "ours", "--glob", "gone")
    assert ("clash", "gone") in pass_on(second, first).blocking
    decide(pair[who_yields], "--take-back", decision["finding"])
    if who_yields:
        decide(second, "theirs", "--glob", "gone")
    assert "gone" not in {file for _, file in pass_on(second, first).blocking}


def test_a_clash_over_a_submodule_blocks(fork, clone_of):
    def point_at(digit):
        fork.git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},sub")
        fork.git("commit", "-qm", "Move the submodule")

    point_at("1")
    fork.git("branch", "main")
    point_at("2")
    fork.git("checkout", "-q", "main")
    point_at("3")
    second = clone_of(fork)
    fork.git("merge", "upstream", check=False)
    assert pass_on(fork, second).blocking == [("conflict", "sub")]
    decide(fork, "ours", "--rule", "conflict")
    decide(second, "theirs", "--rule", "conflict")
    assert pass_on(second, fork).blocking == [("clash", "sub")]


@pytest.mark.parametrize("between", ["a clash", "an undo"])
def test_a_decision_that_was_taken_back_stays_so_with_no_share_in_common(pair, between):
    first, second = pair
    pass_on(first, second)
    if between == "a clash":
        decide(first, "ours", "--glob", "n.py")
        decide(second, "theirs", "--glob", "n.py")
    made = [
        it for it in decide(first, "theirs", "--glob", "m.py").report["decisions"] if it["file"] == "m.py"
    ]
    pass_on(first, second)
    decide(first, "--take-back", made[0]["finding"])
    if between == "an undo":
        first.recuse("undo")
        first.recuse("merge", "upstream")
    assert pass_on(second, first).blocking.count(("conflict", "m.py")) == 1
    assert pass_on(first, second).blocking.count(("conflict", "m.py")) == 1


def test_a_third_clone_gets_no_decision_without_the_clash_that_came_with_it(fork, clone_of):
    three_conflicts(fork, **{"k.py": ("x = 1\n",) * 3})
    second, third = clone_of(fork), clone_of(fork, "third")
    fork.recuse("merge", "upstream")
    pass_on(fork, second)
    fork.write({"k.py": "x = 1\nported = 2\n"})
    decide(fork, "ours", "--rule", "conflict")
    second.write({"k.py": "x = 1\ny = 2\n"})
    assert pass_on(fork, second).blocking == [("clash", "k.py")]
    assert pass_on(second, third).blocking == [("clash", "k.py")]
    decide(second, "accept", "--rule", "clash", "--why", "Not needed")
    assert pass_on(second, third).status == 0
