"""Layout is only what a language is known to ignore. Each case gives a file's name and two texts."""

import pytest

from recuse.syntax.document import Document
from recuse.syntax.languages import language_of
from recuse.syntax.token_runs import differs_in_layout_only

MEANINGS = {
    "a space in SQL's string": ("q.sql", "SELECT '';\n", "SELECT ' ';\n"),
    "dashes in SQL's string": ("q.sql", "SELECT '--a b';\n", "SELECT '--a  b';\n"),
    "the end of SQL's comment": ("q.sql", "-- all\nDROP t;\n", "-- all DROP t;\n"),
    "a hint in SQL": ("q.sql", "SELECT /* + a */ 1;\n", "SELECT /*+ a */ 1;\n"),
    "a space in Kotlin's string": ("m.kt", 'val a = ","\n', 'val a = ", "\n'),
    "a string in Kotlin's template": ("m.kt", 'val a = "${f(",")}"\n', 'val a = "${f(", ")}"\n'),
    "a string in Swift's template": ("m.swift", 'let a = "\\(f(","))"\n', 'let a = "\\(f(", "))"\n'),
    "a new statement in Kotlin": ("m.kt", "val a = b -c\n", "val a = b\n-c\n"),
    "a call in Groovy": ("b.gradle", "println a\n", "println\na\n"),
    "go:embed": ("m.go", "// go:embed a\nvar s string\n", "//go:embed a\nvar s string\n"),
    "the line of go:build": ("m.go", "// a\n//go:build b\n", "// a //go:build b\n"),
    "cgo": ("m.go", '// #define A 1\n// int b;\nimport "C"\n', '// #define A 1 int b;\nimport "C"\n'),
    "the line of a shebang": ("m.py", "\n#!/bin/python\n", "#!/bin/python\n"),
    "the line of noqa": ("m.py", "import a\n# noqa\n", "import a  # noqa\n"),
    "the line of a type comment": ("m.py", "f()\n# type: ignore\n", "f()  # type: ignore\n"),
    "eslint": ("m.js", "f();\n// eslint-disable-line\n", "f(); // eslint-disable-line\n"),
    "a reference": ("m.ts", '// <reference path="a" />\n', '/// <reference path="a" />\n'),
    "a magic comment": ("m.rb", "# a frozen_string_literal: true\n", "# a\n# frozen_string_literal: true\n"),
    "a break after return": (
        "m.js",
        "function f() {\n  return\n  1;\n}\n",
        "function f() {\n  return 1;\n}\n",
    ),
    "a break after yield": (
        "m.js",
        "function* f() {\n  yield\n  a;\n}\n",
        "function* f() {\n  yield a;\n}\n",
    ),
    "a break before ++": ("m.js", "a\n++\nb\n", "a++\nb\n"),
    "an empty statement": ("m.js", "if (a);\nf();\n", "if (a)\nf();\n"),
    "a semicolon before a sign": ("m.js", "a = b\n-c\n", "a = b;\n-c\n"),
    "an escaped quote": ("m.js", 'a = "\\""\n', 'a = "\\\'"\n'),
    "a space before a tag": ("m.jsx", "a = <p>b<i>c</i></p>\n", "a = <p>b <i>c</i></p>\n"),
    "a space after a tag": ("m.tsx", "a = <p><i>c</i>b</p>\n", "a = <p><i>c</i> b</p>\n"),
    "a break after Go's return": (
        "m.go",
        "func f() {\n\treturn\n\tg()\n}\n",
        "func f() {\n\treturn g()\n}\n",
    ),
    "a break before Python's call": ("m.py", "a = f\n(b)\n", "a = f(b)\n"),
    "a format's space": ("m.py", 'a = f"{b:d}"\n', 'a = f"{b: d}"\n'),
    "a space that ends a string's line": ("m.py", 'a = """b\nc"""\n', 'a = """b \nc"""\n'),
    "a break before Ruby's argument": ("m.rb", "puts\na\n", "puts a\n"),
    "a space before Ruby's argument": ("m.rb", "f[1]\n", "f [1]\n"),
    "a space after a macro's name": ("m.c", "#define A (b)\n", "#define A(b)\n"),
    "the end of a macro": ("m.c", "#define A\nint b;\n", "#define A int b;\n"),
    "a blank line in a macro": ("m.c", "#define A \\\n\n  f();\n", "#define A \\\n  f();\n"),
    "a string in a macro": ("m.c", '#define A ","\n', '#define A ", "\n'),
    "YAML's quotes around an escape": ("c.yml", "a: '\\t'\n", 'a: "\\t"\n'),
    "YAML's quotes around yes": ("c.yml", "a: yes\n", "a: 'yes'\n"),
    "quotes in a plain scalar": ("c.yml", "run: echo '$a'\n", 'run: echo "$a"\n'),
    "spaces in YAML's string": ("c.yml", "a: 'b c'\n", "a: 'b  c'\n"),
    "quotes in a block scalar": ("c.yml", "a: |\n  echo '$b'\n", 'a: |\n  echo "$b"\n'),
    "indentation in a block scalar": ("c.yml", "a: |\n  b\n  c\n", "a: |\n  b\n    c\n"),
    "a blank line in a block scalar": ("c.yml", "a: >\n  b\n  c\n", "a: >\n  b\n\n  c\n"),
    "Ruby's quotes around an escape": ("m.rb", "a = '\\t'\n", 'a = "\\t"\n'),
    "Ruby's quotes around code": ("m.rb", "a = '#{b}'\n", 'a = "#{b}"\n'),
    "PHP's quotes around an escape": ("m.php", "<?php\n$a = '\\t';\n", '<?php\n$a = "\\t";\n'),
    "PHP's quotes around a variable": ("m.php", "<?php\n$a = '$b';\n", '<?php\n$a = "$b";\n'),
    "quotes in shell": ("r.sh", "echo '$a'\n", 'echo "$a"\n'),
    "a space before shell's string": ("r.sh", 'a="b"\n', 'a= "b"\n'),
    "a space before a comma in shell": ("r.sh", "f a,b\n", "f a ,b\n"),
    "a space after a backslash": ("r.sh", "f \\ \n  a\n", "f \\\n  a\n"),
    "a heredoc": ("r.sh", "cat <<E\n# a b\nE\n", "cat <<E\n# a  b\nE\n"),
    "CRLF in shell": ("r.sh", "a\r\nb\r\n", "a\nb\n"),
    "one CRLF in a Makefile": ("Makefile", "a:\n\tb\r\n", "a:\n\tb\n"),
    "CRLF after a shebang": ("m.py", "#!/bin/python\r\nf()\r\n", "#!/bin/python\nf()\n"),
    "an empty cell": ("d.tsv", "a\t\tb\n", "a\tb\t\n"),
    "a space in a cell": ("d.csv", "a,b\n", "a,b \n"),
    "a break in a fence": ("R.md", "```\ncd a make\n```\n", "```\ncd a\nmake\n```\n"),
    "a break in indented code": ("R.md", "A\n\n    cd a make\n", "A\n\n    cd a\n    make\n"),
    "a break before an item": ("R.md", "- a - b\n", "- a\n- b\n"),
    "a paragraph": ("R.md", "A.\nB.\n", "A.\n\nB.\n"),
    "a literal block": ("R.rst", "A::\n\n  cd a make\n", "A::\n\n  cd a\n  make\n"),
    "pre": ("i.html", "<pre>a b</pre>\n", "<pre>a\nb</pre>\n"),
    "a script": ("i.html", "<script>\n// a f()\n</script>\n", "<script>\n// a\nf()\n</script>\n"),
    "an attribute": ("a.xml", '<a b="c d"/>\n', '<a b="c  d"/>\n'),
    "a string in CSS": ("a.css", 'a { content: " " }\n', 'a { content: "  " }\n'),
    "a notebook": ("n.ipynb", '{"source": ["  f()"]}\n', '{"source": ["    f()"]}\n'),
    "a doctest": ("m.py", '"""A.\n\n>>> f() 1\n"""\n', '"""A.\n\n>>> f()\n1\n"""\n'),
    "an example in Rust": ("m.rs", '/// ```\n/// f(" ");\n/// ```\n', '/// ```\n/// f("");\n/// ```\n'),
    "spaces in unknown text": ("a.cfg", "a b\n", "a  b\n"),
    "indentation in unknown text": ("a.cfg", "a\n  b\n", "a\n    b\n"),
    "a blank line in unknown text": ("a.cfg", "a\nb\n", "a\n\nb\n"),
    "CRLF in unknown text": ("a.cfg", "a\r\nb\r\n", "a\nb\n"),
}

