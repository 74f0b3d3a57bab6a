"""Edits that the result keeps, but in the wrong copy."""

import pytest

STEPS = ["read_header()", "check_header()", "set_limit(%d)", "read_body()", "check_body()", "close_socket()"]
FRAMES = {
    "py": ("def %s():\n", "\n", ""),
    "js": ("function %s() {\n", ";\n", "}\n"),
    "ts": ("export function %s(): void {\n", ";\n", "}\n"),
    "go": ("func %s() {\n", "\n", "}\n"),
    "rs": ("fn %s() {\n", ";\n", "}\n"),
    "c": ("void %s(void) {\n", ";\n", "}\n"),
    "cpp": ("void %s() {\n", ";\n", "}\n"),
    "java": ("class %s { void run() {\n", ";\n", "}}\n"),
    "cs": ("class %s { void Run() {\n", ";\n", "}}\n"),
    "rb": ("def %s\n", "\n", "end\n"),
    "php": ("<?php function %s() {\n", ";\n", "} ?>\n"),
}


def function(name="serve", limit=10, suffix="py"):
    head, end, tail = FRAMES[suffix]
    return head % name + "".join(f"    {step}{end}" for step in STEPS) % limit + tail


def stranded(fork, base, edit, copy, swap=False):
    report = fork.diverge(base, *((copy, edit) if swap else (edit, copy))).plan().report
    return [
        (f["severity"], f["file"]) for f in report["blocking"] + report["advisory"] if f["rule"] == "stranded"
    ]


@pytest.mark.parametrize("suffix", FRAMES)
def test_users_switched_to_a_copy_of_the_function(fork, suffix):
    lib, old = f"lib.{suffix}", function(suffix=suffix)
    copy = {lib: f"{old}\n{function('serve2', suffix=suffix)}", "main": "run(serve2)\n"}
    edit = {lib: function(limit=99, suffix=suffix)}
    assert stranded(fork, {lib: old, "main": "run(serve)\n"}, edit, copy) == [("MEDIUM", lib)]


BASE = {"a/old.py": function(), "main.py": "from a.old import serve\n"}
EDIT = {"a/old.py": function(limit=99)}


@pytest.mark.parametrize("swap", [False, True])
@pytest.mark.parametrize("module", ["a.new", "b.old", "a.v2.old"])
def test_users_switched_to_a_copy_of_the_file(fork, module, swap):
    copy = {f"{module.replace('.', '/')}.py": function(), "main.py": f"from {module} import serve\n"}
    assert stranded(fork, BASE, EDIT, copy, swap) == [("MEDIUM", "a/old.py")]


@pytest.mark.parametrize(
    "copy",
    [
        {"a/new.py": function()},
        {"a/new.py": function(), "main.py": "from a.old import serve\nfrom a import new\n"},
        {"a/new.py": function(limit=99), "main.py": "from a.new import serve\n"},
        {"a/old.py": None, "a/new.py": function(), "main.py": "from a.new import serve\n"},
    ],
    ids=["unused", "used beside", "has the edit", "renamed"],
)
def test_fine(fork, copy):
    assert stranded(fork, BASE, EDIT, copy) == []


def test_a_file_that_became_two(fork):
    split = {"a/old.py": None, "a/tcp.py": function(), "a/udp.py": function() + "    more()\n"}
    assert stranded(fork, BASE, EDIT, split) == [("MEDIUM", "a/tcp.py")]


def test_git_follows_the_exact_copy_and_not_the_file_that_moved(fork):
    moved = {"a/old.py": None, "a/legacy.py": function(), "b/old.py": function() + "    more()\n"}
    assert ("HIGH", "a/legacy.py") in stranded(fork, BASE, EDIT, moved)


def test_git_crosses_two_renames(fork):
    base = {"eu/conf.py": function(limit=1), "us/conf.py": function(limit=2)}
    moved = dict.fromkeys(base) | {"a/eu/conf.py": function(limit=2), "a/us/conf.py": function(limit=3)}
    edit = {"us/conf.py": function(limit=2) + "    more()\n"}
    assert stranded(fork, base, edit, moved) == [("HIGH", "a/eu/conf.py")]


def test_twins_that_moved_side_by_side_are_fine(fork):
    base = {"eu/conf.py": function(), "us/conf.py": function()}
    moved = dict.fromkeys(base) | {"a/eu/conf.py": function(), "a/us/conf.py": function()}
    assert stranded(fork, base, {"eu/conf.py": function(limit=99)}, moved) == []


@pytest.mark.parametrize(("main", "expected"), [("%s\nstart()\nwait()\n", 1), ("start()\nwait()\n%s\n", 0)])
def test_lines_that_share_no_word_are_a_switch_only_in_one_place(fork, main, expected):
    base = {"lib.py": function(), "main.py": "serve()\nstart()\nwait()\n"}
    copy = {"lib.py": f"{function()}\n{function('serve2')}", "main.py": main % "serve2()"}
    assert len(stranded(fork, base, {"lib.py": function(limit=99)}, copy)) == expected
