"""Build files, schemas, resources and catalogues. A row is a frame with two slots, and what each side puts in one."""

import pytest
from support.texts import edit, outcomes

from recuse.checks.duplicates import new_duplicates
from recuse.checks.syntax_errors import new_syntax_error
from recuse.core.sides import Versions
from recuse.syntax.document import Document
from recuse.syntax.languages import language_of

TOP = "%s\n\n%s\n"
ANDROID = '<resources>\n  <string name="z">Z</string>\n%s\n%s\n</resources>\n'
STRING = '  <string name="%s">%s</string>'
POM = "<project>\n<artifactId>p</artifactId>\n%s\n%s\n</project>\n"
DEPENDENCIES = POM % ("<dependencies>\n%s", "%s\n</dependencies>")
DEPENDENCY = "<dependency>\n  <groupId>g</groupId>\n  <artifactId>%s</artifactId>%s\n</dependency>"
PROJECT = "<Project>\n%s\n%s\n</Project>\n"
REFERENCE = '<ItemGroup%s><PackageReference Include="%s" /></ItemGroup>'
QT = "<TS>\n<context>\n<name>Main</name>\n%s\n%s\n</context>\n</TS>\n"
SOURCE = "<message><source>Open</source>%s</message>"
QT_MESSAGE = "  <message>\n    <source>%s</source>\n    <translation/>\n  </message>"
PO = 'msgid ""\nmsgstr ""\n\n' + TOP
PROTO = 'syntax = "proto3";\n'
MESSAGE = PROTO + "message M {\n  string id = 1;\n%s\n%s\n}\n"
ENUM = PROTO + "enum E {\n  Z = 0;\n%s\n%s\n}\n"
TABLE = "CREATE TABLE t (\n%s\n  id numeric(3, 2),\n%s\n  z int\n);\n"
ALTERED = "CREATE TABLE t (id int);\n" + TOP
RESOURCE = 'resource "%s" "%s" {\n  n = 1\n}'
BLOCK = 'resource "a" "b" {\n%s\n%s\n}\n'
MAKE = "all:\n\techo\n" + TOP

TWICE = [
    ("a.xml", ANDROID, STRING % ("a", 1), '<item type="string" name="a">2</item>', "a"),
    ("a.xml", ANDROID, '<string-array name="a"/>', '<array name="a"></array>', "a"),
    ("a.xml", ANDROID % ('<style name="S">%s', "%s</style>"), *['<item name="c">1</item>'] * 2, "c"),
    ("pom.xml", DEPENDENCIES, DEPENDENCY % ("a", ""), DEPENDENCY % ("a", "<type>jar</type>"), "g:a"),
    ("pom.xml", POM, "<properties><a/></properties>", "<properties><b/></properties>", "properties"),
    ("pom.xml", POM % ("<properties>%s", "%s</properties>"), "<a.b>1</a.b>", "<a.b>2</a.b>", "a.b"),
    ("a.csproj", PROJECT, REFERENCE % ("", "Moq"), REFERENCE % ("", "moq"), "Moq"),
    ("a.props", PROJECT, *[REFERENCE % (' Condition="x"', "Moq")] * 2, "Moq"),
    ("de.ts", QT, SOURCE % "", SOURCE % "<translation>Auf</translation>", "Open"),
    ("a.resx", "<root><resheader/>\n%s\n%s</root>", *['<data name="a"><value/></data>'] * 2, "a"),
    ("Info.plist", "<plist><dict>\n%s\n%s</dict></plist>", *["<key>a</key><true/>"] * 2, "a"),
    ("a.po", PO, 'msgid "a b"\nmsgstr "1"', '#, fuzzy\nmsgid ""\n"a "\n"b"\nmsgstr "2"', "a b"),
    ("a.po", PO, *['msgctxt "c"\nmsgid "a"\nmsgid_plural "b"\nmsgstr[0] ""'] * 2, "a"),
    ("a.proto", MESSAGE, "map<string, M> a = 16;", "oneof o {\n M b = 0x10 [deprecated = true];\n}", "16"),
    ("a.proto", MESSAGE, "reserved 2, 5 to max;", "repeated M b = 7;", "7"),
    ("a.proto", MESSAGE, "reserved 2 to 4;", "reserved 4 to 6;", "4"),
    ("a.proto", MESSAGE, 'reserved "b";', "M b = 7;", "b"),
    ("a.proto", MESSAGE, "M b = 2;", "M b = 3;", "b"),
    ("a.proto", ENUM, "A = 1;", "B = 1;", "1"),
    ("a.proto", PROTO + TOP, "enum A { X = 0; }", "enum B { X = 0; }", "X"),
    ("a.proto", PROTO + "message M {}\nservice S {\n%s\n%s\n}", *["rpc F(M) returns (M) {}"] * 2, "F"),
    ("a.sql", TABLE, "  Name text, -- it's new", "  `name` varchar(3),", "Name"),
    ("a.sql", ALTERED, "ALTER TABLE t ADD a int;", "alter table t add column a text;", "a"),
    ("a.sql", ALTERED, *["CREATE INDEX i ON t (id);"] * 2, "i"),
    ("a.sql", TOP, "CREATE TABLE u (a int);", "CREATE TABLE u (a text);", "u"),
    ("a.tf", TOP, RESOURCE % ("a", "b"), RESOURCE % ("a", "b"), "b"),
    ("a.tf", TOP, 'variable "v" {}', 'variable "v" {\n}', "v"),
    ("a.tf", BLOCK, "a = 1", "a = 2", "a"),
    ("a.tf", TOP, "locals {\n a = 1\n}", "locals {\n a = 2\n}", "a"),
    ("a.tf", "locals {\n%s\n%s\n}\n", "a = 1", "a = 2", "a"),
    ("a.tfvars", "tags = {\n%s\n%s\n}\n", "a = 1", '"a" = 2', "a"),
    ("Makefile", MAKE, "a b: c \\\n d\n# why\n\techo 1", "b: ; echo 2", "b"),
    ("a.mk", MAKE, *["$(OUT)/a:\n\techo"] * 2, "$(OUT)/a"),
    ("CMakeLists.txt", TOP, "add_library(a INTERFACE)", 'ADD_CUSTOM_TARGET(\n  # (why\n  "a")', "a"),
    ("Dockerfile.dev", TOP, "FROM a AS build\nRUN x", "from --platform=b c as BUILD", "build"),
    ("a.css", "a {\n%s\n%s\n}\n", "--a: 1;", "--a: 2;", "--a"),
    ("a.md", TOP, "[Docs]: /a", '[docs]: /b "B"', "Docs"),
    ("go.mod", TOP, "replace a.io/b => ../b", "replace (\n\ta.io/b => c.io/b v1.0.0\n)", "a.io/b"),
    ("a.strings", TOP, '"a b" = "1";', '/* why */\n"a b" = "2";', "a b"),
    ("a.cfg", "# why\n[s]\n" + TOP, "k = 1", "k: 2", "k"),
]

