"""Follow a definition, or a whole module, to where the other side moved it."""

import re
from os import fsdecode, fsencode
from posixpath import dirname, relpath, splitext

from recuse.checks.interfaces.lookup import Found, Target
from recuse.resolve.repairs.imports import copied, home_of, imports_named
from recuse.resolve.repairs.site import Repair, Site
from recuse.syntax.symbols.import_edits import (
    entry_for,
    is_unconditional,
    reparsed,
    with_import,
    without_import,
)
from recuse.syntax.symbols.modules import Extent, Module
from recuse.syntax.symbols.outline import ImportedName, Outline, Symbol, Use
from recuse.syntax.text_edits import TextEdit, edited

_INDEX = re.compile(r"/(?:__init__|index|mod|lib|main)$")
_SEPARATOR = re.compile(r"::|[/\\]")


def follow_import(site: Site) -> Repair | None:
    """`from old import f` becomes `from new import f`."""
    user = site.parent(site.side) if site.finding.side else None
    outline, homes = site.result.outline, []
    for old in user.outline.imports if user and user.path else ():
        assert user
        items = [it for it in outline.imports if it.binding == old.binding and is_unconditional(it)]
        is_about = site.name in (*old.binding.path[-1:], fsencode(old.binding.module or ""))
        if not is_about or not items or site.result.resolver.follow(items[0]).targets:
            continue
        targets = user.resolver.follow(old).targets
        home = _new_home(site, targets[0]) if targets else None
        both = home and _imported_from(site, items[0], home_of(Found(targets)).pop(), home)
        if not both or not home:
            return None
        known = {it.binding for it in outline.imports}
        outline = without_import(next(it for it in both.imports if it.binding == old.binding))
        for new in [it for it in outline.imports if it.binding not in known]:
            outline = _with_module_renamed(site, outline, _spelling(old), _spelling(new))
        homes.append(home)
    return _repair(site, homes[0], outline) if homes else None


def _spelling(item: ImportedName) -> bytes:
    """How code names what it imports: `xml.dom` after `import xml.dom`, and else by the name that it binds."""
    last = entry_for(item).split()[-1]
    return (
        last if not item.binding.path and last == fsencode(item.binding.module or "") else item.binding.name
    )


def _with_module_renamed(site: Site, outline: Outline, old: bytes, new: bytes) -> Outline:
    """The file with the new spelling of a module wherever the old one leads nowhere."""
    name, edits = old.rpartition(b".")[2], []
    for use in outline.uses(name, 0, len(outline.text)) if old != new else ():
        found, end = site.result.resolver.meaning(outline, use), use.chain[0].end_byte
        if (
            use.spelling.lstrip(b".") == old
            and outline.text.endswith(old, 0, end)
            and not (found and found.targets)
        ):
            edits.append(TextEdit(end - len(old), end, new))
    return reparsed(outline, edited(outline.text, edits))


def follow_qualifier(site: Site) -> Repair | None:
    """`old.f()` becomes `new.f()`, with an import of `new`."""
    outline, resolver = site.result.outline, site.result.resolver
    uses = [it for it in _lost_uses(site) if it.qualifier]
    qualifiers = {it.qualifier.text or b"" for it in uses if it.qualifier}
    items = imports_named(outline, min(qualifiers)) if len(qualifiers) == 1 else []
    old = _meant(site, uses[0]) if items else None
    if not old or not (home := _new_home(site, old)):
        return None

    def leading_home(outline: Outline) -> list[ImportedName]:
        modules = ((it, resolver.follow(it).targets) for it in outline.imports if is_unconditional(it))
        return [
            item
            for item, targets in modules
            if any(
                isinstance(it, Module) and home in home_of(resolver.member(it, site.name)) for it in targets
            )
        ]

    added = outline if leading_home(outline) else _imported_from(site, items[0], old.outline.path, home)
    names = [it.binding.name for it in leading_home(added)] if added else []
    if not added or not names or not names[0] or len(imports_named(added, names[0])) > 1:
        return None
    places = [TextEdit(*it.qualifier.byte_range, names[0]) for it in uses if it.qualifier]
    if not (result := _qualified(site, added, places, home)):
        return None
    if not any(result.uses(min(qualifiers), 0, len(result.text))):
        result = without_import(imports_named(result, min(qualifiers))[0])
    return _repair(site, home, result)


def import_as_they_do(site: Site) -> Repair | None:
    """A name that needed no import is reached as the moving side reaches it: by its own import, or its module's."""
    uses = [it for it in _lost_uses(site) if not it.qualifier]
    old = _meant(site, uses[0]) if uses else None
    if not old or not (home := _new_home(site, old)):
        return None
    own, changer = site.result.outline, site.parents[site.side.other]
    if own.rules.shares is Extent.FOLDER and _imports_back(site, dirname(home)):
        return None
    for source in site.changer_files(site.name):
        qualifiers = {
            it.qualifier.text or b"" for it in source.uses(site.name, 0, len(source.text)) if it.qualifier
        }
        for name in (site.name, *sorted(qualifiers)):
            prefix = b"" if name == site.name else name + (b"::" if name + b"::" in source.text else b".")
            places = [TextEdit(it.chain[0].start_byte, it.chain[0].start_byte, prefix) for it in uses]
            for item in imports_named(source, name):
                added = own if imports_named(own, name) else copied(site.result.resolver, own, changer, item)
                if added and (result := _qualified(site, added, places, home)):
                    return _repair(site, home, result)
    return None


