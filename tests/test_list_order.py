"""Both sides add at one spot of two lists. In a case, `<<ours|theirs>>` stands for the two additions."""

import re
import shutil
import subprocess
import sys

import pytest

SPOT = re.compile(r"(?s)<<(.*?)\|(.*?)>>")
RUN = {
    "main.py": [[sys.executable, "-B", "main.py"]],
    "main.js": [["node", "main.js"]],
    "main.c": [["gcc", "main.c", "-o", "../program"], ["../program"]],
    "main.go": [["go", "run", "main.go", "lib.go"]],
    "main.rs": [["rustc", "main.rs", "-o", "../program"], ["../program"]],
    "main.sql": [["sqlite3", ":memory:", ".read main.sql"]],
}
GO = 'package main\n\nimport "fmt"\n\n'

BOUND = {
    "a call in the same file": {
        "main.py": "def f(a<<, user|, limit>>):\n    print(sorted(locals().items()))\n\n\nf(1<<, 'me'|, 10>>)\n"
    },
    "a call in another file": {
        "lib.py": "def f(a<<, user|, limit>>):\n    print(sorted(locals().items()))\n",
        "main.py": "from lib import f\n\nf(1<<, 'me'|, 10>>)\n",
    },
    "a call under another name": {
        "lib.py": "def f(\n    a,\n<<    user=0,\n|    limit=0,\n>>):\n    print(sorted(locals().items()))\n",
        "main.py": "from lib import f as g\n\ng(\n    1,\n<<    'me',\n|    10,\n>>)\n",
    },
    "an argument like an old one": {
        "lib.py": "def f(a<<, user|, limit>>):\n    print(sorted(locals().items()))\n",
        "main.py": "from lib import f\n\nf(0<<, 0|, 10>>)\n",
    },
    "two arguments from one side": {
        "lib.py": "def f(a<<, user, group|, limit>>):\n    print(sorted(locals().items()))\n",
        "main.py": "import lib\n\nlib.f(1<<, 'me', 'us'|, 10>>)\n",
    },
    "a constructor": {
        "lib.py": "class A:\n    def __init__(self<<, user|, limit>>):\n        print(locals().get('user'))\n",
        "main.py": "from lib import A\n\nA(<<'me', |10, >>)\n",
    },
    "the constructor of a base class": {
        "lib.py": "class A:\n    def __init__(self, a<<, user|, limit>>):\n        print(locals().get('user'))\n",
        "main.py": "from lib import A\n\nclass B(A):\n    def __init__(self):\n"
        "        super().__init__(1<<, 'me'|, 10>>)\n\nB()\n",
    },
    "a dataclass": {
        "lib.py": "from dataclasses import dataclass\n\n@dataclass\nclass Row:\n    a: int\n"
        "<<    user: str\n|    limit: int\n>>",
        "main.py": "from lib import Row\n\nprint(Row(1<<, 'me'|, 10>>).user)\n",
    },
    "a tuple": {"main.py": "def f():\n    return 1<<, 2|, 3>>\n\n\na<<, low|, high>> = f()\nprint(low)\n"},
    "a tuple from another file": {
        "lib.py": "def f():\n    return (\n        1,\n<<        2,\n|        3,\n>>    )\n",
        "main.py": "import lib\n\n(a<<, low|, high>>) = lib.f()\nprint(low)\n",
    },
    "a tuple by way of a variable": {
        "lib.py": "def f(a=1, low=2, high=3):\n    return a<<, low|, high>>\n",
        "main.py": "import lib\n\nfound = lib.f()\na<<, low|, high>> = found\nprint(low)\n",
    },
    "tuples in a loop": {
        "lib.py": "def rows():\n    yield 1<<, 2|, 3>>\n",
        "main.py": "from lib import rows\n\nfor a<<, low|, high>> in rows():\n    print(low)\n",
    },
    "two returns": {
        "main.py": "def f(x):\n    if x:\n        return 1<<, 2|, 3>>\n    x += 1\n    return 0<<, 4|, 5>>\n\n"
        "print(f(0)[1] - f(1)[1])\n"
    },
    "an enum and its names": {
        "lib.py": "from enum import IntEnum, auto\n\nclass Color(IntEnum):\n    'Of a pen.'\n    RED = auto()\n"
        "<<    BLUE = auto()\n|    PINK = auto()\n>>",
        "main.py": "from lib import Color\n\nLABELS = ['red'<<, 'blue'|, 'pink'>>]\nprint(LABELS[Color.BLUE - 1])\n",
    },
    "two tables that are zipped": {
        "main.py": "TITLES = ['id'<<, 'user'|, 'age'>>]\n\nWIDTHS = [4<<, 20|, 3>>]\n\n"
        "print(sorted(zip(TITLES, WIDTHS)))\n"
    },
    "a query in a string": {
        "main.py": "import sqlite3\n\ndb = sqlite3.connect(':memory:')\ndb.execute('CREATE TABLE t (a, x, y)')\n"
        "db.execute(\n    'INSERT INTO t (a<<, x|, y>>) VALUES (?, ?, ?)',\n    (1<<, 2|, 3>>),\n)\n"
        "print(*db.execute('SELECT * FROM t'))\n"
    },
    "the columns of a SELECT": {
        "main.py": "import sqlite3\n\ndb = sqlite3.connect(':memory:')\n"
        "row = db.execute('SELECT a<<, x|, y>> FROM (SELECT 1 a, 2 x, 3 y)').fetchone()\n"
        "print(len(row))\na<<, x|, y>> = row\nprint(x)\n"
    },
    "columns and values": {
        "main.sql": "CREATE TABLE t (a, x, y);\n"
        "INSERT INTO t (\n  a<<,\n  x|,\n  y>>\n) VALUES (\n  1<<,\n  2|,\n  3>>\n);\n"
        "SELECT * FROM t;\n"
    },
    "sorted constants of an enum": {
        "a.ts": "export enum Color {\n  Amber,\n<<  Pink,\n|  Blue,\n>>  Red,\n}\n",
        "b.ts": "export const labels = [\n  'amber',\n<<  'pink',\n|  'blue',\n>>  'red',\n];\n",
    },
    "sorted fields": {
        "a.go": "package m\n\ntype T struct {\n\ta int\n<<\ty int\n|\tx int\n>>\tz int\n}\n",
        "b.go": "package m\n\nvar t = T{\n\t1,\n<<\t2,\n|\t3,\n>>\t4,\n}\n",
    },
    "a comment after one side's item": {
        "a.c": "enum color {\n    RED,\n<<    BLUE,\n    /* warm */\n|    PINK,\n>>    TAN,\n};\n",
        "b.c": 'char *labels[] = {\n    "red",\n<<    "blue",\n|    "pink",\n>>    "tan",\n};\n',
    },
    "a method": {
        "lib.py": "class A:\n    def export(self<<, low|, high>>):\n        print(low)\n",
        "main.py": "from lib import A\n\nA().export(<<2, |3, >>)\n",
    },
    "a call within a call": {
        "lib.py": "def f(a<<, low|, high>>):\n    return low\n",
        "main.py": "from lib import f\n\nprint(f(1<<, 2|, 3>>), f(4<<, 5|, 6>>))\n",
    },
    "a tuple that is awaited": {
        "lib.py": "async def f():\n    return 1, 1<<, 2|, 3>>\n",
        "main.py": "import asyncio\nfrom lib import f\n\nasync def g():\n    (\n        a,\n        b,\n"
        "<<        low,\n|        high,\n>>    ) = await f()\n    print(low)\n\nasyncio.run(g())\n",
    },
    "a tuple under a condition": {
        "lib.py": "def f(x):\n    if x: return 1<<, 2|, 3>>\n",
        "main.py": "from lib import f\n\nif f:\n    a<<, low|, high>> = f(1)\n    print(low)\n",
    },
    "a tuple kept in a variable": {
        "lib.py": "def f():\n    found = (1<<, 2|, 3>>)\n    return found\n",
        "main.py": "from lib import f\n\na<<, low|, high>> = f()\nprint(low)\n",
    },
    "constants from a range": {
        "lib.py": "RED<<, BLUE|, PINK>>, TAN = range(4)\n",
        "names.py": "LABELS = ('red'<<, 'blue'|, 'pink'>>, 'tan')\n",
    },
    "a table in a data file": {
        "a.ts": "export enum Color { Red<<, Blue|, Pink>> }\n",
        "b.json": '{\n  "labels": ["red"<<, "blue"|, "pink">>]\n}\n',
    },
    "Go: a method and a condition": {
        "lib.go": "package main\n\ntype T struct{}\n\nfunc (t T) f() (int, int, int) {\n\treturn 1<<, 2|, 3>>\n}\n",
        "main.go": GO
        + "func main() {\n\tif a<<, low|, high>> := (T{}).f(); a > 0 {\n\t\tfmt.Println(low, high)\n\t}\n}\n",
    },
    "Go: a call": {
        "lib.go": "package main\n\nfunc f(a<<, low|, high>> int) int {\n\treturn low\n}\n",
        "main.go": GO + "func main() {\n\tfmt.Println(f(1<<, 2|, 3>>))\n}\n",
    },
    "Go: a struct": {
        "lib.go": "package main\n\ntype T struct {\n\ta int\n<<\tlow int\n|\thigh int\n>>}\n",
        "main.go": GO + "func main() {\n\tfmt.Println(T{1<<, 2|, 3>>}.low)\n}\n",
    },
    "C: a function that returns a struct": {
        "a.c": "struct job *f(enum kind a<<, int low|, int high>>)\n{\n    return 0;\n}\n",
        "b.c": "void g(void) {\n    struct job *j = f(1<<, 2|, 3>>);\n}\n",
    },
    "C: a prototype": {
        "a.h": "int f(int a<<, int low|, int high>>);\n",
        "a.c": "int f(int a<<, int low|, int high>>)\n{\n    return low;\n}\n",
    },
    "C++: a constructor": {
        "a.cpp": "A::A(int a<<, int low|, int high>>) {}\n",
        "b.cpp": "void g() {\n    auto a = new A(1<<, 2|, 3>>);\n}\n",
    },
    "Swift": {
        "a.swift": "func f(_ a: Int<<, _ low: Int|, _ high: Int>>) {}\n",
        "b.swift": "f(1<<, 2|, 3>>)\n",
    },
    "Lua": {
        "a.lua": "function M.f()\n  return 1<<, 2|, 3>>\nend\n",
        "b.lua": "local a<<, low|, high>> = M.f()\n",
    },
    "Ruby: a call with no brackets": {"a.rb": "def f(a<<, low|, high>>)\nend\n", "b.rb": "f 1<<, 2|, 3>>\n"},
    "Elixir": {
        "a.ex": "defmodule A do\n  def f(x) do\n    {1<<, 2|, 3>>}\n  end\nend\n",
        "b.exs": "{a<<, low|, high>>} = A.f(1)\n",
    },
    "C: an enum and its names": {
        "lib.h": "enum color {\n    RED = 0,\n<<    BLUE,\n|    PINK,\n>>    COUNT\n};\n",
        "main.c": '#include <stdio.h>\n#include "lib.h"\nstatic const char *labels[] = {\n    "red",\n'
        '<<    "blue",\n|    "pink",\n>>};\nint main(void) { puts(labels[BLUE]); }\n',
    },
    "C: an enum and other values": {
        "lib.h": "typedef enum { ADD<<, MUL|, DIV>> } op;\n",
        "main.c": '#include <stdio.h>\n#include "lib.h"\nconst char *signs[] = {"+"<<, "*"|, "/">>};\n'
        "int main(void) { puts(signs[MUL]); }\n",
    },
    "C: a struct and its rows": {
        "lib.h": "struct job {\n    int id;\n<<    int low;\n|    int high;\n>>};\n",
        "main.c": '#include <stdio.h>\n#include "lib.h"\nstruct job all[] = {\n    {1<<, 2|, 3>>},\n};\n'
        'int main(void) { printf("%d", all[0].low); }\n',
    },
    "C: a call": {
        "lib.h": "static int f(int a<<, int low|, int high>>)\n{\n    return low;\n}\n",
        "main.c": '#include <stdio.h>\n#include "lib.h"\nint main(void) {\n    printf("%d", f(1<<, 2|, 3>>));\n}\n',
    },
    "Go: results": {
        "lib.go": "package main\n\nfunc f() (int, int, int) {\n\treturn 1<<, 2|, 3>>\n}\n",
        "main.go": GO + "func main() {\n\ta<<, low|, high>> := f()\n\tfmt.Println(a, low, high)\n}\n",
    },
    "Go: iota": {
        "lib.go": "package main\n\nconst (\n\tRed = iota\n<<\tBlue\n|\tPink\n>>)\n",
        "main.go": GO
        + 'var labels = []string{"red"<<, "blue"|, "pink">>}\n\nfunc main() { fmt.Println(labels[Blue]) }\n',
    },
    "JavaScript: an arrow function": {
        "lib.js": "const f = (a<<, low|, high>>) => low;\nmodule.exports = { f };\n",
        "main.js": "const { f } = require('./lib');\nconsole.log(f(1<<, 2|, 3>>));\n",
    },
    "JavaScript: an array": {
        "lib.js": "function f() {\n  return [1<<, 2|, 3>>];\n}\nmodule.exports = { f };\n",
        "main.js": "const { f } = require('./lib');\nconst [a<<, low|, high>>] = f();\nconsole.log(low);\n",
    },
    "Rust: a last expression": {
        "lib.rs": "pub fn f() -> (u8, u8, u8) {\n    (1<<, 2|, 3>>)\n}\n",
        "main.rs": 'mod lib;\nfn main() {\n    let (a<<, low|, high>>) = lib::f();\n    print!("{}", low);\n}\n',
    },
    "Rust: an enum": {
        "lib.rs": "pub enum Color {\n    Red,\n<<    Blue,\n|    Pink,\n>>}\n",
        "main.rs": 'mod lib;\nconst LABELS: &[&str] = &["red"<<, "blue"|, "pink">>];\n'
        'fn main() {\n    print!("{}", LABELS[lib::Color::Blue as usize]);\n}\n',
    },
    "Java: a constructor": {
        "A.java": "class A {\n    A(int a<<, int low|, int high>>) {}\n}\n",
        "B.java": "class B {\n    A a = new A(1<<, 2|, 3>>);\n}\n",
    },
    "Java: an enum": {
        "Color.java": "enum Color {\n    RED<<,\n    BLUE|,\n    PINK>>;\n    int f() { return 1; }\n}\n",
        "B.java": 'class B {\n    List<String> all = List.of("red"<<, "blue"|, "pink">>);\n}\n',
    },
    "Java: an override": {
        "A.java": "interface A {\n    void f(int a<<, int low|, int high>>);\n}\n",
        "B.java": "class B implements A {\n    public void f(int a<<, int low|, int high>>) {}\n}\n",
    },
    "TypeScript: an enum": {
        "a.ts": "export enum Color {\n  Red,\n<<  Blue,\n|  Pink,\n>>}\n",
        "b.ts": "export const colorCodes = [1<<, 2|, 3>>];\n",
    },
    "Ruby": {"a.rb": "def f\n  return 1<<, 2|, 3>>\nend\n", "b.rb": "a<<, low|, high>> = f\n"},
    "PHP": {
        "a.php": "<?php\nfunction f() {\n    return [1<<, 2|, 3>>];\n}\n",
        "b.php": "<?php\nlist($a<<, $low|, $high>>) = f();\n",
    },
    "C#": {
        "A.cs": "class A {\n    public static void F(int a<<, int low|, int high>>) {}\n}\n",
        "B.cs": "class B {\n    void G() {\n        A.F(1<<, 2|, 3>>);\n    }\n}\n",
    },
    "Kotlin": {
        "a.kt": "data class A(val a: Int<<, val low: Int|, val high: Int>>)\n",
        "b.kt": "val b = A(1<<, 2|, 3>>)\n",
    },
    "a named tuple": {
        "lib.py": 'from collections import namedtuple\nRow = namedtuple("Row", ["a"<<, "user"|, "limit">>])\n',
        "m.py": "from lib import Row\nr = Row(1<<, u|, n>>)\n",
    },
    "a method named set": {
        "m.py": "class A:\n    def set(self, a<<, user|, limit>>):\n        pass\n\n\nA().set(1<<, u|, n>>)\n"
    },
    "a method named use": {
        "m.js": "class A {\n  use(a<<, user|, limit>>) {}\n}\n\nnew A().use(1<<, u|, n>>);\n"
    },
    "a method named list": {
        "m.py": "class A:\n    def list(self, a<<, user|, limit>>):\n        pass\n\n\nA().list(1<<, u|, n>>)\n"
    },
    "a function named init": {
        "lib.py": "def init(a<<, user|, limit>>):\n    pass\n",
        "m.py": "from lib import init\ninit(1<<, u|, n>>)\n",
    },
    "Java: a method named initialize": {
        "A.java": "class A {\n    void initialize(int a<<, int user|, int limit>>) {}\n}\n",
        "B.java": "class B {\n    void g(A a) {\n        a.initialize(1<<, u|, n>>);\n    }\n}\n",
    },
    "Java: a factory named of": {
        "A.java": "class A {\n    static A of(int a<<, int user|, int limit>>) { return null; }\n}\n",
        "B.java": "class B {\n    void g() {\n        A x = A.of(1<<, u|, n>>);\n    }\n}\n",
    },
    "Java: another constructor": {
        "A.java": "class A {\n    A(int a<<, int user|, int limit>>) {}\n\n    A() {\n"
        "        this(1<<, 2|, 3>>);\n    }\n}\n"
    },
    "Java: the values of a constant": {
        "A.java": "enum A {\n    X(1<<, 2|, 3>>);\n\n    A(int a<<, int user|, int limit>>) {}\n}\n"
    },
    "a class method": {
        "m.py": "class A:\n    def __init__(self, a<<, user|, limit>>):\n        pass\n\n    @classmethod\n"
        "    def make(cls):\n        return cls(1<<, u|, n>>)\n"
    },
    "Rust: Self::new": {
        "a.rs": "pub struct A;\nimpl A {\n    pub fn new(a: u8<<, user: u8|, limit: u8>>) -> Self {\n"
        "        A\n    }\n\n    fn d() -> Self {\n        Self::new(1<<, 2|, 3>>)\n    }\n}\n"
    },
    "Go: a row that is scanned": {
        "a.go": 'package m\n\nfunc g() {\n\trow := db.QueryRow("SELECT id<<, email|, phone>> FROM users")\n'
        "\trow.Scan(&u.ID<<, &u.Email|, &u.Phone>>)\n}\n"
    },
    "results that are gathered": {
        "a.py": "async def f():\n    a<<, users|, posts>> = await asyncio.gather(\n        get_a(),\n"
        "<<        get_users(),\n|        get_posts(),\n>>    )\n"
    },
    "C#: a base class": {
        "A.cs": "class A {\n    public A(int a<<, int user|, int limit>>) {}\n}\n",
        "B.cs": "class B : A {\n    public B() : base(1<<, 2|, 3>>) {}\n}\n",
    },
    "C++: make_unique": {
        "a.cpp": "A::A(int a<<, int low|, int high>>) {}\n",
        "b.cpp": "void g() {\n    auto a = std::make_unique<A>(1<<, 2|, 3>>);\n}\n",
    },
    "JavaScript: callbacks": {
        "main.js": "function f(a<<, done|, fail>>) {\n  done(a);\n}\n\n"
        "f(1<<, x => console.log(x)|, e => console.log(-e)>>);\n"
    },
    "Dart": {
        "a.dart": "int f(int a<<, int low|, int high>>) {\n  return a;\n}\n",
        "b.dart": "var b = f(1<<, 2|, 3>>);\n",
    },
}

