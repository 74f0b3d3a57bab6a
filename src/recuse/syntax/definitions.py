"""Find what one document defines twice. Its language's `forms` say what counts."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import count

from tree_sitter import Node

from recuse.syntax.definition_forms import Definition, Form, Forms
from recuse.syntax.document import Document
from recuse.syntax.node_paths import follow

_PARAMETERS = ("parameter", "declarator")  # ends of the types that hold a name
_QUOTED = re.compile(rb"([\"'`])(.*)\1", re.DOTALL)
_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(?:if|el|endif|undef)", re.MULTILINE)


def clashes(definitions: Iterable[Definition]) -> list[list[Definition]]:
    """The groups, each of two or more, into which the definitions of one scope fall."""
    groups = defaultdict(list)
    for definition in definitions:
        if definition.key:
            groups[definition.key].append(definition)
    return [
        group
        for group in groups.values()
        if len(group) > 1 and (group[0].origin is None or len({each.origin for each in group}) > 1)
    ]


def repeats(document: Document, wanted: Callable[[Node], bool]) -> Iterator[list[Definition]]:
    """Each group of definitions that clash in a wanted scope. One that is not wanted is not entered."""
    forms = document.language.forms
    pending: list[tuple[Node, Node | None]] = [(document.root, None)] if forms and document.root else []
    while forms and pending:
        scope, owner = pending.pop()
        pending += [(it, scope) for it in reversed(scope.named_children) if it.child_count and wanted(it)]
        if not scope.is_error and not _is_wrapping(forms, scope, owner):
            for group in clashes(members(document, scope)):
                yield from _unintended(document, forms, scope, group)


def _is_wrapping(forms: Forms, node: Node, owner: Node | None) -> bool:
    """Whether its children count as members of a scope further out. `owner` is its parent."""
    return _is_no_scope(forms, node) or bool(
        owner and owner.type in forms.wrappers and owner.child_by_field_name("body") == node
    )


def _is_no_scope(forms: Forms, node: Node) -> bool:
    return node.type in forms.wrappers or bool(forms.shared_block.down(node))


def members(document: Document, scope: Node, outer: tuple[bytes, ...] = ()) -> Iterator[Definition]:
    """What the scope itself defines."""
    forms = document.language.forms
    assert forms
    conditions: tuple[bytes, ...] = ()
    sections = count()
    yield from forms.defined_in(scope)
    for node in scope.children:
        kind = node.type
        if forms.condition and kind in document.language.attached:
            conditions += (document.source(node),) if re.match(forms.condition, document.source(node)) else ()
            continue
        if kind == forms.divider:
            outer = (b"%d" % next(sections),)
        if form := forms.members.get(kind):
            yield from _defined(document, forms, form, node, (*outer, *conditions))
        if _is_no_scope(forms, node):
            inner = (*outer, *conditions, *_variant(document, forms, node, forms.wrappers.get(kind, "")))
            yield from members(document, node.child_by_field_name("body") or node, inner)
        if not node.is_extra:
            conditions = ()


def _defined(
    document: Document, forms: Forms, form: Form, node: Node, outer: tuple[bytes, ...]
) -> Iterator[Definition]:
    if (form.needs and not follow(node, form.needs)) or (form.unless and follow(node, form.unless)):
        return
    variant = (*outer, *_variant(document, forms, node, form.variant))
    is_sound = not node.has_error or node.child_by_field_name("body") is not None
    certain = form.certain and is_sound and not document.is_misread
    origin = b"".join(_variant(document, forms, node, form.origin)) if form.origin else None
    for name_node in next(filter(None, (follow(node, path) for path in form.names.split())), []):
        part = re.search(form.part or rb"(?s)(.*)", document.source(name_node))
        if not part:
            continue
        quoted = _QUOTED.fullmatch(part[1])
        name = quoted[2] if quoted else part[1]
        if name not in forms.repeatable:
            is_string = bool(quoted) and (form.noun == "case" or not forms.bare_keys)
            key = (form.space.encode(), b'"' * is_string + name, *variant)
            yield Definition(key, name, form.noun, *node.byte_range, origin, certain)


def _unintended(
    document: Document, forms: Forms, scope: Node, group: list[Definition]
) -> Iterator[list[Definition]]:
    """The group without what is meant to be said again, and marked uncertain where that is in doubt."""
    group = [each._replace(decorators=_decorators(document, forms, each)) for each in group]
    may_coexist = bool(forms.may_coexist and forms.may_coexist(document.text, group))
    doubtful = _may_be_macro(document, group)
    if forms.rebinds and group[0].noun != "key":
        owner = scope.parent.type if scope.parent else ""
        is_variable = any(each.noun == "variable" for each in group)
        if is_variable and owner and owner not in forms.classes:
            return
        doubtful = owner in forms.sequential or (is_variable and not owner and not group[0].name.isupper())
        doubtful |= any(each.origin in forms.aliasing for each in group)
        group = [each for each in group if not _builds_on_earlier(document, forms, each)]
    if len(group) > 1:
        yield [each._replace(certain=False) for each in group] if doubtful or may_coexist else group


def _may_be_macro(document: Document, group: list[Definition]) -> bool:
    """Whether macros, which the parser does not expand, may explain the clash."""
    first, last = group[0], group[-1]
    is_call = first.name.isupper() and first.noun in ("function", "variable")
    return document.has_errors and (is_call or bool(_DIRECTIVE.search(document.text, first.end, last.start)))


def _decorators(document: Document, forms: Forms, definition: Definition) -> tuple[bytes, ...]:
    assert document.root
    node = document.root.descendant_for_byte_range(definition.start, definition.end)
    return tuple(map(document.source, forms.decorators.down(node.parent) if node and node.parent else ()))


def _builds_on_earlier(document: Document, forms: Forms, definition: Definition) -> bool:
    """Whether it uses the earlier one, as `x = wrap(x)`, `class A(A)`, a setter and an overload do."""
    name = re.escape(definition.name)
    if definition.noun in ("variable", "constant", "class"):
        source = document.text[definition.start : definition.end]
        source = source.partition(b":")[0] if definition.noun == "class" else source
        return len(re.findall(rb"(?<![\w.\"'])%b\b(?!=)" % name, source)) > 1
    pattern = b"|".join(filter(None, (forms.meant_again, rb"@%b\." % name)))
    return any(re.match(pattern, source) for source in definition.decorators)


def _variant(document: Document, forms: Forms, node: Node, paths: str) -> list[bytes]:
    return [b"".join(_shape(document, forms, each)) for path in paths.split() for each in follow(node, path)]


def _shape(document: Document, forms: Forms, top: Node) -> Iterator[bytes]:
    """The tokens of a node, without comments and the names of parameters."""
    pending = [top]
    while pending:
        node = pending.pop()
        children = node.children
        if not children:
            yield document.source(node)
        elif node.type.endswith(_PARAMETERS) or node.type in forms.parameters:
            kind = node.child_by_field_name("type")
            children = [child for child in children if child.type != "identifier" or child == kind]
        pending += [child for child in reversed(children) if not child.is_extra]
