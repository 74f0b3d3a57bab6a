"""Imports that the merge leaves without a use, in a language where that is an error."""

import re
from collections.abc import Collection, Iterator

from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.sides import Side
from recuse.merging.result import MergeResult
from recuse.syntax.document import Document
from recuse.syntax.language import SLASHES
from recuse.syntax.symbols.outline import ImportedName, Outline

UNUSED = "unused"  # labels these findings

_NO_CODE = re.compile(rb'"(?:[^"\\\n]|\\.)*+"|`[^`]*+`|' + SLASHES)


def check(merge: MergeResult, paths: Collection[str] | None) -> Iterator[Finding]:
    for file in merge.files:
        if file.is_copied or merge.is_open(file) or (paths is not None and file.path not in paths):
            continue
        if result := merge.document(merge.result, file.path):
            versions = merge.versions(file)
            for item in newly_unused(file.path, result, [versions[side] for side in Side]):
                number = result.line_at(item.start)
                if merge.is_assumed(file.path, number):
                    continue
                yield Finding(
                    id=fingerprint("interface", file.path, item.binding.name, UNUSED),
                    rule="interface",
                    title=f"`{item.binding.name.decode(errors='replace')}` is imported and no longer used.",
                    severity=Severity.HIGH,
                    file=file.path,
                    line=number + 1,
                    evidence=quote([result.lines[number]]),
                    proof=f"The result has none of the uses that the sides had. {result.language.name} refuses that.",
                    commits=merge.blame(file),
                    lines=(result.lines[number],),
                    names=(item.binding.name,),
                    labels=(UNUSED,),
                )


def newly_unused(path: str, document: Document, earlier: list[Document | None]) -> list[ImportedName]:
    """The imports without a use that are used in each earlier version which has them."""
    rules = document.language.scopes
    if not rules or not rules.imports_need_use:
        return []
    code = _NO_CODE.sub(b"", document.text)
    names = {it.name for _, it in rules.imports(document.text) if it.name + b"." not in code} - {b"_", b"*"}
    if not names or not document.root or document.has_errors:
        return []
    result = Outline(path, document, rules)
    outlines = [Outline(path, each, rules) for each in earlier if each and each.root]

    def was_used(item: ImportedName) -> bool:
        having = [each for each in outlines if any(it.binding == item.binding for it in each.imports)]
        return bool(having) and all(_uses(each, item.binding.name) for each in having)

    candidates = (item for item in result.imports if item.binding.name in names)
    return [item for item in candidates if not _uses(result, item.binding.name) and was_used(item)]


def _uses(outline: Outline, name: bytes) -> bool:
    return any(not use.qualifier for use in outline.uses(name, 0, len(outline.text)))
