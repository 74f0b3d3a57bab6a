"""Small merges made by hand: `blocked.txt` has those that lose an edit, and `approved.txt` those that do not."""

import re
from pathlib import Path

import pytest
from support.texts import outcomes


def cases(name):
    """A case is a line `=== PATH: NAME`, and then the base, ours, theirs and the result, each under `--- WHICH`."""
    _, *parts = re.split(r"(?m)^=== (.*)\n", Path(__file__).with_name(name).read_text())
    return [
        pytest.param(title.partition(":")[0], re.split(r"(?m)^--- \w+\n", body)[1:], id=title)
        for title, body in zip(parts[::2], parts[1::2], strict=True)
    ]


def is_lost(path, texts):
    return any(outcome in ("lost", "reworded") for _, outcome in outcomes(path, *texts))


@pytest.mark.parametrize(("path", "texts"), cases("blocked.txt"))
def test_blocked(path, texts):
    assert is_lost(path, texts)


@pytest.mark.parametrize(("path", "texts"), cases("approved.txt"))
def test_approved(path, texts):
    assert not is_lost(path, texts)
