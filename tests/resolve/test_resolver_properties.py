"""Random edits to small programs. Each text is one region between a fixed head and foot."""

import ast
import contextlib
import random

from recuse.core.sides import Versions
from recuse.ledger.chunks import chunks
from recuse.ledger.compare import build_account
from recuse.resolve.choose import choose
from recuse.resolve.conflicted_text import ConflictedText
from recuse.syntax.document import Document

HEAD, FOOT = b"# caf\xc3\xa9 \t\nX = 0\n", b"Y =  9 # no final newline"
BASE = [
    "import abc",
    "from lib import a, m",
    "LIMIT = 1",
    "def f(x, y):",
    "    total = add(x, y)",
    "    log(total)",
    "    return total",
]


def mutated(chance, tag):
    while True:
        with contextlib.suppress(SyntaxError):
            ast.parse(text := any_edits(chance, tag))
            return text


def any_edits(chance, tag):
    lines = list(BASE)
    for number in range(chance.randint(1, 3)):
        at, word = chance.randrange(len(lines)), f"{tag}{number}"
        line = lines[at]
        indent = line[: len(line) - len(line.lstrip())]
        lines[at : at + 1] = chance.choice(
            [
                [f"{indent}{word} = 0", line],
                [f"{indent}import {word}", line],
                [line.replace("x", word, 1)],
                [line.replace(" a,", f" a, {word},").replace("y)", f"y, {word})")],
                [line.replace("(", "(\n" + indent + "        ")],
                [line] if line.startswith("def") or "return" in line else [],
                [f"{indent}if {word}:", f"    {line}"] if indent else [line],
            ]
        )
    return "".join(f"{line}\n" for line in lines).encode()


def merged(base, ours, theirs):
    text = ConflictedText("m.py", [HEAD, Versions(base, ours, theirs), FOOT])
    (answer,) = choose(text)
    return text, answer


def test_merging_with_the_base_returns_the_other_side():
    base = "".join(f"{line}\n" for line in BASE).encode()
    for seed in range(150):
        side = mutated(random.Random(seed), "new")
        for texts in ((base, side, base), (base, base, side), (base, side, side)):
            answer = merged(*texts)[1]
            assert (answer.text, answer.reliable) == (side, True), seed


def test_a_settled_text_passes_the_ledger_parses_and_keeps_its_surroundings():
    base, settled = "".join(f"{line}\n" for line in BASE).encode(), 0
    for seed in range(600):
        chance = random.Random(seed)
        text, answer = merged(base, mutated(chance, "ours"), mutated(chance, "theirs"))
        if answer and answer.reliable:
            settled += 1
            content = text.filled([answer.text])[0]
            result = Document(content, text.documents.base.language)
            found = build_account(text.path, text.documents, result, chunks(text.documents, result))
            assert not any(item.missing or item.back for item in found.items), seed
            assert content.startswith(HEAD)
            assert content.endswith(FOOT)
            ast.parse(content)
    assert settled > 200
