"""The rules that look beyond one text."""

import sys

import pytest

SETTINGS = "".join(f"OPTION_{n} = {n}\n" for n in range(12))
PAD = "".join(f"def step_{n}(value):\n    return value + {n}\n\n\n" for n in range(12))
PARSE = "def parse(text):\n    rows = text.split()\n    rows = sorted(rows)\n    limit = 10\n    return rows[:limit]\n"
RAISED = PARSE.replace("= 10", "= 500")


def option(number, value, text=SETTINGS):
    return text.replace(f"OPTION_{number} = {number}\n", f"OPTION_{number} = {value}\n")


def settled(fork, *options):
    outcome = fork.plan(*options)
    assert outcome.blocking == []
    return outcome.report


def test_a_backport_gives_way_to_what_upstream_made_of_it(fork):
    fork.start({"s.py": SETTINGS, "b.bin": b"\0one", "other": "1\n"})
    fork.commit({"s.py": option(3, 31), "b.bin": b"\0two", "other": "2\n"})
    fork.commit({"s.py": option(3, 32), "b.bin": b"\0three", **{f"new{n}": f"{n}\n" for n in range(4)}})
    fork.commit({"s.py": option(3, 31, option(9, 90)), "b.bin": b"\0two"}, on="main")
    report = settled(fork)
    assert fork.blob(report["tree"], "s.py") == option(3, 32, option(9, 90))
    assert fork.blob(report["tree"], "b.bin") == "\0three"


@pytest.mark.parametrize("side", ["ours", "theirs"])
@pytest.mark.parametrize(
    "moved",
    [
        lambda code: {"big.py": PAD, "text.py": SETTINGS + code},
        lambda code: {"big.py": code + "\n\n" + PAD},
        lambda code: {"big.py": None, "text.py": SETTINGS + PAD + code},
        lambda code: {
            "big.py": PAD,
            "text.py": SETTINGS + "class P:\n" + "".join(f"    {line}\n" for line in code.splitlines()),
        },
    ],
    ids=["to another file", "within the file", "out of a deleted file", "into a class"],
)
def test_an_edit_follows_moved_code(fork, side, moved):
    edit = {"big.py": PAD + RAISED}
    fork.diverge(
        {"big.py": PAD + PARSE, "text.py": SETTINGS},
        *([edit, moved(PARSE)] if side == "ours" else [moved(PARSE), edit]),
    )
    outcome, became_a_method = fork.plan(), "class P" in moved(PARSE).get("text.py", "")
    assert outcome.status == became_a_method
    tree = outcome.report["suggested_tree"]
    assert {path: fork.blob(tree, path) for path in moved(RAISED)} == moved(RAISED)


def test_a_new_function_does_not_follow_its_neighbour_to_another_file(fork):
    new = "def mine():\n    return 1\n\n\n"
    second = PARSE.replace("parse", "scan").replace("rows", "words")
    moved = {"big.py": PAD, "text.py": PARSE + "\n\n" + second}
    fork.diverge(
        {"big.py": PAD + PARSE + "\n\n" + second}, {"big.py": PAD + PARSE + "\n\n" + new + second}, moved
    )
    tree = fork.plan().report["suggested_tree"]
    assert "def mine" in fork.blob(tree, "big.py") and fork.blob(tree, "text.py") == moved["text.py"]


@pytest.mark.parametrize(("text", "is_settled"), [("X = 1\n", True), ("import legacy.a\n", False)])
def test_a_new_file_follows_its_directory_unless_it_names_it(fork, text, is_settled):
    fork.diverge({"legacy/a.py": PAD}, {"legacy/new.py": text}, {"legacy/a.py": None, "core/a.py": PAD})
    outcome = fork.plan()
    assert (outcome.status == 0) == is_settled
    assert fork.blob(outcome.report["suggested_tree"], "core/new.py") == text


def test_a_rename_is_carried_into_new_code(fork):
    lib, caller = (
        "def connect(host):\n    return host\n",
        "from lib import connect\n\n# connect once\nconnect('connect')\n",
    )
    fork.diverge({"lib.py": lib}, {"sso.py": caller}, {"lib.py": lib.replace("connect", "dial")})
    assert fork.json("merge", "upstream").blocking == [("interface", "sso.py")]
    assert fork.json("decide", "suggestion", "--rule", "rename", "--scripted").status == 0
    assert fork.read("sso.py") == "from lib import dial\n\n# connect once\ndial('connect')\n"


GETTER = "package m\n\ntype C struct{}\n\nfunc (c *C) %s {\n%s}\n"
BODY = "\tc.lock()\n\tdefer c.unlock()\n\treturn c.state\n"


