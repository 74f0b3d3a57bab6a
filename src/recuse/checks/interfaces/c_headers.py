"""In C and C++, a name of another source file can be used only where something declares it.

The resolver has one global scope and follows no `#include`, so that it still finds such a name.
"""

import re
from functools import lru_cache
from os import fsencode
from posixpath import basename

from recuse.checks.interfaces.file_versions import View, Views
from recuse.checks.interfaces.lookup import Found
from recuse.syntax.symbols.generic_outline import word
from recuse.syntax.symbols.outline import Outline, Symbol, Use
from recuse.syntax.symbols.scope_rules import SymbolKind

UNDECLARED = "No header declares `$name` after $changer change, and $user code still uses it."

_PROSE = re.compile(rb'//.*|/\*(?s:.*?)\*/|"(?:[^"\\\n]|\\.)*+"|#\s*include.*')
_INCLUSION = re.compile(rb'include\s*["<]([^">\n]*)[">]')
_FILES = 4096  # whose answers are kept, since each use of each name asks about all


def is_header(outline: Outline) -> bool:
    return outline.path.endswith(outline.rules.included)


def is_only_in_other_sources(outline: Outline, use: Use, found: Found) -> bool:
    """Whether all that a plain name was found to mean is at the top level of other source files."""
    if not outline.rules.included or use.qualifier or not found.targets:
        return False
    return all(
        isinstance(it, Symbol)
        and it.scope == it.outline.root
        and it.outline.path != outline.path
        and not is_header(it.outline)
        for it in found.targets
    )


def is_declared_somehow(view: View, name: bytes, found: Found) -> bool:
    """Whether a header declares it in a way that only parsing shows, or its source file is included."""
    project, rules = view.resolver.project, view.outline.rules
    headers = (path for path in project.mentioning(name, rules.family) if path.endswith(rules.included))
    is_class = any(
        it.kind is SymbolKind.CLASS for it in found.symbols
    )  # to which any mention lets code point
    for outline in map(project.outline, headers):
        if is_class and _code_with(outline.text, name):
            return True
        if any(it.scope == outline.root for it in outline.symbols(name, outline.root)):
            return True
    sources = {fsencode(basename(it.outline.path)) for it in found.symbols}
    texts = filter(None, project.files(rules.family, None).values())
    return any(not sources.isdisjoint(_included_by(text)) for text in texts)


@lru_cache(_FILES)
def _included_by(text: bytes) -> set[bytes]:
    """The base names of the files that the text includes."""
    return {path.rpartition(b"/")[2] for path in _INCLUSION.findall(text)}


def may_be_declared(views: Views, name: bytes, found: Found) -> bool:
    """Whether a macro in a header's new line may declare it, or a library, since its remover still uses it."""
    result, user, changer = (view.resolver.project for view in (views.result, views.user, views.changer))
    rules = views.result.outline.rules
    for path in result.paths:
        is_included = path.endswith((*rules.included, *rules.fragments))
        new, old = (result.text(path), user.text(path)) if is_included else (b"", b"")
        if new != old and _code_with(new, name) - _code_with(old, name):
            return True
    if all(map(_is_in_namespace, found.symbols)):  # so it stands in for nothing of a library
        return False
    others = set(changer.mentioning(name, rules.family)).difference(changer.declaring(name, rules.family))
    return changer is not user and any(_code_with(changer.text(path), name) for path in others)


def _is_in_namespace(symbol: Symbol) -> bool:
    namespaces = symbol.outline.document.language.roles.namespaces
    return any(node.type in namespaces for node in symbol.outline.chain(symbol.node))


@lru_cache(_FILES)
def _code_with(text: bytes, name: bytes) -> set[bytes]:
    """The lines that have the name outside comments and strings."""
    code = _without_prose(text) if name in text else b""
    starts = (code.rfind(b"\n", 0, it.start()) + 1 for it in word(name).finditer(code))
    return {code[start : code.find(b"\n", start)].strip() for start in starts}


@lru_cache(_FILES // 8)
def _without_prose(text: bytes) -> bytes:
    return _PROSE.sub(b"", text) + b"\n"
