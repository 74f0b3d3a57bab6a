"""`recuse sync` on a branch of this clone."""

import pytest
from support.repositories import Fork

BRANCH = "recuse-sync/main"


def config(limit):
    return {"config.py": f"def parse(text):\n    limit = {limit}\n    return text[:limit]\n"}


def sync(fork, *options):
    outcome = fork.json("sync", "upstream", *options)
    facts = outcome.report["stats"]["sync"]
    reached = facts["reached"] and fork.git("log", "-1", "--format=%s", facts["reached"])
    return outcome.status, reached, facts["stop"] and facts["stop"]["subject"]


def test_it_stops_before_the_first_question_and_then_changes_nothing(behind):
    behind.write({"notes": "unsaved\n"})
    files, index, *_ = behind.state()
    first = behind.recuse("sync", "upstream")
    assert (first.status, behind.state()[:2]) == (1, (files, index))
    assert all(
        words in first.out
        for words in ('"Limit 20"', "affects the fork's", '"Raise the limit"', "limit = 500")
    )
    assert behind.git("rev-parse", f"{BRANCH}^1", f"{BRANCH}^2") == behind.git(
        "rev-parse", "main", "upstream~2"
    )
    assert behind.audit(BRANCH).status == 0
    state = behind.state()
    assert (sync(behind), behind.state()) == ((1, None, "Limit 20"), state)


def test_a_later_commit_can_mend_an_earlier_one(behind):
    behind.commit(config(10), "Back to 10", on="upstream")
    for limit in (30, 40, 50):
        behind.commit(config(limit), f"Limit {limit}")
    behind.git("checkout", "-q", "main")
    assert sync(behind) == (1, "Back to 10", "Limit 30")


def test_a_break_that_git_would_merge_stops_it(fork):
    fork.start({"lib.py": "def load():\n    pass\n"})
    fork.commit({"notes": "1\n"}, "Notes")
    fork.commit({"lib.py": "def read():\n    pass\n"}, "Rename")
    fork.commit({"app.py": "import lib\n\nlib.load()\n"}, on="main")
    assert sync(fork) == (1, "Notes", "Rename")


def test_a_gate_stops_it_at_the_commit_that_fails(fork):
    fork.start({"a": "x\n"})
    for name in ("one", "bad", "two"):
        fork.commit({f"{name}.txt": "x\n"}, name)
    script = "if [ -e bad.txt ]; then echo 'bad.txt:1: error: It is bad'; exit 1; fi"
    fork.commit({"recuse.toml": f'[[gate]]\nname = "t"\nrun = "{script}"\n'}, on="main")
    unconfirmed = fork.recuse("sync", "upstream")
    assert (unconfirmed.status, "--trust-commands" in unconfirmed.err) == (3, True)
    assert sync(fork, "--trust-commands") == (1, "one", "bad")


def test_upstream_cannot_configure_the_next_sync(fork):
    fork.diverge({"a": "x\n"}, {"b": "y\n"}, {"recuse.toml": '[fork]\nfollows = ["*"]\n'})
    assert fork.json("sync", "upstream").blocking == [("settings", "recuse.toml")]
    assert fork.git("branch", "--list", BRANCH) == ""


def test_a_person_takes_up_the_rest_and_the_sync_goes_on_from_their_commit(behind):
    begun = behind.json("sync", "upstream", "--take-up")
    assert (begun.blocking, behind.git("branch", "--show-current")) == ([("conflict", "config.py")], BRANCH)
    behind.recuse("decide", begun.report["blocking"][0]["id"], "ours", "--why", "Needed", "--scripted")
    theirs = behind.commit({}, "Merge the rest")
    behind.commit({"notes": "3\n"}, "Notes 3", on="upstream")
    behind.commit({"own": "x\n"}, "Meanwhile", on="main")
    assert sync(behind) == (0, "Notes 3", None)
    assert behind.git("rev-list", theirs, "main", "upstream", "--not", BRANCH) == ""
    assert behind.blob(BRANCH, "config.py") == config(500)["config.py"]


