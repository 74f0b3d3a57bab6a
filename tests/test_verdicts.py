"""A report approves only what was checked."""

import pytest
from support.repositories import Fork

import recuse
from recuse.report import FORMATS

BROKEN = "def f(:\n"


@pytest.fixture
def apart(fork):
    return fork.diverge({"a.py": "A = 1\n"}, {"b.py": "B = 1\n"}, {"c.py": "C = 1\n"})


def shallow_copy(fork, folder, depth):
    fork.git("clone", "-q", f"--depth={depth}", "--no-single-branch", fork.root.as_uri(), str(folder))
    return Fork(folder)


@pytest.mark.parametrize(
    "command",
    [
        "status",
        "audit HEAD~1..HEAD",
        "replay",
        "merge HEAD~1",
        "merge HEAD~1 --dry-run",
        "review --model none",
        "sweep Anything --dry-run",
    ],
)
def test_no_format_approves_where_nothing_was_checked(apart, command):
    for form in FORMATS:
        outcome = apart.recuse(*command.split(), "--format", form)
        assert outcome.status == 0, outcome.err
        assert "APPROVE" not in outcome.out
        assert '"verdict": "approved"' not in outcome.out
    assert apart.json(*command.split()).report["verdict"] is None


def test_a_range_approves_only_with_a_merge_in_it(apart):
    assert "NO VERDICT: nothing was checked." in apart.recuse("audit", "upstream..HEAD").out
    assert recuse.audit("upstream..HEAD", repo=apart.root).verdict is None
    assert apart.merge_by_hand().audit("upstream..HEAD").report["verdict"] == "APPROVE"
    assert apart.json("replay").report["verdict"] == "APPROVE"


def test_undo_is_no_approval(apart):
    assert apart.json("merge", "upstream").report["verdict"] == "APPROVE"
    assert apart.json("status").report["verdict"] == "APPROVE"
    assert apart.json("undo").report["verdict"] is None


@pytest.mark.parametrize("command", ["merge upstream", "review --model none"])
def test_status_approves_only_the_code_that_was_checked(apart, command):
    apart.write({"a.py": "A = 2\n"})
    apart.recuse(*command.split())
    assert apart.json("status").report["verdict"] == "APPROVE"
    apart.write({"b.py": "B = 2\n"})
    outcome = apart.recuse("status")
    assert (outcome.status, "APPROVE" in outcome.out) == (3, False)
    apart.write({"b.py": "B = 1\n"})
    assert apart.json("status").report["verdict"] == "APPROVE"


def review_of(fork, files):
    fork.write(files)
    return fork.json("review", "--model", "none").report


def dismiss(fork, review):
    return fork.json(
        "decide",
        review["blocking"][0]["id"],
        "accept",
        "--why",
        "Meant",
        "--run",
        review["run"],
        "--scripted",
    )


def test_a_dismissal_in_an_older_review_leaves_the_newest_current(apart):
    older = review_of(apart, {"a.py": BROKEN})
    newest = review_of(apart, {"b.py": BROKEN})
    assert dismiss(apart, older).status == 0
    status = apart.json("status")
    assert (status.status, status.report["run"]) == (1, newest["run"])


def test_a_dismissal_that_is_taken_back_blocks_in_later_reviews_too(apart):
    older = review_of(apart, {"a.py": BROKEN})
    dismiss(apart, older)
    newest = review_of(apart, {"b.py": "B = 2\n"})
    assert newest["verdict"] == "APPROVE"
    assert (
        apart.json(
            "decide", "--take-back", older["blocking"][0]["id"], "--run", older["run"], "--scripted"
        ).status
        == 1
    )
    status = apart.json("status")
    assert (status.status, status.report["run"]) == (1, newest["run"])


@pytest.mark.parametrize("command", ["audit origin/upstream..HEAD", "replay origin/upstream..HEAD", "replay"])
def test_a_shallow_clone_cannot_hide_a_merge(apart, tmp_path, command):
    apart.merge_by_hand({"b.py": None}).commit({"d": "later\n"})
    outcome = shallow_copy(apart, tmp_path / "shallow", 2).recuse(*command.split())
    assert outcome.status == 2
    assert "git fetch --unshallow" in outcome.err


def test_a_range_that_a_shallow_clone_holds_whole_is_audited(apart, tmp_path):
    apart.commit({"d": "later\n"})
    assert shallow_copy(apart, tmp_path / "shallow", 2).recuse("audit", "HEAD~1..HEAD").status == 0


def test_a_shallow_clone_cannot_hide_the_base_of_two_merge_bases(apart, tmp_path):
    ours = apart.git("rev-parse", "HEAD")
    apart.merge_by_hand().git("checkout", "-q", "upstream")
    apart.git("merge", "-q", "--no-edit", ours)
    apart.git("checkout", "-q", "main")
    outcome = shallow_copy(apart, tmp_path / "shallow", 2).recuse("merge", "origin/upstream", "--dry-run")
    assert outcome.status == 2
    assert "git fetch --unshallow" in outcome.err
