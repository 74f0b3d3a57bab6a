"""What saves a diff or a merge must change no answer."""

import random
from collections import Counter

import pytest

from recuse.syntax.diff import changed_lines, differing_parts


def test_with_a_given_base_git_merges_once(fork):
    fork.diverge({"a": "1\n", ".gitattributes": "a merge=counted\n"}, {"a": "2\n"}, {"a": "3\n"})
    fork.git("config", "merge.counted.driver", "echo run >> runs")
    assert fork.recuse("merge", "upstream", "--base", "nowhere").status == 2
    fork.plan("--base", "main~")
    assert fork.read("runs").split() == ["run"]


@pytest.mark.parametrize("seed", range(40))
def test_the_differing_parts_hold_every_difference(seed):
    dice = random.Random(seed)
    old = [b"line %d of a text\n" % dice.randrange(dice.choice([3, 10**6])) for _ in range(600)]
    new = old.copy()
    for edit in range(dice.randint(1, 6)):
        at = dice.randrange(len(new))
        new[at : at + dice.choice([0, 1, 90])] = [b"new %d\n" % edit] * dice.choice([0, 1, 5000])
    new[-1] = new[-1][: dice.choice([-1, None])]
    texts = b"".join(old), b"".join(new)

    left, right = Counter(old), Counter(new)
    for before, after in differing_parts(*texts):
        left.subtract(before.splitlines(keepends=True))
        right.subtract(after.splitlines(keepends=True))
    assert +left == +right
    assert not -left
    changed = changed_lines(*texts)
    assert all(line.strip() in changed for line in set(old) ^ set(new))
