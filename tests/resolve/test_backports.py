"""An edit gives way only to the same edit, at the same place, that the other side took and went on from."""

import pytest

POD = "containers:\n  - name: app\n    image: app\n"
BIN = '[[bin]]\nname = "a"\n'
STEP = "  - name: {}\n    shell: bash\n{}    run: make {}\n".format
ROUTE = '  {{\n    "name": "{0}",\n    "method": "GET",\n{1}    "path": "/{0}"\n  }}'.format
AUTH, IF, GUARD = '    "auth": true,\n', "    if: main\n", "    require_admin(user)\n"
DELETE = "def delete(user, key):\n    log(user)\n{}    db.remove(key)\n".format
ERASE = "\n\ndef erase(user, key):\n    log(user, key)\n    db.erase(key)\n"


def function(*lines):
    return "def f(x):\n" + "".join(f"    {line}\n" for line in ("start(x)", *lines, "return a"))


@pytest.mark.parametrize(
    ("name", "base", "ours", "theirs"),
    [
        ("a.yml", POD, POD + "    root: no\n", POD + "  - name: proxy\n    image: proxy\n    root: no\n"),
        ("a.toml", BIN, BIN + "test = false\n", BIN + '\n[[bin]]\nname = "b"\ntest = false\n'),
        ("a.yml", STEP("a", "", "a"), STEP("a", IF, "a"), STEP("docs", IF, "docs") + STEP("b", "", "b")),
        (
            "a.json",
            f"[\n{ROUTE('admin', '')}\n]\n",
            f"[\n{ROUTE('admin', AUTH)}\n]\n",
            f"[\n{ROUTE('stats', AUTH)},\n{ROUTE('root', '')}\n]\n",
        ),
        ("a.py", function("a = 1", "track(x)"), function("a = 2"), function("a = 2", "track(x, 1)")),
        ("a.py", function("track(x)", "a = 1"), function("a = 2"), function("a = 2", "track(x, a)")),
        (
            "a.py",
            DELETE(""),
            DELETE(GUARD),
            DELETE(GUARD).replace("delete", "read").replace("remove", "get") + ERASE,
        ),
    ],
)
def test_a_change_that_only_resembles_ours_settles_nothing(fork, name, base, ours, theirs):
    assert fork.diverge({name: base}, {name: ours}, {name: theirs}).plan().blocking == [("conflict", name)]


@pytest.mark.parametrize("how", ["reverted", "discarded"])
@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        (function("v = 0", "a = 1"), function("v = 1", "a = 1"), function("v = 0", "a = 2")),
        (function("a = 1"), function("check(x)", "a = 1"), function("a = 2")),
        (function("track(x)", "a = 1"), function("a = 1"), function("track(x)", "a = 2")),
        (function("a = 1"), function("check(x)", "a = 1"), function("log(x)", "a = 1")),
        (function("track(x)", "a = 1"), function("a = 1"), function("track(x, 1)", "a = 1")),
        (b"\0base", b"\0ours", b"\0theirs"),
    ],
)
def test_an_edit_that_upstream_backed_out_or_never_took_is_not_superseded(fork, how, base, ours, theirs):
    fork.start({"a.py": base}).commit({"a.py": ours}, "Proposal")
    if how == "reverted":
        fork.git("revert", "--no-edit", "HEAD")
    else:
        fork.git("reset", "--hard", "main")
        fork.git("merge", "--no-ff", "-s", "ours", "--no-edit", "ORIG_HEAD")
    fork.commit({"a.py": theirs})
    fork.commit({"a.py": ours}, on="main")
    assert "superseded" not in fork.plan().outcomes("ours")
    assert fork.merge_by_hand({"a.py": theirs}).audit().outcomes("ours") == {"lost"}


@pytest.mark.parametrize(
    "versions",
    [
        [function("a = 2", "b = 2"), function("a = 3", "b = 2")],  # with its neighbour
        [
            function("new()", "a = 1", "b = 1"),
            function("new()", "a = 2", "b = 1"),
            function("new()", "a = 3", "b = 1"),
        ],
        [function("a = 2", "b = 2"), function("a = 3", "b = 2").replace("def f", "def g")],
    ],
)
def test_a_backport_is_found_among_other_changes(fork, versions):
    fork.start({"a.py": function("a = 1", "b = 1")})
    for version in versions:
        fork.commit({"a.py": version})
    fork.commit({"a.py": function("a = 2", "b = 1")}, on="main")
    plan = fork.plan()
    assert (plan.status, fork.blob(plan.report["tree"], "a.py")) == (0, versions[-1])
