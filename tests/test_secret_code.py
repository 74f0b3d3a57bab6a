"""What goes to a pipe quotes no code of a secret file, whichever finding or note would."""

import pytest

ENV = "A=1\nB=2\nC=3\nD=4\nE=5\nF=6\nPASS=hunter{}\n".format
KEY = "-----BEGIN RSA PRIVATE KEY-----\nAA\nBB\nCC\nDD\nEE\nhunter{}\nFF\n".format
CONNECT = "def connect(host, {}password='hunter0'):\n    return host\n".format
DRY_RUN = ("merge", "upstream", "--dry-run")

CASES = {
    "renamed": ({".env": ENV(0)}, {".env": ENV(1)}, {".env": None, ".env.example": ENV(2)}),
    "a line of a key": tuple({"deploy": KEY(n)} for n in range(3)),
    "a declaration": (
        {"credentials.py": CONNECT(""), "main.py": "import credentials\n"},
        {"main.py": "import credentials\n\ncredentials.connect(1)\n"},
        {"credentials.py": CONNECT("port, ")},
    ),
}


def assert_withheld(fork, *command):
    for form in ("text", "json", "html"):
        done = fork.recuse(*command, "--all", "--format", form)
        assert (done.status, "hunter" in done.out) == (1, False)


@pytest.mark.parametrize("name", CASES)
def test_no_report_of_a_merge_quotes_it(fork, name):
    fork.diverge(*CASES[name])
    assert_withheld(fork, *DRY_RUN)
    assert "hunter" not in fork.recuse("merge", "upstream").out
    assert_withheld(fork, "status")
    assert_withheld(fork, "status", fork.json("status").report["blocking"][0]["id"])
    template = fork.recuse("decide", "--template").out
    assert ("- id:" in template, "hunter" in template) == (True, False)


@pytest.mark.parametrize("name", CASES)
def test_no_audit_quotes_it(fork, name):
    fork.diverge(*CASES[name]).merge_by_hand(CASES[name][2])
    assert_withheld(fork, "audit")
    assert_withheld(fork, "audit", "upstream..main")
    assert "hunter" not in fork.json("replay").out


def test_a_review_does_not_quote_it_as_a_declaration(fork):
    base, ours, theirs = CASES["a declaration"]
    fork.commit(base | ours)
    fork.commit(theirs)
    assert_withheld(fork, "review", "HEAD", "--model", "none")


def test_the_settings_are_those_of_our_side(fork):
    ours = {"vault/a": ENV(1), "recuse.toml": '[fork]\nsecret = ["vault/"]\n'}
    fork.diverge({"vault/a": ENV(0)}, ours, {"vault/a": ENV(2)}).git("checkout", "-q", "upstream")
    assert_withheld(fork, *DRY_RUN, "--into", "main")


def test_a_note_of_the_ledger_does_not_quote_it(fork):
    code = lambda lines: {"secrets.py": f"def f():\n    a = 1\n{lines}    b = 2\n"}  # noqa: E731
    ours, theirs = "    log(1)\n", "    return 'hunter2'\n"
    fork.diverge(code(""), code(ours), code(theirs)).merge_by_hand(code(theirs + ours))
    assert_withheld(fork, "audit")


def test_other_files_are_still_quoted(fork):
    fork.diverge(*({".env": ENV(n), "a.js": f"f(process.env.X, {n});\n"} for n in range(3)))
    assert "f(process.env.X, 2)" in fork.recuse(*DRY_RUN).out