def test_no_standing_decision_drops_a_persons_commit_on_the_branch(fork):
    fork.diverge(
        {"README": "a\n"}, {"recuse.toml": '[fork]\nowns = ["README"]\n'}, {"README": "b\n", "x": "x\n"}
    )
    assert sync(fork)[0] == 0
    assert fork.blob(BRANCH, "README") == "a\n"
    theirs = fork.commit({"README": "on the branch\n"}, on=BRANCH)
    fork.commit({"README": "on main\n"}, on="main")
    assert (fork.json("sync", "upstream").blocking, fork.git("rev-parse", BRANCH)) == (
        [("conflict", "README")],
        theirs,
    )
    assert fork.json("sync", "upstream", "--take-up").blocking == [("conflict", "README")]
    assert fork.json("resume").blocking == [("conflict", "README")]


def test_tags_keep_to_upstreams_own_releases_which_it_fetches(fork, tmp_path):
    upstream = Fork.create(tmp_path / "upstream")
    upstream.commit({"notes": "0\n"})
    fork.git("remote", "add", "upstream", str(upstream.root))
    fork.git("checkout", "-qb", "main")
    fork.git("pull", "-q", "upstream", "upstream")
    fork.commit({"own": "x\n"})
    fork.git("tag", "v1.0")
    for tag in ("v1.0", "v2.0-rc1", ""):
        upstream.commit({"notes": f"{tag}\n"}, tag or "Unreleased")
        upstream.git("tag", "-am", "Release", tag, check=False)
    assert sync(fork, "--tags") == (0, "v1.0", None)
    assert sync(fork, "--no-fetch") == (0, "Unreleased", None)


def test_what_was_squashed_is_not_merged_again(fork):
    fork.diverge({"a": "x\n", "b": "x\n"}, {"own": "x\n"}, {"a": "y\n", "b": "y\n"})
    sync(fork)
    fork.git("merge", "--squash", BRANCH)
    fork.git("commit", "-q", "--no-edit")
    fork.git("branch", "-D", BRANCH)
    assert (sync(fork), fork.git("branch", "--list", BRANCH)) == ((0, None, None), "")


def test_models_get_only_the_commit_that_stops_the_tools(fork, scripted_model):
    fork.start({"b.py": "def fail(e, options):\n    flush(e)\n    raise e\n"})
    fork.commit({"b.py": "def fail(e, options):\n    flush(None, e)\n    raise e\n"}, "Flush")
    fork.commit({"notes": "1\n"}, "Notes")
    fork.commit(
        {"b.py": "def fail(e, options):\n    options.write = False\n    flush(e)\n    raise e\n"}, on="main"
    )
    waiting = fork.json("sync", "upstream", "--model=handoff")
    assert (waiting.status, len(waiting.report["stats"]["pending"])) == (3, 1)
    executor = scripted_model("resolve('    options.write = False\\n    flush(None, e)\\n')")
    models = f"--model=executor={executor.spec}", f"--model=judge={scripted_model('approve()').spec}"
    assert (sync(fork, *models), executor.calls) == ((0, "Notes", None), 1)
    assert "Recuse-Settled: b.py:2 by " in fork.git("log", BRANCH)


def test_bad_input_changes_nothing(behind):
    behind.git("worktree", "add", "-q", "-b", "busy", str(behind.root.parent / "other"))
    state = behind.state()
    for words, said in {
        ("nosuch",): "names no commit",
        ("upstream", "--branch=main"): "another branch than main",
        ("upstream", "--branch=busy"): "is checked out in",
        ("upstream", "--branch=a..b"): "no valid name",
        ("upstream", "--branch=main/next"): "beside refs/heads/main",
        ("upstream", "--pr"): "no remote named origin",
    }.items():
        outcome = behind.recuse("sync", *words)
        assert (outcome.status, said in outcome.err) == (2, True), outcome.err
    assert behind.state() == state


