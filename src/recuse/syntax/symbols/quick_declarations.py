"""What a file seems to declare, by patterns alone. Some fifteen times quicker than parsing it."""

import re
from collections import Counter
from functools import cache
from re import Pattern

from recuse.syntax.lines import without_whitespace
from recuse.syntax.symbols.imports import COMMENTS
from recuse.syntax.symbols.scope_rules import ScopeRules
from recuse.syntax.tokens import WORD, words

Header = tuple[bytes, bytes]
"""Names, and the text of their signature."""

Headers = set[Header]

REEXPORT = b"import"
"""The signature of a name that the file only imports."""

_NESTED = re.compile(rb"\[[^\[\]]*+\]|\{[^{}]*+\}|(?<=.)\([^()]*+\)|<[^<>]*+>")
_OPTIONAL = re.compile(rb"(?:(?:,|(?<=\())[^,=]*+=)++\)")
_CLASS_HEAD = re.compile(
    rb"(?:class|interface|struct|trait) (\w++)"
    rb"((?:[^{;\n]++|(?<=[,(])\n|\n(?=\s*+(?::|extends|implements)))*+)"
)
_SEVERAL_WORDS = re.compile(rb"[a-z0-9][A-Z]|[^_]_[^_]")


def scan(text: bytes, rules: ScopeRules) -> list[Header]:
    """The names that the text seems to declare, each with its signature: `(b"f", b"(a, b)")`."""
    text = b"\n" + text.replace(b"\r", b"")
    filler, outer, inner = _patterns(rules)
    skeleton = filler.sub(lambda match: (match.lastindex and match[1]) or b"", text)
    found = [header for pattern in outer for header in pattern.findall(skeleton)]
    return found + [header for pattern in inner for header in pattern.findall(text)]


@cache
def _patterns(rules: ScopeRules) -> tuple[Pattern[bytes], list[Pattern[bytes]], list[Pattern[bytes]]]:
    outer, inner = (list(map(re.compile, it)) for it in (rules.headers, rules.inner_headers))
    return re.compile(rules.filler), outer, inner


def is_distinctive(name: bytes) -> bool:
    """Whether it has several words, so that a library is unlikely to have the same name."""
    return bool(_SEVERAL_WORDS.search(name))


def class_heads(text: bytes) -> list[tuple[bytes, set[bytes]]]:
    """The name of each class, and the words among which its bases are."""
    return [(name, words([rest])) for name, rest in _CLASS_HEAD.findall(text)]


def difference(old_text: bytes, new_text: bytes, rules: ScopeRules) -> tuple[Headers, Headers]:
    """The headers that only one version has: one name each, and without what no caller sees."""
    seam = rules.seam
    old_parts, new_parts = (dict.fromkeys(text.split(seam)) for text in (old_text, new_text))
    old = scan(seam.join([part for part in old_parts if part not in new_parts]), rules)
    new = scan(seam.join([part for part in new_parts if part not in old_parts]), rules)
    if old == new:
        return set(), set()
    before, after = Counter(old), Counter(new)  # two classes can have members that read the same
    before, after = _plain(before - after, rules), _plain(after - before, rules)
    return set(before - after), set(after - before)


def only_extends(old: bytes, new: bytes) -> bool:
    """Whether the new plain signature is the old one, and then optional parameters."""
    if not (old.endswith(b")") and new.startswith(old[:-1])):
        return False
    return bool(_OPTIONAL.fullmatch(new, len(old) - 1))


def _plain(headers: Counter[Header], rules: ScopeRules) -> Counter[Header]:
    plain: Counter[Header] = Counter()
    for (names, signature), count in headers.items():
        signature = without_whitespace(COMMENTS.sub(b"", signature))
        if not rules.exact_types and signature.startswith(b"("):
            while _NESTED.search(signature):
                signature = _NESTED.sub(b"", signature)
            signature = re.sub(rb"(?<!:):(?!:)[^,=)]++", b"", signature).replace(b"?", b"=")
            signature = re.sub(rb"=[^,)]++", b"=", signature)
        for name in WORD.findall(names):
            plain[name, signature.replace(b",)", b")")] += count
    return plain
