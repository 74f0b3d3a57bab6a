"""The dependencies of npm, Cargo and Go manifests, and the imports and scripts that need them."""

import os
import re
from collections.abc import Iterator
from posixpath import basename, dirname

from recuse.checks.references.kind import Kind, Mention, Scope, keys_under
from recuse.core.sides import Side
from recuse.syntax.document import Document

_SCRIPTS = re.compile(r"\.(?:[cm]?[jt]sx?|vue|svelte|astro)$")
_JS_IMPORT = re.compile(rb"""(?:\b(?:from|import)\s*|\b(?:require(?:\.resolve)?|import)\s*\(\s*)["']$""")
_BEFORE_COMMAND = rb'(?:":\s*"|&&|\|\||;)\s*(?:\w+=\S+\s+)*'
_NODE_MODULES = (  # packages of these names stand in for Node's own in a browser
    b"assert buffer console constants crypto domain events fs http https module net os path process punycode "
    b"querystring readline stream string_decoder sys timers tty url util vm zlib"
)
_CARGO_TABLE = re.compile(r"(?:target\..*\.)?(?:dev[-_]|build[-_])?dependencies\.([\w-]+)")
_GO_REQUIREMENT = re.compile(rb"(?m)^(?:require)?[ \t]+([\w.~/-]+)[ \t]+v\d\S*[ \t]*(?://.*)?\r?$")


def _package(mention: Mention) -> Scope | None:
    is_import = _JS_IMPORT.search(mention.before) and mention.after.startswith((b"'", b'"', b"/"))
    is_command = _is_command(mention)
    if (
        not (is_command or (is_import and _SCRIPTS.search(mention.path)))
        or mention.name in _NODE_MODULES.split()
    ):
        return None
    manifests, name = mention.above("package.json"), re.escape(mention.name)
    others = mention.above("package-lock.json", "yarn.lock", "tsconfig.json", "jsconfig.json", "deno.json")
    # Installed for another package's sake, an alias, a workspace, or only its types:
    provided = rb'(?m)^\s*"node_modules/%b"|^"?%b@|"%b(?:/\*)?": *[\["]|"name": *"%b"' % ((name,) * 4)
    provided += rb'|"@types/%b"' % name if re.match(rb"\s*(?:im|ex)port type\b", mention.before) else b""
    changed = [it.path for it in mention.merge.files if basename(it.path) == "package.json"]
    is_member = any(re.search(rb'"name": *"%b"' % name, mention.read(path)) for path in changed)
    lines = (line for path in manifests + others for line in mention.read(path).split(b"\n"))
    is_provided = is_member or any(mention.name in line and re.search(provided, line) for line in lines)
    return Scope(
        manifests, not is_provided and (_went_with_package(mention) if is_command else _is_code(mention))
    )


def _is_command(mention: Mention) -> bool:
    """Whether a script of `package.json` runs the name, and no dependency of a like name has come to offer it."""
    if basename(mention.path) != "package.json" or not mention.line.keys_at(mention.column).startswith(
        "scripts/"
    ):
        return False
    if mention.name in (b"node", b"npm", b"pnpm", b"yarn"):  # whatever runs the script has these
        return False
    successor = rb'"[@\w/-]*%b(?:[\d/-][\w/-]*)?": *"[~^\d]' % re.escape(mention.name)
    is_replaced = mention.tree is mention.merge.result and re.search(successor, mention.read(mention.path))
    return bool(
        re.search(_BEFORE_COMMAND + b"$", mention.before) and mention.after[:1] in b' "' and not is_replaced
    )


def _went_with_package(mention: Mention) -> bool:
    """Whether a side also took the command out of its scripts. If not, the system or another package may offer it."""
    inputs, command = mention.merge.inputs, _BEFORE_COMMAND + re.escape(mention.name) + rb'[ "]'
    trees = (inputs[Side.OURS].base, *(inputs[side].tree for side in Side))
    base, *sides = (re.search(command, inputs.documents.text(it.get(mention.path)) or b"") for it in trees)
    return bool(base) and not all(sides)


