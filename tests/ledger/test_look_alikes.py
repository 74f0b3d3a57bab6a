"""An edit that the other side made somewhere else, or text that only resembles ours, accounts for nothing."""

import pytest

TWO = (
    "def read(user):\n    db = connect()\n    log(1)\n\n\ndef delete(user):\n    db = connect()\n    log(1)\n"
)
ONE = "def run(user):\n    db = connect()\n    log(1)\n    flush(db)\n    db = connect()\n    log(1)\n"
INI = (
    "[staging]\nimage = app\nreplicas = 1\nport = 80\n\n[production]\nimage = app\nreplicas = 1\nport = 80\n"
)
GUARDED = "connect()\n    require_admin(user)"


def last(text, old, new):
    return new.join(text.rsplit(old, 1))


@pytest.mark.parametrize(
    ("name", "base", "old", "edit", "beside", "other"),
    [
        ("m.py", TWO, "connect()", GUARDED, "log(1)", "log(2)"),
        ("m.py", ONE, "connect()", GUARDED, "log(1)", "log(2)"),
        ("m.unknown", TWO, "connect()", GUARDED, "log(1)", "log(2)"),
        ("c.ini", INI, "replicas = 1", "replicas = 5", "replicas = 1", "replicas = 2"),
        ("c.ini", INI, "replicas = 1\n", "", "replicas = 1", "replicas = 2"),
    ],
)
def test_the_same_edit_at_another_place_supersedes_nothing(fork, name, base, old, edit, beside, other):
    theirs = last(base, beside, other).replace(old, edit, 1)
    fork.diverge({name: base}, {name: last(base, old, edit)}, {name: theirs})
    assert fork.plan().blocking == [("conflict", name)]
    assert fork.merge_by_hand({name: theirs}).audit().status == 1


def test_a_backport_is_found_in_a_function_that_upstream_has_moved(fork):
    first, second = TWO.split("\n\n")
    moved = f"{second}\n\n{first}"
    fork.start({"m.py": TWO}).commit({"m.py": moved})
    fork.commit({"m.py": moved.replace("log(1)", "log(user)", 1)})
    fork.commit({"m.py": (theirs := moved.replace("log(1)", "log(user, 2)", 1))})
    fork.commit({"m.py": last(TWO, "log(1)", "log(user)")}, on="main")
    assert fork.merge_by_hand({"m.py": theirs}).audit().outcomes("ours") == {"superseded"}


LOOP = "def total(rows):\n    count = 0\n    for row in rows:\n        count += row\n        save(count)\n"
PAD = "".join(f"VALUE_{n} = {n}\n" for n in range(30))


@pytest.mark.parametrize(
    "edited",
    [
        LOOP.replace("        save", "    save"),
        LOOP.replace("count += row\n        save(count)", "save(count)\n        count += row"),
    ],
)
@pytest.mark.parametrize("theirs", [{"m.py": None}, {"m.py": None, "big.py": PAD + LOOP}])
def test_a_dedent_or_a_new_order_does_not_go_with_a_deleted_file(fork, edited, theirs):
    fork.diverge({"m.py": LOOP, "o": ""}, {"m.py": edited}, theirs)
    plan = fork.plan()
    assert plan.status == 1 or edited in fork.blob(plan.report["tree"], "big.py")
    assert fork.merge_by_hand(theirs).audit().status == 1


def locale(word="English", extra=""):
    lines = "".join(f'  "error.{n}": "{word} sentence number {n}",\n' for n in range(6) if word)
    lines = lines.replace('  "error.3', f'{extra}  "error.3')
    return f'{{\n  "about": "x",\n{lines}  "zzz": "x"\n}}\n'


@pytest.mark.parametrize(("word", "others"), [("Dansk", {}), ("", {"en.json": locale()})])
def test_a_new_file_with_the_old_text_is_no_move(fork, word, others):
    ours, theirs = (
        locale(extra='  "local": "Keep it here",\n'),
        {"da.json": locale(word), "kn.json": locale()},
    )
    fork.diverge({"da.json": locale(), **others}, {"da.json": ours}, theirs)
    assert fork.blob(fork.plan().report["suggested_tree"], "kn.json") == locale()
    assert ("lost", "da.json") in fork.merge_by_hand(theirs | {"kn.json": ours}).audit().blocking


@pytest.mark.parametrize("guard", ["if (!u.debug) return end();", "assert(u.debug);"])
def test_a_contained_line_is_not_put_behind_a_new_statement_unasked(fork, guard):
    base = "function f(u) {\n  start();\n  end();\n}\n"
    ours = base.replace("  end", "  audit(u);\n  end")
    fork.diverge({"m.js": base}, {"m.js": ours}, {"m.js": ours.replace("audit", f"{guard}\n  audit")})
    assert fork.plan().blocking == [("conflict", "m.js")]


@pytest.mark.parametrize("text", ["True", "user.is_guest"])
def test_an_edit_that_both_parents_of_a_criss_cross_have_must_stay(fork, text):
    code = "def allowed(user):\n    log(user)\n    return {}\n".format
    fork.diverge({"f.py": code("True")}, {"f.py": code("user.is_admin")}, {"o": "1\n"})
    ours = fork.git("rev-parse", "main")
    fork.git("merge", "upstream", "-m", "Ours")
    fork.git("checkout", "-q", "upstream")
    fork.git("merge", ours, "-m", "Theirs")
    fork.git("checkout", "-q", "main")
    assert fork.merge_by_hand({"f.py": code(text)}).audit().blocking == [("elided", "f.py")]
