"""Random edits to random programs, with the right merge known by construction."""

import random

import pytest

from recuse.core.report import Outcome
from recuse.core.sides import Side, Versions
from recuse.ledger.books import account
from recuse.ledger.chunks import chunks
from recuse.syntax.document import Document
from recuse.syntax.languages import language_of

SHAPES = {
    "m.py": ("def f{}():\n", "    {}\n", "    pass\n\n"),
    "m.go": ("func f{}() {{\n", "\t{}\n", "}\n\n"),
    "m.js": ("function f{}() {{\n", "  {};\n", "}\n\n"),
    "m.md": ("Part {}\n", "  {}\n", "\n"),
}


class Program:
    """Functions of statements. An edit replaces one statement by any number of others."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.path = self.random.choice(list(SHAPES))
        self.slots = [(f, s) for f in range(4) for s in range(5)]
        self.base = {slot: [f"call{slot[1]}(x, {slot[0]})"] for slot in self.slots}
        chosen = self.random.sample(self.slots, 8)
        self.edits = {
            side: {slot: self._edit(side, slot) for slot in chosen[n::2]} for n, side in enumerate(Side)
        }

    def _edit(self, side, slot):
        (old,), new = self.base[slot], f"{side}{slot[1]}(y)"
        return self.random.choice([[], [new], [old, new], [new, old], [old.replace("x,", f"x + {side},")]])

    def document(self, edits, wrapped=False):
        head, body, foot = SHAPES[self.path]
        statements = self.base | edits
        text = "".join(
            head.format(f) + "".join(body.format(each) for s in range(5) for each in statements[f, s]) + foot
            for f in range(4)
        )
        return Document(
            (text.replace(", ", ",\n        ") if wrapped else text).encode(), language_of(self.path)
        )

    def account(self, edits, wrapped):
        versions = Versions({}, *self.edits.values()).map(self.document)
        result = self.document(edits, wrapped)
        return account(versions, result, chunks(versions, result), dict.fromkeys(Side, lambda text: text))


@pytest.mark.parametrize("wrapped", [False, True])
def test_the_right_merge_has_no_finding(wrapped):
    for seed in range(150):
        program = Program(seed)
        found = program.account(program.edits[Side.OURS] | program.edits[Side.THEIRS], wrapped)
        assert [item for item in found.items if item.outcome is Outcome.LOST] == [], seed
        assert found.surpluses == [], seed


@pytest.mark.parametrize("wrapped", [False, True])
def test_any_one_dropped_edit_is_lost(wrapped):
    for seed in range(150):
        program = Program(seed)
        side = program.random.choice(list(Side))
        edits = program.edits[Side.OURS] | program.edits[Side.THEIRS]
        del edits[program.random.choice(list(program.edits[side]))]
        found = program.account(edits, wrapped)
        assert side in {item.side for item in found.items if item.outcome is Outcome.LOST}, seed
