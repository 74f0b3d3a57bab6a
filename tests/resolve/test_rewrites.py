"""One side's rewrites are carried into the other's new code."""

import pytest

from recuse.core.config import parse
from recuse.core.errors import BadInput
from recuse.core.rewrite import Rewrite, spliced
from recuse.merging.local_renames import carried, local_renames
from recuse.syntax.document import Document
from recuse.syntax.languages import language_of


@pytest.mark.parametrize(
    ("old", "new", "text", "expected"),
    [
        ("server.", "state->", "server.a = x.server.b + myserver.c;", "state->a = x.server.b + myserver.c;"),
        (".Number()", ".Number", "h.Number( ) + Number()", "h.Number + Number()"),
        ("get($1)", "get($1, 0)", "get(get(f(a, ')'))) + get(a, 1)", "get(get(f(a, ')'), 0), 0) + get(a, 1)"),
        ("get($1)", "get(ctx, $1)", "get(a); get(\n\tb,\n)", "get(ctx, a); get(ctx,\n\tb,\n)"),
        ("get($1)", "get($1, 0)", "get(\n\tb,\n)", "get(\n\tb, 0,\n)"),
        ("get()", "get(ctx)", "get(); get(a)", "get(ctx); get(a)"),
        ("get($1, $2)", "get($2)", "get(ctx, a + 1); get(b)", "get(a + 1); get(b)"),
        ("get(ctx, $1)", "get($1)", "get(ctx, a); get(b, c)", "get(a); get(b, c)"),
        ("size", "(int) size", "size + (int)size", "(int) size + (int)size"),
    ],
)
def test_a_rewrite_matches_tokens_and_whole_arguments(old, new, text, expected):
    found = Rewrite(old.encode(), new.encode()).find(text.encode())
    assert spliced(text.encode(), [it for _, splices in found for it in splices]).decode() == expected


GO = "package a\n\nfunc (R *API) Get(n int) int {\n%s\treturn R.fee(n)\n}\n\nfunc (s *B) N() int {\n\treturn s.n\n}\n"
PY = "def get(R, n):\n%s    return R.fee(n)\n"
JS = "function get(R, n) {\n%s  return R.fee(n);\n}\n"
SCOPES = {
    "a field, a string and a key": ("a.go", GO, '\tlog(R.s, "s", T{s: R}) // s\n', True),
    "an inner variable": ("a.go", GO, "\tif s := R.name(); s != nil {\n\t\tuse(s)\n\t}\n\tuse(R)\n", True),
    "a closure's parameter": ("a.go", GO, "\teach(R, func(s int) { use(s) })\n", True),
    "a map's key": ("a.go", GO, "\tuse(map[*API]int{R: 1})\n", True),
    "the new name is taken": ("a.go", GO, "\tfor _, api := range all {\n\t\tR.add(api)\n\t}\n", False),
    "the new name is a package": ("a.go", GO, "\tapi.Register(R)\n", False),
    "a keyword argument": ("a.py", PY, "    log(s=R, t=n.s, u=f'{R}', v=lambda s: s)\n", True),
    "a default that is the outer variable": ("a.py", PY, "    later(lambda s=R: s)\n", False),
    "a template": ("a.py", PY, "    log('{s}'.format(**locals()))\n", False),
    "a property": ("a.js", JS, "  log({s: R}, n.s, `${R}`);\n", True),
    "a shorthand property": ("a.js", JS, "  log({ R });\n", False),
    "Java": (
        "A.java",
        "class A {\n  int s;\n  int f(int R) {\n%s    return R;\n  }\n}\n",
        "    this.s = R;\n",
        True,
    ),
    "C": ("a.c", "int f(struct t *R) {\n%s  return R->n;\n}\n", "  R->s = sizeof(*R);\n", True),
    "PHP": ("a.php", "<?php\nfunction f($R) {\n%s  return $R;\n}\n", '  s($R->s, "$R");\n', True),
    "Ruby": ("a.rb", "def f(R)\n%s  R.fee\nend\n", "  log(R.s, s: R)\n", True),
    "Rust": ("a.rs", "fn f(R: T) -> u8 {\n%s    R.fee()\n}\n", "    log(R.s, T { s: R });\n", True),
    "a macro": ("a.rs", "fn f(R: T) -> u8 {\n%s    R.fee()\n}\n", "    log!(R.s, T { s: R });\n", True),
    "a later use is of a new variable": (
        "a.rs",
        "fn f(R: T) -> u8 {\n%s    R.fee()\n}\n",
        "    let s = g(R);\n",
        False,
    ),
    "a name in a format": ("a.rs", "fn f(R: T) -> u8 {\n%s    R.fee()\n}\n", '    println!("{R}");\n', False),
    "C#": ("A.cs", "class A {\n  int F(T R) {\n%s    return R.N;\n  }\n}\n", "    Log(R.s, s: R);\n", True),
}


