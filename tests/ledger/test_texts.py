"""One file, merged by hand. Each case gives the base, ours, theirs and the result."""

import pytest

SAVE = "def save(row):\n    check(row)\n    write(row)\n    flush()\n"
LOOP = "def total(rows):\n    n = 0\n    for row in rows:\n        n += row\n        log(n)\n    return n\n"
LOOP_DEDENTED = LOOP.replace("        log", "    log")
TWO = "def send():\n    open_socket()\n    run()\n\n\ndef probe():\n    open_socket()\n    run()\n"
SEND_AUDITED = TWO.replace("    run()", "    audit()\n    run()", 1)
CALL = "client = Client(host='api', retries=3, verify=True)\n"
WRAPPED = 'client = Client(\n    host="api",\n    retries=3,\n    verify=True,\n)\n'
LOCKED = "def save(row):\n    with lock:\n        check(row)\n        write(row)\n        flush()\n"
GUARDS = "func f() error {\n\tstart()\n%s\treturn nil\n}\n"
GUARD = "\tif %s {\n\t\treturn errBad\n\t}\n"
TAIL = "\nTAIL = 1\n"
TRIMMED = "Makefile", "OBJ=a.o b.o a.o\n", "OBJ=a.o b.o\n", "OBJ=a.o b.o a.o c.o\n"


def edited(text, old, new):
    assert old in text
    return text.replace(old, new, 1)


def one_side(path, base, ours, result):
    """Their side only appends a line, and the result keeps that."""
    return path, base, ours, base + TAIL, result + TAIL