FREE = {
    "imports": {"a.py": "from m import a<<, x|, y>>\n", "b.py": "from m import (a<<, x|, y>>)\n"},
    "exports": {"a.py": "KINDS = ['a'<<, 'x'|, 'y'>>]\n", "b.py": "__all__ = ['a'<<, 'x'|, 'y'>>]\n"},
    "keyword arguments": {"a.py": "def f(a<<, x=0|, y=0>>):\n    pass\n", "b.py": "f(1<<, x=2|, y=3>>)\n"},
    "keyword-only parameters": {
        "a.py": "def f(a, *<<, x|, y>>):\n    pass\n",
        "b.py": "def f(a, *<<, x|, y>>):\n    return\n",
    },
    "dict entries": {"a.py": "KEYS = ['a'<<, 'x'|, 'y'>>]\n", "b.py": "D = {'a': 1<<, 'x': 2|, 'y': 3>>}\n"},
    "a set": {"a.py": "KEYS = ['a'<<, 'x'|, 'y'>>]\n", "b.py": "S = {'a'<<, 'x'|, 'y'>>}\n"},
    "a test of membership": {
        "a.py": "KEYS = ['a'<<, 'x'|, 'y'>>]\n",
        "b.py": "ok = k in ('a'<<, 'x'|, 'y'>>)\n",
    },
    "statements": {
        "a.py": "class A:\n    def __init__(self, a<<, x|, y>>):\n        print(a)\n"
        "        self.a = a\n<<        self.x = x\n|        self.y = y\n>>"
    },
    "unrelated lists": {
        "a.py": "PORTS = [80, 81<<, 443|, 8080>>]\n\nUSERS = ['ann', 'al'<<, 'bob'|, 'eve'>>]\n"
    },
    "two lists of choices": {
        "a.py": "add(choices=['auto', 'cpu'<<, 'hpu'|, 'xpu'>>])\n",
        "b.py": "add(choices=['auto', 'tpu', 'cpu'<<, 'hpu'|, 'xpu'>>])\n",
    },
    "unrelated calls": {"a.py": "def f(a<<, x|, y>>):\n    pass\n", "b.py": "print(a<<, x|, y>>)\n"},
    "two functions": {"a.py": "def f(a<<, x|, y>>):\n    pass\n", "b.py": "def g(a<<, x|, y>>):\n    pass\n"},
    "two functions' results": {
        "a.py": "def f():\n    return a<<, x|, y>>\n",
        "b.py": "def g():\n    return a<<, x|, y>>\n",
    },
    "an enum with numbers": {
        "a.c": "enum color { RED = 1<<, BLUE = 2|, PINK = 4>> };\n",
        "b.c": 'char *colors[] = {"red"<<, "blue"|, "pink">>};\n',
    },
    "designated values": {
        "a.c": "enum color { RED<<, BLUE|, PINK>> };\n",
        "b.c": 'char *colors[] = {[RED] = "red"<<, [BLUE] = "blue"|, [PINK] = "pink">>};\n',
    },
    "an enum and a switch": {
        "a.c": "enum color { RED<<, BLUE|, PINK>> };\n",
        "b.c": "int f(enum color c) {\n    switch (c) {\n    case RED: return 1;\n"
        "<<    case BLUE: return 2;\n|    case PINK: return 3;\n>>    }\n}\n",
    },
    "Go: keyed fields": {
        "a.go": "package m\n\ntype T struct {\n\ta int\n<<\tx int\n|\ty int\n>>}\n",
        "b.go": "package m\n\nvar t = T{a: 1<<, x: 2|, y: 3>>}\n",
    },
    "Rust: shorthand fields": {
        "a.rs": "struct T {\n    a: u8,\n<<    x: u8,\n|    y: u8,\n>>}\n",
        "b.rs": "fn f() {\n    let t = T { a<<, x|, y>> };\n    g(t);\n}\n",
    },
    "Rust: a pattern of fields": {
        "a.rs": 'const ALL: &[&str] = &["a"<<, "x"|, "y">>];\n',
        "b.rs": "fn f() {\n    let T { a<<, x|, y>> } = g();\n}\n",
    },
    "JavaScript: objects": {
        "a.js": "function f() {\n  return [a<<, x|, y>>];\n}\n",
        "b.js": "const { a<<, x|, y>> } = g();\n",
    },
    "the entries of a Map": {
        "a.ts": "export enum K {\n  A,\n<<  B,\n|  C,\n>>}\n",
        "b.ts": 'const m = new Map([\n  [K.A, "a"],\n<<  [K.B, "b"],\n|  [K.C, "c"],\n>>]);\n',
    },
    "C#: the arms of a switch": {
        "A.cs": "enum K { A<<, Blue|, Pink>> }\nclass A {\n    int F(K k) => k switch {\n        K.A => 1,\n"
        "<<        K.Blue => 2,\n|        K.Pink => 3,\n>>    };\n}\n"
    },
    "classes in isinstance": {
        "a.py": "x = isinstance(v, (int<<, Foo|, Bar>>))\n\ny = isinstance(w, (int<<, Foo|, Bar>>))\n"
    },
    "the members of a union": {
        "a.py": 'K = Literal["a"<<, "foo"|, "bar">>]\n\nU = Union[A<<, Foo|, Bar>>]\n'
    },
    "Scala: a set": {"a.scala": "val a = List(a<<, x|, y>>)\n", "b.scala": "val b = Set(a<<, x|, y>>)\n"},
    "Java: fields": {
        "A.java": "class A {\n    int a;\n<<    int x;\n|    int y;\n>>}\n",
        "B.java": "class B {\n    A a = new A(1<<, 2|, 3>>);\n}\n",
    },
}


