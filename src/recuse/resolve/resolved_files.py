"""Files that a person or `git rerere` resolved, wholly or in part, outside Recuse."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from recuse.core.conflicts import Conflict
from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.sides import Side, Versions
from recuse.core.tree_entry import Changes, Entry
from recuse.git import rerere
from recuse.git.trees import Tree
from recuse.merging.regions import merged_pieces
from recuse.resolve.draft import Draft
from recuse.resolve.tree_editor import still_marked
from recuse.syntax import markers
from recuse.syntax.diff import diff, overlapping, touching
from recuse.syntax.document import split_lines


class Resolved(NamedTuple):
    """What is to stay as it is found."""

    files: Changes
    paths: Collection[str] = ()  # whose conflicts over the whole file count as dealt with
    unmerged: frozenset[str] = frozenset()  # in which markers are conflicts, and not text


def in_checkout(draft: Draft, found: Tree, unmerged: Collection[str], gits_own: Sequence[Tree]) -> Resolved:
    """Of a merge that git began, all but the conflicts that are still as git left them.

    Those get the draft's markers, which name the same lines and by which Recuse knows them. `gits_own` are the trees
    that git may have written.
    """
    regions, files = _regions_by_path(draft), {}
    for old, new in _displaced(draft, unmerged).items():
        found, unmerged = found.changed({old: None, new: found.get(old)}), {*unmerged, new} - {old}
    for path in found.differing(draft.tree):
        text = found.read(path) if path in unmerged or path in regions else None
        if text is None or not markers.TWO_SIDES.search(text):
            files[path] = found.get(path)
        elif not any(_is_alike(path, found, tree) for tree in (draft.tree, *gits_own)):
            files[path] = found.entry_for(
                path, _marked_again(text, draft.tree.read(path) or b"", regions[path])
            )
    return Resolved(files, {*files, *draft.stages.keys() - set(unmerged)}, frozenset(unmerged))


def _displaced(draft: Draft, unmerged: Collection[str]) -> dict[str, str]:
    """The draft's name for each file that git put aside as `NAME~LABEL`. The label depends on the command."""
    drafted = {path.partition("~")[0]: path for path in draft.stages if "~" in path and path not in unmerged}
    homes = {path: path.partition("~")[0] for path in unmerged if "~" in path and path not in draft.stages}
    return {path: drafted.pop(home) for path, home in homes.items() if home in drafted}


def _is_alike(path: str, found: Tree, other: Tree) -> bool:
    """Whether the file differs only in how its conflicts are marked."""
    first, second = (_both_ways(tree.read(path) or b"") for tree in (found, other))
    return first == second and path in other and found[path].mode == other[path].mode


def by_rerere(draft: Draft) -> Resolved:
    """The files for whose conflicts rerere has an answer that fits."""
    repo, files = draft.tree.repo, dict[str, Entry | None]()
    for path in _regions_by_path(draft) if rerere.is_enabled(repo) else ():
        text = draft.tree.read(path) or b""
        plain = split_lines(markers.TWO_SIDES.sub(_as_in_rerere, text))
        for before, after in rerere.recorded(repo, map(_sorted_sides, markers.TWO_SIDES.finditer(text))):
            pieces = [
                piece for _, piece in merged_pieces(Versions(split_lines(before), plain, split_lines(after)))
            ]
            if None not in pieces:
                files[path] = draft.tree.entry_for(path, b"".join(filter(None, pieces)))
                break
    return Resolved(files)


def without(draft: Draft, resolved: Resolved) -> tuple[Draft, list[Conflict]]:
    """The draft with the resolved files in it, and the conflicts that they close.

    No rule settles a conflict by writing to such a file, and none suggests replacing it.
    """
    tree, left, closed = draft.tree.changed(resolved.files), [], []
    marked = still_marked(tree, draft.conflicts)
    for each in draft.conflicts:
        if (
            each.id not in marked
            if each.region
            else any(it in resolved.paths for it in (each.path, *each.written))
        ):
            closed.append(each.suggesting(None))
        elif (offer := each.suggestion) and any(path in resolved.files for path in (each.path, *offer.paths)):
            replaces = any(path in resolved.files for path in offer.entries)
            doubtful = replace(offer.in_doubt("The file has been edited since git merged it."), fallbacks=())
            left.append(replace(each, suggestion=None if replaces else doubtful))
        else:
            left.append(each)
    for path in sorted(resolved.files.keys() & resolved.unmerged):
        left += _as_marked(tree, path, [each for each in left if each.path == path], draft.conflicts)
    return Draft(tree, left, draft.stages), closed


