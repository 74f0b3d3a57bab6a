"""The interface check in Go, Rust, Java, C#, C and C++."""
# ruff: noqa: E501  (one case to a line)

import pytest
from support.interface_cases import ADVISES, BLOCKS, CALM, Library, table, verdicts

# fmt: off
DB = """\
package db

const (
\tFast = iota
\tSlow
)

type Base struct{}

func (b *Base) Flush() {}

type Conn struct {
\tBase
\tLimit int
}

func Open(name string, mode int) (*Conn, error) { return nil, nil }

func (c *Conn) Query(text string) {}

type Store interface {
\tGet(key string) error
}
"""
GO = Library(
    {"db/db.go": DB, "go.mod": "module example.com/m\n", "web/web.go": "package web\n\nfunc Open() {}\n"},
    "app/app.go",
    'package app\n\nimport (\n\t"example.com/m/db"\n\t"example.com/m/web"\n)\n\nCODE\n',
)
OPEN = 'func f() {\n\tc, _ := db.Open("a", db.Slow)\n\tc.Query("b")\n\tc.Flush()\n}'
VAULT = "type V struct{}\n\nfunc (v V) Get(key string) error { return nil }\n"
ASSERTED = VAULT + "\nvar _ db.Store = V{}"
PUT = "\tGet( => \tPut()\n\tGet("
GO_CASES = [
    ("function renamed", "Open => Dial", OPEN, BLOCKS),
    ("in its own package", "Open => Dial", {"db/x.go": 'package db\n\nvar c, _ = Open("a", 1)\n'}, BLOCKS),
    ("shadowing local", "Open => Dial", {"db/x.go": "package db\n\nfunc f(Open func()) { Open() }\n"}, CALM),
    ("parameter named as its package", "Query => Ask", 'func f(db *db.Conn) { db.Query("a") }', BLOCKS),
    ("namesake", "Open => Dial", "func f() { web.Open() }", CALM),
    ("moved in its package", {"db/db.go": "package db\n", "db/new.go": DB}, OPEN, CALM),
    ("package moved", {"db/db.go": None, "sql/db.go": DB}, OPEN, BLOCKS),
    ("constant", "Slow => Safe", OPEN, BLOCKS),
    ("method", "Query => Ask", OPEN, BLOCKS),
    ("promoted method", "Flush => Sync", OPEN, BLOCKS),
    ("moved to an embedded type", "(c *Conn) Query => (b *Base) Query", OPEN, CALM),
    ("field in a literal", "Limit => Most", "var c = []db.Conn{{Limit: 1}}", BLOCKS),
    ("parameter added", "mode int => mode, size int", OPEN, BLOCKS),
    ("variadic added", "mode int => mode int, more ...int", OPEN, CALM),
    ("parameter removed", "(text string) => ()", OPEN, BLOCKS),
    ("parameters swapped", "name string, mode int => mode int, name string", OPEN, BLOCKS),
    ("retyped under a literal", "text string => text []byte", OPEN, BLOCKS),
    ("parameter retyped", "text string => text any", OPEN, ADVISES),
    ("result added", "(*Conn, error) => (*Conn, int, error)", OPEN, BLOCKS),
    ("interface grew", PUT, ASSERTED, BLOCKS),
    ("perhaps implemented", PUT, VAULT, ADVISES),
    ("interface met", PUT, ASSERTED + "\n\nfunc (v V) Put() {}", CALM),
    ("interface changed", "key string => key []byte", ASSERTED, BLOCKS),
]

