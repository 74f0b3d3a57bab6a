"""The interface check as `merge` and `audit` run it."""

import pytest

PAD = "".join(f"\n\ndef pad_{n}():\n    return {n}\n" for n in range(4))
LIB = "def connect(host, port, retries=1):\n    pass\n" + PAD
CALLER = "from lib import connect\n\n\ndef login():\n    return connect('a', 1)\n"


def found(outcome, section="blocking"):
    return [finding for finding in outcome.report[section] if finding["rule"] == "interface"]


def test_a_finding_shows_the_use_the_declaration_and_both_commits(fork):
    fork.diverge({"lib.py": LIB}, {"sso.py": CALLER}, {"lib.py": LIB.replace("port,", "port, user,")})
    (finding,) = found(fork.plan())
    assert finding["title"] == (
        "After their change to `connect`, our call has too few arguments: 2, for at least 3."
    )
    assert (finding["file"], finding["line"], finding["entity"]) == ("sso.py", 5, "login")
    assert finding["evidence"] == "    return connect('a', 1)\n"
    assert "- def connect(host, port, retries=1):\n+ def connect(host, port, user," in finding["proof"]
    assert [commit["subject"] for commit in finding["commits"]] == ["Fork work", "Upstream work"]


def test_one_finding_has_every_line_that_says_a_lost_name_and_keeps_its_id_as_they_drift(fork):
    fork.diverge({"lib.py": LIB}, {"sso.py": CALLER}, {"lib.py": LIB.replace("connect", "dial")})
    (finding,) = found(fork.plan())
    assert finding["evidence"] == "from lib import connect\n    return connect('a', 1)\n"
    fork.commit({"sso.py": "import os\n" + CALLER})
    assert [(it["id"], it["line"]) for it in found(fork.plan())] == [(finding["id"], 2)]


@pytest.mark.parametrize(
    ("path", "declaration", "middle", "use"),
    [
        ("m.py", "import os\n", PAD, "HOME = os.getcwd()\n"),
        ("m.ts", "import { cwd } from 'os';\n", "f();\n" * 5, "cwd();\n"),
        ("m.rs", "use std::fs;\n", "fn f() {}\n" * 5, "fn g() { fs::read(); }\n"),
        ("M.java", "import java.util.List;\n", "class A {}\n" * 5, "class M { List<A> all; }\n"),
        ("m.php", "use Carbon\\Carbon;\n", "f();\n" * 5, "Carbon::now();\n"),
        ("m.go", 'import "os"\n', "func init() {}\n" * 5, "var args = os.Args\n"),
    ],
)
def test_an_import_that_one_side_removed_and_the_other_began_to_use(fork, path, declaration, middle, use):
    head = {"m.php": "<?php\n", "m.go": "package m\n"}.get(path, "")
    base = head + declaration + middle
    fork.diverge({path: base}, {path: base + use}, {path: head + middle})
    assert [finding["evidence"] for finding in found(fork.plan())] == [use]


def test_a_local_variable_that_one_side_renamed(fork):
    base = "def f():\n    size = 1\n" + "    step()\n" * 4
    fork.diverge({"m.py": base}, {"m.py": base + "    log(size)\n"}, {"m.py": base.replace("size", "n")})
    assert [finding["line"] for finding in found(fork.merge_by_hand().json("audit"))] == [7]


def test_a_builtin_takes_the_place_of_a_removed_name(fork):
    base = "from compat import open\n" + PAD
    fork.diverge({"m.py": base}, {"m.py": base + "open('a')\n"}, {"m.py": PAD})
    assert fork.plan().status == 0


def test_a_vendored_library_that_was_deleted_may_now_be_installed(fork):
    base = {"vendor/rack.rb": "module Rack\n  class Map\n  end\nend\n", "a.rb": "module Rack\nend\n"}
    outcome = fork.diverge(base, {"b.rb": "Rack::Map.new\n"}, {"vendor/rack.rb": None}).plan()
    assert (outcome.status, len(found(outcome, "advisory"))) == (0, 1)


def test_a_header_that_became_a_template_may_now_be_generated(fork):
    theirs = {"version.h": None, "version.h.in": "#define VERSION @VERSION@\n"}
    outcome = fork.diverge(
        {"version.h": "#define VERSION 1\n"}, {"a.c": '#include "version.h"\nint a = VERSION;\n'}, theirs
    ).plan()
    assert (outcome.status, len(found(outcome, "advisory"))) == (0, 2)


def test_the_blank_name_of_go_is_never_missing(fork):
    ours = {"b.go": "package p\n\nfunc f() { _ = 1 }\n"}
    assert (
        fork.diverge({"a.go": "package p\n\nvar _ = 1\n"}, ours, {"a.go": "package p\n"}).plan().status == 0
    )


def test_an_argument_added_to_an_old_call(fork):
    caller = "import lib\n\nlib.connect(\n    'a',\n    1,\n)\n"
    ours = {"app.py": caller.replace("1,\n", "1,\n    retries=2,\n")}
    fork.diverge({"lib.py": LIB, "app.py": caller}, ours, {"lib.py": LIB.replace("retries", "tries")})
    assert [finding["line"] for finding in found(fork.plan())] == [3]


def test_a_fault_that_the_changing_side_already_had_is_not_the_merge_s(fork):
    ours = {"sso.py": CALLER + "\n\nconnect('b', 2)\n"}
    fork.diverge({"lib.py": LIB, "sso.py": CALLER}, ours, {"lib.py": LIB.replace("port,", "port, user,")})
    assert fork.plan().status == 0


