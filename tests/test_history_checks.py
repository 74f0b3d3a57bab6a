"""Faults that only the two histories show."""

import pytest

TEXT = "".join(f"OPTION_{n} = {n}\n" for n in range(20))
CHANGED = TEXT.replace("= 3\n", "= None\n")
LATER = "OPTION_20 = 20\n"


def reverted(outcome):
    report = outcome.report
    return [
        (f["severity"], f["file"]) for f in report["blocking"] + report["advisory"] if f["rule"] == "reverted"
    ]


@pytest.mark.parametrize(("undoer", "keeper"), [("upstream", "main"), ("main", "upstream")])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (TEXT, CHANGED),
        (TEXT, TEXT.replace("OPTION_3 = 3\n", "")),
        (None, TEXT),
        (TEXT, None),
        (b"\0a", b"\0b"),
    ],
    ids=["edit", "deletion", "new file", "deleted file", "binary"],
)
def test_a_revert_is_known_by_content(fork, undoer, keeper, before, after):
    fork.start({"s.py": before})
    fork.commit({"s.py": after}, "Try it", on=undoer)
    undo = fork.commit({"s.py": before}, "That was bad")
    pick = fork.commit({"s.py": after}, "Backport", on=keeper)
    (finding,) = fork.plan("--into", "main").report["blocking"]
    assert (finding["rule"], finding["file"]) == ("reverted", "s.py")
    assert [commit["oid"] for commit in finding["commits"]] == [undo, pick]


@pytest.mark.parametrize(("undone", "picked"), [(TEXT + LATER, CHANGED), (TEXT, CHANGED + LATER)])
def test_the_revert_or_the_pick_is_part_of_a_larger_commit(fork, undone, picked):
    fork.start({"s.py": TEXT})
    fork.commit({"s.py": CHANGED}, "Unset")
    fork.commit({"s.py": undone}, "Tidy")
    fork.commit({}, on="main")
    fork.commit({"s.py": picked}, "Unset")
    assert reverted(fork.plan()) == [("HIGH", "s.py")]


def test_a_change_that_landed_again_is_fine(fork):
    fork.start({"s.py": TEXT})
    for text in (CHANGED, TEXT, CHANGED + LATER):
        fork.commit({"s.py": text})
    fork.commit({"s.py": CHANGED}, on="main")
    assert reverted(fork.plan()) == []


def test_a_merge_that_honours_the_revert_is_fine(fork):
    fork.start({"s.py": TEXT})
    fork.commit({"s.py": CHANGED})
    fork.commit({"s.py": TEXT})
    fork.commit({"s.py": CHANGED}, on="main")
    assert reverted(fork.merge_by_hand({"s.py": TEXT}).audit()) == []


def test_one_import_for_two_reasons_is_fine(fork):
    fork.start({"s.py": TEXT})
    fork.commit({"s.py": f"import os\n{TEXT}A = os.sep\n"})
    fork.commit({"s.py": TEXT})
    fork.commit({"s.py": "import os\n" + TEXT.replace("= 9", "= os.name")}, on="main")
    assert reverted(fork.plan()) == []


def undo_a_merge(fork, message, undoer="main", other="upstream"):
    fork.start({"s.py": TEXT})
    fork.commit({"feature.py": "ON = 1\n", "s.py": CHANGED}, on=other)
    fork.git("checkout", "-q", undoer)
    fork.git("merge", "--no-ff", other, "-m", "Sync")
    fork.git("revert", "--no-edit", "-m", "1", "HEAD")
    if message:
        fork.git("commit", "--amend", "-m", message)
    fork.commit({"more.py": "MORE = 1\n"}, on=other)
    fork.git("checkout", "-q", "main")


@pytest.mark.parametrize("how", [("",), ("Back out",), ("", "upstream", "main")])
def test_an_earlier_merge_was_reverted(fork, how):
    undo_a_merge(fork, *how)
    assert reverted(fork.plan()) == [("HIGH", "feature.py"), ("MEDIUM", "s.py")]


def test_reverting_the_revert_mends_it(fork):
    undo_a_merge(fork, "")
    fork.git("revert", "--no-edit", "HEAD")
    assert reverted(fork.plan()) == []


def test_a_reverted_merge_blocks_only_the_next_one(fork):
    undo_a_merge(fork, "")
    fork.merge_by_hand().commit({"last.py": "LAST = 1\n"}, on="upstream")
    assert reverted(fork.plan("--into", "main")) == [("MEDIUM", "feature.py"), ("MEDIUM", "s.py")]


def module(limit, size=1):
    return f"def load():\n    limit = {limit}\n\n\n{TEXT}\n\ndef save():\n    size = {size}\n"


@pytest.mark.parametrize("audited", [False, True])
def test_a_place_that_was_restored_ranks_first(fork, audited):
    fork.diverge({"a.py": module(1), "z.py": module(1)}, {"z.py": module(1, 500)}, {"z.py": module(1, 2)})
    fork.merge_by_hand({"z.py": module(1, 2)})
    fork.commit({"z.py": module(1, 500)}, "Put the size back")
    fork.commit({"a.py": module(7, 7), "z.py": module(7, 500)})
    theirs = {"a.py": module(8, 8), "z.py": module(8, 3)}
    fork.commit(theirs, on="upstream")
    fork.git("checkout", "-q", "main")
    report = (fork.merge_by_hand(theirs).audit() if audited else fork.plan()).report
    first, second, third, _ = report["blocking"]
    assert [(each["file"], each["entity"]) for each in (first, second)] == [
        ("z.py", "save"),
        ("z.py", "load"),
    ]
    assert "dropped code here" in first["proof"]
    assert "Put the size back" in second["proof"]
    assert "put it back" not in third["proof"]
    assert audited or report["plan"][0]["file"] == "z.py"


def test_a_merge_did_not_drop_what_the_fork_had_deleted(fork):
    check = "validate_the_options(strict=True)\n"
    fork.diverge({"z.py": check + module(1)}, {"z.py": module(1)}, {"other.py": "x = 1\n"}).merge_by_hand()
    fork.commit({"z.py": check + module(1)}, "Validate again")
    fork.commit({"z.py": check + module(7)})
    fork.commit({"z.py": check + module(8)}, on="upstream")
    (conflict,) = fork.plan("--into", "main").report["blocking"]
    assert conflict["proof"] == "The two edits overlap or touch."
