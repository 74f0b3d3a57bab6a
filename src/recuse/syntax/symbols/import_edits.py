"""Add an import to a file or take one out, in any language with scopes.

No language says how its imports are written. A new one is cut from a statement that exists, in this file or in
another version. An *entry* is what takes a line of its own: a statement, or one import in Go's `import (...)`.
A *group* is a run of entries with no blank line in it.
"""

import re
from collections.abc import Callable
from itertools import pairwise, takewhile

from tree_sitter import Node

from recuse.syntax.diff import diff_texts, matches
from recuse.syntax.document import Document
from recuse.syntax.node_paths import parts
from recuse.syntax.order import is_listed_name
from recuse.syntax.symbols.imports import COMMENTS, Binding
from recuse.syntax.symbols.outline import Chain, ImportedName, Outline
from recuse.syntax.text_edits import TextEdit, comma, comma_items, edited, insertion, line_ending, removal

Group = dict[Node, set[Binding]]  # its entries in order, each with what it binds

_ONE_IN_BRACKETS = rb"(::|\\)\{\s*([^{},]*?)\s*\}|(import )\(\s*([^()]*?)\s*\)"
_MODULE = re.compile(rb"""["'](.+?)["']""")
_ORDERS: tuple[Callable[[bytes], tuple[object, ...]], ...] = (
    lambda text: (text.startswith(b"from "), _sorted_by(text)),
    lambda text: (text.startswith(b"from "), _sorted_by(text).lower()),
    lambda text: (re.sub(rb"^from |^import ", b"", _sorted_by(text)).lower(),),
    lambda text: (not text.isupper(), not text[:1].isupper(), text.lower()),  # constants, classes, the rest
)
"""The usual ways to sort imports, and the names in one."""


def reparsed(outline: Outline, text: bytes) -> Outline:
    return Outline(outline.path, Document(text, outline.document.language), outline.rules)


def is_unconditional(item: ImportedName) -> bool:
    """Whether it is at the top level, under no `if`, `try` or attribute."""
    outline = item.outline
    inner = outline.chain(_path(item)[-1])[:-1]
    above = inner[-1].prev_named_sibling if inner else None
    is_marked = above and above.type.endswith(outline.document.language.attached)
    return item.scope == outline.root and not is_marked and all("import" in it.type for it in inner[1:])


def entry_for(item: ImportedName) -> bytes:
    """Its entry, less all other names: `from m import b` for the `b` in `from m import (a, b, c)`."""
    document, path = item.outline.document, _path(item)
    text = document.source(path[0])
    for child, parent in pairwise(path):
        start, end = child.byte_range
        if child in (items := comma_items(parent)):
            start, end = items[0].start_byte, (comma(items[-1], "next_sibling") or items[-1]).end_byte
        around = document.text[parent.start_byte : start], document.text[end : parent.end_byte]
        head, tail = (
            re.sub(rb"\s*\n\s*", b" ", COMMENTS.sub(b"", it)) if b"\n" in it else it for it in around
        )
        text = head + text + tail
    while (bare := re.sub(_ONE_IN_BRACKETS, rb"\1\2\3\4", text)) != text:
        text = bare
    return text.replace(b"::self;", b";").strip()


def without_import(item: ImportedName) -> Outline:
    """The file without this one name, and without a statement that it leaves empty."""
    outline, path = item.outline, _path(item)
    lists = ((node, comma_items(parent)) for node, parent in pairwise(path))
    node = next((it for it, items in lists if it in items and len(items) > 1), None)
    if node is None:
        node = path[-1]
        while node.parent and "import" in node.parent.type and len(parts(node.parent)) == 1:
            node = node.parent
    return reparsed(outline, edited(outline.text, removal(outline.document, node)))


def with_import(outline: Outline, entry: bytes, model: ImportedName) -> Outline:
    """The file with one more import, in the group that `model` has in its own file, at its sorted place."""
    edit = _placed(outline, entry, model)
    result = reparsed(outline, edited(outline.text, [edit]))
    new = [it for it in result.imports if edit.start <= it.start < edit.start + len(edit.new)]
    return (new and _joined(outline, new[0], model)) or result


def _path(item: ImportedName) -> Chain:
    """From the name that it binds up to its entry."""
    outline, kinds = item.outline, item.outline.document.language.order.imports.split()
    names = list(outline.occurrences(item.binding.name, item.start, item.end))
    for node in outline.chain(names[-1])[1:3] if names else ():
        names += (
            outline.rules.imported_self.down(node) if node.children[0].end_byte == names[-1].end_byte else []
        )
    chain = outline.chain(names[-1] if names else outline.document.node_at(item.start) or outline.root)
    inner = list(
        takewhile(lambda node: node.type not in kinds and node.parent not in (None, item.scope), chain)
    )
    return chain[: len(inner) + 1]


def _groups(outline: Outline) -> list[Group]:
    groups: list[Group] = []
    end = 0
    for item in sorted(outline.imports, key=lambda it: it.start):
        if not item.binding.exported and is_unconditional(item):
            entry = _path(item)[-1]
            if not groups or re.search(rb"\n\s*?\n", outline.text[end : entry.start_byte]):
                groups.append({})
            groups[-1].setdefault(entry, set()).add(item.binding)
            end = entry.end_byte
    return groups