@pytest.mark.parametrize(
    ("header", "body", "is_rename"),
    [("Code() *int", "\treturn c.code\n", False), ("Code() Text", BODY, True), ("Code() string", "", True)],
)
def test_a_function_with_another_signature_and_body_is_no_rename(fork, header, body, is_rename):
    caller = "package m\n\nfunc Use(c *C) string {\n\treturn c.State()\n}\n"
    fork.diverge(
        {"a.go": GETTER % ("State() string", BODY)}, {"b.go": caller}, {"a.go": GETTER % (header, body)}
    )
    (finding,) = fork.plan().report["blocking"]
    assert (finding["rule"], bool(finding["suggestion"])) == ("interface", is_rename)


def test_a_rename_in_one_function_is_not_carried_into_another(fork):
    base = (
        "package m\n\nfunc Apply(a int, used *int) int {\n\tx := a\n\treturn x\n}\n\n"
        "func Make(r int, used int) int {\n\treturn r + used\n}\n"
    )
    ours = base.replace(
        "\tx := a", "\treturn With(a, used)\n}\n\nfunc With(a int, used *int) int {\n\tx := a + 1"
    )
    theirs = base.replace("a int, used *int", "a int").replace("used", "total")
    (finding,) = fork.diverge({"a.go": base}, {"a.go": ours}, {"a.go": theirs}).plan().report["blocking"]
    assert (finding["rule"], finding["suggestion"]) == ("conflict", None)


def test_only_the_broken_name_on_a_line_is_renamed(fork):
    lib = "def connect(host):\n    return host\n"
    caller = "import lib\n\n\ndef login(host):\n    return lib.connect(host)\n"
    ping = "def ping(host):\n    return host\n"
    theirs = {"lib.py": lib.replace("connect", "dial"), "net.py": ping.replace("host", "peer")}
    report = fork.diverge({"lib.py": lib, "net.py": ping}, {"sso.py": caller}, theirs).plan().report
    assert fork.blob(report["suggested_tree"], "sso.py") == caller.replace("connect", "dial")


def test_two_first_functions_share_a_keyword_and_no_name(fork):
    base = "package m\n\ntype Log struct{ A int }\n"
    added = (base + f"\nfunc {name}() int {{\n\treturn 1\n}}\n" for name in ("Burn", "Filter"))
    assert fork.diverge({"a.go": base}, *({"a.go": text} for text in added)).plan().status == 0


def test_a_deleted_file_is_only_suggested_to_stay_deleted(fork):
    report = fork.diverge({"a.py": PARSE, "k": "k\n"}, {"a.py": None}, {"a.py": RAISED}).plan().report
    assert [finding["suggestion"]["rule"] for finding in report["blocking"]] == ["deleted"]
    assert (fork.blob(report["tree"], "a.py"), fork.blob(report["suggested_tree"], "a.py")) == (RAISED, None)


def synced_twice(fork):
    """The fork kept its own name at two syncs, and upstream has changed that line again."""
    fork.diverge(
        {"s.py": SETTINGS, "docs/a": "a\n", "docs/b": "b\n"},
        {"s.py": option(3, "'fork'"), "docs/a": None, "docs/b": None},
        {},
    )
    for name in ("one", "two", "three"):
        fork.commit({"s.py": option(3, f"'{name}'")}, on="upstream")
        fork.git("checkout", "-q", "main")
        if name != "three":
            fork.merge_by_hand({"s.py": option(3, "'fork'")})
    return fork


def test_an_earlier_choice_is_suggested_again(fork):
    report = synced_twice(fork).plan().report
    assert [finding["suggestion"]["rule"] for finding in report["blocking"]] == ["memory"]
    assert fork.blob(report["suggested_tree"], "s.py") == option(3, "'fork'")


def test_init_drafts_standing_decisions_and_each_use_is_reported(fork):
    assert synced_twice(fork).recuse("init").status == 0
    assert 'removed = [\n    "/docs/",\n]' in fork.read("recuse.toml")
    assert 'owns = [\n    "/s.py",\n]' in fork.read("recuse.toml")
    assert fork.recuse("init").status == 2
    fork.commit({})
    fork.commit({"docs/a": "changed\n", "docs/new": "new\n", "kept": "k\n"}, on="upstream")
    fork.git("checkout", "-q", "main")
    outcome = fork.json("merge", "upstream", "--commit")
    assert (outcome.status, fork.git("diff", "--name-only", "HEAD~")) == (0, "kept")
    skipped = {each["file"]: each["discarded"] for each in outcome.report["decisions"]}
    assert sorted(skipped) == ["docs/a", "docs/new", "s.py"]
    assert "-OPTION_3 = 'two'\n+OPTION_3 = 'three'\n" in skipped["s.py"]
    assert fork.audit().status == 0