LOST = {
    "two lines of a list joined": one_side(".gitignore", "a\n", "a\nsecret\nkeys\n", "a\nsecret keys\n"),
    "a recipe's tab": one_side("Makefile", "all:\n    cc\n", "all:\n\tcc\n", "all:\n    cc\n"),
    "a line break in a script": one_side(
        "c.yml", "run: |\n  a b\nx: 1\n", "run: |\n  a\n  b\nx: 1\n", "run: |\n  a b\nx: 1\n"
    ),
    "a guard, emptied": one_side(
        "m.js",
        "f(() => {\n  del();\n});\n",
        "f(() => {\n  if (a) {\n    del();\n  }\n});\n",
        "f(() => {\n  if (a) {\n  }\n  del();\n});\n",
    ),
    "into another item": one_side(
        "m.py",
        "X = [\n  1,\n]\nY = [\n  2,\n]\n",
        "X = [\n  1,\n  9,\n]\nY = [\n  2,\n]\n",
        "X = [\n  1,\n]\nY = [\n  2,\n  9,\n]\n",
    ),
    "into another section": one_side(
        "a.ini",
        "[a]\nx=1\n[b]\ny=2\nw=0\n",
        "[a]\nx=1\nssl=on\n[b]\ny=2\nw=0\n",
        "[a]\nx=1\n[b]\ny=2\nssl=on\nw=0\n",
    ),
    "under their new key": (
        "c.yml",
        "web:\n  a: 1\n",
        "web:\n  a: 1\n  root: 1\n",
        "web:\n  a: 1\ndb:\n  b: 2\n",
        "web:\n  a: 1\ndb:\n  b: 2\n  root: 1\n",
    ),
    "a statement that they add elsewhere": (
        "m.py",
        SAVE,
        edited(SAVE, "    write", "    log()\n    write"),
        *[SAVE + "    log()\n"] * 2,
    ),
    "on the wrong twin": one_side(
        "m.py",
        "a()\nn = 1\nb()\nn = 1\nc()\n",
        "a()\nn = 5\nb()\nn = 1\nc()\n",
        "a()\nn = 1\nb()\nn = 5\nc()\n",
    ),
    "an operator": one_side("m.py", "ok = a < b\n", "ok = a <= b\n", "ok = a < b\n"),
    "a removed not": one_side("m.py", "ok = not a\n", "ok = a\n", "ok = not a\n"),
    "a dedent": one_side("m.py", LOOP, LOOP_DEDENTED, LOOP),
    "a one-tuple's comma": one_side("m.py", "x = f((a))\n", "x = f((a,))\n", "x = f((a))\n"),
    "a space in a string": one_side("m.py", "x = 'a b'\n", "x = 'a  b'\n", "x = 'a b'\n"),
    "a space in a script": one_side("run.sh", "rm -r $A /b\n", "rm -r $A/b\n", "rm -r $A /b\n"),
    "a missing comma": one_side(
        "m.py", "x = [\n 'a'\n 'b'\n]\n", "x = [\n 'a',\n 'b'\n]\n", "x = [\n 'a'\n 'b'\n]\n"
    ),
    "a comment": one_side("m.py", "x = 1\n", "# Never zero.\nx = 1\n", "x = 1\n"),
    "a trimmed import": one_side("m.py", "from a import b, c\n", "from a import b\n", "from a import b, c\n"),
    "a swap": one_side("m.py", SAVE, "def save(row):\n    write(row)\n    check(row)\n    flush()\n", SAVE),
    "a move down": one_side(
        "m.py", SAVE, "def save(row):\n    write(row)\n    flush()\n    check(row)\n", SAVE
    ),
    "a second copy": one_side("m.py", SAVE, SAVE + "    flush()\n", SAVE),
    "nesting in YAML": (
        "c.yml",
        "a:\n  b: 1\nc: 2\n",
        "a:\n  b: 1\n  c: 2\n",
        "z: 0\na:\n  b: 1\nc: 2\n",
        "z: 0\na:\n  b: 1\nc: 2\n",
    ),
    "indentation in plain text": one_side("v.haml", "%p\n  %a\n%b\n", "%p\n  %a\n  %b\n", "%p\n  %a\n%b\n"),
    "into the wrong function": one_side(
        "m.py", TWO, SEND_AUDITED, TWO.removesuffix("    run()\n") + "    audit()\n    run()\n"
    ),
    "into a comment": one_side("m.py", SAVE, SAVE + "    audit()\n", SAVE + "    # audit()\n"),
    "into a string": one_side(
        "m.py", SAVE, SAVE + "    audit()\n", SAVE + "    x = '''\n    audit()\n    '''\n"
    ),
    "into a block comment": (
        "m.c",
        "a();\nb();\n",
        "a();\nx();\nb();\n",
        "a();\nb();\nc();\n",
        "a();\n/*\nx();\n*/\nb();\nc();\n",
    ),
    "a prefix of their line": (
        "m.py",
        "x = 1\n",
        "import os\nx = 1\n",
        "import os.path\nx = 1\n",
        "import os.path\nx = 1\n",
    ),
    "part of their value": ("m.py", "x = a\n", "x = b\n", "x = not b\n", "x = not b\n"),
    "a deletion against their edit": (
        "m.py",
        SAVE,
        edited(SAVE, "    write(row)\n", ""),
        *[edited(SAVE, "write(row)", "write(row, 1)")] * 2,
    ),
    "a trim against their edit": (
        "m.py",
        "import a, b\n",
        "import a\n",
        "import c, a, b\n",
        "import c, a, b\n",
    ),
    "a trim, undone before their addition": (*TRIMMED, "OBJ=a.o b.o a.o c.o\n"),
    "the body of a new block": (
        "m.go",
        GUARDS % "",
        GUARDS % (GUARD % "a"),
        GUARDS % (GUARD % "b"),
        GUARDS % ("\tif a {\n\t}\n" + GUARD % "b"),
    ),
}

KEPT = {
    "rewrapped by hand": one_side("m.py", CALL, edited(CALL, "3", "9"), edited(WRAPPED, "3", "9")),
    "joined by hand": one_side("m.py", WRAPPED, edited(WRAPPED, "3", "9"), edited(CALL, "3", "9")),
    "a comment rewrapped": one_side(
        "m.py", "x = 1\n", "# one two\n# three\nx = 1\n", "# one\n# two three\nx = 1\n"
    ),
    "prose rewrapped": one_side("a.md", "Hi.\n", "Hi.\none two\nthree\n", "Hi.\none\ntwo three\n"),
    "line endings": one_side("m.py", SAVE, SAVE + "    x()\n", (SAVE + "    x()\n").replace("\n", "\r\n")),
    "their reformatting": ("m.py", CALL, edited(CALL, "3", "9"), WRAPPED, edited(WRAPPED, "3", "9")),
    "both on one line": (
        "m.py",
        CALL,
        edited(CALL, "3", "9"),
        edited(CALL, "True", "ca"),
        CALL.replace("3", "9").replace("True", "ca"),
    ),
    "a trim where they append": (*TRIMMED, "OBJ=a.o b.o c.o\n"),
    "a trim where they prepend": (
        "m.c",
        "inline int f();\n",
        "int f();\n",
        "static inline int f();\n",
        "static int f();\n",
    ),
    "items of one list": ("m.js", "f(a, z);\n", "f(a, b, d, z);\n", "f(a, c, z);\n", "f(a, b, c, d, z);\n"),
    "last keys": (
        "p.json",
        '{\n"a": 1\n}\n',
        '{\n"a": 1,\n"b": 2\n}\n',
        '{\n"a": 5,\n"c": 3\n}\n',
        '{\n"a": 5,\n"c": 3,\n"b": 2\n}\n',
    ),
    "the same edit twice": ("m.py", SAVE, SAVE + "    a()\n", *[SAVE + "    a()\n    b()\n"] * 2),
    "one import of two": (
        "m.py",
        "import b\nimport c\n",
        "import a\nimport b\nimport c\n",
        "import b\nimport c\nimport a\n",
        "import a\nimport b\nimport c\n",
    ),
    "in a function that they renamed": (
        "m.py",
        SAVE,
        edited(SAVE, "check(row)", "check(row, 1)"),
        edited(SAVE, "save", "store"),
        SAVE.replace("check(row)", "check(row, 1)").replace("save", "store"),
    ),
    "not UTF-8": ("a.txt", b"Jos\xe9\nw=1", b"Jos\xe9e\nw=1", b"Jos\xe9\nw=2", b"Jos\xe9e\nw=2"),
}