def filled(files, *ways):
    """The files with each spot filled in the next way. The last way serves for all the rest."""
    pending = list(ways)

    def fill(spot):
        return spot.expand(pending.pop(0) if len(pending) > 1 else pending[0])

    return {path: SPOT.sub(fill, text) for path, text in files.items()}


def diverged(fork, files):
    return fork.diverge(filled(files, ""), filled(files, r"\1"), filled(files, r"\2"))


def resolved(fork, files, *ways):
    """The audit of a merge that is resolved in these ways."""
    if fork.git("log", "--merges", "-1"):
        fork.git("reset", "-q", "--hard", "HEAD^")
    return fork.merge_by_hand(filled(files, *ways)).audit()


def output(fork, files):
    """What the program prints. None if there is none, or nothing to run it with."""
    commands = next((RUN[path] for path in files if path in RUN), None)
    if not commands or not shutil.which(commands[0][0]):
        return None
    done = [subprocess.run(it, cwd=fork.root, capture_output=True, check=True) for it in commands]
    return done[-1].stdout


OURS_FIRST, THEIRS_FIRST = r"\1\2", r"\2\1"


@pytest.mark.parametrize("name", BOUND)
def test_crossed_orders_are_one_question(fork, name):
    files = BOUND[name]
    diverged(fork, files)
    assert resolved(fork, files, THEIRS_FIRST).blocking == []
    assert resolved(fork, files, OURS_FIRST).blocking == []
    right = output(fork, files)
    for ways in ((OURS_FIRST, THEIRS_FIRST), (THEIRS_FIRST, OURS_FIRST)):
        assert [rule for rule, _ in resolved(fork, files, *ways).blocking] == ["order"]
    assert right is None or output(fork, files) != right


