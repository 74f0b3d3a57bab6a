"""A clone without blobs or trees gets the verdict of a full one."""

import pytest
from support.repositories import Fork

COMMANDS = [
    "merge origin/upstream --dry-run --into origin/main~1",
    "audit origin/main",
    "replay origin/main",
    "review origin/main --model none",
]


@pytest.fixture
def broken(fork):
    """Upstream renames a function that the fork has begun to call."""
    others = {f"other{number}.py": f"N = {number}\n" for number in range(10)}
    fork.start({"lib.py": "def connect(): ...\n", "film.bin": b"\0film", **others})
    for number in range(12):
        fork.commit({"other0.py": f"N = -{number}\n"})
    fork.commit({"lib.py": "def dial(): ...\n"})
    fork.commit({"sso.py": "from lib import connect\n\nconnect()\n"}, on="main")
    fork.merge_by_hand().git("config", "uploadpack.allowFilter", "true")
    return fork


def clone_of(fork, folder, without):
    fork.git("clone", "-q", "--no-checkout", f"--filter={without}", fork.root.as_uri(), str(folder))
    return Fork(folder)


def downloads(clone):
    return len(list(clone.root.glob(".git/objects/pack/*.promisor")))


@pytest.mark.parametrize(("without", "most"), [("blob:none", 4), ("tree:0", 13)])
@pytest.mark.parametrize("command", COMMANDS)
def test_it_fetches_what_the_checks_need_in_batches(broken, tmp_path, command, without, most):
    clone = clone_of(broken, tmp_path / "clone", without)
    before = downloads(clone)
    outcome = clone.json(*command.split())
    assert (outcome.status, outcome.blocking) == (1, [("interface", "sso.py")])
    assert downloads(clone) - before <= most
    film = broken.git("rev-parse", "HEAD:film.bin")
    assert f"?{film}" in clone.git("rev-list", "--objects", "--missing=print", "--all").split()


@pytest.mark.parametrize("without", ["blob:none", "tree:0"])
@pytest.mark.parametrize("command", COMMANDS)
def test_it_is_incomplete_where_the_remote_is_gone(broken, tmp_path, command, without):
    clone = clone_of(broken, tmp_path / "clone", without)
    clone.git("remote", "set-url", "origin", (tmp_path / "gone").as_uri())
    outcome = clone.recuse(*command.split())
    assert outcome.status == 3
    assert "could not" in outcome.out + outcome.err


def test_with_no_remote_an_absent_blob_is_listed(fork):
    fork.diverge({"a": "a\n"}, {"b": "b\n"}, {"c.py": "C = 1\n"})
    oid = fork.git("rev-parse", "upstream:c.py")
    (fork.root / ".git/objects" / oid[:2] / oid[2:]).unlink()
    assert {"reason": "content is absent from this clone", "file": "c.py"} in fork.plan().report[
        "not_checked"
    ]


def test_a_review_needs_no_tree_of_a_merge_inside_its_range(fork, tmp_path):
    base = fork.commit({"a.py": "A = 1\n"})
    for name in ("b", "c"):
        fork.git("checkout", "-q", "-b", name, base)
        fork.commit({f"{name}.py": "N = 1\n"})
    fork.commit({"d.py": "N = 1\n"}, on="upstream")
    for name in ("b", "c"):
        fork.git("merge", "--no-edit", name)
    fork.git("config", "uploadpack.allowFilter", "true")
    clone = clone_of(fork, tmp_path / "clone", "tree:0")
    clone.git("log", "-p")
    clone.git("diff", base, "HEAD")
    clone.git("remote", "set-url", "origin", (tmp_path / "gone").as_uri())
    assert clone.recuse("review", f"{base}..HEAD", "--model", "none").status == 0
