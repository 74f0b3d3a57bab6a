"""A file past a limit is left to a person by name, by every command. benchmarks/limits.py has the real sizes."""

import random

import pytest
from support.scripted_reviewers import ReviewModels

from recuse.syntax import limits
from recuse.syntax.document import Document
from recuse.syntax.languages import language_of

STAIRS = "".join(f"{' ' * depth}k:\n" for depth in range(400))


def edited_at_both_ends(fork, name, body):
    texts = (f"# {first}\n\n{body}\n# {last}\n" for first, last in ("00", "10", "01"))
    return fork.diverge(*({name: text, "other.py": "x = 1\n"} for text in texts))


@pytest.mark.parametrize(
    ("limit", "name", "body", "cause"),
    [
        ("PARSED_SIZE", "a.py", "x = 1\n" * 200, "it is Python of more than"),
        ("LINES", "a.txt", "\n" * 1001, "more than 1,000 lines"),
        ("LINE_LENGTH", "a.txt", "x" * 1001, "a line longer than"),
        (None, "a.js", "f(a)\nx = " + "[" * 2001 + "]" * 2001, "brackets nest"),
        (None, "a.yml", STAIRS, "indented more than 100 levels"),
    ],
    ids=["size", "lines", "line", "brackets", "indentation"],
)
def test_no_command_passes_it(fork, scripted_model, monkeypatch, limit, name, body, cause):
    if limit:
        monkeypatch.setattr(limits, limit, 1000)
    edited_at_both_ends(fork, name, body)
    outcomes = [
        fork.plan(),
        fork.merge_by_hand().audit(),
        fork.json("review", "upstream", "--model", "none"),
        fork.json("sweep", "Any fault", *ReviewModels(scripted_model).options),
    ]
    for outcome in outcomes:
        (finding,) = outcome.report["blocking"]
        assert (outcome.status, finding["file"], cause in finding["title"]) == (1, name, True)


@pytest.mark.parametrize(
    "text",
    [
        "- " * 300 + "x\n",
        "? " * 300 + "x\n",
        STAIRS.replace("\n", "\r"),
        "".join(f"{' ' * 2 * depth}k:\n{' ' * 2 * depth}-\n# note\n" for depth in range(130)),
        "".join(" " * 82 * row + "- " * 40 + "k:\n" for row in range(8)),
    ],
    ids=range(5),
)
def test_yaml_that_would_crash_its_parser_is_not_parsed(text):
    assert "indented" in Document(text.encode(), language_of("a.yml")).excess


def test_a_wide_indentation_is_not_a_deep_one():
    assert Document(b"x = [\n" + b" " * 300 + b"1,\n]\n", language_of("a.py")).excess == ""


def test_a_text_on_which_the_parser_gets_lost(fork, monkeypatch):
    monkeypatch.setattr(limits, "PARSE_SECONDS", 0)
    edited_at_both_ends(fork, "a.cpp", "".join(random.Random(0).choices("ab <>,;*&'\n", k=30_000)))
    assert fork.plan().blocking == [("unchecked", "a.cpp")]
    assert fork.json("review", "upstream", "--model", "none").blocking == [("unchecked", "a.cpp")]


def test_too_many_conflicts_are_one(fork, monkeypatch):
    monkeypatch.setattr("recuse.resolve.draft._REGIONS", 2)
    texts = ("".join(f"v{n} = {value}\n{n}a\n{n}b\n{n}c\n{n}d\n" for n in range(3)) for value in "012")
    fork.diverge(*({"a": text} for text in texts))
    (finding,) = fork.json("merge", "upstream").report["blocking"]
    assert "more than 2 conflicts" in finding["proof"]
    assert fork.recuse("decide", finding["id"], "theirs", "--scripted").status == 0
    assert fork.read("a") == fork.blob("upstream", "a")


def test_too_much_code_for_one_run_is_refused(fork, monkeypatch):
    monkeypatch.setattr(limits, "TOTAL_SIZE", 10)
    fork.commit({"a.py": "x = 1\n", "b.py": "x = 1\n", "yarn.lock": "not read\n" * 9})
    for command in (("review", "HEAD"), ("sweep", "Any fault")):
        outcome = fork.recuse(*command, "--model", "handoff")
        assert (outcome.status, "one run reads at most" in outcome.err) == (2, True)
    assert fork.recuse("sweep", "Any fault", "a.py", "--model", "handoff", "--dry-run").status == 0


def test_names_that_could_not_be_looked_up_are_listed(fork):
    deep = "x = " + "[" * 2001 + "]" * 2001 + "\n"
    old, new = (f"{deep}def {name}():\n    pass\n" for name in ("connect", "dial"))
    fork.diverge({"lib.py": old}, {"app.py": "from lib import connect\n\nconnect()\n"}, {"lib.py": new})
    assert "names, since its brackets nest" in fork.recuse("merge", "upstream", "--dry-run").out
    fork.commit({"lib.py": new})
    review = fork.json("review", "HEAD", "--model", "none")
    assert (review.status, review.blocking) == (1, [("unread", "lib.py")])


def test_too_many_missing_edits_stay_lost(fork, monkeypatch):
    fork.start({"a": "x = 1\n"})
    fork.commit({"a": "x = 2\n"}, "Raise it")
    fork.commit({"a": "x = 3\n"}, "Raise it again")
    fork.commit({"a": "x = 2\n"}, "Backport", on="main")
    assert fork.merge_by_hand({"a": "x = 3\n"}).audit().blocking == []
    monkeypatch.setattr("recuse.ledger._SOUGHT", 0)
    assert fork.audit().blocking == [("lost", "a")]