@pytest.mark.parametrize("name", FREE)
def test_free_orders_ask_nothing(fork, name):
    assert resolved(diverged(fork, FREE[name]), FREE[name], OURS_FIRST, THEIRS_FIRST).blocking == []


@pytest.mark.parametrize("name", BOUND)
def test_answers_and_suggestions_do_not_cross(fork, name):
    tree = diverged(fork, BOUND[name]).plan().report["suggested_tree"]
    merge = fork.git("commit-tree", tree, "-p", "main", "-p", "upstream", "-m", "Merge")
    assert "order" not in dict(fork.audit(merge).blocking)


def test_the_finding_names_the_call_and_shows_both_lists(fork):
    files = BOUND["a call in another file"] | {"other.py": "from lib import f\n\nf(2<<, 'you'|, 20>>)\n"}
    (finding,) = resolved(diverged(fork, files), files, OURS_FIRST, THEIRS_FIRST).report["blocking"]
    assert (finding["file"], finding["line"]) == ("main.py", 3)
    assert finding["evidence"].splitlines() == [
        "lib.py:1  def f(a, user, limit):",
        "main.py:3  f(1, 10, 'me')",
        "other.py:3  f(2, 20, 'you')",
    ]
    assert finding["proof"].startswith("This list has their `10`, then our `'me'`. That one has our `user`,")