def named(text, name):
    return text.replace("Register", "@").replace("R", name).replace("@", "Register")


@pytest.mark.parametrize(("path", "frame", "line", "is_proved"), SCOPES.values(), ids=SCOPES)
def test_a_local_rename_reaches_that_variable_alone(path, frame, line, is_proved):
    texts = named(frame % "", "s"), named(frame % "", "api"), named(frame % line, "s")
    base, renamed, other = (Document(it.encode(), language_of(path)) for it in texts)
    (rename,) = local_renames(base, renamed, [b"s"])
    splices = carried(rename, other)
    made = None if splices is None else spliced(other.text, splices).decode()
    assert made == (named(frame % line, "api") if is_proved else None)


@pytest.mark.parametrize(
    "changed",
    ["    count = len(rows)\n    return count\n", "    raw = sum(rows)\n    n = int(raw)\n    return n\n"],
)
def test_another_value_under_another_name_is_no_rename(changed):
    texts = "def f(rows):\n    n = sum(rows)\n    return n\n", f"def f(rows):\n{changed}"
    assert not list(local_renames(*(Document(it.encode(), language_of("a.py")) for it in texts), [b"n"]))


STEPS = "".join(f"\tstep{n}()\n" for n in range(4))


@pytest.mark.parametrize(
    "body", ["\tR.check(n)\n", f"{STEPS}\tR.check(n)\n{STEPS}"], ids=["conflict", "merged"]
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_renamed_receiver_is_settled_and_the_audit_agrees(fork, body, order):
    old = GO % body.replace("\tR.check(n)\n", "")
    sides = [{"a.go": named(GO % body, "s")}, {"a.go": named(old, "api")}][::order]
    outcome = fork.diverge({"a.go": named(old, "s")}, *sides).json("merge", "upstream", "--commit")
    assert (outcome.status, fork.read("a.go")) == (0, named(GO % body, "api"))
    assert [it["who"] for it in outcome.report["decisions"]] == ["rule rename"]
    assert fork.json("audit").status == 0


def test_a_rename_does_not_excuse_a_deletion(fork):
    base = GO % "\tR.check(n)\n"
    fork.diverge({"a.go": named(base, "s")}, {"a.go": named(GO % "", "s")}, {"a.go": named(base, "api")})
    outcome = fork.plan()
    assert (outcome.status, fork.blob(outcome.report["suggested_tree"], "a.go")) == (1, named(GO % "", "api"))


def c_file(*lines):
    return "".join(f"void f{n}(void) {{\n    {line}\n    done();\n}}\n\n" for n, line in enumerate(lines))


CONVENTIONS = {
    "a variable": ("server.%s = 1;", "state->%s = 1;"),
    "a method that became a field": ("use(%s.size());", "use(%s.size);"),
    "an argument": ("get(%s);", "get(%s, FAST);"),
}


@pytest.mark.parametrize(("old", "new"), CONVENTIONS.values(), ids=CONVENTIONS)
def test_a_convention_is_one_question_for_all_its_conflicts(fork, old, new):
    def files(form, *added):
        lines = [form % "a", form % "b", form % "c"]
        lines[: len(added)] = (f"if (ready) {form % it}\n    {form % 'z'}" for it in added)
        return {"one.c": c_file(*lines), "two.c": c_file(*lines[::-1])}

    report = fork.diverge(files(old), files(new), files(old, "x", "y")).plan().report
    assert [it["suggestion"]["rule"] for it in report["blocking"]] == ["rewrite"] * 4
    (cause,) = {it["cause"] for it in report["blocking"]}
    fork.json("merge", "upstream")
    assert fork.json("decide", cause, "suggestion", "--scripted").status == 0
    assert {path: fork.read(path) for path in files(new)} == files(new, "x", "y")


OLD = c_file("server.a = 1;", "server.b = 2;", "server.c = 3;")
ADDED = 'void g(void) {\n    log(server.d, "server.d"); // server.d\n}\n'
REWRITTEN = ADDED.replace("server.", "state->", 1)


def test_an_old_form_that_works_is_advice_and_can_be_taken(fork):
    fork.diverge({"a.c": OLD}, {"a.c": OLD.replace("server.", "state->")}, {"a.c": OLD + ADDED})
    outcome = fork.json("merge", "upstream")
    (advice,) = outcome.report["advisory"]
    assert (outcome.status, advice["rule"], fork.read("a.c").endswith(ADDED)) == (0, "convention", True)
    assert "recuse init --rewrite server. 'state->'" in advice["suggestion"]["reason"]
    assert fork.json("decide", advice["id"], "suggestion", "--scripted").status == 0
    assert fork.read("a.c").endswith(REWRITTEN)


@pytest.mark.parametrize(
    ("rest", "advice"),
    [("tick(); " * 130, []), (f'puts("{"word " * 220}");', ["convention"])],
    ids=["code", "string"],
)
def test_a_long_line_gets_advice_unless_it_is_minified(fork, rest, advice):
    added = ADDED.replace("// server.d", rest)
    fork.diverge({"a.c": OLD}, {"a.c": OLD.replace("server.", "state->")}, {"a.c": OLD + added})
    outcome = fork.json("merge", "upstream")
    assert (outcome.status, [it["rule"] for it in outcome.report["advisory"]]) == (0, advice)


def test_an_old_form_that_is_broken_blocks_with_its_fix(fork):
    base = {"a.c": OLD, "s.h": "extern struct t server;\n"}
    ours = {"a.c": OLD.replace("server.", "state->"), "s.h": "extern struct t *state;\n"}
    report = fork.diverge(base, ours, {"b.c": ADDED}).plan().report
    assert [it["rule"] for it in report["blocking"]] == ["interface"]
    assert fork.blob(report["suggested_tree"], "b.c") == REWRITTEN


STANDING = '[[rewrite]]\nold = "server."\nnew = "state->"\n'


def test_a_standing_rewrite_is_made_unasked_and_passes_the_audit(fork):
    base = c_file("server.a = 1;")
    ours = {"a.c": base.replace("server.", "state->"), "recuse.toml": STANDING}
    theirs = {"a.c": base.replace("1", "server.b"), "b.c": ADDED, "b.md": "server.d\n"}
    assert fork.diverge({"a.c": base}, ours, theirs).json("merge", "upstream", "--commit").status == 0
    assert [fork.read(it) for it in theirs] == [c_file("state->a = state->b;"), REWRITTEN, "server.d\n"]
    assert fork.json("audit").status == 0


GET = {
    "lib.py": "FAST = 1\n\n\ndef get(k, mode=0): ...\n",
    "a.py": "from lib import FAST, get\n\nget(1, FAST)\n",
    "recuse.toml": '[[rewrite]]\nold = "get($1)"\nnew = "get($1, FAST)"\n',
}


def test_a_standing_rewrite_leaves_namesakes_and_asks_for_an_import(fork):
    head = "from lib import FAST, get\n"
    others = "class K:\n    def get(self): ...\ndef f(get):\n    get(2)\nget(*[3, 4])\n"
    theirs = {"b.py": head + others + "get(5)\n", "c.py": "from lib import get\n\nget(6)\n"}
    report = fork.diverge({"lib.py": GET["lib.py"]}, GET, theirs).plan().report
    assert (report["blocking"], [it["file"] for it in report["advisory"]]) == ([], ["c.py"])
    assert [fork.blob(report["tree"], it) for it in theirs] == [
        head + others + "get(5, FAST)\n",
        theirs["c.py"],
    ]
    assert fork.blob(report["suggested_tree"], "c.py") == head + "\nget(6, FAST)\n"


def test_their_standing_rewrite_counts_for_nothing(fork):
    fork.diverge({"a.c": OLD}, {"k": "k\n"}, {"b.c": ADDED, "recuse.toml": STANDING})
    assert fork.blob(fork.plan().report["tree"], "b.c") == ADDED
    assert fork.merge_by_hand({"b.c": REWRITTEN}).json("audit").status == 1


def test_a_standing_rewrite_excuses_nothing_else(fork):
    fork.diverge({"a.c": OLD}, {"recuse.toml": STANDING}, {"b.c": ADDED})
    assert fork.merge_by_hand({"b.c": REWRITTEN.replace("->d", "->e")}).json("audit").status == 1


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (".", "->", "holds no name"),
        ("f( $1 )", "f($1)", "the same code"),
        ("f($1)", "f($2)", "must be once in `old`"),
        ("f($1, $2)", "f($2, $1)", "in the same order"),
        ("$1.size", "size($1)", "a whole argument"),
        ("a", " ", "`new` is empty"),
        ("a\\nb", "c", "one line"),
        ("server .", "other.", "Two rewrites"),
    ],
)
def test_a_bad_rewrite_is_refused_with_its_cause(old, new, said):
    with pytest.raises(BadInput, match=said.replace("$", r"\$")):
        parse(f'{STANDING}[[rewrite]]\nold = "{old}"\nnew = "{new}"\n'.encode(), "recuse.toml")


