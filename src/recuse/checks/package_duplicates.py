"""One name defined in two files of a package, where no parent has it twice."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import combinations
from posixpath import splitext
from typing import NamedTuple

from recuse.checks.around_conflicts import around_conflicts
from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.report import Unchecked
from recuse.core.sides import Side
from recuse.git.trees import Tree
from recuse.merging.result import MergeResult
from recuse.syntax.definition_forms import Definition, PackageRules
from recuse.syntax.definitions import members
from recuse.syntax.document import Document
from recuse.syntax.languages import language_of

_NAMESPACE = re.compile(rb"^(?:package|namespace) +([\w.\\]+)", re.MULTILINE)
_NOT_BUILT = re.compile(r"(?:^|/)testdata/")
_REPEATABLE = {b"_", b"init"}
_PRIVATE = re.compile(rb"(?:static|file|private|fileprivate)\s")


class FileDefinition(NamedTuple):
    path: str
    document: Document
    definition: Definition

    @property
    def line(self) -> int:
        return self.document.line_at(self.definition.start)


def check(merge: MergeResult) -> list[Finding | Unchecked]:
    return around_conflicts(_check, merge)


def _check(merge: MergeResult, only: Collection[str] | None) -> Iterator[Finding]:
    ours, theirs = (_differing(merge, side) for side in Side)
    for folder, suffix in sorted(ours.keys() & theirs.keys()):
        paths = {Side.OURS: ours[folder, suffix], Side.THEIRS: theirs[folder, suffix]}
        is_wanted = only is None or (folder, suffix) in map(_package_of, only)
        if is_wanted and (names := _arriving_twice(merge, _rules(suffix), paths)):
            yield from _in_package(merge, folder, suffix, names)


def added(merge: MergeResult) -> Iterator[Finding]:
    """The same check for one change, in which a new name can meet any old one."""
    for (folder, suffix), paths in sorted(_differing(merge, Side.OURS).items()):
        if names := _arriving(merge, _rules(suffix), Side.OURS, paths).keys() - _REPEATABLE:
            yield from _in_package(merge, folder, suffix, names)


def _differing(merge: MergeResult, side: Side) -> dict[tuple[str, str], list[str]]:
    """The result's files that are not this side's, by directory and suffix."""
    tree, packages = merge.inputs[side].tree, defaultdict(list)
    for path in (file.result_path for file in merge.files):
        if (
            path
            and merge.result[path] != tree.get(path)
            and path not in merge.open
            and language_of(path).package
        ):
            packages[_package_of(path)].append(path)
    return packages


def _rules(suffix: str) -> PackageRules:
    rules = language_of(f"file{suffix}").package
    assert rules
    return rules


def _package_of(path: str) -> tuple[str, str]:
    return path.rpartition("/")[0], splitext(path)[1]


def _arriving_twice(merge: MergeResult, package: PackageRules, paths: dict[Side, list[str]]) -> set[bytes]:
    """The names that are new to our side in one file, and new to theirs in another."""
    first, second = sorted(Side, key=lambda side: len(paths[side]))
    few = _arriving(merge, package, first, paths[first])
    many = _arriving(merge, package, second, paths[second]) if few else {}
    return {name for name in few.keys() & many.keys() if len(few[name] | many[name]) > 1} - _REPEATABLE


def _arriving(
    merge: MergeResult, package: PackageRules, side: Side, paths: list[str]
) -> dict[bytes, set[str]]:
    """The files in which each name is new to the side. Nothing is parsed."""

    def declared(tree: Tree, path: str) -> set[tuple[bytes, bytes]]:
        text = b"\n" + (merge.inputs.documents.text(tree.get(path)) or b"")
        return {
            (name, match[0] if match.lastindex == 1 else b"")
            for match in re.finditer(package.declared, text)
            for name in re.findall(rb"(?:^\t?|, )(\w[\w-]*)", match[match.lastindex or 0], re.MULTILINE)
        }

    new = defaultdict(set)
    for path in paths:
        for name, _ in declared(merge.result, path) - declared(merge.inputs[side].tree, path):
            new[name].add(path)
    return new


def _in_package(merge: MergeResult, folder: str, suffix: str, names: set[bytes]) -> Iterator[Finding]:
    found = _pairs(merge, merge.result, folder, suffix, names)
    parents = (merge.inputs[side].tree for side in Side if found)
    old = {key for tree in parents for key in _pairs(merge, tree, folder, suffix, names)}
    for key in sorted(found.keys() - old):
        if not any(merge.is_assumed(site.path, site.line) for site in found[key]):
            yield _finding(merge, found[key], _rules(suffix).certain)


def pair_of(merge: MergeResult, finding: Finding) -> tuple[FileDefinition, FileDefinition] | None:
    """The two definitions that a finding of this check is about."""
    if not language_of(finding.file).package:
        return None
    pairs = _pairs(merge, merge.result, *_package_of(finding.file), set(finding.names)).values()
    return next((pair for pair in pairs if _id(pair) == finding.id), None)


def _pairs(
    merge: MergeResult, tree: Tree, folder: str, suffix: str, names: set[bytes]
) -> dict[tuple[bytes, ...], tuple[FileDefinition, FileDefinition]]:
    paths = sorted(path for path in tree if path.startswith(folder) and _package_of(path) == (folder, suffix))
    readable = [path for path in paths if tree is not merge.result or path not in merge.open]
    sites = [site for path in readable for site in _sites(merge, tree, path, names)]
    pairs = {a.definition.key: (a, b) for a, b in combinations(sites, 2) if _collide(a, b)}
    rules = _rules(suffix)
    for path in paths if pairs and rules.removes else ():
        text = merge.inputs.documents.text(tree.get(path)) or b""
        if rules.removes and rules.build_conditions(path, text) is not None:
            pairs = {key: pair for key, pair in pairs.items() if not rules.removes(text, pair[0].definition)}
    return pairs


def _sites(merge: MergeResult, tree: Tree, path: str, names: set[bytes]) -> Iterator[FileDefinition]:
    document, package = merge.document(tree, path), _rules(splitext(path)[1])
    if not document or _NOT_BUILT.search(path):
        return
    declarations = b" ".join(match[0] for match in re.finditer(package.declared, b"\n" + document.text))
    if names.isdisjoint(re.findall(rb"[\w-]+", declarations)):
        return
    for each in _top_level(document):
        is_shared = each.noun in package.nouns and not _PRIVATE.match(document.text, each.start)
        if each.name in names and is_shared and (package.certain or each.name != b"main"):
            yield FileDefinition(path, document, each)


def _top_level(document: Document) -> list[Definition]:
    """What the file defines for others. Where a `reader` finds more, the keys tell the scopes apart."""
    if not document.root:
        return document.definitions
    blocks = [node for node in document.root.children if node.type in document.language.roles.namespaces]
    scopes = (document.root, *filter(None, (node.child_by_field_name("body") for node in blocks)))
    return [each for scope in scopes for each in members(document, scope)]


def _collide(a: FileDefinition, b: FileDefinition) -> bool:
    """Whether two files define one name in one namespace, under conditions that let both be built."""
    if a.path == b.path or a.definition.key != b.definition.key:
        return False
    if _NAMESPACE.findall(a.document.text)[:1] != _NAMESPACE.findall(b.document.text)[:1]:
        return False
    first, second = (
        _rules(splitext(it.path)[1]).build_conditions(it.path, it.document.text) for it in (a, b)
    )
    return first is not None and second is not None and (first <= second or second <= first)


def _id(pair: tuple[FileDefinition, FileDefinition]) -> str:
    return fingerprint("duplicate", *(site.path for site in pair), *pair[0].definition.key)


def _finding(merge: MergeResult, pair: tuple[FileDefinition, FileDefinition], certain: bool) -> Finding:
    lines = [site.document.lines[site.line] for site in pair]
    shown = min(pair, key=lambda site: merge.result[site.path] == merge.inputs.ours.tree.get(site.path))
    name = shown.definition.name.decode(errors="replace")
    return Finding(
        id=_id(pair),
        rule="duplicate",
        title=f"The {shown.definition.noun} `{name}` is in both {pair[0].path} and {pair[1].path}.",
        severity=Severity.HIGH if certain else Severity.MEDIUM,
        file=shown.path,
        line=shown.line + 1,
        entity=shown.document.entity_name(shown.line),
        evidence="".join(
            quote([line], f"{site.path}:{merge.marked_line(site.path, site.line) + 1}  ")
            for site, line in zip(pair, lines, strict=True)
        ),
        proof=f"The files of a package share their names. {merge.earlier} this one twice.",
        commits=tuple(
            commit
            for side in Side
            for commit in merge.inputs[side].blame((site.path for site in pair), lines)
        ),
        names=(shown.definition.name,),
    )
