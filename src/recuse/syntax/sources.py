"""Every programming language that Recuse knows by name, parsed or not, and where its comments and strings are."""

import re
from functools import cache
from posixpath import basename, splitext
from typing import NamedTuple

from recuse.syntax.document import Span, is_opaque, shared
from recuse.syntax.languages import LANGUAGES, TEXT, language_of

_SLASHES = rb"//.*|/\*(?s:.*?)\*/"
_HASH = rb"(?<!\S)#.*"
_DASHES = rb"--\[\[(?s:.*?)\]\]|\{-(?s:.*?)-\}|/\*(?s:.*?)\*/|--.*"
_ML = rb"//.*|\(\*(?!\))(?s:.*?)\*\)"
_TAGS = rb"<!--(?s:.*?)-->|\{#(?s:.*?)#\}|(?<!\S)(?:%b)" % _SLASHES
_SEMICOLON = rb";.*"

_STRINGS = rb'"""(?s:.*?)"""|"(?:[^"\\\n]|\\.)*+"|(?<!\w)\'(?:[^\'\\\n]|\\.)*+\''
_INTERPRETER = re.compile(rb"#![ \t]*\S*/(?:env +(?:-\S+ +)*)?([a-z]+)")
_NOT_CONTROL = bytes(range(32, 256)) + b"\t\n\f\r"


class Source(NamedTuple):
    name: str
    files: str  # suffixes, whole names, and interpreters after a !
    comments: bytes = _SLASHES


def _parsed(name: str, more_files: str = "", comments: bytes = _SLASHES) -> Source:
    """It has the files of its row in `LANGUAGES`, and perhaps more that are not parsed."""
    (files,) = (language.files for language in LANGUAGES if language.name == name)
    return Source(name, f"{files} {more_files}", comments)


SOURCES = (
    _parsed("Python", ".pyx !python", _HASH),
    _parsed("JavaScript", "!node"),
    _parsed("TypeScript", ".tsx !deno !bun"),
    _parsed("Go"),
    _parsed("Rust"),
    _parsed("Java"),
    Source("Kotlin", ".kt .kts"),
    Source("Swift", ".swift"),
    _parsed("PHP", ".phtml !php"),
    _parsed("C#", ".csx"),
    Source("F#", ".fs .fsi .fsx", _ML),
    _parsed("C"),
    _parsed("C++", ".inl .cu .cuh"),
    _parsed("Ruby", "!ruby", _HASH),
    Source("Dart", ".dart"),
    Source("Vue", ".vue", _TAGS),
    Source("Svelte", ".svelte .astro", _TAGS),
    Source("Shell", ".sh .bash .zsh .fish !sh !bash !zsh !dash !ksh", _HASH),
    Source("PowerShell", ".ps1 .psm1 !pwsh", rb"<#(?s:.*?)#>|" + _HASH),
    Source("Batch", ".bat .cmd", rb"(?im:^\s*(?:rem\b|::).*)"),
    Source("Perl", ".pl .pm !perl", _HASH),
    Source("Lua", ".lua !lua", _DASHES),
    Source("SQL", ".sql", _DASHES),
    Source("Haskell", ".hs", _DASHES),
    Source("Elm", ".elm", _DASHES),
    Source("Ada", ".adb .ads", _DASHES),
    Source("Scala", ".scala .sc .sbt"),
    Source("Groovy", ".groovy .gradle Jenkinsfile"),
    Source("Objective-C", ".m .mm"),
    Source("Zig", ".zig"),
    Source("D", ".d"),
    Source("Solidity", ".sol"),
    Source("Verilog", ".v .sv"),
    Source("OCaml", ".ml .mli", _ML),
    Source("Pascal", ".pas", _ML),
    Source("Elixir", ".ex .exs", _HASH),
    Source("Erlang", ".erl .hrl", rb"%.*"),
    Source("Clojure", ".clj .cljs .cljc", _SEMICOLON),
    Source("Lisp", ".lisp .el .scm .rkt", _SEMICOLON),
    Source("Assembly", ".asm .s", _SEMICOLON),
    Source("R", ".r", _HASH),
    Source("Julia", ".jl", _HASH),
    Source("Nim", ".nim", _HASH),
    Source("Crystal", ".cr", _HASH),
    Source("Tcl", ".tcl !tclsh", _HASH),
    Source("CoffeeScript", ".coffee", _HASH),
    Source("Nix", ".nix", _HASH),
    Source("Terraform", ".tf .hcl", _HASH + b"|" + _SLASHES),
    Source("Fortran", ".f90 .f95", rb"!.*"),
    Source("COBOL", ".cob .cbl", rb"\*>.*"),
    Source("Visual Basic", ".vb .vbs", rb"'.*"),
)

_BY_FILE = {name: source for source in SOURCES for name in source.files.split()}


def source_of(path: str, content: bytes = b"") -> Source | None:
    """None for data, markup and prose."""
    name = basename(path)
    program = _INTERPRETER.match(content)
    keys = (name, splitext(name)[1].lower(), f"!{program[1].decode()}" if program else "")
    return next(filter(None, map(_BY_FILE.get, keys)), None)


def is_binary(path: str, content: bytes) -> bool:
    """Stricter than git, since a program still runs with a null byte in a comment."""
    if not is_opaque(content):
        return False
    if source_of(path, content) or language_of(path) is not TEXT or content.startswith(b"#!"):
        return False
    head = content[:8000]
    is_utf8 = "\ufffd" not in head.decode(errors="replace")[:-1]
    return not (is_utf8 and 0 < 20 * len(head.translate(None, _NOT_CONTROL)) < len(head))


def comments_and_strings(path: str, content: bytes) -> list[Span]:
    """In order. They come from the grammar where there is one, and else from the language's usual marks."""
    document = shared(content, language_of(path))
    if document.root:
        return [span for span in document.spans if span.kind != "layout"]
    source = source_of(path, content)
    lexer = _lexer(source.comments if source else _TAGS + b"|" + _HASH)
    return [Span(*match.span(), match.lastgroup or "") for match in lexer.finditer(content)]


@cache
def _lexer(comments: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"(?P<comment>%b)|(?P<string>%b)" % (comments, _STRINGS))
