"""Mend a suggestion that would leave a name undefined: with a rewrite of either side, or with an import."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from recuse.core.conflicts import Patch, Resolution
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergedFile
from recuse.resolve import carry_in_merged_lines as carry
from recuse.resolve.apply_moves import patches_for
from recuse.resolve.faults import Fault
from recuse.resolve.repairs.imports import imports_named
from recuse.resolve.undefined_names import Names, sources_of
from recuse.syntax.document import Document
from recuse.syntax.symbols.import_edits import entry_for, with_import
from recuse.syntax.symbols.outline import Outline


def by_rewrite(
    inputs: MergeInputs, file: MergedFile, result: Document, faults: Sequence[Fault]
) -> Resolution | None:
    lines = {result.lines[it.places[0].start] for it in faults}
    places = carry.mending_places(inputs, file, result, lines, {it.name for it in faults})
    return carry.resolution(file.path, result, places) if places else None


def by_import(names: Names, file: MergedFile, result: Document, faults: Sequence[Fault]) -> Resolution | None:
    """The import that a parent has for each name. None unless all have one."""
    assert result.language.scopes
    outline, wanted = Outline(file.path, result, result.language.scopes), sorted({it.name for it in faults})
    for name in wanted:
        items = [it for _, parent in names.outlines(sources_of(file)) for it in imports_named(parent, name)]
        if not items or imports_named(outline, name):
            return None
        outline = with_import(outline, entry_for(items[0]), items[0])
    patches = patches_for(file.path, result, range(len(result.lines)), outline.document.lines)
    listed = ", ".join(f"`{name.decode(errors='replace')}`" for name in wanted)
    return Resolution("import", f"It comes with the import of {listed}.", patches=patches)


def with_repair(
    suggestion: Resolution, repair: Resolution, marked: bytes, taken: Collection[Patch]
) -> Resolution | None:
    """The suggestion with the repair in its text or among its patches. None if that does not fit the `marked` file.

    The patches that other suggestions have `taken` on are left to those.
    """
    text, patches = suggestion.text, []
    for patch in repair.patches:
        if patch.old in text:
            text = text.replace(patch.old, patch.new)
        elif marked.count(patch.old) != 1:
            return None
        elif patch not in taken:
            patches.append(patch)
    reason = (
        suggestion.reason if repair.reason in suggestion.reason else f"{suggestion.reason} {repair.reason}"
    )
    return replace(suggestion, text=text, patches=(*suggestion.patches, *patches), reason=reason)
