"""Choose, without parsing, the lines where the two sides' work can meet."""

import re
from collections import defaultdict
from collections.abc import Iterator
from os import fsencode
from posixpath import basename, dirname
from typing import NamedTuple

from recuse.checks.interfaces.changes import Alteration
from recuse.checks.interfaces.project import Project
from recuse.syntax.symbols.headers import REEXPORT, Headers, class_heads, is_distinctive
from recuse.syntax.symbols.imports import Binding
from recuse.syntax.symbols.modules import Extent
from recuse.syntax.symbols.scope_rules import ScopeRules
from recuse.syntax.tokens import WORD

_MINIFIED = 1000  # bytes in a line


class Mention(NamedTuple):
    name: bytes
    start: int
    end: int


class Suspect(NamedTuple):
    """Code that one parent never saw, with names whose meaning the other parent may not know."""

    path: str
    names: set[bytes]  # of changed declarations; any other name may have been declared in this very file
    places: list[Mention]
    imports: set[Binding]

    @property
    def key(self) -> object:
        return sorted(self.names), self.places, sorted(map(repr, self.imports))


def places_of(text: bytes, names: set[bytes], lines: set[bytes] | None = None) -> list[Mention]:
    """Where the names are, on these lines or on any."""
    places, start = [], 0
    for line in text.split(b"\n") if names else ():
        if (
            (lines is None or line in lines)
            and len(line) < _MINIFIED
            and not names.isdisjoint(WORD.findall(line))
        ):
            found = (match for match in WORD.finditer(line) if match[0] in names)
            places += [Mention(it[0], start + it.start(), start + it.end()) for it in found]
        start += len(line) + 1
    return places


class Break(NamedTuple):
    """A declaration that is not what it was."""

    origin: Alteration
    signature: bytes
    remains: bool  # the file declares the name in a new way, which only a call or an heir can notice

    def can_reach(self, name: bytes, user: Alteration) -> bool:
        """A plain word such as `get` counts only where something hints at the file that declared it."""
        origin, folder = self.origin, dirname(self.origin.old_path or "")
        if self.signature == REEXPORT:
            return origin.module_name in user.text
        if origin.shares is Extent.FOLDER and folder != dirname(user.path):
            if not name[:1].isupper() or not (is_distinctive(name) or origin.module_name + b'"' in user.text):
                return False
            return b"." + name in user.fresh_text or name + b":" in user.fresh_text
        is_called = name in user.fresh_calls
        if self.remains and not (is_called or user.dialect.hash_arguments or name[:1].isupper()):
            return False
        if is_distinctive(name) or name[:1].isupper() or origin.shares is Extent.FOLDER:
            return True
        if origin.shares is not Extent.FILE and is_called:
            return True
        hints = (origin.module_name, fsencode(basename(folder)), *origin.class_names)
        return folder == dirname(user.path) or any(hint and hint in user.text for hint in hints)


def suspects(own: list[Alteration], foreign: list[Alteration]) -> Iterator[Suspect]:
    """`own` is what the result has of one side's work, and `foreign` what it has that this side lacks."""
    merged = {change.path: change for change in foreign}
    for family in sorted({change.dialect.family for change in own} & {it.dialect.family for it in foreign}):
        users = [it for it in own if it.dialect.family == family and it.file.result]
        origins = [it for it in foreign if it.dialect.family == family]
        breaks = _breaks(origins)
        modules = {origin.module_name for origin in origins if origin.moved}
        for user in (it for it in users if breaks or modules or it.path in merged):
            suspect = _suspect(user, merged.get(user.path), breaks, modules)
            if suspect.places or suspect.imports:
                yield suspect


def _suspect(
    user: Alteration, same_file: Alteration | None, breaks: dict[bytes, list[Break]], modules: set[bytes]
) -> Suspect:
    used = user.fresh_words | _implied(user)
    names = {name for name in used & breaks.keys() if any(it.can_reach(name, user) for it in breaks[name])}
    if names:
        names |= used.intersection(user.dialect.constructor.split())
    local = (used & same_file.removed_words).difference(user.dialect.this.split()) if same_file else set()
    places = places_of(user.text, names | local, user.fresh)
    wanted = names | {module for module in modules if module and module in user.fresh_text}
    imports = _imports(user.text, user.dialect, None if same_file and same_file.moved else wanted)
    return Suspect(user.path, wanted, places, imports)


def _implied(user: Alteration) -> set[bytes]:
    """What fresh lines use without saying it: a default export, or a base whose constructor they call."""
    names = {b"default"} if b"import" in user.fresh_words else set()
    if not user.fresh_words.isdisjoint(user.dialect.super.split()):
        names = names.union(*(bases for _, bases in class_heads(user.text)))
    return names


def _breaks(origins: list[Alteration]) -> dict[bytes, list[Break]]:
    """A declaration that moved to another file of its package is no break."""
    arrived: dict[str, Headers] = defaultdict(set)
    folders = {dirname(it.old_path or "") for it in origins if it.shares is Extent.FOLDER and it.broken}
    for origin in origins:
        if dirname(origin.path) in folders:
            arrived[dirname(origin.path)].update(origin.added)
    breaks = defaultdict(list)
    for origin in origins:
        remaining = {name for name, signature in origin.added if signature} if origin.broken else set()
        for name, signature in origin.broken:
            if name.isdigit() or (signature and (name, signature) in arrived[dirname(origin.old_path or "")]):
                continue
            if signature == REEXPORT or name not in origin.dialect.ambient.split() or name in remaining:
                breaks[name].append(Break(origin, signature, name in remaining and bool(signature)))
    return breaks


def _imports(text: bytes, dialect: ScopeRules, wanted: set[bytes] | None) -> set[Binding]:
    """Those that take one of the names, or take from a module that is called so; or else all."""
    return {
        binding
        for _, binding in (dialect.imports(text) if wanted != set() else ())
        if not wanted
        or wanted.intersection((*binding.path, *re.split(rb"[./]", fsencode(binding.module or ""))))
    }


def dropped(result: Project, ours: list[Alteration], theirs: list[Alteration]) -> Iterator[Suspect]:
    """Both parents had a declaration that the result lacks, so any line may still need it."""
    others = {change.path: change for change in theirs}
    for change in ours:
        if (other := others.get(change.path)) and change.old_path and other.old_path:
            gone = change.broken & other.broken
            names = {name for name, signature in gone if signature != REEXPORT}
            wanted = names | ({change.module_name} if change.moved and other.moved else set())
            paths = {path for name in wanted for path in result.mentioning(name, change.dialect.family)}
            for path in sorted(paths):
                text = result.text(path)
                yield Suspect(path, names, places_of(text, names), _imports(text, change.dialect, wanted))
            if imported := {name for name, _ in gone} - names:
                yield Suspect(change.path, set(), places_of(change.text, imported), set())
