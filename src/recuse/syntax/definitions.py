"""Find what one document defines twice. `definition_forms` says what counts, language by language."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import NamedTuple

from tree_sitter import Node

from recuse.syntax.definition_forms import FORMS, Form, Forms
from recuse.syntax.document import Document
from recuse.syntax.node_paths import follow

_PARAMETERS = ("parameter", "declarator", "parameter_declaration")  # ends of the types that hold a name
_QUOTED = re.compile(rb"([\"'`])(.*)\1", re.DOTALL)
_CONDITION = re.compile(rb"#\[\s*cfg\b")
_MEANT_AGAIN = re.compile(rb"@.*(?:overload|dispatch|\.register\b|multimethod)")
_ROUTE = re.compile(rb"@\w+\.(\w+)\(\s*[\"'](/[^\"']*)")
_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(?:if|el|endif|undef)", re.MULTILINE)
_ALIASING = (b"typing", b"typing_extensions")  # modules that offer what others define
_SEQUENTIAL = ("function_definition", "method", "singleton_method", "do_block", "lambda")


class Definition(NamedTuple):
    key: tuple[bytes, ...]  # two in one scope clash where this is equal
    name: bytes
    noun: str
    start: int  # byte offsets
    end: int
    origin: bytes | None = None  # a repeat with the same one is harmless
    certain: bool = True


def clashes(definitions: Iterable[Definition]) -> list[list[Definition]]:
    """The groups, each of two or more, into which the definitions of one scope fall."""
    groups = defaultdict(list)
    for definition in definitions:
        groups[definition.key].append(definition)
    return [
        group
        for group in groups.values()
        if len(group) > 1 and (group[0].origin is None or len({each.origin for each in group}) > 1)
    ]


def repeats(document: Document, wanted: Callable[[Node], bool]) -> Iterator[list[Definition]]:
    """The clashes in each wanted scope. One that is not wanted is not entered either."""
    forms = FORMS.get(document.language.name)
    pending = [document.root] if forms and document.root else []
    while forms and pending:
        scope = pending.pop()
        pending += [child for child in reversed(scope.named_children) if child.child_count and wanted(child)]
        if not scope.is_error and not _is_wrapping(forms, scope):
            for group in clashes(members(document, scope)):
                yield from _in_earnest(document, forms, scope, group)


def _is_wrapping(forms: Forms, node: Node) -> bool:
    """Whether its children count as members of a scope further out."""
    owner = node.parent
    return node.type in forms.wrappers or bool(
        owner and owner.type in forms.wrappers and owner.child_by_field_name("body") == node
    )


def members(document: Document, scope: Node, outer: tuple[bytes, ...] = ()) -> Iterator[Definition]:
    """What the scope itself defines."""
    forms = FORMS[document.language.name]
    conditions: tuple[bytes, ...] = ()
    sections = count()
    for node in scope.children:
        kind = node.type
        if kind == "attribute_item":
            conditions += (document.source(node),) if _CONDITION.match(document.source(node)) else ()
            continue
        if kind == forms.divider:
            outer = (b"%d" % next(sections),)
        if form := forms.members.get(kind):
            yield from _defined(document, forms, form, node, (*outer, *conditions))
        if kind in forms.wrappers:
            inner = (*outer, *conditions, *_variant(document, node, forms.wrappers[kind]))
            yield from members(document, node.child_by_field_name("body") or node, inner)
        if not node.is_extra:
            conditions = ()


def _defined(
    document: Document, forms: Forms, form: Form, node: Node, outer: tuple[bytes, ...]
) -> Iterator[Definition]:
    if (form.needs and not follow(node, form.needs)) or (form.unless and follow(node, form.unless)):
        return
    variant = (*outer, *_variant(document, node, form.variant))
    is_sound = not node.has_error or node.child_by_field_name("body") is not None
    origin = b"".join(_variant(document, node, form.origin)) if form.origin else None
    for name_node in next(filter(None, (follow(node, route) for route in form.names.split())), []):
        part = re.search(form.part or rb"(?s)(.*)", document.source(name_node))
        if not part:
            continue
        quoted = _QUOTED.fullmatch(part[1])
        name = quoted[2] if quoted else part[1]
        if name not in forms.repeatable:
            is_string = bool(quoted) and (form.noun == "case" or not forms.bare_keys)
            key = (form.space.encode(), b'"' * is_string + name, *variant)
            yield Definition(
                key, name, form.noun, node.start_byte, node.end_byte, origin, form.certain and is_sound
            )


def _in_earnest(
    document: Document, forms: Forms, scope: Node, group: list[Definition]
) -> Iterator[list[Definition]]:
    """The group without what is meant to be said again, and marked uncertain where that is in doubt."""
    doubtful = _may_be_macro(document, group)
    if forms.rebinds and group[0].noun != "key":
        owner = scope.parent.type if scope.parent else ""
        is_variable = any(each.noun == "variable" for each in group)
        if is_variable and owner not in ("", "class_definition"):
            return
        doubtful = owner in _SEQUENTIAL or (is_variable and not owner and not group[0].name.isupper())
        doubtful |= any(each.origin in _ALIASING for each in group) or _are_routes(document, group)
        group = [each for each in group if not _builds_on_earlier(document, each)]
    if len(group) > 1:
        yield [each._replace(certain=False) for each in group] if doubtful else group


def _may_be_macro(document: Document, group: list[Definition]) -> bool:
    """Whether macros, which the parser does not expand, may explain the clash."""
    text, first, last = document.text, group[0], group[-1]
    if document.language.name == "Rust" and first.noun == "import":  # a macro and a type may share a name
        crates = {text[each.start : each.end].partition(b"::")[0].split()[-1] for each in group}
        return len(crates) > 1 and bool(
            re.search(rb"derive\([^)]*\b%b\b|\b%b!" % (first.name, first.name), text)
        )
    is_call = first.name.isupper() and first.noun in ("function", "variable")
    return document.has_errors and (is_call or bool(_DIRECTIVE.search(text, first.end, last.start)))


def _builds_on_earlier(document: Document, definition: Definition) -> bool:
    """As `x = wrap(x)`, `class A(A)`, a property's setter and an overload do."""
    name = re.escape(definition.name)
    if definition.noun in ("variable", "constant", "class"):
        source = document.text[definition.start : definition.end]
        source = source.partition(b":")[0] if definition.noun == "class" else source
        return len(re.findall(rb"(?<![\w.\"'])%b\b(?!=)" % name, source)) > 1
    decorators = _decorators(document, definition)
    return any(_MEANT_AGAIN.match(source) or re.match(rb"@%b\." % name, source) for source in decorators)


