"""Nothing is written through a link, or outside the repository."""

import pytest


@pytest.fixture
def outside(tmp_path):
    folder = tmp_path / "outside"
    folder.mkdir()
    (folder / "f").write_text("Not the repository's\n")
    yield folder
    assert {file.name: file.read_text() for file in folder.iterdir()} == {"f": "Not the repository's\n"}


def link(fork, name, target):
    path = fork.root / name
    if path.is_dir():
        path.rename(fork.root.parent / "moved")
    path.unlink(missing_ok=True)
    path.symlink_to(target)


@pytest.mark.parametrize("choice", ["ours", "theirs"])
def test_their_link_in_place_of_our_folder(fork, outside, choice):
    fork.start({"d/f": "1\n"})
    link(fork, "d", outside)
    fork.commit({})
    fork.commit({"d/f": "2\n", "d/new": "n\n"}, on="main")
    before = fork.state()
    assert fork.recuse("merge", "upstream").status == 1
    assert fork.recuse("decide", choice, "--rule", "conflict", "--scripted").status < 2
    assert (fork.recuse("undo").status, fork.state()) == (0, before)


@pytest.mark.parametrize(("name", "target"), [("d", ""), ("d/f", "f")])
def test_a_link_that_the_user_makes_during_a_merge(fork, outside, name, target):
    fork.diverge({"d/f": "1\n"}, {"d/f": "2\n"}, {"d/f": "3\n", "d/new": "n\n"})
    before = fork.state()
    fork.recuse("merge", "upstream")
    link(fork, name, outside / target)
    assert fork.recuse("decide", "theirs", "--rule", "conflict", "--scripted").status == 2
    assert "Not the repository's" not in (resumed := fork.json("resume")).out
    assert resumed.status == 1
    assert (fork.recuse("undo").status, fork.state()) == (0, before)


def test_an_untracked_link_where_their_folder_goes(fork, outside):
    fork.diverge({"a": "1\n"}, {"a": "2\n"}, {"d/f": "theirs\n"})
    link(fork, "d", outside)
    outcome = fork.recuse("merge", "upstream")
    assert (outcome.status, "untracked files:\n  d\n" in outcome.err) == (2, True)


@pytest.mark.parametrize("folder", ["..", ".git", ".GIT"])
def test_a_tree_that_names_a_place_outside(fork, folder):
    fork.diverge({"a": "1\n"}, {"b": "2\n"}, {})
    blob = fork.git("rev-parse", "upstream:a")
    inner = fork.git("mktree", stdin=f"100644 blob {blob}\tplanted\n".encode())
    tree = fork.git("mktree", stdin=f"100644 blob {blob}\ta\n040000 tree {inner}\t{folder}\n".encode())
    fork.git("branch", "-f", "upstream", fork.git("commit-tree", tree, "-p", "upstream", "-m", "Plant"))
    before = fork.state()
    outcome = fork.recuse("merge", "upstream")
    assert (outcome.status > 1, f"{folder}/planted" in outcome.err, fork.state()) == (True, True, before)
    assert not (fork.root / folder / "planted").exists()


def test_setting_up_over_links(fork, outside):
    fork.diverge({"a": "1\n"}, {"a": "2\n"}, {"b": "3\n"})
    link(fork, "recuse.toml", outside / "new")
    link(fork, ".git/hooks/commit-msg", outside / "hook")
    assert fork.recuse("init", "upstream").status == 2
    assert fork.recuse("install", "git").status == 2