def test_each_of_two_functions_may_have_its_own_order(fork):
    files = dict.fromkeys(("a.py", "b.py"), "def f(a<<, x|, y>>):\n    return a\n\n\nf(1<<, 2|, 3>>)\n")
    files["b.py"] = files["b.py"].replace("f(", "g(")
    assert resolved(diverged(fork, files), files, OURS_FIRST, OURS_FIRST, THEIRS_FIRST).blocking == []


def test_one_line_is_one_question(fork):
    files = {"a.sql": "INSERT INTO t (a<<, x|, y>>) VALUES (1<<, 2|, 3>>);\n"}
    report = resolved(diverged(fork, files), files, OURS_FIRST, THEIRS_FIRST).report
    assert len({finding["cause"] for finding in report["blocking"]}) == 1


def test_an_addition_that_the_merge_adapted(fork):
    call = "import lib\n\n{0} = 1\nprint({0})\nlib.f({0}{1})\n".format
    lib = "def f(a{}):\n    pass\n".format
    fork.diverge(
        {"lib.py": lib(""), "main.py": call("size", "")},
        {"lib.py": lib(", low"), "main.py": call("size", ", max(size, 100)")},
        {"lib.py": lib(", high"), "main.py": call("count", ", 3")},
    )
    fork.merge_by_hand({"lib.py": lib(", low, high"), "main.py": call("count", ", 3, max(count, 100)")})
    assert fork.audit().blocking == [("order", "main.py")]
    fork.git("reset", "-q", "--hard", "HEAD^")
    fork.merge_by_hand({"lib.py": lib(", low, high"), "main.py": call("count", ", max(count, 100), 3")})
    assert "order" not in dict(fork.audit().blocking)


def test_a_call_that_only_one_side_changed(fork):
    lib = {"lib.py": "def f(a<<, user=None|, limit=5>>):\n    print(limit)\n"}
    call = "from lib import f\n\nf(1{})\n".format
    fork.diverge(
        filled(lib, "") | {"main.py": call("")},
        filled(lib, r"\1"),
        filled(lib, r"\2") | {"main.py": call(", 10")},
    )
    assert fork.merge_by_hand(filled(lib, OURS_FIRST)).audit().blocking


def test_a_suggestion_that_would_cross_is_withdrawn(fork):
    blocking = diverged(fork, BOUND["a comment after one side's item"]).plan().report["blocking"]
    (open_one,) = (finding for finding in blocking if not finding["suggestion"])
    assert "in another order than those in a.c" in open_one["proof"]
