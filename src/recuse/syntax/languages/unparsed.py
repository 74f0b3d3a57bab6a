"""Languages that are known only by their files, their layout, and the marks of their comments and strings.

A language that gets a file of its own takes its files over from this table.
"""

from functools import partial

from recuse.syntax.language import (
    HASH,
    MACROS,
    QUOTES,
    TAGS,
    Language,
    strict,
)
from recuse.syntax.scripts import of_component

_DASHES = rb"\{-(?s:.*?)(?:-\}|\Z)|--.*"
_ML = rb"//.*|\(\*(?!\))(?s:.*?)(?:\*\)|\Z)"
_SEMICOLON = rb";.*"
_SUPERCOLLIDER = (
    rb"(?m)^(?:[A-Z]\w* *: *[A-Z]\w*\s*\{|\+ *[A-Z]\w*\s*\{|[ \t]*(?:classvar\b|var +<|\*(?:new|ar|kr) *\{))"
)

_bracketed = partial(Language, bracketed=True)
_plain = partial(strict, line_ends=False)

LANGUAGES = [
    _bracketed("bracketed text", ".cu .cuh", program=False, marks=MACROS),
    _bracketed("Zig", ".zig", comments=rb"//.*", strings=rb"\\\\.*|" + QUOTES),
    _plain("Ada", ".adb .ads", comments=_DASHES),
    _plain("Astro", ".astro", comments=TAGS, embeds="JavaScript"),
    _plain("Assembly", ".asm .s", comments=_SEMICOLON),
    strict("Batch", ".bat .cmd", comments=rb"(?im:^[ \t]*(?:rem\b|::).*)"),
    _plain("COBOL", ".cob .cbl", comments=rb"\*>.*"),
    _plain("Clojure", ".clj .cljs .cljc", comments=_SEMICOLON),
    _plain("CoffeeScript", ".coffee", comments=HASH),
    _plain("Crystal", ".cr", comments=HASH),
    _plain("D", ".d"),
    _plain("Elm", ".elm", comments=_DASHES),
    _plain("Erlang", ".erl .hrl", comments=rb"%.*"),
    _plain("F#", ".fs .fsi .fsx", comments=_ML, checklist="fsharp"),
    _plain("Fortran", ".f90 .f95", comments=rb"!.*"),
    _plain("Haskell", ".hs", comments=_DASHES, directives=rb"\{-#(?s:.*?)(?:-\}|\Z)"),
    _plain("Julia", ".jl", comments=HASH),
    _plain("Lisp", ".lisp .el .scm .rkt", comments=_SEMICOLON),
    _plain("MATLAB", ".m", comments=rb"(?m:^[ \t]*%\{\s*$(?s:.*?)(?:^[ \t]*%\}|\Z))|%.*"),
    _plain("Nim", ".nim", comments=HASH),
    _plain("Nix", ".nix", comments=HASH),
    _plain("OCaml", ".ml .mli", comments=_ML),
    _plain("Pascal", ".pas", comments=_ML),
    _plain("Perl", ".pl .pm", also="!perl", comments=HASH),
    _plain("PowerShell", ".ps1 .psm1", also="!pwsh", comments=rb"<#(?s:.*?)(?:#>|\Z)|" + HASH),
    _plain("R", ".r", comments=HASH),
    _plain("SuperCollider", ".scd", claims={".sc": _SUPERCOLLIDER}),
    _plain("Svelte", ".svelte", comments=TAGS, embeds="JavaScript", script=of_component),
    _plain("Tcl", ".tcl", also="!tclsh", comments=HASH),
    _plain("Verilog", ".v .sv"),
    _plain("Visual Basic", ".vb .vbs", comments=rb"'.*"),
]
