"""Duplicates in languages with clauses, overloads, accessors and redefinition. Rows are as in `test_duplicates`."""

import pytest

from recuse.checks.duplicates import new_duplicates
from recuse.core.sides import Versions
from recuse.syntax.document import Document
from recuse.syntax.languages import language_of

LUA = "a.lua", "local M = {}\n%s\nfunction M.z() return M.f(1) end\n%s\nreturn M\n"
TABLE = "a.lua", "local k = 0\nreturn {\n%s\nz = 0,\n%s\n}\n"
MODULE = "a.ex", "defmodule A do\n%s\n\n%s\nend\n"
EXUNIT = "a.exs", "ExUnit.start()\ndefmodule A do\nuse ExUnit.Case\n%s\n\n%s\nend\n"
MAP = "a.exs", "%%{\n%s\nz: 0,\n%s\n}\n"
CONTRACT = "a.sol", "contract A {\n%s\n\n%s\n}\n"
OBJC = "a.m", "@interface A\n@end\n%s\n\n%s\n"
CLASS = "a.m", "@interface A\n@end\n@implementation A\n%s\n\n%s\n@end\n"
HEADER = "a.h", "typedef NS_ENUM(int, E) { Z };\n@interface A\n%s\n\n%s\n@end\n"
DART = "a.dart", "import 'dart:core';\n%s\n\n%s\n"
WIDGET = "a.dart", "class A<T> extends Object {\n  var s = '${'}'}' r'\\';\n%s\n\n%s\n}\n"
CALL = "a.dart", "f({a, b, z}) => f(\n%s\nz: z ? a : b,\n%s\n);\n"
GROOVY = "A.groovy", "class A\n  implements Serializable {\n  def s = ~/[(]/\n%s\n\n%s\n}\n"
SCRIPT = "a.groovy", "%s\nprintln 1\n%s\n"
DEPENDENCIES = "dependencies {\n%s\n  // a\n%s\n}\n"
GRADLE, KOTLIN = ("build.gradle", DEPENDENCIES), ("build.gradle.kts", DEPENDENCIES)

