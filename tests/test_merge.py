import json
import os
import subprocess

import pytest
from support.repositories import RECUSE, Fork

TEXT = "".join(f"line {n}\n" for n in range(30))
LFS = "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n"


def edit(number, word, text=TEXT):
    return text.replace(f"line {number}\n", f"{word} {number}\n")


@pytest.fixture
def clean(fork):
    return fork.diverge(
        {"both": TEXT, "gone": "x\n", "same": "s\n", "old": TEXT + "old\n"},
        {"both": edit(2, "ours"), "mine": "m\n"},
        {"both": edit(20, "theirs"), "gone": None, "dir/new": "n\n", "old": None, "renamed": TEXT + "old\n"},
    )


@pytest.fixture
def conflicted(fork):
    return fork.diverge(
        {"a": TEXT, "same": "s\n"}, {"a": edit(2, "ours")}, {"a": edit(2, "theirs"), "new": "n\n"}
    )


def assert_like_git(fork, name="upstream"):
    """Merge with git, take that back, and merge with Recuse."""
    fork.git("merge", "--no-ff", "--no-commit", name, check=False)
    by_git = fork.state(), fork.git("status", "--porcelain")
    fork.git("merge", "--abort")
    outcome = fork.json("merge", name)
    assert (fork.state(), fork.git("status", "--porcelain")) == by_git
    return outcome


def test_a_clean_merge_is_left_as_git_would_and_can_be_committed(clean):
    assert assert_like_git(clean).status == 0
    parents = clean.git("rev-parse", "main", "upstream").split()
    clean.git("commit", "--no-edit")
    assert clean.git("log", "-1", "--format=%P").split() == parents
    assert clean.git("log", "-1", "--format=%s").startswith("Merge branch 'upstream'")


@pytest.mark.parametrize("style", ["merge", "diff3", "zdiff3"])
@pytest.mark.parametrize(
    "texts",
    [
        (TEXT, edit(2, "ours"), edit(2, "theirs")),
        ("x = 1", "x = 2", "x = 3"),
        ("a\r\nx = 1\r\n", "a\r\nx = 2\r\n", "a\r\nx = 3\r\n"),
        ("x = 1\n", "same\nx = 2\nend\n", "same\nx = 3\nend\n"),
        ("x = 1\n", "x = 2\n=======\nours\n", "x = 3\n=======\ntheirs\n"),
    ],
)
def test_a_conflict_is_left_as_git_would(fork, style, texts):
    fork.git("config", "merge.conflictStyle", style)
    fork.diverge(*({"a": text} for text in texts))
    assert assert_like_git(fork).status == 1
    assert (
        "unmerged"
        in subprocess.run(["git", "commit", "-m", "x"], cwd=fork.root, capture_output=True, text=True).stderr
    )


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        ({"a": TEXT}, {"a": edit(2, "ours")}, {"a": None}),
        ({"a": TEXT}, {"a": None, "b": TEXT}, {"a": None, "c": TEXT}),
        ({"a": TEXT}, {"a": None, "b": TEXT}, {"a": None}),
        ({"k": "k\n"}, {"a": "x = 1\n"}, {"a": "x = 2\n"}),
        ({"k": "k\n"}, {"a": "file\n"}, {"a/b": "in a directory\n"}),
        ({"a": b"\0one"}, {"a": b"\0two"}, {"a": b"\0three"}),
        ({"a": LFS % ("a" * 64, 1)}, {"a": LFS % ("b" * 64, 1)}, {"a": b"\0"}),
    ],
    ids=["modify/delete", "rename/rename", "rename/delete", "add/add", "file/directory", "binary", "lfs"],
)
@pytest.mark.parametrize("side", ["ours", "theirs"])
def test_conflicts_over_whole_files_and_taking_one_side(fork, base, ours, theirs, side):
    fork.diverge(base, ours, theirs)
    assert assert_like_git(fork).status == 1
    assert fork.json("decide", side, "--rule", "conflict", "--scripted").blocking == []
    assert fork.git("write-tree") == fork.git(
        "rev-parse", f"{'main' if side == 'ours' else 'upstream'}^{{tree}}"
    )


def test_two_lfs_pointers_are_never_blended(fork):
    fork.diverge(*({"a.png": LFS % pair} for pair in (("a" * 64, 1), ("b" * 64, 1), ("a" * 64, 2))))
    assert fork.json("merge", "upstream").blocking == [("conflict", "a.png")]
    assert fork.json("decide", "theirs", "--rule", "conflict", "--scripted").status == 0
    assert fork.read("a.png") == LFS % ("a" * 64, 2)


def test_the_plan_counts_files_and_changes_nothing(clean):
    before, stored = clean.state(), sorted((clean.root / ".git").iterdir())
    report = clean.plan().report
    assert report["stats"]["files"] == {
        "unchanged": 1,
        "upstream_only": 3,
        "fork_only": 1,
        "both": 1,
        "added": 2,
        "deleted": 1,
        "renamed": 1,
    }
    assert [(row["file"], row["handler"]) for row in report["plan"]] == [("both", "git")]
    assert clean.blob(report["tree"], "both") == edit(2, "ours", edit(20, "theirs"))
    assert (clean.state(), sorted((clean.root / ".git").iterdir())) == (before, stored)


