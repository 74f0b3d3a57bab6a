"""What saves a diff or a merge must change no answer."""

import random
from collections import Counter

import pytest

from recuse.syntax import diff, limits, parsing
from recuse.syntax.diff import changed_lines, differing_parts
from recuse.syntax.document import Document
from recuse.syntax.errors import strict_error
from recuse.syntax.languages import language_of, python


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


@pytest.mark.parametrize("at", [0, 1, 50, 99, 100])
@pytest.mark.parametrize("removed", [0, 3])
def test_a_diff_without_the_shared_ends_is_the_same(monkeypatch, at, removed):
    lines = [b"line %d\n" % n for n in range(100)]
    texts = b"".join(lines), b"".join([*lines[:at], b"new\n", *lines[at + removed :]])
    whole = diff.diff_texts(*texts)
    monkeypatch.setattr(limits, "HUGE", 0)
    monkeypatch.setattr(diff, "_CONTEXT", 11)
    assert diff.diff_texts(*texts) == whole


def nodes(document):
    found = [document.root]
    for node in found:
        found += node.children
    return found


@pytest.mark.parametrize(
    "text",
    [
        "a = 2\n\ndef f():\n    return a\n    # end\nb = [1]",
        "if a:\n  def f():\n    return a\nb = 1\n",
        "a = (\nb = 1\n",
    ],
)
def test_a_version_that_shares_a_syntax_tree_reads_as_it_does_alone(monkeypatch, text):
    def shape(text):
        document = Document(text, language_of("a.py"))
        return document, [(it.type, it.range) for it in nodes(document)]

    alone = shape(text.encode())[1]
    monkeypatch.setattr(parsing, "_QUICK", 0)
    monkeypatch.setattr(parsing, "_LARGE", 0)
    other, before = shape(b"a = 1\ndef f():\n    return a\nb = 1\n")
    assert shape(text.encode())[1] == alone
    assert [(it.type, it.range) for it in nodes(other)] == before


def test_parents_are_found_in_any_order():
    document = Document(b"if (a) { f(b, [c]) } else if (d) g(; else e\n", language_of("a.js"))
    found = nodes(document) * 2
    random.Random(0).shuffle(found)
    assert [document.parents.of(it) for it in found] == [it.parent for it in found]


@pytest.mark.parametrize(
    "text",
    [
        b'a = 1\nb = """\ndef f(:\nc = \n"""\n@a\ndef f(): pass\n',
        b"a = 1\nb = 2\ndef f(x, x): pass\nc = 3\n",
        b"a = 1\nb = 2\nc = 3\nif c:\n    global b\n",
        b"a = 1\nb = 2\nfrom __future__ import annotations\n",
        b"from __future__ import annotations\na = 1\ndef f():\n    x: (yield) = 1\n",
        b"# coding: ascii\na = 1\nb = '\xc3\xa9'\n",
    ],
)
def test_python_that_is_compiled_in_pieces_has_the_errors_of_the_whole(monkeypatch, text):
    document = Document(text, language_of("a.py"))
    whole = strict_error(document)
    monkeypatch.setattr(python, "_PIECE", 1)
    assert strict_error(document) == whole