TWICE = [
    (DART, "void f() {}", "Future<int> f<T>(T a) async => 1;", "f"),
    (DART, "abstract class B {}", "enum B { a }", "B"),
    (DART, "const n = {1: 2};", "void Function(int)? n;", "n"),
    (WIDGET, "int a = 1;", "@override\nMap<int, int> get a => {};", "a"),
    (WIDGET, "set a(int x) {}", "set a(int y) {}", "a"),
    (WIDGET, "A.of(int a) : s = '' {}", "factory A.of() => throw 1;", "A.of"),
    (WIDGET, "bool operator ==(Object o) => true;", "bool operator ==(o) { return false; }", "operator =="),
    (CALL, "a: f(a: 1),", "a: 2,", "a"),
    (("a.dart", "enum E {\n%s\nz,\n%s\ny;\nint get n => 1;\n}\n"), "a,", "a,", "a"),
    (("a.dart", "const m = {\n%s\n'z': 0,\n%s\n};\n"), "'a b': 1,", '"a b": 2,', "a b"),
    (("a.dart", "f() {\n%s\nif (true) {}\n%s\n}\n"), "final a = 1;", "var a = 2;", "a"),
    (GROOVY, "def f(a) {}", "@Deprecated\nint f(Object b) { 1 }", "f"),
    (GROOVY, "void f(List<String> a, int b) {}", "void f(final List<Long> c, int d)\n{}", "f"),
    (GROOVY, "void 'a b'() {}", 'void "a b"() {}', "a b"),
    (GROOVY, "String a = ''", "int a", "a"),
    (SCRIPT, "def f() {}", "void f() {}", "f"),
    (SCRIPT, "def a = 1", "def a = 2", "a"),
    (("a.groovy", "m = [\n%s\nz: 0,\n%s\n]\n"), "a: 1,", "a: 2,", "a"),
    (GRADLE, "implementation 'g:a:1.0'", 'api("g:a:1.1") {\nexclude module: "b"\n}', "a"),
    (GRADLE, "api 'g:a:1.0'", "api group: 'g', name: 'a', version: '2.0'", "a"),
    (KOTLIN, 'api(platform("g:a:1.0"))', 'api(platform("g:a:2.0"))', "a"),
    (("a.gradle", "dependencies {\n%s\n}\ndependencies {\n%s\n}\n"), "api 'g:a:1'", "api 'g:a:2'", "a"),
    (("a.gradle", "plugins {\n%s\n\n%s\n}\n"), "id 'a.b' version '1'", "id 'a.b' version '2'", "a.b"),
    (("a.gradle", "%s\n\n%s\n"), "task a(type: Zip) {}", "tasks.register('a') {}", "a"),
    (LUA, "function M.f() end", "function M:f(x) end", "f"),
    (LUA, "function M.f() end", "M.f = function(x) end", "f"),
    (LUA, "function g() end", "function g(x) end", "g"),
    (LUA, "local function g() end", "local function g(x) end", "g"),
    (LUA, "local LIMIT = 1", "local LIMIT = 2", "LIMIT"),
    (TABLE, "a = 1,", "['a'] = 2,", "a"),
    (TABLE, "[1] = 1,", "[1] = 2,", "1"),
    (MODULE, "def f(a), do: a", "def f(b), do: [b]", "f"),
    (MODULE, "def f(_, _), do: 1", "def f(1, b), do: b", "f"),
    (MODULE, "def f({:ok, a}) when a > 1, do: 1", "def f({:ok, b}) when b > 1, do: 2", "f"),
    (MODULE, "def f, do: 1", "def f() do\n2\nend", "f"),
    (MODULE, "def f(1), do: 1", "defp f(2), do: 2", "f"),
    (MODULE, r"def f(a, b \\ 1), do: {a, b}", "def f(2), do: 2", "f"),
    (EXUNIT, 'test "a b" do\n1\nend', 'test "a b", _ do\n2\nend', "a b"),
    (MAP, "a: 1,", "a: 2", "a"),
    (("mix.exs", "[\n%s\n%s\n]\n"), '{:plug, "~> 1.0"},', '{:plug, "~> 2.0", only: :test}', "plug"),
    (("a.ex", 'schema "a" do\n%s\n%s\nend\n'), "field :a, :string", "has_one :a, B", "a"),
    (CONTRACT, "function f(uint a) public {}", "function f(uint b) external view {}", "f"),
    (CONTRACT, "uint a;", "bool public a;", "a"),
    (CONTRACT, "event E(uint a);", "event E(uint indexed b);", "E"),
    (CONTRACT, "error E(uint a);", "error E();", "E"),
    (CONTRACT, "modifier m() { _; }", "modifier m(uint a) { _; }", "m"),
    (CONTRACT, "receive() external payable {}", "receive() external payable { }", "receive"),
    (("a.sol", "enum E {\n%s\nZ\n%s\n}\n"), "A,", ", A", "A"),
    (("a.sol", "function f() pure {\n%s\n%s\n}\n"), "uint a;", "bool a = true;", "a"),
    (CLASS, "- (void)a:(int)x b:(id)y {}", "- (id)a:(id)p b:(id)q { return p; }", "a"),
    (CLASS, "static int n = 1;", "static int n = 2;", "n"),
    (HEADER, "@property int a;", "@property (copy) id a API_AVAILABLE(ios(9.0));", "a"),
    (HEADER, "- (void)a:(int)x;", "- (id)a:(id)x;", "a"),
    (OBJC, "@implementation A (B)\n@end", "@implementation A (B)\n@end", "A"),
    (("a.h", "@class A;\ntypedef NS_ENUM(int, E) {\n%s\nZ,\n%s\n};\n"), "B,", "B = 4,", "B"),
    (("a.mm", "void f() { id a = @{\n%s\n%s\n}; }\n"), '@"k": @1,', '@"k": @2,', '@"k"'),
]

DOUBTFUL = [
    (GRADLE, "api 'g:a:1.0'", 'api "g:a:${versions.a}"'),
    (("a.exs", 'test "a" do\ndefmodule A do\n%s\n%s\nend\nend\n'), "def f, do: 1", "def f, do: 2"),
    (LUA, "function M.f() end", "local old = M.f\nfunction M.f() old() end"),
    (LUA, "function g() end\ng()", "function g() end"),
    (LUA, "local function g() end\nfunction M.a() g() end", "local function g() end"),
    (LUA, "local a = require('a')", "local a = require('b.a')"),
    (("a.lua", "it(function()\n%s\nrun()\n%s\nend)\n"), "function g() end", "function g() end"),
]