LAYOUTS = {
    "SQL": ("q.sql", "SELECT a,b FROM t; -- it's all\n", "SELECT a, b\n  FROM t;  -- it's all\n"),
    "Kotlin": ("m.kt", 'f(a,"b") // c d\n', 'f(\n  a,\n  "b",\n) // c\n// d\n'),
    "shell": ("r.sh", "if a; then\n  b  c # it's d\nfi\n", "if a; then\n\tb c  # it's d\nfi\n"),
    "a semicolon after return": ("m.js", "function f() { return; }\n", "function f() {\n  return\n}\n"),
    "JSX": ("m.jsx", "a = <p>b c</p>\n", "a = <p>\n  b c\n</p>\n"),
    "a sum in brackets": ("m.py", "f(a + b)\n", "f(\n    a\n    + b\n)\n"),
    "a docstring above a doctest": ("m.py", '"""A b.\n\n>>> f()\n"""\n', '"""A\nb.\n\n>>> f()\n"""\n'),
    "spaces before a directive": ("m.py", "f() # noqa\n", "f()  # noqa\n"),
    "spaces in a macro": ("m.c", "#define A(b) b+1\n", "#define A(b)  b + 1\n"),
    "plain quotes in YAML": ("c.yml", "a: 'b'\n", 'a: "b"\n'),
    "plain quotes in Ruby": ("m.rb", "a = 'b'\n", 'a = "b"\n'),
    "plain quotes in PHP": ("m.php", "<?php\n$a = 'b';\n", '<?php\n$a = "b";\n'),
    "a whole block scalar indented": ("c.yml", "a: |\n  b\n    c\n", "a: |\n    b\n      c\n"),
    "CRLF in Python": ("m.py", 'a = """b\r\n\r\nc"""  # noqa\r\n', 'a = """b\n\nc"""  # noqa\n'),
    "CRLF in C": ("m.c", "#define A \\\r\n  1\r\n", "#define A \\\n  1\n"),
    "CRLF in Markdown": ("R.md", "# A\r\n\r\n```\r\nb\r\n\r\n```\r\nc\r\n", "# A\n\n```\nb\n\n```\nc\n"),
    "prose after a fence": ("R.md", "```\na\n```\n\nb c\n", "```\na\n```\n\nb\nc\n"),
    "prose after a literal block": ("R.rst", "A::\n\n  b\n\nc d\n", "A::\n\n  b\n\nc\nd\n"),
    "attributes": ("a.xml", '<a b="c" d="e"/>\n', '<a b="c"\n   d="e"/>\n'),
}

