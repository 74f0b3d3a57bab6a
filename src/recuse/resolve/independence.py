"""Show that the two sides' edits in a region cannot affect each other.

Every answer that combines both sides' text is only a suggestion unless `doubt` is empty. Each edit of ours is paired
with each of theirs, and a pair is independent if all of these hold:

    apart       they are in different units, and neither is in a unit that the other changed
    unrelated   neither uses what the other defines, and they do not bring in or take out one name
    commuting   where their ways part, the two units are of kinds that are known to leave each other alone
"""

import re
from collections.abc import Iterator
from itertools import product

from recuse.core.conflicts import Resolution
from recuse.core.sides import Side
from recuse.resolve import constants
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.resolve.rules import RULES
from recuse.resolve.unit_edits import UnitEdit, edits_in
from recuse.syntax import order
from recuse.syntax.file_kinds import is_changelog, is_list, is_lock_file, is_prose
from recuse.syntax.outline import Kind, Unit
from recuse.syntax.symbols.imports import EVERYTHING, Binding
from recuse.syntax.tokens import has_word, words
from recuse.syntax.version_numbers import version_in

_PAIRS = 40_000
_JUMPS = frozenset(b"return break continue goto throw raise yield defer await".split())
_LABEL = re.compile(rb"""(?m)^\s*(?:@|#?\[)([\w.:]+\(["'][^"']+["']\))""")  # as in `@command("sync")`
_PLAIN_ASSIGNMENT = re.compile(rb"(?:[\w*&]+ +)*([\w$.]+)(?: *:[^=]+?| +\w+)? *:?=[^=(]*", re.DOTALL)


def doubt(region: ConflictRegion, answer: Resolution) -> str:
    """Why the edits that the answer combines may affect each other. Empty if they are shown not to."""
    if outdated := _outdated_version(region, answer.text):
        return outdated
    if region.path.endswith("ignore"):
        return _pattern_doubt(region)
    if _has_entries(region.path):
        return ""
    ours, theirs = (edits_in(region, side) for side in Side)
    if len(ours) * len(theirs) > _PAIRS:
        return "The sides made too many edits here to compare them."
    twins = [(a, b) for a, b in product(ours, theirs) if _are_twins(a, b)]
    shared = {edit for pair in twins for edit in pair}
    pairs = list(product(*([edit for edit in edits if edit not in shared] for edits in (ours, theirs))))
    if RULES[answer.rule].is_proved_elsewhere:
        pairs = [(a, b) for a, b in pairs if not _overlap(a, b)]  # there, the answer has one side's text
    if pairs and not all(_counts_once(edit) for edit in shared):
        return "Both sides made one edit alike and another differently, so the first may be needed twice."
    return next(filter(None, (_dependence(region, a, b) for a, b in pairs)), "")


def _has_entries(path: str) -> bool:
    """Whether nothing in the file can refer to its neighbour."""
    is_settings = path.endswith(".properties") or ".env" in path
    is_text = is_prose(path) or is_changelog(path)
    return is_lock_file(path) or is_text or (is_list(path) and not is_settings)


def _pattern_doubt(region: ConflictRegion) -> str:
    """In a list of patterns, two may match one file."""
    lines = region.lines.map(lambda lines: {it.strip() for it in lines if has_word(it) and it[:1] != b"#"})
    if any(it.startswith(b"!") for it in lines.ours ^ lines.theirs):
        return "An exception depends on the patterns around it."
    is_mutual = all((lines.base - lines[side]) & lines[side.other] for side in Side)
    is_emptier = all(len(lines[side]) < len(lines.base) for side in Side)
    return "Each side removed a pattern, and may rely on the other." if is_mutual and is_emptier else ""


def _outdated_version(region: ConflictRegion, text: bytes) -> str:
    lines = region.lines.map(lambda lines: {line.strip().rstrip(b",") for line in lines})
    for side in Side:
        outdated = set(version_in(region.texts.base)).difference(version_in(region.texts[side.other]))
        new = [line for line in lines[side] - lines.base - lines[side.other] if line in text]
        if len(region.lines[side]) > len(region.lines.base) and outdated & set(version_in(b"\n".join(new))):
            return f"A new line has a version number that {side.other.whose} side replaced."
    return ""


