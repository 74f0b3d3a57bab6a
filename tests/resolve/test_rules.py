"""One conflicted file. Each case gives the base, ours, theirs and what the rules make of them."""

import pytest

SETTINGS = "A = 1\nB = 2\nC = 3\n"
SAVE = "def save(row):\n    check(row)\n    write(row)\n    flush()\n"
LOCKED = "def save(row):\n    with lock:\n        check(row)\n{}        write(row)\n        flush()\n"
CALL = "client = Client(host='api', retries={}, verify=True)\n"
WRAPPED = 'client = Client(\n    host="api",\n    retries={},\n    verify=True,\n)\n'


def added(path, frame, ours, theirs, both=None):
    """Each side puts something into one gap of the frame."""
    return path, frame % "", frame % ours, frame % theirs, frame % (both or ours + theirs)


SETTLED = {
    "a key stays with its parent": added(
        "c.yml", "web:\n  a: 1\n%s", "db:\n  b: 2\n", "  root: 1\n", "  root: 1\ndb:\n  b: 2\n"
    ),
    "a key stays in its table": added(
        "c.toml", "[deps]\na = 1\n%s", "\n[dev]\nc = 3\n", "b = 2\n", "b = 2\n\n[dev]\nc = 3\n"
    ),
    "every level takes the new indentation": (
        "m.py",
        "def f():\n\ta()\n\tb()\n",
        "def f():\n\ta()\n\tif x:\n\t\tc()\n\tb()\n",
        "def f():\n    a()\n    b()\n",
        "def f():\n    a()\n    if x:\n        c()\n    b()\n",
    ),
    "neighbours": (
        "s.py",
        SETTINGS,
        "A = 10\nB = 2\nC = 3\n",
        "A = 1\nB = 20\nC = 3\n",
        "A = 10\nB = 20\nC = 3\n",
    ),
    "no final newline": ("a.ini", "w=1\nh=1", "w=2\nh=1", "w=1\nh=3", "w=2\nh=3"),
    "a key beside a changed one": (
        "c.yml",
        "a: 1\nb: 2\n",
        "a: 5\nb: 2\n",
        "a: 1\nn: 0\nb: 2\n",
        "a: 5\nn: 0\nb: 2\n",
    ),
    "one change contains the other": (
        "m.py",
        SAVE,
        SAVE + "    a()\n",
        SAVE + "    a()\n    b()\n",
        SAVE + "    a()\n    b()\n",
    ),
    "the same line beside an edit": (
        "m.py",
        SAVE,
        SAVE.replace("    write(row)", "    log()\n    write(row, 1)"),
        SAVE.replace("    write", "    log()\n    write"),
        SAVE.replace("    write(row)", "    log()\n    write(row, 1)"),
    ),
    "reformatting": ("m.py", CALL.format(3), CALL.format(9), WRAPPED.format(3), WRAPPED.format(9)),
    "tabs for spaces": (
        "m.c",
        "f() {\n    a(1);\n    b();\n}\n",
        "f() {\n    a(2);\n    c();\n    b();\n}\n",
        "f() {\n\ta(1);\n\tb();\n}\n",
        "f() {\n\ta(2);\n\tc();\n\tb();\n}\n",
    ),
    "a new block": (
        "m.py",
        SAVE,
        SAVE.replace("    write", "    audit(row)\n    write"),
        LOCKED.format(""),
        LOCKED.format("        audit(row)\n"),
    ),
    "line endings": (
        "s.py",
        SETTINGS,
        "A = 1\nB = 20\nN = 0\nC = 3\n",
        SETTINGS.replace("\n", "\r\n"),
        "A = 1\r\nB = 20\r\nN = 0\r\nC = 3\r\n",
    ),
    "two keys of one line": (
        "m.go",
        "var x = T{A: 1, B: 2}\n",
        "var x = T{A: 7, B: 2}\n",
        "var x = T{A: 1, B: 0}\n",
        "var x = T{A: 7, B: 0}\n",
    ),
    "sorted imports": added(
        "m.py",
        "import abc\n%simport sys\n",
        "import os\n",
        "import json\nimport re\n",
        "import json\nimport os\nimport re\n",
    ),
    "Go imports": added(
        "m.go", 'package m\n\nimport (\n\t"fmt"\n%s)\n', '\t"os"\n', '\t"io"\n', '\t"io"\n\t"os"\n'
    ),
    "Java imports": added(
        "A.java",
        "import a.A;\n%s\nclass A {}\n",
        "import c.C;\n",
        "import b.B;\n",
        "import b.B;\nimport c.C;\n",
    ),
    "imported names": (
        "m.py",
        "from x import a, e\n",
        "from x import a, d, e\n",
        "from x import b, e\n",
        "from x import b, d, e\n",
    ),
    "TypeScript names": (
        "m.ts",
        "import { a } from 'x';\n",
        "import { a, c } from 'x';\n",
        "import { a, b } from 'x';\n",
        "import { a, b, c } from 'x';\n",
    ),
    "Rust names": (
        "m.rs",
        "use x::{a, d};\n",
        "use x::{a, c, d};\n",
        "use x::{a, b, d};\n",
        "use x::{a, b, c, d};\n",
    ),
    "__all__": (
        "m.py",
        "__all__ = ['a']\n",
        "__all__ = ['a', 'c']\n",
        "__all__ = ['a', 'b']\n",
        "__all__ = ['a', 'b', 'c']\n",
    ),
    "__all__ by line": added(
        "m.py", "__all__ = [\n    'a',\n%s]\n", "    'c',\n", "    'b',\n", "    'b',\n    'c',\n"
    ),
    "sorted keys": added(
        "p.json", '{\n  "a": 1,\n%s  "z": 0\n}\n', '  "m": 2,\n', '  "c": 3,\n', '  "c": 3,\n  "m": 2,\n'
    ),
    "last keys": (
        "m.js",
        "x = {\n  z: 1\n};\n",
        "x = {\n  z: 1,\n  b: 2\n};\n",
        "x = {\n  z: 1,\n  a: 3\n};\n",
        "x = {\n  z: 1,\n  b: 2,\n  a: 3\n};\n",
    ),
    "YAML keys": added(
        "ci.yml", "jobs:\n  test:\n    on: a\n%s", "  deploy:\n    on: b\n", "  lint:\n    on: c\n"
    ),
    "TOML tables": added("c.toml", "[z]\nx = 1\n%s", "\n[b]\ny = 2\n", "\n[c]\nw = 3\n"),
    "lockfile entries": added(
        "Cargo.lock",
        '[[package]]\nname = "a"\n%s',
        '\n[[package]]\nname = "b"\n',
        '\n[[package]]\nname = "c"\n',
    ),
    "requirements": added(
        "requirements.txt",
        "attrs==1\n%szope==1\n",
        "# For SSO\nsaml==2\n",
        "click==8\n",
        "click==8\n# For SSO\nsaml==2\n",
    ),
    "changelog entries": added(
        "CHANGES.md", "## Next\n\n- Start.\n%s", "- Add SSO,\n  at last.\n", "- Fix paging.\n"
    ),
    "decorated functions": added(
        "m.py", "def z(): ...\n%s", "\n\n@cache\ndef b(): ...\n", "\n\n# Slow.\n@task\ndef a(): ...\n"
    ),
    "Go functions": added(
        "m.go",
        "package m\n\nfunc z() {\n\tq()\n}\n%s",
        "\nfunc b() {\n\tx()\n}\n",
        "\nfunc a() {\n\ty()\n}\n",
    ),
    "annotated methods": added(
        "T.java",
        "class T {\n%s    @Test\n    void z() {}\n}\n",
        "    @Test\n    void b() {}\n\n",
        "    @Test\n    void a() {}\n\n",
    ),
    "Rust functions": added(
        "m.rs",
        "impl S {\n    fn z() {}\n%s}\n",
        "\n    #[inline]\n    fn b() {}\n",
        "\n    /// Doc.\n    fn a() {}\n",
    ),
    "Ruby methods": added(
        "m.rb",
        "class S\n  def z\n    0\n  end\n%send\n",
        "\n  def b\n    x\n  end\n",
        "\n  def a\n    y\n  end\n",
    ),
    "C# methods": added(
        "S.cs", "class S\n{\n    void Z() { }\n%s}\n", "\n    void B() { }\n", "\n    void A() { }\n"
    ),
    "PHP methods": added(
        "s.php",
        "<?php\nclass S\n{\n    function z() {}\n%s}\n",
        "\n    function b() {}\n",
        "\n    function a() {}\n",
    ),
}

