"""The other side's rewrites explain a difference. Nothing else does."""

import pytest
from support.texts import edit, outcomes

ADAPTED, REWORDED = {("ours", "adapted")}, {("ours", "reworded")}


def method(lines):
    return "package a\n\nfunc (s *API) Get(n int) {\n" + "".join(f"\t{line}\n" for line in lines) + "}\n"


@pytest.mark.parametrize(
    ("old", "new", "added", "merged", "expected"),
    [
        ("server.a(n)", "state->a(n)", "server.b(1)", "state->b(1)", ADAPTED),
        ("x := h.Size()", "x := h.Size", "y := 2 * h.Size()", "y := 2 * h.Size", ADAPTED),
        ("alloc(n)", "alloc(n, LOCAL)", "use(alloc(4))", "use(alloc(4, LOCAL))", ADAPTED),
        ("alloc(n)", "alloc(n, LOCAL)", "use(alloc(4))", "use(alloc(4), LOCAL)", REWORDED),
        ("server.a(n)", "state->a(n)", "server.b(1, 2)", "state->b(1)", REWORDED),
        ("wait(10)", "wait(20)", "retry(10)", "retry(20)", REWORDED),
        ("ok = n < max", "ok = n <= max", "go = n < min", "go = n <= min", REWORDED),
        (
            "save(old); log(0)\n\tdrop(old)",
            "save(new); log(0)\n\tdrop(old)",
            "keep(old)",
            "keep(new)",
            REWORDED,
        ),
    ],
)
def test_a_substitution_of_theirs_in_our_new_line(old, new, added, merged, expected):
    before, after = ([line, "mid()", line, "end()"] for line in (old, new))
    texts = before, [*before, added], after, [*after, merged]
    assert outcomes("a.go", *map(method, texts)) == expected


def test_a_rename_holds_only_in_its_own_function():
    base = "def f(rows):\n    return len(rows)\n\n\ndef g(rows, items):\n    use(rows)\n"
    theirs = edit(base, "f(rows)", "f(items)", "len(rows)", "len(items)")
    assert outcomes("m.py", base, base + "    save(rows)\n", theirs, theirs + "    save(items)\n") == REWORDED


def test_a_habit_of_the_fork_holds_in_a_new_file_of_theirs(fork):
    def code(owner, *names):
        return "".join(f"int get_{name}(void) {{\n    return {owner}{name};\n}}\n" for name in names)

    fork.diverge(
        {"a.c": code("server.", *"abc")}, {"a.c": code("state->", *"abc")}, {"b.c": code("server.", "d")}
    )
    outcome = fork.merge_by_hand({"b.c": code("state->", "d")}).audit()
    assert (outcome.blocking, outcome.outcomes("theirs")) == ([], {"adapted"})


@pytest.mark.parametrize(
    ("ours", "merged", "expected"),
    [("1.5", "2.0", ADAPTED), ("1.5", "1.2", REWORDED), ("0.9", "2.0", REWORDED)],
)
def test_only_a_higher_version_stands_for_a_raised_one(ours, merged, expected):
    texts = (f"flask=={version}\nclick==8\n" for version in ("1.0", ours, "1.0", merged))
    assert outcomes("requirements.txt", *texts) == expected


@pytest.mark.parametrize(
    ("use", "expected"), [("os.getcwd()", {("theirs", "adapted")}), ("ours()", {("theirs", "lost")})]
)
def test_an_import_may_come_back_only_if_it_is_needed(use, expected):
    base, theirs = "import os\nimport sys\n\nsys.exit(os.sep)\n", "import sys\n\nsys.exit(1)\n"
    result = f"import os\n{theirs}{use}\n"
    assert outcomes("m.py", base, f"{base}{use}\n", theirs, result) == expected