def _are_twins(a: UnitEdit, b: UnitEdit) -> bool:
    return a.old is b.old and a.parents == b.parents and a.texts == b.texts


def _counts_once(edit: UnitEdit) -> bool:
    """Whether an edit that both made is one edit. A count that each raised from 3 to 4 is two."""
    if edit.is_in_place:
        return edit.unit.kind is Kind.IMPORT or bool(version_in(b"".join(edit.texts[1])))
    return edit.unit.is_free or not edit.new


def _dependence(region: ConflictRegion, a: UnitEdit, b: UnitEdit) -> str:
    if a.unit.kind is b.unit.kind is Kind.IMPORT:
        return _import_clash(a, b)
    if _overlap(a, b):
        return f"Both sides changed {_shown(min(a, b, key=lambda edit: len(edit.chain)).unit)}."
    if related := _relation(region, a, b):
        return related
    if a.wrapped or b.wrapped:
        return _crosses_block(*((a, b) if a.wrapped else (b, a)))
    depth = next(at for at, (x, y) in enumerate(zip(a.chain, b.chain, strict=False)) if x is not y)
    return _interference(a, b, depth)


def _overlap(a: UnitEdit, b: UnitEdit) -> bool:
    is_same_name = a.parents == b.parents and a.unit.name and a.unit.name == b.unit.name
    return bool(a.unit in b.chain or b.unit in a.chain or is_same_name)


def _relation(region: ConflictRegion, a: UnitEdit, b: UnitEdit) -> str:
    """What the two edits have to do with one name."""
    base = region.documents.base

    def names(found: set[bytes]) -> list[bytes]:
        return sorted(
            it for it in found if it.isascii() and not it[:1].isdigit() and not region.is_keyword(it)
        )

    for one, other in ((a, b), (b, a)):
        if used := names(_defined(one) & _used(other)):
            return f"One side changed `{used[0].decode()}`, which the other's edit uses."
    if a.unit.kind is b.unit.kind is Kind.DEFINITION:
        ours, theirs = (
            {it for head in _heads(edit, len(edit.parents)) for it in _LABEL.findall(head)} for edit in (a, b)
        )
        brought = sorted(ours & theirs)
    else:
        brought = [it for it in names(a.gained & b.gained) if len(it) > 2]
    if new := [it.decode(errors="replace") for it in brought if it not in base.text]:
        return f"Both sides brought in `{new[0]}`, and may have done one thing twice."
    for name in names(a.lost & b.lost):
        left = len(re.findall(rb"\b%b\b" % name, base.text)) - (a.texts[0] + b.texts[0]).count(name)
        if left == 1 and base.language.program:
            return f"Between them, the sides took out every use of `{name.decode()}`."
    return ""


def _defined(edit: UnitEdit) -> set[bytes]:
    """The names whose meaning the edit changes."""
    if edit.unit.kind is Kind.IMPORT:
        return {it.name for it in _bindings(edit.old) - _bindings(edit.new)}
    if edit.unit.document.language.data and edit.is_in_place:
        return set()
    return {edit.unit.name.rpartition(b".")[2]} if edit.unit.name else set()


def _used(edit: UnitEdit) -> set[bytes]:
    keys = {
        it.name for it in (edit.new.descendants() if edit.new and edit.new.document.language.data else ())
    }
    return (
        set()
        if edit.unit.kind is Kind.IMPORT
        else (edit.words if edit.new else set()) - keys - words([edit.unit.name])
    )


def _bindings(unit: Unit | None) -> set[Binding]:
    scopes = unit and unit.document.language.scopes
    return {binding for _, binding in scopes.imports(b"\n" + unit.text)} if unit and scopes else set()


def _import_clash(a: UnitEdit, b: UnitEdit) -> str:
    if not (a.old and a.old is b.old) and any(order.has_effect(it.new.text) for it in (a, b) if it.new):
        return "One of these imports does more than bind a name, so their order may matter."
    gained = [_bindings(edit.new) - _bindings(edit.old) for edit in (a, b)]
    lost = [_bindings(edit.old) - _bindings(edit.new) for edit in (a, b)]
    for x, y in product(*gained):
        if x.name == y.name and x != y and x.name not in (b"", b"_", EVERYTHING):
            return f"Both sides import something as `{x.name.decode(errors='replace')}`."
    if a.old is not b.old and {it.name for it in lost[0]} & {it.name for it in lost[1]} - {
        b"",
        b"_",
        EVERYTHING,
    }:
        return "Each side took out one of two equal imports."
    for own, other in ((0, 1), (1, 0)):
        moved = {_origin(it) for it in lost[own] if it.name in {new.name for new in gained[own]}}
        if moved & set(map(_origin, gained[other])):
            return "One side imports more from a module that the other replaced."
    return ""


