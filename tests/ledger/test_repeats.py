"""A second copy that neither side has: statements block, and anything else is named."""

import pytest

BODIES = {
    "m.py": "def f(n):\n    start()\n%s    stop()\n",
    "m.js": "function f(n) {\n  start();\n%s  stop();\n}\n",
    "m.ts": "function f(n: number) {\n  start();\n%s  stop();\n}\n",
    "m.go": "package m\n\nfunc F(n int) {\n\tstart()\n%s\tstop()\n}\n",
    "M.java": "class M { void f(int n) {\n  start();\n%s  stop();\n} }\n",
    "m.rs": "fn f(n: i32) {\n  start();\n%s  stop();\n}\n",
    "m.c": "void f(int n) {\n  start();\n%s  stop();\n}\n",
    "m.cpp": "void f(int n) {\n  start();\n%s  stop();\n}\n",
    "M.cs": "class M { void F(int n) {\n  start();\n%s  stop();\n} }\n",
    "m.rb": "def f(n)\n  start()\n%s  stop()\nend\n",
    "m.php": "<?php function f($n) {\n  start();\n%s  stop();\n}\n",
}
FEE, LOG, CHECK = "\tn += fee(n)\n", "\tlog(n)\n", "\tcheck(n)\n"
GUARD = "\tif n > 1 {\n\t\tcharge(n)\n\t}\n"


def audit(fork, path, frame, *fillings):
    base, ours, theirs, result = ({path: frame % each} for each in fillings)
    return fork.diverge(base, ours, {**theirs, "other": "x\n"}).merge_by_hand(result).audit()


@pytest.mark.parametrize("path", BODIES)
def test_a_statement_twice(fork, path):
    line = "    charge(fee(1));\n"
    outcome = audit(fork, path, BODIES[path], "", line, "", line * 2)
    assert (outcome.blocking, outcome.advisory) == ([("doubled", path)], [])


@pytest.mark.parametrize(
    "fillings",
    [
        (LOG, "\tlog(n, nil)\n", FEE + "\n" + LOG, f"{FEE}\n{FEE}\n\tlog(n, nil)\n"),
        ("", FEE, FEE, FEE * 2),
        ("", LOG + FEE, FEE + CHECK, LOG + FEE + FEE + CHECK),
        ("", "", FEE + LOG, (FEE + LOG) * 2),
        ("", GUARD, "", GUARD * 2),
        ("", "\t// Once.\n" + FEE, "", f"\t// Once.\n{FEE}" * 2),
        (FEE, FEE + LOG, FEE, FEE + FEE + LOG),
    ],
    ids=["by a conflict", "by both", "by both, among others", "a run", "a block", "commented", "an old one"],
)
def test_doubled(fork, fillings):
    assert audit(fork, "m.go", BODIES["m.go"], *fillings).blocking == [("doubled", "m.go")]


@pytest.mark.parametrize(
    "fillings",
    [
        ("", FEE * 2, FEE + LOG, FEE * 2 + LOG),
        ("", FEE + LOG, FEE + CHECK, FEE + LOG + FEE + CHECK),
        (FEE + LOG + CHECK + FEE, FEE + CHECK + FEE, FEE + LOG + FEE, FEE * 2),
        ("", LOG, "", LOG + FEE * 2),
        ("", GUARD, "", GUARD + "\tcharge(n)\n"),
    ],
    ids=["a side has both", "apart", "brought together", "written in the merge", "in another block"],
)
def test_not_doubled(fork, fillings):
    assert audit(fork, "m.go", BODIES["m.go"], *fillings).blocking == []


@pytest.mark.parametrize(
    ("path", "frame", "line", "noun"),
    [
        ("m.py", "import a\n%s", "import b\n", "import"),
        ("m.rb", "require 'a'\n%s", "require 'b'\n", "import"),
        ("m.c", "#include <a.h>\n%s", "#include <b.h>\n", "import"),
        ("m.go", BODIES["m.go"], "\t// Never zero.\n", "comment"),
        ("m.py", "x = [\n    a,\n%s    z,\n]\n", "    f(b),\n", "list entry"),
        ("a.md", "Hi.\n%s", "It is new.\n", "text"),
    ],
)
@pytest.mark.parametrize("by_both", [False, True])
def test_a_harmless_repeat_is_named(fork, path, frame, line, noun, by_both):
    outcome = audit(fork, path, frame, "", line, line * by_both, line * 2)
    titles = [each["title"] for each in outcome.report["advisory"] if each["rule"] == "foreign"]
    assert (outcome.blocking, titles) == ([], [f"This {noun} is in the result twice."])


def test_an_import_repeats_from_afar(fork):
    old, new = "import b\nimport c\n", "import a\n"
    (finding,) = audit(fork, "m.py", "%s", old, new + old, old, new + old + new).report["advisory"]
    assert (finding["title"], finding["line"]) == ("This import is in the result twice.", 4)


def test_a_statement_that_we_have_in_two_branches_is_not_doubled(fork):
    old, new = "\ts.add(trie.witness())\n", "\ts.add(trie.witness(), hash)\n"
    branches = "\tif sorted {\n\t\tsort()\n\t%s\t} else {\n\t%s\t}\n"
    outcome = audit(fork, "m.go", BODIES["m.go"], old, branches % (old, old), new, branches % (new, new))
    assert outcome.blocking == [("lost", "m.go")]  # no tool can prove that our new copy needs their edit