def _are_routes(document: Document, group: list[Definition]) -> bool:
    """Each handler of another route is called through that, whatever its name. Only Flask refuses namesakes."""
    found = (map(_ROUTE.match, _decorators(document, each)) for each in group)
    routes = {tuple(route.groups() for route in matches if route) for matches in found}
    return all(routes) and len(routes) == len(group) and b"flask" not in document.text


def _decorators(document: Document, definition: Definition) -> list[bytes]:
    assert document.root
    node = document.root.descendant_for_byte_range(definition.start, definition.end)
    return [
        document.source(each) for each in (follow(node.parent, "decorator") if node and node.parent else ())
    ]


def _variant(document: Document, node: Node, routes: str) -> list[bytes]:
    return [b"".join(_shape(document, each)) for route in routes.split() for each in follow(node, route)]


def _shape(document: Document, top: Node) -> Iterator[bytes]:
    """The tokens of a node, without comments and the names of parameters."""
    pending = [top]
    while pending:
        node = pending.pop()
        children = node.children
        if not children:
            yield document.source(node)
        elif node.type.endswith(_PARAMETERS):
            kind = node.child_by_field_name("type")
            children = [child for child in children if child.type != "identifier" or child == kind]
        pending += [child for child in reversed(children) if not child.is_extra]
