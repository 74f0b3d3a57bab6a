"""What is known of git's objects, from an earlier command or from another core, never changes a report."""

import random
from contextlib import contextmanager

import pytest
from support.random_forks import NAMES, function, random_fork

from recuse.core import parallel
from recuse.git import history
from recuse.merging.side_changes import SideChanges
from recuse.runs import cache_files, stamped_files
from recuse.workflows.merge import look_ahead


@pytest.fixture
def cache(fork, monkeypatch):
    """The folder of the cache, which is kept however small."""
    monkeypatch.setattr(cache_files, "WORTH_BYTES", 0)
    monkeypatch.setattr(history, "_MANY_COMMITS", 1)
    return fork.root / ".git/recuse/cache"


@pytest.fixture
def compared(fork, cache, monkeypatch):
    """After a dry run, the pairs of blobs whose lines are compared again."""
    random_fork(fork, random.Random(0))
    plan(fork)
    pairs, usual = [], SideChanges._compare
    monkeypatch.setattr(SideChanges, "_compare", lambda self, it: pairs.append(it) or usual(self, it))
    return pairs


def plan(fork):
    report = fork.plan().report
    return report | {"decisions": [each | {"when": ""} for each in report["decisions"]]}


@pytest.mark.parametrize("seed", range(3))
def test_a_sync_with_yesterdays_cache_reports_what_a_cold_one_does(fork, cache, seed):
    chance = random.Random(seed)
    _, ours, theirs = random_fork(fork, chance)
    plan(fork)
    one, other = chance.sample(NAMES, 2)
    fork.commit({one: theirs[one].replace("(rows)", "(rows, size)", 1), other: None}, on="upstream")
    fork.commit({one: None, "e.py": ours[one] + function("extra", calls="load_1")}, on="main")
    warm = plan(fork)
    assert {"declarations", "history", "lines", "renames"} <= {file.name for file in cache.iterdir()}
    for file in cache.iterdir():
        file.unlink()
    assert warm == plan(fork)


def test_only_new_blobs_are_read_again(fork, compared):
    fork.commit({"new.py": "x = 1\n"})
    plan(fork)
    assert [(old, new.oid) for old, new in compared] == [(None, fork.git("rev-parse", "HEAD:new.py").strip())]


@pytest.mark.parametrize(
    "damage", [lambda it: it[:-9], lambda it: it.replace(b"limit", b"LIMIT"), lambda it: b""]
)
def test_a_damaged_table_is_ignored(fork, cache, compared, damage):
    (cache / "lines").write_bytes(damage((cache / "lines").read_bytes()))
    plan(fork)
    assert len(compared) == 8


def test_other_code_ignores_the_cache(fork, compared, monkeypatch):
    monkeypatch.setattr(stamped_files, "code_version", lambda: "later")
    plan(fork)
    assert len(compared) == 8


def test_a_replaced_object_is_read_again(fork, compared):
    fork.git("replace", *fork.git("rev-parse", "main:a.py", "upstream:a.py").split())
    plan(fork)
    assert len(compared) == 8


def test_a_table_keeps_its_latest_rows_up_to_its_size(fork, cache, compared, monkeypatch):
    limit = (cache / "lines").stat().st_size // 2
    monkeypatch.setattr(cache_files, "TABLE_BYTES", limit)
    (cache / "lines.killed.tmp").write_text("half")
    fork.commit({"new.py": "x = 1\n"})
    plan(fork)
    assert limit / 2 < (cache / "lines").stat().st_size <= limit + 30
    assert list(cache.glob("*.tmp")) == []


def test_a_cache_that_cannot_be_written_is_no_error(fork, cache):
    random_fork(fork, random.Random(0))
    fork.write({".git/recuse/cache": "a file"})
    assert plan(fork)["blocking"]


@pytest.mark.parametrize("seed", range(3))
def test_checks_of_a_guessed_result_leave_the_report_as_it_is(fork, monkeypatch, seed):
    random_fork(fork, random.Random(seed))
    plain, guesses = plan(fork), []

    @contextmanager
    def to_the_end(job, *caches):
        guesses.append(job())
        yield

    monkeypatch.setattr(look_ahead, "_MANY_CHANGES", 0)
    monkeypatch.setattr(parallel, "ahead", to_the_end)
    assert (plan(fork), len(guesses)) == (plain, 2)


def test_renames_are_sought_again_when_attributes_change(fork, cache):
    text = "".join(f"k{n}=v{n}\n" for n in range(60))
    fork.diverge(
        {"a.cfg": text, ".gitattributes": "*.cfg -diff\n"},
        {"a.cfg": text.replace("v5\n", "ours\n")},
        {"a.cfg": None, "b.cfg": text.replace("\n", "\r\n")},
    )
    assert plan(fork)["blocking"]
    fork.commit({".gitattributes": None})
    assert plan(fork)["blocking"] == []
