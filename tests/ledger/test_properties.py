"""Random edits to random programs, with the right merge known by construction."""

import random

import pytest

from recuse.core.sides import Side, Versions
from recuse.ledger.chunks import chunks
from recuse.ledger.compare import build_account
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
        return build_account(self.path, versions, result, chunks(versions, result))


@pytest.mark.parametrize("wrapped", [False, True])
def test_the_right_merge_has_no_finding(wrapped):
    for seed in range(80):
        program = Program(seed)
        found = program.account(program.edits[Side.OURS] | program.edits[Side.THEIRS], wrapped)
        assert [item for item in found.items if item.is_lost] == [], seed
        assert found.surpluses == [], seed


@pytest.mark.parametrize("wrapped", [False, True])
def test_any_one_dropped_edit_is_lost(wrapped):
    for seed in range(80):
        program = Program(seed)
        side = program.random.choice(list(Side))
        edits = program.edits[Side.OURS] | program.edits[Side.THEIRS]
        del edits[program.random.choice(list(program.edits[side]))]
        found = program.account(edits, wrapped)
        assert side in {item.side for item in found.items if item.is_lost}, seed


def spoiled(seed, spoil):
    """The sides that lose something when `spoil` changes a new statement, and the side that wrote it."""
    program = Program(seed)
    edits = program.edits[Side.OURS] | program.edits[Side.THEIRS]
    written = [
        (side, slot, line)
        for side in Side
        for slot, lines in program.edits[side].items()
        for line in lines
        if line not in program.base[slot]
    ]
    side, slot, line = program.random.choice(written)
    changes = spoil(program, program.base | edits, slot, line)
    if changes is None:
        return None, side
    return {item.side for item in program.account(edits | changes, False).items if item.is_lost}, side


def past_an_old_statement(program, statements, slot, line):
    """To the far side of a statement that nobody changed, in the same function."""
    edited = {*program.edits[Side.OURS], *program.edits[Side.THEIRS]}
    others = [each for each in program.slots if each[0] == slot[0] and each not in edited]
    if not others:
        return None
    other = program.random.choice(others)
    there = [*statements[other], line] if other > slot else [line, *statements[other]]
    return {slot: [each for each in statements[slot] if each != line], other: there}


def to_another_function(program, statements, slot, line):
    other = (slot[0] + 1) % 4, slot[1]
    return {slot: [each for each in statements[slot] if each != line], other: [*statements[other], line]}


def replaced_by(*templates):
    def spoil(program, statements, slot, line):
        template = dict(zip(SHAPES, templates, strict=False)).get(program.path)
        return template and {slot: [template.format(line) if it == line else it for it in statements[slot]]}

    return spoil


def reworded(program, statements, slot, line):
    new = program.random.choice([line.replace(")", ", extra)"), line.replace("(", "_all("), f"not_{line}"])
    return {slot: [new if each == line else each for each in statements[slot]]}


SPOILS = {
    "misplaced": past_an_old_statement,
    "in another function": to_another_function,
    "commented out": replaced_by("# {}", "// {}", "/* {} */"),
    "behind a return": replaced_by("return\n    {}", "return\n\t{}", "return;\n  {}"),
    "under a new condition": replaced_by(
        "if debug:\n        {}", "if debug {{\n\t\t{}\n\t}}", "if (debug)\n    {}"
    ),
    "under false": replaced_by(
        "if False:\n        {}", "if false {{\n\t{}\n\t}}", "if (false) {{\n  {};\n  }}"
    ),
    "reworded": reworded,
}


@pytest.mark.parametrize("name", SPOILS)
def test_an_edit_that_is_spoiled_blocks(name):
    for seed in range(60):
        losers, side = spoiled(seed, SPOILS[name])
        assert losers is None or side in losers, seed