DOUBTFUL = [
    ("a.css", "a {\n%s\n%s\n}\n", "width: 1px;", "width: 1vw;"),
    ("CMakeLists.txt", TOP, *["add_library(${A} a.c)"] * 2),
    ("a.sql", "{%% if a %%}\n" + TABLE, "a int,", "a text,"),
]

FINE = [
    ("a.xml", ANDROID, STRING % ("a", 1), '<color name="a">#fff</color>'),
    ("a.xml", ANDROID, STRING % ("a", 1), '<string name="a" product="tv">2</string>'),
    ("a.xml", ANDROID, STRING % ("a", 1), "<!-- %s -->" % (STRING % ("a", 2))),
    ("a.xml", "<list>\n%s\n%s\n</list>", *[STRING % ("a", 1)] * 2),
    ("build.xml", "<project>\n%s\n%s\n</project>", '<target name="a"/>', '<target name="b"/>'),
    ("pom.xml", DEPENDENCIES, DEPENDENCY % ("a", ""), DEPENDENCY % ("a", "<classifier>t</classifier>")),
    ("pom.xml", POM % ("<configuration><modules>%s", "%s</modules></configuration>"), *["<a/>"] * 2),
    ("a.csproj", PROJECT, REFERENCE % (' Condition="x"', "A"), REFERENCE % (' Condition="y"', "A")),
    ("a.xml", QT, SOURCE % "", SOURCE % "<comment>verb</comment>"),
    ("a.xml", QT, SOURCE % "", SOURCE % '<translation type="vanished"/>'),
    ("a.po", PO, 'msgid "a"\nmsgstr "1"', 'msgctxt ""\nmsgid "a"\nmsgstr "2"'),
    ("a.proto", MESSAGE, "M a = 2;", "message N { M a = 2; }\n// M b = 2;"),
    ("a.proto", MESSAGE, "reserved 2 to 4;", 'M a = 5 [json_name = "b = 2;"];'),
    ("a.proto", ENUM, "A = 1;", "option allow_alias = true;\nB = 1;\nC = 1;"),
    ("a.sql", TABLE, "KEY a (id),", "KEY b (id),"),
    ("a.sql", ALTERED, "ALTER TABLE t ADD a int;", "ALTER TABLE t DROP a;\nALTER TABLE t ADD a text;"),
    ("a.sql", ALTERED, *["ALTER TABLE t ADD COLUMN IF NOT EXISTS a int;"] * 2),
    ("a.sql", TOP, "CREATE TABLE u (a int);", "USE b;\nCREATE TABLE u (a int);"),
    ("a.sql", TOP, *["CREATE TABLE IF NOT EXISTS u (a int);"] * 2),
    ("a.sql", TOP, *["IF OBJECT_ID('u') IS NULL\nCREATE TABLE u (a int);"] * 2),
    ("a.tf", TOP, RESOURCE % ("a", "b"), RESOURCE % ("c", "b")),
    ("a.tf", TOP, 'provider "a" {}', 'provider "a" {\n alias = "b"\n}'),
    ("a.tf", BLOCK, *["ingress {\n port = 1\n}"] * 2),
    ("Makefile", MAKE, "a: b", "a: c\n\techo"),
    ("Makefile", MAKE, *["a::\n\techo\n%.o: %.c\n\techo"] * 2),
    ("Makefile", MAKE, *["define A\na:\n\techo\nendef"] * 2),
    ("Makefile", MAKE, "A = 1\n$(A):\n\techo", "A = 2\n$(A):\n\techo"),
    ("Makefile", "ifdef A\n%s\nelse\n%s\nendif\n", *["a:\n\techo"] * 2),
    ("CMakeLists.txt", "if(A)\n%s\nelse()\n%s\nendif()\n", *["add_custom_target(a)"] * 2),
    ("Dockerfile", TOP, "FROM a AS b", "FROM c\nRUN psql <<END\nFROM a AS b\nEND"),
    ("a.css", TOP, "a { color: red }", "a { color: blue }"),
    ("a.md", TOP, "# A\n[a]: /a", "# A\n```\n[a]: /b\n```"),
    ("go.mod", TOP, "require a.io/b v1.0.0\nreplace a.io/b v1.0.0 => ../a", "replace a.io/b => ../b"),
    ("a.strings", TOP, '"a" = "1";', '/*\n"a" = "2";\n*/'),
    ("haproxy.cfg", TOP, "server a:1", "server a:2"),
]


