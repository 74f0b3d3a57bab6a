"""Merge attributes, and what the report says that it did not check."""

import pytest
from support.repositories import Fork

TEXT = "".join(f"key{n}: {n}\n" for n in range(9))
OURS, THEIRS = TEXT.replace(": 1", ": 100"), TEXT.replace(": 7", ": 700")


def diverge(fork, driver, ours=OURS, theirs=THEIRS):
    attributes = {"conf/.gitattributes": f"*.yml merge={driver}\n"}
    return fork.diverge({"conf/a.yml": TEXT}, {"conf/a.yml": ours, **attributes}, {"conf/a.yml": theirs})


@pytest.mark.parametrize(("command", "whose"), [("true", "their"), ("cp %B %A", "our")])
def test_a_driver_that_drops_a_side(fork, command, whose):
    fork.git("config", "merge.mine.driver", command)
    outcome = diverge(fork, "mine").plan()
    assert outcome.blocking == [("lost", "conf/a.yml")]
    assert [f"discards {whose} changes" in each["title"] for each in outcome.report["advisory"]] == [True]


def test_a_sound_driver_is_fine(fork):
    fork.git("config", "merge.mine.driver", "git merge-file %A %O %B")
    outcome = diverge(fork, "mine").plan()
    assert (outcome.status, outcome.advisory) == (0, [])


def test_union_doubles_a_key(fork):
    outcome = diverge(fork, "union", TEXT + "new: 1\n", TEXT + "new: 2\n").plan()
    assert outcome.blocking == [("duplicate", "conf/a.yml")]


def test_a_driver_that_is_not_installed(fork, tmp_path):
    assert diverge(fork, "ours").plan().blocking == [("attribute", "conf/a.yml")]
    fork.git("clone", "-q", "--bare", ".", str(tmp_path / "bare"))
    assert Fork(tmp_path / "bare").plan("--into", "main").blocking == [("attribute", "conf/a.yml")]


def test_it_only_advises_where_git_stops_anyway(fork):
    outcome = diverge(fork, "ours", theirs=TEXT.replace(": 1", ": 2")).plan()
    assert outcome.advisory == [("attribute", "conf/a.yml")]


def test_a_driver_whose_program_is_missing(fork):
    fork.git("config", "merge.mine.driver", "no-such-merge-program %A")
    assert "conf/a.yml" in dict(diverge(fork, "mine").plan().blocking).values()


def test_no_driver_is_called_for_one_change(fork):
    assert diverge(fork, "ours", ours=TEXT).plan().status == 0


def test_an_audit_looks_only_at_the_result(fork):
    outcome = diverge(fork, "ours").merge_by_hand().audit()
    assert (outcome.status, outcome.advisory) == (0, [])


def test_changed_source_without_a_parser_is_named(fork):
    paths = ["a.zig", "Makefile", "README", "a.md", "a.yml", "a.properties"]
    base, ours, theirs = (dict.fromkeys(paths, text) for text in (TEXT, OURS, THEIRS))
    report = (
        fork.diverge(base, ours, theirs | {"copied.zig": TEXT, "copied.csv": TEXT, "c.py": "x = 1\n"})
        .plan()
        .report
    )
    assert {each["file"]: each["reason"] for each in report["not_checked"] if each["file"]} == {
        "a.zig": "names and syntax, in languages with no parser",
        "copied.zig": "names and syntax, in languages with no parser",
        "Makefile": "names, in languages with no rules for them",
    }
