import pytest

PARSE = (
    "def parse(text):\n    rows = text.split()\n    limit = 10\n    check(rows)\n    return rows[:limit]\n"
)
OURS = PARSE.replace("= 10", "= 500")
THEIRS = PARSE.replace("[:limit]", "[-limit:]")
BOTH = OURS.replace("[:limit]", "[-limit:]")


@pytest.fixture
def fork(fork):
    return fork.diverge({"p.py": PARSE}, {"p.py": OURS}, {"p.py": THEIRS})


def test_a_lost_edit_shows_its_code_and_its_commit(fork):
    commit = fork.git("rev-parse", "main")
    outcome = fork.merge_by_hand({"p.py": THEIRS}).audit()
    (finding,) = outcome.report["blocking"]
    assert (outcome.status, outcome.report["verdict"]) == (1, "CHANGES_REQUESTED")
    assert (finding["rule"], finding["file"], finding["line"], finding["entity"]) == (
        "lost",
        "p.py",
        3,
        "parse",
    )
    assert finding["evidence"] == "-     limit = 10\n+     limit = 500\n"
    assert finding["title"] == f'Our edit from {commit[:7]} "Fork work" is not in the result.'


def test_a_faithful_merge_is_approved(fork):
    outcome = fork.merge_by_hand().audit("HEAD")
    assert (outcome.status, outcome.blocking, outcome.advisory) == (0, [], [])
    assert outcome.outcomes("ours") == outcome.outcomes("theirs") == {"kept"}


def test_with_no_argument_it_reads_the_merge_in_progress(fork):
    fork.git("merge", "--no-commit", "upstream")
    assert fork.audit().status == 0
    fork.write({"p.py": THEIRS})
    before = fork.state()
    assert fork.audit().blocking == [("lost", "p.py")]
    assert fork.audit("--staged").status == 0
    assert fork.state() == before


def test_a_range_names_the_merge_that_lost_something(fork):
    start = fork.git("rev-parse", "main")
    bad = fork.merge_by_hand({"p.py": THEIRS}).git("rev-parse", "HEAD")
    fork.commit({"new.txt": "new\n"}, on="upstream")
    fork.git("checkout", "-q", "main")
    report = fork.merge_by_hand().audit(f"{start}..main").report
    assert report["stats"] == {"merges": 2, "blocked": 1}
    assert [finding["merge"] for finding in report["blocking"]] == [bad]


def test_an_octopus_merge_accounts_for_every_parent(fork):
    fork.git("branch", "third", "main~")
    fork.commit({"third.txt": "three\n"}, on="third")
    fork.git("checkout", "-q", "main")
    fork.git("merge", "-q", "upstream", "third")
    assert fork.audit().status == 0
    fork.git("rm", "-q", "third.txt")
    fork.git("commit", "-q", "--amend", "--no-edit")
    assert fork.audit().blocking == [("lost", "third.txt")]


def test_a_commit_that_is_no_merge_is_bad_input(fork):
    outcome = fork.recuse("audit")
    assert outcome.status == 2
    assert "not a merge commit" in outcome.err


def test_an_id_survives_line_drift(fork):
    first = fork.merge_by_hand({"p.py": THEIRS}).audit().report["blocking"][0]
    fork.write({"p.py": "import os\n\n\n" + THEIRS})
    fork.git("commit", "-qa", "--amend", "--no-edit")
    second = fork.audit().report["blocking"][0]
    assert (second["id"], second["line"]) == (first["id"], first["line"] + 3)
