"""A finding names a commit only if that commit made the lines."""

import pytest

from recuse.merging import blame

FILLER = "".join(f"step_{n}()\n" for n in range(12))
BASE = f"limit = 10\n{FILLER}"
RAISED = BASE.replace("10\n", "500\n")


def named(finding, side="ours"):
    return [commit["subject"] for commit in finding["commits"] if commit["side"] == side]


def conflict(fork):
    fork.commit({"m.py": BASE.replace("10\n", "20\n")}, "Upstream work", on="upstream")
    fork.git("checkout", "-q", "main")
    (finding,) = fork.plan().report["blocking"]
    return finding


@pytest.fixture
def raised(fork):
    fork.start({"m.py": BASE}).commit({"m.py": RAISED}, "Raise", on="main")
    return fork


@pytest.mark.parametrize(
    "later",
    [
        {"m.py": RAISED + "end()\n"},
        {"m.py": RAISED + "rate_limit = 5000\n"},
        {"m.py": None, "n.py": RAISED},
    ],
    ids=["another line", "a longer line", "a rename"],
)
def test_a_later_commit_is_not_named(raised, later):
    raised.commit(later, "Later")
    assert named(conflict(raised)) == ["Raise"]


def test_a_copy_of_the_line_elsewhere_is_not_taken_for_it(raised):
    raised.commit({"m.py": RAISED + "limit = 500\n"}, "Later")
    assert named(conflict(raised)) == []


def test_nor_is_the_second_of_two_renames(raised):
    raised.commit({"m.py": None, "n.py": RAISED}, "Rename")
    raised.commit({"n.py": None, "o.py": RAISED}, "Rename again")
    assert named(conflict(raised)) == ["Raise"]


def test_none_is_named_beyond_the_commits_that_are_searched(raised, monkeypatch):
    monkeypatch.setattr(blame, "_DEPTH", 1)
    raised.commit({"m.py": RAISED + "end()\n"}, "Later")
    assert named(conflict(raised)) == []


def test_a_merge_that_made_the_line_is_named(fork):
    fork.diverge({"m.py": BASE}, {"m.py": BASE + "end()\n"}, {"other": "x\n"})
    fork.merge_by_hand({"m.py": RAISED + "end()\n"})
    assert named(conflict(fork)) == ["Merge upstream"]


def test_the_commit_that_indented_a_line(fork):
    base, nested = "if a:\n    b()\nlog(n)\n" + FILLER, "if a:\n    b()\n    log(n)\n" + FILLER
    fork.start({"m.py": base}).commit({"other": "x\n"})
    fork.commit({"m.py": nested}, "Indent", on="main")
    fork.commit({"m.py": nested + "end()\n"}, "Later")
    (finding,) = fork.merge_by_hand({"m.py": base + "end()\n"}).audit().report["blocking"]
    assert named(finding) == ["Indent"]


@pytest.mark.parametrize(
    ("first", "undone", "what"),
    [({"n.py": BASE}, {"n.py": None}, "new file"), ({"m.py": None, "n.py": BASE}, None, "renaming")],
)
def test_a_lost_file_or_name_is_not_put_down_to_a_later_edit(fork, first, undone, what):
    fork.start({"m.py": BASE}).commit({"other": "x\n"})
    fork.commit(first, "First", on="main")
    fork.commit({"n.py": RAISED}, "Later")
    (finding,) = fork.merge_by_hand(undone or {"n.py": None, "m.py": RAISED}).audit().report["blocking"]
    assert what in finding["title"]
    assert named(finding) == ["First"]