def test_a_dry_run_needs_no_checkout_and_no_ref(conflicted, tmp_path):
    bare = Fork.create(tmp_path / "bare", "--bare")
    bare.write({"objects/info/alternates": f"{conflicted.root}/.git/objects\n"})
    ours, theirs = conflicted.git("rev-parse", "main", "upstream").split()
    assert bare.json("merge", theirs, "--into", ours, "--dry-run").blocking == [("conflict", "a")]


def test_commit_makes_two_parents_even_where_git_could_fast_forward(fork):
    fork.start({"a": "1\n"}).commit({"a": "2\n"})
    fork.git("checkout", "-q", "main")
    parents = fork.git("rev-parse", "main", "upstream").split()
    assert fork.recuse("merge", "upstream", "--commit").status == 0
    assert fork.git("log", "-1", "--format=%P").split() == parents
    before = fork.state()
    again = fork.recuse("merge", "upstream")
    assert (again.status, fork.state()) == (0, before)
    assert "Already up to date" in again.out


def test_commit_is_withheld_while_something_blocks(conflicted):
    head = conflicted.git("rev-parse", "HEAD")
    assert conflicted.recuse("merge", "upstream", "--commit").status == 1
    assert conflicted.git("rev-parse", "HEAD") == head


def test_a_hook_cannot_change_what_was_checked(clean):
    clean.write({".git/hooks/pre-commit": "#!/bin/sh\ngit rm -qf mine\n"})
    (clean.root / ".git/hooks/pre-commit").chmod(0o755)
    head = clean.git("rev-parse", "HEAD")
    assert clean.recuse("merge", "upstream", "--commit").status == 3
    assert clean.git("rev-parse", "HEAD") == head
    assert clean.json("resume").blocking == [("lost", "mine")]


def test_links_modes_and_odd_names(fork):
    odd = ["a b", "-dash", "ü/:(x)*", 'quo"te\n', os.fsdecode(b"caf\xe9")]
    fork.start(dict.fromkeys(odd, TEXT) | {"run": TEXT})
    (fork.root / "link").symlink_to("run")
    (fork.root / "run").chmod(0o755)
    fork.commit(dict.fromkeys(odd, edit(2, "theirs")))
    fork.commit(dict.fromkeys([*odd, "run"], edit(2, "ours")), on="main")
    assert assert_like_git(fork).blocking == [("conflict", name) for name in sorted(odd)]
    assert fork.recuse("status").status == 1
    assert fork.json("decide", "ours", "--rule", "conflict", "--scripted").status == 0


@pytest.mark.parametrize("both", [False, True])
def test_submodules(fork, both):
    def point(digit):
        fork.git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},sub")
        fork.git("commit", "-qm", "Point")

    (fork.root / "sub").mkdir()
    point("1")
    fork.git("branch", "main")
    point("2")
    fork.commit({"a": "a\n"}, on="main")
    if both:
        point("3")
        assert fork.json("merge", "upstream").blocking == [("conflict", "sub")]
        assert fork.json("resume").blocking == [("conflict", "sub")]
        assert fork.json("decide", "theirs", "--glob", "sub", "--scripted").status == 0
    else:
        assert fork.json("merge", "upstream").status == 0
    assert fork.json("resume", "--commit").status == 0
    assert fork.git("rev-parse", "HEAD:sub") == "2" * 40


def test_criss_cross_bases(fork):
    fork.diverge({"a": TEXT}, {"a": edit(2, "ours")}, {"a": edit(10, "theirs")})
    first = fork.git("rev-parse", "main")
    fork.git("merge", "-q", "upstream")
    fork.commit({"a": fork.read("a").replace("ours 2", "ours again")})
    fork.git("checkout", "-q", "upstream")
    fork.git("merge", "-q", first)
    fork.commit({"a": fork.read("a").replace("theirs 10", "theirs again")})
    fork.git("checkout", "-q", "main")
    assert len(fork.git("merge-base", "--all", "main", "upstream").split()) == 2
    outcome = assert_like_git(fork)
    assert (outcome.status, outcome.outcomes("ours"), outcome.outcomes("theirs")) == (0, {"kept"}, {"kept"})


