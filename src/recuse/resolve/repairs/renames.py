"""Carry the other side's rename or convention into the code that still has the old form."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from os import fsdecode

from tree_sitter import Node

from recuse.checks.interfaces.lookup import Found, Target
from recuse.core.phrases import some
from recuse.merging.local_renames import is_also_a_key, is_label
from recuse.resolve.carried_rewrites import reason_for, rule_of, with_rewrites
from recuse.resolve.carry_in_merged_lines import mending_places
from recuse.resolve.repairs.imports import imports_named
from recuse.resolve.repairs.site import Repair, Site
from recuse.syntax.node_paths import field, parts
from recuse.syntax.symbols.outline import Chain, Symbol
from recuse.syntax.symbols.signatures import argument_list, is_function, label_of
from recuse.syntax.text_edits import TextEdit, edited
from recuse.syntax.tokens import words

_EXPORT_LIST = re.compile(rb"__all__[^\n]*?[\[(][^\])]*|\bexport \{[^}]*\}(?! from)")


def apply_rename(site: Site) -> Repair | None:
    """The new name in the imports, uses and overrides that mean what was renamed. A namesake stays."""
    if not site.finding.side:
        return None
    renames, whose = site.merge.inputs.renames[site.side.other], site.side.other.whose.capitalize()
    edits, reasons = list[TextEdit](), []
    for old in site.finding.names:
        if (new := renames.apply(old)) == old:
            continue
        if old == site.name and (alias := _as_alias(site, old, new)):
            return Repair(
                "rename", f"{whose} side renamed {fsdecode(old)}, which this file passes on.", alias
            )
        places, unknown = _places(site, old) if old == site.name else (list(_keywords(site, old)), [])
        if not places or any(_is_captured(site, it, old, new) for it in places):
            return None
        is_key = (
            is_also_a_key(site.result.outline, it) and not site.result.outline.import_at(it[0].start_byte)
            for it in places
        )
        texts = (b"%b: %b" % (old, new) if it else new for it in is_key)
        edits += (_replacing(it[0], old, text) for it, text in zip(places, texts, strict=True))
        reasons.append(f"{whose} side renamed {fsdecode(old)} to {fsdecode(new)}.")
        if unknown:
            lines = some([str(it.start_point.row + 1) for it in unknown])
            reasons.append(f"It stays where its owner is not known: line {lines}.")
    return Repair("rename", " ".join(reasons), edited(site.document.text, edits)) if edits else None


def rename_override(site: Site) -> Repair | None:
    """Where a class lacks an abstract method, the new name for its method that has the old one."""
    first = min(site.lines_at_fault, default=0)
    lines = site.document.innermost(range(first, first + 1)) if site.finding.side else None
    for old, line in site.result.outline.declared_around(lines) if lines else ():
        if line != first and old != site.name == site.merge.inputs.renames[site.side.other].apply(old):
            return apply_rename(
                replace(site, finding=replace(site.finding, names=(old,)), lines_at_fault={line})
            )
    return None


def _as_alias(site: Site, old: bytes, new: bytes) -> bytes | None:
    """The file with `new as old`, if it exports the name that it imports. Other files then need no change."""
    outline = site.result.outline
    is_exported = old in words(_EXPORT_LIST.findall(outline.text))
    items = [it for it in imports_named(outline, old) if it.binding.path[-1:] == (old,)]
    if not (is_exported and items) or site.result.resolver.follow(items[0]).targets:
        return None
    *_, node = outline.occurrences(old, items[0].start, items[0].end)
    return edited(outline.text, [TextEdit(*node.byte_range, b"%b as %b" % (new, old))])


def _replacing(node: Node, old: bytes, new: bytes) -> TextEdit:
    return TextEdit(*node.byte_range, _unqualified(old).sub(lambda _: new, node.text or b""))


def _unqualified(name: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"(?<![\w.>\"])%b(?!\w)" % re.escape(name))


def _places(site: Site, name: bytes) -> tuple[list[Chain], list[Node]]:
    """Where the file means what the name lost, and where new code has a member of that name and an unknown owner."""
    outline, resolver = site.result.outline, site.result.resolver
    imports = [it for it in outline.imports if name in it.binding.path and not resolver.follow(it).targets]
    imports = [it for it in imports if site.lines_at_fault & set(_lines(site, it.start, it.end))]
    methods = [it for it in outline.symbols(name, outline.root) if it.line in site.lines_at_fault]
    methods = [it for it in methods if is_function(it) and _has_bases(it)]
    stale: Collection[Target] = {*imports, *methods}
    places = [outline.chain(it.nodes[0]) for it in methods]
    for start, end in {(it.start, it.end) for it in imports}:
        places += map(outline.chain, list(outline.occurrences(name, start, end))[-1:])
    unknown, shared = [], set(site.parent(site.side.other).text.splitlines(keepends=True))
    for chain in map(outline.chain, outline.occurrences(name, 0, len(outline.text))):
        use, line = outline.use_at(chain), chain[0].start_point.row
        if outline.import_at(chain[0].start_byte) or (
            outline.symbol_at(chain) and not is_also_a_key(outline, chain)
        ):
            continue
        found = resolver.meaning(outline, use) if use.qualifier or not is_label(outline, chain) else None
        is_new = line in site.lines_at_fault or outline.document.lines[line] not in shared
        if found and (found.targets[0] in stale if found.targets else is_new):
            places.append(chain)
        elif (
            not found
            and is_new
            and (use.qualifier or outline.rules.macro_tokens.up(chain))
            and not use.is_key
        ):
            unknown.append(chain)
    places += (it for it in unknown if outline.rules.macro_tokens.up(it) and _lacks_member(site, it, name))
    if not any(outline.use_at(it).qualifier for it in places):  # the body of a C macro is one token
        nodes = {site.document.node_at(it.start()) for it in _unqualified(name).finditer(outline.text)}
        bodies = (it for it in nodes if it and it.type in outline.rules.macro_bodies)
        places += (
            outline.chain(it) for it in bodies if outline.document.lines[it.start_point.row] not in shared
        )
    return places, [it[0] for it in unknown if it not in places]


def _lacks_member(site: Site, chain: Chain, name: bytes) -> bool:
    """Whether a token of a macro follows the path of a module or type that has no such name, as in `Kind::Old`."""
    resolver, sign = site.result.resolver, chain[0].prev_sibling
    owner = sign.prev_sibling if sign and sign.text == b"::" else None
    found = resolver.lookup(site.result.outline, chain, owner.text or b"") if owner else Found()
    holders = resolver.as_holders(found).targets
    return bool(holders) and not any(resolver.member(it, name).targets for it in holders)


def _lines(site: Site, start: int, end: int) -> range:
    return range(site.document.line_at(start), site.document.line_at(max(start, end - 1)) + 1)


def _has_bases(method: Symbol) -> bool:
    scope = method.scope
    return bool(scope and method.outline.rules.bases.down(scope))


def _keywords(site: Site, parameter: bytes) -> Iterator[Chain]:
    """Where the broken calls pass the parameter by name."""
    outline = site.result.outline
    for use in outline.uses(site.name, 0, len(outline.text)):
        if use.call and use.chain[0].start_point.row in site.lines_at_fault:
            listed = argument_list(use.call[0])
            labels = (
                field(it, "name", "key")
                for it in (parts(listed) if listed else ())
                if label_of(outline.rules, it) == parameter
            )
            yield from map(outline.chain, filter(None, labels))


def _is_captured(site: Site, chain: Chain, old: bytes, new: bytes) -> bool:
    """Whether the new name would mean something else here: what the using side declared, or another variable."""
    outline = site.result.outline
    if is_label(outline, chain) or outline.import_at(chain[0].start_byte):
        return False
    shared = site.parent(site.side.other).text.splitlines(keepends=True)

    def is_other(symbol: Symbol) -> bool:
        if outline.document.lines[symbol.line] not in shared:
            return True
        if not symbol.scope or symbol.scope.type not in outline.rules.scopes:
            return False
        # The other side's later uses may belong to a variable that the using side declared anew.
        return bool(outline.symbols(old, symbol.scope))

    found = site.result.resolver.lookup(outline, chain, new)
    return any(is_other(it) for it in found.symbols if it.outline.path == outline.path)


def follow_rewrite(site: Site) -> Repair | None:
    """Make the rewrites that concern the name at fault, if each of its lines has one.

    Arguments are left to `adapt_calls`, which knows their types.
    """
    file = next((it for it in site.merge.files if it.path == site.finding.file), None)
    found = (
        mending_places(site.merge.inputs, file, site.document, site.finding.lines, site.finding.names)
        if file
        else []
    )
    places = [it for it in found if it.line in site.lines_at_fault and not it.rewrite.is_of_arguments]
    if not places or {it.line for it in places} != site.lines_at_fault:
        return None
    return Repair(rule_of(places), reason_for(places), with_rewrites(site.document, places))
