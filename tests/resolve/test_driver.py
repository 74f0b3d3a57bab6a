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


LINES = "a = {}\n" + "".join(f"x{n} = 0\n" for n in range(8)) + "def f():\n{}return {}\n"


@pytest.mark.parametrize(
    "commands",
    [
        ["merge -X ours other"],
        ["-c alias.m=merge -C . m -nXtheirs other"],
        ["merge -Xours --strategy-option=theirs other"],
        ["merge -X ignore-space-change other"],
        ["config branch.main.mergeOptions -Xtheirs", "merge other"],
        ["pull --no-rebase -X theirs . other"],
        ["pull --rebase -X theirs . other"],
        ["rebase -s recursive -X ours other"],
        ["rebase --ignore-whitespace other"],
        ["rebase -X ours --exec false other", "rebase --continue"],
        ["cherry-pick -xX theirs other"],
        ["cherry-pick -X theirs other~ other", "rm gone", "cherry-pick --continue"],
        ["merge other", "checkout --conflict=diff3 x.txt"],
    ],
    ids=lambda commands: commands[0],
)
def test_gits_options_work_as_they_do_without_the_driver(fork, commands, monkeypatch):
    monkeypatch.setenv("GIT_EDITOR", "true")
    fork.commit({"x.txt": LINES.format(1, "  ", 1), "x.bin": b"\0a", "gone": "1\n"})
    fork.git("branch", "other")
    fork.commit({"first": "\n"} | ({"gone": "2\n"} if "rm gone" in commands else {}))
    start = fork.commit({"x.txt": LINES.format(2, "    ", 1), "x.bin": b"\0b"})
    fork.commit({"gone": None}, on="other")
    fork.commit({"x.txt": LINES.format(3, "  ", 2), "x.bin": b"\0c"}, on="other")
    results = []
    for driver in ("recuse", "text"):
        fork.git("checkout", "-fB", "main", start)
        fork.git("config", "merge.default", driver)
        for command in commands:
            fork.git(*command.split(), check=False)
        lines = [line.split()[0] if line[0] in "<|>" else line for line in fork.read("x.txt").splitlines()]
        results.append((lines, fork.read("x.bin"), fork.unmerged()))
        fork.git("rebase", "--quit", check=False)
    assert results[0] == results[1]


@pytest.mark.parametrize("words", [("-X", "patience"), ("-m", "-Xtheirs")])
def test_the_rules_settle_what_the_options_leave(fork, words):
    fork.git("merge", *words, "upstream")
    assert fork.read("it's.py") == "import abc\nimport json\nimport os\n\nLIMIT = 1\n"


@pytest.mark.parametrize(
    ("path", "text", "base", "ours", "theirs"),
    [
        (
            "x.py",
            "{}import os\n{}\n\ndef a(): ...\n{}",
            ("import re\n", "", ""),
            ("", "import b\n", ""),
            ("import re\n", "import c\n", "re.I\n"),
        ),
        ("x.yml", "a: {}1\nb: 2\n{}{}", ("&a ", "", ""), ("", "c: 3\n", ""), ("&a ", "", "d: *a\n")),
    ],
)
def test_a_file_that_would_be_broken_keeps_its_conflict(fork, path, text, base, ours, theirs):
    fork.write({"b": text.format(*base), "o": text.format(*ours), "t": text.format(*theirs)})
    assert fork.recuse("driver", "b", "o", "t", path).status == 1
    assert "<<<<<<< ours\n" in fork.read("o")


def test_without_recuse_git_still_shows_both_sides(fork):
    command = fork.git("config", "merge.recuse.driver")
    fork.git("config", "merge.recuse.driver", command.replace("-m recuse", "-m uninstalled"))
    fork.git("merge", "upstream", check=False)
    assert "<<<<<<< ours\nimport os\n=======\nimport json\n" in fork.read("it's.py")
    assert fork.unmerged() == ["it's.py"]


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