NET = """\
pub fn connect(host: u8, port: u8) -> Link { Link { peer: 1 } }
pub struct Link {
    pub peer: u8,
}
impl Link {
    pub fn send(&self, data: u8) {}
}
pub enum Mode {
    Fast,
    Slow,
}
pub trait Store {
    fn get(&self, key: u8);
}
"""
RUST = Library({"src/net.rs": NET, "src/lib.rs": "mod net;\nmod app;\n", "src/app.rs": ""}, "src/app.rs")
CONNECT = "use crate::net::{self, connect};\nfn f() { let l = connect(1, 2); l.send(l.peer); net::Mode::Slow; }"
IMPL = "use super::net::*;\nstruct V;\nimpl Store for V {\n    fn get(&self, key: u8) {}\n}"
RUST_CASES = [
    ("function renamed", "connect => dial", CONNECT, BLOCKS),
    ("by its path", "connect => dial", "fn f() { crate::net::connect(1, 2); }", BLOCKS),
    ("alias left", "pub fn connect => pub use self::dial as connect;\npub fn dial", CONNECT, CALM),
    ("namesake", "connect => dial", "use tcp::connect;\nfn f() { connect(1); }", CALM),
    ("shadowing local", "connect => dial", "use crate::net::*;\nfn f() { let connect = 1; g(connect); }", CALM),
    ("module moved", {"src/net.rs": None, "src/web.rs": NET, "src/lib.rs": "mod web;\nmod app;\n"}, CONNECT, BLOCKS),
    ("method", "send => write", CONNECT, BLOCKS),
    ("field", "peer => host", CONNECT, BLOCKS),
    ("variant", "Slow => Safe", CONNECT, BLOCKS),
    ("parameter added", "data: u8 => data: u8, flag: bool", CONNECT, BLOCKS),
    ("parameters swapped", "host: u8, port: u8 => port: u8, host: u8", CONNECT, BLOCKS),
    ("trait grew", "    fn get =>     fn put(&self);\n    fn get", IMPL, BLOCKS),
    ("by a default method", "    fn get =>     fn put(&self) {}\n    fn get", IMPL, CALM),
    ("trait changed", "key: u8 => key: u8, or: u8", IMPL, BLOCKS),
]

CART = """\
package shop;

public class Cart {
    public int count;
    public Cart(String owner) {}
    public int total() { return 0; }
    public void add(int item, int amount) {}
    public static Cart empty() { return null; }
    public enum Mode { FAST, SLOW }
    public interface Store {
        int get(int key);
    }
}
"""
JAVA = Library(
    {"shop/Cart.java": CART, "old/Cart.java": "package old;\n\npublic class Cart {\n    int total() { return 0; }\n}\n"},
    "app/Tax.java",
    "package app;\n\nimport shop.Cart;\n\nCODE\n",
)
TAX = 'class Tax {\n    void f() { var c = new Cart("a"); c.add(c.count, Cart.empty().total()); g(Cart.Mode.SLOW); }\n}'
STORE = "class V implements Cart.Store {\n    public int get(int key) { return 0; }\n}"
HEIR = "class V extends Cart {\n    @Override\n    public int total() { return 1; }\n}"
JAVA_CASES = [
    ("class moved", {"shop/Cart.java": None, "mall/Cart.java": CART.replace("shop", "mall")}, TAX, BLOCKS),
    ("method", "total => sum", TAX, BLOCKS),
    ("a field is no method", "int total() { return 0; } => int total;", TAX, BLOCKS),
    ("field", "count => size", TAX, BLOCKS),
    ("enum value", "SLOW => SAFE", TAX, BLOCKS),
    ("static import", "empty => none", {"app/A.java": "package app;\nimport static shop.Cart.empty;\n"}, BLOCKS),
    ("namesake", "total => sum", "class Tax {\n    int f(old.Cart c) { return c.total(); }\n}", CALM),
    ("inherited", "total => sum", "class V extends Cart {\n    int f() { return total(); }\n}", BLOCKS),
    ("parameter added", "int amount => int amount, int price", TAX, BLOCKS),
    ("varargs added", "int amount => int amount, int... more", TAX, CALM),
    ("overload added", "public void add => public void add(int item) {}\n    public void add", TAX, CALM),
    ("parameters swapped", "int item, int amount => int amount, int item", TAX, BLOCKS),
    ("constructor", "String owner => String owner, int id", TAX, BLOCKS),
    ("interface grew", "int get => void put();\n        int get", STORE, BLOCKS),
    ("by a default method", "int get => default void put() {}\n        int get", STORE, CALM),
    ("interface changed", "int key => int key, int or", STORE, BLOCKS),
    ("override orphaned", "total => sum", HEIR, BLOCKS),
]