def audit(fork, path, base, ours, theirs, result):
    return fork.diverge({path: base}, {path: ours}, {path: theirs}).merge_by_hand({path: result}).audit()


@pytest.mark.parametrize("swap", [False, True], ids=["ours", "theirs"])
@pytest.mark.parametrize("name", LOST)
def test_lost(fork, name, swap):
    path, base, ours, theirs, result = LOST[name]
    outcome = audit(fork, path, base, *([theirs, ours] if swap else [ours, theirs]), result)
    losses = [each for each in outcome.report["blocking"] if each["rule"] in ("lost", "resurrected")]
    assert {each["side"] for each in losses} == {"theirs" if swap else "ours"}


@pytest.mark.parametrize("swap", [False, True], ids=["ours", "theirs"])
@pytest.mark.parametrize("name", KEPT)
def test_kept(fork, name, swap):
    path, base, ours, theirs, result = KEPT[name]
    outcome = audit(fork, path, base, *([theirs, ours] if swap else [ours, theirs]), result)
    assert (outcome.blocking, outcome.advisory) == ([], [])


@pytest.mark.parametrize(
    ("name", "proof"),
    [
        ("into a comment", "It survives only in a comment."),
        ("into the wrong function", "It is in probe instead."),
        ("a dedent", "The line is there, at another depth of indentation."),
        ("a trimmed import", "The result has their version here."),
    ],
)
def test_the_proof_says_what_became_of_the_edit(fork, name, proof):
    assert proof in [finding["proof"] for finding in audit(fork, *LOST[name]).report["blocking"]]


def test_what_was_trimmed_does_not_pass_after_their_addition(fork):
    blocking = audit(fork, *TRIMMED, "OBJ=a.o b.o c.o a.o\n").report["blocking"]
    assert ("lost", "ours") in [(each["rule"], each["side"]) for each in blocking]


def test_their_indentation_adapts_our_line(fork):
    ours = edited(SAVE, "    write", "    audit(row)\n    write")
    outcome = audit(
        fork, "m.py", SAVE, ours, LOCKED, edited(LOCKED, "        write", "        audit(row)\n        write")
    )
    assert (outcome.status, outcome.outcomes("ours")) == (0, {"adapted"})


@pytest.mark.parametrize(("called", "outcomes"), [("dial", {"adapted"}), ("ping", {"reworded"})])
def test_only_their_own_rename_adapts_our_call(fork, called, outcomes):
    lib, caller = (
        "def connect(host):\n    return host\n\n\ndef ping(host): ...\n",
        "from lib import connect\nconnect(1)\n",
    )
    fork.diverge({"lib.py": lib}, {"sso.py": caller}, {"lib.py": lib.replace("connect", "dial")})
    assert (
        fork.merge_by_hand({"sso.py": caller.replace("connect", called)}).audit().outcomes("ours") == outcomes
    )


