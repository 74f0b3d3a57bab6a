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
