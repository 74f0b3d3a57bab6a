"""The choices `both` and `port`, edits to code that went elsewhere, and batches of suggestions that drop an edit."""

from textwrap import indent

import pytest

import recuse

HANDLE = """\
def handle(req):
    user = load_user(req)
    order = parse_order(req)
    total = price_of(order)
    charge(user, total)
    send_receipt(user, order)
    return total
"""
CALLER = HANDLE.partition("    total =")[0] + "    return settle(user, order)\n"
HELPER = "def settle(buyer, order):\n" + HANDLE.split("\n", 3)[3].replace("user", "buyer")
EXTRACTED = {"a.py": f"from b import settle\n\n\n{CALLER}", "b.py": HELPER}
REWRITTEN = """\
def handle(req):
    order, user = parse_order(req), load_user(req)
    with Payment(user) as payment:
        return payment.charge(price_of(order), send_receipt)
"""


def guarded(text, name, call="charge"):
    return text.replace(f"    {call}(", f"    verify({name})\n    {call}(")


def decide(fork, *words):
    return fork.json("decide", *words, "--scripted")


def test_an_edit_is_carried_into_a_helper_in_the_helpers_words(fork):
    fork.diverge({"a.py": HANDLE}, {"a.py": guarded(HANDLE, "user")}, EXTRACTED)
    (finding,) = fork.json("merge", "upstream").report["blocking"]
    assert (finding["suggestion"]["rule"], finding["suggestion"]["drops_edit"]) == ("moved", False)
    assert [(home["path"], home["entity"]) for home in finding["homes"]] == [("b.py", "settle")]
    outcome = decide(fork, "suggestion", "--rule", "conflict")
    assert (outcome.status, outcome.outcomes("ours")) == (0, {"moved"})
    assert fork.read("b.py") == guarded(HELPER, "buyer")
    fork.write({"b.py": HELPER})
    assert fork.json("resume").blocking == [("lost", "a.py")]


@pytest.mark.parametrize(
    "helper",
    [guarded(HELPER, "order"), guarded(HELPER, "user"), guarded(HELPER, "buyer", "send_receipt"), HELPER],
)
def test_the_ledger_takes_no_other_line_or_place_in_the_helper(fork, helper):
    fork.diverge({"a.py": HANDLE}, {"a.py": guarded(HANDLE, "user")}, EXTRACTED)
    assert ("lost", "a.py") in fork.merge_by_hand(EXTRACTED | {"b.py": helper}).audit().blocking


@pytest.mark.parametrize("is_carried", [True, False])
def test_a_deletion_goes_with_a_method_that_became_a_function(fork, is_carried):
    def method(text):
        return "class Shop:\n" + indent(text, "    ")

    def unpaid(text):
        return "".join(line for line in text.splitlines(True) if "charge(" not in line)

    theirs = {"a.py": f"from b import settle\n\n\n{method(CALLER)}", "b.py": HELPER}
    fork.diverge({"a.py": method(HANDLE)}, {"a.py": method(unpaid(HANDLE))}, theirs)
    outcome = fork.merge_by_hand(theirs | {"b.py": unpaid(HELPER) if is_carried else HELPER}).audit()
    assert outcome.blocking == ([] if is_carried else [("resurrected", "a.py")])


def test_similar_code_that_nothing_ties_to_the_old_is_no_move(fork):
    twin = HELPER.replace("settle", "refund").replace("buyer", "seller")
    theirs = {"a.py": CALLER.replace("settle(user, order)", "order"), "b.py": twin}
    fork.diverge({"a.py": HANDLE}, {"a.py": guarded(HANDLE, "user")}, theirs)
    assert fork.blob(fork.plan().report["suggested_tree"], "b.py") == twin
    assert ("lost", "a.py") in fork.merge_by_hand(theirs | {"b.py": guarded(twin, "seller")}).audit().blocking


def test_port_stays_open_until_the_edit_has_landed(fork):
    fork.diverge({"a.py": HANDLE}, {"a.py": guarded(HANDLE, "user")}, EXTRACTED)
    fork.recuse("merge", "upstream")
    (finding,) = decide(fork, "port", "--glob", "a.py").report["blocking"]
    assert fork.read("a.py") == EXTRACTED["a.py"]
    assert (finding["rule"], finding["evidence"]) == ("lost", "+     verify(user)\n")
    assert "It belongs in `settle`, at line 3 of their b.py" in finding["proof"]
    fork.write({"b.py": guarded(HELPER, "buyer")})
    assert fork.recuse("resume", "--commit").status == 0
    assert "Recuse-Decided: port in a.py (by " in fork.git("log", "-1", "--format=%B")
    assert fork.audit().status == 0


