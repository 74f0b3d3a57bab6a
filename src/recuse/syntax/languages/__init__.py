"""One file for each language, found by being here. Each defines `LANGUAGES`; see docs/adding-a-language.md."""

import re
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
_INTERPRETER = re.compile(rb"#![ \t]*\S*/(?:env +(?:-\S+ +)*)?([a-z]+)")


def language_of(path: str) -> Language:
    """The language by whose grammar and layout the file is read: Python for `a.py`, `TEXT` for `a.pyx`."""
    name = basename(path)
    return _BY_FILE.get(name) or _BY_FILE.get(splitext(name)[1].lower(), TEXT)


def source_of(path: str, content: bytes = b"") -> Language | None:
    """The programming language that the file is written in, parsed or not. None for data, markup and prose."""
    name = basename(path)
    program = _INTERPRETER.match(content)
    keys = (name, splitext(name)[1].lower(), f"!{program[1].decode()}" if program else "")
    return next(filter(None, map(_PROGRAMS.get, keys)), None)


def scope_rules_of(path: str) -> ScopeRules | None:
    return language_of(path).scopes
