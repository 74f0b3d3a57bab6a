"""The interface check in Kotlin, Swift, Scala and shell, where a name may come from more than scopes show."""
# ruff: noqa: E501  (one case to a line)

import pytest
from support.interface_cases import ADVISES, BLOCKS, CALM, Library, table, verdicts

# fmt: off
DB = """\
package db

const val LIMIT = 1

fun connect(host: String, port: Int = 1): Conn = Conn(host)

fun retry(times: Int, block: () -> Unit) {
    block()
}

fun String.toSlug() = this

fun Conn.closeAll() {}

open class Conn(val host: String) {
    open fun query(text: String) {}

    companion object {
        fun local() = Conn("a")
    }
}

enum class Mode {
    FAST,
    SLOW,
}

interface Store {
    fun get(key: String): Int
}
"""
KOTLIN = Library({"db/Db.kt": DB}, "db/App.kt", "package db\n\nCODE\n")
QUERY = 'fun f(c: Conn?) {\n    c?.query("a")\n}'
VAULT = "class Vault : Store {\n    override fun get(key: String) = 1\n}"
PUT = "    fun get( => @@\n    fun get("
NO_QUERY = "    open fun query(text: String) {} =>"
KOTLIN_CASES = [
    ("function renamed", "connect => dial", 'val c = connect("a")', BLOCKS),
    ("imported", "toSlug => slug", {"App.kt": 'import db.toSlug\n\nval s = "a".toSlug()\n'}, BLOCKS),
    ("by a star", "LIMIT => MOST", {"App.kt": "import db.*\n\nval s = LIMIT\n"}, BLOCKS),
    ("from a script", "LIMIT => MOST", {"a.kts": "import db.LIMIT\n"}, BLOCKS),
    ("moved in its package", {"db/Db.kt": "package db\n", "db/New.kt": DB}, QUERY, CALM),
    ("moved to Java", {"db/Db.kt": "package db\n", "db/Conn.java": "package db;\nclass Conn {}\n"}, QUERY, CALM),
    ("as a default", "LIMIT => MOST", "class A(val n: Int = LIMIT)", BLOCKS),
    ("shadowed", "LIMIT => MOST", "val f = { LIMIT: Int -> LIMIT }", CALM),
    ("method", "query => ask", QUERY, BLOCKS),
    ("method of a result", "query => ask", 'fun f() {\n    val c = connect("a")\n    c.query("b")\n}', BLOCKS),
    ("property", "val host => val name", "fun f(c: Conn) = c.host", BLOCKS),
    ("of a companion", "local => near", "val c = Conn.local()", BLOCKS),
    ("entry", "SLOW => SAFE", "val m = Mode.SLOW", BLOCKS),
    ("extension", "closeAll => close", "fun f(c: Conn) = c.closeAll()", BLOCKS),
    ("in an extension", "query => ask", 'fun Conn.f() = query("a")', BLOCKS),
    ("made an extension", f"{NO_QUERY} && enum => fun Conn.query(text: String) {{}}\n\nenum", QUERY, CALM),
    ("made an extension of anything", f"{NO_QUERY} && enum => fun <T> T.query(a: String) {{}}\n\nenum", QUERY, ADVISES),
    ("implicit receiver", KOTLIN.edited("const val LIMIT = 1 =>") | {"Job.kt": "class Job(val LIMIT: Int)\n"}, "fun f() = with(job) { LIMIT }", ADVISES),
    ("now from a library", "const val LIMIT = 1 => val most = LIMIT", "val n = LIMIT", ADVISES),
    ("parameter added", "text: String => text: String, n: Int", QUERY, BLOCKS),
    ("default added", "text: String => text: String, n: Int = 0", QUERY, CALM),
    ("vararg added", "text: String => text: String, vararg n: Int", QUERY, CALM),
    ("overload added", "    open fun => \n    fun query(n: Int, m: Int) {}\n    open fun", QUERY, CALM),
    ("named argument", "port: => at:", 'val c = connect("a", port = 2)', BLOCKS),
    ("named in another order", "host: String, port: Int = 1 => port: Int, host: String", 'val c = connect(port = 2, host = "a")', CALM),
    ("default before a lambda", "times: Int, => times: Int, wait: Int = 0,", "val r = retry(1) { }", CALM),
    ("parameter before a lambda", "times: Int, => times: Int, wait: Int,", "val r = retry(1) { }", BLOCKS),
    ("lambda not taken", ", block: () -> Unit =>", "val r = retry(1) { }", BLOCKS),
    ("constructor", "(val host: String) => (val host: String, val n: Int)", 'val c = Conn("a")', BLOCKS),
    ("constructor of a base", "(val host: String) => (val host: String, val n: Int)", 'class C : Conn("a")', BLOCKS),
    ("second constructor", "(val host: String) { => (val host: String, n: Int) {\n    constructor(h: String) : this(h, 1)\n", 'val c = Conn("a")', CALM),
    ("abstract method", PUT.replace("@@", "fun put()"), VAULT, BLOCKS),
    ("method with a body", PUT.replace("@@", "fun put() = 1"), VAULT, CALM),
    ("delegated", PUT.replace("@@", "fun put()"), "class Vault(s: Store) : Store by s", CALM),
    ("sealed", PUT.replace("@@", "fun put()"), f"sealed {VAULT}", CALM),
    ("override", "fun get( => fun fetch(", VAULT, BLOCKS),
]