def _placed(outline: Outline, entry: bytes, model: ImportedName) -> TextEdit:
    own, known, old = _groups(outline), _groups(model.outline), _path(model)[-1]
    if not own:
        return _as_in_model(outline, entry, model, [node for group in known for node in group])
    mates = next((group for group in known if old in group), {})
    earlier = {
        it for group in known for node in group if node.start_byte <= old.start_byte for it in group[node]
    }
    above = [node for group in own for node in group if group[node] & earlier]
    shared = set().union(*mates.values())
    group = next((it for it in own if any(shared & each for each in it.values())), None)
    if (
        group is None and mates and _follows_code(model.outline, old, known)
    ):  # which it may need, as `sys.path`
        return _as_in_model(outline, entry, model, list(mates))
    if group is None and len(known) > 1 and len(own) < len(known):  # its whole group is gone
        previous = next((it for it in reversed(own) if not it.keys().isdisjoint(above)), None)
        return _beside(
            outline, [*(previous or own[0])][-1 if previous else 0], entry, bool(previous), gap=True
        )
    nodes = list(group or own[min(known.index(mates) if mates else 0, len(own) - 1)])
    index = _sorted_index(_texts(nodes), entry, _texts(list(mates)))
    if index is None:
        index = max((at + 1 for at, node in enumerate(nodes) if node in above), default=0)
    return _beside(outline, nodes[max(index - 1, 0)], entry, is_below=index > 0)


def _beside(outline: Outline, neighbour: Node, entry: bytes, is_below: bool, gap: bool = False) -> TextEdit:
    """A line for the entry that begins as its neighbour's does, with a tab or with `import`."""
    document = outline.document
    first, ending = neighbour.start_point.row, line_ending(document)
    line = document.text[document.starts[first] : neighbour.start_byte] + entry + ending
    at = document.starts[document.line_at(neighbour.end_byte - 1) + 1 if is_below else first]
    return TextEdit(at, at, ending * gap + line if is_below else line + ending * gap)


def _follows_code(outline: Outline, entry: Node, groups: list[Group]) -> bool:
    """Whether a statement that is no import stands between the first import and this one."""
    imports = [outline.chain(node)[-2] for group in groups for node in group]
    between = (it for it in parts(outline.root) if imports[0].start_byte < it.start_byte < entry.start_byte)
    return any(it not in imports for it in between)


def _as_in_model(outline: Outline, entry: bytes, model: ImportedName, mates: list[Node]) -> TextEdit:
    """Below the last line that is above these imports of the model in both files, with the gap that it has."""
    document, source = outline.document, model.outline.document
    entries = [model.outline.chain(node)[-2] for node in mates]
    top, bottom = entries[0].start_point.row, entries[-1].end_point.row + 1
    kept = matches(diff_texts(source.text, document.text), len(source.lines))
    line = max((new + 1 for old, new in kept if old < top and not source.lines[old].isspace()), default=0)
    ending = line_ending(document)
    present, wanted = (
        len(list(takewhile(bytes.isspace, it))) for it in (document.lines[line:], source.lines[bottom:])
    )
    statement = model.outline.chain(_path(model)[-1])[-2]
    keyword = b"" if statement == _path(model)[-1] else source.source(statement.children[0]) + b" "
    gap = ending * (top > 0 and line > 0 and source.lines[top - 1].isspace())
    at = document.starts[line]
    return TextEdit(at, document.starts[line + present], gap + keyword + entry + ending * (1 + wanted))


def _joined(outline: Outline, new: ImportedName, model: ImportedName) -> Outline | None:
    """The file with the new name in a list that it already has from that module."""

    def listed(item: ImportedName) -> tuple[Node | None, object]:
        """Its node in the list, and all that must be equal for two statements to be one."""
        document, path = item.outline.document, _path(item)
        node = next((it for it in path if is_listed_name(document, it)), None)
        keywords = re.findall(rb"\b(?:type|pub)\b", document.text[path[-1].start_byte : item.start + 12])
        return node, (item.binding.module, item.binding.path[:-1], item.binding.exported, keywords)

    _, kind = listed(new)
    found = [listed(it) for it in outline.imports if it.binding.path and is_unconditional(it)]
    nodes = [node for node, its in found if node and its == kind]
    nodes = sorted((it for it in nodes if it.parent == nodes[0].parent), key=lambda it: it.start_byte)
    if not nodes or not new.binding.path or new.binding.path == (b"default",):
        return None
    original, name = new.binding.path[-1], new.binding.name
    text = name if name == original else b"%b as %b" % (original, name)
    known = [
        it.binding.path[-1] for it in model.outline.imports if it.start == model.start and it.binding.path
    ]
    index = _sorted_index(_texts(nodes), text, known)
    return reparsed(
        outline,
        edited(
            outline.text, insertion(outline.document, nodes, len(nodes) if index is None else index, text)
        ),
    )


def _sorted_index(texts: list[bytes], new: bytes, also_sorted: list[bytes]) -> int | None:
    """Where the new one belongs, by the first order that both lists are in."""
    for key in _ORDERS:
        if all(each == sorted(each, key=key) for each in (texts, also_sorted)):
            return sum(key(text) <= key(new) for text in texts)
    return None


def _sorted_by(text: bytes) -> bytes:
    return module[1] if (module := _MODULE.search(text)) else text.rstrip(b";")


def _texts(nodes: list[Node]) -> list[bytes]:
    return [node.text or b"" for node in nodes]
