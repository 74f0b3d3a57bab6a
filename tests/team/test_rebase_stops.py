"""A decision made where a rebase stopped counts in the audit of the rebase, for what it was made on and no more."""

import pytest
from support.limits_module import decide, module


def start(fork, *options):
    fork.git("-c", "sequence.editor=true", "rebase", *options, "upstream", check=False)


def answer(fork, side="theirs"):
    decide(fork, side, "--rule", "conflict")
    go_on(fork)


def go_on(fork):
    fork.git("-c", "core.editor=true", "rebase", "--continue", check=False)


@pytest.mark.parametrize("decided", [1, 2])
def test_one_of_two_equal_losses_does_not_waive_the_other(fork, decided):
    text = "[web]\ntls = {}\nport = 1\nhost = a\n\n[db]\nname = x\nuser = y\ntls = {}\npool = 2\n".format
    fork.diverge(*({"app.conf": text(*it)} for it in (("off", "off"), ("local", "off"), ("on", "on"))))
    fork.commit({"app.conf": text("local", "maybe")})
    start(fork)
    answer(fork)
    if decided == 2:
        answer(fork)
    else:
        fork.git("checkout", "--theirs", "app.conf")
        fork.git("add", "app.conf")
        go_on(fork)
    lines = {each["line"] for each in fork.audit("--rebase").report["blocking"]}
    assert lines == set() if decided == 2 else 9 in lines


@pytest.mark.parametrize("texts", [(b"a\0", b"b\0", b"c\0"), (module(), module(1), None)])
def test_a_whole_file(fork, texts):
    start(fork.diverge(*({"m.py": text} for text in texts)))
    answer(fork)
    assert fork.audit("--rebase").status == 0


@pytest.mark.parametrize(("later", "status"), [("", 0), ("connect(2)\n", 1)])
def test_a_broken_call_until_its_file_changes(fork, later, status):
    lib, use = "def connect({}):\n    return a\n".format, "from lib import connect\nconnect(1)\n"
    fork.diverge(
        {"lib.py": lib("a"), "m.py": module()},
        {"use.py": use, "m.py": module(1)},
        {"lib.py": lib("a, b"), "m.py": module(2)},
    ).commit({"use.py": use + later})
    start(fork)
    decide(fork, "accept", "--rule", "interface", "--why", "Known")
    answer(fork)
    assert fork.audit("--rebase").status == status


def test_a_fixup(fork):
    fork.diverge({"m.py": module()}, {"other": "1\n"}, {"m.py": module(2)})
    fork.commit({"m.py": module(1)}, "fixup! Fork work")
    start(fork, "-i", "--autosquash")
    answer(fork)
    assert fork.audit("--rebase").status == 0


def test_a_step_that_became_empty_before_another_stop(fork):
    fork.diverge({"m.py": module()}, {"m.py": module(1)}, {"m.py": module(2, 2)}).commit(
        {"m.py": module(1, 1)}
    )
    start(fork)
    answer(fork, "ours")
    answer(fork)
    assert (fork.read("m.py"), fork.audit("--rebase").status) == (module(2, 1), 0)


def test_a_file_that_a_later_step_renames(fork):
    fork.diverge({"m.py": module()}, {"m.py": module(1)}, {"m.py": module(2)})
    fork.commit({"m.py": None, "z.py": module(1)})
    start(fork)
    answer(fork)
    assert fork.audit("--rebase").status == 0


@pytest.mark.parametrize("onto", ["upstream", "upstream^"])
def test_an_aborted_rebase_does_not_count_for_one_onto_another_commit(fork, onto):
    start(fork.diverge(*({"logo": text} for text in (b"0\0", b"1\0", b"2\0"))))
    decide(fork, "theirs", "--rule", "conflict")
    fork.git("rebase", "--abort")
    fork.git("checkout", "-q", "-B", "upstream", onto)
    fork.commit({"logo": b"3\0"})
    fork.git("rebase", "-X", "theirs", "upstream", "main")
    assert fork.audit("--rebase").blocking == [("lost", "logo")]


def test_a_binary_file_of_one_patch_is_not_that_of_a_later_one(fork):
    fork.diverge({"logo": b"0\0"}, {"logo": b"1\0", "other": "1\n"}, {"logo": b"2\0"}).commit(
        {"logo": b"3\0"}
    )
    start(fork)
    answer(fork, "ours")
    fork.git("rebase", "--skip")
    assert fork.audit("--rebase").blocking == [("lost", "logo")]


@pytest.mark.parametrize("how", ["--merge", "--apply", "commit"])
def test_a_rebase_that_is_done_again_needs_the_edit_that_followed_the_decision(fork, monkeypatch, how):
    monkeypatch.delenv("GIT_COMMITTER_DATE")
    fork.diverge({"m.py": module(), "k.py": "x = 1\n"}, {"m.py": module(1), "n": "1\n"}, {"m.py": module(2)})
    start(fork, "--merge" if how == "commit" else how)
    decide(fork, "ours", "--rule", "conflict")
    fork.write({"k.py": "x = 1\nported = 1\n"})
    fork.git("add", "k.py")
    if how == "commit":
        fork.git("commit", "-m", "In other words")
    go_on(fork)
    assert fork.audit("--rebase").status == 0
    fork.git("reset", "--hard", "main@{1}")
    start(fork, "-X", "ours")
    assert fork.audit("--rebase").blocking == [("lost", "m.py")]


def test_lines_that_were_let_go_at_two_stops_and_are_one_loss(fork):
    text = "def a():\n    x = {}\n    return {}\n".format
    fork.diverge({"m.py": text(1, "x")}, {"m.py": text(2, "x"), "n": "1\n"}, {"m.py": text(3, "-x")})
    fork.commit({"m.py": text(2, "x + 5"), "n": "2\n"})
    start(fork)
    answer(fork, "ours")
    answer(fork, "ours")
    assert fork.audit("--rebase").status == 0


def test_a_line_of_one_patch_is_not_the_same_line_of_a_later_one(fork):
    text, check = (
        "def a():\n    p({0})\n{1}    q1()\n    q2()\n    q3()\n    q4()\n{2}    r({0})\n".format,
        "    check()\n",
    )
    fork.diverge(
        {"m.py": text("", "", "")}, {"m.py": text("", check, ""), "n": "1\n"}, {"m.py": text(1, "", "")}
    )
    fork.commit({"m.py": text("", "", ""), "n": "2\n"})
    fork.commit({"m.py": text("", "", check), "n": "3\n"})
    start(fork)
    answer(fork, "ours")
    for _ in range(2):
        fork.git("checkout", "HEAD", "m.py")
        go_on(fork)
    assert fork.audit("--rebase").blocking == [("lost", "m.py")]