@pytest.mark.parametrize(
    ("result", "blocking", "advisory"),
    [
        ("def save(row):\n    # ... as before ...\n    flush()\n", ["elided"], []),
        (SAVE + "    send_home(row)\n", [], ["foreign"]),
        (edited(SAVE, "write(row)", "store(row)"), [], ["foreign"]),
        ("def save(row):\n    write(row)\n    check(row)\n    flush()\n", [], ["foreign"]),
    ],
)
def test_what_neither_side_did(fork, result, blocking, advisory):
    outcome = audit(fork, "m.py", SAVE, "A = 1\n" + SAVE, SAVE + TAIL, "A = 1\n" + result + TAIL)
    assert ([rule for rule, _ in outcome.blocking], [rule for rule, _ in outcome.advisory]) == (
        blocking,
        advisory,
    )


def test_both_versions_of_a_statement(fork):
    texts = [
        f"def f():\n{lines}    g()\n"
        for lines in ("    p(a, 1)\n", "    p(a, 2)\n", "    p(a, 3)\n", "    p(a, 2)\n    p(a, 3)\n")
    ]
    assert audit(fork, "m.py", *texts).blocking == [("doubled", "m.py")]


@pytest.mark.parametrize("left", ["<<<<<<< HEAD\n", "=======\n", ">>>>>>> upstream\n"])
def test_one_marker_left_behind(fork, left):
    assert audit(fork, "a.txt", "x\n", "x\na\n", "x\nb\n", f"x\na\n{left}b\n").blocking == [
        ("markers", "a.txt")
    ]


FUNCTIONS = {
    "m.py": "def {}():\n    start()\n{}    stop()\n",
    "m.js": "function {}() {{\n  start();\n{}  stop();\n}}\n",
    "m.ts": "const {} = (): void => {{\n  start();\n{}  stop();\n}};\n",
    "m.tsx": "function {}() {{\n  start();\n{}  return <a />;\n}}\n",
    "m.go": "func (s *S) {}() {{\n\tstart()\n{}\tstop()\n}}\n",
    "M.java": "class {} {{ void m() {{\n  start();\n{}  stop();\n}} }}\n",
    "m.rs": "fn {}() {{\n  start();\n{}  stop();\n}}\n",
    "m.c": "char *{}(void) {{\n  start();\n{}  stop();\n}}\n",
    "m.cpp": "void S::{}() {{\n  start();\n{}  stop();\n}}\n",
    "M.cs": "class {} {{ void M() {{\n  start();\n{}  stop();\n}} }}\n",
    "m.rb": "def {}\n  start()\n{}  stop()\nend\n",
    "m.php": "<?php function {}() {{\n  start();\n{}  stop();\n}} ?>\n",
    "m.json": '{{"{}": {{\n"start": 1,\n{}"stop": 2\n}}}}\n',
    "m.yml": "{}:\n  start: 1\n{}  stop: 2\n",
    "m.toml": "[{}]\nstart = 1\n{}stop = 2\n",
}


@pytest.mark.parametrize("path", FUNCTIONS)
def test_each_language_knows_its_entities(fork, path):
    line = {"m.json": '"audit": 1,\n', "m.yml": "  audit: 1\n", "m.toml": "audit = 1\n"}.get(
        path, "    audit();\n"
    )

    def text(first, second):
        return FUNCTIONS[path].format("send", first) + FUNCTIONS[path].format("probe", second)

    fork.diverge({path: text("", "")}, {path: text(line, "")}, {"other": "x\n"})
    (finding,) = fork.merge_by_hand({path: text("", line)}).audit().report["blocking"]
    assert "send" in finding["entity"]
    assert "probe" in finding["proof"]


@pytest.mark.parametrize(
    ("path", "base", "added", "name"),
    [
        ("r.py", "import app\n", "app.add('/sso', sso)\n", "registration (a route)"),
        ("r.py", "import app\n", "plugins.load(Sso)\n", "registration (a top-level call)"),
        ("r.py", "import app\n", "@task\ndef sync(): ...\n", "registration (a decorator)"),
        (
            "r.go",
            "package r\n",
            "func init() {\n\tdrivers.Add(sso{})\n}\n",
            "registration (a top-level call)",
        ),
        ("R.java", "class A {}\n", "@Component\nclass B {}\n", "registration (a decorator)"),
        ("r.js", "let a;\n", "router.get('/sso', sso);\n", "registration (a route)"),
        ("routes.rb", "a = 1\n", "resources :tenants\n", "registration (a route)"),
        ("ci.yml", "jobs:\n  test: {}\n", "  deploy:\n    runs-on: x\n", "CI job `jobs.deploy`"),
        ("ci.yml", "env:\n  A: 1\n", "  B: 2\n", "environment variable `env.B`"),
        (".env.example", "A=1\n", "SSO_URL=x\n", "environment variable `SSO_URL`"),
        ("c.toml", "[db]\nhost = 1\n", "port = 2\n", "configuration key `db.port`"),
        ("setup.cfg", "[db]\nhost = 1\n", "port = 2\n", "configuration key `db.port`"),
        ("m.py", "import app\n", "x = f()\n", "edit"),
    ],
)
def test_a_loss_is_named_for_what_it_is(fork, path, base, added, name):
    fork.diverge({path: base}, {path: base + added}, {"other": "x\n"})
    (finding,) = fork.merge_by_hand({path: base}).audit().report["blocking"]
    assert finding["title"].startswith(f"Our {name} from ")