def _as_marked(
    tree: Tree, path: str, known: Sequence[Conflict], drafted: Sequence[Conflict]
) -> list[Conflict]:
    """The file's other conflicts, as its own markers show them. An edit within them, or a driver, has changed them."""
    text, conflicts = tree.read(path) or b"", dict[bytes, Conflict]()
    for found in markers.TWO_SIDES.finditer(text):
        if any(found[0] in each.marked for each in known):
            continue
        ours, theirs = (found[side.value] for side in Side)
        around = (each.region for each in drafted if each.region and each.path == path)
        base = next((it.base for it in around if ours in it.ours and theirs in it.theirs), b"")
        region = Versions(base if found["base"] is None else found["base"], ours, theirs)
        finding = Finding(
            id=fingerprint("conflict", path, *region),
            rule="conflict",
            title="Both sides changed these lines.",
            severity=Severity.HIGH,
            file=path,
            line=text.count(b"\n", 0, found.start()) + 1,
            evidence="".join(f"{side}:\n{quote(region[side].splitlines(), '  ')}" for side in Side),
            proof="The conflict is shown as the file has it.",
        )
        conflicts.setdefault(found[0], Conflict(finding, region, found[0]))
    return list(conflicts.values())


def _regions_by_path(draft: Draft) -> dict[str, list[Conflict]]:
    regions = defaultdict(list)
    for conflict in draft.conflicts:
        if conflict.region:
            regions[conflict.path].append(conflict)
    return regions


def _both_ways(text: bytes) -> list[bytes]:
    return [markers.taking(text, side) for side in Side]


def _marked_again(edited: bytes, drafted: bytes, regions: Sequence[Conflict]) -> bytes:
    """The edited text with the draft's markers for each conflict that it still has. If unsure, as it is."""
    old, new = ([split_lines(it) for it in _both_ways(text)] for text in (drafted, edited))
    edits = [diff(before, after) for before, after in zip(old, new, strict=True)]
    lines = list(new[0])
    for marked, spans in reversed(list(_spans(drafted, regions))):
        is_edited = any(
            overlapping(hunk.old, span) if span else touching(hunk.old, span)
            for hunks, span in zip(edits, spans, strict=True)
            for hunk in hunks
        )
        if not is_edited:
            shift = sum(len(it.new) - len(it.old) for it in edits[0] if it.old.stop <= spans[0].start)
            lines[spans[0].start + shift : spans[0].stop + shift] = [marked]
    text = b"".join(lines)
    return text if _both_ways(text) == _both_ways(edited) else edited


def _spans(drafted: bytes, regions: Sequence[Conflict]) -> Iterator[tuple[bytes, list[range]]]:
    """Each region's markers in order, with the lines that it has once the file is resolved for each side."""
    pattern, starts = b"|".join(re.escape(each.marked) for each in regions), [0, 0]
    for number, piece in enumerate(re.split(b"(%b)" % pattern, drafted) if regions else ()):
        spans = [range(at, at + it.count(b"\n")) for at, it in zip(starts, _both_ways(piece), strict=True)]
        starts = [span.stop for span in spans]
        if number % 2:
            yield piece, spans


def _sorted_sides(conflict: re.Match[bytes]) -> list[bytes]:
    return sorted(conflict[side.value] for side in Side)


def _as_in_rerere(conflict: re.Match[bytes]) -> bytes:
    size, (first, second) = len(conflict["opener"]), _sorted_sides(conflict)
    return b"%b\n%b%b\n%b%b\n" % (b"<" * size, first, b"=" * size, second, b">" * size)
