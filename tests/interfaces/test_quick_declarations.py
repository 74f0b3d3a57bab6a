"""The patterns that find declarations take linear time, also where their keywords are only text."""

import time

import pytest

from recuse.syntax.languages import language_of
from recuse.syntax.symbols.quick_declarations import reshaped

LINES = {
    "comments.js": "// the class of enum N in interface x\nexport const vN = N\n",
    "classes.js": "export class AN { x = 1 }\n",
    "strings.ts": "export const vN = 'interface aN'\n",
    "Strings.java": '    static final String VN = "class aN interface b";\n',
    "strings.rs": '    "struct aN",\n',
    "strings.py": "    'def fN x',\n",
    "strings.swift": 'let vN = "enum aN"\n',
}


def seconds(path, count):
    old = "".join(LINES[path].replace("N", str(it)) for it in range(count)).encode()
    start = time.process_time()
    reshaped(old, old.replace(b"1", b"11"), language_of(path).scopes)
    return time.process_time() - start


@pytest.mark.parametrize("path", LINES)
def test_time_grows_with_the_length(path):
    assert seconds(path, 16_000) < 30 * seconds(path, 1000) + 0.5
