"""Code after a jump, in each family of grammars."""

import pytest

from recuse.core.sides import Versions
from recuse.resolve.faults import faults_in
from recuse.syntax.document import Document
from recuse.syntax.languages import language_of


def objections(path, text, source=""):
    result, old = (Document(each.encode(), language_of(path)) for each in (text, source))
    return list(faults_in(path, Versions(old, old, old), result, [range(len(result.lines))]))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def f():\n    raise Error(\n        1)\n    # why\n    g()\n"),
        ("a.go", "package a\nfunc f() int {\n\treturn 1\n\tg()\n}\n"),
        ("a.c", "int f() {\n  return 1;\n  g();\n}\n"),
        ("a.py", "def f():\n    # this or\n    return 1\n    g()\n"),
        ("a.py", "def f():\n    return [\n        a\n        for a in b if a]\n    g()\n"),
        ("a.ts", "function f() {\n  throw e;\n  g();\n}\n"),
        ("a.rs", "fn f() {\n  return 1;\n  g();\n}\n"),
        ("a.rb", "def f\n  return 1\n  g\nend\n"),
        ("a.rb", "def f\n  raise(Error)\n  g\nend\n"),
        ("A.java", "class A { int f() {\n  return 1;\n  g();\n} }\n"),
    ],
)
def test_unreachable_unless_a_side_had_it_so(path, text):
    assert len(objections(path, text)) == 1 and objections(path, text, source=text) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.c", "int f() {\n  if (x)\n    return 1;\n  g();\n}\n"),
        ("a.c", "int f() {\n  return 1;\nfail:\n  g();\n}\n"),
        ("a.c", "int f() {\n#if A\n  return 1;\n#endif\n  g();\n}\n"),
        ("a.c", "int f() { switch (x) {\ncase 1:\n  break;\ncase 2:\n  g();\n} }\n"),
        ("a.c", "void f() {\n  raise(SIGSTOP);\n  g();\n}\n"),
        ("a.js", "function f() {\n  return g;\n  function g() {}\n}\n"),
        ("a.rb", "def f\n  return 1 if x\n  g\nend\n"),
        ("a.rb", "def f\n  raise Error unless x\n  g\nend\n"),
        ("a.py", 'def f():\n    """\n    return 1\n    """\n    g()\n'),
        ("a.rb", "def f\n  raise Error.new(\n    1\n  ) if x\n  g\nend\n"),
        ("a.rb", "def f\n  raise Error,\n    'why' unless x\n  g\nend\n"),
        ("a.sh", "exec 2>&1\necho a\n"),
        ("a.sh", "test -f a ||\nexit 1\necho a\n"),
        ("a.lua", "for i = 1, 2 do\n  goto continue\n  ::continue::\n  g()\nend\n"),
        ("a.go", "package a\nfunc f() {\n\traise(1)\n\tg()\n}\n"),
        ("a.c", "int f() {\n  /*\n  return 1;\n  */\n  g();\n}\n"),
    ],
)
def test_reachable(path, text):
    assert objections(path, text) == []


def test_a_line_that_was_dead_on_both_sides_is_still_merged(fork):
    code = "def f():\n    return 0\n    g(a{})\n".format
    fork.diverge(*({"a.py": code(it)} for it in ("", ", b=1", ", c=2")))
    assert fork.plan().blocking == []