def test_a_linked_work_tree(conflicted, tmp_path):
    conflicted.git("worktree", "add", "-q", "-b", "sync", str(tmp_path / "linked"))
    before, linked = conflicted.state(), Fork(tmp_path / "linked")
    assert assert_like_git(linked).status == 1
    assert conflicted.state() == before
    assert conflicted.recuse("resume").status == 2


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout_shows_only_what_is_in_conflict(fork, index):
    fork.diverge(
        {"in/a": TEXT, "out/a": TEXT, "far/b": TEXT},
        {"out/a": edit(2, "ours")},
        {"in/a": edit(2, "theirs"), "out/a": edit(2, "theirs"), "far/b": edit(2, "theirs"), "far/c": "c\n"},
    )
    fork.git("sparse-checkout", "set", index, "in")
    assert assert_like_git(fork).blocking == [("conflict", "out/a")]
    assert fork.json("decide", "theirs", "--rule", "conflict", "--scripted").status == 0
    assert fork.json("resume", "--commit").status == 0
    assert fork.git("rev-parse", "HEAD^{tree}") == fork.git("rev-parse", "upstream^{tree}")
    assert not (fork.root / "far").exists()


def test_sha_256(tmp_path):
    fork = Fork.create(tmp_path / "new", "--object-format=sha256")
    fork.diverge({"a": TEXT, "b": "b\n"}, {"a": edit(2, "ours")}, {"a": edit(2, "theirs"), "b": None})
    assert assert_like_git(fork).status == 1
    fork.recuse("decide", "ours", "--rule", "conflict", "--scripted")
    assert fork.json("resume", "--commit").status == fork.audit().status == 0


def test_autocrlf_and_other_awkward_settings(conflicted):
    for setting in (
        "core.autocrlf=true",
        "core.quotePath=true",
        "diff.external=false",
        "diff.renames=copies",
        "core.splitIndex=true",
    ):
        conflicted.git("config", *setting.split("="))
    assert assert_like_git(conflicted).status == 1
    assert conflicted.json("decide", "theirs", "--rule", "conflict", "--scripted").status == 0
    assert conflicted.blob("", "a") == edit(2, "theirs")


def test_a_partial_clone_fetches_what_it_lacks(clean, tmp_path):
    clean.git("config", "uploadpack.allowFilter", "true")
    clean.git(
        "clone", "-q", "--filter=blob:none", "-b", "main", clean.root.as_uri(), str(tmp_path / "partial")
    )
    partial = Fork(tmp_path / "partial")
    plan = partial.json("merge", "origin/upstream", "--dry-run")
    assert plan.status == 0
    assert "dir/new" not in [item["file"] for item in plan.report["not_checked"]]
    assert partial.json("merge", "origin/upstream").status == 0
    assert partial.read("dir/new") == "n\n"


def test_it_runs_from_a_subdirectory_as_its_own_process(conflicted):
    (conflicted.root / "sub").mkdir()
    command = [*RECUSE, "merge", "upstream", "--model", "none", "--format", "json"]
    done = subprocess.run(command, cwd=conflicted.root / "sub", capture_output=True)
    assert (done.returncode, json.loads(done.stdout)["blocking"][0]["file"]) == (1, "a")


def test_a_failed_write_rolls_back(clean):
    clean.write({".git/info/attributes": "renamed filter=broken\n", "same": "uncommitted\n"})
    clean.git("config", "filter.broken.smudge", "false")
    clean.git("config", "filter.broken.clean", "cat")
    clean.git("config", "filter.broken.required", "true")
    before = clean.state()
    outcome = clean.recuse("merge", "upstream")
    assert (outcome.status, clean.state()) == (3, before)
    assert "Nothing was changed" in outcome.err
    clean.git("config", "filter.broken.smudge", "cat")
    assert clean.recuse("merge", "upstream").status == 0


@pytest.mark.parametrize("then", ["resume", "undo"])
def test_a_run_killed_while_writing_can_go_either_way(clean, then):
    before = clean.state()
    clean.write({".git/info/attributes": "renamed filter=fatal\n"})
    clean.git("config", "filter.fatal.smudge", "kill -9 0")
    killed = subprocess.run([*RECUSE, "merge", "upstream"], cwd=clean.root, start_new_session=True)
    assert killed.returncode == -9
    assert clean.state() != before
    clean.git("config", "--unset", "filter.fatal.smudge")
    assert clean.recuse("status").status == 3
    assert clean.recuse(then).status == 0
    if then == "undo":
        assert clean.state() == before
    else:
        assert clean.git("write-tree") == clean.git("merge-tree", "--write-tree", "main", "upstream")
        assert clean.git("diff", "--name-only") == ""


def test_workers_give_the_same_report_as_one_process(fork, monkeypatch):
    names = [f"file{n}.txt" for n in range(40)]
    theirs = {name: edit((2, 3, 20)[n % 3], "theirs") for n, name in enumerate(names)}
    fork.diverge(dict.fromkeys(names, TEXT), dict.fromkeys(names, edit(2, "ours")), theirs)
    done = subprocess.run(
        [*RECUSE, "merge", "upstream", "--dry-run", "--format", "json"], cwd=fork.root, capture_output=True
    )
    monkeypatch.setattr("recuse.core.parallel._can_fork", lambda: False)
    alone, forked = fork.plan().report, json.loads(done.stdout)
    assert len(alone["blocking"]) == 14
    assert all(alone[key] == forked[key] for key in ("blocking", "ledger", "tree", "plan"))
