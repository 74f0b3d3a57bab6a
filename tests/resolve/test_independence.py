"""Edits that conflict in git: `dependent.txt` has those that break when combined, `independent.txt` those that do not.

A case is a line `=== PATH: NAME` and a text, in which `«base¦ours¦theirs»` marks where the versions differ.
"""

import re
import subprocess
from pathlib import Path

import pytest

from recuse.core.sides import Versions
from recuse.resolve.choose import choose
from recuse.resolve.conflicted_text import ConflictedText
from recuse.syntax import markers
from recuse.syntax.order import routes_overlap


def cases(name):
    _, *parts = re.split(r"(?m)^=== (.*)\n", Path(__file__).with_name(name).read_text(encoding="utf-8"))
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return [pytest.param(title.partition(":")[0], text, id=title) for title, text in pairs]


def version(text, at):
    return re.sub(r"(?s)«(.*?)»", lambda match: match[1].split("¦")[at], text).encode()


@pytest.fixture
def merged(tmp_path):
    """The text that the rules give, or None, and whether they settle it."""

    def merge(path, marked):
        texts = Versions(*(version(marked, at) for at in range(3)))
        for name, text in zip(("base", "ours", "theirs"), texts, strict=True):
            (tmp_path / name).write_bytes(text)
        command = ["git", "merge-file", "-p", "--diff3", "ours", "base", "theirs"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
        text = ConflictedText(path, markers.parse(done.stdout, ("ours", "theirs"), texts)[0], texts)
        answers = choose(text)
        assert answers
        if None in answers:
            return None, False
        return text.filled([it.text for it in answers])[0].decode(), all(it.reliable for it in answers)

    return merge


@pytest.mark.parametrize(("path", "text"), cases("dependent.txt"))
def test_dependent_edits_are_not_settled(merged, path, text):
    assert not merged(path, text)[1]


@pytest.mark.parametrize(("path", "text"), cases("independent.txt"))
def test_independent_edits_are_settled(merged, path, text):
    result, is_settled = merged(path, text)
    base, ours, theirs, both = (
        set(re.findall(rb"\w+", each)) for each in (*(version(text, at) for at in range(3)), result.encode())
    )
    assert is_settled
    assert (ours | theirs) - base <= both <= ours | theirs


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("m.py", "f(a=1«¦, c=2¦, b=3»)\n", "f(a=1, c=2, b=3)\n"),
        ("m.js", "o = {«¦\n  a: 1\n¦\n  b: 2\n»};\n", "o = {\n  a: 1,\n  b: 2\n};\n"),
        ("m.rs", "use std::«fs¦{fs, io}¦{env, fs}»;\n", "use std::{env, fs, io};\n"),
        ("m.rs", "impl S {«¦\n  fn a() {}\n¦\n  fn b() {}\n»}\n", "impl S {\n  fn a() {}\n  fn b() {}\n}\n"),
        ("m.rs", "«¦#[cfg(test)]\n¦fn a() {}\n»fn b() {}\n", "fn a() {}\n#[cfg(test)]\nfn b() {}\n"),
        ("m.py", "«¦@admin\n¦def a(): ...\n»def b(): ...\n", "def a(): ...\n@admin\ndef b(): ...\n"),
        ("m.js", "o = {« a: 1 ¦¦ a: 1, b: 2 »};\n", "o = { b: 2 };\n"),
        ("A.java", "class A implements B«¦, C¦, D» {}\n", "class A implements B, C, D {}\n"),
        ("A.java", "class A { «¦static ¦final »int n = 0; }\n", "class A { static final int n = 0; }\n"),
        ("p.toml", 'keywords = [«"a"¦"a", "b"¦"b", "c"»]\n', 'keywords = ["b", "c"]\n'),
        ("m.py", "«f(a, 1)\n¦f(a, 2)\n¦»g()\nh()\ni()\n«¦¦if a: f(a, 1)\n»", None),
        ("A.java", "«static¦public static¦static public» class A {}\n", None),
    ],
)
def test_the_combined_text(merged, path, text, expected):
    assert merged(path, text)[0] == expected


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (b'@app.get("/users/me")', b'@app.get("/users/{id}")', True),
        (b'@app.route("/<path:rest>")', b'@app.post("/a/b")', True),
        (b"app.use('/admin', check)", b"app.get('/admin/users', show)", True),
        (b'@app.get("/users/me")', b'@app.post("/users/{id}")', False),
        (b'@app.get("/users")', b'@app.get("/users/{id}")', False),
        (b'#[get("/teams/<id>")]', b'#[get("/users/<id>")]', False),
    ],
)
def test_routes_overlap(one, other, expected):
    assert routes_overlap(one, other) == routes_overlap(other, one) == expected
