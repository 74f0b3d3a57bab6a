"""What a file seems to declare, by patterns alone. Some fifteen times quicker than parsing it."""

import re
from bisect import bisect
from collections import Counter
from functools import cache, lru_cache
from re import Pattern

from recuse.syntax.lines import without_whitespace
from recuse.syntax.symbols.imports import COMMENTS
from recuse.syntax.symbols.names import names_in
from recuse.syntax.symbols.scope_rules import ScopeRules
from recuse.syntax.tokens import WORD, words

Header = tuple[bytes, bytes]
"""Names, and the text of their signature."""

Headers = set[Header]

REEXPORT = b"import"
"""The signature of a name that the file only imports."""

RESHAPED = b"facts"
"""Stands for the signature of a name that is still declared, perhaps with other modifiers, types or fields."""

_LONGEST_HEAD = 200  # bytes before a name
_TO_BODY = re.compile(rb"[^\n{=;]{0,200}+")
_NESTED = re.compile(rb"\[[^\[\]]*+\]|\{[^{}]*+\}|(?<=.)\([^()]*+\)|<[^<>]*+>")
_OPTIONAL = re.compile(rb"(?:(?:,|(?<=\())[^,=]*+=)++\)")
_CLASS_HEAD = re.compile(
    rb"(?:class|interface|struct|trait) (\w++)"
    rb"((?:[^{;\n]++|(?<=[,(])\n|\n(?=\s*+(?::|extends|implements)))*+)"
)
_SEVERAL_WORDS = re.compile(rb"[a-z0-9][A-Z]|[^_]_[^_]")


def scan(text: bytes, rules: ScopeRules) -> list[Header]:
    """The names that the text seems to declare, each with its signature: `(b"f", b"(a, b)")`."""
    text, skeleton = _with_skeleton(text, rules)
    _, outer, inner = _patterns(rules)
    found = [header for pattern in outer for header in pattern.findall(skeleton)]
    return found + [header for pattern in inner for header in pattern.findall(text)]


@lru_cache(4)
def _with_skeleton(text: bytes, rules: ScopeRules) -> tuple[bytes, bytes]:
    """The text as patterns expect it, and the same without its filler."""
    text = b"\n" + text.replace(b"\r", b"")
    return text, _patterns(rules)[0].sub(lambda match: (match.lastindex and match[1]) or b"", text)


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
    old, new = (scan(it, rules) for it in _changed_parts(old_text, new_text, rules.seam))
    if old == new:
        return set(), set()
    before, after = Counter(old), Counter(new)  # two classes can have members that read the same
    before, after = _plain(before - after, rules), _plain(after - before, rules)
    return set(before - after), set(after - before)


def reshaped(old_text: bytes, new_text: bytes, rules: ScopeRules) -> set[bytes]:
    """The names that the old version declares, and whose modifiers, types or `FactRules.bodies` may differ now."""
    parts = _changed_parts(old_text, new_text, rules.seam)
    old, new = (_heads(it, rules) for it in parts)
    changed = _names(old - new, rules) & _names(new - old, rules)
    old_bodies, new_bodies = (_bodies(it, rules) for it in parts)
    declared = _names(Counter(scan(parts[0], rules)), rules) if new_bodies - old_bodies else set()
    changed |= _names(old_bodies - new_bodies, rules) | (_names(new_bodies - old_bodies, rules) & declared)
    if rules.says(rules.facts.frozen, parts[1]):
        were, are = (len(re.findall(rules.facts.frozen, it)) for it in parts)
        changed |= _names(old, rules) if are > were else set()
    if rules.facts.typed_by_parameter.text and (types := {it for it in changed if it[:1].isupper()}):
        takers = (it for it in scan(new_text, rules) if it[1].startswith(b"("))
        changed |= {name for name, parameters in takers if not types.isdisjoint(WORD.findall(parameters))}
    return changed


def _names(headers: Counter[Header], rules: ScopeRules) -> set[bytes]:
    return names_in((names for names, _ in headers), rules)


def _bodies(text: bytes, rules: ScopeRules) -> Counter[Header]:
    text, _ = _with_skeleton(text, rules)
    return Counter(header for pattern in rules.facts.bodies for header in re.findall(pattern, text))


def _heads(text: bytes, rules: ScopeRules) -> Counter[Header]:
    """Each header with its section, and with all that its lines say before a body or a value.

    A variable's type is left out where no use can be judged by it.
    """
    facts, (_, skeleton) = rules.facts, _with_skeleton(text, rules)
    sections = list(re.finditer(facts.sections, skeleton)) if facts.sections else []
    found: Counter[Header] = Counter()
    for match in (it for pattern in _patterns(rules)[1] for it in pattern.finditer(skeleton)):
        start = max(skeleton.rfind(b"\n", 0, match.start(1)), match.start(1) - _LONGEST_HEAD)
        end = (_TO_BODY.match(skeleton, match.end()) or match).end()
        if not match[2] and (facts.converts or not facts.enforces_types):
            start, end = match.start(1) if facts.converts else start, match.end(1)
        before = bisect(sections, match.start(1), key=re.Match.start)
        section = sections[before - 1][1] if before else b""
        if match[2] != REEXPORT and match[1] in names_in([match[1]], rules):
            found[match[1], section + without_whitespace(skeleton[start:end])] += 1
    return found


def _changed_parts(old_text: bytes, new_text: bytes, seam: bytes) -> tuple[bytes, bytes]:
    old, new = (dict.fromkeys(text.split(seam)) for text in (old_text, new_text))
    return seam.join([it for it in old if it not in new] + [b""]), seam.join(
        [it for it in new if it not in old] + [b""]
    )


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
        for name in names_in([names], rules):
            plain[name, signature.replace(b",)", b")")] += count
    return plain
