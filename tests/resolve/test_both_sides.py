"""The text of the choice `both`."""

import pytest

from recuse.core.sides import Side, Versions
from recuse.resolve.both_sides import both
from recuse.resolve.conflicted_text import ConflictedText

JAVA = "  @Test\n  void {}() {{\n    run();\n  }}\n".format
PYTHON = "def {}():\n    log()\n    return 1\n\n\n".format
XML = "  <dependency>\n    <id>{}</id>\n  </dependency>\n".format
PO = 'msgid "{}"\nmsgstr ""\n\n'.format

CASES = {
    "lines": ("m.py", "", "", "a()\n", "b()\n", "", "a()\nb()\n"),
    "shared ends": (
        "m.py",
        "",
        "",
        "up()\na()\nend_()\n",
        "up()\nb()\nend_()\n",
        "",
        "up()\na()\nend_()\nup()\nb()\nend_()\n",
    ),
    "old ends": (
        "m.py",
        "",
        "x()\ny()\n",
        "x()\na()\ny(1)\n",
        "x()\nb()\ny()\n",
        "",
        "x()\na()\nb()\ny(1)\n",
    ),
    "annotation": ("T.java", "class T {\n", "", JAVA("a"), JAVA("b"), "}\n", JAVA("a") + JAVA("b")),
    "last statement": ("m.py", "", "", PYTHON("a"), PYTHON("b"), "x = 1\n", PYTHON("a") + PYTHON("b")),
    "element": ("p.xml", "<all>\n", "", XML("a"), XML("b"), "</all>\n", XML("a") + XML("b")),
    "paragraph": ("de.po", "", "", PO("a"), PO("b"), "", PO("a") + PO("b")),
    "end": ("m.rb", "", "", "if a\n  x\nend\n", "if b\n  y\nend\n", "", "if a\n  x\nend\nif b\n  y\nend\n"),
    "one function": (
        "m.py",
        "",
        "",
        "def f():\n    a()\n",
        "def f():\n    b()\n",
        "",
        "def f():\n    a()\n    b()\n",
    ),
    "comma": ("c.json", "{\n", "", '  "a": 1\n', '  "b": 2\n', "}\n", '  "a": 1,\n  "b": 2\n'),
    "crlf": ("m.py", "", "", "a()\r\n", "b()\r\n", "", "a()\r\nb()\r\n"),
    "no last line feed": ("m.txt", "", "x", "a", "b", "", "a\nb"),
    "bracket below": (
        *(
            "m.go",
            "package m\n",
            "func old() {\n\tz()\n",
            "func a() {\n\tx()\n",
            "func b() {\n\ty()\n",
            "}\n",
        ),
        "func a() {\n\tx()\n}\nfunc b() {\n\ty()\n",
    ),
}


@pytest.mark.parametrize("first", Side)
@pytest.mark.parametrize("case", CASES)
def test_both(case, first):
    above, base, one, other, below, wanted = map(str.encode, CASES[case][1:])
    region = Versions.of(base, {first: one, first.other: other})
    assert both(ConflictedText(CASES[case][0], [above, region, below]), first) == wanted
