"""The interface check in Python, JavaScript, TypeScript, Ruby and PHP."""
# ruff: noqa: E501  (one case to a line)

import pytest
from support.interface_cases import ADVISES, BLOCKS, CALM, Library, table, verdicts

# fmt: off
NET = """\
import abc
import enum
from os import getcwd

LIMIT = 3


def connect(host, port, retries=1):
    return Link(host)


def open_link() -> "Link":
    return Link("a")


class State(enum.Enum):
    OPEN = 1
    DONE = 2


class Base:
    def flush(self):
        pass


class Link(Base):
    def __init__(self, host):
        self.peer = host

    def send_all(self, data):
        pass

    def flush(self):  # again
        pass


class Store(abc.ABC):
    @abc.abstractmethod
    def get(self, key): ...
"""
PYTHON = Library(
    {"pkg/net.py": NET, "pkg/__init__.py": "from .net import *\n", "db.py": "def connect(url):\n    pass\n"}, "app.py"
)
CALL = "from pkg.net import connect\nconnect('a', 1)"
VAULT = "from pkg.net import Store\nclass Vault(Store):\n    def get(self, key): ..."
PUT = "def get(self, key): ... => def get(self, key): ...\n    @abc.abstractmethod\n    def put(self): ..."
PYTHON_CASES = [
    ("function renamed", "def connect => def dial", CALL, BLOCKS),
    ("through its module", "def connect => def dial", "import pkg.net\npkg.net.connect('a', 1)", BLOCKS),
    ("through an alias", "def connect => def dial", "from pkg import net as n\nn.connect('a', 1)", BLOCKS),
    ("through a star", "def connect => def dial", "from pkg import *\nconnect('a', 1)", BLOCKS),
    ("relative import", "LIMIT => MOST", {"pkg/sso.py": "from .net import LIMIT\n"}, BLOCKS),
    ("re-export removed", "from os import getcwd =>", "from pkg.net import getcwd", BLOCKS),
    ("file moved", {"pkg/net.py": None, "pkg/web.py": NET, "pkg/__init__.py": ""}, CALL, BLOCKS),
    ("file became a package", {"pkg/net.py": None, "pkg/net/__init__.py": NET}, CALL, CALM),
    ("package lacks it", {"pkg/net.py": None, "pkg/net/__init__.py": "LIMIT = 3\n"}, CALL, BLOCKS),
    ("submodule removed", {"pkg/net.py": None, "pkg/__init__.py": ""}, "from pkg import net", BLOCKS),
    ("moved and imported", {"pkg/net.py": "from .web import connect\n", "pkg/web.py": NET}, CALL, CALM),
    ("alias left", "def connect => def dial && class State => connect = dial\nclass State", CALL, CALM),
    ("namesake", "def connect => def dial", "from db import connect\nconnect('a')", CALM),
    ("shadowing parameter", "def connect => def dial", "from pkg import *\ndef f(connect):\n    connect()", CALM),
    ("in a string", "def connect => def dial", "from pkg import *\nx = 'connect'  # connect", CALM),
    ("module attribute hook", "def connect => def __getattr__", CALL, ADVISES),
    ("parameter added", "port, retries => port, user, retries", CALL, BLOCKS),
    ("keyword-only added", "retries=1 => *, user", CALL, BLOCKS),
    ("optional added", "retries=1 => retries=1, user=None", CALL, CALM),
    ("parameter removed", "host, port, retries=1 => host", CALL, BLOCKS),
    ("parameter swallowed", "host, port, retries=1 => host, *rest", CALL, CALM),
    ("parameters swapped", "host, port => port, host", CALL, BLOCKS),
    ("swapped, by keyword", "host, port => port, host", "import pkg\npkg.connect(host='a', port=1)", CALM),
    ("keyword renamed", "retries => tries", "import pkg\npkg.connect('a', 1,\n    retries=2)", BLOCKS),
    ("positional renamed", "host, port => host, number", CALL, CALM),
    ("spread", "port, retries => port, user, retries", "import pkg\npkg.connect(*where)", CALM),
    ("decorated", "def connect(host, => @inject\ndef connect(db, user, host,", CALL, ADVISES),
    ("enum value", "DONE => CLOSED", "from pkg import State\nState.DONE", BLOCKS),
    ("method", "send_all => write", "from pkg import Link\nx = Link('a')\nx.send_all(1)", BLOCKS),
    ("method of a result", "send_all => write", "import pkg\npkg.open_link().send_all(1)", BLOCKS),
    ("attribute", "self.peer => self.host", "import pkg\ndef f(x: pkg.Link):\n    x.peer", BLOCKS),
    ("inherited", "send_all => write", "import pkg\nclass A(pkg.Link):\n    def f(self):\n        self.send_all(1)", BLOCKS),
    ("still inherited", "def flush(self):  # again => def other(self):", "import pkg\npkg.Link('a').flush()", CALM),
    ("unknown receiver", "send_all => write", "def f(x):\n    x.send_all(1)", ADVISES),
    ("foreign receiver", "send_all => write", "import socket\nsocket.socket().send_all(1)", CALM),
    ("constructor", "(self, host) => (self, host, port)", "from pkg import Link\nLink('a')", BLOCKS),
    ("unbound call", "(self, data) => (self, data, flag=0)", "from pkg import Link\nLink.send_all(x, 1)", CALM),
    ("abstract added", PUT, VAULT, BLOCKS),
    ("abstract met", PUT, VAULT + "\n    def put(self): ...", CALM),
    ("abstract subclass", PUT, "from pkg import Store\nclass Half(Store):\n    pass", CALM),
    ("abstract changed", "(self, key) => (self, key, default)", VAULT, BLOCKS),
    ("override orphaned", "send_all => write", "import pkg\nclass A(pkg.Link):\n    def send_all(self, data): ...", ADVISES),
]

