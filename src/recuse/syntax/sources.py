"""Every programming language that Recuse knows by name, parsed or not, and where its comments and strings are."""

import re
from functools import cache
from posixpath import basename, splitext
from typing import NamedTuple

from recuse.syntax.document import Span, shared
from recuse.syntax.languages import language_of

_SLASHES = rb"//.*|/\*(?s:.*?)\*/"
_HASH = rb"(?<!\S)#.*"
_DASHES = rb"--\[\[(?s:.*?)\]\]|\{-(?s:.*?)-\}|/\*(?s:.*?)\*/|--.*"
_ML = rb"//.*|\(\*(?!\))(?s:.*?)\*\)"
_TAGS = rb"<!--(?s:.*?)-->|\{#(?s:.*?)#\}|(?<!\S)(?:%b)" % _SLASHES
_SEMICOLON = rb";.*"

_STRINGS = rb'"""(?s:.*?)"""|"(?:[^"\\\n]|\\.)*+"|(?<!\w)\'(?:[^\'\\\n]|\\.)*+\''
_INTERPRETER = re.compile(rb"#![ \t]*\S*/(?:env +(?:-\S+ +)*)?([a-z]+)")


class Source(NamedTuple):
    name: str  # as in `LANGUAGES`, where it is there too
    files: str  # suffixes, whole names, and interpreters after a !
    comments: bytes = _SLASHES


SOURCES = (
    Source("Python", ".py .pyi .pyw .pyx !python", _HASH),
    Source("JavaScript", ".js .jsx .mjs .cjs !node"),
    Source("TypeScript", ".ts .tsx .mts .cts !deno !bun"),
    Source("Go", ".go"),
    Source("Rust", ".rs"),
    Source("Java", ".java"),
    Source("Kotlin", ".kt .kts"),
    Source("Swift", ".swift"),
    Source("PHP", ".php .phtml !php"),
    Source("C#", ".cs .csx"),
    Source("F#", ".fs .fsi .fsx", _ML),
    Source("C", ".c"),
    Source("C++", ".h .cc .cpp .cxx .hh .hpp .hxx .inl .cu .cuh"),
    Source("Ruby", ".rb .rake .gemspec .ru Gemfile Rakefile !ruby", _HASH),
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
