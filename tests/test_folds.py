"""Skipping bodies, and skipping equal text in a comparison, must change no answer."""

import random
from collections import Counter
from pathlib import Path

import pytest

import recuse
from recuse.syntax.diff import changed_lines, differing_parts
from recuse.syntax.document import Document
from recuse.syntax.languages import language_of
from recuse.syntax.tokens import tokens

HEADERS = {
    "a.go": ("package a\n", "func f{}(x int) {{", ""),
    "a.c": ("", "void f{}(int x)\n{{", ""),
    "a.cpp": ("namespace n {\n", "void f{}(int x) {{", "}\n"),
    "a.rs": ("impl A {\n", "fn f{}(x: u8) {{", "}\n"),
    "a.ts": ("", "export function f{}(x: number) {{", ""),
    "A.java": ("class A {\n", "void f{}(int x) {{", "}\n"),
    "A.cs": ("class A {\n", "void F{}(int x)\n{{", "}\n"),
    "a.php": ("<?php\n", "function f{}($x) {{", ""),
}
STATEMENTS = [
    "    call_something_with_a_long_name(1, 2, 3);",
    '    say("a } in a string");',
    "    // a { in a comment",
    "    /* a comment that\n}\n    goes on */",
    "    if (ready) {\n" + "        call_something_else_inside(4, 5, 6);\n" * 4 + "    }",
    "",
]
LONG_STRINGS = {
    "a.go": "    s := `\n}\nfunc g() {\n    `",
    "a.ts": "    s = `\n}\nfunction g() {\n    `;",
    "a.rs": '    s = "\n}\nfn g() {\n    ";',
    "a.php": "    $s = <<<END\n}\nfunction g() {\nEND;",
    "a.c": "#if A\n    a();\n#else\n    b();\n#endif",
}


def program(path, dice):
    head, header, foot = HEADERS[path]
    choices = [*STATEMENTS, LONG_STRINGS.get(path, "")]
    bodies = ("\n".join(dice.choices(choices, k=dice.randint(1, 6))) for _ in range(8))
    functions = (f"{header.format(number)}\n{body}\n}}\n\n" for number, body in enumerate(bodies))
    return (head + "".join(functions) + foot).encode()


def facts(document, line):
    offset = document.first_offset(line)
    return tokens(document, line), document.place_of(line), document.nesting_at(offset), document.has_errors


def skipped_nodes(path, text, dice):
    whole = Document(text, language_of(path))
    first = dice.randrange(len(whole.lines))
    lines = range(first, min(first + dice.randint(1, 12), len(whole.lines)))
    view = whole.near([lines])
    assert [facts(view, line) for line in lines] == [facts(whole, line) for line in lines], (path, lines)
    assert {it.place for it in view.entities if len(it.place) == 1} == {
        it.place for it in whole.entities if len(it.place) == 1
    }
    return whole.root.descendant_count - view.root.descendant_count


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
@pytest.mark.parametrize("path", HEADERS)
def test_lines_read_the_same_with_other_bodies_skipped(path, ending):
    dice = random.Random(path)
    assert (
        sum(skipped_nodes(path, program(path, dice).replace(b"\n", ending), dice) for _ in range(40)) > 1000
    )


def test_python_reads_the_same_with_other_bodies_skipped():
    dice = random.Random(1)
    files = [
        file for file in sorted(Path(recuse.__file__).parent.rglob("*.py")) if file.stat().st_size > 3000
    ]
    assert sum(skipped_nodes(file.name, file.read_bytes(), dice) for file in files[::3]) > 10_000


def test_a_body_inside_a_comment_is_not_skipped():
    """The comment in the body ends the one around the function."""
    body = b"    call_something_with_a_long_name(1, 2, 3);\n" * 4
    text = b"/*\nfunction f() {\n%b    /* why */\n%b}\n*/\n" % (body, body)
    assert Document(text, language_of("a.js")).near([range(1)]).has_errors


def test_a_text_that_never_closes_its_bodies_is_read_in_bounded_passes():
    text = b"package a\n" + b" // {\n // }\n" * 100_000
    whole = Document(text, language_of("a.go"))
    assert whole.near([range(1)]) is whole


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
