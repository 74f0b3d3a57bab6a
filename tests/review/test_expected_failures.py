"""A use that a change breaks does not block where a test expects that very failure."""

import pytest
from review.test_change import observe

from recuse.core.findings import Finding

# By suffix: the library before and after a change that drops a parameter and a function, and a test's first lines.
LIBRARIES = {
    "py": ("def pop(a, b=0): ...\ndef gone(): ...\n", "def pop(a): ...\n", "import lib\n%s\n"),
    "ts": (
        "export function pop(a: number, b?: number) {}\nexport function gone() {}\n",
        "export function pop(a: number) {}\n",
        "import * as lib from './lib';\n%s\n",
    ),
    "rb": (
        "class Lib\n  def initialize(a, b = 0)\n  end\nend\n",
        "class Lib\n  def initialize(a)\n  end\nend\n",
        "%s\n",
    ),
    "php": (
        "<?php\nfunction pop($a) {}\nfunction gone() {}\n",
        "<?php\nfunction pop($a, $b) {}\n",
        "<?php\nclass T {\n  function test() {\n%s\n  }\n}\n",
    ),
    "java": (
        "class Lib {\n  static void pop(int a) {}\n}\n",
        "class Lib {\n  static void pop() {}\n}\n",
        "class T {\n  void test() {\n%s\n  }\n}\n",
    ),
}
EXPECTED = [
    ("py", "with pytest.raises(TypeError):\n    lib.pop(1, 2)"),
    ("py", "with other(), self.assertRaisesRegex((KeyError, TypeError), 'x') as e:\n    lib.pop(1, 2)"),
    ("py", "self.assertRaises(TypeError, lambda: lib.pop(1, 2))"),
    ("py", "with raises(AttributeError):\n    lib.gone()  # gone"),
    ("py", "with raises(ImportError):\n    from lib import gone"),
    ("py", "@pytest.mark.xfail(reason='x')\ndef test():\n    lib.pop(1, 2)"),
    ("ts", "expect(() => lib.pop(1, 2)).toThrow('too many')"),
    ("ts", "expect(() => {\n  lib.gone()\n}).toThrow(/not a function/)"),
    ("ts", "expect(() => lib.gone()).to.throw(TypeError)"),
    ("ts", "await expect(lib.pop(1, 2)).rejects.toThrow()"),
    ("ts", "assert.throws(() => other(lib.gone(), [1, 2]))"),
    ("ts", "assertThrows(() => lib.gone(), TypeError, 'x')"),
    ("ts", "// @ts-expect-error\nlib.pop(1, 2)"),
    ("rb", "assert_raises(ArgumentError) { Lib.new(1, 2) }"),
    ("rb", "expect do\n  Lib.new(1, 2)\nend.to raise_error(ArgumentError)"),
    ("php", "$this->expectException(\\ArgumentCountError::class);\npop(1);"),
    ("php", "expect(fn () => gone())->toThrow(Error::class);"),
    ("php", "$this->assertThrows(fn () => pop(1), TypeError::class);"),
]
BROKEN = [
    ("py", "with pytest.raises(KeyError):\n    lib.pop(1, 2)"),
    ("py", "with pytest.raises(TypeError):\n    lib.gone()"),
    ("py", "with pytest.raises(TypeError):\n    pass\nlib.pop(1, 2)"),
    ("py", "with other():\n    lib.pop(1, 2)\n    with raises(TypeError):\n        pass"),
    ("py", "self.assertRaises(TypeError, len, lib.pop(1, 2))"),
    ("ts", "expect(() => lib.pop(1, 2)).not.toThrow()"),
    ("ts", "expect(() => lib.gone()).toThrow(ParseError)"),
    ("ts", "assert.throws(() => lib.gone(), ParseError)"),
    ("ts", "assert.throws(() => lib.gone(), new ParseError('x'))"),
    ("ts", "// @ts-expect-error\nother()\nlib.pop(1, 2)"),
    ("rb", "assert_raises(KeyError) { Lib.new(1, 2) }"),
    ("rb", "expect { Lib.new(1, 2) }.not_to raise_error"),
    ("php", "pop(1);\n$this->expectException(TypeError::class);\nother();"),
    ("java", "assertThrows(Exception.class, () -> Lib.pop(1));"),  # it does not compile
]


@pytest.mark.parametrize("suffix", LIBRARIES)
def test_only_the_failure_that_a_test_expects_is_advisory(fork, suffix):
    before, after, frame = LIBRARIES[suffix]
    codes = [code for each, code in EXPECTED + BROKEN if each == suffix]
    files = {f"t{number}.{suffix}": code for number, code in enumerate(codes)}
    tests = {path: (frame % code).replace("class T", f"class T{path[1]}") for path, code in files.items()}
    found = observe(fork, {f"lib.{suffix}": after}, {f"lib.{suffix}": before, **tests})
    outcomes = {
        files[it.file]: (it.blocks, "A test expects" in it.title) for it in found if isinstance(it, Finding)
    }
    assert outcomes == {code: ((suffix, code) in BROKEN, (suffix, code) in EXPECTED) for code in codes}


def test_an_expected_failure_hides_no_other(fork):
    before, after, frame = LIBRARIES["py"]
    test = frame % f"{EXPECTED[0][1]}\nlib.pop(3, 4)"
    found = observe(fork, {"lib.py": after}, {"lib.py": before, "t.py": test})
    assert sorted((it.line, it.blocks) for it in found) == [(3, False), (4, True)]
