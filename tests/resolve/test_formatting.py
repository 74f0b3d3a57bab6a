"""A merge of two formatted parents stays formatted."""

import re
import shutil
import subprocess

import pytest
from support.texts import edit

from recuse.syntax.document import Document
from recuse.syntax.languages import language_of
from recuse.syntax.restyle import restyled

GO = """package m

import (
	"io"
	"os" // files
)

type T struct {
	a   int
	bcd string `json:"b"` // tagged
	io.Reader
	*os.File     // embedded
	größe    int // wide
	// A comment parts the columns.
	inner struct {
		x, y int
		z    bool
	}
	e int
}

const (
	A    = iota // first
	Bcd         // second
	Efgh int    = 7

	Z = 1
)

var m = map[string]any{
	"a":   1, // one
	"bcd": 22,
	"multi": []int{
		1,
	},
	"e": 3,
	"a key that is much longer than forty bytes, and so apart": 4,
}

func a() int    { return 1 }
func bcd() bool { return true }

func f() {
	x := 1     // one
	println(x) // two
}
"""

needs_gofmt = pytest.mark.skipif(not shutil.which("gofmt"), reason="needs gofmt")


def gofmt(text):
    return subprocess.run(["gofmt"], input=text, text=True, capture_output=True, check=True).stdout


def styled(path, text, *parents):
    first, *others = (Document(it.encode(), language_of(path)) for it in (text, *parents))
    return restyled(first, others).text.decode()


@needs_gofmt
def test_alignment_and_the_order_of_imports_are_those_of_gofmt():
    assert gofmt(GO) == GO
    spoiled = edit(re.sub(" +", " ", GO), '"io"\n\t"os" // files', '"os" // files\n\t"io"')
    assert styled("m.go", spoiled, GO) == GO


def test_nothing_is_aligned_unless_both_parents_were():
    plain = re.sub(" +", " ", GO)
    assert styled("m.go", plain, GO, plain) == plain


DEF = "def f():\n    pass\n"


@pytest.mark.parametrize(
    ("path", "merged", "expected"),
    [
        ("m.py", f"{DEF}A = 1\n{DEF}", f"{DEF}\n\nA = 1\n\n\n{DEF}"),
        ("m.py", "class A:\n    def f(): ...\n    b = 2\n", "class A:\n    def f(): ...\n\n    b = 2\n"),
        ("m.py", "from re import x\nimport sys\n\nimport a\n", "import sys\nfrom re import x\n\nimport a\n"),
        ("m.py", 'A = """\n\n\n\n"""\n\n\n\nB = 1\n\n', 'A = """\n\n\n\n"""\n\n\nB = 1\n'),
        ("m.go", "package m\n\n\nvar a = `\n\n\n`\n\n", "package m\n\nvar a = `\n\n\n`\n"),
        ("m.ts", "f();\n\n\ng(`\n\n\n`);\n", "f();\n\ng(`\n\n\n`);\n"),
        ("m.rs", 'fn f() {}\n\n\nconst A: &str = r"\n\n\n";\n', 'fn f() {}\n\nconst A: &str = r"\n\n\n";\n'),
        ("M.java", "import a.b.C;\nimport a.Z;\n", "import a.Z;\nimport a.b.C;\n"),
    ],
)
def test_blank_lines_and_imports_are_as_the_parents_have_them(path, merged, expected):
    assert styled(path, merged, expected) == expected
    assert styled(path, merged, expected, merged) == merged


BLOCKS = {
    "fields": (
        "type T struct {\n\ta int\n\tb int\n}\n",
        ("b int\n", "b int\n\tlonger bool\n"),
        ("b int\n", "b int\n\tmid string // why\n"),
    ),
    "keys": ("var t = T{\n\tA: 1,\n\tB: 2,\n}\n", ("2,\n", "2,\n\tLonger: 3,\n"), ("A: 1", "A: 9")),
    "constants": ("const (\n\tA = 1 // a\n\tB = 2 // b\n)\n", ("A = 1", "Along = 1"), ("B = 2", "B = 2000")),
    "lines beside the conflict": (
        "var t = T{\n\tA: 1, // a\n\tB: 2, // b\n\tC: 3000, // c\n\tD: 4000, // d\n\tE: 5, // e\n}\n",
        ("3000", "3"),
        ("4000", "4"),
    ),
}


def versions(name):
    base, ours, theirs = BLOCKS[name]
    return [gofmt("package m\n\n" + it) for it in (base, edit(base, *ours), edit(base, *theirs))]


@needs_gofmt
@pytest.mark.parametrize("name", BLOCKS)
def test_what_rules_write_is_aligned(fork, name):
    fork.diverge(*({"m.go": it} for it in versions(name)))
    outcome = fork.json("merge", "upstream")
    merged = fork.blob(outcome.report["suggested_tree"], "m.go")
    assert gofmt(merged) == merged
    if outcome.blocking:
        assert fork.json("decide", "suggestion", "--glob", "*", "--scripted").blocking == []
    assert fork.read("m.go") == merged


@needs_gofmt
@pytest.mark.parametrize("name", ["keys", "lines beside the conflict"])
def test_the_driver_aligns_too(fork, name):
    fork.write(dict(zip(("base", "ours", "theirs"), versions(name), strict=True)))
    assert fork.recuse("driver", "base", "ours", "theirs", "m.go").status == 0
    assert gofmt(fork.read("ours")) == fork.read("ours")
