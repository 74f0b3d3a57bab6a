"""Whatever the change, each changed line is shown once, and can be found again from its quote."""

import random

import pytest

from recuse.court.review.prompt_pieces import ROOM, hunks_between, of_change, shards
from recuse.court.review.quotes import QuoteIndex
from recuse.syntax.document import Document
from recuse.syntax.languages import language_of


def versions(chance):
    def line():
        name = f"n{chance.randrange(10**9)}"
        return chance.choice(
            [f"def {name}():", "", *[f"    {name} = {'1 + ' * chance.choice([0, 0, 90])}1"] * 9]
        )

    old = [line() for _ in range(chance.choice([0, 3, 60, 600]))]
    new = list(old)
    for _ in range(chance.randrange(1, 12)):
        at = chance.randint(0, len(new))
        new[at : at + chance.randrange(4)] = [line() for _ in range(chance.choice([0, 1, 2, 300]))]
    return (
        Document("".join(f"{each}\n" for each in lines).encode(), language_of("a.py")) for lines in (old, new)
    )


@pytest.mark.parametrize("seed", range(40))
def test_passages_hold_each_changed_line_once_and_fit_a_request(seed):
    old, new = versions(random.Random(seed))
    hunks, passages = hunks_between(old, new), of_change("a.py", old, new)
    for each in (passages, [passage.narrowed() for passage in passages]):
        rows = [row for passage in each for row in passage.rows]
        assert [row.line for row in rows if row.sign == "+"] == [line for hunk in hunks for line in hunk.new]
        removed = [old.lines[line].decode()[:-1] for hunk in hunks for line in hunk.old]
        assert [row.text for row in rows if row.sign == "-"] == removed
        assert all(new.lines[row.line].decode() == row.text + "\n" for row in rows if row.sign != "-")
    packed = shards(passages)
    assert [passage for shard in packed for passage in shard] == passages
    assert all(sum(passage.size for passage in shard) < ROOM + 100 for shard in packed)


@pytest.mark.parametrize("seed", range(20))
def test_a_quote_is_found_whatever_its_white_space(seed):
    chance = random.Random(seed)
    lines = [f"    name_{number} = call({number}, x)\r\n".encode() for number in range(50)]
    span = range(start := chance.randrange(45), start + chance.randint(1, 5))
    quote = "".join(
        word + chance.choice(["", " ", "\n\t"]) for line in span for word in lines[line].decode().split()
    )
    assert QuoteIndex(lines).find(quote, lambda found: found.start) == span
    assert QuoteIndex(lines).find(quote + "\nmade_up()", lambda found: found.start) is None