def merged(path, frame, ours, theirs):
    fillings = ("", ""), (ours, ""), ("", theirs), (ours, theirs)
    language = language_of(path, frame.encode())
    *versions, result = (Document((frame % pair).encode(), language) for pair in fillings)
    return Versions(*versions), result


@pytest.mark.parametrize(("path", "frame", "ours", "theirs", "name"), TWICE)
def test_twice(path, frame, ours, theirs, name):
    found = new_duplicates(path, *merged(path, frame, ours, theirs))
    assert [(it.name, it.certain) for it in found] == [(name, True)]


@pytest.mark.parametrize("row", DOUBTFUL)
def test_what_may_be_meant_is_not_certain(row):
    assert [it.certain for it in new_duplicates(row[0], *merged(*row))] == [False]


@pytest.mark.parametrize("row", FINE)
def test_fine(row):
    assert new_duplicates(row[0], *merged(*row)) == []
    assert new_syntax_error(*merged(*row)) is None


@pytest.mark.parametrize(
    ("path", "sound", "gone", "line"),
    [
        ("a.po", 'msgid "a"\nmsgstr ""\n\nmsgid "b"\nmsgstr "c"\n', 'msgid "b"\n', 3),
        ("a.proto", "message A {\n}\nmessage B {\n}\n", "message B {\n", 2),
        ("Makefile", "A = 1\nifdef A\nB = 1\nendif\n", "endif\n", 1),
        ("a.cmake", "set(A)\nif(A)\nendif()\n", "if(A)\n", 1),
        ("a.cmake", "set(A\n  a)\n  set(B\n  b)\n", "  set(B\n", 2),
        ("Dockerfile", "FROM a\nRUN a \\\n  # why\n  && b\n", " \\", 3),
        ("a.tf", "a = [\n  1,\n  2,\n]\n", ",", 0),
    ],
)
def test_a_new_syntax_error_is_certain(path, sound, gone, line):
    parent, result = (Document(it.encode(), language_of(path)) for it in (sound, edit(sound, gone, "")))
    error = new_syntax_error(Versions(parent, parent, parent), result)
    assert (error.line, error.certain) == (line, True)


