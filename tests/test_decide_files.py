"""Answers that write whole files or typed text, and must destroy nothing else."""

import json

import pytest
from test_decide import at_terminal

import recuse


def module(name, first=0):
    return f"{name} = {first}\n" + "".join(f"{name}{n} = {n}\n" for n in range(12))


A, B = module("a"), module("b")
CALLER = "from net import connect, close\n\nconnect()\nclose()\n"


def merged(fork, base, ours, theirs):
    fork.start(base)
    for branch, files in (("upstream", theirs), ("main", ours)):
        fork.git("checkout", "-q", branch)
        fork.git("rm", "-q", "--ignore-unmatch", "none", *(path for path in files if files[path] is None))
        fork.commit({path: text for path, text in files.items() if text is not None}, f"Work on {branch}")
    return [each["id"] for each in fork.json("merge", "upstream").report["blocking"]]


def files(fork):
    return {path: fork.read(path) for path in fork.git("ls-files").split() if (fork.root / path).is_file()}


def answer(fork, content):
    (fork.root.parent / "answers.yml").write_text(content, "utf-8")
    return fork.recuse("decide", "--file", "../answers.yml", "--scripted")


def edits(*pairs):
    return json.dumps({"decisions": [{"id": id, "choice": "edit", "text": text} for id, text in pairs]})


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        ({"a": A}, {"a": None, "o": A}, {"a": None, "t": A}),
        ({"a": A}, {"a": None, "o": module("a", 1)}, {"a": None}),
        ({"d/x": B}, {"d/x": module("b", 1)}, {"d/x": None, "d": A}),
        ({"a": A}, {"a": None, "d": A}, {"d/x": B}),
        ({"a": A}, {"d": B}, {"a": None, "d/x": A}),
    ],
    ids=["rename/rename", "rename/delete", "directory to file", "renamed to a directory", "renamed into one"],
)
@pytest.mark.parametrize("side", ["ours", "theirs"])
def test_a_conflict_over_names_is_one_question_and_leaves_that_sides_files(fork, base, ours, theirs, side):
    (id,) = merged(fork, base, ours, theirs)
    before = fork.state()
    assert fork.recuse("decide", id, side, "--scripted").status == 0
    assert files(fork) == {
        path: text for path, text in (base | (ours if side == "ours" else theirs)).items() if text
    }
    fork.recuse("decide", "--take-back", id, "--scripted")
    assert fork.state() == before


def test_a_file_that_lost_both_its_names_is_reported_as_gone(fork):
    merged(fork, {"a": A}, {"a": None, "o": A}, {"a": None, "t": A})
    fork.write({"o": None, "t": None})
    assert ("elided", "o") in fork.json("resume").blocking


def test_an_edit_of_a_file_with_two_names_leaves_one(fork):
    (id,) = merged(fork, {"a": A}, {"a": None, "o": A}, {"a": None, "t": A})
    answer(fork, edits((id, A + "more = 1\n")))
    assert (files(fork), fork.json("status").blocking) == ({"o": A + "more = 1\n"}, [("lost", "o")])


@pytest.mark.parametrize("theirs", [{"n": B}, {"b": None, "n": B}], ids=["rename/add", "two to one"])
def test_a_file_whose_new_name_went_to_another_is_reported_as_gone(fork, theirs):
    (id,) = merged(fork, {"a": A} | dict.fromkeys(theirs.keys() - {"n"}, B), {"a": None, "n": A}, theirs)
    report = fork.json("decide", id, "theirs", "--scripted").report
    assert [each["title"][:33] for each in report["blocking"]] == ["a, which both sides have, is gone"]


@pytest.fixture
def broken(fork):
    """The ids of two findings in sso.py."""
    base = {"net.py": "def connect(): ...\ndef close(): ...\n"}
    first, second = merged(fork, base, {"sso.py": CALLER}, {"net.py": "X = 1\n"})
    return first, second


@pytest.mark.parametrize("is_resumed", [False, True])
def test_a_template_does_not_overwrite_a_later_edit(fork, broken, is_resumed):
    def filled():
        return fork.recuse("decide", "--template").out.replace(
            "    choice:", "    text: X = 2\n    choice: edit", 1
        )

    old = filled()
    fork.write({"sso.py": CALLER + "BY_HAND = 1\n"})
    if is_resumed:
        fork.recuse("resume")
    refused = answer(fork, old)
    assert (refused.status, "sso.py has changed" in refused.err) == (2, True)
    assert fork.read("sso.py") == CALLER + "BY_HAND = 1\n"
    answer(fork, filled())
    assert fork.read("sso.py") == "X = 2"


def test_an_edit_that_names_no_version_is_for_the_one_last_checked(fork, broken):
    fork.write({"sso.py": CALLER + "BY_HAND = 1\n"})
    with pytest.raises(recuse.RecuseError, match=r"sso\.py has changed"):
        recuse.decide(broken[0], "edit", text="X = 2\n", repo=fork.root)
    assert fork.read("sso.py") == CALLER + "BY_HAND = 1\n"


def test_two_texts_for_one_file_are_refused(fork, broken):
    refused = answer(fork, edits((broken[0], "X = 2\n"), (broken[1], "X = 3\n")))
    assert (refused.status, "One answer replaces sso.py" in refused.err, fork.read("sso.py")) == (
        2,
        True,
        CALLER,
    )


