"""Protocol buffers."""

import re
from collections.abc import Iterator

from recuse.syntax.braces import Statement, statements, unpaired_brace
from recuse.syntax.definition_forms import Definition
from recuse.syntax.language import MACROS, QUOTES, SLASHES, Language
from recuse.syntax.spans import blanked

_NUMBER = rb"-?(?:0[xX][\da-fA-F]{1,16}|\d{1,20})\b"
_TYPE = rb"(message|enum|service|rpc|oneof|extend)\s+([\w.]+)\s*(?:\(|$)"
_FIELD = rb"(?!option\b)[\w\s.<>,]*?\b(\w+)\s*=\s*(%b)" % _NUMBER
_RANGE = rb"(?<![\w\"'])(%b)(?:\s+to\s+(max|%b))?" % (_NUMBER, _NUMBER)


def _number(text: bytes) -> int:
    return (
        2**31 if text == b"max" else int(text, 16 if b"x" in text.lower() else 8 if _is_octal(text) else 10)
    )


def _is_octal(text: bytes) -> bool:
    return re.fullmatch(rb"-?0[0-7]+", text) is not None


def _code(text: bytes) -> bytes:
    return blanked(text, comment=SLASHES, string=QUOTES)


def _definitions(text: bytes) -> Iterator[Definition]:
    return _members(text, statements(_code(text)), b"", b"")


def _members(text: bytes, body: list[Statement], scope: bytes, outer: bytes) -> Iterator[Definition]:
    """`outer` is the scope of an enum's values, which are its siblings; for all else it is `scope`."""
    body = [each for it in body for each in (it, *(it.body if re.match(rb"oneof\s", it.head) else ()))]
    numbered: list[tuple[Statement, int, int]] = []
    for it in body:
        source, span = text[it.start : it.end], (it.start, it.end)
        if found := re.match(_TYPE, it.head):
            kind, name = found.groups()
            key = () if kind == b"extend" else (scope, name)
            yield Definition(key, name, kind.decode(), *span, is_free=kind != b"extend")
            inner = b"%d" % it.start
            if kind != b"oneof":
                yield from _members(text, it.body, inner, scope if kind == b"enum" else inner)
        elif re.match(rb"import\b", it.head) and (path := re.search(QUOTES, source)):
            yield Definition((b"import", path[0][1:-1]), path[0][1:-1], "imported file", *span, is_free=True)
        elif found := re.match(_FIELD, it.head):
            is_default = scope != outer and not numbered  # an enum's first value
            noun = "field" if scope == outer else "value"
            yield Definition((outer, found[1]), found[1], noun, *span, is_free=not is_default)
            numbered.append((it, _number(found[2]), _number(found[2])))
        elif re.match(rb"(?:reserved|extensions)\b", it.head):
            ranges = re.findall(_RANGE, it.head.partition(b"[")[0])
            numbered += [(it, _number(low), _number(high or low)) for low, high in ranges]
            for name in re.findall(rb"\w+", blanked(source, comment=SLASHES))[1:] if not ranges else ():
                yield Definition((outer, name), name, "reserved name", *span)
    has_aliases = any(re.match(rb"option\s+allow_alias\s*=\s*true", it.head) for it in body)
    firsts = {low for _, low, _ in numbered}
    for it, low, high in numbered:
        origin = b"alias" if has_aliases and b"=" in it.head else None
        for number in [low] if low == high else [each for each in firsts if low <= each <= high]:
            name = b"%d" % number
            yield Definition((scope, name), name, "number", it.start, it.end, origin or b"%d" % it.start)


LANGUAGES = [
    Language(
        "protobuf",
        ".proto",
        program=False,
        bracketed=True,
        marks=MACROS,
        reader=_definitions,
        strict_parser=lambda text: unpaired_brace(_code(text)),
    )
]
