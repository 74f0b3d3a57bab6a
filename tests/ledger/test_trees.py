"""Edits that cross files or history, and files that are not text."""

import pytest

PAD = "".join(f"def step_{n}(value):\n    return value + {n}\n\n\n" for n in range(6))
PARSE = (
    "def parse(text):\n    rows = text.splitlines()\n    rows = sorted(rows)\n    track_usage(rows)\n"
    "    limit = 10\n    return rows[:limit]\n"
)
RAISED = PARSE.replace("= 10", "= 500")
UNTRACKED = PARSE.replace("    track_usage(rows)\n", "")
SETTINGS = "".join(f"OPTION_{n} = {n}\n" for n in range(8))


@pytest.mark.parametrize("ours", [RAISED, UNTRACKED], ids=["replacement", "deletion"])
@pytest.mark.parametrize("followed", [True, False])
@pytest.mark.parametrize("target", ["big.py", "text.py"])
def test_an_edit_must_follow_moved_code(fork, ours, followed, target):
    def moved(code):
        return {"big.py": code + PAD} if target == "big.py" else {"big.py": PAD, "text.py": SETTINGS + code}

    fork.diverge({"big.py": PAD + PARSE, "text.py": SETTINGS}, {"big.py": PAD + ours}, moved(PARSE))
    outcome = fork.merge_by_hand(moved(ours if followed else PARSE)).audit()
    assert outcome.outcomes("ours") == {"moved" if followed else "lost"}
    assert [file for _, file in outcome.blocking] == ([] if followed else ["big.py"])
    assert outcome.advisory == []


def test_a_copy_elsewhere_is_no_move(fork):
    fork.diverge({"a.py": PARSE, "b.py": PARSE}, {"a.py": RAISED}, {"c.py": "x = 1\n"})
    assert ("lost", "a.py") in fork.merge_by_hand({"a.py": PARSE, "b.py": RAISED}).audit().blocking


@pytest.mark.parametrize(("backport", "outcome"), [("31", "superseded"), ("77", "lost")])
def test_a_backport_is_superseded_when_upstream_moves_on(fork, backport, outcome):
    fork.start({"s.py": SETTINGS})
    fork.commit({"s.py": SETTINGS.replace("= 3\n", "= 31\n")})
    fork.commit({"s.py": (final := SETTINGS.replace("= 3\n", "= 32\n"))})
    fork.commit({"s.py": SETTINGS.replace("= 3\n", f"= {backport}\n") + "FORK = 1\n"}, on="main")
    assert fork.merge_by_hand({"s.py": final + "FORK = 1\n"}).audit().outcomes("ours") == {outcome, "kept"}


def test_old_text_in_our_history_does_not_supersede_their_revert(fork):
    fork.start({"s.py": SETTINGS})
    fork.commit({"s.py": SETTINGS.replace("= 3\n", "= 31\n")})
    fork.commit({"s.py": SETTINGS + "FORK = 1\n"}, on="main")
    fork.merge_by_hand()
    fork.commit({"s.py": SETTINGS}, on="upstream")
    fork.commit({"s.py": (ours := SETTINGS.replace("= 3\n", "= 40\n") + "FORK = 1\n")}, on="main")
    assert fork.merge_by_hand({"s.py": ours}).audit().outcomes("theirs") == {"lost"}


@pytest.mark.parametrize(
    ("ours", "result", "finding"),
    [
        ({"new.py": PARSE}, {"new.py": None}, ("lost", "new.py")),
        ({"empty": ""}, {"empty": None}, ("lost", "empty")),
        ({"a.py": None}, {"a.py": PAD}, ("resurrected", "a.py")),
        ({"a.py": None, "b.py": PAD}, {"a.py": PAD, "b.py": None}, ("lost", "a.py")),
        ({"a.py": None, "b.py": PAD}, {"a.py": PAD}, ("resurrected", "a.py")),
        ({"a.py": None, "b.py": PAD}, {"b.py": None}, ("lost", "b.py")),
        ({"x.bin": b"\0two"}, {"x.bin": b"\0one"}, ("lost", "x.bin")),
        ({"new.py": PARSE}, {"a.py": None}, ("elided", "a.py")),
        ({"new.py": PARSE}, {"x.bin": b"\0other"}, ("elided", "x.bin")),
    ],
)
def test_whole_files(fork, ours, result, finding):
    fork.diverge({"a.py": PAD, "x.bin": b"\0one"}, ours, {"other": "x\n"})
    assert fork.merge_by_hand(result).audit().blocking == [finding]


def test_a_file_from_neither_side_is_advisory(fork):
    outcome = fork.diverge({"a": "1\n"}, {"b": "2\n"}, {"c": "3\n"}).merge_by_hand({"d": "4\n"}).audit()
    assert (outcome.status, outcome.advisory) == (0, [("foreign", "d")])


