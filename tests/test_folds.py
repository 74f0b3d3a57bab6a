"""Skipping bodies, and skipping equal text in a comparison, must change no answer."""

import random
from collections import Counter
from pathlib import Path

import pytest

import recuse
from recuse.checks.ledger.chunks import chunks
from recuse.core.sides import Versions
from recuse.resolve.conflicted import ConflictedText
from recuse.resolve.verify import Trial
from recuse.syntax.diff import changed_lines, differing_parts
from recuse.syntax.document import Document
from recuse.syntax.languages import language_of
from recuse.syntax.sources import seems_code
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


def method(name, between=""):
    return f"    def {name}(self):\n" + "        call_something_with_a_long_name(1, 2)\n" * 5 + between


def function(name, inside=b"    /* a comment that\n    goes on */\n"):
    return b"void %b(int x) {\n%b%b}\n" % (name, inside, b"    call_something_with_a_long_name(1, 2);\n" * 4)


@pytest.mark.parametrize("between", ["", "# a remark\n", '        s = """\ntext\n"""\n'])
def test_a_method_far_above_is_still_a_duplicate(between):
    above = "class A:\n" + method("a") + method("b") + method("c", between) + method("d")
    region = Versions("", method("e"), method("f")).map(str.encode)
    trial = Trial(ConflictedText("a.py", [above.encode(), region]), {0: method("a").encode()})
    assert trial.broken() == {0: "the function a twice"}


def test_an_audit_finds_a_duplicate_of_a_method_far_above(fork):
    base = "class A:\n" + "".join(map(method, "abcd"))
    ours, theirs = "import os\n" + base, base + method("e")
    fork.diverge({"a.py": base}, {"a.py": ours}, {"a.py": theirs})
    fork.merge_by_hand({"a.py": "import os\n" + theirs + method("a")})
    assert ("duplicate", "a.py") in fork.audit("HEAD").blocking


def test_a_version_that_is_parsed_whole_gains_no_edits():
    base = function(b"f") + function(b"g") + b"int a = 1;\n"
    ours = base.replace(b"a = 1", b"a = = 1")
    *versions, result = (
        Document(text, language_of("A.java")) for text in (base, ours, base, ours + b"int b;\n")
    )
    assert [chunk.lines.base for chunk in chunks(Versions(*versions), result)] == [range(16, 17)]


def test_an_old_error_in_a_skipped_body_still_excuses_a_new_one():
    above = function(b"f", b"    EACH(a) b c d\n")
    region = Versions(b"int a;\n", b"int b;\n", b"int c;\n")
    assert Trial(ConflictedText("a.c", [above, region]), {0: b"    EACH(a) b c d\n"}).broken() == {}


def test_a_side_with_an_error_in_a_skipped_body_is_not_the_sound_one():
    above = "class A:\n" + method("a", "        x = = 1\n        y()\n") + "z = 1\n"
    region = Versions(b"a = 1\n", b"a = 2\n", b"a = = 3\n")
    assert Trial(ConflictedText("a.py", [above.encode(), region]), {0: region.theirs}).broken() == {}


def test_nothing_is_skipped_in_a_text_with_an_error():
    whole = Document(b"int a = = 1;\n" + function(b"f"), language_of("a.c"))
    assert whole.near([range(1)]).skipped == ()


def test_a_text_that_is_asked_about_many_places_is_soon_parsed_once_for_all():
    whole = Document(b"".join(function(b"f%d" % number) for number in range(30)), language_of("a.c"))
    assert len({whole.peek([range(line, line + 1)]) for line in range(len(whole.lines))}) <= 4


@pytest.mark.parametrize("start", [b'let s = "a', b'var s = @"a ""b""', b"$s = 'a", b"f('a"])
def test_a_later_line_of_a_string_does_not_seem_code(start):
    assert not seems_code(start + b"\n  name", len(start) + 3)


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