def _origin(binding: Binding) -> tuple[object, ...]:
    return binding.module, *binding.path[:-1]


def _crosses_block(block: UnitEdit, other: UnitEdit) -> str:
    """One side put statements in a new block. That is nothing to an edit among them that only calls something."""
    is_plain = (
        not other.wrapped and _JUMPS.isdisjoint(other.words) and not {b"=", b":="} & set(other.texts[1])
    )
    is_inside = other.old is not None or other.after in block.wrapped[:-1]
    is_apart = is_inside and not (block.words & other.words)
    return (
        ""
        if is_plain and is_apart
        else "One side put this code in a new block, which the other's edit may not suit."
    )


def _interference(a: UnitEdit, b: UnitEdit, depth: int) -> str:
    """Why the units at this depth, which are neighbours and hold one edit each, may not leave each other alone."""
    x, y = a.chain[depth], b.chain[depth]
    around, kinds = a.chain[depth - 1], {x.kind, y.kind}
    moving = [edit.unit for edit in (a, b) if len(edit.chain) == depth + 1 and not edit.is_in_place]
    is_data = not x.document.language.program
    if Kind.STATEMENT in kinds:
        return "" if not moving and _are_separate(a, b, around) else "One statement may depend on the other."
    is_renumbered = any(it.isdigit() for edit in (a, b) if edit.is_in_place for it in edit.gained)
    if not (x.is_free and y.is_free) and (len(moving) == 2 or (moving and is_renumbered and not is_data)):
        return "Both sides added or removed things whose position may matter."
    if moving and order.is_ordered_table([unit.name for unit in a.chain[:depth]]):
        return "The first of these keys that matches wins, so their order matters."
    if any(order.depend_on_order(one, other) for one, other in product(_heads(a, depth), _heads(b, depth))):
        return f"The order of {_shown(x)} and {_shown(y)} may matter."
    if not (a.new or b.new) and kinds == {Kind.VALUE} and not any(map(constants.is_dependency, (x, y))):
        return "Each side removed one of these, and may rely on the other."
    if Kind.ITEM in kinds and not is_data and not moving and Kind.ITEM in (a.unit.kind, b.unit.kind):
        return "The items of one list may have to fit each other."
    if {a.unit.kind, b.unit.kind} <= {Kind.VALUE, Kind.ITEM} and Kind.DEFINITION not in kinds:
        return constants.collision(a, b, around.children) or constants.mismatch(a, b)
    return ""


def _heads(edit: UnitEdit, depth: int) -> Iterator[bytes]:
    """The unit at this depth as the side has it, if the edit is to that very unit: its decorators and first line."""
    if edit.new and len(edit.chain) == depth + 1:
        text, name = edit.new.text, edit.new.name.rpartition(b".")[2]
        named = re.search(rb"(?m)^(?![ \t]*(?:@|#?\[)).*%b.*" % re.escape(name), text)
        yield text[: named.end()] if named else text.partition(b"\n")[0]


def _are_separate(a: UnitEdit, b: UnitEdit, around: Unit) -> bool:
    """Whether each only gives another value to a variable, and no statement brings the two together."""
    statements = [it for edit in (a, b) for it in (edit.old, edit.new)]
    found = [it and _PLAIN_ASSIGNMENT.fullmatch(it.text) for it in statements]
    targets = {match[1].rpartition(b".")[2] for match in found if match}
    if not all(found) or any(map(has_word, (a.words & b.words) - words([b"self this const let var int"]))):
        return False
    return not any(targets <= words([it.text]) for it in around.children) and not constants.mismatch(a, b)


def _shown(unit: Unit) -> str:
    text = unit.name or unit.text.partition(b"\n")[0].strip()
    return "this code" if unit.path else f"`{text[:50].decode(errors='replace')}`"