HEAD = "import kotlin.Unit\nimport lib.Test\n\nval a = 1\n"
IMPORTS = Library({"A.kt": HEAD}, "A.kt", HEAD + "val b = CODE\n")
IMPORTS_CASES = [
    ("removed", "import lib.Test =>", "Test()", BLOCKS),
    ("made a star", "lib.Test => lib.*", "Test()", CALM),
    ("there by default", "import kotlin.Unit =>", "Unit", CALM),
]

NET = """\
func connect(to host: String, port: Int = 1) -> Conn { Conn(host: host) }

func retry(_ times: Int, block: () -> Void) { block(()) }

struct Point {
    var x: Int
}

class Conn {
    var host: String
    init(host: String) { self.host = host }
    func query(_ text: String) {}
}

extension Conn {
    func closeAll() {}
}

enum Mode {
    case fast, slow
}

protocol Store {
    func get(key: String) -> Int
}
"""
SWIFT = Library({"Net.swift": NET}, "App.swift")
ASK = 'func f(c: Conn?) {\n    c?.query("a")\n}'
SAFE = "struct Vault: Store {\n    func get(key: String) -> Int { 1 }\n}"
SWIFT_CASES = [
    ("function renamed", "connect => dial", 'let c = connect(to: "a")', BLOCKS),
    ("moved", {"Net.swift": "\n", "Sub/New.swift": NET}, ASK, CALM),
    ("shadowed", "connect => dial", "func f(g: Job?) {\n    guard let connect = g else { return }\n    connect()\n}", CALM),
    ("method", "query => ask", ASK, BLOCKS),
    ("in an extension", "query => ask", 'extension Conn {\n    func f() { query("a") }\n}', BLOCKS),
    ("of an extension", "closeAll => close", 'func f() {\n    let c = Conn(host: "a")\n    c.closeAll()\n}', BLOCKS),
    ("moved to an extension", "    func query(_ text: String) {} => && func closeAll() => func query(_ text: String)", ASK, CALM),
    ("moved to a protocol", "    func query(_ text: String) {} => && enum => extension Store {\n    func query(_ a: String) {}\n}\nenum", ASK, ADVISES),
    ("case", "slow => safe", "let m = Mode.slow", BLOCKS),
    ("label", "to host => at host", 'let c = connect(to: "a")', BLOCKS),
    ("label added", "_ text => text", ASK, BLOCKS),
    ("inner name", "to host => to name", 'let c = connect(to: "a")', CALM),
    ("parameter added", "text: String => text: String, n: Int", ASK, BLOCKS),
    ("default added", "text: String => text: String, n: Int = 0", ASK, CALM),
    ("label of a closure", "block: => body:", "let r = retry(1) { }", CALM),
    ("parameter before a closure", "times: Int, => times: Int, wait: Int,", "let r = retry(1) { }", BLOCKS),
    ("initializer", "init(host: => init(n: Int, host:", 'let c = Conn(host: "a")', BLOCKS),
    ("initializer in an extension", "init(host: => init(n: Int, host: && func closeAll() => convenience init(host: String)", 'let c = Conn(host: "a")', ADVISES),
    ("stored property", "var x: Int => var x: Int\n    let y: Int", "let p = Point(x: 1)", BLOCKS),
    ("other properties", "var x: Int => var x: Int\n    var y: Int?\n    var z = 0\n    var w: Int { 1 }", "let p = Point(x: 1)", CALM),
    ("requirement", "    func get( => func put()\n    func get(", SAFE, BLOCKS),
    ("requirement with a default", "    func get( => func put()\n    func get( && enum => extension Store {\n    func put() {}\n}\nenum", SAFE, CALM),
    ("override", "query => ask", "class Sub: Conn {\n    override func query(_ text: String) {}\n}", BLOCKS),
]

