import pytest

from recuse.checks.syntax_errors import new_syntax_error
from recuse.core.sides import Versions
from recuse.syntax.document import Document
from recuse.syntax.languages import language_of

MACRO = "int EXPORT WEIRD f(void) NOTHROW {\n  each(x, y) { g(struct a); }\n}\n"

# A path, what the parents have, and the result.
CERTAIN = [
    ("a.py", "if a:\n    b()\n", "if a:\n    b()\n      c()\n"),
    ("a.py", "if a:\n    b()\n", "if a:\nb()\n"),
    ("a.py", "f(a=1)\n", "f(a=1, a=2)\n"),
    ("a.py", "print 'old'\n", "print 'old'\nf(\n"),
    ("a.js", "f(1);\n", "f(1;\n"),
    ("a.ts", "let a: T = 1;\n", "let a: = 1;\n"),
    ("a.tsx", "<a></a>;\n", "<a><b></a>;\n"),
    ("a.go", "package p\nfunc f() {}\n", "package p\nfunc f() {\nfunc g() {}\n"),
    ("A.java", "class A { int a; }\n", "class A { int a }\n"),
    ("a.rs", "enum E { A }\n", "enum E { A B }\n"),
    ("a.c", MACRO, MACRO + "void g() {\n"),
    ("a.c", "#if A\nint a;\n#endif\n", "#if A\n#if B\nint a;\n#endif\n"),
    ("a.c", "enum e {\nA,\nB\n};\n", "enum e {\nB\nA,\n};\n"),
    ("a.cpp", "class A {};\n", "class A {}};\n"),
    ("A.cs", "class A {}\n", "class A { void M() { }\n"),
    ("a.kt", "fun f() {}\n", "fun f() {\n"),
    ("a.swift", "func f() {}\n", "func f() {}}\n"),
    ("a.scala", "object A {\n}\n", "object A {\n"),
    ("a.sh", "if a; then\n  b\nfi\n", "if a; then\n  b\n"),
    ("a.rb", "def a\nend\n", "def a\ndef b\nend\n"),
    ("a.php", "<?php f(1);\n", "<?php f(1 2);\n"),
    ("a.json", '{"a": 1}\n', '{"a": 1}\n{"b": 1}\n'),
    ("a.json", '{"a": 1}\n', '{"a": 1,}\n'),
    ("a.json", '// why\n{"a": 1}\n', '// why\n{"a": 1 "b": 2}\n'),
    ("a.yml", "a:\n  b: 1\n", "a:\n    b: 1\n  c: 2\n"),
    ("a.yml", "a: &x 1\nb: *x\n", "a: 1\nb: *x\n"),
    ("a.toml", "a = 1\n", "a = 1\n[a.b]\n"),
    ("a.xml", "<a><b/></a>\n", "<a><b></a>\n"),
    ("a.dart", "f() { g('${h('}')}'); }\n", "f() { g('${h('}')}'; })\n"),
    ("a.gradle", "a {\n  b(/[(]/)\n}\n", "a {\n  b(/[(]/)\n"),
    ("a.lua", "if a then\nend\n", "if a then\n"),
    ("a.ex", "def a do\nend\n", "def a do\n"),
    ("a.sol", "contract A { uint a; }\n", "contract A { uint a }\n"),
    ("a.mm", "void f() {\n}\n", "void f() {\n"),
]
DOUBTFUL = [
    ("a.c", "int a;\n", "int a;\n" + MACRO),
    ("a.zig", "fn f() {}\n", "fn f() {\n"),
    ("a.kt", "val a = 1\n", "val a = 1\n@Last"),
    ("a.kt", "val a = 1\n", "class A { val a = 1 }\n"),
    ("a.css", "a { b: c }\n", "a { b: c }}\n"),
]
FINE = [
    ("a.py", "def (:\na = 1\n", "def (:\na = 2\n"),
    ("a.py", "type A = int\n", "type A = int\ntype B = str\n"),
    ("a.c", MACRO, "int a; /* { */\n" + MACRO),
    ("a.json", '// why\n{"a": 1}\n', '// why\n{"a": 1, "b": 2}\n'),
    ("a.yml", "a: !Ref x\n", "a: !Ref x\n---\nb: !Sub y\n"),
    ("a.yml", "{{ if a }}\nb: 1\n{{ end }}\n", "{{ if a }}\nb: 2\n{{ end }}\n"),
    ("a.html", "<p>one<br>\n", "<p>one<br><p>two\n"),
    ("a.sh", "A=1 2>b\n", "A=1 2>b\ncase $a in\n  b) c;;\nesac\n"),
    ("a.swift", "f(1)\n", "f(())\n"),
    ("a.md", "one\n", "1) one\n"),
]


def error(path, parent, result):
    parent, result = (Document(text.encode(), language_of(path)) for text in (parent, result))
    return new_syntax_error(Versions(parent, parent, parent), result)


@pytest.mark.parametrize("row", CERTAIN)
def test_certain(row):
    assert error(*row).certain


@pytest.mark.parametrize("row", DOUBTFUL)
def test_doubtful(row):
    assert not error(*row).certain


@pytest.mark.parametrize("row", FINE)
def test_fine(row):
    assert error(*row) is None


def test_a_clean_merge_that_empties_a_block(fork):
    text = "def f():\n%s    # one\n    # two\n%s"
    a, b = "    a()\n", "    b()\n"
    fork.diverge({"m.py": text % (a, b)}, {"m.py": text % ("", b)}, {"m.py": text % (a, "")})
    (finding,) = fork.plan().report["blocking"]
    assert (finding["rule"], finding["file"]) == ("syntax", "m.py")
    assert [commit["side"] for commit in finding["commits"]] == ["ours", "theirs"]