SUGGESTED = {
    "statements": ("both-added", *added("m.py", SAVE + "%s", "    lock()\n", "    send()\n")),
    "enum members": ("both-added", *added("m.c", "enum e {\n    A,\n%s    Z,\n};\n", "    B,\n", "    C,\n")),
    "fields of a struct": (
        "both-added",
        *added("m.c", "struct s {\n    int a;\n%s};\n", "    int b;\n", "    char c;\n"),
    ),
    "steps of a job": (
        "both-added",
        *added("ci.yml", "steps:\n  - run: a\n%s", "  - run: b\n", "  - uses: c\n"),
    ),
    "one value twice": ("both-added", *added("m.py", "READ = 1\n%s", "TENANT = 2\n", "WRITE = 2\n")),
    "versions": (
        "version",
        "p.json",
        *(f'{{"version": "{v}"}}\n' for v in ("1.2.3", "1.10.0", "1.9.4", "1.10.0")),
    ),
    "a release over its beta": ("version", "v.py", *(f"V = '{v}'\n" for v in ("1.0", "2.0b1", "2.0", "2.0"))),
    "deleted lines": (
        "deleted",
        "m.py",
        SAVE,
        SAVE.replace("    write(row)\n", ""),
        SAVE.replace("write(row)", "write(rows)"),
        SAVE.replace("    write(row)\n", ""),
    ),
}