def test_edits_of_one_file_in_one_sitting_build_on_each_other(fork, broken, monkeypatch):
    monkeypatch.setenv("GIT_EDITOR", "sed -i '$d'")
    at_terminal(fork, "e\ne\n")
    assert fork.read("sso.py") == "from net import connect, close\n\n"


def test_a_change_made_while_the_editor_is_open_stays_and_so_does_the_text(fork, broken, monkeypatch):
    monkeypatch.setenv("GIT_EDITOR", "sh -c 'echo BY_HAND = 1 >> sso.py; echo TYPED = 1 > $0'")
    done = at_terminal(fork, "", broken[0], "edit")
    (kept,) = (fork.root / ".git/recuse/edits").iterdir()
    assert (done.returncode, fork.read("sso.py")) == (2, CALLER + "BY_HAND = 1\n")
    assert (kept.read_text(), kept.name in done.stderr) == ("TYPED = 1\n", True)


def in_encoding(fork, head, attributes=""):
    versions = [{"m.txt": head + b"pad\n" * 3 + b"f = %d\n" % n} for n in range(3)]
    (id,) = merged(fork, versions[0] | {".gitattributes": attributes}, *versions[1:])
    return id


@pytest.mark.parametrize(
    ("head", "attributes", "typed", "encoding"),
    [
        ("é\n", "", "ü", "utf-8"),
        ("é\n", "", "ü", "latin-1"),
        ("#!/usr/bin/python\n# coding: cp1252\n", "", "€", "cp1252"),
        ("; -*- mode: lisp; coding: cp1252 -*-\n", "", "€", "cp1252"),
        ('<?xml version="1.0" encoding="cp1252"?>\n', "", "€", "cp1252"),
        ("# URL encoding: percent\n", "", "ü", "utf-8"),
        ("Title\n# Old encoding: latin-1\n", "", "ü", "utf-8"),
        ("да\n", "*.txt encoding=cp1251", "нет", "cp1251"),
        ("日本語\n", "", "ascii", "shift_jis"),
    ],
)
def test_typed_text_is_written_in_the_files_encoding(fork, head, attributes, typed, encoding):
    answer(fork, edits((in_encoding(fork, head.encode(encoding), attributes), typed)))
    assert (fork.root / "m.txt").read_bytes() == f"{head}pad\npad\npad\n{typed}\n".encode(encoding)


@pytest.mark.parametrize(
    ("head", "typed", "cause"),
    [
        (b"\xe9\n", "€", "'€' cannot be written in m.txt: its encoding is Latin-1"),
        (b"\xe9\n", "\ufffd", "its encoding is Latin-1"),
        ("привет\n".encode("cp1251"), "ü", "its encoding is not known"),
        (b"# -*- coding: klingon -*-\n", "ü", "unknown encoding 'klingon'"),
    ],
)
def test_text_that_the_file_cannot_hold_is_refused(fork, head, typed, cause):
    id, before = in_encoding(fork, head), fork.state()
    with pytest.raises(recuse.RecuseError, match=cause):
        recuse.decide(id, "edit", text=typed, repo=fork.root)
    assert fork.state() == before


def test_an_editor_that_saves_utf8_does_not_mix_encodings(fork, monkeypatch):
    monkeypatch.setenv("GIT_EDITOR", "sh -c 'echo ü > $0'")
    at_terminal(fork, "y\n", in_encoding(fork, b"\xe9\n"), "edit")
    assert (fork.root / "m.txt").read_bytes() == b"\xe9\npad\npad\npad\n\xfc\n"


def test_a_whole_file_keeps_its_byte_order_mark_and_line_endings(fork):
    (id,) = merged(fork, {"a": "\ufeffx\r\n"}, {"a": "\ufeffy\r\n"}, {"a": None})
    answer(fork, edits((id, "y\nz\n")))
    assert fork.read("a") == "\ufeffy\r\nz\r\n"


def test_changes_from_before_the_merge_are_not_overwritten(fork):
    fork.diverge(
        {"net.py": "def connect(): ...\ndef close(): ...\n"}, {"sso.py": CALLER}, {"net.py": "X = 1\n"}
    )
    fork.write({"sso.py": CALLER + "MINE = 1\n"})
    id = fork.json("merge", "upstream").report["blocking"][0]["id"]
    assert "changes from before the merge" in answer(fork, edits((id, "X = 2\n"))).err
    assert fork.read("sso.py") == CALLER + "MINE = 1\n"


@pytest.mark.parametrize(("side", "name"), [("ours", "d/a"), ("theirs", "e/a")])
def test_a_choice_of_directory_keeps_what_was_decided_in_the_file(fork, side, name):
    theirs = {"d/x": None, "e/x": B, "a": module("a", 2) + "more = 1\n"}
    place, region = merged(fork, {"a": A, "d/x": B}, {"a": None, "d/a": module("a", 1)}, theirs)
    assert "Decide those first" in fork.recuse("decide", place, "ours", "--scripted").err
    fork.recuse("decide", region, "theirs", "--scripted")
    fork.recuse("decide", place, side, "--scripted")
    assert files(fork) == {"e/x": B, name: theirs["a"]}
