"""What the checks of names say while a file still has a conflict."""

import pytest
from support.texts import edit


def pad(name):
    return "".join(f"\n\ndef {name}_{n}():\n    return {n}\n" for n in range(3))


LIB = "import os\n\nMODE = 'base'\n" + pad("a") + "\n\ndef dial(host):\n    return os.name\n" + pad("b")
OURS, THEIRS = ("'base'", "'ours' + str(1)"), ("'base'", "None")
WITH_PORT = "dial(host)", "dial(host, port)"
CALL = "\n\ndef login():\n    return dial('a')\n"
NEW = "\n\ndef new():\n    return 1\n"


def names(outcome):
    return [it for it in outcome.report["blocking"] if it["rule"] in ("interface", "duplicate")]


CERTAIN = {
    "a use in the file": ({"lib.py": edit(LIB, *OURS) + CALL}, WITH_PORT, "    return dial('a')"),
    "a declaration in the file": (
        {"lib.py": edit(LIB, *OURS), "app.py": "from lib import dial\n" + CALL},
        WITH_PORT,
        "    return dial('a')",
    ),
    "an import": (
        {"lib.py": edit(LIB, *OURS) + "\n\nSEP = os.sep\n"},
        ("import os\n", "import sys\n", "os.name", "sys.platform"),
        "SEP = os.sep",
    ),
    "a duplicate": ({"lib.py": edit(LIB, *OURS) + NEW}, ("\n\ndef dial", NEW + "\n\ndef dial"), "def new():"),
}


@pytest.mark.parametrize("choice", ["ours", "theirs"])
@pytest.mark.parametrize("case", CERTAIN)
def test_a_finding_is_in_the_first_report_and_outlasts_the_answer(fork, case, choice):
    ours, theirs, line = CERTAIN[case]
    fork.diverge({"lib.py": LIB}, ours, {"lib.py": edit(LIB, *THEIRS, *theirs)})
    (first,) = names(fork.json("merge", "upstream"))
    assert "<<<<<<<" in fork.read("lib.py")
    assert fork.read(first["file"]).split("\n")[first["line"] - 1] == line
    (later,) = names(fork.json("decide", choice, "--rule", "conflict", "--why", "So", "--scripted"))
    assert (later["id"], later["cause"]) == (first["id"], first["cause"])


@pytest.mark.parametrize("case", ["an import", "a duplicate"])
def test_a_repair_leaves_the_conflict_open_and_asks_nothing_once_that_is_answered(fork, case):
    ours, theirs, _ = CERTAIN[case]
    fork.diverge({"lib.py": LIB}, ours, {"lib.py": edit(LIB, *THEIRS, *theirs)})
    (finding,) = names(fork.json("merge", "upstream"))
    assert fork.json("decide", finding["id"], "suggestion", "--scripted").blocking == [("conflict", "lib.py")]
    assert fork.json("decide", "ours", "--rule", "conflict", "--why", "So", "--scripted").blocking == []


def test_a_rename_is_not_made_inside_a_conflict(fork):
    ours = edit(LIB, "'base'", "dial('x') + 1") + CALL
    fork.diverge({"lib.py": LIB}, {"lib.py": ours}, {"lib.py": edit(LIB, *THEIRS, "def dial", "def connect")})
    report = fork.plan().report
    text = fork.blob(report["suggested_tree"], "lib.py")
    assert "dial('x') + 1\n=======" in text
    assert "connect('a')" in text


def test_a_use_inside_a_conflict_waits_for_the_answer(fork):
    ours = edit(LIB, "'base'", "dial('a') + 1")
    fork.diverge({"lib.py": LIB}, {"lib.py": ours}, {"lib.py": edit(LIB, *THEIRS, *WITH_PORT)})
    assert names(fork.json("merge", "upstream")) == []
    assert len(names(fork.json("decide", "ours", "--rule", "conflict", "--why", "So", "--scripted"))) == 1


def test_a_use_of_a_file_that_may_stay_waits_for_the_answer(fork):
    ours = {"lib.py": edit(LIB, *OURS), "app.py": "from lib import dial\n"}
    assert fork.diverge({"lib.py": LIB}, ours, {"lib.py": None}).plan().blocking == [("conflict", "lib.py")]


def test_a_name_in_two_files_of_a_package_of_which_one_has_a_conflict(fork):
    base = "package m\n\nvar mode = 1\n" + "\nfunc init() {}\n" * 3
    ours, theirs = edit(base, "1", "f(2)") + "\nvar name = 1\n", edit(base, "1", "nil")
    fork.diverge({"a.go": base}, {"a.go": ours}, {"a.go": theirs, "b.go": "package m\n\nvar name = 2\n"})
    assert [rule for rule, _ in fork.plan().blocking] == ["conflict", "duplicate"]