C_SHARP = Library(
    {"Shop/Cart.cs": """\
namespace Shop
{
    public partial class Cart
    {
        public int Count { get; set; }
        public Cart(string owner) {}
        public virtual void Add(int item, int amount) {}
    }
    public enum Mode { Fast, Slow }
    public interface IStore
    {
        int Get(int key);
    }
}
""", "Old/Cart.cs": "namespace Old;\nclass Cart\n{\n    void Add(int item) {}\n}\n"},
    "App/Tax.cs",
    "using System;\nusing Shop;\n\nnamespace App;\n\nCODE\n",
)
SHARP_TAX = 'class Tax\n{\n    void F() { var c = new Cart("a") { Count = 1 }; c.Add(1, amount: 2); G(Mode.Slow, c.Count); }\n}'
SHARP_STORE = "class V : IStore\n{\n    public int Get(int key) => 0;\n}"
C_SHARP_CASES = [
    ("type renamed", "enum Mode => enum Pace", SHARP_TAX, BLOCKS),
    ("method", "Add => Put", "class Tax\n{\n    void F(Cart c) { c.Add(1, 2); }\n}", BLOCKS),
    ("property", "Count => Size", SHARP_TAX, BLOCKS),
    ("enum value", "Slow => Safe", SHARP_TAX, BLOCKS),
    ("deconstructed local", "Count => Size", "class V : Cart\n{\n    int F() { var (Count, b) = G(); return Count; }\n}", CALM),
    ("namesake", "Add => Put", "class Tax\n{\n    void F(Old.Cart c) { c.Add(1); }\n}", CALM),
    ("in another part", "public int Count { get; set; } => } partial class Cart { public int Count;", SHARP_TAX, CALM),
    ("parameter added", "int amount => int amount, int price", SHARP_TAX, BLOCKS),
    ("optional added", "int amount => int amount, int price = 1, params int[] more", SHARP_TAX, CALM),
    ("parameter renamed", "int amount => int number", SHARP_TAX, BLOCKS),
    ("constructor", "string owner =>", SHARP_TAX, BLOCKS),
    ("interface grew", "int Get => void Put();\n        int Get", SHARP_STORE, BLOCKS),
    ("override", "int amount => int amount, int price",
     "class V : Cart\n{\n    public override void Add(int item, int amount) {}\n}", BLOCKS),
]

HEADER = """\
#define LIMIT 3
enum mode { FAST, SLOW };
typedef struct link {
    int peer;
} link;
link *dial(int host, int port);
"""
C = Library(
    {"src/net.h": HEADER, "src/own.c": "static int dial(void) { return 0; }\n"}, "src/app.c", '#include "net.h"\n\nCODE\n'
)
DIAL = "int f(void) { link *l = dial(LIMIT, SLOW); return l->peer; }"
C_CASES = [
    ("function renamed", "dial => call", DIAL, BLOCKS),
    ("now a macro", "link *dial(int host, int port); => #define dial(host, port) 0", DIAL, CALM),
    ("moved to another header", {"src/net.h": '#include "all.h"\n', "src/all.h": HEADER}, DIAL, CALM),
    ("header removed", {"src/net.h": None, "src/all.h": HEADER}, DIAL, BLOCKS),
    ("macro", "LIMIT => MOST", DIAL, BLOCKS),
    ("enumerator", "SLOW => SAFE", DIAL, BLOCKS),
    ("field", "peer => host", DIAL, BLOCKS),
    ("shadowing local", "dial => call", "int f(int dial) { return dial; }", CALM),
    ("disabled code", "dial => call", "#if 0\nint f(void) { dial(1, 2); }\n#endif", CALM),
    ("local in its own value", "dial => call", "void f(void) { int *dial = alloc(sizeof(*dial)); }", CALM),
    ("parameter added", "int port => int port, int flags", DIAL, BLOCKS),
    ("variadic", "int port => int port, ...", DIAL, CALM),
    ("parameters swapped", "int host, int port => int port, int host", DIAL, BLOCKS),
]

CPP = Library(
    {"cart.hpp": """\
namespace shop {
enum class Mode { Fast, Slow };
int round(int value);
class Cart {
public:
    Cart(int owner);
    void add(int item, int amount);
    virtual int total() const = 0;
    int check();
};
}
"""},
    "app.cpp",
    '#include "cart.hpp"\n\nCODE\n',
)
ADD = "void f(const shop::Cart &c) { c.add(shop::round(1), shop::Mode::Slow); }"
CPP_HEIR = "class V : public shop::Cart {\n    int total() const override { return 1; }\n};"
CPP_CASES = [
    ("function", "round => trim", ADD, BLOCKS),
    ("namesake", "round => trim", "int f() { return std::round(1); }", CALM),
    ("method", "add => put", ADD, BLOCKS),
    ("from a method outside", "add => put", "int Cart::check() { add(1, 2); }", BLOCKS),
    ("enum value", "Slow => Safe", ADD, BLOCKS),
    ("parameter added", "int amount => int amount, int price", ADD, BLOCKS),
    ("default added", "int amount => int amount, int price = 1", ADD, CALM),
    ("overload added", "void add => void add(int item);\n    void add", ADD, CALM),
    ("constructor", "int owner => int owner, int id", "void *p = new shop::Cart(1);", BLOCKS),
    ("pure virtual added", "int check(); => virtual int check() = 0;", CPP_HEIR, BLOCKS),
    ("override", "total() => total(int tax)", CPP_HEIR, BLOCKS),
]

