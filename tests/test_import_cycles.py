"""Each case is judged by the language itself too, so that its expected result is no opinion."""

import shutil
import subprocess
import sys

import pytest

A, B = "\n\n\ndef f():\n    return 1\n", "\n\n\ndef g():\n    return 2\n"
CLASS_A, CLASS_B = "\nexport class A {}\n", "\nexport class B {}\n"


def cycles(fork, base, ours, theirs):
    """Each side's text goes before that of the base."""
    sides = ({path: text + base.get(path, "") for path, text in side.items()} for side in (ours, theirs))
    report = fork.diverge(base, *sides).merge_by_hand().audit().report
    found = [*report["blocking"], *report["advisory"]]
    return [(each["severity"], each["file"]) for each in found if each["rule"] == "cycle"]


def fails(fork, *command):
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    return subprocess.run(command, cwd=fork.root, capture_output=True).returncode != 0


@pytest.mark.parametrize(
    ("ours", "theirs", "more", "severity"),
    [
        ("from p.b import g", "from .a import f", {}, "HIGH"),
        ("from . import b", "from . import a\nx = a.f()", {}, "HIGH"),
        ("from p.c import h", "from p.a import f", {"p/c.py": "from p.b import g\nh = 1\n"}, "HIGH"),
        ("from . import b", "from p.a import f", {"main.py": "import p.a\n"}, "HIGH"),
        ("from . import b", "from p.a import f", {"main.py": "import p.b\n"}, "MEDIUM"),
        ("from . import b", "from p.a import f", {"p/__init__.py": "from . import b\n"}, None),
        ("from . import b", "from . import a\ndef h():\n    return a.f()", {}, None),
        ("from p.b import g", "if False:\n    from p.a import f", {}, None),
        ("from p.b import g", '"""\nfrom p.a import f\n"""', {}, None),
        ("X = 1\nfrom p.b import Y", "Y = 1\nfrom p.a import X", {}, None),
    ],
)
def test_python_fails_only_if_a_name_is_needed_too_early(fork, ours, theirs, more, severity):
    base = {"p/__init__.py": "", "p/a.py": A, "p/b.py": B, **more}
    found = cycles(fork, base, {"p/a.py": ours}, {"p/b.py": theirs})
    assert found == ([(severity, "p/a.py")] if severity else [])
    assert fails(fork, sys.executable, "-S", "-c", "import p.a") == bool(severity)


def test_a_cycle_that_one_side_has_alone_is_not_the_merges(fork):
    ours = {"a.py": "from b import g", "b.py": "from a import f"}
    assert cycles(fork, {"a.py": A, "b.py": B, "c.py": A}, ours, {"c.py": "import a"}) == []


@pytest.mark.parametrize(
    ("theirs", "is_broken"),
    [
        ("import {A} from './a.mjs'\nclass C extends A {}", True),
        ("import * as a from './a.mjs'\nnew a.A()", True),
        ("import {A} from './a.mjs'\nconst make = () => new A()", False),
        ("import {f} from './a.mjs'\nf()", False),
    ],
)
def test_a_module_fails_if_it_uses_a_class_on_loading(fork, theirs, is_broken):
    base = {"a.mjs": CLASS_A + "export function f() {}\n", "b.mjs": CLASS_B, "main.mjs": "import './a.mjs'\n"}
    found = cycles(fork, base, {"a.mjs": "import {B} from './b.mjs'"}, {"b.mjs": theirs})
    assert found == [("HIGH", "a.mjs")] * is_broken
    assert fails(fork, "node", "main.mjs") == is_broken


def test_require_takes_its_names_at_once(fork):
    base = {
        "a.js": "\nfunction f() {}\nmodule.exports = {f}\n",
        "b.js": "\nmodule.exports = {g: () => f()}\n",
    }
    ours, theirs = {"a.js": "const {g} = require('./b');"}, {"b.js": "const {f} = require('./a');"}
    assert cycles(fork, base, ours, theirs) == [("HIGH", "a.js")]
    assert fails(fork, "node", "-e", "require('./a'); require('./b').g()")


def test_an_import_of_types_alone_closes_no_cycle(fork):
    ours = {"a.ts": "import {B} from './b'\nlet b: B"}
    theirs = {"b.ts": "import {A} from './a'\nclass C extends A {}"}
    assert cycles(fork, {"a.ts": CLASS_A, "b.ts": CLASS_B}, ours, theirs) == []


@pytest.mark.parametrize(
    ("path", "head", "is_broken"),
    [
        ("a/new.go", "package a\n", True),
        ("a/new_test.go", "package a\n", True),
        ("a/new_test.go", "package a_test\n", False),
        ("a/new.go", "//go:build ignore\n\npackage a\n", False),
    ],
)
def test_go_refuses_every_cycle(fork, path, head, is_broken):
    base = {"go.mod": "module m\n", "a/a.go": "package a\n", "b/b.go": "package b\n"}
    ours, theirs = {path: head + '\nimport _ "m/b"\n'}, {"b/new.go": 'package b\n\nimport (\n\t_ "m/a"\n)\n'}
    assert cycles(fork, base, ours, theirs) == [("HIGH", path)] * is_broken
    assert fails(fork, "go", "list", "-test", "-deps", "./...") == is_broken
