"""Languages that are known only by their files, layout and comment marks.

A language that gets a file of its own takes its files over from this table.
"""

from functools import partial

from recuse.syntax.language import HASH, SLASHES, TAGS, Language

_DASHES = rb"--\[\[(?s:.*?)\]\]|\{-(?s:.*?)-\}|/\*(?s:.*?)\*/|--.*"
_ML = rb"//.*|\(\*(?!\))(?s:.*?)\*\)"
_SEMICOLON = rb";.*"

_bracketed = partial(Language, bracketed=True)
_plain = partial(Language, indented=True, spaced=True, lined=True)

LANGUAGES = [
    Language(
        "prose",
        ".md .mdx .markdown .rst .adoc README LICENSE NEWS CHANGES CHANGELOG",
        program=False,
        prose=True,
        indented=True,
        spaced=True,
    ),
    Language(
        "Make", "Makefile GNUmakefile makefile .mk .mak", program=False, spaced=True, lined=True, tabbed=True
    ),
    _bracketed("bracketed text", ".proto .cu .cuh", program=False),
    _bracketed("Dart", ".dart", checklist="dart"),
    _bracketed("Groovy", ".groovy .gradle", also="Jenkinsfile"),
    _bracketed("Kotlin", ".kt .kts", checklist="kotlin"),
    _bracketed("Objective-C", ".m .mm"),
    _bracketed("SQL", ".sql", comments=_DASHES),
    _bracketed("Solidity", ".sol"),
    _bracketed("Swift", ".swift", checklist="swift"),
    _bracketed("Zig", ".zig"),
    _plain("Ada", ".adb .ads", comments=_DASHES),
    _plain("Assembly", ".asm .s", comments=_SEMICOLON),
    _plain("Batch", ".bat .cmd", comments=rb"(?im:^\s*(?:rem\b|::).*)"),
    _plain("COBOL", ".cob .cbl", comments=rb"\*>.*"),
    _plain("Clojure", ".clj .cljs .cljc", comments=_SEMICOLON),
    _plain("CoffeeScript", ".coffee", comments=HASH),
    _plain("Crystal", ".cr", comments=HASH),
    _plain("D", ".d"),
    _plain("Elixir", ".ex .exs", comments=HASH),
    _plain("Elm", ".elm", comments=_DASHES),
    _plain("Erlang", ".erl .hrl", comments=rb"%.*"),
    _plain("F#", ".fs .fsi .fsx", comments=_ML, checklist="fsharp"),
    _plain("Fortran", ".f90 .f95", comments=rb"!.*"),
    _plain("Haskell", ".hs", comments=_DASHES),
    _plain("Julia", ".jl", comments=HASH),
    _plain("Lisp", ".lisp .el .scm .rkt", comments=_SEMICOLON),
    _plain("Lua", ".lua", also="!lua", comments=_DASHES),
    _plain("Nim", ".nim", comments=HASH),
    _plain("Nix", ".nix", comments=HASH),
    _plain("OCaml", ".ml .mli", comments=_ML),
    _plain("Pascal", ".pas", comments=_ML),
    _plain("Perl", ".pl .pm", also="!perl", comments=HASH),
    _plain("PowerShell", ".ps1 .psm1", also="!pwsh", comments=rb"<#(?s:.*?)#>|" + HASH),
    _plain("R", ".r", comments=HASH),
    _plain("Scala", ".scala .sc .sbt"),
    _plain("Shell", ".sh .bash .zsh .fish", also="!sh !bash !zsh !dash !ksh", comments=HASH),
    _plain("Svelte", ".svelte .astro", comments=TAGS, embeds="JavaScript"),
    _plain("Tcl", ".tcl", also="!tclsh", comments=HASH),
    _plain("Terraform", ".tf .hcl", comments=HASH + b"|" + SLASHES),
    _plain("Verilog", ".v .sv"),
    _plain("Visual Basic", ".vb .vbs", comments=rb"'.*"),
]
