"""Account for what is not text: whether a file exists, its name, its mode, and content that has no lines."""

from collections.abc import Callable, Iterator
from functools import partial

from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.report import Edit, Observation, Outcome
from recuse.core.sides import Side
from recuse.core.tree_entry import SUBMODULE, Entry
from recuse.git.history import FileCommit, is_ancestor_in_submodule
from recuse.ledger.causes import Odds, untaken
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergedFile, MergeResult


def changers(file: MergedFile) -> list[Side]:
    """The sides that did anything to the file."""
    return [s for s in Side if file.entries[s] != file.entries.base or file.paths[s] != file.paths.base]


def name_and_mode(merge: MergeResult, file: MergedFile) -> Iterator[Observation]:
    inputs, base, result = merge.inputs, file.entries.base, file.result
    if result is None:
        yield from _deleted_name_and_mode(inputs, file)
        return
    for side in Side:
        entry, path = file.entries[side], file.paths[side]
        old = file.paths.base
        if path and old and path != old:
            what = f"renaming of {old} to {path}"
            if file.result_path != path and file.result_path in (old, file.paths[side.other]):
                yield from _lost(inputs, file, side, what, _removes, f"The file is at {file.result_path}.")
            elif old in merge.result:
                twin = file._replace(result_path=old, result=merge.result[old])
                yield from _lost(
                    inputs, twin, side, what, _removes, "The file has both names.", "resurrected"
                )
        if path and merge.is_renamed_by_hand(file):
            yield from lost_name(inputs, file, side)
        if entry and entry.mode != result.mode and (not base or base.mode != entry.mode):
            what, proof = f"change of mode to {entry.mode}", f"The mode is {result.mode}."
            yield from _lost(inputs, file, side, what, partial(_sets_mode, entry.mode, not base), proof)
    if _is_displaced(merge, file):
        title = f"{file.paths.base}, which both sides have, is gone. Another file has its new name."
        yield _surplus(file, "elided", Severity.HIGH, title)
    modes = {entry.mode for entry in file.entries if entry}
    if modes and result.mode not in modes:
        yield _surplus(
            file, "foreign", Severity.MEDIUM, f"Neither side gave this file the mode {result.mode}."
        )


def lost_name(inputs: MergeInputs, file: MergedFile, side: Side) -> Iterator[Observation]:
    """The row and the finding for a side's new file that the result has under another name."""
    what = f"name {file.paths[side]} for {file.result_path}"
    return _lost(inputs, file, side, what, _creates, "The file is there, but neither side gave it this name.")


def _deleted_name_and_mode(inputs: MergeInputs, file: MergedFile) -> Iterator[Observation]:
    """The new name or mode of a file that the other side deleted, unless that side once gave it the same."""
    base, old, proof = file.entries.base, file.paths.base, "The file is gone."
    for side in Side:
        entry, path = file.entries[side], file.paths[side]
        if base and entry and not file.entries[side.other]:
            touches, sets_mode = inputs[side.other].history.touches, partial(_sets_mode, entry.mode, False)
            if path != old and not touches(path):
                yield from _lost(inputs, file, side, f"renaming of {old} to {path}", _removes, proof)
            if entry.mode != base.mode and not any(map(sets_mode, touches(old))):
                yield from _lost(inputs, file, side, f"change of mode to {entry.mode}", sets_mode, proof)


def _is_displaced(merge: MergeResult, file: MergedFile) -> bool:
    """Whether a side renamed it to the name of another file, and the result has most of it under no name."""
    if not all(file.entries) or any(name in merge.result for name in file.names - {file.path}):
        return False
    lines = merge.inputs.documents.stripped_lines
    for side in Side:
        if file.paths[side] != file.path and (rival := merge.inputs[side].tree.get(file.path)):
            own = set(lines(file.entries[side.other])).difference(lines(rival))
            return len(own.difference(lines(file.result))) * 2 > len(own)
    return False


def existence(inputs: MergeInputs, file: MergedFile) -> list[Observation] | None:
    """The account of a file that one version lacks, unless that takes a look at the text."""
    base, result = file.entries.base, file.result
    if result and not any(file.entries):
        evidence = quote(inputs.documents.stripped_lines(result), "+ ")
        return [_surplus(file, "foreign", Severity.MEDIUM, "This file comes from neither side.", evidence)]
    found: list[Observation] = []
    if result and base and (deleters := [side for side in Side if not file.entries[side]]):
        found += (Edit(file.path, side, Outcome.KEPT) for side in changers(file) if side not in deleters)
        for side in deleters:
            found += _lost(
                inputs, file, side, "deletion of this file", _removes, "It is back.", "resurrected"
            )
        return found
    if result is None and all(file.entries) and (len(file.names) > 2 or not changers(file)):
        # This names no side, so that no choice between the file's names can waive it.
        found.append(_surplus(file, "elided", Severity.HIGH, "A file that both sides have is gone."))
    if result is None and (not base or all(file.entries)):
        for side in changers(file):
            what, did = ("edit of this file", _edits) if base else ("new file", _creates)
            found += _lost(inputs, file, side, what, did, "The file is gone.")
        return found
    return None