@pytest.mark.parametrize("left", [None, "def other():\n    pass\n"])
def test_a_rewritten_function_is_never_suggested_away_and_its_port_is_one_question(fork, left):
    base = f"{left or ''}\n\n{HANDLE}"
    fork.diverge({"a.py": base}, {"a.py": guarded(base, "user")}, {"a.py": left, "pay.py": REWRITTEN})
    (finding,) = fork.json("merge", "upstream").report["blocking"]
    assert finding["suggestion"] is None
    assert "`handle`, at line 1 of their pay.py" in finding["proof"]
    assert decide(fork, finding["id"], "port").status == 1
    fork.write({"pay.py": REWRITTEN.replace("Payment(user)", "Payment(verify(user))")})
    report = fork.json("resume").report
    assert (len(report["blocking"]), report["questions"]) == (2, 1)
    assert decide(fork, report["blocking"][0]["cause"], "accept", "--why", "Ported").status == 0


def test_port_keeps_their_edit_open_where_we_deleted_the_file(fork):
    fork.diverge({"a.py": HANDLE, "o": ""}, {"a.py": None}, {"a.py": guarded(HANDLE, "user")})
    fork.recuse("merge", "upstream")
    (finding,) = decide(fork, "port", "--rule", "conflict").report["blocking"]
    assert (finding["side"], (fork.root / "a.py").exists()) == ("theirs", False)


@pytest.mark.parametrize(("edited", "deleted"), [("ours", "theirs"), ("theirs", "ours")])
def test_a_suggestion_says_whose_edit_it_drops(fork, edited, deleted):
    files = {edited: {"gone.py": "x = 2\n"}, deleted: {"gone.py": None}}
    fork.diverge({"gone.py": "x = 1\n", "k": ""}, files["ours"], files["theirs"])
    (finding,) = fork.json("merge", "upstream").report["blocking"]
    assert finding["suggestion"]["dropped_sides"] == [edited]
    assert f"(deleted, drops an edit of {edited})" in fork.recuse("status").out


def test_a_suggestion_is_not_blamed_for_a_like_line_that_another_drops(fork):
    text = "def a(host):\n    connect({})\n    one()\n\n\ndef b(host):\n    two()\n    connect({})\n"
    arguments = ("host",) * 2, ("host.lower()", "host, tls=False"), ("host, tls=True",) * 2
    report = fork.diverge(*({"a.py": text.format(*each)} for each in arguments)).plan().report
    dropped = {it["entity"]: it["suggestion"]["dropped_sides"] for it in report["blocking"]}
    assert dropped == {"a": [], "b": ["theirs"]}


def test_a_batch_leaves_out_what_drops_an_edit_and_says_how_to_take_it(fork):
    ours = {"kept.py": "start()\nours()\n", "gone.py": "x = 2\n"}
    theirs = {"kept.py": "start()\ntheirs()\n", "gone.py": None}
    fork.diverge({"kept.py": "start()\n", "gone.py": "x = 1\n"}, ours, theirs)
    report = fork.json("merge", "upstream").report
    assert {it["file"]: it["suggestion"]["drops_edit"] for it in report["blocking"]} == {
        "gone.py": True,
        "kept.py": False,
    }
    assert fork.blob(report["suggested_tree"], "gone.py") is None
    assert fork.recuse("decide", "--template").out.count("(the suggestion drops an edit)") == 1
    outcome = decide(fork, "suggestion", "--glob", "*.py")
    assert outcome.blocking == [("conflict", "gone.py")]
    assert outcome.report["notes"][-1].endswith("recuse decide suggestion --rule=deleted '--glob=*.py'")
    refused = fork.recuse("decide", "suggestion", "--rule", "conflict", "--scripted")
    assert (refused.status, "gone.py:1" in refused.err) == (2, True)
    assert decide(fork, "suggestion", "--rule=deleted", "--glob=*.py").status == 0


def test_a_suggestion_that_was_said_to_drop_nothing_waives_nothing(fork):
    base = "def f():\n    start()\n"
    fork.diverge({"m.py": base}, {"m.py": base + "    ours()\n"}, {"m.py": base + "    theirs()\n"})
    fork.recuse("merge", "upstream")
    assert decide(fork, "suggestion", "--rule", "conflict").status == 0
    fork.write({"m.py": fork.read("m.py").replace("start()\n", "start()\n    return\n")})
    assert fork.json("resume").blocking == [("lost", "m.py")] * 2