def _qualified(site: Site, outline: Outline, edits: list[TextEdit], home: str) -> Outline | None:
    """The file with its new import and these edits of the uses, if each of them then leads to the new home."""
    resolver, shift = (
        site.result.resolver,
        len(outline.text) - len(site.result.outline.text),
    )  # imports come first
    result = reparsed(
        outline, edited(outline.text, [TextEdit(a + shift, b + shift, new) for a, b, new in edits])
    )
    found = (resolver.meaning(result, use) for use in result.uses(site.name, 0, len(result.text)))
    return result if sum(home in home_of(resolver.behind(it)) for it in found if it) >= len(edits) else None


def _repair(site: Site, home: str, outline: Outline) -> Repair:
    reason = f"{site.side.other.whose.capitalize()} side moved `{fsdecode(site.name)}` to {home}."
    return Repair("moved", reason, outline.text)


def _lost_uses(site: Site) -> list[Use]:
    """The uses of the name that lead nowhere."""
    outline = site.result.outline
    uses = outline.uses(site.name, 0, len(outline.text)) if site.finding.side else ()
    found = ((use, site.result.resolver.meaning(outline, use)) for use in uses)
    return [use for use, it in found if it and it.sure and not it.targets]


def _meant(site: Site, use: Use) -> Symbol | None:
    """What the use meant to the side that wrote it."""
    user = site.parent(site.side)
    alike = user.outline.uses(site.name, 0, len(user.text)) if user.path else ()
    found = (user.resolver.meaning(user.outline, it) for it in alike if it.spelling == use.spelling)
    return next((symbol for each in found if each for symbol in user.resolver.behind(each).symbols), None)


def _new_home(site: Site, old: Target) -> str | None:
    """The one file or folder that the changing side moved it to."""
    changes, result = site.merge.inputs[site.side.other], site.result.resolver.project
    if isinstance(old, Module):
        place = dirname if old.extent is Extent.FOLDER else str
        homes = {place(new) for path, new in changes.renames.items() if place(path) == old.name}
    elif isinstance(old, Symbol) and old.scope == old.outline.root:
        before = site.parents[site.side].project

        def has_it(outline: Outline) -> bool:
            symbols = outline.symbols(old.name, outline.root)
            return any(it.scope == outline.root and it.kind is old.kind for it in symbols)

        paths = [it.path for it in site.changer_files(old.name) if has_it(it) and it.path in result.paths]
        homes = {path for path in paths if path not in before.paths or not has_it(before.outline(path))}
    else:
        return None
    return homes.pop() if len(homes) == 1 else None


def _imported_from(site: Site, item: ImportedName, old: str, new: str) -> Outline | None:
    """The file with a copy of the import that names the new place, if it does lead there."""
    outline, resolver = item.outline, site.result.resolver
    if outline.rules.shares is Extent.FOLDER:
        old, new = (
            dirname(it) if splitext(it)[1] and it not in resolver.project.folders else it for it in (old, new)
        )
        if _imports_back(site, new):
            return None
    entry = entry_for(item)
    quoted = re.search(rb"""["'](.+?)["']""", entry)
    for spelled in [quoted[1]] if quoted else re.findall(rb"[\w.:\\]+", entry)[1:]:
        if other := respelled(fsdecode(spelled), old, new, outline.path):
            result = with_import(outline, entry.replace(spelled, fsencode(other), 1), item)
            known = {it.binding for it in outline.imports}
            if any(new in home_of(resolver.follow(it)) for it in result.imports if it.binding not in known):
                return result
    return None


def _imports_back(site: Site, folder: str) -> bool:
    """Whether that package is the file's own, or imports it. To import it would then make a circle."""
    project, rules, own = site.result.resolver.project, site.result.outline.rules, dirname(site.finding.file)
    texts = {path: text for path, text in project.files(rules.family, folder).items() if text}
    modules = (
        project.locate(path, it.module or "") for path in texts for _, it in rules.imports(texts[path])
    )
    return folder == own or any(module and module.name == own for module in modules)


def respelled(spelled: str, old: str, new: str, importer: str) -> str | None:
    """How an import that names the path `old` in this way would name `new`.

    `respelled("crate::util::trim", "src/util.rs", "src/text/mod.rs", ...)` is `crate::text::trim`.
    """
    before, after = (_INDEX.sub("", splitext(path)[0]) for path in (old, new))
    if spelled.startswith(("./", "../")):
        suffix = (
            ending if (ending := splitext(spelled)[1]) in (".js", ".mjs", ".cjs", splitext(old)[1]) else ""
        )
        path = relpath(splitext(new)[0] + suffix if suffix else after, dirname(importer) or ".")
        return path if path.startswith(".") else f"./{path}"
    if spelled.startswith("."):
        steps = relpath(after, dirname(importer) or ".").split("/")
        return "." * (1 + steps.count("..")) + ".".join(it for it in steps if it.strip("."))
    separator = found[0] if (found := _SEPARATOR.search(spelled)) else "."
    names, was, now = spelled.split(separator), before.split("/"), after.split("/")
    for length in range(len(was), 0, -1):  # the longest end of the old path that the import spells out
        root = was[:-length]
        for at in range(len(names) - length + 1) if now[: len(root)] == root else ():
            if names[at : at + length] == was[-length:]:
                return separator.join([*names[:at], *now[len(root) :], *names[at + length :]])
    return None
