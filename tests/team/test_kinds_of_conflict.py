"""Every kind of conflict is the same question, whoever began the merge, and its answer lasts and travels."""

import json

import pytest
from support.limits_module import decide, module, open_ids


def lock(version):
    packages = {
        f"node_modules/{name}": {"version": f"1.0.{version}", **dict.fromkeys("pqrst", name)} for name in "ab"
    }
    return json.dumps({"lockfileVersion": 3, "packages": packages}, indent=2) + "\n"


def each(name, *texts):
    return tuple({name: text} for text in texts)


KINDS = {
    "binary": each("a.bin", b"\0a", b"\0b", b"\0c"),
    "deleted": each("a.py", module(), None, module(2)),
    "added": ({"x": "1\n"}, {"a.txt": "one\n"}, {"a.txt": "two\n"}),
    "crlf": each("a.py", *(module(n, n).replace("\n", "\r\n") for n in range(3))),
    "no final newline": each("a.txt", "a\nb", "a\nc", "a\nd"),
    "lockfile": each("package-lock.json", *map(lock, range(3))),
    "renamed": ({"a.py": module()}, {"a.py": None, "b.py": module(1)}, {"a.py": module(2)}),
    "renamed twice": ({"a.py": module()}, {"a.py": None, "b.py": module()}, {"a.py": None, "c.py": module()}),
    "renamed and edited twice": (
        {"a.py": module()},
        {"a.py": None, "b.py": module(1)},
        {"a.py": None, "c.py": module(0, 2)},
    ),
    "their file, our folder": ({"x": "1\n"}, {"d/a": "1\n"}, {"d": "2\n"}),
    "our file, their folder": ({"x": "1\n"}, {"d": "1\n"}, {"d/a": "2\n"}),
}
BEGINNINGS = {
    "pull": ("pull", "--no-rebase", ".", "upstream"),
    "pick": ("cherry-pick", "upstream"),
}
kinds = pytest.mark.parametrize("kind", KINDS)


def answered_in_own_merge(fork, choice):
    """The blockers of a merge that Recuse begins, and the tree after that choice."""
    blocking = fork.json("merge", "upstream").blocking
    outcome = decide(fork, choice, "--rule", "conflict")
    return blocking, (outcome.status, outcome.report["tree"])


def ending(fork, outcome):
    assert fork.git("ls-files", "--others") == ""
    return outcome.status, outcome.report["tree"]


@kinds
@pytest.mark.parametrize("how", BEGINNINGS)
def test_an_adopted_conflict_is_asked_and_answered_as_any_other(fork, clone_of, kind, how):
    other = clone_of(fork.diverge(*KINDS[kind]))
    other.git("branch", "upstream", "origin/upstream")
    blocking, result = answered_in_own_merge(other, "theirs")
    fork.git(*BEGINNINGS[how], check=False)
    assert [rule for rule, _ in fork.json("status").blocking] == [rule for rule, _ in blocking]
    assert ending(fork, decide(fork, "theirs", "--rule", "conflict")) == result


@kinds
def test_an_answer_lasts_travels_and_can_be_taken_back(fork, clone_of, kind):
    other = clone_of(fork.diverge(*KINDS[kind]))
    other.git("config", "merge.conflictStyle", "zdiff3")
    blocking, result = answered_in_own_merge(fork, "theirs")
    fork.recuse("undo")
    assert ending(fork, fork.json("merge", "upstream")) == result
    fork.git("merge", "--abort")
    fork.git(*BEGINNINGS["pull"], check=False)
    assert ending(fork, fork.json("resume")) == result
    fork.recuse("share", "mine")
    other.git("fetch", "-q", "origin", "refs/recuse/shared/mine")
    outcome = other.json("take", "FETCH_HEAD", "--scripted")
    assert ending(other, outcome) == result
    for decision in reversed(outcome.report["decisions"]):
        decide(other, "--take-back", decision["finding"])
    assert len(open_ids(other)) == len(blocking)