SQL = """\
package app.db

case class Conn(host: String) {
  def query(text: String): Int = 1
}

object Conn {
  def connect(host: String, port: Int = 1)(wait: Int): Conn = Conn(host)
}

trait Store {
  def get(key: String): Int
}
"""
SCALA = Library({"Db.scala": SQL}, "App.scala", "package app\npackage db\n\nobject App {\n  CODE\n}\n")
RUN = 'def f(c: Conn) = c.query("a")'
CELLAR = "class Vault extends Store {\n    def get(key: String) = 1\n  }"
SCALA_CASES = [
    ("method", "query => ask", RUN, BLOCKS),
    ("of an object", "connect => dial", 'val c = Conn.connect("a")(1)', BLOCKS),
    ("imported", "Store => Shop", {"App.scala": "import app.db.{Conn, Store => S}\n"}, BLOCKS),
    ("by a relative import", "connect => dial", 'import Conn._\n  val c = connect("a")(1)', BLOCKS),
    ("package clause split", "package app.db => package app\npackage db", RUN, CALM),
    ("bound by a pattern", "connect => dial", "import Conn._\n  val f = x match { case Some(connect) => connect }", CALM),
    ("made an extension", "  def query(text: String): Int = 1 => && trait => implicit class C(c: Conn) {\n  def query(a: String) = 1\n}\ntrait", RUN, ADVISES),
    ("parameter added", "text: String => text: String, n: Int", RUN, BLOCKS),
    ("default added", "text: String => text: String, n: Int = 0", RUN, CALM),
    ("made repeated", "text: String => text: String*", RUN, CALM),
    ("implicit added", "(text: String) => (text: String)(implicit n: Int)", RUN, CALM),
    ("named argument", "port: => at:", 'val c = Conn.connect("a", port = 2)(1)', BLOCKS),
    ("field added", "Conn(host: String) => Conn(host: String, n: Int)", 'val c = Conn("a")', BLOCKS),
    ("with an apply", "Conn(host: String) => Conn(host: String, n: Int) && object Conn { => object Conn {\n  def apply(h: String) = Conn(h, 1)", 'val c = Conn("a")', CALM),
    ("abstract method", "  def get( => def put(): Unit\n  def get(", CELLAR, BLOCKS),
    ("method with a body", "  def get( => def put(): Unit = ()\n  def get(", CELLAR, CALM),
]

LIB = 'OUT_DIR=out\n\nlog_info() {\n  echo "$1"\n}\n'
SHELL = Library({"bin/lib.sh": LIB}, "bin/run.sh", '. "$(dirname "$0")/lib.sh"\nCODE\n')
SHELL_CASES = [
    ("function renamed", "log_info => log_note", "true && log_info a", BLOCKS),
    ("as an argument", "log_info => log_note", "echo log_info", CALM),
    ("variable renamed", "OUT_DIR => DIR", 'rm -r "${OUT_DIR}/a"', BLOCKS),
    ("with a default", "OUT_DIR => DIR", 'echo "${OUT_DIR:-a}"', CALM),
    ("tested", "OUT_DIR => DIR", '[ -z "$OUT_DIR" ]', CALM),
    ("in single quotes", "OUT_DIR => DIR", "echo '$OUT_DIR'", CALM),
    ("read", "OUT_DIR=out => read -r OUT_DIR", "echo $OUT_DIR", CALM),
    ("given a default", "OUT_DIR=out => : ${OUT_DIR:=out}", "echo $OUT_DIR", CALM),
    ("now from the environment", "OUT_DIR=out => mkdir $OUT_DIR", "echo $OUT_DIR", ADVISES),
    ("not sourced", "OUT_DIR => DIR", {"bin/run.sh": "echo $OUT_DIR\n"}, CALM),
    ("an unknown file is sourced", "log_info => log_note", '. "$PLUGIN"\nlog_info a', ADVISES),
    ("moved to a sourced file", {"bin/lib.sh": ". ./log.sh\n", "bin/log.sh": LIB}, "log_info a", CALM),
    ("file gone", {"bin/lib.sh": None}, "true", BLOCKS),
    ("optional file gone", {"bin/lib.sh": None}, {"bin/run.sh": "[ -f lib.sh ] && . lib.sh\n"}, CALM),
]
# fmt: on


@pytest.mark.parametrize(
    **table(
        Kotlin=(KOTLIN, KOTLIN_CASES),
        Imports=(IMPORTS, IMPORTS_CASES),
        Swift=(SWIFT, SWIFT_CASES),
        Scala=(SCALA, SCALA_CASES),
        Shell=(SHELL, SHELL_CASES),
    )
)
def test_in_both_directions(fork, library, case):
    assert list(verdicts(fork, library, case)) == [case.expected] * 2


def test_a_file_that_the_grammar_misreads_is_listed_and_blocks_nothing(fork):
    odd = "class A { val a = 1 }\nclass B { val b = 2 }\n"
    fork.diverge(
        {"Db.kt": odd + "fun open() {}\n"}, {"App.kt": "val c = open()\n"}, {"Db.kt": odd + "fun dial() {}\n"}
    )
    report = fork.plan().report
    assert report["blocking"] == []
    assert ("Db.kt", "names, since the parser cannot read all of it") in [
        (it["file"], it["reason"]) for it in report["not_checked"]
    ]