@pytest.mark.parametrize("works", [True, False])
def test_a_generated_file_is_made_again(fork, works):
    script = (
        "open('all.lock', 'w').write(open('a').read().strip() + open('b').read())" if works else "exit('no')"
    )
    config = f"[[generated]]\npaths = ['all.lock']\nrun = '''{sys.executable} make.py'''\n"
    fork.diverge(
        {"recuse.toml": config, "make.py": script, "a": "a\n", "b": "b\n", "all.lock": "ab\n"},
        {"a": "A\n", "all.lock": "Ab\n"},
        {"b": "B\n", "all.lock": "aB\n"},
    )
    assert fork.plan().blocking == fork.json("merge", "upstream").blocking == [("conflict", "all.lock")]
    outcome = fork.json("resume", "--trust-commands")
    if works:
        assert (outcome.status, fork.read("all.lock")) == (0, "AB\n")
        fork.write({"all.lock": "tampered\n"})
        assert fork.json("resume").status == 1
    else:
        assert outcome.blocking == [("conflict", "all.lock")]
        assert "failed" in outcome.report["notes"][-1]


def squashed(fork):
    fork.start({"s.py": SETTINGS, "t.py": SETTINGS})
    fork.commit({"s.py": option(3, 31)})
    fork.commit({"s.py": option(3, 32), "beta.py": "BETA = 1\n", "t.py": option(1, 10)})
    fork.commit({"t.py": option(9, 90)}, on="main")
    fork.git("merge", "--squash", "upstream")
    fork.commit({}, "Sync")
    fork.commit({"s.py": option(3, 33), "beta.py": None}, on="upstream")
    fork.git("checkout", "-q", "main")
    return fork


def test_the_base_after_a_squashed_sync(fork):
    outcome = squashed(fork).json("merge", "upstream", "--commit")
    assert outcome.report["notes"][0].startswith(f"The base is {fork.git('rev-parse', 'upstream~')[:7]}")
    assert (fork.read("s.py"), fork.blob("HEAD", "beta.py")) == (option(3, 33), None)
    assert fork.read("t.py") == option(1, 10, option(9, 90))
    assert fork.audit().status == 0


def test_base_overrides_it(fork):
    report = squashed(fork).plan("--base", "upstream~3").report
    assert "as given with --base" in report["notes"][0]
    assert fork.blob(report["suggested_tree"], "beta.py") == "BETA = 1\n"


def test_a_pick_that_looks_like_a_sync_hides_nothing(fork):
    fork.start({"a": "1\n", "b": "1\n", "c": "1\n"})
    fork.commit({"a": "2\n"})
    pick = fork.commit({"b": "2\n", "c": "2\n"})
    fork.commit({"d": "1\n"})
    fork.git("checkout", "-q", "main")
    fork.git("cherry-pick", "-x", pick)
    assert settled(fork)["tree"] == fork.git("rev-parse", "upstream^{tree}")


def test_a_sync_is_recorded_in_a_form_that_survives_a_squash(fork):
    fork.diverge({"s.py": SETTINGS}, {"s.py": option(3, "'fork'")}, {"s.py": option(3, "'up'")})
    fork.git("checkout", "-qb", "sync")
    fork.recuse("merge", "upstream")
    fork.recuse("decide", "ours", "--rule", "conflict", "--scripted")
    fork.git("commit", "--no-edit")
    fork.git("checkout", "-q", "main")
    fork.git("merge", "--squash", "sync")
    fork.git("commit", "--no-edit", "--allow-empty")
    fork.commit({"s.py": option(9, 90, option(3, "'up'"))}, on="upstream")
    fork.git("checkout", "-q", "main")
    assert fork.blob(settled(fork)["tree"], "s.py") == option(9, 90, option(3, "'fork'"))


def test_a_fork_that_began_as_a_copy(fork):
    files = {"s.py": SETTINGS, "a.py": PAD, "b.py": PARSE}
    fork.commit({"s.py": "old\n"})
    fork.commit(files)
    fork.git("checkout", "-q", "--orphan", "main")
    fork.commit({}, "Import")
    fork.commit({"s.py": option(1, 10)})
    fork.commit({"s.py": option(9, 90)}, on="upstream")
    fork.git("checkout", "-q", "main")
    assert fork.json("merge", "upstream", "--commit").status == fork.audit().status == 0
    assert fork.read("s.py") == option(1, 10, option(9, 90))


