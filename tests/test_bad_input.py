"""Each refusal is exit 2, names its cause, and changes nothing."""

import os
import shutil

import pytest
from filelock import FileLock
from support.repositories import Fork


@pytest.fixture
def fork(fork):
    return fork.diverge(
        {"a": "1\n", "b": "1\n", ".gitignore": "*.local\n"},
        {"a": "2\n"},
        {"a": "3\n", "b": "2\n", "dir/new": "n\n"},
    )


def refused(fork, cause, *args):
    before = fork.state()
    outcome = fork.recuse(*args or ("merge", "upstream"))
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err
    assert fork.state() == before


@pytest.mark.parametrize("name", ["upstraem", "main^{tree}", "main..upstream", "^main", ""])
def test_unknown_ref(fork, name):
    refused(fork, "names no commit", "merge", name)


def test_unrelated_history(fork):
    other = fork.git("commit-tree", "-m", "Root", fork.git("mktree", stdin=b""))
    refused(fork, "unrelated histories", "merge", other)


def test_shallow_history(fork, tmp_path):
    options = ("-q", "--depth=1", "--no-single-branch", "-b", "main")
    fork.git("clone", *options, fork.root.as_uri(), str(tmp_path / "shallow"))
    refused(Fork(tmp_path / "shallow"), "git fetch --unshallow", "merge", "origin/upstream")


@pytest.mark.parametrize(("name", "dry_run_status"), [("a", 2), ("dir/new", 1)])
def test_missing_objects(fork, name, dry_run_status):
    oid = fork.git("rev-parse", f"upstream:{name}")
    (fork.root / ".git/objects" / oid[:2] / oid[2:]).unlink()
    refused(fork, "git fetch --refetch")
    assert fork.recuse("merge", "upstream", "--dry-run").status == dry_run_status


def test_old_git(fork, tmp_path, monkeypatch):
    script = tmp_path / "bin" / "git"
    script.parent.mkdir()
    script.write_text(
        f'#!/bin/sh\n[ "$1" = version ] && exec echo git version 2.37.1\nexec {shutil.which("git")} "$@"\n'
    )
    script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{script.parent}{os.pathsep}{os.environ['PATH']}")
    refused(fork, "Install git 2.38 or later")


@pytest.mark.parametrize("operation", ["merge", "rebase", "cherry-pick"])
def test_another_operation_under_way(fork, operation):
    fork.git(operation, "upstream", check=False)
    refused(fork, f"git {operation} --abort")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"b": "mine\n"}, "uncommitted changes in:\n  b"),
        ({"dir/new": "mine\n"}, "untracked files:\n  dir/new"),
        ({"dir": "mine\n"}, "untracked files:\n  dir"),
        ({"dir/new/x.local": "ignored\n"}, "untracked files:\n  dir/new/x.local"),
        ({"dir/new": "ignored\n", ".git/info/exclude": "dir\n"}, "untracked files:\n  dir/new"),
        ({".git/index.lock": ""}, "Another git command"),
    ],
)
def test_work_in_the_way(fork, files, cause):
    fork.write(files)
    refused(fork, cause)


def test_an_edit_that_git_was_told_to_overlook(fork):
    fork.git("update-index", "--assume-unchanged", "b")
    fork.write({"b": "mine\n"})
    refused(fork, "b")


def test_staged_work(fork):
    fork.write({"other": "x\n"})
    fork.git("add", "other")
    refused(fork, "Staged changes")


def test_a_second_run_at_the_same_time(fork):
    with FileLock(fork.root / ".git/recuse/lock"):
        refused(fork, "Another recuse command")


def test_a_second_merge(fork):
    fork.recuse("merge", "upstream")
    refused(fork, "still in progress")


def test_into_a_branch_that_is_not_checked_out(fork):
    refused(fork, "git switch upstream", "merge", "main", "--into", "upstream")


def test_resume_after_their_branch_moved(fork):
    fork.recuse("merge", "upstream")
    fork.git(
        "branch", "-f", "upstream", fork.git("commit-tree", "-p", "upstream", "-m", "More", "upstream^{tree}")
    )
    refused(fork, "upstream has moved", "resume")
    assert fork.recuse("resume", "--pin").status == fork.recuse("resume").status == 1


def test_resume_after_our_branch_moved(fork):
    fork.recuse("merge", "upstream")
    fork.git("merge", "--abort")
    refused(fork, "ended with git", "resume")
    fork.commit({"c": "c\n"})
    refused(fork, "HEAD has moved", "resume")
    refused(fork, "no merge by Recuse to undo", "undo")


def test_a_run_from_a_later_version(fork):
    fork.recuse("merge", "upstream")
    (record,) = (fork.root / ".git/recuse/runs").iterdir()
    record.write_text(record.read_text().replace('"format": 2', '"format": 99'))
    refused(fork, "later version", "status")


def test_outside_a_repository(tmp_path):
    (tmp_path / "plain").mkdir()
    outcome = Fork(tmp_path / "plain").recuse("status")
    assert outcome.status == 2
    assert "inside a git repository" in outcome.err


def test_a_near_name_is_suggested(fork):
    for name in "up/master", "up/maint":
        fork.git("update-ref", f"refs/remotes/{name}", "upstream")
    for typed, meant in ("up/main", "up/master"), ("upstraem", "upstream"), ("maint", "up/maint"):
        assert f"Did you mean '{meant}'?" in fork.recuse("merge", typed).err
    assert "Did you mean" not in fork.recuse("merge", "nowhere").err