def test_both_in_either_order_is_recorded_and_can_be_taken_back(fork):
    fork.diverge({"m.py": "start()\n"}, {"m.py": "start()\na()\n"}, {"m.py": "start()\nb()\n"})
    id, marked = fork.json("merge", "upstream").report["blocking"][0]["id"], fork.read("m.py")
    assert recuse.decide(id, "both", repo=fork.root).verdict == "APPROVE"
    assert fork.read("m.py") == "start()\na()\nb()\n"
    assert (decide(fork, "--take-back", id).status, fork.read("m.py")) == (1, marked)
    assert fork.recuse("decide", "--scripted", stdin="f\n").status == 0
    assert fork.read("m.py") == "start()\nb()\na()\n"
    fork.recuse("resume", "--commit")
    assert "Recuse-Decided: both-theirs-first in m.py" in fork.git("log", "-1", "--format=%B")


FIELDS = "package m\n\ntype T struct {\n%s}\n"
BOTH = {
    "two versions of a call": ("m.py", "log(1)\n", "log(2)\n", "log(3)\n", "log(2)\nlog(3)\n"),
    "a rename": (
        "m.py",
        "def f(s):\n    a()\n",
        "def f(s):\n    a()\n    log(s + 1)\n",
        "def f(n):\n    a()\n    log(n + 2)\n",
        "def f(n):\n    a()\n    log(n + 1)\n    log(n + 2)\n",
    ),
    "aligned fields": (
        "m.go",
        FIELDS % "\ta int\n",
        FIELDS % "\ta    int\n\tlong bool\n",
        FIELDS % "\ta  int\n\tbc string\n",
        FIELDS % "\ta    int\n\tlong bool\n\tbc   string\n",
    ),
}


@pytest.mark.parametrize("name", BOTH)
def test_both_asks_nothing_more(fork, name):
    path, *texts, wanted = BOTH[name]
    fork.diverge(*({path: it} for it in texts)).recuse("merge", "upstream")
    assert (decide(fork, "both", "--rule", "conflict").blocking, fork.read(path)) == ([], wanted)


@pytest.mark.parametrize("passed", ["    return 0\n", "    return other_N()\n"], ids=["repeated", "distinct"])
def test_a_deletion_follows_its_function_into_a_class_further_down(fork, passed):
    others = "".join(f"def pad_N():\n{passed}\n\n".replace("N", str(n)) for n in range(6))
    shorter = HANDLE.replace("    charge(user, total)\n", "")

    def moved(text):
        return {"a.py": others + "class C:\n" + indent(text.replace("(req):", "(self, req):"), "    ")}

    fork.diverge({"a.py": f"{HANDLE}\n\n{others}"}, {"a.py": f"{shorter}\n\n{others}"}, moved(HANDLE))
    assert fork.json("merge", "upstream").blocking == [("conflict", "a.py")]
    assert decide(fork, "suggestion", "--rule", "conflict").blocking == []
    assert fork.read("a.py") == moved(shorter)["a.py"]


def test_both_is_checked_like_any_answer(fork):
    fork.diverge({"m.py": "limit = 1\n"}, {"m.py": "limit = 2\n"}, {"m.py": "limit = 3\n"})
    fork.recuse("merge", "upstream")
    assert ("doubled", "m.py") in decide(fork, "both", "--rule", "conflict").blocking


def test_a_standing_answer_settles_the_next_merge(fork):
    fork.diverge(*({"README": f"{word}\n"} for word in ("base", "ours", "theirs"))).recuse(
        "merge", "upstream"
    )
    assert fork.recuse("decide", "both", "--glob", "README", "--standing", "--scripted").status == 2
    assert fork.recuse("decide", "ours", "--glob", "README", "--standing", "--scripted").status == 0
    fork.recuse("resume", "--commit")
    fork.commit({"README": "again\n"}, on="upstream")
    fork.git("checkout", "-q", "main")
    assert (fork.recuse("merge", "upstream").status, fork.read("README")) == (0, "ours\n")


def test_a_file_saved_during_the_check_is_kept_and_no_stash_is_advised(fork):
    fork.diverge(*({"a.txt": f"{word}\n"} for word in ("base", "ours", "theirs")))
    fork.recuse("merge", "upstream", "--gate", f"echo saved > '{fork.root}/a.txt'")
    outcome = fork.recuse("decide", "ours", "--glob", "a.txt", "--scripted")
    assert ("recuse resume" in outcome.err, "stash" in outcome.err, fork.read("a.txt")) == (
        True,
        False,
        "saved\n",
    )


def test_each_standing_answer_is_taken_back_alone(fork):
    fork.diverge(*(dict.fromkeys("ab", f"{word}\n") for word in ("base", "ours", "theirs")))
    first, second = (each["id"] for each in fork.json("merge", "upstream").report["blocking"])
    fork.recuse("decide", "ours", "--glob", "*", "--standing", "--scripted")
    fork.recuse("decide", "--take-back", first, "--scripted")
    assert ("/a" in fork.read("recuse.toml"), "/b" in fork.read("recuse.toml")) == (False, True)
    fork.recuse("decide", "--take-back", second, "--scripted")
    assert not (fork.root / "recuse.toml").exists()