AUDITED = [
    "a space in SQL's string",
    "go:embed",
    "the line of noqa",
    "a break after return",
    "a space after a macro's name",
    "YAML's quotes around an escape",
    "a blank line in a block scalar",
    "CRLF in shell",
    "an empty cell",
    "a break in a fence",
    "a doctest",
    "indentation in unknown text",
    "a blank line in unknown text",
]


def is_layout(path, *texts):
    return differs_in_layout_only(*(Document(text.encode(), language_of(path)) for text in texts))


@pytest.mark.parametrize("name", MEANINGS)
def test_it_has_a_meaning(name):
    assert not is_layout(*MEANINGS[name])


@pytest.mark.parametrize("name", LAYOUTS)
def test_it_is_layout(name):
    assert is_layout(*LAYOUTS[name])


@pytest.mark.parametrize("name", AUDITED)
def test_dropping_it_blocks(fork, name):
    path, old, new = MEANINGS[name]
    fork.diverge({path: old}, {path: new}, {"other": "a\n"})
    assert {("lost", path), ("resurrected", path)} & set(fork.merge_by_hand({path: old}).audit().blocking)


@pytest.mark.parametrize(
    ("path", "line", "comment"),
    [
        ("m.kt", "%s()\n", "/*\n%s*/\n"),
        ("a.xml", "<%s/>\n", "<!--\n%s-->\n"),
        ("a.css", "%s {}\n", "/*\n%s*/\n"),
    ],
)
def test_a_line_in_a_block_comment_is_lost(fork, path, line, comment):
    first, added, last = (line % name for name in ("first", "added", "last"))
    fork.diverge({path: first + last}, {path: first + added + last}, {"other": "a\n"})
    assert ("lost", path) in fork.merge_by_hand({path: first + comment % added + last}).audit().blocking


@pytest.mark.parametrize(("path", "line"), [("r.sh", "a=1\n"), ("r.sh", "c=3\n"), ("a.cfg", "d=4\n")])
@pytest.mark.parametrize(("old", "new"), [("\n", "\r\n"), ("\r\n", "\n")], ids=["to CRLF", "to LF"])
def test_a_conversion_and_an_edit_are_both_kept(fork, path, line, old, new):
    base = "a=1\nb=2\nc=3\nd=4\n"
    edited = base.replace(line, line.replace("=", "=9") + "e=5\n")
    texts = base.replace("\n", old), base.replace("\n", new), edited.replace("\n", old)
    fork.diverge(*({path: text.encode()} for text in texts))
    assert fork.recuse("merge", "upstream").status == 0
    assert (fork.root / path).read_bytes() == edited.replace("\n", new).encode()


def test_no_rule_settles_two_changes_of_one_string(fork):
    fork.diverge({"m.kt": 'val a = ","\n'}, {"m.kt": 'val a = ", "\n'}, {"m.kt": 'val a=",  "\n'})
    assert fork.recuse("merge", "upstream").status == 1
