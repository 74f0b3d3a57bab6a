"""CMake. Commands run in their order, so none is free."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from recuse.syntax.definition_forms import Definition
from recuse.syntax.language import ParseError, error_at, strict
from recuse.syntax.spans import blanked

_COMMENTS = rb"(?<!\\)#(?:\[(?P<a>=*)\[(?s:.*?)(?:\](?P=a)\]|\Z)|.*)"
_STRINGS = rb'"(?:[^"\\]++|\\(?s:.))*+"|(?<=[\s(])\[(?P<b>=*)\[(?s:.*?)(?:\](?P=b)\]|\Z)|\\.'
_BLOCKS = (b"if", b"foreach", b"while", b"function", b"macro", b"block")
_NOUNS = {
    **dict.fromkeys((b"add_library", b"add_executable", b"add_custom_target"), "target"),
    b"add_test": "test",
    b"add_subdirectory": "subdirectory",
}


class _Command(NamedTuple):
    name: bytes  # empty for text that is no command, which ends the list
    start: int
    end: int


def _commands(text: bytes) -> Iterator[_Command]:
    code = blanked(text, comment=_COMMENTS + rb"|\A\xef\xbb\xbf", string=_STRINGS)
    depth, name, start = 0, b"", 0
    for it in re.finditer(rb"(?:(\w++)[ \t]*+)?\(|\)|[^\s()]++", code):
        if not depth:
            name, start = (it[1] or b"").lower(), it.start()
            if not name:
                break
        depth += it[0].endswith(b"(") - (it[0] == b")")
        if not depth:
            yield _Command(name, start, it.end())
    else:
        if not depth:
            return
    yield _Command(b"", start, start)


def _definitions(text: bytes) -> Iterator[Definition]:
    """Each block, and each branch of an `if`, is a scope of its own. A name with a variable may differ."""
    scopes: list[bytes] = []
    for command, start, end in _commands(text):
        if command.removeprefix(b"end") in _BLOCKS or command in (b"else", b"elseif"):
            scopes = scopes if command in _BLOCKS else scopes[:-1]
            scopes += [b"%d" % start] * (not command.startswith(b"end"))
        elif noun := _NOUNS.get(command):
            arguments = blanked(text[start : end - 1], comment=_COMMENTS).partition(b"(")[2]
            words = arguments.replace(b'"', b"").split()
            if noun == "test":  # only this form refuses a repeat
                words = words[1:] if words[:1] == [b"NAME"] and b"CONFIGURATIONS" not in words else []
            if name := b" ".join(words[: 2 if noun == "subdirectory" else 1]):
                yield Definition(
                    (noun.encode(), name, *scopes), name, noun, start, end, certain=b"$" not in name
                )


def _strict_parser(text: bytes) -> ParseError | None:
    opened: list[_Command] = []
    for it in _commands(text):
        opener = b"if" if it.name in (b"else", b"elseif") else it.name.removeprefix(b"end")
        if not it.name:
            return error_at(text, it.start, "this is no whole command")
        if it.name in _BLOCKS:
            opened.append(it)
        elif opener in _BLOCKS and (not opened or opened[-1].name != opener):
            return error_at(text, it.start, f"`{it.name.decode()}` has no `{opener.decode()}`")
        elif opener in _BLOCKS and it.name.startswith(b"end"):
            opened.pop()
    return error_at(text, opened[-1].start, f"`end{opened[-1].name.decode()}` is missing") if opened else None


LANGUAGES = [
    strict(
        "CMake",
        "CMakeLists.txt .cmake",
        comments=b"",
        strings=b"",
        program=False,
        reader=_definitions,
        strict_parser=_strict_parser,
    )
]
