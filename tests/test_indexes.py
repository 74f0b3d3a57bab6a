"""The short cuts of searches give what the plain search gives."""

import random

from pathspec import GitIgnoreSpec

from recuse.core.globs import matches, mistake_in
from recuse.core.inverted_index import InvertedIndex


def test_an_inverted_index_answers_alike_before_and_after_it_is_built():
    chance = random.Random(1)
    keys = [b"%d" % number for number in range(200)]
    sets = [(number, set(chance.sample(keys, chance.randrange(6)))) for number in range(60)]
    index = InvertedIndex(sets)
    for key in keys * 2:
        assert list(index[key]) == [value for value, own in sets if key in own]


def test_globs_pick_what_gitignore_does():
    chance = random.Random(2)
    parts = ["a", "bc", ".e", "*", "**", "?", "/", "[ab]", "[!a]", "\\*", " ", "!"]
    globs = ["".join(chance.choices(parts, k=chance.randint(1, 4))) for _ in range(300)]
    globs = [glob for glob in globs if not mistake_in(glob)]
    names = ["a", "b", "bc", "a.e", "*", "a bc", "!a", ".e"]
    paths = ["/".join(chance.choices(names, k=chance.randint(1, 3))) for _ in range(60)]
    assert all(GitIgnoreSpec.from_lines([glob]).patterns[0].include is not None for glob in globs)
    for _ in range(300):
        chosen = chance.sample(globs, 2)
        spec = GitIgnoreSpec.from_lines(chosen)
        assert [matches(it, chosen) for it in paths] == [it in chosen or spec.match_file(it) for it in paths]