def whole_content(inputs: MergeInputs, file: MergedFile) -> Iterator[Observation]:
    """Binary files, links and submodules, and texts that cannot be read: each is kept whole or not at all."""
    oids = file.entries.map(lambda entry: entry and entry.oid)
    result = file.result and file.result.oid
    authors = [side for side in Side if oids[side] != oids.base]
    if reason := _unreadable(inputs, file):
        title = f"The edits to this file cannot be checked: {reason}."
        yield _surplus(file, "unchecked", Severity.HIGH, title)
        return
    if not authors and result != oids.base:
        yield _surplus(file, "elided", Severity.HIGH, "The content that both sides have was replaced.")
    for side in authors:
        entry = file.entries[side]
        paths = file.paths[side.other], file.paths.base
        if oids[side] == result:
            yield Edit(file.path, side, Outcome.KEPT)
        elif result == oids[side.other] and (
            commit := inputs.backports[side.other].holding_entry(paths, entry)
        ):
            yield Edit(file.path, side, Outcome.SUPERSEDED, note=f"Also made in {commit}, and changed since.")
        elif _is_in_submodule_history(inputs, file.path, entry, file.result):
            yield Edit(file.path, side, Outcome.SUPERSEDED, note="The submodule's commit descends from it.")
        else:
            proof = f"It is {oids[side]}, and the result has {result or 'none'}."
            yield from _lost(inputs, file, side, "version of this file", partial(_leaves, entry), proof)


def _is_in_submodule_history(inputs: MergeInputs, path: str, old: Entry | None, new: Entry | None) -> bool:
    return bool(
        old
        and new
        and old.mode == new.mode == SUBMODULE
        and is_ancestor_in_submodule(inputs.repo, path, old.oid, new.oid)
    )


def _unreadable(inputs: MergeInputs, file: MergedFile) -> str:
    """Why a blend of two texts can be neither confirmed nor refuted; empty for any other file."""
    if file.result is None or file.result.oid in {entry.oid for entry in file.entries if entry}:
        return ""
    sizes = [
        inputs.repo.blobs.size(entry.oid) for entry in (*file.entries, file.result) if entry and entry.is_file
    ]
    if None in sizes:
        return "a version of it is absent from the repository"
    return inputs.documents.excess(file.path, *file.entries, file.result)


def _creates(touch: FileCommit) -> bool:
    return touch.old is None


def _removes(touch: FileCommit) -> bool:
    return touch.new is None


def _edits(touch: FileCommit) -> bool:
    return bool(touch.old and touch.new)


def _leaves(entry: Entry | None, touch: FileCommit) -> bool:
    return touch.new == entry


def _sets_mode(mode: str, is_new_file: bool, touch: FileCommit) -> bool:
    had_another = touch.old.mode != mode if touch.old else is_new_file
    return bool(had_another and touch.new and touch.new.mode == mode)


def _lost(
    inputs: MergeInputs,
    file: MergedFile,
    side: Side,
    what: str,
    did: Callable[[FileCommit], bool],
    proof: str,
    rule: str = "lost",
) -> Iterator[Observation]:
    """`did` tells the commit that did what is lost from others on the same file."""
    commits = inputs[side].last([file.paths[side], file.paths.base], did)
    origin = f" from {commits[0]}" if commits else ""
    is_new = what == "new file"
    is_renamed = file.result_path not in (None, *file.paths)  # so the commit was taken
    odds = Odds.TAKEN_WHOLE if side.other in changers(file) or is_renamed else Odds.UNCONTESTED
    yield Edit(file.path, side, Outcome.LOST, note=what)
    yield Finding(
        id=fingerprint(rule, file.path, side, what, repr(file.entries[side]), repr(file.result)),
        cause=untaken(commits[0]) if commits and not is_renamed else "",
        rule=rule,
        title=f"{side.whose.capitalize()} {what}{origin} is not in the result.",
        severity=Severity.HIGH,
        file=file.path,
        evidence=quote(inputs.documents.stripped_lines(file.entries[side]), "+ ") if is_new else "",
        proof=proof,
        commits=commits,
        side=side,
        risk=int(odds),
    )


def _surplus(file: MergedFile, rule: str, severity: Severity, title: str, evidence: str = "") -> Finding:
    return Finding(
        id=fingerprint(rule, file.path, title, repr(file.result)),
        rule=rule,
        title=title,
        severity=severity,
        file=file.path,
        evidence=evidence,
        risk=int(Odds.UNCONTESTED),
    )