UTIL = """\
export function slug(text: string, sep: string): string { return text; }
export const trim = (text: string) => text;
export enum Mode { Fast, Slow }
export default class Cart {
  count = 0;
  constructor(owner: string) {}
  total(): number { return 0; }
}
export interface Store {
  get(key: string): string;
}
export abstract class Job {
  abstract run(): void;
}
"""
TYPESCRIPT = Library({"src/util.ts": UTIL, "src/index.ts": "export * from './util';\n"}, "src/page.tsx")
SLUG = "import { slug } from './util';\nslug('a', '-');"
CART = "import Cart from './util';\nconst cart = new Cart('a');\ncart.total() + cart.count;"
STORE = "import { Store } from '.';\nclass A implements Store {\n  get(key: string) { return key; }\n}"
TYPESCRIPT_CASES = [
    ("function renamed", "slug => kebab", SLUG, BLOCKS),
    ("no longer exported", "export function => function", SLUG, BLOCKS),
    ("exported by a list", "export function slug => export { kebab as slug };\nfunction kebab", SLUG, CALM),
    ("through an index", "trim => strip", "import * as u from './index.js';\nu.trim('a');", BLOCKS),
    ("through a path alias", "trim => strip", "import { trim } from '@/util';", BLOCKS),
    ("default removed", "export default => export", CART, BLOCKS),
    ("default renamed", "class Cart => class Basket", CART, CALM),
    ("file moved", {"src/util.ts": None, "lib/util.ts": UTIL}, SLUG, BLOCKS),
    ("moved and exported", {"src/util.ts": "export { slug } from './b';\n", "src/b.ts": UTIL}, SLUG, CALM),
    ("namesake", "slug => kebab", "import { slug } from 'slugs';\nslug('a');", CALM),
    ("parameter added", "sep: string => sep: string, most: number", SLUG, BLOCKS),
    ("optional added", "sep: string => sep: string, most?: number", SLUG, CALM),
    ("parameter removed", ", sep: string =>", SLUG, BLOCKS),
    ("parameters swapped", "text: string, sep: string => sep: string, text: string", SLUG, BLOCKS),
    ("overload", "export function slug( => export function slug(a: 1, b: 2): 3;\nexport function slug(c: 4, ", SLUG, CALM),
    ("arrow function", "(text: string) => (text: string, end: number)", "import { trim } from '.';\ntrim('a');", BLOCKS),
    ("shadowing local", "sep: string => sep: string, n: 1", "import { slug } from '.';\nconst f = (slug) => slug(1, 2);", CALM),
    ("enum value", "Slow => Safe", "import { Mode } from './util';\n<a b={Mode.Slow} />;", BLOCKS),
    ("method", "total => sum", CART, BLOCKS),
    ("field", "count => size", CART, BLOCKS),
    ("constructor", "owner: string => owner: string, id: number", CART, BLOCKS),
    ("interface grew", "  get( =>   put(): void;\n  get(", STORE, BLOCKS),
    ("by an optional method", "  get( =>   put?(): void;\n  get(", STORE, CALM),
    ("abstract added", "abstract run => abstract stop(): void;\n  abstract run",
     "import { Job } from '.';\nclass A extends Job {\n  run() {}\n}", BLOCKS),
]

JAVASCRIPT = Library(
    {"lib.js": "function join(left, right) {}\nclass Bus {\n  emit(name) {}\n}\nmodule.exports = { join, Bus };\n"
               "exports.pad = function (text) {};\n"},
    "app.js",
)
JOIN = "const { join } = require('./lib');\njoin(1, 2);"
JAVASCRIPT_CASES = [
    ("export removed", "{ join, Bus } => { Bus }", JOIN, BLOCKS),
    ("property removed", "exports.pad => exports.fill", "const lib = require('./lib');\nlib.pad('a');", BLOCKS),
    ("one property required", "exports.pad => exports.fill", "var pad = require('./lib').pad;\npad('a');", BLOCKS),
    ("alias left", "function join => function glue && { join, => { join: glue,", JOIN, CALM),
    ("file removed", {"lib.js": None}, JOIN, BLOCKS),
    ("namesake", "join => glue", "const { join } = require('path');\njoin(1, 2);", CALM),
    ("parameters swapped", "left, right => right, left", JOIN, BLOCKS),
    ("parameter added", "left, right => left, right, sep", JOIN, ADVISES),
    ("optional added", "left, right => left, right, sep = ''", JOIN, CALM),
    ("method", "emit => send", "const lib = require('./lib');\nclass A extends lib.Bus {\n  f() { this.emit(1); }\n}", BLOCKS),
]