EXTERN = "extern struct state server;"
DEFINED = '#include "state.h"\nstruct state server;\n'
GLOBALS = Library(
    {"src/state.h": f"struct state {{ int port; }};\n{EXTERN}\n", "src/state.cpp": DEFINED},
    "src/app.cpp",
    '#include "state.h"\n\nCODE\n',
)
PORT = "int f(void) { return server.port; }"
UNDECLARED = GLOBALS.edited(f"{EXTERN} => //{EXTERN}")
GLOBALS_CASES = [
    ("declaration removed", UNDECLARED, PORT, BLOCKS),
    ("hidden in a namespace", UNDECLARED | {"src/state.cpp": "namespace hidden {\nstruct state server;\n}\n"}, PORT, BLOCKS),
    ("declared by its user", UNDECLARED, f"{EXTERN}\n{PORT}", CALM),
    ("declared in the function", UNDECLARED, PORT.replace("{", "{ " + EXTERN), CALM),
    ("a parameter", UNDECLARED, PORT.replace("void", "struct state server"), CALM),
    ("in another header", UNDECLARED | {"src/all.h": EXTERN + "\n"}, PORT, CALM),
    ("second in a list", "state server => state other, server", PORT, CALM),
    ("its source is included", f'{EXTERN} => #include "state.cpp"', PORT, CALM),
    ("by a macro", f"{EXTERN} => DECLARE(state, server)", PORT, ADVISES),
    ("in a fragment", UNDECLARED | {"src/globals.inc": EXTERN + "\n"}, PORT, ADVISES),
    ("still used by that side", UNDECLARED | {"src/b.cpp": "int g(void) { return server.port; }\n"}, PORT, ADVISES),
]

PROTOTYPE, CONN = "int dial(int host);", "struct conn { int fd; };"
BODY = "int dial(int host) {\n    return host;\n}\n"
HEADERS = Library(
    {"net.h": f"{PROTOTYPE}\n{CONN}\ntypedef struct {{ int a; }} peer_t;\n", "net.c": BODY}, "app.c", '#include "net.h"\n\nCODE\n'
)
CALL, HIDDEN = "int f(void) { return dial(1); }", {"net.c": f"{CONN}\n{BODY}"}
HEADERS_CASES = [
    ("function gone", HEADERS.edited(f"{PROTOTYPE} =>") | {"net.c": "\n"}, CALL, BLOCKS),
    ("prototype gone", f"{PROTOTYPE} =>", CALL, BLOCKS),
    ("prototype by its user", f"{PROTOTYPE} =>", f"{PROTOTYPE}\n{CALL}", CALM),
    ("typedef of one line gone", "typedef struct { int a; } peer_t; =>", "peer_t first;", BLOCKS),
    ("struct hidden", HEADERS.edited(f"{CONN} =>") | HIDDEN, "struct conn first;", BLOCKS),
    ("struct made opaque", HEADERS.edited(f"{CONN} => struct conn;") | HIDDEN, "struct conn *first;", CALM),
]
# fmt: on


@pytest.mark.parametrize(
    **table(
        Go=(GO, GO_CASES),
        Rust=(RUST, RUST_CASES),
        Java=(JAVA, JAVA_CASES),
        CSharp=(C_SHARP, C_SHARP_CASES),
        C=(C, C_CASES),
        CPlusPlus=(CPP, CPP_CASES),
        Globals=(GLOBALS, GLOBALS_CASES),
        Headers=(HEADERS, HEADERS_CASES),
    )
)
def test_in_both_directions(fork, library, case):
    assert list(verdicts(fork, library, case)) == [case.expected] * 2
