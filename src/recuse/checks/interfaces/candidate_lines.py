"""Choose, without parsing, the lines where the two sides' work can meet."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from os import fsencode
from posixpath import basename, dirname
from typing import NamedTuple

from recuse.checks.interfaces.project import Project
from recuse.checks.interfaces.source_diffs import SourceDiff
from recuse.merging.moves import Moves
from recuse.merging.side_changes import SideChanges
from recuse.syntax.limits import is_minified
from recuse.syntax.symbols.imports import Binding
from recuse.syntax.symbols.modules import Extent
from recuse.syntax.symbols.names import find_names, names_in
from recuse.syntax.symbols.quick_declarations import REEXPORT, RESHAPED, Headers, class_heads, is_distinctive
from recuse.syntax.symbols.scope_rules import ScopeRules
from recuse.syntax.tokens import words

LEFT_BEHIND = "`$name` is not declared or imported in this file, to which $user code was moved."
_CAPITALIZED = re.compile(rb"[A-Z]\w*+")
_BLOCK = re.compile(rb"([ \t]*+).*+(?:\n(?:\1[ \t].*+|\r?(?=\n)))*+")  # a line and the deeper ones after it
_OPENS = re.compile(rb"(?:>|\([^()\n]*+\))? ?\{| implements |(?:\[\])?>? = [\[{]")
_FEW_NAMES = 60  # a search for each is quicker than finding the new lines


class Mention(NamedTuple):
    name: bytes
    start: int
    end: int


class CandidateUses(NamedTuple):
    """Code that one parent never saw, with names whose meaning the other parent may not know."""

    path: str
    names: set[bytes]  # of changed declarations; any other name may have been declared in this very file
    places: list[Mention]
    imports: set[Binding]

    @property
    def key(self) -> object:
        return sorted(self.names), self.places, sorted(map(repr, self.imports))


def mentions_of(text: bytes, names: set[bytes], lines: set[bytes] | None = None) -> list[Mention]:
    """Where the names are, on these lines or on any."""
    places, start = [], 0
    has_dollar = any(b"$" in name for name in names)
    for line in text.split(b"\n") if names else ():
        is_wanted = lines is None or line in lines
        if is_wanted and (has_dollar or not names.isdisjoint(words([line]))) and not is_minified(line):
            found = find_names(text, names, start, start + len(line))
            places += [Mention(it[0], *it.span()) for it in found]
        start += len(line) + 1
    return places


class ChangedDeclaration(NamedTuple):
    """A declaration that is not what it was."""

    origin: SourceDiff
    signature: bytes
    remains: bool  # the file declares the name in a new way, which only a call or a subclass can notice

    def can_reach(self, name: bytes, user: SourceDiff) -> bool:
        """Whether the file may use it. A plain word such as `get` needs some hint at the declaring file."""
        origin, folder = self.origin, dirname(self.origin.old_path or "")
        if self.signature == REEXPORT:
            return origin.module_name in user.text
        if origin.shares is Extent.FOLDER and folder != dirname(user.path):
            if not name[:1].isupper() or not (is_distinctive(name) or origin.module_name + b'"' in user.text):
                return False
            return b"." + name in user.fresh_text or name + b":" in user.fresh_text
        is_called = name in user.fresh_calls
        if self.signature == RESHAPED and name.islower() and not is_distinctive(name):
            is_near = origin.path == user.path or name in user.fresh_members
            if not (is_called or is_near or user.rules.hash_arguments):
                return False
        if self.remains and not (is_called or user.rules.hash_arguments or name[:1].isupper()):
            return False
        if is_distinctive(name) or name[:1].isupper() or origin.shares is Extent.FOLDER:
            return True
        if origin.shares is not Extent.FILE and is_called:
            return True
        hints = (origin.module_name, fsencode(basename(folder)), *origin.class_names)
        return folder == dirname(user.path) or any(hint and hint in user.text for hint in hints)


def candidate_uses(own: list[SourceDiff], foreign: list[SourceDiff]) -> Iterator[CandidateUses]:
    """The uses in one side's new lines of what the other changed.

    `own` is what the result has of that side's work, and `foreign` what it has that this side lacks.
    """
    merged = {change.path: change for change in foreign}
    for family in sorted({change.rules.family for change in own} & {it.rules.family for it in foreign}):
        users = [it for it in own if it.rules.family == family and it.file.result]
        origins = [it for it in foreign if it.rules.family == family]
        breaks = _breaks(origins)
        reshaped = {
            name for name, changes in breaks.items() if name[:1].isupper() and any(map(_is_reshaped, changes))
        }
        modules = {origin.module_name for origin in origins if origin.moved}
        for user in (it for it in users if it.path in merged or _may_name(it.text, breaks, modules)):
            candidates = _suspect(user, merged.get(user.path), breaks, modules, reshaped)
            if candidates.places or candidates.imports:
                yield candidates


def _may_name(text: bytes, names: Collection[bytes], modules: set[bytes]) -> bool:
    """Whether the text has one of the names or modules at all. Any import may use a default export."""
    if len(names) > _FEW_NAMES or b"default" in names:
        return True
    return any(name in text for name in (*names, *modules))


def _suspect(
    user: SourceDiff,
    same_file: SourceDiff | None,
    breaks: dict[bytes, list[ChangedDeclaration]],
    modules: set[bytes],
    reshaped: set[bytes],
) -> CandidateUses:
    used = user.fresh_words | _implied(user)
    names = {name for name in used & breaks.keys() if any(it.can_reach(name, user) for it in breaks[name])}
    names |= used & _aliases(user, breaks)
    if names:
        names |= used.intersection(user.rules.constructor.split())
    local = (used & same_file.removed_words).difference(user.rules.this.split()) if same_file else set()
    places = mentions_of(user.text, names | local, user.fresh)
    if around := _mentions_around(user, reshaped):
        places, names = (
            sorted({*places, *around}, key=lambda it: it.start),
            names | {it.name for it in around},
        )
    wanted = names | {module for module in modules if module and module in user.fresh_text}
    imports = _imports(user.text, user.rules, None if same_file and same_file.moved else wanted)
    return CandidateUses(user.path, wanted, places, imports)


def _is_reshaped(change: ChangedDeclaration) -> bool:
    """Whether it may be a type whose fields, variants or constructors changed."""
    return change.signature == RESHAPED or (change.remains and change.origin.shares is not Extent.FOLDER)


def _aliases(user: SourceDiff, names: Collection[bytes]) -> set[bytes]:
    """The other names under which the file imports any of these."""
    has_alias = b" as " in user.text and (
        b"default" in names or not names_in([user.text], user.rules).isdisjoint(names)
    )
    bindings = (it for _, it in user.rules.imports(user.text)) if has_alias else ()
    return {it.name for it in bindings if it.path and it.name != it.path[-1] and it.path[-1] in names}


def _mentions_around(user: SourceDiff, types: set[bytes]) -> list[Mention]:
    """The mentions of changed types that may begin a new literal or switch, on a line that need not be new.

    Such a line is there once more than it was, or opens a block with a new line. `Self` may be any of the types.
    """
    text = user.text
    if not (types := types.intersection(_CAPITALIZED.findall(text)) if types else types):
        return []
    places = []
    for mention in mentions_of(text, types | {it for it in user.rules.this.split() if it[:1].isupper()}):
        block = _BLOCK.match(text, text.rfind(b"\n", 0, mention.start) + 1)
        first, *inside = block[0].split(b"\n") if block else [b""]
        is_opener = _OPENS.match(text, mention.end) and not user.fresh.isdisjoint(inside)
        if is_opener or first in user.multiplied:
            places.append(mention)
    return places


def _implied(user: SourceDiff) -> set[bytes]:
    """What fresh lines use without saying it: a default export, or a base whose constructor they call."""
    names = {b"default"} if b"import" in user.fresh_words else set()
    if not user.fresh_words.isdisjoint(user.rules.super.split()):
        names = names.union(*(bases for _, bases in class_heads(user.text)))
    return names


def _breaks(origins: list[SourceDiff]) -> dict[bytes, list[ChangedDeclaration]]:
    """The changed declarations by name, without those that only moved within their package."""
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
            if signature == REEXPORT or name not in origin.rules.ambient.split() or name in remaining:
                breaks[name].append(
                    ChangedDeclaration(origin, signature, name in remaining and bool(signature))
                )
    return breaks


def _imports(text: bytes, rules: ScopeRules, wanted: set[bytes] | None) -> set[Binding]:
    """The imports that take a wanted name, or take from a module so called; all, if `wanted` is None."""
    return {
        binding
        for _, binding in (rules.imports(text) if wanted != set() else ())
        if not wanted
        or wanted.intersection((*binding.path, *re.split(rb"[./]", fsencode(binding.module or ""))))
    }


def uses_of_dropped(
    result: Project, ours: list[SourceDiff], theirs: list[SourceDiff]
) -> Iterator[CandidateUses]:
    """The uses, on any line, of declarations that both parents had and the result lacks."""
    others = {change.path: change for change in theirs}
    for change in ours:
        other = others.get(change.path)
        if other and change.old_path and other.old_path and (change.moved or change.broken):
            gone = change.broken & other.broken
            names = {name for name, signature in gone if signature not in (REEXPORT, RESHAPED)}
            wanted = names | ({change.module_name} if change.moved and other.moved else set())
            paths = {path for name in wanted for path in result.mentioning(name, change.rules.family)}
            for path in sorted(paths):
                text = result.text(path)
                yield CandidateUses(
                    path, names, mentions_of(text, names), _imports(text, change.rules, wanted)
                )
            if imported := {name for name, signature in gone if signature == REEXPORT} - names:
                yield CandidateUses(change.path, set(), mentions_of(change.text, imported), set())


def moved_uses(own: list[SourceDiff], user: SideChanges, moves: Moves) -> Iterator[tuple[str, CandidateUses]]:
    """The uses on lines that the result has in another file, each with the file that the side wrote them in.

    `own` is what the result has of that side's work.
    """
    for change in own:
        file = change.file
        if not file.result or file.result == file.entries[user.side]:
            continue
        there = user.documents.line_counts(file.entries[user.side])
        arrived = {line.strip() for line in change.fresh}.difference(there)
        for origin, written in moves.files_with(arrived).items():
            if origin == file.paths[user.side]:
                continue
            lines = {line for line in change.fresh if line.strip() in written}
            yield (
                origin,
                CandidateUses(
                    change.path, set(), mentions_of(change.text, names_in(lines, change.rules), lines), set()
                ),
            )
