"""Show that the two sides' edits in a region cannot affect each other.

An answer that combines both sides' text is only a suggestion unless `doubt` is empty. Each edit of ours is paired
with each of theirs, and a pair is independent if all of these hold:

    apart       they are in different units, and neither is inside what the other changed
    unrelated   neither uses what the other defines (`names`)
    commuting   where their ways part, the two units are known to leave each other alone (`neighbours`)

Each edit must also suit what the other side did in the rest of the file (`whole_file`).

So `f(a=9, b=2)` and `f(a=1, b=7)` are independent edits of `f(a=1, b=2)`. `range(1, n)` and `range(0, n - 1)` are
not even apart: an argument without a name is no unit, and both changed the statement.
"""

from itertools import product

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side
from recuse.resolve.conflicted_text import ConflictedText, ConflictRegion
from recuse.resolve.independence import names, neighbours, plain_lines, whole_file
from recuse.resolve.rules import RULES
from recuse.resolve.unit_edits import UnitEdit, edits_in
from recuse.syntax.outline import Kind
from recuse.syntax.version_numbers import version_in

_PAIRS = 40_000


def doubt(region: ConflictRegion, answer: Resolution) -> str:
    """Why the edits that the answer combines may affect each other. Empty if they are shown not to."""
    if repeated := names.repeated_import(region, answer.text):
        return repeated
    if any(answer.text == region.texts[side] for side in Side):
        return ""  # it combines nothing
    if outdated := plain_lines.outdated_version(region, answer.text):
        return outdated
    if plain_lines.has_no_units(region.path):
        return plain_lines.doubt(region)
    ours, theirs = (edits_in(region, side) for side in Side)
    if len(ours) * len(theirs) > _PAIRS:
        return "The sides made too many edits here to compare them."
    shared = {edit for pair in product(ours, theirs) if _are_twins(*pair) for edit in pair}
    own = {
        side: [edit for edit in edits if edit not in shared]
        for side, edits in zip(Side, (ours, theirs), strict=True)
    }
    pairs = list(product(*own.values()))
    if RULES[answer.rule].is_proved_elsewhere:
        pairs = [pair for pair in pairs if not _overlap(*pair)]  # there, the answer has one side's text
        own = {side: [pair[at] for pair in pairs] for at, side in enumerate(Side)}
    if pairs and not all(map(_counts_once, shared)):
        return "Both sides made one edit alike and another differently, so the first may be needed twice."
    dependence = next(filter(None, (_dependence(region, *pair) for pair in pairs)), "")
    return dependence or whole_file.doubt(region.path, region.sources, own)


def uses_what_is_gone(text: ConflictedText) -> bool:
    """Whether new code, in a region or outside one, uses what the other side removed or declares otherwise."""
    has_units = text.regions and not plain_lines.has_no_units(text.path)
    return bool(has_units and whole_file.uses_what_is_gone(text.path, text.regions[0].sources))


def _are_twins(a: UnitEdit, b: UnitEdit) -> bool:
    return a.old is b.old and a.parents == b.parents and a.texts == b.texts


def _counts_once(edit: UnitEdit) -> bool:
    """Whether an edit that both made is one edit. A count that each raised from 3 to 4 is two."""
    if edit.is_in_place:
        return edit.unit.kind is Kind.IMPORT or bool(version_in(b"".join(edit.texts[1])))
    return edit.unit.is_free or not edit.new


def _dependence(region: ConflictRegion, a: UnitEdit, b: UnitEdit) -> str:
    if a.unit.kind is b.unit.kind is Kind.IMPORT:
        return names.import_clash(region, a, b)
    if _overlap(a, b):
        return f"Both sides changed {min(a, b, key=lambda edit: len(edit.chain)).unit.shown}."
    return names.relation(region, a, b) or neighbours.interference(a, b)


def _overlap(a: UnitEdit, b: UnitEdit) -> bool:
    is_same_name = a.parents == b.parents and a.unit.name and a.unit.name == b.unit.name
    return bool(a.unit in b.chain or b.unit in a.chain or is_same_name)
