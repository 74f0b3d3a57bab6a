"""A suggestion is checked before it is shown."""

import pytest

from recuse.core.sides import Versions
from recuse.resolve.candidate import Candidate
from recuse.resolve.conflicted_text import ConflictedText

PY = "@cache\n", "def f(): ...\n", "def f(a): ...\n", "def f(): ...\n\n\ndef g(): ...\n", ""
DELETED = "", "def f(): ...\n", "@cache\ndef f(): ...\n", "", "def g(): ...\n"
GO = "package a\n\n// F adds.\n", "func F() {}\n", "func F(a int) {}\n", "func F() {}\n\nfunc G() {}\n", ""
RUST = "#[cfg(test)]\n", "use a::B;\n", "use a::B;\nuse c::D;\n", "use a::B;\nuse e::F;\n", ""
JAVA = (
    "class A {\n",
    "static void f() {}\n",
    "public static void f() {}\n",
    "static public void f() {}\n",
    "}\n",
)
JS = "", "x = {\n  a: 1\n};\n", "x = {};\n", "x = {\n  a: 1,\n  b: 2\n};\n", ""


@pytest.mark.parametrize(
    ("path", "texts", "sound", "faulty", "said"),
    [
        ("a.py", PY, "def f(a): ...\ndef g(): ...\n", "def g(): ...\ndef f(a): ...\n", "`@cache` apart"),
        (
            "a.go",
            GO,
            "func F(a int) {}\nfunc G() {}\n",
            "func G() {}\nfunc F(a int) {}\n",
            "`// F adds.` apart",
        ),
        ("a.py", DELETED, "", "@cache\n", "`@cache` apart"),
        ("a.rs", RUST, "use a::B;\nuse e::F;\nuse c::D;\n", "use c::D;\nuse a::B;\n", "`#[cfg(test)]` apart"),
        (
            "A.java",
            JAVA,
            "public static void f() {}\n",
            "public static public void f() {}\n",
            "a syntax error",
        ),
        ("a.js", JS, "x = {\n  b: 2\n};\n", "x = {,\n  b: 2\n};\n", "a syntax error"),
    ],
)
def test_a_text_that_parses_can_still_be_at_fault(path, texts, sound, faulty, said):
    above, *region, below = map(str.encode, texts)
    text = ConflictedText(path, [above, Versions(*region), below])
    assert Candidate(text, {0: sound.encode()}).broken() == {}
    assert said in Candidate(text, {0: faulty.encode()}).broken()[0]


def module(head, *statements):
    steps = "".join(f"def step{n}(): ...\n" for n in range(4))
    return f"{head}{steps}def run():\n    start()\n" + "".join(f"    {it}\n" for it in statements)


def test_a_suggestion_comes_with_the_import_that_it_needs(fork):
    head = "import os\nimport sys\n\n"
    ours, theirs = module(head, "print(os.sep)"), module("import sys\n\n", "stop()")
    report = fork.diverge({"a.py": module(head)}, {"a.py": ours}, {"a.py": theirs}).plan().report
    assert "import of `os`" in report["blocking"][0]["suggestion"]["reason"]
    assert fork.blob(report["suggested_tree"], "a.py") == module(head, "print(os.sep)", "stop()")


def test_a_suggestion_that_uses_what_another_file_lost_is_withdrawn(fork):
    head, lib = "import lib\n\n", "def keep(): ...\n"
    base = {"a.py": module(head), "lib.py": lib + "def gone(): ...\n"}
    theirs = {"a.py": module(head, "stop()"), "lib.py": lib}
    (finding,) = fork.diverge(base, {"a.py": module(head, "lib.gone()")}, theirs).plan().report["blocking"]
    assert finding["suggestion"] is None
    assert "would leave `gone` undefined" in finding["proof"]


def test_a_suggestion_that_deletes_a_declaration_in_use_is_withdrawn(fork):
    steps = ["a()", "b()", "c()", "d()"]
    base, theirs = module("", "limit = 1", *steps), module("", *steps)
    ours = module("", "limit = 2", *steps, "wait(limit)")
    report = fork.diverge({"a.py": base}, {"a.py": ours}, {"a.py": theirs}).plan().report
    assert [it["suggestion"] for it in report["blocking"] if it["rule"] == "conflict"] == [None]


def test_a_call_must_fit_the_declaration_that_another_suggestion_combines(fork):
    def files(signature, *statements):
        return {"lib.py": f"def {signature}:\n    pass\n", "a.py": module("import lib\n\n", *statements)}

    sides = files("put(a, b, mode)", "start(1)"), files("put_all(a, b)", "lib.put_all(1, 2)")
    report = fork.diverge(files("put(a, b)"), *sides).plan().report
    assert "put_all(a, b, mode)" in fork.blob(report["suggested_tree"], "lib.py")
    assert "would leave a call of `put_all`" in "".join(it["proof"] for it in report["blocking"])