OPEN = {
    "a name that the other side replaced": ("c.yml", "a: host\n", "a: peer\n", "a: host\nb: host\n"),
    "two values": ("s.py", "A = 1\n", "A = 2\n", "A = 3\n"),
    "one key twice": (
        "p.json",
        '{\n  "a": 1\n}\n',
        '{\n  "a": 1,\n  "b": 2\n}\n',
        '{\n  "a": 1,\n  "b": 3\n}\n',
    ),
    "one function twice": (
        "m.py",
        SAVE,
        SAVE + "\n\ndef b():\n    return 1\n",
        SAVE + "\n\ndef b(x):\n    raise x\n",
    ),
}


@pytest.mark.parametrize("name", SETTLED)
def test_settled(fork, name):
    path, *texts, merged = SETTLED[name]
    outcome = fork.diverge(*({path: text} for text in texts)).plan()
    assert (outcome.blocking, outcome.advisory) == ([], [])
    assert fork.blob(outcome.report["tree"], path) == merged
    assert {decision["source"] for decision in outcome.report["decisions"]} == {"AUTO_PLANNER"}


@pytest.mark.parametrize("name", SUGGESTED)
def test_suggested(fork, name):
    rule, path, *texts, merged = SUGGESTED[name]
    report = fork.diverge(*({path: text} for text in texts)).plan().report
    assert [finding["suggestion"]["rule"] for finding in report["blocking"]] == [rule]
    assert "<<<<<<<" in fork.blob(report["tree"], path)
    assert fork.blob(report["suggested_tree"], path) == merged


@pytest.mark.parametrize("name", OPEN)
def test_open(fork, name):
    path, *texts = OPEN[name]
    report = fork.diverge(*({path: text} for text in texts)).plan().report
    assert [(finding["rule"], finding["suggestion"]) for finding in report["blocking"]] == [
        ("conflict", None)
    ]


def test_settled_regions_stay_settled_beside_an_open_one(fork):
    pad = "".join(f"PAD_{n} = 0\n" for n in range(5))
    fork.diverge(*({"s.py": f"A = {a}\nB = {b}\n{pad}C = {c}\n"} for a, b, c in ("111", "212", "123")))
    assert fork.json("merge", "upstream").blocking == [("conflict", "s.py")]
    assert fork.read("s.py").startswith(f"A = 2\nB = 2\n{pad}<<<<<<< HEAD\n")


def test_a_suggestion_that_drops_an_edit_takes_a_person(fork):
    _, path, *texts, merged = SUGGESTED["versions"]
    fork.diverge(*({path: text} for text in texts)).recuse("merge", "upstream")
    outcome = fork.json("decide", "suggestion", "--rule", "version", "--scripted")
    assert (outcome.status, fork.read(path)) == (0, merged)
    assert [(each["rule"], each["status"]) for each in outcome.report["advisory"]] == [("lost", "waived")]


def test_a_rule_that_crashes_leaves_the_conflict_open(fork, monkeypatch):
    monkeypatch.setattr("recuse.resolve.compose.line_regions", lambda _: 1 / 0)
    path, *texts, _ = SETTLED["neighbours"]
    assert fork.diverge(*({path: text} for text in texts)).plan().blocking == [("conflict", path)]


@pytest.mark.parametrize(
    "case",
    [
        added("m.py", "def f():\n    a()\n%s    b()\n", "    audit()\n", "    if debug:\n        audit()\n")[
            :4
        ],
        added("m.c", "void f() {\n  a();\n%s  b();\n}\n", "  audit();\n", "#ifdef X\n  audit();\n#endif\n")[
            :4
        ],
        added("a.ini", "[a]\nx = 1\n%s", "ssl = on\n", "[b]\nssl = on\n")[:4],
        (
            "m.py",
            "def f():\n    a()\n    b()\n",
            "def f():\n    a()\n    b()\n    c()\n",
            "def f():\n    if d:\n        a()\n        b()\n",
        ),
        (
            "CHANGES.md",
            "## Unreleased\n\n- a\n",
            "## Unreleased\n\n- a\n- fork\n",
            "## Unreleased\n\n## 1.1\n\n- a\n- up\n",
        ),
    ],
    ids=[
        "under a condition",
        "under a macro",
        "in another section",
        "at the end of their block",
        "in their release",
    ],
)
def test_a_line_whose_surroundings_would_change_is_not_settled(fork, case):
    path, *texts = case
    assert fork.diverge(*({path: text} for text in texts)).plan().blocking == [("conflict", path)]
