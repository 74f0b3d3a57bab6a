"""Drop the second of two equal definitions, keys or imports."""

from tree_sitter import Node

from recuse.checks.duplicates import new_duplicates
from recuse.checks.package_duplicates import pair_of
from recuse.resolve.repairs.imports import imports_named
from recuse.resolve.repairs.site import Repair, Site
from recuse.syntax.definition_forms import Definition
from recuse.syntax.document import Document
from recuse.syntax.node_paths import parts
from recuse.syntax.order import COMMENT, freedom
from recuse.syntax.symbols.import_edits import without_import
from recuse.syntax.text_edits import TextEdit, edited, line_removal, removal

_REASON = "The copies are equal, so one is enough."


def drop_copy(site: Site) -> Repair | None:
    """In one file, the first copy stays."""
    path, document = site.finding.file, site.document
    file = next(each for each in site.merge.files if each.path == path)
    found = new_duplicates(path, site.merge.versions(file), document)
    for first, *others in (it.definitions for it in found if it.definitions[0].name == site.name):
        if not any(document.line_at(it.start) in site.lines_at_fault for it in (first, *others)):
            continue
        if first.noun == "import":
            items = imports_named(site.result.outline, site.name)
            if len(items) == 2 and items[0].binding == items[1].binding:
                return Repair("duplicate", _REASON, without_import(items[1]).text)
        elif len(others) == 1 and _can_drop(document, others[0], document, first):
            return Repair("duplicate", _REASON, edited(document.text, _removal(document, others[0])))
    return None


def drop_copy_in_package(site: Site) -> Repair | None:
    """In two files, the copy in the other one stays, if that is built whenever this one is."""
    pair, package = pair_of(site.merge, site.finding), site.document.language.package
    if not pair or not package:
        return None
    kept, extra = sorted(pair, key=lambda it: it.path == site.finding.file)
    needs, has = (package.build_conditions(it.path, it.document.text) or set() for it in (kept, extra))
    is_built = needs <= has and (extra.path.endswith("_test.go") or not kept.path.endswith("_test.go"))
    if not is_built or not _can_drop(extra.document, extra.definition, kept.document, kept.definition):
        return None
    text = edited(extra.document.text, _removal(extra.document, extra.definition))
    return Repair("duplicate", f"The copy in {kept.path} is equal, and is enough.", text)


def _can_drop(document: Document, extra: Definition, other: Document, kept: Definition) -> bool:
    """Whether nothing is lost with it: the other has its code and any comment, and it is not run where it stands."""
    node = _node(document, extra)
    is_run = node and node.parent != document.root and document.language.is_statement(node)
    if extra.noun in ("case", "package") or is_run:  # a package takes several lines
        return False
    if extra in document.definitions and not _stands_alone(document, extra):
        return False
    if extra.noun == "constant" and node and node.text == extra.name:  # its position is its value
        return False
    own, others = _text(document, extra, _above(document, node)), _above(other, _node(other, kept))
    attributes = [it for it in others if "comment" not in it.type]
    return own in (_text(other, kept, others), _text(other, kept, attributes))


def _stands_alone(document: Document, definition: Definition) -> bool:
    """Whether what a `reader` found is free, has its lines to itself, and has no comment that would stay behind."""
    line = document.line_at(definition.start)
    has_comment = line and (document.is_comment(line - 1) or document.lines[line - 1].startswith(b"#"))
    alike = [it for it in document.definitions if it.start == definition.start and it.is_free]
    return not has_comment and line in document.free_definitions and len(alike) == 1


def _removal(document: Document, definition: Definition) -> list[TextEdit]:
    if node := _node(document, definition):
        return removal(document, node, (_above(document, node) or [node])[0].start_byte)
    lines = range(document.line_at(definition.start), document.line_at(definition.end - 1) + 1)
    return [line_removal(document, lines)]


def _text(document: Document, definition: Definition, above: list[Node]) -> list[bytes]:
    """Its text, and that of the nodes above it, without the spaces that align a key or a name."""
    node = _node(document, definition)
    lines = document.lines[document.line_at(definition.start) : document.line_at(definition.end - 1) + 1]
    own = document.source(node) if node else b"".join(lines)
    return [*(document.source(it).strip() for it in above), *own.strip().split(maxsplit=1)]


def _node(document: Document, definition: Definition) -> Node | None:
    """Its node, with what wraps it alone, such as `export`. None for an entry of a file that is read by lines."""
    forms, root = document.language.forms, document.root
    node = root.named_descendant_for_byte_range(definition.start, definition.end) if root and forms else None
    wrappers = {*(forms.wrappers if forms else ()), *document.language.order.wrappers.split()}
    while node and (parent := node.parent) and parent.type in wrappers:
        if any(it != node and it.type not in document.language.attached for it in parts(parent)):
            break
        node = parent
    return node


def _above(document: Document, node: Node | None) -> list[Node]:
    """The comments and attributes on the lines right above it."""
    found: list[Node] = []
    while node and (before := node.prev_named_sibling) and freedom(document, before) == COMMENT:
        starts_line = document.first_offset(before.start_point.row) == before.start_byte
        if not starts_line or document.line_at(before.end_byte - 1) < node.start_point.row - 1:
            break
        found.insert(0, node := before)
    return found
