import pytest

BASE = "import abc\n\nLIMIT = 1\n"


@pytest.fixture
def fork(fork):
    fork.diverge(
        {"it's.py": BASE},
        {"it's.py": BASE.replace("abc\n", "abc\nimport os\n")},
        {"it's.py": BASE.replace("abc\n", "abc\nimport json\n")},
    )
    assert fork.recuse("install", "git").status == 0
    return fork


@pytest.mark.parametrize("command", ["rebase", "cherry-pick", "merge"])
def test_git_gains_the_rules(fork, command):
    fork.git(command, "upstream")
    assert fork.read("it's.py") == "import abc\nimport json\nimport os\n\nLIMIT = 1\n"


@pytest.mark.parametrize("texts", [("A = 1\n", "A = 2\n", "A = 3\n"), (b"\0a", b"\0b", b"\0c")])
def test_what_no_rule_settles_stays_a_conflict(fork, texts):
    fork.commit({"x.py": texts[0]})
    fork.git("branch", "other")
    fork.commit({"x.py": texts[1]})
    fork.commit({"x.py": texts[2]}, on="other")
    fork.git("merge", "main", check=False)
    assert fork.unmerged() == ["x.py"]
    assert fork.read("x.py") in ("<<<<<<< ours\nA = 3\n=======\nA = 2\n>>>>>>> theirs\n", "\0c")


def test_work_that_takes_too_long_falls_back_to_the_conflict(fork, monkeypatch):
    monkeypatch.setattr("recuse.workflows.driver._SECONDS", 0.01)
    monkeypatch.setattr("recuse.workflows.driver._resolve", lambda *_: __import__("time").sleep(1))
    fork.write({"b": "A = 1\nB = 1\n", "o": "A = 2\nB = 1\n", "t": "A = 1\nB = 2\n"})
    assert fork.recuse("driver", "b", "o", "t", "x.py").status == 1
    assert fork.read("o").startswith("<<<<<<< ours\n")


@pytest.mark.parametrize("attributes", ["", "*.py merge=recuse\n"])
def test_merge_does_not_enter_its_own_driver(fork, attributes):
    fork.write({".git/info/attributes": attributes})
    fork.git("config", "merge.recuse.driver", "touch entered; false")
    outcome = fork.plan()
    assert (outcome.status, [each["who"] for each in outcome.report["decisions"]]) == (0, ["rule both-added"])
    assert not (fork.root / "entered").exists()


def test_the_hook_stops_a_merge_that_lost_something(fork):
    head = fork.git("rev-parse", "HEAD")
    fork.git("merge", "-s", "ours", "upstream", check=False)
    fork.git("commit", "--no-edit", check=False)
    assert fork.git("rev-parse", "HEAD") == head
    fork.git("merge", "--abort")
    assert fork.commit({"plain": "commit\n"}) != head


def test_installing_twice_and_removing(fork):
    config = fork.read(".git/config")
    assert (fork.recuse("install", "git").status, fork.read(".git/config")) == (0, config)
    fork.recuse("install", "git", "--remove")
    assert "recuse" not in fork.read(".git/config")
    assert not (fork.root / ".git/hooks/commit-msg").exists()


def test_another_hook_is_left_alone(fork):
    fork.write({".git/hooks/commit-msg": "#!/bin/sh\nmine\n"})
    assert fork.recuse("install", "git").status == 2
    assert (
        fork.recuse("install", "git", "--no-hook").status
        == fork.recuse("install", "git", "--remove").status
        == 0
    )
    assert fork.read(".git/hooks/commit-msg") == "#!/bin/sh\nmine\n"