def test_nothing_is_concluded_from_a_file_in_conflict(fork):
    ours = {"lib.py": LIB.replace("connect", "attach") + "connect = attach\n", "sso.py": CALLER}
    outcome = fork.diverge({"lib.py": LIB}, ours, {"lib.py": LIB.replace("connect", "dial")}).plan()
    assert outcome.blocking == [("conflict", "lib.py")]


def test_nothing_is_concluded_from_an_absent_blob(fork):
    declared = "package p\n\nfunc open() {}\n"
    theirs = {"a.go": "package p\n", "b.go": "package p\n\nfunc open() { println(1, 2, 3, 4, 5, 6, 7) }\n"}
    fork.diverge({"a.go": declared}, {"c.go": "package p\n\nfunc f() { open() }\n"}, theirs).merge_by_hand()
    oid = fork.git("rev-parse", "upstream:b.go")
    loose = fork.root / ".git/objects" / oid[:2] / oid[2:]
    loose.chmod(0o600)
    loose.unlink()
    assert found(fork.audit()) == []


def test_audit_accepts_a_call_that_was_mended_by_hand(fork):
    fork.diverge({"lib.py": LIB}, {"sso.py": CALLER}, {"lib.py": LIB.replace("host, port", "port, host")})
    assert found(fork.merge_by_hand({"sso.py": CALLER.replace("'a', 1", "1, 'a'")}).audit()) == []


def test_audit_finds_a_call_that_was_edited_by_hand_and_not_mended(fork):
    fork.diverge({"lib.py": LIB}, {"sso.py": CALLER}, {"lib.py": LIB.replace("port,", "port, user,")})
    outcome = fork.merge_by_hand({"sso.py": CALLER.replace("'a'", "'b'")}).audit()
    assert [finding["file"] for finding in found(outcome)] == ["sso.py"]


def test_audit_finds_the_old_users_of_what_was_deleted_by_hand(fork):
    fork.diverge({"lib.py": LIB, "sso.py": CALLER}, {"a.txt": "a\n"}, {"b.txt": "b\n"})
    assert [finding["file"] for finding in found(fork.merge_by_hand({"lib.py": PAD}).audit())] == ["sso.py"]


@pytest.mark.parametrize("others", [{}, {"net.py": LIB}], ids=["deleted", "renamed"])
def test_audit_finds_the_old_users_of_a_module_that_was_removed_by_hand(fork, others):
    fork.diverge({"lib.py": LIB, "sso.py": CALLER}, {"a.txt": "a\n"}, {"b.txt": "b\n"})
    outcome = fork.merge_by_hand({"lib.py": None, **others}).audit()
    assert [finding["file"] for finding in found(outcome)] == ["sso.py"]


@pytest.mark.parametrize(
    "value",
    [repr("word " * 300), repr(list(range(400))), repr([True, None] * 200)],
    ids=["string", "numbers", "flags"],
)
def test_a_call_with_a_long_argument_is_checked(fork, value):
    theirs = {"lib.py": LIB.replace("port,", "port, user,")}
    fork.diverge({"lib.py": LIB}, {"sso.py": CALLER.replace("'a'", value)}, theirs)
    assert [finding["file"] for finding in found(fork.plan())] == ["sso.py"]


def test_names_that_lead_in_a_circle_and_text_that_is_no_code_end_in_a_verdict(fork):
    base = {
        "a.py": "from b import *\nclass A(B):\n    def go_on(self): ...\n",
        "b.py": "from a import *\nclass B(A): ...\n",
    }
    ours = {"c.py": "from b import *\nB().go_on()\n", "d.py": b"import a\n\xff\xfe def (: a.A.go_on(\n"}
    outcome = fork.diverge(base, ours, {"a.py": base["a.py"].replace("go_on", "stop")}).plan()
    assert "c.py" in [finding["file"] for finding in found(outcome)]


def test_repairs_are_confirmed_apart_from_other_losses(fork):
    use = "package m\n\nfunc Use() int {\n\treturn Fork(1)\n}\n"
    base = 'package m\n\nimport (\n\t"fmt"\n\t"os"\n)\n\nfunc Fork(t int) int {\n\tfmt.Print(os.Args)\n\treturn t\n}\n'
    theirs = base.replace('\t"os"\n', "").replace("os.Args", "v").replace("t int", "t, v int")
    ours = {"a.go": base + "\nfunc Stop() {\n\tos.Exit(1)\n}\n", "b.go": use, "notes": "ours\n"}
    fork.diverge({"a.go": base}, ours, {"a.go": theirs})
    assert fork.json("merge", "upstream").blocking == [("interface", "a.go"), ("interface", "b.go")]

    imported = fork.read("a.go").replace('"fmt"', '"fmt"\n\t"os"')
    fork.write({"a.go": imported, "b.go": use.replace("(1)", "(1, 0)"), "notes": "gone\n"})
    fork.git("add", "notes")
    assert "If this is how you mended" in fork.recuse("resume").out
    assert fork.json("resume").blocking == [("lost", "b.go"), ("lost", "notes")]
    outcome = fork.json("decide", "accept", "--rule", "repair", "--why", "Mended", "--scripted")
    assert outcome.blocking == [("lost", "notes")]