def test_replay_scores_past_merges_and_finds_their_losses(fork):
    fork.diverge({"s.py": SETTINGS}, {"s.py": option(3, 30)}, {"s.py": option(4, 40)})
    fork.merge_by_hand({"s.py": option(3, 30, option(4, 40))})
    fork.commit({"s.py": option(4, 41)}, on="upstream")
    fork.git("checkout", "-q", "main")
    fork.merge_by_hand({"s.py": option(3, 30, option(4, 40))})
    before = fork.state()
    outcome = fork.json("replay")
    stats = outcome.report["stats"]["replay"]
    assert [stats[key] for key in ("merges", "files", "settled", "settled_agrees", "blocked")] == [
        2,
        2,
        2,
        1,
        1,
    ]
    assert (outcome.blocking, fork.state()) == ([("lost", "s.py")], before)
    for form in ("text", "markdown"):
        shown = fork.recuse("replay", "--format", form)
        assert shown.status == 1
        assert "2, of which 1 agree" in shown.out


def test_a_shared_fix_does_not_hide_a_conflict(fork):
    fork.diverge({"s.py": SETTINGS, "u": "1\n"}, {"s.py": option(1, 30)}, {"s.py": option(1, 20), "u": "2\n"})
    fork.commit({"s.py": option(9, 90, option(1, 30)), "u": "2\n"})
    assert fork.plan().blocking == [("conflict", "s.py")]


def test_a_squashed_sync_that_was_reverted_is_no_base(fork):
    fork.diverge({"a": "1\n"}, {"f": "f\n"}, {"a": "2\n", "new": "n\n"})
    fork.git("merge", "--squash", "upstream")
    fork.commit({}, "Sync")
    fork.git("revert", "--no-edit", "HEAD")
    fork.commit({"later": "l\n"}, on="upstream")
    fork.git("checkout", "-q", "main")
    assert fork.blob(fork.plan().report["tree"], "new") == "n\n"


def test_a_conflict_says_where_in_the_file_the_code_went(fork):
    body = "".join(f"    handle_step_{n}(event);\n" for n in range(8))
    loop = "void loop(void) {\n    wait_for(event);\n%s}\n"
    between = "".join(f"int unrelated_{n};\n" for n in range(30))
    base = between + loop % body
    ours = f"void process(void) {{\n{body}}}\n{between}" + loop % "    process();\n"
    theirs = base.replace("    handle_step_4", "    refresh(event);\n    handle_step_4")
    (finding,) = fork.diverge({"a.c": base}, {"a.c": ours}, {"a.c": theirs}).plan().report["blocking"]
    assert finding["proof"].endswith(
        "Our side seems to have moved this code to `process`, at line 6 of our a.c."
    )


def test_a_squash_is_not_trusted_for_a_file_that_it_lacks(fork):
    fork.diverge(
        {"s.py": SETTINGS, "b.py": PARSE, "u": "1\n"}, {"f": "1\n"}, {"s.py": option(1, 10), "b.py": RAISED}
    )
    for round in range(3):  # the later squashes lack it too
        synced = fork.git("rev-parse", "upstream")
        fork.git("checkout", "upstream", "--", "s.py", "u")
        fork.commit({}, f"Sync\n\nRecuse-Upstream: {synced}")
        fork.commit({"u": f"{round + 2}\n"}, on="upstream")
        fork.git("checkout", "-q", "main")
        report = settled(fork)
        assert fork.blob(report["tree"], "b.py") == RAISED
        assert "It lacks their edits to 1 file" in report["notes"][0]


@pytest.mark.parametrize("long", [10_000, 0], ids=["aligned whole", "in a window"])
def test_a_backport_is_found_beside_a_large_removal(fork, monkeypatch, long):
    def hosts(line="", is_cut=False):
        kept = (n for n in range(160) if not (is_cut and 95 <= n < 140))
        return {"a.txt": "".join(f"[s{n}]\nhost = x\nport = 1\n{line * (n == 94)}on = yes\n\n" for n in kept)}

    monkeypatch.setattr("recuse.merging.backports._LONG", long)
    fork.start(hosts())
    for line in ("", "tls = on\n", "tls = strict\n"):
        fork.commit(hosts(line, True))
    fork.commit(hosts("tls = on\n"), on="main")
    assert fork.blob(settled(fork)["tree"], "a.txt") == hosts("tls = strict\n", True)["a.txt"]


def test_a_conflict_whose_stages_hold_markers_has_one_id_at_any_time(fork, monkeypatch):
    fork.diverge({"a": SETTINGS}, {"a": None, "b": option(3, 31)}, {"a": None, "c": option(3, 32)})
    ids = []
    for second in (1, 2):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"@180000000{second} +0000")
        ids.append([finding["id"] for finding in fork.plan().report["blocking"]])
    assert ids[0] == ids[1] != []
