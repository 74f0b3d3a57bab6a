"""One file for each language, found by being here. Each defines `LANGUAGES`; see docs/adding-a-language.md."""

import re
from dataclasses import replace
from functools import cache, lru_cache
from importlib import import_module
from pkgutil import iter_modules
from posixpath import basename, splitext

from recuse.syntax.language import Language, strict
from recuse.syntax.symbols.scope_rules import ScopeRules

TEXT = strict("text", "", program=False, comments=b"", strings=b"")
"""Any other file. Nothing is known of it, so nothing is layout."""

_MODULES = sorted((module.name for module in iter_modules(__path__)), key=lambda name: name != "unparsed")

LANGUAGES: list[Language] = [it for name in _MODULES for it in import_module(f"{__name__}.{name}").LANGUAGES]
"""Where two name the same file, the later has it. So the table of unparsed ones comes first."""

FAMILIES = {it.scopes.family: it.scopes for it in LANGUAGES if it.scopes}

_BY_FILE = {name: it for it in LANGUAGES for name in it.files.split()}
_PROGRAMS = {name: it for it in LANGUAGES if it.program for name in f"{it.files} {it.also}".split()}
_CLAIMED = {suffix for it in LANGUAGES for suffix in it.claims}
_PATHS = 50_000  # whose language is remembered, since each check asks
_INTERPRETER = re.compile(rb"#![ \t]*\S*/(?:env +(?:-\S+ +)*)?([a-z]+)")


def language_of(path: str, *versions: bytes) -> Language:
    """The language by whose grammar and layout the file is read: Python for `a.py`, `TEXT` for `a.pyx`.

    Where the name leaves it open, the texts of the file's versions decide, and decide together: `a.h` is
    Objective-C in all if one has an `@interface`. If they show no language, or several, the name decides.
    """
    if versions and is_ambiguous(path):
        suffix = splitext(path)[1].lower()
        shown = {it for text in versions if (it := _claimant(suffix, text) if suffix else _script(text))}
        if len(shown) == 1:
            return shown.pop()
    return _by_name(path)


@lru_cache(_PATHS)
def _by_name(path: str) -> Language:
    name = basename(path)
    return (
        _BY_FILE.get(name)
        or _BY_FILE.get(splitext(name)[1].lower())
        or _BY_FILE.get(f"{name.partition('.')[0]}.*", TEXT)
    )


@lru_cache(_PATHS)
def is_ambiguous(path: str) -> bool:
    """Whether the file's content has a say in its language."""
    name = basename(path)
    return name not in _BY_FILE and splitext(name)[1].lower() in {"", *_CLAIMED}


def _claimant(suffix: str, text: bytes) -> Language | None:
    return next((it for it in LANGUAGES if suffix in it.claims and re.search(it.claims[suffix], text)), None)


def _script(text: bytes) -> Language | None:
    """The language of the interpreter that the first line names."""
    program = _INTERPRETER.match(text)
    language = _PROGRAMS.get(f"!{program[1].decode()}") if program else None
    return _without_names(language) if language else None


@cache
def _without_names(language: Language) -> Language:
    """The checks of names find their files by path alone, so they pass over a script with no suffix."""
    return replace(language, scopes=None, package=None)


def source_of(path: str, content: bytes = b"") -> Language | None:
    """The programming language that the file is written in, parsed or not. None for data, markup and prose."""
    name = basename(path)
    suffix = splitext(name)[1].lower()
    if claimant := _claimant(suffix, content):
        return claimant if claimant.program else None
    return _PROGRAMS.get(name) or _PROGRAMS.get(suffix) or _script(content)


def scope_rules_of(path: str) -> ScopeRules | None:
    return language_of(path).scopes