def test_init_drafts_a_convention_and_keeps_another(fork):
    base = {path: c_file(*(f"server.{it} = 1;" for it in "abcde")) for path in ("a.c", "b.c")}
    fork.diverge(
        base, {path: text.replace("server.", "state->") for path, text in base.items()}, {"k": "k\n"}
    )
    assert fork.recuse("init", "upstream").status == 0
    assert fork.recuse("init", "--rewrite", "get($1)", "get($1, 0)").status == 0
    assert fork.recuse("init", "--rewrite", "get($1)", "get($2)").status == 2
    rewrites = parse(fork.read("recuse.toml").encode(), "recuse.toml").rewrite
    assert [(it.old, it.new, it.paths) for it in rewrites] == [
        ("server.", "state->", ("*.c",)),
        ("get($1)", "get($1, 0)", ()),
    ]


@pytest.mark.parametrize(
    ("path", "text", "base", "ours", "status"),
    [
        ("a.py", "{0} = {1}\n\n\nA = dict(t={0})\nB = dict(t={2})\n", ("WAIT", 5), ("PAUSE", 5), 0),
        ("a.py", "{0} = {1}\n\n\nA = dict(t={0})\nB = dict(t={2})\n", ("WAIT", 5), ("WAIT_MS", 5000), 1),
        ("a.go", "package a\n\nconst (\n\tA = {0}\n\tB = {2}\n)\n", (30, 0), (60, 0), 0),
    ],
    ids=["a rename", "another definition", "another value"],
)
def test_only_a_mere_rename_is_carried_unasked(fork, path, text, base, ours, status):
    theirs = text.format(*base, base[0] if path == "a.py" else 2)
    fork.diverge({path: text.format(*base, 1)}, {path: text.format(*ours, 1)}, {path: theirs})
    outcome = fork.plan()
    is_renamed = any(each["who"] == "rule rename" for each in outcome.report["decisions"])
    assert (outcome.status, is_renamed) == (status, ours[0] == "PAUSE")