FINE = [
    (DART, "extension on int { get a => 1; }", "extension on bool { get a => 1; }"),
    (DART, "import 'dart:io' as a;", "import 'dart:math' as a;"),
    (WIDGET, "int get a => 1;", "set a(int x) {}"),
    (WIDGET, "A.of();", "A.from();"),
    (WIDGET, "A operator -() => this;", "A operator -(A o) => o;"),
    (WIDGET, "void Function() a = () {};", "void Function() b() => () {};"),
    (WIDGET, "A.a() : s = {1}.join() {}", "A.b() : s = {2}.join() {}"),
    (CALL, "a: f(b: 1),", "b: f(b: 1),"),
    (
        ("a.dart", "f(x) {\nswitch (x) {\n%s\n%s\n}\n}\n"),
        "case 1: f(1); var a = 1;",
        "case 2: f(2); var a = 2;",
    ),
    (GROOVY, "void f(int a) {}", "void f(String a) {}"),
    (GROOVY, "void f(int a) {}", "void f(int[] a) {}"),
    (GROOVY, "int a", "int a() { 1 }"),
    (("A.groovy", "class A {\n%s\n%s\n}\n"), "def 'a'() {\nexpect: 1\n}", "def 'a'() {\nexpect: 2\n}"),
    (SCRIPT, "if (args) {}\nprintln('a')", "if (args) {}\nprintln('a')"),
    (GRADLE, "api 'g:a:1.0'", 'implementation("g:a:1.0")'),
    (GRADLE, "api 'g:a:1.0'", "testImplementation 'g:a:2.0'"),
    (GRADLE, "api 'g:a:1.0'", "api 'h:a:2.0'"),
    (GRADLE, "api 'g:a:1.0:linux'", "api 'g:a:1.1:osx'"),
    (GRADLE, "if (x) { api 'g:a:1.0' }", "if (y) { api 'g:a:2.0' }"),
    (GRADLE, "api 'g:a:1.0'", "/*\napi 'g:a:2.0'\n*/"),
    (
        ("a.gradle", "buildscript {\ndependencies {\n%s\n}\n}\ndependencies {\n%s\n}\n"),
        "api 'g:a:1'",
        "api 'g:a:2'",
    ),
    (LUA, "function M.f() end", "function M.a.f() end"),
    (LUA, "local a = require('a')", "local a = require('a')"),
    (LUA, "local n = 1", "local n = n + 1"),
    (LUA, "if a then function g() end end", "if b then function g() end end"),
    (TABLE, "k = 1,", "[k] = 2,"),
    (TABLE, "[1] = 1,", "['1'] = 2,"),
    (MODULE, "def f(1), do: 1", "def f(a), do: a"),
    (MODULE, "def f(a), do: a", "def f(a, b), do: {a, b}"),
    (MODULE, "def f(a, a), do: a", "def f(a, b), do: {a, b}"),
    (MODULE, "def f(a) when is_atom(a), do: a", "def f(a) when is_list(a), do: a"),
    (MODULE, "def f(<<a::binary>>), do: a", "def f(<<a::bits>>), do: a"),
    (MODULE, "@a 1\ndef f(@a), do: 1", "@b 2\ndef f(@b), do: 2"),
    (MODULE, "def f(1), do: 1", r"def f(a, b \\ 1), do: {a, b}"),
    (MODULE, "def f(1), do: 1", "defdelegate f(a), to: List, as: :wrap"),
    (MODULE, "def f(a), do: a\ndefoverridable f: 1", "def f(a), do: super(a)"),
    (EXUNIT, 'describe "a" do\ntest "t" do\n1\nend\nend', 'describe "b" do\ntest "t" do\n1\nend\nend'),
    (("a.exs", "[\n%s\n%s\n]\n"), "a: 1,", "a: 2"),
    (CONTRACT, "function f(uint a) public {}", "function f(int a) public {}"),
    (CONTRACT, "event E(uint a);", "event E(uint a, uint b);"),
    (CLASS, "- (void)a {}", "+ (void)a {}"),
    (CLASS, "- (void)a {}", "- (void)a:(int)x {}"),
    (CLASS, "- (void)a:(int)x {}", "- (void)a:(int)x b:(int)y {}"),
    (CLASS, "#if B\n- (void)a {}\n#endif", "#if !B\n- (void)a {}\n#endif"),
    (HEADER, "- (void)a:(int)x;", "- (void)a:(int)y;"),
    (HEADER, "@property int a;", "@property (class) int a;"),
    (HEADER, "@property int a;", "- (int)a;"),
    (OBJC, "@interface A ()\n@end", "@interface A ()\n@end"),
    (OBJC, "@implementation A\n- (void)a {}\n@end", "@implementation A (B)\n- (void)a {}\n@end"),
]


def duplicates(file, ours, theirs):
    path, frame = file
    texts = [(frame % pair).encode() for pair in (("", ""), (ours, ""), ("", theirs), (ours, theirs))]
    *versions, result = (Document(text, language_of(path, *texts)) for text in texts)
    assert not result.has_errors
    return [(it.name, it.certain) for it in new_duplicates(path, Versions(*versions), result)]


@pytest.mark.parametrize(("file", "ours", "theirs", "name"), TWICE)
def test_twice(file, ours, theirs, name):
    assert duplicates(file, ours, theirs) == [(name, True)]


@pytest.mark.parametrize("row", DOUBTFUL)
def test_what_may_be_meant_is_not_certain(row):
    assert [certain for _, certain in duplicates(*row)] == [False]


@pytest.mark.parametrize("row", FINE)
def test_fine(row):
    assert duplicates(*row) == []