def test_a_comment_after_an_edited_line_loses_nothing(fork):
    outcome = audit(fork, *one_side("m.py", "x = 1\n", "x = 2\n", "x = 2  # The fork's.\n"))
    assert (outcome.blocking, outcome.advisory) == ([], [("foreign", "m.py")])


def test_our_copy_of_a_function_that_they_renamed(fork):
    body = "".join(f"    step_{n}(row)\n" for n in range(8))
    base, copy = f"def make(row):\n{body}", f"\n\ndef make_some(row):\n{body}"
    theirs = (
        base.replace("make", "_make").replace("step_1(row)", "first(row)").replace("step_4(row)", "mid(row)")
    )
    outcome = audit(fork, "m.py", base, base + copy, theirs, theirs + copy)
    assert outcome.blocking == []


def test_one_line_at_another_depth_does_not_explain_a_lost_block(fork):
    base = "import os\n\nrun()\n"
    block = "if fast:\n    import quick_runner\nelse:\n    import slow_runner\n    warn_about_speed()\n"
    ours, result = (base.replace("\n\n", f"\n{each}\n") for each in (block, "import quick_runner\n"))
    proofs = [
        each["proof"]
        for each in audit(fork, "m.py", base, ours, base + "end()\n", result + "end()\n").report["blocking"]
    ]
    assert proofs == ["The result has other text here:\n  import quick_runner"]


def test_of_much_other_text_the_likeliest_is_shown(fork):
    steps = [f"step_{n}()\n" for n in range(20)]
    result = "".join([*steps[:10], "resize(rows, to=limit)\n", *steps[10:]])
    (finding,) = audit(fork, *one_side("m.py", "limit = 1\n", "limit = 500\n", result)).report["blocking"]
    shown = [line.strip() for line in finding["proof"].splitlines()[1:]]
    assert shown == [
        "...",
        "step_7()",
        "step_8()",
        "step_9()",
        "resize(rows, to=limit)",
        "step_10()",
        "step_11()",
        "...",
    ]


@pytest.mark.parametrize(
    ("path", "group", "old", "new", "blocking"),
    [
        ("m.go", "const (\n%s)\n", "\tsize = 1\n", "\twasm = 2\n", []),
        ("m.go", "var (\n%s)\n", "\tsize = 1\n", "\twasm = 2\n", []),
        ("m.py", "from a import (\n%s)\n", "    size,\n", "    wasm,\n", []),
        ("m.js", "import {\n%s} from 'a';\n", "  size,\n", "  wasm,\n", []),
        ("m.js", "if (debug) {\n%s}\n", "  size();\n", "  wasm();\n", ["resurrected"]),
    ],
)
def test_a_deleted_group_stays_around_our_addition(fork, path, group, old, new, blocking):
    head = "package m\n" if path == "m.go" else "top = 1\n"
    texts = (head + each for each in (group % old, group % (new + old), "", group % new))
    assert [rule for rule, _ in audit(fork, path, *texts).blocking] == blocking


def test_a_deleted_group_is_back_if_it_holds_nothing_of_ours(fork):
    texts = ("const (\n\ta = 1\n)\n", "const (\n\tb = 2\n\ta = 1\n)\n", "", "const (\n)\n")
    outcome = audit(fork, "m.go", *(f"package m\n{each}" for each in texts))
    assert {each["side"] for each in outcome.report["blocking"]} == {"ours", "theirs"}


@pytest.mark.parametrize("stand_in", ["    store(row)\n", ""])
def test_a_loss_in_a_new_file_is_reported_at_its_line(fork, stand_in):
    fork.diverge({"a": "x\n"}, {"a": "y\n"}, {"m.py": SAVE})
    outcome = fork.merge_by_hand({"m.py": edited(SAVE, "    write(row)\n", stand_in)}).audit()
    assert [each["line"] for each in outcome.report["blocking"]] == [3]