@pytest.mark.parametrize(
    ("path", "text", "name"),
    [
        ("a.proto", MESSAGE % ("M here = 2;", ""), "M.here"),
        ("a.md", "# A\n## B\n## C\nhere\n", "A.C"),
        ("a.css", "@media print {\n  a,\n  b {\n    /* here */\n    top: 0;\n  }\n}\n", "@media print.a, b"),
        ("a.tf", BLOCK % ("here = 1", ""), "resource.a.b"),
        ("Makefile", MAKE % ("a:\n\techo here", ""), "a"),
    ],
)
def test_a_line_is_named_by_what_is_around_it(path, text, name):
    document = Document(text.encode(), language_of(path))
    assert document.entity_name(document.line_at(text.index("here"))) == name


PROVISIONER = '  provisioner "%s" {\n    %s\n  }\n'
FIRST, SECOND = PROVISIONER % ("file", 'source = "a"'), PROVISIONER % ("local-exec", 'command = "b"')
NESTED = 'resource "a" "b" {\n  ingress {\n    from = 1\n%s  }\n  egress {\n    to = 2\n%s  }\n}\n'


@pytest.mark.parametrize(
    ("base", "ours", "result"),
    [
        (BLOCK % (FIRST, ""), BLOCK % (FIRST, SECOND), BLOCK % (SECOND, FIRST)),
        (NESTED % ("", ""), NESTED % ("    self = true\n", ""), NESTED % ("", "    self = true\n")),
        ("a = <<E\n x\nE\n", "a = <<E\n x\n y\nE\n", "a = <<E\n x\n  y\nE\n"),
        ('a = "x"\n', 'a = "x ${b} y"\n', 'a = "x ${b}  y"\n'),
    ],
)
def test_the_ledger_sees_order_and_spaces_in_hcl(base, ours, result):
    assert outcomes("a.tf", base, ours, base, result)


FREE = {
    "strings.xml": (ANDROID % ("%s", ""), STRING % ("a", "Open"), STRING % ("b", "Shut")),
    "plurals.xml": (
        ANDROID % ("%s", ""),
        '  <plurals name="a">\n    <item quantity="one">A file</item>\n  </plurals>',
        "  <!-- why -->\n" + STRING % ("b", "Shut"),
    ),
    "de.ts": (QT % ("%s", QT_MESSAGE % "Quit"), QT_MESSAGE % "Open", QT_MESSAGE % "Shut"),
    "de.po": (PO % ("%s", 'msgid "z"\nmsgstr "Z"'), '#: a.c\nmsgid "a"\nmsgstr "A"', 'msgid "b"\nmsgstr "B"'),
    "field.proto": (MESSAGE % ("%s", ""), "  // why\n  string a = 2;", "  string b = 3;"),
    "type.proto": (PROTO + "%s\n", "message A {\n  bool a = 1;\n}", "message B {\n  string b = 1;\n}"),
    "Makefile": ("all:\n\techo\n%s\n", ".PHONY: lint\nlint:\n\truff", "docs: all\n\tsphinx"),
    "a/main.tf": (BLOCK % ("  z = 0\n%s", ""), "  size = 2", '  name = "n"'),
    "b/main.tf": (
        'variable "z" {}\n%s\n',
        'variable "a" {\n  type = bool\n}',
        'output "b" {\n  value = 1\n}',
    ),
}
ORDERED = {
    "pom.xml": (DEPENDENCIES % ("%s", ""), DEPENDENCY % ("a", ""), DEPENDENCY % ("b", "")),
    "a.fsproj": (PROJECT % ("%s", ""), '  <Compile Include="A.fs" />', '  <Compile Include="B.fs" />'),
    "array.xml": (ANDROID % ('<array name="a">\n%s', "</array>"), "  <item>a</item>", "  <item>b</item>"),
    "number.proto": (MESSAGE % ("%s", ""), "  string a = 2;", "  string b = 2;"),
    "default.proto": ("enum E {\n%s\n  Z = 0;\n}\n", "  A = 1;", "  B = 2;"),
    "a.sql": (TABLE % ("%s", ""), "  a int,", "  b text,"),
    "a.css": ("a { top: 0 }\n%s\n", ".b { color: red }", ".c { color: blue }"),
    "first.mk": ("%s\nall:\n\techo\n", "lint:\n\truff", "docs:\n\tsphinx"),
    "needs.mk": ("all: \\\n%s\n\tz\n", "\ta \\", "\tb \\"),
    "CMakeLists.txt": ("project(p)\n%s\n", "add_subdirectory(a)", "add_subdirectory(b)"),
    "Dockerfile": ("FROM a\n%s\n", "USER app", "RUN make"),
    "c/main.tf": (BLOCK % ("  z = 0\n%s", ""), FIRST.rstrip(), SECOND.rstrip()),
    "d/main.tf": ("rules = [\n%s\n]\n", "  { allow = 1 },", "  { deny = 2 },"),
    "e/main.tf": ("rules = [\n%s\n]\n", '  "a",', '  "b",'),
}


