"""Groovy and Gradle's scripts, read by their brackets, since no grammar reads enough of real code."""

import re
from collections.abc import Iterator
from dataclasses import replace

from recuse.syntax import gradle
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
from recuse.syntax.language import BARE_JUMP, SLASHES, Language
from recuse.syntax.spans import blanked

_SLASHY = (
    rb"(?:(?<=[~=(,\[])|(?<=[~=(,:] )|(?<=return ))/(?![/*])(?:\\/|[^/\n])++/|(?<!\w)\$/(?s:.*?)(?:/\$|\Z)"
)
_STRINGS = interpolating(
    b'"""', b'"', plain=rb"'{3}(?:\\[\s\S]|(?!'{3})[\s\S])*+'{3}|'(?:[^'\\\n]|\\.)*+'|" + _SLASHY
)

_GOES_ON = rb"\s*+(?:[.{:&|]|\?[.:\s]|(?:extends|implements|throws)\b)"
_STATEMENT = rb"(?s)(?=\S)%b.*?(?:;|(?<=[^\s,=+&|:.])(?=[ \t\r]*+\n(?!%b))|\Z)" % (ANNOTATIONS, _GOES_ON)
_TYPE = re.compile(rb"(?:[a-z]+\s+){0,5}?(class|@?interface|trait|enum|record)\s+([\w.$]+)[^=]*\{\}\Z")
_DECLARED = rb"(?!(?:return|new|throw|assert|else|import|package)\b)(?:[\w.$\[\]]++\s++)+"
_METHOD = re.compile(rb"(%b)?([\w$]++|\?++)\s*+\(\)\s*+(?:throws[\w\s,.]++)?(\{\})?;?\Z" % _DECLARED)
_FIELD = re.compile(_DECLARED + rb"([\w$]++)\s*+(?:=|;?\Z)")
_SPOCK_BLOCK = re.compile(rb"[\s{](?:given|setup|when|then|expect|where) *:")
_TYPED = rb"(?:(?:private|public|protected|static|final|def|void|int|long|boolean|double|[A-Z][\w.\[\]]*+)\s)"


def _code(text: bytes) -> bytes:
    return blanked(text, comment=SLASHES, string=_STRINGS)


def _definitions(text: bytes, groups: list[Group]) -> Iterator[Definition]:
    bodies: dict[Group, bytes] = {}  # the kind of type that each belongs to
    for group in groups:
        if not group.parent or group in bodies:
            yield from _members(text, group, bodies)
        if group.opener in (b"(", b"[") and group.own.count(b":") > 1:
            yield from repeated(text, group, COMMAS, rb"(\w++|\?++)\s*:(?!:)", "key")
        elif group not in bodies and group.own.count(b"def ") > 1 and not re.search(rb"\bcase\b", group.own):
            yield from repeated(text, group, _STATEMENT, rb"def\s+(?!_\b)(\w+)\s*=", "variable")


def _members(text: bytes, group: Group, bodies: dict[Group, bytes]) -> Iterator[Definition]:
    """What a script or a type defines. The bodies of the types among that are added to `bodies`."""
    scope = b"%d" % group.start
    if bodies.get(group) == b"enum":
        yield from repeated(text, group, COMMAS, ANNOTATIONS + rb"([A-Z]\w*+)\s*+(?:\(\))?;?\Z", "value")
    for item in group.items(_STATEMENT):
        head, span = (
            without_type_arguments(re.sub(rb"\A" + ANNOTATIONS, b"", item.head)),
            (item.start, item.end),
        )
        if found := _TYPE.match(head):
            bodies[item.groups[-1]] = found[1]
            yield Definition((scope, b"type", found[2]), found[2], "type", *span, is_free=True)
        elif found := _METHOD.match(head):
            is_call = not (found[3] and re.match(_TYPED, head)) if not group.parent else not found[1]
            if not is_call:  # such as `task a(type: Zip) {}`; a constructor is passed over too
                yield _method(text, scope, item, item.groups[-2 if found[3] else -1], found[2])
        elif group.parent and (found := _FIELD.match(head)):
            is_property = not re.match(rb"(?:\w+\s+)*?(?:private|protected|public)\b", head)
            yield Definition((scope, b"%d" % is_property, found[1]), found[1], "field", *span, is_free=True)


def _method(text: bytes, scope: bytes, item: Item, parameters: Group, name: bytes) -> Definition:
    """Overloads differ in the types of their parameters. Spock runs both of two features with one name."""
    if name.startswith(b"?"):
        end = (
            parameters.start
            - 1
            - len(re.split(rb"\?", parameters.code[item.start : parameters.start - 1])[-1])
        )
        name = text[end - len(name) + 1 : end - 1]
    listed = without_type_arguments(re.sub(rb"@[\w.]+(?:\(\))?|\b(?:final|def)\b", b"", parameters.own))
    words = (re.findall(rb"[\w$]+|\S", it.partition(b"=")[0]) for it in re.findall(COMMAS, listed))
    types = (b"".join(it[:-1]).replace(b"...", b"[]") or b"Object" for it in words)
    is_feature = _SPOCK_BLOCK.search(parameters.code, parameters.end, item.end)
    return Definition(
        () if is_feature else (scope, b"method", name, *types),
        name,
        "method",
        item.start,
        item.end,
        is_free=True,
    )


def _in_build(text: bytes) -> list[Definition]:
    groups = groups_in(_code(text))
    return [*_definitions(text, groups), *gradle.declarations(text, groups)]


_GROOVY = Language(
    "Groovy",
    ".groovy .gvy Jenkinsfile",
    also="!groovy",
    strings=_STRINGS,
    marks=(BARE_JUMP, rb"(?m)^[ \t]*+[\w.]++(?=[ \t]*\r?$)"),  # a call with no brackets takes one line
    reader=lambda text: _definitions(text, groups_in(_code(text))),
    strict_parser=lambda text: unpaired_bracket(_code(text)),
    line_statements=True,
    bracketed=True,
)

LANGUAGES = [_GROOVY, replace(_GROOVY, files=".gradle", also="", reader=_in_build)]
