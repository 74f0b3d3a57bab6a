"""Restore an import that the other side's new code needs, and remove one that nothing uses."""

from collections.abc import Iterable, Iterator

from recuse.checks.interfaces.file_versions import View
from recuse.checks.interfaces.lookup import Found
from recuse.checks.interfaces.resolver import Resolver
from recuse.checks.interfaces.unused_imports import UNUSED
from recuse.resolve.repairs.site import Repair, Site
from recuse.syntax.symbols.import_edits import entry_for, is_unconditional, with_import, without_import
from recuse.syntax.symbols.modules import Module
from recuse.syntax.symbols.outline import ImportedName, Outline


def restore_import(site: Site) -> Repair | None:
    """The import that the using side had for the name, here or in the file from which its code was moved."""
    if not site.finding.side or imports_named(site.result.outline, site.name):
        return None
    for source in _sources(site):
        outline, items = site.result.outline, imports_named(source.outline, site.name)
        used = [it for it in items if len(items) > 1 and _is_spelled_out(it, site.finding.lines)]
        for item in used or items[:1]:
            outline = copied(site.result.resolver, outline, source.resolver, item) or outline
        if outline is not site.result.outline:
            reason = f"{site.side.whose.capitalize()} code needs this import, which the result lacks."
            return Repair("import", reason, outline.text)
    return None


def _is_spelled_out(item: ImportedName, lines: Iterable[bytes]) -> bool:
    """Of `import xml.dom` and `import xml.sax`, which bind one name, each use says which it needs."""
    return any(entry_for(item).split()[-1] + b"." in line for line in lines)


def remove_import(site: Site) -> Repair | None:
    items = imports_named(site.result.outline, site.name) if UNUSED in site.finding.labels else []
    return Repair("import", "Nothing uses it any more.", without_import(items[0]).text) if items else None


def imports_named(outline: Outline, name: bytes) -> list[ImportedName]:
    return [item for item in outline.imports_of(name, outline.root, exported=False) if is_unconditional(item)]


def copied(resolver: Resolver, outline: Outline, parent: Resolver, item: ImportedName) -> Outline | None:
    """The file with an import of a parent, if that leads to the same place here as it does there."""
    result = with_import(outline, entry_for(item), item)
    if len(_names(result)) != len(_names(outline)) + 1:
        return None
    meant = home_of(parent.follow(item))
    found = map(resolver.follow, imports_named(result, item.binding.name))
    return result if meant in map(home_of, found) else None


def home_of(found: Found) -> set[str]:
    """The files or folders that hold the targets. Empty for what is outside the repository."""
    return {it.name if isinstance(it, Module) else it.outline.path for it in found.targets}


def _names(outline: Outline) -> list[bytes]:
    return [item.binding.name for item in outline.imports if item.binding.name]


def _sources(site: Site) -> Iterator[View]:
    if (own := site.parent(site.side)).path:
        yield own
    lines = {line.strip() for line in site.finding.lines}
    for origin in sorted(site.merge.inputs.moves[site.side].files_with(lines)):
        if origin != own.path and own.resolver.project.rules(origin) is site.result.outline.rules:
            yield View(own.resolver, origin)