@pytest.mark.parametrize("kept", [True, False])
def test_a_mode_is_an_edit(fork, kept):
    fork.git("config", "core.fileMode", "false")
    fork.diverge({"run": "a\n"}, {}, {"run": "b\n"})
    fork.git("update-index", "--chmod=+x", "run")
    fork.commit({})
    fork.git("merge", "--no-commit", "upstream")
    fork.git("update-index", f"--chmod={'+' if kept else '-'}x", "run")
    fork.commit({})
    assert fork.audit().blocking == ([] if kept else [("lost", "run")])


def test_an_edit_follows_their_rename_and_their_directory(fork):
    fork.diverge(
        {"old/a.py": PAD + PARSE},
        {"old/a.py": PAD + RAISED, "old/new.py": SETTINGS},
        {"old/a.py": None, "pkg/a.py": PAD + PARSE},
    )
    outcome = fork.merge_by_hand().audit()
    assert fork.read("pkg/new.py") == SETTINGS
    assert (outcome.blocking, outcome.advisory) == ([], [])


def test_a_blend_too_large_to_read_blocks(fork, monkeypatch):
    monkeypatch.setattr("recuse.syntax.limits.SIZE", 100)
    fork.diverge({"a.py": PAD}, {"a.py": "A = 1\n" + PAD}, {"a.py": PAD + "B = 2\n"})
    assert fork.plan().blocking == [("unchecked", "a.py")]


def test_a_check_that_crashes_makes_the_run_incomplete(fork, monkeypatch):
    monkeypatch.setattr("recuse.ledger.texts.chunks", lambda *_: 1 / 0)
    fork.diverge({"a.py": PAD}, {"a.py": "A = 1\n" + PAD}, {"a.py": PAD + "B = 2\n"})
    outcome = fork.json("merge", "upstream", "--commit")
    assert (outcome.status, outcome.report["incomplete"], fork.unmerged()) == (3, True, ["a.py"])


def test_identical_files_that_were_both_moved_are_told_apart_by_their_paths(fork):
    moved = {"eu/conf.py": None, "us/conf.py": None, "b/eu/conf.py": PARSE, "a/us/conf.py": PARSE}
    fork.diverge({"eu/conf.py": PARSE, "us/conf.py": PARSE}, {"eu/conf.py": RAISED}, moved)
    assert fork.merge_by_hand(moved | {"b/eu/conf.py": RAISED}).audit().blocking == []


@pytest.mark.parametrize(("theirs", "rule"), [(0, "conflict"), (4, "unchecked")])
def test_a_file_nested_too_deeply_is_left_to_a_person(fork, theirs, rule):
    def text(changed=None, value=0):
        keys = "".join(f'"k{n}": {value if n == changed else 0},\n' for n in range(5))
        return "{\n" + keys + '"deep": ' + '{"a":' * 50_000 + "1" + "}" * 50_001

    fork.diverge({"a.json": text()}, {"a.json": text(0, 1)}, {"a.json": text(theirs, 2)})
    assert fork.plan().blocking == [(rule, "a.json")]


def test_stock_lines_in_a_new_file_are_no_move(fork):
    def function(name, middle, last="return nil, err"):
        guard = "\tif err != nil {\n\t\t%s\n\t}\n"
        return f"func {name}() {{\n{guard % last}{middle}{guard % 'return nil, err'}}}\n"

    steps = "".join(f"\tprepare_step({n})\n" for n in range(5))
    other = function("other", "\tsomething_else()\n")
    base = function("get", steps, 'return fail("block number")')
    ours = f"func get() {{\n\tlook_it_up()\n{steps}\tcheck_it()\n}}\n"
    unrelated = function("encode", "\tencode_header()\n", 'return fail("encoding")')
    theirs = base.replace("block number", "block")
    fork.diverge({"a.go": base + other}, {"a.go": ours + other, "b.go": unrelated}, {"a.go": theirs + other})
    outcome = fork.merge_by_hand({"a.go": ours + other}).audit()
    assert outcome.outcomes("theirs") == {"lost"}
    assert "b.go" not in str(outcome.report["blocking"])


def test_where_a_part_went_does_not_explain_the_loss_of_the_rest(fork):
    fork.start({"s.py": SETTINGS})
    fork.commit({"s.py": SETTINGS.replace("= 3\n", "= 31\n")})
    fork.commit({"s.py": (final := SETTINGS.replace("= 3\n", "= 32\n").replace("= 4\n", "= 42\n"))})
    fork.commit({"s.py": SETTINGS.replace("= 3\n", "= 31\n").replace("= 5\n", "= 55\n")}, on="main")
    (finding,) = fork.merge_by_hand({"s.py": final}).audit().report["blocking"]
    assert finding["proof"] == "The result has their version here."


def test_a_side_may_repeat_a_statement_that_the_other_also_wrote(fork):
    base = "def setup():\n    pass\n"
    once, twice = (
        "\n\ndef once(server):\n    server.stop()\n",
        "\n\ndef twice(server):\n" + "    server.stop()\n" * 2,
    )
    fork.diverge({"t.py": base}, {"t.py": base + once}, {"t.py": base + twice})
    fork.git("merge", "upstream", check=False)
    fork.write({"t.py": base + once + twice})
    fork.git("commit", "-am", "Merge")
    assert fork.audit().blocking == []
