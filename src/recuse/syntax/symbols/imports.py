"""Read each family's import statements. A reader gives each match in the text with what it binds."""

import re
from collections.abc import Callable, Iterator
from os import fsdecode
from typing import NamedTuple

EVERYTHING = b"*"
COMMENTS = re.compile(rb"#.*|//.*|/\*(?s:.*?)\*/")


class Binding(NamedTuple):
    """`name` stands for what `path` leads to from `module`. With no module, the path starts in the file."""

    name: bytes  # empty where nothing is bound
    module: str | None
    path: tuple[bytes, ...] = ()
    exported: bool = False  # other files see the name, and this one does not


Reader = Callable[[bytes], Iterator[tuple[re.Match[bytes], Binding]]]


def _listed(text: bytes, renaming: bytes = b"as") -> Iterator[tuple[bytes, bytes]]:
    """The original and the bound name of each item in `a, b as c`."""
    for item in COMMENTS.sub(b"", text).split(b","):
        if words := re.findall(rb"[^\s(){}:]+|:", item):
            yield words[-3] if renaming in words[1:-1] else words[-1], words[-1]


def python(text: bytes) -> Iterator[tuple[re.Match[bytes], Binding]]:
    pattern = rb"(?:from +(\S+) +import\b|import ) *+(\((?:#.*|[^)])*+\)|(?:\\\r?\n|[^\n;#])*+)"
    for match in re.finditer(pattern, text):
        for original, name in _listed(match[2].replace(b"\\", b" ")):
            if match[1]:
                yield match, Binding(name, fsdecode(match[1]), () if name == EVERYTHING else (original,))
            elif name == original and b"." in name:
                package = name.partition(b".")[0]
                yield match, Binding(package, fsdecode(package))
                yield match, Binding(b"", fsdecode(original))
            else:
                yield match, Binding(name, fsdecode(original))


def script(text: bytes) -> Iterator[tuple[re.Match[bytes], Binding]]:
    pattern = (
        rb"(import|export)\s++(?!(?:im|ex)port\b)"  # a comment may end in either word
        rb"(?:type\s+(?!from))?([\w$]+)?[\s,]*(\*(?:\s+as\s+[\w$]+)?|\{[^}]*\})?"
        rb"\s*(?:from\s*['\"](.+?)['\"])?"
    )
    for match in re.finditer(pattern, text):
        module, exported = fsdecode(match[4]) if match[4] else None, match[1] == b"export"
        if match[2] == b"default":
            named = re.compile(rb"(?:(?:async|abstract|function|class)\s+)*([\w$]*)").match(text, match.end())
            yield match, Binding(b"default", None, (named[1] if named else b"",), exported)
        elif module or (exported and not match[2]):
            if match[2]:
                yield match, Binding(match[2], module, (b"default",))
            for original, name in _listed(match[3] or b""):
                yield match, Binding(name, module, () if original == EVERYTHING else (original,), exported)
    if b"require(" in text or re.search(rb"import[ (]['\"]", text):
        yield from _required(text)


def _required(text: bytes) -> Iterator[tuple[re.Match[bytes], Binding]]:
    """A call of `require` or `import`. It binds a variable only if that is all of the variable's value."""
    pattern = (
        rb"(?:const|let|var|,)\s+([\w$]+|\{[^}=]*\})\s*=\s*require\(['\"]([^'\"\n]+)['\"]\)"
        rb"(?:\.(\w++))?+(?=\s*+[;,]|[ \t]*+(?://.*)?\r?\n(?!\s*\.))"
        rb"|(?:require\(|import[ (])['\"]([^'\"\n]+)['\"](?!\s*\+)"
    )
    for match in re.finditer(pattern, text):
        target, module = match[1] or b"", fsdecode(match[2] or match[4])
        path = (match[3],) if match[3] else ()
        if target.startswith(b"{"):
            yield from ((match, Binding(name, module, (*path, old))) for old, name in _listed(target, b":"))
        else:
            yield match, Binding(target, module, path)


def go(text: bytes) -> Iterator[tuple[re.Match[bytes], Binding]]:
    for block in re.finditer(rb"\nimport\s*(?:\((?://.*|[^)])*+\)|.*)", text):
        for match in re.compile(rb'(?:(?!import\b)\b(\w+ +)|(\. +))?"(.+?)"').finditer(text, *block.span()):
            usual = re.sub(rb"[/.]v\d+$", b"", match[3]).rpartition(b"/")[2].removeprefix(b"go-")
            name = EVERYTHING if match[2] else (match[1] or usual).strip()
            yield match, Binding(name, fsdecode(match[3]))


def java(text: bytes) -> Iterator[tuple[re.Match[bytes], Binding]]:
    for match in re.finditer(rb"import\s+(?:static\s+)?([\w.$*]+)\s*;", text):
        path = tuple(match[1].split(b"."))
        yield match, Binding(path[-1], "", path[:-1] if path[-1] == EVERYTHING else path)


def c_sharp(text: bytes) -> Iterator[tuple[re.Match[bytes], Binding]]:
    for match in re.finditer(rb"using\s+(?:static\s+|(\w+)\s*=\s*)?([\w.]+)\s*;", text):
        yield match, Binding(match[1] or EVERYTHING, "", tuple(match[2].split(b".")))


def php(text: bytes) -> Iterator[tuple[re.Match[bytes], Binding]]:
    for match in re.finditer(rb"use\s+(?:function\s+|const\s+)?(?:([\w\\]+)\{)?([\w\\\s,]+)\}?;", text):
        for original, name in _listed(match[2]):
            path = tuple(((match[1] or b"") + original).strip(b"\\").split(b"\\"))
            yield match, Binding(name.rpartition(b"\\")[2], "", path)
    for match in re.finditer(rb"(?:require|include)(?:_once)?[ (]+__DIR__\s*\.\s*['\"]/(.+?)['\"]", text):
        yield match, Binding(b"", f"./{fsdecode(match[1])}")


def rust(text: bytes) -> Iterator[tuple[re.Match[bytes], Binding]]:
    for match in re.finditer(rb"mod\s+(\w+)\s*;", text):
        if b"path" not in text[max(text.rfind(b";", 0, match.start()), 0) : match.start()]:
            yield match, Binding(match[1], fsdecode(match[1]))
    for match in re.finditer(rb"use\s+((?://.*|[\w\s:{},*])++);", text):
        prefixes: list[list[bytes]] = [[]]
        for item, mark in re.findall(rb"([^{},]*)([{},]|$)", COMMENTS.sub(b"", match[1])):
            original, *alias = re.split(rb"\sas\s", item)
            words = re.findall(rb"\w+|\*", original)
            path = prefixes[-1] + (words if words != [b"self"] or mark == b"{" else [])
            if mark == b"{":
                prefixes.append(path)
            elif words and path:
                name = alias[0].strip() if alias else path[-1]
                yield match, Binding(name, None, tuple(word for word in path if word != EVERYTHING))
            if mark == b"}" and len(prefixes) > 1:
                prefixes.pop()


def c(text: bytes) -> Iterator[tuple[re.Match[bytes], Binding]]:
    for match in re.finditer(rb'#\s*include\s*"(.+?)"', text):
        yield match, Binding(b"", fsdecode(match[1]))


def ruby(text: bytes) -> Iterator[tuple[re.Match[bytes], Binding]]:
    for match in re.finditer(rb"require(_relative)?[ (]+['\"]([^#\n]+?)['\"]", text):
        yield match, Binding(b"", f"{'./' if match[1] else ''}{fsdecode(match[2]).removesuffix('.rb')}.rb")