def test_additions_at_one_place_are_merged_only_where_order_is_free(fork):
    rows = FREE | ORDERED
    base = {path: frame.replace("%s\n", "") for path, (frame, *_) in rows.items()}
    fork.diverge(base, *({path: row[0] % row[side] for path, row in rows.items()} for side in (1, 2)))
    assert {(it["rule"], it["file"]) for it in fork.plan().report["blocking"]} == {
        ("conflict", path) for path in ORDERED
    }


def test_nothing_is_settled_that_uses_what_the_other_side_removed(fork):
    base = 'module "m" {\n  a = 1\n}\n\nmodule "y" {}\n\nmodule "z" {}\n\nmodule "agent" {}\n'
    ours, theirs = edit(base, "1", "1\n  b = module.agent.id"), edit(base, "1", "1\n  c = 2", "agent", "hook")
    fork.diverge({"a.tf": base}, {"a.tf": ours}, {"a.tf": theirs})
    assert "conflict" in [it["rule"] for it in fork.plan().report["blocking"]]


def test_a_new_use_of_a_removed_resource(fork):
    gone = 'variable "v" {}\nlocals {\n  l = 1\n}\ndata "t" "d" {}\n'
    values = ANDROID % (STRING % ("old", "A"), '  <color name="c">#fff</color>')
    base = {"m/a.tf": gone + 'module "moved" {}\n', "res/values/a.xml": values}
    theirs = {
        "m/a.tf": "# empty\n",
        "m/b.tf": 'module "moved" {}\n',
        "res/values/a.xml": ANDROID % (STRING % ("new", "A"), ""),
        "res/color/c.xml": "<selector/>\n",
    }
    ours = {
        "m/use.tf": 'output "o" {\n  a = "${var.v}"\n  b = [local.l, data.t.d.id]\n}\n',
        "m/fine.tf": 'output "p" {\n  a = "var.v"\n  b = module.moved.id\n}\nmoved {\n  from = data.t.d\n}\n',
        "other/fine.tf": "a = var.v\n",
        "Use.kt": "val a = R.string.old\n",
        "res/layout/use.xml": '<a b="@string/old" />\n',
        "Fine.kt": "val b = android.R.string.old + R.id.old + R.color.c\n",
    }
    fork.diverge(base, ours, theirs)
    assert sorted((it["file"], it["title"].split("`")[1]) for it in fork.plan().report["blocking"]) == [
        ("Use.kt", "old"),
        *(("m/use.tf", name) for name in ("data.t.d", "local.l", "var.v")),
        ("res/layout/use.xml", "old"),
    ]


def test_one_name_in_two_files_of_a_folder(fork):
    rows = {
        "m/%s.tf": RESOURCE % ("a", "my-b") + "\n",
        "locals/%s.tf": "locals {\n  a = 1\n}\n",
        "res/values/%s.xml": ANDROID.replace('"z"', '"%s"') % ("a", "", ""),
        "fine/%s_override.tf": RESOURCE % ("a", "b") + "\n",
        "migrations/1%s.sql": "ALTER TABLE t ADD a int;\n-- migrate:down\nALTER TABLE t DROP a;\n",
        "fine/migrations/1%s.sql": "CREATE TABLE new (a int);\nALTER TABLE new RENAME TO t;\n",
        "fine/%s.sql": "CREATE TABLE t (a int);\n",
        "fine/%s.xml": ANDROID % ("", ""),
    }
    fork.diverge({"z": "z"}, *({path % side: text for path, text in rows.items()} for side in "ab"))
    found = [(it["rule"], it["file"]) for it in fork.plan().report["blocking"]]
    assert sorted(found) == sorted(("duplicate", path % "b") for path in rows if "fine" not in path)


def test_only_an_equal_copy_is_dropped(fork):
    message = 'msgid "a"\nmsgstr "%s"'
    frame = PO % ("%s", 'msgid "y"\nmsgstr "Y"\n\nmsgid "z"\nmsgstr "Z"\n\n%s')
    rows = {"equal.po": message % "A", "other.po": message % "B", "flag.po": "#, fuzzy\n" + message % "A"}
    theirs = {path: frame % ("", text) for path, text in rows.items()}
    fork.diverge(
        dict.fromkeys(rows, frame % ("", "")), dict.fromkeys(rows, frame % (message % "A", "")), theirs
    )
    found = {it["file"]: bool(it["suggestion"]) for it in fork.plan().report["blocking"]}
    assert found == {"equal.po": True, "other.po": False, "flag.po": False}
