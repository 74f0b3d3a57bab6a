"""Find the names in code without parsing it. A name is a word, and in some languages it may also have `$`."""

import re
from collections.abc import Collection, Iterable, Iterator

from recuse.syntax.symbols.scope_rules import ScopeRules
from recuse.syntax.tokens import WORD, words

_WITH_DOLLAR = re.compile(rb"(?<![\w\x80-\xff$])[\w\x80-\xff]*+\$[\w\x80-\xff$]*+")


def names_in(texts: Iterable[bytes], rules: ScopeRules) -> set[bytes]:
    """All that may be names. In JavaScript `users$` is one, and `users` is another."""
    text = b" ".join(texts)
    if rules.dollar_names and b"$" in text:
        return words(_WITH_DOLLAR.split(text)).union(_WITH_DOLLAR.findall(text))
    return words([text])


def find_names(text: bytes, names: Collection[bytes], start: int, end: int) -> Iterator[re.Match[bytes]]:
    """Each of the names between two offsets, in order."""
    found = [*WORD.finditer(text, start, end)]
    if text.find(b"$", start, end) >= 0:
        found = sorted([*found, *_WITH_DOLLAR.finditer(text, start, end)], key=re.Match.start)
    return (match for match in found if match[0] in names)
