"""What one command of a merge remembers never changes the report of the next."""

import random

import pytest
from support.random_forks import NAMES, function, random_fork

from recuse.checks import interfaces
from recuse.core.memo import Memo
from recuse.ledger.texts import Texts
from recuse.runs import stamped_files


@pytest.mark.parametrize("seed", range(4))
def test_resume_reports_what_a_full_check_does(fork, seed):
    chance = random.Random(seed)
    versions = random_fork(fork, chance)
    fork.json("merge", "upstream")
    memo = fork.root / ".git/recuse/memo"
    for path in [*chance.sample(NAMES, 4), *chance.sample(NAMES, 2)]:
        lines = chance.choice([version[path] for version in versions[1:]]).splitlines(keepends=True)
        for _ in range(chance.randrange(3) if lines else 0):
            lines[chance.randrange(len(lines))] = chance.choice(["", "    limit = 7\n", "def load_0():\n"])
        fork.write({path: "".join(lines)})
        cached, stored = fork.json("resume").report, memo.read_bytes()
        memo.unlink()
        assert cached == fork.json("resume").report
        assert cached["failed"] == []
        memo.write_bytes(stored)


@pytest.fixture
def accounted(fork, monkeypatch):
    """After a merge, the results that the ledger reads again."""
    fork.diverge(
        *({path: function(path[0], *values) for path in NAMES} for values in ((1, 2), (7, 2), (1, 9)))
    )
    fork.json("merge", "upstream")
    read, account = [], Texts.account
    monkeypatch.setattr(
        Texts, "account", lambda texts, *rest: read.append(texts.result) or account(texts, *rest)
    )
    return read


def test_only_the_edited_file_is_accounted_for_again(fork, accounted):
    fork.write({"b.py": function("b", 7, 2)})
    assert fork.json("resume").blocking == [("lost", "b.py")]
    assert [document.text.decode() for document in accounted] == [function("b", 7, 2)]


def test_another_version_remembers_nothing(fork, accounted, monkeypatch):
    monkeypatch.setattr(stamped_files, "code_version", lambda: "later")
    assert fork.json("resume").status == 0
    assert len(accounted) == len(NAMES)


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data.replace(b"kept", b"lost")])
def test_a_damaged_file_is_ignored(fork, accounted, damage):
    memo = fork.root / ".git/recuse/memo"
    memo.write_bytes(damage(memo.read_bytes()))
    assert fork.json("resume").status == 0
    assert len(accounted) == len(NAMES)


def test_a_dry_run_stores_nothing(fork):
    random_fork(fork, random.Random(0))
    fork.plan()
    assert not (fork.root / ".git/recuse/memo").exists()


def test_empty_ranges_at_two_places_are_two_keys():
    memo = Memo()
    assert [memo.get(range(at, at), lambda at=at: at) for at in (3, 5, 3)] == [3, 5, 3]


CALLER = "package a\n\nfunc use() {\n\thelp(1)\n}\n"
HELPER = "package a\n\nfunc %s(%s) {\n}\n"


@pytest.mark.parametrize(
    ("files", "blocks"),
    [
        ({"help.go": HELPER % ("help", "a int")}, False),  # a file that was read
        ({"other.go": HELPER % ("help", "a int")}, False),  # one that a search passed over
        ({"other.go": HELPER % ("help", "a, b int")}, True),
        ({"new.go": HELPER % ("help", "a int")}, False),
        ({"other.go": HELPER % ("other", "b int")}, True),
    ],
)
def test_a_call_is_judged_again_when_any_file_changes_its_meaning(fork, files, blocks):
    base = {"help.go": HELPER % ("help", "a int"), "other.go": HELPER % ("other", "")}
    fork.diverge(base, {"use.go": CALLER}, {"help.go": HELPER % ("aid", "a int")})
    assert fork.json("merge", "upstream").blocking == [("interface", "use.go")]
    fork.write(files)
    fork.git("add", *files)
    assert (("interface", "use.go") in fork.json("resume").blocking) == blocks


def test_a_call_is_not_judged_again_after_an_edit_that_it_cannot_see(fork, monkeypatch):
    base = {"help.go": HELPER % ("help", "a int"), "other.go": HELPER % ("other", "")}
    fork.diverge(base, {"use.go": CALLER}, {"help.go": HELPER % ("aid", "a int")})
    fork.json("merge", "upstream")
    monkeypatch.setattr(interfaces, "USE_CHECKS", None)
    fork.write({"other.go": base["other.go"] + "// More.\n"})
    outcome = fork.json("resume")
    assert (outcome.blocking, outcome.report["failed"]) == ([("interface", "use.go")], [])
