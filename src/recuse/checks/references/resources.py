"""The variables, locals, modules and resources of Terraform, and the resources of Android's `values` folders."""

import re
from collections.abc import Iterator
from functools import partial
from posixpath import dirname

from recuse.checks.references.kind import Kind, Mention, Scope
from recuse.syntax.definitions import members
from recuse.syntax.document import Document

_PREFIXES = {b"variable": b"var.", b"resource": b"", b"module": b"module.", b"data": b"data."}
_VALUES = r"(?:^|/)res/values/[^/]+\.xml$"
_TYPES = ("string", "plurals", "array", "color", "dimen", "bool", "integer")


def _addresses(document: Document) -> Iterator[tuple[bytes, int]]:
    """As code refers to them: `var.a`, `local.a`, `module.a`, `aws_vpc.a` and `data.aws_vpc.a`."""
    for it in members(document, document.root) if document.root else ():
        if it.noun == "attribute":
            yield b"local." + it.name, it.start
    for entity in document.entities:
        kind, _, labels = entity.place[0].encode().partition(b".")
        if kind in _PREFIXES:
            yield _PREFIXES[kind] + labels, entity.start


def _module(mention: Mention) -> Scope | None:
    """A `moved` or `removed` block is meant to name what is gone. A syntax error may hide a definition."""
    if not mention.path.endswith(".tf") or re.search(rb"\.$|^\s*(?:from|to)\s*=\s*$", mention.before):
        return None
    document = mention.line.document
    node = document.node_at(document.starts[mention.line.number] + mention.column)
    if not node or node.type != "identifier":
        return None
    files = [it for it in mention.tree if it.endswith(".tf") and dirname(it) == dirname(mention.path)]
    documents = (mention.merge.document(mention.tree, it) for it in files)
    return Scope(files) if all(it and not it.has_errors for it in documents) else None


def _resources(kind: str, document: Document) -> Iterator[tuple[bytes, int]]:
    wanted = (it for it in document.definitions if it.noun == "resource" and it.key[0] == kind.encode())
    return ((it.name, it.start) for it in wanted)


def _app(kind: str, mention: Mention) -> Scope | None:
    """A file of its own, a folder such as `values-night` or Gradle's `resValue` may define a resource too."""
    use = rf"(?:(?<![\w.])R\.{kind}\.|@{kind}/)$"
    if not re.search(use.encode(), mention.before) or re.match(rb"\.\w+[\"<]", mention.after):
        return None
    name = re.escape(mention.name.decode(errors="replace"))
    paths = [it for it in mention.tree if "res/" in it]
    if any(re.search(rf"res/{kind}[^/]*/{name}\.", it) for it in paths):
        return None
    folders = _VALUES if kind in ("string", "plurals") else r"res/values[^/]*/[^/]+\.xml$"
    files = sorted((it for it in paths if re.search(folders, it)), key=lambda it: "/values/" not in it)
    scripts = map(mention.read, mention.above("build.gradle", "build.gradle.kts"))
    return Scope(files, not any(b"resValue" in it and mention.name in it for it in scripts))


KINDS = (
    Kind("Terraform object", r"\.tf$", _addresses, _module),
    *(Kind(f"{it} resource", _VALUES, partial(_resources, it), partial(_app, it)) for it in _TYPES),
)
