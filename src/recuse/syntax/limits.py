"""The texts that would cost too much time or memory to check. They are left to a person."""

import re
from itertools import accumulate, islice

from recuse.syntax.language import Language

SIZE = 16 * 2**20  # bytes of any text
PARSED_SIZE = 8 * 2**20  # its syntax tree and tokens take up to 200 times as much
HUGE = 4 * 2**20  # no limit, but from here on work on a text saves memory rather than time
TOTAL_SIZE = 64 * 2**20  # of the files that one review or sweep reads
LINES = 1_000_000
LINE_LENGTH = 2**20
BRACKETS = 2000  # deeper, and work on the syntax tree is quadratic
INDENTS = 100  # Python's own limit. The parser of YAML overruns a buffer at about 250, and crashes
LONG_LINE = 1000  # bytes
MINIFIED = 100  # names in a long line that no person wrote; none is sought in such a line
PARSE_SECONDS = 5.0  # of CPU, for recovery from errors, which can be quadratic

_STEPS = bytes.maketrans(b"([{)]}", b"\1\1\1\xff\xff\xff")  # as signed bytes, one level in or out
_NOT_BRACKETS = bytes(set(range(256)) - set(b"([{)]}"))
_AS_SPACES = bytes.maketrans(b"\t?:-\r", b"    \n")
_OPENER = re.compile(rb"[-?:][ \t]+")  # in YAML, each opens a level in mid-line
_LITERAL_OR_NAME = re.compile(
    rb""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|`[^`]*+`?|\d\w*+|(?i:true|false|none|null|nil)\b|(\w++)"""
)


def too_large(size: int) -> str:
    """The limit that a text of this size is past, in words; empty if there is none."""
    return f"it is larger than {SIZE >> 20} MiB" if size > SIZE else ""


def is_minified(line: bytes) -> bool:
    """Whether the line is long with code. A long string or a list of literals does not make it so."""
    if len(line) <= LONG_LINE:
        return False
    names = (match for match in _LITERAL_OR_NAME.finditer(line) if match[1])
    return any(islice(names, MINIFIED, None))


def excess(text: bytes, language: Language) -> str:
    """The limit that the text is past, in words; empty if there is none."""
    if len(text) > SIZE:
        return too_large(len(text))
    if len(text) > LINES and text.count(b"\n") > LINES:
        return f"it has more than {LINES:,} lines"
    if len(text) > LINE_LENGTH and max(map(len, text.split(b"\n"))) > LINE_LENGTH:
        return f"it has a line longer than {LINE_LENGTH >> 20} MiB"
    if not language.grammar:
        return ""
    if len(text) > PARSED_SIZE:
        return f"it is {language.name} of more than {PARSED_SIZE >> 20} MiB"
    if _has_deep_brackets(text):
        return f"its brackets nest more than {BRACKETS} deep"
    if language.indented and _has_deep_indents(text):
        return f"it is indented more than {INDENTS} levels deep"
    return ""


def _has_deep_brackets(text: bytes) -> bool:
    steps = text.translate(_STEPS, _NOT_BRACKETS)
    return steps.count(1) > BRACKETS and max(accumulate(memoryview(steps).cast("b"))) > BRACKETS


def _has_deep_indents(text: bytes) -> bool:
    if b"\n" + b" " * INDENTS not in b"\n" + text.translate(_AS_SPACES):
        return False
    columns: list[int] = []
    for line in text.splitlines():
        if (content := line.lstrip(b" \t")) and not content.startswith(b"#"):
            start = len(line) - len(content)
            while columns and columns[-1] >= start:
                columns.pop()
            columns.append(start)
            while opener := _OPENER.match(line, columns[-1]):
                columns.append(opener.end())
            if len(columns) > INDENTS:
                return True
    return False