RUBY = Library(
    {"lib/shop.rb": """\
module Shop
  LIMIT = 3
  class Cart
    attr_reader :owner
    def initialize(owner)
    end
    def add(item, count, note: nil)
    end
  end
  class Job
    def run
      raise NotImplementedError
    end
  end
end
"""},
    "lib/app.rb",
    "require_relative 'shop'\nCODE\n",
)
ADD = "cart = Shop::Cart.new(1)\ncart.add(1, 2, note: 3)\ncart.owner"
RUBY_CASES = [
    ("class renamed", "Cart => Basket", ADD, BLOCKS),
    ("constant", "LIMIT => MOST", "module Shop\n  X = LIMIT\nend", BLOCKS),
    ("method", "def add => def put", ADD, BLOCKS),
    ("reader", ":owner => :buyer", ADD, BLOCKS),
    ("alias left", "def add => alias add put\n    def put", ADD, CALM),
    ("reopened", "def add => def put", "class Shop::Cart\n  def add(a, b, note:)\n  end\nend\n" + ADD, CALM),
    ("inherited", "def add => def put", "class A < Shop::Cart\n  def f\n    add(1, 2)\n  end\nend", BLOCKS),
    ("shadowing local", "def add => def put", "class A < Shop::Cart\n  def f(add)\n    add\n  end\nend", CALM),
    ("file removed", {"lib/shop.rb": None}, "", BLOCKS),
    ("parameter added", "count, => count, price,", ADD, BLOCKS),
    ("optional added", "count, => count, price = 1,", ADD, CALM),
    ("keyword renamed", "note: => text:", ADD, BLOCKS),
    ("keywords to a hash", "note: nil => options = {}", ADD, CALM),
    ("parameters swapped", "item, count => count, item", ADD, BLOCKS),
    ("constructor", "(owner) => (owner, id)", ADD, BLOCKS),
    ("abstract added", "    def run =>     def stop\n      raise NotImplementedError\n    end\n    def run",
     "class A < Shop::Job\n  def run\n  end\nend", BLOCKS),
]

PHP = Library(
    {"src/Cart.php": """\
<?php
namespace Shop;
function slug($text) {}
class Cart {
    const LIMIT = 3;
    public $owner;
    public function __construct($owner) {}
    public function add($item, $count) {}
}
enum Mode { case Fast; case Slow; }
interface Store {
    public function get($key);
}
""", "src/Other.php": "<?php\nnamespace Other;\nclass Cart {\n    public function add($item) {}\n}\n"},
    "app/Page.php",
    "<?php\nnamespace App;\nuse Shop\\{Cart, Store};\nCODE\n",
)
PHP_ADD = "function f(Cart $cart) { $cart->add(1, 2); return $cart->owner . Cart::LIMIT; }"
PHP_STORE = "class A implements Store {\n    public function get($key) {}\n}"
PHP_CASES = [
    ("class renamed", "class Cart => class Basket", PHP_ADD, BLOCKS),
    ("function", "slug => kebab", "\\Shop\\slug('a');", BLOCKS),
    ("method", "add => put", PHP_ADD, BLOCKS),
    ("property", "public $owner => public $buyer", PHP_ADD, BLOCKS),
    ("constant", "LIMIT => MOST", PHP_ADD, BLOCKS),
    ("enum value", "Slow => Safe", "\\Shop\\Mode::Slow;", BLOCKS),
    ("namespace renamed", "namespace Shop => namespace Mall", PHP_ADD, BLOCKS),
    ("namesake", "add => put", "$cart = new \\Other\\Cart();\n$cart->add(1);", CALM),
    ("magic method", "add => __call", PHP_ADD, ADVISES),
    ("parameter added", "$count => $count, $price", PHP_ADD, BLOCKS),
    ("optional added", "$count => $count, $price = 1", PHP_ADD, CALM),
    ("parameters swapped", "$item, $count => $count, $item", PHP_ADD, BLOCKS),
    ("named argument", "($owner) => ($buyer)", "new Cart(owner: 1);", BLOCKS),
    ("interface grew", "($key); => ($key);\n    public function put();", PHP_STORE, BLOCKS),
    ("interface changed", "($key) => ($key, $default)", PHP_STORE, BLOCKS),
    ("abstract subclass", "($key); => ($key);\n    public function put();", "abstract " + PHP_STORE, CALM),
]
# fmt: on


@pytest.mark.parametrize(
    **table(
        Python=(PYTHON, PYTHON_CASES),
        TypeScript=(TYPESCRIPT, TYPESCRIPT_CASES),
        JavaScript=(JAVASCRIPT, JAVASCRIPT_CASES),
        Ruby=(RUBY, RUBY_CASES),
        PHP=(PHP, PHP_CASES),
    )
)
def test_in_both_directions(fork, library, case):
    assert list(verdicts(fork, library, case)) == [case.expected] * 2
