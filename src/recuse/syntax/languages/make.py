"""Makefiles. Whole rules are free, but for the first, which is the default. Prerequisites and variables are not."""

import re
from collections import Counter
from collections.abc import Iterator

from recuse.syntax.definition_forms import Definition
from recuse.syntax.language import ParseError, error_at, strict

_REST = rb"(?:[^\\\n]++|\\\r?\n|\\.?)*+"  # of a line, with those that continue it
_WORDS = rb"(?:[^\s:=#$;\\]|[ \t]|\\\r?\n|\$[({](?:[^(){}\n]|[({][^(){}\n]*+[)}])*+[)}])++"
_LINE = (
    rb"(?m)^(?: *+(?:(?:override|export) +)?define\s(?s:.*?)(?:^ *endef\b|\Z)"
    rb"|[ .@!]*+(?P<branch>if(?:n?(?:eq|def))?|else|elif|endif)(?=[\s(]|\Z)(?!\s*[:=])%(rest)b"
    rb"| *+(?:(?:override|export) +)?(?P<variable>[\w.-]++)[ \t]*+[:+?!]*+=%(rest)b"
    rb"|(?!\t)(?P<targets>%(words)b):(?![:=])(?P<needs>%(rest)b)(?P<recipe>(?:(?:\n(?:#.*+|\r?))*?\n\t%(rest)b)*+)"
    rb"|%(rest)b)" % {b"rest": _REST, b"words": _WORDS}
)


def _definitions(text: bytes) -> Iterator[Definition]:
    """Targets that have a recipe. Each branch of a conditional is a scope of its own."""
    branches: list[bytes] = []
    assigned: Counter[bytes] = Counter()
    has_default = False
    for it in re.finditer(_LINE, text):
        if word := it["branch"]:
            branches = branches if word.startswith(b"if") else branches[:-1]
            branches += [b"%d" % it.start()] * (word != b"endif")
        elif it["variable"]:
            assigned[it["variable"]] += 1
        elif it["targets"] and b"=" not in it["needs"].partition(b";")[0]:
            targets = re.findall(rb"(?:\$\([^()]*+\)|[^\s\\])++", it["targets"])
            is_plain = b"%" not in it["targets"] and not re.match(rb"\.[A-Z_]+\b", it["targets"])
            has_recipe = it["recipe"].strip() or b";" in it["needs"].partition(b"#")[0]
            if targets == [b".PHONY"]:
                yield Definition((), b".PHONY" + it["needs"].rstrip(), "target", *it.span(), is_free=True)
            for name in targets if is_plain and has_recipe else ():
                age = sum(assigned[word] for word in re.findall(rb"\$[({]([\w.-]+)", name))
                key = (name, b"%d" % age, *branches)
                certain = it["targets"].count(b"(") == len(re.findall(rb"\([\w.-]+\)", it["targets"]))
                yield Definition(key, name, "recipe for", *it.span(), None, certain, is_free=has_default)
            has_default |= is_plain and not branches


def _strict_parser(text: bytes) -> ParseError | None:
    opened: list[int] = []
    for it in re.finditer(_LINE, text):
        if (word := it["branch"]) and word.startswith(b"if"):
            opened.append(it.start())
        elif word and not opened:
            return error_at(text, it.start(), f"`{word.decode()}` has no `if`")
        elif word == b"endif":
            opened.pop()
    return error_at(text, opened[-1], "`endif` is missing") if opened else None


LANGUAGES = [
    strict(
        "Make",
        "Makefile GNUmakefile makefile Makefile.* .mk .mak",
        program=False,
        comments=rb"(?m:^#.*)",
        strings=b"",
        reader=_definitions,
        strict_parser=_strict_parser,
    )
]