@pytest.mark.parametrize("is_tagged", [False, True])
def test_a_dry_run_far_behind_proposes_where_to_stop(fork, is_tagged):
    fork.start({f"{name}.txt": "base\n" for name in "abc"})
    for number in range(21):
        files = {f"{'abc'[number // 7]}.txt": "theirs\n"} if number % 7 == 3 else {}
        fork.commit(files) if files else fork.git("commit", "-q", "--allow-empty", "-m", str(number))
    if is_tagged:
        fork.git("tag", "v1", "upstream~9")
    fork.commit({f"{name}.txt": "ours\n" for name in "abc"}, on="main")
    points = fork.plan().report["stats"]["stopping_points"]
    expected = [("v1", 12, 2)] if is_tagged else [(None, 3, 0), (None, 10, 1), (None, 17, 2)]
    assert [(it["tag"], it["commits"], it["questions"]) for it in points] == expected
    assert fork.json("merge", points[-1]["commit"], "--dry-run").report["questions"] == 2


def test_a_squashed_branch_brings_back_nothing_that_the_fork_has_since_removed(fork):
    fork.diverge({"a": "x\n"}, {"own": "x\n"}, {"a": "y\n"})
    sync(fork)
    fork.commit({"shim": "for now\n"}, on=BRANCH)
    fork.commit(
        {"a": "y\n", "shim": "for now\n"},
        f"Sync\n\nRecuse-Upstream: {fork.git('rev-parse', 'upstream')}",
        on="main",
    )
    fork.commit({"shim": None})
    fork.commit({"new": "x\n"}, "New", on="upstream")
    assert sync(fork, "--into=main") == (0, "New", None)
    assert fork.git("diff", "--name-only", "main", BRANCH) == "new"


def test_it_stops_before_upstream_takes_a_patch_that_it_later_reverts(fork):
    fork.start({"a": "x\n"})
    for name, files in {"Notes": {"n": "1\n"}, "Fix": {"a": "fixed\n"}, "Revert Fix": {"a": "x\n"}}.items():
        fork.commit(files, name)
    fork.commit({"a": "fixed\n"}, "Fix", on="main")
    assert [sync(fork), sync(fork)] == [(1, "Notes", "Revert Fix"), (1, None, "Revert Fix")]


def test_a_new_standing_decision_holds_for_what_the_branch_has_and_a_rewrite_is_refused(fork):
    fork.diverge({"a": "x\n"}, {"own": "x\n"}, {"ci/release.yml": "publish\n", "a": "y\n"})
    sync(fork)
    fork.commit({"recuse.toml": '[fork]\nremoved = ["/ci/"]\n'})
    assert (sync(fork)[0], fork.git("diff", "--name-only", "main", BRANCH)) == (0, "a")
    fork.git("branch", "-f", "upstream", "upstream~")
    refused = fork.recuse("sync", "upstream")
    assert (refused.status, "no longer has" in refused.err) == (2, True)


def test_work_that_was_amended_away_does_not_come_back(behind):
    behind.commit({"debug.txt": "x\n"}, "Debug", on="main")
    behind.recuse("sync", "upstream")
    behind.git("reset", "-q", "--hard", "HEAD~")
    outcome = behind.recuse("sync", "upstream")
    assert (outcome.status, "main no longer has" in outcome.err) == (2, True)


def test_it_goes_on_after_the_same_merge_by_hand(fork):
    fork.diverge({"a": "1\n"}, {"b": "1\n"}, {"c": "1\n"}).recuse("sync", "upstream")
    fork.git("merge", "-q", "-m", "By hand", "upstream")
    fork.commit({"d": "1\n"})
    assert fork.recuse("sync", "upstream").status == 0


def test_it_stays_before_a_merge_of_the_patch_that_upstream_reverts(fork):
    fork.start(config(10)).commit({"other": "1\n"}, "Other")
    patch = fork.commit(config(500), "Patch", on="main")
    fork.commit({"own": "1\n"})
    fork.git("checkout", "-q", "upstream")
    fork.git("merge", "-q", "-m", "Take", patch)
    fork.git("revert", "--no-edit", patch)
    fork.git("checkout", "-q", "main")
    assert [sync(fork)[0] for _ in range(2)] == [1, 1]
    assert "500" in fork.blob(BRANCH, "config.py")