def _is_code(mention: Mention) -> bool:
    """Whether the import is in no comment or string. The script of a component is one span, so its line must tell."""
    document = mention.line.document
    if document.language.script:
        before = document.text[: document.starts[mention.line.number]] + mention.before
        is_comment = mention.line.is_prose_at(mention.column) or re.search(rb"//|^\s*/?\*", mention.before)
        return before.rfind(b"<script") > before.rfind(b"</script") and not is_comment
    return mention.line.kind_at(mention.column - 2) == ""


def _crates(document: Document) -> Iterator[tuple[bytes, int]]:
    for entity in document.entities:
        if key := _CARGO_TABLE.match(".".join(entity.place)):
            yield key[1].replace("-", "_").encode(), entity.start


def _crate(mention: Mention) -> Scope | None:
    starts_path = mention.after.startswith(b"::") and not re.search(rb"(?:\w::|[.$])$", mention.before)
    is_named = re.search(rb"\b(?:use|extern crate)\s+$", mention.before)
    if not (mention.path.endswith(".rs") and (starts_path or is_named)) or mention.line.kind_at(
        mention.column
    ):
        return None
    manifests, name = mention.above("Cargo.toml")[:1], re.escape(mention.name)
    local = rb"\b(?:mod|as)\s+%b\b|\buse\s[^;]*?(?:::|[{,])\s*%b\s*(?:[,;}]|::\s*\{\s*self)" % (name, name)
    if re.search(local, mention.line.document.text) or re.search(
        rb"\buse\s[^;]*\{[^;]*\Z", _text_before(mention)
    ):
        return None
    stems = tuple(f"/{os.fsdecode(mention.name)}{end}" for end in (".rs", "/mod.rs"))
    inside = (path for path in mention.tree if manifests and path.startswith(dirname(manifests[0])))
    return Scope(manifests, not any(path.endswith(stems) for path in inside))


def _text_before(mention: Mention) -> bytes:
    document = mention.line.document
    return document.text[: document.starts[mention.line.number]].rpartition(b";")[2] + mention.before


def _workspace_crates(document: Document) -> Iterator[tuple[bytes, int]]:
    for entity in document.entities:
        if key := re.match(r"workspace\.dependencies\.([\w-]+)", ".".join(entity.place)):
            yield key[1].encode(), entity.start


def _workspace_crate(mention: Mention) -> Scope | None:
    is_inherited = not mention.before.strip() and re.match(
        rb"(?:\.|\s*=\s*\{.*)workspace\s*=\s*true", mention.after
    )
    return (
        Scope(mention.above("Cargo.toml")) if is_inherited and mention.path.endswith("Cargo.toml") else None
    )


def _modules(document: Document) -> Iterator[tuple[bytes, int]]:
    return ((match[1], match.start()) for match in _GO_REQUIREMENT.finditer(document.text))


def _module(mention: Mention) -> Scope | None:
    rest = re.match(rb'(/[^"]*)?"\s*(?://.*)?$', mention.after)
    if not (
        rest
        and mention.path.endswith(".go")
        and re.fullmatch(rb'\s*(?:import\s+)?(?:[\w.]+\s+)?"', mention.before)
    ):
        return None
    manifests, imported = mention.above("go.mod")[:1], mention.name + (rest[1] or b"") + b"/"
    listed = re.findall(rb"(?m)^(?:module|require)?[ \t]+(\S+)", b"".join(map(mention.read, manifests)))
    if any(imported.startswith(each + b"/") for each in listed if each != mention.name):
        return None  # another module may hold the package
    is_built = b"//go:build ignore" not in mention.line.document.text and "testdata/" not in mention.path
    return Scope(manifests, is_built and not mention.above("go.work"))


KINDS = (
    Kind("dependency", r"(?:^|/)package\.json$", keys_under(r"\w*[dD]ependencies"), _package),
    Kind("dependency", r"(?:^|/)Cargo\.toml$", _crates, _crate),
    Kind("workspace dependency", r"(?:^|/)Cargo\.toml$", _workspace_crates, _workspace_crate),
    Kind("dependency", r"(?:^|/)go\.mod$", _modules, _module),
)
