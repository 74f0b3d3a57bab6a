"""Dart, read by its brackets, since its grammar's makers publish no wheel.

It has no overloads: in a class or a file, only a setter may share its name, with a getter or a final field.
"""

import re
from collections.abc import Iterator

from recuse.syntax.brackets import (
    ANNOTATIONS,
    COMMAS,
    Group,
    Item,
    groups_in,
    interpolating,
    repeated,
    unpaired_bracket,
    without_type_arguments,
)
from recuse.syntax.definition_forms import Definition
from recuse.syntax.language import NESTED, Language
from recuse.syntax.spans import blanked

_RAW = rb"""\br(?:'{3}(?s:.*?)'{3}|"{3}(?s:.*?)"{3}|'[^'\n]*+'|"[^"\n]*+")"""
_STRINGS = interpolating(b"'''", b'"""', b"'", b'"', plain=_RAW)

_STATEMENT = rb"(?s)\S.*?(?:;|\}(?=\s*+(?!as\b|is\b)[\w@$(])|\Z)"
_TYPE = re.compile(
    rb"(?:(?:abstract|base|final|interface|sealed|mixin)\s+)*"
    rb"(?P<kind>class|mixin|enum|extension(?:\s+type(?:\s+const)?)?)\s+(?!on\b)(?P<name>[\w$]+)"
)
_OPERATOR = re.compile(rb"[^={]*?\b(operator\s*[-+*/%~&|^<>=\[\]]+)\s*\(\)")
_MEMBER = re.compile(
    rb"(?:\b(?P<accessor>get|set)\s+)?(?<![\w$.])(?P<name>[\w$.]++)\s*+(?P<call>\(\))?\s*+\Z"
)
_LOCAL = rb"(?:late\s+)?(?:final|var|const)\s+(?:[\w<>?,. ]+ )?(?!_+\b)([\w$]+)\s*=(?!=)"


def _code(text: bytes) -> bytes:
    return blanked(text, comment=NESTED, string=_STRINGS)


def _definitions(text: bytes) -> Iterator[Definition]:
    bodies: dict[Group, bytes] = {}  # the kind of type that each belongs to
    for group in groups_in(_code(text)):
        if not group.parent or group in bodies:
            yield from _members(text, group, bodies)
            continue
        if group.own.count(b":") > 1 and group.opener != b"[":
            noun = "key" if group.opener == b"{" else "argument"
            yield from repeated(text, group, COMMAS, rb"([\w$.]++|\?++)\s*:", noun)
        if group.own.count(b";") > 1 and not re.search(rb"\bcase\b", group.own):  # each case is a scope
            yield from repeated(text, group, _STATEMENT, _LOCAL, "variable")


def _members(text: bytes, group: Group, bodies: dict[Group, bytes]) -> Iterator[Definition]:
    """What a file or a type defines. The bodies of the types among that are added to `bodies`."""
    scope, items = b"%d" % group.start, group.items(_STATEMENT)
    if bodies.get(group) == b"enum":
        yield from repeated(text, group, rb"[^\s,;][^,;]*+|(?s:;.*)", ANNOTATIONS + rb"([\w$]+)", "value")
        next(items, None)
    for item in items:
        head = re.sub(rb"\A" + ANNOTATIONS, b"", item.head)
        if kind := _TYPE.match(head):
            yield Definition((scope, kind["name"]), kind["name"], "type", item.start, item.end, is_free=True)
        elif not re.match(rb"(?:import|export|part|library|augment|extension)\b[^(=]*\Z", head):
            yield from _member(scope, head, item)
        if (kind or re.match(rb"extension\b[^(=]*\{\}\Z", head)) and head.endswith(b"}"):
            bodies[item.groups[-1]] = kind["kind"] if kind else b"extension"


def _member(scope: bytes, head: bytes, item: Item) -> Iterator[Definition]:
    span = item.start, item.end
    if operator := _OPERATOR.match(head):
        is_unary = not item.groups[item.head[: item.head.index(b"operator")].count(b"()")].own.strip()
        key = scope, b"".join(operator[1].split()), b"unary" * is_unary
        yield Definition(key, operator[1], "method", *span, is_free=True)
        return
    signature = re.split(rb"[={:;,]|\b(?:async|sync)\b(?=\s*(?:[*{]|=>))", without_type_arguments(head))[0]
    if found := _MEMBER.search(signature):
        noun = (
            f"{found['accessor'].decode()}ter"
            if found["accessor"]
            else "function"
            if found["call"]
            else "variable"
        )
        is_laid_out = noun == "variable" and head.startswith(b"external")  # as in a struct of dart:ffi
        key = scope, found["name"], b"=" * (noun == "setter")
        yield Definition(
            key if noun == "setter" else key[:2], found["name"], noun, *span, is_free=not is_laid_out
        )


LANGUAGES = [
    Language(
        "Dart",
        ".dart",
        also="!dart",
        checklist="dart",
        comments=NESTED,
        strings=_STRINGS,
        directives=rb"// ?(?:ignore\w*:|@dart).*",
        reader=_definitions,
        strict_parser=lambda text: unpaired_bracket(_code(text)),
        bracketed=True,
    )
]
