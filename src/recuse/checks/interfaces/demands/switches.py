"""A switch that has a case for every variant, and no default, needs its enum to have no other."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from recuse.checks.interfaces.demands.sites import Demand, Site, text
from recuse.checks.interfaces.lookup import Found
from recuse.syntax.node_paths import field
from recuse.syntax.symbols.outline import Symbol, name_of

_LABEL = re.compile(rb"(?:case |let |is |&)*(?:(\w*)(?:::|\.))*(\w*)")  # the last qualifier, and the name
_RETURNS = re.compile(rb"\breturn [^;\s]")
_MAY_BE_NOTHING = re.compile(rb"\b(?:undefined|None|Optional)\b")  # in the type of a result
_MOST_FILES = 8  # that declare the name of a label


def cases(site: Site) -> Iterator[Demand]:
    switch = next((node for node in site.use.chain if site.facts.cases.starts_at(node)), None)
    nodes = site.facts.cases.down(switch) if switch else []
    nodes = [
        it for it in nodes if not (it.parent and it == field(it.parent, "condition") != it.parent.child(0))
    ]
    if not switch or not nodes or nodes[0] not in site.use.chain:
        return
    labels = list(filter(None, (_LABEL.match(it.text or b"") for it in nodes)))
    if site.use.name != (labels[0][1] or labels[0][2]):
        return
    found = (
        site.resolver.holders(site.outline, site.node) if labels[0][1] and site.is_use else _enums_with(site)
    )
    names = {it[2] for it in labels}
    enums = [it for it in found.symbols if names <= set(_variants(it))]
    if len(enums) == 1:
        lacking = [it for it in _variants(enums[0]) if it not in names]
        is_conditional = b"#[cfg(" in (enums[0].node.text or b"")
        sure = found.sure and not is_conditional and _must_match(site, switch)
        yield Demand(enums[0], f"code has no case for `{text(lacking[0])}`" if lacking else "", sure, switch)


def _variants(enum: Symbol) -> list[bytes]:
    return list(map(name_of, enum.outline.rules.facts.variants.down(enum.body)))


def _enums_with(site: Site) -> Found:
    """The classes that have the name, or declare it. That serves for a label, which no scope leads from."""
    project, name = site.resolver.project, site.use.name
    paths = project.declaring(name, site.outline.rules.family)
    outlines = map(project.outline, paths if len(paths) <= _MOST_FILES else ())
    symbols = [symbol for outline in outlines for symbol in outline.symbols(name, outline.root)]
    if classes := [it for it in symbols if _variants(it)]:
        return Found(tuple(classes))
    return Found(tuple(dict.fromkeys(owner for it in symbols for owner in site.resolver.owners(it).symbols)))


def _must_match(site: Site, switch: Node) -> bool:
    """Whether the language refuses a value with no case, or the function then ends without its result."""
    if any(map(site.facts.exhaustive.first, (switch, switch.parent or switch))):
        return True
    function = switch.parent and switch.parent.parent
    if not function or not field(function, "parameters") or switch.next_named_sibling:
        return False
    result = field(function, "return_type")
    return bool(_RETURNS.search(switch.text or b"")) and not (
        result and _MAY_BE_NOTHING.search(result.text or b"")
    )
