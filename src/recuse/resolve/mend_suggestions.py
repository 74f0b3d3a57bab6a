"""Mend a suggestion that would leave a name undefined: with a rewrite of either side, or with an import."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain

from recuse.checks.interfaces.file_versions import View
from recuse.checks.interfaces.project import Unreadable
from recuse.core.conflicts import Patch, Resolution
from recuse.core.sides import Side
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergedFile
from recuse.resolve import carry_in_merged_lines as carry
from recuse.resolve.apply_moves import patches_for
from recuse.resolve.faults import Fault
from recuse.resolve.repairs.imports import copied, imports_named
from recuse.resolve.undefined_names import Names, Sources
from recuse.syntax.document import Document


def by_rewrite(
    inputs: MergeInputs, file: MergedFile, result: Document, faults: Sequence[Fault]
) -> Resolution | None:
    lines = {result.lines[it.places[0].start] for it in faults}
    places = carry.mending_places(inputs, file, result, lines, {it.name for it in faults})
    return carry.resolution(file.path, result, places) if places else None


def by_import(names: Names, sources: Sources, view: View, faults: Sequence[Fault]) -> Resolution | None:
    """The import that a source of the code has for each name, or else a file that a side changed. All or none."""
    outline, wanted = view.outline, sorted({it.name for it in faults})
    for name in wanted:
        parents = chain(names.outlines(sources), *(names.importers(side, name) for side in Side))
        models = ((resolver, it) for resolver, parent in parents for it in imports_named(parent, name))
        model = next((it for it in models if it[1].outline.rules.family == outline.rules.family), None)
        try:
            added = model and not imports_named(outline, name) and copied(view.resolver, outline, *model)
        except Unreadable:
            return None
        if not added:
            return None
        outline = added
    result = view.outline.document
    patches = patches_for(outline.path, result, range(len(result.lines)), outline.document.lines)
    listed = ", ".join(f"`{name.decode(errors='replace')}`" for name in wanted)
    return Resolution("import", f"It comes with the import of {listed}.", patches=patches)


def with_repair(
    suggestion: Resolution, repair: Resolution, marked: bytes, taken: Collection[Patch]
) -> Resolution | None:
    """The suggestion with the repair in its text or among its patches. None if that does not fit the `marked` file.

    The patches that other suggestions have `taken` on are left to those.
    """
    text, patches = suggestion.text, []
    for patch in (it for it in suggestion.patches if it.path in repair.paths):
        marked = marked.replace(patch.old, patch.new)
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
