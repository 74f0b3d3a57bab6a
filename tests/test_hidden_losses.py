"""Losses that a wrong base, a third parent or a deleted file could hide."""

import pytest

TEXT = "".join(f"OPTION_{n} = {n}\n" for n in range(20))
FIXED = TEXT.replace("= 2\n", "= 'fix'\n")


def edited(text):
    return text.replace("= 18\n", "= 0\n")


@pytest.mark.parametrize("trailer", [True, False])
@pytest.mark.parametrize(
    "steps", [[TEXT, edited(TEXT)], [edited(FIXED), edited(TEXT)], [TEXT, TEXT.replace("= 3\n", "= 0\n")]]
)
def test_a_reverted_squash_is_no_base_after_other_edits(fork, trailer, steps):
    fork.diverge({"a.py": TEXT, "b.py": TEXT}, {"f": "1\n"}, {"a.py": FIXED, "b.py": FIXED})
    message = f"Sync\n\nRecuse-Upstream: {fork.git('rev-parse', 'upstream')}" if trailer else "Sync"
    fork.commit({"a.py": FIXED, "b.py": FIXED}, message)
    for text in steps:
        fork.commit({"a.py": text, "b.py": text})
    assert "fix" in fork.blob(fork.plan().report["tree"], "a.py")


def test_no_number_of_squashes_hides_a_file_that_they_lack(fork):
    fork.diverge({"a.py": TEXT}, {"f": "1\n"}, {"a.py": FIXED})
    for round in range(5):
        synced = fork.commit({"u": f"{round}\n"}, on="upstream")
        fork.commit({"u": f"{round}\n"}, f"Sync\n\nRecuse-Upstream: {synced}", on="main")
    assert fork.blob(fork.plan().report["tree"], "a.py") == FIXED


@pytest.fixture
def conflicted(fork):
    fork.diverge({"a.py": "A = 1\n", "b.py": TEXT}, {"a.py": "A = 2\n"}, {"a.py": "A = 3\n"})
    fork.git("checkout", "-qb", "sync")
    fork.recuse("merge", "upstream")
    return fork


def port(fork):
    fork.write({"b.py": TEXT + "PORTED = 3\n"})
    fork.git("add", "b.py")


@pytest.mark.parametrize("has_port", [True, False])
def test_a_waiver_in_a_squash_needs_its_port(conflicted, has_port):
    port(fork := conflicted)
    fork.recuse("decide", "ours", "--rule", "conflict", "--scripted")
    fork.recuse("resume", "--commit")
    message = fork.git("log", "-1", "--format=%B")
    fork.commit({"b.py": fork.read("b.py")} if has_port else {}, message, on="main")
    assert fork.plan().blocking == ([] if has_port else [("conflict", "a.py")])


def test_a_trailer_is_bound_to_a_port_that_was_made_after_it(conflicted, monkeypatch):
    monkeypatch.delenv("GIT_COMMITTER_DATE")  # the reflog must show the commit as later than the run
    (fork := conflicted).recuse("decide", "ours", "--rule", "conflict", "--scripted")
    port(fork)
    fork.git("commit", "--no-edit")
    assert fork.audit("--trust-waivers").status == 0
    fork.write({"b.py": TEXT})
    fork.git("commit", "-a", "--amend", "--no-edit")
    assert fork.audit("--trust-waivers").blocking == [("lost", "a.py")]


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        ({"a": TEXT}, {"a": FIXED}, {"a": None}),
        ({"a": TEXT}, {"a": None}, {"a": FIXED}),
        ({"a": b"\0base"}, {"a": b"\0ours"}, {"a": b"\0theirs"}),
        ({}, {"a": b"\0ours"}, {"a": b"\0theirs"}),
        ({"a": TEXT}, {"a": None, "b": FIXED}, {"a": None}),
        ({"a": TEXT}, {"a": None, "b": TEXT}, {"a": None, "c": TEXT}),
    ],
)
def test_a_criss_cross_in_which_each_side_kept_its_own_version_blocks(fork, base, ours, theirs):
    fork.diverge({"k": "k\n", **base}, ours, theirs)
    first = fork.git("rev-parse", "main")
    fork.git("merge", "-s", "ours", "--no-edit", "upstream")
    fork.git("checkout", "-q", "upstream")
    fork.git("merge", "-s", "ours", "--no-edit", first)
    fork.git("checkout", "-q", "main")
    assert fork.plan().status == 1


@pytest.mark.parametrize("kept", [0, 1])
@pytest.mark.parametrize("versions", [(b"\0base", b"\0one", b"\0two"), (TEXT, FIXED, None)])
def test_an_octopus_merge_of_branches_that_conflict_blocks(fork, versions, kept):
    fork.diverge({"a": versions[0]}, {"f": "1\n"}, {"a": versions[1]})
    fork.git("branch", "third", "main~")
    fork.commit({"a": versions[2]}, on="third")
    fork.commit({"a": versions[kept]}, on="main")
    merge = fork.git(
        "commit-tree", "main^{tree}", "-p", "main~", "-p", "upstream", "-p", "third", "-m", "All"
    )
    assert ("unchecked", "a") in fork.audit(merge).blocking


@pytest.mark.parametrize("change", [("update-index", "--chmod=+x", "a.py"), ("mv", "a.py", "b.py")])
def test_a_new_mode_or_name_is_lost_with_a_deleted_file(fork, change):
    fork.diverge({"a.py": TEXT, "k": "k\n"}, {}, {"a.py": None})
    fork.git(*change)
    fork.git("commit", "-m", "Change")
    fork.git("reset", "--hard")
    assert [rule for rule, _ in fork.plan().blocking] == ["conflict"]
    assert [rule for rule, _ in fork.merge_by_hand({"a.py": None, "b.py": None}).audit().blocking] == ["lost"]


@pytest.mark.parametrize(("name", "status"), [("load_users", 0), ("load_invoices", 1)])
def test_an_edit_follows_a_function_to_another_folder_only_under_its_name(fork, name, status):
    body = "".join(f"    connection.step_{n}(30)\n" for n in range(6))
    base = f"def load_users():\n{body}\n\n{TEXT}"
    theirs = {"users.py": TEXT, "billing/load.py": f"def {name}():\n{body}"}
    fork.diverge({"users.py": base}, {"users.py": base.replace("1(30)", "1(1)")}, theirs)
    assert fork.plan().status == status
