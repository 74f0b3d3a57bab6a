"""Show how the cost of a command grows with the size of one file.

Usage: growth.py [SHAPE ...] [--only COMMAND] [--size N]

Each shape is a file of N items, and then of four times as many, in which both sides edit and add items throughout.
It prints the CPU seconds for both, less those for a tiny file, and their ratio. Linear growth gives about 4.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from limits import COMMANDS, cost, isolate_git, merged_fork

_TINY = 20  # items


class Shape(NamedTuple):
    """`item` is the text of one item, with `{n}` for its name and `{v}` for its value."""

    name: str
    item: str
    head: str = ""
    tail: str = ""
    period: int = 20  # of the edits, in items. With 1, all are in one hunk

    def text(self, count: int, side: int) -> str:
        """The file in the base (0), on our side (1) or on theirs (2)."""
        items = (self.item.format(n=name, v=value) for name, value in self._items(count, side))
        return self.head + "".join(items) + self.tail

    def _items(self, count: int, side: int) -> Iterator[tuple[str, int]]:
        """By turns, the sides edit one item, edit neighbours, add at one place, and edit apart."""
        for n in range(count):
            turn, step = n // self.period % 4, n % self.period
            edited = (0, side - 1, None, (side - 1) * self.period // 2)[turn]
            yield f"{n:06}", side if step == edited or self.period == 1 else 0
            if side and turn == 2 and step == 0:
                yield f"{n:06}{'ab'[side - 1]}", side


_FUNCTION = "def f{n}(a):\n    return g(a, {v})\n\n\n"
_PACKAGE = '    "node_modules/p{n}": {{\n      "version": "1.{v}.0",\n      "dev": true\n    }},\n'
_CRATE = '[[package]]\nname = "p{n}"\nversion = "1.{v}.0"\nchecksum = "{n}{v}"\n\n'
_GO = "package a\n\nfunc f(a string) int {\n"

SHAPES = {
    "functions": Shape("a.py", _FUNCTION),
    "statements": Shape("a.py", "    v{n} = g(a, {v})\n", "def f(a):\n"),
    "variables": Shape("a.js", "  let v{n} = a + {v};\n", "function f(a) {\n", "}\n"),
    "comments": Shape("a.rb", "# The {v} of {n}\ndef f{n}\n  raise E{v}\nend\n\n"),
    "one hunk": Shape("a.py", "v{n} = g({v})\n", period=1),
    "list": Shape("a.py", '    "v{n}.{v}",\n', "ALL = [\n", "]\n"),
    "object": Shape("a.ts", "  k{n}: g({v}),\n", "export const all = {\n", "};\n"),
    "imports": Shape("a.ts", 'import {{ v{n}, w{n}{v} }} from "./m{n}";\n'),
    "else if": Shape("a.js", "else if (a == 'v{n}')\n  g({v});\n", "if (a)\n  g();\n"),
    "switch": Shape(
        "a.go", '\tcase "v{n}":\n\t\treturn {v}\n', _GO + "\tswitch a {\n", "\t}\n\treturn 0\n}\n"
    ),
    "struct": Shape("a.go", "\tF{n:7} [{v}]int\n", "package a\n\ntype T struct {\n", "}\n"),
    "methods": Shape("A.java", "  int f{n}(int a) {{\n    return g(a, {v});\n  }}\n\n", "class A {\n", "}\n"),
    "enum": Shape("a.c", "  V{n}_{v},\n", "enum e {\n", "};\n"),
    "match": Shape(
        "a.rs", '        "v{n}" => {v},\n', "fn f(a: &str) -> u8 {\n    match a {\n", "    }\n}\n"
    ),
    "css": Shape("a.css", ".c{n} {{\n  top: {v}px;\n}}\n\n"),
    "json": Shape("a.json", '  "k{n}": "text {v}",\n', "{\n", '  "z": ""\n}\n'),
    "yaml": Shape("a.yml", "  k{n}: text {v}\n", "en:\n"),
    "toml": Shape("a.toml", "[t{n}]\nk = {v}\n\n"),
    "xml": Shape(
        "strings.xml", '  <string name="k{n}">text {v}</string>\n', "<resources>\n", "</resources>\n"
    ),
    "gettext": Shape("a.po", '#: a.py:1\nmsgid "k{n}"\nmsgstr "text {v}"\n\n'),
    "changelog": Shape("CHANGELOG.md", "## 1.{n}\n\n- Fix {n} in {v} ways\n\n", "# Changelog\n\n"),
    "package-lock": Shape("package-lock.json", _PACKAGE, '{\n  "packages": {\n', '    "z": {}\n  }\n}\n'),
    "yarn.lock": Shape("yarn.lock", 'p{n}@^1.0.0:\n  version "1.{v}.0"\n  integrity sha512-{n}{v}\n\n'),
    "go.sum": Shape("go.sum", "example.com/p{n} v1.{v}.0 h1:{n}{v}=\n"),
    "Cargo.lock": Shape("Cargo.lock", _CRATE, "version = 3\n\n"),
}


def seconds(shape: Shape, count: int, commands: list[str]) -> list[float]:
    """The CPU time of each command, on a file of so many items."""
    with tempfile.TemporaryDirectory() as folder:
        fork = merged_fork(Path(folder), shape.name, *(shape.text(count, side) for side in range(3)))
        return [cost(fork, COMMANDS[command]).seconds for command in commands]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES), help="; ".join(SHAPES))
    parser.add_argument("--only", choices=COMMANDS, action="append")
    parser.add_argument("--size", type=int, default=2000)
    options = parser.parse_args()
    isolate_git()
    commands = options.only or ["merge", "audit"]
    for name in options.shapes:
        times = [seconds(SHAPES[name], count, commands) for count in (_TINY, options.size, 4 * options.size)]
        for command, tiny, *rest in zip(commands, *times, strict=True):
            small, large = (max(each - tiny, 0.01) for each in rest)
            print(
                f"{name:13} {command:6} {small:5.1f} s {large:5.1f} s {large / small:5.1f} times", flush=True
            )


if __name__ == "__main__":
    main()
